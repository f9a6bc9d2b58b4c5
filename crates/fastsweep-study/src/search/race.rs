//! The one racer: candidates get more and more of the same seeds, and clear losers are dropped on the way.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use crate::check::verdict::Cleared;
use crate::engine::evaluate::batch_size;
use crate::engine::simulator::Simulator;
use crate::stats::{Summary, critical_value, is_beaten};
use crate::{Cause, Error, Result, Seeds};

/// A sweep that races first looks at this many seeds.
const FIRST_LOOK: usize = 16;
/// Each candidate is compared with so many of the best: a like one shows it to be worse far sooner than the best does.
const LEADERS: usize = 32;
/// Beyond this, edges go to a temporary file, so that memory does not grow with the number of simulations.
const MOST_BYTES_IN_MEMORY: usize = 32 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// The seeds before the first look at the standings. Each further look doubles them.
    pub first_seeds: usize,
    /// How many of the best must be told from the rest.
    pub places: usize,
    /// The most simulations. Without a budget, whoever is still in the race gets all the seeds.
    pub budget: Option<u64>,
    /// Whether a candidate stays in when its calls revert or exceed the cap.
    pub allows_failures: bool,
}

impl Rules {
    /// For a ranking with one winner. Unless it `races`, every candidate gets all the seeds.
    pub fn for_ranking(races: bool, allows_failures: bool) -> Self {
        Self { first_seeds: if races { FIRST_LOOK } else { usize::MAX }, places: 1, budget: None, allows_failures }
    }
}

#[derive(Default)]
enum Status {
    #[default]
    Racing,
    /// By the candidate with this index.
    Beaten(usize),
    /// By the caller, or for want of simulations.
    Withdrawn,
    Disqualified(Box<Cause>),
}

#[derive(Default)]
pub(crate) struct Contender {
    pub edge: Summary,
    /// Without the edges, which [`Race::edges`] gives.
    pub results: Cleared,
    status: Status,
    /// Where its edges are among the race's.
    bytes: Vec<Range<u64>>,
}

impl Contender {
    /// How many of the race's seeds it has had. They are the first ones.
    pub fn seeds(&self) -> usize {
        self.edge.count() as usize
    }

    pub fn disqualification(&self) -> Option<&Cause> {
        match &self.status {
            Status::Disqualified(cause) => Some(cause),
            _ => None,
        }
    }

    /// Once ties are settled: whether the seeds cannot tell it from the best.
    pub fn is_racing(&self) -> bool {
        matches!(self.status, Status::Racing)
    }
}

/// Simulates the candidates with these indices. Each gets its results, or the cause that disqualifies it.
pub(crate) type Evaluator<'a> = Box<dyn Fn(&[usize], &Seeds) -> Result<Vec<Result<Cleared, Cause>>> + 'a>;

pub(crate) struct Race<'a> {
    simulator: &'a Simulator,
    seeds: Seeds,
    rules: Rules,
    evaluator: Evaluator<'a>,
    contenders: Vec<Contender>,
    edges: SpooledTempFile,
    spent: u64,
}

fn spill_error(error: std::io::Error) -> Error {
    Error::unwritable(&std::env::temp_dir(), error)
}

impl<'a> Race<'a> {
    pub fn new(simulator: &'a Simulator, count: usize, seeds: &Seeds, rules: Rules, evaluator: Evaluator<'a>) -> Self {
        Self {
            simulator,
            seeds: seeds.clone(),
            rules,
            evaluator,
            contenders: (0..count).map(|_| Contender::default()).collect(),
            edges: SpooledTempFile::new(MOST_BYTES_IN_MEMORY),
            spent: 0,
        }
    }

    pub fn contenders(&self) -> &[Contender] {
        &self.contenders
    }

    /// The simulations that were asked for so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Indices, best first. A candidate that lasted longer comes before one that was dropped, and the disqualified last.
    pub fn ranking(&self) -> Vec<usize> {
        let (mut ranking, disqualified): (Vec<_>, Vec<_>) =
            (0..self.contenders.len()).partition(|&index| self.contenders[index].disqualification().is_none());
        ranking.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(|index| &self.contenders[index]);
            b.seeds().cmp(&a.seeds()).then(b.edge.mean().total_cmp(&a.edge.mean()))
        });
        ranking.extend(disqualified);
        ranking
    }

    /// The best that is still in the race.
    pub fn leader(&self) -> Option<usize> {
        self.racing().first().copied()
    }

    /// A candidate's edges on the seeds that it has had.
    pub fn edges(&mut self, index: usize) -> Result<Vec<f64>> {
        let mut bytes = Vec::new();
        for range in &self.contenders[index].bytes {
            let start = bytes.len();
            bytes.resize(start + (range.end - range.start) as usize, 0);
            self.edges.seek(SeekFrom::Start(range.start)).map_err(spill_error)?;
            self.edges.read_exact(&mut bytes[start..]).map_err(spill_error)?;
        }
        Ok(bytes.as_chunks().0.iter().map(|&edge| f64::from_ne_bytes(edge)).collect())
    }

    /// Those that it had beaten race again, once the race goes on.
    pub fn disqualify(&mut self, index: usize, cause: Cause) {
        self.contenders[index].status = Status::Disqualified(Box::new(cause));
    }

    pub fn withdraw(&mut self, index: usize) {
        if self.contenders[index].is_racing() {
            self.contenders[index].status = Status::Withdrawn;
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        while self.advance()? {}
        Ok(())
    }

    /// Takes the candidates that have had the fewest seeds, drops the beaten, and gives the others more.
    /// Returns false if the race is over.
    pub fn advance(&mut self) -> Result<bool> {
        self.readmit_those_beaten_by_the_disqualified();
        let fewest = self.contenders.iter().filter(|own| own.is_racing()).map(Contender::seeds).min();
        let Some(done) = fewest.filter(|&done| done < self.seeds.count()) else { return Ok(false) };
        if done > 0 {
            self.drop_beaten(done, if self.rules.places == 1 { LEADERS } else { 1 })?;
        }
        let mut due = self.racing();
        due.retain(|&index| self.contenders[index].seeds() == done);
        if due.is_empty() {
            return Ok(true);
        }
        let wanted = if done == 0 { self.rules.first_seeds } else { done };
        let mut more = wanted.min(self.seeds.count() - done);
        if let Some(budget) = self.rules.budget.filter(|_| done > 0) {
            more = more.min(self.ration(&mut due, done, budget.saturating_sub(self.spent) as usize));
        }
        if more > 0 {
            self.simulate(&due, &self.seeds.slice(done..done + more))?;
        }
        Ok(more > 0)
    }

    /// After the race, leaves in it only those that all the seeds cannot tell from the best.
    pub fn settle_ties(&mut self) -> Result<()> {
        self.drop_beaten(self.seeds.count(), 1)
    }

    fn racing(&self) -> Vec<usize> {
        self.ranking().into_iter().filter(|&index| self.contenders[index].is_racing()).collect()
    }

    fn readmit_those_beaten_by_the_disqualified(&mut self) {
        for index in 0..self.contenders.len() {
            if let Status::Beaten(leader) = self.contenders[index].status
                && self.contenders[leader].disqualification().is_some()
            {
                self.contenders[index].status = Status::Racing;
            }
        }
    }

    /// How many more seeds each of `due` can have out of the simulations that are `left`. None, if the race is decided.
    fn ration(&mut self, due: &mut Vec<usize>, done: usize, left: usize) -> usize {
        if self.racing().len() < self.rules.places.max(2) {
            return 0;
        }
        if self.rules.places == 1 {
            // Where the simulations left cannot settle it, half of them go to the most promising.
            let kept = (left / (2 * done)).max(2).min(due.len());
            due.drain(kept..).for_each(|index| self.withdraw(index));
        }
        left / due.len()
    }

    /// Of those that have had `done` seeds, drops each that is clearly behind one of the `leaders` from the last place on.
    fn drop_beaten(&mut self, done: usize, leaders: usize) -> Result<()> {
        let Rules { first_seeds, places, .. } = self.rules;
        let looks = 1 + self.seeds.count().div_ceil(first_seeds).next_power_of_two().ilog2() as usize;
        // The leaders are chosen from the data, and a race looks many times. With one place, a mistake loses the best
        // for good, so the error allowed is shared among the candidates too. With many, a mistake costs one rank.
        let tests = if places == 1 { looks * self.contenders.len().saturating_sub(1) } else { looks };
        let critical = critical_value(done, tests);

        let racing = self.racing();
        let leaders = racing.iter().skip(places - 1).take(leaders).map(|&leader| Ok((leader, self.edges(leader)?)));
        let leaders = leaders.collect::<Result<Vec<_>>>()?;
        for index in racing {
            if self.contenders[index].seeds() == done {
                let edges = self.edges(index)?;
                if let Some(&(leader, _)) = leaders.iter().find(|(_, leading)| is_beaten(&edges, leading, critical)) {
                    self.contenders[index].status = Status::Beaten(leader);
                }
            }
        }
        self.simulator.check_cancelled()
    }

    fn simulate(&mut self, due: &[usize], seeds: &Seeds) -> Result<()> {
        let simulations = (due.len() * seeds.count()) as u64;
        self.spent += simulations;
        // A race with a budget is a small part of a search, which has a stage of its own.
        if self.rules.budget.is_none() {
            self.simulator.progress().begin(&format!("simulating {} candidates", due.len()), simulations);
        }
        for batch in due.chunks(batch_size(self.simulator, seeds.count())) {
            for (&index, result) in batch.iter().zip((self.evaluator)(batch, seeds)?) {
                match result {
                    Ok(cleared) => self.record(index, cleared)?,
                    Err(cause) => self.disqualify(index, cause),
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, index: usize, mut cleared: Cleared) -> Result<()> {
        let edges = cleared.take_edges();
        let bytes: Vec<_> = edges.iter().flat_map(|edge| edge.to_ne_bytes()).collect();
        let start = self.edges.seek(SeekFrom::End(0)).map_err(spill_error)?;
        self.edges.write_all(&bytes).map_err(spill_error)?;

        let contender = &mut self.contenders[index];
        contender.bytes.push(start..start + bytes.len() as u64);
        contender.edge.extend(edges);
        contender.results.add(cleared);
        if let Some(failure) = contender.results.failures.first().filter(|_| !self.rules.allows_failures) {
            let cause = failure.as_cause();
            self.disqualify(index, cause);
        }
        Ok(())
    }
}

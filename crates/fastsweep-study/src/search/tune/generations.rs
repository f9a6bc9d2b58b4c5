//! What every search method needs: fresh seeds for each generation, a budget, and a race among its points.
//!
//! Nothing that a search does depends on its budget, but for where it stops. So a search with a larger budget retraces
//! a smaller one, finds those generations in the journal, and goes on from there.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use fastsweep_sol::Source;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::TuneOptions;
use super::constraints::Constraints;
use super::gas_estimate::Priced;
use super::rare_losses::RareLosses;
use super::seed_supply::SeedSupply;
use super::space::{Point, Space};
use crate::check::verdict::{Cleared, clear_candidates, screen_candidates};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::search::race::{Race, Rules};
use crate::search::study::Study;
use crate::stats::{Summary, mean};
use crate::{Cause, Error, Result, Seeds, digest};

/// The budget of a search that only time ends.
const UNLIMITED: u64 = u64::MAX / 2;
/// The values as written are tried on so many seeds before the search begins.
const START_SEEDS: usize = 4;
/// A penalty must count even where all candidates have the same edge.
const LEAST_SPREAD_OF_SCORES: f64 = 0.01;

/// One generation of a search. Its gains are over the start, on seeds that the search saw, and so flatter it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Generation {
    /// So far, this generation included.
    pub simulations: u64,
    pub candidates: usize,
    pub disqualified: usize,
    /// Those that seemed to be past a limit on gas, code or text, and were ranked lower for it.
    pub over_limits: usize,
    /// The most that one of its candidates got.
    pub seeds: usize,
    /// Seeds on which earlier candidates had rare large losses, and which this generation got too.
    pub revisited_seeds: usize,
    /// `None` if all were disqualified.
    pub best_gain_on_search_seeds: Option<f64>,
    pub median_gain_on_search_seeds: Option<f64>,
    /// How far apart its points lay, as a share of the ranges.
    pub spread: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stopped {
    Budget,
    Time,
    Converged,
}

/// Where a search has got to.
pub(super) struct Outcome {
    pub stopped: Stopped,
    /// The points that may be the best.
    pub finalists: Vec<Point>,
    /// What it would have given with half the simulations.
    pub halfway: Option<Point>,
    /// Its last steps along each axis, as shares of the ranges.
    pub spreads: Vec<f64>,
}

/// What one generation may spend, and on what.
pub(super) struct Allowance {
    pub first_seeds: usize,
    pub most_seeds: usize,
    pub most_simulations: u64,
    /// How many of the best must be told from the rest.
    pub places: usize,
}

pub(super) struct Standings {
    /// The points' indices, best first, with the disqualified last.
    pub ranking: Vec<usize>,
    /// For each point, its edges on the seeds that it got: none if it is disqualified.
    pub edges: Vec<Vec<f64>>,
    /// The best point that seems to be within the limits.
    pub leader: Option<usize>,
}

/// The state of a search, whatever its method.
pub(super) struct Search<'a> {
    pub simulator: &'a Simulator,
    pub study: &'a Study,
    pub space: &'a Space<'a>,
    pub store: &'a dyn ResultStore,
    pub constraints: Constraints<'a>,
    pub rng: Pcg64,
    pub budget: u64,
    pub spent: u64,
    pub history: Vec<Generation>,
    /// Tells this search from others in the journal, whatever its budget and its time.
    key: String,
    seeds: SeedSupply,
    rare_losses: RareLosses,
    clock: Option<Clock>,
    /// By the hash of the source. What fails on some seeds must not win a final that lacks them.
    disqualified: RefCell<HashMap<String, Cause>>,
    /// The seeds on which candidates have failed since this was last emptied.
    failing_seeds: RefCell<Vec<u64>>,
}

/// For each point of a race.
struct Raced {
    edges: Vec<Vec<f64>>,
    /// The gas of its heaviest call, if that was priced.
    prices: Vec<Option<u64>>,
}

struct Clock {
    limit: Duration,
    used: Duration,
    last_read: Instant,
}

impl<'a> Search<'a> {
    pub fn new(
        simulator: &'a Simulator,
        space: &'a Space<'a>,
        constraints: Constraints<'a>,
        seeds: &Seeds,
        options: &TuneOptions,
        budget: Option<u64>,
        store: &'a dyn ResultStore,
    ) -> Self {
        Self {
            simulator,
            study: space.study,
            space,
            store,
            constraints,
            rng: Pcg64::seed_from_u64(options.tuner_seed),
            budget: budget.unwrap_or(UNLIMITED),
            spent: 0,
            history: Vec::new(),
            key: simulator.key(&[&space.study.fingerprint(), &options.course()]),
            seeds: SeedSupply::new(simulator.market, seeds),
            rare_losses: RareLosses::default(),
            clock: options.time.map(|limit| Clock { limit, used: Duration::ZERO, last_read: Instant::now() }),
            disqualified: RefCell::default(),
            failing_seeds: RefCell::default(),
        }
    }

    /// Refuses a study whose start is disqualified: all around it would be too.
    pub fn begin(&mut self) -> Result<()> {
        self.simulator.progress().begin("tuning", if self.budget == UNLIMITED { 0 } else { self.budget });
        let seeds = self.fresh_seeds(START_SEEDS)?;
        self.spent += seeds.count() as u64;
        let start = self.source(&self.space.start())?;
        let cleared = clear_candidates(self.simulator, std::slice::from_ref(&start), &seeds, self.store)?.remove(0);
        let allowed = cleared.and_then(|cleared| self.study.forbid_failures(&start, &cleared.failures));
        allowed.map_err(|refusal| refusal.context("the search cannot start from the values as written"))
    }

    pub fn seed_count(&self) -> usize {
        self.seeds.count()
    }

    pub fn fresh_seeds(&mut self, count: usize) -> Result<Seeds> {
        self.seeds.take(count, &mut self.rng)
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.spent)
    }

    /// What an earlier run of this search has noted under this name, or else `value`, which later runs will get.
    pub fn recall<T: Serialize + DeserializeOwned>(&self, name: &str, value: T) -> Result<T> {
        let key = digest(format!("{} {name}", self.key));
        self.store.latest(&key)?.map_or_else(|| self.store.put(&key, &value).map(|()| value), Ok)
    }

    /// Why the search must stop before a generation of this many simulations, if it must.
    pub fn must_stop(&mut self, simulations: u64) -> Result<Option<Stopped>> {
        if let Some(Clock { limit, used, last_read }) = self.clock {
            // The time spent is in the journal, so that a search that is run again stops where it did before.
            let used = self.recall(&format!("time {}", self.history.len()), used + last_read.elapsed())?;
            self.clock = Some(Clock { limit, used, last_read: Instant::now() });
            if used >= limit {
                return Ok(Some(Stopped::Time));
            }
        }
        Ok((simulations > self.left()).then_some(Stopped::Budget))
    }

    pub fn disqualify(&self, source: &Source, cause: Cause) {
        self.disqualified.borrow_mut().insert(digest(source.text()), cause);
    }

    /// Why some generation disqualified this candidate, if one did.
    pub fn disqualification(&self, source: &Source) -> Option<Cause> {
        self.disqualified.borrow().get(&digest(source.text())).cloned()
    }

    /// Each point's mean edge on some fresh seeds, unless it is disqualified.
    pub fn probe(&mut self, points: &[Point], seeds: usize) -> Result<Vec<Option<f64>>> {
        let seeds = self.fresh_seeds(seeds)?;
        self.spent += (points.len() * seeds.count()) as u64;
        let results = self.evaluate(&points.iter().collect::<Vec<_>>(), &seeds)?;
        Ok(results.into_iter().map(|result| result.ok().map(|mut cleared| mean(cleared.take_edges()))).collect())
    }

    /// Races a generation. Points that are clearly outside the first places are dropped at each look.
    pub fn race(&mut self, points: &[Point], allowance: &Allowance, spread: f64) -> Result<Standings> {
        let seeds = self.fresh_seeds(allowance.most_seeds)?;
        // The start has the first seeds too, as a yardstick for gains, losses and gas. Its index is the last.
        let start = self.space.start();
        let all: Vec<_> = points.iter().chain([&start]).collect();
        let Raced { mut edges, prices } = self.simulate_race(&all, &seeds, allowance)?;
        let first_seeds = allowance.first_seeds.min(seeds.count());
        self.failing_seeds.take().into_iter().for_each(|seed| self.rare_losses.observe_failure(seed));
        let (revisited_seeds, rare_scores) = self.revisit(&all, first_seeds, &mut edges)?;
        for position in 0..first_seeds {
            let (own, start) = on_seed(&edges, position);
            self.rare_losses.observe(seeds.get(position), own, start);
        }
        let start_edges = edges.pop().expect("the start was raced");

        let mut scores: Vec<_> = relative_scores(&edges).into_iter().zip(rare_scores).map(|(a, b)| a + b).collect();
        let scored = || (0..points.len()).filter(|&index| !edges[index].is_empty());
        let spread_of_scores = Summary::of(scored().map(|index| scores[index])).deviation().unwrap_or_default();
        let priced = Priced { points, prices: &prices, seeds: &seeds.slice(0..first_seeds) };
        let penalties =
            self.constraints.penalties(&priced, spread_of_scores.max(LEAST_SPREAD_OF_SCORES), self.store)?;
        scores.iter_mut().zip(&penalties).for_each(|(score, penalty)| *score -= penalty);
        let mut ranking = Vec::from_iter(0..points.len());
        ranking.sort_by(|&a, &b| edges[a].is_empty().cmp(&edges[b].is_empty()).then(scores[b].total_cmp(&scores[a])));

        let gain = |index: usize| mean(edges[index].iter().zip(&start_edges).map(|(own, start)| own - start));
        let mut gains: Vec<_> = scored().filter(|_| !start_edges.is_empty()).map(gain).collect();
        gains.sort_by(f64::total_cmp);
        self.note(Generation {
            simulations: self.spent,
            candidates: points.len(),
            disqualified: points.len() - scored().count(),
            over_limits: scored().filter(|&index| penalties[index] > 0.0).count(),
            seeds: edges.iter().map(Vec::len).max().unwrap_or_default(),
            revisited_seeds,
            best_gain_on_search_seeds: gains.last().copied(),
            median_gain_on_search_seeds: gains.get(gains.len() / 2).copied(),
            spread,
        });
        // A race for one place drops candidates for want of simulations too, and their few seeds may flatter them.
        let within_limits = ranking.iter().filter(|&&index| !edges[index].is_empty() && penalties[index] == 0.0);
        let leader = within_limits.min_by_key(|&&index| std::cmp::Reverse(edges[index].len())).copied();
        Ok(Standings { ranking, edges, leader })
    }

    fn simulate_race(&mut self, all: &[&Point], seeds: &Seeds, allowance: &Allowance) -> Result<Raced> {
        let rules = Rules {
            first_seeds: allowance.first_seeds,
            places: allowance.places,
            budget: Some(allowance.most_simulations),
            allows_failures: self.study.allow_failures,
        };
        let evaluator = |batch: &[usize], seeds: &Seeds| {
            self.evaluate(&batch.iter().map(|&index| all[index]).collect::<Vec<_>>(), seeds)
        };
        let mut race = Race::new(self.simulator, all.len(), seeds, rules, Box::new(evaluator));
        race.advance()?;
        race.withdraw(all.len() - 1);
        race.finish()?;

        let mut edges = vec![Vec::new(); all.len()];
        for (index, edges) in edges.iter_mut().enumerate() {
            if race.contenders()[index].disqualification().is_none() {
                *edges = race.edges(index)?;
            }
        }
        let prices = race.contenders().iter().map(|own| own.results.gas.peak).collect();
        let spent = race.spent();
        drop(race);
        self.spent += spent;
        Ok(Raced { edges, prices })
    }

    /// Tries the points on seeds with rare losses. Returns how many those were, and what they add to each score.
    /// A point that is disqualified there loses its `edges`.
    fn revisit(&mut self, all: &[&Point], fresh_seeds: usize, edges: &mut [Vec<f64>]) -> Result<(usize, Vec<f64>)> {
        let (seeds, weight) = self.rare_losses.due(fresh_seeds);
        let simulations = (all.len() * seeds.len()) as u64;
        if seeds.is_empty() || simulations > self.left() {
            return Ok((0, vec![0.0; all.len()]));
        }
        self.spent += simulations;
        let results = self.evaluate(all, &Seeds::listed(&seeds)?)?.into_iter();
        let again: Vec<_> = results.map(|result| result.map(|mut own| own.take_edges()).unwrap_or_default()).collect();
        let failing_seeds = self.failing_seeds.take();
        for (position, &seed) in seeds.iter().enumerate() {
            let (own, start) = on_seed(&again, position);
            self.rare_losses.revisit(seed, own, start, failing_seeds.contains(&seed));
        }
        edges.iter_mut().zip(&again).filter(|(_, again)| again.is_empty()).for_each(|(edges, _)| edges.clear());
        Ok((seeds.len(), again.iter().map(|edges| weight * edges.iter().sum::<f64>()).collect()))
    }

    fn note(&mut self, generation: Generation) {
        let describe = |gain| format!("median gain {gain:+.2} on its {} seeds", generation.seeds);
        let gain = generation.median_gain_on_search_seeds.map_or("all disqualified".to_owned(), describe);
        self.history.push(generation);
        self.simulator.progress().note(&format!("generation {}: {gain}", self.history.len()));
    }

    /// It fails where a tie has no value.
    fn source(&self, point: &Point) -> Result<Source> {
        Ok(self.study.tunables.apply(&self.space.candidate(point)?))
    }

    fn evaluate(&self, points: &[&Point], seeds: &Seeds) -> Result<Vec<Result<Cleared, Cause>>> {
        let sources: Vec<_> = points.iter().map(|point| self.source(point)).collect();
        let valid: Vec<_> = sources.iter().flatten().cloned().collect();
        let needs_prices = self.constraints.needs_prices();
        let mut results = screen_candidates(self.simulator, &valid, seeds, needs_prices, self.store)?.into_iter();
        let result = |source: Result<Source>| {
            let source = source.map_err(|error| error.cause())?;
            let cleared = results.next().expect("each source was evaluated");
            let failure =
                cleared.as_ref().ok().and_then(|own| own.failures.first()).filter(|_| !self.study.allow_failures);
            self.failing_seeds.borrow_mut().extend(failure.and_then(|failure| failure.seed));
            let allowed = cleared.and_then(|own| self.study.forbid_failures(&source, &own.failures).map(|()| own));
            allowed.map_err(|refusal: Error| {
                self.disqualify(&source, refusal.cause());
                refusal.cause()
            })
        };
        Ok(sources.into_iter().map(result).collect())
    }
}

/// The candidates' edges on the seed at this position, and that of the start, which is last.
fn on_seed(edges: &[Vec<f64>], position: usize) -> (Vec<f64>, Option<f64>) {
    let (start, candidates) = edges.split_last().expect("the start was simulated");
    (candidates.iter().filter_map(|own| own.get(position).copied()).collect(), start.get(position).copied())
}

/// Each point's mean difference from the average of those that had all the seeds, so that one which was dropped early
/// can be compared with them.
fn relative_scores(edges: &[Vec<f64>]) -> Vec<f64> {
    let seeds = edges.iter().map(Vec::len).max().unwrap_or_default();
    let lasting: Vec<_> = edges.iter().filter(|own| own.len() == seeds).collect();
    let averages: Vec<_> = (0..seeds).map(|position| mean(lasting.iter().map(|own| own[position]))).collect();
    let score = |own: &Vec<f64>| mean(own.iter().zip(&averages).map(|(edge, average)| edge - average));
    edges.iter().map(|own| if own.is_empty() { 0.0 } else { score(own) }).collect()
}

//! Sweeps a grid: every candidate against the reference on the same seeds, ranked, with a checked winner.

use std::collections::{BTreeSet, HashMap};

use fastsweep_market::has_official_math;
use fastsweep_sol::{Assignment, Source, StaleComment};
use indexmap::IndexSet;
use serde::Serialize;

use super::race::{Race, Rules};
use super::study::{Grid, Notation, RangeEnd, Study, Subgrid};
use crate::check::verdict::{Checked, check_file, check_source, clear_candidates, refusal_apart};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::stats::{Summary, mean};
use crate::{Cause, Engine, Error, Failures, Market, Params, Result, Seeds, Verification, digest};

/// Leaders that may be refused before a sweep gives up. Each costs a run of solc.
const MOST_WINNERS_TRIED: usize = 5;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    pub params: Params,
    /// The seeds that it was simulated on: fewer than all if a race dropped it.
    pub n: u64,
    /// Like the next six, `None` if it is disqualified.
    pub mean_edge: Option<f64>,
    /// Against the reference, seed by seed.
    pub mean_diff: Option<f64>,
    pub se: Option<f64>,
    /// Of 95%, for the true `mean_diff`. `None` also for fewer than 30 seeds.
    pub interval: Option<[f64; 2]>,
    /// Against the first of the ranking, seed by seed, on this candidate's seeds.
    pub diff_from_best: Option<f64>,
    pub se_from_best: Option<f64>,
    pub interval_from_best: Option<[f64; 2]>,
    /// Whether these seeds cannot tell it from the best.
    pub tied_with_best: bool,
    /// Whether it may run out of gas. That is left open only if solc and revm are turned off.
    pub near_gas_limit: bool,
    pub failures: Failures,
    #[serde(serialize_with = "Cause::serialize_as_line")]
    pub disqualified: Option<Cause>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    pub strategy: String,
    pub reference: String,
    pub reference_mean_edge: f64,
    pub reference_verification: Verification,
    pub engine: Engine,
    pub market: Market,
    pub seeds: String,
    pub n: u64,
    /// Of the candidates, the reference aside.
    pub simulations: u64,
    /// `None` if no candidate can be submitted.
    pub winner_sha256: Option<String>,
    /// Of the winner.
    pub verification: Option<Verification>,
    pub reproduces_golden_seed: bool,
    /// The constants that vary on their own, and not by a tie.
    pub varied: Vec<String>,
    /// Those of them whose best value is at an end of its range, so that a better one may lie outside.
    pub at_edge: Vec<String>,
    /// The same, each with its end.
    pub range_ends: Vec<RangeEnd>,
    /// About ranges whose steps do not reach their end.
    pub missed_ends: Vec<String>,
    /// The winner's comments that still quote a value which it has replaced.
    pub stale_comments: Vec<StaleComment>,
    /// Best first, and the disqualified last.
    pub candidates: Vec<Ranked>,
    #[serde(skip)]
    pub winner: Option<Source>,
    #[serde(skip)]
    pub notation: Notation,
    /// Empty for the final of a tuning run. Members are best first.
    #[serde(skip)]
    pub subgrids: Vec<Subgrid>,
}

impl Sweep {
    /// Those that any candidate sets, in the order of the study.
    pub fn constants(&self) -> Vec<&str> {
        let names = self.candidates.iter().flat_map(|candidate| &candidate.params.0).map(|(name, _)| name.as_str());
        names.collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The constants that tell the candidates apart, or all if there is one candidate.
    pub fn telling_constants(&self) -> Vec<&str> {
        let differs =
            |name| self.candidates.iter().any(|other| other.params.get(name) != self.candidates[0].params.get(name));
        self.constants().into_iter().filter(|name| self.candidates.len() == 1 || differs(name)).collect()
    }
}

pub(crate) fn sweep(simulator: &Simulator, grid: &Grid, store: &dyn ResultStore) -> Result<Sweep> {
    let Grid { study, candidates, subgrids } = grid;
    let simulator = &study.simulator(simulator)?;
    check_source(simulator, study.strategy(), simulator.engine)?;
    let reference = check_reference(simulator, study, &study.seeds, store)?;
    let rules = Rules::for_ranking(study.race, true);
    let mut ranking = Ranking::new(simulator, study, candidates, &study.seeds, rules, store);
    let winner = ranking.choose_winner(MOST_WINNERS_TRIED, |_, winner| {
        study.limits.check(&winner.source, winner.checked.verification())
    })?;
    ranking.into_sweep(&reference, winner.map(|(winner, ())| winner), subgrids)
}

/// Says that a refusal is the reference's, and what to do about it.
pub(super) fn blame_reference(error: Error) -> Error {
    match error.into_refusal() {
        Ok(refusal) => refusal.context("the reference has no score").help("mend it, or name another `reference`"),
        Err(error) => error,
    }
}

pub(super) fn check_reference(
    simulator: &Simulator,
    study: &Study,
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<Checked> {
    simulator.progress().begin("simulating the reference", seeds.count() as u64);
    check_file(simulator, &study.reference, seeds, store).map_err(blame_reference)
}

pub(super) struct Winner {
    pub source: Source,
    stale_comments: Vec<StaleComment>,
    checked: Checked,
}

/// A race among some candidates of a study, on its way to becoming a [`Sweep`].
pub(super) struct Ranking<'a> {
    simulator: &'a Simulator,
    study: &'a Study,
    candidates: &'a [Vec<Assignment>],
    seeds: &'a Seeds,
    store: &'a dyn ResultStore,
    pub race: Race<'a>,
}

impl<'a> Ranking<'a> {
    pub fn new(
        simulator: &'a Simulator,
        study: &'a Study,
        candidates: &'a [Vec<Assignment>],
        seeds: &'a Seeds,
        rules: Rules,
        store: &'a dyn ResultStore,
    ) -> Self {
        let evaluator = move |batch: &[usize], seeds: &Seeds| {
            let sources: Vec<_> = batch.iter().map(|&index| study.tunables.apply(&candidates[index])).collect();
            let results = clear_candidates(simulator, &sources, seeds, store)?;
            Ok(results.into_iter().map(|result| result.map_err(|refusal| refusal.cause())).collect())
        };
        let race = Race::new(simulator, candidates.len(), seeds, rules, Box::new(evaluator));
        Self { simulator, study, candidates, seeds, store, race }
    }

    /// Races until a leader has had all the seeds, has been checked as a file, and has passed `further_test`, which
    /// also gets its index. A refusal disqualifies the leader, and the race goes on without it.
    pub fn choose_winner<T>(
        &mut self,
        most_tries: usize,
        mut further_test: impl FnMut(usize, &Winner) -> Result<T>,
    ) -> Result<Option<(Winner, T)>> {
        for _ in 0..most_tries {
            self.race.finish()?;
            let Some(leader) = self.race.leader() else { break };
            let source = self.study.tunables.write(&self.candidates[leader]);
            let stale_comments = self.study.tunables.stale_comments(&self.candidates[leader]);
            self.simulator.progress().begin("checking the winner", self.seeds.count() as u64);
            let checked = check_file(self.simulator, &source, self.seeds, self.store);
            let winner = checked.map(|checked| Winner { source, stale_comments, checked });
            match refusal_apart(winner.and_then(|winner| Ok((further_test(leader, &winner)?, winner))))? {
                Ok((outcome, winner)) => return Ok(Some((winner, outcome))),
                Err(refusal) => self.race.disqualify(leader, refusal.cause()),
            }
        }
        Ok(None)
    }

    /// Finishes the race. Best first, each with its index among the candidates.
    pub fn rows(&mut self, reference: &Checked) -> Result<Vec<(usize, Ranked)>> {
        self.race.finish()?;
        self.race.settle_ties()?;
        let mut rows = Vec::new();
        let ranking = self.race.ranking();
        let best_edges = ranking.first().map(|&best| self.race.edges(best)).transpose()?.unwrap_or_default();
        for index in ranking {
            let edges = self.race.edges(index)?;
            let mut gain = Summary::default();
            gain.add_differences(&edges, &reference.results().edges);
            let mut from_best = Summary::default();
            from_best.add_differences(&edges, &best_edges);
            let contender = &self.race.contenders()[index];
            let is_scored = contender.disqualification().is_none();
            let row = Ranked {
                params: self.study.params(&self.candidates[index]),
                n: contender.edge.count(),
                mean_edge: is_scored.then(|| contender.edge.mean()),
                mean_diff: is_scored.then(|| gain.mean()),
                se: gain.se().filter(|_| is_scored),
                interval: gain.interval().filter(|_| is_scored),
                diff_from_best: is_scored.then(|| from_best.mean()),
                se_from_best: from_best.se().filter(|_| is_scored),
                interval_from_best: from_best.interval().filter(|_| is_scored),
                tied_with_best: contender.is_racing(),
                near_gas_limit: is_scored && contender.results.gas.in_doubt,
                failures: contender.results.failures.clone(),
                disqualified: contender.disqualification().cloned(),
            };
            rows.push((index, row));
        }
        Ok(rows)
    }

    pub fn into_sweep(mut self, reference: &Checked, winner: Option<Winner>, subgrids: &[Subgrid]) -> Result<Sweep> {
        let (indices, candidates): (Vec<_>, Vec<_>) = self.rows(reference)?.into_iter().unzip();
        let ranks: HashMap<_, _> = indices.into_iter().zip(0..).collect();
        let by_rank = |subgrid: &Subgrid| {
            let members: BTreeSet<usize> = subgrid.members.iter().map(|index| ranks[index]).collect();
            Subgrid { varied: subgrid.varied.clone(), members: members.into_iter().collect() }
        };
        let study = self.study;
        let range_ends = self.race.leader().map(|best| study.range_ends(&self.candidates[best])).unwrap_or_default();
        Ok(Sweep {
            strategy: study.strategy().path().to_owned(),
            reference: study.reference.path().to_owned(),
            reference_mean_edge: mean(reference.results().edges.iter().copied()),
            reference_verification: reference.verification().clone(),
            engine: self.simulator.engine,
            market: self.simulator.describe_market(),
            seeds: self.seeds.to_string(),
            n: self.seeds.count() as u64,
            simulations: candidates.iter().map(|candidate| candidate.n).sum(),
            winner_sha256: winner.as_ref().map(|winner| digest(winner.source.text())),
            verification: winner.as_ref().map(|winner| winner.checked.verification().clone()),
            reproduces_golden_seed: has_official_math(),
            varied: study.varied(),
            at_edge: range_ends.iter().map(|own| own.name.clone()).collect(),
            range_ends,
            missed_ends: study.missed_ends.clone(),
            stale_comments: winner.as_ref().map(|winner| winner.stale_comments.clone()).unwrap_or_default(),
            notation: study.notation(),
            subgrids: subgrids.iter().map(by_rank).collect(),
            candidates,
            winner: winner.map(|winner| winner.source),
        })
    }
}

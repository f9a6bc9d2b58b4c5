//! `run` and `pair`: the official score of one strategy, and the difference between two.

use std::time::Instant;

use fastsweep_market::has_official_math;
use fastsweep_sol::Source;
use serde::Serialize;

use super::paired::Paired;
use super::slow_calls::{SlowCalls, interpreted_calls};
use crate::check::preview::open_with_preview;
use crate::check::verdict::{Checked, Cleared, Submission, clear_submissions};
use crate::engine::evaluate::WAVE;
use crate::engine::result_store::ResultStore;
use crate::engine::simulate::{Keep, Request};
use crate::engine::simulator::Simulator;
use crate::stats::Summary;
use crate::{Engine, Failures, GasReport, Market, Result, Seeds, Simulation, Verification, digest};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// What `getName` returns.
    pub name: String,
    /// The hash of the source, after any constants were replaced.
    pub sha256: String,
    pub engine: Engine,
    pub market: Market,
    pub seeds: String,
    pub n: u64,
    pub mean_edge: f64,
    /// `None` for one seed.
    pub se: Option<f64>,
    pub mean_retail_edge: f64,
    pub mean_arb_edge: f64,
    pub mean_rival_edge: f64,
    pub mean_bid_fee: f64,
    pub mean_ask_fee: f64,
    pub calls: u64,
    pub failures: Failures,
    /// On the EVM only.
    pub gas: Option<GasReport>,
    pub verification: Verification,
    pub reproduces_golden_seed: bool,
    /// Wall time, compiling included.
    pub seconds_per_simulation: f64,
    /// Set if compiled code finished fewer than 95% of the calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slow_calls: Option<SlowCalls>,
    /// The compiler's stages and statistics on its code, if the settings ask for a dump.
    #[serde(skip)]
    pub listing: Option<String>,
}

/// The result of `pair`. Differences are A minus B.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub market: Market,
    pub mean_a: f64,
    pub mean_b: f64,
    #[serde(flatten)]
    pub paired: Paired,
    pub seconds_per_simulation: f64,
    pub a: Score,
    pub b: Score,
}

/// One strategy's simulations, summed in seed order.
#[derive(Default)]
struct Totals {
    edge: Summary,
    retail_edge: Summary,
    arb_edge: Summary,
    rival_edge: Summary,
    bid_fee: Summary,
    ask_fee: Summary,
    calls: u64,
    gas: GasReport,
}

impl Totals {
    fn add(&mut self, Simulation { outcome, gas, .. }: &Simulation) {
        self.edge.add(outcome.edge);
        self.retail_edge.add(outcome.retail_edge);
        self.arb_edge.add(outcome.arb_edge);
        self.rival_edge.add(outcome.rival_edge);
        self.bid_fee.add(outcome.mean_bid_fee);
        self.ask_fee.add(outcome.mean_ask_fee);
        self.calls += outcome.calls;
        if let Some(gas) = gas {
            self.gas.after_initialize.add(&gas.after_initialize);
            self.gas.after_swap.add(&gas.after_swap);
        }
    }

    fn score(&self, simulator: &Simulator, submission: &Submission, seeds: &Seeds, checked: &Checked) -> Score {
        Score {
            name: submission.prepared.name.clone(),
            sha256: digest(submission.source().text()),
            engine: simulator.engine,
            market: simulator.describe_market(),
            seeds: seeds.to_string(),
            n: self.edge.count(),
            mean_edge: self.edge.mean(),
            se: self.edge.se(),
            mean_retail_edge: self.retail_edge.mean(),
            mean_arb_edge: self.arb_edge.mean(),
            mean_rival_edge: self.rival_edge.mean(),
            mean_bid_fee: self.bid_fee.mean(),
            mean_ask_fee: self.ask_fee.mean(),
            calls: self.calls,
            failures: checked.results().failures.clone(),
            gas: (simulator.engine == Engine::Evm).then_some(self.gas),
            verification: checked.verification().clone(),
            reproduces_golden_seed: has_official_math(),
            seconds_per_simulation: 0.0,
            slow_calls: None,
            listing: submission.prepared.listing(simulator, self.calls),
        }
    }
}

pub(crate) fn run(
    simulator: &Simulator,
    source: &Source,
    seeds: &Seeds,
    store: &dyn ResultStore,
    mut each: impl FnMut(&str, &Simulation) -> Result<()>,
) -> Result<Score> {
    let [score] = score_files(simulator, [source], seeds, store, |[name], [simulation]| each(name, simulation))?;
    Ok(score)
}

pub(crate) fn pair(
    simulator: &Simulator,
    sources: [&Source; 2],
    seeds: &Seeds,
    store: &dyn ResultStore,
    mut each: impl FnMut([&str; 2], [&Simulation; 2]) -> Result<()>,
) -> Result<Comparison> {
    let mut diffs = Vec::new();
    let [a, b] = score_files(simulator, sources, seeds, store, |names, [a, b]| {
        diffs.push(a.outcome.edge - b.outcome.edge);
        each(names, [a, b])
    })?;
    Ok(Comparison {
        market: a.market.clone(),
        mean_a: a.mean_edge,
        mean_b: b.mean_edge,
        paired: Paired::of(seeds, &diffs),
        seconds_per_simulation: a.seconds_per_simulation,
        a,
        b,
    })
}

/// Scores files on the same seeds. `each` sees their names and their simulations, in seed order.
pub(crate) fn score_files<const N: usize>(
    simulator: &Simulator,
    sources: [&Source; N],
    seeds: &Seeds,
    store: &dyn ResultStore,
    each: impl FnMut([&str; N], [&Simulation; N]) -> Result<()>,
) -> Result<[Score; N]> {
    let started = Instant::now();
    let opened = open_with_preview(simulator, &sources, seeds)?;
    let submissions = std::array::from_fn(|index| &opened[index]);
    score_submissions(simulator, submissions, seeds, Keep::Outcome, store, started, each)
}

/// Like [`score_files`], for files that are open already. The reported time counts from `started`.
pub(crate) fn score_submissions<const N: usize>(
    simulator: &Simulator,
    submissions: [&Submission; N],
    seeds: &Seeds,
    keep: Keep,
    store: &dyn ResultStore,
    started: Instant,
    mut each: impl FnMut([&str; N], [&Simulation; N]) -> Result<()>,
) -> Result<[Score; N]> {
    let request = Request { keep, fail_fast: simulator.fail_fast };
    let names = submissions.map(|submission| submission.prepared.name.as_str());
    let mut totals: [Totals; N] = std::array::from_fn(|_| Totals::default());
    let mut cleared: [Cleared; N] = std::array::from_fn(|_| Cleared::default());

    let interpreted_before = submissions.map(|submission| interpreted_calls(&submission.prepared));

    simulator.progress().begin("simulating", (N * seeds.count()) as u64);
    for wave in seeds.chunks(WAVE) {
        let mut simulations = Vec::new();
        for (so_far, result) in
            cleared.iter_mut().zip(clear_submissions(simulator, &submissions, &wave, request, store)?)
        {
            so_far.add(result?);
            simulations.push(so_far.take_simulations());
            so_far.take_edges();
        }
        for row in (0..wave.count()).map(|seed| std::array::from_fn(|file| &simulations[file][seed])) {
            totals.iter_mut().zip(row).for_each(|(totals, simulation)| totals.add(simulation));
            each(names, row)?;
        }
    }

    let mut scores = Vec::new();
    for (file, (totals, cleared)) in totals.into_iter().zip(cleared).enumerate() {
        let submission = submissions[file];
        let interpreted = interpreted_calls(&submission.prepared) - interpreted_before[file];
        let slow_calls = SlowCalls::of(&submission.prepared, interpreted, totals.calls);
        let checked = submission.check(simulator, seeds, cleared)?;
        scores.push(Score { slow_calls, ..totals.score(simulator, submission, seeds, &checked) });
    }
    let seconds_per_simulation = started.elapsed().as_secs_f64() / (N * seeds.count()) as f64;
    Ok(std::array::from_fn(|index| Score { seconds_per_simulation, ..scores[index].clone() }))
}

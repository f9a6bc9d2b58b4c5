//! Simulates strategies on seeds: lays them out over lanes and threads, and makes each tape once for many.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use fastsweep_evm::CallbackGas;
use fastsweep_jit::{GasUse, Group, Incident, Lane, Tally};
use fastsweep_market::{Detail, Draws, Feed, LANES, Markets, Observer, Outcome};
use fastsweep_sol::Diagnostic;
use fastsweep_sol::ir::Entry;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, FailureGroup, FailureKind, Failures};
use super::habits::{Habits, HabitsObserver};
use super::prepare::{AnyCode, Prepared};
use super::simulator::Simulator;
use super::stepwise::simulate_on_evm;
use crate::Result;

/// Fewer would leave the vectors part empty.
const LEAST_STRATEGIES_IN_LANES: usize = 8;
/// How long a thread aims to work before it hands over results. A kill loses that work.
const SECONDS_PER_GROUP: f64 = 1.0;

/// One strategy on one seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Simulation {
    pub seed: u64,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub failures: Failures,
    /// On the EVM only.
    pub gas: Option<GasReport>,
    #[serde(skip)]
    pub(crate) gas_use: GasUse,
    #[serde(skip)]
    pub(crate) habits: Option<Box<Habits>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GasReport {
    pub after_initialize: CallbackGas,
    pub after_swap: CallbackGas,
}

/// How much of a [`Simulation`] to fill in. Each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Keep {
    Edge,
    Outcome,
    Habits,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub keep: Keep,
    /// Whether a call that reverts or returns a fee above the cap leaves its strategy without a score.
    pub fail_fast: bool,
}

impl Request {
    pub const EDGES: Self = Self { keep: Keep::Edge, fail_fast: false };
}

/// A strategy and a seed, by their indices.
#[derive(Clone, Copy)]
pub(crate) struct Pairing {
    pub strategy: usize,
    pub seed: usize,
}

/// Simulations that have ended, each with its result or with the call that leaves the strategy without a score.
pub(crate) type Finished = Vec<(Pairing, Result<Simulation, Box<Diagnostic>>)>;

/// Simulates every strategy on every seed, and hands over the results in groups as they finish, in any order.
///
/// Once a strategy has been left without a score on some seed, its later seeds may be left out.
pub(crate) fn simulate(
    simulator: &Simulator,
    strategies: &[&Prepared],
    seeds: &[u64],
    request: Request,
    hand_over: &(dyn Fn(Finished) -> Result<()> + Sync),
) -> Result<()> {
    let job = Job {
        simulator,
        strategies,
        seeds,
        request,
        fatal_at: strategies.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
        group_size: AtomicUsize::new(1),
        hand_over,
    };
    simulator.pool.install(|| job.plan().into_par_iter().with_max_len(1).try_for_each(|task| job.run(&task)))
}

struct Job<'a> {
    simulator: &'a Simulator,
    strategies: &'a [&'a Prepared],
    seeds: &'a [u64],
    request: Request,
    /// For each strategy, the first seed known to be fatal. Later ones need not be simulated.
    fatal_at: Vec<AtomicUsize>,
    /// How many strategies with a market each fit in [`SECONDS_PER_GROUP`], by the latest measurement.
    group_size: AtomicUsize,
    hand_over: &'a (dyn Fn(Finished) -> Result<()> + Sync),
}

/// How a task's simulations are spread over lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// A market for each strategy, with a seed in each lane, so that one piece of code stays hot.
    SeedsInLanes,
    /// For each seed, markets with a strategy in each lane. The market is faster so, as the lanes skip work together.
    StrategiesInLanes {
        are_constant: bool,
    },
    OnEvm,
}

struct Task {
    layout: Layout,
    strategies: Vec<usize>,
    seeds: Vec<usize>,
}

impl Job<'_> {
    fn plan(&self) -> Vec<Task> {
        let threads = self.simulator.pool.current_num_threads();
        // A strategy's peers are those that could share a market with it: all constant, or none.
        let natives = || self.strategies.iter().filter_map(|strategy| strategy.native());
        let peers = [false, true].map(|constant| natives().filter(|native| native.is_constant == constant).count());
        let layout_of = |strategy: &Prepared| {
            let Some(native) = strategy.native() else { return Layout::OnEvm };
            let peers = peers[usize::from(native.is_constant)];
            let is_light = native.is_constant || native.is_short;
            match peers >= LEAST_STRATEGIES_IN_LANES && (is_light || self.seeds.len() < LANES / 2) {
                true => Layout::StrategiesInLanes { are_constant: native.is_constant },
                false => Layout::SeedsInLanes,
            }
        };
        // Lanes with like order rates have tapes of like length.
        let mut order: Vec<usize> = (0..self.seeds.len()).collect();
        for near in order.chunks_mut(16 * LANES) {
            near.sort_by_cached_key(|&seed| Draws::new(&self.simulator.market, self.seeds[seed]).retail_rate.to_bits());
        }

        let mut tasks = Vec::new();
        let [constant, reacting] = [true, false].map(|are_constant| Layout::StrategiesInLanes { are_constant });
        for layout in [Layout::SeedsInLanes, reacting, constant, Layout::OnEvm] {
            let strategies: Vec<usize> =
                (0..self.strategies.len()).filter(|&index| layout_of(self.strategies[index]) == layout).collect();
            let (seeds_each, strategies_each) = match layout {
                Layout::OnEvm => (1, 1),
                Layout::StrategiesInLanes { .. } => (1, usize::MAX),
                Layout::SeedsInLanes => {
                    // As many strategies share a tape as leaves each thread several tasks.
                    let seeds_each = (order.len() * strategies.len().div_ceil(2)).div_ceil(threads).next_multiple_of(8);
                    let seeds_each = seeds_each.clamp(8, LANES);
                    let groups = (16 * threads).div_ceil(order.len().div_ceil(seeds_each).max(1));
                    (seeds_each, strategies.len().div_ceil(groups).max(2))
                }
            };
            for seeds in order.chunks(seeds_each) {
                let task =
                    |strategies: &[usize]| Task { layout, strategies: strategies.to_vec(), seeds: seeds.to_vec() };
                tasks.extend(strategies.chunks(strategies_each).map(task));
            }
        }
        tasks
    }

    fn run(&self, task: &Task) -> Result<()> {
        let mut waiting = &task.strategies[..];
        while !waiting.is_empty() {
            let is_divisible = task.layout == Layout::SeedsInLanes;
            let size = if is_divisible { self.group_size.load(Relaxed).min(waiting.len()) } else { waiting.len() };
            let (group, later) = waiting.split_at(size);
            waiting = later;

            let started = Instant::now();
            let finished = self.run_group(task, group);
            if is_divisible && !finished.is_empty() {
                let fitting = SECONDS_PER_GROUP * size as f64 / started.elapsed().as_secs_f64();
                self.group_size.store((fitting as usize).max(1), Relaxed);
            }
            // An interrupted simulation has not reached the end of its tape.
            self.simulator.check_cancelled()?;
            self.simulator.progress().advance((size * task.seeds.len()) as u64);
            (self.hand_over)(finished)?;
        }
        Ok(())
    }

    fn run_group(&self, task: &Task, group: &[usize]) -> Finished {
        let Simulator { market, simd, .. } = self.simulator;
        let first_seed = task.seeds.iter().copied().min().unwrap_or_default();
        let strategies: Vec<_> =
            group.iter().copied().filter(|&strategy| self.fatal_at[strategy].load(Relaxed) > first_seed).collect();
        let on_first_seed = |strategy| Pairing { strategy, seed: first_seed };
        match task.layout {
            _ if strategies.is_empty() => Vec::new(),
            Layout::SeedsInLanes => {
                let seeds: Vec<_> = task.seeds.iter().map(|&seed| self.seeds[seed]).collect();
                let lanes = |&strategy: &usize| task.seeds.iter().map(|&seed| Pairing { strategy, seed }).collect();
                self.run_markets(Feed::per_lane(*simd, market, &seeds), strategies.iter().map(lanes).collect())
            }
            Layout::StrategiesInLanes { .. } => {
                let lanes = |strategies: &[usize]| strategies.iter().copied().map(on_first_seed).collect();
                let feed = Feed::shared(*simd, market, self.seeds[first_seed]);
                self.run_markets(feed, strategies.chunks(LANES).map(lanes).collect())
            }
            Layout::OnEvm => {
                let pairing = on_first_seed(strategies[0]);
                let prepared = self.strategies[pairing.strategy];
                let AnyCode::Evm(evm) = &prepared.code else { unreachable!("the layout follows the code") };
                let simulation =
                    simulate_on_evm(self.simulator, prepared, evm, self.seeds[first_seed], self.request.keep);
                vec![(pairing, self.conclude(pairing, simulation, None))]
            }
        }
    }

    /// Runs each stretch of the feed through every market, while it is in cache. Each list fills a market's lanes.
    fn run_markets(&self, mut feed: Feed, lanes_by_market: Vec<Vec<Pairing>>) -> Finished {
        let keep = self.request.keep;
        let open = |pairings: &Vec<Pairing>| {
            let strategies = || pairings.iter().map(|pairing| self.strategies[pairing.strategy]);
            let lanes = strategies().map(|prepared| {
                let native = prepared.native().filter(|native| !native.is_constant)?;
                Some(Lane::new(&native.strategy, &prepared.slots))
            });
            let fees: Vec<_> = strategies().map(|prepared| prepared.fees).collect();
            let detail = if keep == Keep::Edge { Detail::Edge } else { Detail::Full };
            let observer = (keep == Keep::Habits).then(|| HabitsObserver::new(pairings.len()));
            (Markets::new(&self.simulator.market, &fees, detail), lanes.collect::<Option<_>>().map(Group), observer)
        };
        let mut opened: Vec<(Markets, Option<Group>, _)> = lanes_by_market.iter().map(open).collect();
        while !self.simulator.progress().is_cancelled() && feed.advance() {
            for (markets, group, observer) in &mut opened {
                let observer = observer.as_mut().map(|observer| observer as &mut dyn Observer);
                match group {
                    Some(group) => group.play(markets, &feed, observer),
                    None => markets.play(&feed, None, observer),
                }
            }
        }
        let mut finished = Finished::new();
        for (pairings, (markets, mut group, mut observer)) in lanes_by_market.into_iter().zip(opened) {
            for (lane, pairing) in pairings.into_iter().enumerate() {
                let tally = group.as_mut().map(|group| std::mem::take(&mut group.0[lane].tally)).unwrap_or_default();
                let habits = observer.as_mut().map(|observer| observer.take(lane));
                let (simulation, fatal) = self.read_tally(pairing, markets.outcome(lane), tally);
                finished.push((pairing, self.conclude(pairing, Simulation { habits, ..simulation }, fatal)));
            }
        }
        finished
    }

    /// A native simulation, and the call after which it is no longer the official one, if there is such a call.
    fn read_tally(&self, pairing: Pairing, outcome: Outcome, tally: Tally) -> (Simulation, Option<Failure>) {
        let seed = self.seeds[pairing.seed];
        let prepared = self.strategies[pairing.strategy];
        let failure =
            |call: Incident| Failure::native(&prepared.source, Entry::AfterSwap, Some((seed, call.step)), &call.answer);
        let mut failures = Failures::default();
        for (first, count) in tally.failures {
            failures.note(FailureGroup { kind: FailureKind::of_answer(&first.answer), count, first: failure(first) });
        }
        let gas_use = prepared.native().map_or(tally.gas, |native| native.gas_use(tally.gas));
        (Simulation { seed, outcome, failures, gas: None, gas_use, habits: None }, tally.fatal.map(failure))
    }

    fn conclude(
        &self,
        pairing: Pairing,
        simulation: Simulation,
        fatal: Option<Failure>,
    ) -> Result<Simulation, Box<Diagnostic>> {
        let first_failure = simulation.failures.first().filter(|_| self.request.fail_fast);
        let cause = match (first_failure, fatal) {
            (Some(failure), _) => failure.fail_fast_diagnostic(),
            (None, Some(fatal)) => fatal.diagnostic(),
            (None, None) if simulation.outcome.edge.is_finite() => return Ok(simulation),
            (None, None) => {
                let message = format!("on seed {} the edge is {}", simulation.seed, simulation.outcome.edge);
                Diagnostic::of_file(message).help("this market is so extreme that its prices or reserves overflow")
            }
        };
        self.fatal_at[pairing.strategy].fetch_min(pairing.seed, Relaxed);
        Err(Box::new(cause))
    }
}

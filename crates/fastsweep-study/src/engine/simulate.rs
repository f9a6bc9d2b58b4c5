//! Simulates strategies on seeds: runs the [tasks](super::tasks) that they are laid out in, and reads their results.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use fastsweep_evm::CallbackGas;
use fastsweep_jit::{BackEnd, GasUse, Group, Incident, Tally, Venue};
use fastsweep_market::{Detail, Draws, Feed, Markets, Observer, Outcome};
use fastsweep_sol::Diagnostic;
use fastsweep_sol::ir::Entry;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, FailureGroup, FailureKind, Failures};
use super::habits::{Habits, HabitsObserver};
use super::prepare::{AnyCode, Prepared};
use super::simulator::Simulator;
use super::stepwise::simulate_on_evm;
pub(crate) use super::tasks::Pairing;
use super::tasks::{self, Cohort, Lanes, Tapes, Task};
use super::truth::reveal;
use crate::Result;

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
    let tasks = tasks::plan(simulator, strategies, seeds);
    simulator.pool.install(|| tasks.into_par_iter().with_max_len(1).try_for_each(|task| job.run(&task)))
}

struct Job<'a> {
    simulator: &'a Simulator,
    strategies: &'a [&'a Prepared],
    seeds: &'a [u64],
    request: Request,
    /// For each strategy, the first seed known to be fatal. Later ones need not be simulated.
    fatal_at: Vec<AtomicUsize>,
    /// How many cohorts fit in [`SECONDS_PER_GROUP`], by the latest measurement.
    group_size: AtomicUsize,
    hand_over: &'a (dyn Fn(Finished) -> Result<()> + Sync),
}

/// A cohort while it runs.
struct Running<'a> {
    cohort: &'a Cohort,
    markets: Vec<Markets>,
    observers: Vec<Option<HabitsObserver>>,
    /// `None` if the fees are constant.
    group: Option<Group<'a>>,
}

fn pairings(cohort: &Cohort) -> impl Iterator<Item = Pairing> + Clone {
    cohort.iter().flat_map(|lanes| &lanes.pairings).copied()
}

impl Running<'_> {
    /// Plays the current stretch of each feed.
    fn play(&mut self, feeds: &[Feed]) {
        let markets = self.markets.iter_mut().zip(&mut self.observers).zip(self.cohort);
        let venues = markets.map(|((markets, observer), lanes)| Venue {
            markets,
            feed: &feeds[lanes.feed],
            observer: observer.as_mut().map(|it| it as &mut dyn Observer),
        });
        match &mut self.group {
            Some(group) => group.play(&mut venues.collect::<Vec<_>>()),
            None => venues.for_each(|venue| venue.markets.play(venue.feed, None, venue.observer)),
        }
    }
}

impl Job<'_> {
    fn run(&self, task: &Task) -> Result<()> {
        let (feeds, mut waiting) = match task {
            Task::Native { feeds, cohorts } => (feeds, &cohorts[..]),
            Task::OnEvm(pairing) => return self.finish(self.run_on_evm(*pairing), 1),
        };
        while !waiting.is_empty() {
            let (cohorts, later) = waiting.split_at(self.group_size.load(Relaxed).min(waiting.len()));
            waiting = later;

            let started = Instant::now();
            let finished = self.run_cohorts(feeds, cohorts);
            if !finished.is_empty() {
                let fitting = SECONDS_PER_GROUP * cohorts.len() as f64 / started.elapsed().as_secs_f64();
                self.group_size.store((fitting as usize).max(1), Relaxed);
            }
            self.finish(finished, cohorts.iter().flat_map(pairings).count())?;
        }
        Ok(())
    }

    fn finish(&self, finished: Finished, simulations: usize) -> Result<()> {
        // An interrupted simulation has not reached the end of its tape.
        self.simulator.check_cancelled()?;
        self.simulator.progress().advance(simulations as u64);
        (self.hand_over)(finished)
    }

    fn is_needed(&self, pairing: Pairing) -> bool {
        self.fatal_at[pairing.strategy].load(Relaxed) > pairing.seed
    }

    fn run_on_evm(&self, pairing: Pairing) -> Finished {
        let prepared = self.strategies[pairing.strategy];
        let AnyCode::Evm(evm) = &prepared.code else { unreachable!("the task follows the code") };
        let simulate = || simulate_on_evm(self.simulator, prepared, evm, self.seeds[pairing.seed], self.request.keep);
        Finished::from_iter(self.is_needed(pairing).then(|| (pairing, self.conclude(pairing, simulate(), None))))
    }

    fn feed(&self, tapes: &Tapes) -> Feed {
        let Simulator { market, simd, .. } = self.simulator;
        match tapes {
            Tapes::Shared(seed) => Feed::shared(*simd, market, self.seeds[*seed]),
            Tapes::PerLane(seeds) => {
                Feed::per_lane(*simd, market, &seeds.iter().map(|&seed| self.seeds[seed]).collect::<Vec<_>>())
            }
        }
    }

    fn open<'a>(&'a self, cohort: &'a Cohort) -> Running<'a> {
        let keep = self.request.keep;
        let oracles = self.simulator.oracles();
        let open_markets = |lanes: &Lanes| {
            let fees: Vec<_> = lanes.pairings.iter().map(|pairing| self.strategies[pairing.strategy].fees).collect();
            Markets::new(
                &self.simulator.market,
                &fees,
                if keep == Keep::Edge && oracles.is_empty() { Detail::Edge } else { Detail::Full },
            )
        };
        let observer = |lanes: &Lanes| (keep == Keep::Habits).then(|| HabitsObserver::new(lanes.pairings.len()));
        let member = |pairing: Pairing| {
            let prepared = self.strategies[pairing.strategy];
            prepared.native().filter(|native| !native.is_constant).map(|native| (&native.strategy, prepared.slots))
        };
        let members = pairings(cohort).map(member).collect::<Option<Vec<_>>>();
        let mut group = members.map(|members| Group::new(members, BackEnd::Scalar));
        if let Some(group) = group.as_mut().filter(|_| !oracles.is_empty()) {
            let draws: Vec<_> =
                pairings(cohort).map(|own| Draws::new(&self.simulator.market, self.seeds[own.seed])).collect();
            group.set_oracle(Box::new(move |simulation, board, lane, trader| {
                reveal(oracles, &draws[simulation], board, lane, trader)
            }));
        }
        let markets = cohort.iter().map(open_markets).collect();
        Running { cohort, markets, observers: cohort.iter().map(observer).collect(), group }
    }

    /// Runs each stretch of the feeds through every market, while it is in the cache.
    fn run_cohorts(&self, tapes: &[Tapes], cohorts: &[Cohort]) -> Finished {
        let needed = cohorts.iter().filter(|cohort| pairings(cohort).any(|pairing| self.is_needed(pairing)));
        let mut running: Vec<_> = needed.map(|cohort| self.open(cohort)).collect();
        let mut feeds: Vec<_> = tapes.iter().map(|tapes| self.feed(tapes)).collect();
        while !running.is_empty() && !self.simulator.progress().is_cancelled() {
            if feeds.iter_mut().map(Feed::advance).filter(|&has_rounds| has_rounds).count() == 0 {
                break;
            }
            running.iter_mut().for_each(|cohort| cohort.play(&feeds));
        }
        running.into_iter().flat_map(|cohort| self.close(cohort)).collect()
    }

    fn close(&self, Running { cohort, markets, observers, group }: Running) -> Finished {
        let mut finished = Finished::new();
        for ((lanes, markets), mut observer) in cohort.iter().zip(markets).zip(observers) {
            for (lane, &pairing) in lanes.pairings.iter().enumerate() {
                let tally = group.as_ref().map(|group| group.tally(finished.len())).unwrap_or_default();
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

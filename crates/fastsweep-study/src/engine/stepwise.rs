//! One seed in one lane, a call at a time: for the EVM, for comparing engines and for timelines.

use std::ops::ControlFlow;

use fastsweep_evm::EvmLane;
use fastsweep_market::{Board, Detail, Feed, Fees, Markets, Observer, Outcome, Strategies, Trades};
use fastsweep_sol::ir::Entry;

use super::failure::{Failure, FailureGroup, FailureKind, Failures};
use super::habits::HabitsObserver;
use super::prepare::{Evm, Prepared};
use super::simulate::{GasReport, Keep, Simulation};
use super::simulator::Simulator;

struct Callback<F> {
    after_swap: F,
    flow: ControlFlow<()>,
}

impl<F: FnMut(&mut Board) -> ControlFlow<()>> Strategies for Callback<F> {
    fn after_swap(&mut self, _: &Trades, board: &mut Board) {
        if self.flow.is_continue() {
            self.flow = (self.after_swap)(board);
        }
    }
}

/// Simulates a seed. `after_swap` answers each trade in the board's first lane, until it breaks.
pub(crate) fn step_through(
    simulator: &Simulator,
    seed: u64,
    opening_fees: Fees,
    mut observer: Option<&mut dyn Observer>,
    after_swap: impl FnMut(&mut Board) -> ControlFlow<()>,
) -> Outcome {
    let mut callback = Callback { after_swap, flow: ControlFlow::Continue(()) };
    let mut markets = Markets::new(&simulator.market, &[opening_fees], Detail::Full);
    let mut feed = Feed::shared(simulator.simd, &simulator.market, seed);
    while callback.flow.is_continue() && !simulator.progress().is_cancelled() && feed.advance() {
        markets.play(&feed, Some(&mut callback), observer.as_mut().map(|observer| &mut **observer as _));
    }
    markets.outcome(0)
}

pub(crate) fn simulate_on_evm<Code>(
    simulator: &Simulator,
    prepared: &Prepared<Code>,
    evm: &Evm,
    seed: u64,
    keep: Keep,
) -> Simulation {
    let mut lane = EvmLane::new(&evm.contract, &prepared.slots);
    let mut observer = (keep == Keep::Habits).then(|| HabitsObserver::new(1));
    let outcome = step_through(simulator, seed, prepared.fees, observer.as_mut().map(|own| own as _), |board| {
        lane.call(board);
        ControlFlow::Continue(())
    });
    let mut failures = Failures::default();
    for (first, count) in lane.failures {
        let kind = FailureKind::of_ending(&first.ending);
        let first = Failure::on_evm(Entry::AfterSwap, Some((seed, first.step)), &first.ending);
        failures.note(FailureGroup { kind, count, first });
    }
    let gas = Some(GasReport { after_initialize: evm.init_gas, after_swap: lane.gas });
    let habits = observer.map(|mut observer| observer.take(0));
    Simulation { seed, outcome, failures, gas, habits, ..Simulation::default() }
}

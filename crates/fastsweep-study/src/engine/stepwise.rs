//! One seed in one lane, a call at a time: for the EVM, for comparing engines and for timelines.

use std::ops::ControlFlow;

use fastsweep_evm::EvmLane;
use fastsweep_jit::SlotValues;
use fastsweep_market::{Board, Detail, Draws, Feed, Fees, Markets, Observer, Outcome, Strategies, Trades};
use fastsweep_sol::ir::Entry;

use super::failure::{Failure, FailureGroup, FailureKind, Failures};
use super::habits::HabitsObserver;
use super::prepare::{Evm, Prepared};
use super::simulate::{GasReport, Keep, Simulation};
use super::simulator::Simulator;
use super::truth::reveal;
use crate::Oracle;

struct Callback<'a, F> {
    oracles: &'a [Oracle],
    draws: Draws,
    after_swap: F,
    flow: ControlFlow<()>,
}

impl<F: FnMut(&mut Board, &SlotValues) -> ControlFlow<()>> Strategies for Callback<'_, F> {
    fn after_swap(&mut self, trades: &Trades, board: &mut Board) {
        if self.flow.is_continue() {
            let revealed = reveal(self.oracles, &self.draws, board, 0, trades.trader);
            self.flow = (self.after_swap)(board, &revealed);
        }
    }
}

/// Simulates a seed. `after_swap` answers each trade in the board's first lane, until it breaks. It gets what the
/// oracles put into their slots before that call.
pub(crate) fn step_through(
    simulator: &Simulator,
    seed: u64,
    opening_fees: Fees,
    mut observer: Option<&mut dyn Observer>,
    after_swap: impl FnMut(&mut Board, &SlotValues) -> ControlFlow<()>,
) -> Outcome {
    let draws = Draws::new(&simulator.market, seed);
    let mut callback = Callback { oracles: simulator.oracles(), draws, after_swap, flow: ControlFlow::Continue(()) };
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
    let outcome =
        step_through(simulator, seed, prepared.fees, observer.as_mut().map(|own| own as _), |board, revealed| {
            revealed.iter().for_each(|&(slot, word)| lane.slots[slot] = word);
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

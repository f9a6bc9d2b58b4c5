//! One seed in one lane, a call at a time: for the EVM, for comparing engines and for traces.

use std::ops::ControlFlow;

use fastsweep_evm::EvmLane;
use fastsweep_market::{Board, Detail, Feed, Fees, Lanes, Markets, Observer, Outcome, Strategies};
use fastsweep_sol::ir::Entry;

use crate::engine::prepare::{Evm, Player};
use crate::engine::simulate::Keep;
use crate::insight::explain::HabitsObserver;
use crate::{Failure, FailureGroup, FailureKind, Failures, GasReport, Runner, Simulation};

struct Watcher<F>(F, ControlFlow<()>);

impl<F: FnMut(&mut Board) -> ControlFlow<()>> Strategies for Watcher<F> {
    fn after_swap(&mut self, _: Lanes, board: &mut Board) {
        if self.1.is_continue() {
            self.1 = (self.0)(board);
        }
    }
}

impl Runner {
    /// `after_swap` answers each trade, until it breaks.
    pub(crate) fn watch(
        &self,
        seed: u64,
        fees: Fees,
        mut observer: Option<&mut dyn Observer>,
        after_swap: impl FnMut(&mut Board) -> ControlFlow<()>,
    ) -> Outcome {
        let mut watcher = Watcher(after_swap, ControlFlow::Continue(()));
        let mut markets = Markets::new(&self.settings.market, &[fees], Detail::Full);
        let mut feed = Feed::shared(self.settings.simd, &self.settings.market, seed);
        while watcher.1.is_continue() && !self.progress().is_cancelled() && feed.advance() {
            markets.play(&feed, Some(&mut watcher), observer.as_mut().map(|observer| &mut **observer as _));
        }
        markets.outcome(0)
    }

    pub(crate) fn simulate_on_evm<Code>(&self, player: &Player<Code>, evm: &Evm, seed: u64, keep: Keep) -> Simulation {
        let mut lane = EvmLane::new(&evm.contract, &player.slots);
        let mut observer = (keep == Keep::Habits).then(|| HabitsObserver::new(1));
        let outcome = self.watch(seed, player.fees, observer.as_mut().map(|observer| observer as _), |board| {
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
}

//! The exact gas of a run's heaviest call. Prices are bounds, so the calls that may be the heaviest go to revm.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use fastsweep_evm::{Contract, Machine};
use fastsweep_jit::{Lane, Slots};
use fastsweep_sol::ir::{ARGUMENTS, Entry, Word};

use crate::engine::prepare::Prepared;
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;

/// Where thousands of calls cost nearly the same, the search ends after so many replays or seeds.
const MOST_REPLAYS: usize = 10_000;
const MOST_SEEDS: usize = 64;

/// A call of `afterSwap`, with all that is needed to make it again.
#[derive(Clone, Default)]
pub(crate) struct HeaviestCall {
    pub seed: u64,
    pub step: u32,
    pub inputs: [Word; ARGUMENTS],
    pub slots: Slots,
    pub gas: u64,
    /// No call needs more. That is `gas`, unless the search ended early.
    pub bound: u64,
}

/// Takes a priced strategy, and each seed with the peak of its prices.
pub(crate) fn heaviest_call(
    simulator: &Simulator,
    priced: &Prepared,
    contract: &Contract,
    mut peaks: Vec<(u64, u64)>,
) -> HeaviestCall {
    let strategy = &priced.native().expect("a priced strategy is native").strategy;
    let mut machine = Machine::default();
    let mut heaviest = HeaviestCall::default();
    let mut replays = 0;
    peaks.sort_by_key(|&(_, peak)| Reverse(peak));
    for (rank, &(seed, peak)) in peaks.iter().enumerate() {
        if peak <= heaviest.gas || replays >= MOST_REPLAYS || rank >= MOST_SEEDS {
            return HeaviestCall { bound: peak.max(heaviest.gas), ..heaviest };
        }
        let mut lane = Lane::new(strategy, &priced.slots);
        step_through(simulator, seed, priced.fees, None, |board, _| {
            let trade = board.trade(0);
            let slots = *lane.slots();
            if lane.call(board, 0).1.is_some_and(|price| price > heaviest.gas) {
                replays += 1;
                let inputs = trade.words().map(Word::from);
                let gas = machine.call(contract, Entry::AfterSwap, &inputs, &mut slots.clone()).gas_needed;
                if gas > heaviest.gas {
                    heaviest = HeaviestCall { seed, step: trade.timestamp, inputs, slots, gas, bound: gas };
                }
            }
            ControlFlow::Continue(())
        });
    }
    heaviest
}

//! The bytecode by which a native strategy knows each call's gas.

use fastsweep_evm::{Contract, Ending, Machine};
use fastsweep_jit::{GAS_LIMIT, Prices, Replay, Replayed, Slots};
use fastsweep_sol::ir::{Entry, Word};

use super::failure::{MEASURING_GAS, describe_ending};

pub struct Bytecode {
    pub contract: Contract,
    /// What its replays have shown so far.
    pub prices: Prices,
}

impl From<Contract> for Bytecode {
    fn from(contract: Contract) -> Self {
        Self { contract, prices: Prices::default() }
    }
}

impl Replay for Bytecode {
    fn prices(&self) -> Prices {
        self.prices.clone()
    }

    fn is_template(&self) -> bool {
        self.contract.is_template()
    }

    fn reserved_cells(&self) -> u64 {
        Machine::default().reserved_cells(&self.contract)
    }

    fn replay(&self, inputs: &[Word], slots: &mut Slots) -> Replayed {
        let receipt = Machine::default().call(&self.contract, Entry::AfterSwap, inputs, slots);
        match receipt.ending.fees() {
            Some(fees) => {
                let [gas, computing] = [receipt.gas_needed, receipt.gas_for_computing]
                    .map(|gas| gas.saturating_sub(receipt.gas_for_calls));
                Replayed::Returned { fees, gas, computing }
            }
            None if receipt.ending == Ending::OutOfGas => {
                let (needed, filled) = measure_breach(&self.contract, Entry::AfterSwap, inputs, slots);
                // A store fails unless 2,300 gas are left, even if it would cost less.
                Replayed::OutOfGas { needed: needed.map(|needed| needed.max(GAS_LIMIT + 1)), filled }
            }
            None => Replayed::Failed(describe_ending(&receipt.ending)),
        }
    }

    fn round_gas(&self, inputs: &[Word], slots: &Slots, dividend: Word, divisors: [Word; 2]) -> Vec<u64> {
        Machine::round_gas(&self.contract, inputs, slots, dividend, divisors)
    }
}

/// Runs a call with far more gas than it has: what it needs, unless that runs out too, and how many slots it fills.
pub(super) fn measure_breach(
    contract: &Contract,
    entry: Entry,
    inputs: &[Word],
    before: &Slots,
) -> (Option<u64>, usize) {
    let mut after = *before;
    let needed = Machine::default().call_with_limit(contract, entry, inputs, &mut after, MEASURING_GAS).gas_needed;
    let filled = before.iter().zip(&after).filter(|(old, new)| old.is_zero() && !new.is_zero()).count();
    ((needed < MEASURING_GAS).then_some(needed), filled)
}

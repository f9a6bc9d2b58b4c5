//! One simulation's contract on revm, under the official failure rules, with the gas that the official engine hides.

use fastsweep_market::{Board, Fees};
use fastsweep_sol::ir::{Entry, Slots, Word};
use serde::{Deserialize, Serialize};

use crate::{Contract, Ending, Machine, Receipt};

/// A reason that is built at run time can differ in every call. Beyond this many reasons, further ones are not kept.
const MOST_CAUSES: usize = 32;

/// The calls of one callback, by how they ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallbackGas {
    pub calls: u64,
    pub ok: u64,
    /// After refunds, over the calls that returned, those with a fee above the cap included.
    pub max_ok_gas: u64,
    pub sum_ok_gas: u64,
    pub oog: u64,
    pub revert: u64,
    pub other_halt: u64,
    pub tx_error: u64,
    /// A fee above the cap.
    pub bad_return: u64,
    /// Before refunds, over all calls. The limit applies to this.
    pub max_needed_gas: u64,
}

impl CallbackGas {
    /// Counts a call, and returns its fees if the market takes them.
    pub fn count(&mut self, receipt: &Receipt) -> Option<Fees> {
        let fees = receipt.ending.fees().and_then(Fees::within_cap);
        self.calls += 1;
        self.max_needed_gas = self.max_needed_gas.max(receipt.gas_needed);
        *match receipt.ending {
            Ending::Returned(_) => {
                self.max_ok_gas = self.max_ok_gas.max(receipt.gas_used);
                self.sum_ok_gas += receipt.gas_used;
                if fees.is_some() { &mut self.ok } else { &mut self.bad_return }
            }
            Ending::Reverted(_) => &mut self.revert,
            Ending::OutOfGas => &mut self.oog,
            Ending::Halted(_) => &mut self.other_halt,
            Ending::Invalid => &mut self.tx_error,
        } += 1;
        fees
    }

    pub fn add(&mut self, other: &Self) {
        *self = Self {
            calls: self.calls + other.calls,
            ok: self.ok + other.ok,
            max_ok_gas: self.max_ok_gas.max(other.max_ok_gas),
            sum_ok_gas: self.sum_ok_gas + other.sum_ok_gas,
            oog: self.oog + other.oog,
            revert: self.revert + other.revert,
            other_halt: self.other_halt + other.other_halt,
            tx_error: self.tx_error + other.tx_error,
            bad_return: self.bad_return + other.bad_return,
            max_needed_gas: self.max_needed_gas.max(other.max_needed_gas),
        };
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedCall {
    pub step: u32,
    pub ending: Ending,
}

/// A contract that sets the fees in the first lane of a market.
pub struct EvmLane<'a> {
    machine: Machine,
    contract: &'a Contract,
    pub slots: Slots,
    pub gas: CallbackGas,
    /// For each cause of a failed call: the first such call, and how many there were.
    pub failures: Vec<(FailedCall, u64)>,
}

impl<'a> EvmLane<'a> {
    /// Takes the slots as `afterInitialize` left them.
    pub fn new(contract: &'a Contract, slots: &Slots) -> Self {
        Self { machine: Machine::default(), contract, slots: *slots, gas: CallbackGas::default(), failures: Vec::new() }
    }

    /// Answers the trade on the board, and quotes there.
    pub fn call(&mut self, board: &mut Board) -> Receipt {
        let trade = board.trade(0);
        let receipt =
            self.machine.call(self.contract, Entry::AfterSwap, &trade.words().map(Word::from), &mut self.slots);
        match self.gas.count(&receipt) {
            Some(fees) => board.quote(0, fees),
            None => self.count_failure(trade.timestamp, &receipt.ending),
        }
        receipt
    }

    fn count_failure(&mut self, step: u32, ending: &Ending) {
        let unexplained = Ending::Reverted(Default::default());
        let is_known = self.failures.iter().any(|(first, _)| has_same_cause(&first.ending, ending));
        let is_too_many = !is_known && self.failures.len() >= MOST_CAUSES && matches!(ending, Ending::Reverted(_));
        let ending = if is_too_many { &unexplained } else { ending };
        match self.failures.iter_mut().find(|(first, _)| has_same_cause(&first.ending, ending)) {
            Some((_, count)) => *count += 1,
            None => self.failures.push((FailedCall { step, ending: ending.clone() }, 1)),
        }
    }
}

/// Fees above the cap and the arguments of custom errors differ from call to call, and do not count.
fn has_same_cause(a: &Ending, b: &Ending) -> bool {
    match (a, b) {
        (Ending::Returned(_), Ending::Returned(_)) => true,
        (Ending::Reverted(first), Ending::Reverted(second)) if first != second => {
            first.get(..4) == second.get(..4) && a.to_string() == b.to_string()
        }
        _ => a == b,
    }
}

//! Writes a simulation's slots from outside, between its calls.

use fastsweep_market::{Board, Trader};
use fastsweep_sol::ir::Word;
use smallvec::SmallVec;

use super::{Boards, Group};

/// Some slots, and a value for each.
pub type SlotValues = SmallVec<[(usize, Word); 4]>;

/// For a simulation that has just traded in this lane of this board, what goes into its slots before the call.
pub(super) type Oracle<'a> = Box<dyn Fn(usize, &Board, usize, Trader) -> SlotValues + 'a>;

impl<'a> Group<'a> {
    /// Lets `oracle` write slots before each call that [`Group::play`] makes.
    pub fn set_oracle(&mut self, oracle: Oracle<'a>) {
        self.oracle = Some(oracle);
    }

    #[inline]
    pub(super) fn consult_oracle(&mut self, called: impl Iterator<Item = usize>, boards: &Boards, trader: Trader) {
        let Some(oracle) = self.oracle.take() else { return };
        for simulation in called {
            let (board, lane) = boards.get(simulation);
            oracle(simulation, board, lane, trader)
                .into_iter()
                .for_each(|(slot, word)| self.set_slot(simulation, slot, word));
        }
        self.oracle = Some(oracle);
    }

    pub(crate) fn set_slot(&mut self, simulation: usize, slot: usize, word: Word) {
        let fits_code = self.code.as_ref().is_some_and(|code| code.admits_in_slot(slot, word));
        if !(fits_code && self.instances[simulation].is_compiled) {
            self.fetch_slots(simulation);
            self.instances[simulation].state.slots[slot] = word;
            return self.admit(simulation);
        }
        self.instances[simulation].state.slots[slot] = word;
        if let Some(batch) = &mut self.batch {
            batch.write_slot(simulation, slot, word);
        }
    }
}

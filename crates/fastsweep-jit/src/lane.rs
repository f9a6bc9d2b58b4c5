//! One simulation, a call at a time: for traces, for parity and for tests.

use fastsweep_market::Board;
use fastsweep_sol::ir::Word;

use crate::group::Boards;
use crate::memory::{self, with_memory};
use crate::{Answer, BackEnd, Group, SlotValues, Slots, Strategy, Tally};

pub struct Lane<'a> {
    group: Group<'a>,
    slots: Slots,
    watched: Vec<Option<Word>>,
}

impl<'a> Lane<'a> {
    /// On scalar code, which suits one simulation best.
    pub fn new(strategy: &'a Strategy, slots: &Slots) -> Self {
        Self::on(strategy, slots, BackEnd::Scalar)
    }

    pub fn on(strategy: &'a Strategy, slots: &Slots, back_end: BackEnd) -> Self {
        Self {
            group: Group::new([(strategy, *slots)], back_end),
            slots: *slots,
            watched: vec![None; strategy.program().watches],
        }
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    /// Writes slots from outside, between two calls.
    pub fn set_slots(&mut self, values: &SlotValues) {
        for &(slot, word) in values {
            self.slots[slot] = word;
            self.group.set_slot(0, slot, word);
        }
    }

    /// The last value that the latest call reported under each index.
    pub fn watched(&self) -> impl Iterator<Item = Option<Word>> {
        self.watched.iter().copied()
    }

    pub fn tally(&self) -> Tally {
        self.group.tally(0)
    }

    /// Answers the trade in one lane of the board, and quotes there.
    ///
    /// There is a bound on the call's gas unless it stopped, or unpriced code knows it to be low.
    pub fn call(&mut self, board: &mut Board, lane: usize) -> (Answer, Option<u64>) {
        let mut boards = Boards { boards: &mut [board], places: &[(0, lane)] };
        let answered = with_memory(|memory| {
            memory::forget_watched(memory, self.watched.len());
            let answered = self.group.explain(0, &mut boards, memory);
            self.watched.iter_mut().enumerate().for_each(|(index, word)| *word = memory::watched(memory, index));
            answered
        });
        self.slots = *self.group.slots(0);
        answered
    }
}

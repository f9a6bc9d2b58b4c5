//! One simulation, a call at a time: for traces, for parity and for tests.

use fastsweep_market::Board;
use smallvec::SmallVec;

use crate::group::Boards;
use crate::memory::with_memory;
use crate::{Answer, BackEnd, Group, Slots, Strategy, Tally};

pub struct Lane<'a> {
    group: Group<'a>,
    slots: Slots,
}

impl<'a> Lane<'a> {
    /// On scalar code, which suits one simulation best.
    pub fn new(strategy: &'a Strategy, slots: &Slots) -> Self {
        Self::on(strategy, slots, BackEnd::Scalar)
    }

    pub fn on(strategy: &'a Strategy, slots: &Slots, back_end: BackEnd) -> Self {
        Self { group: Group::new([(strategy, *slots)], back_end), slots: *slots }
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn tally(&self) -> Tally {
        self.group.tally(0)
    }

    /// Answers the trade in one lane of the board, and quotes there.
    ///
    /// There is a bound on the call's gas unless it stopped, or unpriced code knows it to be low.
    pub fn call(&mut self, board: &mut Board, lane: usize) -> (Answer, Option<u64>) {
        let mut boards = Boards { boards: SmallVec::from_iter([board]), places: &[(0, lane)] };
        let answered = with_memory(|memory| self.group.explain(0, &mut boards, memory));
        self.slots = *self.group.slots(0);
        answered
    }
}

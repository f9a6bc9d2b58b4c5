//! The edges that one call took.
//!
//! An edge is a branch's first arm, a loop's round or a unit of counted work, in one calling context. solc's optimizer
//! adds no branch that depends on data, so each edge has a fixed price.

use fastsweep_sol::ir::{Word, babylonian_estimates};

/// An edge, and how often it was taken.
pub(crate) type Term = (u32, u64);

/// Every call takes it once.
const ENTRY_EDGE: u32 = 0;

#[derive(Default)]
pub(crate) struct Path {
    /// In the order taken, so an edge may come more than once.
    taken: Vec<Term>,
    pub hidden_loops: Vec<HiddenLoop>,
    /// A template's, but for the hidden loops. Like the gas, it follows from the edges.
    pub surcharge: u64,
    /// Whether some edges are missing, because the profile had no room for their contexts.
    pub has_gaps: bool,
}

/// One run of a square root's loop, which the EVM goes through and native code skips. It has at least two rounds.
pub(crate) struct HiddenLoop {
    pub edge: u32,
    pub square: Word,
    pub start: Word,
    pub most_rounds: u64,
}

impl HiddenLoop {
    pub(super) fn estimates(&self) -> impl Iterator<Item = Word> {
        babylonian_estimates(self.square, self.start)
    }
}

impl Path {
    /// That of a call which has just begun.
    pub fn entered() -> Self {
        Self { taken: vec![(ENTRY_EDGE, 1)], ..Self::default() }
    }

    pub fn take(&mut self, edge: u32, times: u64) {
        if times > 0 {
            self.taken.push((edge, times));
        }
    }

    /// As the EVM takes them.
    pub(super) fn real_terms(&self) -> Vec<Term> {
        self.terms(|hidden| hidden.estimates().count() as u64).collect()
    }

    /// As compiled code counts them: never fewer.
    pub fn counted_terms(&self) -> impl Iterator<Item = Term> {
        self.terms(|hidden| hidden.most_rounds)
    }

    fn terms(&self, rounds: fn(&HiddenLoop) -> u64) -> impl Iterator<Item = Term> {
        let hidden = self.hidden_loops.iter().map(move |hidden| (hidden.edge, rounds(hidden)));
        self.taken.iter().copied().chain(hidden)
    }
}

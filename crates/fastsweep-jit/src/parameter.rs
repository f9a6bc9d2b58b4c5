//! One immutable, as the members of a family have it.

use fastsweep_sol::ir::Word;

use crate::profile::Seen;
use crate::specialise::Target;
use crate::ssa::Width;

/// The members' values are known, so the room to grow is only for later members. It is kept small, since each spare bit
/// widens all that is computed from the value: a net's weights must not take its sums past one limb.
const SPARE_BITS: u32 = 2;
/// A value near zero says nothing of how far a search will take it.
const LEAST_BITS: u32 = 12;

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    first: Word,
    varies: bool,
    seen: Seen,
    /// What had been seen when a value last did not fit. Code is compiled again only when this changes.
    allowed_for: Seen,
}

impl Parameter {
    pub fn new(first: Word) -> Self {
        Self { first, varies: false, seen: Seen::of(first), allowed_for: Seen::of(first) }
    }

    /// Takes a member's value, for code with any of these targets.
    pub fn note(&mut self, word: Word, targets: &[Target]) {
        self.varies |= word != self.first;
        if self.seen.note(word) && !targets.iter().all(|&target| self.width(target).admits(word)) {
            self.allowed_for = self.seen;
        }
    }

    /// Its value, if all members have the same.
    pub fn fixed(&self) -> Option<Word> {
        (!self.varies).then_some(self.first)
    }

    pub fn width(&self, target: Target) -> Width {
        let usual = target.allowing(self.allowed_for).expect("the first value was seen");
        let needed = self.allowed_for.bits.map_or(0, u32::from);
        Width { bits: usual.bits.min(needed.max(LEAST_BITS) + SPARE_BITS), ..usual }
    }
}

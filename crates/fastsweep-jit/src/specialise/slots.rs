//! The 32 slots. During a call they are cells of memory, so a slot with a known index costs nothing to read or write.
//!
//! Each slot has a width that holds before and after every call. The call's results give the new values, so one that
//! is abandoned or reverts has changed nothing.

use fastsweep_sol::ir::{CELL, Probe, SLOTS};
use num_traits::ToPrimitive;

use super::builder::{ABANDON, Flow};
use super::memory::Kind;
use super::{Specialiser, Target};
use crate::gas::{self, Usage};
use crate::profile::Profile;
use crate::ssa::{Op, Range, Value, Width};

const CURRENT: u64 = 0;
const ORIGINAL: u64 = CURRENT + SLOTS as u64 * CELL;
pub(super) const TOUCHED: u64 = ORIGINAL + SLOTS as u64 * CELL;
/// For the bid, and in the next cell for the ask.
pub(super) const ASSIGNMENT: u64 = TOUCHED + CELL;

pub(super) fn members(mask: u32) -> impl Iterator<Item = usize> {
    (0..SLOTS).filter(move |slot| mask >> slot & 1 == 1)
}

/// The slots that an access is compiled for: all between the lowest and the highest that it was seen to reach.
fn span_of(seen: u32) -> u32 {
    if seen == 0 { 0 } else { u32::MAX >> seen.leading_zeros() & u32::MAX << seen.trailing_zeros() }
}

/// The width of each slot that compiled code may use. Slots that one computed index reaches share theirs.
pub(super) fn slot_widths(profile: &Profile, target: Target) -> [Option<Width>; SLOTS] {
    let mut groups: Vec<u32> = Vec::new();
    for counts in profile.contexts.iter().flat_map(|context| &context.probes).filter(|counts| counts.slots != 0) {
        let reached = span_of(counts.slots);
        let joined = groups.extract_if(.., |group| *group & reached != 0).fold(reached, |all, group| all | group);
        groups.push(joined);
    }
    std::array::from_fn(|slot| {
        let group = groups.iter().copied().find(|group| group >> slot & 1 == 1)?;
        target.allowing(members(group).map(|slot| profile.slots[slot]).reduce(|a, b| a.union(b))?)
    })
}

/// One access to the slots.
struct Access {
    /// Of the slot's cell, from the first slot's.
    offset: Value,
    /// One of the slots that it may reach, which all have one width.
    slot: usize,
    reach: u32,
}

impl Specialiser<'_> {
    /// Fills the cells that stand for slots.
    pub(super) fn open_slots(&mut self) {
        for slot in 0..SLOTS {
            let Some(width) = self.builder.ssa.slot_widths[slot] else { continue };
            let value = self.builder.define_anew(Op::Slot(slot), &[], width.range());
            self.store_at(CURRENT + CELL * slot as u64, Kind::Slot(slot), value);
            self.store_at(ORIGINAL + CELL * slot as u64, Kind::OriginalSlot(slot), value);
        }
        let none = self.builder.constant(0);
        self.store_at(TOUCHED, Kind::Touched, none);
    }

    pub(super) fn final_slot(&mut self, slot: usize) -> Value {
        self.load_at(CURRENT + CELL * slot as u64, Kind::Slot(slot))
    }

    fn touch(&mut self, index: Value, probe: Probe) -> Flow<Access> {
        if self.builder.known(index).is_none() {
            let seen = self.counts(probe).slots;
            let lowest = members(seen).next().ok_or(ABANDON)?;
            self.builder.confine(index, &Range::new(lowest, seen.ilog2()))?;
        }
        let Range { lo, hi } = self.builder.range(index);
        let ends = [lo, hi].map(|end| end.to_usize().filter(|&slot| slot < SLOTS));
        let (slot, last) = ends[0].zip(ends[1]).ok_or(ABANDON)?;
        self.builder.ssa.slot_widths[slot].ok_or(ABANDON)?;
        let reach = span_of(1 << slot | 1 << last);
        self.charge(self.counted(Usage { compute: gas::ACCESS_SLOT, touched: reach, ..Usage::default() }))?;

        let touched = self.load_at(TOUCHED, Kind::Touched);
        let one = self.builder.constant(1);
        let bit = self.builder.shl(one, index);
        let touched = self.builder.combine_bits(Op::Or, touched, bit);
        self.builder.refine(touched, &self.width_of(Kind::Touched).range());
        self.store_at(TOUCHED, Kind::Touched, touched);

        let cell = self.builder.constant(CELL);
        Ok(Access { offset: self.builder.mul(index, cell), slot, reach })
    }

    pub(super) fn load_slot(&mut self, index: Value, probe: Probe) -> Flow<Value> {
        let Access { offset, slot, .. } = self.touch(index, probe)?;
        Ok(self.read_cell(offset, Kind::Slot(slot)))
    }

    pub(super) fn store_slot(&mut self, index: Value, value: Value, probe: Probe) -> Flow<()> {
        let Access { offset, slot, reach } = self.touch(index, probe)?;
        let value = self.builder.confine_word(value, self.width_of(Kind::Slot(slot)))?;

        let present = self.read_cell(offset, Kind::Slot(slot));
        let first_original = self.builder.constant(ORIGINAL);
        let original_address = self.builder.add(offset, first_original);
        let original = self.read_cell(original_address, Kind::OriginalSlot(slot));
        self.charge_store([original, present, value])?;

        self.write_cell(offset, Kind::Slot(slot), value);
        self.written_slots |= reach;
        Ok(())
    }
}

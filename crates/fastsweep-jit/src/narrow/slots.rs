//! The 32 slots in compiled code.
//!
//! Each slot has a width that holds before and after every call, so loads need no guard. Stores go straight to the
//! slots. The values from the start of the call are put back if the call is abandoned.

use cranelift_codegen::ir::InstBuilder;
use fastsweep_sol::ir::{CELL, SLOTS};
use num_traits::ToPrimitive;

use super::code::State;
use super::limbs::{Address, Limb, Limbs, ONES};
use super::numbers::Num;
use super::range::{WORD_LIMBS, Width};
use super::{Compiler, Dead};
use crate::gas::{self, Usage};
use crate::profile::{Counts, Profile};

/// From a slot to its original value.
const TO_ORIGINAL: i32 = (std::mem::offset_of!(State, original) - std::mem::offset_of!(State, slots)) as i32;

fn members(mask: u32) -> impl Iterator<Item = usize> {
    (0..SLOTS).filter(move |slot| mask >> slot & 1 == 1)
}

/// The width of each slot that was seen in use. Slots that one computed index reaches share theirs.
pub(super) fn slot_widths(profile: &Profile) -> [Option<Width>; SLOTS] {
    let mut groups: Vec<u32> = Vec::new();
    for counts in
        profile.contexts.iter().flat_map(|context| &context.probes).filter(|counts| counts.slots.count_ones() > 1)
    {
        let joined =
            groups.extract_if(.., |group| *group & counts.slots != 0).fold(counts.slots, |all, group| all | group);
        groups.push(joined);
    }
    std::array::from_fn(|slot| {
        let group = groups.iter().copied().find(|group| group >> slot & 1 == 1).unwrap_or(1 << slot);
        Width::allowing(
            members(group & profile.slots_in_use).map(|slot| profile.slots[slot]).reduce(|a, b| a.union(b))?,
        )
    })
}

/// The limbs that a store changes: above an unsigned width they stay zero.
fn stored_limbs(width: Width) -> usize {
    if width.signed { WORD_LIMBS } else { width.limbs() }
}

/// The slots that one access may reach.
struct Target {
    address: Address,
    width: Width,
    mask: u32,
    /// The slot, if it is known.
    slot: Option<usize>,
}

impl Compiler<'_> {
    fn slot_address(&self, slot: usize) -> Address {
        (self.state, (std::mem::offset_of!(State, slots) + slot * CELL as usize) as i32)
    }

    fn target(&mut self, index: Num, counts: Counts) -> Result<Target, Dead> {
        let usage = |touched| Usage { touched, ..Usage::default() };
        self.charge(Usage { compute: gas::ACCESS_SLOT, ..Usage::default() });
        if let Some(known) = self.numbers.known(index) {
            let slot = known.to_usize().filter(|&slot| slot < SLOTS).ok_or(Dead)?;
            self.charge(usage(1 << slot));
            return Ok(Target {
                address: self.slot_address(slot),
                width: self.slot_widths[slot].ok_or(Dead)?,
                mask: 1 << slot,
                slot: Some(slot),
            });
        }
        let width = members(counts.slots).next().and_then(|slot| self.slot_widths[slot]).ok_or(Dead)?;
        let range = self.range(index).clone();
        let possible = members(u32::MAX).filter(|&slot| range.lo <= slot.into() && range.hi >= slot.into());
        let possible = possible.fold(0, |mask, slot| mask | 1 << slot);

        let index = self.limb(index);
        let index = self.emit.and(index, Limb::Known(SLOTS as u64 - 1));
        let bit = self.emit.binary(Limb::Known(1), index, |at, one, index| at.ins().ishl(one, index));
        let unseen = self.emit.and(bit, Limb::Known((possible & !counts.slots).into()));
        self.guard(unseen);
        self.mark_slots(bit, usage(possible & counts.slots));

        let offset = self.emit.mul(index, Limb::Known(CELL));
        let pointer = self.emit.add(Limb::Computed(self.state), offset);
        let address = (self.emit.value(pointer), self.slot_address(0).1);
        Ok(Target { address, width, mask: possible & counts.slots, slot: None })
    }

    fn read_slot(&mut self, target: &Target) -> Num {
        let num = target.slot.and_then(|slot| self.path.slots[slot]);
        let num = num
            .unwrap_or_else(|| self.exact(target.width.range(), |this, count| this.emit.load(target.address, count)));
        target.slot.into_iter().for_each(|slot| self.path.slots[slot] = Some(num));
        num
    }

    /// What the target, which now holds `present`, held when the call began.
    fn original_value(&mut self, target: &Target, present: Num) -> Num {
        if self.loop_depth == 0 && self.stored_slots & target.mask == 0 {
            return present;
        }
        target.slot.and_then(|slot| self.original_slots[slot]).unwrap_or_else(|| {
            self.saved_slots |= target.mask;
            let (base, offset) = target.address;
            self.exact(target.width.range(), |this, count| this.emit.load((base, offset + TO_ORIGINAL), count))
        })
    }

    pub(super) fn save_original_slots(&mut self) {
        for slot in members(self.saved_slots) {
            let (base, offset) = self.slot_address(slot);
            let limbs = self.emit.load((base, offset), self.slot_widths[slot].map_or(0, stored_limbs));
            self.emit.store((base, offset + TO_ORIGINAL), &limbs);
        }
    }

    pub(super) fn load_slot(&mut self, index: Num, counts: Counts) -> Result<Num, Dead> {
        let target = self.target(index, counts)?;
        Ok(self.read_slot(&target))
    }

    pub(super) fn store_slot(&mut self, index: Num, value: Num, counts: Counts) -> Result<(), Dead> {
        let target = self.target(index, counts)?;
        let (value, old) = (self.confine_word(value, target.width), self.read_slot(&target));
        let original = self.original_value(&target, old);
        self.count_store([original, old, value], !counts.met_empty);

        if target.slot.is_none() {
            // A wrong index would reach a slot that is not put back.
            self.settle();
        }
        let limbs = self.limbs(value, stored_limbs(target.width));
        self.store_if_enabled(target.address, limbs);
        self.stored_slots |= target.mask;
        members(target.mask).for_each(|slot| self.path.slots[slot] = target.slot.map(|_| value));
        Ok(())
    }

    /// In an arm that runs whatever its condition, a store must leave things as they are if the condition is false.
    pub(super) fn store_if_enabled(&mut self, address: Address, mut limbs: Limbs) {
        if self.enabled != ONES {
            let (old, is_enabled) = (self.emit.load(address, limbs.len()), self.emit.is_nonzero(self.enabled));
            limbs = self.emit.select_all(is_enabled, &limbs, &old);
        }
        self.emit.store(address, &limbs);
    }

    /// Loads the slots in use. Those that nothing reads or stores to are swept away.
    pub(super) fn load_slots(&mut self) -> [Option<Num>; SLOTS] {
        self.path.slots = std::array::from_fn(|slot| {
            let (range, address) = (self.slot_widths[slot]?.range(), self.slot_address(slot));
            Some(self.exact(range, |this, count| this.emit.load(address, count)))
        });
        self.path.slots
    }

    /// Puts back the slots that the call may have stored to.
    pub(super) fn restore_slots(&mut self, loaded: &[Option<Num>; SLOTS]) {
        for slot in members(self.stored_slots) {
            let (num, width) = loaded[slot].zip(self.slot_widths[slot]).expect("a slot that is stored to has a width");
            let limbs = self.limbs(num, stored_limbs(width));
            self.emit.store(self.slot_address(slot), &limbs);
        }
    }
}

//! Memory. A cell holds only the limbs that its loads read.
//!
//! A flattened arm runs on after a guard has failed, so every computed address is masked.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use fastsweep_sol::ir::CELL;
use num_traits::ToPrimitive;

use super::limbs::{Address, Limb, ONES, WORD_LIMBS, ZERO};
use super::numbers::{InLimbs, Num};
use super::{Lowering, State, runtime};
use crate::memory::{ADDRESS_SPACE, watched_address};
use crate::ssa::Range;

/// Up to this size, zeroing is a few stores and not a call.
const MOST_INLINE_ZEROS: u64 = 4 * CELL;

impl Lowering<'_> {
    pub(super) fn address(&mut self, address: Num) -> Address {
        let address = self.limb(address);
        match self.emit.and(address, Limb::Known(ADDRESS_SPACE - 1)) {
            Limb::Known(known) => (self.memory, known as i32),
            masked => {
                let pointer = self.emit.add(Limb::Computed(self.memory), masked);
                (self.emit.value(pointer), 0)
            }
        }
    }

    pub(super) fn load(&mut self, address: Num, range: Range) -> Num {
        let address = self.address(address);
        self.exact(range, |this, count| this.emit.load(address, count))
    }

    pub(super) fn load_byte(&mut self, address: Address) -> Num {
        let byte = self.emit.load_short(address, 1, false);
        self.new_number(&[byte], Range::new(0, u8::MAX))
    }

    pub(super) fn store(&mut self, address: Num, value: Num, allowed: &Range) {
        let address = self.address(address);
        let mut limbs = self.limbs(value, allowed.limb_count());
        // In an arm that runs whatever its condition, a store must change nothing if the condition is false.
        if self.enabled != ONES {
            let (old, is_enabled) = (self.emit.load(address, limbs.len()), self.emit.is_nonzero(self.enabled));
            limbs = self.emit.select_all(is_enabled, &limbs, &old);
        }
        self.emit.store(address, &limbs);
    }

    /// An arm with one of these is never flattened, so it needs no mask.
    pub(super) fn watch(&mut self, index: usize, value: Num) {
        let mut limbs = self.limbs(value, WORD_LIMBS);
        limbs.push(ONES);
        self.emit.store((self.memory, watched_address(index) as i32), &limbs);
    }

    pub(super) fn clear(&mut self, address: Num, bytes: Num) {
        let size = self.known(bytes).and_then(ToPrimitive::to_u64);
        if let Some(size @ ..=MOST_INLINE_ZEROS) = size.filter(|_| self.known(address).is_some()) {
            let address = self.address(address);
            return self.emit.store(address, &vec![ZERO; size as usize / size_of::<u64>()]);
        }
        let args = [Limb::Computed(self.memory), self.limb(address), self.limb(bytes)];
        self.call_helper(runtime::clear as *const (), &args, 0);
    }

    pub(super) fn heap_top(&self) -> Address {
        self.in_state(offset_of!(State, heap_top))
    }

    pub(super) fn allocate(&mut self, bytes: Num, range: Range) -> Num {
        let (top, bytes) = (self.emit.load(self.heap_top(), 1)[0], self.limb(bytes));
        let next = self.emit.add(top, bytes);
        let is_full = self.emit.compare(IntCC::UnsignedGreaterThan, &[next], &[Limb::Known(ADDRESS_SPACE - CELL)]);
        self.guard_against(is_full);
        self.emit.store(self.heap_top(), &[next]);
        self.new_number(&[top], range)
    }
}

//! Memory in compiled code.
//!
//! A cell holds only the limbs that its class was seen to need. Allocations outside loops get fixed addresses, so
//! that a struct's fields are usually known without loading them.

use fastsweep_sol::ir::{CELL, Class, Contents};
use num_traits::ToPrimitive;

use super::code::State;
use super::limbs::{Address, Limb, ZERO};
use super::meter::UNBOUNDED;
use super::numbers::Num;
use super::range::{Range, Width};
use super::{Compiler, runtime};
use crate::memory::{ADDRESS_SPACE, HEAP_BYTES};
use crate::profile::Seen;

/// Up to this size, zeroing is a few stores and not a call.
const MOST_INLINE_ZEROS: u64 = 2 * CELL;

impl Compiler<'_> {
    pub(super) fn heap_top(&self) -> Address {
        (self.state, std::mem::offset_of!(State, heap_top) as i32)
    }

    pub(super) fn allocate(&mut self, bytes: Num, contents: &Contents) -> Num {
        self.charge_memory(bytes);
        let Contents::Cells(class, values) = contents else { return self.reserve(bytes, *contents == Contents::Zeros) };
        if self.tables.is_constant(*class) {
            return self.new_table(values);
        }
        let pointer = self.reserve(bytes, values.is_empty());
        for (index, &value) in values.iter().enumerate() {
            let (index, value) = (self.numbers.constant(index), self.numbers.word(value));
            self.store(*class, pointer, index, value);
        }
        pointer
    }

    fn reserve(&mut self, bytes: Num, zeroed: bool) -> Num {
        let known = self.numbers.known(bytes).and_then(ToPrimitive::to_u64);
        let fixed = known.filter(|&bytes| self.loop_depth == 0 && bytes <= HEAP_BYTES - self.fixed_heap);
        let pointer = if let Some(bytes) = fixed {
            self.fixed_heap += bytes;
            self.numbers.constant(self.fixed_heap - bytes)
        } else {
            // The meter's limit keeps the allocations of one call within the heap.
            self.path.meter.most.cells = UNBOUNDED;
            self.guard_usage();
            self.settle();
            self.uses_heap_top = true;
            let (top, bytes) = (self.emit.load(self.heap_top(), 1)[0], self.limb(bytes));
            let next = self.emit.add(top, bytes);
            self.emit.store(self.heap_top(), &[next]);
            self.numbers.add(&[top], Range::new(HEAP_BYTES, ADDRESS_SPACE))
        };
        match fixed {
            _ if !zeroed => {}
            Some(bytes) if bytes <= MOST_INLINE_ZEROS => {
                self.emit.store((self.memory, (self.fixed_heap - bytes) as i32), &vec![ZERO; bytes as usize / 8]);
            }
            _ => {
                let args = [Limb::Computed(self.memory), self.limb(pointer), self.limb(bytes)];
                self.call(runtime::clear as *const (), &args, 0);
            }
        }
        pointer
    }

    fn class_width(&self, class: Class) -> Width {
        // A class that nothing was stored to holds zeros.
        let seen = self.profile.classes[class.0 as usize].union(Seen { bits: Some(0), negative: false });
        Width::allowing(seen).expect("zero has a width")
    }

    /// Where a cell is, and its address if that is known.
    fn cell(&mut self, base: Num, index: Num) -> (Address, Option<u64>) {
        let (base, index) = (self.limb(base), self.limb(index));
        let offset = self.emit.mul(index, Limb::Known(CELL));
        let address = self.emit.add(base, offset);
        match self.emit.and(address, Limb::Known(ADDRESS_SPACE - 1)) {
            Limb::Known(known) => ((self.memory, known as i32), Some(known)),
            masked => {
                let pointer = self.emit.add(Limb::Computed(self.memory), masked);
                ((self.emit.value(pointer), 0), None)
            }
        }
    }

    pub(super) fn load(&mut self, class: Class, base: Num, index: Num) -> Num {
        if self.tables.is_constant(class) {
            return self.load_from_table(class, base, index);
        }
        self.load_cell(class, base, index)
    }

    pub(super) fn load_cell(&mut self, class: Class, base: Num, index: Num) -> Num {
        let (address, known) = self.cell(base, index);
        let num = known.and_then(|known| self.path.cells.get(&(class, known)).copied());
        let num = num.unwrap_or_else(|| {
            self.exact(self.class_width(class).range(), |this, count| this.emit.load(address, count))
        });
        self.path.cells.extend(known.map(|known| ((class, known), num)));
        num
    }

    pub(super) fn store(&mut self, class: Class, base: Num, index: Num, value: Num) {
        let ((address, known), width) = (self.cell(base, index), self.class_width(class));
        let value = self.confine_word(value, width);
        let limbs = self.limbs(value, width.limbs());
        self.store_if_enabled(address, limbs);
        match known {
            Some(known) => _ = self.path.cells.insert((class, known), value),
            None => self.path.cells.retain(|&(cached, _), _| cached != class),
        }
    }
}

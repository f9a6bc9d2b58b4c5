//! Memos. Each thread has one table for all its code, in which a new entry replaces whatever had its place.
//!
//! An entry is its tag, what the body added to the two sums of gas, and the body's results. The tag is the key and the
//! [stamp](crate::code::Code::amounts) of the code and its prices, so the table never needs clearing.

use super::Lowering;
use super::fraction::Fractions;
use super::limbs::{Address, Limb, Limb::Known, Limbs};
use super::numbers::InLimbs;
use crate::memory::{MEMO_ENTRY_BYTES, MEMO_SHIFT, MEMO_SPREAD, MEMOS_FROM};
use crate::ssa::{Charge, Label, MEMO_WORDS, RegionId, Value};

/// The limbs of an entry before the results.
const HEADER: usize = 3;

impl Lowering<'_> {
    pub(super) fn memo(&mut self, key: Value, excess: u64, body: RegionId, label: Label) {
        let limb_count: usize = self.ssa[label].iter().map(|&value| self.ssa.range(value).limb_count()).sum();
        assert!(limb_count <= MEMO_WORDS);
        let tag = self.tag(key);
        let entry = self.entry(tag);
        let before = self.sums_of_charges();

        // Where the body's own checks of the counts might fail, it runs and decides that.
        let header = self.emit.load(entry, HEADER);
        let after = [0, 1].map(|sum| self.emit.add(before[sum], header[1 + sum]));
        let other_tag = self.emit.xor(header[0], tag);
        let overrun = self.emit.and(after[Charge::COUNTS], Known(excess));
        let trouble = self.emit.or(other_tag, overrun);
        let is_miss = self.emit.is_nonzero(trouble);
        let [miss, found] = [(); 2].map(|()| self.emit.builder.create_block());
        self.emit.branch(is_miss, [miss, found], &[]);

        self.emit.builder.set_cold_block(miss);
        self.emit.enter(miss);
        self.statements(body, Fractions::of(self.ssa, body));
        let mut limbs = Limbs::from_slice(&[tag]);
        for (sum, before) in self.sums_of_charges().into_iter().zip(before) {
            limbs.push(self.emit.sub(sum, before));
        }
        limbs.extend(self.flattened(self.ssa[body].end.args(), &self.ssa[label]));
        self.emit.store(entry, &limbs);
        self.emit.jump(found, &[]);

        self.emit.enter(found);
        let limbs = self.emit.load(entry, HEADER + limb_count);
        let after = [0, 1].map(|sum| self.emit.add(before[sum], limbs[1 + sum]));
        self.set_sums(&after);
        self.receive(&self.ssa[label], &limbs[HEADER..]);
    }

    fn tag(&mut self, key: Value) -> Limb {
        let stamp = self.amounts_of(self.amounts, self.ssa.charges.len())[0];
        let key = self.number(key);
        let key = self.limb(key);
        self.emit.add(stamp, key)
    }

    /// That at [`memo_index`](crate::memory::memo_index).
    fn entry(&mut self, tag: Limb) -> Address {
        let hash = self.emit.mul(tag, Known(MEMO_SPREAD));
        let index = self.emit.shr(hash, MEMO_SHIFT, false);
        let offset = self.emit.mul(index, Known(MEMO_ENTRY_BYTES as u64));
        let address = self.emit.add(Limb::Computed(self.memory), offset);
        (self.emit.value(address), MEMOS_FROM as i32)
    }
}

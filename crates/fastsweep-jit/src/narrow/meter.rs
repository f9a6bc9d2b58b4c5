//! The gas screen in compiled code. It counts exactly what the general tier counts.
//!
//! Known amounts are added up while compiling. If no path can come near the limit, the rest is dead code too.

use cranelift_codegen::ir::condcodes::IntCC;
use fastsweep_sol::ir::{CELL, SLOTS};
use num_traits::ToPrimitive;

use super::Compiler;
use super::limbs::{Limb, ONES, ZERO};
use super::numbers::Num;
use super::range::Width;
use crate::gas::Usage;

/// The bound on a count that a loop adds to.
pub(super) const UNBOUNDED: u64 = u64::MAX;

/// A call's usage so far on one path: `known` plus what the limbs hold. Two are packed as by [`Usage::pack`], but
/// for the fills, which have the third: they are often the only count that is needed.
#[derive(Clone, Copy)]
pub(super) struct Meter {
    pub limbs: [Limb; 3],
    pub known: Usage,
    /// A bound on the whole.
    pub most: Usage,
}

impl Meter {
    pub fn new() -> Self {
        Self { limbs: [ZERO; 3], known: Usage::default(), most: Usage::default() }
    }

    /// What is certain after any of these paths, and the bound on them all. The limbs are left to the caller.
    pub fn join(meters: impl Iterator<Item = Self>) -> Self {
        let joined = meters.reduce(|a, b| Self {
            limbs: a.limbs,
            known: combine(a.known, b.known, u64::min, |a, b| a & b),
            most: combine(a.most, b.most, u64::max, |a, b| a | b),
        });
        joined.expect("some path gets here")
    }
}

fn combine(a: Usage, b: Usage, count: fn(u64, u64) -> u64, mask: fn(u32, u32) -> u32) -> Usage {
    Usage {
        compute: count(a.compute, b.compute),
        cells: count(a.cells, b.cells),
        fills: count(a.fills, b.fills),
        touched: mask(a.touched, b.touched),
        written: mask(a.written, b.written),
    }
}

fn sum(a: Usage, b: Usage) -> Usage {
    combine(a, b, u64::saturating_add, |a, b| a | b)
}

impl Compiler<'_> {
    pub(super) fn charge(&mut self, usage: Usage) {
        self.path.meter.known = sum(self.path.meter.known, usage);
        self.allow_for(usage);
    }

    fn allow_for(&mut self, most: Usage) {
        self.path.meter.most = sum(self.path.meter.most, most);
        self.total_charges = sum(self.total_charges, most);
    }

    /// Adds to the packed counts an amount that is at most `most`.
    fn charge_computed(&mut self, packed: Limb, most: Usage) {
        self.path.meter.limbs[0] = self.emit.add(self.path.meter.limbs[0], packed);
        self.allow_for(most);
    }

    pub(super) fn mark_slots(&mut self, packed: Limb, most: Usage) {
        self.path.meter.limbs[1] = self.emit.or(self.path.meter.limbs[1], packed);
        self.allow_for(most);
    }

    /// Counts a store if it fills an empty slot. If that `is_rare`, the counting is laid out of the way.
    pub(super) fn count_fill(&mut self, old: Num, new: Num, is_rare: bool) {
        let zero = self.numbers.constant(0);
        let was_empty = self.equal(old, zero);
        let fills = self.path.meter.limbs[2];
        let count = |this: &mut Self, was_empty: Limb| {
            let stays_empty = this.equal(new, zero);
            let stays_empty = this.limb(stays_empty);
            let is_filled = this.emit.xor(stays_empty, Limb::Known(1));
            let one_more = this.emit.and(was_empty, is_filled);
            this.emit.add(fills, one_more)
        };
        self.path.meter.limbs[2] = if is_rare && self.enabled == ONES && self.numbers.known(was_empty).is_none() {
            let (test, [empty, full, next]) = (self.test(was_empty), [(); 3].map(|()| self.emit.new_block()));
            self.emit.function.layout.set_cold(empty);
            self.emit.branch(test, [empty, full]);
            self.emit.block = empty;
            let counted = count(self, Limb::Known(1));
            self.emit.jump(next, &[counted]);
            self.emit.block = full;
            self.emit.jump(next, &[fills]);
            self.emit.block = next;
            self.emit.parameters(next, 1)[0]
        } else {
            let was_empty = self.limb(was_empty);
            count(self, was_empty)
        };
        self.allow_for(Usage { fills: (self.path.meter.limbs[2] != fills).into(), ..Usage::default() });
    }

    pub(super) fn charge_gas(&mut self, amount: Num) {
        self.charge_amount(amount, Usage::MAX_COMPUTE, 0, |compute| Usage { compute, ..Usage::default() });
    }

    pub(super) fn charge_memory(&mut self, bytes: Num) {
        let bytes = self.view(bytes, false);
        let cells = self.shift_right_by(bytes, CELL.ilog2());
        self.charge_amount(cells, Usage::MAX_CELLS, Usage::CELLS_SHIFT, |cells| Usage { cells, ..Usage::default() });
    }

    fn charge_amount(&mut self, amount: Num, limit: u64, shift: u32, usage: fn(u64) -> Usage) {
        let amount = self.confine_word(amount, Width::unsigned(limit.ilog2()));
        let most = self.range(amount).hi.to_u64().expect("the amount was confined");
        if self.numbers.known(amount).is_some() {
            return self.charge(usage(most));
        }
        let (total, amount) = (self.total_charges, self.limb(amount));
        let packed = self.emit.shl(amount, shift);
        self.charge_computed(packed, usage(most));
        if most > limit / 64 {
            // Checked at once, so that several such amounts cannot carry into the next count.
            self.guard_usage();
            self.total_charges = total;
        }
    }

    /// The limbs that hold a meter's usage beyond `known`, which is part of what it knows.
    pub(super) fn meter_beyond(&mut self, meter: Meter, known: Usage) -> [Limb; 3] {
        let [counts, masks] = combine(meter.known, known, |a, b| a - b, |a, b| a & !b).pack().map(Limb::Known);
        [self.emit.add(meter.limbs[0], counts), self.emit.or(meter.limbs[1], masks), meter.limbs[2]]
    }

    /// Abandons the call where the general tier would find it exhausted.
    pub(super) fn guard_usage(&mut self) {
        if self.path.meter.most.is_exhausted() {
            let [counts, ..] = self.meter_beyond(self.path.meter, Usage::default());
            let excess = self.emit.and(counts, Limb::Known(Usage::EXHAUSTED));
            self.guard(excess);
        }
    }

    /// The packed usage at the end of the call, unless its estimate is surely no more than `threshold`.
    pub(super) fn final_usage(&mut self, threshold: u64) -> Option<[Limb; 2]> {
        let Meter { known, mut most, .. } = self.path.meter;
        if most.compute == UNBOUNDED {
            // A path that leaves a loop at its head was compiled before the body, which it may have run many times.
            let Usage { touched, written, fills, .. } = self.total_charges;
            most = Usage { touched, written, fills: fills * u64::from(u16::MAX), ..most };
        }
        self.guard_usage();
        let [counts, mut masks, fills] = self.meter_beyond(self.path.meter, Usage::default());
        let is_light = |fills| Usage { fills, ..most }.estimate().upper_bound() <= threshold;
        // A call that fills more slots than usual is left to the general tier, if that makes all the others light. Only
        // that tier works out the lower bound, so it also gets each call that may break it.
        let light_fills =
            (self.profile.most_fills.min(most.fills)..=most.fills.min(SLOTS as u64)).rfind(|&fills| is_light(fills));
        let allowed = light_fills.unwrap_or(most.affordable_fills());
        if most.fills > allowed {
            let exceeded = self.emit.compare(IntCC::UnsignedGreaterThan, &[fills], &[Limb::Known(allowed)]);
            self.guard_against(exceeded);
        }
        if known.pack()[1] == (Usage { touched: most.touched, written: most.written, ..known }).pack()[1] {
            masks = Limb::Known(known.pack()[1]);
        }
        let fills = self.emit.shl(fills, Usage::FILLS_SHIFT);
        light_fills.is_none().then(|| [self.emit.add(counts, fills), masks])
    }
}

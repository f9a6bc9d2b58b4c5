//! The gas screen in compiled code. It counts exactly what the general tier counts.
//!
//! Known amounts are added up while compiling. If no path can come near the limit, the rest is dead code too.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use fastsweep_sol::ir::{CELL, Probe, SLOTS};
use num_traits::ToPrimitive;

use super::Compiler;
use super::code::State;
use super::limbs::{Limb, ONES, ZERO};
use super::numbers::Num;
use super::range::Width;
use crate::SAFE_GAS;
use crate::gas::{self, Usage};

/// The bound on a count that a loop adds to.
pub(super) const UNBOUNDED: u64 = u64::MAX;

const CELLS_SHIFT: u32 = 28;
const CHANGES_SHIFT: u32 = 48;
/// The bits of the packed counts that are set once the call is exhausted.
const EXHAUSTED: u64 = ((1 << CHANGES_SHIFT) - 1) & !((Usage::MAX_CELLS - 1) << CELLS_SHIFT | (Usage::MAX_COMPUTE - 1));

/// A call's usage so far on one path: `known` plus what the limbs hold. They are the packed counts, the slots touched,
/// the fills (often the only count that is needed) and the sum of prices.
#[derive(Clone, Copy)]
pub(super) struct Meter {
    pub limbs: [Limb; 4],
    pub known: Usage,
    /// A bound on the whole.
    pub most: Usage,
}

impl Meter {
    pub fn new() -> Self {
        Self { limbs: [ZERO; 4], known: Usage::default(), most: Usage::default() }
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
        changes: count(a.changes, b.changes),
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

    pub(super) fn begin_pricing(&mut self) {
        let first = self.emit.load((self.state, std::mem::offset_of!(State, first_price) as i32), 1)[0];
        self.prices = self.emit.value(first);
        self.add_price(0, Limb::Known(1));
    }

    pub(super) fn take_edge(&mut self, probe: Probe, times: Limb) {
        self.add_price(self.frame.context.edge(probe), times);
    }

    fn add_price(&mut self, edge: u32, times: Limb) {
        if self.pricer.is_some() {
            let price = self.emit.load((self.prices, 8 * edge as i32), 1)[0];
            let amount = self.emit.mul(price, times);
            self.path.meter.limbs[3] = self.emit.add(self.path.meter.limbs[3], amount);
        }
    }

    /// Counts a store as [`Usage::store`] does. If a fill `is_rare`, its counting is laid out of the way.
    pub(super) fn count_store(&mut self, [original, old, new]: [Num; 3], is_rare: bool) {
        let zero = self.numbers.constant(0);
        let was_empty = self.equal(original, zero);
        let is_clean = if original == old { self.numbers.constant(1) } else { self.equal(original, old) };
        let stays = self.equal(old, new);
        let [is_clean, stays, empty] = [is_clean, stays, was_empty].map(|truth| self.limb(truth));
        let is_free = self.emit.or(stays, empty);
        let is_charged = self.emit.xor(is_free, Limb::Known(1));
        let change = self.emit.and(is_clean, is_charged);
        let packed = self.emit.shl(change, CHANGES_SHIFT);
        self.charge_computed(packed, Usage { changes: 1, ..Usage::default() });

        let fills = self.path.meter.limbs[2];
        let count = |this: &mut Self, was_empty: Limb| {
            let stays_empty = this.equal(new, zero);
            let stays_empty = this.limb(stays_empty);
            let is_filled = this.emit.xor(stays_empty, Limb::Known(1));
            let is_filled = this.emit.and(is_clean, is_filled);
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
        self.charge_amount(cells, Usage::MAX_CELLS, CELLS_SHIFT, |cells| Usage { cells, ..Usage::default() });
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
    pub(super) fn meter_beyond(&mut self, meter: Meter, known: Usage) -> [Limb; 4] {
        let Usage { compute, cells, touched, .. } = combine(meter.known, known, |a, b| a - b, |a, b| a & !b);
        let counts = self.emit.add(meter.limbs[0], Limb::Known(compute.wrapping_add(cells << CELLS_SHIFT)));
        [counts, self.emit.or(meter.limbs[1], Limb::Known(touched.into())), meter.limbs[2], meter.limbs[3]]
    }

    /// Abandons the call where the general tier would find it exhausted.
    pub(super) fn guard_usage(&mut self) {
        if self.path.meter.most.is_exhausted() {
            let [counts, ..] = self.meter_beyond(self.path.meter, Usage::default());
            let excess = self.emit.and(counts, Limb::Known(EXHAUSTED));
            self.guard(excess);
        }
    }

    /// The bound on the call's gas, unless it is unpriced and surely no more than `threshold`.
    pub(super) fn final_bound(&mut self, threshold: u64) -> Option<Limb> {
        let mut most = self.path.meter.most;
        if most.compute == UNBOUNDED {
            // A path that leaves a loop at its head was compiled before the body, which it may have run many times.
            let Usage { touched, changes, fills, .. } = self.total_charges;
            let many = u64::from(u16::MAX);
            most = Usage { touched, changes: changes * many, fills: fills * many, cells: UNBOUNDED, ..most };
        }
        self.guard_usage();
        let [counts, _, fills, prices] = self.meter_beyond(self.path.meter, Usage::default());
        if let Some(pricer) = self.pricer {
            let bound = self.bound(most, prices, pricer.spare_cells);
            self.guard_at_most(prices, SAFE_GAS);
            self.guard_at_most(bound, SAFE_GAS);
            return Some(bound);
        }
        let is_light = |fills| Usage { fills, ..most }.static_bound() <= threshold;
        // A call that fills more slots than usual is left to the general tier, if that makes all the others light. Only
        // that tier works out the lower bound, so it also gets each call that may break it.
        let light_fills =
            (self.profile.most_fills.min(most.fills)..=most.fills.min(SLOTS as u64)).rfind(|&fills| is_light(fills));
        let allowed = light_fills.unwrap_or(most.affordable_fills());
        if most.fills > allowed {
            self.guard_at_most(fills, allowed);
        }
        let compute = self.emit.and(counts, Limb::Known(Usage::MAX_COMPUTE - 1));
        light_fills.is_none().then(|| self.bound(most, compute, gas::STATIC_SPARE_CELLS))
    }

    fn guard_at_most(&mut self, amount: Limb, limit: u64) {
        let exceeded = self.emit.compare(IntCC::UnsignedGreaterThan, &[amount], &[Limb::Known(limit)]);
        self.guard_against(exceeded);
    }

    /// [`Usage::bound`].
    fn bound(&mut self, most: Usage, computing: Limb, spare_cells: u64) -> Limb {
        let [counts, touched, fills, _] = self.meter_beyond(self.path.meter, Usage::default());
        let known = self.path.meter.known;
        let emit = &mut self.emit;
        let slots = match known.touched == most.touched {
            true => Limb::Known(known.touched.count_ones().into()),
            false => emit.binary(touched, touched, |at, mask, _| at.ins().popcnt(mask)),
        };
        let cells = emit.shr(counts, CELLS_SHIFT, false);
        let cells = emit.and(cells, Limb::Known(Usage::MAX_CELLS - 1));
        let cells = if known.cells == most.cells { Limb::Known(known.cells) } else { cells };
        let cells = emit.add(cells, Limb::Known(spare_cells));
        let square = emit.mul(cells, cells);
        let terms = [
            (Limb::Known(1), gas::TRANSACTION_AND_CALLDATA),
            (slots, gas::COLD_SLOT),
            (emit.shr(counts, CHANGES_SHIFT, false), gas::CHANGE_SLOT),
            (fills, gas::FILL_SLOT),
            (cells, gas::CELL_GAS),
            (emit.shr(square, gas::SQUARE_CELLS_PER_GAS.ilog2(), false), 1),
        ];
        terms.into_iter().fold(computing, |sum, (count, each)| {
            let amount = emit.mul(count, Limb::Known(each));
            emit.add(sum, amount)
        })
    }
}

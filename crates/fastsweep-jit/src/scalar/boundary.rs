//! What a call reads from the board and its state, and what it leaves there.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use fastsweep_market::{Board, WAD};
use fastsweep_sol::ir::{ARGUMENTS, CELL, TIMESTAMP};

use super::limbs::{Address, Limb, Limb::Known, Limbs, WORD_LIMBS, ZERO};
use super::numbers::{InLimbs, Num};
use super::ratio::Amount;
use super::{Lowering, OVER_CAP, State};
use crate::ssa::{self, Field, Range, Scale, result};

/// Where the board keeps each field of `TradeInfo`.
const FIELDS: [usize; ARGUMENTS] = [
    offset_of!(Board, is_buy),
    offset_of!(Board, amount_x),
    offset_of!(Board, amount_y),
    offset_of!(Board, step),
    offset_of!(Board, reserve_x),
    offset_of!(Board, reserve_y),
];
const IS_BUY: usize = 0;

const FRACTION_BITS: u32 = 52;
const EXPONENT_OF_ONE: u64 = 1023;
const CHARGE_BYTES: u64 = size_of::<[u64; 2]>() as u64;

impl Lowering<'_> {
    pub(super) fn in_state(&self, offset: usize) -> Address {
        (self.state, offset as i32)
    }

    /// An amount's range runs from zero or from a power of two above 2^52, to just below a power of two.
    pub(super) fn input(&mut self, index: usize, range: Range) -> Num {
        let (board, offset) = (self.board, FIELDS[index] as i32);
        if index == IS_BUY {
            let bits = self.emit.load((board, offset), 1)[0];
            let test = self.emit.is_nonzero(bits);
            return self.new_bool(test);
        }
        let double = self.emit.builder.ins().load(F64, MemFlagsData::new().with_notrap(), board, offset);
        if index == TIMESTAMP {
            let step = self.truncate(double);
            return self.new_number(&step, range);
        }

        let least = range.lo.bits().checked_sub(1);
        let wad = self.emit.builder.ins().f64const(WAD);
        let scaled = self.emit.builder.ins().fmul(double, wad);
        let scaled = if least.is_some() { scaled } else { self.emit.builder.ins().trunc(scaled) };
        let raw = Limb::Computed(self.emit.builder.ins().bitcast(I64, MemFlagsData::new(), scaled));

        // A negative number or a NaN has a higher exponent field than any that is allowed.
        let exponent = self.emit.shr(raw, FRACTION_BITS, false);
        let lowest = least.map_or(0, |least| EXPONENT_OF_ONE + least);
        let above_lowest = self.emit.sub(exponent, Known(lowest));
        let allowed = Known(EXPONENT_OF_ONE + range.hi.bits() - lowest);
        let outside = self.emit.compare(IntCC::UnsignedGreaterThanOrEqual, &[above_lowest], &[allowed]);
        self.guard_against(outside);

        let is_short = range.hi.bits() < u64::from(u64::BITS);
        let limbs = if is_short { self.truncate(scaled) } else { self.shift_fraction(raw, exponent, least.is_some()) };
        let fraction = self.emit.shl(raw, u64::BITS - 1 - FRACTION_BITS);
        let digits = self.emit.or(fraction, Known(1 << 63));
        let least_bits = self.ssa.least_input_bits[index].into();
        self.new_amount(&limbs, range, Amount { digits, exponent, least_bits })
    }

    fn truncate(&mut self, double: Value) -> Limbs {
        [Limb::Computed(self.emit.builder.ins().fcvt_to_sint_sat(I64, double))][..].into()
    }

    /// A double as two limbs: its 53 bits, moved by its exponent. If it `is_whole`, no bit is lost.
    fn shift_fraction(&mut self, raw: Limb, exponent: Limb, is_whole: bool) -> Limbs {
        let emit = &mut self.emit;
        let fraction = emit.and(raw, Known((1 << FRACTION_BITS) - 1));
        let mut digits = emit.or(fraction, Known(1 << FRACTION_BITS));
        let mut up = emit.sub(exponent, Known(EXPONENT_OF_ONE + u64::from(FRACTION_BITS)));
        if !is_whole {
            let wanted = up;
            up = emit.binary(wanted, Known(0), |at, a, b| at.ins().smax(a, b));
            let down = emit.sub(up, wanted);
            let down = emit.binary(down, Known(63), |at, a, b| at.ins().umin(a, b));
            digits = emit.binary(digits, down, |at, a, b| at.ins().ushr(a, b));
        }
        let power = emit.binary(Known(1), up, |at, a, b| at.ins().ishl(a, b));
        emit.mul_wide(digits, power, false)[..].into()
    }

    fn slot_address(&self, slot: usize) -> Address {
        self.in_state(offset_of!(State, slots) + slot * CELL as usize)
    }

    pub(super) fn slot(&mut self, slot: usize, range: Range) -> Num {
        self.new_in_memory(self.slot_address(slot), range)
    }

    pub(super) fn parameter(&mut self, index: usize, range: Range) -> Num {
        let address = (self.emit.value(self.parameters), index as i32 * CELL as i32);
        self.new_in_memory(address, range)
    }

    pub(super) fn sums_of_charges(&mut self) -> [Limb; 2] {
        [0, 1].map(|sum| self.sum_of_charges(sum))
    }

    pub(super) fn sum_of_charges(&mut self, sum: usize) -> Limb {
        Limb::Computed(self.emit.builder.use_var(self.sums[sum]))
    }

    pub(super) fn set_sums(&mut self, limbs: &[Limb]) {
        for (variable, &limb) in self.sums.into_iter().zip(limbs) {
            let value = self.emit.value(limb);
            self.emit.builder.def_var(variable, value);
        }
    }

    pub(super) fn meter(&mut self, field: Field, range: Range) -> Num {
        let sum = self.sum_of_charges(field.sum);
        let lowered = self.emit.shr(sum, field.shift, false);
        let count = self.emit.and(lowered, Known((1 << field.bits) - 1));
        self.new_number(&[count], range)
    }

    /// The amounts that lie so many places after the address `first`.
    pub(super) fn amounts_of(&mut self, first: Limb, index: usize) -> Limbs {
        let address = (self.emit.value(first), index as i32 * CHARGE_BYTES as i32);
        self.emit.load(address, 2)
    }

    pub(super) fn charge(&mut self, index: usize, scale: Scale) {
        let (mut first, mut rows, mut times) = (self.amounts, 1, Known(1));
        let mut condition = None;
        match scale {
            Scale::Once => {}
            Scale::Times(count) if self.ssa.range(count).is_bool() => {
                let count = self.number(count);
                condition = Some(self.test(count));
            }
            Scale::Times(count) => {
                let count = self.number(count);
                times = self.limb(count);
            }
            Scale::Row(row) => {
                rows += usize::try_from(&self.ssa.range(row).hi).expect("the row is small");
                let row = self.number(row);
                let row = self.limb(row);
                let inside = self.emit.binary(row, Known(rows as u64 - 1), |at, a, b| at.ins().umin(a, b));
                let offset = self.emit.mul(inside, Known(CHARGE_BYTES));
                first = self.emit.add(first, offset);
            }
        }
        let mut amounts = self.amounts_of(first, index);
        let charges = &self.ssa.charges[index..][..rows];
        if charges.iter().all(|charge| charge.counts == charges[0].counts) {
            amounts[ssa::Charge::COUNTS] = Known(charges[0].counts);
        }
        if charges.iter().all(|charge| charge.edges.is_empty()) {
            amounts[ssa::Charge::PRICE] = Known(0);
        }
        let sums = [0, 1].map(|sum| {
            let amount = self.emit.mul(amounts[sum], times);
            let amount = condition.map_or(amount, |test| self.emit.select(test, amount, ZERO));
            let before = self.sum_of_charges(sum);
            self.emit.add(before, amount)
        });
        self.set_sums(&sums);
    }

    /// Writes the results of `afterSwap` to the state, and unless one is above the cap its fees to the board.
    pub(super) fn commit(&mut self, results: &[ssa::Value]) {
        let results: Vec<_> = results.iter().map(|&result| self.number(result)).collect();
        let (scalars, slots) = results.split_at(result::SLOTS);
        let scalars: Limbs = scalars.iter().map(|&num| self.limb(num)).collect();
        self.emit.store(self.in_state(offset_of!(State, results)), &scalars);
        // A new value may be another slot's old one, so all are loaded before the first is stored.
        let mut stores = Vec::new();
        for (&slot, &num) in self.ssa.written_slots.iter().zip(slots) {
            let width = self.ssa.slot_widths[slot].expect("a slot that is written has a width");
            // Above an unsigned width the limbs stay zero.
            let limbs = self.limbs(num, if width.signed { WORD_LIMBS } else { width.limb_count() });
            stores.push((self.slot_address(slot), limbs));
        }
        stores.iter().for_each(|(address, limbs)| self.emit.store(*address, limbs));

        if scalars[result::FAILURE] != ZERO {
            let is_over_cap = self.emit.is_nonzero(scalars[result::FAILURE]);
            self.exit_if(is_over_cap, Known(OVER_CAP));
        }
        self.quote(scalars[result::BID], scalars[result::ASK]);
        if scalars[result::GAS] != ZERO {
            let address = self.in_state(offset_of!(State, peak_gas));
            let before = self.emit.load(address, 1)[0];
            let peak = self.emit.binary(before, scalars[result::GAS], |at, a, b| at.ins().umax(a, b));
            self.emit.store(address, &[peak]);
        }
    }

    /// As [`Board::quote`] does it.
    fn quote(&mut self, bid: Limb, ask: Limb) {
        let mut as_real = |fee| {
            let fee = self.emit.value(fee);
            let whole = self.emit.builder.ins().fcvt_from_sint(F64, fee);
            let wad = self.emit.builder.ins().f64const(WAD);
            self.emit.builder.ins().fdiv(whole, wad)
        };
        let real_bid = as_real(bid);
        let real_ask = if ask == bid { real_bid } else { as_real(ask) };
        for (fee, offset) in [(real_bid, offset_of!(Board, bid_fee)), (real_ask, offset_of!(Board, ask_fee))] {
            self.emit.builder.ins().store(MemFlagsData::new().with_notrap(), fee, self.board, offset as i32);
        }
    }
}

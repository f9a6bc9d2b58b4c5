//! From the market's doubles to a strategy's integers, and back.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use fastsweep_market::{Board, MAX_FEE, WAD};
use fastsweep_sol::ir::{ARGUMENTS, Entry, TIMESTAMP};
use num_bigint::BigInt;
use num_traits::One;

use super::code::State;
use super::limbs::{Limb, Limb::Known, Limbs};
use super::numbers::Num;
use super::range::{Range, Width};
use super::ratio::Amount;
use super::{Compiler, Dead};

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
/// A double's 53 bits, shifted up by at most 63.
const MOST_AMOUNT_BITS: u32 = 116;
/// How far below the smallest amount seen the lower guard lies.
const MARGIN_BITS: u32 = 5;

fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Compiler<'_> {
    /// Converts a field the first time that a path reads it.
    pub(super) fn input(&mut self, index: usize) -> Result<Num, Dead> {
        let num = match self.path.inputs.get(index) {
            None => return Ok(self.numbers.word(Entry::AfterSwap.surroundings()[index - ARGUMENTS])),
            Some(Some(num)) => *num,
            Some(None) => self.convert_input(index)?,
        };
        self.path.inputs[index] = Some(num);
        Ok(num)
    }

    fn convert_input(&mut self, index: usize) -> Result<Num, Dead> {
        let (board, offset) = (self.board, FIELDS[index] as i32);
        if index == IS_BUY {
            let bits = self.emit.load((board, offset), 1)[0];
            let test = self.emit.is_nonzero(bits);
            return Ok(self.new_bool(test, None));
        }
        let double = self.emit.cursor().ins().load(F64, flags(), board, offset);
        if index == TIMESTAMP {
            let step = self.truncate(double);
            return Ok(self.numbers.add(&step, Range::new(0, u32::MAX >> 2)));
        }

        let seen = self.profile.inputs[index];
        let bits = Width::allowing(seen).ok_or(Dead)?.bits.min(MOST_AMOUNT_BITS);
        let least = u32::from(self.profile.least_input_bits[index])
            .checked_sub(MARGIN_BITS)
            .filter(|least| (FRACTION_BITS..bits).contains(least));
        let wad = self.emit.cursor().ins().f64const(WAD);
        let scaled = self.emit.cursor().ins().fmul(double, wad);
        let scaled = if least.is_some() { scaled } else { self.emit.cursor().ins().trunc(scaled) };
        let raw = Limb::Computed(self.emit.cursor().ins().bitcast(I64, MemFlagsData::new(), scaled));

        // A negative number or a NaN has a higher exponent field than any that is allowed.
        let exponent = self.emit.shr(raw, FRACTION_BITS, false);
        let lowest = least.map_or(0, |least| EXPONENT_OF_ONE + u64::from(least));
        let above_lowest = self.emit.sub(exponent, Known(lowest));
        let outside = self.emit.compare(
            IntCC::UnsignedGreaterThanOrEqual,
            &[above_lowest],
            &[Known(EXPONENT_OF_ONE + u64::from(bits) - lowest)],
        );
        self.guard_against(outside);

        let range = Range::new(
            least.map_or_else(BigInt::default, |least| BigInt::one() << least),
            Width::unsigned(bits).range().hi,
        );
        let limbs = if bits < 64 { self.truncate(scaled) } else { self.shift_fraction(raw, exponent, least.is_some()) };
        let fraction = self.emit.shl(raw, u64::BITS - 1 - FRACTION_BITS);
        let (digits, least_bits) =
            (self.emit.or(fraction, Known(1 << 63)), self.profile.least_input_bits[index].into());
        Ok(self.numbers.add_amount(&limbs, range, Amount { digits, exponent, least_bits }))
    }

    fn truncate(&mut self, double: Value) -> Limbs {
        [Limb::Computed(self.emit.cursor().ins().fcvt_to_sint_sat(I64, double))][..].into()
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

    /// Guards that a fee is within the cap. The general tier reports one that is not.
    pub(super) fn capped_fee(&mut self, fee: Num) -> Limb {
        let (fee, cap) = (self.view(fee, false), self.numbers.constant(MAX_FEE));
        let exceeds = self.less(cap, fee);
        self.guard_truth(exceeds, false);
        self.limb(fee)
    }

    pub(super) fn quote(&mut self, fees: [Limb; 2]) {
        self.emit.store((self.state, offset_of!(State, fees) as i32), &fees);
        let mut last = None;
        for (fee, offset) in fees.into_iter().zip([offset_of!(Board, bid_fee), offset_of!(Board, ask_fee)]) {
            let real = last.filter(|_| fees[0] == fees[1]).unwrap_or_else(|| {
                let whole = self.emit.value(fee);
                let mut at = self.emit.cursor();
                let (double, wad) = (at.ins().fcvt_from_sint(F64, whole), at.ins().f64const(WAD));
                at.ins().fdiv(double, wad)
            });
            last = Some(real);
            self.emit.cursor().ins().store(flags(), real, self.board, offset as i32);
        }
    }
}

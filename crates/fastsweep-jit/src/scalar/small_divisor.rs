//! A limb over a small number that varies, as in the terms of a series: a reciprocal from a table, and no division.
//!
//! In a loop such a divisor is mostly a counter, which is known long before the dividend. So finding the reciprocal delays
//! nothing. Elsewhere the processor's own division, which is fewer instructions, does better.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::Lowering;
use super::limbs::{LIMB_BITS, Limb, Limb::Known};
use super::numbers::Num;
use crate::ssa::Width;

const DIVISORS: usize = 1 << 12;
/// The profile gives this much room to a number that it has seen below [`DIVISORS`].
const LIKELY_SMALL: Width = Width::unsigned(25);
const DIVIDEND: Width = Width::unsigned(LIMB_BITS - 1);

/// For each `d` with `2^(s - 1) < d <= 2^s`, `2^(63 + s) / d` rounded up. That is less than one too high, which adds
/// less than `1 / d` to the quotient of a number below 2^63.
static RECIPROCALS: [u64; DIVISORS] = {
    let mut reciprocals = [0; DIVISORS];
    let mut divisor = 1;
    while divisor < DIVISORS {
        let scaled = (divisor.next_power_of_two() as u128) << DIVIDEND.bits;
        reciprocals[divisor] = scaled.div_ceil(divisor as u128) as u64;
        divisor += 1;
    }
    reciprocals
};

impl Lowering<'_> {
    /// Each is one limb, and neither is negative. An arm with a division is never flattened, so the divisor has been
    /// checked against zero.
    pub(super) fn divide_limbs(&mut self, dividend: Num, divisor: Num) -> Limb {
        let is_small = self.range(dividend).fits(DIVIDEND) && self.range(divisor).fits(LIKELY_SMALL);
        let may_look_up = is_small && self.open_loops > 0;
        let [dividend, divisor] = [dividend, divisor].map(|num| self.limb(num));
        let emit = &mut self.emit;
        if !may_look_up {
            return emit.binary(dividend, divisor, |at, a, b| at.ins().udiv(a, b));
        }
        let [small, large, end] = [(); 3].map(|()| emit.builder.create_block());
        let is_small = emit.compare(IntCC::UnsignedLessThan, &[divisor], &[Known(DIVISORS as u64)]);
        emit.branch(is_small, [small, large], &[]);

        emit.builder.set_cold_block(large);
        emit.enter(large);
        let quotient = emit.binary(dividend, divisor, |at, a, b| at.ins().udiv(a, b));
        emit.jump(end, &[quotient]);

        emit.enter(small);
        let offset = emit.mul(divisor, Known(size_of::<u64>() as u64));
        let address = emit.add(Known(RECIPROCALS.as_ptr().expose_provenance() as u64), offset);
        let address = emit.value(address);
        let reciprocal = emit.load((address, 0), 1)[0];
        let below = emit.sub(divisor, Known(1));
        let zeros = emit.binary(below, below, |at, below, _| at.ins().clz(below));
        let shift = emit.sub(Known(LIMB_BITS.into()), zeros);
        let doubled = emit.add(dividend, dividend);
        let [_, high] = emit.mul_wide(doubled, reciprocal, false);
        let quotient = emit.binary(high, shift, |at, a, b| at.ins().ushr(a, b));
        emit.jump(end, &[quotient]);

        let quotient = emit.parameters(end, 1)[0];
        emit.enter(end);
        quotient
    }
}

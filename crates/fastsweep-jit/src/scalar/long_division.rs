//! Division by a number that is not known while compiling.
//!
//! Cranelift cannot divide two limbs by one, so that step is a helper. What leads up to it and follows it is emitted
//! here, where the ranges show how much of it is needed.

use cranelift_codegen::ir::InstBuilder;
use fastsweep_sol::ir::{Int, Op};

use super::limbs::LIMB_BITS;
use super::limbs::{Limb, Limb::Known, Limbs, WORD_LIMBS, ZERO};
use super::numbers::{InLimbs, Num};
use super::{Lowering, runtime};
use crate::ssa::Width;

/// The helpers return all ones for a quotient that they cannot hold, which is outside both widths.
const SHORT: Width = Width { bits: 63, signed: false };
const LONG: Width = Width { bits: 127, signed: false };

impl Lowering<'_> {
    /// Neither operand is negative.
    pub(super) fn divide_by_variable(&mut self, mut dividend: Num, divisor: Num, expected: Option<Width>) -> Num {
        // A product may be wider by its factors' ranges than a word, or than a quotient that is expected allows.
        dividend = self.restrict(dividend, &Width::word(false).range());
        if let Some(expected) = expected.filter(|_| self.range(dividend).limb_count() > 3) {
            let bits = expected.total_bits() + self.range(divisor).width().bits;
            dividend = self.confine(dividend, &Width::unsigned(bits).range());
        }
        self.divide_short(dividend, divisor, expected).unwrap_or_else(|| {
            let range = self.range(dividend).div(self.range(divisor));
            self.evaluate(Op::Div { int: Int::U256, checked: false }, &[dividend, divisor], range)
        })
    }

    /// `None` if the operands are too wide for a fast path.
    fn divide_short(&mut self, dividend: Num, divisor: Num, expected: Option<Width>) -> Option<Num> {
        let (above, below) = (self.range(dividend).clone(), self.range(divisor).clone());
        let range = above.div(&below);
        // A negative quotient can be one larger than a positive one.
        let likely = expected.map(|expected| Width::unsigned(expected.total_bits()));
        let holds = |width: &Width| range.fits(*width) || likely.is_some_and(|likely| likely.bits <= width.bits);
        let held = [SHORT, LONG].into_iter().find(holds).filter(|_| below.limb_count() <= 2)?;

        let (top, bottom) = (self.limbs(dividend, 3), self.limbs(divisor, 2));
        if (above.limb_count(), below.limb_count()) == (1, 1) {
            let quotient = self.divide_limbs(dividend, divisor);
            return Some(self.new_number(&[quotient], range));
        }
        let has_high_limb = below.lo.bits() > LIMB_BITS.into();
        let is_whole_word = above.limb_count() > 3;
        let reduced = if is_whole_word { None } else { self.reduce_ratio(dividend, divisor, held == SHORT) };
        let limbs = match reduced {
            Some((top, bottom)) => self.divide_by_limb(&top, bottom, held),
            None if is_whole_word => self.divide_by_two_limbs(dividend, &bottom),
            None if below.limb_count() == 1 => self.divide_by_limb(&top, bottom[0], held),
            None if self.amount(divisor).is_some() => self.divide_by_leading_bits(&top, &bottom, has_high_limb, held),
            None if held == SHORT && below.fits(Width::unsigned(126)) => {
                let estimate = self.divide_by_leading_bits(&top, &bottom, has_high_limb, held)[0];
                self.correct(estimate, &top, &bottom)
            }
            None => self.divide_by_two_limbs(dividend, &bottom),
        };
        if range.fits(held) {
            return Some(self.new_number(&limbs[..held.limb_count()], range));
        }
        let unchecked = self.new_number(&limbs, Width::unsigned(limbs.len() as u32 * LIMB_BITS).range());
        Some(self.confine(unchecked, &likely.unwrap_or(held).range()))
    }

    fn divide_by_two_limbs(&mut self, dividend: Num, divisor: &[Limb]) -> Limbs {
        let dividend = self.limbs(dividend, WORD_LIMBS);
        self.call_helper(runtime::divide_four_by_two as *const (), &[&dividend[..], divisor].concat(), 2)
    }

    fn divide_by_limb(&mut self, top: &[Limb], divisor: Limb, held: Width) -> Limbs {
        if held == LONG {
            return self.call_helper(runtime::divide_three_by_one as *const (), &[top[0], top[1], top[2], divisor], 2);
        }
        // With a third limb the quotient is too long, which a high limb of all ones makes the helper say.
        let mut high = top[1];
        if top[2] != ZERO {
            let is_too_long = self.emit.is_nonzero(top[2]);
            high = self.emit.select(is_too_long, Known(u64::MAX), high);
        }
        self.call_helper(runtime::divide_two_by_one as *const (), &[top[0], divisor, high], 1)
    }

    /// Shifts both until the divisor is one limb. If that drops none of its bits, the quotient is exact. If the
    /// quotient is short, it is at most one too high. The divisor's top bit is clear.
    fn divide_by_leading_bits(&mut self, top: &[Limb], bottom: &[Limb], has_high_limb: bool, held: Width) -> Limbs {
        let emit = &mut self.emit;
        // Shifts take their amount modulo 64. If that may be 64, it goes in two steps.
        let zeros = emit.binary(bottom[1], ZERO, |at, limb, _| at.ins().clz(limb));
        let (shift, first_step) = (emit.sub(ZERO, zeros), u32::from(!has_high_limb));
        let second_step = emit.sub(zeros, Known(first_step.into()));
        let mut down = |low: Limb, high: Limb| {
            let high = emit.shl(high, first_step);
            let mut part = |limb, amount, left| match limb {
                ZERO => ZERO,
                _ => emit.binary(limb, amount, |at, a, b| if left { at.ins().ishl(a, b) } else { at.ins().ushr(a, b) }),
            };
            let (low, high) = (part(low, shift, false), part(high, second_step, true));
            emit.or(low, high)
        };
        let (top, divisor) =
            ([down(top[0], top[1]), down(top[1], top[2]), down(top[2], ZERO)], down(bottom[0], bottom[1]));
        self.divide_by_limb(&top, divisor, held)
    }

    /// Takes one from an estimate that is too high. One that is not short stays so.
    fn correct(&mut self, estimate: Limb, top: &[Limb], bottom: &[Limb]) -> Limbs {
        let emit = &mut self.emit;
        // The remainder is less than one divisor from zero, so two limbs hold it.
        let taken = emit.mul_all(&[estimate, ZERO], bottom);
        let remainder = emit.sub_all(&top[..2], &taken);
        let minus_one_if_high = emit.sign(remainder[1]);
        [emit.add(estimate, minus_one_if_high)][..].into()
    }
}

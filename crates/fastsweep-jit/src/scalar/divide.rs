//! Division, which is most of a fixed-point strategy's work.
//!
//! By a constant it is a multiplication by the reciprocal, with as few limbs as the dividend's range allows.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::Lowering;
use super::limbs::{LIMB_BITS, Limb, ONES, ZERO};
use super::numbers::{InLimbs, Num, Origin};
use crate::ssa::{Range, Width};

/// `(m, k)` such that `x * m >> k` equals `x * numerator / denominator` for every `x` up to `most`.
fn reciprocal(numerator: &BigInt, denominator: &BigInt, most: &BigInt) -> (BigInt, u32) {
    let exact_with = |shift: u32| {
        let scaled = numerator << shift;
        let multiplier = scaled.div_ceil(denominator);
        // Rounding up adds less than the smallest gap between the true quotient and the next whole number.
        (most * (&multiplier * denominator - scaled) < BigInt::one() << shift).then_some((multiplier, shift))
    };
    let longest_shift = |limbs: u32| {
        let shift = limbs * LIMB_BITS + (denominator.bits() - numerator.bits()) as u32;
        shift - u32::from((numerator << shift).div_ceil(denominator).bits() > u64::from(limbs * LIMB_BITS))
    };
    // Among multipliers of one length, a shift by whole limbs is free.
    let mut shifts = (1..).map(longest_shift).flat_map(|shift| [shift / LIMB_BITS * LIMB_BITS, shift]);
    shifts.find_map(exact_with).expect("a long enough multiplier is exact")
}

impl Lowering<'_> {
    /// `dividend * factor / divisor`, rounded towards zero. A factor other than one needs a known divisor.
    ///
    /// The call may be abandoned if the quotient is not well within `expected`.
    pub(super) fn divide_scaled(
        &mut self,
        mut dividend: Num,
        factor: &BigInt,
        divisor: Num,
        expected: Option<Width>,
    ) -> Num {
        if let Some(quotient) = self.divide_signed_limb(dividend, factor, divisor) {
            return quotient;
        }
        if let Some(known) = self.known(divisor).filter(|known| known.is_positive() && factor.is_one()).cloned()
            && !self.has_magnitude_at_hand(dividend)
        {
            dividend = self.bound_dividend(dividend, &known, expected);
            if let Some(quotient) = self.divide_by_estimate(dividend, &known) {
                return quotient;
            }
        }
        let signs = self.range(dividend).mul(&Range::exactly(factor.signum())).mul(self.range(divisor));
        let (dividend, dividend_sign) = self.magnitude(dividend);
        let (divisor, divisor_sign) = self.magnitude(divisor);
        let quotient = match self.known(divisor).cloned() {
            Some(divisor) => self.divide_by_constant(dividend, &factor.abs(), &divisor, expected),
            None => self.divide_by_variable(dividend, divisor, expected),
        };
        let sign = self.emit.xor(dividend_sign, divisor_sign);
        let sign = self.emit.xor(sign, if factor.is_negative() { ONES } else { ZERO });
        self.signed_as(quotient, sign, &signs)
    }

    /// Guards that a number's magnitude is within a width, if that saves it a limb.
    pub(super) fn shorten(&mut self, num: Num, width: Width) -> Num {
        let range = self.range(num).clone();
        if width.limb_count() >= range.magnitude().limb_count() {
            return num;
        }
        if !self.has_magnitude_at_hand(num) && !width.bits.is_multiple_of(LIMB_BITS) {
            return self.confine(num, &Width { signed: true, ..width }.range());
        }
        let (magnitude, sign) = self.magnitude(num);
        let magnitude = self.confine(magnitude, &width.range());
        self.signed_as(magnitude, sign, &range)
    }

    /// Gives a magnitude its sign. The result can be negative or positive only if some number in `signs` is.
    pub(super) fn signed_as(&mut self, magnitude: Num, sign: Limb, signs: &Range) -> Num {
        let most = &self.range(magnitude).hi;
        let range =
            Range::new(signs.lo.signum().min(BigInt::zero()) * most, signs.hi.signum().max(BigInt::zero()) * most);
        let num = self.with_sign(magnitude, sign, range);
        if num != magnitude {
            self.set_origin(num, Origin::Signed(magnitude, sign));
        }
        num
    }

    /// A signed limb over a constant, as one signed multiplication.
    fn divide_signed_limb(&mut self, dividend: Num, factor: &BigInt, divisor: Num) -> Option<Num> {
        let (range, divisor) = (self.range(dividend).clone(), self.known(divisor)?.clone());
        let has_both_signs = range.is_signed() && range.hi.is_positive() && range.limb_count() == 1;
        if !has_both_signs || self.has_magnitude_at_hand(dividend) || !factor.is_positive() || factor * 2 >= divisor {
            return None;
        }
        // The multiplier is a little high, so a negative product always falls below the whole number above it.
        let shift = (LIMB_BITS - 2 + (divisor.bits() - factor.bits()) as u32).max(LIMB_BITS);
        let multiplier = (factor << shift) / &divisor + 1_u8;
        let error = &multiplier * &divisor - (factor << shift);
        let is_exact = range.magnitude().hi * error < factor.gcd(&divisor) << shift && shift < 2 * LIMB_BITS;
        let multiplier = Limb::Known(multiplier.to_i64().filter(|_| is_exact)? as u64);
        Some(self.exact(Range::new(range.lo * factor / &divisor, range.hi * factor / &divisor), |this, _| {
            let (limb, emit) = (this.limb(dividend), &mut this.emit);
            let [_, high] = emit.mul_wide(limb, multiplier, true);
            let (floor, minus_one_if_negative) = (emit.shr(high, shift - LIMB_BITS, true), emit.sign(limb));
            [emit.sub(floor, minus_one_if_negative)][..].into()
        }))
    }

    fn divide_by_constant(
        &mut self,
        mut dividend: Num,
        factor: &BigInt,
        divisor: &BigInt,
        expected: Option<Width>,
    ) -> Num {
        let common = factor.gcd(divisor);
        let (factor, divisor) = (factor / &common, divisor / &common);
        let (whole, fraction) = factor.div_rem(&divisor);
        if factor.is_one() {
            dividend = self.bound_dividend(dividend, &divisor, expected);
        }
        let part = if fraction.is_zero() {
            self.constant(0)
        } else if fraction.is_one()
            && let Some(quotient) = self.divide_by_estimate(dividend, &divisor)
        {
            quotient
        } else {
            let (multiplier, shift) = match divisor.magnitude().count_ones() {
                1 => (fraction, divisor.bits() as u32 - 1),
                _ => reciprocal(&fraction, &divisor, &self.range(dividend).hi),
            };
            let product = self.scaled(dividend, &multiplier);
            self.shift_right_by(product, shift)
        };
        let whole = self.scaled(dividend, &whole);
        self.sum(whole, part)
    }

    /// A guard on the dividend keeps the quotient narrow too, and allows a cheaper reciprocal.
    fn bound_dividend(&mut self, dividend: Num, divisor: &BigInt, expected: Option<Width>) -> Num {
        let range = self.range(dividend);
        let Some(expected) = expected.filter(|it| it.bits < 255 && it.limb_count() < range.limb_count()) else {
            return dividend;
        };
        if range.div(&Range::exactly(divisor.clone())).limb_count() == 1 {
            return dividend;
        }
        let has_margin = expected.total_bits() < LIMB_BITS - 1;
        let bits = expected.bits + divisor.bits() as u32 - u32::from(has_margin);
        let width = Width { bits, signed: range.is_signed() };
        self.confine(dividend, &width.range())
    }
}

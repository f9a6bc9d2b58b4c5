//! A long number over a constant, such as every `wmul`: an estimate that is off by less than one, and a correction.
//!
//! The estimate multiplies the dividend's leading limbs by a rounded reciprocal. Its error is worked out here, for the
//! dividend's whole range. The remainder that it leaves is within one divisor of zero, so the lowest limbs alone give it.
//! Signed numbers are taken as they are, which spares negating them before and after.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive};

use super::Lowering;
use super::limbs::{LIMB_BITS, Limb::Known, Limbs, ZERO};
use super::numbers::{InLimbs, Num, to_limbs};
use crate::ssa::{Range, Width};

/// So many shifts are tried. Each gives the reciprocal other low bits.
const SHIFTS: u32 = 8;

/// With `y` for the dividend shifted down, the estimate is the whole part of a real number that is at least the true
/// quotient, and less than one above it.
#[derive(Clone, Copy)]
pub(super) enum Estimate {
    /// `(y + bias) * multiplier / 2^64`
    Short { shift: u32, multiplier: u64, bias: u64 },
    /// `(y * multiplier + bias * 2^64) / 2^128`, without the product of the two low limbs. For a signed dividend, the
    /// multiplier's low limb is signed too.
    Long { shift: u32, multiplier: [u64; 2], bias: u64 },
}

fn power(bits: u32) -> BigInt {
    BigInt::one() << bits
}

fn shifted(range: &Range, shift: u32) -> Range {
    Range::new(&range.lo >> shift, &range.hi >> shift)
}

fn whole_limbs(count: u32, signed: bool) -> Width {
    Width { bits: count * LIMB_BITS - u32::from(signed), signed }
}

/// Those of a signed number that is within one divisor of zero.
fn remainder_limbs(divisor: &BigInt) -> usize {
    Range::new(-divisor, divisor.clone()).limb_count()
}

fn low_limb(number: &BigInt) -> u64 {
    to_limbs(number, 1).sum()
}

/// The least number of steps that lifts the error to zero or more, if that keeps it below `one`.
fn bias(error: &Range, step: &BigInt, one: &BigInt) -> Option<u64> {
    let steps = (-&error.lo).div_ceil(step).max(BigInt::ZERO);
    steps.to_u64().filter(|_| &error.hi + &steps * step < *one)
}

/// The error of `y * multiplier / 2^bits`, times `divisor * 2^bits`: that of the multiplier, less the bits shifted out.
fn scaled_error(dividend: &Range, divisor: &BigInt, shift: u32, multiplier: &BigInt, bits: u32) -> Range {
    let of_multiplier = shifted(dividend, shift).mul(&Range::exactly(multiplier * divisor - power(bits + shift)));
    of_multiplier.sub(&Range::new(0, (power(shift) - 1) << bits))
}

impl Estimate {
    /// The cheapest, if there is one. The divisor is positive.
    pub fn of(dividend: &Range, divisor: &BigInt) -> Option<Self> {
        if dividend.limb_count() == 1 || remainder_limbs(divisor) > 2 || divisor.magnitude().count_ones() == 1 {
            return None;
        }
        let shifts = |limbs: u32| {
            let least = dividend.width().total_bits().saturating_sub(limbs * LIMB_BITS);
            least..(least + SHIFTS).min(divisor.bits() as u32)
        };
        let short = shifts(1).find_map(|shift| Self::short(dividend, divisor, shift));
        short.or_else(|| shifts(2).find_map(|shift| Self::long(dividend, divisor, shift)))
    }

    fn short(dividend: &Range, divisor: &BigInt, shift: u32) -> Option<Self> {
        let limb = whole_limbs(1, dividend.is_signed()).range();
        let multiplier = power(LIMB_BITS + shift).div_ceil(divisor);
        let error = scaled_error(dividend, divisor, shift, &multiplier, LIMB_BITS);
        let bias = bias(&error, &(&multiplier * divisor), &(divisor << LIMB_BITS))?;
        let fits = limb.contains(&multiplier) && shifted(dividend, shift).add(&Range::exactly(bias)).is_within(&limb);
        fits.then(|| Self::Short { shift, multiplier: low_limb(&multiplier), bias })
    }

    fn long(dividend: &Range, divisor: &BigInt, shift: u32) -> Option<Self> {
        let signed = dividend.is_signed();
        let multiplier = power(2 * LIMB_BITS + shift) / divisor;
        let low = whole_limbs(1, signed).wrap(&multiplier);
        let high = (&multiplier - &low) >> LIMB_BITS;
        let low_limbs = whole_limbs(1, false).range();

        let left_out = low_limbs.mul(&Range::exactly(&low * divisor));
        let error = scaled_error(dividend, divisor, shift, &multiplier, 2 * LIMB_BITS).sub(&left_out);
        let bias = bias(&error, &(divisor << LIMB_BITS), &(divisor << (2 * LIMB_BITS)))?;

        let of_high_limb = shifted(dividend, shift + LIMB_BITS).mul(&Range::exactly(low.clone()));
        let middle = of_high_limb.add(&low_limbs.mul(&Range::exactly(high.clone()))).add(&Range::exactly(bias));
        let fits = middle.fits(whole_limbs(2, signed)) && whole_limbs(1, signed).range().contains(&high);
        fits.then(|| Self::Long { shift, multiplier: [low_limb(&low), low_limb(&high)], bias })
    }
}

impl Lowering<'_> {
    /// Rounds towards zero. `None` if no estimate is close enough.
    pub(super) fn divide_by_estimate(&mut self, dividend: Num, divisor: &BigInt) -> Option<Num> {
        let range = self.range(dividend).clone();
        let estimate = Estimate::of(&range, divisor)?;
        Some(self.exact(range.div(&Range::exactly(divisor.clone())), |this, count| {
            let length = remainder_limbs(divisor);
            let quotient = this.estimate(dividend, estimate, count.max(length));
            let limbs = this.limbs(dividend, range.limb_count());
            let emit = &mut this.emit;
            let divisor: Limbs = to_limbs(divisor, length).map(Known).collect();
            let taken = emit.mul_all(&quotient[..length], &divisor);
            let remainder = emit.sub_all(&limbs[..length], &taken);

            // A positive quotient is too high if the remainder is negative, and a negative one too low if it is positive.
            let sign = if range.is_signed() { emit.sign(limbs[limbs.len() - 1]) } else { ZERO };
            let tested = emit.add_all(&remainder, &[sign; 2][..length]);
            let minus_one_or_zero = emit.sign(tested[length - 1]);
            let correction = emit.sub(minus_one_or_zero, sign);
            let extension = if range.is_signed() { emit.sign(correction) } else { correction };
            emit.add_all(&quotient[..count], &[correction, extension][..count])
        }))
    }

    /// Its lowest `count` limbs.
    fn estimate(&mut self, dividend: Num, estimate: Estimate, count: usize) -> Limbs {
        let signed = self.range(dividend).is_signed();
        let (Estimate::Short { shift, bias, .. } | Estimate::Long { shift, bias, .. }) = estimate;
        let leading = self.shift_right_by(dividend, shift);
        let leading = self.limbs(leading, 2);
        let emit = &mut self.emit;
        match estimate {
            Estimate::Short { multiplier, .. } => {
                let biased = emit.add(leading[0], Known(bias));
                let [_, quotient] = emit.mul_wide(biased, Known(multiplier), signed);
                [quotient, if signed { emit.sign(quotient) } else { ZERO }][..count].into()
            }
            Estimate::Long { multiplier: [low, high], .. } => {
                let first = emit.mul_wide(leading[0], Known(high), false);
                let first = emit.add_all(&first, &[Known(bias), ZERO]);
                let second = emit.mul_wide(leading[1], Known(low), signed);
                let carried = emit.add_all(&first, &second)[1];
                if count == 1 {
                    let top = emit.mul(leading[1], Known(high));
                    return emit.add_all(&[top], &[carried]);
                }
                let extension = if signed { emit.sign(carried) } else { ZERO };
                let top = emit.mul_wide(leading[1], Known(high), signed);
                emit.add_all(&top, &[carried, extension])
            }
        }
    }
}

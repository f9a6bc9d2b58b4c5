//! Sums, products, bits and comparisons.
//!
//! A sum or product of whole doubles is exact if the result fits 53 bits above their common power of two. Scaling by a
//! power of two and rounding to a whole number are always exact.

use fearless_simd::{Bytes, Select, Simd, SimdBase, SimdFloat, SimdInt};

use crate::LIMB_BITS;
use crate::run::{Doubles, Integers, Run, fma, inverse, only, to_doubles, to_integers};

const FRACTION_BITS: u32 = 52;
const EXPONENT_OF_ONE: i64 = 1023;

/// Defines kernels that are one expression over their inputs.
macro_rules! kernels {
    ($($(#[$doc:meta])* fn $name:ident = $loop:ident |$($input:pat_param),*| $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name<S: Simd>(run: Run<S>) {
            run.$loop(#[inline(always)] |$($input),*| $body)
        }
    )*};
}
pub(crate) use kernels;

kernels! {
    fn copy = map |[a]| [a];
    fn add = map |[a, b]| [a + b];
    fn add_three = map |[a, b, c]| [a + b + c];
    fn sub = map |[a, b]| [a - b];
    fn mul = map |[a, b]| [a * b];
    fn mul_add = map |[a, b, c]| [fma(a, b, c)];
    fn quotient = map |[a, b]| [a / b];
    fn max = map |[a, b]| [a.max(b)];
    fn select = map_masked |mask, [a, b]| [mask.select(a, b)];
    fn copy_two = map |[a, b]| [a, b];
    fn add_two = map |[a, b, c, d]| [a + b, c + d];
    fn sub_two = map |[a, b, c, d]| [a - b, c - d];
    fn mul_two = map |[a, b, c, d]| [a * b, c * d];
    fn select_two = map_masked |mask, [a, b, c, d]| [mask.select(a, b), mask.select(c, d)];

    /// One factor is a power of two, so the product is exact.
    fn floor_mul = map |[a, b]| [(a * b).floor()];

    /// Up to 2^51, a root is at least 2^-27 below the next whole number, which is more than it is rounded by.
    fn floor_root = map |[a]| [a.sqrt().floor()];
    fn rounded_root = map |[a]| [a.sqrt().round_ties_even()];

    fn bit_length = map |[a]| {
        let exponent = a.abs().bitcast::<Integers<S>>() >> FRACTION_BITS;
        [only(a.simd_gt(0.0), to_doubles(exponent - (EXPONENT_OF_ONE - 1)))]
    };
    fn count_ones = map |[a]| [to_doubles(to_integers(a).count_ones())];

    fn less = test |[a, b]| a.simd_lt(b);
    fn equal = test |[a, b]| a.simd_eq(b);

    /// Both differences are exact: the limbs have 51 bits.
    fn less_pairs = test |[a_low, a_high, b_low, b_high]| (a_high - b_high).simd_lt(b_low - a_low);
    fn equal_pairs = test |[a_low, a_high, b_low, b_high]| (a_high - b_high).simd_eq(b_low - a_low);
}

#[inline(always)]
pub(crate) fn trunc_mul<S: Simd>(run: Run<S>) {
    let factor = run.constants[0];
    run.map(
        #[inline(always)]
        |[a]| [(a * factor).trunc()],
    )
}

/// The highest multiple of a power of two that is not above the value.
#[inline(always)]
pub(crate) fn floor_to<S: Simd>(value: Doubles<S>, power: f64) -> Doubles<S> {
    (value * inverse(power)).floor() * power
}

/// The part below is less than the power, so it is exact if the value's lowest bit is at most 53 places under that.
#[inline(always)]
pub(crate) fn split<S: Simd>(run: Run<S>) {
    let power = run.constants[0];
    run.map(
        #[inline(always)]
        |[value, above]| {
            let high = floor_to(value, power);
            [value - high, above + high]
        },
    )
}

/// The rounded product is off by at most 2^-53 of itself, so the part below is within that of the span from zero to the
/// power. For factors of 51 bits that is 49 bits and the power's 32 at most, which the fused operation gives exactly.
#[inline(always)]
pub(crate) fn split_product<S: Simd>(run: Run<S>) {
    let power = run.constants[0];
    run.map(
        #[inline(always)]
        |[a, b, below, above]| {
            let high = floor_to(a * b, power);
            [below + fma(a, b, -high), above + high]
        },
    )
}

/// A value modulo a power of two.
#[inline(always)]
pub(crate) fn below<S: Simd>(value: Doubles<S>, power: f64) -> Doubles<S> {
    value - floor_to(value, power)
}

/// The limbs have 32 bits each, and the two parts that are added share none.
#[inline(always)]
pub(crate) fn funnel<S: Simd>(run: Run<S>) {
    let [power, scale, ..] = run.constants;
    let next_power = power * (1_u64 << LIMB_BITS) as f64;
    run.map(
        #[inline(always)]
        |[limb, next_limb]| [floor_to(limb * scale, power) + below(next_limb * scale, next_power)],
    )
}

#[inline(always)]
pub(crate) fn two_to_the<S: Simd>(exponent: Integers<S>) -> Doubles<S> {
    ((exponent + EXPONENT_OF_ONE) << FRACTION_BITS).bitcast()
}

#[inline(always)]
pub(crate) fn power_of_two<S: Simd>(run: Run<S>) {
    let sign = run.constants[0];
    run.map(
        #[inline(always)]
        |[a]| [two_to_the(to_integers(a * sign))],
    )
}

/// In units of its power, a limb is a 52-bit signed integer, and so is the result.
#[inline(always)]
fn bitwise<S: Simd>(run: Run<S>, combine: impl Fn(Integers<S>, Integers<S>) -> Integers<S>) {
    let power = run.constants[0];
    let down = inverse(power);
    run.map(
        #[inline(always)]
        |[a, b]| [to_doubles(combine(to_integers(a * down), to_integers(b * down))) * power],
    )
}

#[inline(always)]
pub(crate) fn and<S: Simd>(run: Run<S>) {
    bitwise(
        run,
        #[inline(always)]
        |a, b| a & b,
    )
}

#[inline(always)]
pub(crate) fn or<S: Simd>(run: Run<S>) {
    bitwise(
        run,
        #[inline(always)]
        |a, b| a | b,
    )
}

#[inline(always)]
pub(crate) fn xor<S: Simd>(run: Run<S>) {
    bitwise(
        run,
        #[inline(always)]
        |a, b| a ^ b,
    )
}

/// A NaN fails both comparisons.
#[inline(always)]
pub(crate) fn within<S: Simd>(run: Run<S>) {
    let [least, most, ..] = run.constants;
    run.guard(
        #[inline(always)]
        |[a]| a.simd_ge(least) & a.simd_le(most),
    )
}

/// If a high limb is too long for its difference to be exact, that difference outweighs the low limbs'.
#[inline(always)]
pub(crate) fn pair_within<S: Simd>(run: Run<S>) {
    let [least_low, least_high, most_low, most_high] = run.constants.map(
        #[inline(always)]
        |limb| run.splat(limb),
    );
    run.guard(
        #[inline(always)]
        |[low, high]| (high - least_high).simd_ge(least_low - low) & (high - most_high).simd_le(most_low - low),
    )
}

//! Division, which is most of a fixed-point strategy's work. In the bounds here, `u` is 2^-53.

use fearless_simd::{Bytes, Level, Select, Simd, SimdBase, SimdFloat, SimdMask, u32x16};

use crate::arithmetic::kernels;
use crate::run::{At, Doubles, Integers, Mask, ROUNDER, Run, entry, fma, inverse, only};
use crate::{Function, GROUP, LIMB_BITS, lanes_of};

/// [`Kernel::Scale`](crate::Kernel::Scale) takes a denominator up to this.
pub const MOST_DENOMINATOR: f64 = (1 << 17) as f64;
/// It also needs the low limb times the numerator to be at most this.
pub const MOST_SCALED_LIMB: f64 = (1_u64 << 49) as f64;
/// Both it and [`MulDiv`] are right for quotients up to this.
pub const MOST_QUOTIENT: f64 = (1_u128 << 82) as f64;

/// Added to a number of at most 2^83, this rounds it to a multiple of 2^32.
const LIMB_ROUNDER: f64 = ROUNDER * (1_u64 << LIMB_BITS) as f64;

kernels! {
    /// A quotient that is not whole is at least `1 / b` from the next whole number, which for `a` below 2^52 is more
    /// than `2 u` of itself. So rounding cannot take it there.
    fn divide = map |[a, b]| [(a / b).trunc()];

    /// A remainder against the sign of the dividend means that the quotient is one too far from zero.
    fn overshoot = map |[remainder, dividend, divisor]| {
        let one = Doubles::splat(remainder.simd, 1.0);
        [only((remainder * dividend).simd_lt(0.0), one.copysign(dividend * divisor))]
    };
}

#[inline(always)]
pub(crate) fn rounded_quotient<S: Simd>(run: Run<S>) {
    let power = run.constants[0];
    run.map(
        #[inline(always)]
        |[a, b]| [(a / b * inverse(power)).round_ties_even() * power],
    )
}

/// With a half added to its magnitude, `a / d` is at least `1 / 2d` from any whole number. The two roundings of the
/// reciprocal and the product move it by `2 u a / d`, which is a quarter of `1 / d` at most.
#[inline(always)]
pub(crate) fn divide_by_constant<S: Simd>(run: Run<S>) {
    let (reciprocal, half) = (run.constants[1], run.splat(0.5));
    run.map(
        #[inline(always)]
        |[a]| [((a + half.copysign(a)) * reciprocal).trunc()],
    )
}

/// `(low + high) * n / d`, for `n` and `d` above zero. `c2` is `1 / d`.
///
/// The high limb of the quotient is within `1.5 * 2^31` of `high * n / d`. What it leaves of `high * n` is a multiple of
/// 2^32 below 2^49, and the two fused operations give that exactly, as each result is a short multiple of 2^32. With
/// the low limb's product the rest is below 2^50, and is divided as in [`divide_by_constant`]. A negative number rounds
/// up, which is rounding down after `d - 1` has been added.
#[inline(always)]
pub(crate) fn scale<S: Simd, const SIGNED: bool>(run: Run<S>) {
    let [numerator, denominator, reciprocal, _] = run.constants.map(
        #[inline(always)]
        |constant| run.splat(constant),
    );
    let (rounder, half) = (run.splat(LIMB_ROUNDER), run.splat(0.5));
    run.map(
        #[inline(always)]
        |[low, high]| {
            let product = high * numerator;
            let quotient = fma(product, reciprocal, rounder) - rounder;
            let rest = fma(-quotient, denominator, product) + fma(high, numerator, -product);
            let bias = if SIGNED { high.simd_lt(-low).select(denominator - half, half) } else { half };
            [((fma(low, numerator, bias) + rest) * reciprocal).floor(), quotient]
        },
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Divisor {
    /// The constant `c2`, with `c3` for its reciprocal.
    Constant,
    Single,
    Pair,
}

/// The operands of `a * b / c`. Each takes two inputs, its low limb first. One that is not a pair is any whole double
/// up to 2^82, in the place of the high limb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MulDiv {
    /// How many factors are pairs. If one is, it is `a`.
    pub pairs: u8,
    pub divisor: Divisor,
    /// Whether it also gives the pair's sum, and guards that it is from `c0` to `c1`.
    pub sums: bool,
}

impl MulDiv {
    pub(crate) fn function(self, level: Level) -> Function {
        macro_rules! shapes {
            ($(($pairs:literal, $divisor:ident)),*) => {
                match (self.pairs, self.divisor, self.sums) {
                    $(
                        ($pairs, Divisor::$divisor, false) => entry!(level, mul_div::<_, $pairs, { Divisor::$divisor as u8 }, false>),
                        ($pairs, Divisor::$divisor, true) => entry!(level, mul_div::<_, $pairs, { Divisor::$divisor as u8 }, true>),
                    )*
                    _ => unreachable!("there are two factors"),
                }
            };
        }
        shapes! {
            (0, Constant), (1, Constant), (2, Constant), (0, Single), (1, Single), (2, Single), (0, Pair), (1, Pair), (2, Pair)
        }
    }
}

/// A number as the nearest double, and what that is off by.
#[derive(Clone, Copy)]
struct Rounded<S: Simd> {
    value: Doubles<S>,
    error: Option<Doubles<S>>,
}

/// All three operations are exact but the first, as their results are whole numbers below 2^53.
#[inline(always)]
fn rounded<S: Simd>(run: &Run<S>, operand: usize, is_pair: bool, at: At) -> Rounded<S> {
    let high = run.load(2 * operand + 1, at);
    if !is_pair {
        return Rounded { value: high, error: None };
    }
    let low = run.load(2 * operand, at);
    let value = high + low;
    Rounded { value, error: Some(low - (value - high)) }
}

/// The quotient's high limb, and what that leaves of the product.
struct Start<S: Simd> {
    high: Doubles<S>,
    rest: Doubles<S>,
    tail: Doubles<S>,
    product: Doubles<S>,
    divisor: Rounded<S>,
    reciprocal: Doubles<S>,
}

/// Write each operand as a double and its error, `a = A + a'`, and let `p` be `A * B` rounded.
///
/// - `tail` is `a * b - p - high * c'`. It is below `5 u |p|`, and its roundings lose under `16 u^2 |p|`.
/// - `high` is within `1.5 * 2^31` of `p / C`. So `rest = p - high * C` is no larger than `p`, and below 2^53 times the
///   last bit of `high * C`. Being a multiple of one of those two last bits, it is exact.
#[inline(always)]
fn start<S: Simd, const PAIRS: u8, const DIVISOR: u8>(run: &Run<S>, at: At) -> Start<S> {
    let a = rounded(run, 0, PAIRS > 0, at);
    let b = rounded(run, 1, PAIRS > 1, at);
    let (divisor, reciprocal) = match DIVISOR == Divisor::Constant as u8 {
        true => (Rounded { value: run.splat(run.constants[2]), error: None }, run.splat(run.constants[3])),
        false => {
            let divisor = rounded(run, 2, DIVISOR == Divisor::Pair as u8, at);
            (divisor, run.splat(1.0) / divisor.value)
        }
    };

    let product = a.value * b.value;
    let high = fma(product, reciprocal, run.splat(LIMB_ROUNDER)) - LIMB_ROUNDER;
    let rest = fma(-high, divisor.value, product);
    let mut tail = fma(a.value, b.value, -product);
    if let Some(error) = a.error {
        tail = fma(error, b.value, tail);
    }
    if let Some(error) = b.error {
        tail = fma(error, a.value, tail);
    }
    if let Some(error) = divisor.error {
        tail = fma(-error, high, tail);
    }
    Start { high, rest, tail, product, divisor, reciprocal }
}

/// The quotient's low limb, and the lanes in which it is sure: those whose quotient is not nearly whole.
///
/// What `high` leaves of the quotient is below 2^33. The tail's roundings move it by 2^-20 at most, and so does each of
/// four more: `C` for `c`, the reciprocal, the sum and the fused product. Less a half towards zero, it therefore rounds
/// to the right limb unless it is within 2^-17 of a tie. A quotient below a half is taken off whole, and so gives zero.
#[inline(always)]
fn quick_low<S: Simd>(run: &Run<S>, start: &Start<S>) -> (Doubles<S>, Mask<S>) {
    const SURE: f64 = 0.5 - 1.0 / (1 << 17) as f64;
    let half = (start.product * start.reciprocal).min(0.5).max(run.splat(-0.5));
    let lowered = fma(start.rest + start.tail, start.reciprocal, -half);
    let low = lowered.round_ties_even();
    (low, (lowered - low).abs().simd_lt(SURE))
}

/// A low limb that is right, or one too far from zero.
struct Estimate<S: Simd> {
    low: Doubles<S>,
    /// Roughly `a * b - quotient * c`.
    remainder: Doubles<S>,
    /// The lanes in which the remainder's sign may be wrong.
    doubtful: Mask<S>,
}

/// - `low` is the rest of the quotient, which is below 2^34, rounded after errors of a few `u`. So `high + low` is within
///   0.51 of `a * b / c`, and the sign of the remainder tells which way it was rounded.
/// - The remainder is off by a few `u` of itself, and by under `32 u^2 |p|`, which is 2^-101 of `|p|`. Every term is whole,
///   so an error below one is none. Its sign is in doubt only if it is below 2^-100 of `|p|`, less a half.
#[inline(always)]
fn estimate<S: Simd>(run: &Run<S>, start: &Start<S>) -> Estimate<S> {
    let Start { rest, tail, product, divisor, reciprocal, .. } = *start;
    let low = fma(rest + tail, reciprocal, run.splat(ROUNDER)) - ROUNDER;
    let mut remainder = fma(-low, divisor.value, rest) + tail;
    if let Some(error) = divisor.error {
        remainder = fma(-low, error, remainder);
    }
    let doubt = fma(product.abs(), run.splat(inverse((1_u128 << 100) as f64)), run.splat(-0.5));
    Estimate { low, remainder, doubtful: remainder.abs().simd_lt(doubt) }
}

/// An operand modulo 2^32, in the low half of each lane.
#[inline(always)]
fn residue<S: Simd>(run: &Run<S>, operand: usize, is_pair: bool, at: At) -> u32x16<S> {
    match is_pair {
        true => (run.load(2 * operand, at) + ROUNDER).bitcast(),
        false => residue_of_single(run.load(2 * operand + 1, at)),
    }
}

#[inline(always)]
fn residue_of_single<S: Simd>(value: Doubles<S>) -> u32x16<S> {
    (value - ((value + LIMB_ROUNDER) - LIMB_ROUNDER) + ROUNDER).bitcast()
}

/// With a product up to this, a doubtful remainder is below 2^31, and so is known from its low 32 bits.
const MOST_PRODUCT_FOR_RESIDUES: f64 = (1_u128 << 65) as f64 * (1_u128 << 65) as f64;

/// Gives the doubtful lanes of the mask a remainder with the right sign.
#[inline(always)]
fn settle<S: Simd, const PAIRS: u8, const DIVISOR: u8>(
    run: &Run<S>,
    at: At,
    start: &Start<S>,
    estimate: &mut Estimate<S>,
) {
    let divisor = match DIVISOR == Divisor::Constant as u8 {
        true => residue_of_single(run.splat(run.constants[2])),
        false => residue(run, 2, DIVISOR == Divisor::Pair as u8, at),
    };
    let quotient: u32x16<S> = (estimate.low + ROUNDER).bitcast();
    let bits = residue(run, 0, PAIRS > 0, at) * residue(run, 1, PAIRS > 1, at) - quotient * divisor;
    // A signed 32-bit number, offset by 2^31, as the end of a double's fraction.
    const OFFSET: f64 = ROUNDER + (1_u64 << 31) as f64;
    let offset: Doubles<S> = (bits.bitcast::<Integers<S>>() & i64::from(u32::MAX) ^ OFFSET.to_bits() as i64).bitcast();
    estimate.remainder = estimate.doubtful.select(offset - OFFSET, estimate.remainder);

    let is_huge = estimate.doubtful & start.product.abs().simd_gt(MOST_PRODUCT_FOR_RESIDUES);
    let huge = is_huge.to_bitmask() & run.bits_at(at);
    if huge != 0 {
        std::hint::cold_path();
        let shape = [PAIRS > 0, PAIRS > 1, DIVISOR == Divisor::Pair as u8];
        let mut operands = [[[0.0; GROUP]; 2]; 3];
        for (input, limb) in operands.as_flattened_mut().iter_mut().enumerate() {
            *limb = *run.load(input, at);
        }
        if DIVISOR == Divisor::Constant as u8 {
            operands[2][1] = [run.constants[2]; GROUP];
        }
        let mut remainders = *estimate.remainder;
        settle_in_integers(huge, &operands, shape, [*estimate.low, *start.high], &mut remainders);
        estimate.remainder = Doubles::from_slice(run.simd, &remainders);
    }
}

/// A remainder is below its divisor, so 128 bits of it are all.
#[inline(never)]
fn settle_in_integers(
    lanes: u64,
    operands: &[[[f64; GROUP]; 2]; 3],
    are_pairs: [bool; 3],
    quotient: [[f64; GROUP]; 2],
    remainders: &mut [f64; GROUP],
) {
    for lane in lanes_of(lanes.into()) {
        let whole = |[low, high]: &[[f64; GROUP]; 2], is_pair| {
            (high[lane] as i128).wrapping_add(if is_pair { (low[lane] as i64).into() } else { 0 })
        };
        let product = whole(&operands[0], are_pairs[0]).wrapping_mul(whole(&operands[1], are_pairs[1]));
        let taken = whole(&quotient, true).wrapping_mul(whole(&operands[2], are_pairs[2]));
        remainders[lane] = product.wrapping_sub(taken).signum() as f64;
    }
}

/// The low limb, once the remainder's sign is right.
#[inline(always)]
fn corrected_low<S: Simd>(run: &Run<S>, start: &Start<S>, estimate: &Estimate<S>) -> Doubles<S> {
    let Start { product, reciprocal, .. } = *start;
    estimate.low - only((estimate.remainder * product).simd_lt(0.0), run.splat(1.0).copysign(product * reciprocal))
}

#[inline(always)]
fn store_quotient<S: Simd, const SUMS: bool>(run: &mut Run<S>, at: At, low: Doubles<S>, high: Doubles<S>) {
    run.store(0, at, low);
    run.store(1, at, high);
    if SUMS {
        let sum = high + low;
        run.store(2, at, sum);
        run.drop_unless(at, sum.simd_ge(run.constants[0]) & sum.simd_le(run.constants[1]));
    }
}

/// The quick way is unsure mostly of exact quotients, and where one comes up more tend to follow. So from the first on,
/// every group goes by its remainder, without a branch to mispredict.
#[inline(always)]
fn mul_div<S: Simd, const PAIRS: u8, const DIVISOR: u8, const SUMS: bool>(mut run: Run<S>) {
    if SUMS {
        run.set_result(run.mask());
    }
    let mut left = run.groups();
    while let Some(at) = left.clone().next() {
        let start = start::<S, PAIRS, DIVISOR>(&run, at);
        let (low, is_sure) = quick_low(&run, &start);
        if !is_sure.to_bitmask() & run.bits_at(at) != 0 {
            break;
        }
        store_quotient::<S, SUMS>(&mut run, at, low, start.high);
        left.next();
    }
    for at in left {
        let start = start::<S, PAIRS, DIVISOR>(&run, at);
        let mut estimate = estimate(&run, &start);
        settle::<S, PAIRS, DIVISOR>(&run, at, &start, &mut estimate);
        let low = corrected_low(&run, &start, &estimate);
        store_quotient::<S, SUMS>(&mut run, at, low, start.high);
    }
}

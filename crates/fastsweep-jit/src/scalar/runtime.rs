//! The helpers that compiled code calls.
//!
//! Arithmetic ones never trap or panic, whatever they are given.
#![allow(unsafe_code)]

use fastsweep_sol::ir::{BytesOp, Op, Word};

use crate::memory::{self, MEMORY_BYTES};

/// Two limbs, returned in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(super) struct Pair(u64, u64);

const TOO_WIDE: Pair = Pair(u64::MAX, u64::MAX);

fn join(low: u64, high: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn pair(value: u128) -> Pair {
    Pair(value as u64, (value >> 64) as u64)
}

/// The quotient and remainder of two limbs by one. `high` is below the divisor, so the quotient is one limb.
#[inline(always)]
fn divide_step(low: u64, high: u64, divisor: u64) -> (u64, u64) {
    assert!(high < divisor);
    cfg_select! {
        target_arch = "x86_64" => {
            let (quotient, remainder): (u64, u64);
            // SAFETY: `div` faults only if the divisor is not above the high limb, which was just ruled out.
            unsafe {
                std::arch::asm!("div {}", in(reg) divisor, inout("rax") low => quotient, inout("rdx") high => remainder,
                    options(pure, nomem, nostack));
            }
            // SAFETY: a remainder is below its divisor.
            unsafe { std::hint::assert_unchecked(remainder < divisor) };
            (quotient, remainder)
        }
        _ => {
            let quotient = (join(low, high) / u128::from(divisor)) as u64;
            (quotient, low.wrapping_sub(quotient.wrapping_mul(divisor)))
        }
    }
}

/// Like the next two, returns all ones if the divisor is zero or the quotient does not fit the result.
///
/// The high limb comes third, in the register where x86-64 divides.
pub(super) extern "C" fn divide_two_by_one(low: u64, divisor: u64, high: u64) -> u64 {
    if high < divisor { divide_step(low, high, divisor).0 } else { u64::MAX }
}

pub(super) extern "C" fn divide_three_by_one(low: u64, middle: u64, high: u64, divisor: u64) -> Pair {
    if high >= divisor {
        return TOO_WIDE;
    }
    let (upper, rest) = divide_step(middle, high, divisor);
    Pair(divide_step(low, rest, divisor).0, upper)
}

/// Knuth's algorithm D for a divisor of two limbs, in registers. It is several times as fast as ruint's general one.
pub(super) extern "C" fn divide_four_by_two(
    first: u64,
    second: u64,
    third: u64,
    fourth: u64,
    divisor_low: u64,
    divisor_high: u64,
) -> Pair {
    let [low, high, divisor] = [join(first, second), join(third, fourth), join(divisor_low, divisor_high)];
    if high >= divisor {
        return TOO_WIDE;
    }
    if divisor_high == 0 {
        return divide_three_by_one(first, second, third, divisor_low);
    }
    let shift = divisor_high.leading_zeros();
    let carried = second >> 1 >> (63 - shift);
    let Pair(last_limb, next_limb) = pair(low << shift);
    let leading = high << shift | u128::from(carried);
    // A quotient that may need two limbs often needs only one.
    let (upper, rest) = match pair(leading) {
        Pair(middle, 0) if join(next_limb, middle) < divisor << shift => (0, join(next_limb, middle)),
        _ => divide_wide_step(next_limb, leading, divisor << shift),
    };
    Pair(divide_wide_step(last_limb, rest, divisor << shift).0, upper)
}

/// The quotient and remainder of three limbs by two. `high` is below the divisor, whose top bit is set.
#[inline(always)]
fn divide_wide_step(low: u64, high: u128, divisor: u128) -> (u64, u128) {
    let Pair(divisor_low, divisor_high) = pair(divisor);
    let Pair(middle, top) = pair(high);
    if top >= divisor_high {
        std::hint::cold_path();
        let (quotient, remainder) = Word::from_limbs([low, middle, top, 0]).div_rem(Word::from(divisor));
        return (quotient.to(), remainder.to());
    }
    // Dividing by the leading limb gives at most two too much. Once is common, so that takes no branch.
    let (estimate, rest) = divide_step(middle, top, divisor_high);
    let (remainder, is_high) = join(low, rest).overflowing_sub(u128::from(estimate) * u128::from(divisor_low));
    let (remainder, is_mended) = remainder.overflowing_add(std::hint::select_unpredictable(is_high, divisor, 0));
    let quotient = estimate - u64::from(is_high);
    if is_high != is_mended { (quotient - 1, remainder.wrapping_add(divisor)) } else { (quotient, remainder) }
}

/// The root in doubles, one step of Newton's method, and a last correction. The square is below 2^176, and unless it
/// `IS_LONG` below 2^124.
///
/// The double's root is off by 2^-51 of itself, so what its square leaves fits 128 bits. The step is good to 2^-10,
/// and is rounded down with more than that to spare. That gives the root, or one less.
pub(super) extern "C" fn square_root<const IS_LONG: bool>(low: u64, middle: u64, high: u64) -> Pair {
    const LIMB: f64 = (1_u128 << 64) as f64;
    const CUT_BITS: u32 = 40;
    const CUT: f64 = (1_u64 << CUT_BITS) as f64;
    let square = join(low, middle);
    if high == 0 && square >> 51 == 0 {
        return Pair((low as i64 as f64).sqrt() as i64 as u64, 0);
    }
    // Only signed integers become doubles in one instruction.
    let roughly = |limb: u64| (limb >> 1) as i64 as f64 * 2.0;
    let leading = match IS_LONG {
        true => high as i64 as f64 * LIMB + (middle & 1) as i64 as f64 + roughly(middle),
        false => middle as i64 as f64,
    };
    let rough = (leading * LIMB + roughly(low)).sqrt();
    let start = match IS_LONG {
        true => {
            let upper = (rough / CUT) as i64;
            (u128::from(upper as u64) << CUT_BITS) + u128::from((rough - upper as f64 * CUT) as i64 as u64)
        }
        false => u128::from(rough as i64 as u64),
    };

    let Pair(error_low, error_high) = pair(square.wrapping_sub(start.wrapping_mul(start)));
    let step = (error_high as i64 as f64 * LIMB + roughly(error_low)) * (0.5 / rough);
    let root = start.wrapping_add_signed(((step + (CUT - 0.01)) as i64 - (1 << CUT_BITS)).into());
    let root = if IS_LONG { root } else { u128::from(root as u64) };
    pair(root + u128::from(square.wrapping_sub(root.wrapping_mul(root)) > 2 * root))
}

/// Any operation, as the interpreter does it. The result replaces the first word. Returns nonzero on a fault.
pub(super) extern "C" fn evaluate(op: &Op, words: &mut [Word; 3]) -> u64 {
    op.eval(words).map(|result| words[0] = result).is_err().into()
}

/// An operation on bytes, with the data that it may read.
pub(super) struct BytesCall {
    pub op: BytesOp,
    pub data: std::sync::Arc<[u8]>,
}

/// The result replaces the first word. Its guards have been checked, so its addresses are right.
pub(super) extern "C" fn apply_to_bytes(call: &BytesCall, words: &mut [Word; 3], memory: &mut [u8; MEMORY_BYTES]) {
    words[0] = memory::apply(call.op, words, memory, &call.data);
}

pub(super) extern "C" fn clear(memory: &mut [u8; MEMORY_BYTES], start: usize, length: usize) {
    memory[start..][..length].fill(0);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Limbs of every length, and those next to a power of two.
    fn limb() -> impl Strategy<Value = u64> {
        (any::<u64>(), 0..64_u32, 0..6_u8).prop_map(|(bits, shift, kind)| match kind {
            0 => 0,
            1 => u64::MAX >> shift,
            2 => (1 << shift) + bits % 2,
            3 => bits << shift,
            _ => bits >> shift,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn division_matches_ruint(dividend in [limb(), limb(), limb(), limb()], [low, high] in [limb(), limb()], offset in 0..3_u8) {
            let divisor = Word::from(join(low, high));
            let near_multiple = (Word::from(join(dividend[0], dividend[1])) * divisor + Word::from(offset)).wrapping_sub(Word::ONE);
            for dividend in [Word::from_limbs(dividend), near_multiple] {
                let expected = dividend.checked_div(divisor).and_then(|quotient| quotient.try_into().ok()).map_or(TOO_WIDE, pair);
                let [a, b, c, d] = dividend.into_limbs();
                prop_assert_eq!(divide_four_by_two(a, b, c, d, low, high), expected);
                if (d, high) == (0, 0) {
                    prop_assert_eq!(divide_three_by_one(a, b, c, low), expected);
                }
                if (c, d, high) == (0, 0, 0) {
                    prop_assert_eq!(divide_two_by_one(a, low, b), if expected.1 == 0 { expected.0 } else { u64::MAX });
                }
            }
        }

        #[test]
        fn square_root_rounds_down([low, middle, high] in [limb(), limb(), limb()], offset in 0..3_u8) {
            let any = Word::from_limbs([low, middle, high >> 16, 0]);
            let root = Word::from(join(low, middle >> 40));
            let near_square = (root * root + Word::from(offset)).saturating_sub(Word::ONE);
            for square in [any, near_square] {
                let [low, middle, high, _] = square.into_limbs();
                prop_assert_eq!(square_root::<true>(low, middle, high), pair(square.root(2).to()));
                if square.bit_len() <= 124 {
                    prop_assert_eq!(square_root::<false>(low, middle, high), pair(square.root(2).to()));
                }
            }
        }
    }
}

//! The helpers that compiled code calls.
//!
//! Arithmetic ones may be given anything, because guards are checked late, and so never trap or panic.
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

pub(super) extern "C" fn divide_three_by_two(
    low: u64,
    middle: u64,
    high: u64,
    divisor_low: u64,
    divisor_high: u64,
) -> Pair {
    let quotient = Word::from_limbs([low, middle, high, 0]).checked_div(Word::from(join(divisor_low, divisor_high)));
    quotient.and_then(|quotient| quotient.try_into().ok()).map_or(TOO_WIDE, pair)
}

/// The root in doubles, one step of Newton's method, and a last correction.
pub(super) extern "C" fn square_root(low: u64, high: u64) -> u64 {
    let square = join(low, high);
    if high >> 60 != 0 {
        return square.isqrt() as u64;
    }
    const LIMB: f64 = (1_u128 << 64) as f64;
    let rough = (high as i64 as f64 * LIMB + (low >> 1) as i64 as f64 * 2.0 + 1.0).sqrt();
    let start = rough as i64;
    let error = square as i128 - i128::from(start) * i128::from(start);
    // The error is below 2^76, and its low bits do not matter.
    let root = (start + ((error >> 16) as i64 as f64 * (32_768.0 / rough)) as i64) as u64;
    let squared = |root: u64| u128::from(root) * u128::from(root);
    let root = if high == 0 { start as u64 } else { root };
    let root = root + u64::from(squared(root + 1) <= square);
    let root = root - u64::from(squared(root) > square);
    root - u64::from(squared(root) > square)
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
        fn division_matches_ruint([a, b, c, d] in [limb(), limb(), limb(), limb()]) {
            prop_assert_eq!(divide_three_by_one(a, b, c, d), divide_three_by_two(a, b, c, d, 0));
            let Pair(low, high) = divide_three_by_two(a, b, 0, d, 0);
            prop_assert_eq!(divide_two_by_one(a, d, b), if high == 0 { low } else { u64::MAX });
        }

        #[test]
        fn square_root_rounds_down([low, high] in [limb(), limb()], offset in -1..=1_i128) {
            for square in [join(low, high), u128::from(low).pow(2).saturating_add_signed(offset)] {
                prop_assert_eq!(u128::from(square_root(square as u64, (square >> 64) as u64)), square.isqrt());
            }
        }
    }
}

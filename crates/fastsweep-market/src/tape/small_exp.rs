//! The system's `exp` of a step's price move, mostly without calling it.
//!
//! glibc errs by at most 0.511 of the last bit. So unless the true value is within 0.011 of halfway between two
//! doubles, it returns the nearer one, and near zero a short series finds that too.

use fearless_simd::{Simd, SimdBase, SimdMask};

use super::ROUNDS;
use crate::board::set_bits;

/// Other C libraries promise less, and are always called.
const LARGEST: f64 = if cfg!(all(target_os = "linux", target_env = "gnu")) { 1.0 / 128.0 } else { 0.0 };
/// 0.02 of the last bit of one. The series and the sums with this add less than 0.005 to glibc's 0.011.
const DOUBT: f64 = 0.02 * f64::EPSILON;
/// Of the powers from the seventh down to the second.
const SERIES: [f64; 6] = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5];

#[inline(always)]
pub(super) fn system_exp<S: Simd>(simd: S, arguments: &[f64; ROUNDS], count: usize, results: &mut [f64; ROUNDS]) {
    let mut unsure = [0; ROUNDS / 64];
    for first in (0..count.min(ROUNDS)).step_by(S::f64s::LEN) {
        let x = S::f64s::from_slice(simd, &arguments[first..first + S::f64s::LEN]);
        let mut series = S::f64s::splat(simd, SERIES[0]);
        for &coefficient in &SERIES[1..] {
            series = series * x + coefficient;
        }
        let rest = x * x * series;
        let (low, high) = (x + (rest - DOUBT) + 1.0, x + (rest + DOUBT) + 1.0);
        low.store_slice(&mut results[first..first + S::f64s::LEN]);
        unsure[first / 64] |= (!(low.simd_eq(high) & x.abs().simd_lt(LARGEST))).to_bitmask() << (first % 64);
    }
    for (first, bits) in (0..).step_by(64).zip(unsure) {
        set_bits(bits).for_each(|bit| results[first + bit] = arguments[first + bit].exp());
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_gives_the_bits_of_the_system() {
        let (mut rng, mut results) = (rand_pcg::Pcg64::seed_from_u64(1), [0.0; ROUNDS]);
        for size in [1.0, 0.0079, 0.003, 0.001, 1e-9, 1e-16, 0.0].repeat(30_000) {
            let arguments = [(); ROUNDS].map(|()| size * rng.gen_range(-1.0..1.0));
            dispatch!(Level::new(), simd => system_exp(simd, &arguments, ROUNDS, &mut results));
            assert_eq!(results, arguments.map(f64::exp), "of {arguments:?}");
        }
    }
}

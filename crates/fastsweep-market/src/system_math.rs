//! Tells apart C libraries whose `exp` or `ln` give different bits, and so different markets.
//!
//! Even one glibc has two `exp`s, with and without fused multiply-add. They differ on a few price moves in a million,
//! so simulating a seed rarely shows it. The probe asks only for results that lie almost halfway between two doubles,
//! where any change of method shows.

use std::hint::black_box;
use std::sync::LazyLock;

/// That of glibc 2.28 and later on x86-64 with FMA, which made the golden answers.
const OFFICIAL_FINGERPRINT: u64 = 0x1482_10e5_71b8_44d9;
const SAMPLES: u64 = 4_096;

static FINGERPRINT: LazyLock<u64> = LazyLock::new(|| fingerprint(|x| black_box(x).exp(), |x| black_box(x).ln()));

/// A hash of this process's `exp` and `ln`. Results from processes with different values must not be mixed.
pub fn math_fingerprint() -> u64 {
    *FINGERPRINT
}

/// Whether this process's `exp` and `ln` give the bits of the official engine on Linux with glibc.
pub fn has_official_math() -> bool {
    math_fingerprint() == OFFICIAL_FINGERPRINT
}

fn fingerprint(exp: impl Fn(f64) -> f64, ln: impl Fn(f64) -> f64) -> u64 {
    let results = (0..SAMPLES).flat_map(|sample| {
        // An odd number below 2^46, which puts the price moves below 1%.
        let odd = (sample.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 18 | 1) as f64;
        // Doubles are `EPSILON` apart above one, and half of that below it.
        let rise = libm::log1p(odd * f64::EPSILON / 2.0);
        let fall = libm::log1p(-odd * f64::EPSILON / 4.0);
        let retail_size = 19.0 + 2.0 * odd / (1_u64 << 46) as f64;
        [exp(rise), exp(fall), ln(retail_size)]
    });
    results.fold(0, |hash: u64, result| (hash.rotate_left(5) ^ result.to_bits()).wrapping_mul(0x517c_c1b7_2722_0a95))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_exp_or_ln_changes_the_fingerprint() {
        assert_eq!(math_fingerprint(), OFFICIAL_FINGERPRINT);
        assert_ne!(fingerprint(libm::exp, f64::ln), math_fingerprint());
        assert_ne!(fingerprint(f64::exp, libm::log), math_fingerprint());
    }
}

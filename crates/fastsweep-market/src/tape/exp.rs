//! The libm crate's `exp` on vectors, which that crate does not offer. A test holds the two to the same bits.

use std::f64::consts::LOG2_E;

use fearless_simd::{Bytes, Select, Simd, SimdBase, SimdFloat, f64x8, u64x8};

/// ln 2 in two parts. The first is short, so that its multiples are exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
/// The coefficients of the approximation, highest power first.
const SERIES: [u64; 5] =
    [0x3e66_3769_72be_a4d0, 0xbebb_bd41_c5d2_6bf1, 0x3f11_566a_af25_de2c, 0xbf66_c16c_16be_bd93, 0x3fc5_5555_5555_553e];
/// Where the library changes method: near 2^-28, ln 2 / 2 and 3 ln 2 / 2.
const BORDERS: [u64; 3] = [0x3e30_0001 << 32, 0x3fd6_2e43 << 32, 0x3ff0_a2b2 << 32];
/// Added to a small whole number, this leaves it in the low bits, biased as an exponent is.
const EXPONENT_MAKER: f64 = ((1_u64 << 52) + 1023) as f64;

/// For arguments from -700 to 700. The limits on the market's settings keep well within that.
///
/// It is one long chain, so it takes eight at once. With narrower registers that gives the processor independent work.
#[inline(always)]
pub(super) fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let splat = |value| f64x8::splat(x.simd, value);
    let (size, [tiny, small, medium]) = (x.abs(), BORDERS.map(f64::from_bits));
    let doublings = size.simd_lt(medium).select(splat(1.0), (size * LOG2_E + 0.5).trunc());
    let doublings = size.simd_lt(small).select(splat(0.0), doublings.copysign(x));

    let (high, low) = (x - doublings * LN_2_HIGH, doublings * LN_2_LOW);
    let rest = high - low;
    let (square, mut series) = (rest * rest, splat(f64::from_bits(SERIES[0])));
    for &coefficient in &SERIES[1..] {
        series = series * square + f64::from_bits(coefficient);
    }
    let shape = rest - square * series;
    let unscaled = (rest * shape / (splat(2.0) - shape) - low + high) + 1.0;
    let scale = ((doublings + EXPONENT_MAKER).bitcast::<u64x8<S>>() << 52).bitcast::<f64x8<S>>();
    size.simd_lt(tiny).select(x + 1.0, unscaled * scale)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::{Rng, SeedableRng};

    use super::*;

    fn on_vector<S: Simd>(simd: S, x: f64) -> f64 {
        exp::<S>(f64x8::splat(simd, x))[0]
    }

    #[test]
    fn it_gives_the_bits_of_libm() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
        let random: Vec<f64> = (0..1_000_000).map(|n| rng.r#gen::<f64>() * [700.0, 8.0, 1.5, 1e-8][n % 4]).collect();
        let halves = (0..1000).map(|n| ((f64::from(n) + 0.5) / LOG2_E).to_bits());
        let borders = BORDERS.into_iter().chain(halves).flat_map(|bits| bits - 50..bits + 50).map(f64::from_bits);
        for x in random.into_iter().chain(borders).chain([0.0]).flat_map(|x| [x, -x]) {
            assert_eq!(dispatch!(Level::new(), simd => on_vector(simd, x)), libm::exp(x), "exp({x:e})");
        }
    }
}

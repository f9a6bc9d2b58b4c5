//! The three numbers that make one seed's market differ from another's.

use rand::Rng;
use rand_pcg::Pcg64;

use crate::MarketConfig;

/// What a seed draws before its first step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Draws {
    pub retail_size: f64,
    pub retail_rate: f64,
    pub volatility: f64,
}

impl Draws {
    pub fn new(config: &MarketConfig, seed: u64) -> Self {
        let mut rng = numpy_default_rng(seed);
        // A fixed value is not drawn, so the later ones move up the stream.
        let mut draw =
            |fixed: Option<f64>, low: f64, high: f64| fixed.unwrap_or_else(|| low + (high - low) * rng.r#gen::<f64>());
        Self {
            retail_size: draw(config.retail_size, 19.0, 21.0),
            retail_rate: draw(config.retail_rate, 0.6, 1.0),
            volatility: draw(config.volatility, 0.000882, 0.001008),
        }
    }
}

/// The generator of NumPy's `default_rng(seed)`: PCG64, started from NumPy's seed sequence.
fn numpy_default_rng(seed: u64) -> Pcg64 {
    let mut hash = running_hash(0x43b0_d7e5, 0x931e_8875);
    let mut pool = [seed as u32, (seed >> 32) as u32, 0, 0].map(&mut hash);
    for source in 0..pool.len() {
        for target in (0..pool.len()).filter(|&target| target != source) {
            let mixed =
                pool[target].wrapping_mul(0xca01_f9dd).wrapping_sub(hash(pool[source]).wrapping_mul(0x4973_f715));
            pool[target] = mixed ^ (mixed >> 16);
        }
    }
    let mut hash = running_hash(0x8b51_f9dd, 0x58f3_8ded);
    let mut next = || {
        let [a, b, c, d] = pool.map(&mut hash).map(u128::from);
        (b << 32 | a) << 64 | d << 32 | c
    };
    Pcg64::new(next(), next())
}

fn running_hash(mut constant: u32, multiplier: u32) -> impl FnMut(u32) -> u32 {
    move |word| {
        let salted = word ^ constant;
        constant = constant.wrapping_mul(multiplier);
        let product = salted.wrapping_mul(constant);
        product ^ (product >> 16)
    }
}

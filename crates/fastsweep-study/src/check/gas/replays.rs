//! What replays on revm say about the calls that were not replayed.
//!
//! The estimate for a call's slots is sure. That for its computing is several times too high, by a ratio that depends
//! on the path through the code.

use fastsweep_evm::Receipt;
use fastsweep_jit::{BANDS, Estimate, GAS_LIMIT, HeavyCalls};

/// A call may cost this much more, for its estimate, than the worst that was replayed.
const MARGIN: f64 = 0.1;
/// Beyond so many replays in a call's own band, the margin over their worst falls with the root of their number.
/// A fixed one would send most calls of a strategy that is near the limit to revm.
const FEW_CALLS: f64 = 32.0;

#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    calls: u64,
    /// The highest ratio of a call's real gas for computing to its estimate.
    ratio: f64,
}

impl Sample {
    fn add(&mut self, other: Self) {
        *self = Self { calls: self.calls + other.calls, ratio: self.ratio.max(other.ratio) };
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Replays {
    pub peak_gas: u64,
    all: Sample,
    by_band: Box<[Sample; BANDS]>,
}

impl Default for Replays {
    fn default() -> Self {
        Self { peak_gas: 0, all: Sample::default(), by_band: Box::new([Sample::default(); BANDS]) }
    }
}

impl Replays {
    pub fn note(&mut self, estimate: Estimate, receipt: &Receipt) {
        let one = Sample { calls: 1, ratio: receipt.gas_for_computing as f64 / estimate.compute as f64 };
        self.all.add(one);
        self.by_band[estimate.band()].add(one);
        self.peak_gas = self.peak_gas.max(receipt.gas_needed);
    }

    pub fn add(&mut self, other: &Self) {
        self.all.add(other.all);
        self.by_band.iter_mut().zip(&*other.by_band).for_each(|(own, &other)| own.add(other));
        self.peak_gas = self.peak_gas.max(other.peak_gas);
    }

    /// The most gas that a call is taken to need.
    fn most_gas(&self, estimate: Estimate) -> f64 {
        let Sample { calls, ratio } = self.by_band[estimate.band()];
        estimate.scaled(match calls as f64 {
            _ if self.all.calls == 0 => 1.0,
            ..FEW_CALLS => self.all.ratio * (1.0 + MARGIN),
            calls => ratio * (1.0 + MARGIN * (FEW_CALLS / calls).sqrt()),
        })
    }

    /// The most gas that any of these calls is taken to need.
    pub fn most_gas_among(&self, heavy: &HeavyCalls) -> u64 {
        heavy.ceilings().map(|ceiling| self.most_gas(ceiling)).fold(0.0, f64::max).ceil() as u64
    }

    pub fn clears_call(&self, estimate: Estimate) -> bool {
        self.most_gas(estimate) <= GAS_LIMIT as f64
    }

    /// Whether these calls, of the same code or of code very like it, can be taken to fit the limit.
    pub fn clears(&self, heavy: &HeavyCalls) -> bool {
        self.most_gas_among(heavy) <= GAS_LIMIT
    }
}

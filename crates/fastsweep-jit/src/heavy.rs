//! A short summary of the calls whose upper bound leaves doubt.

use serde::{Deserialize, Serialize};

use crate::{BANDS, Estimate, SAFE_GAS};

/// The calls with estimates above [`SAFE_GAS`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeavyCalls {
    /// The estimates that no other exceeds in both parts: whatever computing really costs, the heaviest is among them.
    peaks: Vec<Estimate>,
    /// A bit for each [band](Estimate::band) that has a call.
    bands: [u64; BANDS / 64],
}

impl HeavyCalls {
    #[inline]
    pub fn note(&mut self, estimate: Estimate) {
        if estimate.upper_bound() <= SAFE_GAS {
            return;
        }
        self.bands[estimate.band() / 64] |= 1 << (estimate.band() % 64);
        let covers = |a: &Estimate, b: &Estimate| a.storage >= b.storage && a.compute >= b.compute;
        if !self.peaks.iter().any(|known| covers(known, &estimate)) {
            self.peaks.retain(|known| !covers(&estimate, known));
            self.peaks.push(estimate);
        }
    }

    pub fn add(&mut self, other: &Self) {
        other.peaks.iter().for_each(|&estimate| self.note(estimate));
        self.bands.iter_mut().zip(other.bands).for_each(|(own, other)| *own |= other);
    }

    pub fn is_empty(&self) -> bool {
        self.peaks.is_empty()
    }

    /// The highest of their upper bounds.
    pub fn upper_bound(&self) -> u64 {
        self.peaks.iter().map(|peak| peak.upper_bound()).max().unwrap_or_default()
    }

    /// For every call, one of these is in its band and is at least as high in both parts.
    pub fn ceilings(&self) -> impl Iterator<Item = Estimate> {
        let bands = (0..BANDS).filter(|band| self.bands[band / 64] >> (band % 64) & 1 == 1);
        bands.flat_map(|band| {
            self.peaks.iter().filter(move |peak| peak.band() >= band).map(move |peak| peak.within(band))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_heavy_call_has_a_ceiling(calls in prop::collection::vec((0..300_000_u64, 0..1_u64 << 25, 0..12), 1..40)) {
            let calls = calls.iter().map(|&(storage, compute, shift)| Estimate { storage, compute: compute >> shift });
            let (mut heavy, mut halves) = (HeavyCalls::default(), [HeavyCalls::default(), HeavyCalls::default()]);
            calls.clone().enumerate().for_each(|(index, call)| halves[index % 2].note(call));
            halves.iter().for_each(|half| heavy.add(half));
            for call in calls.filter(|call| call.upper_bound() > SAFE_GAS) {
                let mut in_band = heavy.ceilings().filter(|ceiling| ceiling.band() == call.band());
                prop_assert!(in_band.any(|ceiling| ceiling.storage >= call.storage && ceiling.compute >= call.compute));
            }
        }
    }
}

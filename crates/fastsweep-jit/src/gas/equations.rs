//! Prices for edges, as a random solution modulo 2^64 of the equations that replays give.
//!
//! The real prices are one solution too. So the sum over a path differs from its real gas by a random element of a
//! subgroup: by zero if the equations determine that path, and otherwise by less than 2^19 with a chance of at most
//! 2^-44. A sum that could be a call's gas is therefore its gas, and one addition per edge both prices and tests a path.

use std::num::Wrapping;
use std::sync::Arc;

use rand::RngCore;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::path::Term;

/// The highest sum that is taken for real gas.
const MOST_PLAUSIBLE: u64 = 1 << 18;

type Residue = Wrapping<u64>;

/// A change of prices, by edge, that leaves every equation true.
type Freedom = FxHashMap<u32, Residue>;

/// An equation that no prices can meet together with the earlier ones.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Contradiction;

pub(super) struct Equations {
    prices: Vec<u64>,
    /// A copy of the prices for compiled code, until they change.
    snapshot: Option<Arc<[u64]>>,
    /// Whether an equation has each edge.
    is_used: Vec<bool>,
    /// Their combinations lead to all other solutions, for the edges in use.
    freedoms: Vec<Freedom>,
    random: Pcg64Mcg,
}

impl Default for Equations {
    fn default() -> Self {
        let random = Pcg64Mcg::new(0x5eed);
        Self { prices: Vec::new(), snapshot: None, is_used: Vec::new(), freedoms: Vec::new(), random }
    }
}

impl Equations {
    /// The prices of at least this many edges.
    pub fn table(&mut self, edges: usize) -> Arc<[u64]> {
        self.extend_to(edges);
        self.snapshot.get_or_insert_with(|| self.prices[..].into()).clone()
    }

    /// The gas of these edges, if the equations determine it and it is not far above the limit.
    pub fn gas(&mut self, terms: impl IntoIterator<Item = Term>) -> Option<u64> {
        Some(self.sum(terms).0).filter(|&sum| sum <= MOST_PLAUSIBLE)
    }

    /// Takes in that these edges cost this much together.
    pub fn learn(&mut self, terms: &[Term], gas: u64) -> Result<(), Contradiction> {
        let error = Wrapping(gas) - self.sum(terms.iter().copied());
        let mut counts = vec![Wrapping(0); self.prices.len()];
        for &(edge, times) in terms {
            counts[edge as usize] += times;
            if !std::mem::replace(&mut self.is_used[edge as usize], true) {
                self.freedoms.push(Freedom::from_iter([(edge, Wrapping(1))]));
            }
        }
        let effect = |freedom: &Freedom| freedom.iter().map(|(&edge, change)| counts[edge as usize] * change).sum();
        let effects: Vec<Residue> = self.freedoms.iter().map(effect).collect();

        // The effect with the fewest factors of two divides all the others. A short freedom keeps the others short.
        let effective = (0..effects.len()).filter(|&index| effects[index].0 != 0);
        let pivot = effective.min_by_key(|&index| (effects[index].0.trailing_zeros(), self.freedoms[index].len()));
        let Some(pivot) = pivot else { return if error.0 == 0 { Ok(()) } else { Err(Contradiction) } };
        let twos = effects[pivot].0.trailing_zeros();
        if error.0.trailing_zeros() < twos {
            return Err(Contradiction);
        }
        let inverse = inverse_of_odd(effects[pivot] >> twos as usize);
        let over_pivot = |amount: Residue| (amount >> twos as usize) * inverse;

        let spent = self.freedoms[pivot].clone();
        for (&edge, change) in &spent {
            let price = &mut self.prices[edge as usize];
            *price = price.wrapping_add((change * over_pivot(error)).0);
        }
        for (freedom, &effect) in self.freedoms.iter_mut().zip(&effects).filter(|(_, effect)| effect.0 != 0) {
            add_multiple(freedom, &spent, -over_pivot(effect));
        }
        // An even effect vanishes in some multiple, which stays free.
        self.freedoms[pivot].clear();
        add_multiple(&mut self.freedoms[pivot], &spent, Wrapping(1_u64.unbounded_shl(u64::BITS - twos)));
        self.freedoms.retain(|freedom| !freedom.is_empty());
        self.snapshot = None;
        Ok(())
    }

    fn sum(&mut self, terms: impl IntoIterator<Item = Term>) -> Residue {
        let amounts = terms.into_iter().map(|(edge, times)| {
            self.extend_to(edge as usize + 1);
            Wrapping(self.prices[edge as usize]) * Wrapping(times)
        });
        amounts.sum()
    }

    fn extend_to(&mut self, edges: usize) {
        if edges > self.prices.len() {
            self.prices.resize_with(edges, || self.random.next_u64());
            self.is_used.resize(edges, false);
            self.snapshot = None;
        }
    }
}

fn add_multiple(freedom: &mut Freedom, other: &Freedom, factor: Residue) {
    for (&edge, change) in other {
        *freedom.entry(edge).or_default() += change * factor;
    }
    freedom.retain(|_, change| change.0 != 0);
}

/// Newton's method. An odd number is its own inverse in three bits, and each round doubles that.
fn inverse_of_odd(odd: Residue) -> Residue {
    (0..5).fold(odd, |inverse, _| inverse * (Wrapping(2) - odd * inverse))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_path_has_its_real_gas_or_none_and_few_have_none() {
        const EDGES: u32 = 60;
        for seed in 0..50 {
            let mut random = Pcg64Mcg::seed_from_u64(seed);
            let real: Vec<u64> = (0..EDGES).map(|_| random.gen_range(0..40)).collect();
            let mut equations = Equations::default();
            let mut replays = 0;
            for _ in 0..1_000 {
                // Even counts are what arithmetic modulo 2^64 finds hard.
                let term = |_| (random.gen_range(0..EDGES), random.gen_range(1..4) << random.gen_range(0..5));
                let terms: Vec<Term> = (0..1 + seed % 12).map(term).collect();
                let gas = terms.iter().map(|&(edge, times)| real[edge as usize] * times).sum();
                if equations.gas(terms.clone()).is_none() {
                    replays += 1;
                    assert_eq!(equations.learn(&terms, gas), Ok(()));
                }
                assert_eq!(equations.gas(terms), Some(gas));
            }
            assert!(replays <= 3 * EDGES, "{replays} replays");
        }
    }

    #[test]
    fn a_sum_of_known_paths_is_known_and_its_parts_are_not() {
        let mut equations = Equations::default();
        equations.learn(&[(0, 1), (1, 1)], 100).unwrap();
        equations.learn(&[(0, 1), (1, 1), (2, 3)], 130).unwrap();
        assert_eq!(equations.gas([(0, 1), (1, 1), (2, 50)]), Some(600));
        assert_eq!(equations.gas([(0, 1)]), None);
        assert_eq!(equations.learn(&[(2, 1)], 11), Err(Contradiction));
        assert_eq!(equations.learn(&[(3, 2)], 11), Err(Contradiction));
    }
}

//! Fresh seeds for each generation, in an order in which a few of them already make an average market.

use fastsweep_market::{Draws, MarketConfig};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::{Result, Seeds};

/// So many shuffled seeds are put in order among themselves.
const BLOCK: usize = 64;

pub(super) struct SeedSupply {
    market: MarketConfig,
    seeds: Vec<u64>,
    /// Since the last shuffle: how many have been used, and how many are in their final order.
    used: usize,
    ordered: usize,
}

impl SeedSupply {
    pub fn new(market: MarketConfig, seeds: &Seeds) -> Self {
        Self { market, seeds: seeds.to_vec(), used: seeds.count(), ordered: 0 }
    }

    pub fn count(&self) -> usize {
        self.seeds.len()
    }

    /// Seeds that have not been used since the supply last ran out.
    pub fn take(&mut self, count: usize, rng: &mut impl Rng) -> Result<Seeds> {
        let count = count.min(self.seeds.len());
        if self.used + count > self.seeds.len() {
            self.seeds.shuffle(rng);
            self.used = 0;
            self.ordered = 0;
        }
        self.used += count;
        while self.ordered < self.used {
            let end = (self.ordered + BLOCK).min(self.seeds.len());
            balance(&self.market, &mut self.seeds[self.ordered..end]);
            self.ordered = end;
        }
        Seeds::listed(&self.seeds[self.used - count..self.used])
    }
}

/// Follows each seed with the one whose draws best cancel those so far.
///
/// The best values differ between a busy market and a quiet one, so a generation that had only one kind would pull the
/// search aside. Every seed is still used, so the mean that is searched for stays the same.
fn balance(market: &MarketConfig, seeds: &mut [u64]) {
    let draws = |seed: u64| {
        let Draws { retail_size, retail_rate, volatility } = Draws::new(market, seed);
        [retail_size, retail_rate, volatility * volatility]
    };
    let mut all: Vec<_> = seeds.iter().map(|&seed| (seed, draws(seed))).collect();
    for draw in 0..3 {
        let mean = crate::stats::mean(all.iter().map(|(_, draws)| draws[draw])).max(f64::MIN_POSITIVE);
        all.iter_mut().for_each(|(_, draws)| draws[draw] = draws[draw] / mean - 1.0);
    }
    let mut sum = [0.0; 3];
    for position in 0..all.len() {
        if position % 2 == 1 {
            let imbalance = |other: usize| sum.iter().zip(all[other].1).map(|(a, b)| (a + b) * (a + b)).sum::<f64>();
            let partner = (position..all.len()).min_by(|&a, &b| imbalance(a).total_cmp(&imbalance(b)));
            all.swap(position, partner.unwrap_or(position));
        }
        sum.iter_mut().zip(all[position].1).for_each(|(sum, draw)| *sum += draw);
        seeds[position] = all[position].0;
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn each_seed_is_used_once_and_pairs_are_near_the_average_market() {
        let market = MarketConfig::default();
        let mut supply = SeedSupply::new(market, &Seeds::first(640).unwrap());
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        let pairs: Vec<_> = (0..320).map(|_| supply.take(2, &mut rng).unwrap().to_vec()).collect();
        let mut all = pairs.concat();
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(0..640));

        let offset =
            |pair: &Vec<u64>| pair.iter().map(|&seed| Draws::new(&market, seed).retail_rate - 0.8).sum::<f64>();
        // At random it is 0.13.
        assert!(crate::stats::mean(pairs.iter().map(|pair| offset(pair).abs())) < 0.07);
    }
}

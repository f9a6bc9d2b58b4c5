//! Remembers the seeds on which candidates lost far more than they usually do.
//!
//! A generation on a few seeds seldom meets such a seed, and when it does, a ranking gives the loss no more weight than
//! a small one. So the search would walk into a gain of 0.1 that costs 50 on one seed in a hundred. Instead, each such
//! seed is tried again in later generations, and counts there as one of all the seeds that the search has met.

use std::collections::VecDeque;

/// The usual loss is the median of so many seeds, and is not known from fewer than the least.
const RECENT_SEEDS: usize = 64;
const LEAST_RECENT_SEEDS: usize = 8;
/// A rare loss is so many times the usual one.
const RARE: f64 = 8.0;
/// A seed is forgotten if its loss, shared among all seeds, is below this share of the usual one.
const NEGLIGIBLE: f64 = 0.02;
/// It is also forgotten after so many visits in a row on which no candidate lost much.
const MOST_QUIET_VISITS: u32 = 8;
const MOST_REMEMBERED: usize = 64;
/// A failed call is rare if none has failed on so many seeds before it. The search sees common ones by itself.
const RARE_FAILURE_SEEDS: usize = 8;

struct HardSeed {
    seed: u64,
    loss: f64,
    quiet_visits: u32,
}

#[derive(Default)]
pub(super) struct RareLosses {
    recent: VecDeque<f64>,
    seeds_met: usize,
    seeds_met_at_last_failure: usize,
    /// The next to be visited is first.
    remembered: VecDeque<HardSeed>,
}

/// How far the worst tenth of the candidates is behind the best quarter, or behind the start if that is better.
fn loss(mut edges: Vec<f64>, start: Option<f64>) -> Option<f64> {
    edges.sort_by(f64::total_cmp);
    let good = edges.get(edges.len() * 3 / 4)?.max(start.unwrap_or(f64::MIN));
    Some(good - edges[edges.len() / 10])
}

impl RareLosses {
    fn usual_loss(&self) -> Option<f64> {
        let mut recent = Vec::from(self.recent.clone());
        recent.sort_by(f64::total_cmp);
        recent.get(recent.len() / 2).copied().filter(|_| recent.len() >= LEAST_RECENT_SEEDS)
    }

    /// Takes the edges of a generation's candidates on one fresh seed, and the start's.
    pub fn observe(&mut self, seed: u64, edges: Vec<f64>, start: Option<f64>) {
        let Some(loss) = loss(edges, start) else { return };
        self.seeds_met += 1;
        if self.usual_loss().is_some_and(|usual| usual > 0.0 && loss > RARE * usual) {
            self.remember(seed, loss);
        }
        self.recent.push_back(loss);
        if self.recent.len() > RECENT_SEEDS {
            self.recent.pop_front();
        }
    }

    /// Takes a fresh seed on which a candidate's call has failed. That would cost the winner all of its gain.
    pub fn observe_failure(&mut self, seed: u64) {
        if self.seeds_met >= self.seeds_met_at_last_failure + RARE_FAILURE_SEEDS {
            self.remember(seed, f64::INFINITY);
        }
        self.seeds_met_at_last_failure = self.seeds_met;
    }

    fn remember(&mut self, seed: u64, loss: f64) {
        if self.remembered.len() < MOST_REMEMBERED && self.remembered.iter().all(|own| own.seed != seed) {
            self.remembered.push_back(HardSeed { seed, loss, quiet_visits: 0 });
        }
    }

    /// The seeds to visit beside so many fresh ones, and the weight that each has beside the mean of those.
    pub fn due(&mut self, fresh_seeds: usize) -> (Vec<u64>, f64) {
        let least_loss = NEGLIGIBLE * self.usual_loss().unwrap_or_default() * self.seeds_met as f64;
        self.remembered.retain(|own| own.loss >= least_loss && own.quiet_visits < MOST_QUIET_VISITS);
        let count = fresh_seeds.div_ceil(4).min(self.remembered.len());
        let seeds = self.remembered.iter().take(count).map(|own| own.seed).collect();
        let weight = self.remembered.len() as f64 / (count * self.seeds_met).max(1) as f64;
        self.remembered.rotate_left(count);
        (seeds, weight)
    }

    /// Like [`Self::observe`], for a seed that was due.
    pub fn revisit(&mut self, seed: u64, edges: Vec<f64>, start: Option<f64>, has_failures: bool) {
        let least_loss = RARE / 2.0 * self.usual_loss().unwrap_or_default();
        let is_quiet = !has_failures && loss(edges, start).is_none_or(|loss| loss < least_loss);
        if let Some(own) = self.remembered.iter_mut().find(|own| own.seed == seed) {
            own.quiet_visits = if is_quiet { own.quiet_visits + 1 } else { 0 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_with_a_rare_loss_is_due_at_its_true_weight_until_it_has_long_been_quiet() {
        let usual = || vec![500.0, 501.0, 500.5, 499.0];
        let mut losses = RareLosses::default();
        (0..49).for_each(|seed| losses.observe(seed, usual(), Some(500.0)));
        assert!(losses.due(2).0.is_empty());
        // Every candidate loses alike, and only the start shows it.
        losses.observe(49, usual(), Some(560.0));
        for _ in 0..MOST_QUIET_VISITS {
            assert_eq!(losses.due(2), (vec![49], 1.0 / 50.0));
            losses.revisit(49, usual(), Some(500.0), false);
        }
        assert!(losses.due(2).0.is_empty());
    }
}

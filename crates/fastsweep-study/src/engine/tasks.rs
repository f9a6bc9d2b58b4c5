//! Lays simulations out over lanes, markets and threads.
//!
//! Strategies that share compiled code are called together, so each such family gets markets of its own. A seed's tape
//! is made once for all the markets of a task.

use fastsweep_market::{Draws, LANES};

use super::prepare::Prepared;
use super::simulator::Simulator;

/// Fewer would leave the market's vectors part empty.
const LEAST_STRATEGIES_IN_LANES: usize = 8;
/// About a third of so many simulations are called in a turn, which fills a column. More would not stay in the cache.
const SIMULATIONS_PER_COHORT: usize = 128;

/// A strategy and a seed, by their indices.
#[derive(Clone, Copy)]
pub(crate) struct Pairing {
    pub strategy: usize,
    pub seed: usize,
}

/// The seeds of a feed.
pub(super) enum Tapes {
    /// One seed in every lane. The market is faster so, as its lanes skip work together.
    Shared(usize),
    PerLane(Vec<usize>),
}

/// One market: which of the task's feeds it plays, and what is in each of its lanes.
pub(super) struct Lanes {
    pub feed: usize,
    pub pairings: Vec<Pairing>,
}

/// Markets whose strategies are of one family, or all have constant fees.
pub(super) type Cohort = Vec<Lanes>;

/// What one thread does at a time.
pub(super) enum Task {
    Native { feeds: Vec<Tapes>, cohorts: Vec<Cohort> },
    OnEvm(Pairing),
}

/// The native strategies by family. Those with constant fees need no code, and count as one.
fn families(strategies: &[&Prepared]) -> Vec<Vec<usize>> {
    let mut families: Vec<Vec<usize>> = Vec::new();
    for (index, own) in strategies.iter().enumerate().filter_map(|(index, it)| Some((index, it.native()?))) {
        let is_kin = |family: &&mut Vec<usize>| {
            let first = strategies[family[0]].native().expect("a family is native");
            first.is_constant == own.is_constant && (own.is_constant || first.strategy.shares_code(&own.strategy))
        };
        match families.iter_mut().find(is_kin) {
            Some(family) => family.push(index),
            None => families.push(vec![index]),
        }
    }
    families
}

pub(super) fn plan(simulator: &Simulator, strategies: &[&Prepared], seeds: &[u64]) -> Vec<Task> {
    let threads = simulator.pool.current_num_threads();
    // Lanes with like order rates have tapes of like length.
    let mut order: Vec<usize> = (0..seeds.len()).collect();
    for near in order.chunks_mut(16 * LANES) {
        near.sort_by_cached_key(|&seed| Draws::new(&simulator.market, seeds[seed]).retail_rate.to_bits());
    }

    let (large, small): (Vec<_>, Vec<_>) =
        families(strategies).into_iter().partition(|family| family.len() >= LEAST_STRATEGIES_IN_LANES);
    let mut tasks = with_seeds_in_lanes(&small, &order, threads);
    for family in &large {
        tasks.extend(with_strategies_in_lanes(family, &order, threads));
    }
    for strategy in (0..strategies.len()).filter(|&index| strategies[index].native().is_none()) {
        tasks.extend(order.iter().map(|&seed| Task::OnEvm(Pairing { strategy, seed })));
    }
    tasks
}

/// The size of equal parts of at most `most`, whose number keeps all threads busy to the end.
fn part_size(total: usize, most: usize, threads: usize) -> usize {
    total.div_ceil(total.div_ceil(most).next_multiple_of(threads).max(1)).max(1)
}

fn with_strategies_in_lanes(family: &[usize], seeds: &[usize], threads: usize) -> Vec<Task> {
    let seeds_each = part_size(seeds.len(), SIMULATIONS_PER_COHORT.div_ceil(family.len()), threads);
    let strategies_each = part_size(family.len(), 2 * SIMULATIONS_PER_COHORT, threads.div_ceil(seeds.len().max(1)));
    let task = |seeds: &[usize], strategies: &[usize]| {
        let markets = seeds.iter().enumerate().flat_map(|(feed, &seed)| {
            let lanes =
                move |strategies: &[usize]| strategies.iter().map(|&strategy| Pairing { strategy, seed }).collect();
            strategies.chunks(LANES).map(move |strategies| Lanes { feed, pairings: lanes(strategies) })
        });
        Task::Native { feeds: seeds.iter().copied().map(Tapes::Shared).collect(), cohorts: vec![markets.collect()] }
    };
    let tasks_of =
        |seeds| family.chunks(strategies_each.next_multiple_of(8)).map(move |strategies| task(seeds, strategies));
    seeds.chunks(seeds_each).flat_map(tasks_of).collect()
}

fn with_seeds_in_lanes(families: &[Vec<usize>], seeds: &[usize], threads: usize) -> Vec<Task> {
    // As many families share the tapes as leaves each thread several tasks.
    let sharing_threads = threads.div_ceil(families.len().div_ceil(2).max(1));
    let seeds_each = part_size(seeds.len(), SIMULATIONS_PER_COHORT, sharing_threads).next_multiple_of(8);
    let parts = (8 * threads).div_ceil(seeds.len().div_ceil(seeds_each).max(1));
    let families_each = families.len().div_ceil(parts).max(2);

    let task = |seeds: &[usize], families: &[Vec<usize>]| {
        let markets_of = |&strategy: &usize| {
            let lanes = move |seeds: &[usize]| seeds.iter().map(|&seed| Pairing { strategy, seed }).collect();
            seeds.chunks(LANES).enumerate().map(move |(feed, seeds)| Lanes { feed, pairings: lanes(seeds) })
        };
        let cohorts_of = |family: &Vec<usize>| {
            let together = family.chunks((SIMULATIONS_PER_COHORT / seeds.len()).max(1));
            together.map(|strategies| strategies.iter().flat_map(markets_of).collect()).collect::<Vec<Cohort>>()
        };
        let feeds = seeds.chunks(LANES).map(|seeds| Tapes::PerLane(seeds.to_vec())).collect();
        Task::Native { feeds, cohorts: families.iter().flat_map(cohorts_of).collect() }
    };
    let tasks_of = |seeds| families.chunks(families_each).map(move |families| task(seeds, families));
    seeds.chunks(seeds_each).flat_map(tasks_of).collect()
}

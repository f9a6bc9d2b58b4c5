//! The search by CMA-ES: its first steps, its bounds, and how many seeds a generation gets.

use super::cma::Cma;
use super::generations::{Allowance, Search, Standings, Stopped, mean};
use super::space::Point;
use crate::Result;

/// The widest first step, as a share of a range.
const FIRST_SPREAD: f64 = 0.15;
/// Much wider, and the fold would make every step a blind one.
const MOST_SPREAD: f64 = 0.3;
/// The first steps are tried and corrected so many times, on so many seeds.
const PROBES: u64 = 2;
const PROBE_SEEDS: usize = 4;
/// However well a strategy is tuned, a first step along one axis may cost this much edge.
const LEAST_STEP_COST: f64 = 0.03;
/// Times the usual population. More candidates average the noise as more seeds would, and explore too.
const POPULATION_FACTOR: f64 = 2.0;
/// The share of a generation's ranking that is to be signal, and not noise.
const RELIABILITY: f64 = 0.62;
const LEAST_SEEDS: f64 = 2.0;
const MOST_SEEDS: f64 = 1_024.0;
/// A generation with this many seeds looks at half of them first.
const LEAST_RACED_SEEDS: usize = 16;
/// The least spread along an axis, in steps between its values: less would never try a neighbour.
const LEAST_SPREAD_IN_STEPS: f64 = 0.25;
/// A search has converged when its candidates' edges have stayed this close for so many generations.
const FLAT: (f64, usize) = (0.002, 10);
/// Within this of an end, a range is bent so that the end is reached with zero slope.
const BEND: f64 = 0.05;

/// Folds the real line onto 0..1, smoothly, so that an optimum at an end is an ordinary one.
fn fold(x: f64) -> f64 {
    let period = 2.0 * (1.0 + 2.0 * BEND);
    let along = (x + BEND).rem_euclid(period);
    match along.min(period - along) - BEND {
        low if low < BEND => (low + BEND) * (low + BEND) / (4.0 * BEND),
        high if high > 1.0 - BEND => 1.0 - (1.0 + BEND - high) * (1.0 + BEND - high) / (4.0 * BEND),
        middle => middle,
    }
}

fn unfold(coordinate: f64) -> f64 {
    match coordinate {
        low if low < BEND => (4.0 * BEND * low).sqrt() - BEND,
        high if high > 1.0 - BEND => 1.0 + BEND - (4.0 * BEND * (1.0 - high)).sqrt(),
        middle => middle,
    }
}

fn folded(point: &[f64]) -> Point {
    point.iter().copied().map(fold).collect()
}

/// First steps that each cost about as much edge as a step towards the optimum could gain.
///
/// A strategy that is tuned already would be thrown far off by wide steps, and a rough one held back by narrow ones.
fn first_spreads(search: &mut Search, center: &[f64]) -> Result<Vec<f64>> {
    let mut spreads = vec![FIRST_SPREAD; center.len()];
    let cost = ((2 * center.len() + 1) * PROBE_SEEDS) as u64;
    for _ in 0..PROBES.min(search.budget / 20 / cost) {
        let moved = |axis: usize, sign: f64| {
            let mut point = center.to_vec();
            point[axis] += sign * spreads[axis];
            folded(&point)
        };
        let points: Vec<_> =
            (0..center.len()).flat_map(|axis| [moved(axis, -1.0), moved(axis, 1.0)]).chain([folded(center)]).collect();
        let scores = search.probe(&points, PROBE_SEEDS)?;
        let Some(here) = scores[2 * center.len()] else { break };
        let (sides, _) = scores.as_chunks::<2>();
        let gain = |sides: &[Option<f64>; 2]| sides.iter().flatten().map(|score| score - here).fold(0.0, f64::max);
        let affordable = (sides.iter().map(gain).sum::<f64>() / center.len() as f64).max(LEAST_STEP_COST);
        for (spread, sides) in spreads.iter_mut().zip(sides) {
            let factor = match *sides {
                [Some(below), Some(above)] => (affordable / (here - (below + above) / 2.0).abs()).sqrt(),
                _ => 0.5,
            };
            *spread = (*spread * factor.clamp(0.2, 2.0)).min(FIRST_SPREAD);
        }
    }
    Ok(spreads)
}

/// How well the seeds that all candidates got would rank them, from 0 to 1, if there were `seeds` of them.
///
/// It is the rank correlation of two halves of those seeds, scaled by the Spearman-Brown formula.
fn reliability(standings: &Standings, shared: usize, seeds: usize) -> Option<f64> {
    let scored: Vec<_> = standings.edges.iter().filter(|edges| !edges.is_empty()).collect();
    let [first, second] = [0..shared / 2, shared / 2..shared].map(|half| {
        let means: Vec<_> = scored.iter().map(|edges| mean(&edges[half.clone()])).collect();
        means.iter().map(|own| means.iter().filter(|other| *other < own).count() as f64).collect::<Vec<_>>()
    });
    let count = scored.len() as f64;
    let squares: f64 = first.iter().zip(&second).map(|(a, b)| (a - b) * (a - b)).sum();
    let correlation = (1.0 - 6.0 * squares / (count * (count * count - 1.0))).max(0.0);
    let halves = 2.0 * seeds as f64 / shared as f64;
    (scored.len() > 3).then_some(halves * correlation / (1.0 + (halves - 1.0) * correlation))
}

/// Returns why it stopped, and the points that may be the best.
pub(super) fn run(search: &mut Search, is_diagonal: bool) -> Result<(Stopped, Vec<Point>)> {
    let center: Vec<_> = search.space.start().into_iter().map(unfold).collect();
    let population = (((4.0 + 3.0 * libm::log(center.len() as f64)) * POPULATION_FACTOR) as usize).next_multiple_of(4);
    let spreads = first_spreads(search, &center)?;
    let mut cma = Cma::new(center, spreads, population, is_diagonal);
    let mut seeds = LEAST_SEEDS;
    let mut flat_for = 0;
    let mut leader = None;
    // Each mean, with the simulations spent by then.
    let mut means = Vec::new();

    let stopped = loop {
        let count = (seeds.round() as usize).min(search.seed_count());
        let most_simulations = ((population + 1) * count) as u64;
        if let Some(stopped) =
            search.must_stop(most_simulations)?.or((flat_for >= FLAT.1).then_some(Stopped::Converged))
        {
            break stopped;
        }
        for (spread, grain) in cma.spread.iter_mut().zip(search.space.grain(&folded(cma.mean.as_slice()))) {
            *spread = spread.max(LEAST_SPREAD_IN_STEPS * grain).min(MOST_SPREAD);
        }
        let points: Vec<_> = cma.ask(&mut search.rng).iter().map(|point| folded(point)).collect();
        let first_seeds = if count >= LEAST_RACED_SEEDS { count.div_ceil(2) } else { count };
        let allowance = Allowance { first_seeds, most_seeds: count, most_simulations, places: population / 2 };
        let standings = search.race(&points, &allowance, cma.spread.mean())?;
        cma.tell(&standings.ranking);

        // More seeds when noise upsets the ranking, and fewer when it does not.
        let shortfall = reliability(&standings, first_seeds, count).map_or(0.0, |found| RELIABILITY - found);
        seeds = (seeds * libm::exp(shortfall / 2.0)).clamp(LEAST_SEEDS, MOST_SEEDS);
        let [best, middle] =
            [0, population / 2].map(|place| standings.edges[standings.ranking[place]].get(..first_seeds).map(mean));
        flat_for = if best.zip(middle).is_some_and(|(best, middle)| (best - middle).abs() < FLAT.0) {
            flat_for + 1
        } else {
            0
        };
        leader = best.map(|_| points[standings.ranking[0]].clone()).or(leader);
        means.push((search.spent, folded(cma.mean.as_slice())));
    };

    // The mean wanders with the noise, so its recent averages are usually better than its last place.
    let average_since = |share: f64| {
        let recent: Vec<_> = means.iter().filter(|(spent, _)| *spent as f64 >= share * search.spent as f64).collect();
        let axis_mean = |axis: usize| mean(&recent.iter().map(|(_, point)| point[axis]).collect::<Vec<_>>());
        (!recent.is_empty()).then(|| (0..cma.mean.len()).map(axis_mean).collect())
    };
    Ok((stopped, [1.0, 0.9, 0.7, 0.4].into_iter().filter_map(average_since).chain(leader).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_keeps_to_the_range_and_undoes_unfolding() {
        for step in 0..=1000 {
            let coordinate = f64::from(step) / 1000.0;
            assert!((fold(unfold(coordinate)) - coordinate).abs() < 1e-12);
            assert!((0.0..=1.0).contains(&fold(coordinate * 20.0 - 10.0)));
        }
    }
}

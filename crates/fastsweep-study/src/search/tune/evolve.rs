//! The search by CMA-ES: its first steps, its bounds, and how many seeds a generation gets.

use statrs::distribution::{ContinuousCDF, Normal};

use super::cma::Cma;
use super::generations::{Allowance, Outcome, Search, Standings, Stopped};
use super::scales::Scales;
use super::space::Point;
use crate::Result;
use crate::stats::mean;

/// The widest first step, as a share of a range.
const FIRST_SPREAD: f64 = 0.15;
/// Much wider, and the fold would make every step a blind one.
const MOST_SPREAD: f64 = 0.3;
/// The first steps are tried and corrected so many times, on so many seeds.
const PROBES: u64 = 2;
const PROBE_SEEDS: usize = 2;
/// They may take one part in so many of the budget.
const PROBE_SHARE: u64 = 8;
/// However well a strategy is tuned, a first step along one axis may cost this much edge.
const LEAST_STEP_COST: f64 = 0.03;
/// The share of the edge that the median of so many first candidates may lose.
const FIRST_LOSS: f64 = 0.02;
const TRIAL_POINTS: usize = 16;
const MOST_SHORTENINGS: usize = 4;
/// Times the usual population. More candidates average the noise as more seeds would, and explore too.
const POPULATION_FACTOR: f64 = 2.0;
/// The share of a generation's ranking that is to be signal, and not noise.
const RELIABILITY: f64 = 0.62;
const LEAST_SEEDS: f64 = 1.0;
/// One seed cannot show its own noise, so one generation in so many has at least two.
const MEASURING_PERIOD: usize = 4;
/// A candidate with a hex string of its own is compiled by itself, which costs about as much as so many simulations.
const LEAST_SEEDS_UNSHARED: f64 = 16.0;
const MOST_SEEDS: f64 = 1_024.0;
/// A generation with this many seeds looks at half of them first.
const LEAST_RACED_SEEDS: usize = 16;
/// The least spread along an axis, in steps between its values: less would never try a neighbour.
const LEAST_SPREAD_IN_STEPS: f64 = 0.25;
/// It is less where many axes are that narrow, so that a candidate has only so many such steps on average.
const FORCED_STEPS: f64 = 0.3;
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
/// An axis whose scale is known from an earlier search needs no probe.
fn first_spreads(search: &mut Search, center: &[f64], scales: &Scales) -> Result<Vec<f64>> {
    let known = search.space.spreads(scales);
    let mut spreads: Vec<_> = known.iter().map(|known| known.unwrap_or(FIRST_SPREAD).min(MOST_SPREAD)).collect();
    let axes: Vec<_> = (0..center.len()).filter(|&axis| known[axis].is_none()).collect();
    if axes.is_empty() {
        return Ok(spreads);
    }
    let cost = ((2 * axes.len() + 1) * PROBE_SEEDS) as u64;
    let probes = PROBES.min(search.budget / PROBE_SHARE / cost);
    // A search that goes on with a larger budget must start as it did before.
    for _ in 0..search.recall("probes", probes)? {
        let moved = |axis: usize, sign: f64| {
            let mut point = center.to_vec();
            point[axis] += sign * spreads[axis];
            folded(&point)
        };
        let points: Vec<_> =
            axes.iter().flat_map(|&axis| [moved(axis, -1.0), moved(axis, 1.0)]).chain([folded(center)]).collect();
        let scores = search.probe(&points, PROBE_SEEDS)?;
        let Some(here) = scores[2 * axes.len()] else { break };
        let (sides, _) = scores.as_chunks::<2>();
        let gain = |sides: &[Option<f64>; 2]| sides.iter().flatten().map(|score| score - here).fold(0.0, f64::max);
        let affordable = mean(sides.iter().map(gain)).max(LEAST_STEP_COST);
        for (&axis, sides) in axes.iter().zip(sides) {
            let factor = match *sides {
                [Some(below), Some(above)] => (affordable / (here - (below + above) / 2.0).abs()).sqrt(),
                _ => 0.5,
            };
            spreads[axis] = (spreads[axis] * factor.clamp(0.2, 2.0)).min(FIRST_SPREAD);
        }
    }
    shorten_together(search, center, &mut spreads, &axes)?;
    Ok(spreads)
}

/// Shortens the steps along these axes until a candidate, which takes all at once, loses only a small share of the edge.
///
/// Steps that are harmless one at a time can be ruinous together, as those of a net's layers are. A search that starts
/// so far off learns only to switch things off.
fn shorten_together(search: &mut Search, center: &[f64], spreads: &mut [f64], axes: &[usize]) -> Result<()> {
    for _ in 0..MOST_SHORTENINGS {
        let mut points = Cma::new(center.to_vec(), spreads.to_vec(), TRIAL_POINTS, true).ask(&mut search.rng);
        points.push(center.to_vec());
        let mut scores = search.probe(&points.iter().map(|point| folded(point)).collect::<Vec<_>>(), 1)?;
        let Some(here) = scores.pop().flatten() else { break };
        let mut losses: Vec<_> = scores.iter().map(|score| score.map_or(f64::INFINITY, |score| here - score)).collect();
        losses.sort_by(f64::total_cmp);
        let excess = losses[TRIAL_POINTS / 2] / (FIRST_LOSS * here.abs()).max(LEAST_STEP_COST);
        if excess <= 1.0 {
            break;
        }
        axes.iter().for_each(|&axis| spreads[axis] *= excess.sqrt().recip().clamp(0.4, 0.8));
    }
    Ok(())
}

/// Keeps each step within the fold, and long enough to reach the next value now and then.
fn bound_spreads(spreads: &mut [f64], grain: &[f64]) {
    let narrow = spreads.iter().zip(grain).filter(|&(spread, grain)| *spread <= LEAST_SPREAD_IN_STEPS * grain).count();
    let deviations = Normal::standard().inverse_cdf(1.0 - FORCED_STEPS / 2.0 / narrow.max(1) as f64);
    let least = (0.5 / deviations).min(LEAST_SPREAD_IN_STEPS);
    spreads.iter_mut().zip(grain).for_each(|(spread, grain)| *spread = spread.max(least * grain).min(MOST_SPREAD));
}

/// How well the seeds that all candidates got would rank them, from 0 to 1, if there were `seeds` of them.
///
/// It is the rank correlation of two halves of those seeds, scaled by the Spearman-Brown formula.
fn reliability(standings: &Standings, shared: usize, seeds: usize) -> Option<f64> {
    let scored: Vec<_> = standings.edges.iter().filter(|edges| !edges.is_empty()).collect();
    let [first, second] = [0..shared / 2, shared / 2..shared].map(|half| {
        let means: Vec<_> = scored.iter().map(|edges| mean(edges[half.clone()].iter().copied())).collect();
        means.iter().map(|own| means.iter().filter(|other| *other < own).count() as f64).collect::<Vec<_>>()
    });
    let count = scored.len() as f64;
    let squares: f64 = first.iter().zip(&second).map(|(a, b)| (a - b) * (a - b)).sum();
    let correlation = (1.0 - 6.0 * squares / (count * (count * count - 1.0))).max(0.0);
    let halves = 2.0 * seeds as f64 / shared as f64;
    (scored.len() > 3 && shared > 1).then_some(halves * correlation / (1.0 + (halves - 1.0) * correlation))
}

/// The average of the means that the search had between two shares of its simulations.
///
/// The mean wanders with the noise, so such an average is usually better than its last place.
fn average(means: &[(u64, Point)], shares: [f64; 2]) -> Option<Point> {
    let (total, last) = means.last()?;
    let is_within = |spent: u64| (shares[0]..=shares[1]).contains(&(spent as f64 / *total as f64));
    let within: Vec<_> = means.iter().filter(|(spent, _)| is_within(*spent)).collect();
    let axis_mean = |axis: usize| mean(within.iter().map(|(_, point)| point[axis]));
    (!within.is_empty()).then(|| (0..last.len()).map(axis_mean).collect())
}

pub(super) fn run(search: &mut Search, is_diagonal: bool, scales: &Scales) -> Result<Outcome> {
    let center: Vec<_> = search.space.start().into_iter().map(unfold).collect();
    let population = (((4.0 + 3.0 * libm::log(center.len() as f64)) * POPULATION_FACTOR) as usize).next_multiple_of(4);
    let spreads = first_spreads(search, &center, scales)?;
    let mut cma = Cma::new(center, spreads, population, is_diagonal);
    let least_seeds = if search.space.shares_code() { LEAST_SEEDS } else { LEAST_SEEDS_UNSHARED };
    let mut seeds = least_seeds;
    let mut flat_for = 0;
    let mut leader = None;
    // Each mean, with the simulations spent by then.
    let mut means = Vec::new();

    let stopped = loop {
        let wanted = (seeds.round() as usize).min(search.seed_count());
        let count = if means.len() % MEASURING_PERIOD == 0 { wanted.max(2) } else { wanted };
        let most_simulations = ((population + 1) * count) as u64;
        if let Some(stopped) =
            search.must_stop(most_simulations)?.or((flat_for >= FLAT.1).then_some(Stopped::Converged))
        {
            break stopped;
        }
        bound_spreads(cma.spread.as_mut_slice(), &search.space.grain(&folded(cma.mean.as_slice())));
        let points: Vec<_> = cma.ask(&mut search.rng).iter().map(|point| folded(point)).collect();
        let first_seeds = if count >= LEAST_RACED_SEEDS { count.div_ceil(2) } else { count };
        let allowance = Allowance { first_seeds, most_seeds: count, most_simulations, places: population / 2 };
        let standings = search.race(&points, &allowance, cma.spread.mean())?;
        cma.tell(&standings.ranking);

        // More seeds when noise upsets the ranking, and fewer when it does not. Far outside the limits, it is the
        // penalty that ranks, which has no noise.
        let found = if standings.leader.is_none() { Some(1.0) } else { reliability(&standings, first_seeds, wanted) };
        let shortfall = found.map_or(0.0, |found| RELIABILITY - found);
        seeds = (seeds * libm::exp(shortfall * if wanted == 1 { 2.0 } else { 0.5 })).clamp(least_seeds, MOST_SEEDS);
        let mean_edge =
            |place: usize| Some(mean(standings.edges[standings.ranking[place]].get(..first_seeds)?.to_vec()));
        let gap = mean_edge(0).zip(mean_edge(population / 2)).map(|(best, middle)| (best - middle).abs());
        flat_for = if gap.is_some_and(|gap| gap < FLAT.0) { flat_for + 1 } else { 0 };
        leader = standings.leader.map(|leader| points[leader].clone()).or(leader);
        means.push((search.spent, folded(cma.mean.as_slice())));
    };

    let averages = [1.0, 0.9, 0.7, 0.4].into_iter().filter_map(|since| average(&means, [since, 1.0]));
    Ok(Outcome {
        stopped,
        finalists: averages.chain(leader).collect(),
        halfway: average(&means, [0.35, 0.5]),
        spreads: cma.spread.data.into(),
    })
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

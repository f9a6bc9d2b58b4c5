//! The search for a handful of constants: a coarse grid over the whole ranges, then finer ones around each winner.

use super::generations::{Allowance, Outcome, Search, Stopped};
use super::space::Point;
use crate::{Error, Result, grouped};

pub(super) const MOST_DIMENSIONS: usize = 8;
/// The grid gets finer so many times. Later rounds only give it more seeds.
const REFINEMENTS: usize = 7;
/// Each round may spend so many times as much as the one before, as its candidates are closer.
const GROWTH: f64 = 1.5;
const FIRST_SEEDS: usize = 8;
const MOST_SEEDS: usize = 4_096;
/// The winners of the last few rounds are all finalists.
const FINALISTS: usize = 3;

fn points_per_axis(dimensions: usize) -> usize {
    match dimensions {
        1 => 17,
        2 => 7,
        3 => 5,
        _ => 3,
    }
}

/// A grid over these intervals, and the best point so far. Points that give one candidate count once.
fn grid(search: &Search, intervals: &[(f64, f64)], best: &Point) -> Vec<Point> {
    let count = points_per_axis(intervals.len());
    let point = |number: usize| {
        let coordinate = |(axis, (low, high)): (u32, &(f64, f64))| {
            low + (high - low) * (number / count.pow(axis) % count) as f64 / (count - 1) as f64
        };
        (0..).zip(intervals).map(coordinate).collect()
    };
    let points: Vec<Point> =
        [best.clone()].into_iter().chain((0..count.pow(intervals.len() as u32)).map(point)).collect();
    search.space.distinct_candidates(&points).into_values().cloned().collect()
}

pub(super) fn run(search: &mut Search) -> Result<Outcome> {
    let mut best = search.space.start();
    // Each round's, with the simulations spent by then.
    let mut winners: Vec<(u64, Point)> = Vec::new();
    let mut intervals = vec![(0.0, 1.0); best.len()];
    let mut width = 1.0;
    // The next grid reaches the winner's neighbours in this one, or with three points most of the way to them.
    let shrink = (2.0 / (points_per_axis(best.len()) - 1) as f64).clamp(0.25, 0.6);
    let mut seeds_per_point = GROWTH * FIRST_SEEDS as f64;
    let stopped = loop {
        let points = grid(search, &intervals, &best);
        if points.len() == 1 || seeds_per_point > MOST_SEEDS as f64 {
            break Stopped::Converged;
        }
        let least = ((points.len() + 1) * FIRST_SEEDS) as u64;
        match search.must_stop(least)? {
            Some(Stopped::Budget) if winners.is_empty() => {
                return Err(Error::usage(format!(
                    "the coarse grid alone needs {} simulations: raise `--budget`, or use `--method cma`",
                    grouped(least)
                )));
            }
            Some(stopped) => break stopped,
            None => {}
        }
        let most_simulations = (((points.len() + 1) as f64 * seeds_per_point) as u64).min(search.left());
        let allowance = Allowance { first_seeds: FIRST_SEEDS, most_seeds: MOST_SEEDS, most_simulations, places: 1 };
        let standings = search.race(&points, &allowance, width)?;
        best.clone_from(&points[standings.leader.unwrap_or(standings.ranking[0])]);
        winners.push((search.spent, best.clone()));
        seeds_per_point *= GROWTH;
        if winners.len() <= REFINEMENTS {
            width *= shrink;
        }
        for (interval, &center) in intervals.iter_mut().zip(&best) {
            let low = (center - width / 2.0).clamp(0.0, 1.0 - width);
            *interval = (low, low + width);
        }
    };
    Ok(Outcome {
        stopped,
        halfway: winners.iter().rfind(|(spent, _)| *spent <= search.spent / 2).map(|(_, point)| point.clone()),
        finalists: winners.into_iter().rev().take(FINALISTS).map(|(_, point)| point).collect(),
        spreads: vec![width / 2.0; best.len()],
    })
}

//! The search for a handful of constants: a coarse grid over the whole ranges, then finer ones around each winner.

use super::generations::{Allowance, Search, Stopped};
use super::space::Point;
use crate::{Error, Result, grouped};

pub(super) const MOST_DIMENSIONS: usize = 8;
const ROUNDS: u64 = 8;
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

/// Returns why it stopped, and the points that may be the best.
pub(super) fn run(search: &mut Search) -> Result<(Stopped, Vec<Point>)> {
    let mut best = search.space.start();
    let mut winners = Vec::new();
    let mut intervals = vec![(0.0, 1.0); best.len()];
    // The next grid reaches the winner's neighbours in this one, or with three points most of the way to them.
    let shrink = (2.0 / (points_per_axis(best.len()) - 1) as f64).clamp(0.25, 0.6);
    let mut stopped = Stopped::Converged;
    for round in 0..ROUNDS {
        let points = grid(search, &intervals, &best);
        let least = ((points.len() + 1) * FIRST_SEEDS) as u64;
        match search.must_stop(least)? {
            Some(Stopped::Budget) if round == 0 => {
                return Err(Error::usage(format!(
                    "the coarse grid alone needs {} simulations: raise `--budget`, or use `--method cma`",
                    grouped(least)
                )));
            }
            Some(reason) => stopped = reason,
            None if points.len() > 1 => {
                let most_simulations = (search.left() / (ROUNDS - round)).max(least);
                let allowance =
                    Allowance { first_seeds: FIRST_SEEDS, most_seeds: MOST_SEEDS, most_simulations, places: 1 };
                let standings = search.race(&points, &allowance, intervals[0].1 - intervals[0].0)?;
                best.clone_from(&points[standings.ranking[0]]);
                winners.push(best.clone());
                for ((low, high), &center) in intervals.iter_mut().zip(&best) {
                    let width = (*high - *low) * shrink;
                    *low = (center - width / 2.0).clamp(0.0, 1.0 - width);
                    *high = *low + width;
                }
                continue;
            }
            None => {}
        }
        break;
    }
    Ok((stopped, winners.into_iter().rev().take(FINALISTS).collect()))
}

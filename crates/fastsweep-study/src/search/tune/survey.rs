//! Simulates points around the winner, for the report to show how much each constant matters.

use super::generations::Search;
use super::space::Point;
use crate::check::verdict::check_file;
use crate::search::race::Rules;
use crate::search::sweep::{Ranked, Ranking};
use crate::{Result, Seeds};

/// Points along each axis through the winner, and along each side of the map of the two that matter most.
const SLICE_POINTS: usize = 7;
/// How far a slice goes each way, as a share of the range.
const REACH: f64 = 0.3;

/// Seeds for about a twentieth of the simulations that the search had.
pub(super) fn seeds(search: &mut Search, simulations: u64) -> Result<Seeds> {
    let points = (search.space.dimensions() + SLICE_POINTS) * (SLICE_POINTS - 1);
    search.fresh_seeds((simulations as usize / 20 / points).clamp(2, 256))
}

fn slice(through: &Point, axis: usize) -> Vec<Point> {
    let moved = |index: usize| {
        let mut point = through.clone();
        let offset = REACH * (2.0 * index as f64 / (SLICE_POINTS - 1) as f64 - 1.0);
        point[axis] = (point[axis] + offset).clamp(0.0, 1.0);
        point
    };
    (0..SLICE_POINTS).map(moved).collect()
}

/// The winner, and then the points around it, each against the winner. A refusal is the winner's own.
pub(super) fn survey(search: &Search, winner: &Point, seeds: &Seeds) -> Result<Vec<Ranked>> {
    let Search { simulator, study, space, store, .. } = *search;
    let winning = space.candidate(winner)?;
    let source = study.tunables.apply(&winning);
    let reference = check_file(simulator, &source, seeds, store)?;
    study.forbid_failures(&source, &reference.results().failures)?;
    let rank = |points: &[Point]| -> Result<Vec<Ranked>> {
        let candidates: Vec<_> = space.distinct_candidates(points).into_keys().collect();
        let rules = Rules::for_ranking(false, study.allow_failures);
        let rows = Ranking::new(simulator, study, &candidates, seeds, rules, store).rows(&reference)?;
        Ok(rows.into_iter().map(|(_, row)| row).collect())
    };

    let slices: Vec<_> = (0..winner.len()).map(|axis| slice(winner, axis)).collect();
    let mut points = slices.concat();
    let along_axes = rank(&points)?;
    let gain = |point: &Point| {
        let params = study.params(&space.candidate(point).ok()?);
        along_axes.iter().find(|ranked| ranked.params == params)?.mean_diff
    };
    let swing = |slice: &Vec<Point>| {
        let gains: Vec<_> = slice.iter().filter_map(gain).collect();
        gains.iter().copied().fold(f64::MIN, f64::max) - gains.iter().copied().fold(f64::MAX, f64::min)
    };
    let mut axes: Vec<_> = slices.iter().map(swing).zip(0..).collect();
    axes.sort_by(|a, b| b.0.total_cmp(&a.0));
    if let [(_, first), (_, second), ..] = axes[..] {
        points.extend(slices[first].iter().flat_map(|point| slice(point, second)));
    }
    let mut all = rank(&points)?;
    let params = study.params(&winning);
    all.sort_by_key(|ranked| ranked.params != params);
    Ok(all)
}

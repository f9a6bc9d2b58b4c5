//! Simulates points around the winner, to show how much each constant matters and which still have gain in them.

use fastsweep_sol::Source;
use serde::Serialize;

use super::generations::{Outcome, Search};
use super::space::Point;
use crate::check::verdict::check_file;
use crate::search::race::Rules;
use crate::search::sweep::{Ranked, Ranking};
use crate::stats::critical_value;
use crate::{Params, Result, Seeds};

/// Points on each side of the winner along an axis.
const SIDE_POINTS: usize = 3;
/// How far a slice goes each way, as a share of the range.
const REACH: f64 = 0.3;
/// The nearest points are so many of the search's last steps away, within these shares of the range.
const NEAR_STEPS: f64 = 1.0;
const NEAR: [f64; 2] = [0.01, 0.1];
/// The survey gets about one part in so many of the search's simulations. With fewer seeds than the least, intervals
/// would be too short, so a small search has slices for only some of its constants.
const SHARE: usize = 12;
const SEEDS: [usize; 2] = [64, 512];
const LEAST_SLICES: usize = 6;
/// The map of two constants shows no intervals, and has only the first of the seeds, one in so many.
const MAP_SHARE: usize = 4;

/// A change to one constant of the winner that clearly gains.
#[derive(Clone, Debug, Serialize)]
pub struct GainLeft {
    /// The constant, with the better value.
    pub params: Params,
    pub mean_diff: f64,
    pub se: f64,
}

pub(super) struct Plan {
    pub axes: Vec<usize>,
    seeds: Seeds,
    /// For each axis of the space.
    near: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The winner, and then the points around it, each against the winner.
    pub surroundings: Vec<Ranked>,
    /// The largest first.
    pub gains_left: Vec<GainLeft>,
}

/// Takes in turn the axis along which the search was still moving most, and the one on which its steps were shortest.
fn telling_axes(outcome: &Outcome, count: usize) -> Vec<usize> {
    let spreads = &outcome.spreads;
    let ends = outcome.finalists.first().zip(outcome.halfway.as_ref());
    let drift = |axis: usize| ends.map_or(0.0, |(end, halfway)| (end[axis] - halfway[axis]).abs() / spreads[axis]);
    let mut moving = Vec::from_iter(0..spreads.len());
    moving.sort_by(|&a, &b| drift(b).total_cmp(&drift(a)));
    let mut narrow = Vec::from_iter(0..spreads.len());
    narrow.sort_by(|&a, &b| spreads[a].total_cmp(&spreads[b]));
    let in_turn: indexmap::IndexSet<_> = moving.into_iter().zip(narrow).flat_map(<[usize; 2]>::from).collect();
    let mut axes: Vec<_> = in_turn.into_iter().take(count).collect();
    axes.sort_unstable();
    axes
}

impl Plan {
    pub fn new(search: &mut Search, outcome: &Outcome) -> Result<Self> {
        let per_point = search.spent as usize / SHARE / (2 * SIDE_POINTS);
        let axes = telling_axes(outcome, (per_point / SEEDS[0]).max(LEAST_SLICES));
        let seeds = search.fresh_seeds((per_point / axes.len()).clamp(SEEDS[0], SEEDS[1]))?;
        let near = outcome.spreads.iter().map(|spread| (NEAR_STEPS * spread).clamp(NEAR[0], NEAR[1])).collect();
        Ok(Self { axes, seeds, near })
    }

    /// The distances grow by equal ratios: the near points tell whether gain is left, and the far ones the shape.
    fn slice(&self, through: &Point, axis: usize, grain: f64) -> Vec<Point> {
        let near = self.near[axis].max(grain);
        let ratio = libm::pow((REACH / near).max(1.0), 1.0 / (SIDE_POINTS - 1) as f64);
        let distances = (0..SIDE_POINTS).map(|step| near * libm::pow(ratio, step as f64));
        let moved = |offset: f64| {
            let mut point = through.clone();
            point[axis] = (point[axis] + offset).clamp(0.0, 1.0);
            point
        };
        distances.flat_map(|distance| [-distance, distance]).chain([0.0]).map(moved).collect()
    }

    /// `source` is the winner's file. A refusal is its own.
    pub fn survey(&self, search: &Search, winner: &Point, source: &Source) -> Result<Survey> {
        let Search { simulator, study, space, store, .. } = *search;
        let reference = check_file(simulator, source, &self.seeds, store)?;
        study.forbid_failures(source, &reference.results().failures)?;
        let rank = |points: &[Point], seeds: &Seeds| -> Result<Vec<Ranked>> {
            let candidates: Vec<_> = space.distinct_candidates(points).into_keys().collect();
            let rules = Rules::for_ranking(false, study.allow_failures);
            let rows = Ranking::new(simulator, study, &candidates, seeds, rules, store).rows(&reference)?;
            Ok(rows.into_iter().map(|(_, row)| row).collect())
        };

        let grain = space.grain(winner);
        let slices: Vec<_> = self.axes.iter().map(|&axis| self.slice(winner, axis, grain[axis])).collect();
        let mut surroundings = rank(&slices.concat(), &self.seeds)?;
        let row_of = |point: &Point| {
            let params = study.params(&space.candidate(point).ok()?);
            surroundings.iter().find(|row| row.params == params && row.disqualified.is_none())
        };
        let rows: Vec<Vec<_>> = slices.iter().map(|slice| slice.iter().filter_map(row_of).collect()).collect();
        let critical = critical_value(self.seeds.count(), 2 * SIDE_POINTS * self.axes.len());
        let gain_left = |(&axis, rows): (&usize, &Vec<&Ranked>)| best_gain(rows, &space.name(axis), critical);
        let mut gains_left: Vec<_> = self.axes.iter().zip(&rows).filter_map(gain_left).collect();
        gains_left.sort_by(|a, b| b.mean_diff.total_cmp(&a.mean_diff));

        let mut by_swing: Vec<_> = rows.iter().map(|rows| swing(rows)).zip(0..).collect();
        by_swing.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let [(_, first), (_, second), ..] = by_swing[..] {
            let axis = self.axes[second];
            let map: Vec<_> = slices[first].iter().flat_map(|point| self.slice(point, axis, grain[axis])).collect();
            let mut cells = rank(&map, &self.seeds.slice(0..self.seeds.count().div_ceil(MAP_SHARE)))?;
            cells.retain(|cell| surroundings.iter().all(|row| row.params != cell.params));
            surroundings.extend(cells);
        }
        let params = study.params(&space.candidate(winner)?);
        surroundings.sort_by_key(|row| row.params != params);
        Ok(Survey { surroundings, gains_left })
    }
}

fn swing(slice: &[&Ranked]) -> f64 {
    let gains = || slice.iter().filter_map(|row| row.mean_diff);
    gains().fold(f64::MIN, f64::max) - gains().fold(f64::MAX, f64::min)
}

/// The best point of a slice that is ahead by `critical` standard errors, and by its whole interval.
fn best_gain(slice: &[&Ranked], name: &str, critical: f64) -> Option<GainLeft> {
    let gains = slice.iter().filter(|row| row.interval.is_some_and(|[lowest, _]| lowest > 0.0)).filter_map(|row| {
        let params = Params(vec![(name.to_owned(), row.params.get(name)?.clone())]);
        Some(GainLeft { params, mean_diff: row.mean_diff?, se: row.se? })
    });
    gains.filter(|gain| gain.mean_diff > critical * gain.se).max_by(|a, b| a.mean_diff.total_cmp(&b.mean_diff))
}

//! How the edge changes around the best candidate of one grid, one constant at a time and two at a time.

use std::collections::{BTreeMap, BTreeSet};

use fastsweep_study::{Notation, Number, Ranked};
use serde::Serialize;

/// Maps are drawn for the pairs of so many constants.
const MAPPED: usize = 3;
/// A map may have so many cells for each that has a candidate.
const MOST_CELLS_PER_CANDIDATE: usize = 100;

/// The values of one constant, in rising order.
#[derive(Serialize)]
struct Axis<'a> {
    name: &'a str,
    /// Of the positions. Empty for plain numbers.
    unit: &'static str,
    positions: Vec<f64>,
    labels: Vec<String>,
    /// The position of the best candidate's value.
    best: Option<f64>,
    as_written: Option<f64>,
}

#[derive(Serialize)]
pub struct Slice<'a> {
    axis: Axis<'a>,
    /// The most that this constant changes the edge.
    swing: f64,
    /// False where the grid has no two candidates that differ only here. Each value then shows its best candidate.
    holds_the_others: bool,
    gains: Vec<f64>,
    errors: Vec<Option<f64>>,
    intervals: Vec<Option<[f64; 2]>>,
}

#[derive(Serialize)]
pub struct Map<'a> {
    axes: [Axis<'a>; 2],
    /// A row for each value of the second constant.
    gains: Vec<Vec<Option<f64>>>,
}

#[derive(Default, Serialize)]
pub struct Landscape<'a> {
    /// The constant that matters most comes first.
    slices: Vec<Slice<'a>>,
    pub maps: Vec<Map<'a>>,
}

/// The candidates of one grid that have a score.
struct Surroundings<'a> {
    best: &'a Ranked,
    /// Best first, each with the first few constants in which it differs from the best.
    points: Vec<(&'a Ranked, Vec<&'a str>)>,
    notation: &'a Notation,
}

fn as_double(number: &Number) -> f64 {
    match number {
        Number::Bool(flag) => f64::from(*flag),
        Number::Integer(integer) => integer.to_string().parse().expect("digits are a double"),
    }
}

impl<'a> Surroundings<'a> {
    /// Those that differ from the best in no other constants than these.
    fn varying_only(&self, names: &[&str]) -> Vec<&'a Ranked> {
        let near = self.points.iter().filter(|(_, differing)| differing.iter().all(|name| names.contains(name)));
        near.map(|&(point, _)| point).collect()
    }

    fn axis(&self, name: &'a str, values: &[&Number]) -> Axis<'a> {
        let (unit, size) = match values.iter().any(|value| as_double(value).abs() >= 1e12) {
            _ if self.notation.is_in_bps(name) => ("bps", 1e14),
            true => ("WAD", 1e18),
            false => ("", 1.0),
        };
        let position = |value: &Number| as_double(value) / size;
        Axis {
            name,
            unit,
            positions: values.iter().copied().map(position).collect(),
            labels: values.iter().map(|value| self.notation.value(name, value)).collect(),
            best: self.best.params.get(name).map(position),
            as_written: self.notation.as_written.get(name).map(position),
        }
    }

    fn slice(&self, name: &'a str) -> Slice<'a> {
        let along = self.varying_only(&[name]);
        let holds_the_others = along.len() > 1;
        let points = if holds_the_others { along } else { self.points.iter().map(|&(point, _)| point).collect() };
        // Of several with one value, the better comes later and stays.
        let by_value: BTreeMap<_, _> =
            points.into_iter().rev().filter_map(|point| Some((point.params.get(name)?, point))).collect();
        let gains: Vec<_> = by_value.values().filter_map(|point| point.mean_diff).collect();
        Slice {
            axis: self.axis(name, &Vec::from_iter(by_value.keys().copied())),
            swing: gains.iter().copied().fold(f64::MIN, f64::max) - gains.iter().copied().fold(f64::MAX, f64::min),
            holds_the_others,
            errors: by_value.values().map(|point| point.se).collect(),
            intervals: by_value.values().map(|point| point.interval).collect(),
            gains,
        }
    }

    fn map(&self, names: [&'a str; 2]) -> Option<Map<'a>> {
        let cell_of = |point: &'a Ranked| Some([point.params.get(names[0])?, point.params.get(names[1])?]);
        let points = self.varying_only(&names).into_iter().rev();
        let cells: BTreeMap<_, _> = points.filter_map(|point| Some((cell_of(point)?, point.mean_diff?))).collect();
        let values_along = |axis: usize| Vec::from_iter(cells.keys().map(|cell| cell[axis]).collect::<BTreeSet<_>>());
        let columns = values_along(0);
        let rows = values_along(1);

        let best = cell_of(self.best)?;
        let is_a_cross = cells.keys().all(|cell| cell[0] == best[0] || cell[1] == best[1]);
        if is_a_cross || columns.len() * rows.len() > MOST_CELLS_PER_CANDIDATE * cells.len() {
            return None;
        }
        let row_of_gains = |&row| columns.iter().map(|&column| cells.get(&[column, row]).copied()).collect();
        Some(Map {
            gains: rows.iter().map(row_of_gains).collect(),
            axes: [self.axis(names[0], &columns), self.axis(names[1], &rows)],
        })
    }
}

impl<'a> Landscape<'a> {
    /// The first point is the best. `varied` names the constants that do not merely follow others.
    pub fn new(points: impl IntoIterator<Item = &'a Ranked>, varied: &'a [String], notation: &'a Notation) -> Self {
        let mut scored = points.into_iter().filter(|point| point.mean_diff.is_some()).peekable();
        let Some(&best) = scored.peek() else { return Self::default() };
        let differing = |point: &Ranked| {
            let differs = |name: &&str| point.params.get(name) != best.params.get(name);
            varied.iter().map(String::as_str).filter(differs).take(3).collect()
        };
        let points = scored.map(|point| (point, differing(point))).collect();
        let surroundings = Surroundings { best, points, notation };

        let mut slices: Vec<_> = varied.iter().map(|name| surroundings.slice(name)).collect();
        slices.sort_by(|a, b| b.swing.total_cmp(&a.swing));
        let mapped: Vec<_> = slices.iter().take(MAPPED).map(|slice| slice.axis.name).collect();
        let pairs = (0..mapped.len()).flat_map(|first| (first + 1..mapped.len()).map(move |second| [first, second]));
        let maps = pairs.filter_map(|pair| surroundings.map(pair.map(|index| mapped[index]))).collect();
        Self { slices, maps }
    }
}

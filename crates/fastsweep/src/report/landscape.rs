//! How the edge changes around the best candidate, one constant at a time and two at a time.

use std::collections::BTreeMap;

use fastsweep_study::{Number, Ranked};
use serde::Serialize;

/// Maps are drawn for the pairs of so many constants.
const MAPPED: usize = 3;

#[derive(Serialize)]
pub struct Slice<'a> {
    pub name: &'a str,
    /// The most that this constant changes the edge.
    pub swing: f64,
    /// False where the study has no two candidates that differ only here. Each value then shows its best candidate.
    holds_the_others: bool,
    values: Vec<String>,
    best: usize,
    gains: Vec<f64>,
    errors: Vec<Option<f64>>,
}

#[derive(Serialize)]
pub struct Map<'a> {
    names: [&'a str; 2],
    values: [Vec<String>; 2],
    best: [String; 2],
    /// A row for each value of the second constant.
    gains: Vec<Vec<Option<f64>>>,
}

#[derive(Default, Serialize)]
pub struct Landscape<'a> {
    /// The constant that matters most comes first.
    pub slices: Vec<Slice<'a>>,
    pub maps: Vec<Map<'a>>,
}

fn label(value: Option<&Number>) -> String {
    value.map_or("as written".to_owned(), Number::to_string)
}

impl<'a> Landscape<'a> {
    /// The first point is the best. `varied` names the constants that do not merely follow others.
    pub fn new(points: &'a [Ranked], varied: &'a [String]) -> Self {
        let Some(best) = points.first().filter(|best| best.mean_diff.is_some()) else { return Self::default() };
        let scored = points.iter().filter(|point| point.mean_diff.is_some());
        let differing = |point: &Ranked| {
            let differs = |name: &&str| point.params.get(name) != best.params.get(name);
            varied.iter().map(String::as_str).filter(differs).take(3).collect::<Vec<_>>()
        };
        let scored: Vec<_> = scored.map(|point| (point, differing(point))).collect();
        let near = |names: Vec<&'a str>| {
            scored
                .iter()
                .filter(move |(_, differing)| differing.iter().all(|name| names.contains(name)))
                .map(|&(point, _)| point)
        };

        let slice = |name: &'a String| {
            let holds_the_others = near(vec![name]).count() > 1;
            let points: Vec<_> = if holds_the_others {
                near(vec![name]).collect()
            } else {
                scored.iter().map(|&(point, _)| point).collect()
            };
            // Of several with one value, the better comes later and stays.
            let by_value: BTreeMap<_, _> =
                points.into_iter().rev().map(|point| (point.params.get(name), point)).collect();
            let gains: Vec<_> = by_value.values().filter_map(|point| point.mean_diff).collect();
            Slice {
                name,
                swing: gains.iter().copied().fold(f64::MIN, f64::max) - gains.iter().copied().fold(f64::MAX, f64::min),
                holds_the_others,
                values: by_value.keys().copied().map(label).collect(),
                best: by_value.range(..best.params.get(name)).count(),
                errors: by_value.values().map(|point| point.se).collect(),
                gains,
            }
        };
        let mut slices: Vec<_> = varied.iter().map(slice).collect();
        slices.sort_by(|a, b| b.swing.total_cmp(&a.swing));

        let map = |names: [&'a str; 2]| {
            let cells: BTreeMap<_, _> = near(names.into())
                .rev()
                .map(|point| (names.map(|name| point.params.get(name)), point.mean_diff))
                .collect();
            let [columns, rows] =
                [0, 1].map(|axis| cells.keys().map(|cell| cell[axis]).collect::<std::collections::BTreeSet<_>>());
            let is_a_cross = cells.keys().all(|cell| (0..2).any(|axis| cell[axis] == best.params.get(names[axis])));
            let gains = || {
                rows.iter()
                    .map(|&row| columns.iter().map(|&column| cells.get(&[column, row]).copied().flatten()).collect())
                    .collect()
            };
            (!is_a_cross && columns.len() * rows.len() <= 100 * cells.len()).then(|| Map {
                names,
                values: [&columns, &rows].map(|values| values.iter().copied().map(label).collect()),
                best: names.map(|name| label(best.params.get(name))),
                gains: gains(),
            })
        };
        let mapped = &slices[..slices.len().min(MAPPED)];
        let pairs = (0..mapped.len())
            .flat_map(|first| mapped[first + 1..].iter().map(move |second| [mapped[first].name, second.name]));
        Self { maps: pairs.filter_map(map).collect(), slices }
    }
}

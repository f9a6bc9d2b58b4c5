//! The ranking of a search as data, which the page sorts, searches and shows a part of.

use fastsweep_study::{Ranked, Sweep, grouped};
use serde::Serialize;

use crate::text::{behind_best, notes, signed_with_error};

#[derive(Serialize)]
pub struct Column {
    title: String,
    cells: Vec<String>,
    /// For sorting: each row's place in the rising order of this column.
    order: Vec<usize>,
}

impl Column {
    fn new<Key: PartialOrd>(title: &str, cells: impl Iterator<Item = (String, Key)>) -> Self {
        let (cells, keys): (Vec<_>, Vec<_>) = cells.unzip();
        let mut rows = Vec::from_iter(0..keys.len());
        rows.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).expect("a ranking has no NaN"));
        let mut order = vec![0; rows.len()];
        for (place, row) in rows.into_iter().enumerate() {
            order[row] = place;
        }
        Self { title: title.to_owned(), cells, order }
    }
}

pub fn columns(sweep: &Sweep) -> Vec<Column> {
    let candidates = || sweep.candidates.iter();
    let mean_edge = |own: &Ranked| match own.mean_edge {
        // On fewer seeds it cannot be compared with the winner's.
        Some(edge) if own.n < sweep.n => (format!("({edge:.2})"), None),
        edge => (edge.map(|edge| format!("{edge:.2}")).unwrap_or_default(), edge),
    };
    let gain = |own: &Ranked| own.mean_diff.map(|diff| signed_with_error(diff, own.se)).unwrap_or_default();
    let from_best = |(index, own): (usize, &Ranked)| (behind_best(index, own), own.diff_from_best);
    let mut columns = vec![
        Column::new("rank", (1..=sweep.candidates.len()).map(|rank| (rank.to_string(), rank))),
        Column::new("vs best", candidates().enumerate().map(from_best)),
        Column::new("vs reference", candidates().map(|own| (gain(own), own.mean_diff))),
        Column::new("mean edge", candidates().map(mean_edge)),
        Column::new("seeds", candidates().map(|own| (grouped(own.n), own.n))),
    ];
    columns.extend(sweep.telling_constants().into_iter().map(|name| {
        let value = |own: &Ranked| own.params.get(name).or(sweep.notation.as_written.get(name)).cloned();
        Column::new(name, candidates().map(|own| (sweep.notation.cell(&own.params, name), value(own))))
    }));
    let notes = (0..sweep.candidates.len()).map(|index| notes(sweep, index));
    columns.push(Column::new("notes", notes.map(|text| (text.clone(), text))));
    columns
}

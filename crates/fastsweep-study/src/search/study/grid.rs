//! From a study's values to its candidates.

use fastsweep_sol::{Assignment, Diagnostic};
use indexmap::IndexMap;
use num_bigint::BigInt;

use super::{Entry, Param, Study};
use crate::{Result, grouped};

/// A study's candidates.
pub struct Grid<'a> {
    pub(crate) study: &'a Study,
    pub(crate) candidates: Vec<Vec<Assignment>>,
    pub(crate) subgrids: Vec<Subgrid>,
}

/// One `[[params]]` table of a study.
#[derive(Clone, Debug)]
pub struct Subgrid {
    /// The constants that vary on their own in it.
    pub varied: Vec<String>,
    /// Indices into the candidates that it is listed beside. A candidate may be in several subgrids.
    pub members: Vec<usize>,
}

impl Grid<'_> {
    /// The number of candidates.
    pub fn size(&self) -> usize {
        self.candidates.len()
    }
}

impl Study {
    pub const MAX_CANDIDATES: usize = 200_000;

    /// Every combination of every grid, each once, in the order written.
    pub fn grid(&self) -> Result<Grid<'_>> {
        let mut total = BigInt::ZERO;
        let mut shapes = Vec::new();
        for grid in &self.grids {
            let mut size = BigInt::from(1);
            let mut shape = Vec::new();
            for param in grid {
                let refuse = |message: String, help: &str| {
                    self.file.error(param.at.clone(), Diagnostic::of_file(message).help(help))
                };
                let count = param.count().ok_or_else(|| {
                    refuse("this range has no `step`".into(), "give it one, or search the range with `fastsweep tune`")
                })?;
                size *= &count;
                if &total + &size > Self::MAX_CANDIDATES.into() {
                    let message = format!(
                        "with this the study has {} candidates, and the limit is {}",
                        &total + size,
                        grouped(Self::MAX_CANDIDATES as u64)
                    );
                    return Err(refuse(message, "take larger steps, or use `fastsweep tune`"));
                }
                shape.push(usize::try_from(count).expect("it is within the limit"));
            }
            total += size;
            shapes.push(shape);
        }

        let mut candidates = IndexMap::new();
        let mut subgrids = Vec::new();
        for (grid, shape) in self.grids.iter().zip(shapes) {
            let mut members = Vec::new();
            for mut number in 0..shape.iter().product() {
                let mut indices = vec![BigInt::ZERO; shape.len()];
                for (index, count) in indices.iter_mut().zip(&shape).rev() {
                    (*index, number) = ((number % count).into(), number / count);
                }
                let candidate = self.candidate(grid, &indices)?;
                let mut key: Vec<_> =
                    candidate.iter().map(|assignment| (assignment.tunable, assignment.value.clone())).collect();
                key.sort();
                let entry = candidates.entry(key);
                members.push(entry.index());
                entry.or_insert(candidate);
            }
            subgrids.push(Subgrid { varied: self.varied_in(grid), members });
        }
        Ok(Grid { study: self, candidates: candidates.into_values().collect(), subgrids })
    }

    /// The candidate that takes the value with each of these indices.
    pub(crate) fn candidate(&self, grid: &[Param], indices: &[BigInt]) -> Result<Vec<Assignment>> {
        let entries: Vec<_> = grid.iter().zip(indices).map(|(param, index)| (param, param.entry(index))).collect();
        let known = entries.iter().map(|(param, entry)| match entry {
            Entry::Known(value) => Some(Assignment { tunable: param.tunable, value: value.clone() }),
            Entry::Tied(..) => None,
        });
        if let Some(assignments) = known.collect() {
            return Ok(assignments);
        }
        let texts = entries.iter().map(|(param, entry)| match entry {
            Entry::Known(value) => (param.tunable, value.to_string()),
            Entry::Tied(text, _) => (param.tunable, text.clone()),
        });
        self.tunables.resolve(&texts.collect::<Vec<_>>()).map_err(|(position, error)| {
            let name = |param: &Param| &self.tunables.list()[param.tunable].name;
            let others = entries.iter().filter_map(|(param, entry)| match entry {
                Entry::Known(value) => Some(format!("{} = {value}", name(param))),
                Entry::Tied(..) => None,
            });
            let message = match others.collect::<Vec<_>>() {
                others if others.is_empty() => error.message.clone(),
                others => format!("{}, for the candidate with {}", error.message, others.join(", ")),
            };
            match &entries[position] {
                (_, Entry::Tied(_, at)) | (Param { at, .. }, _) => {
                    self.file.error(at.clone(), Diagnostic { message, ..error })
                }
            }
        })
    }
}

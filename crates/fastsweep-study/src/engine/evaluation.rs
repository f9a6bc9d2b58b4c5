//! One strategy's results on some seeds, and the parts in which they are saved and sent.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fastsweep_jit::GasUse;
use fastsweep_sol::Diagnostic;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::failure::{FailureGroup, Failures};
use super::simulate::{Keep, Simulation};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    /// In seed order.
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    pub edges: Vec<f64>,
    /// In seed order, or none if only the edges were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub simulations: Vec<Simulation>,
    pub failures: Failures,
    pub gas: GasUse,
}

fn pack<S: Serializer>(edges: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    let bytes: Vec<_> = edges.iter().flat_map(|edge| edge.to_le_bytes()).collect();
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
    Ok(bytes.as_chunks().0.iter().map(|&chunk| f64::from_le_bytes(chunk)).collect())
}

impl Evaluation {
    /// Adds the results on the seeds that follow.
    pub fn add(&mut self, later: Self) {
        self.edges.extend(later.edges);
        self.simulations.extend(later.simulations);
        self.failures.add(&later.failures);
        self.gas.add(&later.gas);
    }
}

/// What one strategy did on some of a list of seeds. A position is an index into that list.
///
/// Simulations finish in any order. However they are divided into parts, [`join`] gives the same result.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    /// The positions rise.
    Simulated { positions: Vec<usize>, evaluation: Evaluation },
    /// The strategy has no score, for reasons that show at this position.
    Refused { position: usize, diagnostics: Vec<Diagnostic> },
}

impl Part {
    pub fn of(mut simulations: Vec<(usize, Simulation)>, keep: Keep) -> Self {
        simulations.sort_unstable_by_key(|&(position, _)| position);
        let positions = simulations.iter().map(|&(position, _)| position).collect();
        let mut evaluation = Evaluation::default();
        for (_, simulation) in simulations {
            evaluation.edges.push(simulation.outcome.edge);
            evaluation.failures.add(&simulation.failures);
            evaluation.gas.add(&simulation.gas_use);
            if keep != Keep::Edge {
                evaluation.simulations.push(simulation);
            }
        }
        Self::Simulated { positions, evaluation }
    }

    /// Turns its positions into those of a longer list, of which its seeds were a selection.
    pub fn relocate(&mut self, position_in_list: impl Fn(usize) -> usize) {
        match self {
            Self::Simulated { positions, .. } => positions.iter_mut().for_each(|own| *own = position_in_list(*own)),
            Self::Refused { position, .. } => *position = position_in_list(*position),
        }
    }
}

fn first_refusal(parts: &[Part]) -> Option<(usize, &Vec<Diagnostic>)> {
    let refusals = parts.iter().filter_map(|part| match part {
        Part::Refused { position, diagnostics } => Some((*position, diagnostics)),
        Part::Simulated { .. } => None,
    });
    refusals.min_by_key(|&(position, _)| position)
}

/// Of so many seeds, the positions that are still needed. None is after a refusal, as only the first one is reported.
pub(crate) fn missing_positions(parts: &[Part], seeds: usize) -> Vec<usize> {
    let mut is_done = vec![false; seeds];
    for part in parts {
        if let Part::Simulated { positions, .. } = part {
            positions.iter().for_each(|&position| is_done[position] = true);
        }
    }
    let end = first_refusal(parts).map_or(seeds, |(position, _)| position);
    (0..end).filter(|&position| !is_done[position]).collect()
}

/// The result on all of `seeds`, from parts in which none is missing.
pub(crate) fn join(parts: Vec<Part>, seeds: &[u64]) -> Result<Evaluation, Vec<Diagnostic>> {
    if let Some((_, diagnostics)) = first_refusal(&parts) {
        return Err(diagnostics.clone());
    }
    let mut whole = Evaluation { edges: vec![0.0; seeds.len()], ..Evaluation::default() };
    let mut simulations = Vec::new();
    let mut failures: Vec<(Option<usize>, FailureGroup)> = Vec::new();
    for part in parts {
        let Part::Simulated { positions, evaluation } = part else { continue };
        positions.iter().zip(evaluation.edges).for_each(|(&position, edge)| whole.edges[position] = edge);
        whole.gas.add(&evaluation.gas);
        for group in evaluation.failures.groups {
            let position = positions.iter().copied().find(|&position| Some(seeds[position]) == group.first.seed);
            failures.push((position, group));
        }
        simulations.extend(positions.into_iter().zip(evaluation.simulations));
    }
    simulations.sort_by_key(|&(position, _)| position);
    whole.simulations = simulations.into_iter().map(|(_, simulation)| simulation).collect();
    failures.sort_by_key(|&(position, _)| position);
    failures.into_iter().for_each(|(_, group)| whole.failures.note(group));
    Ok(whole)
}

#[cfg(test)]
mod tests {
    use fastsweep_market::Outcome;
    use fastsweep_sol::ir::Entry;

    use super::*;
    use crate::engine::failure::{Failure, FailureKind};

    const SEEDS: [u64; 6] = [50, 40, 30, 20, 10, 0];

    fn part(positions: &[usize]) -> Part {
        let simulation = |&position: &usize| {
            let seed = SEEDS[position];
            let kind = if position % 2 == 1 { FailureKind::Revert } else { FailureKind::BadReturn };
            let first = Failure::new(Entry::AfterSwap, Some((seed, 9)), String::new());
            let mut failures = Failures::default();
            failures.note(FailureGroup { kind, count: 2, first });
            let outcome = Outcome { edge: seed as f64, ..Outcome::default() };
            (position, Simulation { seed, outcome, failures, ..Simulation::default() })
        };
        Part::of(positions.iter().map(simulation).collect(), Keep::Outcome)
    }

    fn refused(position: usize) -> Part {
        Part::Refused { position, diagnostics: vec![Diagnostic::of_file(position.to_string())] }
    }

    #[test]
    fn the_division_into_parts_changes_nothing() {
        let whole = join(vec![part(&[0, 1, 2, 3, 4, 5])], &SEEDS).unwrap();
        let pieced = join(vec![part(&[5, 2]), part(&[3, 1]), part(&[4, 0])], &SEEDS).unwrap();
        assert_eq!(pieced.edges, [50.0, 40.0, 30.0, 20.0, 10.0, 0.0]);
        assert_eq!(pieced.simulations, whole.simulations);
        assert_eq!(pieced.failures, whole.failures);
        assert_eq!(pieced.failures.groups[1].first.seed, Some(40));
    }

    #[test]
    fn only_seeds_before_the_first_refusal_are_missing() {
        assert_eq!(missing_positions(&[part(&[1, 4])], 6), [0, 2, 3, 5]);
        assert_eq!(missing_positions(&[refused(5), part(&[1, 4]), refused(3)], 6), [0, 2]);
        assert_eq!(join(vec![refused(5), refused(3)], &SEEDS).unwrap_err()[0].message, "3");
    }
}

//! The edges of a batch of candidates on shared seeds, through the journal. Sweeps and the tuner build on this.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fastsweep_jit::HeavyCalls;
use fastsweep_sol::Source;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::engine::prepare::Player;
use crate::engine::simulate::{Keep, Played, WAVE};
use crate::{Error, Failures, Journal, Result, Runner, Seeds};

/// Candidates that are compiled and alive at once, and that share each tape.
pub(crate) const BATCH: usize = 64;

/// All that is kept of a candidate's simulations besides their edges.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Conduct {
    pub failures: Failures,
    pub heavy: HeavyCalls,
    pub opens_near_limit: bool,
    /// Why it has no score.
    pub disqualified: Option<String>,
}

impl Conduct {
    pub fn add(&mut self, later: &Self) {
        self.failures.add(&later.failures);
        self.heavy.add(&later.heavy);
        self.opens_near_limit |= later.opens_near_limit;
        self.disqualified = self.disqualified.take().or_else(|| later.disqualified.clone());
    }

    /// Disqualifies the candidate if one of its calls has failed.
    pub fn forbid_failures(&mut self) {
        self.disqualified = self.disqualified.take().or_else(|| Some(self.failures.groups.first()?.first.to_string()));
    }

    pub fn is_near_gas_limit(&self) -> bool {
        self.opens_near_limit || !self.heavy.is_empty()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    /// In seed order. They mean nothing if it is disqualified.
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    pub edges: Vec<f64>,
    pub conduct: Conduct,
}

fn pack<S: Serializer>(edges: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer
        .serialize_str(&BASE64_STANDARD.encode(edges.iter().flat_map(|edge| edge.to_le_bytes()).collect::<Vec<_>>()))
}

fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
    Ok(bytes.as_chunks().0.iter().map(|&chunk| f64::from_le_bytes(chunk)).collect())
}

impl Evaluation {
    pub fn refused(error: &Error) -> Self {
        Self { edges: Vec::new(), conduct: Conduct { disqualified: Some(error.brief()), ..Conduct::default() } }
    }

    fn of(player: &Player, played: Played) -> Self {
        let simulations = match played {
            Ok(simulations) => simulations,
            Err(fatal) => return Self::refused(&fatal.refusal(&player.source)),
        };
        let mut conduct = Conduct {
            opens_near_limit: player.native().is_some_and(|native| native.opens_near_limit),
            ..Conduct::default()
        };
        for simulation in &simulations {
            conduct.failures.add(&simulation.failures);
            conduct.heavy.add(&simulation.heavy);
        }
        Self { edges: simulations.iter().map(|simulation| simulation.outcome.edge).collect(), conduct }
    }

    /// Of a disqualified candidate only the first cause is kept, so it does not matter how the seeds were split.
    pub fn add(&mut self, later: &Self) {
        match (&self.conduct.disqualified, &later.conduct.disqualified) {
            (Some(_), _) => {}
            (None, Some(_)) => self.clone_from(later),
            (None, None) => {
                self.edges.extend(&later.edges);
                self.conduct.add(&later.conduct);
            }
        }
    }
}

impl Runner {
    /// How many candidates to evaluate at a time on this many seeds: enough to keep a cluster busy.
    pub(crate) fn batch_size(&self, seeds: usize) -> usize {
        const MOST_EDGES: usize = 1 << 24;
        let wanted = self.settings.cluster.as_ref().map_or(1, |cluster| cluster.width().div_ceil(2));
        BATCH * wanted.min(MOST_EDGES / BATCH / seeds).max(1)
    }

    /// A source that is refused comes back disqualified.
    pub(crate) fn evaluate(
        &self,
        sources: &[Source],
        seeds: &Seeds,
        journal: Option<&Journal>,
    ) -> Result<Vec<Evaluation>> {
        let batches = sources.chunks(self.batch_size(seeds.count()));
        let evaluated = batches.map(|batch| self.evaluate_batch(batch, seeds, journal));
        Ok(evaluated.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn evaluate_batch(&self, sources: &[Source], seeds: &Seeds, journal: Option<&Journal>) -> Result<Vec<Evaluation>> {
        let mut evaluations = vec![Evaluation::default(); sources.len()];
        let hashes: Vec<_> = sources.iter().map(|source| crate::digest(source.text())).collect();
        for wave in seeds.chunks(WAVE) {
            let context = self.key(&["edges", &wave.key()]);
            let key = |index: usize| crate::digest(format!("{context} {}", hashes[index]));
            let mut missing = Vec::new();
            for (index, evaluation) in
                evaluations.iter_mut().enumerate().filter(|(_, evaluation)| evaluation.conduct.disqualified.is_none())
            {
                match journal.map_or(Ok(None), |journal| journal.get(&key(index)))? {
                    Some(recalled) => evaluation.add(&recalled),
                    None => missing.push(index),
                }
            }
            self.progress().advance(((sources.len() - missing.len()) * wave.count()) as u64);
            let wanted: Vec<_> = missing.iter().map(|&index| &sources[index]).collect();
            let fresh = match &self.settings.cluster {
                _ if wanted.is_empty() => continue,
                Some(cluster) => self.evaluate_on(&**cluster, &wanted, &wave)?,
                None => self.evaluate_here(&wanted, &wave.to_vec())?,
            };
            for (index, evaluation) in missing.into_iter().zip(fresh) {
                journal.map(|journal| journal.put(&key(index), &evaluation)).transpose()?;
                evaluations[index].add(&evaluation);
            }
        }
        Ok(evaluations)
    }

    pub(crate) fn evaluate_here(&self, sources: &[&Source], seeds: &[u64]) -> Result<Vec<Evaluation>> {
        let players: Vec<_> = self.pool.install(|| sources.par_iter().map(|source| self.player(source)).collect());
        let ready: Vec<_> = players.iter().filter_map(|player| player.as_deref().ok()).collect();
        let mut played = self.simulate(&ready, seeds, Keep::Edge)?.into_iter();
        let evaluate = |player: &Result<Arc<Player>>| match player.as_deref() {
            Ok(player) => Ok(Evaluation::of(player, played.next().expect("each ready player was played"))),
            Err(refusal @ Error::Refused(_)) => Ok(Evaluation::refused(refusal)),
            Err(error) => Err(error.clone()),
        };
        players.iter().map(evaluate).collect()
    }
}

//! The edges of a batch of candidates on shared seeds, through the journal. Sweeps and the tuner build on this.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fastsweep_jit::HeavyCalls;
use fastsweep_market::Detail;
use fastsweep_sol::Source;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::player::Player;
use crate::simulate::{Played, WAVE};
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
    fn refused(error: &Error) -> Self {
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

    pub fn add(&mut self, later: &Self) {
        self.edges.extend(&later.edges);
        self.conduct.add(&later.conduct);
    }
}

impl Runner {
    /// Evaluates at most [`BATCH`] sources. One that is refused comes back disqualified.
    pub(crate) fn evaluate(&self, sources: &[Source], seeds: &Seeds, journal: &Journal) -> Result<Vec<Evaluation>> {
        let mut evaluations = vec![Evaluation::default(); sources.len()];
        let mut players: Vec<Option<Result<Player>>> = sources.iter().map(|_| None).collect();
        let hashes: Vec<_> = sources.iter().map(|source| crate::digest(source.text())).collect();
        for wave in seeds.chunks(WAVE) {
            let context = self.key(&["edges", &wave.key()]);
            let key = |index: usize| crate::digest(format!("{context} {}", hashes[index]));
            let mut missing = Vec::new();
            for (index, evaluation) in
                evaluations.iter_mut().enumerate().filter(|(_, evaluation)| evaluation.conduct.disqualified.is_none())
            {
                match journal.get(&key(index))? {
                    Some(recalled) => evaluation.add(&recalled),
                    None => missing.push(index),
                }
            }
            self.progress().advance(((sources.len() - missing.len()) * wave.count()) as u64);
            if missing.is_empty() {
                continue;
            }

            self.pool.install(|| {
                let wanted =
                    players.par_iter_mut().zip(sources).enumerate().filter(|(index, _)| missing.contains(index));
                wanted.for_each(|(_, (player, source))| _ = player.get_or_insert_with(|| self.player(source)));
            });
            let prepared: Vec<_> = missing.iter().filter_map(|&index| players[index].as_ref()).collect();
            let ready: Vec<_> = prepared.iter().filter_map(|player| player.as_ref().ok()).collect();
            let mut played = self.simulate(&ready, &wave.to_vec(), Detail::Edge)?.into_iter();
            for (&index, player) in missing.iter().zip(prepared) {
                let evaluation = match player {
                    Ok(player) => Evaluation::of(player, played.next().expect("each ready player was played")),
                    Err(refusal @ Error::Refused(_)) => Evaluation::refused(refusal),
                    Err(error) => return Err(error.clone()),
                };
                journal.put(&key(index), &evaluation)?;
                evaluations[index].add(&evaluation);
            }
        }
        Ok(evaluations)
    }
}

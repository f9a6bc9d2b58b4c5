//! What solc and revm have to say before a native result is given out.

use fastsweep_evm::{Artifact, CompileError};
use fastsweep_jit::{GAS_LIMIT, HeavyCalls};
use fastsweep_sol::{Diagnostic, Source};
use serde::Serialize;

use crate::check::gas::replays::Replays;
use crate::check::parity::engines_disagree;
use crate::engine::prepare::Player;
use crate::engine::simulate::{Keep, WAVE};
use crate::{Engine, Error, ParityOptions, Result, Runner, Seeds};

/// A winner's calls are compared on this many of its seeds, and on this many calls of each.
const SAMPLED_SEEDS: usize = 3;
const SAMPLED_CALLS: u64 = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Verification {
    /// solc accepts the file, no call runs out of gas, and each call that revm saw gave the native answer.
    Verified {
        code_bytes: usize,
        calls_on_revm: u64,
        /// The most that any of those calls needed.
        peak_gas: Option<u64>,
    },
    /// The result comes from the EVM itself.
    RanOnEvm,
    /// No solc could be had.
    Unverified { reason: String },
    /// solc and revm were turned off.
    Skipped {
        /// Whether the gas screen could not rule out running out of gas.
        near_gas_limit: bool,
    },
}

impl Verification {
    /// The most gas that a call on revm needed.
    pub fn peak_gas(&self) -> Option<u64> {
        match *self {
            Self::Verified { peak_gas, .. } => peak_gas,
            _ => None,
        }
    }
}

impl Runner {
    /// For `run` and `pair`. `compiled` is `None` without a toolchain.
    pub(crate) fn vouch_for_score(
        &self,
        player: &Player,
        compiled: Option<Result<Artifact, CompileError>>,
        heavy: Vec<(u64, HeavyCalls)>,
    ) -> Result<Verification> {
        let Some(native) = player.native() else { return Ok(Verification::RanOnEvm) };
        let (source, near_gas_limit) = (&player.source, native.opens_near_limit || !heavy.is_empty());
        let artifact = match compiled {
            None => return Ok(Verification::Skipped { near_gas_limit }),
            Some(Err(CompileError::Unavailable(reason))) if near_gas_limit => {
                let doubt = Diagnostic::of_file(
                    "there is no score, because only an EVM can tell whether this strategy runs out of gas",
                );
                return Err(Error::refused(source, &[doubt.help(reason)]));
            }
            Some(Err(CompileError::Unavailable(reason))) => return Ok(Verification::Unverified { reason }),
            Some(compiled) => compiled.map_err(|error| Error::from_compiler(source, error))?,
        };
        let (mut calls_on_revm, mut peak_gas) = (0, None);
        if near_gas_limit {
            let evm = self.evm_player(source, &artifact)?.code;
            let replays = self.replay_heavy_calls(player, &evm, heavy)?;
            (calls_on_revm, peak_gas) = (1 + replays.calls(), Some(replays.peak_gas.max(evm.init_gas.max_needed_gas)));
        }
        Ok(Verification::Verified { code_bytes: artifact.runtime.len(), calls_on_revm, peak_gas })
    }

    /// The parity stage for the winner of a search on `seeds`. [`Error::Refused`] disqualifies it.
    pub(crate) fn vouch_for_winner(
        &self,
        source: &Source,
        seeds: &Seeds,
        near_gas_limit: bool,
    ) -> Result<(Verification, Replays)> {
        let unchecked = |verification| Ok((verification, Replays::default()));
        let artifact = match self.compile(source) {
            _ if self.toolchain.is_none() => return unchecked(Verification::Skipped { near_gas_limit }),
            _ if self.settings.engine == Engine::Evm => return unchecked(Verification::RanOnEvm),
            Err(CompileError::Unavailable(reason)) => return unchecked(Verification::Unverified { reason }),
            compiled => compiled.map_err(|error| Error::from_compiler(source, error))?,
        };
        let (player, evm) = (self.player(source)?, self.evm_player(source, &artifact)?);

        let mut heavy = Vec::new();
        self.progress()
            .begin("finding the winner's heaviest calls", if near_gas_limit { seeds.count() as u64 } else { 0 });
        for wave in seeds.chunks(WAVE).filter(|_| near_gas_limit) {
            let simulations = self
                .simulate(&[&player], &wave.to_vec(), Keep::Edge)?
                .remove(0)
                .map_err(|fatal| fatal.refusal(source))?;
            heavy.extend(
                simulations
                    .into_iter()
                    .filter(|simulation| !simulation.heavy.is_empty())
                    .map(|simulation| (simulation.seed, simulation.heavy)),
            );
        }
        let replays = self.replay_heavy_calls(&player, &evm.code, heavy)?;

        let sample = Seeds::listed(&seeds.shuffled(0)[..seeds.count().min(SAMPLED_SEEDS)])?;
        let options = ParityOptions {
            exact: true,
            gas_limit: GAS_LIMIT,
            callbacks: Some(SAMPLED_CALLS),
            ..ParityOptions::default()
        };
        let report = self.compare_engines(&player, &evm, &sample, &options, None)?;
        if let Some(breach) = &report.first_gas_breach {
            return Err(breach.refusal(source));
        }
        if let Some(divergence) = report.first_divergences.first() {
            return Err(engines_disagree(source, &divergence.to_string()));
        }
        let (calls_on_revm, peak_gas) = (report.calls + replays.calls(), Some(report.peak_gas.max(replays.peak_gas)));
        Ok((Verification::Verified { code_bytes: artifact.runtime.len(), calls_on_revm, peak_gas }, replays))
    }
}

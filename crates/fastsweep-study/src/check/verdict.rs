//! The one verdict on whether a result may be given out.
//!
//! Commands never call the evaluation pipeline. They get their numbers here, in two types that nothing else can make:
//!
//! - [`Cleared`]: simulations in which no call runs out of gas. That is enough for a row of a ranking.
//! - [`Checked`]: those of a whole file, which solc accepts and on which revm agrees. Scores, references and winners
//!   need that.
//!
//! A verdict depends on the source, the seeds and the settings alone, and not on what was evaluated before.

use std::ops::Deref;
use std::sync::Arc;

use fastsweep_evm::CompileError;
use fastsweep_jit::{GAS_LIMIT, Options as JitOptions, Profiles};
use fastsweep_sol::{Diagnostic, Source};
use rayon::prelude::*;
use serde::Serialize;

use super::gas::Purpose;
use super::parity::{ParityOptions, compare_locally, engines_disagree};
use crate::engine::evaluate::{Candidate, evaluate};
use crate::engine::evaluation::Evaluation;
use crate::engine::prepare::{Backend, Prepared, check_text, deploy, lower, prepare, prepare_anew};
use crate::engine::result_store::ResultStore;
use crate::engine::simulate::{Request, Simulation};
use crate::engine::simulator::Simulator;
use crate::{Engine, Error, Result, Seeds};

/// So many calls of a file are compared on revm, if its first [`MOST_SAMPLED_SEEDS`] seeds have them.
const SAMPLED_CALLS: u64 = 400;
const MOST_SAMPLED_SEEDS: usize = 32;
/// The sample is spread over at least so many seeds.
const SEEDS_SAMPLED_AT_ONCE: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Verification {
    /// solc accepts the file, no call runs out of gas, and each call that revm saw gave the native answer.
    Verified {
        code_bytes: usize,
        calls_on_revm: u64,
        /// No call of the whole run needs more, before refunds.
        peak_gas: Option<u64>,
    },
    /// The result comes from the EVM itself.
    RanOnEvm,
    /// No solc could be had. No call is near the gas limit.
    Unverified { reason: String },
    /// solc and revm were turned off.
    Skipped {
        /// Whether a call may have run out of gas.
        near_gas_limit: bool,
    },
}

impl Verification {
    /// Whether a call may have run out of gas unseen.
    pub fn may_run_out_of_gas(&self) -> bool {
        *self == Self::Skipped { near_gas_limit: true }
    }

    pub(crate) fn code_bytes(&self) -> Option<u64> {
        match *self {
            Self::Verified { code_bytes, .. } => Some(code_bytes as u64),
            _ => None,
        }
    }

    /// The most gas that a call of the run needs.
    pub fn peak_gas(&self) -> Option<u64> {
        match *self {
            Self::Verified { peak_gas, .. } => peak_gas,
            _ => None,
        }
    }
}

/// Results in which no call runs out of gas unseen. Gas stays in doubt only if solc and revm were turned off.
///
/// The default is that of no seeds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cleared(Evaluation);

impl Deref for Cleared {
    type Target = Evaluation;

    fn deref(&self) -> &Evaluation {
        &self.0
    }
}

impl Cleared {
    /// Adds the results on the seeds that follow.
    pub fn add(&mut self, later: Self) {
        self.0.add(later.0);
    }

    /// Takes out what grows with the seeds, and leaves the totals.
    pub fn take_edges(&mut self) -> Vec<f64> {
        self.take_simulations();
        std::mem::take(&mut self.0.edges)
    }

    pub fn take_simulations(&mut self) -> Vec<Simulation> {
        std::mem::take(&mut self.0.simulations)
    }
}

/// The results of a whole file, with what solc and revm say of it.
pub(crate) struct Checked {
    cleared: Cleared,
    verification: Verification,
}

impl Checked {
    pub fn results(&self) -> &Cleared {
        &self.cleared
    }

    pub fn verification(&self) -> &Verification {
        &self.verification
    }
}

/// What solc says of a file that it does not refuse.
#[derive(Clone)]
enum Solc {
    Accepts { code_bytes: usize },
    Unavailable { reason: String },
    TurnedOff,
}

impl Solc {
    fn ask(simulator: &Simulator, source: &Source) -> Result<Self> {
        if simulator.toolchain.is_none() {
            return Ok(Self::TurnedOff);
        }
        match simulator.compile(source) {
            Ok(artifact) => Ok(Self::Accepts { code_bytes: artifact.runtime.len() }),
            Err(CompileError::Unavailable(reason)) => Ok(Self::Unavailable { reason }),
            Err(error) => Err(Error::from_compiler(source, error)),
        }
    }
}

/// A whole file that has passed the text rules and solc, and is ready to be simulated.
pub(crate) struct Submission {
    pub prepared: Arc<Prepared>,
    backend: Backend,
    solc: Solc,
}

/// The checks that need no solc. They come first, as they take no time and explain more.
pub(crate) fn check_source(simulator: &Simulator, source: &Source, engine: Engine) -> Result<()> {
    check_text(source)?;
    if engine == Engine::Native { lower(&simulator.with_base_files(source)).map(drop) } else { Ok(()) }
}

impl Submission {
    pub fn open(simulator: &Simulator, source: &Source, engine: Engine) -> Result<Self> {
        Self::open_with(simulator, source, engine, |source, backend| prepare(simulator, source, backend))
    }

    /// Opens the files side by side, as solc takes seconds for each.
    pub fn open_all(simulator: &Simulator, sources: &[&Source]) -> Vec<Result<Self>> {
        let open = |source: &&Source| Self::open(simulator, source, simulator.engine);
        simulator.pool.install(|| sources.par_iter().with_max_len(1).map(open).collect())
    }

    /// With code of its own that records which branches its simulations take.
    pub fn open_with_coverage(simulator: &Simulator, source: &Source) -> Result<Self> {
        let options = JitOptions { finds_branches: true, ..simulator.jit };
        let prepare = |source: &Source, backend| {
            prepare_anew(simulator, source, backend, &Profiles::default(), options).map(Arc::new)
        };
        Self::open_with(simulator, source, simulator.engine, prepare)
    }

    fn open_with(
        simulator: &Simulator,
        source: &Source,
        engine: Engine,
        prepare: impl FnOnce(&Source, Backend) -> Result<Arc<Prepared>>,
    ) -> Result<Self> {
        check_source(simulator, source, engine)?;
        let source = &simulator.with_base_files(source);
        let solc = Solc::ask(simulator, source)?;
        let backend = match (engine, &solc) {
            (Engine::Evm, _) => Backend::Evm,
            (Engine::Native, Solc::Accepts { .. }) => Backend::Priced,
            (Engine::Native, _) => Backend::Unpriced,
        };
        Ok(Self { prepared: prepare(source, backend)?, backend, solc })
    }

    pub fn source(&self) -> &Source {
        &self.prepared.source
    }

    /// Gives the verdict on its results on `seeds`. An [`Error::Refused`] leaves it without a score.
    pub fn check(&self, simulator: &Simulator, seeds: &Seeds, cleared: Cleared) -> Result<Checked> {
        let verification = match self.solc.clone() {
            _ if self.backend == Backend::Evm => Verification::RanOnEvm,
            Solc::TurnedOff => Verification::Skipped { near_gas_limit: cleared.gas.in_doubt },
            Solc::Unavailable { reason } => Verification::Unverified { reason },
            Solc::Accepts { code_bytes } => {
                let (calls_on_revm, sampled_peak) = self.compare_sample(simulator, seeds)?;
                Verification::Verified { code_bytes, calls_on_revm, peak_gas: cleared.gas.peak.max(Some(sampled_peak)) }
            }
        };
        Ok(Checked { cleared, verification })
    }

    /// Gives the first calls of the first seeds to revm too. Returns their number, and the most gas that one needed.
    fn compare_sample(&self, simulator: &Simulator, seeds: &Seeds) -> Result<(u64, u64)> {
        let source = self.source();
        let deployed = deploy(simulator, source)?;
        let mut calls = 0;
        let mut peak_gas = deployed.code.init_gas.max_needed_gas;
        for seeds in seeds.slice(0..seeds.count().min(MOST_SAMPLED_SEEDS)).chunks(SEEDS_SAMPLED_AT_ONCE) {
            let callbacks = Some(SAMPLED_CALLS / seeds.count() as u64);
            let options = ParityOptions { exact: true, gas_limit: GAS_LIMIT, callbacks, ..ParityOptions::default() };
            let findings = compare_locally(simulator, &self.prepared, &deployed, &seeds.to_vec(), &options)?;
            if let Some(breach) = &findings.first_gas_breach {
                return Err(breach.refusal(source));
            }
            if let Some(divergence) = findings.first_divergences.first() {
                return Err(engines_disagree(source, &divergence.to_string()));
            }
            calls += findings.rows.iter().map(|row| row.n).sum::<u64>();
            peak_gas = findings.rows.iter().map(|row| row.peak).fold(peak_gas, u64::max);
            if calls >= SAMPLED_CALLS {
                break;
            }
        }
        Ok((calls, peak_gas))
    }

    fn clear(
        &self,
        simulator: &Simulator,
        seeds: &Seeds,
        mut evaluation: Evaluation,
        store: &dyn ResultStore,
    ) -> Result<Cleared> {
        match &self.solc {
            _ if !evaluation.gas.in_doubt => {}
            Solc::TurnedOff => {}
            Solc::Unavailable { reason } => {
                let doubt = "there is no score, because only an EVM can tell whether this strategy runs out of gas";
                return Err(Error::refused(self.source(), &[Diagnostic::of_file(doubt).help(reason)]));
            }
            Solc::Accepts { .. } => {
                evaluation.gas.peak = Some(super::gas::peak_on_evm(simulator, self.source(), seeds, store)?);
                evaluation.gas.in_doubt = false;
            }
        }
        Ok(Cleared(evaluation))
    }
}

/// Simulates whole files. Each gets its results or its refusal; any other error ends the work.
pub(crate) fn clear_submissions(
    simulator: &Simulator,
    submissions: &[&Submission],
    seeds: &Seeds,
    request: Request,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Cleared>>> {
    let candidates: Vec<_> = submissions
        .iter()
        .map(|own| Candidate { source: own.source(), backend: own.backend, prepared: Some(&own.prepared) })
        .collect();
    let evaluations = evaluate(simulator, &candidates, seeds, request, store)?;
    let clear = |(submission, evaluation): (&&Submission, Result<Evaluation>)| {
        refusal_apart(evaluation.and_then(|evaluation| submission.clear(simulator, seeds, evaluation, store)))
    };
    submissions.iter().zip(evaluations).map(clear).collect()
}

/// The edges of one whole file, such as a reference or a winner.
pub(crate) fn check_file(
    simulator: &Simulator,
    source: &Source,
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<Checked> {
    let submission = Submission::open(simulator, source, simulator.engine)?;
    let cleared = clear_submissions(simulator, &[&submission], seeds, Request::EDGES, store)?.remove(0)?;
    submission.check(simulator, seeds, cleared)
}

/// Simulates the candidates of a search. Each gets its edges or its refusal; any other error ends the work.
///
/// solc takes far longer than a candidate's simulations, so it sees only those whose gas is still in doubt.
pub(crate) fn clear_candidates(
    simulator: &Simulator,
    sources: &[Source],
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Cleared>>> {
    clear_for(Purpose::Ranking, simulator, sources, seeds, store)
}

/// Like [`clear_candidates`], for results that only steer a search. A template's price is kept, and needs no margin.
pub(crate) fn screen_candidates(
    simulator: &Simulator,
    sources: &[Source],
    seeds: &Seeds,
    needs_prices: bool,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Cleared>>> {
    clear_for(Purpose::Steering { needs_prices }, simulator, sources, seeds, store)
}

fn clear_for(
    purpose: Purpose,
    simulator: &Simulator,
    sources: &[Source],
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Cleared>>> {
    let sources: Vec<_> = sources.iter().map(|source| simulator.with_base_files(source)).collect();
    let evaluations = match simulator.engine {
        Engine::Native => super::gas::evaluate_candidates(simulator, &sources, seeds, purpose, store)?,
        Engine::Evm => {
            let candidate = |source| Candidate { source, backend: Backend::Evm, prepared: None };
            evaluate(simulator, &sources.iter().map(candidate).collect::<Vec<_>>(), seeds, Request::EDGES, store)?
        }
    };

    let needs_solc = |index: &usize| {
        simulator.toolchain.is_some() && evaluations[*index].as_ref().is_ok_and(|evaluation| evaluation.gas.in_doubt)
    };
    let doubtful: Vec<_> = (0..sources.len()).filter(needs_solc).collect();
    let doubtful_sources: Vec<_> = doubtful.iter().map(|&index| &sources[index]).collect();
    let settled = clear_files(simulator, &doubtful_sources, seeds, store)?;

    let mut results: Vec<_> = evaluations.into_iter().map(|evaluation| evaluation.map(Cleared)).collect();
    doubtful.into_iter().zip(settled).for_each(|(index, result)| results[index] = result);
    Ok(results)
}

/// Like [`clear_candidates`], with a run of solc for every one.
pub(crate) fn clear_files(
    simulator: &Simulator,
    sources: &[&Source],
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Cleared>>> {
    let opened = Submission::open_all(simulator, sources).into_iter().map(refusal_apart).collect::<Result<Vec<_>>>()?;
    let submissions: Vec<_> = opened.iter().flatten().collect();
    let mut cleared = clear_submissions(simulator, &submissions, seeds, Request::EDGES, store)?.into_iter();
    Ok(opened.into_iter().map(|opened| opened.and_then(|_| cleared.next().expect("it was simulated"))).collect())
}

/// Keeps a refusal, which concerns one strategy of many, inside. Any other error comes out.
pub(crate) fn refusal_apart<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => error.into_refusal().map(Err),
    }
}

//! A file's gas on a whole run, for an entrant to budget by. A breach is a finding here, and not a refusal.

use std::sync::Arc;

use fastsweep_sol::Source;
use rayon::prelude::*;

use super::heaviest::{HeaviestCall, heaviest_call};
use crate::engine::evaluate::{Candidate, WAVE, evaluate_locally};
use crate::engine::evaluation::{Part, join};
use crate::engine::prepare::{Backend, Evm, Prepared, prepare};
use crate::engine::simulate::{Keep, Request};
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::simulate_on_evm;
use crate::{CallbackGas, Failures, Result, Seeds};

/// revm takes a hundred times as long, so where it must make every call it gets so many seeds.
const SEEDS_ON_EVM: usize = 2;

pub(crate) struct Survey {
    /// The most that a call needs. One that runs out needs all that it has.
    pub peak: u64,
    /// How many seeds that covers.
    pub seeds: u64,
    pub failures: Failures,
}

/// What a priced strategy did on some seeds.
pub(crate) enum Priced {
    Fits {
        heaviest: Box<HeaviestCall>,
        failures: Failures,
    },
    /// Native code cannot go on, usually because a call runs out of gas.
    StopsOn {
        seed: u64,
    },
    /// The frontend refuses the file, or a replay has contradicted the prices.
    NeedsEvm,
}

pub(crate) fn survey(simulator: &Simulator, deployed: &Prepared<Evm>, seeds: &Seeds) -> Result<Survey> {
    let mut on_evm = seeds.slice(0..seeds.count().min(SEEDS_ON_EVM)).to_vec();
    match price(simulator, deployed, seeds)? {
        Priced::Fits { heaviest, failures } => {
            return Ok(Survey { peak: heaviest.bound, seeds: seeds.count() as u64, failures });
        }
        Priced::StopsOn { seed } if !on_evm.contains(&seed) => on_evm.push(seed),
        _ => {}
    }
    let simulate = |&seed: &u64| simulate_on_evm(simulator, deployed, &deployed.code, seed, Keep::Edge);
    let simulations: Vec<_> = simulator.pool.install(|| on_evm.par_iter().map(simulate).collect());
    simulator.check_cancelled()?;
    let mut gas = CallbackGas::default();
    let mut failures = Failures::default();
    for simulation in &simulations {
        gas.add(&simulation.gas.unwrap_or_default().after_swap);
        failures.add(&simulation.failures);
    }
    Ok(Survey { peak: gas.max_needed_gas, seeds: on_evm.len() as u64, failures })
}

/// Prices every call on the seeds, on this machine.
pub(crate) fn price(simulator: &Simulator, deployed: &Prepared<Evm>, seeds: &Seeds) -> Result<Priced> {
    let source = simulator.with_base_files(&deployed.source);
    let Ok(priced) = prepare(simulator, &source, Backend::Priced) else { return Ok(Priced::NeedsEvm) };
    simulator.progress().begin("pricing each call", seeds.count() as u64);
    let mut peaks = Vec::new();
    let mut failures = Failures::default();
    for wave in seeds.chunks(WAVE).map(|wave| wave.to_vec()) {
        let parts = simulate_wave(simulator, &source, &priced, &wave)?;
        let stops = parts.iter().filter_map(|part| match part {
            Part::Refused { position, .. } => Some(*position),
            Part::Simulated { .. } => None,
        });
        if let Some(position) = stops.min() {
            return Ok(Priced::StopsOn { seed: wave[position] });
        }
        let Some(evaluation) = join(parts, &wave).ok().filter(|all| !all.gas.in_doubt) else {
            return Ok(Priced::NeedsEvm);
        };
        failures.add(&evaluation.failures);
        peaks.extend(evaluation.simulations.iter().map(|own| (own.seed, own.gas_use.peak.unwrap_or_default())));
    }
    let heaviest = heaviest_call(simulator, &priced, &deployed.code.contract, peaks).into();
    simulator.check_cancelled()?;
    Ok(Priced::Fits { heaviest, failures })
}

fn simulate_wave(simulator: &Simulator, source: &Source, priced: &Arc<Prepared>, seeds: &[u64]) -> Result<Vec<Part>> {
    let candidate = Candidate { source, backend: Backend::Priced, prepared: Some(priced) };
    let mut parts = Vec::new();
    evaluate_locally(
        simulator,
        &[candidate],
        seeds,
        Request { keep: Keep::Outcome, ..Request::EDGES },
        &mut |_, part| {
            parts.push(part);
            Ok(())
        },
    )?;
    Ok(parts)
}

//! Candidates on shared seeds, for searches that the caller drives.

use fastsweep_sol::Source;

use crate::check::verdict::{Checked, check_file, check_source, clear_candidates, clear_files, refusal_apart};
use crate::engine::result_store::NoStore;
use crate::engine::simulator::Simulator;
use crate::strategy::{assignments, tunables};
use crate::{Cause, Failures, Result, Seeds, Verification};

/// One candidate's result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edges {
    /// In seed order, or why the candidate has no score.
    pub edges: Result<Vec<f64>, Cause>,
    pub failures: Failures,
    /// Whether it may run out of gas. That is left open only if solc and revm are turned off.
    pub near_gas_limit: bool,
    /// Why solc has seen neither it nor the file as written, although the settings ask for that.
    pub unverified: Option<String>,
}

pub(crate) fn edges(
    simulator: &Simulator,
    strategy: &Source,
    candidates: &[Vec<(impl AsRef<str>, impl AsRef<str>)>],
    seeds: &Seeds,
) -> Result<Vec<Edges>> {
    check_source(simulator, strategy, simulator.engine)?;
    let tunables = tunables(&simulator.with_base_files(strategy))?;
    let sources = candidates.iter().map(|constants| Ok(tunables.apply(&assignments(&tunables, constants)?)));
    let sources = sources.collect::<Result<Vec<_>>>()?;

    simulator.progress().begin("simulating", (sources.len() * seeds.count()) as u64);
    // The file as written stands for its candidates before solc and revm. If it is refused, each stands for itself.
    let as_written = refusal_apart(check_file(simulator, strategy, &seeds.slice(0..1), &NoStore))?;
    let unverified = match as_written.as_ref().map(Checked::verification) {
        Ok(Verification::Unverified { reason }) => Some(reason.clone()),
        _ => None,
    };
    let results = match as_written {
        Ok(_) => clear_candidates(simulator, &sources, seeds, &NoStore)?,
        Err(_) => clear_files(simulator, &sources.iter().collect::<Vec<_>>(), seeds, &NoStore)?,
    };
    let edges = results.into_iter().map(|result| match result {
        Ok(mut cleared) => Edges {
            edges: Ok(cleared.take_edges()),
            failures: cleared.failures.clone(),
            near_gas_limit: cleared.gas.in_doubt,
            unverified: unverified.clone(),
        },
        Err(refusal) => Edges {
            edges: Err(refusal.cause()),
            failures: Failures::default(),
            near_gas_limit: false,
            unverified: None,
        },
    });
    Ok(edges.collect())
}

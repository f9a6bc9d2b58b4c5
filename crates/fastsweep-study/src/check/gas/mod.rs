//! Whether a strategy's calls fit the gas limit, where its own prices are not the answer.

mod candidates;
mod heaviest;
mod survey;

use fastsweep_sol::Source;

use crate::engine::evaluate::{Candidate, WAVE, evaluate};
use crate::engine::prepare::Backend;
use crate::engine::result_store::ResultStore;
use crate::engine::simulate::{Keep, Request};
use crate::engine::simulator::Simulator;
use crate::{FailureKind, Result, Seeds};
pub use candidates::MOST_TEMPLATE_GAS;
pub(crate) use candidates::{Purpose, evaluate_candidates};
pub(crate) use heaviest::HeaviestCall;
pub(crate) use survey::{Priced, price, survey};

/// Runs every call on revm, for a strategy whose prices a replay has contradicted. Gives the most gas that one needs.
pub(crate) fn peak_on_evm(
    simulator: &Simulator,
    source: &Source,
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<u64> {
    let candidate = Candidate { source, backend: Backend::Evm, prepared: None };
    let request = Request { keep: Keep::Outcome, ..Request::EDGES };
    simulator.progress().begin("measuring gas on revm", seeds.count() as u64);
    let mut peak = 0;
    for wave in seeds.chunks(WAVE) {
        let evaluation = evaluate(simulator, &[candidate], &wave, request, store)?.remove(0)?;
        if let Some(breaches) = evaluation.failures.groups.iter().find(|group| group.kind == FailureKind::Oog) {
            return Err(breaches.first.refusal(source));
        }
        let reports = evaluation.simulations.iter().filter_map(|simulation| simulation.gas);
        peak = reports.map(|report| report.after_swap.max_needed_gas).fold(peak, u64::max);
    }
    Ok(peak)
}

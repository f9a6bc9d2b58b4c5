//! Clears a search's candidates without a run of solc for each.
//!
//! Either of two bounds clears one: the static bound, or the price of its [template](fastsweep_sol::Template) with a
//! margin. Which is tried first changes only the speed.

use std::ops::ControlFlow;

use fastsweep_jit::{GAS_LIMIT, GasUse, Lane, SAFE_GAS};
use fastsweep_sol::Source;

use crate::engine::evaluate::{Candidate, evaluate};
use crate::engine::evaluation::Evaluation;
use crate::engine::prepare::{Backend, prepare};
use crate::engine::result_store::ResultStore;
use crate::engine::simulate::Request;
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;
use crate::engine::template::family_of;
use crate::{Result, Seeds};

/// The highest price of a template's call that clears a candidate. Its own code may need 2.8% more, and still fit.
///
/// The price allows for all that solc may inline or not, so the margin is for the layout of the stack. `tests/it/templates.rs` measures that.
pub const MOST_TEMPLATE_GAS: u64 = 241_000;

/// So many seeds of a study's first candidate tell whether the static bound is worth trying first.
const SAMPLED_SEEDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The results are given out, so a template's price must leave a margin.
    Ranking,
    /// They only steer a search, which wants a template's price too. With `needs_prices` it wants every candidate's.
    Steering { needs_prices: bool },
}

impl Purpose {
    /// The gas to record for a candidate whose template has this, if that is enough to clear it.
    fn accept(self, gas: GasUse) -> Option<GasUse> {
        let price = gas.peak.filter(|_| !gas.in_doubt)?;
        match self {
            Self::Ranking => (price <= MOST_TEMPLATE_GAS).then(GasUse::default),
            Self::Steering { .. } => (price <= GAS_LIMIT).then_some(gas),
        }
    }
}

/// Each candidate's results or its refusal. Where the gas is still in doubt, only its own bytecode can tell.
pub(crate) fn evaluate_candidates(
    simulator: &Simulator,
    sources: &[Source],
    seeds: &Seeds,
    purpose: Purpose,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Evaluation>>> {
    let evaluate_as = |backend, indices: &[usize]| {
        let candidate = |&index: &usize| Candidate { source: &sources[index], backend, prepared: None };
        evaluate(simulator, &indices.iter().map(candidate).collect::<Vec<_>>(), seeds, Request::EDGES, store)
    };
    let mut results: Vec<Option<Result<Evaluation>>> = vec![None; sources.len()];
    let try_templates = |results: &mut [Option<Result<Evaluation>>], indices: Vec<usize>| -> Result<()> {
        for (&index, result) in indices.iter().zip(evaluate_as(Backend::Template, &indices)?) {
            if let Ok(evaluation) = result
                && let Some(gas) = purpose.accept(evaluation.gas)
            {
                results[index] = Some(Ok(Evaluation { gas, ..evaluation }));
            }
        }
        Ok(())
    };

    let first = sources.first().filter(|_| simulator.toolchain.is_some());
    let family = first.and_then(|first| family_of(simulator, first).ok()).map(|(_, family)| family);
    if let Some(family) = &family
        && family.was_sampled.set(()).is_ok()
        && sample_is_in_doubt(simulator, &sources[0], seeds)
    {
        _ = family.needs_prices.set(());
    }
    let templates_first = purpose == Purpose::Steering { needs_prices: true }
        || family.as_ref().is_some_and(|family| family.needs_prices.get().is_some());
    if templates_first {
        try_templates(&mut results, (0..sources.len()).collect())?;
    }

    let open: Vec<_> = (0..sources.len()).filter(|&index| results[index].is_none()).collect();
    for (&index, result) in open.iter().zip(evaluate_as(Backend::Unpriced, &open)?) {
        results[index] = Some(result);
    }

    let is_in_doubt = |&index: &usize| matches!(&results[index], Some(Ok(evaluation)) if evaluation.gas.in_doubt);
    let doubtful: Vec<_> = open.into_iter().filter(is_in_doubt).collect();
    if !templates_first && !doubtful.is_empty() && simulator.toolchain.is_some() {
        family.inspect(|family| _ = family.needs_prices.set(()));
        try_templates(&mut results, doubtful)?;
    }
    Ok(results.into_iter().flatten().collect())
}

fn sample_is_in_doubt(simulator: &Simulator, source: &Source, seeds: &Seeds) -> bool {
    let Ok(prepared) = prepare(simulator, source, Backend::Unpriced) else { return false };
    let Some(native) = prepared.native().filter(|native| !native.is_constant) else { return false };
    (0..seeds.count().min(SAMPLED_SEEDS)).any(|position| {
        let mut lane = Lane::new(&native.strategy, &prepared.slots);
        step_through(simulator, seeds.get(position), prepared.fees, None, |board, revealed| {
            lane.set_slots(revealed);
            match lane.call(board, 0) {
                (_, Some(bound)) if bound > SAFE_GAS => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        native.gas_use(lane.tally().gas).in_doubt
    })
}

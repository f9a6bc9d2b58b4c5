//! A strategy that has been compiled, deployed and initialized, and is ready for any seed.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastsweep_evm::{Artifact, CallbackGas, Contract, Ending, Machine, Receipt};
use fastsweep_jit::{
    Answer, Call, CompileReport, GasUse, Lane, Options as JitOptions, Profiles, SAFE_GAS, Slots, Strategy,
};
use fastsweep_market::Fees;
use fastsweep_sol::ir::{Entry, Program, Word};
use fastsweep_sol::{Source, check_rules};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, describe_breach, describe_need};
use super::priced::{Bytecode, measure_breach};
use super::simulator::Simulator;
use super::stepwise::step_through;
use super::template::prepare_template;
use crate::{Error, Result};

/// What runs a strategy, and how much it knows of gas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Backend {
    /// Native code with a generous bound on gas. It needs no solc.
    Unpriced,
    /// Native code, with gas priced from the strategy's own bytecode.
    Priced,
    /// Native code for a study's candidate, with the gas of its template's bytecode in place of its own.
    Template,
    /// The bytecode on revm.
    Evm,
}

/// What revm has shown of the calls before the first trade.
#[derive(Clone, Copy)]
pub(crate) enum OpeningGas {
    Unknown,
    Fits,
    /// The template's `afterInitialize` needs this much.
    Template(u64),
}

pub(crate) struct Prepared<Code = AnyCode> {
    pub source: Source,
    pub name: String,
    /// What `afterInitialize` returned, and left.
    pub fees: Fees,
    pub slots: Slots,
    pub code: Code,
}

pub(crate) struct Native {
    pub strategy: Strategy,
    pub is_constant: bool,
    /// That of the calls which no simulation makes: those before the first trade, and all of a constant strategy's.
    unseen_gas: GasUse,
}

impl Native {
    /// What a simulation shows of the strategy's gas, given what its own calls used.
    pub fn gas_use(&self, mut calls: GasUse) -> GasUse {
        calls.add(&self.unseen_gas);
        calls.in_doubt |= self.strategy.has_false_prices();
        calls
    }
}

pub(crate) struct Evm {
    pub contract: Contract,
    pub name_gas: u64,
    pub init_gas: CallbackGas,
}

pub(crate) enum AnyCode {
    Native(Box<Native>),
    Evm(Evm),
}

impl Prepared {
    pub fn native(&self) -> Option<&Native> {
        match &self.code {
            AnyCode::Native(native) => Some(native),
            AnyCode::Evm(_) => None,
        }
    }

    /// The compiler's stages, and how its code fared over so many calls, if the settings ask for that.
    pub fn listing(&self, simulator: &Simulator, calls: u64) -> Option<String> {
        let native = self.native().filter(|_| simulator.dump)?;
        if native.is_constant {
            let program = native.strategy.program().listing(&self.source);
            return Some(format!("{program}\nthe fees are constant, so the market makes no calls"));
        }
        let CompileReport { interpreted_calls, compiles, compile_time, back_end, code_bytes, .. } =
            native.strategy.compile_report();
        let share = 100.0 * (1.0 - interpreted_calls as f64 / calls.max(1) as f64);
        let back_end = back_end.map_or("none".to_owned(), |back_end| format!("{back_end:?}").to_lowercase());
        let summary = [
            format!("back end: {back_end}, with {:?}", simulator.simd),
            format!(
                "compiled code: {share:.4}% of calls, {code_bytes} bytes, {compiles} compiles in {compile_time:.1?}"
            ),
            format!("interpreter: {interpreted_calls} calls"),
        ];
        Some(native.strategy.dump(&self.source) + &summary.join("\n"))
    }
}

/// Refuses what the official validator refuses by its text.
pub(crate) fn check_text(source: &Source) -> Result<()> {
    match &check_rules(source)[..] {
        [] => Ok(()),
        findings => Err(Error::refused(source, findings)),
    }
}

/// The IR, or the frontend's reasons why there is none.
pub(crate) fn lower(source: &Source) -> Result<Program> {
    fastsweep_sol::compile(source).map_err(|errors| Error::refused(source, &errors))
}

/// solc's bytecode, or solc's reasons why there is none.
pub(crate) fn bytecode(simulator: &Simulator, source: &Source) -> Result<Artifact> {
    simulator.compile(source).map_err(|error| Error::from_compiler(source, error))
}

/// Prepares the candidates of a batch, side by side.
pub(crate) fn prepare_all(simulator: &Simulator, batch: &[(&Source, Backend)]) -> Vec<Result<Arc<Prepared>>> {
    let prepare = |&(source, backend): &(&Source, Backend)| prepare(simulator, source, backend);
    simulator.pool.install(|| batch.par_iter().with_max_len(1).map(prepare).collect())
}

/// The latest strategies are kept, so that one that is simulated again is not compiled again.
pub(crate) fn prepare(simulator: &Simulator, source: &Source, backend: Backend) -> Result<Arc<Prepared>> {
    let latest = if source.varied().is_empty() { &simulator.prepared_files } else { &simulator.prepared_candidates };
    if let Some(kept) = latest.get(|key| key.1 == backend && key.0 == *source) {
        return Ok(kept);
    }
    let prepared = Arc::new(prepare_anew(simulator, source, backend, &simulator.profiles, simulator.jit)?);
    latest.put((source.clone(), backend), prepared.clone());
    Ok(prepared)
}

pub(crate) fn prepare_anew(
    simulator: &Simulator,
    source: &Source,
    backend: Backend,
    profiles: &Profiles,
    options: JitOptions,
) -> Result<Prepared> {
    match backend {
        Backend::Unpriced => {
            // As a template, a study's candidate can share compiled code with its like.
            let program =
                simulator.templates.compile(source).map_or_else(|| lower(source), |template| Ok(template.program))?;
            prepare_native(simulator, source, Strategy::deploy(program, profiles, options), OpeningGas::Unknown)
        }
        Backend::Template => prepare_template(simulator, source, profiles, options),
        Backend::Priced => {
            let strategy = Strategy::deploy(lower(source)?, profiles, options);
            match deploy(simulator, source) {
                Ok(evm) => prepare_native(
                    simulator,
                    source,
                    strategy.priced_by(Box::new(Bytecode::from(evm.code.contract))),
                    OpeningGas::Fits,
                ),
                // If it fails natively too, that refusal names the line.
                Err(on_evm) => prepare_native(simulator, source, strategy, OpeningGas::Unknown).and(Err(on_evm)),
            }
        }
        Backend::Evm => {
            let Prepared { source, name, fees, slots, code } = deploy(simulator, source)?;
            Ok(Prepared { source, name, fees, slots, code: AnyCode::Evm(code) })
        }
    }
}

pub(crate) fn prepare_native(
    simulator: &Simulator,
    source: &Source,
    strategy: Strategy,
    opening_gas: OpeningGas,
) -> Result<Prepared> {
    let refusal = |entry, answer: &Answer| Failure::native(source, entry, None, answer).refusal(source);
    let returned = |entry, call: &Call| call.results.clone().map_err(|stop| refusal(entry, &Answer::Stopped(stop)));

    returned(Entry::Constructor, strategy.constructor())?;
    let (name_call, name) = strategy.name();
    returned(Entry::GetName, &name_call)?;
    let opening = strategy.open(simulator.opening_reserves());
    let fees = match Answer::from(&opening.call) {
        Answer::Quoted(fees) => fees,
        failed => return Err(refusal(Entry::AfterInitialize, &failed)),
    };
    let constant_gas = strategy.constant_gas(&opening).filter(|_| simulator.oracles().is_empty());
    let is_constant = constant_gas.is_some();
    let may_exceed = |call: &Call, allowance| call.usage.static_bound() > allowance;
    // Storing the largest code takes some six million of the constructor's gas.
    let deploys_in_doubt =
        may_exceed(strategy.constructor(), 4_000_000) || may_exceed(&name_call, Entry::GetName.gas_limit());
    let mut unseen_gas = match opening_gas {
        OpeningGas::Unknown => GasUse { peak: None, in_doubt: deploys_in_doubt || may_exceed(&opening.call, SAFE_GAS) },
        OpeningGas::Fits => GasUse::default(),
        OpeningGas::Template(gas) => GasUse { peak: Some(gas), in_doubt: deploys_in_doubt },
    };
    unseen_gas.add(&constant_gas.unwrap_or_default());
    if !is_constant && strategy.is_cold() && !strategy.options().finds_branches {
        // The first calls of many seeds would make a poorer profile than as many calls of one.
        let mut lane = Lane::new(&strategy, &opening.slots);
        step_through(simulator, 0, fees, None, |board, revealed| {
            lane.set_slots(revealed);
            let is_over = lane.call(board, 0).0.is_fatal() || !strategy.is_cold();
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    let native = Native { is_constant, unseen_gas, strategy };
    Ok(Prepared {
        source: source.clone(),
        name: String::from_utf8_lossy(&name).into_owned(),
        fees,
        slots: opening.slots,
        code: AnyCode::Native(Box::new(native)),
    })
}

/// Compiles with solc, deploys on revm, and makes the calls that come before the first trade.
pub(crate) fn deploy(simulator: &Simulator, source: &Source) -> Result<Prepared<Evm>> {
    open_on_evm(simulator, source, Machine::default().deploy(&bytecode(simulator, source)?))
}

pub(super) fn open_on_evm(
    simulator: &Simulator,
    source: &Source,
    deployed: Result<Contract, Receipt>,
) -> Result<Prepared<Evm>> {
    let mut machine = Machine::default();
    let contract =
        deployed.map_err(|receipt| Failure::on_evm(Entry::Constructor, None, &receipt.ending).refusal(source))?;
    let refusal =
        |entry, inputs: &[Word]| explain_on_evm(&contract, entry, inputs, &Slots::default(), None).refusal(source);

    let mut slots = Slots::default();
    let named = machine.call(&contract, Entry::GetName, &[], &mut slots);
    let name = String::from_utf8_lossy(named.ending.string().ok_or_else(|| refusal(Entry::GetName, &[]))?).into_owned();
    let inputs = simulator.opening_reserves().map(Word::from);
    let mut init_gas = CallbackGas::default();
    let fees = init_gas.count(&machine.call(&contract, Entry::AfterInitialize, &inputs, &mut slots));
    let fees = fees.ok_or_else(|| refusal(Entry::AfterInitialize, &inputs))?;
    let code = Evm { contract, name_gas: named.gas_needed, init_gas };
    Ok(Prepared { source: source.clone(), name, fees, slots, code })
}

/// Says why a call fails on the EVM. If it is for gas, runs it again with more, to say how much it needs.
pub(crate) fn explain_on_evm(
    contract: &Contract,
    entry: Entry,
    inputs: &[Word],
    before: &Slots,
    when: Option<(u64, u32)>,
) -> Failure {
    let official = Machine::default().call(contract, entry, inputs, &mut { *before });
    if official.ending != Ending::OutOfGas {
        return Failure::on_evm(entry, when, &official.ending);
    }
    let (needed, filled) = measure_breach(contract, entry, inputs, before);
    Failure::new(entry, when, describe_breach(entry, &describe_need(needed), filled))
}

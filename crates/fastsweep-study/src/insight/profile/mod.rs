//! Gas and code bytes by function and by line, from traces on revm and solc's source map.

mod places;
mod trace;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use fastsweep_evm::{Machine, SourceMap};
use fastsweep_market::Fees;
use fastsweep_sol::ir::Word;
use fastsweep_sol::{FileId, Source};
use rayon::prelude::*;
use serde::Serialize;

use crate::check::gas::{HeaviestCall, Priced, price};
use crate::engine::prepare::{Evm, Prepared, check_text, deploy};
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;
use crate::{Error, Market, Result, Seeds, digest};
use places::{Owner, Places};
use trace::Trace;

/// A traced call is hundreds of times slower than a native one, so the means cover only this many seeds.
const TRACED_SEEDS: usize = 2;

/// What `afterSwap` costs. All gas is before refunds, which is what the limit applies to.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    pub name: String,
    pub sha256: String,
    pub market: Market,
    /// Where the heaviest call was looked for. If only revm can run the file, those are the traced seeds.
    pub seeds: String,
    /// The seeds that the means are taken over, and their number of calls.
    pub traced_seeds: Vec<u64>,
    pub traced_calls: u64,
    /// The seed of the heaviest call. `None` if there was no call.
    pub peak_seed: Option<u64>,
    pub peak_step: Option<u32>,
    /// The sum of the functions, and of the lines.
    #[serde(flatten)]
    pub total: Cost,
    /// Sorted by mean gas, highest first. A function's cost excludes the functions that it calls.
    pub functions: Vec<FunctionCost>,
    /// In the order of the source. A line's cost includes the base contract's helpers that it calls.
    pub lines: Vec<LineCost>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Cost {
    /// Per call.
    pub mean_gas: f64,
    /// The part of that which loads and stores of slots take.
    pub mean_slot_gas: f64,
    /// In the heaviest call.
    pub peak_gas: u64,
    pub peak_slot_gas: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct FunctionCost {
    /// A cost that belongs to no function has a name in brackets: `(transaction)`, `(slot 3)`, `(compiler)` or `(data)`.
    pub name: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Clone, Debug, Serialize)]
pub struct LineCost {
    /// `None` for a cost that belongs to no line. Its text is then in brackets, like a [function's name](FunctionCost::name).
    pub line: Option<usize>,
    pub text: String,
    #[serde(flatten)]
    pub cost: Cost,
}

pub(crate) fn profile(simulator: &Simulator, source: &Source, seeds: &Seeds) -> Result<Profile> {
    simulator.forbid_oracles("profile")?;
    check_text(source)?;
    let toolchain = simulator.toolchain.as_ref().ok_or_else(|| Error::usage("`profile` needs solc and revm"))?;
    let map = toolchain.source_map(source).map_err(|error| Error::from_compiler(source, error))?;
    let places = Places::new(&map);
    let deployed = deploy(simulator, source)?;

    let mut traced_seeds = seeds.slice(0..seeds.count().min(TRACED_SEEDS)).to_vec();
    let mut heaviest = None;
    match price(simulator, &deployed, seeds)? {
        Priced::Fits { heaviest: call, .. } => heaviest = Some(*call),
        Priced::StopsOn { seed } if !traced_seeds.contains(&seed) => traced_seeds.push(seed),
        _ => {}
    }
    let searched = if heaviest.is_some() { seeds.clone() } else { Seeds::listed(&traced_seeds)? };
    simulator.progress().begin("tracing", traced_seeds.len() as u64);
    let trace = |&seed: &u64| trace_seed(simulator, &deployed, &places, seed);
    let (traces, heaviest_traced): (Vec<_>, Vec<_>) =
        simulator.pool.install(|| traced_seeds.par_iter().map(trace).unzip());
    simulator.check_cancelled()?;

    // Of equal calls, the first is kept.
    let heaviest =
        heaviest.into_iter().chain(heaviest_traced).rev().max_by_key(|call| call.gas).filter(|call| call.gas > 0);
    let mut peak = Trace::default();
    if let Some(call) = &heaviest {
        peak.call(&mut Machine::default(), &deployed.code.contract, &places, &call.inputs, &mut call.slots.clone());
    }
    let (total, [functions, lines]) = costs(&map, &places, &traces, &peak);
    Ok(Profile {
        name: deployed.name,
        sha256: digest(source.text()),
        market: simulator.describe_market(),
        seeds: searched.to_string(),
        traced_seeds,
        traced_calls: traces.iter().map(|trace| trace.calls).sum(),
        peak_seed: heaviest.as_ref().map(|call| call.seed),
        peak_step: heaviest.as_ref().map(|call| call.step),
        total,
        functions: function_rows(source, &places, functions),
        lines: line_rows(&map, lines),
    })
}

/// Simulates a seed on revm, under the official rules for calls that fail.
fn trace_seed(simulator: &Simulator, deployed: &Prepared<Evm>, places: &Places, seed: u64) -> (Trace, HeaviestCall) {
    let mut machine = Machine::default();
    let mut trace = Trace::default();
    let mut heaviest = HeaviestCall::default();
    let mut slots = deployed.slots;
    step_through(simulator, seed, deployed.fees, None, |board, _| {
        let trade = board.trade(0);
        let inputs = trade.words().map(Word::from);
        let before = slots;
        let receipt = trace.call(&mut machine, &deployed.code.contract, places, &inputs, &mut slots);
        if let Some(fees) = receipt.ending.fees().and_then(Fees::within_cap) {
            board.quote(0, fees);
        }
        let gas = receipt.gas_needed;
        if gas > heaviest.gas {
            heaviest = HeaviestCall { seed, step: trade.timestamp, inputs, slots: before, gas, bound: gas };
        }
        ControlFlow::Continue(())
    });
    simulator.progress().advance(1);
    (trace, heaviest)
}

type Table = BTreeMap<Owner, Cost>;

/// The total, and its parts by function and by line.
fn costs(map: &SourceMap, places: &Places, traces: &[Trace], peak: &Trace) -> (Cost, [Table; 2]) {
    let mut total = Cost::default();
    let mut tables = [Table::new(), Table::new()];
    let mut add = |owners: [Owner; 2], change: &dyn Fn(&mut Cost)| {
        change(&mut total);
        tables.iter_mut().zip(owners).for_each(|(table, owner)| change(table.entry(owner).or_default()));
    };
    // The means are sums at first, which doubles hold exactly.
    for (owners, gas) in traces.iter().flat_map(Trace::shares) {
        add(owners, &|cost| cost.mean_gas += gas.all as f64);
        add(owners, &|cost| cost.mean_slot_gas += gas.slots as f64);
    }
    for (owners, gas) in peak.shares() {
        add(owners, &|cost| cost.peak_gas += gas.all);
        add(owners, &|cost| cost.peak_slot_gas += gas.slots);
    }
    for (place, bytes) in places.bytes(map) {
        add(place.owners(), &|cost| cost.bytes += bytes);
    }
    let data_bytes = map.code_bytes - map.instructions.last().map_or(0, |last| last.bytes.end);
    add([Owner::Data; 2], &|cost| cost.bytes += data_bytes as u64);

    let calls = traces.iter().map(|trace| trace.calls).sum::<u64>().max(1) as f64;
    for cost in tables.iter_mut().flat_map(Table::values_mut).chain([&mut total]) {
        cost.mean_gas /= calls;
        cost.mean_slot_gas /= calls;
    }
    (total, tables)
}

fn function_rows(source: &Source, places: &Places, table: Table) -> Vec<FunctionCost> {
    let row = |(owner, cost): (Owner, Cost)| {
        let Owner::Source(index) = owner else {
            return FunctionCost { name: owner.label(), file: None, line: None, cost };
        };
        let function = &places.functions[index];
        let file = Some(source.file(function.span.file).0.to_owned());
        FunctionCost { name: function.name.clone(), file, line: Some(places.line_of(function.span)), cost }
    };
    let mut rows: Vec<_> = table.into_iter().map(row).collect();
    rows.sort_by(|a, b| b.cost.mean_gas.total_cmp(&a.cost.mean_gas));
    rows
}

fn line_rows(map: &SourceMap, table: Table) -> Vec<LineCost> {
    let texts: Vec<_> = map.texts[FileId::Strategy as usize].lines().collect();
    let row = |(owner, cost): (Owner, Cost)| match owner {
        Owner::Source(line) => LineCost { line: Some(line), text: texts[line - 1].trim().to_owned(), cost },
        _ => LineCost { line: None, text: owner.label(), cost },
    };
    table.into_iter().map(row).collect()
}

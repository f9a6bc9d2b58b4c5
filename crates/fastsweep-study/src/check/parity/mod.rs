//! The parity stage: every call of some seeds goes to both engines, and the answers are compared.

mod buckets;
mod list;
mod policy;
mod seed;

use std::collections::BTreeMap;
use std::fmt;

use fastsweep_evm::Ending;
use fastsweep_jit::{Answer, SAFE_GAS, Stop, StopKind};
use fastsweep_sol::Source;
use fastsweep_sol::ir::Word;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::cluster::{Cluster, File, seeds_per_job, send};
use crate::engine::prepare::{Backend, Evm, Prepared, check_text, deploy, prepare};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::{Error, Failure, Market, Result, Seeds, digest, grouped};
pub use buckets::Bucket;
pub use list::ParityList;
pub use policy::Policy;
pub(crate) use policy::check_policy;
use seed::{Findings, compare_native};

/// Seeds that each thread of a cluster compares between two saves.
const SEEDS_PER_REMOTE_THREAD: usize = 8;
/// Seeds whose findings are held in memory before they are summed.
const SEEDS_AT_ONCE: usize = 1_024;
const MOST_DIVERGENCES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParityOptions {
    /// The largest difference in a fee that passes.
    pub tolerance_bps: f64,
    /// Allows no difference in fees or in slots.
    pub exact: bool,
    /// The most gas that a call may need before refunds.
    pub gas_limit: u64,
    /// Compares only the first so many calls of each seed.
    pub callbacks: Option<u64>,
}

impl ParityOptions {
    fn check(&self) -> Result<()> {
        match self.tolerance_bps {
            0.0..=1e4 => Ok(()),
            _ => Err(Error::usage("the tolerance must be from 0 to 10000 bps")),
        }
    }
}

impl Default for ParityOptions {
    fn default() -> Self {
        Self { tolerance_bps: 0.01, exact: false, gas_limit: SAFE_GAS, callbacks: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParityRow {
    pub seed: u64,
    /// Calls of `afterSwap` compared.
    pub n: u64,
    pub max_error_bps: f64,
    /// The most gas that one of them needed, before refunds.
    pub peak: u64,
    /// Their gas after refunds, as the official engine would count it.
    pub sum_gas: u64,
    /// Of the source.
    pub sha256: String,
}

/// A call on which the engines differ by more than is allowed. Words are decimal text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    pub seed: u64,
    /// `None` for `afterInitialize`.
    pub step: Option<u32>,
    pub inputs: Vec<String>,
    /// The slots that were not empty before the call.
    pub slots_before: BTreeMap<usize, String>,
    /// The slots that differ after it: natively, and on revm.
    pub slots_after: BTreeMap<usize, [String; 2]>,
    /// What the native engine did, or the policy.
    pub own: String,
    pub evm: String,
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = self.step.map_or("in afterInitialize".to_owned(), |step| format!("at step {step}"));
        write!(f, "on seed {} {when}, {}, and on revm it {}", self.seed, self.own, self.evm)?;
        self.slots_after
            .iter()
            .try_for_each(|(slot, [native, evm])| write!(f, "; slot {slot} is {native} against {evm}"))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ParityReport {
    pub strategy: String,
    pub name: String,
    pub sha256: String,
    pub market: Market,
    pub seeds: String,
    pub options: ParityOptions,
    pub passed: bool,
    pub verdict: String,
    pub calls: u64,
    pub divergent_calls: u64,
    pub max_error_bps: f64,
    /// Before refunds, `afterInitialize` included.
    pub peak_gas: u64,
    pub gas_headroom: i64,
    pub gas_breaches: u64,
    pub first_gas_breach: Option<Failure>,
    /// Calls whose real gas lay outside the native screen's two bounds. There should be none.
    pub outside_gas_bounds: u64,
    pub buckets: Vec<Bucket>,
    pub first_divergences: Vec<Divergence>,
    /// The conditions that the sample never made true, or never made false.
    pub unreached: Vec<String>,
    #[serde(skip)]
    pub rows: Vec<ParityRow>,
}

/// The JSON of `parity`.
#[derive(Serialize)]
pub struct ParityDocument<'a> {
    pub passed: bool,
    strategies: &'a [ParityReport],
    rows: Vec<&'a ParityRow>,
}

impl<'a> ParityDocument<'a> {
    pub fn new(strategies: &'a [ParityReport]) -> Self {
        let rows = strategies.iter().flat_map(|report| &report.rows).collect();
        Self { passed: strategies.iter().all(|report| report.passed), strategies, rows }
    }
}

/// Whether the two engines ended a call in the very same way.
pub(crate) fn agrees(native: &Answer, evm: &Ending) -> bool {
    match native {
        Answer::Quoted(fees) => evm.fees() == Some([fees.bid, fees.ask].map(Word::from)),
        Answer::OverCap { fees, .. } => evm.fees() == Some(*fees),
        Answer::Stopped(Stop { kind: StopKind::Reverted(_), .. }) => matches!(evm, Ending::Reverted(_)),
        Answer::Stopped(Stop { kind: StopKind::TooDeep, .. }) => matches!(evm, Ending::Halted(_)),
        Answer::Stopped(Stop { kind: StopKind::Endless | StopKind::Exhausted, .. })
        | Answer::OutOfGas { .. }
        | Answer::OutOfGasOnEvm { .. } => *evm == Ending::OutOfGas,
        Answer::Stopped(Stop { kind: StopKind::Disputed(_), .. }) => false,
    }
}

pub(crate) fn engines_disagree(source: &Source, detail: &str) -> Error {
    Error::failed(format!("{}: the native engine and revm disagree: {detail}", source.path()))
        .about(source.path().as_ref())
        .help("this is a bug in fastsweep: please report it, and use `--engine evm` for now")
}

/// Compares `source` on the native engine with the bytecode of `other` on revm.
pub(crate) fn parity(
    simulator: &Simulator,
    source: &Source,
    other: &Source,
    seeds: &Seeds,
    options: &ParityOptions,
    store: &dyn ResultStore,
) -> Result<ParityReport> {
    options.check()?;
    check_text(source)?;
    let source = &simulator.with_base_files(source);
    let native = prepare(simulator, source, Backend::Unpriced)?;
    let deployed = deploy(simulator, other)?;
    let context = simulator.key(&["parity", source.text(), other.text(), &format!("{options:?}")]);
    let key = |seed: u64| digest(format!("{context} {seed}"));

    simulator.progress().begin(&format!("parity of {}", source.path()), seeds.count() as u64);
    let at_once = simulator.cluster().map_or(SEEDS_AT_ONCE, |cluster| SEEDS_PER_REMOTE_THREAD * cluster.width());
    let mut all = Findings::default();
    for seeds in seeds.chunks(at_once).map(|seeds| seeds.to_vec()) {
        let recalled = seeds.iter().map(|&seed| store.latest(&key(seed))).collect::<Result<Vec<Option<Findings>>>>()?;
        let missing: Vec<_> =
            seeds.iter().zip(&recalled).filter(|(_, own)| own.is_none()).map(|(&seed, _)| seed).collect();
        simulator.progress().advance((seeds.len() - missing.len()) as u64);
        let save = |findings: &Findings| store.put(&key(findings.rows[0].seed), findings);
        let fresh = match simulator.cluster().filter(|_| !missing.is_empty()) {
            Some(cluster) => compare_remotely(simulator, cluster, [source, other], &missing, options, &save)?,
            None => compare_each(simulator, &native, &deployed, &missing, options, &save)?,
        };
        let mut fresh = fresh.into_iter();
        all = recalled.into_iter().filter_map(|recalled| recalled.or_else(|| fresh.next())).fold(all, Findings::and);
    }
    Ok(all.report(simulator, source, &deployed, seeds, options))
}

/// Takes one seed's findings as soon as they exist.
type Save<'a> = &'a (dyn Fn(&Findings) -> Result<()> + Sync);

/// The findings of each seed.
fn compare_each(
    simulator: &Simulator,
    native: &Prepared,
    deployed: &Prepared<Evm>,
    seeds: &[u64],
    options: &ParityOptions,
    save: Save,
) -> Result<Vec<Findings>> {
    let compare = |&seed| {
        let findings = compare_native(simulator, native, deployed, seed, options)?;
        simulator.check_cancelled()?;
        save(&findings).map(|()| findings)
    };
    simulator.pool.install(|| seeds.par_iter().with_max_len(1).map(compare).collect())
}

/// The findings of all the seeds together, from this machine.
pub(crate) fn compare_locally(
    simulator: &Simulator,
    native: &Prepared,
    deployed: &Prepared<Evm>,
    seeds: &[u64],
    options: &ParityOptions,
) -> Result<Findings> {
    let each = compare_each(simulator, native, deployed, seeds, options, &|_| Ok(()))?;
    Ok(each.into_iter().fold(Findings::default(), Findings::and))
}

fn compare_remotely(
    simulator: &Simulator,
    cluster: &dyn Cluster,
    [native, other]: [&Source; 2],
    seeds: &[u64],
    options: &ParityOptions,
    save: Save,
) -> Result<Vec<Findings>> {
    #[derive(Clone, Copy, Serialize)]
    struct Compare {
        compare: ParityOptions,
    }
    let files = [File::pack(simulator, native, Backend::Unpriced)?, File::pack(simulator, other, Backend::Evm)?];
    let inputs: Vec<_> =
        seeds.chunks(seeds_per_job(cluster, seeds.len(), 1)).map(|seeds| (&files[..], seeds)).collect();
    let answers: Vec<Vec<Findings>> = send(simulator, cluster, Compare { compare: *options }, &inputs)?;
    simulator.progress().advance(seeds.len() as u64);
    answers.into_iter().flatten().map(|findings| save(&findings).map(|()| findings)).collect()
}

/// A worker's side of [`compare_remotely`].
pub(crate) fn answer_comparison(
    simulator: &Simulator,
    files: &[(Source, Backend)],
    seeds: &[u64],
    options: &ParityOptions,
) -> Result<Vec<Findings>> {
    let [(native, backend), (other, _)] = files else { return Err(Error::failed("a comparison needs two files")) };
    let native = prepare(simulator, native, *backend)?;
    compare_each(simulator, &native, &deploy(simulator, other)?, seeds, options, &|_| Ok(()))
}

impl Findings {
    fn report(
        self,
        simulator: &Simulator,
        source: &Source,
        evm: &Prepared<Evm>,
        seeds: &Seeds,
        options: &ParityOptions,
    ) -> ParityReport {
        let peak_gas = self.rows.iter().map(|row| row.peak).fold(evm.code.init_gas.max_needed_gas, u64::max);
        let max_error_bps = self.rows.iter().map(|row| row.max_error_bps).fold(0.0, f64::max);
        let verdict = match (self.divergent_calls, self.gas_breaches) {
            (0, 0) if max_error_bps == 0.0 => "passed with zero difference".to_owned(),
            (0, 0) => format!("passed: fees differ by at most {max_error_bps} bps"),
            (0, breaches) => {
                format!("failed: {} calls need more than {} gas", grouped(breaches), grouped(options.gas_limit))
            }
            (divergent, _) => format!("failed: the answers differ on {} calls", grouped(divergent)),
        };
        ParityReport {
            strategy: source.path().to_owned(),
            name: evm.name.clone(),
            sha256: digest(source.text()),
            market: simulator.describe_market(),
            seeds: seeds.to_string(),
            options: *options,
            passed: self.divergent_calls + self.gas_breaches == 0,
            verdict,
            calls: self.rows.iter().map(|row| row.n).sum(),
            divergent_calls: self.divergent_calls,
            max_error_bps,
            peak_gas,
            gas_headroom: options.gas_limit as i64 - peak_gas as i64,
            gas_breaches: self.gas_breaches,
            outside_gas_bounds: self.outside_gas_bounds,
            buckets: self.spread.buckets(),
            unreached: self.coverage.unreached(source),
            first_gas_breach: self.first_gas_breach,
            first_divergences: self.first_divergences,
            rows: self.rows,
        }
    }
}

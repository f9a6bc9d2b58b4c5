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

use crate::engine::prepare::{Evm, Player, check_text};
use crate::{Error, Failure, Journal, Result, Runner, Seeds, digest, grouped};
pub use buckets::Bucket;
pub use list::ParityList;
pub use policy::Policy;
pub(crate) use seed::Findings;

/// Seeds compared between two entries of the journal.
const SEEDS_AT_ONCE: usize = 128;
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

/// Whether the two engines ended a call in the very same way.
pub(crate) fn agrees(native: &Answer, evm: &Ending) -> bool {
    match native {
        Answer::Quoted(fees) => evm.fees() == Some([fees.bid, fees.ask].map(Word::from)),
        Answer::OverCap { fees, .. } => evm.fees() == Some(*fees),
        Answer::Stopped(Stop { kind: StopKind::Reverted(_), .. }) => matches!(evm, Ending::Reverted(_)),
        Answer::Stopped(Stop { kind: StopKind::TooDeep, .. }) => matches!(evm, Ending::Halted(_)),
        Answer::Stopped(Stop { kind: StopKind::Exhausted, .. }) | Answer::OutOfGas { .. } => *evm == Ending::OutOfGas,
    }
}

pub(crate) fn engines_disagree(source: &Source, detail: &str) -> Error {
    Error::failed(format!(
        "{}: the native engine and revm disagree: {detail}\nThis is a bug in fastsweep. Please report it, and use `--engine evm` for now.",
        source.path()
    ))
}

impl Runner {
    /// Compares the native engine with solc's bytecode on revm. With a journal, an interrupted check resumes.
    pub fn parity(
        &self,
        source: &Source,
        seeds: &Seeds,
        options: &ParityOptions,
        journal: Option<&Journal>,
    ) -> Result<ParityReport> {
        self.parity_against(source, source, seeds, options, journal)
    }

    /// Like [`Runner::parity`], with the bytecode of another source.
    pub fn parity_against(
        &self,
        source: &Source,
        other: &Source,
        seeds: &Seeds,
        options: &ParityOptions,
        journal: Option<&Journal>,
    ) -> Result<ParityReport> {
        options.check()?;
        check_text(source)?;
        let player = self.native_player(source, &self.profiles, self.settings.jit)?;
        self.compare_engines(&player, &self.deployed(other)?, seeds, options, journal)
    }

    pub(crate) fn compare_here(
        &self,
        player: &Player,
        evm: &Player<Evm>,
        seeds: &[u64],
        options: &ParityOptions,
    ) -> Result<Findings> {
        let compare = |&seed| self.compare_native(player, evm, seed, options);
        let each: Vec<_> = self.pool.install(|| seeds.par_iter().with_max_len(1).map(compare).collect());
        self.check_cancelled()?;
        each.into_iter().try_fold(Findings::default(), |all, one| one.map(|one| all.and(one)))
    }

    pub(crate) fn compare_engines(
        &self,
        player: &Player,
        evm: &Player<Evm>,
        seeds: &Seeds,
        options: &ParityOptions,
        journal: Option<&Journal>,
    ) -> Result<ParityReport> {
        let source = &player.source;
        self.progress().begin(&format!("parity of {}", source.path()), seeds.count() as u64);
        let mut all = Findings::default();
        let cluster = self.settings.cluster.as_deref();
        for chunk in seeds.chunks(SEEDS_AT_ONCE * cluster.map_or(1, |cluster| cluster.width().div_ceil(16))) {
            let compare = || match cluster {
                Some(cluster) => self.compare_on(cluster, [source, &evm.source], &chunk, options),
                None => self.compare_here(player, evm, &chunk.to_vec(), options),
            };
            all = all.and(match journal {
                None => compare()?,
                Some(journal) => {
                    let key =
                        self.key(&["parity", source.text(), evm.source.text(), &chunk.key(), &format!("{options:?}")]);
                    journal.remember(&key, compare, || self.progress().advance(chunk.count() as u64))?
                }
            });
        }
        Ok(all.report(source, evm, seeds, options))
    }
}

impl Findings {
    fn report(self, source: &Source, evm: &Player<Evm>, seeds: &Seeds, options: &ParityOptions) -> ParityReport {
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

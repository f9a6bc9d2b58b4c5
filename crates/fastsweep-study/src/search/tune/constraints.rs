//! Steers the search by its limits on gas, code and text.
//!
//! The figures here are estimates, since a run of solc for each candidate would cost more than its simulations. A
//! candidate that seems to be past a limit pays a penalty that grows with the excess. Only the winner's check is exact.

use std::collections::HashMap;

use fastsweep_sol::{Assignment, Number, SITE_CHARACTERS};
use num_traits::Signed;

use super::gas_estimate::{GasEstimate, Priced};
use super::space::{Point, Space};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::search::study::{Limits, characters};
use crate::{GAS_LIMIT, MAX_CODE_BYTES, Result, SAFE_GAS, Verification};

/// The penalty grows while more than this share of a generation is past a limit, so the mean settles inside.
const SHARE_OUTSIDE: f64 = 0.25;
const WEIGHT_STEP: f64 = 1.5;
const MOST_WEIGHT: f64 = 1e4;
/// The most that a value can add to the code or to the text.
const MOST_BYTES_PER_NUMBER: u64 = 33;
const MOST_CHARACTERS_PER_NUMBER: u64 = 80;

pub(super) struct Constraints<'a> {
    simulator: &'a Simulator,
    space: &'a Space<'a>,
    pub limits: Limits,
    gas: GasEstimate,
    /// Whether any candidate could be too large.
    watches_code: bool,
    /// By which switches are at zero or one: a candidate's bytes of code, less those of its values.
    code_sizes: HashMap<Vec<Option<bool>>, Option<u64>>,
    /// The penalty for an excess of one percent, in units of the spread of a generation's scores.
    weight: f64,
}

/// Zero and one are special to solc: it drops what they make needless.
fn special(value: &Number) -> Option<bool> {
    match value {
        Number::Bool(flag) => Some(*flag),
        Number::Integer(integer) => (!integer.is_negative() && integer.bits() <= 1).then(|| integer.bits() == 1),
    }
}

impl<'a> Constraints<'a> {
    /// `written` is the check of the file as written, if it passes.
    pub fn new(simulator: &'a Simulator, space: &'a Space<'a>, written: Option<&Verification>) -> Self {
        let study = space.study;
        let written_gas = written.and_then(Verification::peak_gas);
        // Unless the study says otherwise, a winner must pass `confirm` and the site if the file as written does.
        let safe_gas = if written_gas.is_some_and(|gas| gas > SAFE_GAS) { GAS_LIMIT } else { SAFE_GAS };
        let site_characters = Some(SITE_CHARACTERS as u64).filter(|&most| characters(study.strategy()) <= most);
        let limits = Limits {
            gas: study.limits.gas.or(Some(safe_gas)),
            code_bytes: study.limits.code_bytes.or(Some(MAX_CODE_BYTES as u64)),
            characters: study.limits.characters.or(site_characters),
        };
        let gas = GasEstimate::new(written_gas);
        let code_sizes = HashMap::new();
        let mut own = Self { simulator, space, limits, gas, watches_code: false, code_sizes, weight: 1.0 };
        own.watches_code = own.largest_code(written) > limits.code_bytes;
        own
    }

    /// Whether each candidate's gas must be priced, and not only shown to be safe.
    pub fn needs_prices(&self) -> bool {
        self.limits.gas.is_some_and(|limit| limit < SAFE_GAS)
    }

    fn code_bytes(&self, text: &str) -> Option<u64> {
        Some(self.simulator.toolchain.as_ref()?.compile_unchecked(text)?.runtime.len() as u64)
    }

    /// A template has all the code that a zero in the file as written may hide.
    fn largest_code(&self, written: Option<&Verification>) -> Option<u64> {
        let start = self.space.candidate(&self.space.start()).ok()?;
        let source = self.simulator.with_base_files(&self.space.study.tunables.apply(&start));
        let bytes = match written.and_then(Verification::code_bytes) {
            Some(bytes) if start.iter().all(|own| special(&own.value).is_none()) => bytes,
            _ => self.code_bytes(&self.simulator.templates.compile(&source)?.text)?,
        };
        Some(bytes + MOST_BYTES_PER_NUMBER * source.varied().len() as u64)
    }

    /// solc sees one candidate for each setting of the switches. Others differ from it by the lengths of their values.
    fn estimate_code(&mut self, candidate: &[Assignment]) -> Option<u64> {
        let tunables = &self.space.study.tunables;
        let numbers = candidate.iter().filter(|own| !tunables.list()[own.tunable].is_of_table());
        let values: u64 = numbers.filter_map(|own| own.value.integer()).map(|value| value.bits().div_ceil(8)).sum();
        let switches: Vec<_> = self.space.switches(candidate).map(special).collect();
        if !self.code_sizes.contains_key(&switches) {
            let bytes = self.code_bytes(tunables.write(candidate).text());
            self.code_sizes.insert(switches.clone(), bytes.map(|bytes| bytes.saturating_sub(values)));
        }
        Some(self.code_sizes[&switches]? + values)
    }

    /// By how many percent a point seems to be past the limits.
    fn excess(&mut self, point: &Point, gas: Option<u64>) -> f64 {
        let Ok(candidate) = self.space.candidate(point) else { return 0.0 };
        let study = self.space.study;
        let code = if self.watches_code { self.estimate_code(&candidate) } else { None };
        let longest = characters(study.strategy()) + MOST_CHARACTERS_PER_NUMBER * candidate.len() as u64;
        let may_be_long = self.limits.characters.is_some_and(|limit| longest > limit);
        let text = may_be_long.then(|| characters(&study.tunables.write(&candidate)));
        let usages = [gas.zip(self.limits.gas), code.zip(self.limits.code_bytes), text.zip(self.limits.characters)];
        usages.into_iter().flatten().map(|(used, limit)| 100.0 * used.saturating_sub(limit) as f64 / limit as f64).sum()
    }

    /// For each point, what to take off its score. `spread` is that of the scores.
    pub fn penalties(&mut self, generation: &Priced, spread: f64, store: &dyn ResultStore) -> Result<Vec<f64>> {
        self.gas.update(self.simulator, self.space, generation, self.limits.gas.unwrap_or(GAS_LIMIT), store)?;
        let points = generation.points;
        let excess = |index: usize| self.excess(&points[index], self.gas.of(generation, index));
        let excesses: Vec<_> = (0..points.len()).map(excess).collect();
        let outside = excesses.iter().filter(|&&excess| excess > 0.0).count();
        let step = if outside as f64 > SHARE_OUTSIDE * points.len() as f64 { WEIGHT_STEP } else { 1.0 / WEIGHT_STEP };
        self.weight = (self.weight * step).clamp(1.0, MOST_WEIGHT);
        Ok(excesses.into_iter().map(|excess| excess * self.weight * spread).collect())
    }
}

//! Confirms a candidate on seeds that have never been used, and promotes it.

use std::path::{Path, PathBuf};

use fastsweep_jit::SAFE_GAS;
use fastsweep_sol::{Diagnostic, Source};
use serde::Serialize;

use super::paired::Paired;
use super::run::{Score, run, score_files};
use crate::check::parity::{ParityOptions, parity};
use crate::check::validate::validate;
use crate::engine::result_store::{NoStore, ResultStore};
use crate::engine::simulator::Simulator;
use crate::store::journal::{Journal, store_of};
use crate::store::ledger::{Claim, Ledger, Purpose};
use crate::store::promote::{Promotion, latest_result, promote};
use crate::{Error, Market, Result, Seeds, digest, grouped, load_strategy, starter};

const BLOCK_SEEDS: u64 = 2_000;
/// A gain must be at least this many standard errors.
const CRITICAL: f64 = 2.0;
/// On this many of the block's seeds, every call runs on both engines.
const PARITY_SEEDS: usize = 4;

/// A paired difference on a block.
#[derive(Clone, Debug, Serialize)]
pub struct Gain {
    pub reference: String,
    pub reference_sha256: String,
    pub seed_start: u64,
    #[serde(flatten)]
    pub paired: Paired,
}

/// One candidate's `result.json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    pub strategy: String,
    pub name: String,
    pub code_sha256: String,
    pub market: Market,
    pub confirmed: bool,
    pub verdict: String,
    pub block: u64,
    /// The blocks on which it was tried before. Each further try is one more chance to pass by luck.
    pub earlier_blocks: Vec<u64>,
    pub paired: Gain,
    pub over_starter: Gain,
    /// On the official seeds.
    pub score: Score,
    pub seconds_per_simulation: f64,
    pub validate_ok: bool,
    pub parity_ok: bool,
    /// An upper bound on the gas of any call on the block and the official seeds, before refunds.
    pub peak_gas: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Confirmation {
    pub block: u64,
    pub seeds: String,
    /// Confirmed candidates come first, and each group is sorted by gain.
    pub candidates: Vec<Verdict>,
}

/// Candidates that hold a block of fresh seeds. If a trial is dropped unfinished, the next trial of the same
/// files gets the same block.
pub struct Trial<'a> {
    simulator: &'a Simulator,
    candidates: &'a [Source],
    best_path: PathBuf,
    best: Source,
    claim: Claim,
    earlier_blocks: Vec<Vec<u64>>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The stored `result.json`, if `best` is what an earlier confirmation of these candidates promoted.
pub fn earlier_promotion(candidates: &[Source], best: &Path) -> Result<Option<serde_json::Value>> {
    let folder = folder_of(best);
    let best_hash = digest(load_strategy(best)?.text());
    let hashes: Vec<_> = candidates.iter().map(|candidate| digest(candidate.text())).collect();
    let is_of_best = |result: &serde_json::Value| result["code_sha256"] == *best_hash && result["confirmed"] == true;
    let Some(result) = latest_result(folder)?.filter(is_of_best).filter(|_| hashes.contains(&best_hash)) else {
        return Ok(None);
    };
    let block = result["block"].as_u64().unwrap_or_default();
    let mut ledger = Ledger::open(folder)?;
    let tried = ledger.candidates_of(block).unwrap_or_default();
    if !hashes.iter().all(|hash| *hash == best_hash || tried.contains(hash)) {
        return Ok(None);
    }
    ledger.finish_promotion(block, &best_hash)?;
    Ok(Some(result))
}

pub(crate) fn trial<'a>(simulator: &'a Simulator, candidates: &'a [Source], best_path: &Path) -> Result<Trial<'a>> {
    simulator.forbid_oracles("confirm")?;
    let best = load_strategy(best_path)?;
    let first = candidates.first().ok_or_else(|| Error::usage("there is no candidate to confirm"))?;
    if candidates.iter().all(|candidate| candidate.text() == best.text()) {
        let message = format!(
            "it is the same file as {}, so there is nothing to confirm, and no block of seeds was spent",
            best.path()
        );
        return Err(Error::refused(first, &[Diagnostic::of_file(message)]));
    }
    // A fault that two seeds show should not cost a block.
    let try_out = |source| run(simulator, source, &Seeds::first(2)?, &NoStore, |_, _| Ok(())).map(drop);
    try_out(&best)?;
    for candidate in candidates {
        validate(simulator, candidate, &Seeds::OFFICIAL)?;
        try_out(candidate)?;
    }

    let hashes = candidates.iter().map(|candidate| digest(candidate.text())).collect();
    let purpose = Purpose { candidates: hashes, against: digest(best.text()) };
    let mut ledger = Ledger::open(folder_of(best_path))?;
    let claim = ledger.claim(&purpose)?;
    let earlier_blocks = purpose.candidates.iter().map(|hash| ledger.attempts(hash, claim.block)).collect();
    Ok(Trial { simulator, candidates, best_path: best_path.to_owned(), best, claim, earlier_blocks })
}

impl Trial<'_> {
    pub fn block(&self) -> u64 {
        self.claim.block
    }

    /// Tells apart trials that may give different results.
    pub fn key(&self) -> String {
        let block = self.block().to_string();
        let sources = self.candidates.iter().chain([&self.best]);
        self.simulator.key(&sources.map(Source::text).chain([&*block]).collect::<Vec<_>>())
    }

    pub fn run(&self, journal: Option<&Journal>) -> Result<Confirmation> {
        let seeds = Seeds::starting_at(self.block().saturating_mul(Seeds::TUNING_LIMIT), BLOCK_SEEDS)?;
        let verdicts = self
            .candidates
            .iter()
            .zip(&self.earlier_blocks)
            .map(|(candidate, earlier)| self.judge(candidate, earlier, &seeds, store_of(journal)));
        let mut candidates = verdicts.collect::<Result<Vec<_>>>()?;
        candidates.sort_by(|a, b| {
            b.confirmed.cmp(&a.confirmed).then(b.paired.paired.mean_diff.total_cmp(&a.paired.paired.mean_diff))
        });
        Ok(Confirmation { block: self.block(), seeds: seeds.to_string(), candidates })
    }

    fn judge(
        &self,
        candidate: &Source,
        earlier_blocks: &[u64],
        seeds: &Seeds,
        store: &dyn ResultStore,
    ) -> Result<Verdict> {
        let simulator = self.simulator;
        let starter = starter();
        let mut diffs_from_best = Vec::new();
        let mut diffs_from_starter = Vec::new();
        let files = [candidate, &self.best, &starter];
        let [on_block, ..] = score_files(simulator, files, seeds, store, |_, [own, best, starter]| {
            diffs_from_best.push(own.outcome.edge - best.outcome.edge);
            diffs_from_starter.push(own.outcome.edge - starter.outcome.edge);
            Ok(())
        })?;
        let gain = |reference: &Source, diffs: &[f64]| Gain {
            reference: reference.path().to_owned(),
            reference_sha256: digest(reference.text()),
            seed_start: seeds.get(0),
            paired: Paired::of(seeds, diffs),
        };
        let paired = gain(&self.best, &diffs_from_best);
        let over_starter = gain(&starter, &diffs_from_starter);
        let score = run(simulator, candidate, &Seeds::OFFICIAL, store, |_, _| Ok(()))?;
        let exact = ParityOptions { exact: true, ..ParityOptions::default() };
        let parity = parity(simulator, candidate, candidate, &seeds.slice(0..PARITY_SEEDS), &exact, store)?;
        let peak_gas = [&on_block, &score]
            .iter()
            .filter_map(|score| score.verification.peak_gas())
            .fold(parity.peak_gas, u64::max);

        let Paired { mean_diff, se, .. } = paired.paired;
        let objection = match () {
            () if !parity.passed => Some(format!("parity {}", parity.verdict)),
            () if peak_gas > SAFE_GAS => {
                Some(format!("a call needs {} gas, more than {}", grouped(peak_gas), grouped(SAFE_GAS)))
            }
            () if mean_diff > 0.0 && se.is_some_and(|se| mean_diff >= CRITICAL * se) => None,
            () if mean_diff > 0.0 => Some("its gain is less than twice its standard error".to_owned()),
            () => Some("it gains nothing".to_owned()),
        };
        Ok(Verdict {
            strategy: candidate.path().to_owned(),
            name: score.name.clone(),
            code_sha256: digest(candidate.text()),
            market: score.market.clone(),
            confirmed: objection.is_none(),
            verdict: objection.map_or("confirmed".to_owned(), |objection| format!("not confirmed: {objection}")),
            block: self.block(),
            earlier_blocks: earlier_blocks.to_vec(),
            paired,
            over_starter,
            score,
            seconds_per_simulation: on_block.seconds_per_simulation,
            validate_ok: true,
            parity_ok: parity.passed && peak_gas <= SAFE_GAS,
            peak_gas,
        })
    }

    /// Closes the block. Given a confirmed verdict and the text of its `result.json`, promotes that candidate first.
    pub fn finish(self, promotion: Option<(&Verdict, &str)>) -> Result<()> {
        let folder = folder_of(&self.best_path);
        // The ledger's lock keeps two promotions apart.
        let mut ledger = Ledger::open(folder)?;
        let mut promoted = None;
        if let Some((verdict, result)) = promotion.filter(|(verdict, _)| verdict.confirmed) {
            let candidate = self.candidates.iter().find(|candidate| digest(candidate.text()) == verdict.code_sha256);
            let candidate = candidate.ok_or_else(|| Error::usage("that verdict is not from this trial"))?;
            let gain = |gain: &Gain| (gain.paired.mean_diff, gain.paired.se.unwrap_or_default());
            let promotion = Promotion {
                candidate,
                name: &verdict.name,
                against: &verdict.paired.reference_sha256,
                block: verdict.block,
                score: verdict.score.mean_edge,
                gains: [&verdict.over_starter, &verdict.paired].map(gain),
                result,
            };
            promote(folder, &self.best_path, &promotion)?;
            promoted = Some(verdict.code_sha256.clone());
        }
        ledger.finish(self.claim, promoted)
    }
}

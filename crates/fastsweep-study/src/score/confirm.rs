//! Confirms a candidate on seeds that nothing has ever seen, and promotes it.

use std::path::{Path, PathBuf};

use fastsweep_sol::Source;
use serde::Serialize;

use crate::score::run::Differences;
use crate::store::ledger::{Claim, Ledger, Purpose};
use crate::store::promote;
use crate::{
    Error, Journal, Paired, ParityOptions, Result, Runner, SAFE_GAS, Score, Seeds, digest, grouped, load_strategy,
    starter,
};

const BLOCK_SEEDS: u64 = 2_000;
/// A gain must be this many standard errors.
const CRITICAL: f64 = 2.0;
/// Every call of so many of the block's seeds goes to both engines.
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
pub struct Verdict {
    pub strategy: String,
    pub name: String,
    pub code_sha256: String,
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
    /// Before refunds, over the calls that revm saw.
    pub peak_gas: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Confirmation {
    pub block: u64,
    pub seeds: String,
    /// The confirmed first, and then by their gains.
    pub candidates: Vec<Verdict>,
}

/// Candidates that hold a block of fresh seeds. If it is dropped unfinished, the next like it gets the same block.
pub struct Trial<'a> {
    runner: &'a Runner,
    candidates: &'a [Source],
    best_path: PathBuf,
    best: Source,
    claim: Claim,
    earlier_blocks: Vec<Vec<u64>>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Runner {
    /// Takes a block from the ledger beside `best`, unless a file cannot be submitted.
    pub fn trial<'a>(&'a self, candidates: &'a [Source], best: &Path) -> Result<Trial<'a>> {
        let (best_path, best) = (best.to_owned(), load_strategy(best)?);
        if candidates.is_empty() {
            return Err(Error::usage("there is no candidate to confirm"));
        }
        // A fault that two seeds show should not cost a block.
        let check = |source| self.run(source, &Seeds::first(2)?, None, |_, _| Ok(())).map(drop);
        check(&best)?;
        candidates.iter().try_for_each(|candidate| self.validate(candidate).and_then(|_| check(candidate)))?;

        let hashes = candidates.iter().map(|candidate| digest(candidate.text())).collect();
        let (purpose, mut ledger) =
            (Purpose { candidates: hashes, against: digest(best.text()) }, Ledger::open(folder_of(&best_path))?);
        let claim = ledger.claim(&purpose)?;
        let earlier_blocks = purpose.candidates.iter().map(|hash| ledger.attempts(hash, claim.block)).collect();
        Ok(Trial { runner: self, candidates, best_path, best, claim, earlier_blocks })
    }
}

impl Trial<'_> {
    pub fn block(&self) -> u64 {
        self.claim.block
    }

    /// Tells apart trials that may give different results.
    pub fn key(&self) -> String {
        let (block, sources) = (self.block().to_string(), self.candidates.iter().chain([&self.best]));
        self.runner.key(&sources.map(Source::text).chain([&*block]).collect::<Vec<_>>())
    }

    pub fn run(&self, journal: Option<&Journal>) -> Result<Confirmation> {
        let seeds = Seeds::starting_at(self.block().saturating_mul(Seeds::TUNING_LIMIT), BLOCK_SEEDS)?;
        let verdicts = self
            .candidates
            .iter()
            .zip(&self.earlier_blocks)
            .map(|(candidate, earlier)| self.judge(candidate, earlier, &seeds, journal));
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
        journal: Option<&Journal>,
    ) -> Result<Verdict> {
        let (runner, starter) = (self.runner, starter());
        let [mut over_best, mut over_starter]: [Differences; 2] = Default::default();
        let [on_block, ..] =
            runner.score([candidate, &self.best, &starter], seeds, journal, |_, [own, best, starter]| {
                over_best.add(own, best);
                over_starter.add(own, starter);
                Ok(())
            })?;
        let gain = |reference: &Source, differences: Differences| Gain {
            reference: reference.path().to_owned(),
            reference_sha256: digest(reference.text()),
            seed_start: seeds.get(0),
            paired: differences.paired(),
        };
        let (paired, over_starter) = (gain(&self.best, over_best), gain(&starter, over_starter));
        let score = runner.run(candidate, &Seeds::OFFICIAL, journal, |_, _| Ok(()))?;
        let parity = runner.parity(candidate, &seeds.slice(0..PARITY_SEEDS), &ParityOptions::default(), journal)?;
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
            promote::promote(folder, &self.best_path, candidate, verdict, result)?;
            promoted = Some(verdict.code_sha256.clone());
        }
        ledger.finish(self.claim, promoted)
    }
}

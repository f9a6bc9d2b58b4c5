//! What the seeds that were set aside say of a finalist.

use fastsweep_sol::{Diagnostic, Source};
use serde::Serialize;

use super::generations::{Outcome, Search, Stopped};
use super::survey::GainLeft;
use crate::check::verdict::{clear_candidates, refusal_apart};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::score::run::{Comparison, pair, run};
use crate::search::sweep::blame_reference;
use crate::{Error, Paired, Result, Seeds, Study, Verification};

/// The halfway point gets one simulation for so many of the search's, but no fewer than the least.
const HALFWAY_SHARE: usize = 20;
const LEAST_HALFWAY_SEEDS: usize = 400;
/// A gain in edge that is too small to spend a search on.
const NEGLIGIBLE_GAIN: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    /// The second half of the search clearly gained nothing worth having, or its candidates no longer differ.
    Converged,
    /// The second half clearly gained.
    StillGaining,
    Unclear,
}

/// Whether a longer search would gain more.
#[derive(Clone, Debug, Serialize)]
pub struct Convergence {
    pub trend: Trend,
    /// The winner less what the search had after half of its simulations, on seeds that were set aside.
    pub second_half: Option<Paired>,
}

impl Convergence {
    /// A search that has stopped gaining has not converged if one constant alone can still gain.
    pub(super) fn given(&self, gains_left: &[GainLeft]) -> Self {
        let is_stuck = self.trend == Trend::Converged && gains_left.iter().any(|gain| gain.mean_diff > NEGLIGIBLE_GAIN);
        Self { trend: if is_stuck { Trend::Unclear } else { self.trend }, second_half: self.second_half.clone() }
    }
}

/// The seeds that were set aside, with the results of the file as written.
pub(super) struct HeldOut {
    seeds: Seeds,
    /// `None` if it has no score, which a study with another reference allows.
    written: Option<(Vec<f64>, Verification)>,
}

pub(super) struct Gains {
    pub over_reference: Comparison,
    pub over_written: Option<Paired>,
    pub convergence: Convergence,
}

fn paired(seeds: &Seeds, a: &[f64], b: &[f64]) -> Paired {
    Paired::of(seeds, &a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

impl HeldOut {
    /// A reference without a score should not come to light only after the search.
    pub fn new(simulator: &Simulator, study: &Study, store: &dyn ResultStore) -> Result<Self> {
        let seeds = study.held_out_seeds();
        let score = |source: &Source| {
            let mut edges = Vec::new();
            let score = run(simulator, source, &seeds, store, |_, simulation| {
                edges.push(simulation.outcome.edge);
                Ok(())
            })?;
            Ok((edges, score.verification))
        };
        let reference = score(&study.reference).map_err(blame_reference)?;
        let written = match study.reference.text() == study.strategy().text() {
            true => Some(reference),
            false => refusal_apart(score(study.strategy()))?.ok(),
        };
        Ok(Self { seeds, written })
    }

    pub fn written(&self) -> Option<&Verification> {
        self.written.as_ref().map(|(_, verification)| verification)
    }

    /// The rules of the search hold on these seeds too. A finalist is also refused if it is clearly worse here than the
    /// file as written, as long as that is a finalist: the final has too few seeds to show a rare large loss.
    pub fn measure(&self, search: &Search, finalist: &Source, outcome: &Outcome, may_give_way: bool) -> Result<Gains> {
        let Search { simulator, study, store, .. } = *search;
        let mut edges = Vec::new();
        let over_reference = pair(simulator, [finalist, &study.reference], &self.seeds, store, |_, [own, _]| {
            edges.push(own.outcome.edge);
            Ok(())
        })?;
        study.forbid_failures(finalist, &over_reference.a.failures)?;
        search.constraints.limits.check(finalist, &over_reference.a.verification)?;

        let over_written = self.written.as_ref().map(|(written, _)| paired(&self.seeds, &edges, written));
        let is_loss = |gain: &&Paired| may_give_way && gain.interval.is_some_and(|[_, highest]| highest < 0.0);
        if let Some(loss) = over_written.as_ref().filter(is_loss) {
            let message = format!("on the held-out seeds it loses {:.3} to the file as written", -loss.mean_diff);
            return Err(Error::refused(finalist, &[Diagnostic::of_file(message)]));
        }
        Ok(Gains { over_reference, over_written, convergence: self.convergence(search, outcome, &edges)? })
    }

    fn convergence(&self, search: &Search, outcome: &Outcome, winner_edges: &[f64]) -> Result<Convergence> {
        let count = (search.spent as usize / HALFWAY_SHARE).max(LEAST_HALFWAY_SEEDS);
        let seeds = self.seeds.slice(0..count.min(self.seeds.count()));
        let halfway = outcome.halfway.iter().filter_map(|point| search.space.candidate(point).ok());
        let sources: Vec<_> = halfway.map(|candidate| search.study.tunables.apply(&candidate)).collect();
        let results = clear_candidates(search.simulator, &sources, &seeds, search.store)?;
        let second_half = results.into_iter().flatten().next().map(|own| paired(&seeds, winner_edges, &own.edges));
        let is_negligible = |gain: &Paired| gain.se.is_some_and(|se| gain.mean_diff.abs() + 2.0 * se < NEGLIGIBLE_GAIN);
        let trend = match &second_half {
            _ if outcome.stopped == Stopped::Converged => Trend::Converged,
            Some(gain) if is_negligible(gain) => Trend::Converged,
            Some(gain) if gain.interval.is_some_and(|[lowest, _]| lowest > 0.0) => Trend::StillGaining,
            _ => Trend::Unclear,
        };
        Ok(Convergence { trend, second_half })
    }
}

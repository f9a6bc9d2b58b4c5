//! The gas screen for many candidates of one strategy, where compiling each with solc would take too long.

use fastsweep_jit::SAFE_GAS;
use fastsweep_sol::Source;

use crate::check::gas::replays::Replays;
use crate::engine::evaluate::Conduct;
use crate::{Error, Result, Runner, Seeds, Verification};

/// What replays of earlier candidates have shown. Candidates differ only in their constants, so it carries over.
#[derive(Clone, Default)]
pub(crate) struct GasGate {
    /// How many candidates were replayed.
    pub replayed: u64,
    replays: Replays,
    /// Of the heaviest candidate that has passed: the estimate of its heaviest call, and its real peak.
    heaviest: Option<(f64, f64)>,
}

impl GasGate {
    /// Disqualifies a candidate that runs out of gas on these seeds. It is replayed only if earlier ones leave doubt.
    ///
    /// Where that needs solc and there is none, it returns what to install.
    pub fn screen(
        &mut self,
        runner: &Runner,
        source: &Source,
        seeds: &Seeds,
        conduct: &mut Conduct,
    ) -> Result<Option<String>> {
        let estimate = conduct.heavy.upper_bound() as f64;
        let is_cleared = self.heaviest.is_some_and(|(passed, real)| {
            self.replays.clears(&conduct.heavy) || estimate <= passed || real * estimate / passed <= SAFE_GAS as f64
        });
        if conduct.disqualified.is_some() || !conduct.is_near_gas_limit() || is_cleared {
            return Ok(None);
        }
        self.replayed += 1;
        match runner.vouch_for_winner(source, seeds, true) {
            Ok((Verification::Unverified { reason }, _)) => return Ok(Some(reason)),
            Ok((_, replays)) => {
                self.replays.add(&replays);
                self.heaviest = Some((estimate, replays.peak_gas as f64));
            }
            Err(refusal @ Error::Refused(_)) => conduct.disqualified = Some(refusal.brief()),
            Err(error) => return Err(error),
        }
        Ok(None)
    }
}

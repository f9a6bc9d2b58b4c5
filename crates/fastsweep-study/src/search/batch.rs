//! Candidates on shared seeds, for searches that the caller drives.

use fastsweep_sol::Source;

use crate::engine::prepare::check_text;
use crate::strategy::{set_constants, tunables};
use crate::{Failures, Result, Runner, Seeds, digest};

/// One candidate's result.
#[derive(Clone, Debug)]
pub struct Edges {
    /// In seed order, or why the candidate has no score.
    pub edges: Result<Vec<f64>, String>,
    pub failures: Failures,
}

impl Runner {
    /// Plays each candidate on the same seeds. A candidate is a list of constants, as for [`crate::with_constants`].
    ///
    /// ```
    /// use fastsweep_study::{Runner, Seeds, Settings, starter};
    ///
    /// let runner = Runner::new(Settings { toolchain: None, ..Settings::default() })?;
    /// let candidates = [vec![("FEE_BPS", "30")], vec![("FEE_BPS", "2000")]];
    /// let results = runner.edges(&starter(), &candidates, &Seeds::first(8)?)?;
    /// assert_eq!(results[0].edges.as_ref().map(Vec::len), Ok(8));
    /// assert!(results[1].edges.as_ref().is_err_and(|cause| cause.contains("above the cap")));
    /// # Ok::<(), fastsweep_study::Error>(())
    /// ```
    pub fn edges(
        &self,
        strategy: &Source,
        candidates: &[Vec<(impl AsRef<str>, impl AsRef<str>)>],
        seeds: &Seeds,
    ) -> Result<Vec<Edges>> {
        check_text(strategy)?;
        let tunables = tunables(strategy)?;
        let sources = candidates.iter().map(|constants| set_constants(&tunables, constants));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        self.progress().begin("simulating", (sources.len() * seeds.count()) as u64);
        let evaluations = self.evaluate(&sources, seeds, None)?;

        let (gates, key) = (|| self.gates.lock().expect("no thread panics with the gates"), digest(strategy.text()));
        let mut gate = gates().get(&key).cloned().unwrap_or_default();
        let results = sources.iter().zip(evaluations).map(|(source, mut evaluation)| {
            let doubt = gate.screen(self, source, seeds, &mut evaluation.conduct)?;
            let doubt = doubt.map(|reason| format!("only an EVM can tell whether it runs out of gas: {reason}"));
            let edges = evaluation.conduct.disqualified.or(doubt).map_or(Ok(evaluation.edges), Err);
            Ok(Edges { edges, failures: evaluation.conduct.failures })
        });
        let results = results.collect();
        gates().insert(key, gate);
        results
    }
}

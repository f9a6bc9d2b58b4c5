//! The library's entry point. Each method hands over to its command, a function in the folder of its layer.

use std::path::Path;
use std::sync::Arc;

use crate::check::{parity, validate};
use crate::engine::simulator::{MAX_WORKERS, Simulator};
use crate::insight::profile::{self, Profile};
use crate::insight::{explain, trace};
use crate::score::{confirm, run};
use crate::search::{batch, init, rank, sweep, tune, vary};
use crate::store::journal::store_of;
use crate::{
    Comparison, Draft, Edges, Engine, Entrant, Explanation, Grid, Journal, Leaderboard, ParityOptions, ParityReport,
    Policy, Result, Score, Seeds, Settings, Simulation, Source, Study, Sweep, Trace, TraceOptions, TraceWriter,
    TracedCall, Trial, TuneOptions, Tuning, Validation, load_strategy, with_constants,
};

/// Holds the threads and the compiled code. Keep one for as long as you have work with the same settings.
///
/// A method that takes a [`Journal`] saves its work there as it goes, and resumes from it with the same bits.
/// A callback sees results before they are checked: use them only if the method then returns `Ok`.
pub struct Runner {
    settings: Arc<Settings>,
    simulator: Simulator,
}

impl Runner {
    pub const MAX_WORKERS: usize = MAX_WORKERS;

    pub fn new(settings: Settings) -> Result<Self> {
        let settings = Arc::new(settings);
        Ok(Self { simulator: Simulator::new(settings.clone())?, settings })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether this platform's `exp` and `ln` give the bits of the official engine on Linux with glibc.
    pub fn reproduces_golden_seed(&self) -> bool {
        fastsweep_market::has_official_math()
    }

    /// A hash of `parts` and of all else that a result depends on, this build of fastsweep included.
    pub fn key(&self, parts: &[&str]) -> String {
        self.simulator.key(parts)
    }

    /// Reads a strategy and sets constants in it, against the base files of these settings.
    pub fn load_strategy(&self, path: &Path, constants: &[(String, String)]) -> Result<Source> {
        with_constants(&self.simulator.with_base_files(&load_strategy(path)?), constants)
    }

    /// Like [`Study::load`], against the base files of these settings.
    pub fn load_study(&self, path: &Path, constants: &[(String, String)]) -> Result<Study> {
        Study::load_with_base_files(path, constants, self.simulator.base_files())
    }

    /// A study of the strategy at `path`, without a file. Each of `varied` is an argument of `--vary`.
    pub fn study_varying(&self, path: &Path, constants: &[(String, String)], varied: &[String]) -> Result<Study> {
        let strategy = self.load_strategy(path, &[])?;
        let mut prober = self.simulator.in_market(self.simulator.market)?;
        // A range needs no run of solc: the search checks what it finds there.
        prober.toolchain = None;
        prober.engine = Engine::Native;
        let fixed: Vec<_> = constants.iter().map(|(name, _)| name.as_str()).collect();
        let text = vary::study_text(&prober, &with_constants(&strategy, constants)?, varied, &fixed)?;
        Study::from_arguments(path, &strategy, constants, &text)
    }

    /// Scores a strategy. `each` sees its name and its simulations, in seed order.
    pub fn run(
        &self,
        source: &Source,
        seeds: &Seeds,
        journal: Option<&Journal>,
        each: impl FnMut(&str, &Simulation) -> Result<()>,
    ) -> Result<Score> {
        run::run(&self.simulator, source, seeds, store_of(journal), each)
    }

    /// Simulates each strategy alone against the rival, on the same seeds.
    pub fn pair(
        &self,
        sources: [&Source; 2],
        seeds: &Seeds,
        journal: Option<&Journal>,
        each: impl FnMut([&str; 2], [&Simulation; 2]) -> Result<()>,
    ) -> Result<Comparison> {
        run::pair(&self.simulator, sources, seeds, store_of(journal), each)
    }

    /// Simulates each candidate on the same seeds. A candidate is a list of constants, as for [`crate::with_constants`].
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
        batch::edges(&self.simulator, strategy, candidates, seeds)
    }

    /// Ranks a study's grid, and checks the winner.
    pub fn sweep(&self, grid: Grid, journal: &Journal) -> Result<Sweep> {
        sweep::sweep(&self.simulator, &grid, journal)
    }

    /// Searches a study's ranges.
    pub fn tune(&self, study: &Study, options: &TuneOptions, journal: &Journal) -> Result<Tuning> {
        tune::tune(&self.simulator, study, options, journal)
    }

    /// Ranks files on the same seeds. If it `races`, clear losers are dropped early.
    pub fn rank(
        &self,
        entrants: &[Entrant],
        seeds: &Seeds,
        races: bool,
        journal: Option<&Journal>,
    ) -> Result<Leaderboard> {
        rank::rank(&self.simulator, entrants, seeds, races, store_of(journal))
    }

    /// Lists a strategy's numbers, and finds by trial a range for each one that is worth varying.
    pub fn draft(&self, source: &Source) -> Result<Draft> {
        init::draft(&self.simulator, source, init::Scope::All)
    }

    /// Like [`Runner::draft`], for the numbers that an older version of the strategy lacks.
    pub fn draft_new_since(&self, source: &Source, older: &Source) -> Result<Draft> {
        init::draft(&self.simulator, source, init::Scope::NewSince(older))
    }

    /// Takes a block of fresh seeds from the ledger beside `best`, unless a file cannot be submitted.
    pub fn trial<'a>(&'a self, candidates: &'a [Source], best: &Path) -> Result<Trial<'a>> {
        confirm::trial(&self.simulator, candidates, best)
    }

    /// `seed` is the one to show in full: by default the strategy's worst against the reference. `each_call` sees the
    /// strategy's calls on it, and `each_seed` both strategies' simulations.
    pub fn explain(
        &self,
        sources: [&Source; 2],
        seeds: &Seeds,
        seed: Option<u64>,
        each_seed: impl FnMut([&str; 2], [&Simulation; 2]) -> Result<()>,
        each_call: impl FnMut(&TracedCall) -> Result<()>,
    ) -> Result<Explanation> {
        explain::explain(&self.simulator, sources, seeds, seed, each_seed, each_call)
    }

    /// Gas and code bytes by function and by line: on average, and in the heaviest call on these seeds.
    pub fn profile(&self, source: &Source, seeds: &Seeds) -> Result<Profile> {
        profile::profile(&self.simulator, source, seeds)
    }

    /// Scores a strategy, and then gives the writer a row for each of its calls.
    pub fn trace(
        &self,
        source: &Source,
        seeds: &Seeds,
        options: &TraceOptions,
        writer: &mut impl TraceWriter,
    ) -> Result<Trace> {
        trace::trace(&self.simulator, source, seeds, options, writer)
    }

    /// The official verdict on a file, and how much room it has left. It simulates the official seeds to measure gas.
    pub fn validate(&self, source: &Source) -> Result<Validation> {
        self.validate_on(source, &Seeds::OFFICIAL)
    }

    /// Like [`Self::validate`], with gas measured on these seeds.
    pub fn validate_on(&self, source: &Source, seeds: &Seeds) -> Result<Validation> {
        validate::validate(&self.simulator, source, seeds)
    }

    /// Compares the native engine with solc's bytecode on revm.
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
        parity::parity(&self.simulator, source, other, seeds, options, store_of(journal))
    }

    /// Gives the same calls to a fresh policy for each seed and to the contract on revm, all on this thread.
    pub fn check_policy<P: Policy>(
        &self,
        source: &Source,
        seeds: &Seeds,
        options: &ParityOptions,
        new_policy: impl FnMut() -> Result<P>,
    ) -> Result<ParityReport> {
        parity::check_policy(&self.simulator, source, seeds, options, new_policy)
    }
}

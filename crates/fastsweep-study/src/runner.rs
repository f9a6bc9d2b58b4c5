//! The settings and resources that all commands share.

use std::sync::OnceLock;

use fastsweep_evm::{Artifact, CompileError, Toolchain, ToolchainOptions};
use fastsweep_jit::Profiles;
use fastsweep_market::{Detail, Feed, Fees, MarketConfig, Markets, SharedSeed, SimdLevel};
use fastsweep_sol::Source;
use serde::Serialize;

use crate::{Error, JitOptions, Result, digest};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Native,
    /// solc's bytecode on revm, with the official gas limits.
    Evm,
}

/// Hears how long work is getting on. Methods may be called from any thread.
pub trait Progress: Send + Sync {
    /// A stage of `total` simulations begins, and the one before has ended.
    fn begin(&self, _stage: &str, _total: u64) {}

    fn advance(&self, _simulations: u64) {}

    /// A line about the state of the search.
    fn note(&self, _text: &str) {}

    /// Asked often. True makes the work end with an error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

pub struct Settings {
    pub market: MarketConfig,
    pub engine: Engine,
    /// `None` uses neither solc nor revm, and marks every result so.
    pub toolchain: Option<ToolchainOptions>,
    /// `None` uses all cores.
    pub workers: Option<usize>,
    pub progress: Box<dyn Progress>,
    /// Like `jit`, it changes only the speed.
    pub simd: SimdLevel,
    pub jit: JitOptions,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            market: MarketConfig::default(),
            engine: Engine::default(),
            toolchain: Some(ToolchainOptions::default()),
            workers: None,
            progress: Box::new(()),
            simd: SimdLevel::new(),
            jit: JitOptions::default(),
        }
    }
}

pub struct Runner {
    pub(crate) settings: Settings,
    pub(crate) toolchain: Option<Toolchain>,
    pub(crate) pool: rayon::ThreadPool,
    pub(crate) profiles: Profiles,
    probe_edge: OnceLock<f64>,
}

impl Runner {
    pub const MAX_WORKERS: usize = 4_096;

    pub fn new(settings: Settings) -> Result<Self> {
        settings.market.check().map_err(Error::usage)?;
        if settings.engine == Engine::Evm && settings.toolchain.is_none() {
            return Err(Error::usage("`--engine evm` needs solc and revm, which `--no-parity` turns off"));
        }
        if settings.workers.is_some_and(|workers| !(1..=Self::MAX_WORKERS).contains(&workers)) {
            return Err(Error::usage(format!("the number of workers must be from 1 to {}", Self::MAX_WORKERS)));
        }
        let toolchain = settings.toolchain.clone().map(Toolchain::new).transpose().map_err(Error::usage)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.workers.unwrap_or(0)).build();
        let pool = pool.map_err(|error| Error::failed(format!("cannot start the workers: {error}")))?;
        Ok(Self { settings, toolchain, pool, profiles: Profiles::default(), probe_edge: OnceLock::new() })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether this platform's `exp` and `ln` give the bits of the official engine on Linux with glibc.
    pub fn reproduces_golden_seed(&self) -> bool {
        const OFFICIAL_EDGE: f64 = 343.3715472991897;
        self.probe_edge() == OFFICIAL_EDGE
    }

    /// The edge of a fixed 50 bps on seed 0.
    fn probe_edge(&self) -> f64 {
        *self.probe_edge.get_or_init(|| {
            let (market, fee) = (MarketConfig::default(), 5_000_000_000_000_000);
            let mut markets = Markets::new(&market, &[Fees { bid: fee, ask: fee }], Detail::Edge);
            let mut feed = SharedSeed::new(&market, 0);
            while feed.advance() {
                markets.play(self.settings.simd, &feed, None);
            }
            markets.outcome(0).edge
        })
    }

    /// A hash of `parts` and of all else that a result depends on.
    pub fn key(&self, parts: &[&str]) -> String {
        let Settings { market, engine, .. } = &self.settings;
        let base_files = self.toolchain.as_ref().map(Toolchain::fingerprint);
        digest(format!("{market:?} {engine:?} {base_files:?} {:?} {parts:?}", self.probe_edge()))
    }

    pub(crate) fn compile(&self, source: &Source) -> Result<Artifact, CompileError> {
        let off = || CompileError::Broken("this needs solc, which `--no-parity` turns off".to_owned());
        self.toolchain.as_ref().ok_or_else(off)?.compile(source)
    }

    pub(crate) fn progress(&self) -> &dyn Progress {
        &*self.settings.progress
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.progress().is_cancelled() { Err(Error::failed("interrupted")) } else { Ok(()) }
    }
}

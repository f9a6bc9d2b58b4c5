//! The settings and resources that all commands share.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};

use fastsweep_evm::{Artifact, CompileError, Toolchain, ToolchainOptions};
use fastsweep_jit::Profiles;
use fastsweep_market::{Detail, Feed, Fees, MarketConfig, Markets, SimdLevel};
use fastsweep_sol::Source;
use serde::{Deserialize, Serialize};

use crate::check::gas::gate::GasGate;
use crate::engine::prepare::Player;
use crate::{Cluster, Error, JitOptions, Result, digest};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Native,
    /// solc's bytecode on revm, with the official gas limits.
    Evm,
}

/// Hears how long work is getting on. Methods may be called from any thread.
pub trait Progress: Send + Sync {
    /// A stage of `total` simulations begins, and the one before has ended. Zero is an unknown number.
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
    /// Other machines for sweeps, tuning and parity.
    pub cluster: Option<Box<dyn Cluster>>,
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
            cluster: None,
            progress: Box::new(()),
            simd: SimdLevel::new(),
            jit: JitOptions::default(),
        }
    }
}

/// Holds the threads and the compiled code. Keep one for as long as you have work with the same settings.
pub struct Runner {
    pub(crate) settings: Settings,
    pub(crate) toolchain: Option<Toolchain>,
    pub(crate) pool: rayon::ThreadPool,
    pub(crate) profiles: Profiles,
    pub(crate) players: Mutex<VecDeque<Arc<Player>>>,
    /// By the hash of the strategy whose candidates they pass.
    pub(crate) gates: Mutex<HashMap<String, GasGate>>,
    /// On a cluster's worker, the client's bytecode by the text of its source.
    pub(crate) shipped: Mutex<HashMap<String, Artifact>>,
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
        let (profiles, players, gates, shipped, probe_edge) = Default::default();
        Ok(Self { settings, toolchain, pool, profiles, players, gates, shipped, probe_edge })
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
    pub(crate) fn probe_edge(&self) -> f64 {
        *self.probe_edge.get_or_init(|| {
            let (market, fee) = (MarketConfig::default(), 5_000_000_000_000_000);
            let mut markets = Markets::new(&market, &[Fees { bid: fee, ask: fee }], Detail::Edge);
            let mut feed = Feed::shared(self.settings.simd, &market, 0);
            while feed.advance() {
                markets.play(&feed, None, None);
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
        if let Some(artifact) = self.shipped.lock().expect("no thread panics with the bytecode").get(source.text()) {
            return Ok(artifact.clone());
        }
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

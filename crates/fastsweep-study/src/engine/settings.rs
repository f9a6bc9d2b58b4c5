//! What a caller chooses once, for all its work.

use fastsweep_evm::ToolchainOptions;
use fastsweep_jit::Options as JitOptions;
use fastsweep_market::{MarketConfig, SimdLevel};
use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use crate::Oracle;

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

    /// Whether to simulate while solc is still at work, for [`Progress::preview`].
    fn wants_preview(&self) -> bool {
        false
    }

    /// The result so far. Neither solc nor revm has seen the files, so it may yet be refused.
    fn preview(&self, _preview: &Preview) {}

    /// Asked often. True makes the work end with an error.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

/// An unchecked result, to show while solc is at work.
#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    /// The seeds that have been simulated.
    pub n: u64,
    /// Of each file.
    pub mean_edges: Vec<f64>,
    /// Of the first file's edge, less the second's if there is one.
    pub se: Option<f64>,
}

pub struct Settings {
    pub market: MarketConfig,
    /// With any, no result is an official one.
    pub oracles: Vec<Oracle>,
    pub engine: Engine,
    /// `None` uses neither solc nor revm, and marks every result so.
    pub toolchain: Option<ToolchainOptions>,
    /// `None` uses all cores.
    pub workers: Option<usize>,
    /// Other machines to simulate on.
    pub cluster: Option<Box<dyn Cluster>>,
    /// Refuses a file at its first call that reverts or returns a fee above the cap. It does not apply to searches.
    pub fail_fast: bool,
    /// The variables that `trace` and `explain` report, by name.
    pub watch: Vec<String>,
    pub progress: Box<dyn Progress>,
    /// Like `jit`, it changes only the speed.
    pub simd: SimdLevel,
    pub jit: JitOptions,
    /// Whether a score comes with a listing of the compiler's stages.
    pub dump: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            market: MarketConfig::default(),
            oracles: Vec::new(),
            engine: Engine::default(),
            toolchain: Some(ToolchainOptions::default()),
            workers: None,
            cluster: None,
            fail_fast: false,
            watch: Vec::new(),
            progress: Box::new(()),
            simd: SimdLevel::new(),
            jit: JitOptions::default(),
            dump: false,
        }
    }
}

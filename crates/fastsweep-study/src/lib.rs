//! Scores, compares and sweeps strategies for the AMM fee challenge, with the official engine's bits.
//!
//! Everything starts from a [`Runner`].
//!
//! ```
//! use fastsweep_study::{Runner, Seeds, Settings, load_strategy, with_constants};
//!
//! // Without a toolchain, neither solc nor revm is used.
//! let runner = Runner::new(Settings { toolchain: None, ..Settings::default() })?;
//! let starter = load_strategy("../../strategies/starter/Strategy.sol")?;
//! let cheaper = with_constants(&starter, &[("FEE_BPS", "30")])?;
//!
//! let comparison = runner.pair([&starter, &cheaper], &Seeds::first(32)?, None, |_, _| Ok(()))?;
//! assert!(comparison.mean_diff > 0.0);
//! # Ok::<(), fastsweep_study::Error>(())
//! ```

mod coverage;
mod error;
mod evaluate;
mod failure;
mod folder;
mod journal;
mod parity;
mod player;
mod runner;
mod score;
mod screen;
mod seeds;
mod simulate;
mod stats;
mod strategy;
mod study;
mod sweep;
mod toml_file;
mod validate;
mod verify;

pub use error::{Error, Result};
pub use failure::{Failure, Failures, grouped};
pub use fastsweep_evm::{CallbackGas, MAX_CODE_BYTES, ToolchainOptions};
pub use fastsweep_jit::{GAS_LIMIT, Options as JitOptions, SAFE_GAS};
pub use fastsweep_market::{Draws, MarketConfig, SimdLevel};
pub use fastsweep_sol::{Number, Source};
pub use folder::{Folder, PendingFile};
pub use journal::Journal;
pub use parity::{Bucket, Divergence, ParityList, ParityOptions, ParityReport, ParityRow};
pub use runner::{Engine, Progress, Runner, Settings};
pub use score::{Comparison, GasReport, Score, SeedDiff};
pub use seeds::Seeds;
pub use simulate::Simulation;
pub use strategy::{digest, load_strategy, with_constants};
pub use study::{Grid, Params, Study};
pub use sweep::{Ranked, Sweep};
pub use validate::Validation;
pub use verify::Verification;

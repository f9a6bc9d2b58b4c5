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
//! assert!(comparison.paired.mean_diff > 0.0);
//! # Ok::<(), fastsweep_study::Error>(())
//! ```
//!
//! A [`Study`] comes from a file, or from a strategy and some TOML. Searches keep their work in a [`Journal`], and
//! resume from it.
//!
//! ```
//! use fastsweep_study::{Journal, Runner, Settings, Study, TuneOptions, starter};
//!
//! let runner = Runner::new(Settings { toolchain: None, ..Settings::default() })?;
//! let text = "seeds = '0..99'\n[params]\nFEE_BPS = { from = 20, to = 120, step = 20 }";
//! let study = Study::for_strategy(&starter(), None, text)?;
//! let journal = Journal::temporary()?;
//!
//! let sweep = runner.sweep(study.grid()?, &journal)?;
//! assert_eq!(sweep.candidates[0].params.to_string(), "FEE_BPS = 80");
//!
//! let tuning = runner.tune(&study, &TuneOptions { budget: Some(1_000), ..TuneOptions::default() }, &journal)?;
//! assert!(tuning.held_out.is_some_and(|gain| gain.paired.mean_diff > 0.0));
//! # Ok::<(), fastsweep_study::Error>(())
//! ```

mod check;
mod document;
mod engine;
mod error;
mod insight;
mod market;
mod oracle;
mod runner;
mod score;
mod search;
mod seeds;
mod stats;
mod store;
mod strategy;
mod toml_file;
mod units;
mod worker;

#[doc(hidden)]
pub use check::gas::MOST_TEMPLATE_GAS;
pub use check::parity::{
    Bucket, Divergence, ParityDocument, ParityList, ParityOptions, ParityReport, ParityRow, Policy,
};
pub use check::validate::Validation;
pub use check::verdict::Verification;
pub use document::{grouped, json};
pub use engine::cluster::Cluster;
pub use engine::failure::{Failure, FailureGroup, FailureKind, Failures};
pub use engine::habits::{FEE_BIN_BPS, SizeBin};
#[doc(hidden)]
pub use engine::priced::Bytecode;
pub use engine::settings::{Engine, Preview, Progress, Settings};
pub use engine::simulate::{GasReport, Simulation};
pub use error::{Cause, Error, Problem, Result};
pub use fastsweep_evm::{CallbackGas, MAX_CODE_BYTES, ToolchainOptions};
pub use fastsweep_jit::{GAS_LIMIT, Options as JitOptions, SAFE_GAS};
pub use fastsweep_market::{Draws, MarketConfig, SimdLevel, Trade, Trader};
pub use fastsweep_sol::ir::Word;
pub use fastsweep_sol::{Number, Source, StaleComment, length_warning};
pub use insight::calls::{TracedCall, WatchedValue, as_double};
pub use insight::explain::{Explanation, Gap, Portrait, Stretch, Tercile, Timeline};
pub use insight::profile::{Cost, FunctionCost, LineCost, Profile};
pub use insight::trace::{Cells, Column, ColumnKind, Columns, Trace, TraceOptions, TraceWriter};
pub use market::{Market, MarketChanges};
pub use oracle::{Oracle, Truth};
pub use runner::Runner;
pub use score::confirm::{Confirmation, Gain, Trial, Verdict, earlier_promotion};
pub use score::paired::{Outliers, Paired, SeedDiff};
pub use score::run::{Comparison, Score};
pub use score::slow_calls::SlowCalls;
pub use search::batch::Edges;
pub use search::init::{Draft, DraftBytes, DraftNumber, Proposal};
pub use search::rank::{Entrant, Leaderboard, RankedFile};
pub use search::study::{End, Grid, Limits, Notation, RangeEnd, StrategyTable, Study, Subgrid};
pub use search::sweep::{Ranked, Sweep};
pub use search::tune::{
    Convergence, GainLeft, Generation, Method, Scales, Stopped, TUNING_FILE, Trend, TuneOptions, Tuning,
};
pub use seeds::Seeds;
pub use store::folder::{Folder, PendingFile};
pub use store::journal::Journal;
pub use strategy::{Params, constants, digest, load_strategy, starter, with_constants};
pub use units::unit_questions;
pub use worker::do_job;

//! The flags of the commands that look inside a strategy.

use std::path::PathBuf;

use clap::Args;

use super::{Common, Constants, EngineArgs, FailFast, MarketArgs, Scoring, SeedArgs};

#[derive(Args)]
pub struct Watch {
    /// Record a local variable, parameter, return value or struct field, such as `afterSwap.state.price`; may be
    /// repeated
    #[arg(long = "watch", value_name = "NAME", value_delimiter = ',')]
    pub names: Vec<String>,
}

#[derive(Args)]
pub struct TraceArgs {
    /// The Solidity file to trace
    pub strategy: PathBuf,
    /// Write the rows to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// The first step to include
    #[arg(long, value_name = "STEP", default_value_t = 0)]
    pub from_step: u32,
    /// The last step to include [default: the end of the simulation]
    #[arg(long, value_name = "STEP")]
    pub to_step: Option<u32>,
    /// Also write a row for each step in which the strategy was not called
    #[arg(long)]
    pub all_steps: bool,
    #[command(flatten)]
    pub watch: Watch,
    #[command(flatten)]
    pub fail_fast: FailFast,
    #[command(flatten)]
    pub seeds: SeedArgs,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub market: MarketArgs,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// The Solidity file to explain; `--set` applies to this file only
    pub strategy: PathBuf,
    /// The strategy to compare it with [default: the starter, which charges a fixed 50 bps]
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    /// The seed to show step by step [default: the one on which the strategy does worst against the reference]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Write a CSV file with one row per call on that seed
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    #[command(flatten)]
    pub watch: Watch,
    #[command(flatten)]
    pub fail_fast: FailFast,
    #[command(flatten)]
    pub scoring: Scoring,
}

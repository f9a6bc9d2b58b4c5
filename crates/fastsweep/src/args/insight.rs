//! The flags of the commands that look inside a strategy.

use std::path::PathBuf;

use clap::Args;

use super::{Common, Constants, EngineArgs, FailFast, MarketArgs, Scoring, SeedArgs};

#[derive(Args)]
pub struct Watch {
    /// Report a local variable, parameter, result or struct field, as in `afterSwap.state.price`; may be repeated
    #[arg(long = "watch", value_name = "NAME", value_delimiter = ',')]
    pub names: Vec<String>,
}

#[derive(Args)]
pub struct TraceArgs {
    pub strategy: PathBuf,
    /// The file for the rows [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// The first step to give rows for
    #[arg(long, value_name = "STEP", default_value_t = 0)]
    pub from_step: u32,
    /// The last step to give rows for
    #[arg(long, value_name = "STEP")]
    pub to_step: Option<u32>,
    /// Give a row for each step without a call too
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
    /// `--set` changes this one
    pub strategy: PathBuf,
    /// The reference [default: the starter, a fixed 50 bps]
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    /// The seed to show in full [default: the worst against the reference]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Write a row for each call on that seed
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    #[command(flatten)]
    pub watch: Watch,
    #[command(flatten)]
    pub fail_fast: FailFast,
    #[command(flatten)]
    pub scoring: Scoring,
}

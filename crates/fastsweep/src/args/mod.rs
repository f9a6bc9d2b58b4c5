//! The command line.

mod insight;
mod market;
mod shared;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use fastsweep_study::Method;

pub use insight::{ExplainArgs, TraceArgs};
pub use market::MarketArgs;
pub use shared::{ClusterArgs, Common, Constants, EngineArgs, FailFast, Outputs, Scoring, SeedArgs};

const EXAMPLES: &str = "\
Examples:
  fastsweep grid.toml                              sweep a grid and rank it
  fastsweep run Strategy.sol                       the official score
  fastsweep pair New.sol Old.sol --seeds 0..1999   is New better, and by how much?
  fastsweep rank old/ New.sol                      which of many files is best?
  fastsweep explain Strategy.sol                   why does it earn or lose?
  fastsweep init Strategy.sol                      write tune.toml
  fastsweep tune tune.toml --out tuned             search it
  fastsweep confirm tuned/Strategy.sol --against best/Strategy.sol --promote

The exit status is 0 on success, 1 if the strategy was refused or a check failed, and 2 for a wrong flag, study or path.";

macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:", $("\n  fastsweep ", $line),+) };
}

/// Scores and sweeps AMM fee challenge strategies natively, to the official engine's last bit
#[derive(Parser)]
#[command(name = "fastsweep", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Rank every candidate of a study's grid, and write the winner
    #[command(after_help = examples!("grid.toml", "sweep grid.toml --race --seeds 0..9999 --out wide", "sweep Strategy.sol --vary 'FEE_BPS=20..80:5'"))]
    Sweep(SweepArgs),
    /// Compute a strategy's official score
    #[command(after_help = examples!("run Strategy.sol", "run Strategy.sol --set 'BASE=35 * BPS' --csv seeds.csv"))]
    Run(RunArgs),
    /// Compare two strategies on the same seeds
    #[command(after_help = examples!("pair New.sol Old.sol", "pair Strategy.sol Strategy.sol --set DECAY=0.9e18"))]
    Pair(PairArgs),
    /// Score any number of files on the same seeds, and list them best first
    #[command(after_help = examples!("rank old/ New.sol", "rank versions/ --race --seeds 2000..9999"))]
    Rank(RankArgs),
    /// Check that the official validator accepts a file, and simulate it to show its gas
    #[command(after_help = examples!("validate Strategy.sol", "validate Strategy.sol --seeds 10"))]
    Validate(ValidateArgs),
    /// Run each call both natively and on an EVM, and compare the results
    #[command(after_help = examples!("parity Strategy.sol --seeds 200", "parity A.sol B.sol --exact --callbacks 2000"))]
    Parity(ParityArgs),
    /// List a strategy's numbers, and write a first study
    #[command(after_help = examples!("init Strategy.sol", "init New.sol --new-since Old.sol --out studies/new.toml"))]
    Init(InitArgs),
    /// Search a study's ranges, and write the winner
    #[command(after_help = examples!("tune tune.toml", "tune tune.toml --time 8h --out overnight", "tune New.sol --vary 'OUT_*=-1500..1500' --vary BASE"))]
    Tune(TuneArgs),
    /// Test candidates against your best strategy on seeds that have never been used
    #[command(after_help = examples!("confirm tuned/Strategy.sol --against best/Strategy.sol --promote"))]
    Confirm(ConfirmArgs),
    /// Write an HTML report that shows where a strategy earns and loses
    #[command(after_help = examples!("explain Strategy.sol", "explain New.sol --against Old.sol --seed 7 --trace calls.csv"))]
    Explain(ExplainArgs),
    /// Show gas and code bytes by function and by line
    #[command(after_help = examples!("profile Strategy.sol", "profile Strategy.sol --seeds 0..99 --top 40"))]
    Profile(ProfileArgs),
    /// Write one CSV row per call, with the state of the market (by default, for seed 0)
    #[command(after_help = examples!("trace Strategy.sol --seeds 2000..2059 --watch afterSwap.steps --csv calls.csv", "trace Strategy.sol --seeds 7, --from-step 900 --to-step 950 --all-steps"))]
    Trace(TraceArgs),
    /// Print a tab-completion script for a shell
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/fastsweep"))]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct InitArgs {
    pub strategy: PathBuf,
    /// The study file to write, or its folder [default: tune.toml beside the strategy]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Vary only the numbers that this older version of the strategy lacks
    #[arg(long, value_name = "OLD")]
    pub new_since: Option<PathBuf>,
    /// Has no effect: `init` uses neither solc nor revm
    #[arg(long, hide = true)]
    no_parity: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct TuneArgs {
    #[command(flatten)]
    pub subject: Subject,
    /// The most simulations for the search [default: 4,000 a constant, and at least 25,000]
    #[arg(long, value_name = "SIMULATIONS", value_parser = count)]
    pub budget: Option<u64>,
    /// The most time for the search, as in `90s`, `20min` or `8h`
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// Another number gives another search
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub tuner_seed: u64,
    /// `refine`, `cma` or `diagonal` [default: for up to 3 constants, up to 100, and more]
    #[arg(long)]
    pub method: Option<Method>,
    /// Start with the step sizes that an earlier run ended on, given its output folder
    #[arg(long, value_name = "DIR")]
    pub scales_from: Option<PathBuf>,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub scoring: Scoring,
}

/// What a search is about.
#[derive(Args)]
pub struct Subject {
    /// The study file, or a strategy's .sol file to search without one
    pub study: PathBuf,
    /// For a .sol file, numbers to vary: `OUT_*=-9..9`, `A=1..9:2` (a step), `A=1..99:log`, `A=1,2,5`, `A=+-3`, or for
    /// `tune` a name alone; may be repeated
    #[arg(long, value_name = "NAME=VALUES")]
    pub vary: Vec<String>,
}

impl Subject {
    pub fn is_strategy(&self) -> bool {
        self.study.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("sol"))
    }
}

fn count(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.replace(['_', ','], "").parse()
}

#[derive(Args)]
pub struct ConfirmArgs {
    /// The Solidity files to test
    #[arg(required = true)]
    pub candidates: Vec<PathBuf>,
    /// Your best strategy so far; the ledger that records the used seeds is kept in its folder
    #[arg(long, value_name = "BEST")]
    pub against: PathBuf,
    /// Replace BEST with the best candidate that is confirmed
    #[arg(long)]
    pub promote: bool,
    /// The folder for the journal and the results [default: fastsweep-out/<name>-<hash of the inputs>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct RankArgs {
    /// Strategy files, and folders to search for them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    pub paths: Vec<PathBuf>,
    /// Stop simulating a file as soon as it is clearly worse than the best
    #[arg(long)]
    pub race: bool,
    /// Print only the best N files; the output folder has the full ranking
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// The folder for the journal and the results [default: fastsweep-out/rank-<hash of the inputs>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub seeds: SeedArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub market: MarketArgs,
}

#[derive(Args)]
pub struct SweepArgs {
    #[command(flatten)]
    pub subject: Subject,
    /// Drop clear losers early
    #[arg(long)]
    pub race: bool,
    /// Rows of the ranking to print; the output folder has them all [default: 20, or all with --json]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub scoring: Scoring,
}

#[derive(Args)]
pub struct RunArgs {
    /// The Solidity file to score
    pub strategy: PathBuf,
    /// Print each stage of the compiler, and statistics on the compiled code, to standard error
    #[arg(long)]
    pub dump: bool,
    #[command(flatten)]
    pub fail_fast: FailFast,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub scoring: Scoring,
}

#[derive(Args)]
pub struct PairArgs {
    /// The strategy to test; `--set` applies to this file only
    pub a: PathBuf,
    /// The strategy to compare it with
    pub b: PathBuf,
    #[command(flatten)]
    pub fail_fast: FailFast,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub scoring: Scoring,
}

#[derive(Args)]
pub struct ValidateArgs {
    /// The Solidity file to check
    pub strategy: PathBuf,
    #[command(flatten)]
    pub seeds: SeedArgs,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct ProfileArgs {
    /// The Solidity file to profile
    pub strategy: PathBuf,
    /// Show only the N functions and lines with the highest mean gas [default: 15, or all with --json]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    #[command(flatten)]
    pub seeds: SeedArgs,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub market: MarketArgs,
}

#[derive(Args)]
pub struct ParityArgs {
    /// The Solidity files to check [default: those listed in parity/parity.toml, or else ./Strategy.sol]
    pub files: Vec<PathBuf>,
    /// The largest difference between the two engines' fees that still passes
    #[arg(long, value_name = "BPS", default_value_t = 0.01)]
    pub tolerance_bps: f64,
    /// Allow no difference in fees or slots
    #[arg(long, conflicts_with = "tolerance_bps")]
    pub exact: bool,
    /// Fail if a call needs more gas than this, before refunds
    #[arg(long, value_name = "GAS", default_value_t = fastsweep_study::SAFE_GAS)]
    pub gas_limit: u64,
    /// Compare only the first N calls of each seed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub callbacks: Option<u64>,
    /// Replace the report in the output folder, instead of adding a numbered one
    #[arg(long)]
    pub overwrite: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub seeds: SeedArgs,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub outputs: Outputs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub market: MarketArgs,
}

//! The flags that several commands have.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use fastsweep_study::{Cluster, Engine, Error, Result, Seeds, Settings, ToolchainOptions};

use super::MarketArgs;
use crate::Connect;
use crate::progress::Bar;

/// The flags of the commands that give scores.
#[derive(Args)]
pub struct Scoring {
    #[command(flatten)]
    pub seeds: SeedArgs,
    #[command(flatten)]
    pub constants: Constants,
    #[command(flatten)]
    pub outputs: Outputs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub market: MarketArgs,
}

#[derive(Args)]
pub struct SeedArgs {
    /// The seeds to simulate: a range `A..B` that includes both ends, a list such as `7,2000..2059`, or a count `N`,
    /// which means the first N seeds (for `parity`, a sample of N)
    #[arg(long, value_name = "SEEDS", value_parser = seeds, allow_hyphen_values = true, conflicts_with_all = ["seed_start", "n"])]
    seeds: Option<(Seeds, String)>,
    /// The first seed of a range; use with --n instead of --seeds
    #[arg(long, value_name = "S")]
    seed_start: Option<u64>,
    /// The number of seeds in that range
    #[arg(long, visible_alias = "simulations", value_name = "N")]
    n: Option<u64>,
}

/// The seeds, and their text.
fn seeds(text: &str) -> Result<(Seeds, String), String> {
    Ok((text.parse()?, text.to_owned()))
}

impl SeedArgs {
    pub fn given(&self) -> Result<Option<Seeds>> {
        match (&self.seeds, self.seed_start, self.n) {
            (Some((seeds, _)), ..) => Ok(Some(seeds.clone())),
            (None, None, None) => Ok(None),
            (None, start, count) => {
                Seeds::starting_at(start.unwrap_or(0), count.unwrap_or(Seeds::OFFICIAL.count() as u64)).map(Some)
            }
        }
    }

    pub fn or_official(&self) -> Result<Seeds> {
        Ok(self.given()?.unwrap_or(Seeds::OFFICIAL))
    }

    /// A bare count means a sample of that size.
    pub fn or_sample(&self, default: u64) -> Result<Seeds> {
        match &self.seeds {
            Some((_, text)) => Seeds::parse_or_sample(text),
            None => self.given()?.map_or_else(|| Seeds::sample(default), Ok),
        }
    }
}

#[derive(Args)]
pub struct Constants {
    /// Give a constant another value for this command, without changing the file; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in 'BASE=35 * BPS'")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

#[derive(Args)]
pub struct Outputs {
    /// Write a CSV file with one row per seed
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// The folder for the journal and the results [default: fastsweep-out/<name>-<hash of the inputs>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineName {
    /// Compile the Solidity source to machine code
    #[default]
    Native,
    /// Run solc's bytecode on an EVM, with the official gas limits; much slower
    Evm,
}

#[derive(Args, Default)]
pub struct EngineArgs {
    /// How to run the strategy
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    /// Skip the checks with solc and the EVM, and mark the result as unchecked
    #[arg(long)]
    no_parity: bool,
}

#[derive(Args)]
pub struct Common {
    /// Print the result as one JSON document instead of text
    #[arg(long)]
    pub json: bool,
    /// The number of threads [default: the variable N_WORKERS, or else one per core]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
    /// As in the official engine, 0 means all cores.
    #[arg(long, hide = true, value_name = "N_WORKERS", env = "N_WORKERS")]
    default_workers: Option<usize>,
    /// The path of solc 0.8.24 [default: the variable FASTSWEEP_SOLC, or else fastsweep finds or installs one]
    #[arg(long, value_name = "PATH")]
    solc: Option<PathBuf>,
    /// A folder with AMMStrategyBase.sol and IAMMStrategy.sol, to use instead of the built-in copies
    #[arg(long, value_name = "DIR")]
    contracts: Option<PathBuf>,
}

impl Common {
    pub fn settings(&self, engine: &EngineArgs) -> Settings {
        let usual = ToolchainOptions::default();
        let toolchain = ToolchainOptions {
            solc: self.solc.clone().or(usual.solc),
            contracts: self.contracts.clone(),
            advise: std::io::stderr().is_terminal().then_some(|advice| eprintln!("note: {advice}")),
            ..usual
        };
        Settings {
            engine: match engine.engine {
                EngineName::Native => Engine::Native,
                EngineName::Evm => Engine::Evm,
            },
            toolchain: (!engine.no_parity).then_some(toolchain),
            workers: self.workers.or(self.default_workers.filter(|&workers| workers > 0)),
            progress: Box::new(Bar::default()),
            ..Settings::default()
        }
    }
}

impl Scoring {
    /// For a command that takes one market.
    pub fn settings(&self) -> Result<Settings> {
        self.market.settings(self.common.settings(&self.engine))
    }
}

#[derive(Args)]
pub struct FailFast {
    /// Stop at the first call that reverts or returns a fee above the cap of 10%
    #[arg(long = "fail-fast")]
    pub is_on: bool,
}

#[derive(Args)]
pub struct ClusterArgs {
    /// Run the simulations on the Dask cluster with this scheduler; needs fastsweep installed with pip
    #[arg(long = "cluster", value_name = "ADDRESS")]
    address: Option<String>,
}

impl ClusterArgs {
    pub fn connect(&self, connect: Option<Connect>) -> Result<Option<Box<dyn Cluster>>> {
        let lacks_python = || {
            Error::usage("`--cluster` needs the `fastsweep` command of the Python package: `pip install '.[cluster]'`")
        };
        self.address.as_deref().map(|address| connect.ok_or_else(lacks_python)?(address)).transpose()
    }
}

//! The flags that several commands have.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use fastsweep_study::{Engine, MarketConfig, Result, Seeds, Settings, ToolchainOptions};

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
    /// `A..B` with both ends included, or `N` for the first N (for parity, a sample of N)
    #[arg(long, value_name = "A..B", value_parser = seeds, allow_hyphen_values = true, conflicts_with_all = ["seed_start", "n"])]
    seeds: Option<(Seeds, bool)>,
    /// The first seed
    #[arg(long, value_name = "S")]
    seed_start: Option<u64>,
    /// The number of seeds
    #[arg(long, visible_alias = "simulations", value_name = "N")]
    n: Option<u64>,
}

/// The seeds, and whether they were given as a bare count.
fn seeds(text: &str) -> Result<(Seeds, bool), String> {
    Ok((text.parse()?, !text.contains("..")))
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
            Some((seeds, true)) => Seeds::sample(seeds.count() as u64),
            _ => self.given()?.map_or_else(|| Seeds::sample(default), Ok),
        }
    }
}

#[derive(Args)]
pub struct Constants {
    /// Replace one constant; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in 'BASE=35 * BPS'")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

#[derive(Args)]
pub struct Outputs {
    /// Write a row for each seed
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// The folder for the journal and the results [default: fastsweep-out/<name>-<hash of the inputs>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineName {
    #[default]
    Native,
    /// solc's bytecode on revm, with the official gas limits
    Evm,
}

#[derive(Args, Default)]
pub struct EngineArgs {
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    /// Use neither solc nor revm; the result says so
    #[arg(long)]
    no_parity: bool,
}

#[derive(Args)]
pub struct Common {
    /// Print one JSON document, and nothing else
    #[arg(long)]
    pub json: bool,
    /// Threads [default: all cores]
    #[arg(long, value_name = "N", env = "N_WORKERS")]
    workers: Option<usize>,
    /// The solc 0.8.24 to use [default: FASTSWEEP_SOLC, else one that is found or installed]
    #[arg(long, value_name = "PATH")]
    solc: Option<PathBuf>,
    /// A folder with your own AMMStrategyBase.sol and IAMMStrategy.sol, for solc
    #[arg(long, value_name = "DIR")]
    contracts: Option<PathBuf>,
}

/// The flags of `amm-match run`.
#[derive(Args, Default)]
#[command(next_help_heading = "Market")]
pub struct MarketArgs {
    /// Steps in a simulation [default: 10000]
    #[arg(long, value_name = "N")]
    steps: Option<u32>,
    /// The fair price at the start; it leaves the reserves alone [default: 100]
    #[arg(long, value_name = "PRICE", allow_negative_numbers = true)]
    initial_price: Option<f64>,
    /// Each pool's X at the start [default: 100]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    initial_x: Option<f64>,
    /// Each pool's Y at the start [default: 10000]
    #[arg(long, value_name = "Y", allow_negative_numbers = true)]
    initial_y: Option<f64>,
    /// Per step [default: drawn for each seed]
    #[arg(long, value_name = "SIGMA", allow_negative_numbers = true)]
    volatility: Option<f64>,
    /// Mean orders a step [default: drawn for each seed]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    retail_rate: Option<f64>,
    /// Mean order size in Y [default: drawn for each seed]
    #[arg(long, value_name = "Y", allow_negative_numbers = true)]
    retail_size: Option<f64>,
    /// The spread of the logarithm of order sizes [default: 1.2]
    #[arg(long, value_name = "SIGMA", allow_negative_numbers = true)]
    retail_size_sigma: Option<f64>,
}

impl MarketArgs {
    fn config(&self) -> MarketConfig {
        let official = MarketConfig::default();
        MarketConfig {
            steps: self.steps.unwrap_or(official.steps),
            initial_price: self.initial_price.unwrap_or(official.initial_price),
            initial_x: self.initial_x.unwrap_or(official.initial_x),
            initial_y: self.initial_y.unwrap_or(official.initial_y),
            volatility: self.volatility,
            retail_rate: self.retail_rate,
            retail_size: self.retail_size,
            retail_size_sigma: self.retail_size_sigma.unwrap_or(official.retail_size_sigma),
        }
    }
}

impl Common {
    pub fn settings(&self, engine: &EngineArgs, market: &MarketArgs) -> Settings {
        let usual = ToolchainOptions::default();
        let toolchain = ToolchainOptions {
            solc: self.solc.clone().or(usual.solc),
            contracts: self.contracts.clone(),
            advise: std::io::stderr().is_terminal().then_some(|advice| eprintln!("note: {advice}")),
            ..usual
        };
        Settings {
            market: market.config(),
            engine: match engine.engine {
                EngineName::Native => Engine::Native,
                EngineName::Evm => Engine::Evm,
            },
            toolchain: (!engine.no_parity).then_some(toolchain),
            workers: self.workers,
            progress: Box::new(Bar::default()),
            ..Settings::default()
        }
    }
}

impl Scoring {
    pub fn settings(&self) -> Settings {
        self.common.settings(&self.engine, &self.market)
    }
}

#[derive(Args)]
pub struct ClusterArgs {
    /// A Dask scheduler to do the work; it needs the command from the Python package
    #[arg(long = "cluster", value_name = "ADDRESS")]
    pub address: Option<String>,
}

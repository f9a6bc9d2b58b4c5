//! The market's flags.

use clap::Args;
use fastsweep_study::{Error, MarketChanges, MarketConfig, Oracle, Result, Settings};

/// The flags of `amm-match run`.
#[derive(Args)]
#[command(next_help_heading = "Market (`run` and `pair` also accept lists, such as 0.001,0.002)")]
pub struct MarketArgs {
    /// The number of steps per simulation [default: 10000]
    #[arg(long, value_name = "N", value_delimiter = ',', allow_negative_numbers = true)]
    steps: Vec<f64>,
    /// The fair price at the start; changing it does not change the reserves [default: 100]
    #[arg(long, value_name = "PRICE", value_delimiter = ',', allow_negative_numbers = true)]
    initial_price: Vec<f64>,
    /// Each pool's reserve of X at the start [default: 100]
    #[arg(long, value_name = "X", value_delimiter = ',', allow_negative_numbers = true)]
    initial_x: Vec<f64>,
    /// Each pool's reserve of Y at the start [default: 10000]
    #[arg(long, value_name = "Y", value_delimiter = ',', allow_negative_numbers = true)]
    initial_y: Vec<f64>,
    /// The volatility of the fair price per step [default: drawn at random for each seed]
    #[arg(long, value_name = "SIGMA", value_delimiter = ',', allow_negative_numbers = true)]
    volatility: Vec<f64>,
    /// The mean number of retail orders per step [default: drawn at random for each seed]
    #[arg(long, value_name = "RATE", value_delimiter = ',', allow_negative_numbers = true)]
    retail_rate: Vec<f64>,
    /// The mean size of a retail order, in Y [default: drawn at random for each seed]
    #[arg(long, value_name = "Y", value_delimiter = ',', allow_negative_numbers = true)]
    retail_size: Vec<f64>,
    /// The standard deviation of the logarithm of order sizes [default: 1.2]
    #[arg(long, value_name = "SIGMA", value_delimiter = ',', allow_negative_numbers = true)]
    retail_size_sigma: Vec<f64>,
    /// Before each call, write a value that strategies cannot normally see into a slot, in WAD: fair_price, rival_spot,
    /// is_arbitrage, order_size, volatility, retail_rate or retail_size; may be repeated
    #[arg(long, value_name = "SLOT=NAME", value_delimiter = ',')]
    oracle: Vec<String>,
}

impl MarketArgs {
    /// Every combination of the values given.
    pub fn combinations(&self) -> Result<Vec<MarketChanges>> {
        MarketChanges::combinations(&[
            ("steps", &self.steps),
            ("initial_price", &self.initial_price),
            ("initial_x", &self.initial_x),
            ("initial_y", &self.initial_y),
            ("volatility", &self.volatility),
            ("retail_rate", &self.retail_rate),
            ("retail_size", &self.retail_size),
            ("retail_size_sigma", &self.retail_size_sigma),
        ])
    }

    /// For a command that takes one market.
    pub fn changes(&self) -> Result<MarketChanges> {
        match &self.combinations()?[..] {
            [only] => Ok(only.clone()),
            _ => Err(Error::usage("only `run` and `pair` take a list of values for a market's setting")),
        }
    }

    pub fn oracles(&self) -> Result<Vec<Oracle>> {
        self.oracle.iter().map(|text| Oracle::parse(text)).collect()
    }

    /// `others` in this market, for a command that takes one.
    pub fn settings(&self, others: Settings) -> Result<Settings> {
        Ok(Settings { market: self.changes()?.apply(MarketConfig::default()), oracles: self.oracles()?, ..others })
    }
}

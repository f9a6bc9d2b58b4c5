//! The market settings that `amm-match run` takes as flags.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The settings of a market. The default is the official one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MarketConfig {
    pub steps: u32,
    /// The fair price at the start. It leaves the reserves alone.
    pub initial_price: f64,
    pub initial_x: f64,
    pub initial_y: f64,
    /// Per step. `None` draws it for each seed.
    pub volatility: Option<f64>,
    /// Mean orders a step. `None` draws it for each seed.
    pub retail_rate: Option<f64>,
    /// Mean order size in Y. `None` draws it for each seed.
    pub retail_size: Option<f64>,
    pub retail_size_sigma: f64,
}

impl Default for MarketConfig {
    fn default() -> Self {
        Self {
            steps: 10_000,
            initial_price: 100.0,
            initial_x: 100.0,
            initial_y: 10_000.0,
            volatility: None,
            retail_rate: None,
            retail_size: None,
            retail_size_sigma: 1.2,
        }
    }
}

/// A setting outside the range in which the market is defined.
#[derive(Debug, PartialEq)]
pub struct InvalidConfig {
    /// The setting's name as a flag, without dashes in front.
    pub flag: &'static str,
    pub value: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl fmt::Display for InvalidConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { flag, value, lowest, highest } = self;
        write!(f, "--{flag} is {value:?}, but must be from {lowest:?} to {highest:?}")
    }
}

impl std::error::Error for InvalidConfig {}

impl MarketConfig {
    /// Refuses settings that are not numbers, or so extreme that a simulation would not end.
    pub fn check(&self) -> Result<(), InvalidConfig> {
        let limits = [
            ("steps", Some(f64::from(self.steps)), 1.0, 1e9),
            ("initial-price", Some(self.initial_price), 1e-18, 1e20),
            ("initial-x", Some(self.initial_x), 1e-18, 1e20),
            ("initial-y", Some(self.initial_y), 1e-18, 1e20),
            ("volatility", self.volatility, 0.0, 1.0),
            ("retail-rate", self.retail_rate, 0.0, 10_000.0),
            ("retail-size", self.retail_size, 0.0, 1e20),
            ("retail-size-sigma", Some(self.retail_size_sigma), 0.0, 10.0),
        ];
        for (flag, value, lowest, highest) in limits {
            if let Some(value) = value.filter(|value| !(lowest..=highest).contains(value)) {
                return Err(InvalidConfig { flag, value, lowest, highest });
            }
        }
        Ok(())
    }
}

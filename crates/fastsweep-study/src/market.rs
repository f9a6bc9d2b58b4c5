//! The market that a result was measured in, and changes to its settings.

use std::fmt;

use fastsweep_market::{InvalidConfig, MarketConfig};
use fastsweep_sol::Diagnostic;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Error, Oracle, Result};

/// It displays as the settings that differ from the official ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Market {
    /// Whether every setting is the challenge's own, and there is no oracle.
    pub official: bool,
    #[serde(flatten)]
    pub settings: MarketConfig,
    pub oracles: Vec<Oracle>,
}

impl Market {
    pub fn new(settings: MarketConfig, oracles: &[Oracle]) -> Self {
        Self {
            official: settings == MarketConfig::default() && oracles.is_empty(),
            settings,
            oracles: oracles.to_vec(),
        }
    }
}

/// A market's settings by name.
fn settings_by_name(config: &MarketConfig) -> Map<String, Value> {
    match serde_json::to_value(config) {
        Ok(Value::Object(settings)) => settings,
        _ => unreachable!("a market's settings are a struct of numbers"),
    }
}

impl fmt::Display for Market {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.official {
            return f.write_str("official");
        }
        let official = settings_by_name(&MarketConfig::default());
        let changed = settings_by_name(&self.settings).into_iter().filter(|(name, value)| official[name] != *value);
        let mut changes: Vec<_> = changed.map(|(name, value)| format!("{} {value}", name.replace('_', " "))).collect();
        changes.extend(self.oracles.iter().map(|oracle| format!("oracle {oracle}")));
        f.write_str(&changes.join(", "))
    }
}

/// Values for some of a market's settings, which have the names of the fields of [`MarketConfig`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarketChanges(Map<String, Value>);

impl MarketChanges {
    pub const MAX_COMBINATIONS: usize = 1_000;

    /// Every combination of these values, the last setting changing fastest. A setting without values is left alone.
    pub fn combinations(settings: &[(&str, &[f64])]) -> Result<Vec<Self>> {
        let mut combinations = vec![Self::default()];
        for &(name, values) in settings.iter().filter(|(_, values)| !values.is_empty()) {
            if combinations.len() * values.len() > Self::MAX_COMBINATIONS {
                return Err(Error::usage(format!("these lists give more than {} markets", Self::MAX_COMBINATIONS)));
            }
            let mut extended = Vec::new();
            for earlier in &combinations {
                for &value in values {
                    let mut changes = earlier.clone();
                    changes.set(name, value)?;
                    extended.push(changes);
                }
            }
            combinations = extended;
        }
        Ok(combinations)
    }

    pub(crate) fn names() -> Vec<String> {
        settings_by_name(&MarketConfig::default()).into_iter().map(|(name, _)| name).collect()
    }

    /// Fails on an unknown name, or on a value outside the range in which the market is defined.
    pub(crate) fn set(&mut self, name: &str, value: f64) -> Result<()> {
        let flag = format!("--{}", name.replace('_', "-"));
        let names = Self::names();
        let Some(official) = settings_by_name(&MarketConfig::default()).remove(name) else {
            let unknown = Diagnostic::of_file("no such setting").help(format!("a market has {}", names.join(", ")));
            return Err(Error::bad_argument(name, unknown.suggest(name, names.iter().map(String::as_str))));
        };
        let number = match official.is_u64() {
            _ if !value.is_finite() => return Err(Error::usage(format!("{flag} is {value}, but must be a number"))),
            true if value.fract() != 0.0 => {
                return Err(Error::usage(format!("{flag} is {value}, but must be a whole number")));
            }
            true => Value::from(value as u32),
            false => Value::from(value),
        };
        let change = Self(Map::from_iter([(name.to_owned(), number)]));
        let checked = change.apply(MarketConfig::default()).check();
        checked.map_err(|invalid| Error::usage(InvalidConfig { value, ..invalid }))?;
        self.extend(&change);
        Ok(())
    }

    pub(crate) fn extend(&mut self, later: &Self) {
        self.0.extend(later.0.clone());
    }

    /// `base`, with these values.
    pub fn apply(&self, base: MarketConfig) -> MarketConfig {
        let mut settings = settings_by_name(&base);
        settings.extend(self.0.clone());
        serde_json::from_value(settings.into()).expect("each value was checked when it was set")
    }
}

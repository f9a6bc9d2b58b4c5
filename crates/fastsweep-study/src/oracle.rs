//! Oracles: slots that are given the market's truth before each call, to learn what perfect knowledge would be worth.

use std::fmt;

use fastsweep_sol::Diagnostic;
use fastsweep_sol::ir::SLOTS;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Something that the market knows at a call, and a strategy does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Truth {
    FairPrice,
    RivalSpot,
    IsArbitrage,
    OrderSize,
    Volatility,
    RetailRate,
    RetailSize,
}

impl Truth {
    const NAMES: [(Self, &str); 7] = [
        (Self::FairPrice, "fair_price"),
        (Self::RivalSpot, "rival_spot"),
        (Self::IsArbitrage, "is_arbitrage"),
        (Self::OrderSize, "order_size"),
        (Self::Volatility, "volatility"),
        (Self::RetailRate, "retail_rate"),
        (Self::RetailSize, "retail_size"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Oracle {
    pub slot: usize,
    pub truth: Truth,
}

impl fmt::Display for Oracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.slot, Truth::NAMES[self.truth as usize].1)
    }
}

impl Oracle {
    /// Reads a text such as `31=fair_price`.
    pub fn parse(text: &str) -> Result<Self> {
        let names = Truth::NAMES.map(|(_, name)| name);
        let refuse = |message: String| {
            let diagnostic = Diagnostic::of_file(message).help(format!("an oracle can give {}", names.join(", ")));
            Error::bad_argument(&format!("--oracle {text}"), diagnostic)
        };
        let (slot, name) =
            text.split_once('=').ok_or_else(|| refuse("expected SLOT=NAME, as in 31=fair_price".into()))?;
        let slot = slot.trim().parse().map_err(|_| refuse(format!("`{slot}` is not the number of a slot")))?;
        let truth = Truth::NAMES.iter().find(|(_, own)| *own == name.trim());
        let &(truth, _) = truth.ok_or_else(|| refuse(format!("there is no oracle named `{name}`")))?;
        Ok(Self { slot, truth })
    }

    pub(crate) fn check_all(oracles: &[Self]) -> Result<()> {
        for (index, oracle) in oracles.iter().enumerate() {
            if oracle.slot >= SLOTS {
                return Err(Error::usage(format!("--oracle {oracle}: the slots are 0 to {}", SLOTS - 1)));
            }
            if oracles[..index].iter().any(|earlier| earlier.slot == oracle.slot) {
                return Err(Error::usage(format!("--oracle {oracle}: that slot has an oracle already")));
            }
        }
        Ok(())
    }
}

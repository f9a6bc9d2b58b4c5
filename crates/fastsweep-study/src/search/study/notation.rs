//! Shows a study's values in the unit that their author wrote them in.

use std::collections::HashSet;

use fastsweep_sol::{Number, decimal};
use num_bigint::BigInt;
use num_traits::Zero;

use super::Study;
use crate::Params;

/// One basis point is 10^14 in WAD.
const BPS_DIGITS: usize = 14;

/// How the constants of a study are written.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    /// Their values in the strategy's file.
    pub as_written: Params,
    /// Those that the strategy or the study writes with `BPS`.
    in_bps: HashSet<String>,
}

impl Notation {
    pub fn is_in_bps(&self, name: &str) -> bool {
        self.in_bps.contains(name)
    }

    /// The exact value, as a study file or `--set` takes it.
    pub fn value(&self, name: &str, value: &Number) -> String {
        shown(value, self.is_in_bps(name))
    }

    /// A candidate's value of one constant, for a table.
    pub fn cell(&self, params: &Params, name: &str) -> String {
        params.get(name).map_or("as written".to_owned(), |value| self.value(name, value))
    }

    /// Such as `BASE = 45 * BPS, DECAY = 0.9e18`.
    pub fn assignments(&self, params: &Params) -> String {
        let assignments = params.0.iter().map(|(name, value)| format!("{name} = {}", self.value(name, value)));
        assignments.collect::<Vec<_>>().join(", ")
    }
}

pub(crate) fn shown(value: &Number, is_in_bps: bool) -> String {
    match value {
        Number::Integer(integer) if is_in_bps && !integer.is_zero() => in_bps(integer),
        _ => value.to_string(),
    }
}

fn in_bps(value: &BigInt) -> String {
    format!("{} * BPS", decimal(value, BPS_DIGITS))
}

/// Whether an expression is a multiple of `BPS`, and not a quotient such as `FEE / BPS` or a name such as `FEE_BPS`.
pub(crate) fn mentions_bps(text: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices("BPS").any(|(start, found)| {
        let before = &text[..start];
        !before.ends_with(is_word)
            && !before.trim_end().ends_with('/')
            && !text[start + found.len()..].starts_with(is_word)
    })
}

impl Study {
    pub fn notation(&self) -> Notation {
        let params = self.grids.iter().flatten();
        let given_in_bps: HashSet<_> = params.filter(|param| param.mentions_bps).map(|param| param.tunable).collect();
        let is_in_bps = |tunable: usize| given_in_bps.contains(&tunable) || mentions_bps(self.tunables.text(tunable));
        let mut notation = Notation::default();
        for param in self.grids.iter().flatten() {
            let name = self.name_of(param);
            // A tie such as `ASK = "BID / 2"` has the unit of what it follows.
            let mut followed = param.ties().flat_map(|tie| self.tunables.named_in(tie));
            if is_in_bps(param.tunable) || followed.any(is_in_bps) {
                notation.in_bps.insert(name.clone());
            }
            if notation.as_written.get(&name).is_none() {
                notation.as_written.0.extend(self.tunables.value(param.tunable).map(|value| (name, value)));
            }
        }
        notation
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn basis_points_are_exact() {
        for (value, text) in
            [(45e14 as i64, "45"), (100e14 as i64, "100"), (-25e13 as i64, "-2.5"), (1, "0.00000000000001")]
        {
            assert_eq!(in_bps(&value.into()), format!("{text} * BPS"));
        }
        assert_eq!(
            ["30 * BPS", "BPS/2", "FEE / BPS", "FEE_BPS", "BPS_2"].map(mentions_bps),
            [true, true, false, false, false]
        );
    }
}

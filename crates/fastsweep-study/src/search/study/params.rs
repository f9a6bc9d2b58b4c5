//! The `[params]` table.

use std::ops::Range;

use fastsweep_sol::{Diagnostic, Number, Tunables};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use toml::de::DeValue;

use super::notation::mentions_bps;
use crate::Result;
use crate::toml_file::{Node, TomlFile};

/// What one constant may be.
pub(crate) struct Param {
    pub tunable: usize,
    /// Where the study names it.
    pub at: Range<usize>,
    pub values: Values,
    pub mentions_bps: bool,
}

pub(crate) enum Values {
    Listed(Vec<Entry>),
    /// Both ends are included. Without a step, any whole number between them.
    Range {
        from: BigInt,
        to: BigInt,
        step: Option<BigInt>,
        is_logarithmic: bool,
    },
}

#[derive(Clone)]
pub(crate) enum Entry {
    Known(Number),
    /// An expression over other constants, which is evaluated for each candidate.
    Tied(String, Range<usize>),
}

impl Entry {
    pub fn integer(&self) -> Option<&BigInt> {
        match self {
            Self::Known(number) => number.integer(),
            Self::Tied(..) => None,
        }
    }
}

impl Param {
    /// How many values it has, unless it is a range without a step.
    pub fn count(&self) -> Option<BigInt> {
        match &self.values {
            Values::Listed(entries) => Some(entries.len().into()),
            Values::Range { from, to, step, .. } => step.as_ref().map(|step| (to - from) / step + 1),
        }
    }

    pub fn varies(&self) -> bool {
        match &self.values {
            Values::Range { from, to, step: None, .. } => from < to,
            _ => self.count() > Some(1.into()),
        }
    }

    fn ends(&self) -> Option<(BigInt, BigInt)> {
        match &self.values {
            Values::Range { from, to, step: None, .. } => Some((from.clone(), to.clone())),
            Values::Range { from, to, step: Some(step), .. } => Some((from.clone(), to - (to - from) % step)),
            Values::Listed(entries) => {
                let known = || entries.iter().filter_map(Entry::integer);
                Some((known().min()?.clone(), known().max()?.clone()))
            }
        }
    }

    /// The values that show which unit is meant. A range may well start at 1, so only its end far from zero does.
    pub fn telling_values(&self) -> Vec<&BigInt> {
        match &self.values {
            Values::Range { from, to, .. } => vec![std::cmp::max_by_key(from, to, |end| end.magnitude())],
            Values::Listed(entries) => {
                let sizes = || entries.iter().filter_map(Entry::integer).filter(|value| !value.is_zero());
                let size = |value: &&BigInt| value.abs();
                sizes().min_by_key(size).into_iter().chain(sizes().max_by_key(size)).collect()
            }
        }
    }

    pub fn has_tie(&self) -> bool {
        matches!(&self.values, Values::Listed(entries) if entries.iter().any(|entry| matches!(entry, Entry::Tied(..))))
    }

    pub fn starts_at_zero(&self) -> bool {
        self.ends().is_some_and(|(low, _)| low.is_zero())
    }

    /// The values at or beyond which a winner counts as at an end. Of two values, either would.
    pub fn edges(&self) -> Option<(BigInt, BigInt)> {
        /// A tuner comes close to an end, but seldom reaches it.
        const PARTS: u8 = 100;
        let (low, high) = self.ends().filter(|_| self.varies() && self.count() != Some(2.into()))?;
        Some(match self.values {
            Values::Range { step: None, is_logarithmic: true, .. } => (&low + &low / PARTS, &high - &high / PARTS),
            Values::Range { step: None, .. } => (&low + (&high - &low) / PARTS, &high - (&high - &low) / PARTS),
            _ => (low, high),
        })
    }

    /// The value with this index. A range without a step counts in ones.
    pub fn entry(&self, index: &BigInt) -> Entry {
        match &self.values {
            Values::Listed(entries) => entries[usize::try_from(index).expect("the index is in the list")].clone(),
            Values::Range { from, step, .. } => {
                Entry::Known(Number::Integer(from + step.as_ref().map_or(index.clone(), |step| step * index)))
            }
        }
    }
}

pub(super) fn read(file: &TomlFile, tunables: &Tunables, table: &Node) -> Result<Vec<Param>> {
    let params = file.entries(table)?.map(|(name, node)| {
        let tunable = tunables.find(name.get_ref()).map_err(|error| match *name.get_ref() {
            key @ ("strategy" | "reference" | "seeds") => error.help(format!("`{key}` goes above the `[params]` line")),
            _ => error,
        });
        let tunable = tunable.map_err(|error| file.error(name.span(), error))?;
        let entry = |node: &Node| {
            let text = file.text(node)?;
            match tunables.is_tie(tunable, &text) {
                true => Ok(Entry::Tied(text, node.span())),
                false => tunables
                    .evaluate(&text, Some(tunable))
                    .map(Entry::Known)
                    .map_err(|error| file.error(node.span(), error)),
            }
        };
        let values = match node.get_ref() {
            DeValue::Table(_) => range(file, tunables, tunable, node)?,
            DeValue::Array(items) if items.is_empty() => {
                return Err(file.error(node.span(), Diagnostic::of_file("this list has no values")));
            }
            DeValue::Array(items) => Values::Listed(items.iter().map(entry).collect::<Result<_>>()?),
            _ => Values::Listed(vec![entry(node)?]),
        };
        let mentions_bps = file.source.text().get(node.span()).is_some_and(mentions_bps);
        Ok(Param { tunable, at: name.span(), values, mentions_bps })
    });
    params.collect()
}

fn range(file: &TomlFile, tunables: &Tunables, tunable: usize, table: &Node) -> Result<Values> {
    let fields = file.fields(table, &["from", "to", "step", "scale"])?;
    let refuse =
        |node: &Node, message: &str, help: &str| Err(file.error(node.span(), Diagnostic::of_file(message).help(help)));
    let integer = |node: &Node, fitting| match tunables.evaluate(&file.text(node)?, fitting) {
        Ok(Number::Integer(integer)) => Ok(integer),
        Ok(Number::Bool(_)) => Err(file.expected("a whole number", node)),
        Err(error) => Err(file.error(node.span(), error)),
    };
    let [from, to] = ["from", "to"].map(|key| integer(file.required(&fields, key, table)?, Some(tunable)));
    let (from, to) = (from?, to?);
    if from > to {
        return refuse(table, "this range is reversed", "`from` must not be above `to`");
    }
    let step = fields.get("step").map(|node| integer(node, None)).transpose()?;
    if let Some(step) = step.as_ref().filter(|step| !step.is_positive()) {
        let message = if step.is_zero() { "the step is zero" } else { "the step is negative" };
        return refuse(fields["step"], message, "a step must be above zero");
    }
    let is_logarithmic = match fields.get("scale").map(|node| (node, node.get_ref().as_str())) {
        None | Some((_, Some("linear"))) => false,
        Some((_, Some("log"))) if from.is_positive() => true,
        Some((node, Some("log"))) => {
            return refuse(node, "a log scale cannot reach zero", "start the range above zero");
        }
        Some((node, _)) => return refuse(node, "unknown scale", "the scales are \"linear\" and \"log\""),
    };
    Ok(Values::Range { from, to, step, is_logarithmic })
}

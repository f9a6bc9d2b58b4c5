//! The `[params]` table.

use std::ops::Range;

use fastsweep_sol::{Diagnostic, Number, Tunables};
use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use toml::de::DeValue;

use super::notation::{mentions_bps, shown};
use crate::Result;
use crate::strategy::overlap;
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

    /// The expressions by which it follows other constants.
    pub fn ties(&self) -> impl Iterator<Item = &str> {
        let entries = if let Values::Listed(entries) = &self.values { &entries[..] } else { &[] };
        entries.iter().filter_map(|entry| if let Entry::Tied(text, _) = entry { Some(text.as_str()) } else { None })
    }

    pub fn starts_at_zero(&self) -> bool {
        self.ends().is_some_and(|(low, _)| low.is_zero())
    }

    /// What to tell the user if its steps stop short of the end of its range.
    pub fn missed_end(&self) -> Option<String> {
        let Values::Range { to, step: Some(_), .. } = &self.values else { return None };
        let (_, last) = self.ends().filter(|(_, last)| last != to)?;
        let [last, to] = [last, to.clone()].map(|end| shown(&Number::Integer(end), self.mentions_bps));
        Some(format!("end at {last}, and miss {to}"))
    }

    /// The values at or beyond which a winner counts as at an end.
    pub fn edges(&self) -> Option<(BigInt, BigInt)> {
        /// A tuner comes close to an end, but seldom reaches it.
        const PARTS: u8 = 100;
        let (low, high) = self.ends().filter(|_| self.varies())?;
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

/// A name overrides any pattern, and a pattern overrides those above it. Patterns pass over the constants in `fixed`.
pub(super) fn read(file: &TomlFile, tunables: &Tunables, table: &Node, fixed: &[&str]) -> Result<Vec<Param>> {
    let mut chosen = IndexMap::new();
    for (name, node) in file.entries(table)? {
        let matches = tunables.matching(name.get_ref()).map_err(|error| match *name.get_ref() {
            key @ ("strategy" | "reference" | "seeds") => error.help(format!("`{key}` goes above the `[params]` line")),
            _ => error,
        });
        for tunable in matches.map_err(|error| file.error(name.span(), error))? {
            let own_name = tunables.list()[tunable].name.as_str();
            let is_named = own_name == *name.get_ref();
            if is_named && fixed.contains(&own_name) {
                let error = Diagnostic::of_file("this constant is also given with `--set`");
                return Err(file.error(name.span(), error.help("remove one of the two")));
            }
            if !fixed.contains(&own_name) && !matches!(chosen.get(&tunable), Some((_, _, true))) {
                chosen.insert(tunable, (name.span(), node, is_named));
            }
        }
    }
    if let Some(pair) = tunables.overlap(&Vec::from_iter(chosen.keys().copied())) {
        return Err(file.error(chosen[&pair[0]].0.clone(), overlap(tunables, pair)));
    }
    let param = |(tunable, (at, node, _)): (usize, (Range<usize>, &Node, bool))| {
        let mentions_bps = file.source.text().get(node.span()).is_some_and(mentions_bps);
        Ok(Param { tunable, at, values: values(file, tunables, tunable, node)?, mentions_bps })
    };
    chosen.into_iter().map(param).collect()
}

fn values(file: &TomlFile, tunables: &Tunables, tunable: usize, node: &Node) -> Result<Values> {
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
    match node.get_ref() {
        DeValue::Table(_) => range(file, tunables, tunable, node),
        DeValue::Array(items) if items.is_empty() => {
            Err(file.error(node.span(), Diagnostic::of_file("this list has no values")))
        }
        DeValue::Array(items) => Ok(Values::Listed(items.iter().map(entry).collect::<Result<_>>()?)),
        _ => Ok(Values::Listed(vec![entry(node)?])),
    }
}

fn range(file: &TomlFile, tunables: &Tunables, tunable: usize, table: &Node) -> Result<Values> {
    let fields = file.fields(table, &["from", "to", "within", "step", "scale"])?;
    let refuse =
        |node: &Node, message: &str, help: &str| Err(file.error(node.span(), Diagnostic::of_file(message).help(help)));
    let integer = |node: &Node, fitting| match tunables.evaluate(&file.text(node)?, fitting) {
        Ok(Number::Integer(integer)) => Ok(integer),
        Ok(Number::Bool(_)) => Err(file.expected("a whole number", node)),
        Err(error) => Err(file.error(node.span(), error)),
    };
    let step = fields.get("step").map(|node| integer(node, None)).transpose()?;
    if let Some(step) = step.as_ref().filter(|step| !step.is_positive()) {
        let message = if step.is_zero() { "the step is zero" } else { "the step is negative" };
        return refuse(fields["step"], message, "a step must be above zero");
    }
    let [from, to] = match (fields.get("within"), tunables.value(tunable)) {
        (None, _) => {
            let end = |key| integer(file.required(&fields, key, table)?, Some(tunable));
            [end("from")?, end("to")?]
        }
        (Some(node), _) if fields.contains_key("from") || fields.contains_key("to") => {
            return refuse(node, "`within` takes the place of `from` and `to`", "give one or the other");
        }
        (Some(node), Some(Number::Integer(written))) => match integer(node, None)? {
            distance if distance.is_negative() => return refuse(node, "the distance is negative", "drop its sign"),
            distance => around(&written, &distance, step.as_ref(), tunables.bounds(tunable)),
        },
        (Some(node), _) => {
            let message = format!("`{}` has no whole number as written", tunables.list()[tunable].name);
            return refuse(node, &message, "list its values, or give `from` and `to`");
        }
    };
    if from > to {
        return refuse(table, "this range is reversed", "`from` must not be above `to`");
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

/// The ends of the values within a distance of the one written that fit the type, and are whole steps from it.
fn around(written: &BigInt, distance: &BigInt, step: Option<&BigInt>, bounds: Option<[BigInt; 2]>) -> [BigInt; 2] {
    [-distance, distance.clone()].map(|mut offset| {
        if let Some([lowest, highest]) = &bounds {
            offset = offset.clamp(lowest - written, highest - written);
        }
        written + &offset - step.map_or(BigInt::ZERO, |step| &offset % step)
    })
}

//! A first study for a strategy: which numbers to vary, and over what ranges.

mod probe;
mod ranges;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use fastsweep_sol::{Number, Role, Source, Tunables};
use serde::Serialize;

use super::study::{mentions_bps, shown};
use crate::check::verdict::check_source;
use crate::engine::simulator::Simulator;
use crate::strategy::tunables;
use crate::{Error, Result, Seeds};
use ranges::Trial;

/// The official seeds stay unseen, and so does a further thousand for the user's own checks.
const FIRST_STUDY_SEED: u64 = 2_000;
/// With so many named parameters for each number inside a function, a file counts as naming its parameters.
const NAMED_PER_INLINE: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Proposal {
    /// `values` is an entry for a study's `[params]`.
    Varied {
        values: String,
    },
    /// At both ends of these values, every edge was as before.
    NeverChangesTheResult {
        values: String,
    },
    /// A number inside a function, in a file that names nearly all of its parameters.
    Optional {
        values: String,
    },
    LeftOut {
        reason: String,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct DraftNumber {
    pub name: String,
    pub line: usize,
    pub written: String,
    /// The line of source around a number inside a function.
    pub context: Option<String>,
    /// The pattern under which the study has it, together with others that have the same range.
    pub pattern: Option<String>,
    #[serde(flatten)]
    pub proposal: Proposal,
}

/// A hex string. If it holds a table, only its author knows the layout.
#[derive(Clone, Debug, Serialize)]
pub struct DraftBytes {
    pub name: String,
    pub line: usize,
    pub bytes: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    pub numbers: Vec<DraftNumber>,
    pub hex_strings: Vec<DraftBytes>,
    /// Whether calls of the strategy as written fail.
    pub has_failures: bool,
}

/// The numbers that a draft is about.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    All,
    NewSince(&'a Source),
    /// Those that match one of these patterns, whatever they seem to be for. Without any pattern, all.
    Named {
        names: &'a [&'a str],
        except: &'a [&'a str],
    },
}

impl Scope<'_> {
    /// In the order of the file. An element of an array counts as a cell, unless it is asked for by its other name.
    fn select(self, own: &Tunables) -> Result<Vec<usize>> {
        let list = own.list();
        let matching = |names: &[&str]| -> Result<HashSet<usize>> {
            let found = names.iter().map(|name| own.matching(name).map_err(|error| Error::bad_argument(name, error)));
            Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        let cells: HashSet<_> = list.iter().filter(|tunable| tunable.is_of_table()).map(|cell| cell.span).collect();
        let all = (0..list.len()).filter(|&index| list[index].is_of_table() || !cells.contains(&list[index].span));
        let selected: HashSet<_> = match self {
            Self::All => all.collect(),
            Self::NewSince(older) => {
                let is_added = own.added_since(&tunables(older)?);
                all.filter(|&index| is_added[index]).collect()
            }
            Self::Named { names: [], except } => &all.collect::<HashSet<_>>() - &matching(except)?,
            Self::Named { names, except } => &matching(names)? - &matching(except)?,
        };
        let mut selected = Vec::from_iter(selected);
        selected.sort_by_key(|&index| (!list[index].is_constant(), list[index].span, index));
        Ok(selected)
    }
}

fn proposal(tunables: &Tunables, trial: &Trial) -> Proposal {
    let left_out = |reason: &str| Proposal::LeftOut { reason: reason.to_owned() };
    let values = match (&trial.ends, trial.left_out) {
        (_, Some(reason)) => return left_out(reason),
        (None, _) => return left_out("zero, and no value that was tried changes the result"),
        (Some([from, to]), _) if from == to => return left_out("calls fail with other values"),
        (Some([from @ Number::Integer(low), to @ Number::Integer(high)]), _) => {
            let is_wide = *low > 1.into() && *high >= low * 8;
            let scale = if is_wide { ", scale = \"log\"" } else { "" };
            let [from, to] = [from, to].map(|end| shown(end, mentions_bps(tunables.text(trial.tunable))));
            format!("{{ from = \"{from}\", to = \"{to}\"{scale} }}")
        }
        (Some([from, to]), _) => format!("[{from}, {to}]"),
    };
    if trial.matters { Proposal::Varied { values } } else { Proposal::NeverChangesTheResult { values } }
}

/// Lists a strategy's numbers, and finds by trial a range for each one that is worth varying.
pub(crate) fn draft(simulator: &Simulator, source: &Source, scope: Scope) -> Result<Draft> {
    check_source(simulator, source, simulator.engine)?;
    let tunables = tunables(&simulator.with_base_files(source))?;
    let selected = scope.select(&tunables)?;
    let mut proposals = HashMap::new();
    let mut trials = Vec::new();
    for &tunable in &selected {
        let reason = match tunables.value(tunable).map(|value| (tunables.role(tunable, &value), value)) {
            Some((role, value)) if role == Role::Parameter || matches!(scope, Scope::Named { names: [_, ..], .. }) => {
                trials.push(Trial::new(&tunables, tunable, value));
                continue;
            }
            Some((role, _)) => role.to_string(),
            None => "not a whole number that is known before it runs".to_owned(),
        };
        proposals.insert(tunable, Proposal::LeftOut { reason });
    }
    ranges::share_scales(&tunables, &mut trials);
    let has_failures = probe::probe(simulator, &tunables, &mut trials)?;
    proposals.extend(trials.iter().map(|trial| (trial.tunable, proposal(&tunables, trial))));
    if !matches!(scope, Scope::Named { names: [_, ..], .. } | Scope::NewSince(_)) {
        prefer_named(&tunables, &trials, &mut proposals);
    }

    let patterns = patterns(&tunables, &trials, &proposals);
    let lines: Vec<_> = source.text().lines().collect();
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let describe = |index: usize| {
        let tunable = &tunables.list()[index];
        let line = source.position(tunable.span).line;
        DraftNumber {
            name: tunable.name.clone(),
            line,
            written: one_line(tunables.text(index)),
            context: tunable.is_inline().then(|| one_line(lines[line - 1]).chars().take(100).collect()),
            pattern: patterns.get(&index).cloned(),
            proposal: proposals[&index].clone(),
        }
    };
    let hex_strings = tunables.hex_literals().filter(|_| matches!(scope, Scope::All));
    let hex_strings = hex_strings.map(|(name, span, bytes)| DraftBytes {
        name: name.into(),
        line: source.position(span).line,
        bytes,
    });
    Ok(Draft {
        numbers: selected.into_iter().map(describe).collect(),
        hex_strings: hex_strings.collect(),
        has_failures,
    })
}

/// An author who names nearly all parameters has left the other numbers unnamed for a reason. They are usually bounds and
/// the scales of features, which a search can only make fail, or use to switch a feature off before it has paid.
fn prefer_named(tunables: &Tunables, trials: &[Trial], proposals: &mut HashMap<usize, Proposal>) {
    let varied = trials.iter().filter(|trial| trial.matters);
    let (inline, named): (Vec<_>, Vec<_>) = varied.partition(|trial| tunables.list()[trial.tunable].is_inline());
    if named.len() < NAMED_PER_INLINE * inline.len() {
        return;
    }
    for trial in inline.into_iter().filter(|trial| !trial.is_zero() && !trial.is_weight) {
        if let Proposal::Varied { values } = proposals[&trial.tunable].clone() {
            proposals.insert(trial.tunable, Proposal::Optional { values });
        }
    }
}

/// For each member of a family that one line of the study can stand for, the family's pattern.
fn patterns(tunables: &Tunables, trials: &[Trial], proposals: &HashMap<usize, Proposal>) -> HashMap<usize, String> {
    let mut patterns = HashMap::new();
    for family in ranges::families(trials).into_iter().filter(|family| family.len() > 1) {
        let first = &trials[family[0]];
        let members: Vec<_> = family.iter().map(|&member| trials[member].tunable).collect();
        let is_uniform = first.matters && members.iter().all(|member| proposals[member] == proposals[&first.tunable]);
        if is_uniform && tunables.matching(&first.family).is_ok_and(|matches| matches == members) {
            patterns.extend(members.into_iter().map(|member| (member, first.family.clone())));
        }
    }
    patterns
}

/// A TOML string.
pub(crate) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn key(name: &str) -> String {
    if name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric()) { name.to_owned() } else { quoted(name) }
}

impl Draft {
    /// The seeds of the study that it writes.
    pub fn seeds() -> Seeds {
        Seeds::starting_at(FIRST_STUDY_SEED, Seeds::TUNING_LIMIT - FIRST_STUDY_SEED).expect("the range is valid")
    }

    /// How many numbers the study varies.
    pub fn varied(&self) -> usize {
        self.numbers.iter().filter(|number| matches!(number.proposal, Proposal::Varied { .. })).count()
    }

    /// The numbers, with those of one pattern as one: the first of them, and how many they are.
    pub fn entries(&self) -> Vec<(&DraftNumber, usize)> {
        let mut entries = indexmap::IndexMap::new();
        for number in &self.numbers {
            entries.entry(number.pattern.as_ref().unwrap_or(&number.name)).or_insert((number, 0)).1 += 1;
        }
        entries.into_values().collect()
    }

    /// The study file. `strategy` is the path from that file to the strategy.
    pub fn study(&self, strategy: &str) -> String {
        let mut text = format!(
            "# Search it with `fastsweep tune`. Give a range a `step`, or list values, to sweep it as a grid.\n\
             strategy = {}\n\
             # The official seeds, 0..999, stay unseen.\n\
             seeds = \"{}\"\n",
            quoted(strategy),
            Self::seeds()
        );
        text += &self.params();
        for DraftBytes { name, line, bytes } in &self.hex_strings {
            _ = writeln!(
                text,
                "\n# line {line}: {bytes} bytes. To tune them, say what they hold, and add \"{name}.knot[*]\" above.\n\
                 # [tables.{}]\n# type = \"int16\"\n# order = \"big\"\n# knots = [8]",
                key(name)
            );
        }
        text
    }

    /// The study's `[params]`, and what they need above them.
    pub(crate) fn params(&self) -> String {
        let mut text = String::new();
        if self.has_failures {
            text +=
                "# Some calls of the strategy as written fail: `fastsweep run` says where.\nallow_failures = true\n";
        }
        text += "\n[params]\n";
        for (DraftNumber { name, line, written, context, pattern, proposal }, count) in self.entries() {
            let (mark, values, note) = match proposal {
                Proposal::Varied { values } => ("", values, ""),
                Proposal::NeverChangesTheResult { values } => ("# ", values, "; it never changed the result"),
                Proposal::Optional { values } => ("# ", values, "; uncomment it to vary it too"),
                Proposal::LeftOut { .. } => continue,
            };
            let place = context.as_ref().map_or_else(String::new, |context| format!(" in `{context}`"));
            let comment = match pattern {
                Some(_) => format!("{count} numbers, from line {line} on"),
                None => format!("line {line}: {written}{place}{note}").replace(char::is_control, " "),
            };
            _ = writeln!(text, "# {comment}\n{mark}{} = {values}", key(pattern.as_ref().unwrap_or(name)));
        }
        text
    }
}

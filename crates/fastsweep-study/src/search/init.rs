//! A first study for a strategy: which numbers to vary, and over what ranges.

use std::fmt::Write;

use fastsweep_sol::{Assignment, Number, Role, Source, Tunables};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use serde::Serialize;

use crate::check::verdict::{check_source, clear_candidates};
use crate::engine::result_store::NoStore;
use crate::engine::simulator::Simulator;
use crate::strategy::tunables;
use crate::{Result, Seeds};

/// The official seeds stay unseen, and so does a further thousand for the user's own checks.
const STUDY_SEEDS: (u64, u64) = (2_000, Seeds::TUNING_LIMIT - 1);
/// Both ends of every range are tried on a few seeds. A number that changed nothing there gets more.
const PROBE_SEEDS: [u64; 2] = [4, 48];
/// How often an end at which calls fail is moved halfway to the value as written.
const MOST_RETREATS: usize = 4;
const WAD: u64 = 1_000_000_000_000_000_000;
/// Up to this, a number is likely a count, and is varied on a linear scale.
const MOST_COUNT: u8 = 20;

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
    #[serde(flatten)]
    pub proposal: Proposal,
}

#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    pub numbers: Vec<DraftNumber>,
    /// Whether calls of the strategy as written fail.
    pub has_failures: bool,
}

/// A number that is being tried.
struct Interval {
    tunable: usize,
    written: Number,
    ends: [Number; 2],
    matters: bool,
}

fn first_ends(value: &BigInt) -> [BigInt; 2] {
    let wad = BigInt::from(WAD);
    match value {
        _ if value.is_negative() => [value * 3, BigInt::zero()],
        _ if *value <= MOST_COUNT.into() => [1.into(), value * 3],
        // A share such as a decay: what counts is how far it is from one.
        _ if value * 2 >= wad && *value < wad => [(&wad - (&wad - value) * 4_u8).max(BigInt::zero()), wad],
        _ => [value / 4, value * 4],
    }
}

impl Interval {
    fn new(tunables: &Tunables, tunable: usize) -> Result<Self, String> {
        let written = tunables.value(tunable).ok_or("not a whole number that is known before it runs")?;
        let ends = match (tunables.role(tunable, &written), &written) {
            (Role::Parameter, Number::Bool(_)) => [false, true].map(Number::Bool),
            (Role::Parameter, Number::Integer(zero)) if zero.is_zero() => return Err("zero suggests no range".into()),
            (Role::Parameter, Number::Integer(value)) => first_ends(value).map(Number::Integer),
            (role, _) => return Err(role.to_string()),
        };
        Ok(Self { tunable, written, ends, matters: false })
    }

    fn retreat(&mut self, end: usize, is_last_try: bool) {
        self.ends[end] = match (&self.ends[end], &self.written) {
            (Number::Integer(end), Number::Integer(value)) if !is_last_try => {
                Number::Integer(value + (end - value) / 2)
            }
            _ => self.written.clone(),
        };
    }

    fn proposal(&self) -> Proposal {
        let values = match &self.ends {
            [from, to] if from == to => return Proposal::LeftOut { reason: "calls fail with other values".into() },
            [Number::Integer(low), Number::Integer(high)] => {
                let is_wide = *low > 1.into() && *high >= low * 8;
                let scale = if is_wide { ", scale = \"log\"" } else { "" };
                format!("{{ from = \"{}\", to = \"{}\"{scale} }}", self.ends[0], self.ends[1])
            }
            [from, to] => format!("[{from}, {to}]"),
        };
        if self.matters { Proposal::Varied { values } } else { Proposal::NeverChangesTheResult { values } }
    }
}

/// Lists a strategy's numbers, and finds by trial a range for each one that is worth varying.
pub(crate) fn draft(simulator: &Simulator, source: &Source) -> Result<Draft> {
    check_source(simulator, source, simulator.engine)?;
    let tunables = tunables(&simulator.with_base_files(source))?;
    let mut intervals: Vec<_> = (0..tunables.list().len()).map(|tunable| Interval::new(&tunables, tunable)).collect();
    let mut has_failures = false;
    for count in PROBE_SEEDS {
        let undecided = intervals.iter_mut().flatten().filter(|interval| !interval.matters);
        has_failures |= probe(simulator, &tunables, undecided.collect(), &Seeds::starting_at(STUDY_SEEDS.0, count)?)?;
    }

    let lines: Vec<_> = source.text().lines().collect();
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let numbers = tunables.list().iter().zip(intervals).enumerate().map(|(index, (tunable, interval))| {
        let line = source.position(tunable.span).line;
        DraftNumber {
            name: tunable.name.clone(),
            line,
            written: one_line(tunables.text(index)),
            context: tunable.is_inline().then(|| one_line(lines[line - 1]).chars().take(100).collect()),
            proposal: interval.map_or_else(|reason| Proposal::LeftOut { reason }, |interval| interval.proposal()),
        }
    });
    Ok(Draft { numbers: numbers.collect(), has_failures })
}

/// Tries both ends of each interval. Returns whether calls of the strategy as written fail.
fn probe(simulator: &Simulator, tunables: &Tunables, mut intervals: Vec<&mut Interval>, seeds: &Seeds) -> Result<bool> {
    let source = tunables.source();
    let as_written = clear_candidates(simulator, std::slice::from_ref(source), seeds, &NoStore)?.remove(0)?;
    let has_failures = as_written.failures.total() > 0;
    let mut untried: Vec<_> = (0..intervals.len()).flat_map(|interval| [(interval, 0), (interval, 1)]).collect();
    for attempt in 0..=MOST_RETREATS {
        let source_at = |&(interval, end): &(usize, usize)| {
            // With every number set, all the trials have one template, and so need one run of solc.
            let assignment = |(index, own): (usize, &&mut Interval)| {
                let value = if index == interval { &own.ends[end] } else { &own.written };
                Assignment { tunable: own.tunable, value: value.clone() }
            };
            tunables.apply(&intervals.iter().enumerate().map(assignment).collect::<Vec<_>>())
        };
        let sources: Vec<_> = untried.iter().map(source_at).collect();
        simulator.progress().begin("trying each number", (sources.len() * seeds.count()) as u64);
        let results = clear_candidates(simulator, &sources, seeds, &NoStore)?;
        for ((interval, end), result) in std::mem::take(&mut untried).into_iter().zip(results) {
            match result.ok().filter(|tried| has_failures || tried.failures.total() == 0) {
                Some(tried) => intervals[interval].matters |= tried.edges != as_written.edges,
                None => {
                    intervals[interval].retreat(end, attempt == MOST_RETREATS);
                    untried.push((interval, end));
                }
            }
        }
    }
    Ok(has_failures)
}

impl Draft {
    /// The study file. `strategy` is the path from that file to the strategy.
    pub fn study(&self, strategy: &str) -> String {
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let mut text = format!(
            "# Search it with `fastsweep tune`. Give a range a `step`, or list values, to sweep it as a grid.\n\
             strategy = {}\n\
             # The official seeds, 0..999, stay unseen.\n\
             seeds = \"{}..{}\"\n",
            quoted(strategy),
            STUDY_SEEDS.0,
            STUDY_SEEDS.1
        );
        if self.has_failures {
            text +=
                "# Some calls of the strategy as written fail: `fastsweep run` says where.\nallow_failures = true\n";
        }
        text += "\n[params]\n";
        for DraftNumber { name, line, written, context, proposal } in &self.numbers {
            let (mark, values, note) = match proposal {
                Proposal::Varied { values } => ("", values, ""),
                Proposal::NeverChangesTheResult { values } => ("# ", values, "; it never changed the result"),
                Proposal::LeftOut { .. } => continue,
            };
            let key = if name.contains(['.', '$']) { quoted(name) } else { name.clone() };
            let place = context.as_ref().map_or_else(String::new, |context| format!(" in `{context}`"));
            let comment = format!("line {line}: {written}{place}{note}").replace(char::is_control, " ");
            _ = writeln!(text, "# {comment}\n{mark}{key} = {values}");
        }
        text
    }
}

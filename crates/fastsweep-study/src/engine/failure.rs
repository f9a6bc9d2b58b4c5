//! Calls that went wrong, in words.

use std::fmt;

use fastsweep_evm::Ending;
use fastsweep_jit::{Answer, Stop, StopKind};
use fastsweep_market::MAX_FEE;
use fastsweep_sol::ir::{Entry, Word};
use fastsweep_sol::{Diagnostic, Source, Span};
use serde::{Deserialize, Serialize};

use crate::{Cause, Error, grouped};

const GAS_TO_FILL_A_SLOT: u64 = 22_100;
/// Enough to learn what any plausible call needs.
pub(crate) const MEASURING_GAS: u64 = 30_000_000;

/// One call that gave no fees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub callback: String,
    /// `None` for the calls before the first trade, which are the same on every seed.
    pub seed: Option<u64>,
    pub step: Option<u32>,
    /// The line in the strategy, where the engine knows it.
    pub line: Option<usize>,
    pub cause: String,
    #[serde(skip)]
    span: Option<Span>,
}

impl Failure {
    pub(crate) fn new(entry: Entry, when: Option<(u64, u32)>, cause: String) -> Self {
        let (seed, step) = when.unzip();
        Self { callback: entry.name().to_owned(), seed, step, line: None, cause, span: None }
    }

    pub(crate) fn native(source: &Source, entry: Entry, when: Option<(u64, u32)>, answer: &Answer) -> Self {
        let span = answer.span();
        Self {
            span,
            line: span.map(|span| source.position(span).line),
            ..Self::new(entry, when, describe(entry, answer))
        }
    }

    pub(crate) fn on_evm(entry: Entry, when: Option<(u64, u32)>, ending: &Ending) -> Self {
        Self::new(entry, when, describe_ending(ending))
    }

    /// The error for a strategy that this failure leaves without a score.
    pub(crate) fn refusal(&self, source: &Source) -> Error {
        Error::refused(source, &[self.diagnostic()])
    }

    /// For a failure after which there is no native score.
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        self.with_help(match self.seed {
            Some(_) => {
                "the official engine ignores such a call and keeps the old fees; `--engine evm` gives that score"
            }
            None => "the official `amm-match run` fails on this, and gives no score",
        })
    }

    pub(crate) fn fail_fast_diagnostic(&self) -> Diagnostic {
        self.with_help("without `--fail-fast` the old fees stay in force, as in the official engine")
    }

    /// For a failure that was counted. Those keep their line and not their span, so the message names the line.
    pub(crate) fn as_cause(&self) -> Cause {
        Cause { message: self.to_string(), file: None, line: self.line, column: None, help: None }
    }

    fn with_help(&self, help: &str) -> Diagnostic {
        let message = Self { line: None, ..self.clone() }.to_string();
        Diagnostic { span: self.span, message, help: Some(help.to_owned()) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(seed), Some(step)) = (self.seed, self.step) {
            write!(f, "on seed {seed} at step {step}, ")?;
        }
        write!(f, "`{}` {}", self.callback, self.cause)?;
        self.line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}

fn describe_fees(fees: [Word; 2]) -> String {
    match ["a bid", "an ask"].into_iter().zip(fees).find(|&(_, fee)| fee > Word::from(MAX_FEE)) {
        Some((side, fee)) => format!("returns {side} fee of {fee}, above the cap of 1e17"),
        None => format!("returns ({}, {})", fees[0], fees[1]),
    }
}

pub(crate) fn describe_ending(ending: &Ending) -> String {
    ending.fees().map_or_else(|| ending.to_string(), describe_fees)
}

pub(crate) fn describe(entry: Entry, answer: &Answer) -> String {
    match answer {
        Answer::Quoted(fees) => describe_fees([fees.bid, fees.ask].map(Word::from)),
        Answer::OverCap { fees, .. } => describe_fees(*fees),
        Answer::OutOfGas { least_gas, filled } => {
            describe_breach(entry, &format!("at least {}", grouped(*least_gas)), *filled)
        }
        Answer::OutOfGasOnEvm { needed, filled } => describe_breach(entry, &describe_need(*needed), *filled),
        Answer::Stopped(stop) => match &stop.kind {
            StopKind::Reverted(cause) => format!("reverts: {cause}"),
            StopKind::Endless => {
                format!("runs out of gas: it loops far beyond what the limit of {} allows", grouped(entry.gas_limit()))
            }
            StopKind::Exhausted => "makes so many calls or takes so much memory that only an EVM can run it".to_owned(),
            StopKind::Disputed(how) => {
                format!("gives another answer on revm, where it {how}; this is a bug in fastsweep")
            }
            StopKind::TooDeep => "recurses so deep that the EVM's stack may overflow".to_owned(),
        },
    }
}

/// `None` is more than was measured.
pub(crate) fn describe_need(needed: Option<u64>) -> String {
    needed.map_or_else(|| format!("over {}", grouped(MEASURING_GAS)), grouped)
}

/// Why a call that needs this much gas, and fills this many slots, runs out.
pub(crate) fn describe_breach(entry: Entry, needed: &str, filled: usize) -> String {
    let each = grouped(GAS_TO_FILL_A_SLOT);
    let reason = match entry {
        _ if (filled as u64) * GAS_TO_FILL_A_SLOT < entry.gas_limit() / 3 => {
            "most of that is computation, so try shorter loops or fewer calls of `sqrt`".to_owned()
        }
        Entry::AfterSwap => {
            format!("it fills {filled} empty slots at {each} gas each; fill them in afterInitialize, or use fewer")
        }
        _ => format!("it fills {filled} empty slots at {each} gas each; leave some for later calls, or use fewer"),
    };
    format!("runs out of gas: it needs {needed} and has {}; {reason}", grouped(entry.gas_limit()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Revert,
    /// A fee above the cap.
    BadReturn,
    /// Like the next, only on the EVM. Natively they leave no score.
    Oog,
    OtherHalt,
}

impl FailureKind {
    /// As the columns of a CSV file name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Revert => "revert",
            Self::BadReturn => "bad_return",
            Self::Oog => "oog",
            Self::OtherHalt => "other_halt",
        }
    }

    /// For a native call that did not quote.
    pub(crate) fn of_answer(answer: &Answer) -> Self {
        match answer {
            Answer::Quoted(_) | Answer::OverCap { .. } => Self::BadReturn,
            Answer::Stopped(Stop { kind: StopKind::Reverted(_), .. }) => Self::Revert,
            Answer::Stopped(Stop { kind: StopKind::TooDeep | StopKind::Disputed(_), .. }) => Self::OtherHalt,
            Answer::Stopped(Stop { kind: StopKind::Endless | StopKind::Exhausted, .. })
            | Answer::OutOfGas { .. }
            | Answer::OutOfGasOnEvm { .. } => Self::Oog,
        }
    }

    pub(crate) fn of_ending(ending: &Ending) -> Self {
        match ending {
            Ending::Returned(_) => Self::BadReturn,
            Ending::Reverted(_) => Self::Revert,
            Ending::OutOfGas => Self::Oog,
            Ending::Halted(_) | Ending::Invalid => Self::OtherHalt,
        }
    }
}

/// The calls that failed for one cause on one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureGroup {
    pub kind: FailureKind,
    pub count: u64,
    pub first: Failure,
}

impl FailureGroup {
    fn is_like(&self, other: &Self) -> bool {
        // The cause of a bad return names its fee, which differs from call to call.
        let has_same_cause = self.kind == FailureKind::BadReturn || self.first.cause == other.first.cause;
        self.kind == other.kind && self.first.line == other.first.line && has_same_cause
    }
}

/// The calls of `afterSwap` whose fees the market did not take. The official engine reports none of these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    pub reverts: u64,
    pub over_cap: u64,
    pub out_of_gas: u64,
    pub other_halts: u64,
    /// In the order of their first calls.
    pub groups: Vec<FailureGroup>,
}

impl Failures {
    pub fn total(&self) -> u64 {
        self.counts().iter().sum()
    }

    /// The earliest of them.
    pub fn first(&self) -> Option<&Failure> {
        self.groups.first().map(|group| &group.first)
    }

    pub fn counts(&self) -> [u64; 4] {
        [self.reverts, self.over_cap, self.out_of_gas, self.other_halts]
    }

    /// Like `add`, takes failures that came later.
    pub(crate) fn note(&mut self, later: FailureGroup) {
        *match later.kind {
            FailureKind::Revert => &mut self.reverts,
            FailureKind::BadReturn => &mut self.over_cap,
            FailureKind::Oog => &mut self.out_of_gas,
            FailureKind::OtherHalt => &mut self.other_halts,
        } += later.count;
        match self.groups.iter_mut().find(|group| group.is_like(&later)) {
            Some(group) => group.count += later.count,
            None => self.groups.push(later),
        }
    }

    pub(crate) fn add(&mut self, later: &Self) {
        later.groups.iter().for_each(|group| self.note(group.clone()));
    }
}

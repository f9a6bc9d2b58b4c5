//! A candidate's text without the numbers that its study varies, which is therefore the same for all candidates.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::ir::{Int, Word};
use crate::rules::pattern;
use crate::{FileId, Source, Span, literal};

/// The forms in which [`Tunables::apply`](crate::Tunables::apply) writes a number.
static PLAIN_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(-?[0-9]+(\.[0-9]+)?(e[0-9]+)?|0x[0-9a-fA-F]+(_[0-9a-fA-F]+)*)$"));

/// A whole number that fits a word, as a literal gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    pub word: Word,
    /// The smallest type that holds it.
    pub natural: Int,
    /// Zero unless it is written in hex.
    pub hex_digits: usize,
}

/// The value that a study has put at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Varied {
    Integer(Integer),
    Bool(bool),
    /// Anything else, such as a hex string, stays in the skeleton.
    Other,
}

impl Varied {
    fn read(text: &str) -> Self {
        text.parse().map(Self::Bool).ok().or_else(|| read_integer(text).map(Self::Integer)).unwrap_or(Self::Other)
    }

    /// It is a name, so that the parse tree tells nothing of the value.
    fn placeholder(self) -> Option<&'static str> {
        match self {
            Self::Integer(_) => Some("$number"),
            Self::Bool(_) => Some("$flag"),
            Self::Other => None,
        }
    }

    pub fn word(self) -> Word {
        match self {
            Self::Integer(integer) => integer.word,
            Self::Bool(flag) => Word::from(flag),
            Self::Other => Word::ZERO,
        }
    }
}

fn read_integer(text: &str) -> Option<Integer> {
    let digits = PLAIN_NUMBER.is_match(text.as_bytes()).then(|| text.trim_start_matches('-'))?;
    let size = literal::number(digits).ok()?;
    let value = if text.starts_with('-') { -size } else { size };
    let natural = literal::natural_int(&value)?;
    let hex_digits = literal::hex_digits(digits);
    let word = literal::to_word(&value, natural).filter(|_| hex_digits != literal::ADDRESS_DIGITS)?;
    Some(Integer { word, natural, hex_digits })
}

/// A source with a placeholder at each of its [varied](Source::varied) places.
pub(crate) struct Skeleton {
    pub source: Source,
    /// For each of those places.
    pub values: Vec<Varied>,
}

impl Skeleton {
    /// `None` unless the candidate's varied places are in order and within its text.
    pub fn of(candidate: &Source) -> Option<Self> {
        let written = candidate.text();
        let mut text = String::with_capacity(written.len());
        let mut places = Vec::new();
        let mut values = Vec::new();
        let mut copied = 0;
        for span in candidate.varied() {
            let literal = written.get(span.bytes())?;
            let value = Varied::read(literal);
            text += written.get(copied..span.bytes().start)?;
            let start = text.len();
            text += value.placeholder().unwrap_or(literal);
            places.push(Span::in_strategy(start..text.len()));
            values.push(value);
            copied = span.bytes().end;
        }
        Some(Self { source: candidate.with_text(text + &written[copied..]).with_varied(places), values })
    }
}

/// From places in a skeleton to the same places in one candidate. The default leaves them as they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpanMap {
    /// Where each varied number ends in the skeleton, and in the candidate.
    ends: Vec<[usize; 2]>,
}

impl SpanMap {
    pub(crate) fn new(skeleton: &Source, candidate: &Source) -> Self {
        let pairs = skeleton.varied().iter().zip(candidate.varied());
        Self { ends: pairs.map(|(from, to)| [from.bytes().end, to.bytes().end]).collect() }
    }

    pub fn locate(&self, span: Span) -> Span {
        let moved = |offset: usize| {
            let earlier = &self.ends[..self.ends.partition_point(|&[end, _]| end <= offset)];
            earlier.last().map_or(offset, |&[from, to]| offset - from + to)
        };
        match span.file {
            FileId::Strategy => Span::in_strategy(moved(span.bytes().start)..moved(span.bytes().end)),
            _ => span,
        }
    }
}

//! Sets of seeds.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use crate::{Error, Result, grouped};

/// Seeds in a fixed order. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seeds(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Consecutive {
        start: u64,
        count: usize,
    },
    Listed(Arc<[u64]>),
    /// Listed in this text, as seeds and ranges with commas between them.
    Written(Arc<[u64]>, Arc<str>),
}

impl Seeds {
    /// Sweeps and tuning keep to the seeds below this, so that later ones stay fresh for confirming.
    pub const TUNING_LIMIT: u64 = 100_000;
    pub const MAX_COUNT: u64 = 1_000_000_000;

    const MAX_WRITTEN: usize = 10_000_000;

    /// The 1,000 seeds of the official score.
    pub const OFFICIAL: Self = Self(Kind::Consecutive { start: 0, count: 1_000 });

    pub fn first(count: u64) -> Result<Self> {
        Self::starting_at(0, count)
    }

    pub fn starting_at(start: u64, count: u64) -> Result<Self> {
        Self::consecutive(start, count.into()).map_err(Error::usage)
    }

    fn consecutive(start: u64, count: u128) -> Result<Self, String> {
        match count {
            0 => Err("there are no seeds: at least one is needed".to_owned()),
            _ if count > Self::MAX_COUNT.into() => {
                Err(format!("there are more than {} seeds", grouped(Self::MAX_COUNT)))
            }
            _ if u128::from(start) + count - 1 > u64::MAX.into() => Err(format!("seeds end at {}", u64::MAX)),
            _ => Ok(Self(Kind::Consecutive { start, count: count as usize })),
        }
    }

    pub fn listed(seeds: &[u64]) -> Result<Self> {
        Self::first(seeds.len() as u64).map(|_| Self(Kind::Listed(seeds.into())))
    }

    /// A repeatable sample of the tuning seeds, in rising order. A smaller sample is part of a larger one.
    pub fn sample(count: u64) -> Result<Self> {
        if count > Self::TUNING_LIMIT {
            return Err(Error::usage(format!(
                "a sample has at most {} seeds: give a range",
                grouped(Self::TUNING_LIMIT)
            )));
        }
        let mut sample = Vec::from_iter(0..Self::TUNING_LIMIT);
        sample.shuffle(&mut Pcg64::seed_from_u64(0));
        sample.truncate(count as usize);
        sample.sort_unstable();
        Self::listed(&sample)
    }

    /// Like `parse`, but a bare count is a [sample](Self::sample) of that size.
    pub fn parse_or_sample(text: &str) -> Result<Self> {
        let seeds: Self = text.parse().map_err(Error::usage)?;
        if text.contains(['.', ',']) { Ok(seeds) } else { Self::sample(seeds.count() as u64) }
    }

    pub fn count(&self) -> usize {
        match &self.0 {
            Kind::Consecutive { count, .. } => *count,
            Kind::Listed(seeds) | Kind::Written(seeds, _) => seeds.len(),
        }
    }

    pub fn get(&self, index: usize) -> u64 {
        match &self.0 {
            Kind::Consecutive { start, .. } => start + index as u64,
            Kind::Listed(seeds) | Kind::Written(seeds, _) => seeds[index],
        }
    }

    pub fn highest(&self) -> u64 {
        match &self.0 {
            Kind::Consecutive { count, .. } => self.get(count - 1),
            Kind::Listed(seeds) | Kind::Written(seeds, _) => seeds.iter().copied().max().unwrap_or_default(),
        }
    }

    pub fn to_vec(&self) -> Vec<u64> {
        (0..self.count()).map(|index| self.get(index)).collect()
    }

    pub(crate) fn slice(&self, indices: Range<usize>) -> Self {
        Self(match &self.0 {
            Kind::Consecutive { .. } => Kind::Consecutive { start: self.get(indices.start), count: indices.len() },
            Kind::Listed(seeds) | Kind::Written(seeds, _) => Kind::Listed(seeds[indices].into()),
        })
    }

    pub(crate) fn chunks(&self, size: usize) -> impl Iterator<Item = Self> {
        (0..self.count()).step_by(size).map(move |start| self.slice(start..self.count().min(start + size)))
    }

    /// Names these very seeds, for a journal.
    pub fn key(&self) -> String {
        format!(
            "{:?}",
            match &self.0 {
                Kind::Consecutive { .. } => (true, vec![self.get(0), self.highest()]),
                Kind::Listed(seeds) | Kind::Written(seeds, _) => (false, seeds.to_vec()),
            }
        )
    }
}

fn parse_number(text: &str) -> Result<u64, String> {
    text.trim().replace('_', "").parse().map_err(|_| {
        format!("`{text}` is not a count such as `1000`, a range such as `0..999`, or a list such as `7,2000..2059`")
    })
}

fn parse_range(text: &str) -> Result<Seeds, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let first = parse_number(first)?;
    let last = parse_number(last.strip_prefix('=').unwrap_or(last))?;
    let reversed = || format!("the range `{text}` is reversed: did you mean `{last}..{first}`?");
    Seeds::consecutive(first, u128::from(last.checked_sub(first).ok_or_else(reversed)?) + 1)
}

fn parse_list(text: &str) -> Result<Seeds, String> {
    let items: Vec<_> = text.trim_end().trim_end_matches(',').split(',').map(str::trim).collect();
    let mut seeds = Vec::new();
    for item in &items {
        if item.len() > 1 && item.starts_with('0') && !item.starts_with("0.") {
            return Err(format!("a comma separates seeds: write `{text}` with `_` or nothing between the thousands"));
        }
        let range = parse_range(item)?;
        if seeds.len() + range.count() > Seeds::MAX_WRITTEN {
            return Err(format!("a list has at most {} seeds: give one range", grouped(Seeds::MAX_WRITTEN as u64)));
        }
        seeds.extend(range.to_vec());
    }
    let mut sorted = seeds.clone();
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(twice) => Err(format!("seed {} is listed twice", twice[0])),
        None if items.len() == 1 => parse_range(items[0]),
        None => Ok(Seeds(Kind::Written(seeds.into(), items.join(",").into()))),
    }
}

/// `A..B` and `A..=B` both include `B`. A bare `N` is the first `N` seeds. In a list with commas it is seed `N`.
impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match () {
            () if text.contains(',') => parse_list(text),
            () if text.contains("..") => parse_range(text),
            () => Self::consecutive(0, parse_number(text)?.into()),
        }
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Consecutive { start, .. } => write!(f, "{start}..{}", self.highest()),
            Kind::Listed(_) => write!(f, "a sample of {}", grouped(self.count() as u64)),
            Kind::Written(_, text) => f.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_order_and_reads_back() {
        let seeds: Seeds = "7, 99_692,2000..2002,0..=1".parse().unwrap();
        assert_eq!(seeds.to_vec(), [7, 99_692, 2000, 2001, 2002, 0, 1]);
        assert_eq!(seeds.to_string().parse(), Ok(seeds));
        assert_eq!("7,".parse::<Seeds>().unwrap().to_vec(), [7]);
    }

    #[test]
    fn a_doubtful_list_is_refused() {
        let cases = [
            ("1,000", "thousands"),
            ("3,0..5", "seed 3 is listed twice"),
            ("1,,2", "not a"),
            ("1,2..99999999", "at most"),
        ];
        for (text, cause) in cases {
            assert!(text.parse::<Seeds>().unwrap_err().contains(cause), "{text}");
        }
    }
}

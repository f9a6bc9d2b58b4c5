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
    Consecutive { start: u64, count: usize },
    Listed(Arc<[u64]>),
}

impl Seeds {
    /// Sweeps and tuning keep to the seeds below this, so that later ones stay fresh for confirming.
    pub const TUNING_LIMIT: u64 = 100_000;
    pub const MAX_COUNT: u64 = 1_000_000_000;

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
        let mut sample = Self::first(Self::TUNING_LIMIT)?.shuffled(0);
        sample.truncate(count as usize);
        sample.sort_unstable();
        Self::listed(&sample)
    }

    pub(crate) fn shuffled(&self, shuffle_seed: u64) -> Vec<u64> {
        let mut seeds = self.to_vec();
        seeds.shuffle(&mut Pcg64::seed_from_u64(shuffle_seed));
        seeds
    }

    pub fn count(&self) -> usize {
        match &self.0 {
            Kind::Consecutive { count, .. } => *count,
            Kind::Listed(seeds) => seeds.len(),
        }
    }

    pub fn get(&self, index: usize) -> u64 {
        match &self.0 {
            Kind::Consecutive { start, .. } => start + index as u64,
            Kind::Listed(seeds) => seeds[index],
        }
    }

    pub fn highest(&self) -> u64 {
        match &self.0 {
            Kind::Consecutive { count, .. } => self.get(count - 1),
            Kind::Listed(seeds) => seeds.iter().copied().max().unwrap_or_default(),
        }
    }

    pub fn to_vec(&self) -> Vec<u64> {
        (0..self.count()).map(|index| self.get(index)).collect()
    }

    pub(crate) fn slice(&self, indices: Range<usize>) -> Self {
        Self(match &self.0 {
            Kind::Consecutive { .. } => Kind::Consecutive { start: self.get(indices.start), count: indices.len() },
            Kind::Listed(seeds) => Kind::Listed(seeds[indices].into()),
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
                Kind::Listed(seeds) => (false, seeds.to_vec()),
            }
        )
    }
}

/// `A..B` and `A..=B` both include `B`. A bare `N` is the first `N` seeds.
impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| {
            let parsed = part.trim().replace('_', "").parse::<u64>();
            parsed.map_err(|_| format!("`{text}` is not a range of seeds such as `0..999`, or a count such as `1000`"))
        };
        let Some((first, last)) = text.split_once("..") else { return Self::consecutive(0, number(text)?.into()) };
        let (first, last) = (number(first)?, number(last.strip_prefix('=').unwrap_or(last))?);
        let span = last
            .checked_sub(first)
            .ok_or_else(|| format!("the range `{text}` is reversed: did you mean `{last}..{first}`?"))?;
        Self::consecutive(first, u128::from(span) + 1)
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Consecutive { start, .. } => write!(f, "{start}..{}", self.highest()),
            Kind::Listed(_) => write!(f, "a sample of {}", grouped(self.count() as u64)),
        }
    }
}

//! A study's values as the unit cube, which is all that a search sees.

use fastsweep_sol::{Assignment, Diagnostic, Number};
use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive, Zero};

use super::scales::Scales;
use crate::search::study::{Entry, Param, Values};
use crate::{Result, Study};

/// A coordinate from 0 to 1 for each constant that varies.
pub(super) type Point = Vec<f64>;

/// A range without a step is searched to about this many digits, so that a winner is readable.
const DIGITS: u32 = 5;
/// A constant with up to so many values may well switch a part of the code on and off.
const MOST_SWITCH_VALUES: u8 = 16;

pub(super) struct Space<'a> {
    pub study: &'a Study,
    params: &'a [Param],
    /// The positions in `params` of those that vary.
    axes: Vec<usize>,
    /// For each of `params`, the index of the value nearest to the one written.
    start: Vec<BigInt>,
}

fn double(integer: &BigInt) -> f64 {
    integer.to_f64().expect("every integer has a nearest double")
}

fn last_index(param: &Param) -> BigInt {
    match &param.values {
        Values::Range { from, to, step: None, .. } => to - from,
        _ => param.count().expect("it is listed, or has a step") - 1,
    }
}

/// A value's index, whole or not, as a coordinate and back. Each whole index has an equal share of a linear axis.
struct Scale {
    last: f64,
    /// On a logarithmic axis, the first value in steps.
    origin: Option<f64>,
}

impl Scale {
    fn of(param: &Param) -> Self {
        let origin = match &param.values {
            Values::Range { from, step, is_logarithmic: true, .. } => {
                Some(double(from) / step.as_ref().map_or(1.0, double))
            }
            _ => None,
        };
        Self { last: double(&last_index(param)), origin }
    }

    fn coordinate(&self, index: f64) -> f64 {
        match self.origin {
            Some(origin) => libm::log1p(index / origin) / libm::log1p(self.last / origin),
            None => (index + 0.5) / (self.last + 1.0),
        }
    }

    fn index(&self, coordinate: f64) -> f64 {
        match self.origin {
            Some(origin) => origin * libm::expm1(coordinate * libm::log1p(self.last / origin)),
            None => coordinate * (self.last + 1.0) - 0.5,
        }
    }
}

fn nearest_index(param: &Param, written: Option<Number>) -> BigInt {
    let integer = written.as_ref().and_then(Number::integer);
    match (&param.values, integer) {
        (Values::Range { from, step, .. }, Some(value)) => {
            let step = step.clone().unwrap_or(1.into());
            ((value - from + &step / 2_u8) / step).clamp(BigInt::zero(), last_index(param))
        }
        (Values::Range { .. }, None) => last_index(param) / 2,
        (Values::Listed(entries), _) => {
            let distance = |entry: &Entry| {
                let is_other = !matches!(entry, Entry::Known(value) if Some(value) == written.as_ref());
                let gap = entry.integer().zip(integer).map(|(own, value)| (own - value).magnitude().clone());
                (is_other, gap.is_none(), gap)
            };
            (0..entries.len()).min_by_key(|&index| distance(&entries[index])).unwrap_or_default().into()
        }
    }
}

fn index_at(param: &Param, coordinate: f64) -> BigInt {
    let scale = Scale::of(param);
    let mut index = BigInt::from_f64(scale.index(coordinate).round()).unwrap_or_default();
    if let Values::Range { from, step: None, is_logarithmic, .. } = &param.values {
        let value = from + &index;
        let size = if *is_logarithmic { value.to_string() } else { last_index(param).to_string() };
        let unit = BigInt::from(10).pow((size.len() as u32).saturating_sub(DIGITS));
        index = (value + &unit / 2_u8) / &unit * unit - from;
    }
    index.clamp(BigInt::zero(), last_index(param))
}

impl<'a> Space<'a> {
    pub fn new(study: &'a Study) -> Result<Self> {
        let refuse = |message: &str, help: &str| {
            let at = study.grids.last().and_then(|params| params.first()).map_or(0..0, |param| param.at.clone());
            Err(study.file.error(at, Diagnostic::of_file(message).help(help)))
        };
        let [params] = &study.grids[..] else {
            return refuse("the tuner takes one `[params]` table", "`fastsweep sweep` takes a union of several");
        };
        let axes: Vec<_> = (0..params.len()).filter(|&position| params[position].varies()).collect();
        if axes.is_empty() {
            return refuse("no constant of this study varies", "give one a range, as in `{ from = 1, to = 100 }`");
        }
        let start = params.iter().map(|param| nearest_index(param, study.tunables.value(param.tunable))).collect();
        Ok(Self { study, params, axes, start })
    }

    pub fn dimensions(&self) -> usize {
        self.axes.len()
    }

    /// The values as written, or the nearest that the study allows.
    pub fn start(&self) -> Point {
        self.axes.iter().map(|&at| Scale::of(&self.params[at]).coordinate(double(&self.start[at]))).collect()
    }

    /// For each axis, how far the next value is from this point.
    pub fn grain(&self, point: &[f64]) -> Vec<f64> {
        let grain = |(&at, &coordinate): (&usize, &f64)| {
            let scale = Scale::of(&self.params[at]);
            scale.coordinate(scale.index(coordinate) + 1.0) - coordinate
        };
        self.axes.iter().zip(point).map(grain).collect()
    }

    /// Whether its candidates run on one compiled code. Those that differ in a hex string do not.
    pub fn shares_code(&self) -> bool {
        let tunables = &self.study.tunables;
        self.params.iter().all(|param| !tunables.text(param.tunable).starts_with("hex"))
    }

    pub fn name(&self, axis: usize) -> String {
        self.study.name_of(&self.params[self.axes[axis]])
    }

    /// A candidate's values of the constants that have only a few.
    pub fn switches<'c>(&self, candidate: &'c [Assignment]) -> impl Iterator<Item = &'c Number> {
        let is_switch = |param: &Param| last_index(param) < MOST_SWITCH_VALUES.into();
        self.params.iter().zip(candidate).filter(move |(param, _)| is_switch(param)).map(|(_, own)| &own.value)
    }

    /// How much an axis's value changes per unit of its coordinate, at this point. A list has no such rate.
    fn slope(&self, point: &[f64], axis: usize) -> Option<f64> {
        const SMALL: f64 = 1e-4;
        let param = &self.params[self.axes[axis]];
        let Values::Range { step, .. } = &param.values else { return None };
        let scale = Scale::of(param);
        Some((scale.index(point[axis] + SMALL) - scale.index(point[axis])) / SMALL * step.as_ref().map_or(1.0, double))
    }

    /// Steps at a point, from shares of the ranges to the constants' own units.
    pub fn scales(&self, point: &[f64], spreads: &[f64]) -> Scales {
        let scale = |axis: usize| Some((self.name(axis), spreads[axis] * self.slope(point, axis)?));
        Scales((0..self.dimensions()).filter_map(scale).collect())
    }

    /// The other way, at the start, for the axes that have a scale.
    pub fn spreads(&self, scales: &Scales) -> Vec<Option<f64>> {
        let start = self.start();
        let spread = |axis: usize| Some(scales.0.get(&self.name(axis))? / self.slope(&start, axis)?);
        (0..self.dimensions()).map(|axis| spread(axis).filter(|spread| *spread > 0.0)).collect()
    }

    /// The candidates that these points stand for, each once and in order, with the first point that gives it.
    pub fn distinct_candidates<'p>(&self, points: &'p [Point]) -> IndexMap<Vec<Assignment>, &'p Point> {
        let mut candidates = IndexMap::new();
        for point in points {
            if let Ok(candidate) = self.candidate(point) {
                candidates.entry(candidate).or_insert(point);
            }
        }
        candidates
    }

    /// It fails where a tie has no value.
    pub fn candidate(&self, point: &[f64]) -> Result<Vec<Assignment>> {
        let mut indices = self.start.clone();
        for ((&at, &coordinate), start) in self.axes.iter().zip(point).zip(self.start()) {
            // A value as written keeps all its digits.
            if coordinate != start {
                indices[at] = index_at(&self.params[at], coordinate);
            }
        }
        self.study.candidate(self.params, &indices)
    }
}

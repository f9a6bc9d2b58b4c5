//! The range to try first for each number, from its value and from those of its family.

use fastsweep_sol::{Assignment, Number, Tunables};
use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

const WAD: u64 = 1_000_000_000_000_000_000;
/// Up to this, a number is likely a count, and is varied on a linear scale.
const MOST_COUNT: u8 = 20;
/// So many numbers of a family must have a value for it to tell their scale.
const LEAST_FAMILY: usize = 3;
/// A family of weights ranges over so many times its root mean square, each way. Training moves weights far.
const WEIGHT_REACH: u8 = 6;

/// A number that is being tried.
pub(super) struct Trial {
    pub tunable: usize,
    pub written: Number,
    /// `None` for a zero whose scale is not known yet.
    pub ends: Option<[Number; 2]>,
    /// Where each end goes if the edge is no worse there than at the value as written.
    pub wider_ends: [Option<BigInt>; 2],
    pub is_signed: bool,
    /// Numbers with the same key are of one kind.
    pub family: String,
    /// Whether it shares its range with its family, as the weights of a layer do.
    pub is_weight: bool,
    pub matters: bool,
    pub left_out: Option<&'static str>,
}

impl Trial {
    pub fn new(tunables: &Tunables, tunable: usize, written: Number) -> Self {
        let is_signed = match (tunables.bounds(tunable), written.integer()) {
            (Some([lowest, _]), _) => lowest.is_negative(),
            (None, Some(value)) => value.is_negative() || compiles_negated(tunables, tunable, value),
            (None, None) => false,
        };
        let family = tunables.family(tunable);
        let mut trial = Self {
            tunable,
            written,
            ends: None,
            wider_ends: [None, None],
            is_signed,
            family,
            is_weight: false,
            matters: false,
            left_out: None,
        };
        match trial.written.clone() {
            Number::Bool(_) => trial.ends = Some([false, true].map(Number::Bool)),
            Number::Integer(value) if !value.is_zero() => trial.set_own_range(tunables, &value),
            Number::Integer(_) => {}
        }
        trial
    }

    fn set_own_range(&mut self, tunables: &Tunables, value: &BigInt) {
        let wad = BigInt::from(WAD);
        let past_zero = if self.is_signed { -value * 2 } else { BigInt::zero() };
        let (ends, wider_ends) = match value {
            _ if value.is_positive() && tunables.list()[self.tunable].is_divisor() => {
                ([(value / 4_u8).max(1.into()), value * 4], [None, Some(value * 16)])
            }
            _ if value.is_negative() => ([value * 4, past_zero], [Some(value * 16), None]),
            _ if *value <= MOST_COUNT.into() => ([1.into(), value * 3], [Some(past_zero), None]),
            // A share such as a decay: what counts is how far it is from one.
            _ if value * 2 >= wad && *value < wad => {
                ([(&wad - (&wad - value) * 4_u8).max(BigInt::zero()), wad], [Some(BigInt::zero()), None])
            }
            _ => ([value / 4, value * 4], [Some(past_zero), Some(value * 16)]),
        };
        self.ends = Some(ends.map(|end| Number::Integer(self.within_type(tunables, end))));
        self.wider_ends = wider_ends.map(|end| end.map(|end| self.within_type(tunables, end)));
    }

    /// A range of this reach on each side of zero that its type has.
    pub fn set_reach(&mut self, tunables: &Tunables, reach: &BigInt) {
        let reach = with_two_digits(reach);
        let low = if self.is_signed { -&reach } else { BigInt::zero() };
        self.ends = Some([low, reach].map(|end| Number::Integer(self.within_type(tunables, end))));
        self.wider_ends = [None, None];
    }

    pub fn within_type(&self, tunables: &Tunables, value: BigInt) -> BigInt {
        match tunables.bounds(self.tunable) {
            Some([lowest, highest]) => value.clamp(lowest, highest),
            None => value,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.written.integer().is_some_and(Zero::is_zero)
    }
}

/// A number inside a function has no type of its own.
fn compiles_negated(tunables: &Tunables, tunable: usize, value: &BigInt) -> bool {
    let value = Number::Integer(-value - 1);
    fastsweep_sol::compile(&tunables.apply(&[Assignment { tunable, value }])).is_ok()
}

/// Rounded up.
fn with_two_digits(value: &BigInt) -> BigInt {
    let unit = BigInt::from(10).pow((value.to_string().len() as u32).saturating_sub(2));
    (value + &unit - 1) / &unit * unit
}

/// The positions of the integers of each family.
pub(super) fn families(trials: &[Trial]) -> Vec<Vec<usize>> {
    let mut families = IndexMap::<_, Vec<_>>::new();
    for (position, trial) in trials.iter().enumerate().filter(|(_, trial)| trial.written.integer().is_some()) {
        families.entry(&trial.family).or_default().push(position);
    }
    families.into_values().collect()
}

/// A family with both signs is a layer of weights, in which a small one has as far to go as a large one. In any other,
/// only the zeros take their scale from the rest.
pub(super) fn share_scales(tunables: &Tunables, trials: &mut [Trial]) {
    for family in families(trials) {
        let values = family.iter().filter_map(|&member| trials[member].written.integer().cloned());
        let values: Vec<_> = values.filter(|value| !value.is_zero()).collect();
        let are_weights = values.iter().any(Signed::is_negative) && values.iter().any(Signed::is_positive);
        let Some(largest) = values.iter().map(Signed::abs).max() else { continue };
        if family.len() < LEAST_FAMILY || (values.len() < LEAST_FAMILY && !are_weights) {
            continue;
        }
        let mean_square = values.iter().map(|value| value * value).sum::<BigInt>() / values.len();
        let reach = (mean_square.sqrt() * WEIGHT_REACH).max(largest * 2);
        for member in family {
            if are_weights || trials[member].is_zero() {
                trials[member].set_reach(tunables, &reach);
                trials[member].is_weight = are_weights;
            }
        }
    }
}

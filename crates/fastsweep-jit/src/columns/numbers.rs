//! Integers of any length as sums of limbs.
//!
//! Limb `i` is a multiple of 2^(32 i), and at most 2^51 times that. So limbs can be added many times before one must be
//! carried, and any of them may be negative. A limb is *canonical* if it is from zero to below the next one's unit.

use alloy_primitives::I256;
use fastsweep_kernels::{Kernel, LIMB_BITS};
use fastsweep_sol::ir::Word;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use smallvec::SmallVec;

use super::TARGET;
use super::plan::Plan;
use super::terms::{Bounds, Term, power_of_two};
use crate::ssa::Range;

/// How many bits above its unit a limb may have.
pub(super) const LIMB_CAPACITY: i32 = 51;

pub(super) type Limbs = SmallVec<[Term; 4]>;

#[derive(Clone, Debug)]
pub(super) struct Number {
    /// Lowest first. There is at least one.
    pub limbs: Limbs,
    /// The whole number in one double, where it is long and has few digits, as the trade's amounts do.
    pub whole: Option<Term>,
}

pub(super) fn limb_count(range: &Range) -> usize {
    TARGET.parts(range.width())
}

/// The power of two that a limb is a multiple of.
pub(super) fn unit_of(limb: usize) -> i32 {
    limb as i32 * LIMB_BITS as i32
}

fn fits_limb(bounds: Bounds, limb: usize) -> bool {
    bounds.magnitude() <= power_of_two(unit_of(limb) + LIMB_CAPACITY)
}

pub(super) fn canonical_bounds(limb: usize) -> Bounds {
    Bounds::new(0.0, power_of_two(unit_of(limb + 1)) - power_of_two(unit_of(limb)), unit_of(limb))
}

/// An integer as so many limbs, all canonical but the last.
pub(super) fn to_limbs(value: &BigInt, count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |limb| {
        let shifted = value >> unit_of(limb);
        let digit = if limb + 1 < count { shifted & BigInt::from(u32::MAX) } else { shifted };
        digit.to_f64().expect("any integer has a nearest double") * power_of_two(unit_of(limb))
    })
}

/// Like [`to_limbs`], for a word that so many limbs can hold.
pub(super) fn word_to_limbs(word: Word, signed: bool, count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |limb| {
        let unit = unit_of(limb);
        let shifted = if signed { word.arithmetic_shr(unit as usize) } else { word >> unit };
        let digits = shifted.as_limbs()[0];
        let digit = if limb + 1 < count { i64::from(digits as u32) } else { digits as i64 };
        digit as f64 * power_of_two(unit)
    })
}

/// The sum of a number's limbs, modulo 2^256.
pub(super) fn limbs_to_word(limbs: impl Iterator<Item = f64>) -> Word {
    limbs.enumerate().fold(Word::ZERO, |sum, (limb, value)| {
        let digit = (value * power_of_two(-unit_of(limb))) as i64;
        sum.wrapping_add(I256::unchecked_from(digit).into_raw() << unit_of(limb))
    })
}

/// The bounds of the top limb of a number in this range, given those of the others.
fn top_bounds(range: &Range, lower: impl ExactSizeIterator<Item = Bounds>) -> Bounds {
    let unit = unit_of(lower.len());
    let widened = |bounds: Bounds| Bounds::new(bounds.least.next_down(), bounds.most.next_up(), unit);
    lower.fold(Bounds::around(range), |top, limb| widened(top.add(limb.negated())))
}

/// The bounds that a number keeps to in a slot, in memory and from round to round of a loop.
///
/// A pair gets room for what division leaves in its low limb. A longer number is most likely packed fields.
pub(super) fn stored_bounds(range: &Range) -> Vec<Bounds> {
    let mut bounds: Vec<_> = match limb_count(range) {
        2 => vec![Bounds::new(-power_of_two(35), power_of_two(35), 0)],
        count => (0..count - 1).map(canonical_bounds).collect(),
    };
    bounds.push(top_bounds(range, bounds.iter().copied()));
    bounds
}

impl Number {
    pub fn constant(value: &BigInt) -> Self {
        let count = limb_count(&Range::exactly(value.clone()));
        let whole = value.to_f64().filter(|&nearest| BigInt::from_f64(nearest).as_ref() == Some(value));
        Self { limbs: to_limbs(value, count).map(Term::constant).collect(), whole: whole.map(Term::constant) }
    }

    pub fn of_limbs(limbs: impl IntoIterator<Item = Term>) -> Self {
        Self { limbs: limbs.into_iter().collect(), whole: None }
    }

    pub fn limb(&self, index: usize) -> Term {
        self.limbs.get(index).copied().unwrap_or(Term::ZERO)
    }

    /// The whole number in one double, if there is such a one.
    pub fn single(&self) -> Option<Term> {
        let mut nonzero = self.limbs.iter().copied().filter(|limb| !limb.is_zero());
        match (nonzero.next(), nonzero.next()) {
            (only, None) => only.or(Some(Term::ZERO)),
            _ => self.whole,
        }
    }
}

impl Plan {
    /// Adds a term to a sum, at this limb. What does not fit there goes to the limbs above.
    pub fn place(&mut self, limbs: &mut Limbs, index: usize, term: Term) {
        if term.is_zero() {
            return;
        }
        limbs.resize(limbs.len().max(index + 1), Term::ZERO);
        let sum = limbs[index].bounds.add(term.bounds);
        let is_exact = Bounds { unit: unit_of(index), ..sum }.is_exact() || limbs[index].is_zero();
        if is_exact {
            limbs[index] = self.add(limbs[index], term);
            if !fits_limb(sum, index) {
                self.carry(limbs, index);
            }
        } else {
            let earlier = std::mem::replace(&mut limbs[index], term);
            self.carry(limbs, index);
            self.place(limbs, index, earlier);
        }
    }

    /// Adds a term to a sum, at the highest of `count` limbs that its unit allows.
    pub fn place_by_unit(&mut self, limbs: &mut Limbs, term: Term, count: usize) {
        self.place(limbs, (term.bounds.unit as usize / LIMB_BITS as usize).min(count - 1), term);
    }

    /// Makes a limb canonical.
    pub fn carry(&mut self, limbs: &mut Limbs, index: usize) {
        let bit = unit_of(index + 1);
        let next = limbs.get(index + 1).copied().unwrap_or(Term::ZERO);
        if fits_limb(next.bounds.add(limbs[index].bounds.floor_to(bit)), index + 1) {
            let parts = self.split(limbs[index], bit, next);
            limbs.resize(limbs.len().max(index + 2), Term::ZERO);
            limbs[index..=index + 1].copy_from_slice(&parts);
        } else {
            let [low, high] = self.split(limbs[index], bit, Term::ZERO);
            limbs[index] = low;
            self.place(limbs, index + 1, high);
        }
    }

    /// A number's limbs, with the first `count` canonical and at least one more after them.
    pub fn carried(&mut self, number: &Number, count: usize) -> Limbs {
        let mut limbs = number.limbs.clone();
        limbs.resize(limbs.len().max(count + 1), Term::ZERO);
        for index in 0..count {
            self.carry(&mut limbs, index);
        }
        limbs
    }

    /// The number that these limbs add up to, which is known to be in `range`, with the limbs that this needs.
    ///
    /// Adding the spare limbs from the top down is exact: each partial sum is the number less the limbs below.
    pub fn settle(&mut self, mut limbs: Limbs, range: &Range) -> Number {
        if let Some(known) = range.single() {
            return Number::constant(known);
        }
        let count = limb_count(range);
        let spare = limbs.drain(count.min(limbs.len())..).rev().fold(Term::ZERO, |sum, limb| self.add(sum, limb));
        limbs.resize(count, Term::ZERO);
        let top = self.add(limbs[count - 1], spare);
        limbs[count - 1] = top.within(top_bounds(range, limbs[..count - 1].iter().map(|limb| limb.bounds)));
        Number { limbs, whole: None }
    }

    /// The same number, which is known to be in `range`.
    pub fn restrict(&mut self, number: &Number, range: &Range) -> Number {
        let whole = number.whole.map(|whole| whole.within(Bounds::around(range)));
        match whole {
            Some(whole) if limb_count(range) == 1 => Number::of_limbs([whole]),
            _ => Number { whole, ..self.settle(number.limbs.clone(), range) },
        }
    }

    /// A number that one double holds, and that is known to be in `range`.
    pub fn spread(&mut self, whole: Term, range: &Range) -> Number {
        let whole = whole.within(Bounds::around(range));
        let mut limbs = Limbs::new();
        self.place_by_unit(&mut limbs, whole, limb_count(range));
        Number { whole: Some(whole), ..self.settle(limbs, range) }
    }

    /// The limbs of a number in `range`, within its [`stored_bounds`].
    pub fn stored(&mut self, number: &Number, range: &Range) -> Limbs {
        let allowed = stored_bounds(range);
        let mut limbs = number.limbs.clone();
        limbs.resize(limbs.len().max(allowed.len()), Term::ZERO);
        for (index, &allowed) in allowed[..allowed.len() - 1].iter().enumerate() {
            if !limbs[index].bounds.is_within(allowed) {
                self.carry(&mut limbs, index);
            }
        }
        self.settle(limbs, range).limbs
    }

    /// A double within 2^-48 of the sum of these limbs, and with its sign. They may have one bit too many.
    ///
    /// A partial sum from the top is exact, or else is 2^32 times larger than all the limbs below it.
    pub fn approximate(&mut self, limbs: &[Term]) -> Term {
        limbs.iter().rev().fold(Term::ZERO, |sum, &limb| self.add(sum, limb))
    }

    pub fn approximate_number(&mut self, number: &Number) -> Term {
        number.single().unwrap_or_else(|| self.approximate(&number.limbs))
    }

    /// `a + b`, or `a - b`, as limbs that have yet to be settled.
    pub fn combine(&mut self, a: &Number, b: &Number, subtracts: bool) -> Limbs {
        let count = a.limbs.len().max(b.limbs.len());
        let combined = |index| {
            if subtracts { self.sub(a.limb(index), b.limb(index)) } else { self.add(a.limb(index), b.limb(index)) }
        };
        (0..count).map(combined).collect()
    }

    /// Carries the limbs that have outgrown their capacity.
    pub fn tidy(&mut self, mut limbs: Limbs) -> Limbs {
        let mut index = 0;
        while index < limbs.len() {
            if !fits_limb(limbs[index].bounds, index) {
                self.carry(&mut limbs, index);
            }
            index += 1;
        }
        limbs
    }

    /// Adds `a * b` to a sum that will have `count` limbs. Each factor has at most a limb's digits.
    fn place_product(&mut self, limbs: &mut Limbs, [a, b]: [Term; 2], count: usize) {
        let product = a.bounds.mul(b.bounds);
        if product.is_exact() {
            let product = self.mul(a, b);
            return self.place_by_unit(limbs, product, count);
        }
        let index = product.unit as usize / LIMB_BITS as usize;
        let bit = unit_of(index + 1);
        let error = product.magnitude() * power_of_two(-52);
        let parts = [Bounds::new(-error, power_of_two(bit) + error, product.unit), product.floor_to(bit)];

        // The kernel can add each part to its limb, where there is room.
        limbs.resize(limbs.len().max(index + 2), Term::ZERO);
        let has_room = [0, 1].map(|part| fits_limb(limbs[index + part].bounds.add(parts[part]), index + part));
        let addends = [0, 1].map(|part| if has_room[part] { limbs[index + part] } else { Term::ZERO });
        let inputs = self.registers_of([a, b, addends[0], addends[1]]);
        let outputs = self.compute(self.draft(Kernel::SplitProduct, &inputs, &[power_of_two(bit)]), 2, false);
        let sums = [0, 1].map(|part| Term::new(outputs[part], addends[part].bounds.add(parts[part])));
        for part in (0..2).filter(|&part| has_room[part]) {
            limbs[index + part] = sums[part];
        }
        for part in (0..2).filter(|&part| !has_room[part]) {
            self.place(limbs, index + part, sums[part]);
        }
    }

    /// Adds the product of two numbers to a sum that will have `count` limbs.
    pub fn add_product(&mut self, limbs: &mut Limbs, a: &Number, b: &Number, count: usize) {
        let factors = |number: &Number| {
            let is_short = |whole: &Term| whole.bounds.magnitude() <= power_of_two(whole.bounds.unit + LIMB_CAPACITY);
            let short = number.whole.filter(is_short);
            short.map_or_else(|| number.limbs.clone(), |whole| Limbs::from_slice(&[whole]))
        };
        for a in factors(a).into_iter().filter(|factor| !factor.is_zero()) {
            for b in factors(b).into_iter().filter(|factor| !factor.is_zero()) {
                self.place_product(limbs, [a, b], count);
            }
        }
    }
}

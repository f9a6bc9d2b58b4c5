//! Single doubles that hold whole numbers exactly, with the bounds that prove it.
//!
//! The bounds are doubles too, and need no rounding outwards: they go through the same operations as the values, and
//! rounding keeps the order of numbers.

use fastsweep_kernels::Kernel;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::plan::{Plan, Register, Run};
use crate::ssa::Range;

/// A double holds every multiple of a power of two, up to so many bits above it.
const EXACT_BITS: i32 = 53;
/// The unit of zero, which is a multiple of everything.
const ANY_UNIT: i32 = 900;

pub(super) fn power_of_two(exponent: i32) -> f64 {
    2_f64.powi(exponent)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub least: f64,
    pub most: f64,
    /// The value is a multiple of two to this power.
    pub unit: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    /// `None` for a constant.
    pub register: Option<Register>,
    pub bounds: Bounds,
}

impl Bounds {
    pub fn new(least: f64, most: f64, unit: i32) -> Self {
        Self { least, most, unit }
    }

    /// Doubles at or beyond the ends of a range.
    pub fn around(range: &Range) -> Self {
        let outwards = |end: &BigInt, step: fn(f64) -> f64| {
            let nearest = end.to_f64().expect("any integer has a nearest double");
            if end.bits() > EXACT_BITS as u64 { step(nearest) } else { nearest }
        };
        Self::new(outwards(&range.lo, f64::next_down), outwards(&range.hi, f64::next_up), 0)
    }

    /// Doubles between which a sum of limbs, off by a few roundings, shows that a number is in the range.
    pub fn well_inside(range: &Range) -> [f64; 2] {
        let margin =
            |end: f64| if end.abs() < power_of_two(EXACT_BITS - 1) { 0.0 } else { end.abs() * power_of_two(-46) };
        let Self { least, most, .. } = Self::around(range);
        [least + margin(least), most - margin(most)]
    }

    pub fn magnitude(self) -> f64 {
        self.least.abs().max(self.most.abs())
    }

    /// Whether a double holds every number within these bounds.
    pub fn is_exact(self) -> bool {
        self.magnitude() < power_of_two(self.unit + EXACT_BITS)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    pub fn negated(self) -> Self {
        Self::new(-self.most, -self.least, self.unit)
    }

    pub fn add(self, other: Self) -> Self {
        Self::new(self.least + other.least, self.most + other.most, self.unit.min(other.unit))
    }

    pub fn mul(self, other: Self) -> Self {
        let corners =
            [self.least * other.least, self.least * other.most, self.most * other.least, self.most * other.most];
        let [least, most] = [f64::min, f64::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        Self::new(least, most, (self.unit + other.unit).min(ANY_UNIT))
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most), self.unit.min(other.unit))
    }

    /// Of the value rounded down to a multiple of two to this power.
    pub fn floor_to(self, bit: i32) -> Self {
        let floor = |end: f64| (end * power_of_two(-bit)).floor() * power_of_two(bit);
        Self::new(floor(self.least), floor(self.most), self.unit.max(bit))
    }
}

impl Term {
    pub const ZERO: Self = Self { register: None, bounds: Bounds { least: 0.0, most: 0.0, unit: ANY_UNIT } };

    pub fn constant(value: f64) -> Self {
        if value == 0.0 {
            return Self::ZERO;
        }
        let exponent = (value.abs().to_bits() >> (EXACT_BITS - 1)) as i32 - 1023;
        let zeros = (value.to_bits().trailing_zeros() as i32).min(EXACT_BITS - 1);
        Self { register: None, bounds: Bounds::new(value, value, exponent - (EXACT_BITS - 1) + zeros) }
    }

    pub fn new(register: Register, bounds: Bounds) -> Self {
        if bounds.least == bounds.most {
            Self::constant(bounds.least)
        } else {
            Self { register: Some(register), bounds }
        }
    }

    pub fn known(self) -> Option<f64> {
        self.register.is_none().then_some(self.bounds.least)
    }

    pub fn is_zero(self) -> bool {
        self.known() == Some(0.0)
    }

    /// The same term, which is known to be within `outer` too. If it cannot be, this code never runs.
    pub fn within(self, outer: Bounds) -> Self {
        let unit = self.bounds.unit.max(outer.unit);
        let least = -Bounds::new(-outer.least, -outer.least, 0).floor_to(unit).least;
        let bounds = Bounds::new(self.bounds.least.max(least), self.bounds.most.min(outer.floor_to(unit).most), unit);
        match self.register {
            Some(register) if bounds.least <= bounds.most => Self::new(register, bounds),
            None if self.bounds.is_within(outer) => self,
            _ => Self::constant(outer.floor_to(outer.unit).most),
        }
    }
}

impl Plan {
    pub fn register_of(&mut self, term: Term) -> Register {
        term.register.unwrap_or_else(|| self.constant(term.bounds.least))
    }

    pub fn registers_of<const N: usize>(&mut self, terms: [Term; N]) -> [Register; N] {
        terms.map(|term| self.register_of(term))
    }

    /// What a kernel gives, which is known to be within `bounds`.
    pub fn term<const N: usize>(
        &mut self,
        kernel: Kernel,
        inputs: [Term; N],
        constants: &[f64],
        bounds: Bounds,
    ) -> Term {
        if bounds.least == bounds.most {
            return Term::constant(bounds.least);
        }
        let inputs = self.registers_of(inputs);
        Term::new(self.column(kernel, &inputs, constants), bounds)
    }

    /// Like the next two, it is exact only if the bounds say so.
    pub fn add(&mut self, a: Term, b: Term) -> Term {
        match (a.is_zero(), b.is_zero()) {
            (true, _) => b,
            (_, true) => a,
            _ => self.term(Kernel::Add, [a, b], &[], a.bounds.add(b.bounds)),
        }
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        match b.known() {
            Some(known) => self.add(a, Term::constant(-known)),
            None => self.term(Kernel::Sub, [a, b], &[], a.bounds.add(b.bounds.negated())),
        }
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        match (a.known(), b.known()) {
            (Some(1.0), _) => b,
            (_, Some(1.0)) => a,
            _ => self.term(Kernel::Mul, [a, b], &[], a.bounds.mul(b.bounds)),
        }
    }

    /// `term * scale`, rounded down. The scale is a power of two.
    pub fn floor_mul(&mut self, term: Term, scale: Term) -> Term {
        let product = term.bounds.mul(scale.bounds);
        if product.unit >= 0 {
            self.mul(term, scale)
        } else {
            self.term(Kernel::FloorMul, [term, scale], &[], product.floor_to(0))
        }
    }

    /// Cuts a term at a bit. Gives the part below, which is not negative, and the part above added to `above`.
    pub fn split(&mut self, term: Term, bit: i32, above: Term) -> [Term; 2] {
        let high = term.bounds.floor_to(bit);
        if term.bounds.unit >= bit {
            return [Term::ZERO, self.add(above, term)];
        }
        if high.least == high.most {
            let high = Term::constant(high.least);
            return [self.sub(term, high), self.add(above, high)];
        }
        let low = Bounds::new(0.0, power_of_two(bit) - power_of_two(term.bounds.unit), term.bounds.unit);
        let inputs = self.registers_of([term, above]);
        let parts = self.compute(self.draft(Kernel::Split, &inputs, &[power_of_two(bit)]), 2, false);
        [Term::new(parts[0], low), Term::new(parts[1], above.bounds.add(high))]
    }

    /// `arms[0]` in the lanes of the mask, and `arms[1]` in the others.
    pub fn select(&mut self, mask: Register, arms: [Term; 2]) -> Term {
        let bounds = arms[0].bounds.union(arms[1].bounds);
        if arms[0].register == arms[1].register && (arms[0].register.is_some() || arms[0] == arms[1]) {
            return Term { bounds, ..arms[0] };
        }
        let inputs = self.registers_of(arms);
        let run = Run { mask: Some(mask), ..self.draft(Kernel::Select, &inputs, &[]) };
        Term::new(self.compute(run, 1, false)[0], bounds)
    }
}

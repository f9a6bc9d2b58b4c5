//! Products by one factor over one constant, as in the terms of a series.
//!
//! The factor over the constant is worked out once, as a binary fraction. Each product is then two multiplications side
//! by side, where it would be three in a row.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::limbs::LIMB_BITS;
use super::numbers::{InLimbs, Num};
use crate::ssa::{Definition, Inst, Op, RegionId, Ssa, Value};

/// With fewer products, the fraction costs more than it saves.
const LEAST_USES: u32 = 4;
const FRACTION_BITS: u32 = 2 * LIMB_BITS;

/// A factor and a divisor.
type Pair = [Value; 2];

/// The pairs that a region shares among its products, each with its fraction once that has been emitted.
#[derive(Default)]
pub(super) struct Fractions(FxHashMap<Pair, Option<Num>>);

/// The other factor and the pair, for each way to read an operation as a short number times a fraction.
fn readings(ssa: &Ssa, definition: &Definition) -> impl Iterator<Item = (Value, Pair)> + use<> {
    let is_short = |value: Value| ssa[value].op != Op::Constant && ssa.range(value).magnitude().limb_count() == 1;
    let is_short_constant = |value: Value| {
        let constant = ssa.range(value).single();
        constant.is_some_and(|it| it.is_positive() && it.bits() < u64::from(LIMB_BITS))
    };
    let both = match (definition.op, &definition.args[..]) {
        (Op::MulDiv, &[a, b, divisor]) if a != b && is_short(a) && is_short(b) && is_short_constant(divisor) => {
            Some([(a, [b, divisor]), (b, [a, divisor])])
        }
        _ => None,
    };
    both.into_iter().flatten()
}

/// Of the region's own statements.
fn pairs_in(ssa: &Ssa, region: RegionId) -> impl Iterator<Item = Pair> {
    let values = ssa[region].statements.iter().filter_map(|statement| match statement.inst {
        Inst::Define(value) => Some(value),
        _ => None,
    });
    values.flat_map(|value| readings(ssa, &ssa[value])).map(|(_, pair)| pair)
}

impl Fractions {
    pub fn of(ssa: &Ssa, region: RegionId) -> Self {
        let mut uses = FxHashMap::<Pair, u32>::default();
        pairs_in(ssa, region).for_each(|pair| *uses.entry(pair).or_default() += 1);
        Self(uses.into_iter().filter(|&(_, count)| count >= LEAST_USES).map(|(pair, _)| (pair, None)).collect())
    }
}

impl Lowering<'_> {
    /// Those of a loop's body. The fractions of factors that no round changes are emitted here, before the loop.
    pub(super) fn fractions_of_loop(&mut self, body: RegionId) -> Fractions {
        let mut fractions = Fractions::of(self.ssa, body);
        for pair @ [factor, divisor] in pairs_in(self.ssa, body) {
            if self.values.contains_key(&factor) && fractions.0.get(&pair).is_none_or(Option::is_none) {
                let factor = self.number(factor);
                let (magnitude, _) = self.magnitude(factor);
                fractions.0.insert(pair, Some(self.fraction(magnitude, &self.ssa.range(divisor).lo)));
            }
        }
        fractions
    }

    /// `None` unless the operation has a pair that its region shares.
    ///
    /// The fraction is high by less than 2 / 2^128. Times a number below 2^64 that is less than 1 / 2^63, and so less
    /// than the gap between the true quotient and the next whole number.
    pub(super) fn multiply_by_fraction(&mut self, definition: &Definition) -> Option<Num> {
        let (other, pair) = readings(self.ssa, definition).find(|(_, pair)| self.fractions.0.contains_key(pair))?;
        let [other, factor] = [other, pair[0]].map(|value| self.number(value));
        let signs = self.range(other).mul(self.range(factor));
        let (other, sign_of_other) = self.magnitude(other);
        let (factor, sign_of_factor) = self.magnitude(factor);

        let divisor = &self.ssa.range(pair[1]).lo;
        let fraction = self.fractions.0[&pair].unwrap_or_else(|| self.fraction(factor, divisor));
        self.fractions.0.insert(pair, Some(fraction));
        let product = self.product(other, fraction);
        let quotient = self.shift_right_by(product, FRACTION_BITS);
        let quotient = self.restrict(quotient, &signs.magnitude().div(self.ssa.range(pair[1])));
        let sign = self.emit.xor(sign_of_other, sign_of_factor);
        Some(self.signed_as(quotient, sign, &signs))
    }

    fn fraction(&mut self, factor: Num, divisor: &BigInt) -> Num {
        let reciprocal = (BigInt::one() << (FRACTION_BITS + LIMB_BITS)).div_ceil(divisor);
        let product = self.scaled(factor, &reciprocal);
        let rounded_down = self.shift_right_by(product, LIMB_BITS);
        let one = self.constant(1);
        self.sum(rounded_down, one)
    }
}

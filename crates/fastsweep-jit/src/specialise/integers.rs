//! Exact arithmetic and comparisons, with their ranges and the identities that simplify them.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::builder::Builder;
use crate::ssa::{Args, Op, Range, Value, Width};

impl Builder {
    /// Puts a constant second, so that rules and back ends need look for it only there.
    pub fn ordered(&self, a: Value, b: Value) -> [Value; 2] {
        match (self.known(a).is_some(), self.known(b).is_some()) {
            (true, false) => [b, a],
            (false, false) => [a.min(b), a.max(b)],
            (_, true) => [a, b],
        }
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = self.ordered(a, b);
        if self.known(b).is_some_and(BigInt::is_zero) {
            return a;
        }
        let range = self.range(a).add(self.range(b));
        match self.with_constant(a, Op::Add).zip(self.known(b)) {
            Some(((inner, first), second)) => {
                let both = self.constant(first + second);
                let sum = self.add(inner, both);
                self.refine(sum, &range);
                sum
            }
            None => self.define(Op::Add, &[a, b], range),
        }
    }

    /// The operands of a value that is this operation with a constant.
    pub fn with_constant(&self, value: Value, wanted: Op) -> Option<(Value, BigInt)> {
        let (op, args) = self.origin(value);
        let constant = self.known(*args.get(1).filter(|_| op == wanted && self.known(value).is_none())?)?;
        // A guard on the result is lost on its operand, which may be much wider.
        (self.parts(args[0]) <= self.parts(value) || op == Op::Div).then(|| (args[0], constant.clone()))
    }

    pub fn sub(&mut self, a: Value, b: Value) -> Value {
        if a == b {
            return self.constant(0);
        }
        if let Some(known) = self.known(b) {
            let negated = self.constant(-known);
            return self.add(a, negated);
        }
        let mut range = self.range(a).sub(self.range(b));
        if let Some(lead) = self.lead(a, b) {
            range.lo = range.lo.max(lead.into()).min(range.hi.clone());
        }
        self.define(Op::Sub, &[a, b], range)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = self.ordered(a, b);
        if self.known(b).is_some_and(BigInt::is_one) {
            return a;
        }
        let range = match self.range(a) {
            range if a == b => range.magnitude().mul(&range.magnitude()),
            range => range.mul(self.range(b)),
        };
        self.define(Op::Mul, &[a, b], range)
    }

    /// Rounds towards zero. The divisor is not zero.
    pub fn div(&mut self, dividend: Value, divisor: Value) -> Value {
        let range = self.range(dividend).div(self.range(divisor));
        let known_divisor = self.known(divisor).cloned();
        if known_divisor.as_ref().is_some_and(BigInt::is_one) {
            return dividend;
        }
        if let Some(second) = &known_divisor
            && let Some(quotient) = self.map_table(dividend, &range, |entry| entry / second)
        {
            return quotient;
        }

        if let Some(((inner, first), second)) = self.with_constant(dividend, Op::Div).zip(known_divisor.as_ref())
            && self.parts(dividend) > 1
            && (&first * second).bits() < u64::from(i128::BITS - 1)
        {
            let both = self.constant(first * second);
            let quotient = self.div(inner, both);
            self.refine(quotient, &range);
            return quotient;
        }
        // Columns would take a long division for it. A product is left to fuse.
        let is_long = self.parts(dividend) > 2 && !self.range(dividend).is_signed();
        if let Some(power) =
            known_divisor.as_ref().filter(|it| is_long && it.is_positive() && it.magnitude().count_ones() == 1)
            && self.origin(dividend).0 != Op::Mul
        {
            let bits = self.constant(power.bits() - 1);
            return self.shr(dividend, bits);
        }
        if let (Op::Shl, shift) = self.origin(divisor)
            && self.known(shift[0]).is_some_and(BigInt::is_one)
            && !self.range(dividend).is_signed()
        {
            let quotient = self.shr(dividend, shift[1]);
            self.refine(quotient, &range);
            return quotient;
        }
        if self.origin(divisor) == (Op::Sqrt, Args::from_slice(&[dividend])) {
            return self.over_own_root(dividend, divisor);
        }

        let (op, factors) = self.origin(dividend);
        if op != Op::Mul || self.known(dividend).is_some() {
            return self.define(Op::Div, &[dividend, divisor], range);
        }
        match self.known(factors[1]).cloned().zip(known_divisor) {
            Some((factor, divisor)) => self.scale(factors[0], &factor, &divisor, range),
            None if self.parts(dividend) == 1 => self.define(Op::Div, &[dividend, divisor], range),
            None => self.define(Op::MulDiv, &[factors[0], factors[1], divisor], range),
        }
    }

    /// An address over the size of its cells. Mostly that undoes how it was made from an index.
    pub fn in_units(&mut self, address: Value, size: u64) -> Value {
        let unit = self.constant(size);
        let whole_cells = self.with_constant(address, Op::Add).filter(|(_, start)| start.is_multiple_of(&size.into()));
        match whole_cells.filter(|&(offset, _)| !self.range(offset).is_signed()) {
            Some((offset, start)) => {
                let (index, first) = (self.div(offset, unit), self.constant(start / size));
                let key = self.add(index, first);
                self.refine(key, &self.range(address).div(self.range(unit)));
                key
            }
            None => self.div(address, unit),
        }
    }

    /// A number over its whole root is that root, or one or two more. Newton's method ends with this division.
    fn over_own_root(&mut self, square: Value, root: Value) -> Value {
        let squared = self.mul(root, root);
        let excess = self.sub(square, squared);
        let twice = self.add(root, root);
        self.refine(excess, &Range::new(0, self.range(twice).hi.clone()));
        [root, twice].into_iter().fold(root, |quotient, threshold| {
            let is_below = self.less(excess, threshold);
            let reaches = self.not(is_below);
            self.add(quotient, reaches)
        })
    }

    /// `value * numerator / denominator`, which is known to be in `range`.
    fn scale(&mut self, value: Value, numerator: &BigInt, denominator: &BigInt, range: Range) -> Value {
        let common = numerator.gcd(denominator) * denominator.signum();
        let [numerator, denominator] = [numerator, denominator].map(|number| self.constant(number / &common));
        let is_one = |constant| self.known(constant).is_some_and(BigInt::is_one);
        let scaled = match (is_one(numerator), is_one(denominator)) {
            (_, true) => self.mul(value, numerator),
            (true, false) => self.define(Op::Div, &[value, denominator], range.clone()),
            (false, false) => self.define(Op::MulDiv, &[value, numerator, denominator], range.clone()),
        };
        self.refine(scaled, &range);
        scaled
    }

    /// Takes the sign of the dividend. The divisor is not zero.
    pub fn rem(&mut self, dividend: Value, divisor: Value) -> Value {
        let is_unsigned = !self.range(dividend).is_signed();
        if let Some(known) = self.known(divisor).filter(|known| is_unsigned && known.magnitude().count_ones() == 1) {
            return self.wrap(dividend, Width::unsigned(known.bits() as u32 - 1));
        }
        let most = (self.range(divisor).magnitude().hi - 1_u8).max(BigInt::zero());
        let signs = self.range(dividend).union(&Range::exactly(0));
        let range = signs.intersection(&Range::new(-&most, most)).expect("both ranges hold zero");

        let quotient = self.div(dividend, divisor);
        let taken = self.mul(quotient, divisor);
        let remainder = self.sub(dividend, taken);
        self.refine(remainder, &range);
        remainder
    }

    pub fn less(&mut self, a: Value, b: Value) -> Value {
        if self.range(a).hi < self.range(b).lo || self.lead(b, a) == Some(1) {
            return self.constant(1);
        }
        if a == b || self.range(a).lo >= self.range(b).hi || self.lead(a, b).is_some() {
            return self.constant(0);
        }
        self.define(Op::Less, &[a, b], Range::new(0, 1))
    }

    /// Whether two values are the same word.
    pub fn equal(&mut self, a: Value, b: Value) -> Value {
        // Two numbers that fit one view are the same word only if they are the same number.
        let signed = self.range(a).is_signed() || self.range(b).is_signed();
        let [a, b] = [a, b].map(|value| self.view(value, signed));
        let [a, b] = self.ordered(a, b);
        if !self.range(a).overlaps(self.range(b)) {
            return self.constant(0);
        }
        match self.known_truth(b) {
            _ if a == b || self.known(a).is_some() => self.constant(1),
            Some(true) if self.range(a).is_bool() => a,
            Some(false) if self.range(a).is_bool() => self.not(a),
            _ => self.define(Op::Equal, &[a, b], Range::new(0, 1)),
        }
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        let zero = self.constant(0);
        self.equal(value, zero)
    }

    pub fn not(&mut self, condition: Value) -> Value {
        let range = Range::exactly(1).sub(self.range(condition));
        match self.origin(condition) {
            (Op::Not, args) if range.single().is_none() => args[0],
            _ => self.define(Op::Not, &[condition], range),
        }
    }

    pub fn sqrt(&mut self, value: Value) -> Value {
        let Range { lo, hi } = self.range(value);
        self.define(Op::Sqrt, &[value], Range::new(lo.sqrt(), hi.sqrt()))
    }

    pub fn bit_length(&mut self, value: Value) -> Value {
        let Range { lo, hi } = self.range(value);
        self.define(Op::BitLength, &[value], Range::new(lo.bits(), hi.bits()))
    }
}

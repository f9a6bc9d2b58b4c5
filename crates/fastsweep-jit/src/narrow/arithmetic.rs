//! Each [`Op`] on numbers with ranges.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{F64, I64};
use fastsweep_sol::ir::{Int, Op, Word};
use fastsweep_sol::with_stack;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::Compiler;
use super::limbs::{Bitwise, Limb, Limbs, ZERO};
use super::numbers::{Meaning, Num, Origin};
use super::range::{LIMB_BITS, Range, WORD_LIMBS, Width};

/// Higher powers are rare, and take the slow path.
const MOST_UNROLLED_EXPONENT: u32 = 16;

/// So short a number's root cannot be rounded up to the next whole one.
const ROOT_IN_DOUBLES: Width = Width { bits: 51, signed: false };

/// Whether an operation reads its operand at `position` as signed, as unsigned, or just as bits.
pub(super) fn reads_signed(op: Op, position: usize) -> Option<bool> {
    match op {
        Op::Pow(_) | Op::Shl | Op::Shr { .. } if position == 1 => Some(false),
        Op::Add(check) | Op::Sub(check) | Op::Mul(check) | Op::Pow(check) => check.map(|int| int.signed),
        Op::Div { int, .. } => Some(int.signed),
        Op::Rem { signed } | Op::Shr { signed } | Op::Less { signed } => Some(signed),
        Op::AddMod | Op::MulMod | Op::Sqrt | Op::BitLength => Some(false),
        Op::Copy | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Wrap(_) | Op::Equal | Op::Not => None,
    }
}

impl Compiler<'_> {
    /// The operands are in the views that [`reads_signed`] asks for. The result was seen within `expected`.
    pub(super) fn compute(&mut self, op: Op, args: &[Num], expected: Option<Width>) -> Num {
        let mut words = [Word::ZERO; 3];
        let known = words
            .iter_mut()
            .zip(args)
            .all(|(word, &arg)| self.numbers.known_word(arg).map(|known| *word = known).is_some());
        if op != Op::Copy && known {
            let result = op.eval(&words);
            self.guard(Limb::Known(result.is_err().into()));
            return self.numbers.word(result.unwrap_or_default());
        }
        let (a, b) = (args[0], args[args.len().min(2) - 1]);
        let fast = match op {
            Op::Copy => Some(a),
            Op::Add(check) => {
                Some(self.checked(check, expected, self.range(a).add(self.range(b)), |this, count| {
                    this.add_limbs(a, b, count)
                }))
            }
            Op::Sub(check) => Some(
                self.checked(check, expected, self.difference_range(a, b), |this, count| this.sub_limbs(a, b, count)),
            ),
            Op::Mul(check) => Some(self.multiply(a, b, check, expected)),
            Op::Pow(check) => self.power(a, b, check),
            Op::Div { int, checked } => {
                // The profile reads an unsigned word with its top bit set as negative.
                let quotient = self.divide(a, b, expected.filter(|expected| int.signed || !expected.signed));
                quotient
                    .map(|quotient| if checked { self.confine(quotient, int.into()) } else { self.wrap(quotient, int) })
            }
            Op::Rem { .. } => self.remainder(a, b),
            Op::And => Some(self.bitwise(Bitwise::And, a, b)),
            Op::Or => Some(self.bitwise(Bitwise::Or, a, b)),
            Op::Xor => Some(self.bitwise(Bitwise::Xor, a, b)),
            Op::Shl => self.shift_left(a, b),
            Op::Shr { .. } => self.shift_right(a, b),
            Op::Wrap(int) => Some(self.wrap(a, int)),
            Op::Less { .. } => Some(self.less(a, b)),
            Op::Equal => Some(self.equal(a, b)),
            Op::Not => Some(self.not(a)),
            Op::Sqrt => self.square_root(a),
            Op::BitLength => Some(self.bit_length(a)),
            Op::AddMod => Some(self.sum(a, b)).and_then(|sum| self.remainder(sum, args[2])),
            Op::MulMod => Some(self.product(a, b)).and_then(|product| self.remainder(product, args[2])),
        };
        fast.unwrap_or_else(|| self.evaluate_slowly(op, args))
    }

    /// A result that must fit `check`, or else wraps.
    fn checked(
        &mut self,
        check: Option<Int>,
        expected: Option<Width>,
        range: Range,
        compute: impl FnOnce(&mut Self, usize) -> Limbs,
    ) -> Num {
        let Some(int) = check else { return self.wrapped(range, compute) };
        let (num, limit) = (self.exact(range, compute), Width::from(int));
        // One guard can serve both the type and the profile.
        match expected
            .filter(|expected| expected.limbs() < self.range(num).limbs() && (limit.signed || !expected.signed))
        {
            Some(expected) => self.confine(num, Width { bits: expected.bits.min(limit.bits), signed: expected.signed }),
            None => self.confine(num, limit),
        }
    }

    fn difference_range(&self, a: Num, b: Num) -> Range {
        let mut range = self.range(a).sub(self.range(b));
        if let Some(lead) = self.numbers.lead(a, b) {
            range.lo = range.lo.max(lead.into()).min(range.hi.clone());
        }
        range
    }

    fn add_limbs(&mut self, a: Num, b: Num, count: usize) -> Limbs {
        let (a, b) = (self.limbs(a, count), self.limbs(b, count));
        self.emit.add_all(&a, &b)
    }

    pub(super) fn sub_limbs(&mut self, a: Num, b: Num, count: usize) -> Limbs {
        let (a, b) = (self.limbs(a, count), self.limbs(b, count));
        self.emit.sub_all(&a, &b)
    }

    pub(super) fn mul_limbs(&mut self, a: Num, b: Num, count: usize) -> Limbs {
        let is_signed_limb = |num| self.range(num).fits(Width { bits: LIMB_BITS - 1, signed: true });
        if count == 2
            && is_signed_limb(a)
            && is_signed_limb(b)
            && (self.range(a).is_signed() || self.range(b).is_signed())
        {
            let (a, b) = (self.limb(a), self.limb(b));
            return self.emit.mul_wide(a, b, true)[..].into();
        }
        let (a, b) = (self.limbs(a, count), self.limbs(b, count));
        self.emit.mul_all(&a, &b)
    }

    /// Like `product`, exact however wide it gets.
    pub(super) fn sum(&mut self, a: Num, b: Num) -> Num {
        self.exact(self.range(a).add(self.range(b)), |this, count| this.add_limbs(a, b, count))
    }

    pub(super) fn product(&mut self, a: Num, b: Num) -> Num {
        self.exact(self.product_range(a, b), |this, count| this.mul_limbs(a, b, count))
    }

    pub(super) fn product_range(&self, a: Num, b: Num) -> Range {
        match self.range(a) {
            range if a == b => range.magnitude().mul(&range.magnitude()),
            range => range.mul(self.range(b)),
        }
    }

    fn multiply(&mut self, a: Num, b: Num, check: Option<Int>, expected: Option<Width>) -> Num {
        let range = self.product_range(a, b);
        let product = self.checked(check, expected, range.clone(), |this, count| this.mul_limbs(a, b, count));
        let is_of_amount = [a, b].iter().any(|&factor| self.numbers.amount(factor).is_some());
        let is_long_and_signed = range.is_signed() && range.limbs() > 1;
        if (is_of_amount || is_long_and_signed) && range.single().is_none() && *self.range(product) == range {
            self.numbers.set_origin(product, Origin::Product(a, b));
        }
        product
    }

    fn power(&mut self, base: Num, exponent: Num, check: Option<Int>) -> Option<Num> {
        if let Some(base) = self.numbers.known_word(base) {
            let entry = |exponent| Op::Pow(check).eval(&[base, exponent, Word::ZERO]).ok().map(|power| vec![power]);
            return self.tabulate(exponent, entry).map(|columns| columns[0]);
        }
        let exponent = self.numbers.known(exponent)?.to_u32().filter(|&exponent| exponent <= MOST_UNROLLED_EXPONENT)?;
        // From the top bit down, so that no step is larger than the result.
        let mut power = self.numbers.constant(1);
        for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
            power = self.multiply(power, power, check, None);
            if exponent >> bit & 1 == 1 {
                power = self.multiply(power, base, check, None);
            }
        }
        Some(power)
    }

    fn bitwise(&mut self, op: Bitwise, a: Num, b: Num) -> Num {
        let [of_a, of_b] = [a, b].map(|num| self.range(num));
        let unsigned_limit = [of_a, of_b].into_iter().filter(|range| !range.is_signed()).map(|range| &range.hi).min();
        let range = match (op, unsigned_limit) {
            (Bitwise::And, Some(limit)) => Range::new(0, limit.clone()),
            _ => of_a.union(of_b).width().range(),
        };
        self.wrapped(range, |this, count| {
            let (a, b) = (this.limbs(a, count), this.limbs(b, count));
            a.into_iter().zip(b).map(|(a, b)| this.emit.bitwise(op, a, b)).collect()
        })
    }

    fn wrap(&mut self, num: Num, int: Int) -> Num {
        if self.range(num).fits(int.into()) {
            return num;
        }
        self.exact(Width::from(int).range(), |this, count| {
            let mut limbs = this.limbs(num, count);
            let spare = count as u32 * LIMB_BITS - u32::from(int.bits);
            let raised = this.emit.shl(limbs[count - 1], spare);
            limbs[count - 1] = this.emit.shr(raised, spare, int.signed);
            limbs
        })
    }

    pub(super) fn less(&mut self, a: Num, b: Num) -> Num {
        let [of_a, of_b] = [a, b].map(|num| self.range(num));
        if of_a.hi < of_b.lo || self.numbers.lead(b, a) == Some(1) {
            return self.numbers.constant(1);
        }
        if of_a.lo >= of_b.hi || self.numbers.lead(a, b).is_some() {
            return self.numbers.constant(0);
        }
        let width = of_a.union(of_b).width();
        let (left, right) = (self.limbs(a, width.limbs()), self.limbs(b, width.limbs()));
        let test = self.emit.less(&left, &right, width.signed);
        self.new_bool(test, Some(Meaning::Less(a, b)))
    }

    pub(super) fn equal(&mut self, a: Num, b: Num) -> Num {
        // Two numbers that fit one view are the same word only if they are the same number.
        let signed = self.range(a).is_signed() || self.range(b).is_signed();
        let [a, b] = [a, b].map(|num| self.view(num, signed));
        if self.range(a).intersection(self.range(b)).is_none() {
            return self.numbers.constant(0);
        }
        let count = self.range(a).union(self.range(b)).limbs();
        let (left, right) = (self.limbs(a, count), self.limbs(b, count));
        let test = self.emit.equal(&left, &right);
        self.new_bool(test, Some(Meaning::Equal(a, b)))
    }

    fn not(&mut self, condition: Num) -> Num {
        let test = self.test(condition);
        self.new_bool(!test, Some(Meaning::Not(condition)))
    }

    fn square_root(&mut self, num: Num) -> Option<Num> {
        let Range { lo, hi } = self.range(num);
        let range = Range::new(lo.sqrt(), hi.sqrt());
        if self.range(num).fits(ROOT_IN_DOUBLES) {
            let square = self.limb(num);
            let root = self.emit.binary(square, ZERO, |at, square, _| {
                let double = at.ins().fcvt_from_sint(F64, square);
                let root = at.ins().sqrt(double);
                at.ins().fcvt_to_sint_sat(I64, root)
            });
            return Some(self.numbers.add(&[root], range));
        }
        (self.range(num).limbs() <= 2).then(|| {
            self.exact(range, |this, _| {
                let limbs = this.limbs(num, 2);
                this.call_pure(super::runtime::square_root as *const (), &limbs, 1)
            })
        })
    }

    fn bit_length(&mut self, num: Num) -> Num {
        let range = Range::new(self.range(num).lo.bits(), self.range(num).hi.bits());
        self.exact(range, |this, _| {
            let limbs = this.limbs(num, this.range(num).limbs());
            let mut length = ZERO;
            for (index, limb) in (1..).zip(limbs) {
                let zeros = this.emit.binary(limb, ZERO, |at, limb, _| at.ins().clz(limb));
                let here = this.emit.sub(Limb::Known(index * u64::from(LIMB_BITS)), zeros);
                let is_used = this.emit.is_nonzero(limb);
                length = if index == 1 { here } else { this.emit.select(is_used, here, length) };
            }
            [length][..].into()
        })
    }

    /// A number's magnitude, and a limb of all ones if it is negative.
    pub(super) fn magnitude(&mut self, num: Num) -> (Num, Limb) {
        let range = self.range(num).clone();
        if !range.is_signed() {
            return (num, ZERO);
        }
        match self.numbers.origin(num) {
            Some(Origin::Signed(magnitude, sign)) if self.numbers.refine(magnitude, &range.magnitude()) => {
                return (magnitude, sign);
            }
            // If no guard has needed the signed product, it is swept away.
            Some(Origin::Product(a, b)) if range == self.product_range(a, b) => {
                let [(a, of_a), (b, of_b)] = [a, b].map(|factor| with_stack(|| self.magnitude(factor)));
                return (
                    self.exact(range.magnitude(), |this, count| this.mul_limbs(a, b, count)),
                    self.emit.xor(of_a, of_b),
                );
            }
            _ => {}
        }
        let sign =
            if range.hi.is_positive() { self.limbs(num, WORD_LIMBS + 1)[WORD_LIMBS] } else { super::limbs::ONES };
        (self.with_sign(num, sign, range.magnitude()), sign)
    }

    /// Negates `num` if `sign` is all ones. The result is known to be in `range`.
    pub(super) fn with_sign(&mut self, num: Num, sign: Limb, range: Range) -> Num {
        if sign == ZERO {
            return num;
        }
        self.exact(range, |this, count| {
            let limbs = this.limbs(num, count);
            this.emit.negate_if(sign, &limbs)
        })
    }

    pub(super) fn scaled(&mut self, num: Num, factor: &BigInt) -> Num {
        let factor = self.numbers.constant(factor.clone());
        self.product(num, factor)
    }
}

//! Each operation of the SSA form on limbs.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{F64, I64};
use fastsweep_sol::{ir, with_stack};
use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::limbs::{Bitwise, LIMB_BITS, Limb, Limbs, ONES, Test, ZERO};
use super::numbers::{InLimbs, Num, Origin};
use super::runs::Factor;
use super::{Lowering, runtime};
use crate::ssa::{Definition, Op, Range, Value, Width};

/// So short a number's root cannot be rounded up to the next whole one.
const ROOT_IN_DOUBLES: Width = Width::unsigned(51);
/// This one's may be, but it is never too low: rounding keeps order, and a rounded square's root rounds to the true one.
const NEAR_ROOT_IN_DOUBLES: Width = Width::unsigned(62);
const ROOT_IN_SHORT_HELPER: Width = Width::unsigned(124);
const ROOT_IN_HELPER: Width = Width::unsigned(176);

impl Lowering<'_> {
    pub(super) fn define(&mut self, definition: &Definition) -> Num {
        let args: Vec<_> = definition.args.iter().map(|&arg| self.number(arg)).collect();
        let range = definition.range.clone();
        let expected = definition.is_guarded.then(|| range.width());
        let num = match (definition.op, &args[..]) {
            (Op::Input(index), _) => return self.input(index, range),
            (Op::Slot(slot), _) => self.slot(slot, range),
            (Op::Parameter(index), _) => self.parameter(index, range),
            (Op::Meter(field), _) => self.meter(field, range),
            (Op::Copy, &[a]) => a,
            (Op::Add, &[a, b]) if let Some(sum) = self.sum_with_one_sign(a, b, &range) => sum,
            (Op::Add, &[a, b]) => self.exact(range, |this, count| this.add_limbs(a, b, count)),
            (Op::Sub, &[a, b]) => self.exact(range, |this, count| this.sub_limbs(a, b, count)),
            (Op::Mul, &[a, b]) if definition.is_guarded => self.product(a, b),
            (Op::Mul, &[a, b]) => self.exact(range, |this, count| this.mul_limbs(a, b, count)),
            (Op::Div, &[a, b]) => self.divide_scaled(a, &BigInt::one(), b, expected),
            (Op::MulDiv, &[a, b, c]) => self.multiply_and_divide([a, b, c], definition),
            (Op::And, &[a, b]) => self.bitwise(Bitwise::And, a, b, range),
            (Op::Or, &[a, b]) => self.bitwise(Bitwise::Or, a, b, range),
            (Op::Xor, &[a, b]) => self.bitwise(Bitwise::Xor, a, b, range),
            (Op::Shl | Op::Shr, &[a, b]) if let Some(shifted) = self.shift_row(definition, a, b) => shifted,
            (Op::Shl, &[a, b]) => self.shift_left(a, b, range),
            (Op::Shr, &[a, b]) => self.shift_right(a, b, range),
            (Op::Wrap(width), _) if let Some(field) = self.field(definition.args[0], width) => field,
            (Op::Wrap(width), &[a]) => {
                let low_part = self.low_limbs(definition.args[0], width).unwrap_or(a);
                self.wrap(low_part, width)
            }
            (Op::Less | Op::Equal | Op::Not, _) => {
                let test = self.comparison(definition.op, &args);
                self.new_bool(test)
            }
            (Op::Sqrt, &[a]) => self.square_root(a, range),
            (Op::BitLength, &[a]) => self.bit_length(a, range),
            (Op::CountOnes, &[a]) => {
                let bits = self.limb(a);
                let count = self.emit.binary(bits, bits, |at, bits, _| at.ins().popcnt(bits));
                self.new_number(&[count], range)
            }
            (Op::Lookup(table), &[index]) => self.look_up(table, index),
            (Op::Load, &[address]) => self.load(address, range),
            (Op::Allocate, &[bytes]) => self.allocate(bytes, range),
            (Op::Bytes(op), _) => self.apply_to_bytes(op, &args, range),
            (Op::Evaluate(op), _) => self.evaluate(op, &args, range),
            _ => unreachable!("the SSA form has no such statement"),
        };
        if definition.is_guarded { self.confine(num, &definition.range) } else { self.restrict(num, &definition.range) }
    }

    /// The terms of a series often share their sign, and then only the last sum needs it.
    fn sum_with_one_sign(&mut self, a: Num, b: Num, range: &Range) -> Option<Num> {
        let (Origin::Signed(a, sign), Origin::Signed(b, other_sign)) = self.origin(a).zip(self.origin(b))? else {
            return None;
        };
        (sign == other_sign).then(|| {
            let magnitude = self.sum(a, b);
            let magnitude = self.restrict(magnitude, &range.magnitude());
            self.signed_as(magnitude, sign, range)
        })
    }

    /// A field of a packed word needs only the limbs that hold it.
    fn field(&mut self, shifted: Value, width: Width) -> Option<Num> {
        let definition = &self.ssa[shifted];
        let (Op::Shr, false, &[word, amount]) = (definition.op, width.signed, &definition.args[..]) else {
            return None;
        };
        let first_bit = u32::try_from(self.ssa.range(amount).single()?).ok()?;
        let word = self.number(word);
        let lower_part = self.wrap(word, Width::unsigned(first_bit + width.bits));
        Some(self.shift_right_by(lower_part, first_bit))
    }

    /// Unchecked arithmetic that may overflow is done again on only the limbs that stay. The first try is left unused.
    fn low_limbs(&mut self, exact: Value, width: Width) -> Option<Num> {
        let (definition, count) = (&self.ssa[exact], width.limb_count());
        let (&[a, b], true) = (&definition.args[..], count < definition.range.limb_count()) else { return None };
        let operation = match definition.op {
            Op::Add => Self::add_limbs,
            Op::Sub => Self::sub_limbs,
            Op::Mul => Self::mul_limbs,
            _ => return None,
        };
        let [a, b] = [a, b].map(|operand| self.number(operand));
        let limbs = operation(self, a, b, count);
        Some(self.new_number(&limbs, Width::unsigned(count as u32 * LIMB_BITS).range()))
    }

    fn add_limbs(&mut self, a: Num, b: Num, count: usize) -> Limbs {
        let (a, b) = (self.limbs(a, count), self.limbs(b, count));
        self.emit.add_all(&a, &b)
    }

    fn sub_limbs(&mut self, a: Num, b: Num, count: usize) -> Limbs {
        let (a, b) = (self.limbs(a, count), self.limbs(b, count));
        self.emit.sub_all(&a, &b)
    }

    fn mul_limbs(&mut self, a: Num, b: Num, count: usize) -> Limbs {
        let [long, short] = if self.range(a).limb_count() < self.range(b).limb_count() { [b, a] } else { [a, b] };
        let is_signed_limb = |num| self.range(num).fits(Width { bits: LIMB_BITS - 1, signed: true });
        let has_signed_top = self.range(long).is_signed() || (is_signed_limb(long) && self.range(short).is_signed());
        let takes_signed_top = has_signed_top && is_signed_limb(short) && count == self.range(long).limb_count() + 1;
        let [mut long, short] = [long, short].map(|num| {
            let range = self.range(num);
            Factor { is_signed: range.is_signed(), limbs: self.limbs(num, range.limb_count().min(count)) }
        });
        if !takes_signed_top {
            return self.emit.mul_factors(&long, &short, count);
        }
        // One signed multiplication deals with the signs of the top limbs.
        let top = long.limbs.pop().expect("a number has a limb");
        let of_top = self.emit.mul_wide(top, short.limbs[0], true);
        let mut product = self.emit.mul_factors(&Factor { is_signed: false, ..long }, &short, count);
        let upper = self.emit.add_all(&product[count - 2..], &of_top);
        product[count - 2..].copy_from_slice(&upper);
        product
    }

    /// Like `product`, exact however wide it gets.
    pub(super) fn sum(&mut self, a: Num, b: Num) -> Num {
        self.exact(self.range(a).add(self.range(b)), |this, count| this.add_limbs(a, b, count))
    }

    pub(super) fn product(&mut self, a: Num, b: Num) -> Num {
        let range = match self.range(a) {
            range if a == b => range.magnitude().mul(&range.magnitude()),
            range => range.mul(self.range(b)),
        };
        self.exact(range, |this, count| this.mul_limbs(a, b, count))
    }

    pub(super) fn scaled(&mut self, num: Num, factor: &BigInt) -> Num {
        let factor = self.constant(factor.clone());
        self.product(num, factor)
    }

    fn multiply_and_divide(&mut self, [a, b, divisor]: [Num; 3], definition: &Definition) -> Num {
        let expected = definition.is_guarded.then(|| definition.range.width());
        if let (Some(factor), Some(_)) = (self.known(b).cloned(), self.known(divisor)) {
            return self.divide_scaled(a, &factor, divisor, expected);
        }
        if let Some(quotient) = self.multiply_by_fraction(definition) {
            return quotient;
        }
        let mut product = self.product(a, b);
        let is_of_amount = self.amount(a).or(self.amount(b)).is_some();
        if self.known(product).is_none() && (is_of_amount || self.range(product).limb_count() > 1) {
            self.set_origin(product, Origin::Product(a, b));
        }
        if let Some(known) = self.known(divisor).filter(|_| expected.is_some_and(|width| width.limb_count() > 1)) {
            let most = definition.range.magnitude().hi * known.abs();
            product = self.shorten(product, Width::unsigned(most.bits() as u32));
        }
        self.divide_scaled(product, &BigInt::one(), divisor, expected)
    }

    fn bitwise(&mut self, op: Bitwise, a: Num, b: Num, range: Range) -> Num {
        self.exact(range, |this, count| {
            let (a, b) = (this.limbs(a, count), this.limbs(b, count));
            a.into_iter().zip(b).map(|(a, b)| this.emit.bitwise(op, a, b)).collect()
        })
    }

    fn wrap(&mut self, num: Num, width: Width) -> Num {
        if let (Some(home), bits @ (8 | 16 | 32)) = (self.home(num), width.total_bits()) {
            let limb = self.emit.load_short(home, bits as usize / 8, width.signed);
            return self.new_number(&[limb], width.range());
        }
        self.exact(width.range(), |this, count| {
            let mut limbs = this.limbs(num, count);
            let spare = count as u32 * LIMB_BITS - width.total_bits();
            limbs[count - 1] = match width.signed {
                true => {
                    let raised = this.emit.shl(limbs[count - 1], spare);
                    this.emit.shr(raised, spare, true)
                }
                false => this.emit.and(limbs[count - 1], Limb::Known(u64::MAX >> spare)),
            };
            limbs
        })
    }

    fn comparison(&mut self, op: Op, args: &[Num]) -> Test {
        match op {
            Op::Less => self.compare_less(args[0], args[1]),
            Op::Equal => {
                let count = self.range(args[0]).union(self.range(args[1])).limb_count();
                let (a, b) = (self.limbs(args[0], count), self.limbs(args[1], count));
                self.emit.equal(&a, &b)
            }
            _ => !self.test(args[0]),
        }
    }

    pub(super) fn compare_less(&mut self, a: Num, b: Num) -> Test {
        let width = self.range(a).union(self.range(b)).width();
        let (a, b) = (self.limbs(a, width.limb_count()), self.limbs(b, width.limb_count()));
        self.emit.less(&a, &b, width.signed)
    }

    fn square_root(&mut self, num: Num, range: Range) -> Num {
        if !self.range(num).fits(ROOT_IN_HELPER) {
            return self.evaluate(ir::Op::Sqrt, &[num], range);
        }
        let limbs = self.limbs(num, 3);
        if !self.range(num).fits(NEAR_ROOT_IN_DOUBLES) {
            let is_short = self.range(num).fits(ROOT_IN_SHORT_HELPER);
            let helper = if is_short { runtime::square_root::<false> } else { runtime::square_root::<true> };
            let root = self.call_helper(helper as *const (), &limbs, 2);
            return self.new_number(&root, range);
        }
        let mut root = self.emit.binary(limbs[0], limbs[0], |at, square, _| {
            let double = at.ins().fcvt_from_sint(F64, square);
            let root = at.ins().sqrt(double);
            at.ins().fcvt_to_sint_sat(I64, root)
        });
        if !self.range(num).fits(ROOT_IN_DOUBLES) {
            let squared = self.emit.mul(root, root);
            let remainder = self.emit.sub(limbs[0], squared);
            let minus_one_if_high = self.emit.sign(remainder);
            root = self.emit.add(root, minus_one_if_high);
        }
        self.new_number(&[root], range)
    }

    fn bit_length(&mut self, num: Num, range: Range) -> Num {
        let mut length = ZERO;
        for (index, limb) in (1..).zip(self.limbs(num, self.range(num).limb_count())) {
            let zeros = self.emit.binary(limb, limb, |at, limb, _| at.ins().clz(limb));
            let here = self.emit.sub(Limb::Known(index * u64::from(LIMB_BITS)), zeros);
            let is_used = self.emit.is_nonzero(limb);
            length = if index == 1 { here } else { self.emit.select(is_used, here, length) };
        }
        self.new_number(&[length], range)
    }

    /// Whether [`Self::magnitude`] has nothing to negate.
    pub(super) fn has_magnitude_at_hand(&self, num: Num) -> bool {
        let is_plain = |num| !self.range(num).is_signed() || matches!(self.origin(num), Some(Origin::Signed(..)));
        is_plain(num) || matches!(self.origin(num), Some(Origin::Product(a, b)) if is_plain(a) && is_plain(b))
    }

    /// A number's magnitude, and a limb of all ones if it is negative.
    pub(super) fn magnitude(&mut self, num: Num) -> (Num, Limb) {
        let range = self.range(num).clone();
        if !range.is_signed() {
            return (num, ZERO);
        }
        match self.origin(num) {
            Some(Origin::Signed(magnitude, sign)) => (self.restrict(magnitude, &range.magnitude()), sign),
            // The signed product is then left as dead code.
            Some(Origin::Product(a, b)) => {
                let [(a, sign_of_a), (b, sign_of_b)] = [a, b].map(|factor| with_stack(|| self.magnitude(factor)));
                let magnitude = self.exact(range.magnitude(), |this, count| this.mul_limbs(a, b, count));
                (magnitude, self.emit.xor(sign_of_a, sign_of_b))
            }
            _ => {
                let top = self.limbs(num, range.limb_count())[range.limb_count() - 1];
                let sign = if range.hi.is_positive() { self.emit.sign(top) } else { ONES };
                (self.with_sign(num, sign, range.magnitude()), sign)
            }
        }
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
}

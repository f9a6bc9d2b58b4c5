//! Solidity's operations on words, as exact arithmetic with guards and wraps.

use fastsweep_sol::ir::{self, Int, Operand, Var, Word};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::Specialiser;
use super::builder::{ABANDON, Departure, Flow};
use super::tables::keys_in;
use crate::ssa::{Args, Exit, Op, Range, Value, Width, to_integer, to_word};

/// Higher powers are rare, and are left to the interpreter's arithmetic.
const MOST_UNROLLED_EXPONENT: u32 = 16;

/// Whether an operation reads its operand at `position` as signed, as unsigned, or just as bits.
fn reads_signed(op: ir::Op, position: usize) -> Option<bool> {
    use ir::Op::*;
    match op {
        Pow(_) | Shl | Shr { .. } if position == 1 => Some(false),
        Add(check) | Sub(check) | Mul(check) | Pow(check) => check.map(|int| int.signed),
        Div { int, .. } => Some(int.signed),
        Rem { signed } | Shr { signed } | Less { signed } => Some(signed),
        AddMod | MulMod | Sqrt | BitLength => Some(false),
        Copy | And | Or | Xor | Shl | Wrap(_) | Equal | Not => None,
    }
}

/// What the profile says of one operation's result.
#[derive(Clone, Copy)]
struct Expectation {
    width: Option<Width>,
    /// Whether it was seen to revert. Compiled code then finishes such calls itself.
    reverts: bool,
}

impl Specialiser<'_> {
    pub(super) fn compute(&mut self, dst: Var, op: ir::Op, operands: &[Operand]) -> Flow<Value> {
        let expected = Expectation { width: self.expected(dst), reverts: self.was_seen_to_revert(dst) };
        let mut args = Args::new();
        for (position, &operand) in operands.iter().enumerate() {
            if let Operand::Var(var) = operand {
                self.drop_sign(op, operands, position, var)?;
            }
            args.push(self.operand_of(op, position, operand)?);
        }

        let mut words = [Word::ZERO; 3];
        let known = args.iter().map_while(|&arg| self.builder.known_word(arg));
        if words.iter_mut().zip(known).map(|(word, known)| *word = known).count() == args.len() {
            return match op.eval(&words) {
                Ok(_) if op == ir::Op::Copy => Ok(args[0]),
                Ok(word) => Ok(self.builder.word(word)),
                Err(_) => Err(Departure::Exit(self.fault(expected))),
            };
        }
        let result = self.apply(op, &args, expected)?;
        if let (ir::Op::Div { .. }, &[Operand::Var(product), _]) = (op, operands) {
            self.narrow_product(result, args[0], [self.expected(product), expected.width]);
        }
        Ok(result)
    }

    /// A fused product has no guard of its own. One on its quotient by a constant tells the back end as much.
    fn narrow_product(&mut self, quotient: Value, product: Value, expected: [Option<Width>; 2]) -> Option<()> {
        let builder = &mut self.builder;
        let (Op::MulDiv, true, [Some(of_product), Some(of_quotient)]) =
            (builder.ssa[quotient].op, builder.target.narrows_products, expected)
        else {
            return None;
        };
        let (op, args) = builder.origin(quotient);
        let divisor = builder.known(args[2]).filter(|_| builder.known(args[1]).is_none())?;
        let saves_a_part = |value, width| builder.target.parts(width) < builder.parts(value);
        // A quotient that is expected to be shorter gets a stronger guard when it is read.
        if !saves_a_part(product, of_product) || saves_a_part(quotient, of_quotient) {
            return None;
        }
        let most: BigInt = ((BigInt::from(1) << of_product.bits) - 1) / divisor.abs();
        let range = builder.range(quotient).intersection(&Range::new(-&most, most))?;
        (range != *builder.range(quotient)).then(|| builder.define_guarded(quotient, op, &args, range))
    }

    fn operand_of(&mut self, op: ir::Op, position: usize, operand: Operand) -> Flow<Value> {
        let is_dividend = matches!(op, ir::Op::Div { .. }) && position == 0;
        let mut value = if is_dividend { self.get_dividend(operand)? } else { self.get(operand)? };
        let Some(signed) = reads_signed(op, position) else { return Ok(value) };
        let Operand::Var(var) = operand else { return Ok(self.builder.view(value, signed)) };

        let seen = self.seen(var);
        let is_amount = matches!(op, ir::Op::Shl | ir::Op::Shr { .. } | ir::Op::Pow(_)) && position == 1;
        match seen.bits.filter(|_| !seen.negative && self.builder.known(value).is_none()) {
            // The further a shift may go, the more it costs.
            Some(bits @ ..=8) if is_amount => value = self.confine_amount(value, bits)?,
            // The longest roots take a slow path, and a product's range is much wider than what it was seen to be.
            Some(_) if op == ir::Op::Sqrt && self.builder.range(value).width().bits > u128::BITS => {
                value = self.builder.confine_word(value, self.expected(var).ok_or(ABANDON)?)?;
            }
            // Read as unsigned, a number that may be negative would be a whole word wide.
            Some(_) if !signed && self.builder.range(value).is_signed() => {
                let most = self.builder.range(value).hi.clone().max(0.into());
                value = self.builder.confine(value, &Range::new(0, most))?;
            }
            _ => {}
        }
        Ok(self.builder.view(value, signed))
    }

    /// Guards that a divisor or a long factor is not negative, if it never was and signs cost the back end time.
    fn drop_sign(&mut self, op: ir::Op, operands: &[Operand], position: usize, var: Var) -> Flow<()> {
        let seen = self.seen(var);
        if !self.builder.target.signs_cost_time || seen.bits.is_none() || seen.negative {
            return Ok(());
        }
        let bits = |operand: &Operand| match *operand {
            Operand::Var(var) => self.builder.range(self.variable(var)).width().bits,
            Operand::Const(word) => to_integer(word).bits() as u32,
        };
        let is_costly = match op {
            ir::Op::Div { .. } | ir::Op::Rem { .. } => position == 1,
            ir::Op::Mul(_) => operands.iter().map(bits).sum::<u32>() >= self.builder.target.first_part_bits,
            _ => false,
        };
        if !is_costly {
            return Ok(());
        }
        let value = self.get(var.into())?;
        let range = self.builder.range(value);
        if range.is_signed() && range.hi.is_positive() && range.fits(Width::word(true)) {
            self.builder.confine(value, &Range::new(0, range.hi.clone()))?;
        }
        Ok(())
    }

    fn confine_amount(&mut self, amount: Value, seen_bits: u8) -> Flow<Value> {
        let allowed = Width::unsigned(u32::from(seen_bits).max(4));
        match self.builder.range(amount).is_within(&Range::new(0, 2_u32 << allowed.bits)) {
            true => Ok(amount),
            false => self.builder.confine_word(amount, allowed),
        }
    }

    /// A long product is not narrowed, because it fuses with the division and is never computed by itself.
    fn get_dividend(&mut self, operand: Operand) -> Flow<Value> {
        let Operand::Var(var) = operand else { return self.get(operand) };
        let value = self.variable(var);
        let is_long = self.expected(var).is_some_and(|expected| self.builder.target.parts(expected) > 1);
        let fits_a_word = self.builder.range(value).fits(Width::word(true));
        if is_long && fits_a_word && self.builder.ssa[value].op == Op::Mul { Ok(value) } else { self.get(operand) }
    }

    fn apply(&mut self, op: ir::Op, args: &[Value], expected: Expectation) -> Flow<Value> {
        let (a, b) = (args[0], args[args.len().min(2) - 1]);
        if matches!(op, ir::Op::Div { .. } | ir::Op::Rem { .. } | ir::Op::AddMod | ir::Op::MulMod) {
            let is_zero = self.builder.is_zero(args[args.len() - 1]);
            let exit = self.fault(expected);
            self.builder.guard(is_zero, false, exit)?;
        }

        let builder = &mut self.builder;
        let is_short_shift = builder.range(b).is_within(&Range::new(0, 256));
        let (exact, check) = match op {
            ir::Op::Copy => return Ok(a),
            ir::Op::Add(check) => (builder.add(a, b), check),
            ir::Op::Sub(check) => (builder.sub(a, b), check),
            ir::Op::Mul(check) => (builder.mul(a, b), check),
            ir::Op::Pow(check) => return self.power(a, b, check),
            ir::Op::Div { int, checked } => {
                let quotient = builder.div(a, b);
                if checked { (quotient, Some(int)) } else { (builder.wrap(quotient, int.into()), None) }
            }
            ir::Op::Rem { .. } => (builder.rem(a, b), None),
            ir::Op::AddMod | ir::Op::MulMod => return Ok(self.modular(op, args)),
            ir::Op::And => (builder.and(a, b), None),
            ir::Op::Or => (builder.combine_bits(Op::Or, a, b), None),
            ir::Op::Xor => (builder.combine_bits(Op::Xor, a, b), None),
            ir::Op::Shl if is_short_shift => (builder.shl(a, b), None),
            ir::Op::Shr { .. } if is_short_shift => (builder.shr(a, b), None),
            ir::Op::Shl | ir::Op::Shr { .. } => return self.long_shift(op, a, b, expected),
            ir::Op::Wrap(int) => (builder.wrap(a, int.into()), None),
            ir::Op::Less { .. } => (builder.less(a, b), None),
            ir::Op::Equal => (builder.equal(a, b), None),
            ir::Op::Not => (builder.is_zero(a), None),
            ir::Op::Sqrt => (builder.sqrt(a), None),
            ir::Op::BitLength => (builder.bit_length(a), None),
        };
        self.fit(exact, check, expected)
    }

    /// How a call ends if this operation fails.
    fn fault(&mut self, expected: Expectation) -> Exit {
        if expected.reverts { Exit::Revert(self.builder.new_failure()) } else { Exit::Abandon }
    }

    /// An exact result that must fit `check`, or else wraps.
    fn fit(&mut self, exact: Value, check: Option<Int>, expected: Expectation) -> Flow<Value> {
        let Some(int) = check else { return Ok(self.builder.wrap_to_word(exact)) };
        let limits = Width::from(int).range();
        if self.builder.range(exact).is_within(&limits) {
            return Ok(exact);
        }
        if expected.reverts {
            let [lowest, highest] = [limits.lo, limits.hi].map(|limit| self.builder.constant(limit));
            for (smaller, larger) in [(exact, lowest), (highest, exact)] {
                let is_outside = self.builder.less(smaller, larger);
                let exit = self.fault(expected);
                self.builder.guard(is_outside, false, exit)?;
            }
            return Ok(exact);
        }
        // One guard can serve both the type and the profile, which reads a `uint256` with its top bit set as negative.
        let saves = |width: &Width| self.builder.target.parts(*width) < self.builder.parts(exact);
        let narrower = expected.width.filter(|width| saves(width) && (int.signed || !width.signed));
        let bounds = narrower.and_then(|width| width.range().intersection(&limits));
        self.builder.confine(exact, &bounds.unwrap_or(limits))
    }

    /// Any shift by more than 256 is like one by 256.
    fn long_shift(&mut self, op: ir::Op, value: Value, amount: Value, expected: Expectation) -> Flow<Value> {
        let longest = self.builder.constant(256);
        let is_short = self.builder.less(amount, longest);
        let amount = self.builder.select(is_short, [amount, longest]);
        self.apply(op, &[value, amount], expected)
    }

    fn modular(&mut self, op: ir::Op, args: &[Value]) -> Value {
        let builder = &mut self.builder;
        let exact = if op == ir::Op::AddMod { builder.add(args[0], args[1]) } else { builder.mul(args[0], args[1]) };
        if builder.range(exact).fits(Width::word(false)) {
            return builder.rem(exact, args[2]);
        }
        let range = Range::new(0, builder.range(args[2]).hi.clone());
        builder.define_anew(Op::Evaluate(op), args, range)
    }

    fn power(&mut self, base: Value, exponent: Value, check: Option<Int>) -> Flow<Value> {
        let op = ir::Op::Pow(check);
        if let Some(base) = self.builder.known_word(base)
            && let Some(exponents) = keys_in(self.builder.range(exponent))
        {
            let powers = exponents.map_while(|exponent| op.eval(&[base, to_word(&exponent), Word::ZERO]).ok());
            let powers: Vec<_> = powers.map(to_integer).collect();
            let least = self.builder.range(exponent).lo.clone();
            let most = &least + powers.len().checked_sub(1).ok_or(ABANDON)?;
            self.builder.confine(exponent, &Range::new(least, most))?;
            return Ok(self.builder.look_up_in(powers, exponent));
        }

        let small = self.builder.known(exponent).and_then(ToPrimitive::to_u32);
        let Some(exponent) = small.filter(|&exponent| exponent <= MOST_UNROLLED_EXPONENT) else {
            return Ok(self.builder.define_anew(Op::Evaluate(op), &[base, exponent], Width::word(false).range()));
        };
        // From the top bit down, so that no step is larger than the result.
        let mut power = self.builder.constant(1);
        for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
            for factor in [Some(power), (exponent >> bit & 1 == 1).then_some(base)].into_iter().flatten() {
                let product = self.builder.mul(power, factor);
                power = self.fit(product, check, Expectation { width: None, reverts: false })?;
            }
        }
        Ok(power)
    }
}

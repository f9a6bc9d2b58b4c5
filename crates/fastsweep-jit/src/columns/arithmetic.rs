//! Each operation of the SSA form on columns, with the guards on ranges.

use std::sync::Arc;

use fastsweep_kernels::{Kernel, Lanes, lanes_of};
use fastsweep_sol::ir;

use super::numbers::{Limbs, Number, limb_count, limbs_to_word, stored_bounds, to_limbs, word_to_limbs};
use super::plan::{ALL, Attachment, Logic, NONE, Register, Registers, Run};
use super::terms::{Bounds, Term, power_of_two};
use super::{Held, Lowering, Unsupported};
use crate::ssa::{Definition, Op, Range, Value, Width};

/// A root up to this long is within one of a double's. One step of Newton's method doubles that.
const ROOT_BITS: u32 = 46;

impl Lowering<'_> {
    pub(super) fn define(&mut self, definition: &Definition) -> Result<Held, Unsupported> {
        let (op, args, range) = (definition.op, &definition.args[..], &definition.range);
        let are_truths = || args.iter().all(|&arg| self.ssa.range(arg).is_bool());
        let number = match op {
            Op::Copy if !definition.is_guarded && matches!(self.held(args[0]), Held::Truth(_)) => {
                return Ok(self.held(args[0]));
            }
            Op::Not | Op::And | Op::Or | Op::Xor if are_truths() => return Ok(Held::Truth(self.logic(op, args))),
            Op::Less | Op::Equal => {
                let [a, b] = [args[0], args[1]].map(|arg| self.number(arg));
                return Ok(Held::Truth(self.compare(op, &a, &b)));
            }
            Op::Input(index) => return Ok(self.input(index, definition)),
            Op::Div | Op::MulDiv => return Ok(Held::Number(self.divide(definition))),
            Op::Mul => self.multiply(definition),
            Op::Allocate | Op::Bytes(_) => return Err(Unsupported),
            _ => self.compute(definition),
        };
        Ok(Held::Number(if definition.is_guarded {
            self.confine(number, definition)
        } else {
            self.plan.restrict(&number, range)
        }))
    }

    /// A result that may have more limbs than its range needs.
    fn compute(&mut self, definition: &Definition) -> Number {
        let range = &definition.range;
        let args: Vec<_> = definition.args.iter().map(|&arg| self.number(arg)).collect();
        let ranges: Vec<_> = definition.args.iter().map(|&arg| self.ssa.range(arg)).collect();
        match (definition.op, &args[..]) {
            (Op::Slot(slot), _) => self.slot(slot),
            (Op::Parameter(index), _) => self.parameter(index),
            (Op::Meter(field), _) => self.meter(field),
            (Op::Copy, [a]) => a.clone(),
            (Op::Add | Op::Sub, [a, b]) => {
                let limbs = self.plan.combine(a, b, definition.op == Op::Sub);
                Number::of_limbs(self.plan.tidy(limbs))
            }
            (Op::And | Op::Or | Op::Xor, [a, b]) => self.plan.bitwise(definition.op, a, b),
            (Op::Shl, [a, b]) => self.plan.shift_left(a, ranges[0], b.limb(0), limb_count(range)),
            (Op::Shr, [a, b]) => self.plan.shift_right(a, ranges[0], b.limb(0), limb_count(range)),
            (Op::Wrap(width), [a]) => self.field(definition.args[0], width).unwrap_or_else(|| self.plan.wrap(a, width)),
            (Op::BitLength, [a]) => self.plan.bit_length(a, range),
            (Op::CountOnes, [a]) => {
                Number::of_limbs([self.plan.term(Kernel::CountOnes, [a.limb(0)], &[], Bounds::around(range))])
            }
            (Op::Sqrt, [_]) if range.width().bits > 2 * ROOT_BITS => self.evaluate(ir::Op::Sqrt, &args),
            (Op::Sqrt, [a]) => self.square_root(a, range),
            (Op::Lookup(table), _) => self.look_up(table, definition.args[0]),
            (Op::Load, [address]) => self.load(address.limb(0), ranges[0], range),
            (Op::Evaluate(op), _) => self.evaluate(op, &args),
            _ => unreachable!("the SSA form has no such statement"),
        }
    }

    /// A field of a packed word needs only the limbs that hold it.
    fn field(&mut self, shifted: Value, width: Width) -> Option<Number> {
        let definition = &self.ssa[shifted];
        let (Op::Shr, false, &[word, amount]) = (definition.op, width.signed, &definition.args[..]) else {
            return None;
        };
        let amount = self.operand_of_operand(amount)?.limb(0);
        self.look_up_field(word, amount, width).or_else(|| {
            let number = self.operand_of_operand(word)?;
            self.plan.field(&number, self.ssa.range(word), amount, width.bits)
        })
    }

    /// `None` on packed lanes, which have only the values that their own statements read.
    pub(super) fn operand_of_operand(&mut self, value: Value) -> Option<Number> {
        (self.values.contains_key(&value) || self.ssa[value].op == Op::Constant).then(|| self.number(value))
    }

    fn logic(&mut self, op: Op, args: &[Value]) -> Register {
        let masks: Registers = args.iter().map(|&arg| self.truth(arg)).collect();
        match op {
            Op::Not => self.plan.logic(Logic::AndNot, ALL, masks[0]),
            Op::And => self.plan.logic(Logic::And, masks[0], masks[1]),
            Op::Or => self.plan.logic(Logic::Or, masks[0], masks[1]),
            _ => self.plan.logic(Logic::Xor, masks[0], masks[1]),
        }
    }

    /// `op` is `Less` or `Equal`.
    pub(super) fn compare(&mut self, op: Op, a: &Number, b: &Number) -> Register {
        let plan = &mut self.plan;
        let [of_singles, of_pairs] =
            if op == Op::Less { [Kernel::Less, Kernel::LessPairs] } else { [Kernel::Equal, Kernel::EqualPairs] };
        let singles = match a.single().zip(b.single()) {
            Some((a, b)) => [a, b],
            None if a.limbs.len().max(b.limbs.len()) <= 2 => {
                let inputs = plan.registers_of([a.limb(0), a.limb(1), b.limb(0), b.limb(1)]);
                return plan.test(of_pairs, &inputs, &[]);
            }
            None => {
                let difference = plan.combine(a, b, true);
                [plan.approximate(&difference), Term::ZERO]
            }
        };
        let inputs = plan.registers_of(singles);
        plan.test(of_singles, &inputs, &[])
    }

    fn multiply(&mut self, definition: &Definition) -> Number {
        let [a, b] = [0, 1].map(|position| self.number(definition.args[position]));
        let count = limb_count(&definition.range);
        // A product that turns out short was not rounded.
        if let (Some(a), Some(b), 1) = (a.single(), b.single(), count) {
            return Number::of_limbs([self.plan.mul(a, b)]);
        }
        let mut limbs = Limbs::from_slice(&[Term::ZERO]);
        self.plan.add_product(&mut limbs, &a, &b, count);
        Number::of_limbs(limbs)
    }

    /// Drops the lanes that fail a guard kernel.
    pub(super) fn guard(&mut self, kernel: Kernel, inputs: &[Register], constants: &[f64]) {
        let run = Run { mask: Some(self.active), ..self.plan.draft(kernel, inputs, constants) };
        self.active = self.plan.compute(run, 0, true)[0];
    }

    /// Drops the lanes in which a double is not well inside a range.
    pub(super) fn guard_roughly(&mut self, approximation: Term, range: &Range) {
        let [least, most] = Bounds::well_inside(range);
        if !approximation.bounds.is_within(Bounds::new(least, most, 0)) {
            let input = self.plan.register_of(approximation);
            self.guard(Kernel::Within, &[input], &[least, most]);
        }
    }

    /// A guarded result's range, with each end that its operands prove moved far out. A result is often exactly at
    /// such an end, as `WAD + x` is, and a rough guard would drop it.
    pub(super) fn range_to_guard(&self, definition: &Definition) -> Range {
        let Range { lo, hi } = &definition.range;
        let operands: Vec<_> = definition.args.iter().map(|&arg| self.ssa.range(arg)).collect();
        let natural = match (definition.op, &operands[..]) {
            (Op::Copy, &[a]) => a.clone(),
            (Op::Add, &[a, b]) => a.add(b),
            (Op::Sub, &[a, b]) => a.sub(b),
            (Op::Mul, &[a, b]) => a.mul(b),
            (Op::Div, &[a, b]) => a.div(b),
            (Op::MulDiv, &[a, b, c]) => a.mul(b).div(c),
            _ => return definition.range.clone(),
        };
        let margin = definition.range.magnitude().hi;
        let least = if natural.lo >= *lo { lo - &margin } else { lo.clone() };
        let most = if natural.hi <= *hi { hi + &margin } else { hi.clone() };
        Range::new(least, most)
    }

    /// Drops the lanes in which a guarded result is outside its range.
    fn confine(&mut self, number: Number, definition: &Definition) -> Number {
        let (range, count) = (&definition.range, limb_count(&definition.range));
        // A guard that saves a limb comes from the profile, and has a margin.
        if count == 1 || count < number.limbs.len() {
            let approximation = self.plan.approximate_number(&number);
            self.guard_roughly(approximation, &self.range_to_guard(definition));
        } else if count == 2 {
            let inputs = self.plan.registers_of([number.limb(0), number.limb(1)]);
            let ends: Vec<_> = to_limbs(&range.lo, 2).chain(to_limbs(&range.hi, 2)).collect();
            self.guard(Kernel::PairWithin, &inputs, &ends);
        } else {
            let [lowest, highest] = [&range.lo, &range.hi].map(Number::constant);
            for (smaller, larger) in [(&number, &lowest), (&highest, &number)] {
                let is_outside = self.compare(Op::Less, smaller, larger);
                self.active = self.plan.logic(Logic::AndNot, self.active, is_outside);
            }
        }
        self.plan.restrict(&number, range)
    }

    /// A double's root is within one of the true one, or is brought there by Newton's method. Its square then tells.
    fn square_root(&mut self, square: &Number, range: &Range) -> Number {
        let plan = &mut self.plan;
        if let [short] = square.limbs[..] {
            return Number::of_limbs([plan.term(Kernel::FloorRoot, [short], &[], Bounds::around(range))]);
        }
        let bits = range.width().bits + 1;
        let near = Width::unsigned(bits).range();
        let approximation = plan.approximate_number(square);
        let first = plan.term(Kernel::RoundedRoot, [approximation], &[], Bounds::around(&near));
        let mut root = plan.spread(first, &near);
        let mut excess = plan.excess_of_square(&root, square);
        if bits > ROOT_BITS {
            let twice = plan.mul(first, Term::constant(-2.0));
            let slope = plan.add(twice, Term::constant(-power_of_two(-60)));
            let most = power_of_two((bits - ROOT_BITS) as i32);
            let step = plan.term(Kernel::RoundedQuotient, [excess, slope], &[1.0], Bounds::new(-most, most, 0));
            let mut limbs = root.limbs;
            plan.place(&mut limbs, 0, step);
            root = plan.settle(limbs, &near);
            excess = plan.excess_of_square(&root, square);
        }
        let inputs = plan.registers_of([Term::ZERO, excess]);
        let is_above = plan.test(Kernel::Less, &inputs, &[]);
        let correction = plan.select(is_above, [Term::constant(-1.0), Term::ZERO]);
        plan.place(&mut root.limbs, 0, correction);
        Number::of_limbs(root.limbs)
    }

    /// Runs an operation that has no vector form lane by lane, as the interpreter does.
    fn evaluate(&mut self, op: ir::Op, args: &[Number]) -> Number {
        let lengths = [0, 1, 2].map(|position| args.get(position).map_or(0, |arg| arg.limbs.len()));
        let bounds = stored_bounds(&Width::word(false).range());
        let count = bounds.len();
        let function = move |mut lanes: Lanes| {
            let mut passed = 0;
            for lane in lanes_of(lanes.mask) {
                let mut limbs = lanes.inputs_from(0, lane);
                let words = lengths.map(|length| limbs_to_word(limbs.by_ref().take(length)));
                drop(limbs);
                if let Ok(result) = op.eval(&words) {
                    lanes.set_outputs(0, lane, word_to_limbs(result, false, count));
                    passed |= 1 << lane;
                }
            }
            passed
        };
        let inputs: Registers =
            args.iter().flat_map(|arg| &arg.limbs).map(|&limb| self.plan.register_of(limb)).collect();
        let attachment = Some(Attachment::Function(Arc::new(function)));
        let run = Run { mask: Some(self.active), attachment, ..self.plan.draft(Kernel::EachLane, &inputs, &[]) };
        let outputs = self.plan.compute(run, bounds.len(), true);
        self.active = outputs[bounds.len()];
        Number::of_limbs(bounds.into_iter().zip(outputs).map(|(bounds, register)| Term::new(register, bounds)))
    }

    pub(super) fn held(&self, value: Value) -> Held {
        match (self.values.get(&value), self.ssa.range(value).single()) {
            (Some(held), None) => held.clone(),
            (_, known) => Held::Number(Number::constant(known.expect("a value is defined before it is read"))),
        }
    }

    pub(super) fn number(&mut self, value: Value) -> Number {
        match self.held(value) {
            Held::Number(number) => number,
            Held::Truth(mask) => Number::of_limbs([self.plan.select(mask, [Term::constant(1.0), Term::ZERO])]),
        }
    }

    pub(super) fn truth(&mut self, value: Value) -> Register {
        match self.held(value) {
            Held::Truth(mask) => mask,
            Held::Number(number) => match number.limb(0).known() {
                Some(0.0) => NONE,
                Some(_) => ALL,
                None => self.compare(Op::Less, &Number::constant(&0.into()), &number),
            },
        }
    }
}

impl super::plan::Plan {
    /// Roughly `root * root - square`, with the right sign.
    fn excess_of_square(&mut self, root: &Number, square: &Number) -> Term {
        let mut limbs = Limbs::from_slice(&[Term::ZERO]);
        self.add_product(&mut limbs, root, root, square.limbs.len());
        let difference = self.combine(&Number::of_limbs(limbs), square, true);
        self.approximate(&difference)
    }
}

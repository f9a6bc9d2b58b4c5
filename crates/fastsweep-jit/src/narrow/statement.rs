//! Straight-line statements, and calls, which are all inlined.

use fastsweep_sol::ir::{BytesOp, FunctionId, Op, Operand, Stmt, Var, Word};
use fastsweep_sol::with_stack;
use num_traits::Zero;
use smallvec::SmallVec;

use super::arithmetic::reads_signed;
use super::helpers::MAX_TABLE_ROWS;
use super::limbs::ONES;
use super::numbers::Num;
use super::range::Width;
use super::{Compiler, Dead, Frame};
use crate::Slots;
use crate::gas::Usage;
use crate::general::{MAX_STACK_WORDS, Machine};
use crate::profile::Context;

/// A function that costs less than this is not worth a table.
const LEAST_TABULATED_COST: u32 = 20;

impl<'a> Compiler<'a> {
    /// The width to allow a variable, if it was ever assigned in this context.
    pub(super) fn expected(&self, var: Var) -> Option<Width> {
        Width::allowing(self.frame.context.vars[var.0 as usize])
    }

    pub(super) fn get(&mut self, operand: Operand) -> Num {
        match operand {
            Operand::Var(var) => self.path.vars[var.0 as usize].expect("a variable is written before it is read"),
            Operand::Const(word) => self.numbers.word(word),
        }
    }

    pub(super) fn get_as(&mut self, operand: Operand, signed: Option<bool>) -> Num {
        let (mut num, Some(signed)) = (self.get(operand), signed) else { return self.get(operand) };
        // Read as unsigned, a number that may be negative would take four limbs.
        if let Operand::Var(var) = operand
            && let Some(expected) = self.expected(var).filter(|expected| !expected.signed)
            && !signed
            && self.range(num).is_signed()
        {
            num = self.confine(num, expected);
        }
        self.view(num, signed)
    }

    fn operands(&mut self, op: Op, args: &[Operand]) -> SmallVec<[Num; 3]> {
        args.iter().enumerate().map(|(position, &arg)| self.get_as(arg, reads_signed(op, position))).collect()
    }

    /// Assigns, with a guard if that saves a limb.
    pub(super) fn set(&mut self, var: Var, mut num: Num) {
        if let Some(expected) = self.expected(var).filter(|expected| expected.limbs() < self.range(num).limbs())
            && self.numbers.known(num).is_none()
        {
            num = self.confine_word(num, expected);
        }
        self.path.vars[var.0 as usize] = Some(num);
    }

    pub(super) fn body(&mut self, body: &'a [Stmt]) -> Result<(), Dead> {
        with_stack(|| {
            let mut rest = body;
            while let Some(stmt) = rest.first() {
                if self.is_too_large() {
                    return Err(Dead);
                }
                let fused = rest.get(1).is_some_and(|next| self.fuse(stmt, next));
                if !fused {
                    self.statement(stmt)?;
                }
                rest = &rest[1 + usize::from(fused)..];
            }
            Ok(())
        })
    }

    /// Compiles `x * c / d` as one multiplication, if `c` and `d` are known and the product cannot overflow.
    fn fuse(&mut self, first: &Stmt, second: &Stmt) -> bool {
        let Stmt::Compute { dst: product, op: Op::Mul(check), args: factors, .. } = first else { return false };
        let Stmt::Compute { dst, op: Op::Div { int, .. }, args, .. } = second else { return false };
        if args[0] != Operand::Var(*product) || args[1] == args[0] {
            return false;
        }
        let [a, b, divisor] = [factors[0], factors[1], args[1]].map(|operand| self.get_as(operand, Some(int.signed)));
        if self.numbers.known(a).and(self.numbers.known(b)).is_some() {
            return false;
        }
        let (variable, factor) = if self.numbers.known(a).is_some() { (b, a) } else { (a, b) };
        let fits = |int| self.product_range(a, b).fits(Width::from(int));
        let applies = fits(*int)
            && check.is_none_or(fits)
            && self.numbers.known(divisor).is_some_and(|divisor| !divisor.is_zero());
        let Some(factor) = self.numbers.known(factor).filter(|_| applies).cloned() else { return false };
        let quotient = self.divide_scaled(variable, &factor, divisor, None).expect("the divisor is known");
        // The product is a temporary that only the division reads.
        let quotient = self.confine(quotient, (*int).into());
        self.set(*dst, quotient);
        true
    }

    pub(super) fn statement(&mut self, stmt: &'a Stmt) -> Result<(), Dead> {
        let context = self.frame.context;
        let result = match *stmt {
            // These cannot be undone by a select. The profile never saw them in such an arm.
            Stmt::Alloc { .. }
            | Stmt::Bytes {
                op: BytesOp::Get(_) | BytesOp::Put(_) | BytesOp::Copy | BytesOp::CopyData | BytesOp::Keccak,
                ..
            } if self.enabled != ONES => return Err(Dead),
            Stmt::Compute { dst, op, ref args, .. } => {
                let args = self.operands(op, args);
                self.numbers.earlier_result(op, &args).unwrap_or_else(|| {
                    let result = self.compute(op, &args, self.expected(dst));
                    self.numbers.remember(op, args, result)
                })
            }
            Stmt::Input { index, .. } => self.input(index)?,
            Stmt::LoadImmutable { index, .. } => self.numbers.word(self.immutables[index]),
            Stmt::LoadSlot { index, probe, .. } => {
                let index = self.get(index);
                self.load_slot(index, context.counts(probe))?
            }
            Stmt::Alloc { bytes, ref contents, .. } => {
                let bytes = self.get(bytes);
                self.allocate(bytes, contents)
            }
            Stmt::Load { class, base, index, .. } => {
                let [base, index] = [base, index].map(|operand| self.get(operand));
                self.load(class, base, index)
            }
            Stmt::Bytes { op, ref args, .. } => {
                let args: Vec<_> = args.iter().map(|&arg| self.get(arg)).collect();
                if op == BytesOp::DataByte { self.data_byte(args[0]) } else { self.apply_to_bytes(op, &args) }
            }
            _ => return self.effect(stmt),
        };
        self.set(stmt.written_vars()[0], result);
        Ok(())
    }

    fn effect(&mut self, stmt: &'a Stmt) -> Result<(), Dead> {
        let context = self.frame.context;
        match *stmt {
            Stmt::Gas(Operand::Const(amount)) => {
                self.charge(Usage { compute: amount.saturating_to(), ..Usage::default() })
            }
            Stmt::Gas(amount) => {
                let amount = self.get(amount);
                self.charge_gas(amount);
            }
            Stmt::Count { probe, count, .. } => {
                let count = self.get(count);
                let times = self.limb(count);
                self.take_edge(probe, times);
            }
            Stmt::Grow(bytes) => {
                let bytes = self.get(bytes);
                self.charge_memory(bytes);
            }
            Stmt::StoreSlot { index, value, probe } => {
                let [index, value] = [index, value].map(|operand| self.get(operand));
                self.store_slot(index, value, context.counts(probe))?;
            }
            Stmt::Store { class, base, index, value } => {
                let [base, index, value] = [base, index, value].map(|operand| self.get(operand));
                self.store(class, base, index, value);
            }
            Stmt::Call { function, ref args, ref results, probe, .. } => {
                let callee = &self.profile.contexts[context.counts(probe).callee.ok_or(Dead)? as usize];
                let mut args: Vec<_> = args.iter().map(|&arg| self.get(arg)).collect();
                let values = match self.look_up(function, callee, &mut args) {
                    Some(values) => values,
                    None => self.inline(callee, &args)?,
                };
                results.iter().zip(values).for_each(|(&var, num)| self.set(var, num));
            }
            Stmt::If { condition, ref yes, ref no, probe, .. } => {
                let condition = self.get(condition);
                self.branch(condition, [yes, no], probe)?;
            }
            Stmt::Loop { ref body, ref carried, probe, .. } => {
                return Err(self.repeat(body, carried, probe));
            }
            Stmt::Block { label, ref body } => self.block(label, body)?,
            Stmt::Break(label) => return Err(self.leave(label)),
            _ => return Err(Dead),
        }
        Ok(())
    }

    /// Compiles a function's body in place, and returns its results.
    pub(super) fn inline(&mut self, context: &'a Context, args: &[Num]) -> Result<Vec<Num>, Dead> {
        let function = self.program.function(context.function);
        let stack_words = self.frame.stack_words + function.stack_words;
        let depth = self.chain.iter().filter(|&&open| std::ptr::eq(open, context)).count() as u32;
        if stack_words > MAX_STACK_WORDS || depth >= context.most_depth {
            return Err(Dead);
        }
        self.chain.push(context);
        let caller = std::mem::replace(&mut self.frame, Frame { context, stack_words, blocks: Vec::new() });
        let caller_vars = std::mem::replace(&mut self.path.vars, vec![None; function.vars as usize]);
        (0..).zip(args).for_each(|(param, &arg)| self.set(Var(param), arg));
        let results =
            self.body(&function.body).map(|()| function.result_vars().map(|var| self.get(var.into())).collect());
        (self.frame, self.path.vars) = (caller, caller_vars);
        self.chain.pop();
        results
    }

    /// Replaces a pure call by a table, if just one argument varies and it has few values: `power(DECAY, steps)`.
    fn look_up(&mut self, id: FunctionId, context: &'a Context, args: &mut [Num]) -> Option<Vec<Num>> {
        if self.pricer.is_some() {
            return None;
        }
        let mut varying = (0..args.len()).filter(|&position| self.numbers.known(args[position]).is_none());
        let (Some(position), None) = (varying.next(), varying.next()) else { return None };
        let seen = context.vars[position];
        let likely = Width { bits: u32::from(seen.bits?) + 1, signed: seen.negative };
        let rows = |width: Width| 1_u64.checked_shl(width.bits + u32::from(width.signed)).unwrap_or(u64::MAX);
        let is_small = rows(self.range(args[position]).width()) <= MAX_TABLE_ROWS;
        let weight = self.weigh(&self.program.function(id).body, context);
        if !weight.is_pure || weight.cost < LEAST_TABULATED_COST || !(is_small || rows(likely) <= MAX_TABLE_ROWS) {
            return None;
        }
        let mut words: Vec<_> = args.iter().map(|&arg| self.numbers.known_word(arg).unwrap_or_default()).collect();
        let (program, immutables, stack_words) = (self.program, self.immutables, self.frame.stack_words);
        let row = |key| {
            words[position] = key;
            let mut slots = Slots::default();
            let mut machine = Machine::new(program, immutables, &mut slots, &mut []);
            machine.stack_words = stack_words;
            let mut results = machine.run(id, &words, None).ok().filter(|_| !machine.usage.is_exhausted())?;
            results.push(Word::from(machine.usage.compute));
            Some(results)
        };
        if !is_small {
            args[position] = self.confine_word(args[position], Width { bits: likely.bits.max(5), ..likely });
        }
        let mut columns = self.tabulate(args[position], row)?;
        let gas = columns.pop().expect("the last column is the gas");
        self.charge_gas(gas);
        Some(columns)
    }
}

//! Each statement of the IR, and the variables of the function being inlined.

use fastsweep_sol::ir::{Operand, Probe, Stmt, Var};
use fastsweep_sol::{FileId, Span, with_stack};

use super::Specialiser;
use super::builder::{ABANDON, Departure, Flow};
use super::control::Branch;
use super::loops::Loop;
use super::masks::{WHOLE_WORD, cannot_fail};
use crate::profile::{Context, Counts, Seen};
use crate::ssa::{Exit, Inst, Op, Value, Width};

impl<'a> Specialiser<'a> {
    pub(super) fn context(&self) -> &Context {
        &self.profile.contexts[self.frame.context as usize]
    }

    pub(super) fn counts(&self, probe: Probe) -> Counts {
        self.context().counts(probe)
    }

    /// The variables that hold a study's numbers are not in the profile.
    pub(super) fn seen(&self, var: Var) -> Seen {
        self.context().vars.get(var.0 as usize).copied().unwrap_or_default()
    }

    pub(super) fn was_seen_to_revert(&self, var: Var) -> bool {
        self.context().reverting.contains(&var)
    }

    /// The width to allow a variable, if it was ever assigned in this context.
    pub(super) fn expected(&self, var: Var) -> Option<Width> {
        self.builder.target.allowing(self.seen(var))
    }

    pub(super) fn variable(&self, var: Var) -> Value {
        self.path.vars[var.0 as usize].expect("a variable is written before it is read")
    }

    /// An operand, narrowed to what the profile expects if that has not happened yet.
    pub(super) fn get(&mut self, operand: Operand) -> Flow<Value> {
        let var = match operand {
            Operand::Const(word) => return Ok(self.builder.word(word)),
            Operand::Var(var) => var,
        };
        let value = self.narrow(var, self.variable(var))?;
        self.path.vars[var.0 as usize] = Some(value);
        Ok(value)
    }

    fn bits_read(&self, var: Var) -> u32 {
        self.survey.bits_read[self.context().function.0 as usize][var.0 as usize]
    }

    /// Drops the bits of a variable's value that nothing reads, or else guards the width that the profile expects.
    fn narrow(&mut self, var: Var, value: Value) -> Flow<Value> {
        let read = Width::unsigned(self.bits_read(var).max(1));
        if read.bits == WHOLE_WORD {
            return self.builder.narrow(value, self.expected(var));
        }
        let saves_a_part = self.builder.target.parts(read) < self.builder.parts(value);
        Ok(if saves_a_part { self.builder.wrap(value, read) } else { value })
    }

    fn get_all(&mut self, operands: &[Operand]) -> Flow<Vec<Value>> {
        operands.iter().map(|&operand| self.get(operand)).collect()
    }

    /// A product waits to be narrowed until it is read, because a division may take it as it is.
    pub(super) fn set(&mut self, var: Var, mut value: Value) -> Flow<()> {
        if self.builder.ssa[value].op != Op::Mul {
            value = self.narrow(var, value)?;
        }
        self.path.vars[var.0 as usize] = Some(value);
        Ok(())
    }

    /// What happens inside a base helper is shown where the user called it.
    fn locate(&mut self, span: Span) {
        if span.file == FileId::Strategy {
            self.builder.span = Some(span);
        }
    }

    pub(super) fn body(&mut self, body: &'a [Stmt]) -> Flow<()> {
        with_stack(|| {
            body.iter().try_for_each(|stmt| if self.is_too_large() { Err(ABANDON) } else { self.statement(stmt) })
        })
    }

    pub(super) fn statement(&mut self, stmt: &'a Stmt) -> Flow<()> {
        let result = match *stmt {
            Stmt::Compute { dst, op, .. } if self.bits_read(dst) == 0 && cannot_fail(op) => return Ok(()),
            Stmt::Compute { dst, op, ref args, span } => {
                self.locate(span);
                self.note_assignment(dst);
                self.compute(dst, op, args)?
            }
            Stmt::Input { index, .. } => self.input(index)?,
            Stmt::LoadImmutable { index, .. } => self.immutable(index),
            Stmt::LoadSlot { index, probe, .. } => {
                let index = self.get(index)?;
                self.load_slot(index, probe)?
            }
            Stmt::Alloc { bytes, ref contents, .. } => {
                let bytes = self.get(bytes)?;
                self.allocate(bytes, contents)?
            }
            Stmt::Load { class, base, index, .. } => {
                let (base, index) = (self.get(base)?, self.get(index)?);
                self.load(class, base, index)?
            }
            Stmt::Bytes { op, ref args, .. } => {
                let args = self.get_all(args)?;
                self.apply_to_bytes(op, &args)?
            }
            _ => return self.effect(stmt),
        };
        self.set(stmt.written_vars()[0], result)
    }

    fn effect(&mut self, stmt: &'a Stmt) -> Flow<()> {
        match *stmt {
            Stmt::Gas(_) if self.is_priced() => Ok(()),
            Stmt::Gas(amount) => {
                let amount = self.get(amount)?;
                self.charge_gas(amount)
            }
            Stmt::Grow(bytes) => {
                let bytes = self.get(bytes)?;
                self.charge_memory(bytes).map(drop)
            }
            Stmt::Count { .. } if !self.is_priced() => Ok(()),
            Stmt::Count { probe, count, .. } => {
                let count = self.get(count)?;
                self.take_edge_times(probe, count)
            }
            Stmt::StoreSlot { index, value, probe } => {
                let (index, value) = (self.get(index)?, self.get(value)?);
                self.store_slot(index, value, probe)
            }
            Stmt::Watch { index, value } => {
                let value = self.get(value)?;
                let value = self.builder.operand(value);
                self.builder.push(Inst::Watch { index, value });
                Ok(())
            }
            Stmt::Store { class, base, index, value } => {
                let operands = self.get_all(&[base, index, value])?;
                self.store(class, operands[0], operands[1], operands[2])
            }
            Stmt::Call { ref args, ref results, probe, span, .. } => {
                self.locate(span);
                let callee = self.counts(probe).callee.ok_or(ABANDON)?;
                let args = self.get_all(args)?;
                let values = self.call(callee, &args)?;
                self.locate(span);
                results.iter().zip(values).try_for_each(|(&var, value)| self.set(var, value))
            }
            Stmt::If { condition, ref yes, ref no, probe, written } => {
                written.into_iter().for_each(|span| self.locate(span));
                let condition = self.get(condition)?;
                self.branch(Branch { condition, arms: [yes, no], probe })
            }
            Stmt::Loop { ref body, ref carried, probe, span } => {
                self.locate(span);
                Err(self.repeat(Loop { body, carried, probe }))
            }
            Stmt::Block { label, ref body } => self.block(label, body),
            Stmt::Break(label) => Err(Departure::Break(label)),
            Stmt::Revert { span, .. } => {
                self.locate(span);
                Err(Departure::Exit(Exit::Revert(self.builder.new_failure())))
            }
            _ => Err(ABANDON),
        }
    }
}

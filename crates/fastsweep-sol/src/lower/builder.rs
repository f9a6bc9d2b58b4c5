//! Emits statements, folds constants and keeps the gas bound.

use super::{Lowerer, gas};
use crate::Span;
use crate::diagnostic::Result;
use crate::ir::{FunctionId, Label, Op, Operand, Probe, Stmt, Var, Word, drop_tail_breaks};

/// Statements being collected.
#[derive(Default)]
pub(super) struct Sequence {
    pub stmts: Vec<Stmt>,
    /// The `Gas` statement that covers the current straight run.
    meter: Option<usize>,
}

impl Sequence {
    /// The constant gas of everything in here, each branch and loop body counted once.
    pub fn gas(&self) -> u64 {
        self.total(|stmt| if let Stmt::Gas(amount) = stmt { amount.constant() } else { None })
    }

    /// Likewise, the bytes of memory that only the EVM allocates.
    pub fn growth(&self) -> u64 {
        self.total(|stmt| if let Stmt::Grow(bytes) = stmt { bytes.constant() } else { None })
    }

    fn total(&self, amount: impl Fn(&Stmt) -> Option<Word>) -> u64 {
        let mut total = Word::ZERO;
        Stmt::walk(&self.stmts, &mut |stmt| total = total.saturating_add(amount(stmt).unwrap_or_default()));
        total.saturating_to()
    }

    pub fn does_nothing(&self) -> bool {
        self.stmts.iter().all(|stmt| matches!(stmt, Stmt::Gas(Operand::Const(_)) | Stmt::Grow(Operand::Const(_))))
    }
}

/// The function being built.
#[derive(Default)]
pub(super) struct Builder {
    pub sequence: Sequence,
    pub vars: u32,
    pub probes: u32,
    pub labels: u32,
    pub most_locals: usize,
}

impl Lowerer<'_> {
    pub(super) fn new_var(&mut self) -> Var {
        self.code.vars += 1;
        Var(self.code.vars - 1)
    }

    pub(super) fn new_probe(&mut self) -> Probe {
        self.code.probes += 1;
        Probe(self.code.probes - 1)
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.code.labels += 1;
        Label(self.code.labels - 1)
    }

    pub(super) fn emit(&mut self, stmt: Stmt) {
        if matches!(stmt, Stmt::If { .. } | Stmt::Block { .. } | Stmt::Loop { .. }) {
            self.code.sequence.meter = None;
        }
        self.work += 1;
        self.code.sequence.stmts.push(stmt);
    }

    /// Emits a statement that writes a new variable.
    pub(super) fn emit_value(&mut self, stmt: impl FnOnce(Var) -> Stmt) -> Operand {
        let dst = self.new_var();
        self.emit(stmt(dst));
        dst.into()
    }

    pub(super) fn charge(&mut self, amount: u64) {
        let Sequence { stmts, meter } = &mut self.code.sequence;
        match meter.map(|index| &mut stmts[index]) {
            Some(Stmt::Gas(Operand::Const(total))) => *total += Word::from(amount),
            _ => {
                *meter = Some(stmts.len());
                stmts.push(Stmt::Gas(amount.into()));
            }
        }
    }

    /// Charges `each` gas `count` times. The count is far below 2^128.
    pub(super) fn charge_each(&mut self, count: Operand, each: u64, span: Span) {
        match self.uncharged(Op::Mul(None), &[count, each.into()], span) {
            Operand::Const(amount) => self.charge(amount.saturating_to()),
            amount => self.emit(Stmt::Gas(amount)),
        }
    }

    pub(super) fn compute(&mut self, op: Op, args: &[Operand], span: Span) -> Operand {
        self.charge(gas::of_op(op) + args.iter().map(|&arg| gas::of_operand(arg)).sum::<u64>());
        self.uncharged(op, args, span)
    }

    /// An operation of this compiler's own, which has no counterpart on the EVM.
    pub(super) fn uncharged(&mut self, op: Op, args: &[Operand], span: Span) -> Operand {
        match op.fold(args) {
            Some(Ok(word)) => Operand::Const(word),
            _ => self.emit_value(|dst| Stmt::Compute { dst, op, args: args.into(), span }),
        }
    }

    pub(super) fn offset(&mut self, base: Operand, by: impl Into<Operand>, span: Span) -> Operand {
        self.uncharged(Op::Add(None), &[base, by.into()], span)
    }

    pub(super) fn assign(&mut self, dst: Var, value: Operand, span: Span) {
        self.charge(gas::of_op(Op::Copy) + gas::of_operand(value));
        self.emit(Stmt::Compute { dst, op: Op::Copy, args: [value][..].into(), span });
        self.report_assignment(dst);
    }

    /// A new variable that starts with `value`.
    pub(super) fn variable(&mut self, value: Operand, span: Span) -> Var {
        let var = self.new_var();
        self.assign(var, value, span);
        var
    }

    /// Collects what `work` emits, apart from the current statements.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Sequence, T)> {
        let mut sequence = Sequence::default();
        let value = self.append_to(&mut sequence, work)?;
        Ok((sequence, value))
    }

    pub(super) fn append_to<T>(&mut self, sequence: &mut Sequence, work: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.code.sequence, sequence);
        let result = work(self);
        std::mem::swap(&mut self.code.sequence, sequence);
        result
    }

    pub(super) fn splice(&mut self, sequence: Sequence) {
        self.code.sequence.meter = None;
        self.code.sequence.stmts.extend(sequence.stmts);
    }

    pub(super) fn branch(&mut self, condition: Operand, yes: Sequence, no: Sequence, written: Option<Span>) {
        self.charge(gas::BRANCH);
        match condition.constant() {
            Some(known) => self.splice(if known.is_zero() { no } else { yes }),
            None => {
                let (probe, written) = (self.new_probe(), written.filter(|_| self.context.shows_branches));
                self.emit(Stmt::If { condition, yes: yes.stmts, no: no.stmts, probe, written });
            }
        }
    }

    /// Runs what `work` emits only if `condition` holds.
    pub(super) fn when(&mut self, condition: Operand, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (yes, ()) = self.nested(work)?;
        self.branch(condition, yes, Sequence::default(), None);
        Ok(())
    }

    /// Runs what `work` emits only if `condition` fails.
    pub(super) fn unless(&mut self, condition: Operand, written: Option<Span>, work: impl FnOnce(&mut Self)) {
        let mut no = Sequence::default();
        self.append_to(&mut no, work);
        self.branch(condition, Sequence::default(), no, written);
    }

    pub(super) fn revert(&mut self, cause: String, span: Span) {
        self.charge(gas::REVERT + gas::COPY_PER_BYTE * cause.len() as u64);
        self.emit(Stmt::Revert { cause, span });
    }

    /// Reverts unless `value` is below `limit`.
    pub(super) fn check_below(&mut self, value: Operand, limit: Operand, cause: &str, span: Span) {
        let below = self.compute(Op::Less { signed: false }, &[value, limit], span);
        self.unless(below, None, |this| this.revert(cause.to_owned(), span));
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.charge(gas::JUMP);
        self.emit(Stmt::Break(label));
    }

    /// Emits what `work` emits, in a block that a jump to `label` leaves.
    pub(super) fn block(&mut self, label: Label, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (mut body, ()) = self.nested(work)?;
        drop_tail_breaks(&mut body.stmts, label);
        let mut used = false;
        Stmt::walk(&body.stmts, &mut |stmt| used |= matches!(stmt, Stmt::Break(target) if *target == label));
        match used {
            true => self.emit(Stmt::Block { label, body: body.stmts }),
            false => self.splice(body),
        }
        Ok(())
    }

    /// Repeats what `work` emits until it jumps to the label that it is given.
    pub(super) fn repeat(&mut self, span: Span, work: impl FnOnce(&mut Self, Label) -> Result<()>) -> Result<()> {
        let (label, first_inner) = (self.new_label(), Var(self.code.vars));
        let (body, ()) = self.nested(|this| {
            this.charge(gas::JUMP);
            work(this, label)
        })?;
        let mut carried = Vec::new();
        Stmt::walk(&body.stmts, &mut |stmt| {
            carried.extend(stmt.written_vars().iter().filter(|&&var| var < first_inner))
        });
        carried.sort_unstable();
        carried.dedup();
        let probe = self.new_probe();
        self.emit(Stmt::Block { label, body: vec![Stmt::Loop { body: body.stmts, carried, probe, span }] });
        Ok(())
    }

    /// Repeats what `work` emits for each index below `count`.
    pub(super) fn count_to(
        &mut self,
        count: Operand,
        span: Span,
        work: impl FnOnce(&mut Self, Operand) -> Result<()>,
    ) -> Result<()> {
        let index = self.variable(0.into(), span);
        self.repeat(span, |this, exit| {
            let more = this.compute(Op::Less { signed: false }, &[index.into(), count], span);
            this.unless(more, None, |this| this.jump(exit));
            work(this, index.into())?;
            let next = this.offset(index.into(), 1, span);
            this.assign(index, next, span);
            Ok(())
        })
    }

    pub(super) fn emit_call(&mut self, function: FunctionId, args: Vec<Operand>, results: Vec<Var>, span: Span) {
        let moves = args.iter().map(|&arg| gas::of_operand(arg) + gas::MOVE).sum::<u64>();
        self.charge(gas::CALL + moves + gas::MOVE * results.len() as u64);
        let probe = self.new_probe();
        self.emit(Stmt::Call { function, args, results, probe, span });
    }
}

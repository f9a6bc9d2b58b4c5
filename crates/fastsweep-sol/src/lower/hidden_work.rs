//! Work whose gas depends on data, though the source shows no branch: `**`, copies and hashes.
//!
//! A call's gas is priced by the edges that it takes. These statements compute nothing, and only give that work edges.

use super::Lowerer;
use super::builder::Sequence;
use crate::Span;
use crate::ir::{CELL, Int, Op, Operand, Stmt, Word};

/// solc raises a base below the first number to an exponent below the second with one instruction.
const SMALL_POWERS: [(u64, u64); 2] = [(11, 78), (307, 32)];

impl Lowerer<'_> {
    /// Counts work of which each unit has the same price. A constant amount is part of the price of the edge it is on.
    pub(super) fn count(&mut self, count: Operand) {
        if count.constant().is_none() {
            let probe = self.new_probe();
            self.emit(Stmt::Count { probe, count, root: None });
        }
    }

    /// Counts the cells that hold this many bytes.
    pub(super) fn count_cells(&mut self, bytes: Operand, span: Span) {
        let cells = self.whole_units(bytes, CELL, span);
        self.count(cells);
    }

    /// Divides by a power of two, and rounds up.
    pub(super) fn whole_units(&mut self, amount: Operand, unit: u64, span: Span) -> Operand {
        let rounded = self.offset(amount, unit - 1, span);
        self.uncharged(Op::Shr { signed: false }, &[rounded, u64::from(unit.ilog2()).into()], span)
    }

    /// The `EXP` instruction charges for each byte of its exponent.
    pub(super) fn count_exp_instruction(&mut self, exponent: Operand, span: Span) {
        let bits = self.uncharged(Op::BitLength, &[exponent], span);
        let bytes = self.whole_units(bits, 8, span);
        self.count(bytes);
    }

    /// Follows the cases of solc's `checked_exp_unsigned` and `checked_exp_signed`.
    pub(super) fn count_checked_power(&mut self, int: Int, [base, exponent]: [Operand; 2], span: Span) {
        let is_trivial = self.is_below(exponent, if int.signed { 2 } else { 1 }, span);
        self.count_case(exponent, 0, span);
        self.count_unless(is_trivial, |this| match int.signed {
            true => this.count_signed_power(base, exponent, span),
            false => this.count_unsigned_power(base, exponent, span),
        });
    }

    fn count_unsigned_power(&mut self, base: Operand, exponent: Operand, span: Span) {
        let mut needs_no_loop = self.is_below(base, 3, span);
        for (bases, exponents) in SMALL_POWERS {
            let small_base = self.is_below(base, bases, span);
            let small_exponent = self.is_below(exponent, exponents, span);
            let both = self.uncharged(Op::And, &[small_base, small_exponent], span);
            needs_no_loop = self.uncharged(Op::Or, &[needs_no_loop, both], span);
        }
        (0..3).for_each(|special| self.count_case(base, special, span));
        self.count_unless(needs_no_loop, |this| this.count_squarings(exponent, span));
    }

    fn count_signed_power(&mut self, base: Operand, exponent: Operand, span: Span) {
        let is_zero = self.uncharged(Op::Equal, &[base, 0.into()], span);
        self.count_unless(is_zero, |this| {
            let is_positive = this.uncharged(Op::Less { signed: true }, &[0.into(), base], span);
            this.count(is_positive);
            let is_odd = this.uncharged(Op::And, &[exponent, 1.into()], span);
            this.count(is_odd);
            this.count_squarings(exponent, span);
        });
    }

    /// The loop squares for each bit of the exponent, and multiplies for each that is set.
    fn count_squarings(&mut self, exponent: Operand, span: Span) {
        let bits = self.uncharged(Op::BitLength, &[exponent], span);
        self.count(bits);
        let ones = self.ones_in(exponent, span);
        self.count(ones);
    }

    /// How many bits are set: adds neighbouring fields until each has 16 bits, then sums those by a multiplication.
    fn ones_in(&mut self, word: Operand, span: Span) -> Operand {
        let shift_right = Op::Shr { signed: false };
        let mut fields = word;
        for width in [1, 2, 4, 8_u64] {
            let every_other = Operand::Const(Word::MAX / Word::from((1_u64 << width) + 1));
            let shifted = self.uncharged(shift_right, &[fields, width.into()], span);
            let [low, high] = [fields, shifted].map(|half| self.uncharged(Op::And, &[half, every_other], span));
            fields = self.offset(low, high, span);
        }
        let one_in_each = Operand::Const(Word::MAX / Word::from(u16::MAX));
        let sums = self.uncharged(Op::Mul(None), &[fields, one_in_each], span);
        self.uncharged(shift_right, &[sums, 240.into()], span)
    }

    pub(super) fn is_below(&mut self, value: Operand, limit: u64, span: Span) -> Operand {
        self.uncharged(Op::Less { signed: false }, &[value, limit.into()], span)
    }

    fn count_case(&mut self, value: Operand, case: u64, span: Span) {
        let applies = self.uncharged(Op::Equal, &[value, case.into()], span);
        self.count(applies);
    }

    /// Counts the condition, and where it fails what `work` counts.
    fn count_unless(&mut self, condition: Operand, work: impl FnOnce(&mut Self)) {
        match condition.constant() {
            Some(holds) if holds.is_zero() => work(self),
            Some(_) => {}
            None => {
                let mut no = Sequence::default();
                self.append_to(&mut no, work);
                let probe = self.new_probe();
                self.emit(Stmt::If { condition, yes: Vec::new(), no: no.stmts, probe, written: None });
            }
        }
    }
}

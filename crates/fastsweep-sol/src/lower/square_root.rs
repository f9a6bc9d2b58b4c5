//! A shortcut through the Babylonian square root, which the base contract and many entrants write the same way:
//!
//! ```solidity
//! while (estimate < root) { root = estimate; estimate = (x / estimate + estimate) / 2; }
//! ```
//!
//! From any estimate that is above the true root it ends at that root, after some 60 divisions.

use solang_parser::pt::{Expression, Statement};

use super::Lowerer;
use crate::Span;
use crate::diagnostic::Result;
use crate::ir::{Int, Op, Operand, Stmt, Var};
use crate::types::Type;

/// The estimate halves until it is near the root. From there the error squares, which takes fewer rounds than this.
const CLOSING_ROUNDS: u64 = 10;
/// Leaves room to multiply the first estimate by a logarithm.
const MOST_START_BITS: u16 = 240;

struct Babylonian {
    x: Var,
    root: Var,
    estimate: Var,
}

impl Lowerer<'_> {
    /// If this loop is the Babylonian one, emits code that leaves it nothing to do in all ordinary cases.
    pub(super) fn shortcut_square_root(
        &mut self,
        test: &Expression,
        body: &Statement,
        round_gas: u64,
        span: Span,
    ) -> Result<()> {
        let Some(Babylonian { x, root, estimate }) = self.babylonian(test, body) else { return Ok(()) };
        let op = |this: &mut Self, op, args: &[Operand]| this.uncharged(op, args, span);
        let less = Op::Less { signed: false };
        let (x, start) = (Operand::from(x), Operand::from(estimate));

        let exact = op(self, Op::Sqrt, &[x]);
        let runs = op(self, less, &[start, root.into()]);
        let never_divides_by_zero = op(self, less, &[0.into(), exact]);
        let never_overflows = op(self, less, &[start, Operand::Const(Int::unsigned(MOST_START_BITS).highest())]);
        let from_above = op(self, less, &[exact, start]);
        let applies = [never_divides_by_zero, never_overflows, from_above]
            .into_iter()
            .fold(runs, |all, one| op(self, Op::And, &[all, one]));
        self.when(applies, |this| {
            let (start_bits, exact_bits) = (op(this, Op::BitLength, &[start]), op(this, Op::BitLength, &[exact]));
            let longest = this.offset(start_bits, CLOSING_ROUNDS, span);
            let rounds = op(this, Op::Sub(Some(Int::U256)), &[longest, exact_bits]);
            this.charge_each(rounds, round_gas, span);

            // The last estimate is one above the root just when x + 1 is a square.
            let two_more = this.offset(exact, 2, span);
            let below_square = op(this, Op::Mul(None), &[exact, two_more]);
            let overshoots = op(this, Op::Equal, &[x, below_square]);
            let last = this.offset(exact, overshoots, span);

            let room = op(this, Op::Sub(None), &[below_square, x]);
            let gap = this.offset(room, 1, span);
            let count = this.most_rounds([start, exact, exact_bits, gap], span);
            let probe = this.new_probe();
            this.emit(Stmt::Count { probe, count, root: Some([x, start]) });

            this.assign(root, exact, span);
            this.assign(estimate, last, span);
            Ok(())
        })
    }

    /// A bound on the loop's rounds that is usually exact, and otherwise one too high.
    ///
    /// Without rounding, estimate `k` is `s * coth(2^k * acoth(start / s))` for the real root `s`, and rounding only
    /// lowers it. So it is the whole root `e`, and round `k + 1` is the last, if that is below `e + 1`. For that it is
    /// enough that `2^(k + 1) * e >= start * ln(4 * (e + 1)^2 / gap)`, where `gap` is `(e + 1)^2` less the square.
    fn most_rounds(&mut self, [start, exact, exact_bits, gap]: [Operand; 4], span: Span) -> Operand {
        let mut op = |op, args: &[Operand]| self.uncharged(op, args, span);
        let subtract = Op::Sub(Some(Int::U256));
        let twice = op(Op::Add(None), &[exact_bits, exact_bits]);
        let numerator_bits = op(Op::Add(None), &[twice, 3.into()]);
        let gap_bits = op(Op::BitLength, &[gap]);
        let quotient_bits = op(subtract, &[numerator_bits, gap_bits]);
        // ln 2 is below 45 / 2^6.
        let logarithm = op(Op::Mul(None), &[quotient_bits, 45.into()]);
        let target = op(Op::Mul(None), &[start, logarithm]);

        let target_bits = op(Op::BitLength, &[target]);
        let doublings = op(subtract, &[target_bits, exact_bits]);
        let leading = op(Op::Shr { signed: false }, &[target, doublings]);
        let suffices = op(Op::Less { signed: false }, &[leading, exact]);
        let at_most = op(subtract, &[doublings, (6 - 1).into()]);
        op(subtract, &[at_most, suffices])
    }

    fn babylonian(&self, test: &Expression, body: &Statement) -> Option<Babylonian> {
        use Expression as E;
        let local = |expression: &Expression| match expression.strip_parentheses() {
            E::Variable(name) => {
                let local = self.context.locals.iter().rev().find(|local| local.name == name.name)?;
                (local.ty == Some(Type::UINT)).then_some(local.var)
            }
            _ => None,
        };
        let is_literal =
            |expression: &E, digit| matches!(expression, E::NumberLiteral(_, n, e, None) if n == digit && e.is_empty());

        let (E::Less(_, estimate, root) | E::More(_, root, estimate)) = test.strip_parentheses() else { return None };
        let (estimate, root) = (local(estimate)?, local(root)?);
        let Statement::Block { statements, .. } = body else { return None };
        let [Statement::Expression(_, E::Assign(_, kept, last)), Statement::Expression(_, E::Assign(_, updated, next))] =
            &statements[..]
        else {
            return None;
        };
        let sum = match next.strip_parentheses() {
            E::Divide(_, sum, two) if is_literal(two, "2") => sum,
            E::ShiftRight(_, sum, one) if is_literal(one, "1") => sum,
            _ => return None,
        };
        let E::Add(_, a, b) = sum.strip_parentheses() else { return None };
        let ((E::Divide(_, x, divisor), addend) | (addend, E::Divide(_, x, divisor))) =
            (a.strip_parentheses(), b.strip_parentheses())
        else {
            return None;
        };
        let x = local(x)?;
        let matches = local(kept) == Some(root)
            && [&**last, updated, divisor, addend].into_iter().all(|part| local(part) == Some(estimate));
        (matches && x != root && x != estimate && root != estimate).then_some(Babylonian { x, root, estimate })
    }
}

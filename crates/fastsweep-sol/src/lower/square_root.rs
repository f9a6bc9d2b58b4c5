//! A shortcut through the Babylonian square root, which the base contract and many entrants write the same way:
//!
//! ```solidity
//! while (estimate < root) { root = estimate; estimate = (x / estimate + estimate) / 2; }
//! ```
//!
//! From any estimate that is above the true root it ends at that root, after some 60 divisions.

use solang_parser::pt::{Expression, Statement};

use super::Lowerer;
use super::newton::Step;
use crate::Span;
use crate::diagnostic::Result;
use crate::ir::{Int, Op, Operand, Stmt, Var};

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
        let op = |this: &mut Self, op, args: &[Operand]| this.uncharged(op, args, span);
        let twice = self.offset(exact_bits, exact_bits, span);
        let numerator_bits = self.offset(twice, 3, span);
        let gap_bits = op(self, Op::BitLength, &[gap]);
        let quotient_bits = self.small_difference(numerator_bits, gap_bits, span);
        // ln 2 is below 45 / 2^6.
        let logarithm = op(self, Op::Mul(None), &[quotient_bits, 45.into()]);
        let target = op(self, Op::Mul(None), &[start, logarithm]);

        let target_bits = op(self, Op::BitLength, &[target]);
        let doublings = self.small_difference(target_bits, exact_bits, span);
        let leading = op(self, Op::Shr { signed: false }, &[target, doublings]);
        let suffices = op(self, Op::Less { signed: false }, &[leading, exact]);
        let spared = self.offset(suffices, 6 - 1, span);
        self.small_difference(doublings, spared, span)
    }

    /// Of two lengths, the first of which is not the smaller. A mask tells the compiler so, where a check could not be
    /// left out with its result.
    fn small_difference(&mut self, larger: Operand, smaller: Operand, span: Span) -> Operand {
        let difference = self.uncharged(Op::Sub(None), &[larger, smaller], span);
        self.uncharged(Op::And, &[difference, 511.into()], span)
    }

    fn babylonian(&self, test: &Expression, body: &Statement) -> Option<Babylonian> {
        use Expression as E;
        let (E::Less(_, estimate, root) | E::More(_, root, estimate)) = test.strip_parentheses() else { return None };
        let (estimate, root) = (self.unsigned_local(estimate)?, self.unsigned_local(root)?);
        let Statement::Block { statements, .. } = body else { return None };
        let [Statement::Expression(_, E::Assign(_, kept, last)), step] = &statements[..] else { return None };
        let Step { x, estimate: updated } = self.newton_step(step)?;
        let keeps_last = self.unsigned_local(kept) == Some(root) && self.unsigned_local(last) == Some(estimate);
        (keeps_last && updated == estimate && x != root && root != estimate).then_some(Babylonian { x, root, estimate })
    }
}

//! A shortcut through a fixed number of Newton's steps towards a square root, as the common libraries take them:
//!
//! ```solidity
//! for (uint256 i = 0; i < 7; i++) estimate = (estimate + x / estimate) >> 1;
//! ```
//!
//! From an estimate within a factor of two, the relative error is at most 1/4 after one step, and a step takes an error
//! of `e` to `e^2 / (2 + 2e)`. Rounding only lowers an estimate, and never below the whole root. So the steps end at the
//! whole root, unless `x` is so close below a square that the remaining error reaches it.

use solang_parser::pt::{CodeLocation, Expression, Statement};

use super::Lowerer;
use crate::diagnostic::Result;
use crate::ir::{Op, Operand, Var};
use crate::types::Type;
use crate::{Span, ast};

/// After five steps, six, and seven or more, the relative error is below 2 to the minus these.
const ERROR_BITS: [u64; 3] = [49, 100, 201];
const LEAST_STEPS: u64 = 5;
/// A counter of any type holds this.
const MOST_ROUNDS: u64 = 100;

/// `estimate = (estimate + x / estimate) / 2`
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Step {
    pub x: Var,
    pub estimate: Var,
}

/// Statements that repeat one step.
pub(super) struct Steps {
    step: Step,
    count: u64,
    pub statements: usize,
}

fn literal(expression: &Expression) -> Option<u64> {
    match expression.strip_parentheses() {
        Expression::NumberLiteral(_, digits, exponent, None) if exponent.is_empty() => digits.parse().ok(),
        _ => None,
    }
}

/// The counter's name, the rounds and the body of `for (uint i = 0; i < 7; i++)`.
fn counted_loop(statement: &Statement) -> Option<(&str, u64, &Statement)> {
    use Expression as E;
    let Statement::For(_, Some(start), Some(test), Some(next), Some(body)) = statement else { return None };
    let Statement::VariableDefinition(_, counter, first) = &**start else { return None };
    let name = ast::name(&counter.name);
    let is_counter = |expression: &E| matches!(expression, E::Variable(variable) if variable.name == name);
    let (E::Less(_, tested, rounds), E::PostIncrement(_, raised) | E::PreIncrement(_, raised)) = (&**test, &**next)
    else {
        return None;
    };
    let counts_from_zero = first.as_ref().is_none_or(|first| literal(first) == Some(0));
    let rounds = literal(rounds).filter(|&rounds| rounds <= MOST_ROUNDS)?;
    (counts_from_zero && is_counter(tested) && is_counter(raised)).then_some((name, rounds, body))
}

impl<'a> Lowerer<'a> {
    pub(super) fn unsigned_local(&self, expression: &Expression) -> Option<Var> {
        let Expression::Variable(name) = expression.strip_parentheses() else { return None };
        let local = self.context.locals.iter().rev().find(|local| local.name == name.name)?;
        (local.ty == Some(Type::UINT)).then_some(local.var)
    }

    pub(super) fn newton_step(&self, statement: &Statement) -> Option<Step> {
        use Expression as E;
        let statement = match statement {
            Statement::Block { statements, .. } if statements.len() == 1 => &statements[0],
            _ => statement,
        };
        let Statement::Expression(_, E::Assign(_, updated, next)) = statement else { return None };
        let sum = match next.strip_parentheses() {
            E::Divide(_, sum, two) if literal(two) == Some(2) => sum,
            E::ShiftRight(_, sum, one) if literal(one) == Some(1) => sum,
            _ => return None,
        };
        let E::Add(_, a, b) = sum.strip_parentheses() else { return None };
        let ((E::Divide(_, x, divisor), addend) | (addend, E::Divide(_, x, divisor))) =
            (a.strip_parentheses(), b.strip_parentheses())
        else {
            return None;
        };
        let (x, estimate) = (self.unsigned_local(x)?, self.unsigned_local(updated)?);
        let has_one_estimate = [divisor, addend].into_iter().all(|part| self.unsigned_local(part) == Some(estimate));
        (has_one_estimate && x != estimate).then_some(Step { x, estimate })
    }

    /// The steps that these statements start with, if there are enough. A trace shows each, so it gets no shortcut.
    pub(super) fn newton_steps(&self, statements: &[Statement]) -> Option<Steps> {
        let steps = match counted_loop(statements.first()?) {
            Some((counter, count, body)) => {
                let step = self.newton_step(body)?;
                let mut hidden = self.context.locals.iter().filter(|local| local.name == counter);
                hidden.next().is_none().then_some(Steps { step, count, statements: 1 })?
            }
            None => {
                let step = self.newton_step(&statements[0])?;
                let run = statements.iter().take_while(|statement| self.newton_step(statement) == Some(step)).count();
                Steps { step, count: run as u64, statements: run }
            }
        };
        (steps.count >= LEAST_STEPS && !self.is_watching()).then_some(steps)
    }

    /// Lowers the statements, for the cases in which they might not end at the root.
    pub(super) fn shortcut_newton(&mut self, steps: &Steps, statements: &'a [Statement]) -> Result<()> {
        let span: Span = statements[0].loc().into();
        let showed_branches = std::mem::replace(&mut self.context.shows_branches, false);
        let lowered = self.nested(|this| {
            statements.iter().for_each(|statement| this.statement(statement));
            Ok(())
        });
        self.context.shows_branches = showed_branches;
        let (in_full, ()) = lowered?;

        let root = self.uncharged(Op::Sqrt, &[steps.step.x.into()], span);
        let applies = self.ends_at_root(steps, root, span);
        let passes = if steps.statements == 1 { steps.count + 1 } else { 1 };
        let (short, ()) = self.nested(|this| {
            this.charge(passes * in_full.gas());
            this.assign(steps.step.estimate, root, span);
            Ok(())
        })?;
        self.branch(applies, short, in_full, None);
        Ok(())
    }

    /// The real estimate stays below `root + 1` if `(root + 1)^2 - x` exceeds `8 x` times the relative error.
    fn ends_at_root(&mut self, steps: &Steps, root: Operand, span: Span) -> Operand {
        let mut op = |op, args: &[Operand]| self.uncharged(op, args, span);
        let (less, shift) = (Op::Less { signed: false }, Op::Shr { signed: false });
        let [x, start] = [steps.step.x, steps.step.estimate].map(Operand::from);

        let half = op(shift, &[root, 1.into()]);
        let is_high_enough = op(less, &[half, start]);
        let twice = op(Op::Add(None), &[root, root]);
        let is_too_high = op(less, &[twice, start]);
        let is_low_enough = op(Op::Not, &[is_too_high]);

        let error_bits = ERROR_BITS[((steps.count - LEAST_STEPS) as usize).min(ERROR_BITS.len() - 1)];
        let margin = op(shift, &[x, (error_bits - 3).into()]);
        let square = op(Op::Mul(None), &[root, root]);
        let excess = op(Op::Sub(None), &[x, square]);
        let reached = op(Op::Add(None), &[excess, margin]);
        let is_clear_of_square = op(less, &[reached, twice]);

        let is_close = op(Op::And, &[is_high_enough, is_low_enough]);
        op(Op::And, &[is_close, is_clear_of_square])
    }
}

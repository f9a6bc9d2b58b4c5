//! Expressions: literals, conditionals, tuples, and the way to each other kind.

use std::rc::Rc;

use solang_parser::pt::{self, CodeLocation, Expression};

use super::builder::Sequence;
use super::call::Arguments;
use super::place::unpack;
use super::untyped::Untyped;
use super::value::Value;
use super::{Lowerer, Operator};
use crate::diagnostic::Result;
use crate::ir::{Int, Op, Operand};
use crate::types::Type;
use crate::{Diagnostic, Span, ast, literal};

impl<'a> Lowerer<'a> {
    /// An expression that is not part of another.
    pub(super) fn full_expression(&mut self, expression: &'a Expression) -> Result<Value> {
        self.context.copy_reads = ast::children(expression).into_iter().any(ast::assigns);
        self.expression(expression)
    }

    pub(super) fn condition(&mut self, expression: &'a Expression) -> Result<Operand> {
        let value = self.full_expression(expression)?;
        self.convert(value, &Type::Bool, expression.loc().into())
    }

    pub(super) fn expression(&mut self, expression: &'a Expression) -> Result<Value> {
        let span = expression.loc().into();
        self.descend(span, |this| this.varied_at(span).map_or_else(|| this.expression_at(expression, span), Ok))
    }

    fn expression_at(&mut self, expression: &'a Expression, span: Span) -> Result<Value> {
        use Expression as E;
        if let (Some(operator), (Some(left), Some(right))) = (Operator::of(expression), expression.components()) {
            if ast::is_assignment(expression) {
                return self.compound(operator, left, right, span);
            }
            let (left, right) = (self.expression(left)?, self.expression(right)?);
            return self.binary(operator, left, right, span);
        }
        match expression {
            E::Parenthesis(_, inner) => self.expression(inner),
            E::Variable(_) | E::MemberAccess(..) | E::ArraySubscript(..) => {
                let place = self.place(expression)?;
                Ok(self.read(&place, span))
            }
            E::BoolLiteral(_, value) => Ok(Value::bool(*value)),
            E::NumberLiteral(_, digits, exponent, unit) => {
                self.number(&format!("{digits}e{}", or_zero(exponent)), unit, span)
            }
            E::RationalNumberLiteral(_, whole, fraction, exponent, unit) => {
                // solang-parser loses the fraction of `.5`.
                let fraction = if whole.is_empty() { self.lone_fraction(span) } else { fraction };
                self.number(&format!("{whole}.{fraction}e{}", or_zero(exponent)), unit, span)
            }
            E::HexNumberLiteral(_, digits, unit) => self.number(digits, unit, span),
            E::StringLiteral(parts) => text(parts.iter().map(|part| literal::unescape(&part.string)), span),
            E::HexLiteral(parts) => text(parts.iter().map(|part| alloy_primitives::hex::decode(&part.hex).ok()), span),
            E::Type(_, ty) => self.elementary_type(ty, span).map(Value::TypeName),
            E::List(_, items) => self.tuple(items),
            E::ArrayLiteral(_, items) => self.array_literal(items, span),
            E::ConditionalOperator(_, condition, yes, no) => self.conditional(condition, yes, no, span),
            E::And(_, left, right) => self.short_circuit(left, right, false),
            E::Or(_, left, right) => self.short_circuit(left, right, true),
            E::Not(_, operand) => {
                let operand = self.expression_as(operand, &Type::Bool)?;
                Ok(Value::Word(Type::Bool, self.compute(Op::Not, &[operand], span)))
            }
            E::Negate(_, operand) => self.expression(operand).and_then(|value| self.negate(value, span)),
            E::BitwiseNot(_, operand) => self.expression(operand).and_then(|value| self.complement(value, span)),
            E::Assign(_, target, source) => self.assignment(target, source),
            E::PreIncrement(_, target) => self.step(Operator::Add, target, span).map(|[_, after]| after),
            E::PreDecrement(_, target) => self.step(Operator::Sub, target, span).map(|[_, after]| after),
            E::PostIncrement(_, target) => self.step(Operator::Add, target, span).map(|[before, _]| before),
            E::PostDecrement(_, target) => self.step(Operator::Sub, target, span).map(|[before, _]| before),
            E::Delete(_, target) => self.delete(target, span).map(|()| Value::NOTHING),
            E::FunctionCall(_, callee, arguments) => self.call(callee, Arguments::Positional(arguments), span),
            E::NamedFunctionCall(_, callee, arguments) => self.call(callee, Arguments::Named(arguments), span),
            E::New(_, call) => self.new_expression(call, span),
            E::UnaryPlus(..) => Err(Diagnostic::at(span, "Solidity has no unary `+`").help("remove it")),
            E::ArraySlice(..) => Err(Diagnostic::needs_evm(span, "a slice of calldata")),
            E::FunctionCallBlock(..) => Err(Diagnostic::forbidden(span, "external calls")),
            _ => Err(Diagnostic::at(span, "this is not Solidity 0.8.24")),
        }
    }

    fn lone_fraction(&self, span: Span) -> &'a str {
        let after_point = self.text(span).split_once('.').map_or("", |(_, rest)| rest);
        after_point.split(|c: char| !c.is_ascii_digit() && c != '_').next().unwrap_or_default()
    }

    fn number(&self, digits: &str, unit: &Option<pt::Identifier>, span: Span) -> Result<Value> {
        let mut value = literal::number(digits).map_err(|cause| Diagnostic::at(span, cause))?;
        if let Some(unit) = unit {
            let unknown = || Diagnostic::at(unit.loc, format!("`{}` is not a unit", unit.name)).help("is `*` missing?");
            value *= num_bigint::BigInt::from(literal::unit(&unit.name).ok_or_else(unknown)?);
        }
        let hex_digits = literal::hex_digits(digits);
        Ok(match literal::to_word(&value, Int::U256) {
            Some(word) if hex_digits == literal::ADDRESS_DIGITS => Value::Word(Type::Address, Operand::Const(word)),
            _ => Value::Number(Untyped::new(value, hex_digits)),
        })
    }

    fn tuple(&mut self, items: &'a pt::ParameterList) -> Result<Value> {
        let values = items.iter().map(|(loc, item)| match item {
            Some(pt::Parameter { ty: item, name: None, .. }) => Ok(match self.expression(item)? {
                // `return (b, a)` assigns one result before it reads the other.
                Value::Word(ty, operand @ Operand::Var(_)) => {
                    Value::Word(ty, self.variable(operand, (*loc).into()).into())
                }
                other => other,
            }),
            _ => Err(Diagnostic::at(*loc, "expected a value here")),
        });
        values.collect::<Result<_>>().map(Value::Tuple)
    }

    fn array_literal(&mut self, items: &'a [Expression], span: Span) -> Result<Value> {
        let values = items.iter().map(|item| self.expression(item)).collect::<Result<Vec<_>>>()?;
        let first = values.first().and_then(|first| self.natural_type(first));
        let element =
            values.iter().fold(first, |so_far, value| self.common_type(&Value::Word(so_far?, 0.into()), value));
        let element = element.map(|ty| ty.in_memory()).ok_or_else(|| {
            Diagnostic::at(span, "these elements have no common type").help("give the first a type, as in `int256(1)`")
        })?;
        let members =
            values.into_iter().map(|value| self.convert(value, &element, span)).collect::<Result<Vec<_>>>()?;
        let ty = Type::Array(Rc::new(element), Some(items.len() as u64));
        let pointer = self.aggregate(&ty, &members);
        Ok(Value::Word(ty, pointer))
    }

    /// solang-parser puts `new` around all of `new T[](n).length`. The call inside is what allocates.
    fn new_expression(&mut self, rest: &'a Expression, span: Span) -> Result<Value> {
        let mut leftmost = std::iter::successors(Some(rest), |outer| ast::children(outer).first().copied());
        match leftmost.any(|part| matches!(part, Expression::ArraySubscript(_, _, None))) {
            true => self.expression(rest),
            false => Err(Diagnostic::forbidden(span, "`new`, except for arrays")),
        }
    }

    fn conditional(
        &mut self,
        test: &'a Expression,
        yes: &'a Expression,
        no: &'a Expression,
        span: Span,
    ) -> Result<Value> {
        let condition = self.expression_as(test, &Type::Bool)?;
        let (yes_code, yes) = self.nested(|this| this.expression(yes))?;
        let (no_code, no) = self.nested(|this| this.expression(no))?;
        let yes = yes.into_items();
        let no = unpack(no, yes.len(), span)?;
        let types = yes.iter().zip(&no).map(|(a, b)| {
            // Each arm takes its own type first, which makes `c ? 200 : 100` a `uint8`.
            let [a_typed, b_typed] = [a, b].map(|arm| self.natural_type(arm).map(|ty| Value::Word(ty, 0.into())));
            let common = a_typed.zip(b_typed).and_then(|(a, b)| self.common_type(&a, &b));
            common.ok_or_else(|| Diagnostic::at(span, format!("the arms of `?:` have no common type: {a} and {b}")))
        });
        let types = types.collect::<Result<Vec<_>>>()?;
        self.choose(condition, [(yes_code, yes), (no_code, no)], types, test.loc().into())
    }

    /// `&&` and `||`: the right side runs only if the left is not `decisive`.
    fn short_circuit(&mut self, left: &'a Expression, right: &'a Expression, decisive: bool) -> Result<Value> {
        let condition = self.expression_as(left, &Type::Bool)?;
        let (code, undecided) = self.nested(|this| this.expression_as(right, &Type::Bool))?;
        let mut arms =
            [(code, vec![Value::Word(Type::Bool, undecided)]), (Sequence::default(), vec![Value::bool(decisive)])];
        if decisive {
            arms.reverse();
        }
        self.choose(condition, arms, vec![Type::Bool], left.loc().into())
    }

    /// Runs one of two arms, and yields its values as `types`.
    fn choose(
        &mut self,
        condition: Operand,
        arms: [(Sequence, Vec<Value>); 2],
        types: Vec<Type>,
        span: Span,
    ) -> Result<Value> {
        let mut results: Vec<Operand> = types.iter().map(|_| self.new_var().into()).collect();
        let mut codes = [Sequence::default(), Sequence::default()];
        for (arm, (mut code, values)) in arms.into_iter().enumerate() {
            let taken = condition.constant().map(|known| usize::from(known.is_zero()) == arm);
            for ((value, ty), result) in values.into_iter().zip(&types).zip(&mut results) {
                let operand = self.append_to(&mut code, |this| this.convert(value, ty, span))?;
                match (taken, *result) {
                    // A known choice stays a constant, so that it can define one.
                    (Some(true), _) => *result = operand,
                    (None, Operand::Var(var)) => self.append_to(&mut code, |this| this.assign(var, operand, span)),
                    _ => {}
                }
            }
            codes[arm] = code;
        }
        let [yes, no] = codes;
        self.branch(condition, yes, no, Some(span));
        Ok(Value::group(types.into_iter().zip(results).map(|(ty, operand)| Value::Word(ty, operand)).collect()))
    }
}

fn or_zero(exponent: &str) -> &str {
    if exponent.is_empty() { "0" } else { exponent }
}

fn text(parts: impl Iterator<Item = Option<Vec<u8>>>, span: Span) -> Result<Value> {
    let parts = parts.collect::<Option<Vec<_>>>();
    let parts =
        parts.ok_or_else(|| Diagnostic::at(span, "this literal has a bad escape or an odd number of digits"))?;
    Ok(Value::Text { bytes: parts.concat().into(), ty: None })
}

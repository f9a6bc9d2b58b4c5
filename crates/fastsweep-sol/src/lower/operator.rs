//! Unary and binary operators.

use std::cmp::Ordering;

use num_traits::Signed;
use solang_parser::pt::{Expression, UsingList};

use super::value::Value;
use super::{Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::{Int, Op, Operand};
use crate::symbols::{Decl, Declared};
use crate::types::Type;
use crate::{Diagnostic, Span, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
}

impl Operator {
    /// The operator of a binary expression or of a compound assignment.
    pub(super) fn of(expression: &Expression) -> Option<Self> {
        use Expression as E;
        Some(match expression {
            E::Add(..) | E::AssignAdd(..) => Self::Add,
            E::Subtract(..) | E::AssignSubtract(..) => Self::Sub,
            E::Multiply(..) | E::AssignMultiply(..) => Self::Mul,
            E::Divide(..) | E::AssignDivide(..) => Self::Div,
            E::Modulo(..) | E::AssignModulo(..) => Self::Rem,
            E::Power(..) => Self::Pow,
            E::BitwiseAnd(..) | E::AssignAnd(..) => Self::And,
            E::BitwiseOr(..) | E::AssignOr(..) => Self::Or,
            E::BitwiseXor(..) | E::AssignXor(..) => Self::Xor,
            E::ShiftLeft(..) | E::AssignShiftLeft(..) => Self::Shl,
            E::ShiftRight(..) | E::AssignShiftRight(..) => Self::Shr,
            E::Less(..) => Self::Lt,
            E::More(..) => Self::Gt,
            E::LessEqual(..) => Self::Le,
            E::MoreEqual(..) => Self::Ge,
            E::Equal(..) => Self::Eq,
            E::NotEqual(..) => Self::Ne,
            _ => return None,
        })
    }

    fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", "<", ">", "<=", ">=", "==", "!="][self as usize]
    }

    /// For a comparison: the order that it tests for, and whether it then gives the opposite answer.
    fn comparison(self) -> Option<(Ordering, bool)> {
        Some(match self {
            Self::Lt | Self::Ge => (Ordering::Less, self == Self::Ge),
            Self::Gt | Self::Le => (Ordering::Greater, self == Self::Le),
            Self::Eq | Self::Ne => (Ordering::Equal, self == Self::Ne),
            _ => return None,
        })
    }
}

impl Lowerer<'_> {
    pub(super) fn binary(&mut self, operator: Operator, left: Value, right: Value, span: Span) -> Result<Value> {
        use Operator::*;
        if let Some(result) = self.exactly(operator, &left, &right, span) {
            return result;
        }
        let refusal = |left: &Value, right: &Value| {
            let error = Diagnostic::at(span, format!("`{}` cannot combine {left} and {right}", operator.symbol()));
            let is_fraction = |value: &Value| value.known_number().is_some_and(|number| !number.is_integer());
            match (left.natural_type(), right.natural_type()) {
                _ if is_fraction(left) || is_fraction(right) => {
                    error.help("a fraction cannot meet a typed value: multiply by its numerator, then divide")
                }
                (Some(Type::Int(_)), Some(Type::Int(_))) => error.help("convert one side, as in `int256(x)`"),
                _ => error,
            }
        };
        if matches!(operator, Pow | Shl | Shr) {
            let ty = match &left {
                Value::Number(number) => Some(Type::Int(Int { bits: 256, signed: number.is_negative() })),
                Value::Word(ty @ Type::Int(_), _) => Some(ty.clone()),
                Value::Word(ty @ Type::FixedBytes(_), _) if operator != Pow => Some(ty.clone()),
                _ => None,
            };
            let ty = ty.filter(|_| self.fits(&right, &Type::UINT)).ok_or_else(|| refusal(&left, &right))?;
            let int = ty.as_int().unwrap_or(Int::U256);
            let is_one_instruction =
                self.context.unchecked || matches!(&left, Value::Number(number) if number.unknown().is_none());
            let args = [self.convert(left, &ty, span)?, self.convert(right, &Type::UINT, span)?];
            match operator {
                Pow if is_one_instruction => self.count_exp_instruction(args[1], span),
                Pow => self.count_checked_power(int, args, span),
                _ => {}
            }
            return Ok(Value::Word(ty, self.arithmetic(operator, int, args, span)));
        }

        let ty = self.common_type(&left, &right).ok_or_else(|| refusal(&left, &right))?;
        let allowed = match ty {
            Type::Wrapper(..) => {
                let function = self.user_operator(&ty, operator.symbol(), 2)?.ok_or_else(|| refusal(&left, &right))?;
                return self.call_function(function, vec![(left, span), (right, span)], span);
            }
            Type::Int(_) => true,
            Type::FixedBytes(_) => !matches!(operator, Add | Sub | Mul | Div | Rem),
            Type::Enum(_) | Type::Address => operator.comparison().is_some(),
            Type::Bool | Type::Function(_) => matches!(operator, Eq | Ne),
            _ => false,
        };
        if !allowed {
            return Err(refusal(&left, &right));
        }
        let int = ty.as_int().unwrap_or(Int::U256);
        let [a, b] = [self.convert(left, &ty, span)?, self.convert(right, &ty, span)?];
        let Some((order, negated)) = operator.comparison() else {
            return Ok(Value::Word(ty, self.arithmetic(operator, int, [a, b], span)));
        };
        let holds = match order {
            Ordering::Less => self.compute(Op::Less { signed: int.signed }, &[a, b], span),
            Ordering::Greater => self.compute(Op::Less { signed: int.signed }, &[b, a], span),
            Ordering::Equal => self.compute(Op::Equal, &[a, b], span),
        };
        self.charge(if int.bits < 256 { 2 * gas::CONVERSION } else { 0 });
        Ok(Value::Word(Type::Bool, if negated { self.uncharged(Op::Not, &[holds], span) } else { holds }))
    }

    /// Arithmetic on two literals. In a study it also covers named constants, whose division still rounds.
    fn exactly(&self, operator: Operator, left: &Value, right: &Value, span: Span) -> Option<Result<Value>> {
        let literals = matches!((left, right), (Value::Number(_), Value::Number(_)));
        if !literals && !self.in_study {
            return None;
        }
        let (a, b) = (left.known_number()?, right.known_number()?);
        if let Some((order, negated)) = operator.comparison() {
            return Some(Ok(Value::bool((a.cmp(&b) == order) != negated)));
        }
        let mut result = match literal::fold(operator, &a, &b) {
            Ok(result) => result,
            Err(cause) => return Some(Err(Diagnostic::at(span, cause))),
        };
        if !literals && a.is_integer() && b.is_integer() {
            result = result.trunc();
        }
        let int = Int { bits: 256, signed: result.is_negative() };
        Some(Ok(match literal::to_word(&result, int) {
            Some(word) if !literals => Value::Word(Type::Int(int), Operand::Const(word)),
            _ => Value::number(result),
        }))
    }

    fn arithmetic(&mut self, operator: Operator, int: Int, args: [Operand; 2], span: Span) -> Operand {
        let check = (!self.context.unchecked).then_some(int);
        let (op, wraps) = match operator {
            Operator::Add => (Op::Add(check), check.is_none()),
            Operator::Sub => (Op::Sub(check), check.is_none()),
            Operator::Mul => (Op::Mul(check), check.is_none()),
            Operator::Pow => {
                let exponent_bits = self.uncharged(Op::BitLength, &args[1..], span);
                self.charge(gas::POWER);
                self.charge_each(exponent_bits, gas::POWER_PER_EXPONENT_BIT, span);
                (Op::Pow(check), check.is_none())
            }
            Operator::Div => (Op::Div { int, checked: check.is_some() }, false),
            Operator::Rem => (Op::Rem { signed: int.signed }, false),
            Operator::And => (Op::And, false),
            Operator::Or => (Op::Or, false),
            Operator::Xor => (Op::Xor, false),
            Operator::Shl => (Op::Shl, true),
            Operator::Shr => (Op::Shr { signed: int.signed }, false),
            comparison => unreachable!("{comparison:?} is not arithmetic"),
        };
        let result = self.compute(op, &args, span);
        self.charge(if int.bits < 256 { 2 * gas::CONVERSION } else { 0 });
        if wraps && int.bits < 256 { self.compute(Op::Wrap(int), &[result], span) } else { result }
    }

    pub(super) fn negate(&mut self, value: Value, span: Span) -> Result<Value> {
        match value {
            Value::Number(number) => Ok(Value::number(-number.exact())),
            Value::Word(ref ty @ Type::Int(int), _) if int.signed || self.in_study => {
                self.binary(Operator::Sub, Value::Word(ty.clone(), 0.into()), value, span)
            }
            other => self.user_unary("-", other, span),
        }
    }

    pub(super) fn complement(&mut self, value: Value, span: Span) -> Result<Value> {
        match value {
            Value::Number(number) if number.exact().is_integer() => {
                Ok(Value::number((!number.exact().to_integer()).into()))
            }
            Value::Word(ty @ (Type::Int(_) | Type::FixedBytes(_)), operand) => {
                let int = ty.as_int().unwrap_or(Int::U256);
                let ones = Operand::Const(int.highest() | int.lowest());
                Ok(Value::Word(ty, self.compute(Op::Xor, &[operand, ones], span)))
            }
            other => self.user_unary("~", other, span),
        }
    }

    fn user_unary(&mut self, symbol: &str, value: Value, span: Span) -> Result<Value> {
        let function = value.natural_type().map(|ty| self.user_operator(&ty, symbol, 1)).transpose()?.flatten();
        let function =
            function.ok_or_else(|| Diagnostic::at(span, format!("`{symbol}` cannot be applied to {value}")))?;
        self.call_function(function, vec![(value, span)], span)
    }

    /// The function that `using {f as +} for T global` gives an operator.
    fn user_operator(&mut self, ty: &Type, symbol: &str, operands: usize) -> Result<Option<usize>> {
        for using @ &Declared { def, scope } in &self.symbols.usings {
            let UsingList::Functions(functions) = &def.list else { continue };
            for bound in functions.iter().filter(|bound| bound.oper.is_some_and(|oper| oper.as_str() == symbol)) {
                // Only the number of parameters tells a negation from a subtraction.
                if let [Decl::Function(function)] = self.symbols.path(scope, &bound.path)?[..]
                    && self.symbols.functions[function].def.params.len() == operands
                    && self.using_applies(using, ty)?
                {
                    return Ok(Some(function));
                }
            }
        }
        Ok(None)
    }
}

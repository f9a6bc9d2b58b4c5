//! Implicit and explicit conversions.

use num_traits::Signed;
use solang_parser::pt::{CodeLocation, Expression};

use super::untyped::Untyped;
use super::value::Value;
use super::{Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::{BytesOp, CELL, Int, Op, Operand, Word};
use crate::types::Type;
use crate::{Diagnostic, Span, literal};

/// The first `length` bytes, padded with zeros on the right.
fn leading_bytes(bytes: &[u8], length: u8) -> Operand {
    let padded: Vec<u8> = bytes.iter().copied().chain(std::iter::repeat(0)).take(length.into()).collect();
    Operand::Const(Word::from_be_slice(&padded))
}

pub(super) fn mismatch(value: &Value, target: &Type, span: Span) -> Diagnostic {
    let error = Diagnostic::at(span, format!("expected `{target}`, found {value}"));
    match (value, target) {
        (Value::Number(number), Type::Int(_)) if !number.exact().is_integer() => {
            error.help("a whole number is needed here; fractions are written in WAD, as in `0.25e18`")
        }
        (Value::Number(number), Type::Int(int)) if number.exact().is_negative() && !int.signed => {
            error.help(format!("`{int}` cannot be negative"))
        }
        (Value::Number(_), Type::Int(int)) => error.help(format!("the number is too large for `{int}`")),
        (Value::Word(Type::Int(_) | Type::Enum(_), _), Type::Int(_)) => {
            error.help(format!("convert it with `{target}(...)`"))
        }
        _ => error,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn expression_as(&mut self, expression: &'a Expression, target: &Type) -> Result<Operand> {
        let value = self.expression(expression)?;
        self.convert(value, target, expression.loc().into())
    }

    pub(super) fn fits(&mut self, value: &Value, target: &Type) -> bool {
        match (value, target) {
            (Value::Word(ty, _) | Value::Text { ty: Some(ty), .. }, _) => ty.converts_implicitly_to(target),
            (Value::Number(number), _) => number.fits(target),
            (Value::Text { bytes, .. }, Type::FixedBytes(length)) => bytes.len() <= usize::from(*length),
            (Value::Text { .. }, Type::Bytes | Type::String) => true,
            (Value::Functions { .. }, Type::Function(_)) => self.natural_type(value).is_some_and(|ty| ty == *target),
            _ => false,
        }
    }

    pub(super) fn natural_type(&mut self, value: &Value) -> Option<Type> {
        match value {
            Value::Functions { ids, receiver: None, .. } if ids.len() == 1 => {
                self.signature(ids[0]).ok().map(Type::Function)
            }
            _ => value.natural_type(),
        }
    }

    /// The type in which two operands meet.
    pub(super) fn common_type(&mut self, a: &Value, b: &Value) -> Option<Type> {
        // A number that fits the other's type takes it. Asking for its own type first would give the same, but would
        // tell apart a study's candidates by the lengths of their values.
        let orders =
            if matches!((a, b), (Value::Number(_), Value::Word(..))) { [(b, a), (a, b)] } else { [(a, b), (b, a)] };
        orders.into_iter().find_map(|(one, other)| self.natural_type(one).filter(|ty| self.fits(other, ty)))
    }

    /// A value in its natural type.
    pub(super) fn settle(&mut self, value: Value, span: Span) -> Result<(Type, Operand)> {
        let ty = self.natural_type(&value).ok_or_else(|| mismatch(&value, &Type::UINT, span))?;
        let operand = self.convert(value, &ty, span)?;
        Ok((ty, operand))
    }

    pub(super) fn convert(&mut self, value: Value, target: &Type, span: Span) -> Result<Operand> {
        if !self.fits(&value, target) {
            return Err(mismatch(&value, target, span));
        }
        Ok(match (value, target) {
            (Value::Word(ty, operand), _) if ty == *target => operand,
            (Value::Word(Type::FixedBytes(from), operand), &Type::FixedBytes(to)) => {
                self.resize(operand, from, to, span)
            }
            (Value::Word(Type::Slots, _), _) => self.slots_to_memory(span)?,
            (Value::Word(Type::Trade(named), _), _) => self.trade_to_memory(&named),
            (Value::Word(_, operand), _) => {
                self.charge(gas::CONVERSION);
                operand
            }
            (Value::Number(number), _) => match (number.unknown(), target) {
                (Some(unknown), Type::Int(_)) => self.parameter(unknown, target.clone()),
                _ => Operand::Const(number.word_as(target).expect("the number fits")),
            },
            (Value::Text { bytes, .. }, &Type::FixedBytes(length)) => leading_bytes(&bytes, length),
            (Value::Text { bytes, .. }, _) => self.text_to_memory(&bytes),
            (Value::Functions { ids, overridable, .. }, _) => self.function_pointer(ids[0], overridable)?,
            (value, _) => return Err(mismatch(&value, target, span)),
        })
    }

    /// `T(value)`
    pub(super) fn cast(&mut self, value: Value, target: Type, span: Span) -> Result<Value> {
        if let (Value::Text { bytes, .. }, Type::Bytes | Type::String) = (&value, &target) {
            return Ok(Value::Text { bytes: bytes.clone(), ty: Some(target) });
        }
        if self.fits(&value, &target) {
            let operand = self.convert(value, &target, span)?;
            return Ok(Value::Word(target, operand));
        }
        let as_unsigned =
            |number: &Untyped, bits| literal::to_word(number.exact(), Int::unsigned(bits)).map(Operand::Const);
        let operand = match (&value, &target) {
            (Value::Number(number), Type::Address) => as_unsigned(number, 160),
            (Value::Number(number), Type::Enum(_)) => as_unsigned(number, 8).map(|n| self.in_enum(n, &target, span)),
            (Value::Number(_), Type::Int(_)) => return Err(mismatch(&value, &target, span)),
            (Value::Text { bytes, ty: Some(Type::Bytes) }, &Type::FixedBytes(length)) => {
                self.charge_text_copy(bytes);
                Some(leading_bytes(bytes, length))
            }
            (Value::Word(from, operand), _) => self.cast_word(from, *operand, &target, span)?,
            _ => None,
        };
        let refusal = || {
            let error = Diagnostic::at(span, format!("cannot convert {value} to `{target}`"));
            match (value.natural_type().and_then(|ty| ty.as_int()), target.as_int()) {
                (Some(_), Some(_)) => error.help("one conversion changes only one of sign, width and kind"),
                _ => error,
            }
        };
        Ok(Value::Word(target.clone(), operand.ok_or_else(refusal)?))
    }

    fn cast_word(&mut self, from: &Type, operand: Operand, target: &Type, span: Span) -> Result<Option<Operand>> {
        use Type::*;
        self.charge(gas::CONVERSION);
        Ok(Some(match (from, target) {
            (Int(from), Int(to)) if from.bits == 256 && to.bits == 256 => operand,
            (Int(from), Int(to)) if from.signed == to.signed || from.bits == to.bits => {
                self.compute(Op::Wrap(*to), &[operand], span)
            }
            (Enum(_), Int(to)) if !to.signed => operand,
            (Int(_), Enum(_)) => self.in_enum(operand, target, span),
            (&FixedBytes(from), &FixedBytes(to)) => self.resize(operand, from, to, span),
            (Int(_) | Address | FixedBytes(_), Int(_) | Address | FixedBytes(_))
                if from.as_int() == target.as_int() =>
            {
                operand
            }
            (Bytes, String) | (String, Bytes) => operand,
            (Bytes, &FixedBytes(length)) => self.bytes_prefix(operand, length, span)?,
            _ => return Ok(None),
        }))
    }

    fn resize(&mut self, operand: Operand, from: u8, to: u8, span: Span) -> Operand {
        let op = if to > from { Op::Shl } else { Op::Shr { signed: false } };
        self.compute(op, &[operand, (8 * u64::from(from.abs_diff(to))).into()], span)
    }

    pub(super) fn enum_length(&self, ty: &Type) -> u64 {
        match ty {
            Type::Enum(named) => self.symbols.enums[named.id].def.values.len() as u64,
            _ => 0,
        }
    }

    fn in_enum(&mut self, operand: Operand, target: &Type, span: Span) -> Operand {
        self.check_below(operand, self.enum_length(target).into(), "value out of range for the enum", span);
        operand
    }

    /// The first bytes of a `bytes`. Its padding is zeros up to a whole cell, unless it is empty.
    fn bytes_prefix(&mut self, pointer: Operand, length: u8, span: Span) -> Result<Operand> {
        let prefix = self.variable(0.into(), span);
        let size = self.dynamic_length(pointer);
        let filled = self.compute(Op::Less { signed: false }, &[0.into(), size], span);
        self.charge(gas::COPY);
        let is_masked = self.is_below(size, length.into(), span);
        self.count(is_masked);
        self.when(filled, |this| {
            let start = this.offset(pointer, CELL, span);
            let bytes = this.bytes_op(BytesOp::Get(length), &[start]);
            this.assign(prefix, bytes, span);
            Ok(())
        })?;
        Ok(prefix.into())
    }
}

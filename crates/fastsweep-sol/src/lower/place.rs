//! What can be assigned to, and assignment.

use solang_parser::pt::{self, CodeLocation, Expression};

use super::convert::mismatch;
use super::value::Value;
use super::{Lowerer, Operator, gas};
use crate::diagnostic::Result;
use crate::ir::{BytesOp, CELL, Class, Int, Op, Operand, SLOTS, Stmt, Var};
use crate::types::Type;
use crate::{Diagnostic, Span};

const OUT_OF_RANGE: &str = "index out of range";

pub(super) enum Place {
    Local(Type, Var),
    Cell {
        ty: Type,
        class: Class,
        base: Operand,
        index: Operand,
    },
    /// A byte of a `bytes`, by its address.
    Byte(Operand),
    Slot(Operand),
    /// `slots` as a whole.
    AllSlots,
    Immutable(Type, usize),
    /// Not assignable.
    Value(Value),
}

impl Place {
    fn ty(&self, span: Span) -> Result<Type> {
        Ok(match self {
            Self::Local(ty, _) | Self::Cell { ty, .. } | Self::Immutable(ty, _) => ty.clone(),
            Self::Byte(_) => Type::FixedBytes(1),
            Self::Slot(_) => Type::UINT,
            Self::AllSlots => Type::Slots,
            Self::Value(_) => return Err(Diagnostic::at(span, "this cannot be assigned to")),
        })
    }
}

impl<'a> Lowerer<'a> {
    /// Evaluates an expression up to, but not including, reading it.
    pub(super) fn place(&mut self, expression: &'a Expression) -> Result<Place> {
        match expression.strip_parentheses() {
            Expression::Variable(name) => self.identifier(name),
            Expression::MemberAccess(loc, base, name) => {
                let base = self.expression(base)?;
                self.member(base, name, (*loc).into())
            }
            Expression::ArraySubscript(loc, base, index) => {
                let base = self.expression(base)?;
                self.subscript(base, index.as_deref(), (*loc).into())
            }
            other => self.expression(other).map(Place::Value),
        }
    }

    fn subscript(&mut self, base: Value, index: Option<&'a Expression>, span: Span) -> Result<Place> {
        if let Value::TypeName(element) = base {
            return Ok(Place::Value(Value::TypeName(self.array_type(element, index, span)?)));
        }
        let index = index.ok_or_else(|| Diagnostic::at(span, "an index is missing here"))?;
        let index = self.expression_as(index, &Type::UINT)?;
        let byte = |operand| Place::Value(Value::Word(Type::FixedBytes(1), operand));
        Ok(match base {
            Value::Word(Type::Slots, _) => {
                self.check_below(index, (SLOTS as u64).into(), OUT_OF_RANGE, span);
                Place::Slot(index)
            }
            Value::Word(ref array @ Type::Array(_, length), pointer) => {
                let length = self.array_length(length, pointer);
                self.check_below(index, length, OUT_OF_RANGE, span);
                self.element(array, pointer, index, span)
            }
            Value::Word(Type::Bytes, pointer) => {
                let length = self.dynamic_length(pointer);
                self.check_below(index, length, OUT_OF_RANGE, span);
                let start = self.offset(pointer, CELL, span);
                Place::Byte(self.offset(start, index, span))
            }
            Value::Word(Type::FixedBytes(length), word) => {
                self.check_below(index, u64::from(length).into(), OUT_OF_RANGE, span);
                let from_end = self.compute(Op::Sub(None), &[(u64::from(length) - 1).into(), index], span);
                let bits = self.uncharged(Op::Mul(None), &[from_end, 8.into()], span);
                let shifted = self.compute(Op::Shr { signed: false }, &[word, bits], span);
                byte(self.compute(Op::Wrap(Int::unsigned(8)), &[shifted], span))
            }
            Value::Text { bytes, ty: Some(Type::Bytes) } => {
                self.charge_text_copy(&bytes);
                self.check_below(index, (bytes.len() as u64).into(), OUT_OF_RANGE, span);
                let start = self.data_offset(&bytes).into();
                let offset = self.offset(start, index, span);
                byte(self.bytes_op(BytesOp::DataByte, &[offset]))
            }
            other => return Err(Diagnostic::at(span, format!("{other} cannot be indexed"))),
        })
    }

    pub(super) fn load_slot(&mut self, index: Operand) -> Operand {
        let probe = self.new_probe();
        self.emit_value(|dst| Stmt::LoadSlot { dst, index, probe })
    }

    pub(super) fn read(&mut self, place: &Place, span: Span) -> Value {
        match *place {
            Place::Local(ref ty, var) if self.context.copy_reads => {
                Value::Word(ty.clone(), self.variable(var.into(), span).into())
            }
            Place::Local(ref ty, var) => Value::Word(ty.clone(), var.into()),
            Place::Cell { ref ty, class, base, index } => Value::Word(ty.clone(), self.load(class, base, index)),
            Place::Byte(address) => Value::Word(Type::FixedBytes(1), self.bytes_op(BytesOp::Get(1), &[address])),
            Place::Slot(index) => Value::uint(self.load_slot(index)),
            Place::AllSlots => Value::Word(Type::Slots, 0.into()),
            Place::Immutable(ref ty, index) => {
                Value::Word(ty.clone(), self.emit_value(|dst| Stmt::LoadImmutable { dst, index }))
            }
            Place::Value(ref value) => value.clone(),
        }
    }

    /// `value` has the place's type.
    pub(super) fn write(&mut self, place: &Place, value: Operand, span: Span) -> Result<()> {
        match *place {
            Place::Local(_, var) => self.assign(var, value, span),
            Place::Cell { class, base, index, .. } => self.store(class, base, index, value),
            Place::Byte(address) => _ = self.bytes_op(BytesOp::Put(1), &[address, value]),
            Place::Slot(index) => {
                self.charge(gas::MEMORY_ACCESS + gas::of_operand(value));
                let probe = self.new_probe();
                self.emit(Stmt::StoreSlot { index, value, probe });
            }
            Place::Immutable(_, index) => self.emit(Stmt::StoreImmutable { index, value }),
            Place::AllSlots | Place::Value(_) => return Err(Diagnostic::at(span, "this cannot be assigned to")),
        }
        Ok(())
    }

    /// Converts and writes, and returns what the assignment is worth as an expression.
    fn put(&mut self, place: &Place, value: Value, [target, source]: [Span; 2]) -> Result<Value> {
        let ty = place.ty(target)?;
        let Place::AllSlots = place else {
            let operand = self.convert(value, &ty, source)?;
            self.write(place, operand, target)?;
            return Ok(Value::Word(ty, operand));
        };
        match value {
            Value::Word(Type::Slots, _) => self.charge(gas::COPY),
            Value::Word(ref array @ Type::Array(ref element, Some(length)), pointer)
                if length <= SLOTS as u64 && element.converts_implicitly_to(&Type::UINT) =>
            {
                self.count_to(length.into(), target, |this, index| {
                    let place = this.element(array, pointer, index, source);
                    let value = this.read(&place, source);
                    this.put(&Place::Slot(index), value, [target, source]).map(drop)
                })?;
                self.clear_slots_from(length, target)?;
            }
            other => return Err(mismatch(&other, &Type::Slots.in_memory(), source)),
        }
        Ok(Value::Word(ty, 0.into()))
    }

    fn clear_slots_from(&mut self, first: u64, span: Span) -> Result<()> {
        (first..SLOTS as u64).try_for_each(|index| self.write(&Place::Slot(index.into()), 0.into(), span))
    }

    /// `target = source`. The right side is evaluated first.
    pub(super) fn assignment(&mut self, target: &'a Expression, source: &'a Expression) -> Result<Value> {
        let mut writes = Vec::new();
        self.context.copy_reads |= matches!(target.strip_parentheses(), Expression::List(..));
        let value = self.expression(source)?;
        self.pair_up(target, value, source.loc().into(), &mut writes)?;
        // solc writes a tuple's members from right to left.
        let results = writes.into_iter().rev().map(|(place, value, spans)| self.put(&place, value, spans));
        let results = results.collect::<Result<Vec<_>>>()?;
        Ok(if matches!(target.strip_parentheses(), Expression::List(..)) {
            Value::NOTHING
        } else {
            Value::group(results)
        })
    }

    fn pair_up(
        &mut self,
        target: &'a Expression,
        value: Value,
        source: Span,
        writes: &mut Vec<(Place, Value, [Span; 2])>,
    ) -> Result<()> {
        let Expression::List(_, targets) = target.strip_parentheses() else {
            writes.push((self.place(target)?, value, [target.loc().into(), source]));
            return Ok(());
        };
        for ((_, target), value) in targets.iter().zip(unpack(value, targets.len(), source)?) {
            if let Some(pt::Parameter { ty: target, .. }) = target {
                self.pair_up(target, value, source, writes)?;
            }
        }
        Ok(())
    }

    /// `target += source` and its kind.
    pub(super) fn compound(
        &mut self,
        operator: Operator,
        target: &'a Expression,
        source: &'a Expression,
        span: Span,
    ) -> Result<Value> {
        let right = self.expression(source)?;
        let place = self.place(target)?;
        place.ty(target.loc().into())?;
        let left = self.read(&place, span);
        let result = self.binary(operator, left, right, span)?;
        self.put(&place, result, [span, span])
    }

    /// `++` and `--`. Returns the values before and after.
    pub(super) fn step(&mut self, operator: Operator, target: &'a Expression, span: Span) -> Result<[Value; 2]> {
        let place = self.place(target)?;
        let ty = place.ty(target.loc().into())?;
        let current = self.read(&place, span);
        let mut before = self.convert(current, &ty, span)?;
        if matches!(place, Place::Local(..)) {
            before = self.variable(before, span).into();
        }
        let before = Value::Word(ty.clone(), before);
        let after = self.binary(operator, before.clone(), Value::Word(ty, 1.into()), span)?;
        Ok([before, self.put(&place, after, [span, span])?])
    }

    pub(super) fn delete(&mut self, target: &'a Expression, span: Span) -> Result<()> {
        match self.place(target)? {
            Place::AllSlots => self.clear_slots_from(0, span),
            Place::Local(Type::Slots | Type::Trade(_), _) => Err(Diagnostic::at(span, "a pointer cannot be deleted")),
            place => {
                let zero = self.zero_value(&place.ty(span)?, span)?;
                self.write(&place, zero, span)
            }
        }
    }
}

/// The `count` values that a tuple, or a single value, must consist of.
pub(super) fn unpack(value: Value, count: usize, span: Span) -> Result<Vec<Value>> {
    let items = value.into_items();
    match items.len() {
        found if found == count => Ok(items),
        found => Err(Diagnostic::at(
            span,
            format!("expected {count} value{}, found {found}", if count == 1 { "" } else { "s" }),
        )),
    }
}

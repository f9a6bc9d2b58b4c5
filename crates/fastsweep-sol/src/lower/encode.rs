//! `abi.encode` and `abi.encodePacked`.
//!
//! One walk over the values serves twice: first to measure, and then, with memory of that size, to write.

use super::call::Argument;
use super::value::Value;
use super::{Lowerer, gas};
use crate::diagnostic::Result;
use crate::ir::{BytesOp, CELL, Op, Operand};
use crate::types::Type;
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Padded,
    Packed,
}

type Item = (Type, Operand);

#[derive(Clone, Copy)]
struct Pass {
    writes: bool,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn encodable(&mut self, values: Vec<Argument>) -> Result<Vec<Item>> {
        let items = values.into_iter().map(|(value, span)| {
            let (ty, operand) = self.settle(value, span)?;
            let operand = self.convert(Value::Word(ty.clone(), operand), &ty.in_memory(), span)?;
            Ok((ty.in_memory(), operand))
        });
        items.collect()
    }

    pub(super) fn encoded_size(&mut self, items: &[Item], layout: Layout, span: Span) -> Result<Operand> {
        self.put_all(items, layout, 0.into(), Pass { writes: false, span })
    }

    /// Returns a new `bytes`.
    pub(super) fn encode(&mut self, values: Vec<Argument>, layout: Layout, span: Span) -> Result<Operand> {
        let items = self.encodable(values)?;
        let size = self.encoded_size(&items, layout, span)?;
        let pointer = self.new_bytes(size, span);
        let start = self.offset(pointer, CELL, span);
        self.put_all(&items, layout, start, Pass { writes: true, span })?;
        Ok(pointer)
    }

    /// Like each `put_` function, starts at an address and returns the end.
    fn put_all(&mut self, items: &[Item], layout: Layout, start: Operand, pass: Pass) -> Result<Operand> {
        match layout {
            Layout::Padded => self.put_tuple(items, start, pass),
            Layout::Packed => items.iter().try_fold(start, |at, (ty, value)| match (ty, ty.as_int()) {
                (_, Some(int)) => Ok(self.put_bytes(*value, (int.bits / 8) as u8, at, pass)),
                (Type::Bytes | Type::String, _) => Ok(self.put_contents(*value, at, pass).1),
                (Type::Array(element, _), _) if element.as_int().is_some() => self.put_elements(ty, *value, at, pass),
                _ => Err(Diagnostic::at(pass.span, format!("`{ty}` cannot be packed"))),
            }),
        }
    }

    /// The size of a type's encoding, if all its values have the same.
    fn static_size(&mut self, ty: &Type, span: Span) -> Result<Option<u64>> {
        self.descend(span, |this| match ty {
            Type::Array(_, None) | Type::Bytes | Type::String => Ok(None),
            Type::Array(element, Some(length)) => {
                Ok(this.static_size(element, span)?.map(|size| size.saturating_mul(*length)))
            }
            Type::Struct(named) => this.field_types(named)?.iter().try_fold(Some(0_u64), |total, field| {
                Ok(total.zip(this.static_size(field, span)?).map(|(total, size)| total.saturating_add(size)))
            }),
            _ => Ok(Some(CELL)),
        })
    }

    fn put_tuple(&mut self, items: &[Item], start: Operand, pass: Pass) -> Result<Operand> {
        let mut heads = vec![start];
        for (ty, _) in items {
            let size = self.static_size(ty, pass.span)?.unwrap_or(CELL);
            heads.push(self.offset(heads[heads.len() - 1], size, pass.span));
        }
        items
            .iter()
            .zip(&heads)
            .try_fold(heads[items.len()], |tail, (item, &head)| self.put_member(item, [start, head, tail], pass))
    }

    /// Puts a static member at `head`. A dynamic one goes at `tail`, with its offset at `head`. Returns the new tail.
    fn put_member(&mut self, (ty, value): &Item, [start, head, tail]: [Operand; 3], pass: Pass) -> Result<Operand> {
        if self.static_size(ty, pass.span)?.is_some() {
            self.put_value(ty, *value, head, pass)?;
            return Ok(tail);
        }
        let offset = self.uncharged(Op::Sub(None), &[tail, start], pass.span);
        self.put_bytes(offset, CELL as u8, head, pass);
        self.put_value(ty, *value, tail, pass)
    }

    fn put_value(&mut self, ty: &Type, value: Operand, at: Operand, pass: Pass) -> Result<Operand> {
        let span = pass.span;
        self.descend(span, |this| match ty {
            Type::Wrapper(_, inner) => this.put_value(inner, value, at, pass),
            Type::FixedBytes(length) => {
                this.put_bytes(value, *length, at, pass);
                Ok(this.offset(at, CELL, span))
            }
            Type::Bytes | Type::String => {
                let contents = this.offset(at, CELL, span);
                let (length, _) = this.put_contents(value, contents, pass);
                this.put_bytes(length, CELL as u8, at, pass);
                let padded = this.padded(length, span);
                Ok(this.offset(contents, padded, span))
            }
            Type::Array(_, Some(_)) => this.put_elements(ty, value, at, pass),
            Type::Array(_, None) => {
                let length = this.dynamic_length(value);
                let elements = this.put_bytes(length, CELL as u8, at, pass);
                this.put_elements(ty, value, elements, pass)
            }
            Type::Struct(named) => {
                let mut fields = Vec::new();
                for (index, field) in this.field_types(named)?.iter().enumerate() {
                    let class = this.class(ty, index);
                    fields.push((field.clone(), this.load(class, value, (index as u64).into())));
                }
                this.put_tuple(&fields, at, pass)
            }
            Type::Function(_) => Err(Diagnostic::at(span, "an internal function cannot be encoded")),
            _ => Ok(this.put_bytes(value, CELL as u8, at, pass)),
        })
    }

    fn put_elements(&mut self, array: &Type, pointer: Operand, start: Operand, pass: Pass) -> Result<Operand> {
        let (Type::Array(element, length), span) = (array, pass.span) else {
            unreachable!("only arrays have elements")
        };
        let stride = Operand::from(self.static_size(element, span)?.unwrap_or(CELL));
        let length = self.array_length(*length, pointer);
        let heads = self.uncharged(Op::Mul(None), &[length, stride], span);
        let first_tail = self.offset(start, heads, span);
        let tail = self.variable(first_tail, span);
        self.count_to(length, span, |this, index| {
            let place = this.element(array, pointer, index, span);
            let value = this.read(&place, span);
            let item = this.settle(value, span)?;
            let offset = this.uncharged(Op::Mul(None), &[index, stride], span);
            let head = this.offset(start, offset, span);
            let next_tail = this.put_member(&item, [start, head, tail.into()], pass)?;
            this.assign(tail, next_tail, span);
            Ok(())
        })?;
        Ok(tail.into())
    }

    fn put_bytes(&mut self, value: Operand, count: u8, at: Operand, pass: Pass) -> Operand {
        if pass.writes {
            self.charge(gas::CONVERSION + gas::of_operand(value));
            self.bytes_op(BytesOp::Put(count), &[at, value]);
        }
        self.offset(at, u64::from(count), pass.span)
    }

    /// Puts the bytes of a `bytes` or a `string`, and returns their length too.
    fn put_contents(&mut self, pointer: Operand, at: Operand, pass: Pass) -> (Operand, Operand) {
        let length = self.dynamic_length(pointer);
        if pass.writes {
            self.charge(gas::COPY);
            self.charge_each(length, gas::COPY_PER_BYTE, pass.span);
            let from = self.offset(pointer, CELL, pass.span);
            self.bytes_op(BytesOp::Copy, &[at, from, length]);
        } else {
            // A log's data is only measured, but the EVM copies it too.
            self.count_cells(length, pass.span);
        }
        (length, self.offset(at, length, pass.span))
    }
}

//! Structs, arrays and byte strings in memory.
//!
//! As in solc, a struct or an array holds its members of reference type by pointer, and a dynamic value starts with a
//! cell for its length.

use std::rc::Rc;

use super::place::Place;
use super::{Lowerer, gas};
use crate::Span;
use crate::diagnostic::Result;
use crate::ir::{ARGUMENTS, BytesOp, CELL, Class, Contents, Op, Operand, SLOTS, Stmt};
use crate::types::{Named, Type};

/// solc reverts on an array of this many cells or more, before gas can run out.
const TOO_MANY_CELLS: u64 = (1 << 59) - 5;

impl Lowerer<'_> {
    /// The class of a struct's field, or with field 0 of an array's elements.
    pub(super) fn class(&mut self, owner: &Type, field: usize) -> Class {
        let next = Class(self.classes.len() as u32);
        *self.classes.entry((owner.clone(), field)).or_insert(next)
    }

    pub(super) fn load(&mut self, class: Class, base: Operand, index: Operand) -> Operand {
        self.charge(gas::MEMORY_ACCESS);
        self.emit_value(|dst| Stmt::Load { dst, class, base, index })
    }

    pub(super) fn store(&mut self, class: Class, base: Operand, index: Operand, value: Operand) {
        self.charge(gas::MEMORY_ACCESS + gas::of_operand(value));
        self.emit(Stmt::Store { class, base, index, value });
    }

    fn allocate(&mut self, bytes: Operand, contents: Contents) -> Operand {
        self.charge(gas::ALLOCATION);
        self.emit_value(|dst| Stmt::Alloc { dst, bytes, contents })
    }

    pub(super) fn bytes_op(&mut self, op: BytesOp, args: &[Operand]) -> Operand {
        self.charge(gas::MEMORY_ACCESS);
        self.emit_value(|dst| Stmt::Bytes { dst, op, args: args.into() })
    }

    pub(super) fn dynamic_length(&mut self, pointer: Operand) -> Operand {
        let class = self.class(&Type::Bytes, 0);
        self.load(class, pointer, 0.into())
    }

    pub(super) fn array_length(&mut self, length: Option<u64>, pointer: Operand) -> Operand {
        length.map_or_else(|| self.dynamic_length(pointer), Operand::from)
    }

    /// An element of an array, at an index that is known to be in range.
    pub(super) fn element(&mut self, array: &Type, base: Operand, index: Operand, span: Span) -> Place {
        let Type::Array(element, length) = array else { unreachable!("only arrays have elements") };
        let index = if length.is_some() { index } else { self.offset(index, 1, span) };
        Place::Cell { ty: (**element).clone(), class: self.class(array, 0), base, index }
    }

    /// A struct or a fixed array with these members.
    pub(super) fn aggregate(&mut self, ty: &Type, members: &[Operand]) -> Operand {
        let bytes = (CELL * members.len() as u64).into();
        if let (Type::Array(..), Some(values)) = (ty, members.iter().map(|member| member.constant()).collect()) {
            members.iter().for_each(|&member| self.charge(gas::MEMORY_ACCESS + gas::of_operand(member)));
            let class = self.class(ty, 0);
            return self.allocate(bytes, Contents::Cells(class, values));
        }
        let pointer = self.allocate(bytes, Contents::Unset);
        for (index, &member) in members.iter().enumerate() {
            let class = self.class(ty, if matches!(ty, Type::Struct(_)) { index } else { 0 });
            self.store(class, pointer, (index as u64).into(), member);
        }
        pointer
    }

    /// What a variable holds before it is assigned.
    pub(super) fn zero_value(&mut self, ty: &Type, span: Span) -> Result<Operand> {
        self.descend(span, |this| match ty {
            Type::Struct(named) => {
                let fields = this.field_types(named)?;
                let members = fields.iter().map(|field| this.zero_value(field, span)).collect::<Result<Vec<_>>>()?;
                Ok(this.aggregate(ty, &members))
            }
            Type::Array(_, Some(length)) => {
                let zeros = Contents::Cells(this.class(ty, 0), Vec::new());
                let pointer = this.allocate((CELL * length).into(), zeros);
                this.clear_elements(ty, pointer, (*length).into(), span)?;
                Ok(pointer)
            }
            Type::Array(_, None) | Type::Bytes | Type::String => Ok(this.dynamic(0.into(), 0.into(), span)),
            _ => Ok(0.into()),
        })
    }

    /// `new T[](length)`
    pub(super) fn new_array(&mut self, ty: &Type, length: Operand, span: Span) -> Result<Operand> {
        self.check_below(length, TOO_MANY_CELLS.into(), "the array is too large for memory", span);
        let bytes = self.compute(Op::Mul(None), &[length, CELL.into()], span);
        let pointer = self.dynamic(length, bytes, span);
        self.clear_elements(ty, pointer, length, span)?;
        Ok(pointer)
    }

    /// A `bytes` of zeros.
    pub(super) fn new_bytes(&mut self, length: Operand, span: Span) -> Operand {
        let padded = self.padded(length, span);
        self.dynamic(length, padded, span)
    }

    /// Rounds a count of bytes up to whole cells.
    pub(super) fn padded(&mut self, length: Operand, span: Span) -> Operand {
        let cells = self.whole_units(length, CELL, span);
        self.uncharged(Op::Mul(None), &[cells, CELL.into()], span)
    }

    fn dynamic(&mut self, length: Operand, content_bytes: Operand, span: Span) -> Operand {
        let bytes = self.offset(content_bytes, CELL, span);
        let pointer = self.allocate(bytes, Contents::Zeros);
        let class = self.class(&Type::Bytes, 0);
        self.store(class, pointer, 0.into(), length);
        pointer
    }

    /// Zeroed memory is the right start for value types. Each other element needs an allocation of its own.
    fn clear_elements(&mut self, array: &Type, pointer: Operand, length: Operand, span: Span) -> Result<()> {
        self.charge_each(length, gas::ZEROING_PER_CELL, span);
        self.count(length);
        match array {
            Type::Array(element, _) if element.is_in_memory() => self.count_to(length, span, |this, index| {
                let zero = this.zero_value(element, span)?;
                let place = this.element(array, pointer, index, span);
                this.write(&place, zero, span)
            }),
            _ => Ok(()),
        }
    }

    pub(super) fn data_offset(&mut self, bytes: &Rc<[u8]>) -> u64 {
        *self.data_offsets.entry(bytes.clone()).or_insert_with(|| {
            self.data.extend_from_slice(bytes);
            (self.data.len() - bytes.len()) as u64
        })
    }

    pub(super) fn text_to_memory(&mut self, bytes: &Rc<[u8]>) -> Operand {
        let length = bytes.len() as u64;
        self.charge(gas::COPY + length + 2 * gas::MEMORY_ACCESS + gas::of_operand(length.into()));
        let contents = Contents::Text { class: self.class(&Type::Bytes, 0), offset: self.data_offset(bytes), length };
        self.allocate((CELL + length.next_multiple_of(CELL)).into(), contents)
    }

    /// solc copies a constant string to memory each time that it is named, however little of it is then read.
    pub(super) fn charge_text_copy(&mut self, bytes: &[u8]) {
        self.charge(gas::ALLOCATION + gas::COPY + bytes.len() as u64);
        self.emit(Stmt::Grow((CELL + (bytes.len() as u64).next_multiple_of(CELL)).into()));
    }

    pub(super) fn trade_field(&mut self, index: usize) -> Operand {
        self.charge(gas::MEMORY_ACCESS);
        self.emit_value(|dst| Stmt::Input { dst, index })
    }

    pub(super) fn trade_to_memory(&mut self, named: &Named) -> Operand {
        let members: Vec<_> = (0..ARGUMENTS).map(|index| self.trade_field(index)).collect();
        self.aggregate(&Type::Struct(named.clone()), &members)
    }

    pub(super) fn slots_to_memory(&mut self, span: Span) -> Result<Operand> {
        let ty = Type::Slots.in_memory();
        let pointer = self.allocate((CELL * SLOTS as u64).into(), Contents::Unset);
        self.count_to((SLOTS as u64).into(), span, |this, index| {
            let value = this.load_slot(index);
            let place = this.element(&ty, pointer, index, span);
            this.write(&place, value, span)
        })?;
        Ok(pointer)
    }
}

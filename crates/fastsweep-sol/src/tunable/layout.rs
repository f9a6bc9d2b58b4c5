//! From what a user says of a table to the table.

use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::FxHashMap;

use super::packing::{ByteOrder, CellType, Packing};
use super::table::{Holder, Literals, Storage, Table};
use super::{Kind, Tunables, wildcard_pattern};
use crate::diagnostic::Result;
use crate::ir::Int;
use crate::{Diagnostic, Span};

const WORD_BYTES: usize = 32;

/// A table as a user describes it. Without a cell type it is an array literal, which describes itself.
#[derive(Clone, Debug, Default)]
pub struct TableLayout {
    pub name: String,
    /// The names or patterns of the literals that hold it, in order. By default its own name.
    pub holders: Vec<String>,
    pub cell: Option<CellType>,
    pub order: Option<ByteOrder>,
    /// The bytes before the first cell.
    pub offset: usize,
    /// By default one axis, with all the cells that fit.
    pub shape: Vec<usize>,
    /// The bytes from one index to the next, for the first axes. The other axes have no gaps.
    pub strides: Vec<usize>,
    /// What is stored for a value of zero.
    pub bias: BigInt,
    /// The knots along each axis of its correction, if it has one.
    pub knots: Vec<usize>,
}

/// An array literal whose elements are all numbers.
pub(super) struct Array {
    pub name: String,
    pub shape: Vec<usize>,
    /// The tunable of each element.
    pub numbers: Vec<usize>,
    pub int: Option<Int>,
}

fn refuse<T>(message: String, help: &str) -> Result<T> {
    Err(Diagnostic::of_file(message).help(help))
}

impl TableLayout {
    fn holder_names(&self) -> &[String] {
        if self.holders.is_empty() { std::slice::from_ref(&self.name) } else { &self.holders }
    }

    /// The shape, and the first bit of each cell in a run of so many bytes.
    fn place_cells(&self, cell_bits: usize, bytes: usize) -> Result<(Vec<usize>, Vec<usize>)> {
        let room = 8 * bytes.saturating_sub(self.offset);
        let mut shape = self.shape.clone();
        if shape.is_empty() {
            let stride = self.strides.first().map_or(cell_bits, |stride| stride.saturating_mul(8));
            shape.push(room.saturating_sub(cell_bits) / stride + 1);
        }
        if self.strides.len() > shape.len() {
            return refuse("there are more strides than axes".into(), "give a `shape` with a length for each axis");
        }
        let mut strides = vec![0; shape.len()];
        let mut gapless = cell_bits;
        for axis in (0..shape.len()).rev() {
            strides[axis] = self.strides.get(axis).map_or(gapless, |stride| stride.saturating_mul(8));
            gapless = strides[axis].saturating_mul(shape[axis]);
        }
        let reaches = shape.iter().zip(&strides).map(|(length, stride)| stride.saturating_mul(length - 1));
        let side_by_side = shape.iter().copied().fold(cell_bits, usize::saturating_mul);
        let needed = reaches.fold(cell_bits, usize::saturating_add).max(side_by_side);
        if needed > room {
            let end = needed.div_ceil(8).saturating_add(self.offset);
            let message = format!("this table needs {end} bytes, and its literals have {bytes}");
            return refuse(message, "check its `type`, `shape`, `strides` and `offset`");
        }
        let starts = shape.iter().zip(strides).fold(vec![8 * self.offset], |outer, (&length, stride)| {
            outer.iter().flat_map(|start| (0..length).map(move |index| start + index * stride)).collect()
        });
        Ok((shape, starts))
    }
}

impl Tunables {
    /// Takes these tables in place of any that were declared before. Each array literal that none of them uses is a
    /// table too. The error comes with the position of the layout that caused it.
    pub fn declare_tables(&mut self, layouts: &[TableLayout]) -> std::result::Result<(), (usize, Diagnostic)> {
        self.list.retain(|tunable| !tunable.is_of_table());
        self.tables.clear();
        let mut owners = FxHashMap::default();
        for (position, layout) in layouts.iter().enumerate() {
            let table = self.table_for(layout).map_err(|error| (position, error))?;
            for bit in self.bits_of(&table) {
                if let Some(other) = owners.insert(bit, &layout.name) {
                    let error = Diagnostic::of_file(format!("cells of this table overlap cells of `{other}`"));
                    return Err((position, error.help("check its `shape`, `strides` and `offset`")));
                }
            }
            self.add_table(table);
        }
        let is_free = |array: &&Array| {
            let is_owned = |&number: &usize| owners.keys().any(|(span, ..)| *span == self.list[number].span);
            !layouts.iter().any(|layout| layout.name == array.name) && !array.numbers.iter().any(is_owned)
        };
        let undeclared = |array: &Array| self.array_table(array, &TableLayout::default()).ok();
        let tables: Vec<_> = self.arrays.iter().filter(is_free).filter_map(undeclared).collect();
        tables.into_iter().for_each(|table| self.add_table(table));
        Ok(())
    }

    /// The hex strings and `bytesN` constants, which can be tuned only as declared tables: name, place and bytes.
    pub fn hex_literals(&self) -> impl Iterator<Item = (&str, Span, usize)> {
        self.hex_literals.iter().map(|literal| (literal.name.as_str(), literal.span, literal.digits.len() / 2))
    }

    fn table_for(&self, layout: &TableLayout) -> Result<Table> {
        let table = match (layout.cell, layout.holder_names()) {
            (Some(cell), _) => self.packed_table(layout, cell.0)?,
            (None, [name]) if let Some(array) = self.arrays.iter().find(|array| array.name == *name) => {
                self.array_table(array, layout)?
            }
            (None, names) => {
                names.iter().try_for_each(|name| self.holders_named(name).map(drop))?;
                return refuse("the key `type` is missing".into(), "a packed table needs it, as in `type = \"int16\"`");
            }
        };
        let fits = layout.knots.len() == table.shape.len()
            && layout.knots.iter().zip(&table.shape).all(|(knots, cells)| knots <= cells);
        if !layout.knots.is_empty() && !fits {
            let message = format!("{:?} knots do not fit a table of shape {:?}", layout.knots, table.shape);
            return refuse(message, "give a count for each axis, from 1 to its length");
        }
        Ok(Table { name: layout.name.clone(), knot_shape: layout.knots.clone(), ..table })
    }

    fn array_table(&self, array: &Array, layout: &TableLayout) -> Result<Table> {
        if layout.order.is_some() || layout.offset > 0 || !layout.strides.is_empty() || layout.bias != BigInt::ZERO {
            return refuse("the key `type` is missing".into(), "without it, an array takes only `shape` and `knots`");
        }
        let shape = if layout.shape.is_empty() { &array.shape } else { &layout.shape };
        if shape.iter().copied().fold(1, usize::saturating_mul) != array.numbers.len() {
            let message =
                format!("`{}` has {} cells, which is not the shape {shape:?}", array.name, array.numbers.len());
            return refuse(message, "the lengths must multiply to the number of cells");
        }
        let written = array.numbers.iter().map(|&number| self.value(number)?.integer().cloned());
        let written = written.collect::<Option<_>>();
        Ok(Table {
            name: array.name.clone(),
            shape: shape.clone(),
            written: written.ok_or_else(|| Diagnostic::of_file("its cells are not all whole numbers"))?,
            first_tunable: 0,
            knot_shape: Vec::new(),
            storage: Storage::Array(array.numbers.clone(), array.int),
        })
    }

    fn packed_table(&self, layout: &TableLayout, cell: Int) -> Result<Table> {
        let holders = layout.holder_names().iter().map(|name| self.holders_named(name));
        let holders = holders.collect::<Result<Vec<_>>>()?.concat();
        let order = match layout.order {
            Some(order) => order,
            None if cell.bits == 8 && holders.iter().all(|holder| matches!(holder, Holder::Hex(_))) => ByteOrder::Big,
            None => {
                let help = "\"big\" has the high byte first, and \"little\" the low one. A word that is read with \
                            `>> (16 * i)` is \"little\"";
                return refuse("the key `order` is missing".into(), help);
            }
        };
        let mut packing = Packing { cell, order, bias: layout.bias.clone(), starts: Vec::new() };
        let bytes_of = |&holder: &Holder| self.bytes_in(holder, &packing, &Literals::default());
        let run: Vec<_> = holders.iter().flat_map(bytes_of).collect();
        let (shape, starts) = layout.place_cells(cell.bits.into(), run.len())?;
        packing.starts = starts;
        Ok(Table {
            name: layout.name.clone(),
            shape,
            written: (0..packing.starts.len()).map(|cell| packing.read(&run, cell)).collect(),
            first_tunable: 0,
            knot_shape: Vec::new(),
            storage: Storage::Packed(holders, packing),
        })
    }

    /// The literals with this name or pattern, in source order.
    fn holders_named(&self, name: &str) -> Result<Vec<Holder>> {
        if let Some(array) = self.arrays.iter().find(|array| array.name == name) {
            return array.numbers.iter().map(|&number| self.word(number, array.int)).collect();
        }
        let pattern = wildcard_pattern(name);
        let strings =
            (0..self.hex_literals.len()).filter(|&literal| pattern.is_match(&self.hex_literals[literal].name));
        let mut holders: Vec<_> = strings.map(Holder::Hex).collect();
        for (index, tunable) in self.list.iter().enumerate().filter(|(_, tunable)| pattern.is_match(&tunable.name)) {
            match tunable.kind {
                Kind::Variable(_, Some(int)) => holders.push(self.word(index, Some(int))?),
                // A function that returns a table's words has other numbers too, by which it chooses one.
                Kind::Inline if tunable.name == name || self.text(index).starts_with("0x") => {
                    holders.push(self.word(index, None)?);
                }
                _ => {}
            }
        }
        if holders.is_empty() {
            let arrays = self.arrays.iter().map(|array| &array.name);
            let strings = self.hex_literals.iter().map(|literal| &literal.name);
            let known = arrays.chain(strings).chain(self.list.iter().map(|tunable| &tunable.name)).map(String::as_str);
            let error =
                Diagnostic::of_file(format!("{} has no array, hex string or word `{name}`", self.source.path()));
            return Err(error.help("name the literals that hold the table with `in`").suggest(name, known));
        }
        holders.sort_by_key(|&holder| self.extent_of(holder).0);
        Ok(holders)
    }

    fn word(&self, tunable: usize, int: Option<Int>) -> Result<Holder> {
        let value = self.value(tunable).and_then(|value| value.integer().cloned());
        if value.is_none_or(|value| value.is_negative()) || int.is_some_and(|int| int.signed) {
            let message = format!("`{}` is not an unsigned word", self.list[tunable].name);
            return refuse(message, "cells can be packed into unsigned integers and hex strings");
        }
        Ok(Holder::Word { tunable, bytes: int.map_or(WORD_BYTES, |int| usize::from(int.bits / 8)) })
    }

    /// A holder's place, and its length in bytes.
    fn extent_of(&self, holder: Holder) -> (Span, usize) {
        match holder {
            Holder::Word { tunable, bytes } => (self.list[tunable].span, bytes),
            Holder::Hex(literal) => (self.hex_literals[literal].span, self.hex_literals[literal].digits.len() / 2),
        }
    }

    /// Each bit that a table's cells take, as a literal, a byte of it and a mask. One bit stands for an array's cell.
    fn bits_of(&self, table: &Table) -> Vec<(Span, usize, u8)> {
        match &table.storage {
            Storage::Array(numbers, _) => numbers.iter().map(|&number| (self.list[number].span, 0, 1)).collect(),
            Storage::Packed(holders, packing) => {
                let bytes_of = |&holder: &Holder| {
                    let (span, length) = self.extent_of(holder);
                    let is_reversed = matches!(holder, Holder::Word { .. }) && packing.order == ByteOrder::Big;
                    (0..length).map(move |byte| (span, if is_reversed { length - 1 - byte } else { byte }))
                };
                let run: Vec<_> = holders.iter().flat_map(bytes_of).collect();
                let bits = (0..packing.starts.len()).flat_map(|cell| packing.bits(cell));
                bits.map(|(byte, mask)| (run[byte].0, run[byte].1, mask)).collect()
            }
        }
    }
}

//! Tables: array literals, and cells that are packed into words or hex strings.
//!
//! Each cell is a tunable, as in `FEES[2][7]`. So is each knot of a table's correction, as in `FEES.knot[0][3]`.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive, Zero};

use super::correction::interpolate;
use super::packing::{Packing, bounds};
use super::{Assignment, Kind, Number, Tunable, Tunables};
use crate::ir::Int;
use crate::numbers::Use;

pub struct Table {
    pub name: String,
    pub shape: Vec<usize>,
    /// The cells as written, with the last axis running fastest.
    pub written: Vec<BigInt>,
    /// The tunable of its first cell. The other cells follow, and then the knots.
    pub first_tunable: usize,
    /// Empty if it has no correction.
    pub(super) knot_shape: Vec<usize>,
    pub(super) storage: Storage,
}

pub(super) enum Storage {
    /// The number inside a function that each cell is, and their type if it is named.
    Array(Vec<usize>, Option<Int>),
    /// The holders' bytes are read as one run.
    Packed(Vec<Holder>, Packing),
}

/// A literal with some of a packed table's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Word { tunable: usize, bytes: usize },
    Hex(usize),
}

/// New values for the literals of the source.
#[derive(Default)]
pub(super) struct Literals {
    /// By tunable.
    pub numbers: BTreeMap<usize, Number>,
    /// By hex literal.
    pub bytes: BTreeMap<usize, Vec<u8>>,
}

/// Such as `[2][7]`, for each element of an array of this shape.
fn subscripts(shape: &[usize]) -> Vec<String> {
    shape.iter().fold(vec![String::new()], |outer, &length| {
        outer.iter().flat_map(|outer| (0..length).map(move |index| format!("{outer}[{index}]"))).collect()
    })
}

impl Table {
    /// The lowest and the highest value of a cell, if its type is known.
    pub fn bounds(&self) -> Option<[BigInt; 2]> {
        match &self.storage {
            Storage::Array(_, int) => int.map(bounds),
            Storage::Packed(_, packing) => Some(bounds(packing.cell).map(|bound| bound - &packing.bias)),
        }
    }

    /// Adds the correction with these values at its knots to all cells, as far as their type allows.
    fn correct(&self, cells: &mut BTreeMap<usize, BigInt>, knots: &BTreeMap<usize, BigInt>) {
        let knot_count = self.knot_shape.iter().product();
        let at_knot = |knot| knots.get(&knot).and_then(BigInt::to_f64).unwrap_or_default();
        let corrections = interpolate(&Vec::from_iter((0..knot_count).map(at_knot)), &self.knot_shape, &self.shape);
        let bounds = self.bounds();
        for (index, correction) in corrections.into_iter().enumerate() {
            let cell = cells.entry(index).or_insert_with(|| self.written[index].clone());
            *cell += BigInt::from_f64(correction.round()).unwrap_or_else(BigInt::zero);
            if let Some([lowest, highest]) = &bounds {
                *cell = (&*cell).clamp(lowest, highest).clone();
            }
        }
    }
}

impl Tunables {
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    pub(super) fn add_table(&mut self, table: Table) {
        let index = self.tables.len();
        let first_tunable = self.list.len();
        let span_of = |cell: usize| match &table.storage {
            Storage::Array(numbers, _) => self.list[numbers[cell]].span,
            Storage::Packed(holders, _) => match holders[0] {
                Holder::Word { tunable, .. } => self.list[tunable].span,
                Holder::Hex(literal) => self.hex_literals[literal].span,
            },
        };
        let cells = subscripts(&table.shape).into_iter().enumerate().map(|(cell, subscript)| Tunable {
            name: format!("{}{subscript}", table.name),
            span: span_of(cell),
            kind: Kind::Cell { table: index, cell },
            uses: vec![Use::Element],
        });
        let knot_subscripts = if table.knot_shape.is_empty() { Vec::new() } else { subscripts(&table.knot_shape) };
        let knots = knot_subscripts.into_iter().enumerate().map(|(knot, subscript)| Tunable {
            name: format!("{}.knot{subscript}", table.name),
            span: span_of(0),
            kind: Kind::Knot { table: index, knot },
            uses: vec![Use::Element],
        });
        let added: Vec<_> = cells.chain(knots).collect();
        self.list.extend(added);
        self.tables.push(Table { first_tunable, ..table });
    }

    /// The constants and the numbers inside functions that a cell or a knot is written into.
    pub(super) fn numbers_behind(&self, tunable: usize) -> Vec<usize> {
        let word = |holder: &Holder| match *holder {
            Holder::Word { tunable, .. } => Some(tunable),
            Holder::Hex(_) => None,
        };
        let (table, cell) = match self.list[tunable].kind {
            Kind::Cell { table, cell } => (table, Some(cell)),
            Kind::Knot { table, .. } => (table, None),
            Kind::Variable(..) | Kind::Inline => return Vec::new(),
        };
        match (&self.tables[table].storage, cell) {
            (Storage::Array(numbers, _), Some(cell)) => vec![numbers[cell]],
            (Storage::Array(numbers, _), None) => numbers.clone(),
            (Storage::Packed(holders, _), _) => holders.iter().filter_map(word).collect(),
        }
    }

    /// The value of each literal that these assignments set, directly or through a table.
    pub(super) fn literals(&self, assignments: &[Assignment]) -> Literals {
        let mut literals = Literals::default();
        let mut cells = vec![BTreeMap::new(); self.tables.len()];
        let mut knots = cells.clone();
        for Assignment { tunable, value } in assignments {
            let integer = || value.integer().expect("a table's numbers are integers").clone();
            match self.list[*tunable].kind {
                Kind::Cell { table, cell } => _ = cells[table].insert(cell, integer()),
                Kind::Knot { table, knot } => _ = knots[table].insert(knot, integer()),
                Kind::Variable(..) | Kind::Inline => _ = literals.numbers.insert(*tunable, value.clone()),
            }
        }
        for ((table, mut cells), knots) in self.tables.iter().zip(cells).zip(knots) {
            if !knots.is_empty() {
                table.correct(&mut cells, &knots);
            }
            match &table.storage {
                _ if cells.is_empty() => {}
                Storage::Array(numbers, _) => {
                    let by_tunable = cells.into_iter().map(|(cell, value)| (numbers[cell], Number::Integer(value)));
                    literals.numbers.extend(by_tunable);
                }
                Storage::Packed(holders, packing) => self.pack(holders, packing, &cells, &mut literals),
            }
        }
        literals
    }

    /// A holder's bytes, with what other tables have put into it.
    pub(super) fn bytes_in(&self, holder: Holder, packing: &Packing, literals: &Literals) -> Vec<u8> {
        match holder {
            Holder::Hex(literal) => {
                let written = || self.hex_literals[literal].bytes(self.source.text());
                literals.bytes.get(&literal).cloned().unwrap_or_else(written)
            }
            Holder::Word { tunable, bytes } => {
                let value = literals.numbers.get(&tunable).cloned().or_else(|| self.value(tunable));
                let word = value.as_ref().and_then(Number::integer).expect("a holder has a value");
                packing.order.bytes_of(word.magnitude(), bytes)
            }
        }
    }

    fn pack(&self, holders: &[Holder], packing: &Packing, cells: &BTreeMap<usize, BigInt>, literals: &mut Literals) {
        let parts: Vec<_> = holders.iter().map(|&holder| self.bytes_in(holder, packing, literals)).collect();
        let mut run = parts.concat();
        cells.iter().for_each(|(&cell, value)| packing.write(&mut run, cell, value));
        let mut rest = run.as_slice();
        for (holder, part) in holders.iter().zip(parts) {
            let bytes = rest.split_off(..part.len()).expect("the run is made of the parts");
            match *holder {
                Holder::Hex(literal) => _ = literals.bytes.insert(literal, bytes.to_vec()),
                Holder::Word { tunable, .. } => {
                    literals.numbers.insert(tunable, Number::Integer(packing.order.word_of(bytes).into()));
                }
            }
        }
    }
}

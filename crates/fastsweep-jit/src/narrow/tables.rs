//! Arrays that are never written after they are made, such as a spline's knots.
//!
//! The source builds such an array anew in every call. Compiled code keeps one copy, and only charges the gas.

use std::sync::Arc;

use fastsweep_sol::ir::{Class, Contents, Program, Stmt, Word};
use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;

use super::Compiler;
use super::limbs::Limb;
use super::numbers::Num;
use super::range::{Range, to_integer, to_limbs};

/// A column of numbers in memory that lives as long as the code.
#[derive(Clone)]
pub(super) struct Column {
    start: Limb,
    /// A power of two.
    rows: u64,
    range: Range,
}

/// A constant array's pointer is its index here.
#[derive(Default)]
pub(super) struct Tables {
    classes: FxHashSet<Class>,
    arrays: Vec<(Vec<Word>, Option<Column>)>,
    /// Classes that were read through a pointer that is not known while compiling. If there are any, the code is
    /// wrong, and is compiled again without them.
    pub escaped: Vec<Class>,
}

impl Tables {
    pub fn new(program: &Program, except: &[Class]) -> Self {
        let (mut made, mut written) = (FxHashSet::default(), FxHashSet::from_iter(except.iter().copied()));
        for function in &program.functions {
            Stmt::walk(&function.body, &mut |stmt| match *stmt {
                Stmt::Alloc { contents: Contents::Cells(class, _), .. } => _ = made.insert(class),
                Stmt::Store { class, .. } => _ = written.insert(class),
                _ => {}
            });
        }
        Self { classes: &made - &written, ..Self::default() }
    }

    pub fn is_constant(&self, class: Class) -> bool {
        self.classes.contains(&class)
    }
}

impl Compiler<'_> {
    /// Takes at least one value.
    pub(super) fn new_column(&mut self, values: &[Word]) -> Column {
        let (values, rows): (Vec<_>, _) =
            (values.iter().copied().map(to_integer).collect(), values.len().next_power_of_two());
        let range = Range::around(values.iter().cloned());
        let mut limbs: Vec<u64> = values.iter().flat_map(|value| to_limbs(value, range.limbs())).collect();
        limbs.resize(rows * range.limbs(), 0);
        Column { start: self.keep::<[u64]>(Arc::from(limbs)), rows: rows as u64, range }
    }

    /// An index outside the column, which a guard has yet to catch, reads some row of it.
    pub(super) fn read_column(&mut self, column: &Column, index: Limb) -> Num {
        self.exact(column.range.clone(), |this, limbs| {
            let index = this.emit.and(index, Limb::Known(column.rows - 1));
            let offset = this.emit.mul(index, Limb::Known(8 * limbs as u64));
            let address = this.emit.add(column.start, offset);
            let address = this.emit.value(address);
            this.emit.load((address, 0), limbs)
        })
    }

    pub(super) fn new_table(&mut self, values: &[Word]) -> Num {
        self.tables.arrays.push((values.to_vec(), None));
        self.numbers.constant(self.tables.arrays.len() - 1)
    }

    pub(super) fn load_from_table(&mut self, class: Class, base: Num, index: Num) -> Num {
        let table =
            self.numbers.known(base).and_then(ToPrimitive::to_usize).filter(|&table| table < self.tables.arrays.len());
        let Some(table) = table else {
            self.tables.escaped.push(class);
            return self.load_cell(class, base, index);
        };
        let (values, column) = self.tables.arrays[table].clone();
        if let Some(index) = self.numbers.known(index).map(ToPrimitive::to_usize).or(values.is_empty().then_some(None))
        {
            return self.numbers.word(index.and_then(|index| values.get(index).copied()).unwrap_or_default());
        }
        let (column, index) = (column.unwrap_or_else(|| self.new_column(&values)), self.limb(index));
        self.tables.arrays[table].1 = Some(column.clone());
        self.read_column(&column, index)
    }
}

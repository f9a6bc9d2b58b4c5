//! Memory and tables. Each limb of each cell that the code really loads is a column.

use std::sync::Arc;

use fastsweep_kernels::Kernel;
use fastsweep_sol::ir::CELL;
use num_traits::ToPrimitive;

use super::numbers::{Number, limb_count, stored_bounds, to_limbs};
use super::plan::{Attachment, Lifetime, Plan, Register, Run, Storage};
use super::terms::{Bounds, Term};
use super::{Lowering, Unsupported};
use crate::ssa::{Inst, Op, Range, Ssa, TableId, Value, Width};

/// More would not stay in the cache.
const MOST_COLUMNS: usize = 2_048;
const MOST_FIELDS: usize = 4_096;

/// Cells with consecutive addresses, and so with consecutive columns.
struct Array {
    cells: std::ops::Range<u64>,
    first_column: usize,
}

pub(super) struct Memory {
    arrays: Vec<Array>,
    limbs_per_cell: usize,
    /// The register of the first column. Memory gets the first columns of the frame, in order.
    first_register: usize,
}

fn cells_in(addresses: &Range) -> Result<std::ops::Range<u64>, Unsupported> {
    let ends = addresses.lo.to_u64().zip(addresses.hi.to_u64());
    ends.map(|(lo, hi)| lo / CELL..hi / CELL + 1).ok_or(Unsupported)
}

impl Memory {
    /// Fails if an address could be anywhere.
    pub fn lay_out(ssa: &Ssa, plan: &mut Plan) -> Result<Self, Unsupported> {
        let (mut reached, mut limbs_per_cell) = (Vec::new(), 1);
        for statement in ssa.live_regions().into_iter().flat_map(|region| &ssa[region].statements) {
            let (address, contents) = match statement.inst {
                Inst::Store { address, ref allowed, .. } => (address, allowed),
                Inst::Define(value) if ssa[value].op == Op::Load => (ssa[value].args[0], ssa.range(value)),
                _ => continue,
            };
            reached.push(cells_in(ssa.range(address))?);
            limbs_per_cell = limbs_per_cell.max(limb_count(contents));
        }
        reached.sort_by_key(|cells| cells.start);

        let mut arrays: Vec<Array> = Vec::new();
        let column_after = |array: &Array| array.first_column + limbs_per_cell * array.cells.clone().count();
        for cells in reached {
            match arrays.last_mut() {
                Some(last) if cells.start < last.cells.end => last.cells.end = last.cells.end.max(cells.end),
                _ => arrays.push(Array { cells, first_column: arrays.last().map_or(0, column_after) }),
            }
        }
        let columns = Some(arrays.last().map_or(0, column_after)).filter(|&columns| columns <= MOST_COLUMNS);
        let first_register = plan.registers.len();
        for _ in 0..columns.ok_or(Unsupported)? {
            plan.register(Storage::Doubles, Lifetime::Memory);
        }
        Ok(Self { arrays, limbs_per_cell, first_register })
    }

    fn column(&self, cell: u64, limb: usize) -> Option<usize> {
        let array = self.arrays.iter().find(|array| array.cells.contains(&cell))?;
        Some(array.first_column + (cell - array.cells.start) as usize * self.limbs_per_cell + limb)
    }

    fn register(&self, cell: u64, limb: usize) -> Option<Register> {
        self.column(cell, limb).map(|column| Register(self.first_register + column))
    }

    /// The constants with which a kernel finds this limb of the cell at an address in `reach`.
    fn addressing(&self, reach: &Range, limb: usize) -> [f64; 4] {
        let cells = cells_in(reach).expect("memory was laid out for this address");
        let column = |cell| self.column(cell, limb).expect("memory was laid out for this address") as f64;
        let offset = column(cells.start) - (cells.start * self.limbs_per_cell as u64) as f64;
        [offset, self.limbs_per_cell as f64 / CELL as f64, column(cells.end - 1), column(cells.start)]
    }
}

/// One limb of every entry of a table.
#[derive(Clone)]
pub(super) struct TableLimb {
    entries: Arc<[f64]>,
    bounds: Bounds,
}

impl Lowering<'_> {
    /// The register of one limb of the cell at a known address.
    fn fixed(&self, address: Term, limb: usize) -> Option<Register> {
        self.memory.register(address.known()? as u64 / CELL, limb)
    }

    pub(super) fn load(&mut self, address: Term, reach: &Range, range: &Range) -> Number {
        let load_limb = |(limb, bounds)| match self.fixed(address, limb) {
            Some(cell) => Term::new(self.plan.column(Kernel::Copy, &[cell], &[]), bounds),
            None => self.plan.term(Kernel::Gather, [address], &self.memory.addressing(reach, limb), bounds),
        };
        Number::of_limbs(stored_bounds(range).into_iter().enumerate().map(load_limb))
    }

    pub(super) fn store(&mut self, address: Term, reach: &Range, number: &Number, allowed: &Range) {
        for (limb, term) in self.plan.stored(number, allowed).into_iter().enumerate() {
            let source = self.plan.register_of(term);
            if let Some(cell) = self.fixed(address, limb) {
                self.blend(cell, source);
                continue;
            }
            let inputs = [self.plan.register_of(address), source];
            let draft = self.plan.draft(Kernel::Scatter, &inputs, &self.memory.addressing(reach, limb));
            self.plan.update(Run { mask: Some(self.active), ..draft }, &[]);
        }
    }

    pub(super) fn clear(&mut self, address: &Range, bytes: &Range) -> Result<(), Unsupported> {
        let [start, bytes] = [address, bytes].map(|range| range.single().and_then(ToPrimitive::to_u64));
        let (start, bytes) = start.zip(bytes).ok_or(Unsupported)?;
        let zero = self.plan.constant(0.0);
        for cell in start / CELL..(start + bytes) / CELL {
            let registers: Vec<_> =
                (0..self.memory.limbs_per_cell).filter_map(|limb| self.memory.register(cell, limb)).collect();
            registers.into_iter().for_each(|register| self.blend(register, zero));
        }
        Ok(())
    }

    /// Writes the active lanes of a column.
    pub(super) fn blend(&mut self, target: Register, source: Register) {
        let draft = self.plan.draft(Kernel::Select, &[source, target], &[]);
        self.plan.update(Run { mask: Some(self.active), ..draft }, &[target]);
    }

    pub(super) fn look_up(&mut self, table: TableId, index: Value) -> Number {
        let limbs = self.tables.entry(table).or_insert_with(|| table_limbs(&self.ssa[table])).clone();
        // The kernel adds a constant to the index for nothing.
        let (term, offset) = match (self.ssa[index].op, &self.ssa[index].args[..]) {
            (Op::Add, &[base, offset]) => self
                .operand_of_operand(base)
                .zip(self.ssa.range(offset).single())
                .and_then(|(base, offset)| Some((base.single().filter(|_| base.limbs.len() == 1)?, offset.to_f64()?))),
            _ => None,
        }
        .unwrap_or_else(|| (self.number(index).limb(0), 0.0));
        self.read_table(limbs, term, offset)
    }

    /// `(word >> amount)` within a width, from a table of all such fields, if the word is an entry of a short table.
    pub(super) fn look_up_field(&mut self, word: Value, amount: Term, width: Width) -> Option<Number> {
        let (Op::Lookup(table), &[row], None) = (self.ssa[word].op, &self.ssa[word].args[..], amount.known()) else {
            return None;
        };
        let step = 1 << amount.bounds.unit;
        let amounts = (0..=amount.bounds.most as usize).step_by(step);
        let per_row = amounts.clone().count();
        let row = self.operand_of_operand(row).filter(|_| self.ssa[table].len() * per_row <= MOST_FIELDS)?.limb(0);
        let fields =
            self.ssa[table].iter().flat_map(|entry| amounts.clone().map(move |amount| width.wrap(&(entry >> amount))));
        let limbs = table_limbs(&fields.collect::<Vec<_>>());

        let first = self.plan.mul(row, Term::constant(per_row as f64));
        let column = self.plan.mul(amount, Term::constant(1.0 / step as f64));
        let index = self.plan.add(first, column);
        Some(self.read_table(limbs, index, 0.0))
    }

    fn read_table(&mut self, limbs: Vec<TableLimb>, index: Term, offset: f64) -> Number {
        let index = self.plan.register_of(index);
        Number::of_limbs(limbs.into_iter().map(|TableLimb { entries, bounds }| {
            let run = Run {
                attachment: Some(Attachment::Table(entries)),
                ..self.plan.draft(Kernel::Lookup, &[index], &[offset])
            };
            Term::new(self.plan.compute(run, 1, false)[0], bounds)
        }))
    }
}

fn table_limbs(entries: &[num_bigint::BigInt]) -> Vec<TableLimb> {
    let count = limb_count(&Range::around(entries));
    let limbs: Vec<f64> = entries.iter().flat_map(|entry| to_limbs(entry, count)).collect();
    let limb = |index| {
        let entries: Arc<[f64]> = limbs[index..].iter().step_by(count).copied().collect();
        let bounds = entries.iter().map(|&entry| Term::constant(entry).bounds).reduce(Bounds::union);
        TableLimb { entries, bounds: bounds.expect("a table has an entry") }
    };
    (0..count).map(limb).collect()
}

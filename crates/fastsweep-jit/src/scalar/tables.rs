//! Tables. Each entry takes only the bytes that it needs, so that large ones stay in the cache.
//!
//! A flattened arm runs on after a guard has failed, so every index is masked.

use std::sync::Arc;

use cranelift_codegen::ir::InstBuilder;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::limbs::{Address, Limb, Limb::Known, Limbs, ZERO};
use super::numbers::{InLimbs, Num, Origin, to_limbs};
use crate::ssa::{Definition, Op, Range, Ssa, TableId, Value};

const LIMB_BYTES: usize = size_of::<u64>();
/// A shorter number is shifted as fast in registers.
const LEAST_SHIFTED_LIMBS: usize = 3;

/// How a row holds its entry: so many bytes of zeros, and then so many of the entry's two's complement.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Layout {
    zeros: usize,
    bytes: usize,
}

/// It has room to shift a word by 256 bits either way.
const SHIFTED: Layout = Layout { zeros: 32, bytes: 96 };

impl Layout {
    /// A power of two.
    fn row_bytes(self) -> usize {
        self.zeros + self.bytes
    }
}

#[derive(Default)]
pub(super) struct Tables {
    ranges: FxHashMap<TableId, Range>,
    addresses: FxHashMap<(TableId, Layout), Limb>,
    /// Each call of a tabulated function has a table of its own, and many are equal.
    contents: FxHashMap<Arc<[u8]>, Limb>,
}

/// A shift's amount as a number times so many bytes, if it is such a product.
fn in_bytes(ssa: &Ssa, amount: Value) -> Option<(Value, u64)> {
    let Definition { op, args, .. } = &ssa[amount];
    let constant = || u32::try_from(ssa.range(args[1]).single()?).ok();
    let bits = match op {
        Op::Copy => return in_bytes(ssa, args[0]),
        Op::Mul => u64::from(constant()?),
        Op::Shl => 1_u64.checked_shl(constant()?)?,
        _ => return None,
    };
    bits.is_multiple_of(8).then_some((args[0], bits / 8))
}

impl Lowering<'_> {
    pub(super) fn look_up(&mut self, table: TableId, index: Num) -> Num {
        let range = self.output.tables.ranges.entry(table).or_insert_with(|| Range::around(&self.ssa[table])).clone();
        let bytes = (range.width().total_bits().div_ceil(u8::BITS) as usize).next_power_of_two();
        let row = self.address_in(table, Layout { zeros: 0, bytes }, index, ZERO);
        if bytes > LIMB_BYTES {
            let num = self.new_in_memory(row, range);
            self.set_origin(num, Origin::Row(table, index));
            return num;
        }
        let limb = self.emit.load_short(row, bytes, range.is_signed());
        self.new_number(&[limb], range)
    }

    /// A long entry that is shifted by a computed amount is read from that far into a padded row. That is how a
    /// strategy reads the cells that it has packed into constants.
    pub(super) fn shift_row(&mut self, shift: &Definition, num: Num, amount: Num) -> Option<Num> {
        let Origin::Row(table, index) = self.origin(num)? else { return None };
        if self.known(amount).is_some() || self.range(num).limb_count() < LEAST_SHIFTED_LIMBS {
            return None;
        }
        let from_entry = |this: &mut Self, distance| match shift.op {
            Op::Shl => this.emit.sub(ZERO, distance),
            _ => distance,
        };
        if let Some((cells, bytes_each)) = in_bytes(self.ssa, shift.args[1]) {
            let cells = self.number(cells);
            let cells = self.limb(cells);
            let bytes = self.emit.mul(cells, Known(bytes_each));
            let first_byte = from_entry(self, bytes);
            let address = self.address_in(table, SHIFTED, index, first_byte);
            return Some(self.new_in_memory(address, shift.range.clone()));
        }

        let (amount, count) = (self.limb(amount), shift.range.limb_count());
        let first_bit = from_entry(self, amount);
        let first_byte = self.emit.shr(first_bit, 3, true);
        let address = self.address_in(table, SHIFTED, index, first_byte);
        let emit = &mut self.emit;
        let loaded = emit.load(address, count + 1);
        let down = emit.and(first_bit, Known(7));
        let up = emit.xor(down, Known(63));
        let funnel = |pair: &[Limb]| {
            let low = emit.binary(pair[0], down, |at, a, b| at.ins().ushr(a, b));
            let started = emit.shl(pair[1], 1);
            let high = emit.binary(started, up, |at, a, b| at.ins().ishl(a, b));
            emit.or(low, high)
        };
        let limbs: Limbs = loaded.windows(2).map(funnel).collect();
        Some(self.new_number(&limbs, shift.range.clone()))
    }

    /// The address of a byte of a row, counted from the start of its entry.
    fn address_in(&mut self, table: TableId, layout: Layout, index: Num, byte: Limb) -> Address {
        let rows = self.ssa[table].len().next_power_of_two();
        let known = self.output.tables.addresses.get(&(table, layout)).copied();
        let first = known.unwrap_or_else(|| self.keep_table(table, layout, rows));
        let index = self.limb(index);
        let row = self.emit.mul(index, Known(layout.row_bytes() as u64));
        let entry = self.emit.add(row, Known(layout.zeros as u64));
        let offset = self.emit.add(entry, byte);
        let inside = self.emit.and(offset, Known((rows * layout.row_bytes()) as u64 - 1));
        let address = self.emit.add(first, inside);
        (self.emit.value(address), 0)
    }

    fn keep_table(&mut self, table: TableId, layout: Layout, rows: usize) -> Limb {
        let mut bytes = Vec::new();
        for entry in &self.ssa[table] {
            bytes.resize(bytes.len() + layout.zeros, 0);
            let limbs = to_limbs(entry, layout.bytes.div_ceil(LIMB_BYTES));
            bytes.extend(limbs.flat_map(u64::to_le_bytes).take(layout.bytes));
        }
        // A read may start at any byte of the last row.
        bytes.resize((rows + 1) * layout.row_bytes(), 0);
        let bytes: Arc<[u8]> = bytes.into();
        let first = self.output.tables.contents.get(&bytes).copied().unwrap_or_else(|| self.keep(bytes.clone()));
        self.output.tables.contents.insert(bytes, first);
        self.output.tables.addresses.insert((table, layout), first);
        first
    }
}

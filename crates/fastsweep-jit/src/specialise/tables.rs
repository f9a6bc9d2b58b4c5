//! Functions of one small number, worked out while compiling.

use num_bigint::BigInt;

use super::builder::Builder;
use crate::ssa::{Op, Range, TableId, Value, Width};

pub(super) const MOST_ROWS: usize = 512;

/// Paths that meet with constants longer than this pass the index of one instead.
const LONGEST_PASSED_BITS: u32 = 128;
const MOST_JOINED_ROWS: usize = 64;

/// The constants that some paths have for one variable, as one table.
pub(super) struct Joined {
    pub entries: Vec<BigInt>,
    /// Where each path's entries start.
    starts: Vec<usize>,
}

/// The bytes of one number are no further apart.
const MOST_ROWS_APART: usize = 4;

/// `table[index] << shift`, where the index is `base + offset`.
struct Read {
    table: TableId,
    shift: u32,
    index: Value,
    base: Value,
    offset: i64,
}

/// Each number of a range, if there are few.
pub(super) fn keys_in(range: &Range) -> Option<impl Iterator<Item = BigInt> + use<>> {
    let (first, count) = (range.lo.clone(), range.count().filter(|&count| count <= MOST_ROWS)?);
    Some((0..count).map(move |row| &first + row))
}

impl Builder {
    /// The entry for `key` in a table whose first entry is for `first_key`. The entries are within `range`.
    pub fn look_up(&mut self, table: TableId, key: Value, first_key: &BigInt, range: Range) -> Value {
        let first_key = self.constant(first_key.clone());
        let index = self.sub(key, first_key);
        match self.known(index).and_then(|index| usize::try_from(index).ok()) {
            Some(index) => self.constant(self.ssa[table][index].clone()),
            None => self.define(Op::Lookup(table), &[index], range),
        }
    }

    /// The entry for `key`, given one for each number in its range.
    pub fn look_up_in(&mut self, entries: Vec<BigInt>, key: Value) -> Value {
        let (range, first_key) = (Range::around(&entries), self.range(key).lo.clone());
        let table = self.new_table(entries);
        self.look_up(table, key, &first_key, range)
    }

    /// `None` unless each value is a constant or an entry of a small table, and some are long.
    pub fn join_constants(&self, values: impl Iterator<Item = Value>) -> Option<Joined> {
        let mut joined = Joined { entries: Vec::new(), starts: Vec::new() };
        for value in values {
            let entries = match self.ssa[value].op {
                Op::Constant => std::slice::from_ref(&self.ssa.range(value).lo),
                Op::Lookup(table) => &self.ssa[table],
                _ => return None,
            };
            if joined.entries.len() + entries.len() > MOST_JOINED_ROWS {
                return None;
            }
            joined.starts.push(joined.entries.len());
            joined.entries.extend_from_slice(entries);
        }
        (Range::around(&joined.entries).width().bits > LONGEST_PASSED_BITS).then_some(joined)
    }

    /// The index in the joined table of the value that this path has.
    pub fn index_among(&mut self, joined: &Joined, path: usize, value: Value) -> Value {
        let first = joined.starts[path];
        let start = self.constant(first);
        let (Op::Lookup(table), args) = self.origin(value) else { return start };
        let index = self.add(args[0], start);
        self.refine(index, &Range::new(first, first + self.ssa[table].len() - 1));
        index
    }

    /// `entry(key)`, if the key has few values.
    pub fn tabulate(&mut self, key: Value, entry: impl Fn(&BigInt) -> BigInt) -> Option<Value> {
        let entries = keys_in(self.range(key))?.map(|key| entry(&key)).collect();
        Some(self.look_up_in(entries, key))
    }

    /// `a + b` from a table of its own, if both are entries of one table a few rows apart, perhaps shifted. That is how
    /// a strategy reads a number of several bytes.
    pub fn join_entries(&mut self, a: Value, b: Value) -> Option<Value> {
        let mut reads = [self.as_entry(a)?, self.as_entry(b)?];
        reads.sort_by_key(|read| read.offset);
        let [first, second] = &reads;
        let apart = usize::try_from(second.offset - first.offset).ok().filter(|&apart| apart < MOST_ROWS_APART)?;
        let range = self.range(a).add(self.range(b));
        if first.base != second.base || range.width().bits > u32::BITS {
            return None;
        }
        let key = (reads.each_ref().map(|read| (read.table, read.shift)), apart);
        let table = self.joined_tables.get(&key).copied().unwrap_or_else(|| {
            let [firsts, seconds] = [first.table, second.table].map(|table| &self.ssa[table]);
            let seconds = seconds.iter().skip(apart).chain(std::iter::repeat(&BigInt::ZERO));
            let entries = firsts.iter().zip(seconds).map(|(a, b)| (a << first.shift) + (b << second.shift)).collect();
            self.new_table(entries)
        });
        self.joined_tables.insert(key, table);
        Some(self.define(Op::Lookup(table), &[first.index], range))
    }

    fn as_entry(&self, value: Value) -> Option<Read> {
        let (entry, shift) = match self.with_constant(value, Op::Shl) {
            Some((entry, shift)) => (entry, u32::try_from(shift).ok()?),
            None => (value, 0),
        };
        let (Op::Lookup(table), args) = self.origin(entry) else { return None };
        let (base, offset) = self.with_constant(args[0], Op::Add).unwrap_or((args[0], BigInt::ZERO));
        Some(Read { table, shift, index: args[0], base, offset: i64::try_from(offset).ok()? })
    }

    /// A wrapped value from a table of its own, if it comes from one. A table of bytes is often read as signed.
    pub fn wrap_table(&mut self, value: Value, width: Width) -> Option<Value> {
        let (Op::Lookup(table), args) = self.origin(value) else { return None };
        if self.ssa[table].len() <= MOST_ROWS && self.parts(value) > 1 {
            return self.map_table(value, &width.range(), |entry| width.wrap(entry));
        }
        let wrapped = match self.wrapped_tables.get(&(table, width)) {
            Some(&wrapped) => wrapped,
            None if self.parts(value) > 1 || !width.signed => return None,
            None => self.new_table(self.ssa[table].iter().map(|entry| width.wrap(entry)).collect()),
        };
        self.wrapped_tables.insert((table, width), wrapped);
        Some(self.define(Op::Lookup(wrapped), &args, width.range()))
    }

    /// `change(value)` from a table of its own, if the value comes from a small table of long numbers. The result is
    /// known to be in `range`.
    pub fn map_table(&mut self, value: Value, range: &Range, change: impl Fn(&BigInt) -> BigInt) -> Option<Value> {
        let (Op::Lookup(table), args) = self.origin(value) else { return None };
        let rows = keys_in(self.range(args[0])).filter(|_| self.parts(value) > 1)?;
        let entry = |row: BigInt| {
            let old = usize::try_from(row).ok().and_then(|row| self.ssa[table].get(row));
            // A row that this path cannot reach must not widen the table.
            old.map_or_else(|| range.lo.clone(), |old| change(old).clamp(range.lo.clone(), range.hi.clone()))
        };
        let entries = rows.map(entry).collect();
        Some(self.look_up_in(entries, args[0]))
    }
}

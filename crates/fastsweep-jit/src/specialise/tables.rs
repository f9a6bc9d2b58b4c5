//! Functions of one small number, worked out while compiling.

use num_bigint::BigInt;

use super::builder::Builder;
use crate::ssa::{Op, Range, TableId, Value, Width};

pub(super) const MOST_ROWS: usize = 512;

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

    /// `entry(key)`, if the key has few values.
    pub fn tabulate(&mut self, key: Value, entry: impl Fn(&BigInt) -> BigInt) -> Option<Value> {
        let entries = keys_in(self.range(key))?.map(|key| entry(&key)).collect();
        Some(self.look_up_in(entries, key))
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

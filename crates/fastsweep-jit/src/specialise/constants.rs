//! Arrays and strings that are never written after they are made, such as a spline's knots or a packed table.
//!
//! The source builds them anew in every call. Here each has one address, above all real memory, and a read there is a
//! look-up. If it turns out that one may be written, or read through a pointer that could also be a real one, the
//! specialiser starts again without it.

use fastsweep_sol::ir::{BytesOp, CELL, Class, Contents, Program, Stmt, Word};
use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Specialiser;
use super::builder::{ABANDON, Flow};
use crate::memory::ADDRESS_SPACE;
use crate::ssa::{Range, TableId, Value, to_integer};

const START: u64 = 2 * ADDRESS_SPACE;
/// Every address must be within the least width that the profile allows.
const END: u64 = 1 << 23;

/// A constant array by the class of its cells. Strings go by the class of their length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Array(Class),
    Text,
}

struct Object {
    address: u64,
    sort: Sort,
    bytes: Vec<u8>,
}

pub(super) struct Constants {
    objects: Vec<Object>,
    stored_classes: FxHashSet<Class>,
    length_class: Option<Class>,
    /// Sorts that are allocated like any other memory.
    excluded: FxHashSet<Sort>,
    /// Sorts for which some access assumed real memory, though it could reach a constant.
    doubted: FxHashSet<Sort>,
    /// By the first and last object, and by the bytes in an entry.
    tables: FxHashMap<(usize, usize, u64), (TableId, Range)>,
    data: Option<TableId>,
}

impl Constants {
    pub fn new(program: &Program, excluded: FxHashSet<Sort>) -> Self {
        let mut stored_classes = FxHashSet::default();
        let mut length_class = None;
        for function in program.functions.iter() {
            Stmt::walk(&function.body, &mut |stmt| match *stmt {
                Stmt::Store { class, .. } => _ = stored_classes.insert(class),
                Stmt::Alloc { contents: Contents::Text { class, .. }, .. } => length_class = Some(class),
                _ => {}
            });
        }
        let (objects, doubted, tables) = Default::default();
        Self { objects, stored_classes, length_class, excluded, doubted, tables, data: None }
    }

    /// The sorts to exclude. If they are more than were excluded, the code just specialised is wrong.
    pub fn exclusions(&self) -> FxHashSet<Sort> {
        let used = self.objects.iter().map(|object| object.sort);
        used.filter(|sort| self.doubted.contains(sort)).chain(self.excluded.iter().copied()).collect()
    }

    /// The address of the constant that new memory with these contents is, if it is one.
    pub fn address_of(&mut self, contents: &Contents, size: u64, program: &Program) -> Option<u64> {
        let (sort, mut bytes): (_, Vec<u8>) = match *contents {
            Contents::Cells(class, ref words) if !self.stored_classes.contains(&class) => {
                (Sort::Array(class), words.iter().flat_map(Word::to_be_bytes::<32>).collect())
            }
            Contents::Text { offset, length, .. } => {
                let text = &program.data[offset as usize..][..length as usize];
                (Sort::Text, [&Word::from(length).to_be_bytes::<32>(), text].concat())
            }
            _ => return None,
        };
        bytes.resize(size.max(CELL) as usize, 0);
        if let Some(same) = self.objects.iter().find(|object| object.sort == sort && object.bytes == bytes) {
            return Some(same.address);
        }
        let address = self.objects.last().map_or(START, Object::end);
        if self.excluded.contains(&sort) {
            return None;
        }
        if address + size >= END {
            self.doubted.insert(sort);
            return None;
        }
        self.objects.push(Object { address, sort, bytes });
        Some(address)
    }
}

impl Object {
    fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
}

impl Specialiser<'_> {
    pub(super) fn load_constant(&mut self, class: Class, address: Value) -> Option<Value> {
        let sort = if Some(class) == self.constants.length_class { Sort::Text } else { Sort::Array(class) };
        self.read_constant(sort, address, CELL)
    }

    /// Serves an operation on bytes from the constants, if it only reads them.
    pub(super) fn read_constant_bytes(&mut self, op: BytesOp, args: &[Value]) -> Flow<Option<Value>> {
        let addresses = match op {
            BytesOp::DataByte => return self.data_byte(args[0]).map(Some),
            BytesOp::Get(1) => return Ok(self.read_constant(Sort::Text, args[0], 1)),
            BytesOp::Copy => &args[..2],
            BytesOp::Get(_) | BytesOp::Put(_) | BytesOp::CopyData | BytesOp::Keccak => &args[..1],
        };
        if addresses.iter().any(|&address| self.builder.range(address).hi >= START.into()) {
            self.constants.doubted.insert(Sort::Text);
        }
        Ok(None)
    }

    /// The byte at `offset` in the program's data.
    fn data_byte(&mut self, offset: Value) -> Flow<Value> {
        let data = &self.request.program.data;
        let last = data.len().checked_sub(1).ok_or(ABANDON)?;
        self.builder.confine(offset, &Range::new(0, last))?;
        let entries = || data.iter().map(|&byte| byte.into()).collect();
        let table = *self.constants.data.get_or_insert_with(|| self.builder.new_table(entries()));
        Ok(self.builder.look_up(table, offset, &0.into(), Range::new(0, u8::MAX)))
    }

    /// The cell or the byte at an address, if that is surely within the constants.
    fn read_constant(&mut self, sort: Sort, address: Value, size: u64) -> Option<Value> {
        let reach = self.builder.range(address);
        if reach.hi < START.into() {
            return None;
        }
        let objects = &self.constants.objects;
        let holder = |address: &BigInt| {
            let address = address.to_u64()?;
            objects.iter().position(|object| (object.address..object.end()).contains(&address))
        };
        let Some((first, last)) = holder(&reach.lo).zip(holder(&reach.hi)) else {
            self.constants.doubted.insert(sort);
            return None;
        };

        let first_key = BigInt::from(objects[first].address / size);
        let (table, range) = self.constants.tables.entry((first, last, size)).or_insert_with(|| {
            let entry = |bytes: &[u8]| match size {
                CELL => to_integer(Word::from_be_slice(bytes)),
                _ => BigInt::from_bytes_be(Sign::Plus, bytes),
            };
            let chunks = objects[first..=last].iter().flat_map(|object| object.bytes.chunks(size as usize));
            let entries: Vec<_> = chunks.map(entry).collect();
            let range = Range::around(&entries);
            (self.builder.new_table(entries), range)
        });
        let (table, range) = (*table, range.clone());
        let key = self.builder.in_units(address, size);
        Some(self.builder.look_up(table, key, &first_key, range))
    }
}

//! Memory. Every write is emitted, and what a cell is known to hold is kept on the path, so that most loads vanish.
//!
//! An allocation gets a fixed address where it can, which makes the addresses of its cells constants. Arrays and
//! strings that nothing writes to are not allocated at all: see [`constants`](super::constants).

use fastsweep_sol::ir::{BytesOp, CELL, Class, Contents, Stmt};
use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;

use super::Specialiser;
use super::builder::Flow;
use super::path::Path;
use crate::memory::{ADDRESS_SPACE, HEAP_BYTES};
use crate::profile::Seen;
use crate::ssa::{Inst, Op, Range, Value, Width};

/// Below it lie the cells that stand for slots. It starts at an odd place, as a number in it may be an address.
pub(super) const FIXED_HEAP: std::ops::Range<u64> = 4_211 * CELL..HEAP_BYTES;

/// The zeros of a longer array are not remembered cell by cell.
const MOST_KNOWN_ZEROS: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Memory(Class),
    Slot(usize),
    /// A slot as the call found it.
    OriginalSlot(usize),
    /// A bit for each slot that the call has touched.
    Touched,
    /// The failure to report if a fee is above the cap: it stands for the statement that last assigned that fee.
    Assignment,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub value: Value,
    /// `None` for fresh zeros.
    pub kind: Option<Kind>,
}

/// A loop that is being specialised as a loop.
struct OpenLoop {
    key: usize,
    /// Fixed addresses from here on were allocated in the current round.
    first_address: u64,
}

#[derive(Default)]
pub(super) struct Memory {
    loops: Vec<OpenLoop>,
    /// Classes that an address was stored to.
    address_classes: FxHashSet<Class>,
    /// Loops that keep memory from one round to the next, so that the rounds cannot share fixed addresses.
    pub keeping_loops: FxHashSet<usize>,
    /// In a recursive function, no address can be fixed.
    pub is_reentrant: bool,
}

impl Memory {
    pub fn new(keeping_loops: FxHashSet<usize>) -> Self {
        Self { keeping_loops, ..Self::default() }
    }

    pub fn keeps(&self, body: &[Stmt]) -> bool {
        self.keeping_loops.contains(&body.as_ptr().addr())
    }

    pub fn enter_loop(&mut self, body: &[Stmt], path: &Path) {
        self.loops.push(OpenLoop { key: body.as_ptr().addr(), first_address: FIXED_HEAP.start + path.fixed_bytes });
    }

    pub fn leave_loop(&mut self) {
        self.loops.pop();
    }

    fn allocate_fixed(&self, bytes: u64, path: &mut Path) -> Option<u64> {
        let address = FIXED_HEAP.start + path.fixed_bytes;
        let is_kept = self.is_reentrant || self.loops.iter().any(|open| self.keeping_loops.contains(&open.key));
        (!is_kept && bytes < FIXED_HEAP.end - address).then(|| {
            path.fixed_bytes += bytes.max(CELL);
            address
        })
    }
}

impl Specialiser<'_> {
    /// What a cell of this kind may hold, wherever it is really stored or carried round a loop.
    pub(super) fn width_of(&self, kind: Kind) -> Width {
        match kind {
            Kind::Memory(class) => {
                // A class that nothing was stored to holds zeros.
                let seen = self.profile.classes[class.0 as usize].union(Seen::of(Default::default()));
                self.builder.target.allowing(seen).expect("zero has a width")
            }
            Kind::Slot(slot) | Kind::OriginalSlot(slot) => {
                self.builder.ssa.slot_widths[slot].expect("a slot in use has a width")
            }
            Kind::Touched | Kind::Assignment => Width::unsigned(u32::BITS),
        }
    }

    fn known_address(&self, address: Value) -> Option<u64> {
        self.builder.known(address).and_then(ToPrimitive::to_u64)
    }

    /// Notes that a value outlives the round of each open loop that began after the cell at `holder` was allocated.
    fn note_held(&mut self, value: Value, holder: Option<u64>) {
        let Memory { loops, keeping_loops, .. } = &mut self.memory;
        for open in loops.iter().filter(|open| holder.is_none_or(|holder| holder < open.first_address)) {
            let fresh = open.first_address..FIXED_HEAP.start + self.path.fixed_bytes;
            let is_fresh = || self.builder.range(value).overlaps(&Range::new(fresh.start, fresh.end - 1));
            if self.builder.may_be_address(value) && !fresh.is_empty() && is_fresh() {
                keeping_loops.insert(open.key);
            }
        }
    }

    /// Notes that a value is handed to the next round of a loop.
    pub(super) fn note_kept(&mut self, value: Value) {
        self.note_held(value, None);
    }

    pub(super) fn allocate(&mut self, bytes: Value, contents: &Contents) -> Flow<Value> {
        let bytes = self.charge_memory(bytes)?;
        let size = self.known_address(bytes);
        if let Some(address) = size.and_then(|size| self.constants.address_of(contents, size, self.request.program)) {
            return Ok(self.builder.constant(address));
        }
        let fixed = size.and_then(|size| self.memory.allocate_fixed(size, &mut self.path));
        let pointer = match fixed {
            Some(address) => {
                // Another path may have had other things here.
                self.path.cells.split_off(&address);
                self.builder.constant(address)
            }
            None => self.builder.define_anew(Op::Allocate, &[bytes], Range::new(HEAP_BYTES, ADDRESS_SPACE - CELL)),
        };
        match *contents {
            Contents::Unset => {}
            Contents::Zeros => self.clear(pointer, bytes, None),
            Contents::Cells(class, ref words) if words.is_empty() => {
                self.clear(pointer, bytes, Some(Kind::Memory(class)))
            }
            Contents::Cells(class, ref words) => {
                for (index, &word) in words.iter().enumerate() {
                    let (index, value) = (self.builder.constant(index), self.builder.word(word));
                    self.store(class, pointer, index, value)?;
                }
            }
            Contents::Text { class, offset, length } => {
                self.clear(pointer, bytes, None);
                let [zero, cell, offset, length] =
                    [0, CELL, offset, length].map(|number| self.builder.constant(number));
                self.store(class, pointer, zero, length)?;
                let start = self.builder.add(pointer, cell);
                self.apply_to_bytes(BytesOp::CopyData, &[start, offset, length])?;
            }
        }
        Ok(pointer)
    }

    fn clear(&mut self, pointer: Value, bytes: Value, kind: Option<Kind>) {
        let inst = Inst::Clear { address: self.builder.operand(pointer), bytes: self.builder.operand(bytes) };
        self.builder.push(inst);
        if let Some((start, size)) = self.known_address(pointer).zip(self.known_address(bytes))
            && size / CELL <= MOST_KNOWN_ZEROS
        {
            let zero = Cell { value: self.builder.constant(0), kind };
            self.path.cells.extend((0..size / CELL).map(|index| (start + CELL * index, zero)));
        }
    }

    /// The address of the cell at `index` from `base`.
    pub(super) fn cell_address(&mut self, base: Value, index: Value) -> Flow<Value> {
        let cell = self.builder.constant(CELL);
        let index = self.builder.confine_word(index, Width::unsigned(ADDRESS_SPACE.ilog2()))?;
        let base = self.builder.confine_word(base, Width::unsigned(u32::BITS))?;
        let offset = self.builder.mul(index, cell);
        Ok(self.builder.add(base, offset))
    }

    pub(super) fn load(&mut self, class: Class, base: Value, index: Value) -> Flow<Value> {
        let address = self.cell_address(base, index)?;
        if let Some(value) = self.load_constant(class, address) {
            return Ok(value);
        }
        let value = self.read_cell(address, Kind::Memory(class));
        if self.builder.ssa[value].op == Op::Load {
            self.builder.notes[value.0].may_be_address = self.memory.address_classes.contains(&class);
        }
        Ok(value)
    }

    pub(super) fn load_at(&mut self, address: u64, kind: Kind) -> Value {
        let address = self.builder.constant(address);
        self.read_cell(address, kind)
    }

    pub(super) fn read_cell(&mut self, address: Value, kind: Kind) -> Value {
        let known = self.known_address(address);
        if let Some(cell) = known.and_then(|address| self.path.cells.get(&address)) {
            return cell.value;
        }
        let value = self.builder.define_anew(Op::Load, &[address], self.width_of(kind).range());
        self.path.cells.extend(known.map(|address| (address, Cell { value, kind: Some(kind) })));
        value
    }

    pub(super) fn store(&mut self, class: Class, base: Value, index: Value, value: Value) -> Flow<()> {
        let address = self.cell_address(base, index)?;
        if self.builder.may_be_address(value) {
            self.memory.address_classes.insert(class);
            self.note_held(value, self.known_address(address));
        }
        self.write_cell(address, Kind::Memory(class), value);
        Ok(())
    }

    pub(super) fn store_at(&mut self, address: u64, kind: Kind, value: Value) {
        let address = self.builder.constant(address);
        self.write_cell(address, kind, value);
    }

    pub(super) fn write_cell(&mut self, address: Value, kind: Kind, value: Value) {
        let width = self.width_of(kind);
        let stored = if width.signed { self.builder.view(value, true) } else { value };
        let [address_operand, stored] = [address, stored].map(|value| self.builder.operand(value));
        self.builder.push(Inst::Store { address: address_operand, value: stored, allowed: width.range() });

        if let Some(address) = self.known_address(address) {
            self.path.cells.insert(address, Cell { value, kind: Some(kind) });
            return;
        }
        let reach = self.builder.range(address);
        let may_be_hit = |cell: &Cell| match (cell.kind, kind) {
            (None, Kind::Memory(_)) | (Some(Kind::Slot(_)), Kind::Slot(_)) => true,
            (own, _) => own == Some(kind),
        };
        self.path.cells.retain(|&address, cell| !(may_be_hit(cell) && reach.contains(&address.into())));
    }

    pub(super) fn apply_to_bytes(&mut self, op: BytesOp, args: &[Value]) -> Flow<Value> {
        let mut args = args.to_vec();
        let addresses = if matches!(op, BytesOp::Put(_)) { 1 } else { args.len() };
        for arg in &mut args[..addresses] {
            *arg = self.builder.confine_word(*arg, Width::unsigned(u32::BITS))?;
        }
        if let Some(value) = self.read_constant_bytes(op, &args)? {
            return Ok(value);
        }
        let bits = if let BytesOp::Get(count) = op { 8 * u32::from(count) } else { 256 };
        Ok(self.builder.define_anew(Op::Bytes(op), &args, Width::unsigned(bits).range()))
    }
}

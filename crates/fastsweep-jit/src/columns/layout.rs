//! Where the driver puts a call's inputs, and finds its results.
//!
//! Between calls, a simulation's slots and parameters are a *row* of limbs. Those that a call may change come first,
//! and then the others that it reads.

use fastsweep_kernels::{Index, Rows};
use fastsweep_sol::ir::{ARGUMENTS, SLOTS, Word};
use rustc_hash::FxHashMap;

use super::allocate::Allocation;
use super::boundary::{Given, Results};
use super::numbers::{limbs_to_word, word_to_limbs};
use super::plan::{Plan, Register};
use super::terms::Term;
use crate::Slots;
use crate::ssa::result;

pub(super) struct Layout {
    pub constants: Vec<(Index, f64)>,
    pub trade: [Index; ARGUMENTS],
    pub row_length: usize,
    /// The places of each one's limbs in a row.
    slots: [Vec<usize>; SLOTS],
    parameters: Vec<Vec<usize>>,
    pub loads: Vec<[Index; 2]>,
    pub stores: Vec<[Index; 2]>,

    pub returned: Index,
    pub revert: Index,
    pub may_exceed_cap: bool,
    pub scalars: [Index; result::SLOTS],
    pub fees: [[Index; 2]; 2],
}

fn registers(limbs: &[Term]) -> impl Iterator<Item = Register> {
    limbs.iter().filter_map(|limb| limb.register)
}

impl Layout {
    pub fn new(plan: &Plan, given: &Given, results: &Results, allocation: &Allocation) -> Self {
        let used = |register: Register| allocation.place(register).map(|place| place as Index);
        // What no kernel reads goes to a spare column.
        let spare = allocation.columns as Index;
        let column = |register: Register| used(register).unwrap_or(spare);
        let in_twos =
            |columns: Vec<Index>| columns.chunks(2).map(|two| [two[0], *two.get(1).unwrap_or(&spare)]).collect();

        let written =
            results.slots.iter().flat_map(|(slot, new)| registers(&given.slots[*slot]).zip(new.iter().copied()));
        let changes: FxHashMap<_, _> = written.filter(|(old, new)| old != new).collect();
        let mut row: Vec<_> =
            given.slots.iter().chain(&given.parameters).flat_map(|limbs| registers(limbs)).map(Some).collect();
        row.sort_by_key(|limb| limb.map(|limb| (!changes.contains_key(&limb), used(limb).is_none())));
        if changes.len() % 2 == 1 {
            row.insert(changes.len(), None);
        }
        let loaded = row.iter().rposition(|limb| limb.and_then(used).is_some()).map_or(0, |last| last + 1);
        let place_of: FxHashMap<_, _> =
            row.iter().zip(0..).filter_map(|(limb, place)| Some(((*limb)?, place))).collect();
        let places = |limbs: &Vec<Term>| registers(limbs).map(|limb| place_of[&limb]).collect();
        Self {
            constants: plan
                .constants
                .iter()
                .filter_map(|(&bits, &it)| Some((used(it)?, f64::from_bits(bits))))
                .collect(),
            trade: given.trade.map(column),
            row_length: row.len(),
            slots: given.slots.each_ref().map(places),
            parameters: given.parameters.iter().map(places).collect(),
            loads: in_twos(row[..loaded].iter().map(|limb| limb.map_or(spare, column)).collect()),
            stores: in_twos(row[..changes.len()].iter().flatten().map(|limb| column(changes[limb])).collect()),
            returned: column(results.returned),
            revert: column(results.revert),
            may_exceed_cap: results.may_exceed_cap,
            scalars: results.scalars.map(column),
            fees: results.fees.map(|pair| pair.map(column)),
        }
    }

    /// Each word must have the width that the code assumes.
    pub fn write_row(&self, rows: &mut Rows, row: u8, slots: &Slots, parameters: &[Word]) {
        for (places, &word) in self.slots.iter().zip(slots).chain(self.parameters.iter().zip(parameters)) {
            write_limbs(rows, row, places, word);
        }
    }

    /// Like [`Layout::write_row`], for one slot.
    pub fn write_slot(&self, rows: &mut Rows, row: u8, slot: usize, word: Word) {
        write_limbs(rows, row, &self.slots[slot], word);
    }

    /// Brings the slots that the code uses up to date.
    pub fn read_row(&self, rows: &Rows, row: u8, slots: &mut Slots) {
        for (places, slot) in self.slots.iter().zip(slots).filter(|(places, _)| !places.is_empty()) {
            *slot = limbs_to_word(places.iter().map(|&place| rows.get(row, place)));
        }
    }
}

fn write_limbs(rows: &mut Rows, row: u8, places: &[usize], word: Word) {
    word_to_limbs(word, true, places.len()).zip(places).for_each(|(limb, &place)| rows.set(row, place, limb));
}

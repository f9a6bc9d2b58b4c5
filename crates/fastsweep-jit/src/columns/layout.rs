//! Where the driver puts a call's inputs, and finds its results.
//!
//! Between calls, a simulation's slots and parameters are a *row* of limbs.

use std::ops::Range;

use fastsweep_kernels::Index;
use fastsweep_sol::ir::{SLOTS, Word};

use super::allocate::Allocation;
use super::boundary::{Given, Results};
use super::numbers::{from_limbs, to_limbs};
use super::plan::{Plan, Register};
use super::terms::Term;
use crate::Slots;
use crate::ssa::{result, to_integer, to_word};

/// A place in a row, and the column that it is copied to or from.
pub(super) type Move = (usize, Index);

pub(super) struct Layout {
    pub constants: Vec<(Index, f64)>,
    /// The fields of the trade that the code reads.
    pub trade: Vec<(usize, Index)>,
    pub row_length: usize,
    slots: [Range<usize>; SLOTS],
    parameters: Vec<Range<usize>>,
    pub loads: Vec<Move>,
    pub stores: Vec<Move>,

    pub returned: Index,
    pub revert: Index,
    pub may_exceed_cap: bool,
    pub scalars: [Index; result::SLOTS],
    pub fees: [[Index; 2]; 2],
}

impl Layout {
    pub fn new(plan: &Plan, given: &Given, results: &Results, allocation: &Allocation) -> Self {
        let used = |register: Register| allocation.place(register).map(|place| place as Index);
        let column = |register: Register| used(register).expect("a result has a place");
        let mut row: Vec<Register> = Vec::new();
        let mut append = |limbs: &Vec<Term>| {
            row.extend(limbs.iter().filter_map(|limb| limb.register));
            row.len() - limbs.len()..row.len()
        };
        let slots = given.slots.each_ref().map(&mut append);
        let parameters = given.parameters.iter().map(append).collect();

        let written = results.slots.iter().flat_map(|(slot, limbs)| slots[*slot].clone().zip(limbs.iter().copied()));
        let changed = written.filter(|&(place, limb)| row[place] != limb);
        Self {
            constants: plan
                .constants
                .iter()
                .filter_map(|(&bits, &it)| Some((used(it)?, f64::from_bits(bits))))
                .collect(),
            trade: (0..).zip(given.trade).filter_map(|(field, register)| Some((field, used(register)?))).collect(),
            row_length: row.len(),
            loads: (0..).zip(&row).filter_map(|(place, &register)| Some((place, used(register)?))).collect(),
            stores: changed.map(|(place, limb)| (place, column(limb))).collect(),
            slots,
            parameters,
            returned: column(results.returned),
            revert: column(results.revert),
            may_exceed_cap: results.may_exceed_cap,
            scalars: results.scalars.map(column),
            fees: results.fees.map(|pair| pair.map(column)),
        }
    }

    /// Each word must have the width that the code assumes.
    pub fn write_row(&self, row: &mut [f64], slots: &Slots, parameters: &[Word]) {
        for (places, &word) in self.slots.iter().zip(slots).chain(self.parameters.iter().zip(parameters)) {
            write_limbs(&mut row[places.clone()], word);
        }
    }

    /// Like [`Layout::write_row`], for one slot.
    pub fn write_slot(&self, row: &mut [f64], slot: usize, word: Word) {
        write_limbs(&mut row[self.slots[slot].clone()], word);
    }

    /// Brings the slots that the code uses up to date.
    pub fn read_row(&self, row: &[f64], slots: &mut Slots) {
        for (places, slot) in self.slots.iter().zip(slots).filter(|(places, _)| !places.is_empty()) {
            *slot = to_word(&from_limbs(&row[places.clone()]));
        }
    }
}

fn write_limbs(limbs: &mut [f64], word: Word) {
    to_limbs(&to_integer(word), limbs.len()).zip(limbs).for_each(|(limb, place)| *place = limb);
}

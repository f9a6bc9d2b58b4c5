//! The counts that the interpreter and compiled code keep for a call, and the bounds on its gas that follow from them.

use fastsweep_sol::ir::{CELL, Word};

use super::GAS_LIMIT;
use crate::Slots;

const TRANSACTION: u64 = 21_000;
/// Calldata is 196 bytes, of which at most 73 are not zero.
pub(crate) const TRANSACTION_AND_CALLDATA: u64 = TRANSACTION + 73 * 16 + 123 * 4;

/// A warm access, and finding the slot. It counts as computing.
pub(crate) const ACCESS_SLOT: u64 = 130;
/// The surcharges on a warm access. A cold load pays 100 less than a cold store, but solc may drop the load.
pub(crate) const COLD_SLOT: u64 = 2_100;
pub(crate) const CHANGE_SLOT: u64 = 2_800;
pub(crate) const FILL_SLOT: u64 = 19_900;
/// The least that changing a slot costs in all, and what filling an empty one adds to that.
const LEAST_PER_CHANGE: u64 = 5_000;
const FILL_OVER_CHANGE: u64 = FILL_SLOT - CHANGE_SLOT;

/// Memory costs this for each cell, and a part that grows with the square.
pub(crate) const CELL_GAS: u64 = 3;
pub(crate) const SQUARE_CELLS_PER_GAS: u64 = 512;
/// solc's scratch space and the encoding of the results, where the bytecode is not known.
pub(crate) const STATIC_SPARE_CELLS: u64 = 16;

/// The jump back to a loop's head.
pub(crate) const LEAST_PER_REPEAT: u64 = 8;

/// What a call has used so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The compiler's charges for computing, which are several times too high.
    pub(crate) compute: u64,
    pub(crate) cells: u64,
    /// Stores of a new value into a slot that has its original one: where that is zero, and where it is not.
    pub fills: u64,
    pub(crate) changes: u64,
    /// A bit for each slot.
    pub(crate) touched: u32,
}

impl Usage {
    /// Compiled code abandons a call that reaches one of these.
    pub(crate) const MAX_COMPUTE: u64 = 1 << 24;
    pub(crate) const MAX_CELLS: u64 = 1 << 15;

    pub(crate) fn is_exhausted(self) -> bool {
        self.compute >= Self::MAX_COMPUTE || self.cells >= Self::MAX_CELLS
    }

    #[inline]
    pub(crate) fn charge(&mut self, gas: u64) {
        self.compute = self.compute.saturating_add(gas);
    }

    pub(crate) fn grow(&mut self, bytes: u64) {
        self.cells = self.cells.saturating_add(bytes / CELL);
    }

    pub(crate) fn access(&mut self, slot: usize) {
        self.touched |= 1 << slot;
        self.charge(ACCESS_SLOT);
    }

    /// A slot that is put back and changed again pays again.
    pub(crate) fn store(&mut self, slot: usize, [original, present, new]: [Word; 3]) {
        self.access(slot);
        if present == original && new != original {
            *(if original.is_zero() { &mut self.fills } else { &mut self.changes }) += 1;
        }
    }

    /// With up to this many fills, the [`lower_bound`] of a call that touches these slots is within the limit.
    pub(crate) fn affordable_fills(self) -> u64 {
        let changed = u64::from(self.touched.count_ones()).min(self.changes.saturating_add(self.fills));
        (GAS_LIMIT - TRANSACTION_AND_CALLDATA - LEAST_PER_CHANGE * changed) / FILL_OVER_CHANGE
    }

    /// An upper bound on all but computing and memory.
    #[inline]
    pub fn transaction_and_slots(self) -> u64 {
        let cold = COLD_SLOT * u64::from(self.touched.count_ones());
        TRANSACTION_AND_CALLDATA + cold + CHANGE_SLOT * self.changes + FILL_SLOT * self.fills
    }

    /// An upper bound on the gas before refunds, given one on the `computing`.
    #[inline]
    pub(crate) fn bound(self, computing: u64, spare_cells: u64) -> u64 {
        let cells = self.cells.saturating_add(spare_cells).min(u32::MAX.into());
        let memory = CELL_GAS * cells + cells * cells / SQUARE_CELLS_PER_GAS;
        computing.saturating_add(self.transaction_and_slots() + memory)
    }

    /// An upper bound on the gas before refunds that holds whatever solc's optimizer does.
    pub fn static_bound(self) -> u64 {
        self.bound(self.compute, STATIC_SPARE_CELLS)
    }
}

/// A lower bound on a call's gas, and how many empty slots it fills.
pub(crate) fn lower_bound(inputs: &[Word], before: &Slots, after: &Slots) -> (u64, usize) {
    let bytes = inputs.iter().flat_map(|word| word.to_le_bytes::<32>());
    let calldata: u64 = bytes.map(|byte| if byte == 0 { 4 } else { 16 }).sum();
    let changed = || before.iter().zip(after).filter(|(old, new)| old != new);
    let filled = changed().filter(|(old, _)| old.is_zero()).count();
    let storage = LEAST_PER_CHANGE * changed().count() as u64 + FILL_OVER_CHANGE * filled as u64;
    (TRANSACTION + calldata + storage, filled)
}

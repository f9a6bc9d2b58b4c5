//! The gas screen: cheap bounds on what a call would cost on the EVM.

use fastsweep_sol::ir::{Entry, Word};
use serde::{Deserialize, Serialize};

use crate::Slots;

pub const GAS_LIMIT: u64 = Entry::AfterSwap.gas_limit();

/// Calls whose upper bound is at most this need no second look.
pub const SAFE_GAS: u64 = 245_000;

const TRANSACTION: u64 = 21_000;
/// Calldata is 196 bytes, of which at most 73 are not zero.
const MOST_CALLDATA: u64 = 73 * 16 + 123 * 4;
const COLD_SLOT: u64 = 2_100;
const CHANGE_SLOT: u64 = 2_900;
const FILL_SLOT: u64 = 20_000;
pub(crate) const LOAD_SLOT: u64 = 130;
pub(crate) const STORE_SLOT: u64 = 130 + CHANGE_SLOT;
/// solc's scratch space, and the encoding of the results.
const SPARE_CELLS: u64 = 16;

/// There are 32 to each doubling, from 2^16 up to [`Usage::MAX_COMPUTE`]. A double's leading bits count them.
pub const BANDS: usize = 256;
const BAND_SHIFT: u32 = 47;
const FIRST_BAND: u64 = 65_536_f64.to_bits() >> BAND_SHIFT;

/// What a call has used so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub compute: u64,
    pub cells: u64,
    /// Stores of something into an empty slot.
    pub fills: u64,
    /// A bit for each slot.
    pub touched: u32,
    pub written: u32,
}

impl Usage {
    /// Past these a call is abandoned. They are far beyond any call that fits the gas limit.
    pub const MAX_COMPUTE: u64 = 1 << 24;
    pub const MAX_CELLS: u64 = 1 << 15;

    /// Compiled code keeps the three counts in one register, and the two masks in another.
    pub const CELLS_SHIFT: u32 = 28;
    pub const FILLS_SHIFT: u32 = 48;
    pub const WRITTEN_SHIFT: u32 = 32;
    /// The bits of the counts that are set once the call is exhausted.
    pub const EXHAUSTED: u64 =
        ((1 << Self::FILLS_SHIFT) - 1) & !((Self::MAX_CELLS - 1) << Self::CELLS_SHIFT | (Self::MAX_COMPUTE - 1));

    pub fn pack(self) -> [u64; 2] {
        [
            self.compute.wrapping_add(self.cells << Self::CELLS_SHIFT).wrapping_add(self.fills << Self::FILLS_SHIFT),
            u64::from(self.touched) | u64::from(self.written) << Self::WRITTEN_SHIFT,
        ]
    }

    #[inline]
    pub fn unpack([counts, masks]: [u64; 2]) -> Self {
        Self {
            compute: counts % Self::MAX_COMPUTE,
            cells: (counts >> Self::CELLS_SHIFT) % Self::MAX_CELLS,
            fills: counts >> Self::FILLS_SHIFT,
            touched: masks as u32,
            written: (masks >> Self::WRITTEN_SHIFT) as u32,
        }
    }

    pub fn is_exhausted(self) -> bool {
        self.compute >= Self::MAX_COMPUTE || self.cells >= Self::MAX_CELLS
    }

    /// The most slots that a call with these masks can fill before its storage alone may break the limit.
    pub fn affordable_fills(self) -> u64 {
        (GAS_LIMIT - Self { fills: 0, ..self }.estimate().storage) / (FILL_SLOT - CHANGE_SLOT)
    }

    #[inline]
    pub fn estimate(self) -> Estimate {
        // Every store was charged as a change. The first one to each slot counts as storage.
        let changes = CHANGE_SLOT * u64::from(self.written.count_ones());
        let slots = COLD_SLOT * u64::from(self.touched.count_ones()) + (FILL_SLOT - CHANGE_SLOT) * self.fills;
        let cells = self.cells.min(Self::MAX_CELLS) + SPARE_CELLS;
        Estimate {
            storage: TRANSACTION + MOST_CALLDATA + slots + changes,
            compute: self.compute.saturating_sub(changes).saturating_add(3 * cells + cells * cells / 512),
        }
    }
}

/// An upper bound on a call's gas before refunds, in two parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Estimate {
    /// The transaction and the slots, whose prices are known.
    pub storage: u64,
    /// Everything else, which depends on solc's optimizer and so is overestimated.
    pub compute: u64,
}

impl Estimate {
    pub fn upper_bound(self) -> u64 {
        self.storage.saturating_add(self.compute)
    }

    /// Calls whose estimates for computing are within some 2% of each other share a band. They are mostly the same
    /// path through the code.
    #[inline]
    pub fn band(self) -> usize {
        let float = (self.compute as i64 as f64).to_bits() >> BAND_SHIFT;
        (float.saturating_sub(FIRST_BAND) as usize).min(BANDS - 1)
    }

    /// The heaviest estimate that is neither above this one nor above `band`.
    pub(crate) fn within(self, band: usize) -> Self {
        let next = f64::from_bits((FIRST_BAND + band as u64 + 1) << BAND_SHIFT) as u64;
        Self { compute: if band < self.band() { next - 1 } else { self.compute }, ..self }
    }

    /// The gas if computing costs `ratio` times its estimate.
    pub fn scaled(self, ratio: f64) -> f64 {
        self.storage as f64 + ratio * self.compute as f64
    }
}

/// A lower bound on a call's gas, and how many empty slots it fills.
pub(crate) fn lower_bound(inputs: &[Word], before: &Slots, after: &Slots) -> (u64, usize) {
    let bytes = inputs.iter().flat_map(|word| word.to_le_bytes::<32>());
    let calldata: u64 = bytes.map(|byte| if byte == 0 { 4 } else { 16 }).sum();
    let changed = || before.iter().zip(after).filter(|(old, new)| old != new);
    let filled = changed().filter(|(old, _)| old.is_zero()).count();
    let storage = (COLD_SLOT + CHANGE_SLOT) * changed().count() as u64 + (FILL_SLOT - CHANGE_SLOT) * filled as u64;
    (TRANSACTION + calldata + storage, filled)
}

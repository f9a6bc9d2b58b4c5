//! What simulations keep between their calls, and its way into the lanes of columns and back.

use fearless_simd::{Level, Simd, SimdBase, SimdCombine, dispatch, f64x2};

use crate::{Columns, Index, Mask, lanes_of};

/// A simulation is a byte, which spares the moves their bounds checks.
pub const MOST_ROWS: usize = 1 << u8::BITS;
/// Lanes move in blocks of this many.
pub const BLOCK: usize = 4;

/// A row of doubles for each simulation. They are kept in twos, which halves the loads and stores that move them.
pub struct Rows {
    level: Level,
    /// The padding is a cache line, so that the first rows of different places do not share a few sets of the cache.
    twos: Vec<[[f64; 2]; MOST_ROWS + 4]>,
}

/// The columns of a row's places, two by two from its start.
pub type Moves = [[Index; 2]];

impl Rows {
    pub fn new(level: Level, length: usize) -> Self {
        Self { level, twos: vec![[[0.0; 2]; MOST_ROWS + 4]; length.div_ceil(2)] }
    }

    pub fn get(&self, row: u8, place: usize) -> f64 {
        self.twos[place / 2][usize::from(row)][place % 2]
    }

    pub fn set(&mut self, row: u8, place: usize, value: f64) {
        self.twos[place / 2][usize::from(row)][place % 2] = value;
    }

    /// Gives each lane its row.
    pub fn load(&self, rows: &[[u8; BLOCK]], moves: &Moves, columns: &mut Columns) {
        dispatch!(self.level, simd => self.load_with(simd, rows, moves, columns));
    }

    #[inline(always)]
    fn load_with<S: Simd>(&self, simd: S, rows: &[[u8; BLOCK]], moves: &Moves, columns: &mut Columns) {
        for (kept, &[first, second]) in self.twos.iter().zip(moves) {
            for (lane, block) in (0..crate::LANES).step_by(BLOCK).zip(rows) {
                let a = f64x2::from_slice(simd, &kept[usize::from(block[0])]);
                let b = f64x2::from_slice(simd, &kept[usize::from(block[1])]);
                let c = f64x2::from_slice(simd, &kept[usize::from(block[2])]);
                let d = f64x2::from_slice(simd, &kept[usize::from(block[3])]);
                a.zip_low(b).combine(c.zip_low(d)).store_slice(&mut columns[usize::from(first)][lane..lane + BLOCK]);
                a.zip_high(b).combine(c.zip_high(d)).store_slice(&mut columns[usize::from(second)][lane..lane + BLOCK]);
            }
        }
    }

    /// Writes each lane to its row. Of lanes with one row, the first counts.
    pub fn store(&mut self, rows: &[[u8; BLOCK]], moves: &Moves, columns: &Columns) {
        dispatch!(self.level, simd => self.store_with(simd, rows, moves, columns));
    }

    #[inline(always)]
    fn store_with<S: Simd>(&mut self, simd: S, rows: &[[u8; BLOCK]], moves: &Moves, columns: &Columns) {
        for (kept, &[first, second]) in self.twos.iter_mut().zip(moves) {
            let firsts = columns[usize::from(first)].as_chunks::<BLOCK>().0;
            let seconds = columns[usize::from(second)].as_chunks::<BLOCK>().0;
            for ((block, firsts), seconds) in rows.iter().zip(firsts).zip(seconds).rev() {
                for lane in [2, 0] {
                    let firsts = f64x2::from_slice(simd, &firsts[lane..lane + 2]);
                    let seconds = f64x2::from_slice(simd, &seconds[lane..lane + 2]);
                    firsts.zip_high(seconds).store_slice(&mut kept[usize::from(block[lane + 1])]);
                    firsts.zip_low(seconds).store_slice(&mut kept[usize::from(block[lane])]);
                }
            }
        }
    }

    /// Like [`Self::store`], for some lanes only.
    pub fn store_lanes(&mut self, rows: &[u8], lanes: Mask, moves: &Moves, columns: &Columns) {
        for (kept, &[first, second]) in self.twos.iter_mut().zip(moves) {
            for lane in lanes_of(lanes) {
                kept[usize::from(rows[lane])] = [columns[usize::from(first)][lane], columns[usize::from(second)][lane]];
            }
        }
    }
}

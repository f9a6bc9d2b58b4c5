//! Runs column code for some simulations: packs those that are called into the lanes, and takes the results back.

use std::sync::Arc;

use fastsweep_kernels::{Amounts, BLOCK, Frame, Index, LANES, MOST_ROWS, Mask, Rows, lanes_of};
use fastsweep_market::{Fees, LANES as MARKET_LANES};
use fastsweep_sol::ir::Word;

use super::Code;
use super::plan::{ALL, CALLED, LANE_COUNT};
use crate::Slots;
use crate::code::Ending;
use crate::group::Boards;
use crate::ssa::result;

pub(crate) struct Batch {
    code: Arc<Code>,
    frame: Frame,
    rows: Rows,
    /// The simulation in each lane of the latest run. The first also fills the last block.
    simulations: [u8; LANES],
    /// For each simulation, the highest bound on the gas of a call that has quoted.
    peaks: [f64; MOST_ROWS],
}

impl Batch {
    /// For simulations below [`MOST_ROWS`].
    pub fn new(code: Arc<Code>) -> Self {
        let mut frame = Frame::default();
        for &(column, constant) in &code.layout.constants {
            frame.columns()[usize::from(column)].fill(constant);
        }
        frame.set_mask(ALL.0 as Index, Mask::MAX);
        let rows = Rows::new(code.level, code.layout.row_length);
        Self { code, frame, rows, simulations: [0; LANES], peaks: [0.0; MOST_ROWS] }
    }

    pub fn write_row(&mut self, simulation: usize, slots: &Slots, parameters: &[Word]) {
        self.code.layout.write_row(&mut self.rows, simulation as u8, slots, parameters);
    }

    pub fn write_slot(&mut self, simulation: usize, slot: usize, word: Word) {
        self.code.layout.write_slot(&mut self.rows, simulation as u8, slot, word);
    }

    pub fn read_row(&self, simulation: usize, slots: &mut Slots) {
        self.code.layout.read_row(&self.rows, simulation as u8, slots);
    }

    pub fn peak_gas(&self, simulation: usize) -> u64 {
        self.peaks[simulation] as u64
    }

    /// Runs the calls of one to [`LANES`] simulations, one in each lane. Those that quote have their slots written.
    ///
    /// Returns the lanes that did not quote: they returned a fee above the cap, reverted or were abandoned.
    pub fn run(&mut self, simulations: &[usize], boards: &mut Boards, amounts: &[[u64; 2]]) -> Mask {
        let count = simulations.len();
        self.load_trades(simulations, boards);
        let blocks = &self.simulations.as_chunks().0[..count.div_ceil(BLOCK)];
        let layout = &self.code.layout;
        self.rows.load(blocks, &layout.loads, self.frame.columns());

        let called = Mask::MAX >> (LANES - count);
        self.frame.set_mask(LANE_COUNT.0 as Index, count as Mask);
        self.frame.set_mask(CALLED.0 as Index, called);
        let (columns, masks) = self.frame.parts();
        self.code.machine.run(columns, &Amounts(amounts), masks);

        let mut quoted = self.frame.mask(layout.returned);
        let columns = self.frame.columns();
        if layout.may_exceed_cap {
            let failures = &columns[usize::from(layout.scalars[result::FAILURE])];
            quoted &= !lanes_of(quoted).fold(0, |failed, lane| failed | Mask::from(failures[lane] != 0.0) << lane);
        }
        if quoted == called {
            self.rows.store(blocks, &layout.stores, columns);
            self.quote(0..count, boards);
        } else {
            self.store(quoted);
            self.quote(lanes_of(quoted), boards);
        }
        called & !quoted
    }

    fn load_trades(&mut self, simulations: &[usize], boards: &Boards) {
        let (fields, columns) = (self.code.layout.trade, self.frame.columns());
        let last_block = (simulations.len() - 1) / BLOCK;
        self.simulations.as_chunks_mut().0[last_block] = [simulations[0] as u8; BLOCK];
        for (lane, &simulation) in (0..LANES).zip(simulations) {
            self.simulations[lane] = simulation as u8;
            let (board, place) = boards.get(simulation);
            for (column, value) in fields.into_iter().zip(board.doubles(place)) {
                columns[usize::from(column)][lane] = value;
            }
        }
    }

    /// Keeps the slots of these lanes of the latest run.
    pub fn store(&mut self, lanes: Mask) {
        self.rows.store_lanes(&self.simulations, lanes, &self.code.layout.stores, self.frame.columns());
    }

    #[inline(always)]
    fn quote(&mut self, lanes: impl Iterator<Item = usize>, boards: &mut Boards) {
        let columns = &*self.frame.columns();
        let [_, bids, asks, gas] = self.code.layout.scalars.map(|column| &columns[usize::from(column)]);
        for lane in lanes.map(|lane| lane % LANES) {
            let simulation = usize::from(self.simulations[lane]);
            let (board, place) = boards.get_mut(simulation);
            board.bid_fee[place % MARKET_LANES] = bids[lane];
            board.ask_fee[place % MARKET_LANES] = asks[lane];
            let peak = &mut self.peaks[simulation];
            *peak = if gas[lane] > *peak { gas[lane] } else { *peak };
        }
    }

    /// How a lane's call ended in the last run.
    pub fn ending(&mut self, lane: usize) -> Ending {
        let (layout, returned) = (&self.code.layout, self.frame.mask(self.code.layout.returned));
        let columns = self.frame.columns();
        let read = |column: Index| columns[usize::from(column)][lane] as i64;
        if returned >> lane & 1 == 0 {
            return Some(read(layout.revert) as u32)
                .filter(|&failure| failure != 0)
                .map_or(Ending::Abandoned, Ending::Reverted);
        }
        let [bid, ask] = layout.fees.map(|[low, high]| (read(low) + read(high)) as u64);
        let [failure, _, _, gas] = layout.scalars.map(|column| read(column) as u64);
        Ending::returned(failure, Fees { bid, ask }, gas)
    }
}

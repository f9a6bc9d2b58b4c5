//! Runs column code for some simulations: packs those that are called into the lanes, and takes the results back.

use std::sync::Arc;

use fastsweep_kernels::{Amounts, Column, Frame, Index, LANES, Mask, lanes_of};
use fastsweep_market::{Board, Fees};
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
    /// One for each simulation.
    rows: Vec<f64>,
}

/// The lanes of a run, by how their calls ended.
pub(crate) struct Outcome {
    pub quoted: Mask,
    /// These returned a fee above the cap, reverted or were abandoned.
    pub others: Mask,
}

impl Batch {
    pub fn new(code: Arc<Code>, simulations: usize) -> Self {
        let (mut frame, layout) = (Frame::default(), &code.layout);
        for &(column, constant) in &layout.constants {
            frame.columns()[usize::from(column)].fill(constant);
        }
        frame.set_mask(ALL.0 as Index, Mask::MAX);
        Self { frame, rows: vec![0.0; simulations * layout.row_length], code }
    }

    fn row_of(&self, simulation: usize) -> std::ops::Range<usize> {
        let length = self.code.layout.row_length;
        simulation * length..(simulation + 1) * length
    }

    pub fn write_row(&mut self, simulation: usize, slots: &Slots, parameters: &[Word]) {
        let row = self.row_of(simulation);
        self.code.layout.write_row(&mut self.rows[row], slots, parameters);
    }

    pub fn write_slot(&mut self, simulation: usize, slot: usize, word: Word) {
        let row = self.row_of(simulation);
        self.code.layout.write_slot(&mut self.rows[row], slot, word);
    }

    pub fn read_row(&self, simulation: usize, slots: &mut Slots) {
        self.code.layout.read_row(&self.rows[self.row_of(simulation)], slots);
    }

    fn column(&mut self, column: Index) -> &Column {
        &self.frame.columns()[usize::from(column)]
    }

    /// Runs the calls of up to [`LANES`] simulations, one in each lane. Those that quote have their slots written.
    pub fn run(&mut self, simulations: &[usize], boards: &mut Boards, amounts: &[[u64; 2]]) -> Outcome {
        self.load(simulations, boards);
        let called = Mask::MAX >> (LANES - simulations.len());
        self.frame.set_mask(LANE_COUNT.0 as Index, simulations.len() as Mask);
        self.frame.set_mask(CALLED.0 as Index, called);
        let (columns, masks) = self.frame.parts();
        self.code.machine.run(columns, &Amounts(amounts), masks);

        let mut quoted = self.frame.mask(self.code.layout.returned);
        if self.code.layout.may_exceed_cap {
            let failures = self.column(self.code.layout.scalars[result::FAILURE]);
            quoted &= !lanes_of(quoted).fold(0, |failed, lane| failed | Mask::from(failures[lane] != 0.0) << lane);
        }
        self.store(simulations, quoted);
        self.quote(simulations, quoted, boards);
        Outcome { quoted, others: called & !quoted }
    }

    fn load(&mut self, simulations: &[usize], boards: &Boards) {
        let (layout, columns) = (&self.code.layout, self.frame.columns());
        for (lane, &simulation) in simulations.iter().enumerate().take(LANES) {
            let (board, place): (&Board, _) = boards.get(simulation);
            let trade = board.doubles(place);
            for &(field, column) in &layout.trade {
                columns[usize::from(column)][lane] = trade[field];
            }
            let row = &self.rows[simulation * layout.row_length..][..layout.row_length];
            for &(place, column) in &layout.loads {
                columns[usize::from(column)][lane] = row[place];
            }
        }
    }

    /// Writes the slots of these lanes to their rows.
    pub fn store(&mut self, simulations: &[usize], lanes: Mask) {
        let (layout, columns) = (&self.code.layout, self.frame.columns());
        for lane in lanes_of(lanes) {
            let row = &mut self.rows[simulations[lane] * layout.row_length..][..layout.row_length];
            for &(place, column) in &layout.stores {
                row[place] = columns[usize::from(column)][lane];
            }
        }
    }

    fn quote(&mut self, simulations: &[usize], lanes: Mask, boards: &mut Boards) {
        let columns = self.frame.columns();
        let [bids, asks] = [result::BID, result::ASK].map(|side| &columns[usize::from(self.code.layout.scalars[side])]);
        for lane in lanes_of(lanes) {
            let (board, place) = boards.get_mut(simulations[lane]);
            board.bid_fee[place] = bids[lane];
            board.ask_fee[place] = asks[lane];
        }
    }

    /// The bound on each lane's gas in the last run.
    pub fn gas(&mut self) -> &Column {
        self.column(self.code.layout.scalars[result::GAS])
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

//! Runs column code for some simulations: packs those that are called into the lanes, and takes the results back.

use std::sync::Arc;

use fastsweep_kernels::{Amounts, Column, Frame, Index, LANES, Mask, lanes_of};
use fastsweep_market::{Board, Fees};
use fastsweep_sol::ir::Word;

use super::Code;
use super::layout::Layout;
use super::plan::{ALL, CALLED, LANE_COUNT};
use crate::Slots;
use crate::code::Ending;
use crate::group::Boards;
use crate::ssa::result;

pub(crate) struct Batch {
    code: Arc<Code>,
    frame: Frame,
    /// For each place in a row, every simulation's limb.
    limbs: Vec<Vec<f64>>,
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
        Self { frame, limbs: vec![vec![0.0; simulations]; layout.row_length], code }
    }

    fn row(&self, simulation: usize) -> Vec<f64> {
        self.limbs.iter().map(|kept| kept[simulation]).collect()
    }

    fn change_row(&mut self, simulation: usize, change: impl FnOnce(&Layout, &mut [f64])) {
        let mut row = self.row(simulation);
        change(&self.code.layout, &mut row);
        self.limbs.iter_mut().zip(row).for_each(|(kept, limb)| kept[simulation] = limb);
    }

    pub fn write_row(&mut self, simulation: usize, slots: &Slots, parameters: &[Word]) {
        self.change_row(simulation, |layout, row| layout.write_row(row, slots, parameters));
    }

    pub fn write_slot(&mut self, simulation: usize, slot: usize, word: Word) {
        self.change_row(simulation, |layout, row| layout.write_slot(row, slot, word));
    }

    pub fn read_row(&self, simulation: usize, slots: &mut Slots) {
        self.code.layout.read_row(&self.row(simulation), slots);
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

    /// A column at a time, as one lane of many columns would not fit the cache: they all start in the same few sets.
    fn load(&mut self, simulations: &[usize], boards: &Boards) {
        let (layout, columns) = (&self.code.layout, self.frame.columns());
        for (lane, &simulation) in simulations.iter().enumerate().take(LANES) {
            let (board, place): (&Board, _) = boards.get(simulation);
            let trade = board.doubles(place);
            for &(field, column) in &layout.trade {
                columns[usize::from(column)][lane] = trade[field];
            }
        }
        for &(place, column) in &layout.loads {
            let kept = &self.limbs[place];
            for (limb, &simulation) in columns[usize::from(column)].iter_mut().zip(simulations) {
                *limb = kept[simulation];
            }
        }
    }

    /// Keeps the slots of these lanes.
    pub fn store(&mut self, simulations: &[usize], lanes: Mask) {
        let (layout, columns) = (&self.code.layout, self.frame.columns());
        let is_every_lane = lanes.count_ones() as usize == simulations.len();
        for &(place, column) in &layout.stores {
            let (kept, column) = (&mut self.limbs[place], &columns[usize::from(column)]);
            let mut keep = |simulation: usize, limb| kept[simulation] = limb;
            match is_every_lane {
                true => simulations.iter().zip(column).for_each(|(&simulation, &limb)| keep(simulation, limb)),
                false => lanes_of(lanes).for_each(|lane| keep(simulations[lane], column[lane])),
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

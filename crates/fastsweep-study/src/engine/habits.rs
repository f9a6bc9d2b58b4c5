//! What a strategy does with orders of each size, and what it quotes, counted while many lanes run.

use fastsweep_market::{Board, Observer, Trader};
use serde::Serialize;

pub const FEE_BIN_BPS: f64 = 2.0;
const FEE_BINS: usize = 501;
/// The first holds orders under 2 Y, each of the next those up to twice as large, and the last all the rest.
const SIZE_BINS: usize = 10;

/// Retail orders of one size, with their sums over a simulation or their means over many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SizeBin {
    /// The least size in the bin, in Y.
    pub from_y: f64,
    pub orders: f64,
    pub offered_y: f64,
    /// What the strategy's pool got of that.
    pub taken_y: f64,
    pub retail_edge: f64,
    /// Lost to the arbitrageur after the latest step with orders, if the largest of them was in this bin.
    pub arb_edge_after: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Habits {
    pub by_size: [SizeBin; SIZE_BINS],
    /// For the bid and the ask, how many steps ended with a fee in each bin.
    pub fee_steps: [[u64; FEE_BINS]; 2],
}

impl Default for Habits {
    fn default() -> Self {
        let bin = |index: usize| SizeBin {
            from_y: if index == 0 { 0.0 } else { f64::from(1 << index) },
            ..SizeBin::default()
        };
        Self { by_size: std::array::from_fn(bin), fee_steps: [[0; FEE_BINS]; 2] }
    }
}

impl SizeBin {
    pub(crate) fn sums(&mut self) -> [&mut f64; 5] {
        [&mut self.orders, &mut self.offered_y, &mut self.taken_y, &mut self.retail_edge, &mut self.arb_edge_after]
    }
}

impl Habits {
    pub fn add(&mut self, other: &Self) {
        for (own, mut other) in self.by_size.iter_mut().zip(other.by_size) {
            own.sums().into_iter().zip(other.sums()).for_each(|(own, other)| *own += *other);
        }
        self.fee_steps
            .as_flattened_mut()
            .iter_mut()
            .zip(other.fee_steps.as_flattened())
            .for_each(|(own, other)| *own += other);
    }
}

/// What a pool gained, at the fair price, by the trade that it has just made.
pub(crate) fn edge_of_trade(board: &Board, lane: usize) -> f64 {
    (board.amount_x[lane] * board.price[lane] - board.amount_y[lane]) * (2.0 * board.is_buy[lane] - 1.0)
}

#[derive(Default)]
struct LaneHabits {
    habits: Box<Habits>,
    /// The step that is running, and the fees in force.
    step: f64,
    fees: [f64; 2],
    /// The latest step with an order, and the bin of its largest.
    largest: (f64, usize),
}

impl LaneHabits {
    fn count_fees(&mut self, steps: u64) {
        for (counts, fee) in self.habits.fee_steps.iter_mut().zip(self.fees) {
            // A round fee must not fall into the bin below by rounding.
            counts[((fee * (1e4 / FEE_BIN_BPS) + 1e-9) as u32 as usize).min(FEE_BINS - 1)] += steps;
        }
    }
}

pub(crate) struct HabitsObserver(Vec<LaneHabits>);

impl HabitsObserver {
    pub fn new(lanes: usize) -> Self {
        Self((0..lanes).map(|_| LaneHabits::default()).collect())
    }

    /// A lane's habits, once its tape has ended.
    pub fn take(&mut self, lane: usize) -> Box<Habits> {
        self.0[lane].count_fees(1);
        std::mem::take(&mut self.0[lane].habits)
    }
}

impl Observer for HabitsObserver {
    fn observe(&mut self, trader: Trader, pools: u64, board: &Board) {
        if trader == Trader::Arbitrageur {
            for lane in (0..self.0.len()).filter(|lane| pools >> lane & 1 == 1) {
                let own = &mut self.0[lane];
                own.habits.by_size[own.largest.1].arb_edge_after += edge_of_trade(board, lane);
            }
            return;
        }
        // Whether a lane has an order or a trade is a coin toss, so these are counted by multiplying, not by branching.
        for (lane, own) in self.0.iter_mut().enumerate() {
            let step = board.step[lane];
            let order = board.order[lane];
            let price = board.price[lane];
            own.count_fees(u64::from(step != own.step));
            own.step = step;
            own.fees = [board.bid_fee[lane], board.ask_fee[lane]];

            let size = order.max(-order * price);
            let has_order = order != 0.0;
            let traded = pools >> lane & 1 == 1;
            let index = ((size as u32 | 1).ilog2() as usize).min(SIZE_BINS - 1);
            let largest = (step, if step == own.largest.0 { index.max(own.largest.1) } else { index });
            own.largest = std::hint::select_unpredictable(has_order, largest, own.largest);
            let paid = [board.amount_y[lane], board.amount_x[lane] * price][usize::from(order < 0.0)];
            let [taken, edge] = std::hint::select_unpredictable(traded, [paid, edge_of_trade(board, lane)], [0.0; 2]);
            let bin = &mut own.habits.by_size[index];
            bin.orders += f64::from(has_order);
            bin.offered_y += size;
            bin.taken_y += taken;
            bin.retail_edge += edge;
        }
    }
}

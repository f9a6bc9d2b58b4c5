//! What strategies and observers see of the market.

use crate::{Fees, LANES, Trade, real, wad};

/// The strategy's pool in a lane has the lane's index, and the rival's pool has this much more.
pub const RIVAL: usize = LANES;

/// One number for each pool.
pub(crate) type PerPool = [f64; 2 * LANES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trader {
    Arbitrageur,
    Retail,
}

impl Trader {
    /// The order in which they come in a round.
    pub const IN_TURN: [Self; 2] = [Self::Arbitrageur, Self::Retail];
}

/// The strategies of a group of lanes.
pub trait Strategies {
    /// Some lanes have just traded: read each one's trade from `board`, and quote there.
    fn after_swap(&mut self, trades: &Trades, board: &mut Board);
}

pub trait Observer {
    /// Follows each trader's turn and the calls that it led to. `pools` has a bit for each pool that traded.
    fn observe(&mut self, trader: Trader, pools: u64, board: &Board);
}

/// Who has traded in one turn.
#[derive(Clone, Copy)]
pub struct Trades {
    pub trader: Trader,
    /// A bit for each pool.
    pub pools: u64,
    /// A bit for each lane whose pool bought X, and for each that was called before in the same step.
    pub(crate) buys: u32,
    pub(crate) repeated: u32,
}

impl Trades {
    /// The lanes whose strategies must be called, lowest first.
    #[inline(always)]
    pub fn lanes(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        let mut bits = self.pools as u32;
        (0..bits.count_ones()).map(move |_| {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
            lane
        })
    }

    /// The same lanes, in the order that suits scalar code.
    ///
    /// Most strategies branch on the side, and on whether the step is new. Calls that are alike in both go together,
    /// so that the processor predicts those branches.
    #[inline(always)]
    pub fn calls(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        let by_side = |lanes: u32| u64::from(lanes & !self.buys) << LANES | u64::from(lanes & self.buys);
        let lanes = self.pools as u32;
        let (mut bits, later) = (by_side(lanes & !self.repeated), by_side(lanes & self.repeated));
        // One loop over all four kinds has only one end for the processor to mispredict.
        (0..lanes.count_ones()).map(move |_| {
            bits = std::hint::select_unpredictable(bits == 0, later, bits);
            let lane = bits.trailing_zeros() as usize % LANES;
            bits &= bits.wrapping_sub(1);
            lane
        })
    }
}

#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// Each pool, and the trade that it has just made. Compiled strategies address the fields directly.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Board {
    /// One if the pool bought X, else zero.
    pub is_buy: PerPool,
    pub amount_x: PerPool,
    pub amount_y: PerPool,
    pub reserve_x: PerPool,
    pub reserve_y: PerPool,
    pub bid_fee: PerPool,
    pub ask_fee: PerPool,
    pub step: [f64; LANES],
    /// The fair price, unless only the edge is kept.
    pub price: [f64; LANES],
    /// Unless only the edge is kept, what the round's whole order pays in: Y if positive, X if negative. Zero is no order.
    pub order: [f64; LANES],
}

impl Default for Board {
    fn default() -> Self {
        let (per_pool, per_lane) = ([0.0; 2 * LANES], [0.0; LANES]);
        Self {
            is_buy: per_pool,
            amount_x: per_pool,
            amount_y: per_pool,
            reserve_x: per_pool,
            reserve_y: per_pool,
            bid_fee: per_pool,
            ask_fee: per_pool,
            step: per_lane,
            price: per_lane,
            order: per_lane,
        }
    }
}

impl Board {
    pub fn trade(&self, lane: usize) -> Trade {
        Trade {
            is_buy: self.is_buy[lane] != 0.0,
            amount_x: wad(self.amount_x[lane]),
            amount_y: wad(self.amount_y[lane]),
            timestamp: self.step[lane] as u32,
            reserve_x: wad(self.reserve_x[lane]),
            reserve_y: wad(self.reserve_y[lane]),
        }
    }

    /// The fields of a lane's trade, in the order of Solidity's `TradeInfo`, before they become integers.
    #[inline(always)]
    pub fn doubles(&self, lane: usize) -> [f64; 6] {
        let lane = lane % LANES;
        [
            self.is_buy[lane],
            self.amount_x[lane],
            self.amount_y[lane],
            self.step[lane],
            self.reserve_x[lane],
            self.reserve_y[lane],
        ]
    }

    #[inline]
    pub fn quote(&mut self, pool: usize, fees: Fees) {
        self.bid_fee[pool] = real(fees.bid);
        self.ask_fee[pool] = real(fees.ask);
    }
}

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

/// The strategies of a group of lanes.
pub trait Strategies {
    /// Each of these lanes has just traded: read its trade from `board`, and quote there.
    fn after_swap(&mut self, lanes: Lanes, board: &mut Board);
}

pub trait Observer {
    /// Follows each trader's turn and the calls that it led to. `pools` has a bit for each pool that traded.
    fn observe(&mut self, trader: Trader, pools: u64, board: &Board);
}

/// A set of lanes. It holds two groups, and gives the lanes of one before those of the other.
#[derive(Clone, Copy)]
pub struct Lanes(u64);

impl Lanes {
    /// From a bit for each lane, and one for each that is to come first.
    pub fn new(lanes: u32, first: u32) -> Self {
        Self(u64::from(lanes & !first) << LANES | u64::from(lanes & first))
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        set_bits(self.0).map(|bit| bit % LANES)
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
    /// For observers, what the round's whole order pays in: Y if positive, X if negative. Zero is no order.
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

    pub fn quote(&mut self, pool: usize, fees: Fees) {
        self.bid_fee[pool] = real(fees.bid);
        self.ask_fee[pool] = real(fees.ask);
    }
}

//! Lets each lane go through a stretch at its own pace, up to its next trade.
//!
//! In step, about a third of the lanes are called in a turn. Staggered, nearly all can be called at once, for two or
//! three times the market's work. That pays for a heavy strategy.

use crate::board::set_bits;
use crate::feed::LaneRound;
use crate::{Feed, LANES, Markets, Trader};

/// Where the lanes of one [`Markets`] are in the current stretch of its feed.
pub struct Stagger {
    round: LaneRound,
    next_rounds: [usize; LANES],
    /// A bit for each lane that has rounds left, and for each whose trade has yet to be answered.
    unfinished: u32,
    waiting: u32,
}

impl Stagger {
    pub fn new(markets: &Markets, feed: &Feed) -> Self {
        let unfinished = if feed.rounds() == 0 { 0 } else { u32::MAX >> (LANES - markets.lanes()) };
        Self {
            round: LaneRound([[-1.0; LANES], [1.0; LANES], [0.0; LANES]]),
            next_rounds: [0; LANES],
            unfinished,
            waiting: 0,
        }
    }

    /// How many lanes can go on.
    pub fn free_lanes(&self) -> u32 {
        (self.unfinished & !self.waiting).count_ones()
    }

    /// Plays a round in each free lane. One that trades with the arbitrageur waits before the round's order, and plays
    /// the round again later: its step is then open already, so only the order is left.
    pub fn advance(&mut self, markets: &mut Markets, feed: &Feed) {
        let free = self.unfinished & !self.waiting;
        if free == 0 {
            return;
        }
        let [steps, prices, orders] = &mut self.round.0;
        orders.fill(0.0);
        for lane in set_bits(free.into()) {
            [steps[lane], prices[lane], orders[lane]] = feed.round_of(self.next_rounds[lane], lane);
        }

        let arbitraged = markets.take_staggered_turn(feed.level, &self.round, Trader::Arbitrageur) & free;
        set_bits(arbitraged.into()).for_each(|lane| self.round.0[2][lane] = 0.0);
        self.waiting |= arbitraged | markets.take_staggered_turn(feed.level, &self.round, Trader::Retail) & free;
        for lane in set_bits((free & !arbitraged).into()) {
            self.next_rounds[lane] += 1;
            self.unfinished &= !(u32::from(self.next_rounds[lane] == feed.rounds()) << lane);
        }
    }

    /// The lanes that have traded. They must be answered before the next advance.
    pub fn take_calls(&mut self) -> impl Iterator<Item = usize> + use<> {
        set_bits(std::mem::take(&mut self.waiting).into())
    }
}

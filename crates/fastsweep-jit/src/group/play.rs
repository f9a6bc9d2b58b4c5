//! Takes a group's markets through a stretch of their tapes, and gathers each turn's calls.

use std::time::{Duration, Instant};

use fastsweep_market::{Board, Feed, Markets, Observer, Stagger, Trader};
use smallvec::SmallVec;

use super::{Boards, Group};
use crate::code::{Code, Machine};
use crate::memory::with_memory;

/// Staggered markets stop for their calls when no more than one in so many lanes has yet to trade.
const STRAGGLERS_ONE_IN: u32 = 6;

/// A market, with what it plays and who watches.
pub struct Venue<'a> {
    pub markets: &'a mut Markets,
    pub feed: &'a Feed,
    pub observer: Option<&'a mut dyn Observer>,
}

#[inline(always)]
fn boards_of<'a>(venues: &'a mut [Venue]) -> SmallVec<[&'a mut Board; 8]> {
    let mut boards = SmallVec::new();
    venues.iter_mut().for_each(|venue| boards.push(venue.markets.board_mut()));
    boards
}

impl Group<'_> {
    /// Plays each feed's current stretch. The simulations fill the lanes of the markets in order.
    pub fn play(&mut self, venues: &mut [Venue]) {
        let lanes = venues
            .iter()
            .enumerate()
            .flat_map(|(board, venue)| (0..venue.markets.lanes()).map(move |lane| (board, lane)));
        let mut places: Vec<_> = lanes.collect();
        let family = &self.instances[0].strategy.family;
        let wanted = family.choose(places.len());
        self.is_stale |= std::mem::replace(&mut self.wanted, wanted) != wanted;
        self.refresh();
        self.has_outsiders = self.instances.iter().any(|instance| !instance.is_compiled);
        let (started, back_end) = (Instant::now(), self.code.as_ref().map(|code| code.back_end()));
        (self.calls, self.compile_time) = (0, Duration::ZERO);
        with_memory(|memory| {
            let is_heavy =
                matches!(self.code.as_deref(), Some(Code { machine: Machine::Columns(code), .. }) if code.is_heavy());
            if is_heavy && self.oracle.is_none() && venues.iter().all(|venue| venue.observer.is_none()) {
                return self.play_staggered(venues, &places, memory);
            }
            if self.batch.is_some() {
                return self.play_together(venues, &places, memory);
            }
            // Scalar code gains nothing from other markets, and one at a time stays in the cache.
            places.iter_mut().for_each(|place| place.0 = 0);
            let mut first = 0;
            for venue in venues {
                self.play_alone(venue, first, &places, memory);
                first += venue.markets.lanes();
            }
        });
        self.instances[0].strategy.count_calls(self.calls);
        if let Some(back_end) = back_end {
            family.record(back_end, places.len(), started.elapsed().saturating_sub(self.compile_time), self.calls);
        }
    }

    fn play_staggered(&mut self, venues: &mut [Venue], places: &[(usize, usize)], memory: &mut [u8]) {
        let mut staggers: Vec<_> = venues.iter().map(|venue| Stagger::new(venue.markets, venue.feed)).collect();
        let free_lanes = |staggers: &[Stagger]| staggers.iter().map(Stagger::free_lanes).sum::<u32>();
        let mut called = Vec::with_capacity(places.len());
        while let at_first @ 1.. = free_lanes(&staggers) {
            // The last few lanes may take long to trade, and can come along next time.
            while free_lanes(&staggers) > at_first / STRAGGLERS_ONE_IN {
                staggers
                    .iter_mut()
                    .zip(&mut *venues)
                    .for_each(|(stagger, venue)| stagger.advance(venue.markets, venue.feed));
            }
            let mut next = 0;
            called.clear();
            for (stagger, venue) in staggers.iter_mut().zip(&*venues) {
                called.extend(stagger.take_calls().map(|lane| next + lane));
                next += venue.markets.lanes();
            }
            self.answer_listed(&called, &mut Boards { boards: &mut boards_of(venues), places }, memory);
        }
    }

    /// `first` is the simulation in the market's first lane.
    fn play_alone(&mut self, venue: &mut Venue, first: usize, places: &[(usize, usize)], memory: &mut [u8]) {
        for round in 0..venue.feed.rounds() {
            for trader in Trader::IN_TURN {
                let turn = venue.markets.take_turn(venue.feed, round, trader);
                let called = turn.calls().map(|lane| first + lane);
                let mut boards = Boards { boards: &mut [venue.markets.board_mut()], places };
                self.consult_oracle(called.clone(), &boards, trader);
                self.answer(called, &mut boards, memory);
                if let Some(observer) = &mut venue.observer {
                    observer.observe(trader, turn.pools, venue.markets.board_mut());
                }
            }
        }
    }

    fn play_together(&mut self, venues: &mut [Venue], places: &[(usize, usize)], memory: &mut [u8]) {
        let rounds = venues.iter().map(|venue| venue.feed.rounds()).max().unwrap_or_default();
        let (mut called, mut traded) = (Vec::with_capacity(places.len()), vec![0; venues.len()]);
        for round in 0..rounds {
            for trader in Trader::IN_TURN {
                let mut next = 0;
                called.clear();
                for (venue, traded) in venues.iter_mut().zip(&mut traded) {
                    let turn = venue.markets.take_turn(venue.feed, round, trader);
                    called.extend(turn.lanes().map(|lane| next + lane));
                    *traded = turn.pools;
                    next += venue.markets.lanes();
                }
                if !called.is_empty() {
                    let mut boards = Boards { boards: &mut boards_of(venues), places };
                    self.consult_oracle(called.iter().copied(), &boards, trader);
                    self.answer_listed(&called, &mut boards, memory);
                }
                for (venue, &traded) in venues.iter_mut().zip(&traded).filter(|(venue, _)| round < venue.feed.rounds())
                {
                    venue
                        .observer
                        .iter_mut()
                        .for_each(|observer| observer.observe(trader, traded, venue.markets.board_mut()));
                }
            }
        }
    }
}

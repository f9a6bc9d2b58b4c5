//! The state of up to [`LANES`] simulations, and the loop that plays a tape on it.
//!
//! A trade is a long chain of divisions. Each link has a short loop of its own over the vectors, so that the processor
//! works on several vectors at once and its divider is never idle.

use fearless_simd::{Level, Select, Simd, SimdBase, SimdMask, dispatch};
use serde::{Deserialize, Serialize};

use crate::board::{PerPool, set_bits};
use crate::feed::{LaneRound, Layout, Rounds};
use crate::trading::{Aim, Doubles, Fill, Mask, Pool, aim, arbitrage, depth_ratio, leg, mispriced, only, share};
use crate::window::Window;
use crate::{Board, Feed, Fees, LANES, MarketConfig, Observer, RIVAL, Strategies, Trader, Trades};

const RIVAL_FEES: Fees = Fees { bid: 3_000_000_000_000_000, ask: 3_000_000_000_000_000 };

/// How much of an [`Outcome`] to keep up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only `edge` is meaningful. Grids need no more.
    Edge,
    Full,
}

/// What the strategy's pool did in one simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub edge: f64,
    pub retail_edge: f64,
    /// Never positive.
    pub arb_edge: f64,
    pub rival_edge: f64,
    pub pnl: f64,
    pub arb_volume_y: f64,
    pub retail_volume_y: f64,
    pub rival_retail_volume_y: f64,
    pub mean_bid_fee: f64,
    pub mean_ask_fee: f64,
    /// Trades, and so calls of `afterSwap`.
    pub calls: u64,
}

/// Running sums for each pool. Those in pairs are by [`Trader`], or for X and Y, or for bid and ask.
#[derive(Clone)]
#[repr(align(64))]
struct Books {
    edge: PerPool,
    edge_by_trader: [PerPool; 2],
    volume_y_by_trader: [PerPool; 2],
    fees_taken: [PerPool; 2],
    calls: PerPool,
    fees_quoted: [[f64; LANES]; 2],
}

/// Simulations that advance together, one a lane.
#[derive(Clone)]
#[repr(C)]
pub struct Markets {
    board: Board,
    books: Books,
    /// What one loop of a trader's turn leaves for the next.
    scratch: [PerPool; 2],
    config: MarketConfig,
    lanes: usize,
    /// A bit for each lane whose strategy has been called in the current step.
    called: u32,
    detail: Detail,
}

/// One round of a feed, on the vectors in use.
struct Turn<'a, S, F> {
    simd: S,
    feed: &'a F,
    round: usize,
    lanes: usize,
    /// Whether anything reads the trades.
    reacts: bool,
    keeps_books: bool,
}

impl<S: Simd, F: Rounds> Turn<'_, S, F> {
    #[inline(always)]
    fn windows(&self) -> impl Iterator<Item = Window<S>> + use<S, F> {
        let simd = self.simd;
        (0..self.lanes.min(LANES).div_ceil(S::f64s::LEN)).map(move |vector| Window::new(simd, vector * S::f64s::LEN))
    }

    /// The step, the price and the order.
    #[inline(always)]
    fn tape(&self, at: Window<S>) -> [Doubles<S>; 3] {
        self.feed.load(self.simd, self.round, at.first)
    }
}

/// Evaluates `body` in code that is compiled for the feed's vector width and layout, and for the market's detail.
#[rustfmt::skip]
macro_rules! with_feed {
    ($markets:expr, $feed:expr, |$simd:ident, $rounds:ident, $keeps_books:ident| $body:expr) => {{
        macro_rules! compiled_for {
            ($layout:expr, $is_full:expr) => {
                dispatch!($feed.level, $simd => {
                    let $rounds = $layout;
                    let $keeps_books = $is_full;
                    $body
                })
            };
        }
        match (&$feed.layout, $markets.detail) {
            (Layout::Shared(seed), Detail::Edge) => compiled_for!(&**seed, false),
            (Layout::Shared(seed), Detail::Full) => compiled_for!(&**seed, true),
            (Layout::PerLane(seeds), Detail::Edge) => compiled_for!(seeds, false),
            (Layout::PerLane(seeds), Detail::Full) => compiled_for!(seeds, true),
        }
    }};
}

impl Markets {
    /// Opens a lane for each entry of `opening_fees`, at most [`LANES`].
    pub fn new(config: &MarketConfig, opening_fees: &[Fees], detail: Detail) -> Self {
        let [reserve_x, reserve_y, zero] = [config.initial_x, config.initial_y, 0.0].map(|value| [value; 2 * LANES]);
        let mut board = Board { step: [-1.0; LANES], reserve_x, reserve_y, ..Board::default() };
        for lane in 0..LANES {
            board.quote(lane, *opening_fees.get(lane).unwrap_or(&opening_fees[0]));
            board.quote(lane + RIVAL, RIVAL_FEES);
        }
        let books = Books {
            edge: zero,
            edge_by_trader: [zero; 2],
            volume_y_by_trader: [zero; 2],
            fees_taken: [zero; 2],
            calls: zero,
            fees_quoted: [[0.0; LANES]; 2],
        };
        Self {
            board,
            books,
            scratch: [zero; 2],
            config: *config,
            lanes: opening_fees.len().min(LANES),
            called: 0,
            detail,
        }
    }

    #[inline]
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    #[inline]
    pub fn board_mut(&mut self) -> &mut Board {
        &mut self.board
    }

    /// Plays the feed's current stretch. Without `strategies` the opening fees hold throughout.
    ///
    /// An observer needs [`Detail::Full`].
    pub fn play(
        &mut self,
        feed: &Feed,
        mut strategies: Option<&mut dyn Strategies>,
        mut observer: Option<&mut dyn Observer>,
    ) {
        if strategies.is_none() && observer.is_none() {
            return with_feed!(self, feed, |simd, rounds, keeps_books| self.play_unwatched(simd, rounds, keeps_books));
        }
        for round in 0..feed.rounds() {
            for trader in Trader::IN_TURN {
                let trades = self.take_turn(feed, round, trader);
                if let Some(strategies) = strategies.as_mut().filter(|_| trades.calls().next().is_some()) {
                    strategies.after_swap(&trades, &mut self.board);
                }
                if let Some(observer) = &mut observer {
                    observer.observe(trader, trades.pools, &self.board);
                }
            }
        }
    }

    /// Plays one trader's turn in a round of the feed's current stretch. Past the last round nothing happens.
    ///
    /// The caller then quotes for the lanes that have traded. So it can take turns with other markets, and answer the
    /// calls of all at once.
    pub fn take_turn(&mut self, feed: &Feed, round: usize, trader: Trader) -> Trades {
        if round >= feed.rounds() {
            return Trades { trader, pools: 0, buys: 0, repeated: 0 };
        }
        with_feed!(self, feed, |simd, feed, keeps_books| {
            self.watched_turn(&Turn { simd, feed, round, lanes: self.lanes, reacts: true, keeps_books }, trader)
        })
    }

    /// Returns a bit for each lane that has traded.
    pub(crate) fn take_staggered_turn(&mut self, level: Level, feed: &LaneRound, trader: Trader) -> u32 {
        dispatch!(level, simd => {
            let turn = Turn { simd, feed, round: 0, lanes: self.lanes, reacts: true, keeps_books: self.detail == Detail::Full };
            self.trade(&turn, trader) as u32
        })
    }

    /// A lane's result, once its tape has ended.
    pub fn outcome(&self, lane: usize) -> Outcome {
        let (board, books, config, price) = (&self.board, &self.books, &self.config, self.board.price[lane]);
        let reserves = board.reserve_x[lane] * price + board.reserve_y[lane];
        let fees = books.fees_taken[0][lane] * price + books.fees_taken[1][lane];
        let ([arb_edge, retail_edge], [arb_volume, retail_volume]) = (&books.edge_by_trader, &books.volume_y_by_trader);
        Outcome {
            edge: books.edge[lane],
            retail_edge: retail_edge[lane],
            arb_edge: arb_edge[lane],
            rival_edge: books.edge[lane + RIVAL],
            pnl: (reserves + fees) - (config.initial_x * config.initial_price + config.initial_y),
            arb_volume_y: arb_volume[lane],
            retail_volume_y: retail_volume[lane],
            rival_retail_volume_y: retail_volume[lane + RIVAL],
            // The sums hold every step but the last.
            mean_bid_fee: (books.fees_quoted[0][lane] + board.bid_fee[lane]) / f64::from(config.steps),
            mean_ask_fee: (books.fees_quoted[1][lane] + board.ask_fee[lane]) / f64::from(config.steps),
            calls: books.calls[lane] as u64,
        }
    }

    #[inline(always)]
    fn play_unwatched<S: Simd, F: Rounds>(&mut self, simd: S, feed: &F, keeps_books: bool) {
        for round in 0..feed.rounds() {
            let turn = Turn { simd, feed, round, lanes: self.lanes, reacts: false, keeps_books };
            self.open_step(&turn);
            self.take_order(&turn);
        }
    }

    /// Returns a bit for each pool that has traded.
    #[inline(always)]
    fn trade<S: Simd, F: Rounds>(&mut self, turn: &Turn<S, F>, trader: Trader) -> u64 {
        match trader {
            Trader::Arbitrageur => self.open_step(turn),
            Trader::Retail => self.take_order(turn),
        }
    }

    #[inline(always)]
    fn watched_turn<S: Simd, F: Rounds>(&mut self, turn: &Turn<S, F>, trader: Trader) -> Trades {
        let traded = self.trade(turn, trader);
        let in_use = u64::from(u32::MAX >> (32 - self.lanes));
        let mut trades = Trades { trader, pools: traded & (in_use << RIVAL | in_use), buys: 0, repeated: 0 };
        for at in turn.windows() {
            if turn.keeps_books {
                at.store(&mut self.board.order, turn.tape(at)[2]);
            }
            if !F::UNIFORM {
                trades.buys |= (at.load(&self.board.is_buy).simd_gt(0.0).to_bitmask() as u32) << at.first;
            }
        }
        if !F::UNIFORM {
            trades.repeated = self.called;
            self.called |= trades.pools as u32;
        }
        trades
    }

    /// In the lanes whose round opens a step, closes the one before and lets the arbitrageur try both pools.
    #[inline(always)]
    fn open_step<S: Simd, F: Rounds>(&mut self, turn: &Turn<S, F>) -> u64 {
        if F::UNIFORM && turn.tape(Window::new(turn.simd, 0))[0][0] == self.board.step[0] {
            return 0;
        }
        let mut tempting = 0;
        for at in turn.windows() {
            let ([step, price, _], last_step) = (turn.tape(at), at.load(&self.board.step));
            let opens = if F::UNIFORM { S::mask64s::splat(at.simd, true) } else { step.simd_gt(last_step) };
            at.store(&mut self.board.step, step);
            if turn.reacts && !F::UNIFORM {
                self.called &= !((opens.to_bitmask() as u32) << at.first);
            }
            if turn.keeps_books {
                let closes = opens & last_step.simd_ge(0.0);
                at.store(&mut self.board.price, price);
                at.add(&mut self.books.fees_quoted[0], closes, at.load(&self.board.bid_fee));
                at.add(&mut self.books.fees_quoted[1], closes, at.load(&self.board.ask_fee));
            }
            for at in [at, at.rival()] {
                tempting |= (mispriced(self.pool(at), price) & opens).to_bitmask() << at.first;
            }
        }

        let vectors =
            (0..S::f64s::LEN).fold(0, |any, lane| any | tempting >> lane) & (u64::MAX / ((1 << S::f64s::LEN) - 1));
        for first in set_bits(vectors) {
            let at = Window::new(turn.simd, first);
            let Aim { excess, target_x } = aim(self.pool(at), turn.tape(at)[1]);
            at.store(&mut self.scratch[0], only::<S>(S::mask64s::from_bitmask(at.simd, tempting >> first), excess));
            at.store(&mut self.scratch[1], target_x);
        }
        let mut traded = 0;
        for first in set_bits(vectors) {
            let at = Window::new(turn.simd, first);
            let (aim, price) =
                (Aim { excess: at.load(&self.scratch[0]), target_x: at.load(&self.scratch[1]) }, turn.tape(at)[1]);
            let fill = arbitrage(self.pool(at), price, aim);
            traded |= self.settle(turn, at, &fill, Some(&fill), Trader::Arbitrageur);
        }
        traded
    }

    #[inline(always)]
    fn take_order<S: Simd, F: Rounds>(&mut self, turn: &Turn<S, F>) -> u64 {
        // A side that is known to the compiler lets it drop the other side's work.
        match turn.tape(Window::new(turn.simd, 0))[2][0] {
            _ if !F::UNIFORM => self.route(turn, None),
            0.0 => 0,
            ..0.0 => self.route(turn, Some(true)),
            _ => self.route(turn, Some(false)),
        }
    }

    #[inline(always)]
    fn route<S: Simd, F: Rounds>(&mut self, turn: &Turn<S, F>, all_sell_x: Option<bool>) -> u64 {
        for at in turn.windows() {
            let (_, sells_x) = order(turn, at, all_sell_x);
            let ratio = depth_ratio([self.pool(at), self.pool(at.rival())], sells_x);
            at.store(&mut self.scratch[0], ratio);
        }
        for at in turn.windows() {
            let (amount, sells_x) = order(turn, at, all_sell_x);
            let own = share([self.pool(at), self.pool(at.rival())], at.load(&self.scratch[0]), amount, sells_x);
            at.store(&mut self.scratch[1], own);
        }
        let mut traded = 0;
        for at in turn.windows() {
            let (_, sells_x) = order(turn, at, all_sell_x);
            let fill = leg(self.pool(at), at.load(&self.scratch[1]), sells_x);
            traded |= self.settle(turn, at, &fill, Some(&fill.as_booked()), Trader::Retail);
        }
        for at in turn.windows() {
            let (amount, sells_x) = order(turn, at, all_sell_x);
            let fill = leg(self.pool(at.rival()), amount - at.load(&self.scratch[1]), sells_x);
            traded |=
                self.settle(turn, at.rival(), &fill, turn.keeps_books.then_some(&fill.as_booked()), Trader::Retail);
        }
        traded
    }

    #[inline(always)]
    fn pool<S: Simd>(&self, at: Window<S>) -> Pool<S> {
        let Board { reserve_x, reserve_y, bid_fee, ask_fee, .. } = &self.board;
        Pool { x: at.load(reserve_x), y: at.load(reserve_y), bid_fee: at.load(bid_fee), ask_fee: at.load(ask_fee) }
    }

    /// Applies trades, and returns a bit for each pool that made one. Without `booked` only the reserves change.
    #[inline(always)]
    fn settle<S: Simd, F: Rounds>(
        &mut self,
        turn: &Turn<S, F>,
        at: Window<S>,
        fill: &Fill<S>,
        booked: Option<&Fill<S>>,
        trader: Trader,
    ) -> u64 {
        let (board, books, traded, one) = (&mut self.board, &mut self.books, fill.traded, at.splat(1.0));
        at.add(&mut board.reserve_x, traded, fill.gain_x);
        at.add(&mut board.reserve_y, traded, fill.gain_y);
        let Some(booked) = booked else { return 0 };
        let edge = booked.edge(turn.tape(at)[1]);
        at.add(&mut books.edge, traded, edge);
        if turn.keeps_books {
            at.add(&mut books.volume_y_by_trader[trader as usize], traded, booked.amount_y);
        }
        // These are not needed for the rival, but in the arbitrageur's mixed list a branch would cost more.
        if turn.keeps_books && (trader == Trader::Arbitrageur || at.first < RIVAL) {
            at.add(&mut books.edge_by_trader[trader as usize], traded, edge);
            at.add(&mut books.fees_taken[0], traded & fill.pool_buys_x, fill.fee);
            at.add(&mut books.fees_taken[1], traded & !fill.pool_buys_x, fill.fee);
            at.add(&mut books.calls, traded, one);
        }
        if !turn.reacts {
            return 0;
        }
        let is_buy = only::<S>(fill.pool_buys_x, one);
        for (field, value) in
            [(&mut board.is_buy, is_buy), (&mut board.amount_x, fill.amount_x), (&mut board.amount_y, fill.amount_y)]
        {
            at.store(field, if F::STAGGERED { traded.select(value, at.load(field)) } else { value });
        }
        traded.to_bitmask() << at.first
    }
}

/// What each lane's order pays in, and whether that is X.
#[inline(always)]
fn order<S: Simd, F: Rounds>(turn: &Turn<S, F>, at: Window<S>, all_sell_x: Option<bool>) -> (Doubles<S>, Mask<S>) {
    let order = turn.tape(at)[2];
    match all_sell_x {
        Some(sells_x) => (order.abs(), S::mask64s::splat(at.simd, sells_x)),
        None => (order.abs(), order.simd_lt(0.0)),
    }
}

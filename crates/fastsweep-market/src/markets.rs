//! The state of up to [`LANES`] simulations, and the loop that plays a tape on it.

use fearless_simd::{Level, Select, Simd, SimdMask, dispatch, f64x2, f64x8};
use serde::{Deserialize, Serialize};

use crate::trading::{Doubles, Fill, Pool, arbitrage, mispriced, route};
use crate::{Feed, Fees, LANES, MarketConfig, PerLane, Trade, WAD, real, wad};

const RIVAL_FEE: f64 = 3e15 / WAD;

/// The strategies of a group of lanes.
pub trait Strategies {
    /// Each lane whose bit is set in `lanes` has just traded: read its trade from `board`, and quote there.
    fn after_swap(&mut self, lanes: u32, board: &mut Board);
}

/// The lanes whose bits are set, lowest first.
pub fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The strategy's pool and its last trade, in every lane. Compiled strategies address the fields directly.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct Board {
    /// One if the pool bought X, else zero.
    pub is_buy: PerLane,
    pub amount_x: PerLane,
    pub amount_y: PerLane,
    pub step: PerLane,
    pub reserve_x: PerLane,
    pub reserve_y: PerLane,
    pub bid_fee: PerLane,
    pub ask_fee: PerLane,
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

    pub fn quote(&mut self, lane: usize, fees: Fees) {
        self.bid_fee[lane] = real(fees.bid);
        self.ask_fee[lane] = real(fees.ask);
    }
}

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
    pub mean_bid_fee: f64,
    pub mean_ask_fee: f64,
    /// Trades, and so calls of `afterSwap`.
    pub calls: u64,
}

/// Sums over the trades with one kind of trader.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Flow {
    edge: PerLane,
    volume_y: PerLane,
}

#[derive(Clone, Copy)]
enum Trader {
    Arbitrageur,
    Retail,
}

/// Simulations that advance together, one a lane.
#[derive(Clone)]
#[repr(C)]
pub struct Markets {
    board: Board,
    rival_x: PerLane,
    rival_y: PerLane,
    price: PerLane,
    edge: PerLane,
    rival_edge: PerLane,
    fees_x: PerLane,
    fees_y: PerLane,
    bid_fee_sum: PerLane,
    ask_fee_sum: PerLane,
    calls: PerLane,
    flows: [Flow; 2],
    config: MarketConfig,
    lanes: usize,
    detail: Detail,
}

impl Markets {
    /// Opens a lane for each entry of `opening_fees`, at most [`LANES`].
    pub fn new(config: &MarketConfig, opening_fees: &[Fees], detail: Detail) -> Self {
        let (x, y, zero) = ([config.initial_x; LANES], [config.initial_y; LANES], [0.0; LANES]);
        let mut board = Board { step: [-1.0; LANES], reserve_x: x, reserve_y: y, ..Board::default() };
        for lane in 0..LANES {
            // Spare lanes copy the first, so they never make the market do work that it could skip.
            board.quote(lane, *opening_fees.get(lane).unwrap_or(&opening_fees[0]));
        }
        Self {
            board,
            rival_x: x,
            rival_y: y,
            price: [config.initial_price; LANES],
            edge: zero,
            rival_edge: zero,
            fees_x: zero,
            fees_y: zero,
            bid_fee_sum: zero,
            ask_fee_sum: zero,
            calls: zero,
            flows: Default::default(),
            config: *config,
            lanes: opening_fees.len().min(LANES),
            detail,
        }
    }

    /// Plays the feed's current stretch. Without `strategies` the opening fees hold throughout.
    pub fn play<F: Feed>(&mut self, level: Level, feed: &F, strategies: Option<&mut dyn Strategies>) {
        if self.lanes <= 2 {
            dispatch!(level, simd => self.play_in::<_, f64x2<_>, F>(simd, feed, strategies));
        } else {
            dispatch!(level, simd => self.play_in::<_, f64x8<_>, F>(simd, feed, strategies));
        }
    }

    /// A lane's result, once its tape has ended.
    pub fn outcome(&self, lane: usize) -> Outcome {
        let (board, config, price) = (&self.board, &self.config, self.price[lane]);
        let reserves = board.reserve_x[lane] * price + board.reserve_y[lane];
        let fees = self.fees_x[lane] * price + self.fees_y[lane];
        let [arbitrage, retail] = &self.flows;
        Outcome {
            edge: self.edge[lane],
            retail_edge: retail.edge[lane],
            arb_edge: arbitrage.edge[lane],
            rival_edge: self.rival_edge[lane],
            pnl: (reserves + fees) - (config.initial_x * config.initial_price + config.initial_y),
            arb_volume_y: arbitrage.volume_y[lane],
            retail_volume_y: retail.volume_y[lane],
            // The sums hold every step but the last.
            mean_bid_fee: (self.bid_fee_sum[lane] + board.bid_fee[lane]) / f64::from(config.steps),
            mean_ask_fee: (self.ask_fee_sum[lane] + board.ask_fee[lane]) / f64::from(config.steps),
            calls: self.calls[lane] as u64,
        }
    }

    #[inline(always)]
    fn play_in<S: Simd, V: Doubles<S>, F: Feed>(
        &mut self,
        simd: S,
        feed: &F,
        mut strategies: Option<&mut dyn Strategies>,
    ) {
        let vectors = self.lanes.div_ceil(V::LEN).min(LANES / V::LEN);
        let in_use = (1 << self.lanes) - 1;
        let reacts = strategies.is_some();
        for round in 0..feed.rounds() {
            for trader in [Trader::Arbitrageur, Trader::Retail] {
                let mut traded = 0;
                for vector in 0..vectors {
                    let at = Window { simd, first: vector * V::LEN, reacts };
                    let [step, price, order] = feed.load::<S, V>(simd, round, at.first);
                    let lanes = match trader {
                        Trader::Arbitrageur => self.open_step(at, step, price, F::UNIFORM),
                        Trader::Retail => self.take_order(at, order, price, F::UNIFORM),
                    };
                    traded |= lanes << at.first;
                }
                if let Some(strategies) = &mut strategies
                    && traded & in_use != 0
                {
                    strategies.after_swap(traded & in_use, &mut self.board);
                }
            }
        }
    }

    /// In the lanes whose round opens a step, closes the one before and lets the arbitrageur try both pools.
    #[inline(always)]
    fn open_step<S: Simd, V: Doubles<S>>(&mut self, at: Window<S>, step: V, price: V, uniform: bool) -> u32 {
        let last_step: V = at.load(&self.board.step);
        let opens = step.simd_gt(last_step);
        if uniform && opens.all_false() {
            return 0;
        }
        at.store(&mut self.board.step, step);
        let [own, rival] = self.pools::<S, V>(at);
        if self.detail == Detail::Full {
            let closes = opens & last_step.simd_ge(0.0);
            at.store(&mut self.price, price);
            at.add(&mut self.bid_fee_sum, closes, own.bid_fee);
            at.add(&mut self.ask_fee_sum, closes, own.ask_fee);
        }

        let [below, above] = mispriced(own, price);
        let [rival_below, rival_above] = mispriced(rival, price);
        let mut traded = 0;
        if !uniform || (below | above).any_true() {
            let fill = arbitrage(own, price, [below & opens, above & opens], uniform);
            traded = self.settle(at, &fill, &fill, price, Trader::Arbitrageur);
        }
        if !uniform || (rival_below | rival_above).any_true() {
            let fill = arbitrage(rival, price, [rival_below & opens, rival_above & opens], uniform);
            self.settle_rival(at, &fill, price, Trader::Arbitrageur);
        }
        traded
    }

    #[inline(always)]
    fn take_order<S: Simd, V: Doubles<S>>(&mut self, at: Window<S>, order: V, price: V, uniform: bool) -> u32 {
        // A side that is known to the compiler lets it drop the other side's work.
        match order[0] {
            _ if !uniform => self.route_order(at, order.abs(), order.simd_lt(0.0), price),
            0.0 => 0,
            ..0.0 => self.route_order(at, -order, V::Mask::splat(at.simd, true), price),
            _ => self.route_order(at, order, V::Mask::splat(at.simd, false), price),
        }
    }

    #[inline(always)]
    fn route_order<S: Simd, V: Doubles<S>>(&mut self, at: Window<S>, amount: V, sells_x: V::Mask, price: V) -> u32 {
        let [own, rival] = route(self.pools(at), amount, sells_x);
        self.settle_rival(at, &rival, price, Trader::Retail);
        self.settle(at, &own, &own.as_booked(), price, Trader::Retail)
    }

    #[inline(always)]
    fn pools<S: Simd, V: Doubles<S>>(&self, at: Window<S>) -> [Pool<V>; 2] {
        let (board, rival_fee) = (&self.board, V::splat(at.simd, RIVAL_FEE));
        [
            Pool {
                x: at.load(&board.reserve_x),
                y: at.load(&board.reserve_y),
                bid_fee: at.load(&board.bid_fee),
                ask_fee: at.load(&board.ask_fee),
            },
            Pool { x: at.load(&self.rival_x), y: at.load(&self.rival_y), bid_fee: rival_fee, ask_fee: rival_fee },
        ]
    }

    /// Applies a trade with the strategy's pool, and returns the lanes that traded.
    #[inline(always)]
    fn settle<S: Simd, V: Doubles<S>>(
        &mut self,
        at: Window<S>,
        fill: &Fill<S, V>,
        booked: &Fill<S, V>,
        price: V,
        trader: Trader,
    ) -> u32 {
        let (traded, one) = (fill.traded, V::splat(at.simd, 1.0));
        at.replace(&mut self.board.reserve_x, traded, fill.x);
        at.replace(&mut self.board.reserve_y, traded, fill.y);
        let edge = booked.edge(price);
        at.add(&mut self.edge, traded, edge);
        if self.detail == Detail::Full {
            let flow = &mut self.flows[trader as usize];
            at.add(&mut flow.edge, traded, edge);
            at.add(&mut flow.volume_y, traded, booked.amount_y);
            at.add(&mut self.fees_x, traded & fill.pool_buys_x, fill.fee);
            at.add(&mut self.fees_y, traded & !fill.pool_buys_x, fill.fee);
            at.add(&mut self.calls, traded, one);
        }
        if !at.reacts {
            return 0;
        }
        at.store(&mut self.board.is_buy, fill.pool_buys_x.select(one, V::splat(at.simd, 0.0)));
        at.store(&mut self.board.amount_x, fill.amount_x);
        at.store(&mut self.board.amount_y, fill.amount_y);
        traded.to_bitmask() as u32
    }

    #[inline(always)]
    fn settle_rival<S: Simd, V: Doubles<S>>(&mut self, at: Window<S>, fill: &Fill<S, V>, price: V, trader: Trader) {
        at.replace(&mut self.rival_x, fill.traded, fill.x);
        at.replace(&mut self.rival_y, fill.traded, fill.y);
        if self.detail == Detail::Full {
            let edge = match trader {
                Trader::Arbitrageur => fill.edge(price),
                Trader::Retail => fill.as_booked().edge(price),
            };
            at.add(&mut self.rival_edge, fill.traded, edge);
        }
    }
}

/// The lanes that one vector covers.
#[derive(Clone, Copy)]
struct Window<S> {
    simd: S,
    first: usize,
    /// Whether a strategy reads the trades.
    reacts: bool,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    fn load<V: Doubles<S>>(self, lanes: &PerLane) -> V {
        V::from_slice(self.simd, &lanes[self.first..self.first + V::LEN])
    }

    #[inline(always)]
    fn store<V: Doubles<S>>(self, lanes: &mut PerLane, value: V) {
        value.store_slice(&mut lanes[self.first..self.first + V::LEN]);
    }

    #[inline(always)]
    fn replace<V: Doubles<S>>(self, lanes: &mut PerLane, mask: V::Mask, value: V) {
        self.store(lanes, mask.select(value, self.load(lanes)));
    }

    #[inline(always)]
    fn add<V: Doubles<S>>(self, lanes: &mut PerLane, mask: V::Mask, value: V) {
        self.store(lanes, self.load::<V>(lanes) + mask.select(value, V::splat(self.simd, 0.0)));
    }
}

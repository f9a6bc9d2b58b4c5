//! One seed's prices and retail orders, made a stretch at a time so that memory does not grow with the steps.

mod exp;
mod orders;
mod small_exp;

use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x8};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::{Draws, MarketConfig};
use orders::Orders;

/// The rounds in a [`Stretch`].
pub(crate) const ROUNDS: usize = 128;

/// Some rounds of one seed. A round is the arbitrageur's turn, if it opens a step, and then at most one order.
///
/// A step with several orders is several rounds. Lanes on different seeds thus never wait for each other's orders.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Stretch {
    pub step: [f64; ROUNDS],
    pub price: [f64; ROUNDS],
    /// What the order pays in: Y if positive, X if negative. Zero is no order.
    pub order: [f64; ROUNDS],
}

impl Stretch {
    pub const EMPTY: Self = Self { step: [0.0; ROUNDS], price: [0.0; ROUNDS], order: [0.0; ROUNDS] };
}

/// The rounds of one seed.
pub(crate) struct Tape {
    level: Level,
    steps: u32,
    steps_begun: u32,
    price: f64,
    volatility: f64,
    price_rng: Pcg64,
    orders: Orders,
    log_size_mean: f64,
    log_size_sigma: f64,
}

impl Tape {
    pub fn new(level: Level, config: &MarketConfig, seed: u64) -> Self {
        let draws = Draws::new(config, seed);
        let log_size_sigma = config.retail_size_sigma.max(0.01);
        Self {
            level,
            steps: config.steps,
            steps_begun: 0,
            price: config.initial_price,
            volatility: draws.volatility,
            price_rng: Pcg64::seed_from_u64(seed),
            orders: Orders::new(level, seed.wrapping_add(1), draws.retail_rate.max(0.01)),
            log_size_mean: draws.retail_size.max(0.01).ln() - 0.5 * log_size_sigma * log_size_sigma,
            log_size_sigma,
        }
    }

    /// The fair price of the last step made: at the end of the tape, the closing price.
    pub fn price(&self) -> f64 {
        self.price
    }

    /// Makes the next stretch, and returns how many of its rounds are on the tape. In the rest nothing happens.
    ///
    /// Each kind of draw has a loop of its own, so that the processor overlaps the draws of one kind.
    pub fn advance(&mut self, stretch: &mut Stretch) -> usize {
        let arrivals = self.orders.draw((self.steps - self.steps_begun) as usize);
        let mut prices = [self.price; ROUNDS + 1];
        let opened = arrivals.steps_opened[ROUNDS - 1];
        self.move_prices(&mut prices[1..=opened.into()]);
        let last_step = f64::from(self.steps_begun) - 1.0;
        self.steps_begun += u32::from(opened);
        for (price, &opened) in stretch.price.iter_mut().zip(&arrivals.steps_opened) {
            *price = prices[usize::from(opened).min(ROUNDS)];
        }
        dispatch!(self.level, simd => self.size_orders(simd, &arrivals, last_step, stretch));
        arrivals.rounds
    }

    fn move_prices(&mut self, prices: &mut [f64]) {
        let (sigma, mut rng, mut price) = (self.volatility, self.price_rng.clone(), self.price);
        let (drift, [mut moves, mut factors]) = (0.0 - 0.5 * sigma * sigma, [[0.0; ROUNDS]; 2]);
        moves[..prices.len()].fill_with(|| drift + sigma * rng.sample::<f64, _>(StandardNormal));
        // Prices use the system's `exp`, and sizes the libm crate's. They differ in the last bit.
        dispatch!(self.level, simd => small_exp::system_exp(simd, &moves, prices.len(), &mut factors));
        for (entry, factor) in prices.iter_mut().zip(factors) {
            price *= factor;
            *entry = price;
        }
        (self.price_rng, self.price) = (rng, price);
    }

    #[inline(always)]
    fn size_orders<S: Simd>(&self, simd: S, arrivals: &orders::Arrivals, last_step: f64, stretch: &mut Stretch) {
        for first in (0..ROUNDS).step_by(f64x8::<S>::LEN) {
            let rounds = first..first + f64x8::<S>::LEN;
            let z = f64x8::from_slice(simd, &arrivals.normal[rounds.clone()]);
            exp::exp::<S>(z * self.log_size_sigma + self.log_size_mean).store_slice(&mut stretch.order[rounds]);
        }
        for round in 0..ROUNDS {
            let side = f64::from(arrivals.side[round]);
            stretch.order[round] = side * stretch.order[round] / if side < 0.0 { stretch.price[round] } else { 1.0 };
            stretch.step[round] = last_step + f64::from(arrivals.steps_opened[round]);
        }
    }
}

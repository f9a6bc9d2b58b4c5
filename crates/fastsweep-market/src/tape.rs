//! One seed's prices and retail orders, made a stretch at a time so that memory does not grow with the steps.

use rand::{Rng, SeedableRng};
use rand_distr::{Poisson, StandardNormal};
use rand_pcg::Pcg64;

use crate::{Draws, MarketConfig};

/// Steps made at a time. Each kind of draw has a loop of its own, so that the processor overlaps the `exp` calls.
const STRETCH: usize = 128;

/// The arbitrageur's turn, if the round opens a step, and then at most one order.
///
/// A step with several orders is several rounds. Lanes on different seeds thus never wait for each other's orders.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Round {
    pub step: f64,
    pub price: f64,
    /// What the order pays in: Y if positive, X if negative. Zero is no order.
    pub order: f64,
}

/// The rounds of one seed.
pub struct Tape {
    draws: Draws,
    steps: u32,
    next_step: u32,
    price: f64,
    price_rng: Pcg64,
    order_rng: Pcg64,
    arrivals: Poisson<f64>,
    log_size_mean: f64,
    log_size_sigma: f64,
    /// Made, and not yet taken.
    rounds: Vec<Round>,
    /// For each order of the stretch being made: its round, and the logarithm of its size.
    orders: Vec<(usize, f64)>,
}

impl Tape {
    pub fn new(config: &MarketConfig, seed: u64) -> Self {
        let draws = Draws::new(config, seed);
        let log_size_sigma = config.retail_size_sigma.max(0.01);
        Self {
            draws,
            steps: config.steps,
            next_step: 0,
            price: config.initial_price,
            price_rng: Pcg64::seed_from_u64(seed),
            order_rng: Pcg64::seed_from_u64(seed.wrapping_add(1)),
            arrivals: Poisson::new(draws.retail_rate.max(0.01)).expect("the rate is positive"),
            log_size_mean: draws.retail_size.max(0.01).ln() - 0.5 * log_size_sigma * log_size_sigma,
            log_size_sigma,
            rounds: Vec::new(),
            orders: Vec::new(),
        }
    }

    /// The fair price of the last step made: at the end of the tape, the closing price.
    pub fn price(&self) -> f64 {
        self.price
    }

    /// Hands the next `count` rounds to `read`, or fewer at the end of the tape.
    pub(crate) fn take(&mut self, count: usize, read: impl FnOnce(&[Round])) {
        while self.rounds.len() < count && self.next_step < self.steps {
            self.make_stretch();
        }
        let count = count.min(self.rounds.len());
        read(&self.rounds[..count]);
        self.rounds.drain(..count);
    }

    /// A round in which nothing happens, for a lane whose tape has ended before the others.
    pub(crate) fn idle_round(&self) -> Round {
        Round { step: f64::from(self.steps) - 1.0, price: self.price, order: 0.0 }
    }

    fn make_stretch(&mut self) {
        let mut prices = [0.0; STRETCH];
        let prices = &mut prices[..STRETCH.min((self.steps - self.next_step) as usize)];
        self.move_prices(prices);

        self.orders.clear();
        let mut rng = self.order_rng.clone();
        for &price in &*prices {
            let step = f64::from(self.next_step);
            self.next_step += 1;
            let arrivals = rng.sample(self.arrivals) as u32;
            if arrivals == 0 {
                self.rounds.push(Round { step, price, order: 0.0 });
            }
            for _ in 0..arrivals {
                let z: f64 = rng.sample(StandardNormal);
                let buys_x = rng.r#gen::<f64>() < 0.5;
                self.orders.push((self.rounds.len(), self.log_size_mean + self.log_size_sigma * z));
                // For now the order holds what its size is to be divided by.
                self.rounds.push(Round { step, price, order: [-price, 1.0][usize::from(buys_x)] });
            }
        }
        self.order_rng = rng;

        for &(round, log_size) in &self.orders {
            let order = &mut self.rounds[round].order;
            // Sizes use the libm crate's `exp` and prices the system's. They differ in the last bit.
            *order = libm::exp(log_size) / *order;
        }
    }

    fn move_prices(&mut self, prices: &mut [f64]) {
        let sigma = self.draws.volatility;
        let drift = 0.0 - 0.5 * sigma * sigma;
        let mut rng = self.price_rng.clone();
        prices.fill_with(|| drift + sigma * rng.sample::<f64, _>(StandardNormal));
        self.price_rng = rng;
        for entry in prices {
            self.price *= entry.exp();
            *entry = self.price;
        }
    }
}

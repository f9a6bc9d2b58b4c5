//! The vector market against the challenge's rules written out plainly, in markets that drain or overflow a pool.

use fastsweep_market::{Detail, Draws, Feed, Fees, MAX_FEE, MarketConfig, Markets, WAD, real, simd_levels, wad};
use rand::{Rng, SeedableRng};
use rand_distr::{Poisson, StandardNormal};
use rand_pcg::Pcg64;

#[derive(Clone, Copy)]
struct Pool {
    x: f64,
    y: f64,
    bid_fee: f64,
    ask_fee: f64,
    edge: f64,
    trades: u64,
}

fn as_booked(amount: f64) -> f64 {
    wad(amount) as f64 / WAD
}

impl Pool {
    fn new(config: &MarketConfig, fees: Fees) -> Self {
        Self {
            x: config.initial_x,
            y: config.initial_y,
            bid_fee: real(fees.bid),
            ask_fee: real(fees.ask),
            edge: 0.0,
            trades: 0,
        }
    }

    /// The reserve that an order pays into, the other one, and that side's fee.
    fn side(&self, sells_x: bool) -> (f64, f64, f64) {
        if sells_x { (self.x, self.y, self.bid_fee) } else { (self.y, self.x, self.ask_fee) }
    }

    fn quote(&self, sells_x: bool, amount: f64) -> Option<f64> {
        let (paid_in, paid_out, fee) = self.side(sells_x);
        Some(paid_out - self.x * self.y / (paid_in + amount * (1.0 - fee))).filter(|&out| out > 0.0)
    }

    fn settle(&mut self, gain_x: f64, gain_y: f64, edge: f64) {
        self.x += gain_x;
        self.y += gain_y;
        self.edge += edge;
        self.trades += 1;
    }

    fn arbitrage(&mut self, price: f64) {
        let spot = self.y / self.x;
        if spot < price {
            self.sell_to_arbitrageur(price);
        } else if spot > price && price > 0.0 {
            self.buy_from_arbitrageur(price);
        }
    }

    /// Each early return lets a NaN through, as the official engine's do.
    fn sell_to_arbitrageur(&mut self, price: f64) {
        let k = self.x * self.y;
        let keeps = 1.0 - self.ask_fee;
        let wanted = self.x - (k / (keeps * price)).sqrt();
        let amount = wanted.min(self.x * 0.99);
        let net = k / (self.x - amount) - self.y;
        let paid = net / keeps;
        let profit = amount * price - paid;
        if wanted <= 0.0 || amount >= self.x || net <= 0.0 || profit <= 0.0 {
            return;
        }
        self.settle(-amount, paid - (paid - net), -profit);
    }

    fn buy_from_arbitrageur(&mut self, price: f64) {
        let keeps = 1.0 - self.bid_fee;
        let amount = ((self.x * self.y * keeps / price).sqrt() - self.x) / keeps;
        let Some(out) = self.quote(true, amount) else { return };
        let profit = out - amount * price;
        if amount <= 0.0 || profit <= 0.0 {
            return;
        }
        self.settle(amount - amount * self.bid_fee, -out, -profit);
    }

    fn fill_leg(&mut self, sells_x: bool, amount: f64, price: f64) {
        match self.quote(sells_x, amount).filter(|_| amount > 0.0001) {
            Some(out) if sells_x => self.settle(amount - amount * self.bid_fee, -out, amount * price - as_booked(out)),
            Some(out) => self.settle(-out, amount - amount * self.ask_fee, amount - as_booked(out) * price),
            None => {}
        }
    }
}

fn own_share(pools: &[Pool; 2], sells_x: bool, amount: f64) -> f64 {
    let (own_in, own_out, own_fee) = pools[0].side(sells_x);
    let (rival_in, rival_out, rival_fee) = pools[1].side(sells_x);
    let rival_root = (rival_out * (1.0 - rival_fee) * rival_in).sqrt();
    if rival_root == 0.0 {
        return amount;
    }
    let ratio = (own_out * (1.0 - own_fee) * own_in).sqrt() / rival_root;
    let excess = ratio * (rival_in + (1.0 - rival_fee) * amount) - own_in;
    (excess / ((1.0 - own_fee) + ratio * (1.0 - rival_fee))).max(0.0).min(amount)
}

fn simulate_plainly(config: &MarketConfig, fees: Fees, seed: u64) -> [Pool; 2] {
    let Draws { retail_size, retail_rate, volatility } = Draws::new(config, seed);
    let rival_fee = 3_000_000_000_000_000;
    let mut pools = [fees, Fees { bid: rival_fee, ask: rival_fee }].map(|fees| Pool::new(config, fees));
    let mut prices = Pcg64::seed_from_u64(seed);
    let mut orders = Pcg64::seed_from_u64(seed + 1);
    let arrivals = Poisson::new(retail_rate.max(0.01)).unwrap();
    let sigma = config.retail_size_sigma.max(0.01);
    let mean = retail_size.max(0.01).ln() - 0.5 * sigma * sigma;
    let mut price = config.initial_price;
    for _ in 0..config.steps {
        price *= ((0.0 - 0.5 * volatility * volatility) + volatility * prices.sample::<f64, _>(StandardNormal)).exp();
        pools.iter_mut().for_each(|pool| pool.arbitrage(price));
        for _ in 0..orders.sample(arrivals) as u64 {
            let size = libm::exp(mean + sigma * orders.sample::<f64, _>(StandardNormal));
            let sells_x = orders.r#gen::<f64>() >= 0.5;
            let amount = if sells_x { size / price } else { size };
            let own = own_share(&pools, sells_x, amount);
            pools[0].fill_leg(sells_x, own, price);
            pools[1].fill_leg(sells_x, amount - own, price);
        }
    }
    pools
}

fn extreme_market(rng: &mut Pcg64) -> MarketConfig {
    let mut pick = |usual: f64, lowest: f64, highest: f64| match rng.gen_bool(0.5) {
        true => usual,
        false => 10_f64.powf(rng.gen_range(lowest..highest)),
    };
    MarketConfig {
        steps: 2_000,
        initial_price: pick(100.0, -18.0, 20.0),
        initial_x: pick(100.0, -18.0, 20.0),
        initial_y: pick(10_000.0, -18.0, 20.0),
        volatility: Some(pick(1.0, -3.0, 0.0)),
        retail_rate: Some(pick(0.8, -2.0, 0.5)),
        retail_size: Some(pick(20.0, -2.0, 20.0)),
        retail_size_sigma: pick(1.2, -1.0, 1.0),
    }
}

#[test]
fn extreme_markets_follow_the_plain_rules() {
    let mut rng = Pcg64::seed_from_u64(12);
    let mut drained = 0;
    for seed in 0..std::env::var("FASTSWEEP_MARKETS").map_or(400, |count| count.parse().unwrap()) {
        let config = extreme_market(&mut rng);
        let [bid, ask] = [(); 2].map(|()| [0, 5_000_000_000_000_000, MAX_FEE][rng.gen_range(0..3)]);
        let [own, rival] = simulate_plainly(&config, Fees { bid, ask }, seed);
        drained += usize::from(rival.x * rival.y == 0.0);
        let feeds = |level| [Feed::shared(level, &config, seed), Feed::per_lane(level, &config, &[seed])];
        for mut feed in simd_levels().into_iter().flat_map(feeds) {
            let mut markets = Markets::new(&config, &[Fees { bid, ask }], Detail::Full);
            while feed.advance() {
                markets.play(&feed, None, None);
            }
            let outcome = markets.outcome(0);
            // As text, so that NaN equals NaN.
            let found = format!("{:?}", (outcome.edge, outcome.rival_edge, outcome.calls));
            let expected = format!("{:?}", (own.edge, rival.edge, own.trades));
            assert_eq!(found, expected, "seed {seed}, fees {bid} and {ask}, {config:?}");
        }
    }
    assert!(drained >= 40, "only {drained} markets drained the rival");
}

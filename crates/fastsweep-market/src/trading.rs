//! The pool, the arbitrageur and the router, for any number of lanes.
//!
//! Where the official engine branches, these functions compute in all lanes and return a mask of those that trade.
//! IEEE division and square root give the same bits at any width.

use fearless_simd::{Select, Simd, SimdFloat, SimdMask};

use crate::WAD;

/// A vector of doubles.
pub(crate) trait Doubles<S: Simd>: SimdFloat<S, Element = f64> {}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Doubles<S> for V {}

/// A leg of an order trades only above this amount.
const SMALLEST_LEG: f64 = 0.0001;

/// Far above the rounding error of a few products, and far below any fee.
const SLACK: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(crate) struct Pool<V> {
    pub x: V,
    pub y: V,
    pub bid_fee: V,
    pub ask_fee: V,
}

/// A trade with one pool. In lanes outside `traded` every other field is meaningless.
#[derive(Clone, Copy)]
pub(crate) struct Fill<S: Simd, V: Doubles<S>> {
    pub traded: V::Mask,
    pub pool_buys_x: V::Mask,
    pub amount_x: V,
    pub amount_y: V,
    /// In the token paid in.
    pub fee: V,
    /// The reserves after the trade.
    pub x: V,
    pub y: V,
}

/// The lanes in which the spot is `[below, above]` the fair price by enough that arbitrage might pay.
///
/// It errs towards "might", and spares most steps their divisions.
#[inline(always)]
pub(crate) fn mispriced<S: Simd, V: Doubles<S>>(pool: Pool<V>, price: V) -> [V::Mask; 2] {
    let Pool { x, y, bid_fee, ask_fee } = pool;
    let nearly_one = V::splat(x.token(), 1.0 + SLACK);
    let value = x * price;
    [y.simd_lt(value * (nearly_one - ask_fee)), value.simd_lt(y * (nearly_one - bid_fee))]
}

/// The arbitrageur's trade in the lanes that [`mispriced`] found.
#[inline(always)]
pub(crate) fn arbitrage<S: Simd, V: Doubles<S>>(
    pool: Pool<V>,
    price: V,
    [mut below, mut above]: [V::Mask; 2],
    branch_on_side: bool,
) -> Fill<S, V> {
    let simd = price.token();
    // Only a fee near zero lets the spot come so close that rounding decides its side.
    if ((below | above) & (pool.x * price - pool.y).abs().simd_lt(pool.y * SLACK)).any_true() {
        let spot = pool.y / pool.x;
        below &= spot.simd_lt(price);
        above &= spot.simd_gt(price);
    }
    if branch_on_side && above.all_false() {
        arbitrage_towards(pool, price, below, V::Mask::splat(simd, false))
    } else if branch_on_side && below.all_false() {
        arbitrage_towards(pool, price, above, V::Mask::splat(simd, true))
    } else {
        arbitrage_towards(pool, price, below | above, above)
    }
}

/// Both directions at once: they share the square root and two of the divisions.
#[inline(always)]
fn arbitrage_towards<S: Simd, V: Doubles<S>>(pool: Pool<V>, price: V, trying: V::Mask, above: V::Mask) -> Fill<S, V> {
    let Pool { x, y, bid_fee, ask_fee } = pool;
    let one = V::splat(x.token(), 1.0);
    let (bid_keeps, ask_keeps) = (one - bid_fee, one - ask_fee);
    let k = x * y;
    let target_x = (above.select(k * bid_keeps, k) / above.select(price, ask_keeps * price)).sqrt();

    let (wanted, most) = (x - target_x, x * 0.99);
    let amount_x = above.select((target_x - x) / bid_keeps, most.simd_lt(wanted).select(most, wanted));
    let target_y = k / above.select(x + amount_x * bid_keeps, x - amount_x);
    let net_y = above.select(y - target_y, target_y - y);
    let amount_y = above.select(net_y, net_y / ask_keeps);

    let fee = above.select(amount_x * bid_fee, amount_y - net_y);
    let worth = amount_x * price;
    let profit = above.select(amount_y - worth, worth - amount_y);
    Fill {
        traded: trying & amount_x.simd_gt(0.0) & net_y.simd_gt(0.0) & profit.simd_gt(0.0),
        pool_buys_x: above,
        amount_x,
        amount_y,
        fee,
        x: above.select(x + (amount_x - fee), x - amount_x),
        y: above.select(y - amount_y, y + (amount_y - fee)),
    }
}

/// A pool as an order meets it: the reserve that it pays into, the other one, and that side's fee.
#[derive(Clone, Copy)]
struct Facing<V> {
    paid_in: V,
    paid_out: V,
    fee: V,
    keeps: V,
}

#[inline(always)]
fn facing<S: Simd, V: Doubles<S>>(pool: Pool<V>, sells_x: V::Mask) -> Facing<V> {
    let fee = sells_x.select(pool.bid_fee, pool.ask_fee);
    Facing {
        paid_in: sells_x.select(pool.x, pool.y),
        paid_out: sells_x.select(pool.y, pool.x),
        fee,
        keeps: V::splat(fee.token(), 1.0) - fee,
    }
}

/// Splits a retail order between two pools so that their marginal prices meet, and trades both legs.
#[inline(always)]
pub(crate) fn route<S: Simd, V: Doubles<S>>(pools: [Pool<V>; 2], amount: V, sells_x: V::Mask) -> [Fill<S, V>; 2] {
    let (first, second) = (facing(pools[0], sells_x), facing(pools[1], sells_x));
    let ratio = (first.paid_out * first.keeps * first.paid_in).sqrt()
        / (second.paid_out * second.keeps * second.paid_in).sqrt();
    let ideal =
        (ratio * (second.paid_in + second.keeps * amount) - first.paid_in) / (first.keeps + ratio * second.keeps);
    let positive = ideal.simd_gt(0.0).select(ideal, V::splat(amount.token(), 0.0));
    let share = positive.simd_lt(amount).select(positive, amount);
    [leg(first, share, sells_x), leg(second, amount - share, sells_x)]
}

#[inline(always)]
fn leg<S: Simd, V: Doubles<S>>(pool: Facing<V>, amount: V, sells_x: V::Mask) -> Fill<S, V> {
    let out = pool.paid_out - pool.paid_in * pool.paid_out / (pool.paid_in + amount * pool.keeps);
    let fee = amount * pool.fee;
    let (paid_in, paid_out) = (pool.paid_in + (amount - fee), pool.paid_out - out);
    Fill {
        traded: amount.simd_gt(SMALLEST_LEG) & out.simd_gt(0.0),
        pool_buys_x: sells_x,
        amount_x: sells_x.select(amount, out),
        amount_y: sells_x.select(out, amount),
        fee,
        x: sells_x.select(paid_in, paid_out),
        y: sells_x.select(paid_out, paid_in),
    }
}

impl<S: Simd, V: Doubles<S>> Fill<S, V> {
    /// What the pool gains at the fair price.
    #[inline(always)]
    pub fn edge(&self, price: V) -> V {
        let worth = self.amount_x * price;
        self.pool_buys_x.select(worth - self.amount_y, self.amount_y - worth)
    }

    /// A retail leg as the official engine books it: what the pool paid out goes to WAD and back.
    #[inline(always)]
    pub fn as_booked(&self) -> Self {
        let scaled = (self.pool_buys_x.select(self.amount_y, self.amount_x) * WAD).trunc();
        let out = scaled.min(i128::MAX as f64) / WAD;
        Self {
            amount_x: self.pool_buys_x.select(self.amount_x, out),
            amount_y: self.pool_buys_x.select(out, self.amount_y),
            ..*self
        }
    }
}

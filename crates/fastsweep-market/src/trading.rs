//! The pool, the arbitrageur and the router, for any number of lanes.
//!
//! Where the official engine branches, these functions compute in all lanes and return a mask of those that trade.
//! IEEE division and square root give the same bits at any width.

use fearless_simd::{Bytes, ExtractToken, Select, Simd, SimdBase, SimdFloat, SimdMask};

use crate::WAD;

/// As many doubles as this processor's registers hold, and a truth value for each.
pub(crate) type Doubles<S> = <S as Simd>::f64s;
pub(crate) type Mask<S> = <S as Simd>::mask64s;

/// The value in the mask's lanes, and zero in the others.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: Mask<S>, value: Doubles<S>) -> Doubles<S> {
    (value.bitcast::<S::i64s>() & mask.to_vector()).bitcast()
}

/// A leg of an order trades only above this amount.
const SMALLEST_LEG: f64 = 0.0001;

/// Far above the rounding error of a few products, and far below any fee.
const SLACK: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(crate) struct Pool<S: Simd> {
    pub x: Doubles<S>,
    pub y: Doubles<S>,
    pub bid_fee: Doubles<S>,
    pub ask_fee: Doubles<S>,
}

/// A trade with one pool. In lanes outside `traded` every other field is meaningless.
#[derive(Clone, Copy)]
pub(crate) struct Fill<S: Simd> {
    pub traded: Mask<S>,
    pub pool_buys_x: Mask<S>,
    pub amount_x: Doubles<S>,
    pub amount_y: Doubles<S>,
    /// In the token paid in.
    pub fee: Doubles<S>,
    /// What the reserves gain.
    pub gain_x: Doubles<S>,
    pub gain_y: Doubles<S>,
}

/// The lanes in which the spot is far enough from the fair price that arbitrage might pay.
///
/// It errs towards "might", and spares most steps their divisions.
#[inline(always)]
pub(crate) fn mispriced<S: Simd>(pool: Pool<S>, price: Doubles<S>) -> Mask<S> {
    let Pool { x, y, bid_fee, ask_fee } = pool;
    let nearly_one = S::f64s::splat(x.token(), 1.0 + SLACK);
    let value = x * price;
    y.simd_lt(value * (nearly_one - ask_fee)) | value.simd_lt(y * (nearly_one - bid_fee))
}

/// The arbitrageur's view of a pool, before it works out its trade.
#[derive(Clone, Copy)]
pub(crate) struct Aim<S: Simd> {
    /// The spot less the fair price, or some number of that sign.
    pub excess: Doubles<S>,
    /// The reserve of X that it would leave.
    pub target_x: Doubles<S>,
}

#[inline(always)]
fn keeps<S: Simd>(pool: Pool<S>, pool_buys_x: Mask<S>) -> Doubles<S> {
    S::f64s::splat(pool.x.token(), 1.0) - pool_buys_x.select(pool.bid_fee, pool.ask_fee)
}

#[inline(always)]
pub(crate) fn aim<S: Simd>(pool: Pool<S>, price: Doubles<S>) -> Aim<S> {
    let mut excess = pool.y - pool.x * price;
    // Only a fee near zero lets the spot come so close that rounding decides its side.
    if excess.abs().simd_lt(pool.y * SLACK).any_true() {
        std::hint::cold_path();
        excess = pool.y / pool.x - price;
    }
    let above = excess.simd_gt(0.0);
    let (k, keeps) = (pool.x * pool.y, keeps(pool, above));
    Aim { excess, target_x: (above.select(k * keeps, k) / above.select(price, keeps * price)).sqrt() }
}

/// Both directions at once. Each divides twice, so the two share their divisions, in opposite orders.
#[inline(always)]
pub(crate) fn arbitrage<S: Simd>(pool: Pool<S>, price: Doubles<S>, aim: Aim<S>) -> Fill<S> {
    let (Pool { x, y, bid_fee, .. }, Aim { excess, target_x }) = (pool, aim);
    let above = excess.simd_gt(0.0);
    let (k, keeps) = (x * y, keeps(pool, above));
    let (wanted, most) = (x - target_x, x * 0.99);
    let bought = most.simd_lt(wanted).select(most, wanted);

    let first = above.select(target_x - x, k) / above.select(keeps, x - bought);
    let net_paid = first - y;
    let second = above.select(k, net_paid) / above.select(x + first * keeps, keeps);
    let (amount_x, amount_y) = (above.select(first, bought), above.select(y - second, second));

    let fee = above.select(amount_x * bid_fee, amount_y - net_paid);
    let worth = amount_x * price;
    let profit = above.select(amount_y - worth, worth - amount_y);
    Fill {
        traded: excess.abs().simd_gt(0.0) & amount_x.simd_gt(0.0) & amount_y.simd_gt(0.0) & profit.simd_gt(0.0),
        pool_buys_x: above,
        amount_x,
        amount_y,
        fee,
        gain_x: above.select(amount_x - fee, -amount_x),
        gain_y: above.select(-amount_y, amount_y - fee),
    }
}

/// A pool as an order meets it: the reserve that it pays into, the other one, and that side's fee.
#[derive(Clone, Copy)]
struct Facing<S: Simd> {
    paid_in: Doubles<S>,
    paid_out: Doubles<S>,
    fee: Doubles<S>,
    keeps: Doubles<S>,
}

#[inline(always)]
fn facing<S: Simd>(pool: Pool<S>, sells_x: Mask<S>) -> Facing<S> {
    let fee = sells_x.select(pool.bid_fee, pool.ask_fee);
    Facing {
        paid_in: sells_x.select(pool.x, pool.y),
        paid_out: sells_x.select(pool.y, pool.x),
        fee,
        keeps: S::f64s::splat(fee.token(), 1.0) - fee,
    }
}

impl<S: Simd> Facing<S> {
    #[inline(always)]
    fn squared_depth(self) -> Doubles<S> {
        self.paid_out * self.keeps * self.paid_in
    }
}

/// How deep the first pool is for this side, against the second.
#[inline(always)]
pub(crate) fn depth_ratio<S: Simd>(pools: [Pool<S>; 2], sells_x: Mask<S>) -> Doubles<S> {
    facing(pools[0], sells_x).squared_depth().sqrt() / facing(pools[1], sells_x).squared_depth().sqrt()
}

/// The first pool's share of a retail order, such that the marginal prices of the two meet.
#[inline(always)]
pub(crate) fn share<S: Simd>(
    pools: [Pool<S>; 2],
    ratio: Doubles<S>,
    amount: Doubles<S>,
    sells_x: Mask<S>,
) -> Doubles<S> {
    let first = facing(pools[0], sells_x);
    let second = facing(pools[1], sells_x);
    let ideal =
        (ratio * (second.paid_in + second.keeps * amount) - first.paid_in) / (first.keeps + ratio * second.keeps);
    let positive = only::<S>(ideal.simd_gt(0.0), ideal);
    // A drained second pool leaves the whole order to the first. Any other NaN counts as zero.
    let is_drained = second.squared_depth().simd_eq(0.0);
    (positive.simd_lt(amount) & !is_drained).select(positive, amount)
}

#[inline(always)]
pub(crate) fn leg<S: Simd>(pool: Pool<S>, amount: Doubles<S>, sells_x: Mask<S>) -> Fill<S> {
    let pool = facing(pool, sells_x);
    let out = pool.paid_out - pool.paid_in * pool.paid_out / (pool.paid_in + amount * pool.keeps);
    let fee = amount * pool.fee;
    Fill {
        traded: amount.simd_gt(SMALLEST_LEG) & out.simd_gt(0.0),
        pool_buys_x: sells_x,
        amount_x: sells_x.select(amount, out),
        amount_y: sells_x.select(out, amount),
        fee,
        gain_x: sells_x.select(amount - fee, -out),
        gain_y: sells_x.select(-out, amount - fee),
    }
}

impl<S: Simd> Fill<S> {
    /// What the pool gains at the fair price.
    #[inline(always)]
    pub fn edge(&self, price: Doubles<S>) -> Doubles<S> {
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

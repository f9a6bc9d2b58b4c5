//! Numbers as they cross between the market's doubles and a strategy's integers.

/// One whole token, or a fee of 100%.
pub const WAD: f64 = 1e18;

/// The highest fee that the market takes from a strategy, in WAD.
pub const MAX_FEE: u64 = 100_000_000_000_000_000;

/// An amount as a strategy sees it: scaled, truncated and saturated at the largest `i128`.
pub fn wad(amount: f64) -> u128 {
    (amount * WAD) as i128 as u128
}

/// A fee as the market uses it.
#[inline]
pub fn real(fee: u64) -> f64 {
    // A signed conversion is one instruction, and a fee is far below 2^63.
    fee as i64 as f64 / WAD
}

/// A strategy's answer, in WAD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fees {
    pub bid: u64,
    pub ask: u64,
}

impl Fees {
    /// A bid and an ask, unless one of them is above the cap.
    pub fn within_cap<T: TryInto<u64>>(fees: [T; 2]) -> Option<Self> {
        let [bid, ask] = fees.map(|fee| fee.try_into().ok().filter(|&fee| fee <= MAX_FEE));
        Some(Self { bid: bid?, ask: ask? })
    }
}

/// The argument of `afterSwap`, in WAD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trade {
    /// Whether the pool bought X.
    pub is_buy: bool,
    pub amount_x: u128,
    pub amount_y: u128,
    pub timestamp: u32,
    pub reserve_x: u128,
    pub reserve_y: u128,
}

impl Trade {
    /// The fields in the order of Solidity's `TradeInfo`.
    pub fn words(&self) -> [u128; 6] {
        [self.is_buy.into(), self.amount_x, self.amount_y, self.timestamp.into(), self.reserve_x, self.reserve_y]
    }
}

//! The AMM fee challenge's market, to the last bit.
//!
//! A seed's prices and orders (its tape) do not depend on the strategy. [`Markets`] plays a [`Feed`] of tapes in up to
//! [`LANES`] simulations at once, and asks [`Strategies`] for new fees after each trade. Nothing here knows Solidity.
//!
//! Every formula is IEEE double arithmetic in the official engine's order. Rearranging one changes scores.

mod board;
mod config;
mod draws;
mod feed;
mod markets;
mod stagger;
mod system_math;
mod tape;
mod trading;
mod wad;
mod window;

pub use board::{Board, Observer, RIVAL, Strategies, Trader, Trades};
pub use config::{InvalidConfig, MarketConfig};
pub use draws::Draws;
pub use fearless_simd::Level as SimdLevel;
pub use feed::Feed;
pub use markets::{Detail, Markets, Outcome};
pub use stagger::Stagger;
pub use system_math::{has_official_math, math_fingerprint};
pub use wad::{Fees, MAX_FEE, Trade, WAD, real, wad};

/// How many simulations one [`Markets`] advances together.
pub const LANES: usize = 32;

/// The best level of this processor, and each one below it. All give the same bits.
pub fn simd_levels() -> Vec<SimdLevel> {
    let best = SimdLevel::new();
    let mut levels = vec![best];
    #[cfg(target_arch = "x86_64")]
    levels.extend([best.as_avx2().map(SimdLevel::Avx2), best.as_sse4_2().map(SimdLevel::Sse4_2)].into_iter().flatten());
    levels.push(SimdLevel::baseline());
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

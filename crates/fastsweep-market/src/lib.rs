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
mod system_math;
mod tape;
mod trading;
mod wad;
mod window;

pub use board::{Board, Lanes, Observer, RIVAL, Strategies, Trader};
pub use config::{InvalidConfig, MarketConfig};
pub use draws::Draws;
pub use fearless_simd::Level as SimdLevel;
pub use feed::Feed;
pub use markets::{Detail, Markets, Outcome};
pub use system_math::{has_official_math, math_fingerprint};
pub use wad::{Fees, MAX_FEE, Trade, WAD, real, wad};

/// How many simulations one [`Markets`] advances together.
pub const LANES: usize = 32;

//! Whether a strategy's calls fit the gas limit.

pub(crate) mod gate;
pub(crate) mod replays;
pub(crate) mod screen;

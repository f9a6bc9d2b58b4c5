//! Whether a strategy's calls fit the gas limit.

mod replays;
mod screen;

pub(crate) use screen::peak;

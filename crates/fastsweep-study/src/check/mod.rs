//! What solc and revm have to say before a result is given out.

pub(crate) mod gas;
pub(crate) mod parity;
pub(crate) mod preview;
pub(crate) mod validate;
pub(crate) mod verdict;

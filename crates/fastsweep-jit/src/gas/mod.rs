//! What a call would cost on the EVM.
//!
//! A call's gas has two parts. That for its slots and memory follows from a few counts, its [`Usage`]. That for its
//! computing is a sum over the edges of its [`Path`]. Without bytecode the compiler's generous charges bound that sum.
//! With bytecode a [`Pricer`] learns it exactly, from a few replays.

mod equations;
mod path;
mod pricer;
mod usage;

use fastsweep_sol::ir::Entry;
use serde::{Deserialize, Serialize};

pub(crate) use path::{HiddenLoop, Path};
pub(crate) use pricer::Pricer;
pub use pricer::{Prices, Replay, Replayed};
pub use usage::Usage;
pub(crate) use usage::*;

pub const GAS_LIMIT: u64 = Entry::AfterSwap.gas_limit();

/// A call whose bound is at most this fits the limit, with the 2,300 gas to spare that each store demands.
pub const SAFE_GAS: u64 = 245_000;

/// What is known of the gas of some calls of `afterSwap`. Those that revert do not count: they have the same effect
/// whether or not they run out of gas first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GasUse {
    /// If the calls were priced, the most that one needs. It is exact above [`SAFE_GAS`], and below that a close bound.
    pub peak: Option<u64>,
    /// Whether an unpriced call may run out of gas.
    pub in_doubt: bool,
}

impl GasUse {
    #[inline]
    pub(crate) fn note(&mut self, bound: u64, is_priced: bool) {
        self.add(&Self { peak: is_priced.then_some(bound), in_doubt: !is_priced && bound > SAFE_GAS });
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.peak = self.peak.max(other.peak);
        self.in_doubt |= other.in_doubt;
    }
}

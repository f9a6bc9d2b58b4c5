//! IR in, native code out.
//!
//! A [`Strategy`] runs on two tiers. The *general* tier interprets the IR on full 256-bit words and records a
//! [`Profile`]. From that the *narrow* tier is compiled with Cranelift: it gives each value only the limbs that it
//! was seen to need, and abandons the call if any guess fails. The general tier then runs that call from the start.
//! A profile can therefore make a strategy slow, but never wrong.
//!
//! Both tiers keep the same bound on each call's gas: a generous one, or with [`Strategy::priced_by`] a tight one.

mod gas;
mod general;
mod lane;
mod memory;
mod narrow;
mod profile;
mod strategy;

pub use fastsweep_sol::ir::Slots;
pub use gas::{GAS_LIMIT, GasUse, Prices, Replay, Replayed, SAFE_GAS, Usage};
pub use general::{Call, Stop, StopKind};
pub use lane::{Answer, Group, Incident, Lane, Tally};
pub use profile::{Profile, Profiles};
pub use strategy::{Opening, Options, Strategy, TierReport};

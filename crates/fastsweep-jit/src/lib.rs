//! IR in, native code out.
//!
//! ```text
//! IR ──► interpreter ──► profile
//!  │                        │
//!  └────────► specialise ◄──┘ ──► SSA form ──► passes ──┬──► scalar: one call at a time
//!                                                       └──► columns: up to 128 calls at once
//! ```
//!
//! The interpreter runs the IR on full 256-bit words and records a [`Profile`]. Compiled code gives each value only the
//! room that it was seen to need, and abandons a call if any guess fails. The interpreter then runs that call from the
//! start. A profile can therefore make a strategy slow, but never wrong.
//!
//! All three keep the same bound on each call's gas: a generous one, or with [`Strategy::priced_by`] a tight one.

mod answer;
mod call;
mod choice;
mod code;
mod columns;
mod dump;
mod family;
mod gas;
mod group;
mod instance;
mod interpreter;
mod lane;
mod listing;
mod machine_code;
mod memory;
mod parameter;
mod profile;
mod scalar;
mod shape;
mod specialise;
mod ssa;
mod strategy;

pub use answer::Answer;
pub use call::{Call, Stop, StopKind};
pub use code::BackEnd;
pub use dump::Bottleneck;
pub use family::CompileReport;
pub use fastsweep_sol::ir::Slots;
pub use gas::{GAS_LIMIT, GasUse, Prices, Replay, Replayed, SAFE_GAS, Usage};
pub use group::{Group, SlotValues, Venue};
pub use instance::{Incident, Tally};
pub use lane::Lane;
pub use profile::{Profile, Profiles};
pub use strategy::{Opening, Options, Strategy};

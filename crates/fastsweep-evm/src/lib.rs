//! solc and revm, set up as the official engine sets them up.
//!
//! A [`Toolchain`] finds solc 0.8.24 and turns a source into an [`Artifact`] that has passed the official checks on
//! bytecode. A [`Machine`] runs it, one transaction per call, and [`EvmLane`] plays it in the market.

mod artifact;
mod cache;
mod lane;
mod machine;
mod opcode_scan;
mod receipt;
mod solc;
mod source_map;
mod toolchain;
mod world;

pub use artifact::{Artifact, MAX_CODE_BYTES};
pub use lane::{CallbackGas, EvmLane, FailedCall};
pub use machine::{Contract, Machine, Step};
pub use receipt::{Ending, Receipt};
pub use source_map::SourceMap;
pub use toolchain::{CompileError, Toolchain, ToolchainOptions};

/// The only solc that gives the official bytecode.
pub const SOLC_VERSION: &str = "0.8.24";

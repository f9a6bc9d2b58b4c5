//! Prepares strategies and simulates them, on this machine's threads or on a cluster.
//!
//! Nothing here decides whether a result may be given out: that is `check::verdict`.

pub(crate) mod cluster;
pub(crate) mod coverage;
pub(crate) mod evaluate;
pub(crate) mod evaluation;
pub(crate) mod failure;
pub(crate) mod habits;
pub(crate) mod prepare;
pub(crate) mod priced;
pub(crate) mod result_store;
pub(crate) mod settings;
pub(crate) mod simulate;
pub(crate) mod simulator;
pub(crate) mod stepwise;
mod tasks;
pub(crate) mod template;
pub(crate) mod truth;

//! Prepares strategies and simulates them, on this machine's threads or on a cluster.

pub(crate) mod cluster;
pub(crate) mod coverage;
pub(crate) mod evaluate;
pub(crate) mod failure;
pub(crate) mod prepare;
pub(crate) mod simulate;
pub(crate) mod simulator;
pub(crate) mod stepwise;

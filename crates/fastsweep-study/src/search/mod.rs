//! Looks for better values of a strategy's constants.

pub(crate) mod batch;
pub(crate) mod init;
pub(crate) mod race;
pub(crate) mod rank;
pub(crate) mod study;
pub(crate) mod sweep;
pub(crate) mod tune;
pub(crate) mod vary;

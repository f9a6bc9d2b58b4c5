//! Scores and compares whole files.

pub(crate) mod confirm;
pub(crate) mod paired;
pub(crate) mod run;
pub(crate) mod slow_calls;

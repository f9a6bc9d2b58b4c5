//! The command, as users run it.

mod confirm;
mod explain;
mod gas;
mod profile;
mod resume;
mod score;
mod setup;
mod solc;
mod support;
mod sweep;
mod tune;
mod validate;

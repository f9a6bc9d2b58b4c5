//! The command, as users run it.

mod confirm;
mod documents;
mod explain;
mod gas;
mod init;
mod profile;
mod rank;
mod resume;
mod score;
mod setup;
mod solc;
mod support;
mod sweep;
mod trace;
mod tune;
mod tutorial;
mod validate;
mod vary;
mod verdict;
mod watch;

//! Shows what a strategy does, and why it scores as it does.

pub(crate) mod calls;
pub(crate) mod explain;
pub(crate) mod profile;
pub(crate) mod trace;

//! What is kept on disk: journals, output folders, the ledger and the best strategy.

pub(crate) mod folder;
pub(crate) mod journal;
pub(crate) mod ledger;
pub(crate) mod promote;

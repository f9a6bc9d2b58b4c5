//! The two files that every strategy imports: the built-in ones, or a user's own copies.

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use solang_parser::pt::SourceUnit;

use crate::parse::parse;
use crate::{Diagnostic, FileId};

/// The built-in base files, as `(name, text)`.
pub const BASE_FILES: [(&str, &str); 2] = [
    ("AMMStrategyBase.sol", include_str!("../contracts/AMMStrategyBase.sol")),
    ("IAMMStrategy.sol", include_str!("../contracts/IAMMStrategy.sol")),
];

static BUILT_IN: LazyLock<BaseFiles> = LazyLock::new(|| BaseFiles::new(BASE_FILES.map(|(_, text)| text.to_owned())));

/// The texts of the base files. Clones share them, and they are parsed once. The default is the built-in pair.
#[derive(Clone)]
pub struct BaseFiles(Arc<Shared>);

struct Shared {
    texts: [String; 2],
    units: OnceLock<Result<[SourceUnit; 2], Vec<Diagnostic>>>,
}

impl BaseFiles {
    /// Takes the texts in the order of [`BASE_FILES`].
    pub fn new(texts: [String; 2]) -> Self {
        Self(Arc::new(Shared { texts, units: OnceLock::new() }))
    }

    pub fn texts(&self) -> &[String; 2] {
        &self.0.texts
    }

    pub(crate) fn units(&self) -> Result<&[SourceUnit; 2], Vec<Diagnostic>> {
        let [base, interface] = self.texts();
        let parse_both = || Ok([parse(base, FileId::Base)?, parse(interface, FileId::Interface)?]);
        self.0.units.get_or_init(parse_both).as_ref().map_err(Clone::clone)
    }
}

impl Default for BaseFiles {
    fn default() -> Self {
        BUILT_IN.clone()
    }
}

impl PartialEq for BaseFiles {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.texts() == other.texts()
    }
}

impl Eq for BaseFiles {}

impl fmt::Debug for BaseFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BaseFiles").field(self.texts()).finish()
    }
}

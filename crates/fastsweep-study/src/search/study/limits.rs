//! The `[limits]` of a study: the most gas, code and text that its winner may have.

use fastsweep_sol::{Diagnostic, Source};
use serde::Serialize;

use crate::toml_file::{Node, TomlFile};
use crate::{Error, GAS_LIMIT, MAX_CODE_BYTES, Result, Verification, grouped};

/// `None` sets no limit but the challenge's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Limits {
    /// For one call, before refunds.
    pub gas: Option<u64>,
    pub code_bytes: Option<u64>,
    pub characters: Option<u64>,
}

impl Limits {
    pub(super) fn read(file: &TomlFile, table: &Node) -> Result<Self> {
        let fields = file.fields(table, &["gas", "code_bytes", "characters"])?;
        let limit = |key: &str, most: u64| {
            let Some(node) = fields.get(key) else { return Ok(None) };
            match file.count(node)? {
                limit if limit <= most => Ok(Some(limit)),
                _ => {
                    let message = format!("the challenge allows at most {}", grouped(most));
                    Err(file.error(node.span(), Diagnostic::of_file(message)))
                }
            }
        };
        Ok(Self {
            gas: limit("gas", GAS_LIMIT)?,
            code_bytes: limit("code_bytes", MAX_CODE_BYTES as u64)?,
            characters: limit("characters", u64::MAX)?,
        })
    }

    pub(super) fn need_solc(&self) -> bool {
        self.gas.is_some() || self.code_bytes.is_some()
    }

    /// Refuses a file that is past one of them.
    pub(crate) fn check(&self, source: &Source, verification: &Verification) -> Result<()> {
        let usages = [
            (verification.peak_gas(), self.gas, "gas in one call"),
            (verification.code_bytes(), self.code_bytes, "bytes of code"),
            (Some(characters(source)), self.characters, "characters"),
        ];
        for (used, limit, what) in usages {
            if let Some((used, limit)) = used.zip(limit).filter(|(used, limit)| used > limit) {
                let message = format!("it needs {} {what}, and the limit is {}", grouped(used), grouped(limit));
                return Err(Error::refused(source, &[Diagnostic::of_file(message)]));
            }
        }
        Ok(())
    }
}

pub(crate) fn characters(source: &Source) -> u64 {
    source.text().chars().count() as u64
}

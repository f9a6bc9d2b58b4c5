//! Why there is no result.

use std::fmt::Display;
use std::path::Path;

use fastsweep_evm::CompileError;
use fastsweep_sol::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each text is ready to print, and starts with `error: `.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// A flag, a study file or a path is wrong.
    #[error("{0}")]
    Usage(String),
    /// The strategy cannot be submitted, or has no official score that can be given.
    #[error("{0}")]
    Refused(String),
    /// The work could not be done or saved, or the two engines disagree.
    #[error("{0}")]
    Failed(String),
}

fn rendered(source: &Source, diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| diagnostic.render(source)).collect::<Vec<_>>().join("\n\n")
}

impl Error {
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(format!("error: {message}"))
    }

    pub fn failed(message: impl Display) -> Self {
        Self::Failed(format!("error: {message}"))
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::failed(format!("cannot write {}: {cause}", path.display()))
    }

    pub(crate) fn refused(source: &Source, diagnostics: &[Diagnostic]) -> Self {
        Self::Refused(rendered(source, diagnostics))
    }

    /// A fault in a file that the user wrote for this tool, such as a study.
    pub(crate) fn misused(source: &Source, diagnostic: Diagnostic) -> Self {
        Self::Usage(rendered(source, &[diagnostic]))
    }

    pub(crate) fn from_compiler(source: &Source, error: CompileError) -> Self {
        match error {
            CompileError::Refused(diagnostics) => Self::refused(source, &diagnostics),
            CompileError::Unavailable(cause) => Self::failed(cause),
            CompileError::Broken(cause) => Self::usage(cause),
        }
    }

    /// The first cause and its place, on one line.
    pub fn brief(&self) -> String {
        let text = self.to_string();
        let mut lines = text.lines().map(str::trim);
        let cause = lines.next().unwrap_or_default().trim_start_matches("error: ");
        match lines.next().and_then(|line| line.strip_prefix("--> ")) {
            Some(place) => format!("{place}: {cause}"),
            None => cause.to_owned(),
        }
    }
}

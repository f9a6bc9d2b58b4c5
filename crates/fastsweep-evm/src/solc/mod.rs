//! A running solc: a native executable, or the compiler's own npm package under Node.js.

mod download;
mod locate;
mod native;
mod npm;
mod process;
mod turns;

use std::time::Duration;

pub(crate) use download::official_platform;
pub(crate) use locate::locate;
use native::NativeSolc;
use npm::NpmSolc;
pub(crate) use turns::Turn;

/// An install or a download gets solc's time limit, but never less than this.
const LEAST_INSTALL_TIME: Duration = Duration::from_secs(600);

pub(crate) enum Solc {
    Native(NativeSolc),
    Npm(NpmSolc),
}

impl Solc {
    /// Takes and returns solc's standard JSON. The input is one line. An error is a whole sentence.
    pub fn compile(&self, input: &str) -> Result<String, String> {
        match self {
            Self::Native(solc) => solc.compile(input),
            Self::Npm(solc) => solc.compile(input),
        }
    }

    /// Checks the version again. A version manager can change what a native solc's path runs at any time.
    pub fn check_version(&self) -> Result<(), String> {
        match self {
            Self::Native(solc) => solc.check_version(),
            Self::Npm(_) => Ok(()),
        }
    }
}

/// Takes the version as solc gives it, such as `0.8.24+commit.e11b9ed9`.
pub(crate) fn check_version(name: impl std::fmt::Display, long_version: &str) -> Result<(), String> {
    match long_version.trim().split('+').next().unwrap_or_default() {
        crate::SOLC_VERSION => Ok(()),
        other => Err(format!("{name} is solc {other}, but only {} gives the official bytecode", crate::SOLC_VERSION)),
    }
}

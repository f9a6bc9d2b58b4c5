//! A solc executable.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::process::Process;

pub(crate) struct NativeSolc {
    /// Absolute, because it runs in another folder.
    path: PathBuf,
    time_limit: Duration,
}

impl NativeSolc {
    /// Refuses any version but the official one.
    pub fn checked(path: PathBuf, time_limit: Duration) -> Result<Self, String> {
        let path = std::path::absolute(path).map_err(|error| format!("cannot find solc: {error}"))?;
        let solc = Self { path, time_limit };
        solc.check_version().map(|()| solc)
    }

    pub fn check_version(&self) -> Result<(), String> {
        let output = self.run("--version", "")?;
        let version = output.lines().find_map(|line| Some(line.split_once("Version: ")?.1));
        super::check_version(self.path.display(), version.unwrap_or("of an unknown version"))
    }

    pub fn compile(&self, input: &str) -> Result<String, String> {
        self.run("--standard-json", &format!("{input}\n"))
    }

    /// solc looks for imports in its working directory, so that is an empty one.
    fn run(&self, flag: &str, input: &str) -> Result<String, String> {
        let empty = tempfile::tempdir().map_err(|error| format!("cannot make a folder for solc to run in: {error}"))?;
        Process::run(Command::new(&self.path).arg(flag).current_dir(&empty), input, self.time_limit)
            .map_err(|error| format!("the solc at {} {error}", self.path.display()))
    }
}

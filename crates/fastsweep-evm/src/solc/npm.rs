//! solc's npm package, installed in the cache and run under Node.js.

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use super::LEAST_INSTALL_TIME;
use super::process::Process;
use crate::cache::checksum;
use crate::{SOLC_VERSION, ToolchainOptions};

pub(crate) struct NpmSolc {
    node: PathBuf,
    /// What npm installs into.
    folder: PathBuf,
    time_limit: Duration,
    /// Loading the compiler takes longer than most compiles, so each process serves many.
    idle: Mutex<Vec<Process>>,
}

impl NpmSolc {
    /// Loads the package, and first installs it if it is missing or damaged.
    pub fn load(options: &ToolchainOptions) -> Result<Self, String> {
        let node = which::which("node").map_err(|_| "there is no Node.js for its npm package")?;
        let cache = std::path::absolute(&options.cache).map_err(|error| error.to_string())?;
        let folder = cache.join(format!("solc-js-{SOLC_VERSION}"));
        let solc = Self { node, folder, time_limit: options.time_limit, idle: Mutex::default() };
        let server = match solc.start() {
            Err(_) if options.may_install => solc.install(&cache).map_err(|error| error.to_string())?,
            started => started?,
        };
        solc.keep(server);
        Ok(solc)
    }

    pub fn compile(&self, input: &str) -> Result<String, String> {
        let waiting = self.idle.lock().expect("no thread panics with the list").pop();
        let mut server = waiting.map_or_else(|| self.start(), Ok)?;
        // The answer repeats the tag, so that no other output can be taken for it.
        let tag = format!("{} ", checksum(&[input]));
        server.send(format!("{tag}{input}\n"));
        let output = server.answer(&tag).map_err(|error| format!("solc under Node.js {error}"))?;
        self.keep(server);
        Ok(output)
    }

    fn keep(&self, server: Process) {
        self.idle.lock().expect("no thread panics with the list").push(server);
    }

    fn start(&self) -> Result<Process, String> {
        if !self.folder.is_dir() {
            return Err("its npm package is not in the cache".to_owned());
        }
        let name = format!("the npm package in {}", self.folder.display());
        let mut node = Command::new(&self.node);
        node.args(["-e", include_str!("server.js")]).arg(self.folder.join("node_modules/solc"));
        let mut server = Process::start(&mut node, self.time_limit).map_err(|error| format!("{name}: {error}"))?;
        let version = server.answer("version ").map_err(|error| format!("{name} {error}"))?;
        super::check_version(name, &version).map(|()| server)
    }

    /// Installs beside the folder and then renames, so that an interrupted run never leaves half a package.
    fn install(&self, cache: &Path) -> Result<Process, Box<dyn Error>> {
        let unwritable = |error| format!("its npm package cannot be installed in {}: {error}", cache.display());
        fs::create_dir_all(cache).map_err(unwritable)?;
        let lock = File::create(cache.join("install.lock")).map_err(unwritable)?;
        lock.lock().map_err(unwritable)?;
        // Another run may have installed it while this one waited.
        if let Ok(server) = self.start() {
            return Ok(server);
        }

        let staging = tempfile::tempdir_in(cache).map_err(unwritable)?;
        let mut npm = Command::new(which::which("npm").map_err(|_| "there is no npm to install its package")?);
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix"]);
        npm.arg(staging.path()).arg(format!("solc@{SOLC_VERSION}"));
        Process::run(&mut npm, "", self.time_limit.max(LEAST_INSTALL_TIME)).map_err(|error| format!("npm {error}"))?;
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder).map_err(unwritable)?;
        }
        fs::rename(staging.path(), &self.folder).map_err(unwritable)?;
        Ok(self.start()?)
    }
}

//! Compiles with the official settings, through a cache that concurrent runs can share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};
use std::{env, fs};

use fastsweep_sol::{BASE_FILES, BaseFiles, Diagnostic, Source, official_bytes};
use serde_json::json;

use crate::artifact::{Artifact, Output, STRATEGY_FILE};
use crate::cache::{Cache, checksum};
use crate::opcode_scan::MetadataHash;
use crate::solc::{Solc, Turn, check_version, locate, official_platform};
use crate::{SOLC_VERSION, SourceMap};

const DOWNLOAD_SITE: &str = "https://binaries.soliditylang.org";
/// The heaviest known strategies take under half a minute.
const TIME_LIMIT_SECONDS: u64 = 600;
/// After a compile under Node.js that took this long, a native solc is worth installing.
const SLOW_COMPILE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, thiserror::Error)]
pub enum CompileError {
    /// solc or the official checks on its output refuse the file.
    #[error("the file does not compile")]
    Refused(Vec<Diagnostic>),
    /// solc could not be found or installed. The text says why, and what to install.
    #[error("{0}")]
    Unavailable(String),
    /// The solc or the base files that were asked for are not usable.
    #[error("{0}")]
    Broken(String),
}

#[derive(Clone, Debug)]
pub struct ToolchainOptions {
    /// The executable to use, in place of looking for one.
    pub solc: Option<PathBuf>,
    /// A folder with the two base files, to use in place of the built-in ones.
    pub contracts: Option<PathBuf>,
    pub cache: PathBuf,
    /// Whether solc's npm package may be installed into the cache.
    pub may_install: bool,
    /// Whether solc may be downloaded from its own site.
    pub may_download: bool,
    /// That site, or a mirror of it.
    pub download_site: String,
    /// How long solc may take for one file.
    pub time_limit: Duration,
    /// Shows the user a piece of advice. Each is given once per cache.
    pub advise: Option<fn(&str)>,
}

fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn time_limit_setting() -> Result<Option<u64>, CompileError> {
    let Some(value) = setting("FASTSWEEP_SOLC_TIMEOUT") else { return Ok(None) };
    let seconds = value.to_str().and_then(|text| text.trim().parse().ok()).filter(|&seconds| seconds > 0);
    seconds.map(Some).ok_or_else(|| {
        let found = value.display();
        CompileError::Broken(format!(
            "FASTSWEEP_SOLC_TIMEOUT is `{found}`, and must be a whole number of seconds, from 1 up"
        ))
    })
}

/// Reads `FASTSWEEP_SOLC`, `FASTSWEEP_SOLC_SITE`, `FASTSWEEP_SOLC_TIMEOUT`, `FASTSWEEP_CACHE` and `FASTSWEEP_OFFLINE`.
impl Default for ToolchainOptions {
    fn default() -> Self {
        let usual_cache = || dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("fastsweep");
        let online = setting("FASTSWEEP_OFFLINE").is_none_or(|value| value == "0");
        // `Toolchain::new` reports a bad value.
        let seconds = time_limit_setting().ok().flatten();
        Self {
            solc: setting("FASTSWEEP_SOLC").map(PathBuf::from),
            contracts: None,
            cache: setting("FASTSWEEP_CACHE").map_or_else(usual_cache, PathBuf::from),
            may_install: online,
            may_download: online,
            download_site: setting("FASTSWEEP_SOLC_SITE")
                .map_or(DOWNLOAD_SITE.into(), |site| site.display().to_string()),
            time_limit: Duration::from_secs(seconds.unwrap_or(TIME_LIMIT_SECONDS)),
            advise: None,
        }
    }
}

pub struct Toolchain {
    options: ToolchainOptions,
    base_files: BaseFiles,
    cache: Cache,
    /// Looked for only when the cache misses.
    solc: OnceLock<Result<Solc, CompileError>>,
    advice: Once,
}

impl Toolchain {
    pub fn new(mut options: ToolchainOptions) -> Result<Self, CompileError> {
        time_limit_setting()?;
        options.solc = options.solc.as_deref().map(find_executable).transpose()?;
        let toolchain = Self {
            base_files: options.contracts.as_deref().map(read_base_files).transpose()?.unwrap_or_default(),
            cache: Cache { folder: options.cache.join(format!("solc-{SOLC_VERSION}-output-2")) },
            solc: OnceLock::new(),
            advice: Once::new(),
            options,
        };
        toolchain.check_given_solc()?;
        Ok(toolchain)
    }

    /// What solc compiles against. Give them to the native compiler with [`Source::with_base_files`].
    pub fn base_files(&self) -> &BaseFiles {
        &self.base_files
    }

    /// Tells apart toolchains that may compile one source differently.
    pub fn fingerprint(&self) -> String {
        let [base, interface] = self.base_files.texts();
        checksum(&[base, interface])
    }

    pub fn compile(&self, source: &Source) -> Result<Artifact, CompileError> {
        let hash = if self.options.contracts.is_some() { MetadataHash::Official } else { MetadataHash::Unknown };
        Artifact::checked(self.output(source.text())?, source, hash).map_err(CompileError::Refused)
    }

    /// For code that serves only to measure gas, and so need not pass the official checks.
    pub fn compile_unchecked(&self, text: &str) -> Option<Artifact> {
        Artifact::unchecked(self.output(text).ok()?)
    }

    /// Refuses the same files as [`Self::compile`], and caches the bytecode so that solc runs only once for both.
    pub fn source_map(&self, source: &Source) -> Result<SourceMap, CompileError> {
        let input = self.standard_json(source.text(), &["evm.deployedBytecode.sourceMap"]);
        let output = self.answer(&input)?;
        let plain_input = self.standard_json(source.text(), &[]);
        if let (None, Some(text)) = (self.cache.get(&plain_input), self.cache.get(&input)) {
            _ = self.cache.put(&plain_input, &text);
        }
        self.compile(source)?;
        let [(base, _), (interface, _)] = BASE_FILES;
        let [base_text, interface_text] = self.base_files.texts();
        let texts = [base_text, interface_text, source.text()].map(as_officially_read);
        let map = output.source_map([base, interface, STRATEGY_FILE], texts);
        map.ok_or_else(|| CompileError::Broken("solc gave no usable source map".to_owned()))
    }

    fn output(&self, text: &str) -> Result<Output, CompileError> {
        self.answer(&self.standard_json(text, &[]))
    }

    fn answer(&self, input: &str) -> Result<Output, CompileError> {
        let output = match self.cache.get(input) {
            Some(text) => Output::parse(&text),
            None => self.run_solc(self.solc()?, input),
        };
        output.map_err(CompileError::Broken)
    }

    fn solc(&self) -> Result<&Solc, CompileError> {
        self.solc.get_or_init(|| locate(&self.options)).as_ref().map_err(Clone::clone)
    }

    /// The output is cached only if it came from the right version of solc, and solc itself did not fail.
    fn run_solc(&self, solc: &Solc, input: &str) -> Result<Output, String> {
        let _turn = Turn::wait();
        let started = Instant::now();
        let text = solc.compile(input)?;
        if matches!(solc, Solc::Npm(_)) {
            self.note_compile_under_node(started.elapsed());
        }
        let output = Output::parse(&text)?;
        match output.compiler_version() {
            Some(version) => check_version("the compiler that ran", &version)?,
            None => solc.check_version()?,
        }
        // A cache that cannot be written only costs time.
        _ = self.cache.put(input, &text);
        Ok(output)
    }

    fn note_compile_under_node(&self, time: Duration) {
        if time > SLOW_COMPILE && official_platform().is_some() {
            self.advice.call_once(|| self.advise_native_solc());
        }
    }

    fn advise_native_solc(&self) {
        let advice = format!(
            "solc is slow under Node.js. fastsweep uses a native solc {SOLC_VERSION} if there is one on the PATH, which \
             is faster. To install one, run `pip install solc-select && solc-select use {SOLC_VERSION} --always-install`"
        );
        if let Some(advise) = self.options.advise
            && self.cache.get(&advice).is_none()
            && self.cache.put(&advice, "given").is_ok()
        {
            advise(&advice);
        }
    }

    fn standard_json(&self, text: &str, more_outputs: &[&str]) -> String {
        let [(base, _), (interface, _)] = BASE_FILES;
        let [base_text, interface_text] = self.base_files.texts();
        let outputs = [&["evm.bytecode.object", "evm.deployedBytecode.object", "storageLayout"], more_outputs].concat();
        json!({
            "language": "Solidity",
            "sources": {
                STRATEGY_FILE: { "content": as_officially_read(text) },
                base: { "content": as_officially_read(base_text) },
                interface: { "content": as_officially_read(interface_text) },
            },
            "settings": {
                "optimizer": { "enabled": true, "runs": 200 },
                "viaIR": true,
                "evmVersion": "paris",
                "outputSelection": { "*": { "*": outputs } },
            },
        })
        .to_string()
    }

    /// Refuses a wrong `--solc` before any work. Some solcs take a second to start, so a file that passed once is
    /// asked again only when it has something to compile.
    fn check_given_solc(&self) -> Result<(), CompileError> {
        let Some(solc) = &self.options.solc else { return Ok(()) };
        let stamp = fs::metadata(solc).map(|metadata| (metadata.len(), metadata.modified().ok()));
        let key = format!("{solc:?} {stamp:?}");
        if self.cache.get(&key).is_none() {
            self.solc()?;
            _ = self.cache.put(&key, SOLC_VERSION);
        }
        Ok(())
    }
}

fn find_executable(solc: &Path) -> Result<PathBuf, CompileError> {
    which::which(solc)
        .map_err(|error| CompileError::Broken(format!("cannot run the solc at {}: {error}", solc.display())))
}

fn read_base_files(folder: &Path) -> Result<BaseFiles, CompileError> {
    let [base, interface] = BASE_FILES.map(|(name, _)| {
        let path = folder.join(name);
        fs::read_to_string(&path)
            .map_err(|error| CompileError::Broken(format!("cannot read {}: {error}", path.display())))
    });
    Ok(BaseFiles::new([base?, interface?]))
}

/// Line endings reach the bytecode through the metadata hash, which the opcode scan may read.
fn as_officially_read(text: &str) -> String {
    String::from_utf8(official_bytes(text).map(|(_, byte)| byte).collect()).expect("only ASCII was changed")
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn a_slow_compile_under_node_gives_advice_once_per_cache() {
        static SHOWN: Mutex<Vec<String>> = Mutex::new(Vec::new());
        let cache = tempfile::tempdir().unwrap();
        let advice_after = |time| {
            let advise = |advice: &str| SHOWN.lock().unwrap().push(advice.to_owned());
            let cache = cache.path().to_owned();
            let options = ToolchainOptions { solc: None, cache, advise: Some(advise), ..ToolchainOptions::default() };
            Toolchain::new(options).unwrap().note_compile_under_node(time);
            std::mem::take(&mut *SHOWN.lock().unwrap()).concat()
        };
        assert_eq!(advice_after(SLOW_COMPILE / 2), "");
        // Linux on ARM has no native solc to recommend.
        assert_eq!(advice_after(SLOW_COMPILE * 2).contains("solc-select use 0.8.24"), official_platform().is_some());
        assert_eq!(advice_after(SLOW_COMPILE * 2), "");
    }
}

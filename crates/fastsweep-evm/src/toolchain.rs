//! Compiles with the official settings, through a cache that concurrent runs can share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use alloy_primitives::hex;
use fastsweep_sol::{BASE_FILES, Diagnostic, Source};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::SOLC_VERSION;
use crate::artifact::{Artifact, Output, STRATEGY_FILE};
use crate::locate::{locate, version_of};
use crate::solc::Solc;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CompileError {
    /// solc or the official checks on its output refuse the file.
    #[error("the file does not compile")]
    Refused(Vec<Diagnostic>),
    /// No solc can be had. The text says why, and what to install.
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
}

/// Reads `FASTSWEEP_SOLC`, `FASTSWEEP_CACHE` and `FASTSWEEP_OFFLINE`.
impl Default for ToolchainOptions {
    fn default() -> Self {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let usual_cache = || dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("fastsweep");
        let online = setting("FASTSWEEP_OFFLINE").is_none_or(|value| value == "0");
        Self {
            solc: setting("FASTSWEEP_SOLC").map(PathBuf::from),
            contracts: None,
            cache: setting("FASTSWEEP_CACHE").map_or_else(usual_cache, PathBuf::from),
            may_install: online,
            may_download: online,
        }
    }
}

pub struct Toolchain {
    options: ToolchainOptions,
    base_texts: [String; 2],
    /// Looked for only when the cache misses.
    solc: OnceLock<Result<Solc, CompileError>>,
}

impl Toolchain {
    pub fn new(options: ToolchainOptions) -> Result<Self, CompileError> {
        let [base, interface] = BASE_FILES.map(|(name, built_in)| match &options.contracts {
            None => Ok(built_in.to_owned()),
            Some(folder) => fs::read_to_string(folder.join(name))
                .map_err(|error| CompileError::Broken(format!("cannot read {}: {error}", folder.join(name).display()))),
        });
        let toolchain = Self { base_texts: [base?, interface?], options, solc: OnceLock::new() };
        if let Some(given) = &toolchain.options.solc {
            let solc = toolchain.check_given(given)?;
            toolchain.solc.get_or_init(|| Ok(Solc::Native(solc)));
        }
        Ok(toolchain)
    }

    /// Tells apart toolchains that may compile one source differently.
    pub fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest(self.base_texts.concat()))
    }

    pub fn compile(&self, source: &Source) -> Result<Artifact, CompileError> {
        let input = self.standard_json(source.text());
        let entry = self.cache_entry(&input);
        let cached = fs::read(&entry).ok().and_then(|bytes| serde_json::from_slice::<Output>(&bytes).ok());
        let output = match cached {
            Some(output) => output,
            None => {
                let solc = self.solc.get_or_init(|| locate(&self.options)).as_ref().map_err(Clone::clone)?;
                let broken = |error: &dyn std::error::Error| {
                    CompileError::Broken(format!("solc gave no usable answer: {error}"))
                };
                let text = solc.compile(&input).map_err(|error| broken(&error))?;
                let output = serde_json::from_str(&text).map_err(|error| broken(&error))?;
                remember(&entry, &text);
                output
            }
        };
        Artifact::checked(output).map_err(CompileError::Refused)
    }

    fn standard_json(&self, text: &str) -> String {
        let [(base, _), (interface, _)] = BASE_FILES;
        let outputs = ["evm.bytecode.object", "evm.deployedBytecode.object", "storageLayout"];
        json!({
            "language": "Solidity",
            "sources": {
                STRATEGY_FILE: { "content": text },
                base: { "content": self.base_texts[0] },
                interface: { "content": self.base_texts[1] },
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

    fn cache_entry(&self, key: &str) -> PathBuf {
        self.options.cache.join(format!("solc-{SOLC_VERSION}-output")).join(hex::encode(Sha256::digest(key)))
    }

    /// Refuses any other version. The answer is cached, because some solcs take a second to start.
    fn check_given(&self, given: &Path) -> Result<PathBuf, CompileError> {
        let unusable = |error: &dyn std::error::Error| {
            CompileError::Broken(format!("cannot run the solc at {}: {error}", given.display()))
        };
        let solc = which::which(given).map_err(|error| unusable(&error))?;
        let metadata = fs::metadata(&solc).map_err(|error| unusable(&error))?;
        let entry = self.cache_entry(&format!("{solc:?} {} {:?}", metadata.len(), metadata.modified().ok()));
        if !entry.exists() {
            let version = version_of(&solc).map_err(|error| unusable(&error))?;
            if version != SOLC_VERSION {
                let cause = format!(
                    "{} is solc {version}, but only {SOLC_VERSION} gives the official bytecode",
                    given.display()
                );
                return Err(CompileError::Broken(cause));
            }
            remember(&entry, &version);
        }
        Ok(solc)
    }
}

/// Writes a cache entry whole or not at all. A cache that cannot be written only costs time.
fn remember(entry: &Path, text: &str) {
    let write = |folder: &Path| -> std::io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(entry)?;
        Ok(())
    };
    _ = entry.parent().map(write);
}

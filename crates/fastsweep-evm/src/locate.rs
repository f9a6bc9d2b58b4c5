//! Finds solc 0.8.24, and installs it if there is none.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::solc::Solc;
use crate::{CompileError, SOLC_VERSION, ToolchainOptions};

/// What `solc --version` says that it is, such as `0.8.24`.
pub(crate) fn version_of(solc: &Path) -> std::io::Result<String> {
    let output = Command::new(solc).arg("--version").stdin(Stdio::null()).output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version = text.split_once("Version: ").and_then(|(_, rest)| rest.split(['+', '\r', '\n']).next());
    Ok(version.unwrap_or("unknown").to_owned())
}

/// Where Foundry and py-solc-x keep theirs, after the PATH.
fn usual_places() -> impl Iterator<Item = PathBuf> {
    let (svm_name, solcx_name) = (format!("{SOLC_VERSION}/solc-{SOLC_VERSION}"), format!("solc-v{SOLC_VERSION}"));
    let home = dirs::home_dir();
    let folders = [
        (home.as_ref().map(|home| home.join(".svm")), svm_name.clone()),
        (dirs::data_dir().map(|data| data.join("svm")), svm_name),
        (env::var_os("SOLCX_BINARY_PATH").map(PathBuf::from), solcx_name.clone()),
        (home.map(|home| home.join(".solcx")), solcx_name),
    ];
    let on_path =
        [format!("solc-{SOLC_VERSION}"), "solc".to_owned()].into_iter().filter_map(|name| which::which(name).ok());
    on_path.chain(folders.into_iter().filter_map(|(folder, name)| Some(folder?.join(name))))
}

pub(crate) fn locate(options: &ToolchainOptions) -> Result<Solc, CompileError> {
    if let Some(solc) = usual_places().find(|path| version_of(path).is_ok_and(|version| version == SOLC_VERSION)) {
        return Ok(Solc::Native(solc));
    }
    let npm_failure = match npm_package(options) {
        Ok(solc) => return Ok(solc),
        Err(failure) => failure,
    };
    let download = match options.may_download {
        false => Err("FASTSWEEP_OFFLINE forbids the download".to_owned()),
        true => svm::blocking_install(&SOLC_VERSION.parse().expect("it is a version"))
            .map_err(|error| format!("the download failed: {error}")),
    };
    download.map(Solc::Native).map_err(|download_failure| {
        CompileError::Unavailable(format!(
            "solc {SOLC_VERSION} is not installed, {npm_failure}, and {download_failure}. \
             Install Node.js and npm, or give solc {SOLC_VERSION} with --solc"
        ))
    })
}

fn npm_package(options: &ToolchainOptions) -> Result<Solc, String> {
    let node = which::which("node").map_err(|_| "there is no Node.js for its npm package")?;
    let folder = options.cache.join(format!("solc-js-{SOLC_VERSION}"));
    let package = std::path::absolute(folder.join("node_modules/solc")).map_err(|error| error.to_string())?;
    if !package.is_dir() {
        if !options.may_install {
            return Err("its npm package is not in the cache".to_owned());
        }
        install(&options.cache, &folder)
            .map_err(|error| format!("npm could not install it in {} ({error})", folder.display()))?;
    }
    Ok(Solc::Npm { node, package, idle: Default::default() })
}

/// Installs beside `folder` and then renames, so that concurrent and interrupted runs never leave half a package.
fn install(cache: &Path, folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    fs::create_dir_all(cache)?;
    let staging = tempfile::tempdir_in(cache)?;
    let output = Command::new(which::which("npm")?)
        .args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix"])
        .arg(staging.path())
        .arg(format!("solc@{SOLC_VERSION}"))
        .stdin(Stdio::null())
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("it failed").into());
    }
    match fs::rename(staging.path(), folder) {
        Err(_) if folder.is_dir() => Ok(()),
        renamed => Ok(renamed?),
    }
}

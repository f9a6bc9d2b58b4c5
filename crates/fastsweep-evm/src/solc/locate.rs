//! Finds solc 0.8.24, and installs it if there is none.

use std::env;
use std::path::PathBuf;

use super::download::{destination, download};
use super::{NativeSolc, NpmSolc, Solc};
use crate::{CompileError, SOLC_VERSION, ToolchainOptions};

/// Where Foundry and py-solc-x keep theirs, after the PATH.
fn usual_places() -> impl Iterator<Item = PathBuf> {
    let svm_name = format!("{SOLC_VERSION}/solc-{SOLC_VERSION}");
    let solcx_name = format!("solc-v{SOLC_VERSION}");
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
    let native = |path| NativeSolc::checked(path, options.time_limit).map(Solc::Native);
    if let Some(given) = &options.solc {
        return native(given.clone()).map_err(CompileError::Broken);
    }
    let mut installed = usual_places().chain([destination(options)]).filter(|path| path.is_file());
    if let Some(solc) = installed.find_map(|path| native(path).ok()) {
        return Ok(solc);
    }
    let npm_failure = match NpmSolc::load(options) {
        Ok(solc) => return Ok(Solc::Npm(solc)),
        Err(failure) => failure,
    };
    let downloaded = match options.may_download {
        false => Err("FASTSWEEP_OFFLINE forbids the download".to_owned()),
        true => download(options).map_err(|error| format!("the download failed: {error}")).and_then(native),
    };
    downloaded.map_err(|download_failure| {
        CompileError::Unavailable(format!(
            "solc {SOLC_VERSION} is not installed, {npm_failure}, and {download_failure}. \
             Install Node.js and npm, or give solc {SOLC_VERSION} with --solc"
        ))
    })
}

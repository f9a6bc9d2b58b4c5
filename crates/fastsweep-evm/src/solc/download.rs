//! Downloads the official solc executable with curl, for users without Node.js.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use alloy_primitives::hex;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::LEAST_INSTALL_TIME;
use super::process::Process;
use crate::{SOLC_VERSION, ToolchainOptions};

/// The site's `list.json` for one platform.
#[derive(Deserialize)]
struct List {
    builds: Vec<Build>,
}

#[derive(Deserialize)]
struct Build {
    path: String,
    version: String,
    prerelease: Option<String>,
    sha256: String,
}

/// Where the download is kept.
pub(super) fn destination(options: &ToolchainOptions) -> PathBuf {
    options.cache.join(format!("solc-{SOLC_VERSION}{EXE_SUFFIX}"))
}

/// The site's name for this platform, if solc has an official executable for it.
pub(crate) fn official_platform() -> Option<&'static str> {
    match (OS, ARCH) {
        ("linux", "x86_64") => Some("linux-amd64"),
        // A universal binary, which also runs natively on ARM.
        ("macos", _) => Some("macosx-amd64"),
        ("windows", _) => Some("windows-amd64"),
        _ => None,
    }
}

pub(super) fn download(options: &ToolchainOptions) -> Result<PathBuf, Box<dyn Error>> {
    let platform = official_platform().ok_or_else(|| format!("there is no official build for {OS} on {ARCH}"))?;
    let site = format!("{}/{platform}", options.download_site.trim_end_matches('/'));
    fs::create_dir_all(&options.cache)?;
    let staging = tempfile::tempdir_in(&options.cache)?;
    let file = staging.path().join("download");

    let time_limit = options.time_limit.max(LEAST_INSTALL_TIME);
    let list: List = serde_json::from_slice(&fetch(&format!("{site}/list.json"), &file, time_limit)?)?;
    let build = list.builds.iter().find(|build| build.version == SOLC_VERSION && build.prerelease.is_none());
    let build = build.ok_or_else(|| format!("{site} does not list this version"))?;
    let executable = fetch(&format!("{site}/{}", build.path), &file, time_limit)?;
    if Sha256::digest(executable)[..] != hex::decode(&build.sha256)? {
        return Err(format!("{site}/{} does not have its listed checksum", build.path).into());
    }
    #[cfg(unix)]
    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    fs::rename(file, destination(options))?;
    Ok(destination(options))
}

fn fetch(url: &str, file: &Path, time_limit: Duration) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--silent", "--show-error", "--location", "--connect-timeout", "30"]);
    curl.arg("--output").arg(file).arg("--url").arg(url);
    Process::run(&mut curl, "", time_limit).map_err(|error| format!("curl {error}"))?;
    Ok(fs::read(file)?)
}

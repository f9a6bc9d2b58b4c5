//! Runs commands and times them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub megabytes: f64,
}

pub fn measure(command: &mut Command) -> Cost {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).spawn().expect("the command starts");
    let used = child.wait4().expect("the command ends");
    assert!(used.status.success(), "{command:?} failed");
    Cost {
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        wall: started.elapsed().as_secs_f64(),
        megabytes: used.rusage.maxrss as f64 / 1e6,
    }
}

/// Runs in a new folder, so that no journal has the answers already.
pub fn fastsweep(command: &str, file: &Path, flags: &str) -> Cost {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    measure(
        Command::new(env!("CARGO_BIN_EXE_fastsweep"))
            .arg(command)
            .arg(file)
            .args(flags.split_whitespace())
            .current_dir(&folder),
    )
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn golden(name: &str) -> PathBuf {
    repository(&format!("parity/golden/strategies/{name}.sol"))
}

/// Of several trials, the two figures whose ratio is the median. Other work on a machine can double a single time.
pub fn median_pair(trials: usize, trial: impl FnMut() -> [f64; 2]) -> [f64; 2] {
    let mut pairs: Vec<_> = std::iter::repeat_with(trial).take(trials).collect();
    pairs.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    pairs[trials / 2]
}

//! Runs commands and times them.

use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub megabytes: f64,
}

/// The error is one line.
pub type Result<T> = std::result::Result<T, String>;

pub fn measure(command: &mut Command) -> Result<Cost> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect("the command starts");
    let messages = read_to_string(child.stderr.take().expect("it is piped")).unwrap_or_default();
    let used = child.wait4().expect("the command ends");
    if !used.status.success() {
        let cause = messages.lines().find(|line| line.starts_with("error")).or(messages.lines().last());
        let program = Path::new(command.get_program()).file_name().unwrap_or_default();
        return Err(format!("{} failed: {}", program.display(), cause.unwrap_or("no message")));
    }
    Ok(Cost {
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        wall: started.elapsed().as_secs_f64(),
        megabytes: used.rusage.maxrss as f64 / 1e6,
    })
}

/// Runs in a new folder, so that no journal has the answers already.
pub fn fastsweep(command: &str, file: &Path, flags: &str) -> Result<Cost> {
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
pub fn median_pair(mut pairs: Vec<[f64; 2]>) -> [f64; 2] {
    pairs.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    pairs[pairs.len() / 2]
}

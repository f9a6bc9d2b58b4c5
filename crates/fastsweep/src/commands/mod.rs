//! One module for each command.

mod confirm;
mod explain;
mod init;
mod parity;
mod score;
mod sweep;
mod tune;
mod validate;

use std::path::Path;

use clap::CommandFactory;
use fastsweep_study::{Error, Result, Runner, Settings, Source, load_strategy, with_constants};
use serde::Serialize;

use crate::args::{Cli, ClusterArgs, Command, Common};
use crate::text::{Page, tell};
use crate::{Connect, export};
pub use parity::ParityDocument;

/// What goes to standard output, and whether every check passed.
pub struct Report {
    pub text: String,
    pub passed: bool,
}

impl Report {
    fn new(common: &Common, document: &impl Serialize, describe: impl FnOnce(&mut Page)) -> Self {
        let mut page = Page::default();
        let text = if common.json {
            export::json(document)
        } else {
            describe(&mut page);
            page.finish()
        };
        Self { text, passed: true }
    }
}

pub fn execute(command: Command, connect: Option<Connect>) -> Result<Report> {
    match command {
        Command::Sweep(args) => sweep::sweep(&args, connect),
        Command::Run(args) => score::run(&args),
        Command::Pair(args) => score::pair(&args),
        Command::Validate(args) => validate::validate(&args),
        Command::Parity(args) => parity::parity(&args, connect),
        Command::Init(args) => init::init(&args),
        Command::Tune(args) => tune::tune(&args, connect),
        Command::Confirm(args) => confirm::confirm(&args),
        Command::Explain(args) => explain::explain(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fastsweep", &mut script);
            Ok(Report { text: String::from_utf8_lossy(&script).into_owned(), passed: true })
        }
    }
}

fn runner_with_cluster(settings: Settings, cluster: &ClusterArgs, connect: Option<Connect>) -> Result<Runner> {
    let lacks_python =
        || Error::usage("`--cluster` needs the `fastsweep` command of the Python package, with its `cluster` extra");
    let cluster = cluster.address.as_deref().map(|address| connect.ok_or_else(lacks_python)?(address)).transpose()?;
    Runner::new(Settings { cluster, ..settings })
}

fn load(path: &Path, constants: &[(String, String)]) -> Result<Source> {
    let source = with_constants(&load_strategy(path)?, constants)?;
    warn_of_byte_order_mark(&source);
    Ok(source)
}

fn warn_of_byte_order_mark(source: &Source) {
    if source.had_byte_order_mark() {
        let path = source.path();
        tell(&format!(
            "warning: {path} starts with a byte-order mark, which solc refuses. It is ignored here: save the file without it before you submit"
        ));
    }
}

/// A short name for a file: its own, or its folder's if it has a common one such as `Strategy.sol`.
pub fn short_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_common = ["strategy", "grid", "tune", "study"].contains(&&*stem.to_lowercase());
    let folder = std::fs::canonicalize(path)
        .ok()
        .and_then(|path| Some(path.parent()?.file_name()?.to_string_lossy().into_owned()));
    let name = folder.filter(|_| is_common).unwrap_or_else(|| stem.into_owned());
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}

//! One module for each command.

mod parity;
mod score;
mod sweep;
mod validate;

use std::path::Path;

use fastsweep_study::{Result, Source, load_strategy, with_constants};
use serde::Serialize;

use crate::args::{Command, Common};
use crate::export;
use crate::text::{Page, tell};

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

pub fn execute(command: Command) -> Result<Report> {
    match command {
        Command::Sweep(args) => sweep::sweep(&args),
        Command::Run(args) => score::run(&args),
        Command::Pair(args) => score::pair(&args),
        Command::Validate(args) => validate::validate(&args),
        Command::Parity(args) => parity::parity(&args),
    }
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
fn short_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_common = ["strategy", "grid", "tune", "study"].contains(&&*stem.to_lowercase());
    let folder = std::fs::canonicalize(path)
        .ok()
        .and_then(|path| Some(path.parent()?.file_name()?.to_string_lossy().into_owned()));
    let name = folder.filter(|_| is_common).unwrap_or_else(|| stem.into_owned());
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}

//! One module for each command.

mod confirm;
mod explain;
mod init;
mod parity;
mod profile;
mod rank;
mod score;
mod sweep;
mod trace;
mod tune;
mod validate;

use std::path::Path;

use clap::CommandFactory;
use fastsweep_study::{Result, Runner, Source, length_warning, unit_questions, with_constants};

use crate::Connect;
use crate::args::{Cli, Command};
use crate::output::Output;
use crate::text::tell;

pub fn execute(command: Command, connect: Option<Connect>) -> Result<Output> {
    match command {
        Command::Sweep(args) => sweep::sweep(&args, connect),
        Command::Run(args) => score::run(&args, connect),
        Command::Pair(args) => score::pair(&args, connect),
        Command::Rank(args) => rank::rank(&args, connect),
        Command::Trace(args) => trace::trace(&args),
        Command::Validate(args) => validate::validate(&args),
        Command::Parity(args) => parity::parity(&args, connect),
        Command::Init(args) => init::init(&args),
        Command::Tune(args) => tune::tune(&args, connect),
        Command::Confirm(args) => confirm::confirm(&args),
        Command::Explain(args) => explain::explain(&args),
        Command::Profile(args) => profile::profile(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "fastsweep", &mut script);
            Ok(Output { text: String::from_utf8_lossy(&script).into_owned(), passed: true })
        }
    }
}

fn load(runner: &Runner, path: &Path, constants: &[(String, String)]) -> Result<Source> {
    let written = runner.load_strategy(path, &[])?;
    ask(&unit_questions(&written, constants));
    with_constants(&written, constants).inspect(warn_of_text)
}

fn ask(questions: &[String]) {
    questions.iter().for_each(|question| tell(&format!("warning: {question}")));
}

/// Warns of what does not change the score, but would stop a submission.
fn warn_of_text(source: &Source) {
    if let Some(warning) = length_warning(source) {
        tell(&format!("warning: {}: {warning}", source.path()));
    }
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

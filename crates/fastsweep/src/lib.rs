//! The `fastsweep` command: arguments, tables, progress and reports. The work is done by `fastsweep-study`.

mod args;
mod commands;
mod export;
mod output;
mod progress;
mod report;
mod search;
mod text;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;
use fastsweep_study::{Cluster, Error, Result};

use args::Cli;
pub use output::Files;
pub use search::{rank, sweep, tune};

const CHECK_FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Reaches the cluster at an address.
pub type Connect<'a> = &'a dyn Fn(&str) -> Result<Box<dyn Cluster>>;

/// Runs the command with these arguments, the first being its own name, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>, connect: Option<Connect>) -> u8 {
    let arguments = with_default_command(arguments.into_iter().collect());
    // Read here, so that even a command line that cannot be parsed gets a document.
    let wants_json = arguments.iter().take_while(|&argument| argument != "--").any(|argument| argument == "--json");
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            if wants_json && error.use_stderr() {
                _ = print(&output::error_document(&usage_error(&error)));
            }
            return error.exit_code() as u8;
        }
    };
    let error = match commands::execute(cli.command, connect) {
        Ok(output) => match print(&output.text) {
            Ok(()) => return if output.passed { 0 } else { CHECK_FAILED },
            Err(error) => Error::failed(format!("cannot write to standard output: {error}")),
        },
        Err(error) => error,
    };
    text::tell(&error.to_string());
    if wants_json {
        _ = print(&output::error_document(&error));
    }
    if matches!(error, Error::Usage(_)) { BAD_USAGE } else { CHECK_FAILED }
}

/// clap gives its message only as text, whose first paragraph has the cause.
fn usage_error(error: &clap::Error) -> Error {
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::usage(cause.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    let ending = if text.is_empty() { "" } else { "\n" };
    match write!(out, "{text}{ending}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// `fastsweep grid.toml` means `fastsweep sweep grid.toml`, and `fastsweep Strategy.sol` means `run`.
fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let words: Vec<_> = arguments.iter().skip(1).map(|argument| argument.to_string_lossy().to_lowercase()).collect();
    // Any other first word is a command, or a misspelling for which clap suggests one.
    let command = match words.first() {
        Some(first) if first.ends_with(".sol") => Some("run"),
        Some(first) if first.ends_with(".toml") => Some("sweep"),
        Some(first) if first.starts_with('-') && words.iter().any(|word| word.ends_with(".toml")) => Some("sweep"),
        _ => None,
    };
    if let Some(command) = command {
        arguments.insert(1, command.into());
    }
    arguments
}

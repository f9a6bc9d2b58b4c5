//! Replaces the best strategy. The old one is saved first, and the replacement comes last.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use fastsweep_sol::Source;

use crate::{Error, Gain, PendingFile, Result, Verdict, digest, load_strategy};

const SCOREBOARD: &str = "SCOREBOARD.md";
const RESULT: &str = "result.json";
const HEADER: &str = "\
# Scoreboard

A row for each promotion. The score is the mean edge on seeds 0..999. Gains are paired means with their standard errors,
on the block's 2,000 fresh seeds.

| name | sha256 | score | block | over the starter | over the best before |
| --- | --- | ---: | ---: | ---: | ---: |
";

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Error::failed(format!("cannot read {}: {error}", path.display()))),
    }
}

fn write(path: &Path, contents: &[u8]) -> Result<()> {
    PendingFile::create(path, &[])?.finish_with(contents)
}

/// A user's text as Markdown that shows just that text.
fn markdown_text(text: &str) -> String {
    let escaped =
        |c: char| if c.is_alphanumeric() || " -".contains(c) { c.to_string() } else { format!("&#{};", u32::from(c)) };
    text.chars().map(escaped).collect()
}

fn row(verdict: &Verdict) -> String {
    let gain = |gain: &Gain| format!("{:+.3} ± {:.3}", gain.paired.mean_diff, gain.paired.se.unwrap_or_default());
    let Verdict { name, code_sha256, score, block, over_starter, paired, .. } = verdict;
    let name = markdown_text(name);
    format!(
        "| {name} | `{code_sha256}` | {:.2} | {block} | {} | {} |",
        score.mean_edge,
        gain(over_starter),
        gain(paired)
    )
}

/// Every step can be done again, so an interrupted promotion is finished by the next run.
pub(crate) fn promote(folder: &Path, best: &Path, candidate: &Source, verdict: &Verdict, result: &str) -> Result<()> {
    let old_hash = digest(load_strategy(best)?.text());
    if old_hash != verdict.paired.reference_sha256 {
        return Err(Error::failed(format!(
            "{} changed while the candidate was tried, so nothing was promoted: confirm again",
            best.display()
        )));
    }
    let history = folder.join("history");
    fs::create_dir_all(&history).map_err(|error| Error::unwritable(&history, error))?;
    for (path, extension) in [(best, "sol"), (&folder.join(RESULT), "json")] {
        if let Some(contents) = read_if_there(path)?.filter(|contents| contents != result.as_bytes()) {
            let kept = history.join(&old_hash).with_extension(extension);
            if extension == "sol" || !kept.exists() {
                write(&kept, &contents)?;
            }
        }
    }
    write(&folder.join(RESULT), result.as_bytes())?;

    let (path, row) = (folder.join(SCOREBOARD), row(verdict));
    let board = read_if_there(&path)?.unwrap_or_else(|| HEADER.into());
    if !board.trim_ascii_end().ends_with(row.as_bytes()) {
        write(&path, &[board.trim_ascii_end(), b"\n", row.as_bytes(), b"\n"].concat())?;
    }
    write(best, candidate.text().as_bytes())
}

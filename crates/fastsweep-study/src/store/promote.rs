//! Replaces the best strategy. The old one is saved first, and the replacement comes last.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use fastsweep_sol::Source;

use super::folder::{PendingFile, check_regular};
use crate::{Error, Result, digest, load_strategy};

pub(super) const SCOREBOARD: &str = "SCOREBOARD.md";
const RESULT: &str = "result.json";
const HEADER: &str = "\
# Scoreboard

A row for each promotion. The score is the mean edge on seeds 0..999. Gains are paired means with their standard errors,
on the block's 2,000 fresh seeds.

| name | sha256 | score | block | over the starter | over the best before |
| --- | --- | ---: | ---: | ---: | ---: |
";

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    check_regular(path)?;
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

/// A confirmed candidate, and what is recorded of it.
pub(crate) struct Promotion<'a> {
    pub candidate: &'a Source,
    pub name: &'a str,
    /// The hash of the best strategy that it was compared with.
    pub against: &'a str,
    pub block: u64,
    pub score: f64,
    /// Over the starter and over the best before, each with its standard error.
    pub gains: [(f64, f64); 2],
    /// The text of its `result.json`.
    pub result: &'a str,
}

impl Promotion<'_> {
    fn row(&self) -> String {
        let Self { score, block, .. } = self;
        let name = markdown_text(self.name);
        let hash = digest(self.candidate.text());
        let [over_starter, over_best] = self.gains.map(|(gain, se)| format!("{gain:+.3} ± {se:.3}"));
        format!("| {name} | `{hash}` | {score:.2} | {block} | {over_starter} | {over_best} |")
    }
}

/// The blocks in the rows of this folder's scoreboard.
pub(super) fn promoted_blocks(folder: &Path) -> Result<Vec<u64>> {
    const BLOCK_COLUMN: usize = 4;
    let board = read_if_there(&folder.join(SCOREBOARD))?.unwrap_or_default();
    let block = |row: &str| row.split('|').nth(BLOCK_COLUMN)?.trim().parse().ok();
    Ok(String::from_utf8_lossy(&board).lines().filter_map(block).collect())
}

/// The `result.json` of the latest promotion into this folder.
pub(crate) fn latest_result(folder: &Path) -> Result<Option<serde_json::Value>> {
    Ok(read_if_there(&folder.join(RESULT))?.and_then(|json| serde_json::from_slice(&json).ok()))
}

/// Every step can be done again, so an interrupted promotion is finished by the next run.
pub(crate) fn promote(folder: &Path, best: &Path, promotion: &Promotion) -> Result<()> {
    let Promotion { candidate, against, result, .. } = *promotion;
    let old_hash = digest(load_strategy(best)?.text());
    if old_hash != against {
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

    let path = folder.join(SCOREBOARD);
    let row = promotion.row();
    let board = read_if_there(&path)?.unwrap_or_else(|| HEADER.into());
    if !board.trim_ascii_end().ends_with(row.as_bytes()) {
        write(&path, &[board.trim_ascii_end(), b"\n", row.as_bytes(), b"\n"].concat())?;
    }
    write(best, candidate.text().as_bytes())
}

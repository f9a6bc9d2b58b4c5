//! The record of which blocks of fresh seeds are spent. It lies beside the best strategy, and is only added to.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::folder::check_regular;
use super::promote::{SCOREBOARD, promoted_blocks};
use crate::{Error, Result};

const FILE: &str = "ledger.jsonl";
const VERSION: u32 = 1;

/// What a block is taken for. Strategies are named by their hashes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Purpose {
    pub candidates: Vec<String>,
    pub against: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line {
    Started {
        format_version: u32,
    },
    Taken {
        block: u64,
        #[serde(flatten)]
        purpose: Purpose,
    },
    Finished {
        block: u64,
        promoted: Option<String>,
    },
}

/// The ledger, locked against other processes until it is dropped.
pub(crate) struct Ledger {
    path: PathBuf,
    file: File,
    lines: Vec<Line>,
}

/// A block that this process is working on. The lock on its marker tells others so.
pub(crate) struct Claim {
    pub block: u64,
    marker: PathBuf,
    _lock: File,
}

impl Ledger {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        check_regular(&path)?;
        let unusable = |error: io::Error| Error::unwritable(&path, error);
        let mut text = String::new();
        let mut file = File::options().read(true).append(true).create(true).open(&path).map_err(unusable)?;
        file.lock().and_then(|()| file.read_to_string(&mut text)).map_err(unusable)?;

        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let damaged = |cause: &dyn std::fmt::Display| {
                Error::failed(format!("{}:{number}: {cause}", path.display()))
                    .about(&path)
                    .help("no block is handed out until it can be read")
            };
            let bare = line.trim_start_matches('\u{feff}').trim();
            match serde_json::from_str(bare) {
                Ok(Line::Started { format_version }) if format_version > VERSION => {
                    return Err(damaged(&"a later fastsweep wrote this ledger"));
                }
                Ok(whole) => {
                    lines.push(whole);
                    file.write_all(if line.ends_with('\n') { b"" } else { b"\n" }).map_err(unusable)?;
                }
                Err(_) if bare.is_empty() => {}
                // A line is whole on the disk before its block is used, so a torn one spent nothing.
                Err(error) if error.is_eof() && !line.ends_with('\n') => {
                    file.set_len((text.len() - line.len()) as u64).map_err(unusable)?
                }
                Err(_) => return Err(damaged(&"this is not a line of a ledger")),
            }
        }
        let mut ledger = Self { path, file, lines };
        ledger.check_against_scoreboard(folder)?;
        if ledger.lines.is_empty() {
            ledger.append(Line::Started { format_version: VERSION })?;
        }
        Ok(ledger)
    }

    /// A ledger that was deleted or replaced by an older copy would hand out spent seeds as fresh.
    fn check_against_scoreboard(&self, folder: &Path) -> Result<()> {
        let Some(lost) = promoted_blocks(folder)?.into_iter().find(|&block| self.candidates_of(block).is_none()) else {
            return Ok(());
        };
        Err(Error::failed(format!("{} lacks block {lost}, which {SCOREBOARD} lists as spent", self.path.display()))
            .about(&self.path)
            .help("restore the ledger from a backup or from version control, so that no block is used twice"))
    }

    fn append(&mut self, line: Line) -> Result<()> {
        let text = serde_json::to_string(&line).expect("a line is plain data") + "\n";
        self.lines.push(line);
        let written = self.file.write_all(text.as_bytes()).and_then(|()| self.file.sync_all());
        written.map_err(|error| Error::unwritable(&self.path, error))
    }

    fn taken(&self) -> impl Iterator<Item = (u64, &Purpose)> {
        self.lines.iter().filter_map(|line| match line {
            Line::Taken { block, purpose } => Some((*block, purpose)),
            _ => None,
        })
    }

    /// The blocks before `block` on which this candidate was tried.
    pub fn attempts(&self, candidate: &String, block: u64) -> Vec<u64> {
        let tried =
            self.taken().filter(|&(earlier, purpose)| earlier < block && purpose.candidates.contains(candidate));
        tried.map(|(block, _)| block).collect()
    }

    fn is_finished(&self, wanted: u64) -> bool {
        self.lines.iter().any(|line| matches!(line, Line::Finished { block, .. } if *block == wanted))
    }

    /// The candidates that a block was taken for.
    pub fn candidates_of(&self, wanted: u64) -> Option<&[String]> {
        self.taken().find(|&(block, _)| block == wanted).map(|(_, purpose)| &purpose.candidates[..])
    }

    /// Closes a block whose run was interrupted just after it had promoted this candidate.
    pub fn finish_promotion(&mut self, block: u64, promoted: &str) -> Result<()> {
        let is_open = self.candidates_of(block).is_some() && !self.is_finished(block);
        match is_open.then(|| self.try_claim(block)).transpose()?.flatten() {
            Some(claim) => self.finish(claim, Some(promoted.to_owned())),
            None => Ok(()),
        }
    }

    /// `None` if another process has the block.
    fn try_claim(&self, block: u64) -> Result<Option<Claim>> {
        let marker = self.path.with_file_name(format!(".block-{block}.lock"));
        let file = File::create(&marker).map_err(|error| Error::unwritable(&marker, error))?;
        Ok(file.try_lock().is_ok().then_some(Claim { block, marker, _lock: file }))
    }

    /// The block that an interrupted run took for this purpose, or else the next unspent one.
    pub fn claim(&mut self, purpose: &Purpose) -> Result<Claim> {
        for (block, _) in self.taken().filter(|&(block, own)| own == purpose && !self.is_finished(block)) {
            if let Some(claim) = self.try_claim(block)? {
                return Ok(claim);
            }
        }
        let block = self.taken().map(|(block, _)| block).max().unwrap_or(0) + 1;
        let claim = self
            .try_claim(block)?
            .ok_or_else(|| Error::failed(format!("block {block} is in use, but is not in {}", self.path.display())))?;
        self.append(Line::Taken { block, purpose: purpose.clone() }).map(|()| claim)
    }

    pub fn finish(&mut self, claim: Claim, promoted: Option<String>) -> Result<()> {
        self.append(Line::Finished { block: claim.block, promoted })?;
        // A marker that stays does no harm.
        _ = fs::remove_file(&claim.marker);
        Ok(())
    }
}

//! An append-only record of finished work, by a hash of all that it depends on.
//!
//! Commands are deterministic, so resuming is just running again: what the journal has is not simulated twice.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::engine::result_store::{NoStore, ResultStore};
use crate::{Error, Result, digest};

const HEADER: &str = "fastsweep journal 1\n";
const KEY_DIGITS: usize = 32;
const CHECK_DIGITS: usize = 8;

/// After the header, each line is a key, a checksum and a JSON value, with a space between them.
/// A key may have several lines.
pub struct Journal {
    path: PathBuf,
    state: Mutex<State>,
}

struct State {
    file: File,
    /// Where the last whole line ends.
    end: u64,
    /// Where each value of a key starts, and its length.
    index: HashMap<String, Vec<(u64, usize)>>,
}

fn checksum(key: &str, json: &[u8]) -> String {
    digest([key.as_bytes(), json].concat())[..CHECK_DIGITS].to_owned()
}

/// A line's key and JSON, unless the line is damaged.
fn split(line: &[u8]) -> Option<(&str, &[u8])> {
    let (head, json) = line.strip_suffix(b"\n")?.split_at_checked(KEY_DIGITS + CHECK_DIGITS + 2)?;
    let (key, check) = str::from_utf8(head).ok()?.trim_end().split_once(' ')?;
    (checksum(key, json) == check).then_some((key, json))
}

impl Journal {
    /// Opens or starts a journal, and keeps other processes out of it.
    pub fn open(path: &Path) -> Result<Self> {
        let unusable = |error: io::Error| Error::unwritable(path, error);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(unusable)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::failed(format!(
                "another fastsweep is writing {}: wait for it, or give another `--out`",
                path.display()
            )),
            TryLockError::Error(error) => unusable(error),
        })?;
        Self::load(path, file).map_err(unusable)
    }

    /// A journal that is gone when it is dropped.
    pub fn temporary() -> Result<Self> {
        let folder = std::env::temp_dir();
        tempfile::tempfile()
            .and_then(|file| Self::load(&folder, file))
            .map_err(|error| Error::unwritable(&folder, error))
    }

    fn load(path: &Path, mut file: File) -> io::Result<Self> {
        let mut reader = BufReader::new(&file);
        let mut line = Vec::new();
        reader.by_ref().take(HEADER.len() as u64).read_to_end(&mut line)?;
        if !HEADER.as_bytes().starts_with(&line) {
            return Err(io::Error::other("it is not a journal of a version that this fastsweep reads"));
        }
        let has_header = line.len() == HEADER.len();
        let mut end = HEADER.len() as u64;
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        line.clear();
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            end += line.len() as u64;
            if let Some((key, json)) = split(&line) {
                index.entry(key.to_owned()).or_default().push((end - 1 - json.len() as u64, json.len()));
            }
            line.clear();
        }
        if !has_header {
            file.rewind()?;
            file.write_all(HEADER.as_bytes())?;
        }
        // A torn last line is dropped, and the work that it held is done again.
        file.set_len(end)?;
        Ok(Self { path: path.to_owned(), state: Mutex::new(State { file, end, index }) })
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().expect("no thread panics with the journal")
    }
}

pub(crate) fn store_of(journal: Option<&Journal>) -> &dyn ResultStore {
    journal.map_or(&NoStore, |journal| journal)
}

impl ResultStore for Journal {
    fn read(&self, key: &str) -> Result<Vec<Vec<u8>>> {
        let State { file, index, .. } = &mut *self.state();
        let read = |&(start, length): &(u64, usize)| {
            let mut json = vec![0; length];
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut json)).map(|()| json)
        };
        let values: io::Result<_> = index.get(&key[..KEY_DIGITS]).into_iter().flatten().map(read).collect();
        values.map_err(|error| Error::failed(format!("cannot read {}: {error}", self.path.display())).about(&self.path))
    }

    fn append(&self, key: &str, json: &str) -> Result<()> {
        let key = &key[..KEY_DIGITS];
        let line = format!("{key} {} {json}\n", checksum(key, json.as_bytes()));
        let State { file, end, index } = &mut *self.state();
        file.seek(SeekFrom::Start(*end)).and_then(|_| file.write_all(line.as_bytes())).map_err(|error| {
            Error::unwritable(&self.path, format!("{error}. The work so far is kept, and the same command resumes it"))
        })?;
        *end += line.len() as u64;
        index.entry(key.to_owned()).or_default().push((*end - 1 - json.len() as u64, json.len()));
        Ok(())
    }
}

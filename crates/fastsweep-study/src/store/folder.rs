//! Output files. Each is checked before any work, never replaces an input, and appears whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::journal::Journal;
use crate::engine::result_store::ResultStore;
use crate::{Error, Result, digest};

/// Where output folders go, unless the user names one.
pub(crate) const DEFAULT_PARENT: &str = "fastsweep-out";
const HASH_DIGITS: usize = 12;
const JOURNAL: &str = "journal";
/// Where the results of other inputs go when a folder is used again.
const EARLIER: &str = "earlier";

/// Refuses a folder, a device or a named pipe. Opening a pipe would wait for ever for its other end.
pub(super) fn check_regular(path: &Path) -> Result<()> {
    match path.exists() && !path.is_file() {
        true => Err(Error::usage(format!("cannot write {}: it is not a regular file", path.display())).about(path)),
        false => Ok(()),
    }
}

fn check_output(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    check_regular(path)?;
    match inputs.iter().find(|input| input.is_file() && same_file::is_same_file(path, input).unwrap_or(false)) {
        Some(input) => Err(Error::usage(format!(
            "the output {} would replace the input {}: choose another path",
            path.display(),
            input.display()
        ))),
        None => Ok(()),
    }
}

/// A file that is written beside its path, and takes that path only when it is finished.
/// It keeps the mode of a file that it replaces.
pub struct PendingFile {
    path: PathBuf,
    draft: BufWriter<NamedTempFile>,
}

impl PendingFile {
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        check_output(path, inputs)?;
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::usage(format!("cannot write {}: {cause}", path.display())).about(path)
        };
        // A link is written through, not replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().prefix(".fastsweep-").make_in(folder, |draft| fs::File::create_new(draft));
        let draft = draft.map_err(|error| refuse(&io::Error::from(error.kind())))?;
        if let Ok(replaced) = fs::metadata(&path) {
            draft.as_file().set_permissions(replaced.permissions()).map_err(|error| refuse(&error))?;
        }
        Ok(Self { path, draft: BufWriter::new(draft) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn finish(self) -> Result<()> {
        let persist = || -> io::Result<()> {
            let draft = self.draft.into_inner()?;
            draft.as_file().sync_all()?;
            draft.persist(&self.path)?;
            Ok(())
        };
        persist().map_err(|error| Error::unwritable(&self.path, error))
    }

    pub fn finish_with(mut self, contents: &[u8]) -> Result<()> {
        self.write_all(contents).map_err(|error| Error::unwritable(&self.path, error))?;
        self.finish()
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

/// A command's output folder, which one process has at a time.
///
/// Its journal knows every file that was ever written there, so a file of the user's own is never replaced.
pub struct Folder {
    path: PathBuf,
    journal: Journal,
    /// A short hash of the command's inputs.
    owner: String,
}

impl Folder {
    /// Without a `path` it is `fastsweep-out/<name>-<hash of the inputs>`. `files` are those that may be written.
    pub fn open(
        path: Option<&Path>,
        name: &str,
        inputs_hash: &str,
        files: &[&str],
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let owner = inputs_hash[..HASH_DIGITS].to_owned();
        let path = path.map_or_else(|| Self::default_path(name, inputs_hash), Path::to_owned);
        files.iter().chain([&JOURNAL]).try_for_each(|file| check_output(&path.join(file), inputs))?;
        fs::create_dir_all(&path)
            .map_err(|error| Error::usage(format!("cannot make the folder {}: {error}", path.display())))?;
        let folder = Self { journal: Journal::open(&path.join(JOURNAL))?, path, owner };

        let mut earlier = Vec::new();
        for file in files.iter().filter(|file| folder.path.join(file).exists()) {
            let owner = fs::read(folder.path.join(file))
                .map_or(Ok(None), |contents| folder.store().latest::<String>(&written_key(file, &contents)))?;
            let foreign = || {
                Error::usage(format!(
                    "{} was edited, or not written by fastsweep, and will not be replaced: move it, or give another `--out`",
                    folder.path.join(file).display()
                ))
            };
            earlier.push((file, owner.ok_or_else(foreign)?));
        }
        for (file, owner) in earlier.into_iter().filter(|(_, owner)| *owner != folder.owner) {
            let shelf = folder.path.join(EARLIER).join(owner);
            let moved = fs::create_dir_all(&shelf).and_then(|()| fs::rename(folder.path.join(file), shelf.join(file)));
            moved.map_err(|error| Error::unwritable(&shelf, error))?;
        }
        Ok(folder)
    }

    pub fn default_path(name: &str, hash: &str) -> PathBuf {
        Path::new(DEFAULT_PARENT).join(format!("{name}-{}", &hash[..HASH_DIGITS]))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    fn store(&self) -> &dyn ResultStore {
        &self.journal
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path.join(file);
        let contents = contents.as_ref();
        self.store().put(&written_key(file, contents), &self.owner)?;
        PendingFile::create(&path, &[])?.finish_with(contents).map(|()| path)
    }
}

fn written_key(file: &str, contents: &[u8]) -> String {
    digest(format!("wrote {file} {}", digest(contents)))
}

//! Texts kept on disk by key, which concurrent runs can share.
//!
//! An entry is a checksum of its key and its text, a line feed, and the text. One that is damaged, or that belongs to
//! another key, counts as missing.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::hex;
use sha2::{Digest, Sha256};

pub(crate) fn checksum(parts: &[&str]) -> String {
    hex::encode(parts.iter().fold(Sha256::new(), Digest::chain_update).finalize())
}

pub(crate) struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    pub fn get(&self, key: &str) -> Option<String> {
        let entry = fs::read_to_string(self.path(key)).ok()?;
        let (stored_checksum, text) = entry.split_once('\n')?;
        (stored_checksum == checksum(&[key, text])).then(|| text.to_owned())
    }

    /// Writes the entry whole or not at all.
    pub fn put(&self, key: &str, text: &str) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        write!(file, "{}\n{text}", checksum(&[key, text]))?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(checksum(&[key]))
    }
}

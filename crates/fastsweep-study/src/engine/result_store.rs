//! Where finished work is saved, so that an interrupted command resumes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// JSON values by key. A key is a hash in hex, and may have several values.
pub(crate) trait ResultStore: Sync {
    /// Oldest first.
    fn read(&self, key: &str) -> Result<Vec<Vec<u8>>>;

    fn append(&self, key: &str, json: &str) -> Result<()>;

    /// Whether it keeps anything, so that values are worth serialising.
    fn is_lasting(&self) -> bool {
        true
    }
}

/// Keeps nothing.
pub(crate) struct NoStore;

impl ResultStore for NoStore {
    fn read(&self, _: &str) -> Result<Vec<Vec<u8>>> {
        Ok(Vec::new())
    }

    fn append(&self, _: &str, _: &str) -> Result<()> {
        Ok(())
    }

    fn is_lasting(&self) -> bool {
        false
    }
}

impl dyn ResultStore + '_ {
    pub fn all<T: DeserializeOwned>(&self, key: &str) -> Result<Vec<T>> {
        // JSON has no NaN, so a value with one does not come back, and is worked out again.
        Ok(self.read(key)?.iter().filter_map(|json| serde_json::from_slice(json).ok()).collect())
    }

    pub fn latest<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Ok(self.all(key)?.pop())
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        if !self.is_lasting() {
            return Ok(());
        }
        self.append(key, &serde_json::to_string(value).expect("results are plain data"))
    }
}

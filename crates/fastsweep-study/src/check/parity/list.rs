//! `parity.toml`: the strategies that a project checks by default.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::toml_file::TomlFile;

/// Each strategy, with the number of calls to compare on a seed if not all.
pub struct ParityList(pub Vec<(PathBuf, Option<u64>)>);

impl ParityList {
    pub fn load(path: &Path) -> Result<Self> {
        let file = TomlFile::read(path)?;
        let root = file.parse()?;
        let fields = file.fields(&root, &["strategy"])?;
        let entries = file.tables(file.required(&fields, "strategy", &root)?).map(|table| {
            let fields = file.fields(table, &["path", "callbacks"])?;
            let callbacks = fields.get("callbacks").map(|count| file.count(count)).transpose()?;
            Ok((file.path(file.required(&fields, "path", table)?)?, callbacks))
        });
        entries.collect::<Result<_>>().map(Self)
    }
}

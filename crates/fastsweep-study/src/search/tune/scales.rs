//! The size of a search's last steps for each constant, from which a search of an edited file can start.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The file in an output folder that has them.
pub const TUNING_FILE: &str = "tune.json";

/// A standard deviation by name, in the constant's own unit, so that it holds for another range too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scales(pub IndexMap<String, f64>);

impl Scales {
    /// Reads them from the output folder of a tuning run, or from its `tune.json`.
    pub fn load(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Stored {
            scales: Option<Scales>,
        }
        let path = if path.is_dir() { path.join(TUNING_FILE) } else { path.to_owned() };
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::usage(format!("cannot take scales from {}: {cause}", path.display())).about(&path)
        };
        let file = std::fs::File::open(&path).map_err(|error| refuse(&error))?;
        let stored: Stored = serde_json::from_reader(std::io::BufReader::new(file)).map_err(|error| refuse(&error))?;
        stored.scales.ok_or_else(|| refuse(&"it has none. Give the output folder of a recent `fastsweep tune`"))
    }
}

//! What a command writes to standard output: a page of text, or one JSON document.

use std::path::{Path, PathBuf};

use fastsweep_study::{Cause, Error, json};
use serde::{Serialize, Serializer};

use crate::args::Common;
use crate::text::Page;

pub struct Output {
    pub text: String,
    /// Whether every check passed.
    pub passed: bool,
}

/// The files that a command has written.
#[derive(Default, Serialize)]
pub struct Files {
    /// The whole JSON document.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub result: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub winner: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub ranking: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub report: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub csv: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub trace: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub study: Option<PathBuf>,
    /// The document of `confirm`, with all its candidates.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub confirmation: Option<PathBuf>,
    /// The best strategy, which a promotion has replaced.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub best: Option<PathBuf>,
}

/// A path need not be UTF-8, and JSON must be.
fn lossy<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}

impl Files {
    /// A result as JSON, with the names of these files.
    pub fn document(&self, result: &impl Serialize) -> String {
        #[derive(Serialize)]
        struct WithFiles<'a, T> {
            #[serde(flatten)]
            result: T,
            files: &'a Files,
        }
        json(&WithFiles { result, files: self })
    }
}

impl Output {
    pub fn new(common: &Common, result: &impl Serialize, files: &Files, describe: impl FnOnce(&mut Page)) -> Self {
        if common.json {
            return Self { text: files.document(result), passed: true };
        }
        let mut page = Page::default();
        describe(&mut page);
        Self { text: page.finish(), passed: true }
    }
}

pub fn error_document(error: &Error) -> String {
    #[derive(Serialize)]
    struct Details {
        kind: &'static str,
        #[serde(flatten)]
        cause: Cause,
    }
    json(&serde_json::json!({ "error": Details { kind: error.kind(), cause: error.cause() } }))
}

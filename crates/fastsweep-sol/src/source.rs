//! Source texts, and places in them.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use solang_parser::pt::Loc;

use crate::{BASE_FILES, BaseFiles};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FileId {
    Base,
    Interface,
    Strategy,
}

impl FileId {
    pub const ALL: [Self; 3] = [Self::Base, Self::Interface, Self::Strategy];
}

/// A range of bytes in one of the three files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end.max(bytes.start) as u32 }
    }

    pub fn in_strategy(bytes: Range<usize>) -> Self {
        Self::new(FileId::Strategy, bytes)
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Loc> for Span {
    fn from(loc: Loc) -> Self {
        match loc {
            Loc::File(file, start, end) => Self::new(FileId::ALL[file], start..end),
            _ => Self::in_strategy(0..0),
        }
    }
}

/// A place as people name it. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub path: String,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// A user's text, with the name to give it in messages and the base files that it imports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    path: String,
    text: String,
    byte_order_mark: bool,
    base_files: BaseFiles,
    varied: Vec<Span>,
}

impl Source {
    /// Drops a leading byte-order mark, and remembers that it was there.
    pub fn new(path: impl Into<String>, text: &str) -> Self {
        let bare = text.strip_prefix('\u{feff}');
        Self {
            path: path.into(),
            text: bare.unwrap_or(text).to_owned(),
            byte_order_mark: bare.is_some(),
            base_files: BaseFiles::default(),
            varied: Vec::new(),
        }
    }

    /// The same file with other text.
    pub fn with_text(&self, text: String) -> Self {
        Self {
            path: self.path.clone(),
            text,
            byte_order_mark: self.byte_order_mark,
            base_files: self.base_files.clone(),
            varied: Vec::new(),
        }
    }

    /// The same file, to be compiled natively against these base files.
    pub fn with_base_files(self, base_files: BaseFiles) -> Self {
        Self { base_files, ..self }
    }

    /// The same text, as a candidate in which a study has set the numbers at these places.
    ///
    /// They are in order, and each is a whole initializer or stands in brackets, so that a sign cannot bind otherwise.
    pub fn with_varied(self, varied: Vec<Span>) -> Self {
        Self { varied, ..self }
    }

    pub fn varied(&self) -> &[Span] {
        &self.varied
    }

    pub fn base_files(&self) -> &BaseFiles {
        &self.base_files
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn had_byte_order_mark(&self) -> bool {
        self.byte_order_mark
    }

    /// The name and text of a file.
    pub fn file(&self, file: FileId) -> (&str, &str) {
        match file {
            FileId::Strategy => (&self.path, &self.text),
            base => (BASE_FILES[base as usize].0, &self.base_files.texts()[base as usize]),
        }
    }

    pub fn position(&self, span: Span) -> Position {
        let (path, text) = self.file(span.file);
        let before = &text[..text.floor_char_boundary(span.bytes().start)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Position {
            path: path.to_owned(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}

/// The bytes of a text as the official engine reads it, each with its offset in the text: CRLF and CR become LF.
pub fn official_bytes(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = text.as_bytes();
    let kept = text.bytes().enumerate().filter(|&(offset, _)| !bytes[..=offset].ends_with(b"\r\n"));
    kept.map(|(offset, byte)| (offset, if byte == b'\r' { b'\n' } else { byte }))
}

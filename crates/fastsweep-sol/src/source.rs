//! Source texts, and places in them.

use std::fmt;
use std::ops::Range;

use solang_parser::pt::Loc;

/// The two files that every strategy imports, as `(name, text)`.
pub const BASE_FILES: [(&str, &str); 2] = [
    ("AMMStrategyBase.sol", include_str!("../contracts/AMMStrategyBase.sol")),
    ("IAMMStrategy.sol", include_str!("../contracts/IAMMStrategy.sol")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FileId {
    Base,
    Interface,
    Strategy,
}

impl FileId {
    pub(crate) const ALL: [Self; 3] = [Self::Base, Self::Interface, Self::Strategy];
}

/// A range of bytes in one of the three files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn in_strategy(bytes: Range<usize>) -> Self {
        Self { file: FileId::Strategy, start: bytes.start as u32, end: bytes.end.max(bytes.start) as u32 }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Loc> for Span {
    fn from(loc: Loc) -> Self {
        match loc {
            Loc::File(file, start, end) => Self { file: FileId::ALL[file], ..Self::in_strategy(start..end) },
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

/// A user's text, with the name to give it in messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    path: String,
    text: String,
    byte_order_mark: bool,
}

impl Source {
    /// Drops a leading byte-order mark, and remembers that it was there.
    pub fn new(path: impl Into<String>, text: &str) -> Self {
        let bare = text.strip_prefix('\u{feff}');
        Self { path: path.into(), text: bare.unwrap_or(text).to_owned(), byte_order_mark: bare.is_some() }
    }

    /// The same file with other text.
    pub fn with_text(&self, text: String) -> Self {
        Self { path: self.path.clone(), text, byte_order_mark: self.byte_order_mark }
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
            base => BASE_FILES[base as usize],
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

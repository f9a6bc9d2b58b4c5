//! The source lines that a compiler's listing shows above the code made from them.

use crate::{FileId, Source, Span};

/// A longer line is cut, as packed tables fill thousands of columns.
const MOST_CHARACTERS: usize = 100;

pub struct Quoter<'a> {
    /// Each line, after the byte at which it starts.
    lines: Vec<(usize, &'a str)>,
    last_quoted: Option<usize>,
}

impl<'a> Quoter<'a> {
    pub fn new(source: &'a Source) -> Self {
        let with_start = |next: &mut usize, line: &'a str| Some((std::mem::replace(next, *next + line.len()), line));
        Self { lines: source.text().split_inclusive('\n').scan(0, with_start).collect(), last_quoted: None }
    }

    /// A comment with the line of a place in the user's file, unless that line was the last one quoted.
    pub fn quote(&mut self, span: Span) -> Option<String> {
        let number = self.lines.partition_point(|&(start, _)| start <= span.bytes().start);
        if span.file != FileId::Strategy || self.last_quoted.replace(number) == Some(number) {
            return None;
        }
        let text: String = self.lines.get(number.checked_sub(1)?)?.1.trim().chars().take(MOST_CHARACTERS).collect();
        Some(format!("// {number}: {text}"))
    }
}

//! Indented text for `--dump`, with the source lines that it comes from.

use std::fmt::{Display, Write};

use fastsweep_sol::{Quoter, Source, Span};

pub(crate) struct Listing<'a> {
    quoter: Quoter<'a>,
    depth: usize,
    text: String,
}

impl<'a> Listing<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { quoter: Quoter::new(source), depth: 0, text: String::new() }
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.text, "{:1$}{text}", "", 2 * self.depth).expect("a string takes any text");
    }

    /// Shows the line of a place in the user's file, unless that was the last one shown.
    pub fn quote(&mut self, span: Option<Span>) {
        if let Some(line) = span.and_then(|span| self.quoter.quote(span)) {
            self.line(line);
        }
    }

    pub fn open(&mut self, heading: impl Display) {
        self.line(format_args!("{heading} {{"));
        self.depth += 1;
    }

    pub fn close(&mut self, trailer: impl Display) {
        self.depth -= 1;
        self.line(format_args!("}}{trailer}"));
    }

    /// Closes a branch's first arm, and opens its second.
    pub fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

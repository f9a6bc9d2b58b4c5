//! Regular expressions over a strategy's text and names.

use regex::Regex;

/// For a fixed pattern whose matches are used as text. Those of the official rules are matched on bytes.
pub(super) fn text_pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `*` stands for any text, and `?` for one character.
pub(super) fn wildcard_pattern(name: &str) -> Regex {
    let escaped = regex::escape(name).replace(r"\*", ".*").replace(r"\?", ".");
    // A name too long for a regular expression is too long for a file to have.
    Regex::new(&format!("^{escaped}$")).unwrap_or_else(|_| text_pattern("^$"))
}

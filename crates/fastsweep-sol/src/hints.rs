//! Warnings about a source, and help for errors that come from pasted text or from the syntax of later compilers.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::rules::{has_license, pattern};
use crate::{Diagnostic, FileId, Source};

/// Entrants report that the challenge's site refuses a longer source. The official validator has no such limit.
pub const SITE_CHARACTERS: usize = 50_000;

/// What the statement around an error may hold, and the help for it.
static HINTS: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    [
        (
            r"(?s)\brequire\s*\(.*,\s*(?:\w+\.)?[A-Z]\w*\s*\(.*\)\s*\)",
            "the challenge uses solc 0.8.24, where `require` takes no custom error: \
             write `if (!condition) revert MyError();`",
        ),
        (
            r"\w\s+transient\s+\w",
            "the challenge uses solc 0.8.24, which has no `transient` variables: pass the value as an argument",
        ),
        (r"\blayout\s+at\b", "the challenge uses solc 0.8.24, which has no `layout at`: remove it"),
    ]
    .map(|(text, help)| (pattern(text), help))
});

/// Replaces an error's help if its cause is one that we recognise.
pub fn with_hint(source: &Source, error: Diagnostic) -> Diagnostic {
    let Some(span) = error.span.filter(|span| span.file == FileId::Strategy) else { return error };
    let text = source.text();
    let (before, rest) = text.split_at(text.floor_char_boundary(span.bytes().start));
    if rest.starts_with(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
        return error.help("this is a typographic (smart) quote, as word processors write: use a plain `\"`");
    }
    let separators = [';', '{', '}'];
    let start = before.rfind(separators).map_or(0, |separator| separator + 1);
    let end = rest.find(separators).map_or(text.len(), |separator| before.len() + separator);
    match HINTS.iter().find(|(syntax, _)| syntax.is_match(&text.as_bytes()[start..end])) {
        Some((_, help)) => error.help(*help),
        None => error,
    }
}

/// A warning if the source is longer than the challenge's site is reported to take.
pub fn length_warning(source: &Source) -> Option<String> {
    let characters = source.text().chars().count();
    (characters > SITE_CHARACTERS).then(|| {
        format!(
            "the source has {characters} characters, and entrants report that the site refuses more than 50,000: \
             shorten its comments or names"
        )
    })
}

/// What does not make a file invalid, but is worth knowing before it is submitted.
pub fn source_warnings(source: &Source) -> Vec<String> {
    let license = (!has_license(source)).then(|| "there is no `// SPDX-License-Identifier:` line".to_owned());
    license.into_iter().chain(length_warning(source)).collect()
}

//! How numbers relate: which are of one kind, as a net's weights are, and which an edit has added.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp, capture_diff_slices};
use solang_parser::lexer::Lexer;

use super::{Kind, Tunables, text_pattern};

static INDEX: LazyLock<Regex> = LazyLock::new(|| text_pattern("[0-9]+"));
static SIGNED_NUMBER: LazyLock<Regex> = LazyLock::new(|| text_pattern(r"[-+ (]*[0-9][0-9A-Za-z_.]*[ )]*"));

struct Token<'a> {
    start: usize,
    text: &'a str,
    /// Its text, unless it is a number inside a function.
    form: &'a str,
}

/// Each number inside a function is one token, whatever its sign and its arithmetic.
fn tokens(tunables: &Tunables) -> Vec<Token<'_>> {
    let text = tunables.source.text();
    let inline = tunables.list.iter().filter(|tunable| tunable.is_inline());
    let mut numbers = inline.map(|tunable| tunable.span.bytes()).peekable();
    let mut tokens: Vec<Token> = Vec::new();
    for (start, _, end) in Lexer::new(text, 0, &mut Vec::new(), &mut Vec::new()) {
        if tokens.last().is_none_or(|last| last.start + last.text.len() <= start) {
            tokens.push(match numbers.next_if(|number| number.start < end) {
                Some(number) => Token { start: number.start, text: &text[number], form: "0" },
                None => Token { start, text: &text[start..end], form: &text[start..end] },
            });
        }
    }
    tokens
}

/// The stretches in which two runs of tokens differ by this key.
fn changes<'t, 'a>(runs: [&'t [Token<'a>]; 2], key: fn(&Token<'a>) -> &'a str) -> Vec<[&'t [Token<'a>]; 2]> {
    let [old, new] = runs.map(|tokens| Vec::from_iter(tokens.iter().map(key)));
    let steps = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
    let changes = steps.filter(|step| !matches!(step, DiffOp::Equal { .. }));
    changes.map(|change| [&runs[0][change.old_range()], &runs[1][change.new_range()]]).collect()
}

impl Tunables {
    /// A key that like numbers share. For constants and cells it is a pattern, such as `OUT_*` or `FEES[*]`. Numbers
    /// inside a function are alike if they have the same place in statements that differ only in their numbers.
    pub fn family(&self, tunable: usize) -> String {
        let own = &self.list[tunable];
        match own.kind {
            Kind::Cell { table, .. } => format!("{}[*]", self.tables[table].name),
            Kind::Variable(..) | Kind::Knot { .. } => INDEX.replace_all(&own.name, "*").into_owned(),
            Kind::Inline => {
                let ends_statement = [';', '{', '}', '\n'];
                let text = self.source.text();
                let before = text[..own.span.bytes().start].rsplit(ends_statement).next().unwrap_or_default();
                let after = text[own.span.bytes().end..].split(ends_statement).next().unwrap_or_default();
                SIGNED_NUMBER.replace_all(&format!("{before}0\u{0}{after}"), "#").trim().to_owned()
            }
        }
    }

    /// For each tunable, whether an older version of the file lacks it. One that only has another value is not new.
    pub fn added_since(&self, older: &Self) -> Vec<bool> {
        let [old_tokens, new_tokens] = [older, self].map(tokens);
        // Values line up the statements that are alike, as a net's are. Within a change, only the form counts.
        let edits = changes([&old_tokens, &new_tokens], |token| token.text).into_iter();
        let edits = edits.flat_map(|edit| changes(edit, |token| token.form));
        let added: FxHashSet<_> = edits.flat_map(|[_, new]| new).map(|token| token.start).collect();
        let old_names: FxHashSet<_> = older.list.iter().map(|tunable| &tunable.name).collect();
        let is_added = |tunable: &super::Tunable| match tunable.kind {
            Kind::Variable(..) => !old_names.contains(&tunable.name),
            _ => added.contains(&tunable.span.bytes().start),
        };
        self.list.iter().map(is_added).collect()
    }
}

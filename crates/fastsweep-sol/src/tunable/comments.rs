//! Comments that still quote a value which has been replaced.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Signed;
use regex::Regex;
use serde::Serialize;
use solang_parser::lexer::Lexer;
use solang_parser::pt::CodeLocation;

use super::{Assignment, Tunables, WORD, text_pattern};
use crate::literal;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| text_pattern(r"(?-u:\b)[0-9]+(?:[_,][0-9]{3})*(?:\.[0-9]+)?(?:e[0-9]{1,2})?"));
/// A comment may give a value plainly, in basis points, in percent or as a share.
const UNIT_EXPONENTS: [u32; 4] = [0, 14, 16, 18];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StaleComment {
    pub line: usize,
    /// The number whose old value it quotes.
    pub name: String,
    pub comment: String,
}

/// One line of a comment.
struct CommentLine<'a> {
    line: usize,
    text: &'a str,
    /// Its own line or, if that has no code, the next line that has.
    describes: usize,
}

fn comment_lines(text: &str) -> Vec<CommentLine<'_>> {
    let line_starts: Vec<_> = text.match_indices('\n').map(|(newline, _)| newline + 1).collect();
    let line_at = |offset: usize| 1 + line_starts.partition_point(|&start| start <= offset);
    let mut comments = Vec::new();
    let code_lines: Vec<_> =
        Lexer::new(text, 0, &mut comments, &mut Vec::new()).map(|(start, ..)| line_at(start)).collect();
    let mut lines = Vec::new();
    for comment in comments {
        for (line, part) in (line_at(comment.loc().start())..).zip(text[comment.loc().range()].lines()) {
            let describes = code_lines.get(code_lines.partition_point(|&code| code < line)).copied().unwrap_or(line);
            lines.push(CommentLine { line, text: part.trim(), describes });
        }
    }
    lines
}

fn numbers_in(text: &str) -> impl Iterator<Item = BigRational> {
    NUMBER.find_iter(text).filter_map(|number| literal::number(&number.as_str().replace(',', "")).ok())
}

fn quotes(comment: &str, value: &BigInt) -> bool {
    let in_units = UNIT_EXPONENTS.map(|exponent| BigRational::new(value.abs(), BigInt::from(10).pow(exponent)));
    numbers_in(comment).any(|number| in_units.contains(&number))
}

impl Tunables {
    /// The comments beside a changed number, above it or naming it, that quote its old value and not its new one.
    pub fn stale_comments(&self, assignments: &[Assignment]) -> Vec<StaleComment> {
        let comments = comment_lines(self.source.text());
        let mut stale = Vec::new();
        for (tunable, new) in self.literals(assignments).numbers {
            let old = self.value(tunable).filter(|old| *old != new);
            let Some((old, new)) = old.as_ref().and_then(|old| old.integer().zip(new.integer())) else { continue };
            let name = &self.list[tunable].name;
            let line = self.source.position(self.list[tunable].span).line;
            let written_numbers: Vec<_> = numbers_in(self.text(tunable)).take(1).collect();
            for comment in &comments {
                let is_about_it =
                    comment.describes == line || WORD.find_iter(comment.text).any(|word| word.as_str() == name);
                let quotes_old =
                    || quotes(comment.text, old) || numbers_in(comment.text).any(|own| written_numbers.contains(&own));
                if is_about_it && quotes_old() && !quotes(comment.text, new) {
                    stale.push(StaleComment { line: comment.line, name: name.clone(), comment: comment.text.into() });
                }
            }
        }
        stale.sort_by_key(|comment| comment.line);
        stale
    }
}

//! solang-parser, behind the limits that it lacks and with its differences from solc smoothed over.

use solang_parser::lexer::{Lexer, Token};
use solang_parser::pt;

use crate::{Diagnostic, FileId, Span, with_stack};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_TOKENS: usize = 200_000;
const MAX_BRACKET_DEPTH: usize = 128;
/// Operators and `else` arms that hang on one another, which bounds the depth of the parse tree.
const MAX_CHAIN: usize = 2_000;
/// After the first few, a parser's errors are mostly echoes.
const MAX_SYNTAX_ERRORS: usize = 5;

pub(crate) fn parse(text: &str, file: FileId) -> Result<pt::SourceUnit, Vec<Diagnostic>> {
    let masked = screen(text, file).map_err(|error| vec![error])?;
    match with_stack(|| solang_parser::parse(&masked, file as usize)) {
        Ok((unit, _comments)) => Ok(unit),
        Err(mut errors) => {
            errors.sort_by_key(|error| Span::from(error.loc));
            Err(errors.iter().take(MAX_SYNTAX_ERRORS).map(syntax_error).collect())
        }
    }
}

fn syntax_error(error: &solang_parser::diagnostics::Diagnostic) -> Diagnostic {
    let (found, expected) = error.message.split_once(", expected ").unwrap_or((&error.message, ""));
    let found = found.replace("unrecognised token", "unexpected");
    let diagnostic = Diagnostic::at(error.loc, format!("syntax error: {found}"));
    // The parser lists every token that could follow. A missing closer is the likely one.
    let closers = ["\";\"", "\")\"", "\"]\"", "\"}\""].into_iter().filter(|closer| expected.contains(closer));
    match closers.map(|closer| closer.replace('"', "`")).collect::<Vec<_>>() {
        closers if closers.is_empty() => diagnostic,
        closers => diagnostic.help(format!("is {} missing before this?", closers.join(" or "))),
    }
}

/// What stands between one pair of brackets.
#[derive(Default)]
struct Level {
    /// Links since the last separator.
    chain: usize,
    /// The deepest bracketed part since the last separator.
    inner: usize,
    /// The deepest item so far.
    deepest: usize,
}

/// Checks the limits, and returns a text of the same length that solang-parser reads as solc reads the original.
fn screen(text: &str, file: FileId) -> Result<String, Diagnostic> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Diagnostic::of_file(format!("the file is larger than the limit of {MAX_SOURCE_BYTES} bytes")));
    }
    let mut masked = text.as_bytes().to_vec();
    let (mut comments, mut errors) = (Vec::new(), Vec::new());
    let mut levels = vec![Level::default()];
    let mut pragma_start = None;
    let mut item_ended = false;
    for (count, (start, token, end)) in Lexer::new(text, 0, &mut comments, &mut errors).enumerate() {
        let refuse = |message: String, help: &str| Diagnostic::at(Span::new(file, start..end), message).help(help);
        if count >= MAX_TOKENS {
            return Err(refuse(format!("the file has more than {MAX_TOKENS} tokens"), "no such contract fits 24 KB"));
        }
        match token {
            // Keywords of another chain, but plain names to solc.
            Token::Instance | Token::Temporary | Token::Persistent => masked[start] = b'$',
            // solang-parser knows fewer version ranges than solc, which has the last word on them.
            Token::Pragma => pragma_start = Some(start),
            Token::Semicolon => pragma_start.take().into_iter().for_each(|pragma| masked[pragma..end].fill(b' ')),
            _ => {}
        }

        let closes = matches!(token, Token::CloseParenthesis | Token::CloseBracket | Token::CloseCurlyBrace);
        let closed = (closes && levels.len() > 1).then(|| levels.pop()).flatten();
        let level = levels.last_mut().expect("the outermost level stays");
        if let Some(closed) = closed {
            level.inner = level.inner.max(closed.deepest);
        } else if item_ended && !matches!(token, Token::Else) {
            (level.chain, level.inner) = (0, 0);
        }
        item_ended = matches!(token, Token::Semicolon | Token::Comma | Token::CloseCurlyBrace);
        level.chain += usize::from(!closes && !item_ended && !is_leaf(&token));
        level.deepest = level.deepest.max(level.chain + level.inner);
        if level.deepest > MAX_CHAIN {
            let message = format!("more than {MAX_CHAIN} operators or branches are chained here");
            return Err(refuse(message, "split this into several statements"));
        }

        if matches!(token, Token::OpenParenthesis | Token::OpenBracket | Token::OpenCurlyBrace) {
            levels.push(Level::default());
            if levels.len() > MAX_BRACKET_DEPTH + 1 {
                let message = format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep");
                return Err(refuse(message, "move the inner part to a variable or a function"));
            }
        }
    }
    Ok(String::from_utf8(masked).expect("whole tokens were replaced by ASCII"))
}

fn is_leaf(token: &Token) -> bool {
    use Token::*;
    matches!(token, Identifier(_) | Number(..) | RationalNumber(..) | HexNumber(_) | StringLiteral(..) | HexLiteral(_))
}

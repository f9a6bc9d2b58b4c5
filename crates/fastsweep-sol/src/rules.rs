//! The official validator's checks on the text, quirks included, with the place of each finding.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::{BASE_FILES, Diagnostic, Source, Span, official_bytes};

pub(crate) fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().expect("the pattern is valid")
}

/// Refused in any letter case, even where harmless. Each has no group of its own.
const REFUSED: [(&str, &str); 6] = [
    (r"\.\s*call\s*\{|\.\s*(?:call|delegatecall|staticcall|callcode)\s*\(|\.(?:transfer|send)\s*\(", "external calls"),
    (r"\b(?:selfdestruct|suicide)\s*\(", "`selfdestruct`"),
    (r"\bassembly\b(?:\s*\([^)]*\))?\s*\{", "inline assembly"),
    (r"\bnew\s+\w+\s*\(", "`new Name(`, not even for `bytes` or `string`"),
    (r"\.\s*code(?:hash)?\b", "a member named `code` or `codehash`"),
    (r"\bcoinbase\b", "the word `coinbase`"),
];

struct Patterns {
    block_comment: Regex,
    line_comment: Regex,
    strings: [Regex; 2],
    refused: Regex,
    interface: Regex,
    pragma: Regex,
    contract: Regex,
    callback: Regex,
    import: Regex,
    redeclaration: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns {
    block_comment: pattern(r"(?s)(/\*.*?\*/)"),
    line_comment: pattern(r"(//[^\n]*)"),
    strings: [pattern(r#""((?:\\.|[^"\\])*)""#), pattern(r"'((?:\\.|[^'\\])*)'")],
    refused: pattern(&format!("(?i){}", REFUSED.map(|(refused, _)| format!("({refused})")).join("|"))),
    interface: pattern(r"(?i)interface\s+\w+\s*\{"),
    pragma: pattern(r"pragma\s+solidity\s"),
    contract: pattern(r"\bcontract\s+Strategy\s+is\s+([^{}]+)\{"),
    callback: pattern(r"function\s+(afterInitialize|afterSwap|getName)\s*\("),
    import: pattern(r#"import\s+(?:\{[\w\s,]+\}\s+from\s+)?["']([^"']+)["']"#),
    redeclaration: pattern(r"\b(?:contract|interface|library|struct|enum)\s+([A-Za-z_]\w*)"),
});

/// Text with parts cut out, which remembers where each byte came from.
struct Stripped {
    bytes: Vec<u8>,
    origins: Vec<usize>,
}

impl Stripped {
    /// Cuts out the first group of every match.
    fn without(&self, pattern: &Regex) -> Self {
        let mut rest = Self { bytes: Vec::new(), origins: Vec::new() };
        let mut kept_from = 0;
        let cuts = pattern.captures_iter(&self.bytes).filter_map(|found| found.get(1)).map(|cut| cut.range());
        for cut in cuts.chain(std::iter::once(self.bytes.len()..self.bytes.len())) {
            rest.bytes.extend(&self.bytes[kept_from..cut.start]);
            rest.origins.extend(&self.origins[kept_from..cut.start]);
            kept_from = cut.end;
        }
        rest
    }

    fn span(&self, found: regex::bytes::Match) -> Span {
        Span::in_strategy(self.origins[found.start()]..self.origins[found.end() - 1] + 1)
    }

    fn groups<'a>(&'a self, pattern: &'a Regex) -> impl Iterator<Item = (String, Span)> + 'a {
        let groups = pattern.captures_iter(&self.bytes).filter_map(|found| found.get(1));
        groups.map(|group| (String::from_utf8_lossy(group.as_bytes()).into_owned(), self.span(group)))
    }
}

/// Whether the file has the SPDX line whose absence the official validator warns of.
pub(crate) fn has_license(source: &Source) -> bool {
    source.text().split("//").skip(1).any(|comment| comment.trim_start().starts_with("SPDX-License-Identifier:"))
}

/// Everything for which the official validator refuses this text before it compiles it.
pub fn check_rules(source: &Source) -> Vec<Diagnostic> {
    const MAX_FINDINGS: usize = 20;
    let patterns = &*PATTERNS;
    let (origins, bytes) = official_bytes(source.text()).unzip();
    let whole = Stripped { bytes, origins };
    let with_strings = whole.without(&patterns.block_comment).without(&patterns.line_comment);
    let code = with_strings.without(&patterns.strings[0]).without(&patterns.strings[1]);

    let mut findings: Vec<_> = refused_words(&code).take(MAX_FINDINGS).collect();
    let mut missing = missing_parts(&code);
    if let Some((span, help)) = misread_string(source.text()) {
        for finding in &mut missing {
            finding.span = Some(span);
            finding.help = Some(help.to_owned());
        }
    }
    findings.extend(missing);
    findings.extend(bad_imports(&with_strings));
    for (name, span) in with_strings.groups(&patterns.redeclaration) {
        if ["AMMStrategyBase", "IAMMStrategy", "TradeInfo"].contains(&&*name) {
            findings.push(Diagnostic::forbidden(span, &format!("declaring `{name}` again")).help("import it"));
        }
    }
    findings.truncate(MAX_FINDINGS);
    findings
}

fn refused_words(code: &Stripped) -> impl Iterator<Item = Diagnostic> {
    let words = PATTERNS.refused.captures_iter(&code.bytes).filter_map(|found| {
        let (found, (_, what)) = found.iter().skip(1).zip(REFUSED).find_map(|(group, rule)| Some((group?, rule)))?;
        let finding = Diagnostic::forbidden(code.span(found), what);
        Some(finding.help("the validator matches text in any letter case, even where it is harmless"))
    });
    let last_mention = code.bytes.windows(12).rposition(|window| window.eq_ignore_ascii_case(b"IAMMStrategy"));
    let interfaces = PATTERNS.interface.find_iter(&code.bytes).filter(move |found| last_mention < Some(found.end()));
    words.chain(interfaces.map(|found| Diagnostic::forbidden(code.span(found), "interfaces of your own")))
}

fn missing_parts(code: &Stripped) -> Vec<Diagnostic> {
    let mut missing = Vec::new();
    if !PATTERNS.pragma.is_match(&code.bytes) {
        missing.push(Diagnostic::of_file("there is no `pragma solidity`").help("add `pragma solidity ^0.8.24;`"));
    }
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_base = |base: &str| base.trim().split(|c| !is_word(c)).next() == Some("AMMStrategyBase");
    if !code.groups(&PATTERNS.contract).next().is_some_and(|(bases, _)| bases.split(',').any(is_base)) {
        missing.push(Diagnostic::of_file("there is no `contract Strategy is AMMStrategyBase`"));
    }
    let callbacks: Vec<_> = code.groups(&PATTERNS.callback).map(|(name, _)| name).collect();
    for name in ["afterInitialize", "afterSwap", "getName"] {
        if !callbacks.iter().any(|found| found == name) {
            missing.push(Diagnostic::of_file(format!("there is no `function {name}`")));
        }
    }
    missing
}

/// The first place in a string at which the validator loses track of what is code, and why.
fn misread_string(text: &str) -> Option<(Span, &'static str)> {
    use solang_parser::lexer::{Lexer, Token};
    const CONTINUED: &str = "the validator misreads what follows a string that is continued on the next line: \
                             write it on one line, or as two strings side by side";
    const TRAPS: [(&str, &str); 3] = [
        ("//", "the validator takes this `//` for a comment, and then misreads what follows"),
        ("\\\n", CONTINUED),
        ("\\\r", CONTINUED),
    ];
    let mut comments = Vec::new();
    let mut errors = Vec::new();
    let tokens = Lexer::new(text, 0, &mut comments, &mut errors);
    tokens.filter(|(_, token, _)| matches!(token, Token::StringLiteral(..))).find_map(|(start, _, end)| {
        TRAPS.into_iter().find_map(|(trap, help)| {
            let at = start + text.get(start..end)?.find(trap)?;
            Some((Span::in_strategy(at..at + trap.len()), help))
        })
    })
}

/// The base file that an import path names, if its folders are only `.` and `..`.
pub(crate) fn imported_base_file(path: &str) -> Option<usize> {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let relative = !path.starts_with('/') && folders.split('/').all(|folder| ["", ".", ".."].contains(&folder));
    BASE_FILES.iter().position(|&(base, _)| relative && base == name)
}

pub(crate) fn foreign_import(span: impl Into<Span>, path: &str) -> Diagnostic {
    Diagnostic::forbidden(span, &format!("importing `{path}`"))
        .help("only `./AMMStrategyBase.sol` and `./IAMMStrategy.sol` can be imported: paste other code into this file")
}

fn bad_imports(text: &Stripped) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut imported = [false; BASE_FILES.len()];
    for (path, span) in text.groups(&PATTERNS.import) {
        match imported_base_file(&path) {
            Some(file) => imported[file] = true,
            None => findings.push(foreign_import(span, &path)),
        }
    }
    for ((name, _), _) in BASE_FILES.iter().zip(imported).filter(|(_, imported)| !imported) {
        findings.push(Diagnostic::of_file(format!("the file does not import `{name}`")).help(format!(
            "the validator sees only `import \"./{name}\";` and `import {{Name}} from \"./{name}\";`, spaces included"
        )));
    }
    findings
}

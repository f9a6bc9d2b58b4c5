//! Reads TOML with the place of every value, so that each error can point at its line.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use fastsweep_sol::{Diagnostic, Source, Span};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::strategy::read_source;
use crate::{Error, Result};

const MAX_BYTES: usize = 4 << 20;

pub(crate) type Node<'a> = Spanned<DeValue<'a>>;
pub(crate) type Fields<'a> = HashMap<&'a str, &'a Node<'a>>;

#[derive(Clone)]
pub(crate) struct TomlFile {
    pub source: Source,
    /// What paths in the file are relative to.
    folder: PathBuf,
}

/// What people usually have typed or pasted, where TOML has a syntax error at this byte.
fn advice(text: &str, at: usize) -> Option<String> {
    let (before, after) = text.split_at_checked(at)?;
    let start = before.rsplit('\n').next()?;
    let rest = after.lines().next().unwrap_or_default();
    let is_lookalike = |c: &char| !c.is_ascii() && !c.is_alphanumeric();
    if let Some(lookalike) = start.chars().chain(rest.chars().take_while(|&c| c != '#')).find(is_lookalike) {
        return Some(format!(
            "this line has the character U+{:04X}: type plain spaces, quotes and dashes",
            u32::from(lookalike)
        ));
    }
    let advice = match () {
        () if start.contains('\\') => "write a path with `/`",
        () if start.contains('=') && !start.contains(['"', '\'']) => {
            "expressions, ranges and paths go in quotes, as in \"20 * BPS\" or \"0..999\""
        }
        () => return None,
    };
    Some(advice.to_owned())
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { source: read_source(path, MAX_BYTES)?, folder: path.parent().unwrap_or(path).to_owned() })
    }

    /// Its paths are relative to the working folder.
    pub fn from_text(name: &str, text: &str) -> Self {
        Self { source: Source::new(name, text), folder: PathBuf::new() }
    }

    pub fn parse(&self) -> Result<Node<'_>> {
        let table = DeTable::parse(self.source.text()).map_err(|error| {
            let at = error.span().unwrap_or_default();
            let help = advice(self.source.text(), at.start);
            self.error(at, Diagnostic { help, ..Diagnostic::of_file(error.message()) })
        })?;
        Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    pub fn error(&self, at: Range<usize>, diagnostic: Diagnostic) -> Error {
        Error::misused(&self.source, Diagnostic { span: Some(Span::in_strategy(at)), ..diagnostic })
    }

    pub fn expected(&self, what: &str, node: &Node) -> Error {
        self.error(node.span(), Diagnostic::of_file(format!("expected {what}, found {}", node.get_ref().type_str())))
    }

    /// A table's entries, in the order written.
    pub fn entries<'a>(
        &self,
        node: &'a Node<'a>,
    ) -> Result<impl Iterator<Item = (Spanned<&'a str>, &'a Node<'a>)> + use<'a>> {
        let table = node.get_ref().as_table().ok_or_else(|| self.expected("a table", node))?;
        Ok(table.iter().map(|(key, value)| (Spanned::new(key.span(), &**key.get_ref()), value)))
    }

    /// A table that may have only these keys.
    pub fn fields<'a>(&self, node: &'a Node<'a>, known: &[&str]) -> Result<Fields<'a>> {
        let checked = self.entries(node)?.map(|(key, value)| {
            let name = *key.get_ref();
            if known.contains(&name) {
                return Ok((name, value));
            }
            let unknown = Diagnostic::of_file(format!("unknown key `{name}`"))
                .help(format!("the keys here are {}", known.join(", ")));
            Err(self.error(key.span(), unknown.suggest(name, known.iter().copied())))
        });
        checked.collect()
    }

    pub fn required<'a>(&self, fields: &Fields<'a>, key: &str, table: &Node) -> Result<&'a Node<'a>> {
        fields
            .get(key)
            .copied()
            .ok_or_else(|| self.error(table.span(), Diagnostic::of_file(format!("the key `{key}` is missing"))))
    }

    /// `[name]` as one table, or `[[name]]` as several.
    pub fn tables<'a>(&self, node: &'a Node<'a>) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        node.get_ref().as_array().map_or(std::slice::from_ref(node), |tables| tables).iter()
    }

    pub fn path(&self, node: &Node) -> Result<PathBuf> {
        Ok(self.folder.join(node.get_ref().as_str().ok_or_else(|| self.expected("a path in quotes", node))?))
    }

    pub fn count(&self, node: &Node) -> Result<u64> {
        let count =
            node.get_ref().as_integer().and_then(|digits| u64::from_str_radix(digits.as_str(), digits.radix()).ok());
        count.filter(|&count| count > 0).ok_or_else(|| self.expected("a whole number above zero", node))
    }

    pub fn flag(&self, node: Option<&&Node>) -> Result<bool> {
        node.map_or(Ok(false), |node| node.get_ref().as_bool().ok_or_else(|| self.expected("true or false", node)))
    }

    /// A string's contents, or a number as it was written, so that no digit is lost to a double.
    pub fn text(&self, node: &Node) -> Result<String> {
        match node.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
                Ok(self.source.text()[node.span()].trim_start_matches('+').replace("e+", "e").replace("E+", "e"))
            }
            _ => Err(self.expected("a number, or an expression in quotes", node)),
        }
    }
}

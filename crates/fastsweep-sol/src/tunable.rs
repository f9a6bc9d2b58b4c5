//! The numbers in a strategy that a study may change, and the source text with them changed.

use std::fmt;
use std::ops::Range;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use solang_parser::pt::{self, CodeLocation, Expression, SourceUnitPart};

use crate::diagnostic::Result;
use crate::lower::Lowerer;
use crate::parse::parse;
use crate::symbols::{Symbols, VariableKind};
use crate::types::Type;
use crate::{Diagnostic, FileId, Source, Span};

/// A value that a constant can be given.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Number {
    Integer(BigInt),
    Bool(bool),
}

/// Shows the number as an exact Solidity literal, in WAD if it is large and round: `0.0025e18`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) if value.is_zero() || !(value % 1_000_000_000_u64).is_zero() => value.fmt(f),
            Self::Integer(value) => {
                let digits = format!("{:019}", value.abs());
                let (whole, fraction) = digits.split_at(digits.len() - 18);
                let decimal = format!("{whole}.{fraction}");
                let sign = if value.is_negative() { "-" } else { "" };
                write!(f, "{sign}{}e18", decimal.trim_end_matches('0').trim_end_matches('.'))
            }
        }
    }
}

/// An integer or `bool` constant of the user's file, or an immutable that is declared with its value.
#[derive(Clone, Debug)]
pub struct Tunable {
    /// `NAME`, or `Contract.NAME` if several contracts declare that name.
    pub name: String,
    /// Where its value is written.
    pub span: Span,
    /// `None` if the value as written reverts, or is known only when the constructor runs.
    pub value: Option<Number>,
    variable: usize,
}

/// A value for the [`Tunable`] with this index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    pub tunable: usize,
    pub value: Number,
}

/// A parsed strategy, ready to evaluate expressions over its constants and to write variants of itself.
pub struct Tunables {
    source: Source,
    unit: pt::SourceUnit,
    list: Vec<Tunable>,
}

impl Tunables {
    pub fn new(source: &Source) -> std::result::Result<Self, Vec<Diagnostic>> {
        let unit = parse(source.text(), FileId::Strategy)?;
        let list = declared(&Symbols::new(source.text(), &unit).map_err(|error| vec![error])?);
        Ok(Self { source: source.clone(), unit, list })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn list(&self) -> &[Tunable] {
        &self.list
    }

    /// The index of the tunable with this name. Like the errors of the other methods, the error has no span.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.list.iter().position(|tunable| tunable.name == name).ok_or_else(|| {
            let names = || self.list.iter().map(|tunable| tunable.name.as_str());
            let error = Diagnostic::of_file(format!("{} has no integer or bool constant `{name}`", self.source.path()));
            let qualified = names().find(|known| known.rsplit_once('.').is_some_and(|(_, bare)| bare == name));
            match (qualified.or_else(|| crate::nearest(name, names())), names().take(12).collect::<Vec<_>>()) {
                (Some(nearest), _) => error.help(format!("did you mean `{nearest}`?")),
                (None, known) if known.is_empty() => error.help("declare the number as a `constant` first"),
                (None, known) => error.help(format!("its constants include {}", known.join(", "))),
            }
        })
    }

    /// Evaluates an expression over the constants as written. With a tunable, the result must fit its type.
    pub fn evaluate(&self, text: &str, fitting: Option<usize>) -> Result<Number> {
        let (symbols, expression) = (self.symbols(), expression(text)?);
        let mut lowerer = Lowerer::new(&symbols);
        let ty = fitting.map(|tunable| lowerer.variable_type(self.list[tunable].variable)).transpose()?;
        lowerer.study_number(&expression, ty.as_ref()).map_err(unplaced)
    }

    /// Whether an expression for this tunable names another, and so must be evaluated for each candidate.
    pub fn is_tie(&self, tunable: usize, text: &str) -> bool {
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).collect();
        let is_named = |other: &Tunable| other.name.rsplit('.').next().is_some_and(|name| words.contains(&name));
        self.list.iter().enumerate().any(|(index, other)| index != tunable && is_named(other))
    }

    /// Gives each tunable its expression, all at once, so that one can follow another.
    ///
    /// The error comes with the position of the entry that caused it.
    pub fn resolve(&self, entries: &[(usize, String)]) -> std::result::Result<Vec<Assignment>, (usize, Diagnostic)> {
        let expressions =
            entries.iter().enumerate().map(|(index, (_, text))| expression(text).map_err(|error| (index, error)));
        let expressions = expressions.collect::<std::result::Result<Vec<_>, _>>()?;
        let symbols = self.symbols();
        let mut lowerer = Lowerer::new(&symbols);
        for (&(tunable, _), expression) in entries.iter().zip(&expressions) {
            lowerer.replace_constant(self.list[tunable].variable, expression);
        }
        let assignments = entries.iter().enumerate().map(|(index, &(tunable, _))| {
            let value =
                lowerer.initial_number(self.list[tunable].variable).map_err(|error| (index, unplaced(error)))?;
            Ok(Assignment { tunable, value })
        });
        assignments.collect()
    }

    /// The source with these values in place of those written, and nothing else touched.
    pub fn apply(&self, assignments: &[Assignment]) -> Source {
        let edit = |assignment: &Assignment| (self.list[assignment.tunable].span.bytes(), assignment.value.to_string());
        let mut edits: Vec<(Range<usize>, String)> = assignments.iter().map(edit).collect();
        edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
        let mut text = self.source.text().to_owned();
        for (bytes, value) in edits {
            text.replace_range(bytes, &value);
        }
        self.source.with_text(text)
    }

    fn symbols(&self) -> Symbols<'_> {
        Symbols::new(self.source.text(), &self.unit).expect("the symbols were read once already")
    }
}

fn declared(symbols: &Symbols) -> Vec<Tunable> {
    let mut lowerer = Lowerer::new(symbols);
    let text = |name: &Option<pt::Identifier>| {
        name.as_ref().map_or("", |name| &symbols.text(FileId::Strategy)[name.loc.range()])
    };
    let mut list = Vec::new();
    for (id, variable) in symbols.variables.iter().enumerate() {
        if variable.scope.file == FileId::Strategy
            && variable.kind() != VariableKind::Storage
            && let Some(initializer) = &variable.def.initializer
            && let Ok(Type::Int(_) | Type::Bool) = lowerer.variable_type(id)
        {
            let (name, span) = (text(&variable.def.name).to_owned(), initializer.loc().into());
            list.push(Tunable { name, span, value: lowerer.initial_number(id).ok(), variable: id });
        }
    }
    let mut uses = rustc_hash::FxHashMap::<String, usize>::default();
    list.iter().for_each(|tunable| *uses.entry(tunable.name.clone()).or_default() += 1);
    for tunable in list.iter_mut().filter(|tunable| uses[&tunable.name] > 1) {
        if let Some(owner) = symbols.variables[tunable.variable].scope.contract {
            tunable.name = format!("{}.{}", text(&symbols.contracts[owner].def.name), tunable.name);
        }
    }
    list
}

fn expression(text: &str) -> Result<Expression> {
    // solang-parser loses the fraction of `.5`, and for a study's text there is no file to look it up in.
    let mut spelled = String::new();
    for character in text.chars() {
        if character == '.' && !spelled.ends_with(|c: char| c.is_alphanumeric() || "_)".contains(c)) {
            spelled.push('0');
        }
        spelled.push(character);
    }
    let parts = parse(&format!("uint constant _ = {spelled}\n;"), FileId::Strategy).map(|unit| unit.0);
    match parts.as_deref() {
        Ok([SourceUnitPart::VariableDefinition(def)]) => def.initializer.clone(),
        _ => None,
    }
    .ok_or_else(|| Diagnostic::of_file(format!("`{text}` is not a Solidity expression")))
}

/// A study's text is in none of the three files.
fn unplaced(error: Diagnostic) -> Diagnostic {
    Diagnostic { span: None, ..error }
}

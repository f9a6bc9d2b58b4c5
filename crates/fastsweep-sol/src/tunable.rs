//! The numbers in a strategy that a study may change, and the source text with them changed.

use std::fmt;
use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use solang_parser::pt::{self, CodeLocation, Expression, SourceUnitPart};

use crate::diagnostic::Result;
use crate::lower::Lowerer;
use crate::numbers::{Inline, Numbers, Use};
use crate::parse::parse;
use crate::symbols::{Symbols, VariableKind};
use crate::types::Type;
use crate::{Diagnostic, FileId, Role, Source, Span, ast, role};

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9A-Za-z_$]+").expect("the pattern is valid"));
/// Only ties that go round in a circle grow to this.
const MAX_SPELLED_BYTES: usize = 10_000;

/// A value that a constant can be given.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Number {
    Integer(BigInt),
    Bool(bool),
}

impl Number {
    pub fn integer(&self) -> Option<&BigInt> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Bool(_) => None,
        }
    }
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

/// An integer or `bool` constant of the user's file, an immutable that is declared with its value, or a number that
/// is written inside a function.
#[derive(Clone, Debug)]
pub struct Tunable {
    /// `NAME`, or `Contract.NAME` if several contracts declare that name. The third number in `afterSwap` is
    /// `afterSwap_3`.
    pub name: String,
    /// Where its value is written.
    pub span: Span,
    /// `None` for a number inside a function.
    variable: Option<usize>,
    uses: Vec<Use>,
}

impl Tunable {
    pub fn is_inline(&self) -> bool {
        self.variable.is_none()
    }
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
    /// Each tunable's index by the name that an expression knows it by.
    by_word: FxHashMap<String, usize>,
}

impl Tunables {
    pub fn new(source: &Source) -> std::result::Result<Self, Vec<Diagnostic>> {
        let unit = parse(source.text(), FileId::Strategy)?;
        let numbers = Numbers::find(source.text(), &unit);
        let mut list = declared(&Symbols::new(source, &unit)?, &numbers);
        let bare = |tunable: &Tunable| tunable.name.rsplit('.').next().unwrap_or_default().to_owned();
        let mut by_word: FxHashMap<_, _> = list.iter().map(bare).zip(0..).collect();
        let mut counts = FxHashMap::<&str, usize>::default();
        for Inline { function, span, used_as } in numbers.inline {
            let count = counts.entry(function).and_modify(|count| *count += 1).or_insert(1);
            let mut name = format!("{function}_{count}");
            while by_word.contains_key(&name) {
                name.push('_');
            }
            by_word.insert(name.clone(), list.len());
            list.push(Tunable { name, span, variable: None, uses: vec![used_as] });
        }
        Ok(Self { source: source.clone(), unit, list, by_word })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn list(&self) -> &[Tunable] {
        &self.list
    }

    /// A tunable's value as it is written.
    pub fn text(&self, tunable: usize) -> &str {
        &self.source.text()[self.list[tunable].span.bytes()]
    }

    /// `None` if the value as written reverts, is a fraction, or is known only when the constructor runs.
    pub fn value(&self, tunable: usize) -> Option<Number> {
        match self.list[tunable].variable {
            Some(variable) => Lowerer::new(&self.symbols()).initial_number(variable).ok(),
            None => self.evaluate(self.text(tunable), None).ok(),
        }
    }

    /// What a tunable with this value as written seems to be for.
    pub fn role(&self, tunable: usize, value: &Number) -> Role {
        let (Tunable { name, variable, uses, .. }, text) = (&self.list[tunable], self.text(tunable));
        let is_unit = |other: usize| {
            let of_other =
                |value: Number| role::of_constant(&self.list[other].name, "", &value, &self.list[other].uses);
            self.value(other).map(of_other) == Some(Role::UnitScale)
        };
        match variable {
            None => role::of_inline(text, value, uses[0]),
            Some(_) => match role::of_constant(name, text, value, uses) {
                Role::Parameter if !self.named_in(text).all(is_unit) => Role::Derived,
                role => role,
            },
        }
    }

    /// The index of the tunable with this name. Like the errors of the other methods, the error has no span.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.list.iter().position(|tunable| tunable.name == name).ok_or_else(|| {
            let names = || self.list.iter().map(|tunable| tunable.name.as_str());
            let error = Diagnostic::of_file(format!("{} has no integer or bool constant `{name}`", self.source.path()));
            let qualified = names().find(|known| known.rsplit_once('.').is_some_and(|(_, bare)| bare == name));
            match (qualified.or_else(|| crate::nearest(name, names())), names().take(12).collect::<Vec<_>>()) {
                (Some(nearest), _) => error.help(format!("did you mean `{nearest}`?")),
                (None, known) if known.is_empty() => error.help("it has no numbers to set"),
                (None, known) => error.help(format!("it has {}; `fastsweep init` lists them all", known.join(", "))),
            }
        })
    }

    /// Evaluates an expression over the constants as written. With a tunable, the result must fit its type.
    pub fn evaluate(&self, text: &str, fitting: Option<usize>) -> Result<Number> {
        let (symbols, expression) = (self.symbols(), self.expression(text, &[])?);
        let mut lowerer = Lowerer::new(&symbols);
        let ty = fitting.and_then(|tunable| Some(lowerer.variable_type(self.list[tunable].variable?))).transpose()?;
        lowerer.study_number(&expression, ty.as_ref()).map_err(unplaced)
    }

    /// Whether an expression for this tunable names another, and so must be evaluated for each candidate.
    pub fn is_tie(&self, tunable: usize, text: &str) -> bool {
        self.named_in(text).any(|other| other != tunable)
    }

    /// Gives each tunable its expression, all at once, so that one can follow another.
    ///
    /// The error comes with the position of the entry that caused it.
    pub fn resolve(&self, entries: &[(usize, String)]) -> std::result::Result<Vec<Assignment>, (usize, Diagnostic)> {
        let expressions = entries
            .iter()
            .enumerate()
            .map(|(index, (_, text))| self.expression(text, entries).map_err(|error| (index, error)));
        let expressions = expressions.collect::<std::result::Result<Vec<_>, _>>()?;
        let symbols = self.symbols();
        let mut lowerer = Lowerer::new(&symbols);
        for (&(tunable, _), expression) in entries.iter().zip(&expressions) {
            self.list[tunable].variable.into_iter().for_each(|variable| lowerer.replace_constant(variable, expression));
        }
        let assignments = entries.iter().enumerate().map(|(index, &(tunable, _))| {
            let value = match self.list[tunable].variable {
                Some(variable) => lowerer.initial_number(variable),
                None => lowerer.study_number(&expressions[index], None),
            };
            Ok(Assignment { tunable, value: value.map_err(|error| (index, unplaced(error)))? })
        });
        assignments.collect()
    }

    /// The source with these values in place of those written, and nothing else touched.
    pub fn apply(&self, assignments: &[Assignment]) -> Source {
        let mut assignments: Vec<_> = assignments.iter().collect();
        assignments.sort_by_key(|assignment| self.list[assignment.tunable].span);
        let mut text = String::new();
        let mut copied = 0;
        let mut varied = Vec::new();
        for Assignment { tunable, value } in assignments {
            let tunable = &self.list[*tunable];
            let value = value.to_string();
            let [open, close] = if tunable.is_inline() && value.starts_with('-') { ["(", ")"] } else { ["", ""] };
            text.extend([&self.source.text()[copied..tunable.span.bytes().start], open]);
            varied.push(Span::in_strategy(text.len()..text.len() + value.len()));
            text.extend([&value, close]);
            copied = tunable.span.bytes().end;
        }
        self.source.with_text(text + &self.source.text()[copied..]).with_varied(varied)
    }

    fn named_in(&self, text: &str) -> impl Iterator<Item = usize> {
        WORD.find_iter(text).filter_map(|word| self.by_word.get(word.as_str()).copied())
    }

    /// Parses a study's text. Solidity has no names for numbers inside functions, so those are written out first.
    fn expression(&self, text: &str, entries: &[(usize, String)]) -> Result<Expression> {
        let mut spelled = text.to_owned();
        while self.named_in(&spelled).any(|tunable| self.list[tunable].is_inline()) {
            if spelled.len() > MAX_SPELLED_BYTES {
                return Err(Diagnostic::of_file(format!("`{text}` is defined through itself")));
            }
            let spell = |word: &Captures| match self.by_word.get(&word[0]) {
                Some(&tunable) if self.list[tunable].is_inline() => {
                    let given = entries.iter().find(|(own, _)| *own == tunable);
                    format!("({})", given.map_or(self.text(tunable), |(_, text)| text))
                }
                _ => word[0].to_owned(),
            };
            spelled = WORD.replace_all(&spelled, spell).into_owned();
        }
        expression(&spelled)
    }

    fn symbols(&self) -> Symbols<'_> {
        Symbols::new(&self.source, &self.unit).expect("the symbols were read once already")
    }
}

fn declared(symbols: &Symbols, numbers: &Numbers) -> Vec<Tunable> {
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
            let is_used_as = |&used_as: &Use| numbers.named.contains(&(ast::name(&variable.def.name), used_as));
            let uses = [Use::Index, Use::Structure, Use::DivisorOfProduct].into_iter().filter(is_used_as).collect();
            list.push(Tunable { name, span, variable: Some(id), uses });
        }
    }
    let mut uses = FxHashMap::<String, usize>::default();
    list.iter().for_each(|tunable| *uses.entry(tunable.name.clone()).or_default() += 1);
    for tunable in list.iter_mut().filter(|tunable| uses[&tunable.name] > 1) {
        if let Some(owner) = tunable.variable.and_then(|variable| symbols.variables[variable].scope.contract) {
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

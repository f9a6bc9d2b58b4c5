//! The numbers in a strategy that a study may change, and the source text with them changed.

mod comments;
mod correction;
mod inventory;
mod kinship;
mod layout;
mod packing;
mod patterns;
mod spelling;
mod table;
mod writing;

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use solang_parser::pt::{self, Expression, SourceUnitPart};

use crate::diagnostic::Result;
use crate::ir::Int;
use crate::lower::Lowerer;
use crate::numbers::{Use, hex_parts};
use crate::parse::parse;
use crate::symbols::Symbols;
use crate::{Diagnostic, FileId, Role, Source, Span, literal, role};
pub use comments::StaleComment;
use inventory::Inventory;
use layout::Array;
pub use layout::TableLayout;
use packing::HexLiteral;
pub use packing::{ByteOrder, CellType};
use patterns::{text_pattern, wildcard_pattern};
pub use table::Table;

static WORD: LazyLock<Regex> = LazyLock::new(|| text_pattern("[0-9A-Za-z_$]+"));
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
            Self::Integer(value) => write!(f, "{}e18", decimal(value, 18)),
        }
    }
}

/// The exact digits of `value / 10^places`.
pub fn decimal(value: &BigInt, places: usize) -> String {
    let digits = format!("{:0width$}", value.abs(), width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    let sign = if value.is_negative() { "-" } else { "" };
    format!("{sign}{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// An integer or `bool` constant of the user's file, an immutable that is declared with its value, a number that is
/// written inside a function, or a cell or a knot of a [`Table`].
#[derive(Clone, Debug)]
pub struct Tunable {
    /// `NAME`, or `Contract.NAME` if several contracts declare that name. The third number in `afterSwap` is
    /// `afterSwap_3`.
    pub name: String,
    /// Where its value is written. For a packed table, that is its first literal.
    pub span: Span,
    kind: Kind,
    uses: Vec<Use>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// With its type, unless that is `bool`.
    Variable(usize, Option<Int>),
    Inline,
    Cell {
        table: usize,
        cell: usize,
    },
    Knot {
        table: usize,
        knot: usize,
    },
}

impl Tunable {
    pub fn is_constant(&self) -> bool {
        self.variable().is_some()
    }

    pub fn is_inline(&self) -> bool {
        matches!(self.kind, Kind::Inline)
    }

    pub fn is_of_table(&self) -> bool {
        matches!(self.kind, Kind::Cell { .. } | Kind::Knot { .. })
    }

    pub fn is_divisor(&self) -> bool {
        self.uses.iter().any(|used_as| matches!(used_as, Use::Divisor | Use::DivisorOfProduct))
    }

    fn variable(&self) -> Option<usize> {
        if let Kind::Variable(variable, _) = self.kind { Some(variable) } else { None }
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
    /// The values as written of the constants and the numbers inside functions, once they have been asked for.
    written: Vec<OnceLock<Option<Number>>>,
    arrays: Vec<Array>,
    hex_literals: Vec<HexLiteral>,
    tables: Vec<Table>,
}

impl Tunables {
    pub fn new(source: &Source) -> std::result::Result<Self, Vec<Diagnostic>> {
        let unit = parse(source.text(), FileId::Strategy)?;
        let Inventory { list, by_word, arrays, hex_literals } = Inventory::of(&Symbols::new(source, &unit)?, &unit);
        let written = vec![OnceLock::new(); list.len()];
        let source = source.clone();
        let mut tunables = Self { source, unit, list, by_word, written, arrays, hex_literals, tables: Vec::new() };
        tunables.declare_tables(&[]).expect("only a layout can be wrong");
        Ok(tunables)
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn list(&self) -> &[Tunable] {
        &self.list
    }

    /// The literal in which a tunable's value is written.
    pub fn text(&self, tunable: usize) -> &str {
        &self.source.text()[self.list[tunable].span.bytes()]
    }

    /// `None` if the value as written reverts, is a fraction, or is known only when the constructor runs.
    pub fn value(&self, tunable: usize) -> Option<Number> {
        let read = || match self.list[tunable].variable() {
            Some(variable) => Lowerer::new(&self.symbols()).initial_number(variable).ok(),
            None => self.evaluate(self.text(tunable), None).ok(),
        };
        match self.list[tunable].kind {
            Kind::Variable(..) | Kind::Inline => self.written[tunable].get_or_init(read).clone(),
            Kind::Cell { table, cell } => Some(Number::Integer(self.tables[table].written[cell].clone())),
            Kind::Knot { .. } => Some(Number::Integer(BigInt::ZERO)),
        }
    }

    /// The lowest and the highest value of a tunable's type, if it has an integer type of its own.
    pub fn bounds(&self, tunable: usize) -> Option<[BigInt; 2]> {
        match self.list[tunable].kind {
            Kind::Variable(_, int) => int.map(packing::bounds),
            Kind::Cell { table, .. } => self.tables[table].bounds(),
            Kind::Inline | Kind::Knot { .. } => None,
        }
    }

    /// What a tunable with this value as written seems to be for.
    pub fn role(&self, tunable: usize, value: &Number) -> Role {
        let Tunable { name, kind, uses, .. } = &self.list[tunable];
        let text = self.text(tunable);
        let is_unit = |other: usize| {
            let of_other =
                |value: Number| role::of_constant(&self.list[other].name, "", &value, &self.list[other].uses);
            self.value(other).map(of_other) == Some(Role::UnitScale)
        };
        match kind {
            Kind::Variable(..) => match role::of_constant(name, text, value, uses) {
                Role::Parameter if !self.named_in(text).all(is_unit) => Role::Derived,
                role => role,
            },
            _ => role::of_inline(text, value, uses[0]),
        }
    }

    /// The tunables whose names match a pattern, in which `*` stands for any text and `?` for one character.
    /// Only a pattern with `[` matches the cells and the knots of tables.
    pub fn matching(&self, name: &str) -> Result<Vec<usize>> {
        if !name.contains(['*', '?']) {
            return Ok(vec![self.find(name)?]);
        }
        let wildcards = wildcard_pattern(name);
        let matches = |own: &Tunable| own.is_of_table() == name.contains('[') && wildcards.is_match(&own.name);
        let found: Vec<_> = (0..self.list.len()).filter(|&tunable| matches(&self.list[tunable])).collect();
        if found.is_empty() {
            let error = Diagnostic::of_file(format!("no number of {} matches `{name}`", self.source.path()));
            return Err(self.with_advice(error, name));
        }
        Ok(found)
    }

    /// Two of these tunables that are written in the same place: a number, and a cell or a knot that it holds.
    pub fn overlap(&self, tunables: &[usize]) -> Option<[usize; 2]> {
        let numbers: rustc_hash::FxHashSet<_> = tunables.iter().filter(|&&own| !self.list[own].is_of_table()).collect();
        let overlap = |&tunable: &usize| {
            let number = self.numbers_behind(tunable).into_iter().find(|number| numbers.contains(number));
            number.map(|number| [number, tunable])
        };
        tunables.iter().find_map(overlap)
    }

    /// The index of the tunable with this name. Like the errors of the other methods, the error has no span.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.list.iter().position(|tunable| tunable.name == name).ok_or_else(|| {
            let message = format!("{} has no integer or bool constant `{name}`", self.source.path());
            self.with_advice(Diagnostic::of_file(message), name)
        })
    }

    fn with_advice(&self, error: Diagnostic, name: &str) -> Diagnostic {
        let stem = name.split(['[', '.']).next().unwrap_or_default();
        if let Some(table) = self.tables.iter().find(|table| table.name == stem) {
            let knots = if table.knot_shape.is_empty() { "no knots".into() } else { format!("knots `{stem}.knot[*]`") };
            return error
                .help(format!("`{stem}` is a table of shape {:?}, with cells `{stem}[*]` and {knots}", table.shape));
        }
        if self.hex_literals.iter().any(|literal| literal.name == stem) {
            return error.help(format!("`{stem}` holds bytes: describe its cells under `[tables.{stem}]` in a study"));
        }
        let names = || self.list.iter().map(|tunable| tunable.name.as_str());
        let qualified = names().find(|known| known.rsplit_once('.').is_some_and(|(_, bare)| bare == name));
        match (qualified.or_else(|| crate::nearest(name, names())), names().take(12).collect::<Vec<_>>()) {
            (Some(nearest), _) => error.help(format!("did you mean `{nearest}`?")),
            (None, known) if known.is_empty() => error.help("it has no numbers to set"),
            (None, known) => error.help(format!("it has {}; `fastsweep init` lists them all", known.join(", "))),
        }
    }

    /// Evaluates an expression over the constants as written. With a tunable, the result must fit its type.
    pub fn evaluate(&self, text: &str, fitting: Option<usize>) -> Result<Number> {
        let variable = fitting.and_then(|tunable| self.list[tunable].variable());
        // A table or a batch of candidates has thousands of plain numbers, which need no parser.
        let needs_no_parser = |integer: &BigInt| match fitting.filter(|_| variable.is_some()) {
            Some(constant) => {
                let fits = self.bounds(constant).is_some_and(|[lowest, highest]| (lowest..=highest).contains(integer));
                fits && !text.contains('x')
            }
            None => true,
        };
        let number = match plain_integer(text).filter(needs_no_parser) {
            Some(integer) => Number::Integer(integer),
            None => {
                let symbols = self.symbols();
                let expression = self.expression(text, &[])?;
                let mut lowerer = Lowerer::new(&symbols);
                let ty = variable.map(|variable| lowerer.variable_type(variable)).transpose()?;
                lowerer.study_number(&expression, ty.as_ref()).map_err(unplaced)?
            }
        };
        fitting.map_or(Ok(()), |tunable| self.check_table_number(tunable, &number))?;
        Ok(number)
    }

    fn check_table_number(&self, tunable: usize, number: &Number) -> Result<()> {
        let name = &self.list[tunable].name;
        match (number.integer(), self.bounds(tunable)) {
            _ if !self.list[tunable].is_of_table() => Ok(()),
            (None, _) => Err(Diagnostic::of_file(format!("`{name}` takes a whole number, not `{number}`"))),
            (Some(value), Some([lowest, highest])) if *value < lowest || *value > highest => {
                Err(Diagnostic::of_file(format!("`{name}` holds {lowest} to {highest}, and {value} does not fit")))
            }
            _ => Ok(()),
        }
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
            if let Some(variable) = self.list[tunable].variable() {
                lowerer.replace_constant(variable, expression);
            }
        }
        let assignments = entries.iter().enumerate().map(|(index, &(tunable, _))| {
            let value = match self.list[tunable].variable() {
                Some(variable) => lowerer.initial_number(variable),
                None => lowerer.study_number(&expressions[index], None),
            };
            let value = value.and_then(|value| self.check_table_number(tunable, &value).map(|()| value));
            Ok(Assignment { tunable, value: value.map_err(|error| (index, unplaced(error)))? })
        });
        assignments.collect()
    }

    /// The tunables that an expression names.
    pub fn named_in(&self, text: &str) -> impl Iterator<Item = usize> {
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

fn plain_integer(text: &str) -> Option<BigInt> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_plain =
        digits.starts_with(|c: char| c.is_ascii_digit()) && digits.chars().all(|c| c.is_ascii_alphanumeric());
    let size = is_plain.then(|| literal::number(digits).ok()).flatten().filter(|size| size.is_integer())?.to_integer();
    Some(if text.starts_with('-') { -size } else { size })
}

pub(crate) fn bytes_of_hex_string(literal: &str) -> Option<Vec<u8>> {
    let text = format!("bytes constant _ = {literal};");
    let [SourceUnitPart::VariableDefinition(def)] = &parse(&text, FileId::Strategy).ok()?.0[..] else { return None };
    Some(HexLiteral::new(String::new(), &hex_parts(def.initializer.as_ref()?)?, &text).bytes(&text))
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

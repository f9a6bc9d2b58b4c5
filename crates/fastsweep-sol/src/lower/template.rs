//! The numbers that a study varies, as parameters that a candidate's code reads when it runs.
//!
//! Candidates then share one IR and one Solidity text, in which no value is special to solc's optimizer.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use solang_parser::pt::CodeLocation;

use super::Lowerer;
use super::value::Value;
use crate::diagnostic::Result;
use crate::ir::{ARGUMENTS, CELL, Operand, Stmt, Word};
use crate::types::Type;
use crate::{FileId, Span};

/// The template's text reads its parameters from calldata, a word each, past the longest real arguments.
pub const FIRST_PARAMETER_OFFSET: usize = 4 + ARGUMENTS * CELL as usize;

/// Each read of a parameter adds a surcharge to the call's price. solc may compute a wide constant in many steps or
/// copy it from the code, so a wide parameter is read several times.
const MOST_NARROW_BITS: usize = 96;
const WIDE_READS: usize = 5;

const READER: &str = "
function readParameter__(uint256 offset) pure returns (uint256 word) {
    assembly (\"memory-safe\") { word := calldataload(offset) }
}
";

#[derive(Default)]
struct Varied {
    bytes: Range<usize>,
    is_reached: bool,
    /// Whether it must be known while compiling, as an array's length must.
    is_pinned: bool,
    parameter: Option<(Type, Word)>,
}

#[derive(Default)]
pub(super) struct Parameters {
    varied: Vec<Varied>,
    by_span: FxHashMap<Span, usize>,
    is_pinning: bool,
    reads: usize,
    /// Each use of a constant that depends on a parameter.
    constant_uses: FxHashSet<(usize, Span)>,
}

/// A change to the text.
type Edit = (Range<usize>, String);

impl Parameters {
    pub fn new(spans: &[Span]) -> Self {
        Self {
            varied: spans.iter().map(|span| Varied { bytes: span.bytes(), ..Varied::default() }).collect(),
            by_span: spans.iter().copied().zip(0..).collect(),
            ..Self::default()
        }
    }

    pub fn values(&self) -> Vec<Word> {
        self.varied.iter().map(|varied| varied.parameter.as_ref().map_or(Word::ZERO, |&(_, word)| word)).collect()
    }
}

impl Lowerer<'_> {
    /// Marks the value of the expression at `span`, if the study varies it. A number has no type until it is converted.
    pub(super) fn mark_if_varied(&mut self, value: Value, span: Span) -> Value {
        let Some(&index) = self.parameters.by_span.get(&span) else { return value };
        let Parameters { varied, is_pinning, .. } = &mut self.parameters;
        varied[index].is_reached = true;
        varied[index].is_pinned |= *is_pinning;
        match value {
            _ if *is_pinning => value,
            Value::Number { value, hex_digits, .. } => Value::Number { value, hex_digits, varied: Some(index) },
            Value::Word(Type::Bool, Operand::Const(word)) => {
                Value::Word(Type::Bool, self.parameter(index, Type::Bool, word))
            }
            other => other,
        }
    }

    /// Reads a varied value, which has this type.
    pub(super) fn parameter(&mut self, varied: usize, ty: Type, word: Word) -> Operand {
        self.parameters.varied[varied].parameter = Some((ty, word));
        self.parameters.reads += 1;
        // As much as the widest constant, which a negative one is.
        self.charge(super::gas::of_operand(Operand::Const(Word::MAX)));
        let index = self.symbols.variables.len() + varied;
        for _ in 1..if is_wide(word) { WIDE_READS } else { 1 } {
            self.emit_value(|dst| Stmt::LoadImmutable { dst, index });
        }
        self.emit_value(|dst| Stmt::LoadImmutable { dst, index })
    }

    /// Runs `work` with every number as it is written.
    pub(super) fn pinned<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.parameters.is_pinning, true);
        let result = work(self);
        self.parameters.is_pinning = outer;
        result
    }

    /// Evaluates a constant's initializer for its use at `span`.
    pub(super) fn constant_use(&mut self, id: usize, span: Span) -> Result<Value> {
        let reads = self.parameters.reads;
        let value = self.initializer(id);
        if self.parameters.reads > reads {
            self.parameters.constant_uses.insert((id, span));
        }
        value
    }

    /// The source with the parameters read from calldata.
    ///
    /// A constant cannot do that, so each that depends on a parameter gets a twin that is a function. Its declaration
    /// stays, with any value that does not tell candidates apart, for code that the market never reaches.
    pub(super) fn template_text(&self) -> String {
        let text = self.symbols.text(FileId::Strategy);
        let Parameters { varied, constant_uses, .. } = &self.parameters;
        let mut reads: Vec<Edit> = Vec::new();
        let mut placeholders: Vec<Edit> = Vec::new();
        for (index, own) in varied.iter().enumerate() {
            if own.is_pinned || (own.is_reached && own.parameter.is_none()) {
                continue;
            }
            let placeholder = if matches!(&text[own.bytes.clone()], "true" | "false") { "true" } else { "1" };
            let read =
                own.parameter.as_ref().map_or_else(|| placeholder.to_owned(), |(ty, value)| read_as(ty, *value, index));
            reads.push((own.bytes.clone(), read));
            placeholders.push((own.bytes.clone(), placeholder.to_owned()));
        }
        let end = |span: &Span| span.bytes().end..span.bytes().end;
        reads.extend(constant_uses.iter().map(|(id, span)| (end(span), format!("__{id}()"))));

        for id in constant_uses.iter().map(|&(id, _)| id).collect::<FxHashSet<_>>() {
            let variable = &self.symbols.variables[id];
            let Some(name) = &variable.def.name else { continue };
            let value = name.loc.end()..variable.def.loc.end();
            let is_inside = |(bytes, _): &Edit| value.contains(&bytes.start);
            let computed = edited(text, value.clone(), reads.extract_if(.., |edit| is_inside(edit)).collect());
            let declared = edited(text, value.clone(), placeholders.extract_if(.., |edit| is_inside(edit)).collect());
            let name = &name.name;
            let ty = self.text(variable.def.ty.loc().into());
            let visibility = if variable.scope.contract.is_some() { "internal" } else { "" };
            let twin =
                format!("function {name}__{id}() {visibility} pure returns ({ty} value__) {{ value__ {computed}; }}");
            // The last declaration takes the original's semicolon.
            reads.push((value, format!("{declared}; {twin} bool constant {name}__{id}_end = true")));
        }
        edited(text, 0..text.len(), reads) + READER
    }
}

fn is_wide(value: Word) -> bool {
    value.min(!value).bit_len() > MOST_NARROW_BITS
}

fn read_as(ty: &Type, value: Word, parameter: usize) -> String {
    // Equal texts must mean equal programs.
    let width = if is_wide(value) { " /* wide */" } else { "" };
    let word = format!("readParameter__({}{width})", FIRST_PARAMETER_OFFSET + parameter * CELL as usize);
    match ty {
        Type::Int(int) if int.signed => format!("{int}(int256({word}))"),
        Type::Int(int) => format!("{int}({word})"),
        _ => format!("({word} != 0)"),
    }
}

/// The part of `text` that is `within` a range, with edits that lie in that range.
fn edited(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let mut result = String::new();
    let mut copied = within.start;
    for (bytes, replacement) in edits {
        result.extend([&text[copied..bytes.start], &replacement]);
        copied = bytes.end;
    }
    result + &text[copied..within.end]
}

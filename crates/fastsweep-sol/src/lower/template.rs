//! The numbers that a study varies, as parameters that a candidate's code reads when it runs.
//!
//! Candidates then share one IR and one Solidity text, in which no value is special to solc's optimizer.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use solang_parser::pt::CodeLocation;

use super::Lowerer;
use super::untyped::{Assumption, Unknown};
use super::value::Value;
use crate::diagnostic::Result;
use crate::ir::{ARGUMENTS, CELL, Operand, Program, Stmt, Word};
use crate::skeleton::{Skeleton, Varied};
use crate::types::Type;
use crate::{FileId, Source, Span};

/// The template's text reads its parameters from calldata, a word each, past the longest real arguments.
pub const FIRST_PARAMETER_OFFSET: usize = 4 + ARGUMENTS * CELL as usize;

/// Each read of a parameter adds a surcharge to the call's price. solc may compute a wide constant in many steps or
/// copy it from the code, so a wide parameter is read several times.
const WIDE_READS: usize = 5;

const READER: &str = "
function readParameter__(uint256 offset) pure returns (uint256 word) {
    assembly (\"memory-safe\") { word := calldataload(offset) }
}
";

/// A template, with what it takes to use it for other candidates.
pub(crate) struct Lowered {
    /// Without its parameters' values.
    pub program: Program,
    pub text: String,
    /// For each varied value: what was assumed of it, and whether the program reads it.
    pub assumptions: Vec<Vec<Assumption>>,
    pub is_parameter: Vec<bool>,
}

/// A place whose value the study varies.
struct Place {
    bytes: Range<usize>,
    /// `None` if the skeleton has the value itself.
    unknown: Option<Unknown>,
    is_reached: bool,
    /// Whether it must be known while compiling, as an array's length must.
    is_pinned: bool,
    /// Its type, if the program reads it as a parameter.
    parameter: Option<Type>,
}

#[derive(Default)]
pub(super) struct Parameters {
    places: Vec<Place>,
    by_span: FxHashMap<Span, usize>,
    is_pinning: bool,
    reads: usize,
    /// Each use of a constant that depends on a parameter.
    constant_uses: FxHashSet<(usize, Span)>,
}

/// A change to the text.
type Edit = (Range<usize>, String);

impl Parameters {
    pub fn new(skeleton: &Skeleton, candidate: &Source) -> Self {
        let spans = skeleton.source.varied();
        let place = |(index, &value): (usize, &Varied)| {
            let spelling = &candidate.text()[candidate.varied()[index].bytes()];
            Place {
                bytes: spans[index].bytes(),
                unknown: (value != Varied::Other).then(|| Unknown::new(index, value, spelling)),
                is_reached: false,
                is_pinned: false,
                parameter: None,
            }
        };
        Self {
            places: skeleton.values.iter().enumerate().map(place).collect(),
            by_span: spans.iter().copied().zip(0..).collect(),
            ..Self::default()
        }
    }
}

impl Lowerer<'_> {
    /// The value of the placeholder at `span`, if there is one. A number has no type until it is converted.
    pub(super) fn varied_at(&mut self, span: Span) -> Option<Value> {
        let is_pinning = self.parameters.is_pinning;
        let place = &mut self.parameters.places[*self.parameters.by_span.get(&span)?];
        let unknown = place.unknown.clone()?;
        place.is_reached = true;
        place.is_pinned |= is_pinning;
        Some(match (unknown.as_number(), is_pinning) {
            (Some(number), true) => Value::Number(number.pinned()),
            (Some(number), false) => Value::Number(number),
            (None, true) => Value::Word(Type::Bool, Operand::Const(unknown.word())),
            (None, false) => Value::Word(Type::Bool, self.parameter(&unknown, Type::Bool)),
        })
    }

    /// Reads a varied value, which has this type.
    pub(super) fn parameter(&mut self, unknown: &Unknown, ty: Type) -> Operand {
        self.parameters.places[unknown.index].parameter = Some(ty);
        self.parameters.reads += 1;
        // As much as the widest constant, which a negative one is.
        self.charge(super::gas::of_operand(Operand::Const(Word::MAX)));
        let index = self.symbols.variables.len() + unknown.index;
        for _ in 1..if unknown.is_wide() { WIDE_READS } else { 1 } {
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

    pub(super) fn into_template(self, program: Program) -> Lowered {
        // The text adds assumptions of its own.
        let text = self.template_text();
        let places = &self.parameters.places;
        let assumptions = places.iter().map(|place| place.unknown.iter().flat_map(Unknown::assumptions).collect());
        let is_parameter = places.iter().map(|place| place.parameter.is_some());
        Lowered { program, text, assumptions: assumptions.collect(), is_parameter: is_parameter.collect() }
    }

    /// The source with the parameters read from calldata.
    ///
    /// A constant cannot do that, so each that depends on a parameter gets a twin that is a function. Its declaration
    /// stays, with any value that does not tell candidates apart, for code that the market never reaches.
    fn template_text(&self) -> String {
        let text = self.symbols.text(FileId::Strategy);
        let Parameters { places, constant_uses, .. } = &self.parameters;
        let mut reads: Vec<Edit> = Vec::new();
        let mut placeholders: Vec<Edit> = Vec::new();
        for (place, unknown) in places.iter().filter_map(|place| Some((place, place.unknown.as_ref()?))) {
            let placeholder = match place.is_pinned || (place.is_reached && place.parameter.is_none()) {
                true => unknown.spelling(),
                false if unknown.is_bool() => "true",
                false => "1",
            };
            let read = place.parameter.as_ref().filter(|_| !place.is_pinned).map(|ty| read_as(ty, unknown));
            reads.push((place.bytes.clone(), read.unwrap_or_else(|| placeholder.to_owned())));
            placeholders.push((place.bytes.clone(), placeholder.to_owned()));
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

fn read_as(ty: &Type, unknown: &Unknown) -> String {
    // Equal texts must mean equal programs.
    let width = if unknown.is_wide() { " /* wide */" } else { "" };
    let word = format!("readParameter__({}{width})", FIRST_PARAMETER_OFFSET + unknown.index * CELL as usize);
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

//! Solidity in, typed IR out.
//!
//! [`compile`] turns an entrant's [`Source`] into an [`ir::Program`], or refuses it with [`Diagnostic`]s. It never
//! guesses. [`check_rules`] gives the official validator's verdict on the text, and [`Tunables`] finds and replaces
//! the numbers that a study may vary.

mod ast;
mod base_files;
mod declarations;
mod diagnostic;
mod hints;
pub mod ir;
mod literal;
mod lower;
mod numbers;
mod parse;
mod quoter;
mod role;
mod rules;
mod skeleton;
mod source;
mod stand_in;
mod symbols;
mod template;
mod tunable;
mod types;
mod watch;

pub use base_files::{BASE_FILES, BaseFiles};
pub use diagnostic::{Diagnostic, nearest};
pub use hints::{SITE_CHARACTERS, length_warning, source_warnings, with_hint};
pub use lower::FIRST_PARAMETER_OFFSET;
pub use parse::MAX_SOURCE_BYTES;
pub use quoter::Quoter;
pub use role::Role;
pub use rules::check_rules;
pub use skeleton::SpanMap;
pub use source::{FileId, Position, Source, Span, official_bytes};
pub use stand_in::StandIn;
pub use template::{Template, Templates, compile_template};
pub use tunable::{
    Assignment, ByteOrder, CellType, Number, StaleComment, Table, TableLayout, Tunable, Tunables, decimal,
};
pub use watch::{Watched, compile_watching};

/// Compiles what the market can reach: the constructor, the three callbacks and all that they call.
pub fn compile(source: &Source) -> Result<ir::Program, Vec<Diagnostic>> {
    translate(source).map_err(|errors| errors.into_iter().map(|error| with_hint(source, error)).collect())
}

fn translate(source: &Source) -> Result<ir::Program, Vec<Diagnostic>> {
    let unit = parse::parse(source.text(), FileId::Strategy)?;
    let symbols = symbols::Symbols::new(source, &unit)?;
    declarations::check(&symbols).map_err(|error| vec![error])?;
    lower::lower(&symbols)
}

/// A function or a modifier, from its first word to the end of its body.
#[derive(Clone, Debug)]
pub struct FunctionSpan {
    pub name: String,
    pub span: Span,
}

/// None if the text does not parse.
pub fn functions_in(text: &str, file: FileId) -> Vec<FunctionSpan> {
    let Ok(unit) = parse::parse(text, file) else { return Vec::new() };
    let describe = |function: &solang_parser::pt::FunctionDefinition| FunctionSpan {
        name: function.name.as_ref().map_or_else(|| function.ty.to_string(), |name| text[name.loc.range()].to_owned()),
        span: function.loc.into(),
    };
    numbers::functions(&unit).into_iter().map(describe).collect()
}

/// Runs `work` on a new stack if this one is nearly full, so that no nesting within the limits overflows it.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, work)
}

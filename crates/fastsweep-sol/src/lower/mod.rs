//! From the parse tree to the IR, in one pass that checks types as it goes.
//!
//! Evaluation order is that of solc's IR pipeline. Each construct also charges an upper bound on its gas.

mod builder;
mod builtin;
mod call;
mod constant;
mod convert;
mod encode;
mod entry;
mod expression;
mod function;
mod gas;
mod hidden_work;
mod member;
mod memory;
mod newton;
mod operator;
mod place;
mod square_root;
mod statement;
mod template;
mod type_name;
mod untyped;
mod value;
mod watch;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use solang_parser::pt::Expression;

use crate::diagnostic::Result;
use crate::ir::{Class, Entry, Function, FunctionId, Label, Program, Var, add_speculated_work, count_recursive_calls};
use crate::skeleton::Skeleton;
use crate::symbols::{Scope, Symbols};
use crate::types::{Signature, Type};
use crate::watch::Watchable;
use crate::{Diagnostic, FileId, Source, Span, SpanMap, with_stack};
use builder::Builder;
use constant::Constant;
pub(crate) use operator::Operator;
pub use template::FIRST_PARAMETER_OFFSET;
pub(crate) use template::Lowered;
use template::Parameters;
pub(crate) use untyped::Assumption;
use watch::{InScope, Watches};

const MAX_ERRORS: usize = 20;
/// Bounds constants defined through constants, and structs inside structs.
const MAX_DEPTH: usize = 5_000;
/// Far more than 24 KB of bytecode can hold.
const MAX_WORK: usize = 1_000_000;

/// What an IR function is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Instance {
    Entry(Entry),
    /// A function's modifier number `layer`, or after the last of them its body.
    Function {
        id: usize,
        layer: usize,
    },
    /// Calls whichever function of this type a pointer names.
    Dispatcher(Rc<Signature>, Span),
}

struct Local<'a> {
    name: &'a str,
    var: Var,
    /// `None` if the declaration was refused, so that its uses add no errors.
    ty: Option<Type>,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy)]
struct LoopLabels {
    exit: Label,
    next: Label,
}

/// The surroundings of the code being lowered.
struct Context<'a> {
    scope: Scope,
    locals: Vec<Local<'a>>,
    unchecked: bool,
    /// Whether the current expression may assign to a variable after reading it, so that reads must copy.
    copy_reads: bool,
    loops: Vec<LoopLabels>,
    /// Where `return` goes, and what it assigns to.
    exit: Label,
    results: Vec<(Var, Type)>,
    /// In a modifier, what `_` calls: the function, its arguments and the variables that take its results.
    placeholder: Option<(FunctionId, Vec<Var>, Vec<Var>)>,
    watched: InScope<'a>,
    /// False in code that a shortcut skips, whose branches would otherwise be reported as never taken.
    shows_branches: bool,
}

impl Context<'_> {
    fn new(scope: Scope) -> Self {
        Self {
            scope,
            locals: Vec::new(),
            unchecked: false,
            copy_reads: false,
            loops: Vec::new(),
            exit: Label(0),
            results: Vec::new(),
            placeholder: None,
            watched: InScope::default(),
            shows_branches: true,
        }
    }
}

pub(crate) struct Lowerer<'a> {
    symbols: &'a Symbols<'a>,
    code: Builder,
    context: Context<'a>,
    errors: Vec<Diagnostic>,
    depth: usize,
    work: usize,

    instances: Vec<Instance>,
    instance_ids: FxHashMap<Instance, FunctionId>,
    /// The functions whose address is taken.
    pointed_at: Vec<usize>,
    data: Vec<u8>,
    data_offsets: FxHashMap<Rc<[u8]>, u64>,
    classes: FxHashMap<(Type, usize), Class>,
    signatures: FxHashMap<usize, Rc<Signature>>,
    fields: FxHashMap<usize, Rc<[Type]>>,
    constants: FxHashMap<usize, Constant>,

    /// A study's values for constants, which stand in for their initializers.
    replacements: FxHashMap<usize, &'a Expression>,
    /// Set while reading a study's value, where `2.5 * BPS` and `-BPS` mean what they say.
    in_study: bool,
    parameters: Parameters,
    watches: Watches,
}

pub(crate) fn lower(symbols: &Symbols) -> std::result::Result<Program, Vec<Diagnostic>> {
    lower_with(&mut Lowerer::new(symbols))
}

/// With the varied numbers as parameters. The symbols are those of the candidate's skeleton.
pub(crate) fn lower_template(symbols: &Symbols, skeleton: &Skeleton, candidate: &Source) -> Option<Lowered> {
    let mut lowerer = Lowerer { parameters: Parameters::new(skeleton, candidate), ..Lowerer::new(symbols) };
    let program = lower_with(&mut lowerer).ok()?;
    Some(lowerer.into_template(program))
}

/// With the `chosen` values reported under their indices. It also returns all that could be chosen.
pub(crate) fn lower_watching(
    symbols: &Symbols,
    chosen: FxHashMap<String, usize>,
) -> std::result::Result<(Program, Vec<Watchable>), Vec<Diagnostic>> {
    let mut lowerer = Lowerer { watches: Watches { chosen: Some(chosen), found: Vec::new() }, ..Lowerer::new(symbols) };
    let program = lower_with(&mut lowerer)?;
    Ok((program, lowerer.watches.found))
}

fn lower_with(lowerer: &mut Lowerer) -> std::result::Result<Program, Vec<Diagnostic>> {
    lowerer.refuse_other_storage();
    for entry in [Entry::Constructor, Entry::GetName, Entry::AfterInitialize, Entry::AfterSwap] {
        lowerer.instantiate(Instance::Entry(entry));
    }
    let mut functions = Vec::new();
    let mut dispatchers = Vec::new();
    while let Some(instance) = lowerer.instances.get(functions.len()).cloned() {
        // A dispatcher waits until every function whose address is taken is known.
        if matches!(instance, Instance::Dispatcher(..)) {
            dispatchers.push((functions.len(), instance));
            functions.push(Function::default());
        } else {
            functions.push(lowerer.function(instance));
        }
    }
    for (index, instance) in dispatchers {
        functions[index] = lowerer.function(instance);
    }
    if !lowerer.errors.is_empty() {
        lowerer.errors.sort_by_key(|error| error.span);
        return Err(std::mem::take(&mut lowerer.errors));
    }
    let mut program = Program {
        functions: functions.into(),
        data: std::mem::take(&mut lowerer.data),
        classes: lowerer.classes.len() as u32,
        immutables: lowerer.symbols.variables.len(),
        watches: lowerer.watches.chosen.as_ref().map_or(0, FxHashMap::len),
        parameters: Vec::new(),
        spans: SpanMap::default(),
    };
    add_speculated_work(&mut program);
    count_recursive_calls(&mut program);
    Ok(program)
}

impl<'a> Lowerer<'a> {
    pub fn new(symbols: &'a Symbols<'a>) -> Self {
        Self {
            symbols,
            code: Builder::default(),
            context: Context::new(Scope { file: FileId::Strategy, contract: Some(symbols.strategy) }),
            errors: Vec::new(),
            depth: 0,
            work: 0,
            instances: Vec::new(),
            instance_ids: FxHashMap::default(),
            pointed_at: Vec::new(),
            data: Vec::new(),
            data_offsets: FxHashMap::default(),
            classes: FxHashMap::default(),
            signatures: FxHashMap::default(),
            fields: FxHashMap::default(),
            constants: FxHashMap::default(),
            replacements: FxHashMap::default(),
            in_study: false,
            parameters: Parameters::default(),
            watches: Watches::default(),
        }
    }

    fn instantiate(&mut self, instance: Instance) -> FunctionId {
        *self.instance_ids.entry(instance).or_insert_with_key(|instance| {
            self.instances.push(instance.clone());
            FunctionId(self.instances.len() as u32 - 1)
        })
    }

    /// Notes an error and goes on, so that one run shows several.
    fn recover(&mut self, result: Result<()>) {
        if let Err(error) = result
            && !error.message.is_empty()
            && self.errors.len() < MAX_ERRORS
            && !self
                .errors
                .iter()
                .any(|seen| seen.message == error.message && (seen.span == error.span || self.work > MAX_WORK))
        {
            self.errors.push(error);
        }
    }

    /// The error for a use of something whose declaration has an error already.
    fn already_reported() -> Diagnostic {
        Diagnostic::of_file("")
    }

    /// Runs one level of a recursion that the source drives, within the limits of depth and work.
    fn descend<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.work += 1;
        if self.depth >= MAX_DEPTH {
            return Err(Diagnostic::at(span, format!("definitions are nested more than {MAX_DEPTH} deep here")));
        }
        if self.work > MAX_WORK {
            return Err(Diagnostic::at(span, format!("the file expands to more than {MAX_WORK} operations")));
        }
        self.depth += 1;
        let result = with_stack(|| work(self));
        self.depth -= 1;
        result
    }

    /// Runs `work` as code that stands at `scope`, outside any function.
    fn at_scope<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, Context::new(scope));
        let result = work(self);
        self.context = outer;
        result
    }

    fn text(&self, span: Span) -> &'a str {
        self.symbols.text(span.file).get(span.bytes()).unwrap_or_default()
    }
}

//! The narrow tier: `afterSwap` as one Cranelift function, with every call inlined.
//!
//! One pass over the IR folds constants, tracks each value's range and emits only the limbs that the range needs.
//! Where the profile suggests a narrower range or a branch that is never taken, a guard enforces it. A failed guard,
//! a revert and a fee above the cap all abandon the call.

mod arithmetic;
mod boundary;
mod code;
mod control;
mod distance;
mod divide;
mod heap;
mod helpers;
mod hoist;
mod limbs;
mod long_division;
mod merge;
mod meter;
mod numbers;
mod range;
mod ratio;
mod runtime;
mod shift;
mod slots;
mod statement;
mod sweep;
mod tables;
mod weight;

use std::any::Any;
use std::sync::Arc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, Function, Inst, InstBuilder, Signature, StackSlot, UserFuncName, Value};
use fastsweep_sol::ir::{Class, Program, SLOTS, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::gas::{Pricer, Usage};
use crate::memory::HEAP_BYTES;
use crate::profile::Context;
use crate::{Options, Profile};
pub(crate) use code::{Code, Exit, State};
use limbs::{Emitter, Limb, ONES, ZERO};
use merge::Path;
use range::Width;

/// Past this many instructions, compiling would take longer than it could save.
const MAX_INSTRUCTIONS: usize = 400_000;

/// The path being compiled goes no further: it has jumped away, or it abandons the call.
struct Dead;

/// The function being inlined.
struct Frame<'a> {
    context: &'a Context,
    stack_words: u32,
    blocks: Vec<control::OpenBlock>,
}

struct Compiler<'a> {
    program: &'a Program,
    data: Arc<[u8]>,
    immutables: &'a [Word],
    profile: &'a Profile,
    /// Whether every branch that the profile has not seen must abandon the call.
    finds_branches: bool,
    slot_widths: [Option<Width>; SLOTS],
    weights: FxHashMap<(usize, usize), weight::Weight>,

    emit: Emitter,
    /// The function's three parameters.
    state: Value,
    board: Value,
    memory: Value,
    abandon: Block,
    /// Whether the current block still lacks its last instruction.
    is_open: bool,

    numbers: numbers::Numbers,
    frame: Frame<'a>,
    path: Path,
    /// Not zero if a guard since the last check has failed.
    trouble: Limb,
    /// All ones, or zero in an arm that runs although its condition is false.
    enabled: Limb,
    loop_depth: u32,
    /// The share of calls that get here.
    likelihood: f64,

    pricer: Option<&'a Pricer>,
    /// The address of the first price.
    prices: Value,
    /// The contexts being inlined.
    chain: Vec<&'a Context>,
    original_slots: [Option<numbers::Num>; SLOTS],
    /// The slots whose original values are read from the state.
    saved_slots: u32,
    stored_slots: u32,
    tables: tables::Tables,
    fixed_heap: u64,
    uses_heap_top: bool,
    /// A bound on what the meter can gain between two checks.
    total_charges: Usage,
    operand_space: Option<StackSlot>,
    pure_calls: FxHashSet<Inst>,
    likely_calls: Vec<Inst>,
    kept: Vec<Box<dyn Any + Send + Sync>>,
}

/// `None` if the strategy is too large, or this machine cannot run compiled code.
pub(crate) fn compile(
    program: &Program,
    immutables: &[Word],
    profile: &Profile,
    options: Options,
    pricer: Option<&Pricer>,
) -> Option<Code> {
    let mut escaped = Vec::new();
    loop {
        let known = escaped.len();
        let code = compile_without_tables_for(&mut escaped, program, immutables, profile, options, pricer);
        if escaped.len() == known {
            return code;
        }
    }
}

/// Adds to `escaped` and gives up, if it finds more such classes.
fn compile_without_tables_for(
    escaped: &mut Vec<Class>,
    program: &Program,
    immutables: &[Word],
    profile: &Profile,
    options: Options,
    pricer: Option<&Pricer>,
) -> Option<Code> {
    let isa = code::ISA.as_ref()?;
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params.resize(3, AbiParam::new(I64));
    signature.returns.push(AbiParam::new(I64));
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let [entry, start, abandon] = [(); 3].map(|()| function.dfg.make_block());
    [entry, start, abandon].into_iter().for_each(|block| function.layout.append_block(block));
    function.layout.set_cold(abandon);
    let [state, board, memory] = [(); 3].map(|()| function.dfg.append_block_param(entry, I64));

    let root = &profile.contexts[0];
    let mut compiler = Compiler {
        program,
        data: program.data[..].into(),
        immutables,
        profile,
        finds_branches: options.finds_branches,
        slot_widths: slots::slot_widths(profile),
        weights: FxHashMap::default(),
        emit: Emitter { function, block: start },
        state,
        board,
        memory,
        abandon,
        is_open: true,
        numbers: numbers::Numbers::default(),
        frame: Frame { context: root, stack_words: 0, blocks: Vec::new() },
        path: Path::new(),
        trouble: ZERO,
        enabled: ONES,
        loop_depth: 0,
        likelihood: 1.0,
        pricer,
        prices: state,
        chain: Vec::new(),
        original_slots: [None; SLOTS],
        saved_slots: 0,
        stored_slots: 0,
        tables: tables::Tables::new(program, escaped),
        fixed_heap: 0,
        uses_heap_top: false,
        total_charges: Usage::default(),
        operand_space: None,
        pure_calls: FxHashSet::default(),
        likely_calls: Vec::new(),
        kept: Vec::new(),
    };
    let loaded = compiler.load_slots();
    compiler.original_slots = loaded;
    compiler.begin_pricing();
    let results = compiler.inline(root, &[]).ok().filter(|_| !compiler.is_too_large());
    escaped.extend(&compiler.tables.escaped);
    let results = results.filter(|_| compiler.tables.escaped.is_empty())?;
    compiler.finish([results[0], results[1]], options.estimate_above);
    compiler.frame_body(entry, start, &loaded);

    let Compiler { emit: Emitter { mut function, .. }, slot_widths, kept, pure_calls, likely_calls, .. } = compiler;
    sweep::sweep(&mut function, &pure_calls);
    hoist::hoist(&mut function, entry, board, &pure_calls, &likely_calls);
    let edges = if pricer.is_some() { profile.edges as usize } else { 0 };
    Code::new(isa, function, slot_widths, edges, kept, options.keep_listing)
}

impl Compiler<'_> {
    fn is_too_large(&self) -> bool {
        // Beyond eight times its limit, a count could carry into the next before it is checked.
        let Usage { compute, cells, .. } = self.total_charges;
        self.emit.function.dfg.num_insts() > MAX_INSTRUCTIONS
            || compute > 8 * Usage::MAX_COMPUTE
            || cells > 8 * Usage::MAX_CELLS
    }

    /// Checks the last guards, then quotes and returns.
    fn finish(&mut self, fees: [numbers::Num; 2], estimate_above: u64) {
        let fees = fees.map(|fee| self.capped_fee(fee));
        let bound = self.final_bound(estimate_above);
        self.settle();
        self.quote(fees);
        self.exit(bound.unwrap_or(Limb::Known(code::LIGHT)));
    }

    /// Fills in the first and the last block, which depend on what the body turned out to use.
    fn frame_body(&mut self, entry: Block, start: Block, loaded: &[Option<numbers::Num>; SLOTS]) {
        // No guard has passed in the block that abandons the call.
        self.numbers.forget_since(0);
        self.emit.block = self.abandon;
        self.restore_slots(loaded);
        self.exit(Limb::Known(code::ABANDONED));
        self.emit.block = entry;
        self.save_original_slots();
        if self.uses_heap_top {
            self.emit.store(self.heap_top(), &[Limb::Known(HEAP_BYTES)]);
        }
        self.emit.jump(start, &[]);
    }

    fn exit(&mut self, status: Limb) {
        let status = self.emit.value(status);
        self.emit.cursor().ins().return_(&[status]);
    }
}

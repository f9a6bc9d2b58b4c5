//! From the IR and a profile to the [SSA form](crate::ssa).
//!
//! One walk over the IR inlines calls, folds constants and tracks each value's range. Where the profile suggests a
//! narrower range, or a branch that is never taken, a guard enforces it. A call that fails a guard is abandoned, and the
//! interpreter runs it. So a profile can make a strategy slow, but never wrong.
//!
//! The [`Builder`] knows exact integers and what holds on the current path. The [`Specialiser`] knows Solidity.

mod bits;
mod boundary;
mod builder;
mod calls;
mod constants;
mod control;
mod facts;
mod integers;
mod ladders;
mod loops;
mod masks;
mod memory;
mod meter;
mod operations;
mod path;
mod slots;
mod statements;
mod summary;
mod tables;
mod tabulated;
mod target;

use fastsweep_sol::ir::{ARGUMENTS, Program, Var, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Profile;
use crate::ssa::{End, Function, Op, Range, RegionId, Ssa, Value};
use builder::Builder;
use constants::{Constants, Sort};
use memory::Memory;
use path::Path;
pub(crate) use target::Target;

/// Past this many values, compiling would take longer than it could save.
const MOST_VALUES: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Immutable {
    Fixed(Word),
    /// The index of a parameter.
    Varied(usize),
}

/// What to specialise, and for what.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub program: &'a Program,
    pub immutables: &'a [Immutable],
    /// The range of each number that differs among the candidates.
    pub parameters: &'a [Range],
    pub target: Target,
    /// If calls are priced, the cells of memory that the bytecode uses besides those that it allocates.
    pub spare_cells: Option<u64>,
    /// Unpriced code skips the counting of gas if it can prove that no call's bound exceeds this.
    pub light_gas: u64,
    /// Whether every branch that the profile has not seen must abandon the call.
    pub finds_branches: bool,
}

/// The IR function being inlined.
struct Frame {
    context: u32,
    /// The depth of the EVM's stack.
    stack_words: Value,
    /// In `afterSwap` itself, the variable of its bid, if fees above the cap have been seen.
    first_fee: Option<Var>,
    blocks: Vec<control::OpenBlock>,
}

/// The SSA function being built.
struct Scope {
    /// The contexts being inlined, outermost first.
    inlined: Vec<u32>,
    /// Statements that go before all others.
    prologue: RegionId,
    inputs: [Option<Value>; ARGUMENTS],
}

impl Scope {
    fn new(builder: &mut Builder) -> Self {
        Self { inlined: Vec::new(), prologue: builder.ssa.add_region(), inputs: [None; ARGUMENTS] }
    }
}

struct Specialiser<'a> {
    request: Request<'a>,
    /// It gains contexts when tables are worked out.
    profile: &'a mut Profile,
    survey: &'a Survey,
    summaries: FxHashMap<(usize, u32), summary::Summary>,

    builder: Builder,
    scope: Scope,
    frame: Frame,
    path: Path,
    memory: Memory,
    constants: Constants,
    /// A bit for each slot that the code may store to.
    written_slots: u32,
    /// Each recursive context's place among the functions.
    recursive_functions: FxHashMap<u32, usize>,
}

/// What each function's text shows, whatever the profile.
struct Survey {
    is_pure: Vec<bool>,
    is_ladder: Vec<bool>,
    bits_read: Vec<Vec<u32>>,
}

/// What an earlier attempt assumed of memory and then found to be false.
#[derive(Clone, Default, PartialEq, Eq)]
struct Corrections {
    keeping_loops: FxHashSet<usize>,
    excluded_constants: FxHashSet<Sort>,
}

/// `None` if the strategy is too large.
pub(crate) fn specialise(request: Request, profile: &mut Profile) -> Option<Ssa> {
    let bits_read = |function| masks::bits_read(function, request.spare_cells.is_some());
    let survey = Survey {
        is_pure: summary::pure_functions(request.program),
        is_ladder: request.program.functions.iter().map(ladders::is_ladder).collect(),
        bits_read: request.program.functions.iter().map(bits_read).collect(),
    };
    let mut corrections = Corrections::default();
    loop {
        let mut specialiser = Specialiser::new(request, profile, &survey, corrections.clone());
        specialiser.after_swap();
        if specialiser.is_too_large() {
            return None;
        }
        let excluded_constants = specialiser.constants.exclusions();
        let needed = Corrections { keeping_loops: specialiser.memory.keeping_loops, excluded_constants };
        if needed == corrections {
            return Some(specialiser.builder.ssa);
        }
        corrections = needed;
    }
}

impl<'a> Specialiser<'a> {
    fn new(request: Request<'a>, profile: &'a mut Profile, survey: &'a Survey, corrections: Corrections) -> Self {
        let mut builder = Builder::new(request.target);
        builder.ssa.slot_widths = slots::slot_widths(profile, request.target);
        builder.ssa.data = request.program.data[..].into();
        builder.ssa.least_input_bits = profile.least_input_bits;
        Self {
            request,
            profile,
            survey,
            summaries: FxHashMap::default(),
            scope: Scope::new(&mut builder),
            frame: Frame { context: 0, stack_words: builder.constant(0), first_fee: None, blocks: Vec::new() },
            builder,
            path: Path::default(),
            memory: Memory::new(corrections.keeping_loops),
            constants: Constants::new(request.program, corrections.excluded_constants),
            written_slots: 0,
            recursive_functions: FxHashMap::default(),
        }
    }

    fn is_too_large(&self) -> bool {
        self.builder.ssa.values.len() > MOST_VALUES
    }

    fn after_swap(&mut self) {
        let (body, label) = (self.builder.ssa.add_region(), self.builder.ssa.add_label());
        self.builder.ssa.functions.push(Function { params: Vec::new(), body, label });
        self.builder.region = body;
        let mark = self.builder.mark();

        self.open_slots();
        self.take_entry_edge();
        if self.profile.exceeds_cap {
            (0..2).for_each(|side| self.assign_failure(side));
        }
        match self.inline(0, &[]).and_then(|fees| self.finish([fees[0], fees[1]])) {
            Ok(results) => {
                let ranges: Vec<_> = results.iter().map(|&result| self.builder.ssa.range(result).clone()).collect();
                let values = ranges.into_iter().map(|range| self.builder.new_value(Op::Argument, &[], range));
                self.builder.ssa[label] = values.collect();
                self.builder.ssa[body].end = End::Jump(label, results);
            }
            Err(departure) => _ = self.close_region(Err(departure), mark),
        }
        self.prepend_prologue(body);
    }
}

//! The scalar back end: one call at a time, on 64-bit limbs.
//!
//! Each value gets only the limbs that its range needs. Branches with cheap arms become selects.

mod arithmetic;
mod boundary;
mod control;
mod divide;
mod flatten;
mod helpers;
mod limbs;
mod long_division;
mod memory;
mod numbers;
mod ratio;
mod runtime;
mod shift;

use std::any::Any;

use cranelift_codegen::ir::{Block, FuncRef, StackSlot, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_module::Module;
use fastsweep_market::{Board, Fees, LANES};
use fastsweep_sol::Span;
use fastsweep_sol::ir::Word;
use rustc_hash::FxHashMap;

use crate::Slots;
use crate::code::Ending;
use crate::machine_code::{Assembly, MachineCode};
use crate::memory::MEMORY_BYTES;
use crate::specialise::Target;
use crate::ssa::{self, Ssa, result};
use limbs::{Emitter, LIMB_BITS, Limb};
use numbers::{InLimbs, Num};

pub(crate) const TARGET: Target = Target {
    first_part_bits: LIMB_BITS,
    later_part_bits: LIMB_BITS,
    sign_takes_a_bit: true,
    least_room: 0,
    narrows_products: true,
};

/// A function returns zero if it gets to its end, and the number of its failure if it reverts. If it is abandoned it
/// returns this, plus the number of the guard where those are told apart.
const ABANDONED: u64 = 1 << 32;

/// What compiled code reads and writes besides the board and the memory.
#[repr(C)]
pub(crate) struct State {
    results: [u64; result::SLOTS],
    /// The addresses of the charges' amounts and of the parameters.
    amounts: usize,
    parameters: usize,
    /// The two sums of the charges, while a recursive call has them.
    sums: [u64; 2],
    heap_top: u64,
    pub slots: Slots,
}

impl State {
    pub fn new(slots: Slots) -> Self {
        Self { results: [0; result::SLOTS], amounts: 0, parameters: 0, sums: [0; 2], heap_top: 0, slots }
    }
}

pub(crate) struct Code {
    pub machine: MachineCode,
    charges: usize,
    parameters: usize,
    output: Output,
}

/// What the lowering of all functions adds to.
#[derive(Default)]
struct Output {
    /// Tables and operands whose addresses are in the code.
    kept: Vec<Box<dyn Any + Send + Sync>>,
    /// The address of each table, and the range of its entries.
    tables: FxHashMap<ssa::TableId, (Limb, ssa::Range)>,
    /// The place of each guard, if those are told apart.
    guards: Option<Vec<Option<Span>>>,
}

/// One function on its way from the SSA form to Cranelift's.
struct Lowering<'a> {
    ssa: &'a Ssa,
    output: &'a mut Output,
    callees: Vec<FuncRef>,
    emit: Emitter<'a>,
    /// The three parameters that every function has.
    state: Value,
    board: Value,
    memory: Value,
    /// Returns its argument.
    exit: Block,
    abandon: Block,
    sums: [Variable; 2],
    operand_space: Option<StackSlot>,

    numbers: Vec<numbers::Number>,
    values: FxHashMap<ssa::Value, Num>,
    labels: FxHashMap<ssa::Label, Block>,
    span: Option<Span>,
    /// Not zero if a guard since the last check has failed.
    trouble: Limb,
    /// All ones, or zero in an arm that runs although its condition is false.
    enabled: Limb,
}

/// What a build of scalar code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Running,
    Listing,
    /// Finding the guard at which a call is abandoned.
    Locating,
}

impl Code {
    /// `None` if this machine cannot run compiled code.
    pub fn compile(ssa: &Ssa, parameters: usize, purpose: Purpose) -> Option<Self> {
        let mut assembly = Assembly::new(purpose == Purpose::Listing)?;
        let limbs = |values: &[ssa::Value]| values.iter().map(|&value| ssa.range(value).limb_count()).sum::<usize>();
        let declare = |(index, function): (usize, &ssa::Function)| {
            let results = if index == 0 { 0 } else { limbs(&ssa[function.label]) };
            assembly.declare(3 + limbs(&function.params), 1 + results)
        };
        let functions = ssa.functions.iter().enumerate().map(declare).collect::<Option<Vec<_>>>()?;

        let mut output = Output { guards: (purpose == Purpose::Locating).then(Vec::new), ..Output::default() };
        let mut context = FunctionBuilderContext::new();
        for (index, mut function) in functions.into_iter().enumerate() {
            let ids = assembly.functions.clone();
            let callees = ids.iter().map(|&id| assembly.module.declare_func_in_func(id, &mut function)).collect();
            let builder = FunctionBuilder::new(&mut function, &mut context);
            Lowering::new(ssa, &mut output, callees, builder).function(index, assembly.module.target_config());
            assembly.define(index, function)?;
        }
        Some(Self { machine: assembly.finish()?, charges: ssa.charges.len(), parameters, output })
    }

    /// Answers the trade in one lane of the board. The slots change only if the call returns.
    #[inline(always)]
    pub fn run(&self, state: &mut State, call: Call, memory: &mut [u8]) -> Ending {
        match self.status(state, call, memory) {
            0 => {
                let [failure, bid, ask, gas] = state.results;
                Ending::returned(failure, Fees { bid, ask }, gas)
            }
            ABANDONED.. => Ending::Abandoned,
            failure => Ending::Reverted(failure as u32),
        }
    }

    /// Where a call is abandoned, if it is and this code was built for [`Purpose::Locating`]. The guards on the
    /// call's gas have no place.
    pub fn locate(&self, state: &mut State, call: Call, memory: &mut [u8]) -> Option<Option<Span>> {
        let guard = self.status(state, call, memory).checked_sub(ABANDONED)?;
        self.output.guards.as_ref()?.get(guard as usize).copied()
    }

    #[inline(always)]
    fn status(&self, state: &mut State, call: Call, memory: &mut [u8]) -> u64 {
        let Call { board, lane, amounts, parameters } = call;
        assert!(lane < LANES && memory.len() == MEMORY_BYTES);
        assert!(amounts.len() == self.charges && parameters.len() == self.parameters);
        state.amounts = amounts.as_ptr().expose_provenance();
        state.parameters = parameters.as_ptr().expose_provenance();
        self.machine.run(state, std::ptr::from_ref(board).cast::<f64>().wrapping_add(lane), memory)
    }
}

/// What a call reads besides its slots.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub board: &'a Board,
    pub lane: usize,
    /// What each of the SSA form's charges adds to the two sums.
    pub amounts: &'a [[u64; 2]],
    pub parameters: &'a [Word],
}

//! The scalar back end: one call at a time, on 64-bit limbs.
//!
//! Each value gets only the limbs that its range needs. Branches with cheap arms become selects.

mod arithmetic;
mod boundary;
mod control;
mod divide;
mod estimate;
mod flatten;
mod fraction;
mod helpers;
mod limbs;
mod long_division;
mod loops;
mod memo;
mod memory;
mod numbers;
mod ratio;
mod runs;
mod runtime;
mod shift;
mod small_divisor;
mod tables;
mod unused;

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
    signs_cost_time: true,
    least_room: 0,
    narrows_products: true,
};

/// A function's status if it gets to its end. `afterSwap` has then put its fees on the board. One that reverts has the
/// number of its failure.
pub(crate) const QUOTED: u64 = 0;
/// That of an `afterSwap` that gets to its end with a fee above the cap.
const OVER_CAP: u64 = ABANDONED - 1;
/// That of an abandoned call, plus the number of the guard where those are told apart.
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
    /// The highest bound on the gas of a call that has quoted.
    pub peak_gas: u64,
    pub slots: Slots,
}

impl State {
    pub fn new(slots: Slots) -> Self {
        Self { results: [0; result::SLOTS], amounts: 0, parameters: 0, sums: [0; 2], heap_top: 0, peak_gas: 0, slots }
    }

    /// Of the latest call, which had this status.
    pub fn ending(&self, status: u64) -> Ending {
        let [failure, bid, ask, gas] = self.results;
        match status {
            QUOTED | OVER_CAP => Ending::returned(failure, Fees { bid, ask }, gas),
            ABANDONED.. => Ending::Abandoned,
            failure => Ending::Reverted(failure as u32),
        }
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
    tables: tables::Tables,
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
    /// The addresses that the state holds.
    amounts: Limb,
    parameters: Limb,
    /// Returns its argument.
    exit: Block,
    abandon: Block,
    sums: [Variable; 2],
    operand_space: Option<StackSlot>,

    numbers: Vec<numbers::Number>,
    values: FxHashMap<ssa::Value, Num>,
    labels: FxHashMap<ssa::Label, Block>,
    /// For each loop, the positions of the values that it also carries as a magnitude and a sign.
    terms: FxHashMap<ssa::Label, Vec<usize>>,
    open_loops: u32,
    fractions: fraction::Fractions,
    span: Option<Span>,
    /// In an arm that runs whatever its condition: not zero if one of its guards has failed.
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
            unused::remove(&mut function);
            assembly.define(index, function)?;
        }
        Some(Self { machine: assembly.finish()?, charges: ssa.charges.len(), parameters, output })
    }

    /// `amounts` are [those of the code](crate::code::Code::amounts).
    #[inline(always)]
    pub fn caller<'a>(&'a self, amounts: &'a [[u64; 2]], memory: &'a mut [u8]) -> Caller<'a> {
        assert!(amounts.len() == self.charges + 1 && memory.len() == MEMORY_BYTES);
        Caller { code: self, amounts, memory }
    }

    /// Where a call with this status was abandoned, if it was and this code was built for [`Purpose::Locating`]. The
    /// guards on the call's gas have no place.
    pub fn locate(&self, status: u64) -> Option<Option<Span>> {
        self.output.guards.as_ref()?.get(status.checked_sub(ABANDONED)? as usize).copied()
    }
}

/// The code, with what all its calls share.
pub(crate) struct Caller<'a> {
    code: &'a Code,
    amounts: &'a [[u64; 2]],
    memory: &'a mut [u8],
}

impl Caller<'_> {
    /// Answers the trade in one lane of the board, and returns the status. The slots change only if the call returns.
    #[inline(always)]
    pub fn call(&mut self, state: &mut State, parameters: &[Word], board: &mut Board, lane: usize) -> u64 {
        assert!(parameters.len() == self.code.parameters);
        state.amounts = self.amounts.as_ptr().expose_provenance();
        state.parameters = parameters.as_ptr().expose_provenance();
        self.code.machine.run(state, std::ptr::from_mut(board).cast::<f64>().wrapping_add(lane % LANES), self.memory)
    }
}

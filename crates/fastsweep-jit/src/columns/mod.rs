//! The column back end: up to 128 calls at once, as exact integer arithmetic on vectors of doubles.
//!
//! [`Lowering`] turns the SSA form into a [`Plan`] of kernel runs. That is [optimised](optimise), its registers are
//! [allocated](allocate), and Cranelift [emits](emit) the calls. A [`Batch`] then runs it for a group of simulations.

mod allocate;
mod arithmetic;
mod batch;
mod bits;
mod boundary;
mod control;
mod division;
mod emit;
mod layout;
mod memo;
mod memory;
mod numbers;
mod optimise;
mod packing;
mod plan;
mod print;
mod terms;

use fastsweep_kernels::{Index, LIMB_BITS, Step};
use fastsweep_market::SimdLevel;
use fastsweep_sol::Source;
use rustc_hash::FxHashMap;

use crate::machine_code::MachineCode;
use crate::specialise::Target;
use crate::ssa::{Label, Range, Ssa, TableId, Value};
use allocate::Allocation;
pub(crate) use batch::Batch;
use boundary::{Given, Results, Running};
use layout::Layout;
use numbers::{LIMB_CAPACITY, Number};
use plan::{CALLED, NONE, Plan, Register};

/// One bit of the first limb's capacity is left for what the limbs below a top one may add to it.
pub(crate) const TARGET: Target = Target {
    first_part_bits: LIMB_CAPACITY as u32 - 1,
    later_part_bits: LIMB_BITS,
    sign_takes_a_bit: false,
    signs_cost_time: false,
    least_room: 2,
    narrows_products: false,
};

/// The strategy recurses, writes bytes, or uses memory whose addresses are not known. Scalar code runs it.
#[derive(Debug)]
pub(crate) struct Unsupported;

/// How a value of the SSA form is held.
#[derive(Clone)]
enum Held {
    Number(Number),
    /// A mask of the lanes in which it is one.
    Truth(Register),
}

struct Lowering<'a> {
    ssa: &'a Ssa,
    plan: Plan,
    given: Given,
    running: Running,
    memory: memory::Memory,
    tables: FxHashMap<TableId, Vec<memory::TableLimb>>,
    values: FxHashMap<Value, Held>,
    joins: FxHashMap<Label, control::Join>,
    /// The lanes that are at this point of the call.
    active: Register,
    /// The share of the lanes that the profile expects to be active.
    occupancy: f64,
    loop_depth: u32,
    /// A bound on the counts that any lane has added since they were last checked.
    unchecked_counts: Register,
}

pub(crate) struct Code {
    pub machine: MachineCode,
    /// The machine code has their addresses.
    steps: Vec<Step>,
    layout: Layout,
    level: SimdLevel,
}

/// The optimised plan, with the registers at its two ends.
fn lower(ssa: &Ssa, parameters: &[Range]) -> Result<(Plan, Given, Results), Unsupported> {
    let [function] = &ssa.functions[..] else { return Err(Unsupported) };
    let mut plan = Plan::new();
    let mut lowering = Lowering {
        ssa,
        memory: memory::Memory::lay_out(ssa, &mut plan)?,
        given: Given::new(ssa, parameters, &mut plan),
        running: Running::new(&mut plan),
        unchecked_counts: plan.variable_mask(NONE),
        plan,
        tables: FxHashMap::default(),
        values: FxHashMap::default(),
        joins: FxHashMap::default(),
        active: CALLED,
        occupancy: 1.0,
        loop_depth: 0,
    };
    let values = lowering.region(function.body, function.label)?;
    let results = lowering.results(values.unwrap_or_default());
    let Lowering { mut plan, given, .. } = lowering;
    optimise::optimise(&mut plan, &results.registers());
    Ok((plan, given, results))
}

impl Code {
    /// Whether a call takes so long that it pays to hold the markets up until nearly every lane has one.
    pub fn is_heavy(&self) -> bool {
        const LEAST_STEPS: usize = 400;
        self.steps.len() >= LEAST_STEPS
    }

    pub fn compile(ssa: &Ssa, parameters: &[Range], level: SimdLevel) -> Result<Self, Unsupported> {
        let (plan, given, results) = lower(ssa, parameters)?;
        let allocation = Allocation::new(&plan, &results.registers());
        Index::try_from(allocation.columns.max(allocation.masks)).map_err(|_| Unsupported)?;
        let (machine, steps) = emit::emit(&plan, &allocation, level).ok_or(Unsupported)?;
        Ok(Self { machine, steps, layout: Layout::new(&plan, &given, &results, &allocation), level })
    }
}

/// The plan as text, under the source lines that it comes from.
pub(crate) fn listing(ssa: &Ssa, parameters: &[Range], source: &Source) -> Result<String, Unsupported> {
    Ok(lower(ssa, parameters)?.0.listing(source))
}

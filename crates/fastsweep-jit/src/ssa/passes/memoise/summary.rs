//! What a statement reads, does and costs.

use fastsweep_sol::ir::CELL;
use fastsweep_sol::with_stack;
use rustc_hash::FxHashSet;

use crate::ssa::{End, Exit, Inst, Op, Range, RegionId, Ssa, Statement, Value};

/// The usual number of rounds of a loop, for want of better.
const ROUNDS: f64 = 4.0;
/// A division costs as much as this many plain operations.
const DIVISION: f64 = 10.0;

/// A statement, with all that is nested in it.
#[derive(Default)]
pub(super) struct Summary {
    /// The values from outside it that it reads.
    pub reads: Vec<Value>,
    /// The addresses that it may read or write.
    pub accesses: Vec<Range>,
    /// In plain operations, roughly.
    pub cost: f64,
    /// The bits that its [`Inst::GuardCounts`] look for.
    pub excess: u64,
    pub has_charges: bool,
    /// Whether it reads the call's inputs, has an effect beyond gas and memory, or can leave other than by abandoning.
    pub is_impure: bool,
    /// Whether later statements may rely on its having passed.
    pub is_barrier: bool,
}

impl Summary {
    pub fn of(ssa: &Ssa, statement: &Statement) -> Self {
        let mut summary = Self { cost: cost_of(ssa, statement), ..Self::default() };
        let is_compound = !statement.inst.regions().is_empty();
        let mut inner_values = FxHashSet::<Value>::default();
        let mut inner_labels = FxHashSet::default();
        ssa.walk(std::slice::from_ref(statement), &mut |Statement { inst, .. }| {
            inner_labels.extend(inst.label());
            inner_values.extend(ssa.results(inst));
            inner_values.extend(inst.label().iter().flat_map(|&label| &ssa[label]));
            summary.note(ssa, inst);
            summary.is_barrier |= is_compound && matches!(*inst, Inst::Define(value) if ssa[value].is_guarded);
            for &region in inst.regions() {
                let end = &ssa[region].end;
                let stays = matches!(end, End::Jump(label, _) if inner_labels.contains(label));
                summary.reads.extend(end.args());
                summary.is_barrier |= !stays;
                summary.is_impure |= !stays && !matches!(end, End::Exit(Exit::Abandon, _));
            }
        });
        summary.reads.retain(|value| ssa[*value].op != Op::Constant && !inner_values.contains(value));
        summary.reads.sort_unstable();
        summary.reads.dedup();
        summary
    }

    fn note(&mut self, ssa: &Ssa, inst: &Inst) {
        self.reads.extend(ssa.operands(inst));
        self.accesses.extend(accessed(ssa, inst));
        match *inst {
            Inst::Define(value) => {
                let op = ssa[value].op;
                self.is_impure |= matches!(op, Op::Input(_) | Op::Slot(_) | Op::Parameter(_) | Op::Meter(_));
                self.is_impure |= matches!(op, Op::Allocate | Op::Bytes(_));
                // It must see the charges that came before it, and no others.
                self.is_barrier |= matches!(op, Op::Meter(_));
            }
            Inst::GuardCounts { excess, .. } => {
                self.excess |= excess;
                self.is_barrier = true;
            }
            Inst::Guard { exit: Exit::Revert(_), .. } | Inst::Call { .. } | Inst::Memo { .. } => {
                self.is_impure = true;
                self.is_barrier = true;
            }
            Inst::Charge { .. } => self.has_charges = true,
            Inst::Guard { .. } => self.is_barrier = true,
            Inst::Watch { .. } => self.is_impure = true,
            _ => {}
        }
    }
}

/// The addresses that an instruction itself may read or write.
pub(super) fn accessed(ssa: &Ssa, inst: &Inst) -> Option<Range> {
    match *inst {
        Inst::Define(value) if ssa[value].op == Op::Load => {
            Some(ssa.range(ssa[value].args[0]).add(&Range::new(0, CELL - 1)))
        }
        Inst::Define(value) if matches!(ssa[value].op, Op::Bytes(_)) => Some(Range::new(0, u64::MAX)),
        _ => ssa.written(inst),
    }
}

fn cost_of(ssa: &Ssa, statement: &Statement) -> f64 {
    let of_region =
        |region: RegionId| with_stack(|| ssa[region].statements.iter().map(|nested| cost_of(ssa, nested)).sum::<f64>());
    match statement.inst {
        Inst::Define(value) if ssa[value].op == Op::Copy => 0.0,
        Inst::Define(value) if matches!(ssa[value].op, Op::Div | Op::MulDiv | Op::Sqrt | Op::Evaluate(_)) => DIVISION,
        Inst::If { arms: [yes, no], share, .. } => 1.0 + share * of_region(yes) + (1.0 - share) * of_region(no),
        Inst::Block { body, .. } => of_region(body),
        Inst::Loop { body, .. } => ROUNDS * of_region(body),
        _ => 1.0,
    }
}

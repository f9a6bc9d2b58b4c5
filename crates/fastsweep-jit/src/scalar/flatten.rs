//! Chooses between a branch, and running both arms and selecting.

use fastsweep_sol::ir::BytesOp;
use fastsweep_sol::with_stack;

use super::numbers::InLimbs;
use crate::ssa::{Definition, Exit, Inst, Label, Op, RegionId, Scale, Ssa};

/// How many instructions a mispredicted branch is worth.
const MISPREDICTION: f64 = 70.0;
/// What a branch costs even if it is predicted.
const BRANCH: f64 = 3.0;
/// No arm that costs more is ever worth running in vain.
const MOST_COST: usize = 100;

pub(super) fn is_better_flat(ssa: &Ssa, arms: [RegionId; 2], label: Label, share: f64) -> bool {
    let [Some(yes), Some(no)] = arms.map(|arm| flat_cost(ssa, arm, label, MOST_COST)) else { return false };
    let selects: usize = ssa[label].iter().map(|&value| ssa.range(value).limb_count()).sum();
    let wasted = share * no as f64 + (1.0 - share) * yes as f64 + selects as f64;
    wasted <= BRANCH + MISPREDICTION * share.min(1.0 - share)
}

/// In machine instructions, roughly. `None` if the arm cannot run whatever its condition, or exceeds the budget.
fn flat_cost(ssa: &Ssa, arm: RegionId, label: Label, budget: usize) -> Option<usize> {
    if !ssa[arm].end.jumps_to(label) {
        return None;
    }
    ssa[arm].statements.iter().try_fold(0, |spent, statement| {
        let cost = match statement.inst {
            Inst::Define(value) => cost_of(ssa, &ssa[value])?,
            Inst::Guard { exit: Exit::Abandon, .. } => 2,
            Inst::Charge { scale: Scale::Once, .. } => 2,
            Inst::Charge { .. } => 4,
            Inst::Store { .. } => 3,
            Inst::If { arms, label, .. } => {
                let left = budget.checked_sub(spent + 2)?;
                let [yes, no] = arms.map(|arm| with_stack(|| flat_cost(ssa, arm, label, left)));
                2 + yes? + no?
            }
            _ => return None,
        };
        Some(spent + cost).filter(|&spent| spent <= budget)
    })
}

fn cost_of(ssa: &Ssa, definition: &Definition) -> Option<usize> {
    let limbs = definition.range.limb_count();
    let has_known_divisor = || definition.args.last().is_some_and(|&divisor| ssa[divisor].op == Op::Constant);
    match definition.op {
        Op::Copy | Op::Not => Some(definition.is_guarded.into()),
        // A long one is mostly on its way to a mask, which leaves one limb to compute.
        Op::Shr | Op::Lookup(_) => Some(2),
        Op::Mul => Some(2 * limbs),
        Op::Div | Op::MulDiv if has_known_divisor() => Some(8 * limbs),
        Op::Bytes(BytesOp::Get(1)) => Some(2),
        Op::Div | Op::MulDiv | Op::Sqrt | Op::Evaluate(_) | Op::Allocate | Op::Bytes(_) => None,
        _ => Some(limbs),
    }
}

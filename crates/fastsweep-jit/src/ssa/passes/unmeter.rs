//! Removes the counting of gas that the code does not need. A light strategy needs none, or only its filled slots.

use crate::ssa::{Inst, Scale, Ssa};

pub(super) fn run(ssa: &mut Ssa) {
    if ssa.needed_counts == u64::MAX {
        return;
    }
    for charge in &mut ssa.charges {
        charge.counts &= ssa.needed_counts;
    }
    // Fills have charges of their own. Any other may be negative, and so have bits in their field.
    let is_needed = |inst: &Inst| match *inst {
        Inst::Charge { index, scale: Scale::Times(_) } => !ssa.charges[index].is_nothing(),
        Inst::Charge { .. } | Inst::GuardCounts { .. } => false,
        _ => true,
    };
    for region in &mut ssa.regions {
        region.statements.retain(|statement| is_needed(&statement.inst));
    }
}

//! Guards that each store keeps to the range that loads of its cell assume.
//!
//! This comes after the removal of dead code, so that stores which no load can see need no guard.

use crate::ssa::{Inst, Op, Ssa, Statement};

pub(super) fn run(ssa: &mut Ssa) {
    for region in ssa.live_regions() {
        let mut statements = Vec::new();
        for mut statement in std::mem::take(&mut ssa[region].statements) {
            if let Inst::Store { value, allowed, .. } = &mut statement.inst
                && !ssa.range(*value).is_within(allowed)
            {
                let range = ssa.range(*value).intersection(allowed).unwrap_or_else(|| allowed.clone());
                *value = ssa.add_value(Op::Copy, &[*value], range);
                ssa[*value].is_guarded = true;
                statements.push(Statement { inst: Inst::Define(*value), span: statement.span });
            }
            statements.push(statement);
        }
        ssa[region].statements = statements;
    }
}

//! Stops a loop from carrying values that no round changes.
//!
//! A loop carries every memory cell that its body might store to, and most of them it leaves alone.

use super::retain_marked;
use crate::ssa::{End, Inst, Op, Ssa, Statement, Value};

pub(super) fn run(ssa: &mut Ssa) {
    // Inner loops come first, so that an outer one sees through them.
    for region in ssa.live_regions().into_iter().rev() {
        let mut statements = Vec::new();
        for mut statement in std::mem::take(&mut ssa[region].statements) {
            let span = statement.span;
            let invariants = remove_invariants(ssa, &mut statement.inst);
            statements.extend(invariants.into_iter().map(|value| Statement { inst: Inst::Define(value), span }));
            statements.push(statement);
        }
        ssa[region].statements = statements;
    }
}

/// If this is a loop, makes each value that it need not carry a copy of the initial one, and returns those.
fn remove_invariants(ssa: &mut Ssa, inst: &mut Inst) -> Vec<Value> {
    let Inst::Loop { body, label, initial } = inst else { return Vec::new() };
    let mut repeating = ssa.regions_within(*body);
    repeating.retain(|&region| ssa[region].end.jumps_to(*label));

    let params = ssa[*label].clone();
    let changes = |position: usize| {
        repeating.iter().any(|&region| original(ssa, ssa[region].end.args()[position]) != params[position])
    };
    let carried: Vec<bool> = (0..params.len()).map(changes).collect();

    let mut invariants = Vec::new();
    for position in (0..params.len()).filter(|&position| !carried[position]) {
        let definition = &mut ssa[params[position]];
        definition.op = Op::Copy;
        definition.args.push(initial[position]);
        invariants.push(params[position]);
    }
    retain_marked(initial, &carried);
    retain_marked(&mut ssa[*label], &carried);
    for region in repeating {
        if let End::Jump(_, args) = &mut ssa[region].end {
            retain_marked(args, &carried);
        }
    }
    invariants
}

/// What a value is a copy of.
fn original(ssa: &Ssa, mut value: Value) -> Value {
    while ssa[value].op == Op::Copy {
        value = ssa[value].args[0];
    }
    value
}

//! Stops a loop from carrying or computing values that no round changes.
//!
//! A loop carries every memory cell that its body might store to, and most of them it leaves alone.

use rustc_hash::FxHashSet;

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
            statements.extend(remove_opening_invariants(ssa, &statement.inst));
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
        repeating.iter().any(|&region| ssa.original(ssa[region].end.args()[position]) != params[position])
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

/// If this is a loop, takes out the plain arithmetic on outer values that it starts with.
///
/// Whatever comes after a guard or a branch stays, as its range may rely on that.
fn remove_opening_invariants(ssa: &mut Ssa, inst: &Inst) -> Vec<Statement> {
    let Inst::Loop { body, label, .. } = *inst else { return Vec::new() };
    let mut varying: FxHashSet<_> = ssa[label].iter().copied().collect();
    let mut statements = std::mem::take(&mut ssa[body].statements);
    let is_plain = |inst: &Inst| matches!(*inst, Inst::Define(value) if !ssa[value].is_guarded);
    let opening = statements.iter().take_while(|statement| is_plain(&statement.inst)).count();
    let is_invariant = |statement: &mut Statement| {
        let value = ssa.results(&statement.inst)[0];
        let is_arithmetic = matches!(ssa[value].op, Op::Copy | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::MulDiv);
        let varies = !is_arithmetic || ssa[value].args.iter().any(|arg| varying.contains(arg));
        varying.extend(varies.then_some(value));
        !varies
    };
    let invariants = statements.extract_if(..opening, is_invariant).collect();
    ssa[body].statements = statements;
    invariants
}

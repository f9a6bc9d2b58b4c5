//! Gives each recursion an edge.
//!
//! How often a statement runs follows from the branches' first arms, the loops' rounds, and how often its function is
//! called. In a cycle of calls that last number does not follow from the others, so one function in each counts it.

use std::sync::Arc;

use super::{Probe, Program, Stmt};
use crate::with_stack;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Pending,
    Open,
    Done,
}

pub(crate) fn count_recursive_calls(program: &mut Program) {
    let mut visits = vec![Visit::Pending; program.functions.len()];
    let mut closes_cycle = vec![false; program.functions.len()];
    (0..program.functions.len()).for_each(|function| visit(program, function, &mut visits, &mut closes_cycle));
    for (function, _) in
        Arc::make_mut(&mut program.functions).iter_mut().zip(closes_cycle).filter(|&(_, closes)| closes)
    {
        function.body.insert(0, Stmt::Count { probe: Probe(function.probes), count: 1.into(), root: None });
        function.probes += 1;
    }
}

fn visit(program: &Program, function: usize, visits: &mut [Visit], closes_cycle: &mut [bool]) {
    if visits[function] != Visit::Pending {
        closes_cycle[function] |= visits[function] == Visit::Open;
        return;
    }
    visits[function] = Visit::Open;
    Stmt::walk(&program.functions[function].body, &mut |stmt| {
        if let Stmt::Call { function: callee, .. } = stmt {
            with_stack(|| visit(program, callee.0 as usize, visits, closes_cycle));
        }
    });
    visits[function] = Visit::Done;
}

//! Functions that find a number's highest bit, by a ladder of comparisons or by a loop.
//!
//! Such a function only shifts its argument down and compares it with other numbers, so each of its conditions changes
//! at most once as the argument grows. If it takes the same path for the least and the greatest number of some length,
//! it does so for all between them, and a table by length can stand for it.

use fastsweep_sol::ir::{Function, Op, Operand, Stmt};

/// How a variable depends on the argument, along one path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    Constant,
    /// It never falls as the argument grows.
    Rising,
    /// It is the same for all arguments between two for which it is the same.
    Settled,
}

use Dependence::{Constant, Rising, Settled};

/// `None` if the result may change back and forth.
fn of_result(op: Op, args: &[Operand], of_args: &[Dependence]) -> Option<Dependence> {
    let compares_with_zero = || args.iter().any(|arg| arg.constant().is_some_and(|word| word.is_zero()));
    match (op, of_args) {
        _ if of_args.iter().all(|&dependence| dependence == Constant) => Some(Constant),
        (Op::Copy | Op::Not, &[Settled]) => Some(Settled),
        (Op::Copy, [Rising]) | (Op::Shr { signed: false }, [Rising, Constant]) => Some(Rising),
        (Op::Div { int, .. }, [Rising, Constant]) if !int.signed => Some(Rising),
        (Op::Less { signed: false } | Op::Add(None), [Rising, Constant] | [Constant, Rising]) => Some(Settled),
        (Op::Equal, [Rising, Constant] | [Constant, Rising]) if compares_with_zero() => Some(Settled),
        _ => None,
    }
}

/// Whether a pure function of one unsigned number has only such conditions and results.
pub(super) fn is_ladder(function: &Function) -> bool {
    let mut dependences = vec![Constant; function.vars as usize];
    if function.params != 1 {
        return false;
    }
    dependences[0] = Rising;
    loop {
        let (before, mut is_ladder) = (dependences.clone(), true);
        Stmt::walk(&function.body, &mut |stmt| {
            let of_operand = |operand: &Operand| operand.var().map_or(Constant, |var| dependences[var.0 as usize]);
            let of_args: Vec<_> = stmt.operands().iter().map(of_operand).collect();
            match stmt {
                Stmt::Compute { dst, op, args, .. } => match of_result(*op, args, &of_args) {
                    Some(dependence) => dependences[dst.0 as usize] = dependences[dst.0 as usize].max(dependence),
                    None => is_ladder = false,
                },
                Stmt::If { .. } => {}
                _ => is_ladder &= of_args.iter().all(|&dependence| dependence == Constant),
            }
        });
        if !is_ladder || dependences == before {
            return is_ladder;
        }
    }
}

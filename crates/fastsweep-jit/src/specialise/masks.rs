//! How much of each variable is ever read.
//!
//! One of which only some low bits are, such as a word that is shifted on its way to a mask, is masked where it is set.
//! The rest of the word is then never computed, guarded or carried past a branch. One that only serves the other way of
//! counting gas is not computed at all.

use fastsweep_sol::ir::{Function, Op, Stmt, Var};

pub(super) const WHOLE_WORD: u32 = 256;

/// Whether an operation may be left out if nothing reads its result.
pub(super) fn cannot_fail(op: Op) -> bool {
    match op {
        Op::Add(check) | Op::Sub(check) | Op::Mul(check) | Op::Pow(check) => check.is_none(),
        Op::Div { .. } | Op::Rem { .. } | Op::AddMod | Op::MulMod => false,
        _ => true,
    }
}

/// How many low bits of its operands a statement reads, given that for each variable.
fn read_by(stmt: &Stmt, bits: &[u32], is_priced: bool) -> u32 {
    match *stmt {
        Stmt::Gas(_) if is_priced => 0,
        Stmt::Count { .. } if !is_priced => 0,
        Stmt::Compute { dst, op, .. } if bits[dst.0 as usize] == 0 && cannot_fail(op) => 0,
        Stmt::Compute { dst, op: Op::Copy, .. } => bits[dst.0 as usize],
        Stmt::Compute { op: Op::Wrap(int), .. } => int.bits.into(),
        Stmt::Compute { op: Op::And, ref args, .. } => {
            args.iter().find_map(|arg| arg.constant()).map_or(WHOLE_WORD, |mask| mask.bit_len().max(1) as u32)
        }
        _ => WHOLE_WORD,
    }
}

/// For each of a function's variables, how many of its low bits can matter.
pub(super) fn bits_read(function: &Function, is_priced: bool) -> Vec<u32> {
    let mut bits = vec![0; function.vars as usize];
    let mut whole: Vec<Var> = function.result_vars().collect();
    let mut statements = Vec::new();
    Stmt::walk(&function.body, &mut |stmt| match stmt {
        // A loop carries its variables at the widths that the profile has seen.
        Stmt::Loop { carried, .. } => whole.extend(carried),
        _ => statements.push(stmt),
    });
    whole.into_iter().for_each(|var| bits[var.0 as usize] = WHOLE_WORD);

    // Values mostly flow forwards, so going backwards settles them in a few rounds.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for stmt in statements.iter().rev() {
            let read = read_by(stmt, &bits, is_priced);
            for var in stmt.operands().iter().filter_map(|operand| operand.var()) {
                has_grown |= read > bits[var.0 as usize];
                bits[var.0 as usize] = bits[var.0 as usize].max(read);
            }
        }
    }
    bits
}

//! Turns early exits into plain `if`/`else`, which the compiler can make branch-free.

use super::{Label, Stmt};

/// How deep this pass may nest, so that a long run of early returns stays a flat list.
const MAX_DEPTH: usize = 16;

/// `body` ends where the block `label` ends. Removes the breaks to that label that this makes needless.
pub(crate) fn drop_tail_breaks(body: &mut Vec<Stmt>, label: Label) {
    rewrite(body, label, 0);
}

fn rewrite(body: &mut Vec<Stmt>, label: Label, depth: usize) {
    let leaves = |arm: &[Stmt]| arm.last() == Some(&Stmt::Break(label));
    let exit = body.iter().position(|stmt| match stmt {
        Stmt::Break(target) => *target == label,
        Stmt::If { yes, no, .. } => depth < MAX_DEPTH && (leaves(yes) || leaves(no)),
        _ => false,
    });
    let rest = body.split_off(exit.map_or(body.len(), |exit| exit + 1));
    if leaves(body) {
        body.pop();
        return rewrite(body, label, depth);
    }
    if let (Some(Stmt::If { yes, no, .. }), true) = (body.last_mut(), depth < MAX_DEPTH) {
        if leaves(yes) { &mut *no } else { &mut *yes }.extend(rest);
        rewrite(yes, label, depth + 1);
        rewrite(no, label, depth + 1);
    }
}

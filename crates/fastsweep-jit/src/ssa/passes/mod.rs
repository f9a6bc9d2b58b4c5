//! Passes over the SSA form, which run in the order of [`ALL`].

mod dead_code;
mod guard_stores;
mod loop_invariants;
mod memoise;
mod unmeter;

use super::Ssa;

pub type Pass = fn(&mut Ssa);

pub const ALL: [(&str, Pass); 5] = [
    ("unmeter", unmeter::run),
    ("loop_invariants", loop_invariants::run),
    ("dead_code", dead_code::run),
    ("guard_stores", guard_stores::run),
    ("memoise", memoise::run),
];

/// Removes the entries of a label's list, or of a jump's, that are not marked as kept.
fn retain_marked<T>(entries: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    entries.retain(|_| kept.next() == Some(&true));
}

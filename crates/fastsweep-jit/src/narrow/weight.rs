//! Rough costs of code that is yet to be compiled, to choose between branches and selects, loops and unrolling.

use fastsweep_sol::ir::{BytesOp, Class, FunctionId, Op, Operand, Stmt};
use fastsweep_sol::with_stack;

use super::Compiler;
use crate::profile::Context;

#[derive(Clone, Copy)]
pub(super) struct Weight {
    /// In machine instructions, roughly, for the parts that were seen to run.
    pub cost: u32,
    /// Whether it can run whatever its condition, with selects in place of branches.
    pub is_flat: bool,
    /// Whether its results depend on its function's arguments alone.
    pub is_pure: bool,
    pub stores_slots: bool,
    /// A [`class_bit`] for each class that it may store to.
    pub stored_classes: u128,
}

pub(super) fn class_bit(class: Class) -> u128 {
    1 << (class.0 % u128::BITS)
}

impl Weight {
    const NOTHING: Self = Self { cost: 0, is_flat: true, is_pure: true, stores_slots: false, stored_classes: 0 };

    fn and(self, other: Self) -> Self {
        Self {
            cost: self.cost.saturating_add(other.cost),
            is_flat: self.is_flat && other.is_flat,
            is_pure: self.is_pure && other.is_pure,
            stores_slots: self.stores_slots || other.stores_slots,
            stored_classes: self.stored_classes | other.stored_classes,
        }
    }
}

pub(super) fn reverts(arm: &[Stmt]) -> bool {
    matches!(arm.last(), Some(Stmt::Revert { .. }))
}

fn cost_of(op: Op, args: &[Operand]) -> u32 {
    match op {
        Op::Copy | Op::Not => 0,
        Op::Mul(_) => 2,
        Op::Div { .. } | Op::Rem { .. } if args[1].constant().is_some() => 6,
        Op::Div { .. } | Op::Rem { .. } | Op::Pow(_) | Op::Sqrt | Op::AddMod | Op::MulMod => 80,
        _ => 1,
    }
}

impl Compiler<'_> {
    pub(super) fn weigh(&mut self, body: &[Stmt], context: &Context) -> Weight {
        let key = (body.as_ptr().addr(), std::ptr::from_ref(context).addr());
        if let Some(&weight) = self.weights.get(&key).filter(|_| !body.is_empty()) {
            return weight;
        }
        // What a recursive call finds while its own function is being weighed.
        let unknown =
            Weight { cost: 1_000, is_flat: false, is_pure: false, stores_slots: true, stored_classes: u128::MAX };
        self.weights.insert(key, unknown);
        let weight =
            with_stack(|| body.iter().fold(Weight::NOTHING, |all, stmt| all.and(self.weigh_one(stmt, context))));
        self.weights.insert(key, weight);
        weight
    }

    fn weigh_one(&mut self, stmt: &Stmt, context: &Context) -> Weight {
        let plain = |cost| Weight { cost, ..Weight::NOTHING };
        let stateful = |cost| Weight { is_pure: false, ..plain(cost) };
        let jumping = |weight| Weight { is_flat: false, ..weight };
        match stmt {
            Stmt::Gas(_) | Stmt::Count { .. } | Stmt::LoadImmutable { .. } => plain(0),
            Stmt::Compute { op, args, .. } => plain(cost_of(*op, args)),
            Stmt::Grow(_) => stateful(0),
            Stmt::LoadSlot { .. } | Stmt::Load { .. } => stateful(1),
            Stmt::Store { class, .. } => Weight { stored_classes: class_bit(*class), ..stateful(3) },
            Stmt::Input { .. } | Stmt::Bytes { op: BytesOp::DataByte, .. } => stateful(3),
            Stmt::StoreSlot { .. } => Weight { stores_slots: true, ..stateful(6) },
            Stmt::Alloc { .. } => jumping(stateful(2)),
            Stmt::Bytes { .. } | Stmt::StoreImmutable { .. } => jumping(stateful(30)),
            Stmt::Call { function, probe, .. } => match context.counts(*probe).callee {
                Some(callee) => {
                    self.weigh(&self.program.function(*function).body, &self.profile.contexts[callee as usize])
                }
                None => Weight { is_pure: self.is_pure_unseen(*function), ..jumping(plain(0)) },
            },
            Stmt::If { yes, no, probe, .. } => {
                let arms = [yes, no].into_iter().zip(context.counts(*probe).taken);
                arms.fold(plain(2), |all, (arm, taken)| match self.weigh(arm, context) {
                    // An arm that never ran, or that reverts, becomes a guard.
                    weight if taken == 0 || reverts(arm) => {
                        // A table of results would hide that the arm ran.
                        all.and(Weight {
                            is_pure: weight.is_pure && !self.finds_branches,
                            cost: 0,
                            is_flat: true,
                            ..weight
                        })
                    }
                    weight => all.and(weight),
                })
            }
            Stmt::Loop { body, probe, .. } => {
                let round = self.weigh(body, context);
                jumping(Weight { cost: round.cost.saturating_mul(context.counts(*probe).most_rounds), ..round })
            }
            Stmt::Block { body, .. } => jumping(self.weigh(body, context)),
            Stmt::Break(_) | Stmt::Revert { .. } => jumping(plain(0)),
        }
    }

    /// Whether a function that has no profile here is plainly pure: it computes, and calls nothing.
    fn is_pure_unseen(&self, function: FunctionId) -> bool {
        let mut is_pure = true;
        Stmt::walk(&self.program.function(function).body, &mut |stmt| {
            is_pure &= matches!(
                stmt,
                Stmt::Gas(_) | Stmt::Count { .. } | Stmt::Compute { .. } | Stmt::If { .. } | Stmt::Revert { .. }
            );
        });
        is_pure
    }
}

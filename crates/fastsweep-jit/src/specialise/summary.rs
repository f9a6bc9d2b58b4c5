//! What some statements of the IR do and roughly cost, worked out before they are specialised.

use fastsweep_sol::ir::{self, BytesOp, Class, FunctionId, Operand, Stmt};
use fastsweep_sol::with_stack;

use super::Specialiser;
use super::memory::Kind;
use super::tables::MOST_ROWS;

/// A function that costs less than this is not worth a table.
pub(super) const LEAST_TABULATED_COST: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// In simple operations, for the parts that were seen to run.
    pub cost: u32,
    /// Whether `cost` covers all of it, and it needs nothing from the profile.
    pub is_complete: bool,
    uses_slots: bool,
    stores_slots: bool,
    /// A bit for each class that it may store to. Classes may share a bit.
    stored_classes: u128,
}

fn class_bit(class: Class) -> u128 {
    1 << (class.0 % u128::BITS)
}

impl Summary {
    const NOTHING: Self =
        Self { cost: 0, is_complete: true, uses_slots: false, stores_slots: false, stored_classes: 0 };
    const ANYTHING: Self =
        Self { cost: 1_000, is_complete: false, uses_slots: true, stores_slots: true, stored_classes: u128::MAX };

    fn and(self, other: Self) -> Self {
        Self {
            cost: self.cost.saturating_add(other.cost),
            is_complete: self.is_complete && other.is_complete,
            uses_slots: self.uses_slots || other.uses_slots,
            stores_slots: self.stores_slots || other.stores_slots,
            stored_classes: self.stored_classes | other.stored_classes,
        }
    }

    /// Whether it may change a cell of this kind. Fresh zeros have no kind.
    pub fn may_change(self, kind: Option<Kind>) -> bool {
        match kind {
            None => self.stored_classes != 0,
            Some(Kind::Memory(class)) => self.stored_classes & class_bit(class) != 0,
            Some(Kind::Slot(_)) => self.stores_slots,
            Some(Kind::OriginalSlot(_)) => false,
            Some(Kind::Touched) => self.uses_slots,
            Some(Kind::Assignment) => true,
        }
    }
}

fn cost_of(op: ir::Op, args: &[Operand]) -> u32 {
    use ir::Op::*;
    match op {
        Copy | Not => 0,
        Div { .. } | Rem { .. } if args[1].constant().is_some() => 3,
        Div { .. } | Rem { .. } | Pow(_) | Sqrt | AddMod | MulMod => 8,
        _ => 1,
    }
}

/// For each function, whether its results depend on its arguments alone.
pub(super) fn pure_functions(program: &ir::Program) -> Vec<bool> {
    let mut is_pure = vec![true; program.functions.len()];
    loop {
        let stays_pure = |function: &ir::Function| {
            let mut verdict = true;
            Stmt::walk(&function.body, &mut |stmt| {
                verdict &= match stmt {
                    Stmt::Call { function, .. } => is_pure[function.0 as usize],
                    Stmt::Bytes { op, .. } => *op == BytesOp::DataByte,
                    Stmt::Gas(_) | Stmt::Grow(_) | Stmt::Count { .. } | Stmt::Compute { .. } => true,
                    Stmt::If { .. } | Stmt::Loop { .. } | Stmt::Block { .. } => true,
                    Stmt::Break(_) | Stmt::Revert { .. } => true,
                    _ => false,
                }
            });
            verdict
        };
        let next: Vec<bool> = program.functions.iter().map(stays_pure).collect();
        if next == is_pure {
            return is_pure;
        }
        is_pure = next;
    }
}

impl Specialiser<'_> {
    pub(super) fn summarise(&mut self, body: &[Stmt], context: u32) -> Summary {
        if body.is_empty() {
            return Summary::NOTHING;
        }
        let key = (body.as_ptr().addr(), context);
        if let Some(&summary) = self.summaries.get(&key) {
            return summary;
        }
        // Recursion finds this entry.
        self.summaries.insert(key, Summary::ANYTHING);
        let add = |all: Summary, stmt| all.and(self.summarise_one(stmt, context));
        let summary = with_stack(|| body.iter().fold(Summary::NOTHING, add));
        self.summaries.insert(key, summary);
        summary
    }

    fn summarise_one(&mut self, stmt: &Stmt, context: u32) -> Summary {
        let plain = |cost| Summary { cost, ..Summary::NOTHING };
        let profiled = |cost| Summary { is_complete: false, ..plain(cost) };
        let counts = |this: &Self, probe| this.profile.contexts[context as usize].counts(probe);
        match stmt {
            Stmt::Gas(_) | Stmt::Grow(_) | Stmt::Count { .. } | Stmt::LoadImmutable { .. } => plain(0),
            Stmt::Break(_) | Stmt::Revert { .. } => plain(0),
            Stmt::Compute { op, args, .. } => plain(cost_of(*op, args)),
            Stmt::Load { .. } | Stmt::Input { .. } | Stmt::Bytes { op: BytesOp::DataByte | BytesOp::Get(_), .. } => {
                plain(1)
            }
            Stmt::Store { class, .. } => Summary { stored_classes: class_bit(*class), ..profiled(1) },
            Stmt::LoadSlot { .. } => Summary { uses_slots: true, ..profiled(1) },
            Stmt::StoreSlot { .. } => Summary { uses_slots: true, stores_slots: true, ..profiled(3) },
            Stmt::Alloc { .. } | Stmt::Watch { .. } => profiled(1),
            Stmt::Bytes { .. } | Stmt::StoreImmutable { .. } => profiled(10),
            Stmt::Call { function, probe, .. } => match counts(self, *probe).callee {
                Some(callee) => self.summarise_call(*function, callee),
                None => profiled(0),
            },
            Stmt::If { yes, no, probe, .. } => {
                let taken = counts(self, *probe).taken;
                [yes, no].into_iter().zip(taken).fold(plain(1), |all, (arm, taken)| {
                    let summary = self.summarise(arm, context);
                    let is_guarded = taken == 0 && summary.cost > 0;
                    all.and(if is_guarded { Summary { cost: 0, is_complete: false, ..summary } } else { summary })
                })
            }
            Stmt::Loop { body, probe, .. } => {
                let round = self.summarise(body, context);
                let cost = round.cost.saturating_mul(counts(self, *probe).most_rounds.min(16));
                Summary { cost, is_complete: false, ..round }
            }
            Stmt::Block { body, .. } => self.summarise(body, context),
        }
    }

    fn summarise_call(&mut self, id: FunctionId, context: u32) -> Summary {
        let function = self.request.program.function(id);
        let summary = self.summarise(&function.body, context);
        let first_argument = self.profile.contexts[context as usize].vars.first().and_then(|seen| seen.bits);
        let has_small_argument = first_argument.is_some_and(|bits| u32::from(bits) <= MOST_ROWS.ilog2());
        let has_key = (function.params == 1 && has_small_argument) || self.survey.is_ladder[id.0 as usize];
        let will_be_a_table = self.survey.is_pure[id.0 as usize] && has_key;
        Summary { cost: if will_be_a_table { summary.cost.min(LEAST_TABULATED_COST) } else { summary.cost }, ..summary }
    }
}

//! `a > b ? a - b : b - a` of two prices, as the magnitude of one difference.

use fastsweep_sol::ir::{Int, Op, Operand, Stmt, Var};

use super::Compiler;
use super::numbers::Num;
use crate::gas::Usage;

/// The gas, the result and the operands of an arm that is one unsigned subtraction.
fn subtraction(arm: &[Stmt]) -> Option<(u64, Var, [Operand; 2])> {
    match arm {
        [
            Stmt::Gas(Operand::Const(gas)),
            Stmt::Compute { dst: temporary, op: Op::Sub(Some(Int::U256)), args, .. },
            Stmt::Compute { dst, op: Op::Copy, args: copied, .. },
        ] if copied[0] == Operand::Var(*temporary) => Some((gas.saturating_to(), *dst, [args[0], args[1]])),
        _ => None,
    }
}

impl Compiler<'_> {
    /// `None` if the branch is something else, or if one limb makes a select as cheap.
    pub(super) fn as_distance(&mut self, condition: Num, arms: [&[Stmt]; 2]) -> Option<()> {
        let [(gas, result, [a, b]), other] = [subtraction(arms[0])?, subtraction(arms[1])?];
        if other != (gas, result, [b, a]) || self.finds_branches {
            return None;
        }
        let [a, b] = [a, b].map(|operand| self.get_as(operand, Some(false)));
        let cannot_overflow = [(true, a, b), (false, b, a)].into_iter().all(|(truth, larger, smaller)| {
            let mark = self.numbers.mark();
            self.numbers.assume(condition, truth);
            let is_ordered = self.numbers.lead(larger, smaller).is_some();
            self.numbers.forget_since(mark);
            is_ordered
        });
        let range = self.range(a).sub(self.range(b));
        (cannot_overflow && range.limbs() == 2).then(|| {
            self.charge(Usage { compute: gas, ..Usage::default() });
            let difference = self.exact(range, |this, count| this.sub_limbs(a, b, count));
            let (distance, _) = self.magnitude(difference);
            self.set(result, distance);
        })
    }
}

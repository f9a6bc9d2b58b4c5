//! How much dearer a candidate's own bytecode can be than that of its [template](crate::Template).
//!
//! What solc inlines hangs on the sizes of functions and on which arguments are constants, so any value can change it
//! anywhere. In a tight loop that is half of the gas. A template is therefore priced as if nothing were inlined: its
//! own internal calls are taken out, and one is charged for everything that could be one.

use rustc_hash::FxHashSet;

use super::speculate::can_fail;
use super::{Function, Op, Operand, Program, Stmt};

/// The jumps of a call that is not inlined, and bringing its arguments into place.
pub const INTERNAL_CALL_GAS: u64 = 40;
/// A round of a square root's loop has a checked division and a checked addition.
pub const ROOT_ROUND_SURCHARGE: u64 = 2 * INTERNAL_CALL_GAS;
/// Where a template reads a parameter, a candidate has a constant, which solc may compute from shorter ones.
const PARAMETER_SURCHARGE: u64 = 12;

impl Program {
    /// What to add to a template's gas each time that this statement runs. Any other program has no parameters, and
    /// no surcharge.
    #[inline]
    pub fn surcharge(&self, stmt: &Stmt) -> u64 {
        let calls = match *stmt {
            Stmt::LoadImmutable { index, .. } if index >= self.immutables => return PARAMETER_SURCHARGE,
            // Their helpers call further helpers.
            Stmt::Alloc { .. } | Stmt::Compute { op: Op::Pow(Some(_)), .. } => 3,
            Stmt::Compute { op, ref args, .. } => u64::from(can_fail(op, args)),
            Stmt::Call { function, .. } => u64::from(!is_one_expression(self.function(function))),
            Stmt::Bytes { .. } | Stmt::Grow(_) => 1,
            Stmt::Load { index, .. }
            | Stmt::Store { index, .. }
            | Stmt::LoadSlot { index, .. }
            | Stmt::StoreSlot { index, .. } => u64::from(matches!(index, Operand::Var(_))),
            _ => 0,
        };
        calls * INTERNAL_CALL_GAS
    }
}

/// solc inlines such a function at every call, whatever its size.
fn is_one_expression(function: &Function) -> bool {
    let mut read = FxHashSet::default();
    let mut is_first_read = |operand: &Operand| match *operand {
        Operand::Var(var) if var.0 >= function.params => read.insert(var),
        _ => true,
    };
    function.results == 1
        && function.body.iter().all(|stmt| match stmt {
            Stmt::Gas(_) => true,
            Stmt::Compute { op, args, .. } => !can_fail(*op, args) && args.iter().all(&mut is_first_read),
            _ => false,
        })
}

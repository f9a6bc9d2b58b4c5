//! Calls of the [runtime](super::runtime).

use std::sync::Arc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind};
use fastsweep_sol::ir::{BytesOp, CELL, Op};

use super::limbs::{Address, Limb, Limbs, WORD_LIMBS};
use super::numbers::Num;
use super::{Lowering, runtime};
use crate::machine_code::integer_signature;
use crate::ssa::Range;

impl Lowering<'_> {
    /// The address of a value that lives as long as the code.
    pub(super) fn keep<T: Send + Sync + ?Sized + 'static>(&mut self, value: Arc<T>) -> Limb {
        let address = Arc::as_ptr(&value).cast::<u8>().expose_provenance();
        self.output.kept.push(Box::new(value));
        Limb::Known(address as u64)
    }

    pub(super) fn call_helper(&mut self, helper: *const (), args: &[Limb], results: usize) -> Limbs {
        let signature = integer_signature(self.emit.builder.func.signature.clone(), args.len(), results);
        let signature = self.emit.builder.import_signature(signature);
        let args: Vec<_> = args.iter().map(|&arg| self.emit.value(arg)).collect();
        let helper = self.emit.value(Limb::Known(helper.expose_provenance() as u64));
        let call = self.emit.builder.ins().call_indirect(signature, helper, &args);
        self.emit.builder.inst_results(call).iter().copied().map(Limb::Computed).collect()
    }

    /// Writes operands as three whole words for a helper.
    fn spill(&mut self, args: &[Num]) -> Address {
        let three_words = StackSlotData::new(StackSlotKind::ExplicitSlot, 3 * CELL as u32, 4);
        let space = *self.operand_space.get_or_insert_with(|| self.emit.builder.create_sized_stack_slot(three_words));
        let pointer = self.emit.builder.ins().stack_addr(I64, space, 0);
        for (index, &arg) in (0..).zip(args) {
            let limbs = self.limbs(arg, WORD_LIMBS);
            self.emit.store((pointer, index * CELL as i32), &limbs);
        }
        (pointer, 0)
    }

    /// The result, read as unsigned, is known to be in `range`.
    pub(super) fn evaluate(&mut self, op: Op, args: &[Num], range: Range) -> Num {
        let (words, op) = (self.spill(args), self.keep(op.into()));
        let fault = self.call_helper(runtime::evaluate as *const (), &[op, Limb::Computed(words.0)], 1)[0];
        self.guard(fault);
        self.exact(range, |this, count| this.emit.load(words, count))
    }

    pub(super) fn apply_to_bytes(&mut self, op: BytesOp, args: &[Num], range: Range) -> Num {
        if op == BytesOp::Get(1) {
            let address = self.address(args[0]);
            return self.load_byte(address);
        }
        let words = self.spill(args);
        let call = self.keep(runtime::BytesCall { op, data: self.ssa.data.clone() }.into());
        let args = [call, Limb::Computed(words.0), Limb::Computed(self.memory)];
        self.call_helper(runtime::apply_to_bytes as *const (), &args, 0);
        self.exact(range, |this, count| this.emit.load(words, count))
    }
}

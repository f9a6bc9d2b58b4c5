//! Calls of the [runtime](super::runtime), and tables that are worked out while compiling.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Inst, InstBuilder, Signature, StackSlotData, StackSlotKind};
use fastsweep_sol::ir::{BytesOp, CELL, Int, Op, Word};
use num_traits::ToPrimitive;

use super::limbs::{Address, Limb, Limbs};
use super::numbers::Num;
use super::range::{Range, WORD_LIMBS, Width, to_word};
use super::{Compiler, runtime};

pub(super) const MAX_TABLE_ROWS: u64 = 128;

impl Compiler<'_> {
    /// The address of a value that lives as long as the code.
    pub(super) fn keep<T: Send + Sync + ?Sized + 'static>(&mut self, value: std::sync::Arc<T>) -> Limb {
        let address = std::sync::Arc::as_ptr(&value).cast::<u8>().expose_provenance();
        self.kept.push(Box::new(value));
        Limb::Known(address as u64)
    }

    pub(super) fn call(&mut self, helper: *const (), args: &[Limb], results: usize) -> (Inst, Limbs) {
        let mut signature = Signature::new(self.emit.function.signature.call_conv);
        signature.params.resize(args.len(), AbiParam::new(I64));
        signature.returns.resize(results, AbiParam::new(I64));
        let signature = self.emit.function.import_signature(signature);
        let args: Vec<_> = args.iter().map(|&arg| self.emit.value(arg)).collect();
        let helper = self.emit.value(Limb::Known(helper.expose_provenance() as u64));
        let call = self.emit.cursor().ins().call_indirect(signature, helper, &args);
        (call, self.emit.function.dfg.inst_results(call).iter().copied().map(Limb::Computed).collect())
    }

    /// A call that is dropped if nothing uses its results.
    pub(super) fn call_pure(&mut self, helper: *const (), args: &[Limb], results: usize) -> Limbs {
        let (call, results) = self.call(helper, args, results);
        self.pure_calls.insert(call);
        self.likely_calls.extend((self.likelihood > 0.5).then_some(call));
        results
    }

    fn stack_space(&mut self, bytes: u32) -> cranelift_codegen::ir::StackSlot {
        self.emit.function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 4))
    }

    /// Writes operands as three whole words for a helper.
    fn spill(&mut self, args: &[Num]) -> Address {
        let space = self.operand_space.unwrap_or_else(|| self.stack_space(3 * CELL as u32));
        self.operand_space = Some(space);
        let pointer = self.emit.cursor().ins().stack_addr(I64, space, 0);
        for (index, &arg) in (0..).zip(args) {
            let limbs = self.limbs(arg, WORD_LIMBS);
            self.emit.store((pointer, index * CELL as i32), &limbs);
        }
        (pointer, 0)
    }

    pub(super) fn evaluate_slowly(&mut self, op: Op, args: &[Num]) -> Num {
        let (words, kept) = (self.spill(args), self.keep(op.into()));
        let (_, fault) = self.call(runtime::evaluate as *const (), &[kept, Limb::Computed(words.0)], 1);
        self.guard(fault[0]);
        let range = match (op, self.range(args[args.len() - 1])) {
            (Op::Rem { signed: false } | Op::AddMod | Op::MulMod, modulus) => Range::new(0, modulus.hi.clone()),
            (Op::Sqrt, square) => Range::new(0, square.hi.sqrt()),
            _ => Width::from(Int::U256).range(),
        };
        self.exact(range, |this, count| this.emit.load(words, count))
    }

    pub(super) fn apply_to_bytes(&mut self, op: BytesOp, args: &[Num]) -> Num {
        self.settle();
        let words = self.spill(args);
        let call = self.keep(runtime::BytesCall { op, data: self.data.clone() }.into());
        self.call(
            runtime::apply_to_bytes as *const (),
            &[call, Limb::Computed(words.0), Limb::Computed(self.memory)],
            0,
        );
        let bits = if let BytesOp::Get(count) = op { 8 * u32::from(count) } else { 256 };
        self.exact(Width::unsigned(bits).range(), |this, count| this.emit.load(words, count))
    }

    /// The byte at `offset` in the program's data.
    pub(super) fn data_byte(&mut self, offset: Num) -> Num {
        let last = self.data.len().saturating_sub(1) as u64;
        if let Some(known) = self.numbers.known(offset) {
            let byte = known.to_usize().and_then(|offset| self.data.get(offset).copied());
            return self.numbers.constant(byte.unwrap_or_default());
        }
        let (start, offset) = (self.keep(self.data.clone()), self.limb(offset));
        let inside = self.emit.binary(offset, Limb::Known(last), |at, a, b| at.ins().umin(a, b));
        let address = self.emit.add(start, inside);
        let flags = cranelift_codegen::ir::MemFlagsData::new().with_notrap();
        let byte = self.emit.binary(address, address, |at, address, _| at.ins().uload8(I64, flags, address, 0));
        self.numbers.add(&[byte], Range::new(0, 255))
    }

    /// Looks up `row(key)` in a table, if the key has few values and each has a row.
    pub(super) fn tabulate(&mut self, key: Num, mut row: impl FnMut(Word) -> Option<Vec<Word>>) -> Option<Vec<Num>> {
        let keys = self.range(key).clone();
        let count = (&keys.hi - &keys.lo + 1_u8).to_u64().filter(|&count| count <= MAX_TABLE_ROWS)?;
        let rows = (0..count).map(|index| row(to_word(&(&keys.lo + index)))).collect::<Option<Vec<_>>>()?;

        let first = self.numbers.constant(keys.lo);
        let index = self.sub_limbs(key, first, 1)[0];
        let columns = (0..rows[0].len()).map(|column| {
            let column = self.new_column(&rows.iter().map(|row| row[column]).collect::<Vec<_>>());
            self.read_column(&column, index)
        });
        Some(columns.collect())
    }
}

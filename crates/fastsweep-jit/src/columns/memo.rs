//! Memos. Each lane looks its key up in a table, and one that finds nothing runs the body on scalar code.
//!
//! So few lanes miss that columns would spend most of a call on them.

use std::cell::RefCell;
use std::sync::Arc;

use fastsweep_kernels::{Kernel, Lanes, Mask, lanes_of};
use fastsweep_market::Board;
use fastsweep_sol::ir::{SLOTS, Word};

use super::numbers::{Number, limbs_to_word, stored_bounds, word_to_limbs};
use super::plan::{Attachment, Registers, Run, Storage};
use super::terms::Term;
use super::{Held, Lowering};
use crate::Slots;
use crate::memory::{MEMO_ENTRIES, MEMORY_BYTES, memo_index};
use crate::scalar::{self, Purpose};
use crate::ssa::{
    Charge, End, Field, Function, Inst, Label, MEMO_WORDS, Op, Range, RegionId, Ssa, Statement, Value, Width, result,
};

/// The kernel's inputs start with the two sums and the key, and its outputs with the two sums.
const KEY: usize = 2;
const FIRST_OPERAND: usize = 3;
const FIRST_RESULT: usize = 2;
/// Scalar code leaves each sum in two slots.
const SUM_SLOTS: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    /// The key, plus the [stamp](crate::code::Code::amounts) of the code and its prices.
    tag: u64,
    sums: [u64; 2],
    limbs: [f64; MEMO_WORDS],
}

/// What each thread keeps for all its memos.
struct Workspace {
    entries: Vec<Entry>,
    memory: Vec<u8>,
    board: Board,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        entries: vec![Entry { tag: 0, sums: [0; 2], limbs: [0.0; MEMO_WORDS] }; MEMO_ENTRIES],
        memory: vec![0; MEMORY_BYTES],
        board: Board::default(),
    });
}

/// A memo's body as scalar code, and the number of limbs of each of its operands and results.
struct Body {
    code: scalar::Code,
    operands: Vec<usize>,
    results: Vec<usize>,
}

/// The body as a whole call. It finds its operands in the slots, and leaves there the halves of its two sums and then
/// its results.
fn as_call(ssa: &Ssa, body: RegionId, operands: &[Value]) -> Ssa {
    let mut call = ssa.clone();
    let define = |value| Statement { inst: Inst::Define(value), span: None };
    for (slot, &operand) in operands.iter().enumerate() {
        let stand_in = call.add_value(Op::Slot(slot), &[], ssa.range(operand).clone());
        call.values.swap(operand.0, stand_in.0);
    }
    let halves = [Charge::COUNTS, Charge::PRICE].map(|sum| {
        [0, 32].map(|shift| call.add_value(Op::Meter(Field { sum, shift, bits: 32 }), &[], Range::new(0, u32::MAX)))
    });
    let statements = &mut call[body].statements;
    statements.splice(..0, operands.iter().copied().map(define));
    statements.extend(halves.as_flattened().iter().copied().map(define));

    let written = [halves.as_flattened(), ssa[body].end.args()].concat();
    let zero = call.add_constant(0.into());
    let label = call.add_label();
    call[body].end = End::Jump(label, [&[zero; result::SLOTS][..], &written].concat());
    call.functions = vec![Function { params: Vec::new(), body, label }];
    call.written_slots = (0..written.len()).collect();
    call.slot_widths = [Some(Width::word(true)); SLOTS];
    call
}

impl Body {
    /// Returns the lanes that were not abandoned.
    fn recall(&self, mut lanes: Lanes, workspace: &mut Workspace) -> Mask {
        let stamp = lanes.amounts[lanes.amounts.len() - 1][0];
        let mut passed = lanes.mask;
        for lane in lanes_of(lanes.mask) {
            let tag = stamp + lanes.input(KEY, lane) as i64 as u64;
            let index = memo_index(tag);
            if workspace.entries[index].tag != tag {
                let Some(entry) = self.run(&lanes, lane, tag, workspace) else {
                    passed &= !(1 << lane);
                    continue;
                };
                workspace.entries[index] = entry;
            }
            let entry = &workspace.entries[index];
            for (sum, added) in entry.sums.into_iter().enumerate() {
                let before = lanes.input(sum, lane).to_bits();
                lanes.set_outputs(sum, lane, [f64::from_bits(before.wrapping_add(added))]);
            }
            lanes.set_outputs(FIRST_RESULT, lane, entry.limbs.iter().copied());
        }
        passed
    }

    #[cold]
    fn run(&self, lanes: &Lanes, lane: usize, tag: u64, workspace: &mut Workspace) -> Option<Entry> {
        let mut state = scalar::State::new(Slots::default());
        let mut limbs = lanes.inputs_from(FIRST_OPERAND, lane);
        for (slot, &count) in state.slots.iter_mut().zip(&self.operands) {
            *slot = limbs_to_word(limbs.by_ref().take(count));
        }
        let mut caller = self.code.caller(lanes.amounts, &mut workspace.memory);
        if caller.call(&mut state, &[], &mut workspace.board, 0) != scalar::QUOTED {
            return None;
        }

        let (halves, results) = state.slots.split_at(SUM_SLOTS);
        let sum = |low: Word, high: Word| high.to::<u64>() << 32 | low.to::<u64>();
        let mut entry =
            Entry { tag, sums: [sum(halves[0], halves[1]), sum(halves[2], halves[3])], limbs: [0.0; MEMO_WORDS] };
        let limbs = results.iter().zip(&self.results).flat_map(|(&word, &count)| word_to_limbs(word, true, count));
        entry.limbs.iter_mut().zip(limbs).for_each(|(place, limb)| *place = limb);
        Some(entry)
    }
}

impl Lowering<'_> {
    /// `None` if the operands or the results are too many or too wide. The body must then run like any block.
    pub(super) fn memo(&mut self, key: Value, excess: u64, body: RegionId, label: Label) -> Option<()> {
        let ssa = self.ssa;
        let operands = self.outer_values_read(&ssa[body].statements);
        let bounds: Vec<_> = ssa[label].iter().map(|&value| stored_bounds(ssa.range(value))).collect();
        let fits_slots = operands.len().max(SUM_SLOTS + bounds.len()) <= SLOTS
            && operands.iter().all(|&value| ssa.range(value).width().total_bits() <= 256)
            && ssa[label].iter().all(|&value| ssa.range(value).fits(Width::word(true)));
        if !fits_slots || bounds.iter().map(Vec::len).sum::<usize>() > MEMO_WORDS {
            return None;
        }
        let code = scalar::Code::compile(&as_call(ssa, body, &operands), 0, Purpose::Running)?;

        let key = self.number(key).limb(0);
        let numbers: Vec<_> = operands.iter().map(|&operand| self.number(operand)).collect();
        let terms = std::iter::once(key).chain(numbers.iter().flat_map(|number| number.limbs.clone()));
        let inputs: Registers =
            self.running.sums.into_iter().chain(terms.map(|term| self.plan.register_of(term))).collect();
        let mut outputs = Registers::from_slice(&self.running.sums);
        for (&value, bounds) in ssa[label].iter().zip(&bounds) {
            let limbs = bounds.iter().map(|&bounds| {
                outputs.push(self.plan.temporary(Storage::Doubles));
                Term::new(outputs[outputs.len() - 1], bounds)
            });
            self.values.insert(value, Held::Number(Number::of_limbs(limbs)));
        }

        let operands = numbers.iter().map(|number| number.limbs.len()).collect();
        let body = Body { code, operands, results: bounds.iter().map(Vec::len).collect() };
        let function = move |lanes: Lanes| WORKSPACE.with_borrow_mut(|workspace| body.recall(lanes, workspace));
        let passed = self.plan.temporary(Storage::Mask);
        let run = Run {
            mask: Some(self.active),
            result: Some(passed),
            attachment: Some(Attachment::Function(Arc::new(function))),
            ..self.plan.draft(Kernel::EachLane, &inputs, &[])
        };
        self.plan.update(run, &outputs);
        self.active = passed;
        if excess != 0 {
            self.guard_counts(excess, None);
        }
        Some(())
    }
}

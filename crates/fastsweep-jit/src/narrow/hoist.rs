//! Moves the divisions that need only the trade to the start of the call.
//!
//! A call is mostly one long chain of dependent results, and the spot price is usually its first link. Started first,
//! it runs while the processor works through whatever the source does before it, mispredicted branches included.

use cranelift_codegen::ir::{Block, Function, Inst, Value, ValueDef};
use fastsweep_sol::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

/// Their results wait in registers, of which there are few.
const MOST_CALLS: usize = 3;

struct Slicer<'a> {
    function: &'a Function,
    board: Value,
    pure_calls: &'a FxHashSet<Inst>,
    verdicts: FxHashMap<Inst, bool>,
}

impl Slicer<'_> {
    fn operands(&self, inst: Inst) -> impl Iterator<Item = Option<Inst>> + use<> {
        let operands = self.function.dfg.inst_args(inst).iter().filter(|&&value| value != self.board);
        let definition = |&value| match self.function.dfg.value_def(value) {
            ValueDef::Result(inst, _) => Some(inst),
            _ => None,
        };
        operands.map(definition).collect::<Vec<_>>().into_iter()
    }

    fn needs_only_the_trade(&mut self, inst: Inst) -> bool {
        if let Some(&verdict) = self.verdicts.get(&inst) {
            return verdict;
        }
        let opcode = self.function.dfg.insts[inst].opcode();
        let is_movable = match () {
            () if opcode.is_call() => self.pure_calls.contains(&inst),
            // The code never writes the fields of the board that it reads.
            () if opcode.can_load() => self.function.dfg.inst_args(inst) == [self.board],
            () => !opcode.can_trap(),
        };
        let verdict = is_movable
            && with_stack(|| {
                self.operands(inst).all(|operand| operand.is_some_and(|inst| self.needs_only_the_trade(inst)))
            });
        self.verdicts.insert(inst, verdict);
        verdict
    }

    /// Adds an instruction to `slice`, after all that it needs.
    fn collect(&mut self, inst: Inst, slice: &mut Vec<Inst>) {
        if self.verdicts.insert(inst, false) == Some(true) {
            with_stack(|| self.operands(inst).flatten().for_each(|operand| self.collect(operand, slice)));
            slice.push(inst);
        }
    }
}

/// `likely` are the pure calls that most calls of the strategy make.
pub(super) fn hoist(
    function: &mut Function,
    entry: Block,
    board: Value,
    pure_calls: &FxHashSet<Inst>,
    likely: &[Inst],
) {
    let mut slicer = Slicer { function, board, pure_calls, verdicts: FxHashMap::default() };
    let is_wanted =
        |&call: &Inst| slicer.function.layout.inst_block(call).is_some() && slicer.needs_only_the_trade(call);
    let (calls, mut slice): (Vec<_>, _) =
        (likely.iter().copied().filter(is_wanted).take(MOST_CALLS).collect(), Vec::new());
    calls.into_iter().for_each(|call| slicer.collect(call, &mut slice));
    let first = function.layout.first_inst(entry).expect("the entry block ends in a jump");
    for inst in slice {
        function.layout.remove_inst(inst);
        function.layout.insert_inst(inst, first);
    }
}

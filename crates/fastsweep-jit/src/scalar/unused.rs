//! Removes the instructions whose results nothing uses. Cranelift itself would keep the loads among them.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Function, Opcode};

/// One pass backwards is enough, as blocks are in the order in which they were emitted, and a loop's values go round
/// through jumps.
pub(super) fn remove(function: &mut Function) {
    function.dfg.resolve_all_aliases();
    let mut used = EntitySet::new();
    let layout = &function.layout;
    let instructions: Vec<_> = layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
    for instruction in instructions.into_iter().rev() {
        let (opcode, results) = (function.dfg.insts[instruction].opcode(), function.dfg.inst_results(instruction));
        let has_effect = results.is_empty() || matches!(opcode, Opcode::Call | Opcode::CallIndirect);
        if has_effect || results.iter().any(|&result| used.contains(result)) {
            function.dfg.inst_values(instruction).for_each(|value| _ = used.insert(value));
        } else {
            function.layout.remove_inst(instruction);
        }
    }
}

//! Removes instructions and block parameters that nothing needs.
//!
//! The compiler emits every limb of every result, and the gas meter, without knowing what will be used.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Block, BlockArg, Function, Inst, InstBuilder, InstructionData, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};

/// Only jumps pass arguments to blocks.
fn jump_arguments(function: &Function, inst: Inst) -> Option<(Block, Vec<Value>)> {
    let InstructionData::Jump { destination, .. } = function.dfg.insts[inst] else { return None };
    let pool = &function.dfg.value_lists;
    Some((destination.block(pool), destination.args(pool).filter_map(|arg| arg.as_value()).collect()))
}

pub(super) fn sweep(function: &mut Function, pure_calls: &FxHashSet<Inst>) {
    let insts: Vec<Inst> = function.layout.blocks().flat_map(|block| function.layout.block_insts(block)).collect();
    let mut jumps = FxHashMap::<Block, Vec<(Inst, Vec<Value>)>>::default();
    let mut needed = EntitySet::<Inst>::new();
    let mut pending = Vec::new();
    for &inst in &insts {
        let opcode = function.dfg.insts[inst].opcode();
        if opcode.is_terminator() || opcode.can_store() || (opcode.is_call() && !pure_calls.contains(&inst)) {
            needed.insert(inst);
            pending.extend(function.dfg.inst_args(inst));
        }
        if let Some((target, args)) = jump_arguments(function, inst) {
            jumps.entry(target).or_default().push((inst, args));
        }
    }

    let mut live = EntitySet::<Value>::new();
    while let Some(value) = pending.pop() {
        match function.dfg.value_def(value) {
            _ if !live.insert(value) => {}
            ValueDef::Result(inst, _) if needed.insert(inst) => pending.extend(function.dfg.inst_args(inst)),
            ValueDef::Param(block, index) => {
                pending.extend(jumps.get(&block).into_iter().flatten().map(|(_, args)| args[index]))
            }
            _ => {}
        }
    }

    insts.into_iter().filter(|&inst| !needed.contains(inst)).for_each(|inst| function.layout.remove_inst(inst));
    for (block, jumps) in jumps {
        let params = function.dfg.block_params(block).to_vec();
        for (jump, args) in jumps {
            let kept = args.into_iter().zip(&params).filter(|&(_, &param)| live.contains(param));
            function.replace(jump).jump(block, &kept.map(|(arg, _)| BlockArg::from(arg)).collect::<Vec<_>>());
        }
        params
            .into_iter()
            .filter(|&param| !live.contains(param))
            .for_each(|param| function.dfg.remove_block_param(param));
    }
}

//! Passes over the plan. Lowering is generous: it computes every limb, and every form that a value may be needed in.

use fastsweep_kernels::Kernel;

use super::plan::{Instruction, Lifetime, Plan, Register, Run};

/// Fewer runs than this cost less than a mispredicted skip.
const LEAST_SKIPPED_RUNS: usize = 3;

/// `results` are the registers that are read after the last instruction.
pub(super) fn optimise(plan: &mut Plan, results: &[Register]) {
    remove_dead_code(plan, results);
    remove_short_skips(plan);
    remove_dead_code(plan, results);
    coalesce_copies(plan, results);
    fuse_neighbours(plan, results);
}

fn remove_dead_code(plan: &mut Plan, results: &[Register]) {
    let mut writers = vec![Vec::new(); plan.registers.len()];
    let mut is_live = vec![false; plan.instructions.len()];
    let mut pending = results.to_vec();
    for (index, instruction) in plan.instructions.iter().enumerate() {
        let written = instruction.writes();
        if written.is_empty() || written.iter().any(|register| plan.registers[register.0].1 == Lifetime::Memory) {
            is_live[index] = true;
            pending.extend(instruction.reads());
        }
        written.into_iter().for_each(|register| writers[register.0].push(index));
    }
    while let Some(register) = pending.pop() {
        for index in std::mem::take(&mut writers[register.0]) {
            if !std::mem::replace(&mut is_live[index], true) {
                pending.extend(plan.instructions[index].reads());
            }
        }
    }
    retain(plan, &is_live);
}

fn retain(plan: &mut Plan, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    plan.instructions.retain(|_| is_kept.next() == Some(&true));
}

/// Running code for no lane does no harm.
fn remove_short_skips(plan: &mut Plan) {
    let mut is_kept = vec![true; plan.instructions.len()];
    let (mut open, mut runs) = (Vec::new(), 0);
    for (index, instruction) in plan.instructions.iter().enumerate() {
        match instruction {
            Instruction::Run(Run { kernel: Kernel::MulDiv(_), .. }) | Instruction::Loop => runs += LEAST_SKIPPED_RUNS,
            Instruction::Run(_) => runs += 1,
            &Instruction::SkipIfNone { is_likely, .. } => open.push((index, runs, is_likely)),
            Instruction::EndSkip => {
                let (start, runs_before, is_likely) = open.pop().expect("a skip is open");
                is_kept[start] = runs - runs_before >= if is_likely { 1 } else { LEAST_SKIPPED_RUNS };
                is_kept[index] = is_kept[start];
            }
            _ => {}
        }
    }
    retain(plan, &is_kept);
}

/// For each register, the instructions that read it and those that write it. A result is read after the last.
fn uses(plan: &Plan, results: &[Register]) -> [Vec<Vec<usize>>; 2] {
    let [mut readers, mut writers] = [(); 2].map(|()| vec![Vec::new(); plan.registers.len()]);
    for (index, instruction) in plan.instructions.iter().enumerate() {
        instruction.reads().into_iter().for_each(|register| readers[register.0].push(index));
        instruction.writes().into_iter().for_each(|register| writers[register.0].push(index));
    }
    results.iter().for_each(|register| readers[register.0].push(plan.instructions.len()));
    [readers, writers]
}

/// Where a value is made only to be copied, as at the end of a loop's round, it is made in the target instead.
fn coalesce_copies(plan: &mut Plan, results: &[Register]) {
    let [readers, mut writers] = uses(plan, results);
    let mut is_kept = vec![true; plan.instructions.len()];
    for (index, keeps_copy) in is_kept.iter_mut().enumerate() {
        let Instruction::Run(Run { kernel: Kernel::Copy, inputs, outputs, lanes, .. }) = &plan.instructions[index]
        else {
            continue;
        };
        let (source, target, lanes) = (inputs[0], outputs[0], *lanes);
        let &[made_at] = &writers[source.0][..] else { continue };
        let between = made_at + 1..index;
        let is_disturbed = readers[target.0].iter().chain(&writers[target.0]).any(|use_at| between.contains(use_at));
        let crosses_loop =
            |instruction: &Instruction| matches!(instruction, Instruction::Loop | Instruction::RepeatIfAny(_));
        if readers[source.0] != [index] || is_disturbed || plan.instructions[between].iter().any(crosses_loop) {
            continue;
        }
        // Other kernels read each group of lanes before they write it.
        if let Instruction::Run(maker) = &mut plan.instructions[made_at]
            && !matches!(maker.kernel, Kernel::Pack | Kernel::Unpack | Kernel::EachLane)
            && maker.lanes == lanes
            && plan.registers[source.0] == plan.registers[target.0]
        {
            maker.outputs.iter_mut().filter(|output| **output == source).for_each(|output| *output = target);
            writers[target.0].push(made_at);
            *keeps_copy = false;
        }
    }
    retain(plan, &is_kept);
}

/// Merges two runs into one where a kernel does both, which saves a call and often a column.
fn fuse_neighbours(plan: &mut Plan, results: &[Register]) {
    let [readers, _] = uses(plan, results);
    let mut fused: Vec<Instruction> = Vec::with_capacity(plan.instructions.len());
    for instruction in std::mem::take(&mut plan.instructions) {
        if let (Some(Instruction::Run(first)), Instruction::Run(second)) = (fused.last_mut(), &instruction)
            && (first.lanes, first.mask) == (second.lanes, second.mask)
            && fuse(first, second, &readers)
        {
            continue;
        }
        fused.push(instruction);
    }
    plan.instructions = fused;
}

fn fuse(first: &mut Run, second: &Run, readers: &[Vec<usize>]) -> bool {
    let &[output] = &first.outputs[..] else { return false };
    let feeds = second.inputs.iter().position(|&input| input == output);
    let double = match (first.kernel, second.kernel, feeds) {
        // Only exact products are added to, so leaving out the rounding changes nothing.
        (Kernel::Mul, Kernel::Add, Some(position)) if readers[output.0].len() == 1 => {
            first.kernel = Kernel::MulAdd;
            first.inputs.push(second.inputs[1 - position]);
            first.outputs.clone_from(&second.outputs);
            return true;
        }
        (Kernel::Add, Kernel::Add, Some(position)) if readers[output.0].len() == 1 => {
            first.kernel = Kernel::AddThree;
            first.inputs.push(second.inputs[1 - position]);
            first.outputs.clone_from(&second.outputs);
            return true;
        }
        (Kernel::Copy, Kernel::Copy, None) => Kernel::CopyTwo,
        (Kernel::Add, Kernel::Add, None) => Kernel::AddTwo,
        (Kernel::Sub, Kernel::Sub, None) => Kernel::SubTwo,
        (Kernel::Mul, Kernel::Mul, None) => Kernel::MulTwo,
        (Kernel::Select, Kernel::Select, None) => Kernel::SelectTwo,
        _ => return false,
    };
    first.kernel = double;
    first.inputs.extend_from_slice(&second.inputs);
    first.outputs.extend_from_slice(&second.outputs);
    true
}

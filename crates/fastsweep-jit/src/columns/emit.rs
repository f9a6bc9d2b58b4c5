//! Cranelift turns the plan into straight calls of kernels, with the skips and loops between them.
//!
//! Each call then has a branch of its own to be predicted, which a loop over the plan would not give it.

use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, SigRef, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::Module;
use fastsweep_kernels::{Extra, Index, Kernel, Mask, Step};
use fastsweep_market::SimdLevel;

use super::allocate::Allocation;
use super::plan::{Attachment, DISCARDED, Instruction, Logic, NONE, Plan, Register, Run};
use crate::machine_code::{Assembly, MachineCode, integer_signature};

struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    allocation: &'a Allocation,
    kernel_signature: SigRef,
    /// The function's three parameters.
    columns: Value,
    amounts: Value,
    masks: Value,
    level: SimdLevel,
    /// The operands of the runs that have yet to be emitted.
    steps: std::slice::Iter<'a, Step>,
}

/// The code takes the columns, the amounts and the masks. It has the addresses of these steps in it.
pub(super) fn emit(plan: &Plan, allocation: &Allocation, level: SimdLevel) -> Option<(MachineCode, Vec<Step>)> {
    let step_of = |instruction: &Instruction| match instruction {
        Instruction::Run(run) => Some(step(run, allocation)),
        _ => None,
    };
    let steps: Vec<_> = plan.instructions.iter().filter_map(step_of).collect();
    let mut assembly = Assembly::new(false)?;
    let mut function = assembly.declare(3, 1)?;
    let kernel_signature = integer_signature(function.signature.clone(), 4, 0);
    let kernel_signature = function.import_signature(kernel_signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let &[columns, amounts, masks] = builder.block_params(entry) else { return None };

    let mut emitter =
        Emitter { builder, allocation, kernel_signature, columns, amounts, masks, level, steps: steps.iter() };
    emitter.instructions(&plan.instructions);
    let Emitter { mut builder, .. } = emitter;
    builder.ins().return_(&[columns]);
    builder.seal_all_blocks();
    builder.finalize(assembly.module.target_config());
    assembly.define(0, function)?;
    Some((assembly.finish()?, steps))
}

impl Emitter<'_> {
    fn offset(&self, mask: Register) -> i32 {
        (self.allocation.place(mask).expect("a mask in use has a place") * size_of::<Mask>()) as i32
    }

    fn load(&mut self, mask: Register) -> Value {
        let offset = self.offset(mask);
        self.builder.ins().load(I128, MemFlagsData::new().with_notrap(), self.masks, offset)
    }

    /// Not zero if the mask has a lane.
    fn any_of(&mut self, mask: Register) -> Value {
        let mask = self.load(mask);
        let (low, high) = self.builder.ins().isplit(mask);
        self.builder.ins().bor(low, high)
    }

    fn store(&mut self, mask: Register, value: Value) {
        let offset = self.offset(mask);
        self.builder.ins().store(MemFlagsData::new().with_notrap(), value, self.masks, offset);
    }

    fn instructions(&mut self, instructions: &[Instruction]) {
        // The end of each open skip, and the head of each open loop.
        let mut open = Vec::new();
        for instruction in instructions {
            match *instruction {
                Instruction::Run(ref run) => self.run(run),
                Instruction::Immediate { result, value } => {
                    let value = self.builder.ins().iconst(I64, value as i64);
                    let value = self.builder.ins().uextend(I128, value);
                    self.store(result, value);
                }
                Instruction::Logic { op, result, operands } => self.logic(op, result, operands),
                Instruction::SkipIfNone { mask, .. } => {
                    let (lanes, body, end) =
                        (self.any_of(mask), self.builder.create_block(), self.builder.create_block());
                    self.builder.ins().brif(lanes, body, &[], end, &[]);
                    self.builder.switch_to_block(body);
                    open.push(end);
                }
                Instruction::EndSkip => {
                    let end = open.pop().expect("a skip is open");
                    self.builder.ins().jump(end, &[]);
                    self.builder.switch_to_block(end);
                }
                Instruction::Loop => {
                    let head = self.builder.create_block();
                    self.builder.ins().jump(head, &[]);
                    self.builder.switch_to_block(head);
                    open.push(head);
                }
                Instruction::RepeatIfAny(mask) => {
                    let (lanes, after) = (self.any_of(mask), self.builder.create_block());
                    self.builder.ins().brif(lanes, open.pop().expect("a loop is open"), &[], after, &[]);
                    self.builder.switch_to_block(after);
                }
            }
        }
    }

    fn logic(&mut self, op: Logic, result: Register, operands: [Register; 2]) {
        let a = self.load(operands[0]);
        let b = if operands[0] == operands[1] { a } else { self.load(operands[1]) };
        let value = match op {
            Logic::Or if a == b => a,
            Logic::Or => self.builder.ins().bor(a, b),
            Logic::And => self.builder.ins().band(a, b),
            Logic::AndNot => {
                let complement = self.builder.ins().bnot(b);
                self.builder.ins().band(a, complement)
            }
            Logic::Add => self.builder.ins().iadd(a, b),
            Logic::Xor => self.builder.ins().bxor(a, b),
        };
        self.store(result, value);
    }

    fn run(&mut self, run: &Run) {
        let step = std::ptr::from_ref(self.steps.next().expect("each run has a step")).expose_provenance();
        let step = self.builder.ins().iconst(I64, step as i64);
        let kernel = (run.kernel.function(self.level) as *const ()).expose_provenance();
        let kernel = self.builder.ins().iconst(I64, kernel as i64);
        self.builder.ins().call_indirect(
            self.kernel_signature,
            kernel,
            &[self.columns, self.amounts, self.masks, step],
        );
    }
}

fn step(run: &Run, allocation: &Allocation) -> Step {
    let index = |register: Register| allocation.place(register).expect("a register in use has a place") as Index;
    let [inputs, outputs] = [&run.inputs, &run.outputs].map(|all| all.iter().copied().map(index).collect::<Vec<_>>());
    let padded = |indices: &[Index], place: usize| indices.get(place).copied().unwrap_or_default();
    let extra = match (run.kernel, run.attachment.clone()) {
        (_, Some(Attachment::Table(entries))) => Some(Extra::Table(entries)),
        (_, Some(Attachment::Function(function))) => {
            Some(Extra::EachLane { inputs: inputs.clone(), outputs: outputs.clone(), function })
        }
        (Kernel::ShiftedLimb { .. }, _) => Some(Extra::Limbs(std::array::from_fn(|place| padded(&inputs, place + 1)))),
        _ => None,
    };
    Step {
        inputs: std::array::from_fn(|place| padded(&inputs, place)),
        outputs: std::array::from_fn(|place| padded(&outputs, place)),
        lanes: index(run.lanes),
        mask: index(run.mask.unwrap_or(NONE)),
        result: index(run.result.unwrap_or(DISCARDED)),
        constants: run.constants,
        extra: extra.map(Box::new),
    }
}

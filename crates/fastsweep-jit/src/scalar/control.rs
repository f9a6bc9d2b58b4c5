//! Functions, regions and the instructions that hold regions.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, SourceLoc};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;
use fastsweep_sol::with_stack;

use super::flatten::is_better_flat;
use super::fraction::Fractions;
use super::limbs::{Emitter, Limb, Limbs, ONES, ZERO};
use super::numbers::{InLimbs, Num};
use super::{ABANDONED, Lowering, Output, State};
use crate::memory::HEAP_BYTES;
use crate::ssa::{Charge, End, Exit, Inst, Label, Op, RegionId, Ssa, Value};

/// An arm taken less often than this is laid out of the way.
const RARE: f64 = 0.05;

impl<'a> Lowering<'a> {
    pub(super) fn new(
        ssa: &'a Ssa,
        output: &'a mut Output,
        callees: Vec<FuncRef>,
        mut builder: FunctionBuilder<'a>,
    ) -> Self {
        let [entry, exit, abandon] = [(); 3].map(|()| builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.append_block_param(exit, I64);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let params = builder.block_params(entry).to_vec();
        let sums = [builder.declare_var(I64), builder.declare_var(I64)];
        let mut emit = Emitter { builder };
        let amounts = emit.load((params[0], offset_of!(State, amounts) as i32), 1)[0];
        let parameters = emit.load((params[0], offset_of!(State, parameters) as i32), 1)[0];
        Self {
            ssa,
            output,
            callees,
            state: params[0],
            board: params[1],
            memory: params[2],
            exit,
            abandon,
            amounts,
            parameters,
            sums,
            operand_space: None,
            emit,
            numbers: Vec::new(),
            values: Default::default(),
            labels: Default::default(),
            terms: Default::default(),
            open_loops: 0,
            fractions: Fractions::default(),
            span: None,
            trouble: ZERO,
            enabled: ONES,
        }
    }

    pub(super) fn function(mut self, index: usize, config: TargetFrontendConfig) {
        let function = &self.ssa.functions[index];
        if index == 0 {
            self.set_sums(&[ZERO; 2]);
            if self.ssa.values.iter().any(|definition| definition.op == Op::Allocate) {
                self.emit.store(self.heap_top(), &[Limb::Known(HEAP_BYTES)]);
            }
        } else {
            let entry = self.emit.builder.current_block().expect("the function has begun");
            let limbs: Limbs = self.emit.builder.block_params(entry)[3..].iter().copied().map(Limb::Computed).collect();
            self.receive(&function.params, &limbs);
            self.load_sums();
        }

        // Only the body's own end jumps to the function's label.
        self.statements(function.body, Fractions::of(self.ssa, function.body));
        let mut returned = Limbs::from_slice(&[ZERO]);
        match &self.ssa[function.body].end {
            End::Exit(..) => self.end(function.body),
            End::Jump(_, results) => {
                if index > 0 {
                    self.store_sums();
                    returned.extend(self.flattened(results, &self.ssa[function.label]));
                } else {
                    self.commit(results);
                }
                self.leave(&returned);
            }
        }
        self.failing_blocks(self.emit.builder.func.signature.returns.len());
        self.emit.builder.finalize(config);
    }

    fn failing_blocks(&mut self, results: usize) {
        self.emit.enter(self.abandon);
        self.emit.jump(self.exit, &[Limb::Known(ABANDONED)]);
        self.emit.enter(self.exit);
        let mut returned = Limbs::from_elem(ZERO, results);
        returned[0] = Limb::Computed(self.emit.builder.block_params(self.exit)[0]);
        self.leave(&returned);
        self.emit.builder.set_cold_block(self.abandon);
        self.emit.builder.set_cold_block(self.exit);
    }

    fn leave(&mut self, limbs: &[Limb]) {
        let values: Vec<_> = limbs.iter().map(|&limb| self.emit.value(limb)).collect();
        self.emit.builder.ins().return_(&values);
    }

    fn load_sums(&mut self) {
        let sums = self.emit.load(self.in_state(offset_of!(State, sums)), 2);
        self.set_sums(&sums);
    }

    fn store_sums(&mut self) {
        let sums = self.sums_of_charges();
        self.emit.store(self.in_state(offset_of!(State, sums)), &sums);
    }

    /// The limbs of `args`, as many for each as its parameter has.
    pub(super) fn flattened(&mut self, args: &[Value], params: &[Value]) -> Limbs {
        let limbs_of = |(&arg, &param): (&Value, &Value)| {
            let num = self.number(arg);
            self.limbs(num, self.ssa.range(param).limb_count())
        };
        args.iter().zip(params).flat_map(limbs_of).collect()
    }

    /// The reverse of `flattened`.
    pub(super) fn receive(&mut self, params: &[Value], mut limbs: &[Limb]) {
        for &param in params {
            let range = self.ssa.range(param);
            let own = limbs.split_off(..range.limb_count()).expect("each parameter has its limbs");
            let num = self.new_number(own, range.clone());
            self.values.insert(param, num);
        }
    }

    pub(super) fn open_label(&mut self, label: Label) -> Block {
        let (block, params) = (self.emit.builder.create_block(), &self.ssa[label]);
        let limbs = self.emit.parameters(block, params.iter().map(|&param| self.ssa.range(param).limb_count()).sum());
        self.receive(params, &limbs);
        self.labels.insert(label, block);
        block
    }

    pub(super) fn jump(&mut self, label: Label, args: &[Value]) {
        let mut limbs = self.flattened(args, &self.ssa[label]);
        limbs.extend(self.carried_magnitudes(label, args));
        self.emit.jump(self.labels[&label], &limbs);
    }

    pub(super) fn statements(&mut self, region: RegionId, fractions: Fractions) {
        let outer = std::mem::replace(&mut self.fractions, fractions);
        for statement in &self.ssa[region].statements {
            self.span = statement.span;
            let place =
                statement.span.map_or_else(SourceLoc::default, |span| SourceLoc::new(span.bytes().start as u32));
            self.emit.builder.set_srcloc(place);
            with_stack(|| self.instruction(&statement.inst));
        }
        self.fractions = outer;
    }

    fn region(&mut self, region: RegionId) {
        self.statements(region, Fractions::of(self.ssa, region));
        self.end(region);
    }

    pub(super) fn end(&mut self, region: RegionId) {
        match self.ssa[region].end {
            End::Jump(label, ref args) => self.jump(label, args),
            End::Exit(exit, span) => {
                self.span = span;
                let status = self.status_of(exit);
                self.emit.jump(self.exit, &[status]);
            }
        }
    }

    fn status_of(&mut self, exit: Exit) -> Limb {
        match exit {
            Exit::Abandon => self.abandoned_here(),
            Exit::Revert(failure) => Limb::Known(failure.into()),
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        match *inst {
            Inst::Define(value) => {
                let num = self.define(&self.ssa[value]);
                self.values.insert(value, num);
            }
            Inst::Guard { condition, truth, exit } => self.guard_truth(condition, truth, exit),
            Inst::Store { address, value, ref allowed } => {
                let [address, value] = [address, value].map(|operand| self.number(operand));
                self.store(address, value, allowed);
            }
            Inst::Clear { address, bytes } => {
                let [address, bytes] = [address, bytes].map(|operand| self.number(operand));
                self.clear(address, bytes);
            }
            Inst::Watch { index, value } => {
                let value = self.number(value);
                self.watch(index, value);
            }
            Inst::Charge { index, scale } => self.charge(index, scale),
            Inst::GuardCounts { excess, .. } => {
                let counts = self.sum_of_charges(Charge::COUNTS);
                let trouble = self.emit.and(counts, Limb::Known(excess));
                self.guard(trouble);
            }
            Inst::If { condition, arms, label, share } => {
                let condition = self.number(condition);
                // Guards are told apart only outside such arms.
                let may_flatten = self.output.guards.is_none();
                match self.enabled != ONES || (may_flatten && is_better_flat(self.ssa, arms, label, share)) {
                    true => self.run_both(condition, arms, label),
                    false => self.fork(condition, arms, label, share),
                }
            }
            Inst::Block { body, label } => {
                let end = self.open_label(label);
                self.region(body);
                self.emit.enter(end);
            }
            Inst::Memo { key, excess, body, label } => self.memo(key, excess, body, label),
            Inst::Loop { body, label, ref initial } => self.repeat(body, label, initial),
            Inst::Call { function, ref args, ref results } => self.call(function, args, results),
        }
    }

    fn guard_truth(&mut self, condition: Value, truth: bool, exit: Exit) {
        let condition = self.number(condition);
        let test = self.test(condition);
        let fails = if truth { !test } else { test };
        if exit == Exit::Abandon {
            return self.guard_against(fails);
        }
        let status = self.status_of(exit);
        self.exit_if(fails, status);
    }

    fn fork(&mut self, condition: Num, arms: [RegionId; 2], label: Label, share: f64) {
        let blocks = [self.emit.builder.create_block(), self.emit.builder.create_block()];
        let (test, end) = (self.test(condition), self.open_label(label));
        self.emit.branch(test, blocks, &[]);
        for (arm, share) in [share, 1.0 - share].into_iter().enumerate() {
            if share < RARE {
                self.emit.builder.set_cold_block(blocks[arm]);
            }
            self.emit.enter(blocks[arm]);
            self.region(arms[arm]);
        }
        self.emit.enter(end);
    }

    /// Runs both arms, and selects the values, the sums of charges and the failed guards of the chosen one.
    fn run_both(&mut self, condition: Num, arms: [RegionId; 2], label: Label) {
        let (outer, bit) = (self.enabled, self.limb(condition));
        let masks = [self.emit.sub(ZERO, bit), self.emit.sub(bit, Limb::Known(1))];
        let (sums, trouble) = (self.sums_of_charges(), std::mem::replace(&mut self.trouble, ZERO));
        let [yes, no] = [0, 1].map(|arm| {
            self.enabled = self.emit.and(outer, masks[arm]);
            self.set_sums(&sums);
            self.statements(arms[arm], Fractions::default());
            let mut limbs = Limbs::from_slice(&self.sums_of_charges());
            limbs.push(std::mem::replace(&mut self.trouble, ZERO));
            limbs.extend(self.flattened(self.ssa[arms[arm]].end.args(), &self.ssa[label]));
            limbs
        });
        self.enabled = outer;
        let test = self.test(condition);
        let chosen = self.emit.select_all(test, &yes, &no);
        self.set_sums(&chosen[..2]);
        self.trouble = trouble;
        self.guard(chosen[2]);
        self.receive(&self.ssa[label], &chosen[3..]);
    }

    fn call(&mut self, function: usize, args: &[Value], results: &[Value]) {
        let limbs = self.flattened(args, &self.ssa.functions[function].params);
        let mut values = vec![self.state, self.board, self.memory];
        values.extend(limbs.into_iter().map(|limb| self.emit.value(limb)));
        self.store_sums();
        let call = self.emit.builder.ins().call(self.callees[function], &values);
        let returned: Limbs = self.emit.builder.inst_results(call).iter().copied().map(Limb::Computed).collect();

        let has_failed = self.emit.is_nonzero(returned[0]);
        self.exit_if(has_failed, returned[0]);
        self.load_sums();
        self.receive(results, &returned[1..]);
    }
}

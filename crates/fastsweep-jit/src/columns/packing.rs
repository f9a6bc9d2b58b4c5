//! Where few lanes are active and much work follows, those lanes are moved to the front and the kernels run shorter.
//!
//! A filter's update for each silent step is the usual case: a quarter of the lanes need one round, and few need three.

use fastsweep_kernels::Kernel;
use fastsweep_sol::with_stack;
use rustc_hash::FxHashSet;

use super::boundary::Running;
use super::numbers::{Number, limb_count};
use super::plan::{ALL, Instruction, NONE, Register, Run, Storage};
use super::terms::Term;
use super::{Held, Lowering, Unsupported};
use crate::ssa::{Definition, End, Inst, Op, RegionId, Ssa, Statement, Value};

/// The usual number of rounds of a loop, for want of better.
const ROUNDS: f64 = 3.0;
/// Moving one lane of a column costs as much as this many lanes of a plain kernel.
const MOVE_COST: f64 = 3.0;
/// A kernel costs this share of its full time however few its lanes are.
const FIXED_SHARE: f64 = 0.25;

/// In runs of a plain kernel, roughly.
fn cost_of(ssa: &Ssa, definition: &Definition) -> f64 {
    let limbs = |value: &Value| limb_count(ssa.range(*value)) as f64;
    let longest = definition.args.iter().map(limbs).fold(1.0, f64::max);
    match definition.op {
        Op::Copy if !definition.is_guarded => 0.0,
        Op::Mul => 2.0 * definition.args.iter().map(limbs).product::<f64>(),
        Op::Div | Op::MulDiv | Op::Sqrt if longest > 1.0 => 5.0 * longest,
        Op::Div | Op::MulDiv | Op::Sqrt | Op::Shl | Op::Shr | Op::Wrap(_) | Op::Lookup(_) => 3.0 * longest,
        _ => longest,
    }
}

/// `None` if the statement cannot run on packed lanes: it uses memory, or jumps to a label outside it.
fn packed_cost(ssa: &Ssa, statement: &Statement, open: &mut Vec<crate::ssa::Label>) -> Option<f64> {
    match statement.inst {
        Inst::Store { .. } | Inst::Clear { .. } => None,
        Inst::Define(value) if matches!(ssa[value].op, Op::Load | Op::Input(_) | Op::Slot(_)) => None,
        Inst::Define(value) => Some(cost_of(ssa, &ssa[value])),
        ref inst => {
            let outer = open.len();
            open.extend(inst.label());
            let cost_of_region = |&region: &RegionId| {
                let escapes = matches!(ssa[region].end, End::Jump(label, _) if !open.contains(&label));
                let costs = ssa[region].statements.iter().map(|nested| with_stack(|| packed_cost(ssa, nested, open)));
                if escapes { None } else { costs.sum::<Option<f64>>() }
            };
            let nested: Option<f64> = inst.regions().iter().map(cost_of_region).sum();
            open.truncate(outer);
            Some(1.0 + nested? * if matches!(inst, Inst::Loop { .. }) { ROUNDS } else { 1.0 })
        }
    }
}

/// Every value that some statements read, at any depth.
fn values_read(ssa: &Ssa, statements: &[Statement]) -> FxHashSet<Value> {
    let mut read = FxHashSet::default();
    ssa.walk(statements, &mut |statement| {
        read.extend(ssa.operands(&statement.inst));
        read.extend(statement.inst.regions().iter().flat_map(|&region| ssa[region].end.args()));
    });
    read
}

impl Lowering<'_> {
    pub(super) fn statements_with_packing(&mut self, region: RegionId) -> Result<(), Unsupported> {
        let ssa = self.ssa;
        let mut rest = &ssa[region].statements[..];
        while !rest.is_empty() {
            let is_sparse = self.occupancy + FIXED_SHARE < 1.0;
            let costs = rest.iter().map_while(|it| packed_cost(ssa, it, &mut Vec::new()).filter(|_| is_sparse));
            let costs: Vec<_> = costs.collect();
            let (run, after) = rest.split_at(costs.len().max(1));
            let saving = costs.iter().sum::<f64>() * (1.0 - self.occupancy - FIXED_SHARE);
            rest = after;
            match self.worthwhile_moves(run, saving, after, ssa[region].end.args()) {
                Some([inputs, outputs]) if self.active != NONE => self.packed(run, &inputs, &outputs)?,
                _ => self.statements(run)?,
            }
        }
        Ok(())
    }

    /// The values that some statements read and that have been computed before them.
    pub(super) fn outer_values_read(&self, statements: &[Statement]) -> Vec<Value> {
        let mut values: Vec<_> = values_read(self.ssa, statements).into_iter().collect();
        values.retain(|value| self.values.contains_key(value));
        values.sort_unstable();
        values
    }

    /// The values that go into a run and those that come out of it, if moving them costs less than it saves.
    fn worthwhile_moves(
        &self,
        run: &[Statement],
        saving: f64,
        after: &[Statement],
        last: &[Value],
    ) -> Option<[Vec<Value>; 2]> {
        const LEAST_MOVES: f64 = 25.0;
        let each = FIXED_SHARE + MOVE_COST * self.occupancy;
        if saving <= LEAST_MOVES * each.max(1.0) {
            return None;
        }
        let ssa = self.ssa;
        let inputs = self.outer_values_read(run);
        let needed = values_read(ssa, after);
        let results = run.iter().flat_map(|statement| ssa.results(&statement.inst)).copied();
        let outputs: Vec<_> = results.filter(|value| needed.contains(value) || last.contains(value)).collect();
        let columns: usize = inputs.iter().chain(&outputs).map(|&value| limb_count(ssa.range(value))).sum();
        (saving > (LEAST_MOVES + columns as f64) * each).then_some([inputs, outputs])
    }

    /// Moves a value's lanes, with the kernel for its columns or the one for its mask.
    fn moved(&mut self, held: Held, list: Register, [of_columns, of_masks]: [Kernel; 2]) -> Held {
        let plan = &mut self.plan;
        match held {
            Held::Truth(constant @ (NONE | ALL)) => Held::Truth(constant),
            Held::Truth(mask) => {
                Held::Truth(plan.compute(Run { mask: Some(mask), ..plan.draft(of_masks, &[list], &[]) }, 0, true)[0])
            }
            Held::Number(number) => {
                let mut move_term = |term: Term| Term {
                    register: term.register.map(|register| plan.column(of_columns, &[list, register], &[])),
                    ..term
                };
                Held::Number(Number {
                    whole: number.whole.map(&mut move_term),
                    limbs: number.limbs.into_iter().map(move_term).collect(),
                })
            }
        }
    }

    fn moved_mask(&mut self, mask: Register, list: Register, kernel: Kernel) -> Register {
        let run = Run { mask: Some(mask), ..self.plan.draft(kernel, &[list], &[]) };
        self.plan.compute(run, 0, true)[0]
    }

    fn packed(&mut self, run: &[Statement], inputs: &[Value], outputs: &[Value]) -> Result<(), Unsupported> {
        let (entered, outer_running, outer_lanes, occupancy) =
            (self.active, self.running, self.plan.lanes, self.occupancy);
        let at_end = self.plan.variable_mask(NONE);
        let (list, count) = (self.plan.temporary(Storage::Integers), self.plan.temporary(Storage::Mask));
        self.plan.instructions.push(Instruction::SkipIfNone { mask: entered, is_likely: false });
        let listing = Run { mask: Some(entered), result: Some(count), ..self.plan.draft(Kernel::ListLanes, &[], &[]) };
        self.plan.update(listing, &[list]);
        let outer_scopes = self.plan.hide_scopes(None);
        self.plan.open_scope();
        self.plan.lanes = count;

        let packed_values =
            inputs.iter().map(|&value| (value, self.moved(self.held(value), list, [Kernel::Pack, Kernel::PackMask])));
        let packed_values = packed_values.collect();
        let mut outer_values = std::mem::replace(&mut self.values, packed_values);
        let outer_parameters = self.given.parameters.clone();
        for term in self.given.parameters.iter_mut().flatten() {
            term.register = term.register.map(|register| self.plan.column(Kernel::Pack, &[list, register], &[]));
        }
        let [counts, price, revert] = outer_running.registers().map(|outer| {
            let inner = self.plan.temporary(self.plan.registers[outer.0].0);
            self.plan.update(self.plan.draft(Kernel::Pack, &[list, outer], &[]), &[inner]);
            inner
        });
        self.running = Running { sums: [counts, price], revert };
        self.active = self.moved_mask(ALL, list, Kernel::PackMask);
        self.occupancy = 1.0;

        let first_instruction = self.plan.instructions.len();
        self.statements(run)?;

        let written: FxHashSet<_> =
            self.plan.instructions[first_instruction..].iter().flat_map(Instruction::writes).collect();
        for (inner, outer) in self.running.registers().into_iter().zip(outer_running.registers()) {
            if written.contains(&inner) {
                // The last input says that the other lanes are kept.
                self.plan.update(self.plan.draft(Kernel::Unpack, &[list, inner, outer], &[]), &[outer]);
            }
        }
        let has_lanes = self.active != NONE;
        for &value in outputs.iter().filter(|_| has_lanes) {
            outer_values.insert(value, self.moved(self.held(value), list, [Kernel::Unpack, Kernel::UnpackMask]));
        }
        let unpacked = self.moved_mask(self.active, list, Kernel::UnpackMask);
        self.plan.set_mask(at_end, unpacked);
        self.plan.close_scope();
        self.plan.hide_scopes(Some(outer_scopes));
        self.plan.instructions.push(Instruction::EndSkip);

        self.values = outer_values;
        self.given.parameters = outer_parameters;
        self.active = if has_lanes { at_end } else { NONE };
        self.running = outer_running;
        self.plan.lanes = outer_lanes;
        self.occupancy = occupancy;
        Ok(())
    }
}

//! Branches become masks. A lane that fails a guard simply leaves the mask of the active ones.

use fastsweep_kernels::Kernel;
use fastsweep_sol::with_stack;

use super::numbers::{Number, limb_count, stored_bounds};
use super::plan::{Instruction, Logic, NONE, Register, Storage};
use super::terms::{Bounds, Term};
use super::{Held, Lowering, Unsupported};
use crate::ssa::{End, Exit, Inst, Label, RegionId, Statement, Value};

/// With this share of the lanes, most turns have none.
const NEARLY_EMPTY: f64 = 0.002;

type Lowered = Result<(), Unsupported>;

/// The end of a block, where lanes wait until the others are there.
pub(super) struct Join {
    arrived: Register,
    values: Vec<Waiting>,
    /// How many loops are open around the block, until the first jump to it. That jump can then write every lane.
    untouched_at_depth: Option<u32>,
}

enum Waiting {
    Truth(Register),
    /// Each limb, with the bounds of what has been written to it.
    Limbs(Vec<(Register, Option<Bounds>)>),
}

/// The lanes that get to the end of an arm, and what they bring.
struct ArmEnd {
    lanes: Register,
    values: Vec<Held>,
}

impl<'a> Lowering<'a> {
    /// Lowers some statements, until no lane is left.
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Lowered {
        for statement in statements {
            if self.active == NONE {
                break;
            }
            self.plan.span = statement.span;
            with_stack(|| self.instruction(&statement.inst))?;
        }
        Ok(())
    }

    fn instruction(&mut self, inst: &Inst) -> Lowered {
        match *inst {
            Inst::Define(value) => {
                let held = self.define(&self.ssa[value])?;
                self.values.insert(value, held);
            }
            Inst::Guard { condition, truth, exit } => {
                let condition = self.truth(condition);
                let [passing, failing] = if truth { [Logic::And, Logic::AndNot] } else { [Logic::AndNot, Logic::And] };
                if let Exit::Revert(failure) = exit {
                    let failed = self.plan.logic(failing, self.active, condition);
                    self.revert(failed, failure);
                }
                self.active = self.plan.logic(passing, self.active, condition);
            }
            Inst::Store { address, value, ref allowed } => {
                let (place, number) = (self.number(address).limb(0), self.number(value));
                self.store(place, self.ssa.range(address), &number, allowed);
            }
            Inst::Clear { address, bytes } => self.clear(self.ssa.range(address), self.ssa.range(bytes))?,
            Inst::Charge { index, scale } => self.charge(index, scale),
            Inst::GuardCounts { excess, most_added } => self.guard_counts(excess, most_added),
            Inst::If { condition, arms, label, share } => self.branch(condition, arms, label, share)?,
            Inst::Memo { key, excess, body, label } if self.memo(key, excess, body, label).is_some() => {}
            Inst::Block { body, label } | Inst::Memo { body, label, .. } => self.block(body, label)?,
            Inst::Loop { body, label, ref initial } => self.repeat(body, label, initial)?,
            Inst::Call { .. } | Inst::Watch { .. } => return Err(Unsupported),
        }
        Ok(())
    }

    /// An argument in the form of its parameter.
    fn argument(&mut self, arg: Value, param: Value) -> Held {
        if self.ssa.range(param).is_bool() { Held::Truth(self.truth(arg)) } else { Held::Number(self.number(arg)) }
    }

    /// Lowers a region. Returns the arguments of its jump if that goes to `own`, and lanes get there.
    pub(super) fn region(&mut self, region: RegionId, own: Label) -> Result<Option<&'a [Value]>, Unsupported> {
        self.statements_with_packing(region)?;
        match self.ssa[region].end {
            _ if self.active == NONE => {}
            End::Jump(label, ref args) if label == own => return Ok(Some(args)),
            End::Jump(label, ref args) => self.arrive(label, args)?,
            End::Exit(Exit::Revert(failure), _) => self.revert(self.active, failure),
            End::Exit(Exit::Abandon, _) => {}
        }
        Ok(None)
    }

    fn arm(&mut self, region: RegionId, label: Label, lanes: Register) -> Result<Option<ArmEnd>, Unsupported> {
        let at_end = self.plan.variable_mask(NONE);
        self.plan.instructions.push(Instruction::SkipIfNone { mask: lanes, is_likely: self.occupancy < NEARLY_EMPTY });
        self.plan.open_scope();
        self.active = lanes;
        let args = self.region(region, label)?;
        let end = args.map(|args| {
            let values = args.iter().zip(&self.ssa[label]).map(|(&arg, &param)| self.argument(arg, param)).collect();
            self.plan.set_mask(at_end, self.active);
            ArmEnd { lanes: if self.active == lanes { lanes } else { at_end }, values }
        });
        self.plan.close_scope();
        self.plan.instructions.push(Instruction::EndSkip);
        Ok(end)
    }

    fn branch(&mut self, condition: Value, arms: [RegionId; 2], label: Label, share: f64) -> Lowered {
        let (entered, condition, occupancy) = (self.active, self.truth(condition), self.occupancy);
        let masks = [Logic::And, Logic::AndNot].map(|op| self.plan.logic(op, entered, condition));
        let mut ends = Vec::new();
        let mut staying = 0.0;
        for (arm, share) in [share, 1.0 - share].into_iter().enumerate() {
            self.occupancy = occupancy * share;
            let end = self.arm(arms[arm], label, masks[arm])?;
            staying += if end.is_some() { self.occupancy } else { 0.0 };
            ends.extend(end);
        }
        self.occupancy = staying;

        let values = match &ends[..] {
            [yes, no] => yes.values.iter().zip(&no.values).map(|(a, b)| self.choose(condition, a, b)).collect(),
            [only] => only.values.clone(),
            _ => Vec::new(),
        };
        self.active = match ends.iter().map(|end| end.lanes).eq(masks) {
            true => entered,
            false => ends.iter().fold(NONE, |all, end| self.plan.logic(Logic::Or, all, end.lanes)),
        };
        self.receive(label, values);
        Ok(())
    }

    fn choose(&mut self, condition: Register, yes: &Held, no: &Held) -> Held {
        let plan = &mut self.plan;
        match (yes, no) {
            (&Held::Truth(yes), &Held::Truth(no)) => {
                let [yes, no] = [plan.logic(Logic::And, yes, condition), plan.logic(Logic::AndNot, no, condition)];
                Held::Truth(plan.logic(Logic::Or, yes, no))
            }
            (Held::Number(yes), Held::Number(no)) => {
                let count = yes.limbs.len().max(no.limbs.len());
                let limbs = (0..count).map(|index| plan.select(condition, [yes.limb(index), no.limb(index)])).collect();
                let wholes = yes.single().zip(no.single()).filter(|_| count > 1);
                Held::Number(Number { limbs, whole: wholes.map(|(yes, no)| plan.select(condition, [yes, no])) })
            }
            _ => unreachable!("both arguments have their parameter's form"),
        }
    }

    fn receive(&mut self, label: Label, values: Vec<Held>) {
        for (&param, held) in self.ssa[label].iter().zip(values) {
            self.values.insert(
                param,
                match held {
                    Held::Number(number) => Held::Number(self.plan.restrict(&number, self.ssa.range(param))),
                    truth => truth,
                },
            );
        }
    }

    fn block(&mut self, body: RegionId, label: Label) -> Lowered {
        let waiting = |&param: &Value| match self.ssa.range(param) {
            range if range.is_bool() => Waiting::Truth(self.plan.variable_mask(NONE)),
            range => {
                Waiting::Limbs((0..limb_count(range)).map(|_| (self.plan.temporary(Storage::Doubles), None)).collect())
            }
        };
        let values = self.ssa[label].iter().map(waiting).collect();
        let arrived = self.plan.variable_mask(NONE);
        self.joins.insert(label, Join { arrived, values, untouched_at_depth: Some(self.loop_depth) });

        let occupancy = self.occupancy;
        self.plan.open_scope();
        if let Some(args) = self.region(body, label)? {
            self.arrive(label, args)?;
        }
        self.plan.close_scope();
        self.occupancy = occupancy;
        self.active = arrived;

        let held = |waiting| match waiting {
            Waiting::Truth(mask) => Held::Truth(mask),
            Waiting::Limbs(limbs) => {
                let term = |(register, bounds): (_, Option<_>)| bounds.map_or(Term::ZERO, |it| Term::new(register, it));
                Held::Number(Number::of_limbs(limbs.into_iter().map(term)))
            }
        };
        let join = self.joins.remove(&label).expect("the block is open");
        self.receive(label, join.values.into_iter().map(held).collect());
        Ok(())
    }

    /// The active lanes jump to the end of a block.
    fn arrive(&mut self, label: Label, args: &[Value]) -> Lowered {
        let mut join = self.joins.remove(&label).ok_or(Unsupported)?;
        let is_first = join.untouched_at_depth.take() == Some(self.loop_depth);
        for (waiting, &arg) in join.values.iter_mut().zip(args) {
            match waiting {
                Waiting::Truth(mask) => {
                    let truth = self.truth(arg);
                    let holding = self.plan.logic(Logic::And, self.active, truth);
                    self.plan.update_mask(Logic::Or, *mask, [*mask, holding]);
                }
                Waiting::Limbs(limbs) => {
                    let number = self.number(arg);
                    for (index, (target, bounds)) in limbs.iter_mut().enumerate() {
                        let limb = number.limb(index);
                        *bounds = Some(bounds.map_or(limb.bounds, |bounds| bounds.union(limb.bounds)));
                        let source = self.plan.register_of(limb);
                        if is_first { self.copy(*target, source) } else { self.blend(*target, source) }
                    }
                }
            }
        }
        self.plan.update_mask(Logic::Or, join.arrived, [join.arrived, self.active]);
        self.joins.insert(label, join);
        Ok(())
    }

    /// Writes every lane of a column, or a mask.
    fn copy(&mut self, target: Register, source: Register) {
        match self.plan.registers[target.0].0 {
            Storage::Mask => self.plan.set_mask(target, source),
            _ => self.plan.update(self.plan.draft(Kernel::Copy, &[source], &[]), &[target]),
        }
    }

    /// The registers of a jump to the head of a loop.
    fn carried_registers(&mut self, label: Label, args: &[Value]) -> Vec<Register> {
        let mut registers = Vec::new();
        for (&arg, &param) in args.iter().zip(&self.ssa[label]) {
            match self.argument(arg, param) {
                Held::Truth(mask) => registers.push(mask),
                Held::Number(number) => {
                    let limbs = self.plan.stored(&number, self.ssa.range(param));
                    registers.extend(limbs.into_iter().map(|limb| self.plan.register_of(limb)));
                }
            }
        }
        registers.push(self.active);
        registers
    }

    /// The loop runs until its last lane has left. Those that have left no longer need what it carries.
    fn repeat(&mut self, body: RegionId, label: Label, initial: &[Value]) -> Lowered {
        let sources = self.carried_registers(label, initial);
        let carried: Vec<_> =
            sources.iter().map(|source| self.plan.temporary(self.plan.registers[source.0].0)).collect();
        carried.iter().zip(sources).for_each(|(&target, source)| self.copy(target, source));

        let mut unread = carried.iter().copied();
        let mut next = || unread.next().expect("each parameter has its registers");
        for &param in &self.ssa[label] {
            self.values.insert(
                param,
                match self.ssa.range(param) {
                    range if range.is_bool() => Held::Truth(next()),
                    range => {
                        Held::Number(Number::of_limbs(stored_bounds(range).into_iter().map(|it| Term::new(next(), it))))
                    }
                },
            );
        }
        let lanes = next();
        self.active = lanes;

        self.plan.instructions.push(Instruction::Loop);
        self.plan.open_scope();
        self.loop_depth += 1;
        match self.region(body, label)? {
            Some(args) => {
                let mut sources = self.carried_registers(label, args);
                // One that is itself carried is saved before the first is overwritten.
                for (source, _) in
                    sources.iter_mut().zip(&carried).filter(|(source, own)| *source != *own && carried.contains(source))
                {
                    let saved = self.plan.temporary(self.plan.registers[source.0].0);
                    self.copy(saved, *source);
                    *source = saved;
                }
                let moves = carried.iter().copied().zip(sources).filter(|(target, source)| target != source);
                moves.for_each(|(target, source)| self.copy(target, source));
            }
            None => self.plan.set_mask(lanes, NONE),
        }
        self.loop_depth -= 1;
        self.plan.close_scope();
        self.plan.instructions.push(Instruction::RepeatIfAny(lanes));
        self.active = NONE;
        Ok(())
    }
}

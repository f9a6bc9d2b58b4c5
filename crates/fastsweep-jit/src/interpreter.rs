//! The interpreter: the IR on full words. It needs no compiling, explains each failure, and feeds the profile.

use fastsweep_market::Fees;
use fastsweep_sol::ir::{
    ARGUMENTS, BytesOp, CELL, Class, Contents, Entry, FunctionId, Label, Op, Operand, Probe, Program, Slots, Stmt,
    TIMESTAMP, Var, Word,
};
use fastsweep_sol::{FileId, Span, with_stack};

use crate::call::{Call, Stop, StopKind};
use crate::gas::{self, HiddenLoop, Path, Usage};
use crate::memory::{self, HEAP_BYTES};
use crate::profile::{Counts, Profile};

/// The EVM's limit.
pub(crate) const MAX_STACK_WORDS: u32 = 1024;

/// Most slots are filled once, before this step. That says nothing about the rest of a simulation.
const FIRST_STEPS: u64 = 64;

/// Thousands of times the internal calls that fit any gas limit, if solc keeps them.
const MAX_CALLS: u64 = 1 << 20;

enum Flow {
    Next,
    Break(Label),
}

type Step<T> = Result<T, Box<Stop>>;

fn stop<T>(kind: StopKind, span: Option<Span>) -> Step<T> {
    Err(Box::new(Stop { kind, span }))
}

#[derive(Clone, Copy)]
struct Frame {
    /// Where its variables start.
    base: usize,
    context: Option<u32>,
    /// In the callback itself, its first result.
    watched: Option<Var>,
}

pub(crate) struct Machine<'a> {
    program: &'a Program,
    pub immutables: Vec<Word>,
    slots: &'a mut Slots,
    memory: &'a mut [u8],
    /// The slots as the transaction found them.
    original: Slots,
    profile: Option<&'a mut Profile>,
    /// The edges taken, if they are asked for. They are numbered by the profile.
    pub path: Option<&'a mut Path>,
    is_tracing: bool,
    calls: u64,
    /// The times that a loop went back to its head.
    repeats: u64,
    entry: Entry,
    inputs: [Word; ARGUMENTS],
    pub read_inputs: bool,
    vars: Vec<Word>,
    heap: u64,
    pub usage: Usage,
    pub stack_words: u32,
    assigned_at: [Option<Span>; 2],
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, immutables: &[Word], slots: &'a mut Slots, memory: &'a mut [u8]) -> Self {
        Self {
            program,
            immutables: immutables.to_vec(),
            original: *slots,
            slots,
            memory,
            profile: None,
            path: None,
            is_tracing: false,
            calls: 0,
            repeats: 0,
            entry: Entry::AfterSwap,
            inputs: Default::default(),
            read_inputs: false,
            vars: Vec::with_capacity(512),
            heap: 0,
            usage: Usage::default(),
            stack_words: 0,
            assigned_at: [None; 2],
        }
    }

    /// Runs a transaction: if it stops, the slots roll back. A profile is for `afterSwap` only.
    pub fn transact(&mut self, entry: Entry, inputs: &[Word], mut profile: Option<&'a mut Profile>) -> Call {
        self.inputs[..inputs.len()].copy_from_slice(inputs);
        profile.iter_mut().for_each(|profile| profile.note_call(inputs, self.slots));
        let context = profile.is_some().then_some(0);
        self.entry = entry;
        memory::forget_watched(self.memory, self.program.watches);
        self.profile = profile;

        let program = self.program;
        let locate = |span: Option<Span>| span.map(|span| program.spans.locate(span));
        let results =
            self.run(entry.function(), &[], context).map_err(|stop| Stop { span: locate(stop.span), ..*stop });
        if results.is_err() {
            *self.slots = self.original;
        }
        if self.is_past_first_steps() {
            self.profile.iter_mut().for_each(|profile| profile.note_fills(self.usage.fills));
        }
        let (least_gas, filled) = gas::lower_bound(inputs, &self.original, self.slots);
        let results =
            results.map(|results| std::array::from_fn(|index| results.get(index).copied().unwrap_or_default()));
        if let Some(profile) = &mut self.profile {
            let reverts = matches!(results, Err(Stop { kind: StopKind::Reverted(_), .. }));
            profile.note_ending(reverts, results.as_ref().is_ok_and(|&fees| Fees::within_cap(fees).is_none()));
        }
        Call { results, assigned_at: self.assigned_at.map(locate), usage: self.usage, least_gas, filled }
    }

    /// Runs one function to its end.
    pub fn run(&mut self, id: FunctionId, args: &[Word], context: Option<u32>) -> Result<Vec<Word>, Box<Stop>> {
        let function = self.program.function(id);
        self.vars.clear();
        self.vars.extend(args);
        self.invoke(id, 0, context, None)?;
        Ok(self.vars[function.params as usize..][..function.results as usize].to_vec())
    }

    /// Runs a context's function for the edges that it takes. The profile gains contexts, but no branches or widths.
    pub fn trace(
        &mut self,
        profile: &'a mut Profile,
        context: u32,
        args: &[Word],
        path: &'a mut Path,
    ) -> Step<Vec<Word>> {
        let function = profile.contexts[context as usize].function;
        self.profile = Some(profile);
        self.path = Some(path);
        self.is_tracing = true;
        self.run(function, args, Some(context))
    }

    /// The bytes of the `string` at this address.
    pub fn string_at(&self, address: Word) -> &[u8] {
        let address = address.to::<usize>();
        &self.memory[address + CELL as usize..][..self.cell(address).to::<usize>()]
    }

    /// The arguments are the last variables, from `base` on. The callee's variables stay there afterwards.
    fn invoke(&mut self, id: FunctionId, base: usize, context: Option<u32>, span: Option<Span>) -> Step<()> {
        let function = self.program.function(id);
        self.stack_words += function.stack_words;
        if self.stack_words > MAX_STACK_WORDS {
            return stop(StopKind::TooDeep, span);
        }
        self.calls += 1;
        self.check_usage(span)?;
        self.vars.resize(base + function.vars as usize, Word::ZERO);
        let is_callback = span.is_some() && function.name == self.entry.name();
        let frame = Frame { base, context, watched: is_callback.then_some(Var(function.params)) };
        (0..function.params).for_each(|param| self.set(frame, Var(param), self.vars[base + param as usize]));
        self.nested(&function.body, frame)?;
        self.stack_words -= function.stack_words;
        Ok(())
    }

    fn is_past_first_steps(&self) -> bool {
        self.inputs[TIMESTAMP] >= Word::from(FIRST_STEPS)
    }

    /// Stops only calls that compiled code abandons, so that the result does not depend on which of them runs a call.
    fn check_usage(&self, span: Option<Span>) -> Step<()> {
        if self.usage.compute < Usage::MAX_COMPUTE {
            Ok(())
        } else if self.repeats * gas::LEAST_PER_REPEAT > self.entry.gas_limit() {
            stop(StopKind::Endless, span)
        } else if self.calls > MAX_CALLS {
            stop(StopKind::Exhausted, span)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn get(&self, frame: Frame, operand: &Operand) -> Word {
        match operand {
            Operand::Var(var) => self.vars[frame.base + var.0 as usize],
            Operand::Const(word) => *word,
        }
    }

    /// An index, an address or an amount.
    #[inline]
    fn small(&self, frame: Frame, operand: &Operand) -> u64 {
        self.get(frame, operand).saturating_to()
    }

    #[inline(always)]
    fn all(&self, frame: Frame, operands: &[Operand]) -> [Word; 3] {
        std::array::from_fn(|index| operands.get(index).map_or(Word::ZERO, |operand| self.get(frame, operand)))
    }

    #[inline(always)]
    fn set(&mut self, frame: Frame, var: Var, word: Word) {
        self.vars[frame.base + var.0 as usize] = word;
        if let (Some(profile), Some(context), false) = (&mut self.profile, frame.context, self.is_tracing) {
            profile.news += u64::from(profile.contexts[context as usize].vars[var.0 as usize].note(word));
        }
    }

    #[inline]
    fn count(&mut self, frame: Frame, probe: Probe, change: impl FnOnce(&mut Counts) -> bool) {
        if let (Some(profile), Some(context), false) = (&mut self.profile, frame.context, self.is_tracing) {
            profile.count(context, probe, change);
        }
    }

    /// The path and the probe's edge, if the path is asked for and the call has its context.
    fn edge(&mut self, frame: Frame, probe: Probe) -> Option<(&mut Path, u32)> {
        let path = self.path.as_deref_mut()?;
        path.has_gaps |= frame.context.is_none();
        Some((path, self.profile.as_ref()?.contexts[frame.context? as usize].edge(probe)))
    }

    fn take_edge(&mut self, frame: Frame, probe: Probe, times: u64) {
        if let Some((path, edge)) = self.edge(frame, probe) {
            path.take(edge, times);
        }
    }

    fn cell(&self, address: usize) -> Word {
        Word::from_le_slice(&self.memory[address..][..CELL as usize])
    }

    fn store(&mut self, class: Class, address: usize, value: Word) {
        self.memory[address..][..CELL as usize].copy_from_slice(&value.to_le_bytes::<32>());
        if let Some(profile) = &mut self.profile {
            profile.news += u64::from(profile.classes[class.0 as usize].note(value));
        }
    }

    fn address(&self, frame: Frame, base: &Operand, index: &Operand) -> usize {
        (self.small(frame, base) + CELL * self.small(frame, index)) as usize
    }

    fn profile_slot(&mut self, frame: Frame, index: usize, probe: Probe) {
        let bit = 1 << index;
        self.count(frame, probe, |counts| {
            let is_new = counts.slots & bit == 0;
            counts.slots |= bit;
            is_new
        });
        if let Some(profile) = &mut self.profile {
            profile.slots_in_use |= bit;
            profile.news += u64::from(profile.slots[index].note(self.slots[index]));
        }
    }

    fn nested(&mut self, body: &'a [Stmt], frame: Frame) -> Step<Flow> {
        if body.is_empty() { Ok(Flow::Next) } else { with_stack(|| self.execute(body, frame)) }
    }

    fn execute(&mut self, body: &'a [Stmt], frame: Frame) -> Step<Flow> {
        let is_template = !self.program.parameters.is_empty();
        for stmt in body {
            if let Some(path) = self.path.as_mut().filter(|_| is_template) {
                path.surcharge += self.program.surcharge(stmt);
            }
            match stmt {
                Stmt::Gas(amount) => self.usage.charge(self.small(frame, amount)),
                Stmt::Grow(bytes) => self.usage.grow(self.small(frame, bytes)),
                Stmt::Count { probe, count, root: None } => self.take_edge(frame, *probe, self.small(frame, count)),
                Stmt::Count { probe, count, root: Some(root) } => {
                    let most_rounds = self.small(frame, count);
                    let [square, start] = root.map(|operand| self.get(frame, &operand));
                    if let Some((path, edge)) = self.edge(frame, *probe) {
                        path.hidden_loops.push(HiddenLoop { edge, square, start, most_rounds });
                    }
                }
                Stmt::Compute { dst, op, args, span } => {
                    let [a, b] = [self.get(frame, &args[0]), self.get(frame, &args[args.len() - 1])];
                    match op.eval_simple(a, b) {
                        Some(word) => self.set(frame, *dst, word),
                        None => self.compute(frame, *dst, *op, args, *span)?,
                    }
                    let result = frame.watched.and_then(|first| dst.0.checked_sub(first.0));
                    if let Some(place) = result.and_then(|result| self.assigned_at.get_mut(result as usize)) {
                        *place = Some(*span);
                    }
                }
                Stmt::Input { dst, index } => {
                    self.read_inputs |= *index < ARGUMENTS;
                    let word = self.inputs.get(*index).copied();
                    self.set(frame, *dst, word.unwrap_or_else(|| self.entry.surroundings()[index - ARGUMENTS]));
                }
                Stmt::LoadSlot { dst, index, probe } => {
                    let index = self.small(frame, index) as usize;
                    self.usage.access(index);
                    self.profile_slot(frame, index, *probe);
                    self.set(frame, *dst, self.slots[index]);
                }
                Stmt::StoreSlot { index, value, probe } => {
                    let (index, value) = (self.small(frame, index) as usize, self.get(frame, value));
                    self.profile_slot(frame, index, *probe);
                    let present = std::mem::replace(&mut self.slots[index], value);
                    self.usage.store(index, [self.original[index], present, value]);
                    self.profile_slot(frame, index, *probe);
                }
                Stmt::LoadImmutable { dst, index } => self.set(frame, *dst, self.immutables[*index]),
                Stmt::Watch { index, value } => {
                    let word = self.get(frame, value);
                    memory::set_watched(self.memory, *index, word);
                }
                Stmt::StoreImmutable { index, value } => self.immutables[*index] = self.get(frame, value),
                Stmt::Alloc { dst, bytes, contents } => {
                    let (start, bytes) = (self.heap, self.small(frame, bytes));
                    if bytes > HEAP_BYTES - start {
                        return stop(StopKind::Exhausted, None);
                    }
                    self.usage.grow(bytes);
                    self.heap += bytes;
                    if *contents != Contents::Unset {
                        self.memory[start as usize..self.heap as usize].fill(0);
                    }
                    if let Contents::Text { class, offset, length } = *contents {
                        self.store(class, start as usize, Word::from(length));
                        let args = [start + CELL, offset, length].map(Word::from);
                        memory::apply(BytesOp::CopyData, &args, self.memory, &self.program.data);
                    }
                    if let Contents::Cells(class, values) = contents {
                        (start as usize..)
                            .step_by(CELL as usize)
                            .zip(values)
                            .for_each(|(address, &value)| self.store(*class, address, value));
                    }
                    self.set(frame, *dst, Word::from(start));
                }
                Stmt::Load { dst, base, index, .. } => {
                    self.set(frame, *dst, self.cell(self.address(frame, base, index)))
                }
                Stmt::Store { class, base, index, value } => {
                    self.store(*class, self.address(frame, base, index), self.get(frame, value))
                }
                Stmt::Bytes { dst, op, args } => {
                    let word = memory::apply(*op, &self.all(frame, args), self.memory, &self.program.data);
                    self.set(frame, *dst, word);
                }
                Stmt::Call { function, args, results, probe, span } => {
                    self.call(frame, *function, args, results, *probe, *span)?
                }
                Stmt::If { condition, yes, no, probe, .. } => {
                    let arm = usize::from(self.get(frame, condition).is_zero());
                    self.count(frame, *probe, |counts| {
                        counts.taken[arm] = counts.taken[arm].saturating_add(1);
                        counts.taken[arm] == 1
                    });
                    self.take_edge(frame, *probe, u64::from(arm == 0));
                    if let leave @ Flow::Break(_) = self.nested([yes, no][arm], frame)? {
                        return Ok(leave);
                    }
                }
                Stmt::Loop { body, carried, probe, span } => {
                    for round in 1.. {
                        if let (Some(profile), Some(context), false) =
                            (&mut self.profile, frame.context, self.is_tracing)
                        {
                            profile.note_round(
                                context,
                                *probe,
                                carried.iter().map(|var| self.vars[frame.base + var.0 as usize]),
                            );
                        }
                        self.count(frame, *probe, |counts| {
                            let is_new = round > counts.most_rounds;
                            counts.most_rounds = counts.most_rounds.max(round);
                            is_new
                        });
                        self.take_edge(frame, *probe, 1);
                        self.repeats += u64::from(round > 1);
                        self.check_usage(Some(*span))?;
                        if let leave @ Flow::Break(_) = self.nested(body, frame)? {
                            return Ok(leave);
                        }
                    }
                }
                Stmt::Block { label, body } => match self.nested(body, frame)? {
                    Flow::Break(target) if target != *label => return Ok(Flow::Break(target)),
                    _ => {}
                },
                Stmt::Break(label) => return Ok(Flow::Break(*label)),
                Stmt::Revert { cause, span } => return stop(StopKind::Reverted(cause.clone()), Some(*span)),
            }
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn compute(&mut self, frame: Frame, dst: Var, op: Op, args: &[Operand], span: Span) -> Step<()> {
        match op.eval(&self.all(frame, args)) {
            Ok(word) => {
                self.set(frame, dst, word);
                Ok(())
            }
            Err(fault) => {
                if let (Some(profile), Some(context), false) = (&mut self.profile, frame.context, self.is_tracing) {
                    profile.note_fault(context, dst);
                }
                stop(StopKind::Reverted(fault.to_string()), Some(span))
            }
        }
    }

    fn call(
        &mut self,
        frame: Frame,
        id: FunctionId,
        args: &[Operand],
        results: &[Var],
        probe: Probe,
        span: Span,
    ) -> Step<()> {
        let base = self.vars.len();
        args.iter().for_each(|arg| self.vars.push(self.get(frame, arg)));
        let profiled = self.profile.as_mut().zip(frame.context);
        let context = profiled.and_then(|(profile, caller)| profile.enter(self.program, caller, probe, id));
        if let Err(mut stop) = self.invoke(id, base, context, Some(span)) {
            // A failure inside a base helper is shown where the user called it.
            if span.file == FileId::Strategy && stop.span.is_none_or(|inner| inner.file != FileId::Strategy) {
                if let StopKind::Reverted(cause) = &mut stop.kind {
                    *cause = format!("{cause} in `{}`", self.program.function(id).name);
                }
                stop.span = Some(span);
            }
            return Err(stop);
        }
        for (index, &result) in results.iter().enumerate() {
            self.set(frame, result, self.vars[base + args.len() + index]);
        }
        self.vars.truncate(base);
        Ok(())
    }
}

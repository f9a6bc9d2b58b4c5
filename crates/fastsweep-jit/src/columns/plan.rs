//! The plan of a call on columns: a flat list of kernel runs, operations on masks, skips and loops.

use std::sync::Arc;

use fastsweep_kernels::{Kernel, LaneFunction};
use fastsweep_sol::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A virtual register. Most are written once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Register(pub usize);

/// These hold no lane and every lane, and the number and the mask of the lanes that the call starts with.
pub(super) const NONE: Register = Register(0);
pub(super) const ALL: Register = Register(1);
pub(super) const LANE_COUNT: Register = Register(2);
pub(super) const CALLED: Register = Register(3);
/// Takes the results that nothing reads.
pub(super) const DISCARDED: Register = Register(4);

pub(super) type Registers = SmallVec<[Register; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Doubles,
    /// A column of integers. It never shares with doubles, as most integers read as doubles are slow to compute with.
    Integers,
    /// A mask, or a number that is the same for all lanes.
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lifetime {
    Temporary,
    /// The driver fills it before the call.
    Given,
    /// A part of a memory cell, which kernels may reach by its address.
    Memory,
}

#[derive(Clone)]
pub(super) enum Attachment {
    Table(Arc<[f64]>),
    Function(Arc<LaneFunction>),
}

#[derive(Clone)]
pub(super) struct Run {
    pub kernel: Kernel,
    pub inputs: Registers,
    pub outputs: Registers,
    pub constants: [f64; 4],
    pub attachment: Option<Attachment>,
    pub lanes: Register,
    pub mask: Option<Register>,
    pub result: Option<Register>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Logic {
    And,
    AndNot,
    Or,
    Xor,
    Add,
}

#[derive(Clone)]
pub(super) enum Instruction {
    Run(Run),
    Immediate {
        result: Register,
        value: u64,
    },
    Logic {
        op: Logic,
        result: Register,
        operands: [Register; 2],
    },
    /// Goes to the matching `EndSkip` if the mask has no lane. If that `is_likely`, the processor predicts it.
    SkipIfNone {
        mask: Register,
        is_likely: bool,
    },
    EndSkip,
    Loop,
    /// Goes back to the matching `Loop` if the mask has a lane.
    RepeatIfAny(Register),
}

impl Instruction {
    pub fn reads(&self) -> Registers {
        match self {
            Self::Run(run) => run.inputs.iter().copied().chain(run.mask).chain([run.lanes]).collect(),
            Self::Logic { operands, .. } => Registers::from_slice(operands),
            Self::SkipIfNone { mask, .. } | Self::RepeatIfAny(mask) => Registers::from_slice(&[*mask]),
            Self::Immediate { .. } | Self::EndSkip | Self::Loop => Registers::new(),
        }
    }

    pub fn writes(&self) -> Registers {
        match self {
            Self::Run(run) => run.outputs.iter().copied().chain(run.result).collect(),
            Self::Immediate { result, .. } | Self::Logic { result, .. } => Registers::from_slice(&[*result]),
            _ => Registers::new(),
        }
    }
}

/// What a run computes, by which an equal one is recognised.
type Key = (Kernel, Registers, [u64; 4], Option<Register>);

pub(super) struct Plan {
    pub instructions: Vec<Instruction>,
    pub registers: Vec<(Storage, Lifetime)>,
    /// The columns that hold one number in every lane, by its bits.
    pub constants: FxHashMap<u64, Register>,
    /// The number of lanes that new runs work on.
    pub lanes: Register,
    pub span: Option<Span>,
    /// What has been computed, for each open scope. A scope is code that may be skipped.
    computed: Vec<FxHashMap<Key, Registers>>,
    /// Scopes before this one have other lanes.
    first_visible: usize,
}

impl Plan {
    pub fn new() -> Self {
        Self {
            instructions: Vec::new(),
            registers: vec![(Storage::Mask, Lifetime::Given); DISCARDED.0 + 1],
            constants: FxHashMap::default(),
            lanes: LANE_COUNT,
            span: None,
            computed: vec![FxHashMap::default()],
            first_visible: 0,
        }
    }

    pub fn register(&mut self, storage: Storage, lifetime: Lifetime) -> Register {
        self.registers.push((storage, lifetime));
        Register(self.registers.len() - 1)
    }

    pub fn temporary(&mut self, storage: Storage) -> Register {
        self.register(storage, Lifetime::Temporary)
    }

    pub fn constant(&mut self, value: f64) -> Register {
        let bits = (value + 0.0).to_bits();
        self.constants.get(&bits).copied().unwrap_or_else(|| {
            let register = self.register(Storage::Doubles, Lifetime::Given);
            self.constants.insert(bits, register);
            register
        })
    }

    pub fn open_scope(&mut self) {
        self.computed.push(FxHashMap::default());
    }

    pub fn close_scope(&mut self) {
        self.computed.pop();
    }

    /// Hides what has been computed, or shows it again. Returns what to pass to undo that.
    pub fn hide_scopes(&mut self, first_visible: Option<usize>) -> usize {
        std::mem::replace(&mut self.first_visible, first_visible.unwrap_or(self.computed.len()))
    }

    /// A run with no outputs yet.
    pub fn draft(&self, kernel: Kernel, inputs: &[Register], constants: &[f64]) -> Run {
        let constants = std::array::from_fn(|index| constants.get(index).copied().unwrap_or_default());
        let (lanes, span) = (self.lanes, self.span);
        let outputs = Registers::new();
        Run {
            kernel,
            inputs: inputs.into(),
            outputs,
            constants,
            attachment: None,
            lanes,
            mask: None,
            result: None,
            span,
        }
    }

    /// Adds a run that writes registers which exist already.
    pub fn update(&mut self, run: Run, outputs: &[Register]) {
        self.instructions.push(Instruction::Run(Run { outputs: outputs.into(), ..run }));
    }

    /// Adds a run, unless an equal one came before. Returns so many new columns, and then its result.
    pub fn compute(&mut self, mut run: Run, columns: usize, has_result: bool) -> Registers {
        let key = (run.kernel, run.inputs.clone(), run.constants.map(f64::to_bits), run.mask);
        let is_repeatable = run.attachment.is_none() && run.kernel != Kernel::Gather && run.kernel != Kernel::Copy;
        let is_repeatable =
            is_repeatable && run.inputs.iter().all(|input| self.registers[input.0].0 == Storage::Doubles);
        let earlier = self.computed[self.first_visible..].iter().find_map(|scope| scope.get(&key));
        if let Some(registers) = earlier.filter(|registers| registers.len() == columns + usize::from(has_result)) {
            return registers.clone();
        }
        run.outputs = (0..columns).map(|_| self.temporary(Storage::Doubles)).collect();
        run.result = has_result.then(|| self.temporary(Storage::Mask));
        let instruction = Instruction::Run(run);
        let written = instruction.writes();
        self.instructions.push(instruction);
        if is_repeatable {
            self.computed.last_mut().expect("a scope is open").insert(key, written.clone());
        }
        written
    }

    /// The one column that a kernel gives.
    pub fn column(&mut self, kernel: Kernel, inputs: &[Register], constants: &[f64]) -> Register {
        self.compute(self.draft(kernel, inputs, constants), 1, false)[0]
    }

    /// The mask that a test gives.
    pub fn test(&mut self, kernel: Kernel, inputs: &[Register], constants: &[f64]) -> Register {
        self.compute(self.draft(kernel, inputs, constants), 0, true)[0]
    }

    pub fn logic(&mut self, op: Logic, a: Register, b: Register) -> Register {
        match (op, a, b) {
            (Logic::And, NONE, _) | (Logic::And, _, NONE) | (Logic::AndNot, NONE, _) | (Logic::AndNot, _, ALL) => NONE,
            (Logic::And, ALL, other) | (Logic::And, other, ALL) | (Logic::AndNot, other, NONE) => other,
            (Logic::Or | Logic::Xor, NONE, other) | (Logic::Or | Logic::Xor, other, NONE) => other,
            _ => {
                let result = self.temporary(Storage::Mask);
                self.update_mask(op, result, [a, b]);
                result
            }
        }
    }

    pub fn update_mask(&mut self, op: Logic, result: Register, operands: [Register; 2]) {
        self.instructions.push(Instruction::Logic { op, result, operands });
    }

    pub fn set_mask(&mut self, result: Register, value: Register) {
        self.update_mask(Logic::Or, result, [value, value]);
    }

    pub fn immediate(&mut self, value: u64) -> Register {
        let result = self.temporary(Storage::Mask);
        self.instructions.push(Instruction::Immediate { result, value });
        result
    }

    /// A mask that will be written again.
    pub fn variable_mask(&mut self, initial: Register) -> Register {
        let variable = self.temporary(Storage::Mask);
        self.set_mask(variable, initial);
        variable
    }
}

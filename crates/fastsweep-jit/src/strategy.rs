//! A deployed strategy.

use std::sync::Arc;

use fastsweep_market::{Board, SimdLevel};
use fastsweep_sol::ir::{ARGUMENTS, Entry, Program, Word};

use crate::code::Code;
use crate::family::{Family, Miss, lock};
use crate::gas::{Path, Pricer};
use crate::interpreter::Machine;
use crate::memory::with_memory;
use crate::shape::Shape;
use crate::{Answer, BackEnd, Call, CompileReport, GasUse, Profile, Profiles, Replay, SAFE_GAS, Slots};

/// How a strategy is compiled. None of this changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Calls to profile before compiling. A later compile waits for up to four times as many interpreted calls.
    pub warm_up: u64,
    /// Whether to compile again when the profile has news.
    pub recompiles: bool,
    /// Unpriced code skips the gas estimate if it can prove that no call's exceeds this.
    pub estimate_above: u64,
    /// Sends each call that takes a branch for the first time to the interpreter, for [`Strategy::profile`].
    pub finds_branches: bool,
    /// Overrules the choice by measured cost, for tests and benchmarks.
    pub back_end: Option<BackEnd>,
    /// Checks the SSA form after each stage, and panics if it is malformed.
    pub verifies: bool,
    /// The vector width of column code.
    pub simd: SimdLevel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            warm_up: 300,
            recompiles: true,
            estimate_above: SAFE_GAS,
            finds_branches: false,
            back_end: None,
            verifies: cfg!(debug_assertions),
            simd: SimdLevel::new(),
        }
    }
}

impl Options {
    /// Levels have no `==`.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let comparable = |&Self { warm_up, recompiles, estimate_above, finds_branches, back_end, verifies, simd }| {
            (warm_up, recompiles, estimate_above, finds_branches, back_end, verifies, std::mem::discriminant(&simd))
        };
        comparable(self) == comparable(other)
    }
}

/// The state after `afterInitialize`, which is the same for every seed.
#[derive(Clone, Debug)]
pub struct Opening {
    pub call: Call,
    pub slots: Slots,
}

pub struct Strategy {
    program: Arc<Program>,
    immutables: Vec<Word>,
    constructor: Call,
    shape: Arc<Shape>,
    pub(crate) family: Arc<Family>,
    pricer: Option<Pricer>,
}

impl Strategy {
    /// Runs the constructor. As in the official engine, its immutables are kept and its slots are lost.
    pub fn deploy(program: Program, profiles: &Profiles, options: Options) -> Self {
        let (constructor, immutables) = with_memory(|memory| {
            let mut slots = Slots::default();
            let mut machine = Machine::new(&program, &program.initial_immutables(), &mut slots, memory);
            (machine.transact(Entry::Constructor, &[], None), machine.immutables)
        });
        let (shape, program) = (profiles.shape_of(&program), Arc::new(program));
        let family = shape.family_of(&program, &immutables, options, None);
        Self { program, immutables, constructor, shape, family, pricer: None }
    }

    /// Prices every call of `afterSwap` by replaying a few on this bytecode. A call that runs out of gas is then fatal.
    pub fn priced_by(self, bytecode: Box<dyn Replay>) -> Self {
        let pricer = Pricer::new(bytecode);
        let family = self.shape.family_of(&self.program, &self.immutables, self.options(), Some(&pricer));
        Self { pricer: Some(pricer), family, ..self }
    }

    pub(crate) fn is_priced(&self) -> bool {
        self.pricer.is_some()
    }

    pub fn options(&self) -> Options {
        self.family.options
    }

    fn pricer(&self) -> Option<&Pricer> {
        self.pricer.as_ref()
    }

    /// How many calls revm has run for the prices.
    pub fn replays(&self) -> u64 {
        self.pricer().map_or(0, Pricer::replays)
    }

    /// Whether a replay has contradicted the prices. Then no bound that they gave can be trusted.
    pub fn has_false_prices(&self) -> bool {
        self.pricer().is_some_and(Pricer::is_contradicted)
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn immutables(&self) -> &[Word] {
        &self.immutables
    }

    pub fn constructor(&self) -> &Call {
        &self.constructor
    }

    /// Calls `getName`. The name is empty if that stops.
    pub fn name(&self) -> (Call, Vec<u8>) {
        self.with_machine(&mut Slots::default(), |mut machine| {
            let call = machine.transact(Entry::GetName, &[], None);
            let name = call.results.as_ref().map(|&[address, _]| machine.string_at(address).to_vec());
            let name = name.unwrap_or_default();
            (call, name)
        })
    }

    pub fn open(&self, reserves: [u128; 2]) -> Opening {
        let mut slots = Slots::default();
        let call = self.with_machine(&mut slots, |mut machine| {
            machine.transact(Entry::AfterInitialize, &reserves.map(Word::from), None)
        });
        Opening { call, slots }
    }

    /// Calls `afterSwap` on the interpreter.
    pub fn interpret(&self, inputs: &[Word], slots: &mut Slots, profile: Option<&mut Profile>) -> Call {
        with_memory(|memory| {
            Machine::new(&self.program, &self.immutables, slots, memory).transact(Entry::AfterSwap, inputs, profile)
        })
    }

    /// If every `afterSwap` repeats the opening fees cheaply, so that the market need not call it, the gas of each.
    pub fn constant_gas(&self, opening: &Opening) -> Option<GasUse> {
        let mut slots = opening.slots;
        let (call, read_inputs) = self.with_machine(&mut slots, |mut machine| {
            (machine.transact(Entry::AfterSwap, &[], None), machine.read_inputs)
        });
        // A call that reads no argument and leaves the slots as they were will do the same every time.
        let is_constant = !read_inputs
            && slots == opening.slots
            && call.results == opening.call.results
            && call.usage.static_bound() <= SAFE_GAS;
        is_constant.then(|| {
            let (_, bound) = with_memory(|memory| self.fall_back(&[Word::ZERO; ARGUMENTS], &mut slots, memory));
            GasUse { peak: bound.filter(|_| self.pricer.is_some()), in_doubt: false }
        })
    }

    /// What the interpreter has seen of this strategy, and of those that share its [`Profiles`].
    pub fn profile(&self) -> Profile {
        lock(&self.shape.profile).clone()
    }

    /// Whether both run on the same compiled code, as a study's candidates do, and so can be in one [`Group`](crate::Group).
    pub fn shares_code(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.family, &other.family)
    }

    /// Compiles now if that is due, and says which back end the code has. It is scalar if columns cannot run it.
    pub fn compile(&self, back_end: BackEnd) -> Option<BackEnd> {
        self.code(back_end).map(|code| code.back_end())
    }

    /// Whether more calls must be profiled before it is compiled.
    pub fn is_cold(&self) -> bool {
        let is_short_of_calls = lock(&self.shape.profile).calls < self.options().warm_up || self.has_untested_prices();
        is_short_of_calls && self.options().warm_up < u64::MAX
    }

    /// Only calls on the interpreter test the prices.
    fn has_untested_prices(&self) -> bool {
        self.pricer().is_some_and(|pricer| pricer.calls() < self.options().warm_up)
    }

    /// For all the strategies that share its code.
    pub fn compile_report(&self) -> CompileReport {
        self.family.report()
    }

    fn with_machine<T>(&self, slots: &mut Slots, work: impl FnOnce(Machine) -> T) -> T {
        with_memory(|memory| work(Machine::new(&self.program, &self.immutables, slots, memory)))
    }

    /// Runs a call that compiled code could not, and learns from it. If it returns, there is a bound on its gas.
    pub(crate) fn fall_back(&self, inputs: &[Word], slots: &mut Slots, memory: &mut [u8]) -> (Answer, Option<u64>) {
        // If another thread is profiling, this call goes unobserved rather than wait.
        let must_observe = self.options().finds_branches || self.pricer.is_some();
        let mut profile =
            if must_observe { Some(lock(&self.shape.profile)) } else { self.shape.profile.try_lock().ok() };
        let before = *slots;
        let mut path = Path::entered();
        let mut machine = Machine::new(&self.program, &self.immutables, slots, memory);
        machine.path = self.pricer.is_some().then_some(&mut path);
        let call = machine.transact(Entry::AfterSwap, inputs, profile.as_deref_mut());
        drop(profile);
        self.family.note_interpreted_call();
        match &self.pricer {
            Some(pricer) => pricer.judge(&call, &path, inputs, [&before, slots]),
            None => (Answer::from(&call), call.results.is_ok().then(|| call.usage.static_bound())),
        }
    }

    /// Notes how many calls a group with this strategy has answered.
    pub(crate) fn count_calls(&self, calls: u64) {
        self.shape.count_calls(calls);
    }

    /// Keeps a call that compiled code has abandoned, to say later where.
    pub(crate) fn note_miss(&self, board: &Board, lane: usize, slots: &Slots) {
        self.family.note_miss(|| Miss {
            board: Box::new(board.clone()),
            lane,
            slots: *slots,
            immutables: self.immutables.clone(),
        });
    }

    pub(crate) fn code(&self, back_end: BackEnd) -> Option<Arc<Code>> {
        if self.has_untested_prices() { None } else { self.family.code(back_end) }
    }

    /// The prices so far of at least this many edges, if it is priced.
    pub(crate) fn prices(&self, edges: usize) -> Option<Arc<[u64]>> {
        self.pricer().map(|pricer| pricer.table(edges))
    }
}

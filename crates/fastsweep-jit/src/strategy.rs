//! A deployed strategy, and the choice of when to compile its narrow tier.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use fastsweep_sol::ir::{ARGUMENTS, Entry, Program, Word};

use crate::gas::{Path, Pricer};
use crate::general::Machine;
use crate::memory::with_memory;
use crate::narrow::{self, Code};
use crate::{Answer, Call, GasUse, Profile, Profiles, Replay, SAFE_GAS, Slots};

/// How a strategy is compiled. None of this changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Calls to profile before compiling. As many misses later make it worth compiling again.
    pub warm_up: u64,
    /// Unpriced code skips the gas estimate if it can prove that no call's exceeds this.
    pub estimate_above: u64,
    /// Keeps Cranelift's IR and assembly for the [`TierReport`].
    pub keep_listing: bool,
    /// Sends each call that takes a branch for the first time to the general tier, for [`Strategy::profile`].
    pub finds_branches: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { warm_up: 300, estimate_above: SAFE_GAS, keep_listing: false, finds_branches: false }
    }
}

/// How the tiers have fared.
#[derive(Clone, Debug, Default)]
pub struct TierReport {
    pub general_calls: u64,
    pub compiles: u32,
    pub compile_time: Duration,
    pub code_bytes: usize,
    /// Of the latest code, if asked for.
    pub listing: String,
}

#[derive(Default)]
struct Tiers {
    code: Option<Arc<Code>>,
    /// The profile's news when the code was compiled.
    compiled_news: u64,
    misses: u64,
    report: TierReport,
}

/// The state after `afterInitialize`, which is the same for every seed.
#[derive(Clone, Debug)]
pub struct Opening {
    pub call: Call,
    pub slots: Slots,
}

pub struct Strategy {
    program: Program,
    immutables: Vec<Word>,
    constructor: Call,
    options: Options,
    profile: Arc<Mutex<Profile>>,
    tiers: Mutex<Tiers>,
    pricer: Option<Pricer>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it compiles or profiles")
}

impl Strategy {
    /// Runs the constructor. As in the official engine, its immutables are kept and its slots are lost.
    pub fn deploy(program: Program, profiles: &Profiles, options: Options) -> Self {
        let (constructor, immutables) = with_memory(|memory| {
            let mut slots = Slots::default();
            let mut machine = Machine::new(&program, &program.initial_immutables(), &mut slots, memory);
            (machine.transact(Entry::Constructor, &[], None), machine.immutables)
        });
        let profile = profiles.for_program(&program);
        Self { program, immutables, constructor, options, profile, tiers: Mutex::default(), pricer: None }
    }

    /// Prices every call of `afterSwap` by replaying a few on this bytecode. A call that runs out of gas is then fatal.
    pub fn priced_by(self, bytecode: Box<dyn Replay>) -> Self {
        Self { pricer: Some(Pricer::new(bytecode)), tiers: Mutex::default(), ..self }
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub(crate) fn pricer(&self) -> Option<&Pricer> {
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

    /// Calls `afterSwap` on the general tier.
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

    /// What the general tier has seen of this strategy, and of those that share its [`Profiles`].
    pub fn profile(&self) -> Profile {
        lock(&self.profile).clone()
    }

    /// Whether its code is so short that dozens of its variants fit in the processor's instruction cache.
    pub fn is_short(&self) -> bool {
        const MOST_VARS: u32 = 160;
        self.program.functions.iter().map(|function| function.vars).sum::<u32>() <= MOST_VARS
    }

    /// Whether more calls must be profiled before it is compiled.
    pub fn is_cold(&self) -> bool {
        let is_short_of_calls = lock(&self.profile).calls < self.options.warm_up || self.has_untested_prices();
        is_short_of_calls && self.options.warm_up < u64::MAX
    }

    /// Only calls on the general tier test the prices.
    fn has_untested_prices(&self) -> bool {
        self.pricer().is_some_and(|pricer| pricer.calls() < self.options.warm_up)
    }

    pub fn tier_report(&self) -> TierReport {
        lock(&self.tiers).report.clone()
    }

    fn with_machine<T>(&self, slots: &mut Slots, work: impl FnOnce(Machine) -> T) -> T {
        with_memory(|memory| work(Machine::new(&self.program, &self.immutables, slots, memory)))
    }

    /// Runs a call that the narrow tier could not, and learns from it. If it returns, there is a bound on its gas.
    pub(crate) fn fall_back(&self, inputs: &[Word], slots: &mut Slots, memory: &mut [u8]) -> (Answer, Option<u64>) {
        // If another thread is profiling, this call goes unobserved rather than wait.
        let must_observe = self.options.finds_branches || self.pricer.is_some();
        let mut profile = if must_observe { Some(lock(&self.profile)) } else { self.profile.try_lock().ok() };
        let before = *slots;
        let mut path = Path::entered();
        let mut machine = Machine::new(&self.program, &self.immutables, slots, memory);
        machine.path = self.pricer.is_some().then_some(&mut path);
        let call = machine.transact(Entry::AfterSwap, inputs, profile.as_deref_mut());
        drop(profile);
        let mut tiers = lock(&self.tiers);
        tiers.misses += 1;
        tiers.report.general_calls += 1;
        drop(tiers);
        match &self.pricer {
            Some(pricer) => pricer.judge(&call, &path, inputs, [&before, slots]),
            None => (Answer::from(&call), call.results.is_ok().then(|| call.usage.static_bound())),
        }
    }

    /// The best code so far, compiled now if the misses have cost about as much as compiling does.
    pub(crate) fn code(&self) -> Option<Arc<Code>> {
        let mut tiers = lock(&self.tiers);
        let patience = self.options.warm_up << (tiers.report.compiles / 2).min(16);
        let is_due = (tiers.report.compiles == 0 || tiers.misses >= patience) && !self.has_untested_prices();
        let profile = is_due.then(|| self.profile.try_lock().ok()).flatten();
        let profile =
            profile.filter(|profile| profile.calls >= self.options.warm_up && profile.news != tiers.compiled_news);
        if let Some(profile) = profile.map(|shared| shared.clone()) {
            let started = Instant::now();
            let mut code = narrow::compile(&self.program, &self.immutables, &profile, self.options, self.pricer());
            let Tiers { report, .. } = &mut *tiers;
            report.compiles += 1;
            report.compile_time += started.elapsed();
            if let Some(code) = &mut code {
                (report.code_bytes, report.listing) = (code.bytes, std::mem::take(&mut code.listing));
            }
            (tiers.code, tiers.compiled_news, tiers.misses) = (code.map(Arc::new), profile.news, 0);
        }
        tiers.code.clone()
    }
}

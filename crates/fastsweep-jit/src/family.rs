//! Strategies that share compiled code, and the choice of when to compile it.
//!
//! A study's candidates are one program with different immutables. Those in which they differ become the code's
//! parameters, so the study is compiled once. A strategy by itself is a family of one, and has only constants.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use fastsweep_market::Board;
use fastsweep_sol::ir::{Program, Word};

use crate::choice::Trials;
use crate::code::{BackEnd, Code, Immutables, optimised};
use crate::parameter::Parameter;
use crate::specialise::{Immutable, Request};
use crate::ssa::Ssa;
use crate::{Options, Prices, Profile, Slots, columns, scalar};

/// How the interpreter and the compiler have fared.
#[derive(Clone, Debug, Default)]
pub struct CompileReport {
    pub interpreted_calls: u64,
    pub compiles: u32,
    pub compile_time: Duration,
    /// The one that the latest group ran on.
    pub back_end: Option<BackEnd>,
    /// Those that any group ran on.
    pub back_ends_used: Vec<BackEnd>,
    /// Of the latest code. Zero if there is none.
    pub code_bytes: usize,
}

/// The code for one back end.
#[derive(Default)]
struct Build {
    code: Option<Arc<Code>>,
    attempts: u32,
    /// At the last attempt: the profile's news, the count of interpreted calls, and what the immutables were.
    news: u64,
    interpreted_calls: u64,
    immutables: Immutables,
}

/// A call that compiled code has abandoned.
#[derive(Clone)]
pub(crate) struct Miss {
    pub board: Box<Board>,
    pub lane: usize,
    pub slots: Slots,
    pub immutables: Vec<Word>,
}

#[derive(Default)]
struct State {
    immutables: Vec<Parameter>,
    builds: [Build; 2],
    trials: Trials,
    last_compile_time: Duration,
    miss: Option<Miss>,
    report: CompileReport,
}

pub(crate) struct Family {
    /// That of the first member. The others have the same functions and data.
    program: Arc<Program>,
    profile: Arc<Mutex<Profile>>,
    pub options: Options,
    /// If its calls are priced: the prices, and [`Request::spare_cells`].
    pricing: Option<(Prices, u64)>,
    state: Mutex<State>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it compiles or profiles")
}

impl BackEnd {
    fn target(self) -> crate::specialise::Target {
        match self {
            Self::Scalar => scalar::TARGET,
            Self::Columns => columns::TARGET,
        }
    }
}

impl State {
    fn immutables(&self, back_end: BackEnd) -> Immutables {
        let mut all = Immutables::default();
        for parameter in &self.immutables {
            all.each.push(parameter.fixed().map_or(Immutable::Varied(all.parameters.len()), Immutable::Fixed));
            if parameter.fixed().is_none() {
                all.parameters.push(parameter.width(back_end.target()).range());
            }
        }
        all
    }
}

impl Family {
    pub fn new(
        program: Arc<Program>,
        profile: Arc<Mutex<Profile>>,
        options: Options,
        pricing: Option<(Prices, u64)>,
    ) -> Self {
        Self { program, profile, options, pricing, state: Mutex::default() }
    }

    /// A study's candidates share their functions, so comparing those takes no time.
    pub fn is_for(&self, program: &Program, options: Options, pricing: &Option<(Prices, u64)>) -> bool {
        self.pricing == *pricing
            && self.options.is_same(&options)
            && self.program.data == program.data
            && self.program.functions == program.functions
    }

    pub fn add_member(&self, immutables: &[Word]) {
        let targets = [BackEnd::Scalar, BackEnd::Columns].map(BackEnd::target);
        let known = &mut lock(&self.state).immutables;
        if known.is_empty() {
            known.extend(immutables.iter().copied().map(Parameter::new));
        }
        known.iter_mut().zip(immutables).for_each(|(parameter, &word)| parameter.note(word, &targets));
    }

    pub fn report(&self) -> CompileReport {
        lock(&self.state).report.clone()
    }

    /// The back end for the next stretch of a group of so many simulations.
    pub fn choose(&self, simulations: usize) -> BackEnd {
        let mut state = lock(&self.state);
        let chosen = match self.options.back_end {
            Some(forced) => forced,
            None if fastsweep_kernels::is_fast_at(self.options.simd) => {
                state.trials.choose(simulations, state.last_compile_time)
            }
            None => BackEnd::Scalar,
        };
        let columns = &state.builds[BackEnd::Columns as usize];
        let can_run = columns.attempts == 0 || columns.code.is_some();
        let chosen = if can_run { chosen } else { BackEnd::Scalar };
        state.report.back_end = Some(chosen);
        if !state.report.back_ends_used.contains(&chosen) {
            state.report.back_ends_used.push(chosen);
        }
        chosen
    }

    pub fn record(&self, back_end: BackEnd, simulations: usize, time: Duration, calls: u64) {
        lock(&self.state).trials.record(back_end, simulations, time, calls);
    }

    pub fn note_interpreted_call(&self) {
        lock(&self.state).report.interpreted_calls += 1;
    }

    /// Keeps one miss in so many, as copying a board costs as much as interpreting a light call.
    pub fn note_miss(&self, miss: impl FnOnce() -> Miss) {
        const SAMPLE: u64 = 61;
        let mut state = lock(&self.state);
        if state.report.interpreted_calls.is_multiple_of(SAMPLE) {
            state.miss = Some(miss());
        }
    }

    /// That of the back end in use, without compiling.
    pub fn latest_code(&self) -> Option<Arc<Code>> {
        let state = lock(&self.state);
        state.builds[state.report.back_end.unwrap_or(BackEnd::Scalar) as usize].code.clone()
    }

    pub fn recent_miss(&self) -> Option<Miss> {
        lock(&self.state).miss.clone()
    }

    /// The SSA form for the profile as it is now, with the immutables that it assumes and the number of edges.
    pub fn specialise(&self, back_end: BackEnd, inspect: impl FnMut(&str, &Ssa)) -> Option<(Ssa, Immutables, usize)> {
        let immutables = lock(&self.state).immutables(back_end);
        self.specialise_for(immutables, back_end, inspect)
    }

    fn specialise_for(
        &self,
        immutables: Immutables,
        back_end: BackEnd,
        inspect: impl FnMut(&str, &Ssa),
    ) -> Option<(Ssa, Immutables, usize)> {
        let request = Request {
            program: &self.program,
            immutables: &immutables.each,
            parameters: &immutables.parameters,
            target: back_end.target(),
            spare_cells: self.pricing.as_ref().map(|&(_, spare_cells)| spare_cells),
            light_gas: self.options.estimate_above,
            finds_branches: self.options.finds_branches,
        };
        let mut profile = lock(&self.profile);
        let ssa = optimised(request, &mut profile, self.options.verifies, inspect)?;
        Some((ssa, immutables, profile.edges as usize))
    }

    /// The best code so far. It is scalar if columns cannot run the strategy.
    pub fn code(&self, back_end: BackEnd) -> Option<Arc<Code>> {
        let mut state = lock(&self.state);
        let columns = (back_end == BackEnd::Columns).then(|| self.updated(&mut state, back_end)).flatten();
        columns.or_else(|| self.updated(&mut state, BackEnd::Scalar))
    }

    /// Compiles again if the profile has news and the interpreted calls have cost about as much as compiling does, or if
    /// a new member cannot use the code.
    fn updated(&self, state: &mut State, back_end: BackEnd) -> Option<Arc<Code>> {
        let Profile { calls, news, .. } = *lock(&self.profile);
        let (immutables, build) = (state.immutables(back_end), &state.builds[back_end as usize]);
        let attempts: u32 = state.builds.iter().map(|build| build.attempts).sum();
        let patience = self.options.warm_up.saturating_mul(1 << attempts.min(2));
        let has_waited = state.report.interpreted_calls - build.interpreted_calls >= patience;
        let is_due = build.attempts == 0
            || (self.options.recompiles && has_waited && news != build.news)
            || immutables != build.immutables;
        if !is_due || calls < self.options.warm_up {
            return build.code.clone();
        }

        let started = Instant::now();
        let specialised = self.specialise_for(immutables.clone(), back_end, |_, _| {});
        let code = specialised
            .and_then(|(ssa, immutables, edges)| Code::compile(ssa, back_end, self.options.simd, immutables, edges));
        state.last_compile_time = started.elapsed();
        let State { builds, report, .. } = state;
        report.compiles += 1;
        report.compile_time += started.elapsed();
        if let Some(code) = &code {
            report.code_bytes = code.bytes();
        }

        let build = &mut builds[back_end as usize];
        build.attempts += u32::from(immutables == build.immutables || build.attempts == 0);
        build.news = news;
        build.interpreted_calls = report.interpreted_calls;
        build.immutables = immutables;
        // Old scalar code is better than none. Columns that no longer compile give way to scalar code.
        build.code = code.map(Arc::new).or(build.code.take().filter(|_| back_end == BackEnd::Scalar));
        build.code.clone()
    }
}

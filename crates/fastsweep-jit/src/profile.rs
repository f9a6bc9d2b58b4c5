//! What the interpreter has seen: how wide each value was, and which way each branch went.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;
use std::sync::{Arc, Mutex};

use fastsweep_sol::ir::{ARGUMENTS, Entry, FunctionId, Probe, Program, SLOTS, Slots, Stmt, Var, Word};
use fastsweep_sol::{FileId, Span};
use rustc_hash::FxHashMap;

use crate::shape::Shape;

/// A bound on the variables of all calling contexts together, and so on what is inlined.
const MAX_PROFILED_VARS: usize = 400_000;

/// The widest of some words, read as signed so that a small negative number in a `uint256` counts as small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seen {
    /// Without the sign. `None` until a word is noted.
    pub bits: Option<u8>,
    pub negative: bool,
}

impl Seen {
    /// Without branches, as signs and lengths are hard to predict.
    #[inline(always)]
    pub fn of(word: Word) -> Self {
        let limbs = word.into_limbs();
        let sign = (limbs[3] as i64 >> 63) as u64;
        let longer = |bits, (first_bit, limb): (u32, u64)| {
            select_unpredictable(limb == sign, bits, first_bit + u64::BITS - (limb ^ sign).leading_zeros())
        };
        let bits = [0, 64, 128, 192].into_iter().zip(limbs).fold(0, longer);
        Self { bits: Some(bits as u8), negative: sign != 0 }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { bits: self.bits.max(other.bits), negative: self.negative | other.negative }
    }

    /// Returns whether the word was news.
    #[inline(always)]
    pub fn note(&mut self, word: Word) -> bool {
        let before = *self;
        *self = self.union(Self::of(word));
        *self != before
    }
}

/// What one [`Probe`] has counted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    /// For a branch, how often it went `[yes, no]`.
    pub taken: [u32; 2],
    /// For a loop, the most times that it began its body in one run.
    pub most_rounds: u32,
    /// For a slot access, a bit for each slot that it reached.
    pub slots: u32,
    /// For a call, the context of the callee.
    pub callee: Option<u32>,
}

/// One function, as reached through one chain of calls. `wmul` has a context for each of its uses.
///
/// A call to a function that is already on the chain goes back to that context.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub function: FunctionId,
    pub vars: Vec<Seen>,
    pub probes: Vec<Counts>,
    /// Each probe has an edge, numbered from this one on. Edge 0 is taken once in each call.
    pub first_edge: u32,
    /// The variables whose computing was seen to revert.
    pub reverting: Vec<Var>,
    /// For each loop by its probe, its carried variables at the start of a round. They are often narrower there.
    pub carried: Vec<Vec<Seen>>,
    caller: Option<u32>,
}

impl Context {
    pub fn counts(&self, probe: Probe) -> Counts {
        self.probes[probe.0 as usize]
    }

    pub fn edge(&self, probe: Probe) -> u32 {
        self.first_edge + probe.0
    }

    fn forget(&mut self) {
        self.vars.fill(Seen::default());
        self.probes.iter_mut().for_each(|counts| *counts = Counts { callee: counts.callee, ..Counts::default() });
        self.reverting.clear();
        self.carried.iter_mut().for_each(Vec::clear);
    }
}

#[derive(Clone, Debug)]
pub struct Profile {
    /// The first is that of `afterSwap`'s entry.
    pub(crate) contexts: Vec<Context>,
    pub(crate) slots: [Seen; SLOTS],
    /// A bit for each slot that was read or written.
    pub(crate) slots_in_use: u32,
    pub(crate) classes: Vec<Seen>,
    /// The fewest bits that each argument had.
    pub(crate) least_input_bits: [u8; ARGUMENTS],
    pub(crate) inputs: [Seen; ARGUMENTS],
    /// The most empty slots that one call filled after the first steps.
    pub(crate) most_fills: u64,
    pub(crate) calls: u64,
    /// Whether some call has reverted, and whether one has returned a fee above the cap.
    pub(crate) reverts: bool,
    pub(crate) exceeds_cap: bool,
    /// Grows whenever something is seen that compiled code may not allow for.
    pub(crate) news: u64,
    /// How many edges the contexts have. A new context adds its own at the end.
    pub(crate) edges: u32,
    profiled_vars: usize,
}

impl Profile {
    pub fn new(program: &Program) -> Self {
        let mut profile = Self::without_contexts(program.classes as usize);
        profile.add_context(program, Entry::AfterSwap.function(), None);
        profile
    }

    fn without_contexts(classes: usize) -> Self {
        Self {
            contexts: Vec::new(),
            slots: Default::default(),
            slots_in_use: 0,
            classes: vec![Seen::default(); classes],
            least_input_bits: [u8::MAX; ARGUMENTS],
            inputs: Default::default(),
            most_fills: 0,
            calls: 0,
            reverts: false,
            exceeds_cap: false,
            news: 0,
            edges: 1,
            profiled_vars: 0,
        }
    }

    /// Forgets all that was seen. The contexts stay, as prices refer to their edges.
    pub(crate) fn forget(&mut self) {
        let mut contexts = std::mem::take(&mut self.contexts);
        contexts.iter_mut().for_each(Context::forget);
        let Self { news, edges, profiled_vars, .. } = *self;
        *self = Self { contexts, news, edges, profiled_vars, ..Self::without_contexts(self.classes.len()) };
    }

    fn add_context(&mut self, program: &Program, id: FunctionId, caller: Option<u32>) -> u32 {
        let function = program.function(id);
        self.profiled_vars += function.vars as usize + 1;
        self.contexts.push(Context {
            function: id,
            vars: vec![Seen::default(); function.vars as usize],
            probes: vec![Counts::default(); function.probes as usize],
            first_edge: self.edges,
            reverting: Vec::new(),
            carried: vec![Vec::new(); function.probes as usize],
            caller,
        });
        self.edges += function.probes;
        self.contexts.len() as u32 - 1
    }

    /// Changes a probe's counts. `change` returns whether that was news.
    #[inline]
    pub(crate) fn count(&mut self, context: u32, probe: Probe, change: impl FnOnce(&mut Counts) -> bool) {
        self.news += u64::from(change(&mut self.contexts[context as usize].probes[probe.0 as usize]));
    }

    /// The context of a call, unless the profile is full.
    pub(crate) fn enter(&mut self, program: &Program, caller: u32, probe: Probe, callee: FunctionId) -> Option<u32> {
        let known = self.contexts[caller as usize].counts(probe).callee;
        if known.is_some() || self.profiled_vars > MAX_PROFILED_VARS {
            return known;
        }
        let mut chain = std::iter::successors(Some(caller), |&context| self.contexts[context as usize].caller);
        let recursion = chain.find(|&context| self.contexts[context as usize].function == callee);
        let context = recursion.unwrap_or_else(|| self.add_context(program, callee, Some(caller)));
        self.count(caller, probe, |counts| counts.callee.replace(context).is_none());
        Some(context)
    }

    pub(crate) fn note_round(&mut self, context: u32, probe: Probe, words: impl ExactSizeIterator<Item = Word>) {
        let carried = &mut self.contexts[context as usize].carried[probe.0 as usize];
        carried.resize(words.len(), Seen::default());
        for (seen, word) in carried.iter_mut().zip(words) {
            self.news += u64::from(seen.note(word));
        }
    }

    pub(crate) fn note_fault(&mut self, context: u32, var: Var) {
        let reverting = &mut self.contexts[context as usize].reverting;
        if !reverting.contains(&var) {
            reverting.push(var);
            self.news += 1;
        }
    }

    pub(crate) fn note_ending(&mut self, reverts: bool, exceeds_cap: bool) {
        self.news += u64::from((reverts && !self.reverts) || (exceeds_cap && !self.exceeds_cap));
        self.reverts |= reverts;
        self.exceeds_cap |= exceeds_cap;
    }

    pub(crate) fn note_call(&mut self, inputs: &[Word], slots: &Slots) {
        self.calls += 1;
        // Compiled code assumes a width for each slot in use, also in calls that leave that slot alone.
        for (index, (seen, &word)) in self.slots.iter_mut().zip(slots).enumerate() {
            self.news += u64::from(seen.note(word) && self.slots_in_use >> index & 1 == 1);
        }
        for ((seen, least), &word) in self.inputs.iter_mut().zip(&mut self.least_input_bits).zip(inputs) {
            let bits = word.bit_len() as u8;
            self.news += u64::from(seen.note(word) | (bits < *least));
            *least = bits.min(*least);
        }
    }

    pub(crate) fn note_fills(&mut self, fills: u64) {
        self.news += u64::from(fills > self.most_fills);
        self.most_fills = self.most_fills.max(fills);
    }

    /// For each condition in the user's file that `afterSwap` can reach, whether it was ever `[true, false]`.
    pub fn branches(&self, program: &Program) -> BTreeMap<Span, [bool; 2]> {
        let mut branches = BTreeMap::<Span, [bool; 2]>::new();
        let mut reachable = vec![Entry::AfterSwap.function()];
        let mut next = 0;
        while let Some(&id) = reachable.get(next) {
            next += 1;
            let contexts: Vec<_> = self.contexts.iter().filter(|context| context.function == id).collect();
            Stmt::walk(&program.function(id).body, &mut |stmt| match *stmt {
                Stmt::Call { function, .. } if !reachable.contains(&function) => reachable.push(function),
                Stmt::If { probe, written: Some(span), .. } if span.file == FileId::Strategy => {
                    for (arm, went) in branches.entry(span).or_default().iter_mut().enumerate() {
                        *went |= contexts.iter().any(|context| context.counts(probe).taken[arm] > 0);
                    }
                }
                _ => {}
            });
        }
        branches
    }
}

/// Profiles by the shape of their programs, so that a study's candidates learn from one another.
#[derive(Default)]
pub struct Profiles(Mutex<FxHashMap<Vec<u32>, Arc<Shape>>>);

impl Profiles {
    pub(crate) fn shape_of(&self, program: &Program) -> Arc<Shape> {
        let mut shape = vec![program.classes];
        for function in program.functions.iter() {
            shape.extend([u32::MAX, function.vars, function.probes, function.stack_words]);
            Stmt::walk(&function.body, &mut |stmt| {
                if let Stmt::Call { function, probe, .. } = stmt {
                    shape.extend([function.0, probe.0]);
                }
            });
        }
        let mut profiles = self.0.lock().expect("no thread panics with the profiles");
        profiles.entry(shape).or_insert_with(|| Arc::new(Shape::new(program))).clone()
    }
}

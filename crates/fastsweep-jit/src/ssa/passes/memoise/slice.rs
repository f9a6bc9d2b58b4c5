//! Chooses the statements of a memo.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::dependence::{Dependence, Dependences, Keys};
use super::summary::Summary;
use crate::ssa::{Inst, MEMO_WORDS, Op, Range, Ssa, Statement, Value};

/// In plain operations: what it costs to find an entry that is not in the nearest caches, and to read a word of it.
pub(super) const FINDING: f64 = 100.0;
const READING: f64 = 2.0;
/// Only the sets of keys that decide the most work are tried, as each takes a pass over the region.
const MOST_CANDIDATES: usize = 16;

/// A statement, with what it does and depends on.
pub(super) struct Surveyed {
    pub statement: Statement,
    pub summary: Summary,
    pub dependence: Option<Dependence>,
}

/// Some statements of a region that their keys decide.
pub(super) struct Slice {
    pub keys: Keys,
    /// The first place at which all the keys are known.
    pub start: usize,
    /// Their places, in order.
    pub members: Vec<usize>,
    /// The members' values that other statements read.
    pub outputs: Vec<Value>,
    saving: f64,
}

/// A region in which to look for a slice.
pub(super) struct Search<'a> {
    pub ssa: &'a Ssa,
    pub dependences: &'a Dependences,
    /// Every access to memory in the whole program.
    pub accesses: &'a [Range],
    pub statements: &'a [Surveyed],
    /// What the region's end reads.
    pub last_reads: &'a [Value],
}

impl Search<'_> {
    /// The slice that saves the most, if any saves something.
    pub fn best(&self) -> Option<Slice> {
        let mut costs = BTreeMap::<&Keys, f64>::new();
        for Surveyed { dependence, summary, .. } in self.statements {
            dependence.iter().for_each(|dependence| *costs.entry(&dependence.keys).or_default() += summary.cost);
        }
        let cost_within = |keys| costs.iter().filter(|(own, _)| own.are_among(keys)).map(|(_, cost)| cost).sum::<f64>();
        let mut candidates: Vec<_> = costs.keys().map(|&keys| (keys, cost_within(keys))).collect();
        candidates.retain(|&(_, cost)| cost > FINDING);
        candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
        candidates.truncate(MOST_CANDIDATES);
        let slices =
            candidates.iter().flat_map(|(keys, _)| [self.slice(keys, false), self.slice(keys, true)]).flatten();
        let best = slices.filter(|slice| slice.saving > 0.0).max_by(|a, b| a.saving.total_cmp(&b.saving));
        best.map(|slice| self.with_earlier_members(slice))
    }

    /// Adds the plain operations from before the start that only the members need. Those can always wait.
    fn with_earlier_members(&self, mut slice: Slice) -> Slice {
        let mut needed = self.read_by_others(&slice.members, slice.start);
        for place in (0..slice.start).rev() {
            let Surveyed { statement, summary, dependence } = &self.statements[place];
            let is_decided = dependence.as_ref().is_some_and(|it| it.keys.are_among(&slice.keys) && !it.uses_memory);
            let can_wait = |value: Value| !self.ssa[value].is_guarded && !needed.contains(&value);
            match statement.inst {
                Inst::Define(value)
                    if is_decided && can_wait(value) && !matches!(self.ssa[value].op, Op::Evaluate(_)) =>
                {
                    slice.members.insert(0, place)
                }
                _ => needed.extend(&summary.reads),
            }
        }
        slice
    }

    /// What the region's end reads, and the statements from `first` on that are not members.
    fn read_by_others(&self, members: &[usize], first: usize) -> FxHashSet<Value> {
        let others = (first..self.statements.len()).filter(|place| members.binary_search(place).is_err());
        others.flat_map(|place| &self.summary(place).reads).chain(self.last_reads).copied().collect()
    }

    fn results(&self, place: usize) -> &[Value] {
        self.ssa.results(&self.statements[place].statement.inst)
    }

    fn summary(&self, place: usize) -> &Summary {
        &self.statements[place].summary
    }

    fn words<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> usize {
        let bits = values.into_iter().map(|&value| self.ssa.range(value).width().total_bits());
        bits.map(|bits| bits.max(1).div_ceil(u64::BITS) as usize).sum()
    }

    /// `None` if the outputs would not fit an entry.
    fn slice(&self, keys: &Keys, may_use_memory: bool) -> Option<Slice> {
        let places = 0..self.statements.len();
        let defines_key = |&place: &usize| self.results(place).iter().any(|result| keys.0.contains(result));
        let start = places.clone().rfind(defines_key).map_or(0, |place| place + 1);
        let belongs = |place: usize| {
            let dependence = self.statements[place].dependence.as_ref();
            dependence.is_some_and(|it| it.keys.are_among(keys) && (may_use_memory || !it.uses_memory))
        };
        let mut members = Vec::new();
        // One charge may take back part of another, so the counts can be checked only after both.
        let mut has_passed_charges = false;
        for place in places.skip(start) {
            let summary = self.summary(place);
            match belongs(place) {
                true if has_passed_charges && summary.excess != 0 => break,
                true => members.push(place),
                false if summary.is_barrier => break,
                false => has_passed_charges |= summary.has_charges,
            }
        }
        while let Some(first) = self.first_with_shared_memory(&members) {
            members.truncate(first);
        }
        let (members, needed) = self.pruned(members);

        let defined = members.iter().flat_map(|&place| self.results(place));
        let outputs: Vec<_> = defined.copied().filter(|value| needed.contains(value)).collect();
        let words = self.words(&outputs);
        let cost: f64 = members.iter().map(|&place| self.summary(place).cost).sum();
        let saving = cost - FINDING - READING * words as f64;
        (words <= MEMO_WORDS).then(|| Slice { keys: keys.clone(), start, members, outputs, saving })
    }

    /// Leaves out the members whose results cost more to read than to compute. Also gives all that the others read.
    fn pruned(&self, mut members: Vec<usize>) -> (Vec<usize>, FxHashSet<Value>) {
        let mut needed = self.read_by_others(&members, 0);
        let defined: FxHashSet<_> = members.iter().flat_map(|&place| self.results(place)).collect();
        let mut read_by_members = FxHashSet::default();
        let mut is_last = true;
        members.reverse();
        members.retain(|&place| {
            let Summary { reads, accesses, cost, is_barrier, .. } = self.summary(place);
            let is_free = (is_last || !is_barrier) && accesses.is_empty();
            let is_read = self.results(place).iter().any(|result| read_by_members.contains(result));
            let spared = self.words(self.results(place).iter().filter(|result| needed.contains(result)));
            let added = self.words(reads.iter().filter(|read| defined.contains(read) && !needed.contains(read)));
            let stays = !is_free || is_read || READING * (spared as f64 - added as f64) <= *cost;
            (if stays { &mut read_by_members } else { &mut needed }).extend(reads);
            is_last &= !stays;
            stays
        });
        members.reverse();
        (members, needed)
    }

    /// The first member that shares memory with some other statement, or reads what such a one has found there.
    fn first_with_shared_memory(&self, members: &[usize]) -> Option<usize> {
        let defined: FxHashSet<_> = members.iter().flat_map(|&place| self.results(place)).collect();
        let own: Vec<_> = members.iter().flat_map(|&place| &self.summary(place).accesses).collect();
        let is_shared = |addresses: &Range| {
            let in_all = self.accesses.iter().filter(|access| access.overlaps(addresses)).count();
            in_all > own.iter().filter(|access| access.overlaps(addresses)).count()
        };
        let is_handed_over = |read: &Value| self.dependences.uses_memory(*read) && !defined.contains(read);
        members.iter().position(|&place| {
            let Summary { reads, accesses, .. } = self.summary(place);
            accesses.iter().any(is_shared) || reads.iter().any(is_handed_over)
        })
    }
}

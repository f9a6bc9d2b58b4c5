//! Finds the values that depend on nothing but a few small numbers, such as the row and the column of a table.

use rustc_hash::FxHashMap;

use super::summary::Summary;
use crate::ssa::{End, Inst, Range, Ssa, Value};

/// With more combinations of keys than this, too few would come again. Most keys use a small part of their range.
const MOST_COMBINATIONS: usize = 1 << 26;
const MOST_PER_KEY: usize = 1 << 12;

/// The small numbers that something depends on, in order.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Keys(pub Vec<Value>);

impl Keys {
    pub fn are_among(&self, others: &Self) -> bool {
        self.0.iter().all(|key| others.0.contains(key))
    }
}

#[derive(Clone, Default)]
pub(super) struct Dependence {
    pub keys: Keys,
    /// Then the keys decide it only if they also decide each store that it can see.
    pub uses_memory: bool,
}

/// What is known of the values so far.
pub(super) struct Dependences {
    /// A value that is not here depends on more than keys, and is a key itself if it is small.
    derived: FxHashMap<Value, Dependence>,
    /// What jumps give to each value of a label.
    arguments: FxHashMap<Value, Vec<Value>>,
}

impl Dependences {
    pub fn new(ssa: &Ssa) -> Self {
        let mut arguments = FxHashMap::<Value, Vec<Value>>::default();
        let mut note = |params: &[Value], args: &[Value]| {
            params.iter().zip(args).for_each(|(&param, &arg)| arguments.entry(param).or_default().push(arg));
        };
        for region in ssa.live_regions() {
            if let End::Jump(label, args) = &ssa[region].end {
                note(&ssa[*label], args);
            }
            for statement in &ssa[region].statements {
                if let Inst::Loop { label, initial, .. } = &statement.inst {
                    note(&ssa[*label], initial);
                }
            }
        }
        Self { derived: FxHashMap::default(), arguments }
    }

    /// A loop gives its counter far more room than the rounds use, so a label's value is bounded by its arguments.
    pub fn range(&self, ssa: &Ssa, value: Value) -> Range {
        const MOST_JUMPS: u32 = 3;
        self.range_within(ssa, value, MOST_JUMPS)
    }

    fn range_within(&self, ssa: &Ssa, value: Value, jumps: u32) -> Range {
        let arguments = self.arguments.get(&value).filter(|_| jumps > 0).into_iter().flatten();
        let ranges = arguments.map(|&argument| self.range_within(ssa, argument, jumps - 1));
        ranges.reduce(|a, b| a.union(&b)).unwrap_or_else(|| ssa.range(value).clone())
    }

    fn of_value(&self, ssa: &Ssa, value: Value) -> Option<Dependence> {
        let as_key = || Dependence { keys: Keys(vec![value]), uses_memory: false };
        let is_small = || self.range(ssa, value).count().is_some_and(|count| count <= MOST_PER_KEY);
        self.derived.get(&value).cloned().or_else(|| is_small().then(as_key))
    }

    pub fn uses_memory(&self, value: Value) -> bool {
        self.derived.get(&value).is_some_and(|dependence| dependence.uses_memory)
    }

    /// Takes the next statement. `None` if it depends on more than keys.
    pub fn add(&mut self, ssa: &Ssa, inst: &Inst, summary: &Summary) -> Option<Dependence> {
        if summary.is_impure {
            return None;
        }
        let mut joint = Dependence { keys: Keys::default(), uses_memory: !summary.accesses.is_empty() };
        for &value in &summary.reads {
            let own = self.of_value(ssa, value)?;
            joint.keys.0.extend(own.keys.0);
            joint.uses_memory |= own.uses_memory;
        }
        joint.keys.0.sort_unstable();
        joint.keys.0.dedup();
        let mut counts = joint.keys.0.iter().map(|&key| self.range(ssa, key).count());
        counts
            .try_fold(1_usize, |product, count| product.checked_mul(count?))
            .filter(|&all| all <= MOST_COMBINATIONS)?;
        self.derived.extend(ssa.results(inst).iter().map(|&result| (result, joint.clone())));
        Some(joint)
    }
}

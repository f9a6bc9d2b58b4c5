//! What is known of each value on the path being specialised, and going back to an earlier point of it.

use fastsweep_sol::ir::Word;
use fastsweep_sol::with_stack;
use num_bigint::BigInt;
use num_traits::Zero;

use super::builder::Builder;
use crate::ssa::{Args, Op, Range, Value};

/// What a `bool` says of other values, beyond what its operation does.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// `a && b`
    Both(Value, Value),
    /// `a || b`
    Either(Value, Value),
}

/// What is known of the low 256 bits of a value.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub certain: Word,
    pub possible: Word,
}

impl Bits {
    pub const UNKNOWN: Self = Self { certain: Word::ZERO, possible: Word::MAX };

    pub fn union(self, other: Self) -> Self {
        Self { certain: self.certain & other.certain, possible: self.possible | other.possible }
    }
}

pub(super) struct Note {
    /// On this path.
    pub range: Range,
    /// Its narrowest definition on this path. Reading an earlier one would keep a wide computation alive.
    pub alias: Value,
    /// The value that this one is an alias of, or itself. The specialiser deals only in these.
    pub original: Value,
    pub bits: Bits,
    pub meaning: Option<Meaning>,
    /// Whether it is visible throughout its function.
    pub is_global: bool,
    pub may_be_address: bool,
}

/// Something that holds on one path only.
#[derive(Clone)]
pub(super) enum Fact {
    /// With the value's alias.
    Within(Value, Range, Value),
    /// The first exceeds the second by at least this.
    Exceeds(Value, Value, u8),
}

/// A step of the path, with what is needed to undo it.
pub(super) enum Change {
    Note { value: Value, range: Range, alias: Value },
    Exceeds(Value, Value, u8),
    Computed(Op, Args),
}

/// A point on the path to come back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    changes: usize,
    values: usize,
}

impl Builder {
    pub fn range(&self, value: Value) -> &Range {
        &self.notes[value.0].range
    }

    pub fn known(&self, value: Value) -> Option<&BigInt> {
        self.range(value).single()
    }

    pub fn known_truth(&self, value: Value) -> Option<bool> {
        self.known(value).map(|known| !known.is_zero())
    }

    /// A value's operation, and the originals of its operands.
    pub fn origin(&self, value: Value) -> (Op, Args) {
        let definition = &self.ssa[value];
        (definition.op, definition.args.iter().map(|arg| self.notes[arg.0].original).collect())
    }

    pub(super) fn change_note(&mut self, value: Value, range: Range, alias: Value) {
        let note = &mut self.notes[value.0];
        let range = std::mem::replace(&mut note.range, range);
        let alias = std::mem::replace(&mut note.alias, alias);
        self.changes.push(Change::Note { value, range, alias });
    }

    /// Notes that a value is within `bounds`, unless it cannot be: then the path is never taken.
    pub fn refine(&mut self, value: Value, bounds: &Range) {
        let narrower = self.range(value).intersection(bounds).filter(|range| range != self.range(value));
        let Some(range) = narrower else { return };
        self.change_note(value, range.clone(), self.notes[value.0].alias);

        // Bit-length ladders and bounds checks test a number that is one step away from the one that they are about.
        let (op, args) = self.origin(value);
        let Some(constant) = args.get(1).and_then(|&arg| self.known(arg)) else { return };
        let of_operand = match (op, u32::try_from(constant)) {
            (Op::Add, _) => range.sub(&Range::exactly(constant.clone())),
            (Op::Shr, Ok(bits)) => Range::new(range.lo << bits, ((range.hi + 1) << bits) - 1),
            _ => return,
        };
        with_stack(|| self.refine(args[0], &of_operand));
    }

    /// By how much `a` is known to exceed `b`, from comparisons on this path.
    pub fn lead(&self, a: Value, b: Value) -> Option<u8> {
        const RECENT: usize = 128;
        let leads = self.changes.iter().rev().take(RECENT).filter_map(|change| match *change {
            Change::Exceeds(larger, smaller, by) if (larger, smaller) == (a, b) => Some(by),
            _ => None,
        });
        leads.max()
    }

    /// Draws the consequences of a `bool` having this value.
    pub fn assume(&mut self, condition: Value, truth: bool) {
        if self.known(condition).is_some() {
            return;
        }
        self.refine(condition, &Range::exactly(u8::from(truth)));
        let (op, args) = self.origin(condition);
        match (op, self.notes[condition.0].meaning, truth) {
            (Op::Less, _, true) => self.assume_order(args[1], args[0], 1),
            (Op::Less, _, false) => self.assume_order(args[0], args[1], 0),
            (Op::Equal, ..) => {
                self.assume_equality(args[0], args[1], truth);
                self.assume_equality(args[1], args[0], truth);
            }
            (Op::Not, ..) => with_stack(|| self.assume(args[0], !truth)),
            (_, Some(Meaning::Both(a, b)), true) | (_, Some(Meaning::Either(a, b)), false) => with_stack(|| {
                self.assume(a, truth);
                self.assume(b, truth);
            }),
            _ => {}
        }
    }

    fn assume_equality(&mut self, a: Value, b: Value, truth: bool) {
        if truth {
            self.assume_order(a, b, 0);
        } else if self.range(a).lo >= self.range(b).hi {
            self.assume_order(a, b, 1);
        }
    }

    fn assume_order(&mut self, larger: Value, smaller: Value, by: u8) {
        let between = Range { lo: self.range(smaller).lo.clone(), hi: &self.range(larger).hi - by };
        if between.lo <= between.hi {
            self.refine(larger, &between.add(&Range::exactly(by)));
            self.refine(smaller, &between);
            self.changes.push(Change::Exceeds(larger, smaller, by));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { changes: self.changes.len(), values: self.notes.len() }
    }

    /// Whether a value can still be read after the regions that began at `mark` have ended.
    pub fn outlives(&self, value: Value, mark: Mark) -> bool {
        value.0 < mark.values || self.notes[value.0].is_global
    }

    /// What has been learnt since `mark`.
    pub fn facts_since(&self, mark: Mark) -> Vec<Fact> {
        let fact = |change: &Change| match *change {
            Change::Note { value, .. } => {
                Some(Fact::Within(value, self.range(value).clone(), self.notes[value.0].alias))
            }
            Change::Exceeds(larger, smaller, by) => Some(Fact::Exceeds(larger, smaller, by)),
            Change::Computed(..) => None,
        };
        self.changes[mark.changes..].iter().filter_map(fact).collect()
    }

    pub fn forget_since(&mut self, mark: Mark) {
        for change in self.changes.drain(mark.changes..).rev() {
            match change {
                Change::Note { value, range, alias } => {
                    self.notes[value.0].range = range;
                    self.notes[value.0].alias = alias;
                }
                Change::Computed(op, args) => _ = self.results.remove(&(op, args)),
                Change::Exceeds(..) => {}
            }
        }
    }

    /// The current region is the one in which they were learnt.
    pub fn recall(&mut self, facts: &[Fact]) {
        for fact in facts {
            match *fact {
                Fact::Within(value, ref range, alias) => self.change_note(value, range.clone(), alias),
                Fact::Exceeds(larger, smaller, by) => self.changes.push(Change::Exceeds(larger, smaller, by)),
            }
        }
    }
}

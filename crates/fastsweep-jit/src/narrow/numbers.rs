//! The values of the call being compiled, what is known of them on the current path, and guards.
//!
//! A number stands for the word that it equals modulo 2^256, so a cast between `int256` and `uint256` is free. Its
//! limbs are the low ones of its two's complement, and its range tells how many of them matter.

use fastsweep_sol::ir::{Int, Op, Word};
use num_bigint::BigInt;
use num_traits::Zero;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Compiler;
use super::limbs::{Limb, Limbs, ONES, Test, ZERO};
use super::range::{LIMB_BITS, Range, WORD_LIMBS, Width, to_integer, to_limbs, to_word};
use super::ratio::Amount;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Num(usize);

type Operation = (Op, SmallVec<[Num; 3]>);

/// How a number was made, where that is cheaper to work from than its limbs are.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// From a magnitude, and a limb of all ones if it was negated.
    Signed(Num, Limb),
    Product(Num, Num),
}

/// What a `bool` says of other numbers.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Less(Num, Num),
    Equal(Num, Num),
    Not(Num),
    /// The second was computed on the assumption of the first.
    Both(Num, Num),
    /// The second was computed on the assumption that the first is false.
    Either(Num, Num),
}

struct Entry {
    limbs: Limbs,
    range: Range,
    test: Option<Test>,
    meaning: Option<Meaning>,
    /// If it comes from a double, so that all but its leading 53 bits are zero.
    amount: Option<Amount>,
    origin: Option<Origin>,
}

/// Something that holds on one path only.
#[derive(Clone)]
pub(super) enum Fact {
    Within(Num, Range),
    /// The first exceeds the second by at least this.
    Exceeds(Num, Num, u8),
    /// Its result is at hand.
    Done(Operation),
}

#[derive(Default)]
pub(super) struct Numbers {
    entries: Vec<Entry>,
    /// The facts of the current path, oldest first. A `Within` holds the range from before it, to go back to.
    trail: Vec<Fact>,
    constants: FxHashMap<BigInt, Num>,
    results: FxHashMap<Operation, Num>,
}

impl Numbers {
    pub fn add(&mut self, limbs: &[Limb], range: Range) -> Num {
        debug_assert!(range.single().is_some() || range.limbs() <= limbs.len());
        self.entries.push(Entry { limbs: limbs.into(), range, test: None, meaning: None, amount: None, origin: None });
        Num(self.entries.len() - 1)
    }

    pub fn add_amount(&mut self, limbs: &[Limb], range: Range, amount: Amount) -> Num {
        let num = self.add(limbs, range);
        self.entries[num.0].amount = Some(amount);
        num
    }

    pub fn amount(&self, num: Num) -> Option<Amount> {
        self.entries[num.0].amount
    }

    pub fn constant(&mut self, value: impl Into<BigInt>) -> Num {
        let value = value.into();
        self.constants.get(&value).copied().unwrap_or_else(|| {
            let num = self.add(&[], Range::exactly(value.clone()));
            *self.constants.entry(value).or_insert(num)
        })
    }

    pub fn origin(&self, num: Num) -> Option<Origin> {
        self.entries[num.0].origin
    }

    /// Only for a number that has just been made: the origin's limbs must be at hand wherever its own are.
    pub fn set_origin(&mut self, num: Num, origin: Origin) {
        self.entries[num.0].origin = Some(origin);
    }

    /// The result of the same operation earlier on this path.
    pub fn earlier_result(&self, op: Op, args: &[Num]) -> Option<Num> {
        self.results.get(&(op, args.into())).copied()
    }

    pub fn remember(&mut self, op: Op, args: SmallVec<[Num; 3]>, result: Num) -> Num {
        if op != Op::Copy && self.known(result).is_none() {
            self.results.insert((op, args.clone()), result);
            self.trail.push(Fact::Done((op, args)));
        }
        result
    }

    pub fn word(&mut self, word: Word) -> Num {
        self.constant(to_integer(word))
    }

    pub fn range(&self, num: Num) -> &Range {
        &self.entries[num.0].range
    }

    pub fn known(&self, num: Num) -> Option<&BigInt> {
        self.range(num).single()
    }

    pub fn known_word(&self, num: Num) -> Option<Word> {
        self.known(num).map(to_word)
    }

    pub fn known_truth(&self, num: Num) -> Option<bool> {
        self.known(num).map(|value| !value.is_zero())
    }

    pub fn explain(&mut self, num: Num, meaning: Meaning) {
        self.entries[num.0].meaning.get_or_insert(meaning);
    }

    /// Notes that a number is within `bounds`. Returns false, and notes nothing, if it cannot be.
    pub fn refine(&mut self, num: Num, bounds: &Range) -> bool {
        let Some(range) = self.range(num).intersection(bounds) else { return false };
        if range != *self.range(num) {
            self.trail.push(Fact::Within(num, std::mem::replace(&mut self.entries[num.0].range, range)));
        }
        true
    }

    /// By how much `a` is known to exceed `b`, from comparisons on this path.
    pub fn lead(&self, a: Num, b: Num) -> Option<u8> {
        const RECENT: usize = 128;
        let leads = self.trail.iter().rev().take(RECENT).filter_map(|fact| match *fact {
            Fact::Exceeds(larger, smaller, by) if (larger, smaller) == (a, b) => Some(by),
            _ => None,
        });
        leads.max()
    }

    /// Draws the consequences of a `bool` having this value.
    pub fn assume(&mut self, condition: Num, truth: bool) {
        if self.known(condition).is_some() {
            return;
        }
        self.refine(condition, &Range::exactly(u8::from(truth)));
        match (self.entries[condition.0].meaning, truth) {
            (Some(Meaning::Less(a, b)), true) => self.assume_order(b, a, 1),
            (Some(Meaning::Less(a, b)), false) => self.assume_order(a, b, 0),
            (Some(Meaning::Equal(a, b)), true) => {
                [(a, b), (b, a)].into_iter().for_each(|(a, b)| self.assume_order(a, b, 0))
            }
            (Some(Meaning::Equal(a, b)), false) => {
                for (a, b) in [(a, b), (b, a)] {
                    if self.range(a).lo >= self.range(b).hi {
                        self.assume_order(a, b, 1);
                    }
                }
            }
            (Some(Meaning::Not(inner)), _) => self.assume(inner, !truth),
            (Some(Meaning::Both(a, b)), true) | (Some(Meaning::Either(a, b)), false) => {
                self.assume(a, truth);
                self.assume(b, truth);
            }
            _ => {}
        }
    }

    fn assume_order(&mut self, larger: Num, smaller: Num, by: u8) {
        let between = Range { lo: self.range(smaller).lo.clone(), hi: &self.range(larger).hi - by };
        if between.lo <= between.hi {
            self.refine(larger, &between.add(&Range::exactly(by)));
            self.refine(smaller, &between);
            self.trail.push(Fact::Exceeds(larger, smaller, by));
        }
    }

    /// A point on the path to come back to.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// What has been learnt since `mark`.
    pub fn facts_since(&self, mark: usize) -> Vec<Fact> {
        let current = |fact: &Fact| match *fact {
            Fact::Within(num, _) => Some(Fact::Within(num, self.range(num).clone())),
            Fact::Exceeds(..) => Some(fact.clone()),
            Fact::Done(_) => None,
        };
        self.trail[mark..].iter().filter_map(current).collect()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for fact in self.trail.drain(mark..).rev() {
            match fact {
                Fact::Within(num, before) => self.entries[num.0].range = before,
                Fact::Done(operation) => _ = self.results.remove(&operation),
                Fact::Exceeds(..) => {}
            }
        }
    }

    pub fn recall(&mut self, facts: &[Fact]) {
        for fact in facts {
            match fact {
                Fact::Within(num, range) => _ = self.refine(*num, range),
                Fact::Exceeds(..) => self.trail.push(fact.clone()),
                Fact::Done(_) => {}
            }
        }
    }
}

impl Compiler<'_> {
    pub(super) fn range(&self, num: Num) -> &Range {
        self.numbers.range(num)
    }

    /// The lowest `count` limbs of a number.
    pub(super) fn limbs(&mut self, num: Num, count: usize) -> Limbs {
        let Entry { limbs, range, .. } = &self.numbers.entries[num.0];
        if let Some(known) = range.single() {
            return to_limbs(known, count).map(Limb::Known).collect();
        }
        let mut limbs = Limbs::from(&limbs[..range.limbs().min(count)]);
        if limbs.len() < count {
            let extension = if range.is_signed() { self.emit.sign(limbs[limbs.len() - 1]) } else { ZERO };
            limbs.resize(count, extension);
        }
        limbs
    }

    pub(super) fn limb(&mut self, num: Num) -> Limb {
        self.limbs(num, 1)[0]
    }

    /// A number in `range`, of which `compute` gives as many limbs as it is asked for.
    pub(super) fn exact(&mut self, range: Range, compute: impl FnOnce(&mut Self, usize) -> Limbs) -> Num {
        let limbs = if range.single().is_some() { Limbs::new() } else { compute(self, range.limbs()) };
        self.numbers.add(&limbs, range)
    }

    /// Like `exact`, but modulo 2^256 if the range does not fit a word.
    pub(super) fn wrapped(&mut self, range: Range, compute: impl FnOnce(&mut Self, usize) -> Limbs) -> Num {
        match range.single() {
            Some(known) => self.numbers.word(to_word(known)),
            None if range.limbs() > WORD_LIMBS => self.exact(Width::from(Int::U256).range(), compute),
            None => self.exact(range, compute),
        }
    }

    /// The same word, read as signed or as unsigned.
    pub(super) fn view(&mut self, num: Num, signed: bool) -> Num {
        let width = Width::from(Int { bits: 256, signed });
        let range = self.range(num);
        if range.fits(width) {
            return num;
        }
        let modulus = BigInt::from(if signed { -1 } else { 1 }) << 256;
        let shifted = range.add(&Range::exactly(modulus));
        let range = if shifted.fits(width) { shifted } else { width.range() };
        self.exact(range, |this, count| this.limbs(num, count))
    }

    pub(super) fn new_bool(&mut self, test: Test, meaning: Option<Meaning>) -> Num {
        let bit = self.emit.bit(test);
        let num = self.numbers.add(&[bit], Range::new(0, 1));
        let entry = &mut self.numbers.entries[num.0];
        (entry.test, entry.meaning) = (Some(test), meaning);
        num
    }

    pub(super) fn test(&mut self, condition: Num) -> Test {
        self.numbers.entries[condition.0].test.unwrap_or_else(|| {
            let bit = self.limb(condition);
            self.emit.is_nonzero(bit)
        })
    }

    /// Abandons the call if `trouble` is not zero. The check waits for the next `settle`: until then the code runs
    /// on with wrong values, which must not be able to trap.
    pub(super) fn guard(&mut self, trouble: Limb) {
        let trouble = self.emit.and(trouble, self.enabled);
        self.trouble = self.emit.or(self.trouble, trouble);
    }

    pub(super) fn guard_truth(&mut self, condition: Num, truth: bool) {
        match self.numbers.known_truth(condition) {
            Some(known) => self.guard(Limb::Known((known != truth).into())),
            None => {
                let test = self.test(condition);
                self.guard_against(if truth { !test } else { test });
            }
        }
        self.numbers.assume(condition, truth);
    }

    /// Abandons the call if the test holds. A branch that is never taken costs less than making a bit of the test.
    pub(super) fn guard_against(&mut self, test: Test) {
        if self.enabled == ONES {
            return self.abandon_if(test);
        }
        let trouble = self.emit.bit(test);
        self.guard(trouble);
    }

    fn abandon_if(&mut self, test: Test) {
        let next = self.emit.new_block();
        self.emit.branch(test, [self.abandon, next]);
        self.emit.block = next;
    }

    /// Checks the guards so far.
    pub(super) fn settle(&mut self) {
        let trouble = std::mem::replace(&mut self.trouble, ZERO);
        if trouble != ZERO {
            let test = self.emit.is_nonzero(trouble);
            self.abandon_if(test);
        }
    }

    /// Guards that a number is within `width`.
    pub(super) fn confine(&mut self, num: Num, width: Width) -> Num {
        let range = self.range(num);
        if range.fits(width) {
            return num;
        }
        let (count, own) = (range.limbs(), range.width());
        let Some(range) = range.intersection(&width.range()) else {
            self.guard(Limb::Known(1));
            return self.numbers.constant(0);
        };
        let (bits, signed) = (width.bits.min(own.bits), width.signed && own.signed);
        let limbs = self.limbs(num, count);
        let (top, above) = limbs[(bits / LIMB_BITS) as usize..].split_first().expect("some bit is out of the width");
        let expected = if signed { self.emit.sign(*top) } else { ZERO };
        for limb in [self.emit.shr(*top, bits % LIMB_BITS, signed)].iter().chain(above) {
            let trouble = self.emit.xor(*limb, expected);
            self.guard(trouble);
        }
        self.numbers.refine(num, &range);
        num
    }

    /// Guards that a word is within a width from the profile, which reads words as signed.
    pub(super) fn confine_word(&mut self, num: Num, width: Width) -> Num {
        let signed = self.view(num, true);
        self.confine(signed, width)
    }
}

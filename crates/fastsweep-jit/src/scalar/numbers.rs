//! Numbers as limbs, and the guards on them.
//!
//! A number's limbs are the low ones of its two's complement, and its range tells how many of them matter.

use num_bigint::BigInt;
use num_traits::Signed;

use super::limbs::{Address, LIMB_BITS, Limb, Limbs, ONES, Test, ZERO};
use super::ratio::Amount;
use super::{ABANDONED, Lowering, TARGET};
use crate::ssa::{self, Op, Range, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Num(usize);

/// How a number was made, where that is cheaper to work from than its limbs are.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// From a magnitude, and a limb of all ones if it was negated.
    Signed(Num, Limb),
    Product(Num, Num),
    /// A table's entry, by its index.
    Row(ssa::TableId, Num),
}

#[derive(Clone)]
pub(super) struct Number {
    limbs: Limbs,
    /// Where it lies in memory that the call does not change. It is then loaded for each use, and takes no register.
    home: Option<Address>,
    range: Range,
    test: Option<Test>,
    /// If it comes from a double, so that all but its leading 53 bits are zero.
    amount: Option<Amount>,
    origin: Option<Origin>,
}

impl Number {
    fn new(limbs: &[Limb], range: Range) -> Self {
        Self { limbs: limbs.into(), home: None, range, test: None, amount: None, origin: None }
    }
}

pub(super) trait InLimbs {
    fn limb_count(&self) -> usize;
}

impl InLimbs for Width {
    fn limb_count(&self) -> usize {
        TARGET.parts(*self)
    }
}

impl InLimbs for Range {
    fn limb_count(&self) -> usize {
        TARGET.parts(self.width())
    }
}

/// The lowest `count` limbs of an integer in two's complement.
pub(super) fn to_limbs(value: &BigInt, count: usize) -> impl Iterator<Item = u64> + use<> {
    let negative = value.is_negative();
    let digits = if negative { !value } else { value.clone() }.to_u64_digits().1;
    let digits = digits.into_iter().chain(std::iter::repeat(0)).take(count);
    digits.map(move |digit| if negative { !digit } else { digit })
}

impl Lowering<'_> {
    fn push_number(&mut self, number: Number) -> Num {
        let needs_limbs = number.range.single().is_none() && number.home.is_none();
        debug_assert!(!needs_limbs || number.range.limb_count() <= number.limbs.len());
        self.numbers.push(number);
        Num(self.numbers.len() - 1)
    }

    pub(super) fn new_number(&mut self, limbs: &[Limb], range: Range) -> Num {
        self.push_number(Number::new(limbs, range))
    }

    pub(super) fn new_in_memory(&mut self, home: Address, range: Range) -> Num {
        self.push_number(Number { home: Some(home), ..Number::new(&[], range) })
    }

    pub(super) fn new_amount(&mut self, limbs: &[Limb], range: Range, amount: Amount) -> Num {
        self.push_number(Number { amount: Some(amount), ..Number::new(limbs, range) })
    }

    pub(super) fn new_bool(&mut self, test: Test) -> Num {
        let bit = self.emit.bit(test);
        self.push_number(Number { test: Some(test), ..Number::new(&[bit], Range::new(0, 1)) })
    }

    pub(super) fn constant(&mut self, value: impl Into<BigInt>) -> Num {
        self.new_number(&[], Range::exactly(value))
    }

    /// The number that a value of the SSA form has become.
    pub(super) fn number(&mut self, value: ssa::Value) -> Num {
        if self.ssa[value].op == Op::Constant && !self.values.contains_key(&value) {
            let constant = self.constant(self.ssa.range(value).lo.clone());
            self.values.insert(value, constant);
        }
        self.values[&value]
    }

    pub(super) fn range(&self, num: Num) -> &Range {
        &self.numbers[num.0].range
    }

    pub(super) fn known(&self, num: Num) -> Option<&BigInt> {
        self.range(num).single()
    }

    pub(super) fn amount(&self, num: Num) -> Option<Amount> {
        self.numbers[num.0].amount
    }

    pub(super) fn home(&self, num: Num) -> Option<Address> {
        self.numbers[num.0].home
    }

    pub(super) fn origin(&self, num: Num) -> Option<Origin> {
        self.numbers[num.0].origin
    }

    /// Only for a number that has just been made: the origin's limbs must be at hand wherever its own are.
    pub(super) fn set_origin(&mut self, num: Num, origin: Origin) {
        self.numbers[num.0].origin = Some(origin);
    }

    /// The same number, which is known to be within `bounds`. If it cannot be, this code never runs.
    pub(super) fn restrict(&mut self, num: Num, bounds: &Range) -> Num {
        match self.range(num).intersection(bounds) {
            Some(range) if range == *self.range(num) => num,
            Some(range) => self.push_number(Number { range, ..self.numbers[num.0].clone() }),
            None => self.constant(bounds.lo.clone()),
        }
    }

    /// The lowest `count` limbs of a number.
    pub(super) fn limbs(&mut self, num: Num, count: usize) -> Limbs {
        let Number { limbs, home, range, .. } = &self.numbers[num.0];
        if let Some(known) = range.single() {
            return to_limbs(known, count).map(Limb::Known).collect();
        }
        let own = range.limb_count().min(count);
        let mut limbs = home.map_or_else(|| Limbs::from(&limbs[..own]), |home| self.emit.load(home, own));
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
        let limbs = if range.single().is_some() { Limbs::new() } else { compute(self, range.limb_count()) };
        self.new_number(&limbs, range)
    }

    pub(super) fn test(&mut self, condition: Num) -> Test {
        self.numbers[condition.0].test.filter(|_| self.known(condition).is_none()).unwrap_or_else(|| {
            let bit = self.limb(condition);
            self.emit.is_nonzero(bit)
        })
    }

    /// Abandons the call if `trouble` is not zero. In an arm that runs whatever its condition, the check waits for the
    /// branch's end: until then the code runs on with wrong values, which must not be able to trap.
    pub(super) fn guard(&mut self, trouble: Limb) {
        if self.enabled != ONES {
            self.trouble = self.emit.or(self.trouble, trouble);
        } else if trouble != ZERO {
            let test = self.emit.is_nonzero(trouble);
            self.guard_against(test);
        }
    }

    /// Abandons the call if the test holds.
    pub(super) fn guard_against(&mut self, test: Test) {
        if self.enabled == ONES {
            let status = self.abandoned_here();
            return self.exit_if(test, status);
        }
        let trouble = self.emit.bit(test);
        self.guard(trouble);
    }

    pub(super) fn abandoned_here(&mut self) -> Limb {
        let guard = self.output.guards.as_mut().map_or(0, |guards| {
            guards.push(self.span);
            guards.len() - 1
        });
        Limb::Known(ABANDONED + guard as u64)
    }

    pub(super) fn exit_if(&mut self, test: Test, status: Limb) {
        let next = self.emit.builder.create_block();
        match status {
            // A block without arguments spares each of the many guards a jump of its own.
            Limb::Known(ABANDONED) => self.emit.branch(test, [self.abandon, next], &[]),
            _ => self.emit.branch(test, [self.exit, next], &[status]),
        }
        self.emit.enter(next);
    }

    /// Guards that a number is within `bounds`.
    pub(super) fn confine(&mut self, mut num: Num, bounds: &Range) -> Num {
        if !self.range(num).overlaps(bounds) {
            self.guard(Limb::Known(1));
            return self.constant(bounds.lo.clone());
        }
        // Most bounds are powers of two, and any other is cheaper to compare once the high limbs are gone.
        let width = bounds.width();
        let is_cheaper = width.range() == *bounds || width.limb_count() < self.range(num).limb_count();
        if is_cheaper && !self.range(num).fits(width) {
            self.guard_width(num, width);
            num = self.restrict(num, &width.range());
        }
        if self.range(num).lo < bounds.lo {
            let lowest = self.constant(bounds.lo.clone());
            let is_below = self.compare_less(num, lowest);
            self.guard_against(is_below);
        }
        if self.range(num).hi > bounds.hi {
            let highest = self.constant(bounds.hi.clone());
            let is_above = self.compare_less(highest, num);
            self.guard_against(is_above);
        }
        self.restrict(num, bounds)
    }

    fn guard_width(&mut self, num: Num, width: Width) {
        let own = self.range(num).width();
        let (bits, signed) = (width.bits.min(own.bits), width.signed && own.signed);
        let limbs = self.limbs(num, own.limb_count());
        let (top, above) = limbs[(bits / LIMB_BITS) as usize..].split_first().expect("some bit is out of the width");
        let (expected, kept) = (if signed { self.emit.sign(*top) } else { ZERO }, bits % LIMB_BITS);
        // Adding its lowest value's magnitude makes a signed number an unsigned one of one bit more.
        let lifted = self.emit.add(*top, Limb::Known(u64::from(signed) << kept));
        let excess = u64::MAX.checked_shl(kept + u32::from(signed)).unwrap_or(0);
        let mut trouble = self.emit.and(lifted, Limb::Known(excess));
        for &limb in above {
            let difference = self.emit.xor(limb, expected);
            trouble = self.emit.or(trouble, difference);
        }
        self.guard(trouble);
    }
}

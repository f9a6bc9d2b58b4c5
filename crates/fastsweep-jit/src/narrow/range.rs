//! Intervals of integers, and the widths that guards enforce.

use fastsweep_sol::ir::{Int, Word};
use num_bigint::{BigInt, Sign};
use num_traits::{One, Signed, Zero};

use crate::profile::Seen;

pub(super) const LIMB_BITS: u32 = 64;
pub(super) const WORD_LIMBS: usize = 4;

/// The integers from `-2^bits` (or from zero, if not signed) to below `2^bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Width {
    pub bits: u32,
    pub signed: bool,
}

impl Width {
    pub fn unsigned(bits: u32) -> Self {
        Self { bits, signed: false }
    }

    /// What to allow a value that was seen this wide: room to grow, but no limb more.
    pub fn allowing(seen: Seen) -> Option<Self> {
        // Counters start small, and addresses differ between the tiers.
        const LEAST_BITS: u32 = 24;
        const MOST_MARGIN: u32 = 12;
        let (bits, sign_bit) = (u32::from(seen.bits?), u32::from(seen.negative));
        let room = (bits + sign_bit).max(1).next_multiple_of(LIMB_BITS) - sign_bit - bits;
        Some(Self { bits: (bits + (room / 2).min(MOST_MARGIN)).clamp(LEAST_BITS, 255), signed: seen.negative })
    }

    pub fn limbs(self) -> usize {
        (self.bits + u32::from(self.signed)).div_ceil(LIMB_BITS).max(1) as usize
    }

    pub fn range(self) -> Range {
        let limit = BigInt::one() << self.bits;
        Range { lo: if self.signed { -&limit } else { BigInt::zero() }, hi: limit - 1 }
    }

    pub fn admits(self, word: Word) -> bool {
        let seen = Seen::of(word);
        seen.bits.is_some_and(|bits| u32::from(bits) <= self.bits) && (self.signed || !seen.negative)
    }
}

impl From<Int> for Width {
    fn from(int: Int) -> Self {
        Self { bits: u32::from(int.bits) - u32::from(int.signed), signed: int.signed }
    }
}

/// Both ends are included, and `lo` is never above `hi`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub lo: BigInt,
    pub hi: BigInt,
}

impl Range {
    pub fn new(lo: impl Into<BigInt>, hi: impl Into<BigInt>) -> Self {
        Self { lo: lo.into(), hi: hi.into() }
    }

    pub fn exactly(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self { lo: value.clone(), hi: value }
    }

    /// The smallest range that holds all of `values`, of which there is at least one.
    pub fn around(values: impl IntoIterator<Item = BigInt>) -> Self {
        values.into_iter().map(Self::exactly).reduce(|all, one| all.union(&one)).expect("there is a value")
    }

    pub fn single(&self) -> Option<&BigInt> {
        (self.lo == self.hi).then_some(&self.lo)
    }

    pub fn is_signed(&self) -> bool {
        self.lo.is_negative()
    }

    pub fn width(&self) -> Width {
        let bits = |value: &BigInt| if value.is_negative() { (!value).bits() } else { value.bits() } as u32;
        Width { bits: bits(&self.lo).max(bits(&self.hi)), signed: self.is_signed() }
    }

    pub fn limbs(&self) -> usize {
        self.width().limbs()
    }

    pub fn fits(&self, width: Width) -> bool {
        let own = self.width();
        own.bits <= width.bits && (width.signed || !own.signed)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { lo: (&self.lo).min(&other.lo).clone(), hi: (&self.hi).max(&other.hi).clone() }
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (lo, hi) = ((&self.lo).max(&other.lo), (&self.hi).min(&other.hi));
        (lo <= hi).then(|| Self { lo: lo.clone(), hi: hi.clone() })
    }

    pub fn add(&self, other: &Self) -> Self {
        Self { lo: &self.lo + &other.lo, hi: &self.hi + &other.hi }
    }

    pub fn sub(&self, other: &Self) -> Self {
        Self { lo: &self.lo - &other.hi, hi: &self.hi - &other.lo }
    }

    /// The range of a function that is monotonic in each argument.
    pub fn corners(&self, other: &Self, function: impl Fn(&BigInt, &BigInt) -> BigInt) -> Self {
        Self::around([&self.lo, &self.hi].into_iter().flat_map(|a| [function(a, &other.lo), function(a, &other.hi)]))
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.corners(other, |a, b| a * b)
    }

    pub fn magnitude(&self) -> Self {
        let ends = Self::around([self.lo.abs(), self.hi.abs()]);
        if self.lo.is_negative() && self.hi.is_positive() { Self::new(0, ends.hi) } else { ends }
    }
}

/// A word, read as signed.
pub(super) fn to_integer(word: Word) -> BigInt {
    BigInt::from_signed_bytes_le(&word.to_le_bytes::<32>())
}

/// The lowest `count` limbs of an integer in two's complement.
pub(super) fn to_limbs(value: &BigInt, count: usize) -> impl Iterator<Item = u64> + use<> {
    let negative = value.sign() == Sign::Minus;
    let digits = if negative { !value } else { value.clone() }.to_u64_digits().1;
    let digits = digits.into_iter().chain(std::iter::repeat(0)).take(count);
    digits.map(move |digit| if negative { !digit } else { digit })
}

pub(super) fn to_word(value: &BigInt) -> Word {
    Word::from_limbs_slice(&to_limbs(value, WORD_LIMBS).collect::<Vec<_>>())
}

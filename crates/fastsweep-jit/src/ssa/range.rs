//! Intervals of integers.

use std::fmt;

use fastsweep_sol::ir::{Int, Word};
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// The integers from `-2^bits` (or from zero, if not signed) to below `2^bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Width {
    pub bits: u32,
    pub signed: bool,
}

impl Width {
    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, signed: false }
    }

    /// All words, read as signed or as unsigned.
    pub fn word(signed: bool) -> Self {
        Int { bits: 256, signed }.into()
    }

    /// With the sign.
    pub fn total_bits(self) -> u32 {
        self.bits + u32::from(self.signed)
    }

    pub fn range(self) -> Range {
        let limit = BigInt::one() << self.bits;
        Range { lo: if self.signed { -&limit } else { BigInt::zero() }, hi: limit - 1 }
    }

    /// Whether it holds a word, which is read as signed.
    pub fn admits(self, word: Word) -> bool {
        match word.bit(255) {
            true => self.signed && (!word).bit_len() <= self.bits as usize,
            false => word.bit_len() <= self.bits as usize,
        }
    }

    /// The number within this width that has the same low bits.
    pub fn wrap(self, value: &BigInt) -> BigInt {
        if let (Some(small), 1..64) = (value.to_i64(), self.total_bits()) {
            let spare = i64::BITS - self.total_bits();
            return if self.signed {
                (small << spare >> spare).into()
            } else {
                ((small as u64) << spare >> spare).into()
            };
        }
        let lowest = self.range().lo;
        let mask = (BigInt::one() << self.total_bits()) - 1;
        ((value - &lowest) & mask) + lowest
    }
}

impl From<Int> for Width {
    fn from(int: Int) -> Self {
        Self { bits: u32::from(int.bits) - u32::from(int.signed), signed: int.signed }
    }
}

/// Both ends are included, and `lo` is never above `hi`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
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
    pub fn around(values: &[BigInt]) -> Self {
        let ends = values.iter().min().zip(values.iter().max());
        let (lo, hi) = ends.expect("there is a value");
        Self { lo: lo.clone(), hi: hi.clone() }
    }

    pub fn single(&self) -> Option<&BigInt> {
        (self.lo == self.hi).then_some(&self.lo)
    }

    /// How many numbers it holds, unless that is huge.
    pub fn count(&self) -> Option<usize> {
        (&self.hi - &self.lo + 1_u8).to_usize()
    }

    pub fn is_signed(&self) -> bool {
        self.lo.is_negative()
    }

    pub fn is_bool(&self) -> bool {
        self.fits(Width::unsigned(1))
    }

    pub fn width(&self) -> Width {
        // A negative power of two needs one bit less than its magnitude.
        let bits = |value: &BigInt| {
            let is_lowest = value.is_negative() && value.trailing_zeros() == Some(value.bits() - 1);
            value.bits() as u32 - u32::from(is_lowest)
        };
        Width { bits: bits(&self.lo).max(bits(&self.hi)), signed: self.is_signed() }
    }

    pub fn fits(&self, width: Width) -> bool {
        let own = self.width();
        own.bits <= width.bits && (width.signed || !own.signed)
    }

    pub fn contains(&self, value: &BigInt) -> bool {
        self.lo <= *value && *value <= self.hi
    }

    pub fn is_within(&self, other: &Self) -> bool {
        other.lo <= self.lo && self.hi <= other.hi
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.lo <= other.hi && other.lo <= self.hi
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { lo: (&self.lo).min(&other.lo).clone(), hi: (&self.hi).max(&other.hi).clone() }
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let lo = (&self.lo).max(&other.lo);
        let hi = (&self.hi).min(&other.hi);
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
        let corners = [(&self.lo, &other.lo), (&self.lo, &other.hi), (&self.hi, &other.lo), (&self.hi, &other.hi)];
        Self::around(&corners.map(|(a, b)| function(a, b)))
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.corners(other, |a, b| a * b)
    }

    /// Of quotients rounded towards zero, for divisors other than zero.
    pub fn div(&self, divisors: &Self) -> Self {
        let positive =
            divisors.hi.is_positive().then(|| Self::new(divisors.lo.clone().max(1.into()), divisors.hi.clone()));
        let negative =
            divisors.is_signed().then(|| Self::new(divisors.lo.clone(), divisors.hi.clone().min((-1).into())));
        let quotients = positive.into_iter().chain(negative).map(|divisors| self.corners(&divisors, |a, b| a / b));
        quotients.reduce(|a, b| a.union(&b)).unwrap_or_else(|| Self::exactly(0))
    }

    pub fn magnitude(&self) -> Self {
        let ends = Self::around(&[self.lo.abs(), self.hi.abs()]);
        if self.lo.is_negative() && self.hi.is_positive() { Self::new(0, ends.hi) } else { ends }
    }
}

/// Long ends are shown as powers of two, rounded away from zero.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let brief = |end: &BigInt| match (end.bits(), end.is_negative()) {
            (..=20, _) => end.to_string(),
            (_, false) => format!("2^{}", (end - 1_u8).bits()),
            (_, true) => format!("-2^{}", (end + 1_u8).bits()),
        };
        write!(f, "{}..{}", brief(&self.lo), brief(&self.hi))
    }
}

/// A word, read as signed.
pub fn to_integer(word: Word) -> BigInt {
    BigInt::from_signed_bytes_le(&word.to_le_bytes::<32>())
}

/// An integer modulo 2^256.
pub fn to_word(value: &BigInt) -> Word {
    let mut limbs = [0; 4];
    limbs.iter_mut().zip(value.iter_u64_digits()).for_each(|(limb, digit)| *limb = digit);
    let magnitude = Word::from_limbs(limbs);
    if value.is_negative() { magnitude.wrapping_neg() } else { magnitude }
}

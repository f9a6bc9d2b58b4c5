//! What each operation means. Constant folding, the interpreter and the compiler defer to this.

use std::fmt;

use super::{Fault, Int, Op, Operand, Word};

impl Int {
    pub const U256: Self = Self::unsigned(256);
    pub const I256: Self = Self { bits: 256, signed: true };

    pub const fn unsigned(bits: u16) -> Self {
        Self { bits, signed: false }
    }

    pub fn highest(self) -> Word {
        Word::MAX >> (256 - self.bits + u16::from(self.signed))
    }

    pub fn lowest(self) -> Word {
        if self.signed { !self.highest() } else { Word::ZERO }
    }

    #[inline]
    pub fn is_negative(self, word: Word) -> bool {
        self.signed && word.bit(255)
    }

    #[inline]
    pub fn wrap(self, word: Word) -> Word {
        match usize::from(256 - self.bits) {
            0 => word,
            spare if self.signed => (word << spare).arithmetic_shr(spare),
            spare => word << spare >> spare,
        }
    }

    #[inline]
    fn magnitude(self, word: Word) -> Word {
        negate_if(self.is_negative(word), word)
    }

    /// The value with this sign and magnitude, if the type holds it. `None` is a magnitude past 256 bits.
    #[inline]
    fn compose(self, negative: bool, magnitude: Option<Word>) -> Result<Word, Fault> {
        let negative = negative && magnitude != Some(Word::ZERO);
        let word = magnitude.map(|magnitude| negate_if(negative, magnitude));
        let fits = word.filter(|&word| self.wrap(word) == word && self.is_negative(word) == negative);
        fits.ok_or(if negative { Fault::Underflow } else { Fault::Overflow })
    }

    /// The sum of two values given by sign and magnitude.
    #[inline]
    fn sum(self, (a_negative, a): (bool, Word), (b_negative, b): (bool, Word)) -> Result<Word, Fault> {
        match a_negative == b_negative {
            true => self.compose(a_negative, a.checked_add(b)),
            false => self.compose(if a >= b { a_negative } else { b_negative }, Some(a.abs_diff(b))),
        }
    }
}

#[inline]
fn negate_if(negative: bool, word: Word) -> Word {
    if negative { word.wrapping_neg() } else { word }
}

#[inline(always)]
fn truth(holds: bool) -> Word {
    Word::from_limbs([holds.into(), 0, 0, 0])
}

#[inline]
fn small(word: Word) -> Option<u128> {
    word.try_into().ok()
}

#[inline]
fn product(a: Word, b: Word) -> Option<Word> {
    match (u64::try_from(a), u64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(Word::from(u128::from(a) * u128::from(b))),
        _ => a.checked_mul(b),
    }
}

#[inline]
fn div_rem(a: Word, b: Word) -> Result<(Word, Word), Fault> {
    match (small(a), small(b)) {
        (_, Some(0)) => Err(Fault::DivisionByZero),
        (Some(a), Some(b)) => Ok((Word::from(a / b), Word::from(a % b))),
        _ => Ok(a.div_rem(b)),
    }
}

/// Newton's method from above, started at the root of the leading bits so that it needs few rounds.
fn sqrt(word: Word) -> Word {
    if let Some(small) = small(word) {
        return Word::from(small.isqrt());
    }
    let shift = (word.bit_len() - 127).next_multiple_of(2);
    let mut root = Word::from((word >> shift).to::<u128>().isqrt() + 1) << (shift / 2);
    loop {
        let next = (word / root + root) >> 1;
        if next >= root {
            return root;
        }
        root = next;
    }
}

/// The estimate that each round of the Babylonian loop divides by. `start` is not below the root, which is not zero.
pub fn babylonian_estimates(square: Word, start: Word) -> impl Iterator<Item = Word> {
    std::iter::successors(Some(start), move |&estimate| {
        Some((square / estimate + estimate) >> 1).filter(|&next| next < estimate)
    })
}

impl Op {
    /// The result, if this is one of the operations that take a few instructions and cannot fail. They are most of a
    /// program, and inlined they keep their operands in registers.
    #[inline(always)]
    pub fn eval_simple(self, a: Word, b: Word) -> Option<Word> {
        Some(match self {
            Self::Copy => a,
            Self::Add(None) => a.wrapping_add(b),
            Self::Sub(None) => a.wrapping_sub(b),
            Self::Mul(None) => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Less { signed } => truth(a.overflowing_sub(b).1 != (signed && a.bit(255) != b.bit(255))),
            Self::Equal => truth((a ^ b).as_limbs().iter().all(|&limb| limb == 0)),
            Self::Not => truth(a.as_limbs().iter().all(|&limb| limb == 0)),
            _ => return None,
        })
    }

    /// `None` unless all the operands are constants.
    pub fn fold(self, args: &[Operand]) -> Option<Result<Word, Fault>> {
        let mut words = [Word::ZERO; 3];
        for (word, arg) in words.iter_mut().zip(args) {
            *word = arg.constant()?;
        }
        Some(self.eval(&words))
    }

    /// `args` holds the operands, and then anything.
    pub fn eval(self, &[a, b, c]: &[Word; 3]) -> Result<Word, Fault> {
        let split = |int: Int, word: Word| (int.is_negative(word), int.magnitude(word));
        let shift = || b.saturating_to::<usize>().min(256);
        Ok(match self {
            Self::Pow(None) => a.wrapping_pow(b),
            Self::Add(Some(int)) => int.sum(split(int, a), split(int, b))?,
            Self::Sub(Some(int)) => int.sum(split(int, a), (!int.is_negative(b), int.magnitude(b)))?,
            Self::Mul(Some(int)) => {
                int.compose(int.is_negative(a) != int.is_negative(b), product(int.magnitude(a), int.magnitude(b)))?
            }
            Self::Pow(Some(int)) => int.compose(int.is_negative(a) && b.bit(0), int.magnitude(a).checked_pow(b))?,
            Self::Div { int, checked } => {
                let (quotient, _) = div_rem(int.magnitude(a), int.magnitude(b))?;
                let negative = int.is_negative(a) != int.is_negative(b);
                if checked { int.compose(negative, Some(quotient))? } else { int.wrap(negate_if(negative, quotient)) }
            }
            Self::Rem { signed } => {
                let int = Int { bits: 256, signed };
                negate_if(int.is_negative(a), div_rem(int.magnitude(a), int.magnitude(b))?.1)
            }
            Self::AddMod | Self::MulMod if c.is_zero() => return Err(Fault::DivisionByZero),
            Self::AddMod => a.add_mod(b, c),
            Self::MulMod => a.mul_mod(b, c),
            Self::Shl => a << shift(),
            Self::Shr { signed: false } => a >> shift(),
            Self::Shr { signed: true } => a.arithmetic_shr(shift().min(255)),
            Self::Wrap(int) => int.wrap(a),
            Self::Sqrt => sqrt(a),
            Self::BitLength => Word::from(a.bit_len()),
            _ => self.eval_simple(a, b).expect("the other operations are simple"),
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overflow => "arithmetic overflow",
            Self::Underflow => "arithmetic underflow",
            Self::DivisionByZero => "division by zero",
        })
    }
}

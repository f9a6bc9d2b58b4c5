//! Numbers that have no type yet, and what the lowerer has asked about those that a study varies.
//!
//! The fields are private to this file, so that nothing can depend on a varied value without leaving an [`Assumption`].

use std::cell::RefCell;
use std::rc::Rc;

use num_rational::BigRational;
use num_traits::{Signed, Zero};

use crate::ir::{Int, Word};
use crate::literal;
use crate::skeleton::{Integer, Varied};
use crate::types::Type;

/// solc may compute a constant with more bits in many steps, or copy it from the code.
const MOST_NARROW_BITS: usize = 96;

/// Something about a varied value that the program depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assumption {
    Equals(Varied),
    Fits(Int, bool),
    NaturalType(Int),
    IsNegative(bool),
    IsWide(bool),
}

impl Assumption {
    pub fn holds_for(self, value: Varied) -> bool {
        match (self, value) {
            (Self::Equals(assumed), _) => value == assumed,
            (Self::IsWide(assumed), _) => is_wide(value.word()) == assumed,
            (Self::Fits(int, assumed), Varied::Integer(integer)) => fits(integer, int) == assumed,
            (Self::NaturalType(assumed), Varied::Integer(integer)) => integer.natural == assumed,
            (Self::IsNegative(assumed), Varied::Integer(integer)) => integer.natural.signed == assumed,
            _ => false,
        }
    }
}

fn fits(integer: Integer, int: Int) -> bool {
    literal::is_value_of(int, integer.word, integer.natural.signed)
}

fn is_wide(word: Word) -> bool {
    word.min(!word).bit_len() > MOST_NARROW_BITS
}

/// A value that a study varies. Clones share their assumptions.
#[derive(Clone)]
pub(super) struct Unknown {
    /// Its place among those that the study varies.
    pub index: usize,
    value: Varied,
    spelling: Rc<str>,
    assumptions: Rc<RefCell<Vec<Assumption>>>,
}

impl Unknown {
    pub fn new(index: usize, value: Varied, spelling: &str) -> Self {
        Self { index, value, spelling: spelling.into(), assumptions: Rc::default() }
    }

    fn assume(&self, assumption: Assumption) {
        let mut assumptions = self.assumptions.borrow_mut();
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
        }
    }

    pub fn assumptions(&self) -> Vec<Assumption> {
        self.assumptions.borrow().clone()
    }

    /// `None` for a `bool`. That needs no assumption, as the skeleton tells the two apart.
    pub fn as_number(&self) -> Option<Untyped> {
        let Varied::Integer(integer) = self.value else { return None };
        let value = literal::from_word(integer.word, integer.natural).into();
        Some(Untyped { value, hex_digits: integer.hex_digits, unknown: Some(self.clone()) })
    }

    pub fn is_bool(&self) -> bool {
        matches!(self.value, Varied::Bool(_))
    }

    pub fn is_wide(&self) -> bool {
        let answer = is_wide(self.value.word());
        self.assume(Assumption::IsWide(answer));
        answer
    }

    pub fn word(&self) -> Word {
        self.assume(Assumption::Equals(self.value));
        self.value.word()
    }

    pub fn spelling(&self) -> &str {
        self.assume(Assumption::Equals(self.value));
        &self.spelling
    }
}

/// A literal, or arithmetic on literals, which is exact.
#[derive(Clone)]
pub(super) struct Untyped {
    value: BigRational,
    /// Zero unless it was written in hex.
    hex_digits: usize,
    unknown: Option<Unknown>,
}

impl Untyped {
    pub fn new(value: BigRational, hex_digits: usize) -> Self {
        Self { value, hex_digits, unknown: None }
    }

    fn assume(&self, assumption: Assumption) {
        self.unknown.iter().for_each(|unknown| unknown.assume(assumption));
    }

    /// In a template, if the study varies it.
    pub fn unknown(&self) -> Option<&Unknown> {
        self.unknown.as_ref()
    }

    /// Only candidates with this very value can share a program that has asked for it.
    pub fn exact(&self) -> &BigRational {
        self.unknown.iter().for_each(|unknown| unknown.assume(Assumption::Equals(unknown.value)));
        &self.value
    }

    /// The same number, to be compiled in even if the study varies it.
    pub fn pinned(&self) -> Self {
        Self::new(self.exact().clone(), self.hex_digits)
    }

    pub fn is_negative(&self) -> bool {
        let answer = self.value.is_negative();
        self.assume(Assumption::IsNegative(answer));
        answer
    }

    /// A varied number always has one.
    pub fn natural_int(&self) -> Option<Int> {
        literal::natural_int(&self.value).inspect(|&int| self.assume(Assumption::NaturalType(int)))
    }

    pub fn fits(&self, target: &Type) -> bool {
        let Type::Int(int) = *target else { return self.word_as(target).is_some() };
        let answer = literal::to_word(&self.value, int).is_some();
        self.assume(Assumption::Fits(int, answer));
        answer
    }

    /// As a value of `target`, if Solidity takes it for one.
    pub fn word_as(&self, target: &Type) -> Option<Word> {
        match *target {
            Type::Int(int) => literal::to_word(self.exact(), int),
            Type::FixedBytes(length) if self.exact().is_zero() || self.hex_digits == 2 * usize::from(length) => {
                literal::to_word(self.exact(), Int::U256)
            }
            _ => None,
        }
    }
}

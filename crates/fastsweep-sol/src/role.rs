//! A guess at what a number is for, so that a first study varies only those that are worth varying.

use std::fmt;

use num_traits::{Signed, Zero};

use crate::Number;
use crate::numbers::Use;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Parameter,
    SlotIndex,
    UnitScale,
    Structure,
    /// It is compared for equality, so it names a case and has no near values.
    Selector,
    /// A constant that is defined through others of the user's.
    Derived,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Parameter => "a parameter",
            Self::SlotIndex => "an index",
            Self::UnitScale => "a unit scale",
            Self::Structure => "part of the code's structure",
            Self::Selector => "a selector",
            Self::Derived => "follows other constants",
        })
    }
}

const INDEX_WORDS: [&str; 3] = ["SLOT", "IDX", "INDEX"];
const UNIT_WORDS: [&str; 9] = ["ONE", "WAD", "RAY", "BP", "BPS", "SCALE", "UNIT", "PRECISION", "DENOM"];
/// WAD, a basis point in WAD, the steps from WAD to six and nine digits, and the basis points in one.
const UNIT_EXPONENTS: [usize; 5] = [18, 14, 12, 9, 4];

/// `n` if the number is 10^n, and at least 100.
fn exponent_of_ten(value: &Number) -> Option<usize> {
    let digits = value.integer()?.to_string();
    (digits.len() > 2 && digits.trim_end_matches('0') == "1").then(|| digits.len() - 1)
}

pub(crate) fn of_inline(text: &str, value: &Number, used_as: Use) -> Role {
    match (used_as, exponent_of_ten(value)) {
        (Use::Index, _) => Role::SlotIndex,
        (Use::Structure, _) => Role::Structure,
        _ if text.contains("0x") || text.contains("<<") => Role::Structure,
        (Use::Selector, _) => Role::Selector,
        (Use::Element, _) => Role::Parameter,
        // Only a weight that is yet to be tuned is written so.
        (Use::Factor | Use::Term, _) if value.integer().is_some_and(Zero::is_zero) => Role::Parameter,
        _ if value.integer().is_some_and(|value| value.abs() <= 1.into()) => Role::Structure,
        (Use::DivisorOfProduct, Some(_)) | (_, Some(18)) => Role::UnitScale,
        (Use::Factor | Use::Divisor, Some(exponent)) if UNIT_EXPONENTS.contains(&exponent) => Role::UnitScale,
        _ => Role::Parameter,
    }
}

pub(crate) fn of_constant(name: &str, text: &str, value: &Number, uses: &[Use]) -> Role {
    let name = name.to_uppercase();
    let words = || name.split(['_', '.']);
    let is_small = value.integer().is_some_and(|value| value.bits() <= 5);
    let divides = uses.contains(&Use::DivisorOfProduct);
    if uses.contains(&Use::Index) || (is_small && words().any(|word| INDEX_WORDS.contains(&word))) {
        Role::SlotIndex
    } else if exponent_of_ten(value).is_some() && (divides || words().all(|word| UNIT_WORDS.contains(&word))) {
        Role::UnitScale
    } else if uses.contains(&Use::Structure) || text.contains("0x") || text.contains("<<") || text.contains("type(") {
        Role::Structure
    } else if uses.contains(&Use::Selector) && value.integer().is_some() && !uses.iter().any(Use::is_arithmetic) {
        Role::Selector
    } else {
        Role::Parameter
    }
}

//! Literals, and the exact arithmetic that Solidity does on numbers before they get a type.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

use crate::ir::{Int, Word};
use crate::lower::Operator;

/// solc's own limit on a literal's numerator and denominator.
const MAX_BITS: u64 = 4096;
/// A hex literal of this length is an address.
pub(crate) const ADDRESS_DIGITS: usize = 40;
const TOO_LARGE: &str = "this constant needs more than 4096 bits";

/// Reads a decimal, scientific or hex number.
pub(crate) fn number(text: &str) -> Result<BigRational, &'static str> {
    let token = text.replace('_', "");
    if token.len() > MAX_BITS as usize {
        return Err(TOO_LARGE);
    }
    let malformed = "this is not a valid number";
    if let Some(digits) = token.strip_prefix("0x") {
        return bounded(BigInt::parse_bytes(digits.as_bytes(), 16).ok_or(malformed)?.into());
    }
    let (mantissa, exponent) = token.split_once('e').unwrap_or((&token, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.len() > 1 && whole.starts_with('0') {
        return Err("a number cannot start with 0: Solidity has no octal");
    }
    if let Some(small) = small_integer(whole, fraction, exponent) {
        return Ok(BigInt::from(small).into());
    }
    let digits: BigInt = format!("{whole}{fraction}").parse().map_err(|_| malformed)?;
    let exponent = exponent.parse::<BigInt>().map_err(|_| malformed)? - fraction.len();
    if digits.is_zero() {
        return Ok(BigRational::zero());
    }
    bounded(power(&BigInt::from(10).into(), &exponent)? * digits)
}

/// Nearly all numbers are such, and a study reads hundreds for each candidate. Fractions take twenty times as long.
fn small_integer(whole: &str, fraction: &str, exponent: &str) -> Option<u128> {
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    [whole, fraction].concat().parse::<u128>().ok()?.checked_mul(10_u128.checked_pow(zeros)?)
}

/// Zero unless the number is written in hex.
pub(crate) fn hex_digits(text: &str) -> usize {
    text.strip_prefix("0x").map_or(0, |hex| hex.replace('_', "").len())
}

pub(crate) fn unit(name: &str) -> Option<u64> {
    Some(match name {
        "wei" | "seconds" => 1,
        "gwei" => 1_000_000_000,
        "ether" => 1_000_000_000_000_000_000,
        "minutes" => 60,
        "hours" => 3_600,
        "days" => 86_400,
        "weeks" => 604_800,
        _ => return None,
    })
}

/// The bytes of a string literal's contents.
pub(crate) fn unescape(contents: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rest = contents;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let code = |digits: usize| u32::from_str_radix(escape.get(1..=digits)?, 16).ok();
        let mut length = 1;
        match *escape.as_bytes().first()? {
            b'n' => bytes.push(b'\n'),
            b'r' => bytes.push(b'\r'),
            b't' => bytes.push(b'\t'),
            quoted @ (b'\\' | b'\'' | b'"') => bytes.push(quoted),
            b'\n' | b'\r' => length += usize::from(escape.starts_with("\r\n")),
            b'x' => {
                bytes.push(code(2)? as u8);
                length += 2;
            }
            b'u' => {
                bytes.extend(char::from_u32(code(4)?)?.to_string().as_bytes());
                length += 4;
            }
            _ => return None,
        }
        rest = &escape[length..];
    }
    bytes.extend(rest.as_bytes());
    Some(bytes)
}

/// Applies an operator that is not a comparison to two literals.
pub(crate) fn fold(operator: Operator, a: &BigRational, b: &BigRational) -> Result<BigRational, &'static str> {
    use Operator::*;
    let whole = |n: &BigRational| n.is_integer().then(|| n.to_integer()).ok_or("this operator needs whole numbers");
    let two_to_b = || match whole(b)? {
        amount if amount.is_negative() => Err("a shift cannot be negative"),
        amount => power(&BigInt::from(2).into(), &amount).map(|power| power.to_integer()),
    };
    bounded(match operator {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div | Rem if b.is_zero() => return Err("division by zero"),
        Div => a / b,
        Rem => a - (a / b).trunc() * b,
        Pow => power(a, &whole(b)?)?,
        And => (whole(a)? & whole(b)?).into(),
        Or => (whole(a)? | whole(b)?).into(),
        Xor => (whole(a)? ^ whole(b)?).into(),
        Shl => (whole(a)? * two_to_b()?).into(),
        Shr => whole(a)?.div_floor(&two_to_b()?).into(),
        Lt | Gt | Le | Ge | Eq | Ne => return Err("a comparison is not a number"),
    })
}

fn power(base: &BigRational, exponent: &BigInt) -> Result<BigRational, &'static str> {
    if exponent.is_zero() {
        return Ok(BigRational::one());
    }
    if base.is_zero() || base.abs().is_one() {
        return Ok(if exponent.is_even() { base.abs() } else { base.clone() });
    }
    // Checked before computing: `2 ** 2 ** 99` would fill the memory.
    let least_bits = base.numer().bits().max(base.denom().bits()) - 1;
    let exponent = exponent.to_i32().filter(|e| u64::from(e.unsigned_abs()) * least_bits <= MAX_BITS);
    Ok(Pow::pow(base, exponent.ok_or(TOO_LARGE)?))
}

fn bounded(value: BigRational) -> Result<BigRational, &'static str> {
    if value.numer().bits().max(value.denom().bits()) > MAX_BITS { Err(TOO_LARGE) } else { Ok(value) }
}

/// The smallest integer type that holds a literal.
pub(crate) fn natural_int(value: &BigRational) -> Option<Int> {
    let value = value.is_integer().then(|| value.numer())?;
    let signed = value.is_negative();
    let bits = if signed { (!value).bits() + 1 } else { value.bits() };
    (bits <= 256).then(|| Int { bits: bits.max(1).next_multiple_of(8) as u16, signed })
}

/// A literal as a value of `int`, if it is whole and in range.
pub(crate) fn to_word(value: &BigRational, int: Int) -> Option<Word> {
    let natural = natural_int(value)?;
    let magnitude = Word::from_limbs_slice(&value.numer().magnitude().to_u64_digits());
    let word = if natural.signed { magnitude.wrapping_neg() } else { magnitude };
    is_value_of(int, word, natural.signed).then_some(word)
}

/// Whether the number with these bits and this sign is in the type's range.
pub(crate) fn is_value_of(int: Int, word: Word, is_negative: bool) -> bool {
    int.wrap(word) == word && int.is_negative(word) == is_negative
}

pub(crate) fn from_word(word: Word, int: Int) -> BigInt {
    let (sign, magnitude) = if int.is_negative(word) { (Sign::Minus, word.wrapping_neg()) } else { (Sign::Plus, word) };
    BigInt::from_bytes_le(sign, &magnitude.to_le_bytes::<32>())
}

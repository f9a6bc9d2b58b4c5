//! Writes a new value the way that its author wrote the old one: `42 * BPS` for `30 * BPS`.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use regex::Regex;

use super::{Number, decimal, text_pattern};
use crate::literal;

const NUMBER: &str = r"[0-9][0-9_]*(?:\.[0-9_]+)?";
/// A name, perhaps converted, or a power of ten.
const UNIT: &str = r"u?int[0-9]*\([A-Za-z_$][0-9A-Za-z_$]*\)|[A-Za-z_$][0-9A-Za-z_$]*|1e[0-9]+|10 ?\*\* ?[0-9]+";
/// solc takes a hex number with about this many digits for an address.
const ADDRESS_DIGITS: std::ops::RangeInclusive<usize> = 39..=41;
/// A fraction of a unit with more digits than this is easier to read as a plain number.
const MOST_PLACES: u32 = 8;

fn whole(form: String) -> Regex {
    text_pattern(&format!("^(?:{form})$"))
}

static LITERAL: LazyLock<Regex> = LazyLock::new(|| whole(format!("-?({NUMBER})(e([0-9]{{1,2}})| +([a-z]+))?")));
static CONVERSION: LazyLock<Regex> = LazyLock::new(|| whole(r"(u?int[0-9]*)\(([^()]*)\)".into()));
static UNIT_LAST: LazyLock<Regex> = LazyLock::new(|| whole(format!(r"-?{NUMBER}( ?\* ?)({UNIT})(?: ?/ ?{NUMBER})?")));
static UNIT_FIRST: LazyLock<Regex> =
    LazyLock::new(|| whole(format!(r"({UNIT})(?:( ?\* ?){NUMBER})?(?:( ?/ ?){NUMBER})?")));

/// `value_of` evaluates a unit. `None` if the form is not one of those known, or cannot have this value.
pub(super) fn respell(written: &str, value: &BigInt, value_of: &dyn Fn(&str) -> Option<BigInt>) -> Option<String> {
    if let Some(digits) = written.strip_prefix("0x") {
        return in_hex(digits, value);
    }
    if let Some(parts) = LITERAL.captures(written) {
        let exponent = match (parts.get(3), parts.get(4)) {
            (Some(exponent), _) => exponent.as_str().parse().ok()?,
            (_, Some(unit)) => literal::unit(unit.as_str()).filter(|unit| unit % 1_000 == 0)?.ilog10() as usize,
            _ if written.contains('_') => return Some(with_underscores(value)),
            _ => return Some(value.to_string()),
        };
        return Some(if value.is_zero() { "0".to_owned() } else { decimal(value, exponent) + &parts[2] });
    }
    if let Some(parts) = CONVERSION.captures(written) {
        // What is converted is usually unsigned, so the sign stays outside.
        let sign = if value.is_negative() { "-" } else { "" };
        return Some(format!("{sign}{}({})", &parts[1], respell(&parts[2], &value.abs(), value_of)?));
    }
    if let Some(parts) = UNIT_LAST.captures(written) {
        let (times, unit) = (&parts[1], &parts[2]);
        let (count, places) = in_units(value, &value_of(unit)?)?;
        if unit.starts_with('1') {
            return Some(format!("{}{times}{unit}", decimal(&count, places as usize)));
        }
        return Some(format!("{count}{times}{unit}{}", divided(times, places)));
    }
    if let Some(parts) = UNIT_FIRST.captures(written) {
        let unit = &parts[1];
        let size = value_of(unit)?;
        let times = parts.get(2).or(parts.get(3))?.as_str().replace('/', "*");
        if parts.get(2).is_none() && value.is_positive() && size.is_multiple_of(value) {
            return Some(format!("{unit}{}{}", &parts[3], size / value));
        }
        let (count, places) = in_units(value, &size)?;
        return Some(format!("{unit}{times}{count}{}", divided(&times, places)));
    }
    let positive = respell(written.strip_prefix('-')?, &value.abs(), value_of)?;
    Some(if value.is_negative() { format!("-{positive}") } else { positive })
}

/// The value as `count * unit / 10^places`, with the fewest places.
fn in_units(value: &BigInt, unit: &BigInt) -> Option<(BigInt, u32)> {
    let scaled = (0..=MOST_PLACES).map(|places| (value * BigInt::from(10).pow(places), places));
    let (multiple, places) =
        scaled.filter(|_| *unit > BigInt::one()).find(|(scaled, _)| scaled.is_multiple_of(unit))?;
    Some((multiple / unit, places))
}

/// Solidity has no fraction of a constant, so 4.25 bps is `425 * BPS / 100`.
fn divided(times: &str, places: u32) -> String {
    if places == 0 { String::new() } else { format!("{}{}", times.replace('*', "/"), 10_u64.pow(places)) }
}

fn in_hex(written_digits: &str, value: &BigInt) -> Option<String> {
    if value.is_negative() || !written_digits.chars().all(|c| c == '_' || c.is_ascii_hexdigit()) {
        return None;
    }
    let width = written_digits.replace('_', "").len().max(value.bits().div_ceil(4) as usize);
    let width = if ADDRESS_DIGITS.contains(&width) { ADDRESS_DIGITS.end() + 1 } else { width };
    let mut digits = format!("{value:0width$x}");
    if written_digits.contains(|c: char| c.is_ascii_uppercase()) {
        digits.make_ascii_uppercase();
    }
    let grown = width - written_digits.replace('_', "").len();
    written_digits.match_indices('_').for_each(|(position, _)| digits.insert(grown + position, '_'));
    Some(format!("0x{digits}"))
}

fn with_underscores(value: &BigInt) -> String {
    let mut text = value.to_string();
    let first_digit = usize::from(value.is_negative());
    (first_digit + 1..text.len()).rev().skip(2).step_by(3).for_each(|position| text.insert(position, '_'));
    text
}

/// A literal that depends on nothing else. Hex stays hex, as its length can be its type.
pub(super) fn plainly(written: &str, value: &Number) -> String {
    let hex = written.strip_prefix("0x").zip(value.integer()).and_then(|(digits, value)| in_hex(digits, value));
    hex.unwrap_or_else(|| value.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_takes_the_form_that_was_written() {
        let value_of = |unit: &str| Some(BigInt::from(10).pow(if unit.contains("BPS") { 14 } else { 18 }));
        for (written, value, expected) in [
            ("30 * BPS", 42e14, "42 * BPS"),
            ("30*BPS", 425e12, "425*BPS/100"),
            ("425 * BPS / 100", 7e14, "7 * BPS"),
            ("BPS * 30", 42e14, "BPS * 42"),
            ("-3 * int256(BPS)", 5e14, "5 * int256(BPS)"),
            ("-int256(3 * BPS)", -5e14, "-int256(5 * BPS)"),
            ("int256(3 * BPS)", -5e14, "-int256(5 * BPS)"),
            ("WAD / 200", 4e15, "WAD / 250"),
            ("WAD / 200", 3e15, "WAD * 3 / 1000"),
            ("3 * 1e18", 25e17, "2.5 * 1e18"),
            ("3e15", 325e13, "3.25e15"),
            ("0.3 ether", 25e16, "0.25 ether"),
            ("1000000000", 2e9, "2000000000"),
            ("10_000", -123456.0, "-123_456"),
            ("0x00FF_0000", 2748.0, "0x0000_0ABC"),
            ("0xff", 4096.0, "0x1000"),
        ] {
            assert_eq!(respell(written, &(value as i64).into(), &value_of).as_deref(), Some(expected));
        }
        assert_eq!(respell("WAD - 1", &5.into(), &value_of), None);
        assert_eq!(respell("0x1", &(BigInt::one() << 158), &value_of).unwrap().len(), 2 + 42);
    }
}

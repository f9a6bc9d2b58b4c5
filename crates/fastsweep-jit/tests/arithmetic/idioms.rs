//! The patterns that the compiler takes a shortcut through, against the same steps in `ruint`.

use alloy_primitives::I256;
use fastsweep_sol::ir::Word;
use proptest::prelude::*;

use crate::{around, check, config, magnitude, signed, word};

const PACKED: [&str; 3] = [
    "0xfedcba9876543210f0e1d2c3b4a5968778695a4b3c2d1e0f0123456789abcdef",
    "0x1f2e3d4c5b6a79880099aabbccddeeff1020304050607080",
    "5",
];

fn newton(steps: usize, x: Word, start: Word) -> Option<Word> {
    (0..steps).try_fold(start, |root, _| Some(x.checked_div(root)?.checked_add(root)? >> 1))
}

/// Squares next to this root's and to the next one's, with starts inside and outside a factor of two.
fn hard_roots(root: Word) -> Vec<[Word; 2]> {
    let next = (root + Word::ONE) * (root + Word::ONE);
    let below_next = (0..root.bit_len()).step_by(7).map(|bits| next - (Word::ONE << bits));
    let squares: Vec<_> = below_next.chain([root * root, root * root + root, next - Word::from(2)]).collect();
    let starts = [root >> 2, root >> 1, root, root << 1, root << 2].into_iter().flat_map(|it| [it, it + Word::ONE]);
    starts.flat_map(|start| squares.iter().map(move |&square| [square, start])).collect()
}

fn series(mut term: Word, factor: Word) -> Option<Word> {
    let mut sum = Word::ZERO;
    for divisor in 1..=5 {
        let is_negative = term.bit(255) != factor.bit(255);
        let product = magnitude(term).checked_mul(magnitude(factor))?;
        signed(is_negative, product)?;
        term = signed(is_negative, product / Word::from(10_u64.pow(18)))?;
        sum = sum.wrapping_add(signed(is_negative, magnitude(term) / Word::from(divisor))?);
    }
    Some(sum)
}

fn until_zero(term: Word, factor: Word) -> Option<Word> {
    let [mut term, factor] = [term, factor].map(I256::from_raw);
    let mut sum = I256::ZERO;
    for divisor in 1..30 {
        sum = sum.checked_add(term)?;
        term = term.checked_mul(factor)? / I256::exp10(18) / I256::try_from(divisor).unwrap();
    }
    Some(sum.into_raw())
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn newtons_steps_end_where_they_would(root in word(1..=110)) {
        let seen = [[root * root + (root >> 1), root]];
        check("fiveSteps(a, b)", &seen, &hard_roots(root), |x, start| newton(5, x, start));
        check("sixSteps(a, b)", &seen, &hard_roots(root), |x, start| newton(6, x, start));
        check("rootFromBelow(a)", &seen, &hard_roots(root), |x, _| {
            let root = newton(7, x, Word::ONE << (((x | Word::ONE).bit_len() - 1) / 2))?;
            Some(root.min(x.checked_div(root)?))
        });
    }

    #[test]
    fn ladders_become_tables_only_if_the_length_decides(a in word(1..=250)) {
        let ends = (0..256).flat_map(|bits| [Word::ONE << bits, (Word::ONE << bits) - Word::ONE]);
        let cases: Vec<_> = ends.map(|end| [end, Word::ZERO]).collect();
        check("bitLength(a)", &[[a, Word::ZERO]], &cases, |a, _| Some(Word::from(a.bit_len())));
        check("digits(a)", &[[a, Word::ZERO]], &cases, |a, _| {
            Some(Word::from(a.checked_log10().map_or(0, |exponent| exponent / 3 + 1)))
        });
    }

    #[test]
    fn products_by_one_factor(operands in [word(40..=63), word(40..=60)], is_factor_signed: bool) {
        let signs = |[a, b]: [Word; 2]| [[a, b], [a.wrapping_neg(), if is_factor_signed { b.wrapping_neg() } else { b }]];
        let whole = Word::from(10_u64.pow(9));
        let exact = operands.map(|operand| operand / whole * whole);
        let cases: Vec<_> = around(operands).into_iter().chain(around(exact)).flat_map(signs).collect();
        check("uint256(series(int256(a), int256(b)))", &signs(operands), &cases, series);
        check("uint256(untilZero(int256(a), int256(b)))", &signs(operands), &cases, until_zero);
    }
}

#[test]
fn cells_packed_in_constants_are_read_at_every_place() {
    let cases: Vec<_> = (0..3).flat_map(|row| (0..=256).map(move |place| [row, place].map(Word::from))).collect();
    let packed = |row: Word| PACKED[row.to::<usize>()].parse::<Word>().unwrap();
    let check_all = |expression, expected: fn(Word, usize) -> Word| {
        check(expression, &cases, &[], |row, place| Some(expected(packed(row), place.to())));
    };
    check_all("packedWord(a) >> b", |word, place| word >> place);
    check_all("packedWord(a) << b", |word, place| word << place);
    check_all("packedWord(a) >> 16 * (b % 16) & 0xffff", |word, place| {
        word >> (16 * (place % 16)) & Word::from(0xffff)
    });
    check_all("packedWord(a) << 8 * (b / 8)", |word, place| word << (8 * (place / 8)));
    check_all("uint256(int256(packedWord(a)) >> b)", |word, place| word.arithmetic_shr(place.min(255)));
}

#[test]
fn numbers_of_several_bytes_are_read_in_either_order() {
    let table = "0x00ff80017f1234fedcba9876543210a55a".parse::<Word>().unwrap().to_be_bytes::<32>();
    let cases: Vec<_> = (0..20).map(|at| [Word::from(at), Word::ZERO]).collect();
    check("cells(a)", &cases[..15], &cases, |at, _| {
        let &[first, second, third] = table[15..].get(at.to::<usize>()..)?.first_chunk()?;
        let high = i64::from(i16::from_be_bytes([first, second])) << 32;
        let low = Word::from(u32::from_le_bytes([first, second, third, 0]));
        Some(signed(high < 0, Word::from(high.unsigned_abs()))? | low)
    });
}

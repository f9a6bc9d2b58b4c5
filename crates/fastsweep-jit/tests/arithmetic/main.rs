//! Compiled arithmetic against `ruint`, on both back ends and at every width that a profile can choose.

mod idioms;

use fastsweep_jit::{BackEnd, Group, Options, Profiles, Slots, Strategy};
use fastsweep_market::{Board, LANES, SimdLevel, simd_levels, wad};
use fastsweep_sol::Source;
use fastsweep_sol::ir::Word;
use proptest::prelude::{Strategy as _, *};
use proptest::test_runner::RngSeed;

const IDIOMS: &str = include_str!("idioms.sol");

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

/// Random bits, runs of ones, powers of two and round decimals, of up to `bits` bits.
fn word(bits: std::ops::RangeInclusive<usize>) -> impl proptest::strategy::Strategy<Value = Word> {
    (any::<[u64; 4]>(), bits, 0..5_u8).prop_map(|(limbs, bits, kind)| match kind {
        0 => Word::MAX >> (256 - bits),
        1 => Word::ONE << (bits - 1),
        2 => {
            Word::from(limbs[0] % 100 + 1) * Word::from(10).pow(Word::from(bits * 3 / 10)) % (Word::MAX >> (256 - bits))
        }
        _ => Word::from_limbs(limbs) >> (256 - bits),
    })
}

/// Compiles `slots[2] = expression` over `a` and `b`, with a profile of `seen`, and checks `cases` on the code.
fn check(expression: &str, seen: &[[Word; 2]], cases: &[[Word; 2]], expected: impl Fn(Word, Word) -> Option<Word>) {
    let text = format!(
        "import './AMMStrategyBase.sol'; {IDIOMS} contract Strategy is AMMStrategyBase {{
            function afterSwap(TradeInfo calldata t) external returns (uint256 bid, uint256 ask) {{
                (uint256 a, uint256 b) = (slots[0], slots[1]); slots[2] = {expression}; }}
            function afterInitialize(uint256, uint256) external returns (uint256 bid, uint256 ask) {{}}
            function getName() external returns (string memory name) {{}} }}"
    );
    let (program, profiles) = (fastsweep_sol::compile(&Source::new("test.sol", &text)).unwrap(), Profiles::default());
    let deploy = |warm_up, simd| {
        let options = Options { warm_up, simd, recompiles: false, verifies: true, ..Options::default() };
        Strategy::deploy(program.clone(), &profiles, options)
    };
    let profiled = deploy(u64::MAX, SimdLevel::new());
    seen.chunks(LANES).for_each(|seen| _ = answer(&profiled, seen, BackEnd::Scalar));
    let in_columns = simd_levels().into_iter().map(|level| (BackEnd::Columns, level));
    let compile = |(back_end, level)| {
        let strategy = deploy(1, level);
        assert_eq!(strategy.compile(back_end), Some(back_end), "{expression}");
        (strategy, back_end, level)
    };
    let compiled: Vec<_> = in_columns.chain([(BackEnd::Scalar, SimdLevel::new())]).map(compile).collect();

    let all = [seen, cases].concat();
    let wanted: Vec<_> = all.iter().map(|case| expected(case[0], case[1])).collect();
    for (strategy, back_end, level) in compiled {
        let results = all.chunks(LANES).flat_map(|cases| answer(&strategy, cases, back_end));
        for (index, (found, was_compiled)) in results.enumerate() {
            let context = || format!("{expression} of {:?} on {back_end:?} at {level:?}", all[index]);
            assert_eq!(found, wanted[index], "{}", context());
            assert!(was_compiled || index >= seen.len() || found.is_none(), "{} was abandoned", context());
        }
    }
}

/// For each case, the value of `slots[2]` unless the call reverts, and whether compiled code finished the call.
fn answer(strategy: &Strategy, cases: &[[Word; 2]], back_end: BackEnd) -> Vec<(Option<Word>, bool)> {
    let mut board = Board::default();
    for (lane, &[a, b]) in cases.iter().enumerate() {
        board.amount_y[lane] = f64::from(a) / 1e18;
        board.reserve_y[lane] = f64::from(b) / 1e18;
    }
    let slots = |case: &[Word; 2]| -> Slots { std::array::from_fn(|slot| case.get(slot).copied().unwrap_or_default()) };
    let mut group = Group::new(cases.iter().map(|case| (strategy, slots(case))), back_end);
    group.after_swap(&mut board);
    let result = |lane| {
        let tally = group.tally(lane);
        (tally.failures.is_empty().then(|| group.slots(lane)[2]), tally.interpreted_calls == 0)
    };
    (0..cases.len()).map(result).collect()
}

/// The operands, and others from well below them to beyond any margin.
fn around([a, b]: [Word; 2]) -> Vec<[Word; 2]> {
    let near = |word: Word| {
        let ones = (0..15).map(move |extra| Word::MAX >> 256_usize.saturating_sub(word.bit_len() + extra));
        ones.chain([word.wrapping_add(Word::ONE), word.wrapping_sub(Word::ONE), word >> 7, Word::ZERO, Word::ONE])
    };
    near(a).flat_map(|a| near(b).map(move |b| [a, b])).collect()
}

fn as_amount(word: Word) -> Word {
    Word::from(wad(f64::from(word) / 1e18))
}

fn magnitude(word: Word) -> Word {
    if word.bit(255) { word.wrapping_neg() } else { word }
}

fn signed(negative: bool, magnitude: Word) -> Option<Word> {
    let word = if negative { magnitude.wrapping_neg() } else { magnitude };
    (word.is_zero() || word.bit(255) == negative).then_some(word)
}

type Operation = (&'static str, fn(Word, Word) -> Option<Word>);

const UNSIGNED: [Operation; 14] = [
    ("a + b", Word::checked_add),
    ("a - b", Word::checked_sub),
    ("a * b", Word::checked_mul),
    ("a / b", Word::checked_div),
    ("a % b", Word::checked_rem),
    ("a / (1 << uint8(b))", |a, b| Some(a >> b.byte(0))),
    ("a * b / 1e18", |a, b| Some(a.checked_mul(b)? / Word::from(10_u64.pow(18)))),
    ("a * 1e18 / b", |a, b| a.checked_mul(Word::from(10_u64.pow(18)))?.checked_div(b)),
    ("a << b % 300 ^ a >> b % 300", |a, b| {
        Some((b % Word::from(300)).to::<usize>()).map(|bits| (a << bits) ^ (a >> bits))
    }),
    ("mulmod(a, a, b) ^ addmod(a, a, b)", |a, b| (!b.is_zero()).then(|| a.mul_mod(a, b) ^ a.add_mod(a, b))),
    ("a < b ? a & b : ~a | b", |a, b| Some(if a < b { a & b } else { !a | b })),
    ("absDiff(a, b)", |a, b| Some(a.abs_diff(b))),
    ("a < b ? a - b : b - a", |a, b| (a == b).then_some(Word::ZERO)),
    ("sqrt(a)", |a, _| (a != Word::MAX).then(|| a.root(2))),
];

const SIGNED: [Operation; 5] = [
    ("uint256(int256(a) * int256(b) / 1e18 * int256(b) / -3)", |a, b| {
        let product = signed(a.bit(255) != b.bit(255), magnitude(a).checked_mul(magnitude(b))?)?;
        let product = signed(a.bit(255), (magnitude(product) / Word::from(10_u64.pow(18))).checked_mul(magnitude(b))?)?;
        signed(!product.bit(255), magnitude(product) / Word::from(3))
    }),
    ("uint256(int256(a) * int256(b))", |a, b| {
        signed(a.bit(255) != b.bit(255), magnitude(a).checked_mul(magnitude(b))?)
    }),
    ("uint256(int256(a) / int256(b))", |a, b| {
        signed(a.bit(255) != b.bit(255), magnitude(a).checked_div(magnitude(b))?)
    }),
    ("uint256(int256(a) % int256(b))", |a, b| signed(a.bit(255), magnitude(a).checked_rem(magnitude(b))?)),
    ("uint256(int256(a) >> uint8(b))", |a, b| Some(a.arithmetic_shr(b.byte(0).into()))),
];

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn unsigned_operations(operands in [word(1..=256), word(1..=140)]) {
        for (expression, expected) in UNSIGNED {
            check(expression, &[operands], &around(operands), expected);
        }
    }

    #[test]
    fn signed_operations([a, b] in [word(1..=200), word(1..=130)]) {
        let signs = |[a, b]: [Word; 2]| [[a, b], [a.wrapping_neg(), b], [!a, !b], [a, b.wrapping_neg()]];
        for (expression, expected) in SIGNED {
            check(expression, &signs([a, b]), &around([a, b]).into_iter().flat_map(signs).collect::<Vec<_>>(), expected);
        }
    }
}

proptest! {
    #![proptest_config(config(300))]

    /// A reciprocal that is too short goes wrong first next to the largest multiple of the divisor.
    #[test]
    fn fused_constant_division(a in word(1..=180), factor in word(1..=70), divisor in word(1..=130), is_plain: bool, is_wad: bool) {
        let factor = if is_plain { Word::ONE } else { factor };
        let divisor = if is_wad { Word::from(10_u64.pow(18)) } else { divisor.max(Word::ONE) };
        let period = divisor / divisor.gcd(factor);
        // The dividend whose quotient falls short of a whole number by the least.
        let hardest = (factor / divisor.gcd(factor)).inv_mod(period).map_or(Word::ZERO, |inverse| period - inverse);
        let edges = around([a, a]).into_iter().step_by(20).flat_map(|[top, _]| {
            let multiple = top / period * period;
            [top, multiple, multiple.saturating_sub(Word::ONE), multiple.saturating_sub(period) + hardest].map(|a| [a, Word::ZERO])
        });
        let edges: Vec<_> = edges.collect();
        check(&format!("a * {factor} / {divisor}"), &[[a, Word::ZERO]], &edges, |a, _| Some(a.checked_mul(factor)? / divisor));
        check(&format!("a / {divisor} / 2744"), &[[a, Word::ZERO]], &edges, |a, _| Some(a / divisor / Word::from(2744)));
        check(&format!("a % {divisor}"), &[[a, Word::ZERO]], &edges, |a, _| Some(a % divisor));
        let signs = |[a, b]: [Word; 2]| [[a, b], [a.wrapping_neg(), b]];
        let edges: Vec<_> = edges.into_iter().flat_map(signs).collect();
        check(&format!("uint256(int256(a) * {factor} / {divisor})"), &signs([a, Word::ZERO]), &edges, |a, _| {
            signed(a.bit(255), magnitude(a).checked_mul(factor)? / divisor)
        });
    }

    #[test]
    fn small_divisors(a in word(50..=63), divisor in (1..4096_u32).prop_map(Word::from)) {
        let divisors = (0..8).map(|offset| Word::from(4092 + offset)).chain([Word::ONE, divisor, divisor + Word::ONE]);
        let next_to_multiple = |b: Word| [a / b * b, (a / b * b).saturating_sub(Word::ONE), a].map(|a| [a, b]);
        check("divideInLoop(a, b)", &[[a, divisor]], &divisors.flat_map(next_to_multiple).collect::<Vec<_>>(), Word::checked_div);
    }

    #[test]
    fn roots_next_to_squares(root in word(20..=40)) {
        let square = root * root;
        let cases = [square - Word::ONE, square, square + root + root].map(|a| [a, Word::ZERO]);
        check("sqrt(a)", &cases, &[], |a, _| Some(a.root(2)));
    }

    #[test]
    fn products_over_a_constant(operands in [word(50..=80), word(50..=66)]) {
        let divisor = Word::from(10_u64.pow(18));
        check("a * b / 1e18", &[operands], &around(operands), |a, b| Some(a.checked_mul(b)? / divisor));
        let signs = |[a, b]: [Word; 2]| [[a, b], [a.wrapping_neg(), b]];
        let cases: Vec<_> = around(operands).into_iter().flat_map(signs).collect();
        check("uint256(int256(a) * int256(b) / 1e18)", &signs(operands), &cases, |a, b| {
            signed(a.bit(255) != b.bit(255), magnitude(a).checked_mul(magnitude(b))?)?;
            signed(a.bit(255) != b.bit(255), magnitude(a) * magnitude(b) / divisor)
        });
    }

    #[test]
    fn amounts_cross_the_boundary_as_the_market_converts_them(a in word(1..=110)) {
        let cases: Vec<_> = around([a, a]).into_iter().step_by(20).collect();
        check("t.amountY", &[[a, a]], &cases, |a, _| Some(as_amount(a)));
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn ratios_of_amounts(operands in [word(1..=100), word(1..=100)], factor in word(1..=66), is_wad: bool) {
        let factor = if is_wad { Word::from(10_u64.pow(18)) } else { factor };
        let (expression, cases) = (format!("t.amountY * {factor} / t.reserveY"), around(operands));
        let smaller = (0..70).step_by(3).flat_map(|bits| [[operands[0] >> bits, operands[1]], [operands[0], operands[1] >> bits]]);
        check(&expression, &[operands], &smaller.chain(cases).collect::<Vec<_>>(), |a, b| {
            (as_amount(a) * factor).checked_div(as_amount(b))
        });
    }
}

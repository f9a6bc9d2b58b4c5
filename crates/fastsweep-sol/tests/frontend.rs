//! The operations against big integers, the official text rules, and the replacing of constants.

use fastsweep_sol::ir::{Int, Op, Word};
use fastsweep_sol::{Assignment, BaseFiles, Source, Tunables, check_rules, compile, length_warning};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn integer(word: Word, int: Int) -> BigInt {
    BigInt::from_bytes_le(num_bigint::Sign::Plus, &word.to_le_bytes::<32>())
        - (BigInt::from(u8::from(int.is_negative(word))) << 256)
}

fn word() -> impl Strategy<Value = Word> {
    (any::<[u64; 4]>(), 0..=256_usize, 0..3_u8, any::<bool>()).prop_map(|(limbs, shift, kind, flipped)| {
        let word =
            [Word::from_limbs(limbs) >> shift, Word::MAX >> shift, Word::ONE << (shift / 8 * 8).saturating_sub(1)]
                [usize::from(kind)];
        if flipped { !word } else { word }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn operations_are_those_of_big_integers(a in word(), b in word(), bytes in 1..=32_u16, signed: bool, exponent in 0..9_u32) {
        let int = Int { bits: 8 * bytes, signed };
        let (a, b) = (int.wrap(a), int.wrap(b));
        let (x, y) = (integer(a, int), integer(b, int));
        let holds = |value: &BigInt| (integer(int.lowest(), int)..=integer(int.highest(), int)).contains(value);
        for (op, operand, exact) in [
            (Op::Add(Some(int)), b, Some(&x + &y)),
            (Op::Sub(Some(int)), b, Some(&x - &y)),
            (Op::Mul(Some(int)), b, Some(&x * &y)),
            (Op::Pow(Some(int)), Word::from(exponent), Some(x.pow(exponent))),
            (Op::Div { int, checked: true }, b, (!y.is_zero()).then(|| &x / &y)),
            (Op::Rem { signed }, b, (!y.is_zero()).then(|| &x % &y)),
            (Op::Shr { signed }, Word::from(40 * exponent), Some(&x >> (40 * exponent))),
            (Op::Less { signed }, b, Some(u8::from(x < y).into())),
        ] {
            prop_assert_eq!(op.eval(&[a, operand, Word::ZERO]).ok().map(|word| integer(word, int)), exact.filter(holds), "{}", op);
        }
        if !x.is_negative() {
            prop_assert_eq!(Op::Sqrt.eval(&[a; 3]).map(|word| integer(word, int)), Ok(x.sqrt()));
        }
    }
}

const VALID: &str = r#"pragma solidity ^0.8.24;
import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import "../IAMMStrategy.sol";
contract Strategy is AMMStrategyBase {
    uint256 constant BASE = (30 * BPS); // größe
    uint256 constant DOUBLE = 2 * BASE;
    int64 constant SKEW = -5;
    bool constant ON = true;
    //MORE
    function afterInitialize(uint256, uint256) external returns (uint256 a, uint256 b) {}
    function afterSwap(TradeInfo calldata) external returns (uint256 a, uint256 b) {}
    function getName() external pure returns (string memory) { return "name"; }
}"#;

#[test]
fn the_text_rules_are_the_official_ones() {
    for (old, new, finding) in [
        ("//MORE", "// x.call(y) assembly {", None),
        ("\"name\"", "\"x.call(y) coinbase\"", None),
        ("//MORE", "uint256[] x = new uint256[](4); a. transfer(1); my.coder;", None),
        ("//MORE", "interface I { } IAMMStrategy", None),
        ("//MORE", "a . CALL {", Some((9, "external calls"))),
        ("//MORE", "a.sen/* */d (", Some((9, "external calls"))),
        ("//MORE", "assembly (\"memory-safe\") {", Some((9, "inline assembly"))),
        ("//MORE", "new bytes(4)", Some((9, "`new Name(`"))),
        ("//MORE", "s.Code", Some((9, "`code`"))),
        ("//MORE", "uint CoinBase;", Some((9, "`coinbase`"))),
        ("//MORE", "interface I { }", Some((9, "interfaces of your own"))),
        ("\"name\"", "\"struct TradeInfo\"", Some((12, "declaring `TradeInfo` again"))),
        ("//MORE", "string constant URL = \"https://x\";", Some((9, "there is no `function afterInitialize`"))),
        ("//MORE", "string constant A = \"a\\\nb\";", Some((9, "there is no `function afterInitialize`"))),
        ("//MORE", "string constant A = \"a\\\r\nb\";", Some((9, "there is no `function afterInitialize`"))),
        ("//MORE", "// a comment\ruint coinbase;", Some((9, "`coinbase`"))),
        ("../IAMM", "src/IAMM", Some((3, "importing `src/IAMMStrategy.sol`"))),
        (
            "import {AMMStrategyBase} from",
            "import{AMMStrategyBase}from",
            Some((0, "does not import `AMMStrategyBase.sol`")),
        ),
        ("pragma solidity", "", Some((0, "no `pragma solidity`"))),
        ("Strategy is AMMStrategyBase", "Strategy is Other", Some((0, "no `contract Strategy is AMMStrategyBase`"))),
    ] {
        let source = Source::new("s.sol", &VALID.replace(old, new));
        let first = check_rules(&source).into_iter().next();
        let found =
            first.as_ref().map(|error| (error.span.map_or(0, |span| source.position(span).line), &*error.message));
        assert!(
            found
                .zip(finding)
                .map_or(found == finding, |(found, wanted)| found.0 == wanted.0 && found.1.contains(wanted.1)),
            "{new}: {found:?}"
        );
    }
}

#[test]
fn values_are_evaluated_exactly() {
    let tunables = Tunables::new(&Source::new("s.sol", VALID)).unwrap();
    for (name, text, expected) in [
        ("BASE", "WAD / 3", Ok("333333333333333333")),
        ("BASE", "2.5 * BPS", Ok("0.00025e18")),
        ("BASE", ".5e18 + BASE", Ok("0.503e18")),
        ("BASE", "type(uint64).max + 1", Ok("18446744073709551616")),
        ("SKEW", "-3 * BPS", Ok("-0.0003e18")),
        ("ON", "1 > 2", Ok("false")),
        ("BASE", "1 / 3", Err("found the fraction 1/3")),
        ("BASE", "BPS - WAD", Err("found the number -999900000000000000")),
        ("SKEW", "10 * WAD", Err("expected `int64`")),
        ("BASE", "BSP", Err("`BSP` is not declared")),
        ("BASE", "1; uint constant X = 2", Err("not a Solidity expression")),
    ] {
        match (tunables.evaluate(text, tunables.find(name).ok()), expected) {
            (Ok(number), Ok(expected)) => assert_eq!(number.to_string(), expected),
            (found, expected) => {
                assert!(found.as_ref().is_err_and(|error| error.message.contains(expected.unwrap_err())), "{found:?}")
            }
        }
    }
}

#[test]
fn ties_follow_derived_constants_and_only_values_are_replaced() {
    let tunables = Tunables::new(&Source::new("s.sol", &VALID.replace('\n', "\r\n"))).unwrap();
    let entries = [("SKEW", "-DOUBLE / BPS"), ("BASE", "7 * BPS")]
        .map(|(name, text)| (tunables.find(name).unwrap(), text.to_owned()));
    let assignments: Vec<Assignment> = tunables.resolve(&entries).unwrap();
    let expected = VALID.replace("30 * BPS", "0.0007e18").replace("-5", "-14").replace('\n', "\r\n");
    assert_eq!(tunables.apply(&assignments).text(), expected);
}

fn errors(source: &Source) -> String {
    compile(source).err().unwrap_or_default().iter().map(|error| error.render(source)).collect()
}

#[test]
fn declarations_that_solc_refuses_are_refused_even_if_unused() {
    for (declaration, message) in [
        ("int256[2] constant W = [int256(1), 2];", "no constant arrays"),
        ("struct P { uint256 x; } Strategy.P constant ONE = P(1);", "no constant structs"),
        ("uint256[2] immutable W;", "no immutable arrays"),
        ("string immutable NAME = \"a\";", "no immutable `bytes` or `string`"),
    ] {
        let found = errors(&Source::new("s.sol", &VALID.replace("//MORE", declaration)));
        assert!(found.contains(message) && found.contains("s.sol:9"), "{declaration}: {found}");
    }
    let allowed = "enum Side { Bid } Side constant S = Side.Bid; bytes constant T = hex\"01\";";
    assert_eq!(errors(&Source::new("s.sol", &VALID.replace("//MORE", allowed))), "");
}

#[test]
fn later_syntax_and_smart_quotes_get_a_hint() {
    for (old, new, hint) in [
        ("return \"name\";", "require(ON,\n Off(1)); return \"name\";", "0.8.24, where `require` takes no custom"),
        ("bool constant ON = true;", "uint256 transient lock;", "0.8.24, which has no `transient`"),
        ("is AMMStrategyBase {", "is AMMStrategyBase layout at 5 {", "0.8.24, which has no `layout at`"),
        ("\"name\"", "\u{201c}name\u{201d}", "(smart) quote"),
    ] {
        let text = VALID.replace("//MORE", "error Off(uint256 code_);").replace(old, new);
        let found = errors(&Source::new("s.sol", &text));
        assert!(found.contains(hint), "{new}: {found}");
    }
}

#[test]
fn the_length_warning_counts_characters() {
    let warning = |count| length_warning(&Source::new("s.sol", &"é".repeat(count)));
    assert_eq!(warning(50_000), None);
    assert!(warning(50_001).unwrap().contains("50001 characters"));
}

#[test]
fn a_source_is_compiled_against_its_own_base_files() {
    let with_edit = |old, new| {
        let texts = BaseFiles::default().texts().clone().map(|text| text.replace(old, new));
        Source::new("s.sol", VALID).with_base_files(BaseFiles::new(texts))
    };
    let doubled = Tunables::new(&with_edit("BPS = 1e14", "BPS = 2e14")).unwrap();
    assert_eq!(doubled.evaluate("BASE", None).unwrap().to_string(), "0.006e18");
    for (old, new, message) in [
        ("uint256[32]", "uint256[64]", "`uint256[32] slots` and no other storage"),
        ("bool isBuy;", "", "`TradeInfo`, with a `bool`"),
        ("getName", "name", "`getName()`"),
        ("abstract contract", "abstract contact", "--> AMMStrategyBase.sol:"),
    ] {
        let found = errors(&with_edit(old, new));
        assert!(found.contains(message), "{new}: {found}");
    }
}

//! Damaged and oversized sources: the frontend may refuse them, but never panics or hangs.

use fastsweep_jit::{Options, Profiles, Strategy};
use fastsweep_sol::{Source, Tunables, check_rules};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use regex::Regex;

use crate::grammar::expand;
use crate::support::solidity_files;

/// Does all that a command would do without solc, and returns what the calls gave, or else the errors.
fn exercise(text: &str) -> Result<String, String> {
    let source = Source::new("hostile.sol", text);
    _ = Tunables::new(&source);
    let mut errors = check_rules(&source);
    match fastsweep_sol::compile(&source) {
        Err(refusals) => errors.extend(refusals),
        Ok(program) => {
            let strategy =
                Strategy::deploy(program, &Profiles::default(), Options { warm_up: 1, ..Options::default() });
            let opening = strategy.open([1, 2]);
            let mut lane = fastsweep_jit::Lane::new(&strategy, &opening.slots);
            let answers = [(); 3].map(|()| lane.call(&mut Default::default(), 0).0);
            return Ok(format!("{:?} {:?} {answers:?}", strategy.name().0.results, opening.call.results));
        }
    }
    Err(errors.iter().map(|error| error.render(&source)).collect())
}

/// Pieces that the lexer has trouble with.
const NOISE: &[&str] = &["é", "\"", "\\", ".", "0x", "/*", "\0", "-", "1e", "[]"];

/// A token that takes the place of another from its group mostly leaves a valid program.
const ALIKE: [&[&str]; 6] = [
    &["+", "-", "*", "/", "%", "**", "<<", ">>", "&", "|", "^"],
    &["<", ">", "<=", ">=", "==", "!="],
    &["=", "+=", "-=", "*=", "/=", "<<=", "|="],
    &["uint256", "uint128", "uint8", "int256"],
    &["a", "b"],
    &["0", "1", "2", "3", "31", "32", "255", "256", "1e18", "(2**64)", "(2**128 - 1)", "type(uint256).max"],
];

/// Breaks the syntax or the types, nearly always.
fn damage<'a>(tokens: &mut Vec<&'a str>, foreign: &[&'a str], rng: &mut Pcg64) {
    let [at, other] = [(); 2].map(|()| rng.gen_range(0..tokens.len()));
    match rng.gen_range(0..4) {
        0 => _ = tokens.remove(at),
        1 => tokens.swap(at, other),
        2 => tokens.insert(at, NOISE.choose(rng).unwrap()),
        _ => tokens[at] = foreign.choose(rng).unwrap(),
    }
}

/// Changes what the program does, so that the mutant gets past the frontend and into the compiler.
fn alter(tokens: &mut [&str], rng: &mut Pcg64) {
    let group_of = |token: &str| {
        let token = if token.starts_with(|c: char| c.is_ascii_digit()) { "0" } else { token };
        ALIKE.into_iter().find(|group| group.contains(&token))
    };
    let places: Vec<_> = (0..tokens.len()).filter_map(|at| Some((at, group_of(tokens[at])?))).collect();
    if let Some((at, group)) = places.choose(rng) {
        tokens[*at] = group.choose(rng).unwrap();
    }
}

#[test]
fn mutated_sources_never_panic() {
    let files = [solidity_files("grammar-tests"), solidity_files("parity/golden")].concat();
    let texts: Vec<_> = files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let token = Regex::new(r"//.*|[0-9A-Za-z_]+|[-+*/%<>=!&|^]+|[ \n]+|.").unwrap();
    let tokenized: Vec<Vec<_>> =
        texts.iter().map(|text| token.find_iter(text).map(|found| found.as_str()).collect()).collect();
    let rounds = std::env::var("FASTSWEEP_MUTATIONS").map_or(4_000, |rounds| rounds.parse().unwrap());
    let ran = (0..rounds).into_par_iter().filter(|&seed| {
        let mut rng = Pcg64::seed_from_u64(seed as u64);
        let mut tokens = tokenized.choose(&mut rng).unwrap().clone();
        for _ in 0..rng.gen_range(1..3) {
            match seed % 2 {
                0 => damage(&mut tokens, tokenized.choose(&mut rng).unwrap(), &mut rng),
                _ => alter(&mut tokens, &mut rng),
            }
        }
        let text = expand(&tokens.concat());
        std::panic::catch_unwind(|| exercise(&text)).unwrap_or_else(|_| panic!("seed {seed}:\n{text}")).is_ok()
    });
    let ran = ran.count();
    assert!((rounds / 5..rounds * 4 / 5).contains(&ran), "{ran} of {rounds} mutants ran: the test is one-sided");
}

fn case(members: &str, body: &str) -> String {
    expand(&format!(
        "contract Strategy is Case {{ {members} function run(uint256 a, uint256) internal override returns (uint256) {{ {body} }} }}"
    ))
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn sources_past_a_limit_are_refused_by_name() {
    let constants = |first: &str, count| {
        format!("uint256 {first};{}", numbered(count, |n| format!("uint256 constant C{} = C{n} + C{n};", n + 1)))
    };
    let structs =
        format!("struct S0 {{ uint256 x; }}{}", numbered(40, |n| format!("struct S{} {{ S{n} a; S{n} b; }}", n + 1)));
    for (text, message) in [
        (case("", &" ".repeat(1 << 20)), "larger than the limit"),
        (case("", &"a;".repeat(150_000)), "more than 200000 tokens"),
        (case("", &format!("return {}a{};", "(".repeat(50_000), ")".repeat(50_000))), "nested more than 128"),
        (case("", &format!("return a{};", "+a".repeat(50_000))), "operators or branches are chained"),
        (case("", &format!("return {}a;", "~".repeat(50_000))), "operators or branches are chained"),
        (case("", &"if (a == 1) a++; else ".repeat(5_000)), "operators or branches are chained"),
        (case("", "return 2**2**99;"), "more than 4096 bits"),
        (case("", "return 1e999999999999;"), "more than 4096 bits"),
        (case("", "return 1 << 2**70;"), "more than 4096 bits"),
        (case("", "uint256[2**40] memory m;"), "length must be a constant from 1 to"),
        (case(&constants("constant C0 = 0", 6_000), "return C6000;"), "nested more than 5000 deep"),
        (case(&constants("constant C0 = 1 / MIN_FEE", 60), "return C60;"), "expands to more than"),
        (case(&structs, "S40 memory s;"), "expands to more than"),
        (case("struct S { S inner; }", "S memory s;"), "nested more than 5000 deep"),
        (case("", "uint256[1000000][1000000] memory m;"), "Exhausted"),
        (case("", "return new uint256[](a + 2**40).length;"), "Exhausted"),
        (case("function f(uint256 n) internal returns (uint256) { return f(n) + f(n); }", "return f(a);"), "TooDeep"),
        (case("function f(uint256 n) internal { if (n < 60) { f(n + 1); f(n + 1); } }", "f(a);"), "Exhausted"),
    ] {
        let (Ok(found) | Err(found)) = exercise(&text);
        assert!(found.contains(message), "expected `{message}` in: {found:.500}");
    }
}

#[test]
fn sources_just_within_the_limits_run() {
    for body in [
        format!("return {}a{};", "(".repeat(120), ")".repeat(120)),
        format!("return a{};", "+a".repeat(1_900)),
        format!("{} a++;", "if (a == 1) a++; else ".repeat(350)),
        numbered(3_000, |n| format!("if (a == {}) return {n};", n + 1)),
        format!("return [uint256(0){}][a];", numbered(3_000, |n| format!(", {n}"))),
    ] {
        let found = exercise(&case("", &body)).unwrap();
        assert_eq!(found.matches("Quoted").count(), 3, "{found:.500}");
    }
}

//! Damaged and oversized sources: the frontend may refuse them, but never panics or hangs.

use fastsweep_jit::{Options, Profiles, Strategy};
use fastsweep_sol::{Source, Tunables, check_rules};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::grammar::expand;
use crate::support::solidity_files;

/// Does all that a command would do without solc, and returns the messages.
fn exercise(text: &str) -> String {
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
            return format!("{:?} {:?} {answers:?}", strategy.name().0.results, opening.call.results);
        }
    }
    errors.iter().map(|error| error.render(&source)).collect()
}

#[test]
fn mutated_sources_never_panic() {
    let files = [solidity_files("grammar-tests"), solidity_files("parity/golden")].concat();
    let texts: Vec<_> = files.iter().map(|path| expand(&std::fs::read_to_string(path).unwrap())).collect();
    let pieces =
        |text: &str| text.split_inclusive(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<Vec<_>>();
    let rounds = std::env::var("FASTSWEEP_MUTATIONS").map_or(6_000, |rounds| rounds.parse().unwrap());
    let accepted = (0..rounds).into_par_iter().filter(|&seed| {
        let mut rng = Pcg64::seed_from_u64(seed);
        let [mut own, other] = [(); 2].map(|()| pieces(&texts[rng.gen_range(0..texts.len())]));
        for _ in 0..rng.gen_range(1..3) {
            // The first part of a case is the prelude.
            let [at, from, foreign] =
                [own.len(), own.len(), other.len()].map(|length| rng.gen_range(length / 2..length));
            match rng.gen_range(0..6) {
                0 => _ = own.remove(at),
                1 => own.swap(at, from),
                2 => own.insert(
                    at,
                    ["é", "\"", "\\", ".", "0x", "/*", "\0", "-", "1e", "[]"][rng.gen_range(0..10)].to_owned(),
                ),
                3 => own[at] = other[foreign].clone(),
                _ => {
                    own[at] = own
                        .iter()
                        .cycle()
                        .skip(from)
                        .find(|piece| piece.chars().last() == own[at].chars().last())
                        .unwrap()
                        .clone()
                }
            }
        }
        let text = own.concat();
        !std::panic::catch_unwind(|| exercise(&text))
            .unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
            .contains("error")
    });
    assert!(accepted.count() > 0, "no mutant got as far as running");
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
        let found = exercise(&text);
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
        let found = exercise(&case("", &body));
        assert_eq!(found.matches("Quoted").count(), 3, "{found:.500}");
    }
}

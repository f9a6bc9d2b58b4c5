//! A study's template against its candidates' own bytecode.

use std::sync::Arc;

use fastsweep_evm::Machine;
use fastsweep_jit::{Answer, GAS_LIMIT, Lane, Options, Prices, Profiles, Strategy};
use fastsweep_sol::ir::{Entry, Word};
use fastsweep_sol::{Assignment, Number, Role, TableLayout, Tunables, compile_template};
use fastsweep_study::{Bytecode, MOST_TEMPLATE_GAS, Source, load_strategy};
use num_bigint::BigInt;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::support::{RESERVES, TOOLCHAIN, each_call, repository, solidity_files};

/// A store fails unless this much gas is left.
const STORE_RESERVE: u64 = 2_300;

const EVERY_KIND_OF_NUMBER: &str = r#"
pragma solidity ^0.8.24;
import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";
int64 constant TILT = -3;
library Scale { uint256 internal constant GAIN = 7 /* ; */; uint256 constant TWICE = (GAIN * 2); }
contract Strategy is AMMStrategyBase {
    uint256 public constant FLOOR = 30 * BPS;
    uint256 constant DERIVED = FLOOR / 3 + Scale.GAIN ** 3;
    uint256 constant LENGTH = 3;
    uint256 constant MASK = 12345;
    bool constant LEANS = true;
    uint256 immutable CEILING = 90 * BPS;
    uint256 immutable SPAN = CEILING - FLOOR;
    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) { return (FLOOR, DERIVED); }
    function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {
        uint256[LENGTH] memory recent;
        recent[t.timestamp % LENGTH] = t.amountY;
        int256 n = int256(t.reserveY);
        unchecked { for (uint256 i; i < 400; ++i) n = (n ^ int256(MASK)) * TILT + -11; }
        uint256 fee = DERIVED + (uint256(n) ^ recent[0]) % SPAN + (t.isBuy ? 200 : 100) + 2 ** (t.timestamp % 9);
        if (LEANS) slots[0] += Scale.TWICE;
        return (fee, fee + slots[0]);
    }
    function unreached() external pure returns (uint256) { return FLOOR + 5; }
    function getName() external pure override returns (string memory) { return "kinds"; }
}"#;

/// The highest ratio of a call's gas on the candidate's own bytecode to its price from the template, past the part
/// that they share for certain. `None` if the candidate cannot be submitted or does not open.
fn worst_ratio(candidate: &Source, profiles: &Profiles, prices: Prices) -> Option<f64> {
    let mut machine = Machine::default();
    let own = machine.deploy(&TOOLCHAIN.compile(candidate).ok()?).unwrap();
    let template = compile_template(candidate).unwrap();
    let mut artifact = TOOLCHAIN.compile_unchecked(&template.text).unwrap_or_else(|| panic!("{}", template.text));
    template.stand_ins.iter().for_each(|stand_in| stand_in.patch(&mut artifact.creation).unwrap());
    let contract = machine.deploy_template(&artifact, &template.program.parameters).unwrap();
    let strategy = Strategy::deploy(template.program, profiles, Options::default());
    let strategy = strategy.priced_by(Box::new(Bytecode { contract, prices }));
    let opening = strategy.open(RESERVES);
    let Answer::Quoted(fees) = Answer::from(&opening.call) else { return None };

    let mut slots = Default::default();
    machine.call(&own, Entry::AfterInitialize, &RESERVES.map(Word::from), &mut slots);
    let mut lane = Lane::new(&strategy, &opening.slots);
    let mut worst = 0.0_f64;
    each_call(0, 1_000, fees, |board| {
        let inputs = board.trade(0).words().map(Word::from);
        let usage = strategy.interpret(&inputs, &mut lane.slots().clone(), None).usage;
        let receipt = machine.call(&own, Entry::AfterSwap, &inputs, &mut slots);
        let (answer, price) = lane.call(board, 0);
        if let Answer::Quoted(fees) = answer {
            assert_eq!(Some([fees.bid, fees.ask].map(Word::from)), receipt.ending.fees());
        }
        assert!(
            lane.tally()
                .fatal
                .as_ref()
                .map_or(*lane.slots() == slots, |fatal| matches!(fatal.answer, Answer::OutOfGasOnEvm { .. })),
            "{answer:?}"
        );
        if let Some(price) = price {
            let real = receipt.gas_for_computing + receipt.gas_for_memory;
            worst = worst.max(real as f64 / (price - usage.transaction_and_slots()) as f64);
        }
    });
    assert!(!strategy.has_false_prices());
    Some(worst)
}

/// No call of a candidate may need more than half of the margin that a search leaves.
fn assert_within_margin(candidates: &[Source]) {
    let mut families: Vec<(Arc<str>, Prices)> = Vec::new();
    let family = |candidate| {
        let text = compile_template(candidate).unwrap().text;
        let known = families.iter().find(|(own, _)| *own == text).map(|(_, prices)| prices.clone());
        known.unwrap_or_else(|| families.push_mut((text, Prices::default())).1.clone())
    };
    let prices: Vec<_> = candidates.iter().map(family).collect();
    let profiles = Profiles::default();
    let ratios: Vec<f64> =
        candidates.par_iter().zip(prices).filter_map(|(own, prices)| worst_ratio(own, &profiles, prices)).collect();
    println!("{}: {} templates, own gas over price {ratios:.3?}", candidates[0].path(), families.len());
    let margin = (GAS_LIMIT - STORE_RESERVE) as f64 / MOST_TEMPLATE_GAS as f64 - 1.0;
    assert!(ratios.iter().all(|&ratio| ratio <= 1.0 + margin / 2.0), "{ratios:?}");
    assert!(ratios.iter().any(|&ratio| ratio > 0.2), "no call was compared");
}

fn candidate(tunables: &Tunables, values: &[(&str, &str)]) -> Source {
    let entries: Vec<_> =
        values.iter().map(|&(name, value)| (tunables.find(name).unwrap(), value.to_owned())).collect();
    tunables.apply(&tunables.resolve(&entries).unwrap())
}

fn kinds(values: [&str; 9]) -> Source {
    let names = ["TILT", "GAIN", "FLOOR", "LENGTH", "MASK", "LEANS", "CEILING", "afterSwap_2", "unreached_1"];
    let tunables = Tunables::new(&Source::new("kinds.sol", EVERY_KIND_OF_NUMBER)).unwrap();
    candidate(&tunables, &names.into_iter().zip(values).collect::<Vec<_>>())
}

#[test]
fn candidates_share_a_template_unless_a_value_must_be_known_while_compiling() {
    let text = |values| compile_template(&kinds(values)).unwrap().text;
    let usual = text(["-3", "7", "3e15", "3", "12345", "true", "9e15", "-11", "5"]);
    assert_eq!(usual, text(["0", "1", "0", "3", "2**64 - 1", "false", "1e15", "-1", "6"]));
    assert_ne!(usual, text(["-3", "7", "3e15", "4", "12345", "true", "9e15", "-11", "5"]));
    assert_ne!(usual, text(["-3", "7", "3e15", "3", "2**200", "true", "9e15", "-11", "5"]));
    assert!(compile_template(&Source::new("kinds.sol", EVERY_KIND_OF_NUMBER)).is_none());
}

#[test]
fn a_template_covers_special_and_costly_values() {
    assert_within_margin(&[
        kinds(["-3", "7", "3e15", "3", "12345", "true", "9e15", "-11", "5"]),
        kinds(["0", "1", "0", "3", "0", "false", "1e15", "-1", "0"]),
        kinds(["-(2**62)", "2", "1", "3", "2**96 - 1", "true", "2**50", "-(2**80)", "1"]),
        kinds(["-3", "7", "3e15", "3", "(2**70 - 1) * 2**150 + 2**90", "true", "9e15", "-(2**200)", "5"]),
    ]);
}

#[test]
fn candidates_that_differ_in_a_hex_string_or_in_a_sign_share_a_template() {
    let text = EVERY_KIND_OF_NUMBER
        .replace(
            "bool constant LEANS",
            &format!("bytes constant CELLS = hex\"{}\"; bool constant LEANS", "07".repeat(166)),
        )
        .replace("return (fee, fee + slots[0]);", "return (fee + uint8(CELLS[t.timestamp % CELLS.length]), fee);");
    let mut tunables = Tunables::new(&Source::new("cells.sol", &text)).unwrap();
    let layout =
        TableLayout { name: "CELLS".into(), cell: "uint8".parse().ok(), knots: vec![2], ..TableLayout::default() };
    tunables.declare_tables(&[layout]).unwrap();
    let candidates = [["0", "-11"], ["200", "11"]]
        .map(|[knot, term]| candidate(&tunables, &[("CELLS.knot[1]", knot), ("afterSwap_2", term)]));
    assert_eq!(compile_template(&candidates[0]).unwrap().text, compile_template(&candidates[1]).unwrap().text);
    assert_within_margin(&candidates);
}

/// Its own code calls a helper for the `i + 1` of a tight loop, which the template has inlined.
#[test]
fn a_template_covers_a_candidate_in_which_solc_inlines_less() {
    let tunables = Tunables::new(&crate::near_limit::strategy(64)).unwrap();
    assert_within_margin(&[candidate(&tunables, &[("LOAD", "50"), ("GAIN", "0")])]);
}

/// Varies every parameter: not at all, by up to a tenth, or now and then to zero or one. `FASTSWEEP_TEMPLATES=folder` takes that
/// folder's strategies in place of the book's `belief`.
#[test]
fn a_template_covers_candidates_of_real_strategies() {
    let belief = || vec![repository().join("strategies/belief/Strategy.sol")];
    for path in std::env::var("FASTSWEEP_TEMPLATES").map_or_else(|_| belief(), |folder| solidity_files(&folder)) {
        let tunables = Tunables::new(&load_strategy(&path).unwrap()).unwrap();
        let mut random = Pcg64::seed_from_u64(1);
        let parameter =
            |tunable| tunables.value(tunable).filter(|value| tunables.role(tunable, value) == Role::Parameter);
        let mut vary = |tunable, has_special_values: bool| {
            let written = parameter(tunable)?;
            let value = match written.integer()? {
                _ if has_special_values && random.gen_range(0..200) == 0 => BigInt::from(random.gen_range(0..2)),
                written => written * (1_000 - random.gen_range(0..100_u32)) / 1_000,
            };
            Some(Assignment { tunable, value: Number::Integer(value) })
        };
        let candidates = [false, true].map(|has_special_values| {
            tunables.apply(
                &(0..tunables.list().len()).filter_map(|tunable| vary(tunable, has_special_values)).collect::<Vec<_>>(),
            )
        });
        let written = |tunable| Some(Assignment { tunable, value: parameter(tunable)? });
        let as_written = tunables.apply(&(0..tunables.list().len()).filter_map(written).collect::<Vec<_>>());
        if !as_written.varied().is_empty() {
            assert_within_margin(&[&[as_written], &candidates[..]].concat());
        }
    }
}

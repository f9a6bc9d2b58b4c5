//! Compiled code serves nearly every call, and a run says so when it does not.

use fastsweep_jit::{BackEnd, Profiles, Strategy};
use fastsweep_sol::Span;
use fastsweep_study::{JitOptions, MarketConfig, Score, Settings, Source, json, load_strategy, with_constants};

use crate::support::{repository, runner, unchecked};

fn strategy(after_swap: &str) -> Source {
    let text = format!(
        "pragma solidity ^0.8.24;
        import {{AMMStrategyBase}} from \"./AMMStrategyBase.sol\";
        import {{TradeInfo}} from \"./IAMMStrategy.sol\";
        contract Strategy is AMMStrategyBase {{
            function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {{ return (30 * BPS, 30 * BPS); }}
            function getName() external pure override returns (string memory) {{ return \"test\"; }}
            function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {{
                {after_swap}
                return (30 * BPS + slots[0] % BPS, 30 * BPS);
            }}
        }}"
    );
    Source::new("test.sol", &text)
}

fn score(source: &Source, jit: JitOptions) -> Score {
    runner(Settings { jit, ..unchecked() }).run(source, &"0..5".parse().unwrap(), None, |_, _| Ok(())).unwrap()
}

fn assert_compiled_on_both_back_ends(source: &Source) -> Score {
    let interpreted = score(source, JitOptions { warm_up: u64::MAX, ..JitOptions::default() });
    for back_end in [BackEnd::Scalar, BackEnd::Columns] {
        let compiled = score(source, JitOptions { back_end: Some(back_end), ..JitOptions::default() });
        assert!(compiled.slow_calls.is_none(), "{back_end:?}: {:?}", compiled.slow_calls);
        assert_eq!((compiled.mean_edge, &compiled.failures), (interpreted.mean_edge, &interpreted.failures));
    }
    interpreted
}

#[test]
fn compiled_code_finishes_calls_that_fail() {
    for name in ["reverts_often", "over_cap_often"] {
        let source = load_strategy(repository().join(format!("parity/cases/{name}.sol"))).unwrap();
        let score = assert_compiled_on_both_back_ends(&source);
        assert!(score.failures.total() > score.calls / 10, "{name}");
    }
}

#[test]
fn recursion_stays_compiled() {
    assert_compiled_on_both_back_ends(&load_strategy(repository().join("parity/cases/quicksort.sol")).unwrap());
}

#[test]
fn memos_stay_compiled() {
    let source = load_strategy(repository().join("parity/cases/memos.sol")).unwrap();
    assert_compiled_on_both_back_ends(&source);
    let runner = runner(Settings { dump: true, ..unchecked() });
    let listing = runner.run(&source, &"0..0".parse().unwrap(), None, |_, _| Ok(())).unwrap().listing.unwrap();
    assert!(listing.matches("= memo").count() >= 5);
}

#[test]
fn a_result_at_the_end_of_its_natural_range_stays_compiled() {
    assert_compiled_on_both_back_ends(&strategy("slots[0] = WAD + (t.amountY << 90 >> t.timestamp % 2 * 200 >> 90);"));
}

#[test]
fn a_run_that_was_mostly_interpreted_names_the_line() {
    let source = strategy(
        "if (t.timestamp > 5000) slots[0] = (sqrt(t.amountX * t.amountY) + sqrt(t.reserveX) / t.reserveY) % 1000;",
    );
    let slow = score(&source, JitOptions { recompiles: false, ..JitOptions::default() }).slow_calls.unwrap();
    assert_eq!(slow.line, Some(8));
    assert!((0.35..0.65).contains(&slow.compiled_share), "{slow:?}");
    assert!(score(&source, JitOptions::default()).slow_calls.is_none());
}

#[test]
fn candidates_share_one_build() {
    let profiles = Profiles::default();
    let candidate = |keep: u32| {
        let source = strategy(&format!("slots[0] = slots[0] * {keep} / 1000 + t.amountY;"));
        let start = source.text().find(&format!("{keep} / 1000")).unwrap();
        let source = source.with_varied(vec![Span::in_strategy(start..start + 3)]);
        Strategy::deploy(fastsweep_sol::compile_template(&source).unwrap().program, &profiles, JitOptions::default())
    };
    assert!(candidate(900).shares_code(&candidate(950)));
}

/// The values change a type, overflow it, divide by zero, have no type in common, and move the text that follows.
#[test]
fn candidates_that_share_a_template_get_the_results_of_their_own_files() {
    let source = strategy(
        "slots[0] = uint256(int256(int8(int256(t.timestamp % 100)) * 2));
        slots[0] += t.amountY / 7;",
    );
    let factors = ["2", "1", "0", "-1", "127", "128", "-129", "2 ** 100", "2 ** 255"];
    let candidates = factors.map(|factor| ["7", "0", "3e30", "-1"].map(|divisor| (factor, divisor)));
    let candidates = candidates.as_flattened().iter();
    let candidates: Vec<_> =
        candidates.map(|&(factor, divisor)| vec![("afterSwap_2", factor), ("afterSwap_3", divisor)]).collect();
    let market = MarketConfig { steps: 300, ..MarketConfig::default() };
    let runner = runner(Settings { market, ..unchecked() });
    let seeds = "5..5".parse().unwrap();

    let shared = runner.edges(&source, &candidates, &seeds).unwrap();
    for (constants, shared) in candidates.iter().zip(&shared) {
        let own = runner.run(&with_constants(&source, constants).unwrap(), &seeds, None, |_, _| Ok(()));
        let own = own.map(|score| (vec![score.mean_edge], json(&score.failures))).map_err(|error| error.cause());
        let shared = shared.edges.clone().map(|edges| (edges, json(&shared.failures)));
        let [shared, own] = [shared, own].map(|result| result.map_err(|cause| (cause.message, cause.line)));
        assert_eq!(shared, own, "{constants:?}");
    }
    assert!(shared.iter().any(|own| own.edges.is_err()) && shared.iter().any(|own| own.failures.reverts > 0));
}

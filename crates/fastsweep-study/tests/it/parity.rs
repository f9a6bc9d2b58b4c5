//! The parity stage and gas.

use fastsweep_study::{ParityOptions, ParityReport, Seeds, Source, Verification, with_constants};
use rayon::prelude::*;

use crate::support::{checked, golden_strategy, golden_table, runner};

#[test]
fn real_gas_lies_between_the_bounds_on_every_call_of_every_golden_strategy() {
    let (runner, options) = (runner(checked()), ParityOptions { exact: true, ..ParityOptions::default() });
    golden_table("bytecode").par_iter().map(|row| &row["strategy"]).filter(|name| *name != "init_over_cap").for_each(
        |name| {
            let report =
                runner.parity(&golden_strategy(name), &Seeds::listed(&[0, 16]).unwrap(), &options, None).unwrap();
            assert_eq!((report.outside_gas_bounds, report.divergent_calls), (0, 0), "{name}");
            assert_eq!(report.passed, !name.starts_with("gas_"), "{name}");
            assert!(report.calls > 0);
        },
    );
}

/// Checks `widen_decay` against the bytecode of a twin whose base fee is higher by `excess` WAD.
fn against_bytecode_off_by(excess: u64, exact: bool) -> ParityReport {
    let source = golden_strategy("widen_decay");
    let twin = with_constants(&source, &[("BASE", format!("BASE + {excess}"))]).unwrap();
    let options = ParityOptions { exact, callbacks: Some(300), ..ParityOptions::default() };
    runner(checked()).parity_against(&source, &twin, &Seeds::first(2).unwrap(), &options, None).unwrap()
}

#[test]
fn bytecode_off_by_two_hundredths_of_a_bps_fails() {
    let report = against_bytecode_off_by(2_000_000_000_000, false);
    assert!(!report.passed);
    assert_eq!((report.max_error_bps, report.calls, report.divergent_calls), (0.02, 600, 602));
    assert!(
        report
            .buckets
            .iter()
            .all(|bucket| (bucket.negative, bucket.positive, bucket.median_bps) == (bucket.count, 0, -0.02))
    );
    assert_eq!(report.first_divergences[1].slots_after[&0], ["3000000000000000", "3002000000000000"]);
}

#[test]
fn bytecode_off_by_half_a_hundredth_passes_unless_exact() {
    let report = against_bytecode_off_by(500_000_000_000, false);
    assert!(report.passed);
    assert_eq!(report.max_error_bps, 0.005);
    assert!(!against_bytecode_off_by(500_000_000_000, true).passed);
}

#[test]
fn a_different_outcome_fails_whatever_the_tolerance() {
    let source = golden_strategy("revert_rolls_back");
    let twin = Source::new("twin.sol", &source.text().replace("% 7 != 0", "% 7 != 1"));
    let options = ParityOptions { tolerance_bps: 1_000.0, callbacks: Some(20), ..ParityOptions::default() };
    let report = runner(checked()).parity_against(&source, &twin, &Seeds::first(1).unwrap(), &options, None).unwrap();
    assert!(!report.passed);
    assert_eq!(report.first_divergences[0].own, "natively it returns (2100000000000000, 2600000000000000)");
    assert_eq!(report.first_divergences[0].evm, "reverts: every seventh step");
}

#[test]
fn the_gas_gate_and_the_unreached_branches_are_reported() {
    let options = ParityOptions { gas_limit: 25_000, callbacks: Some(50), ..ParityOptions::default() };
    let report =
        runner(checked()).parity(&golden_strategy("gas_rare"), &Seeds::first(1).unwrap(), &options, None).unwrap();
    assert_eq!((report.passed, report.gas_breaches, report.divergent_calls), (false, 50, 0));
    assert_eq!(
        report.unreached,
        [
            "line 14: `wdiv(trade.amountY, trade.reserveY) > 0.07e18` was never true",
            "line 17: `rounds > 1` was never true"
        ]
    );
}

fn screened(source: &Source, seeds: &str) -> Result<Verification, String> {
    let score = runner(checked()).run(source, &seeds.parse().unwrap(), None, |_, _| Ok(()));
    score.map(|score| score.verification).map_err(|error| error.brief())
}

#[test]
fn strategies_far_from_the_limit_are_compared_on_revm_too() {
    for (name, seeds) in [("gas_rare", "0..7"), ("ewma_filter", "0..999")] {
        assert!(
            matches!(screened(&golden_strategy(name), seeds), Ok(Verification::Verified { calls_on_revm: 400.., .. })),
            "{name}"
        );
    }
}

#[test]
fn strategies_that_fail_officially_get_no_score() {
    for (name, cause) in [
        (
            "gas_stuck",
            "on seed 0 at step 0, `afterSwap` runs out of gas: it needs 266,766 and has 250,000; it fills 11 empty slots",
        ),
        ("gas_endless", "gas_endless.sol:15:9: on seed 0 at step 1999, `afterSwap` runs out of gas"),
        ("gas_rare", "`afterSwap` runs out of gas: it needs "),
        ("init_over_cap", "init_over_cap.sol:10:9: `afterInitialize` returns a bid fee of 100000000000000001"),
    ] {
        let error = screened(&golden_strategy(name), "0..23").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

fn instead_of_eleven_fills(work: &str) -> Source {
    let fills = "for (uint256 i; i < 11; ++i) slots[i] = trade.reserveY + i;";
    Source::new("work.sol", &golden_strategy("gas_stuck").text().replace(fills, work))
}

/// Fills ten slots, which alone fits the limit, and then computes for `rounds` rounds.
fn ten_slots_and(rounds: u32) -> Source {
    instead_of_eleven_fills(&format!(
        "uint256 n = trade.reserveY; for (uint256 j; j < {rounds}; ++j) n = n * 3 / 4 + 1; for (uint256 i; i < 10; ++i) slots[i] = n + i;"
    ))
}

#[test]
fn between_the_bounds_revm_decides() {
    let Ok(Verification::Verified { calls_on_revm, peak_gas: Some(peak), .. }) = screened(&ten_slots_and(5), "0..3")
    else {
        panic!()
    };
    assert!(calls_on_revm > 1 && (245_000..250_000).contains(&peak), "{calls_on_revm} calls, peak {peak}");
    assert!(screened(&ten_slots_and(100), "0..3").unwrap_err().contains("it fills 10 empty slots at 22,100 gas each"));
}

/// Fills 20 slots over its first calls. Each later call computes `n` for `rounds` rounds, and then does `stores`.
fn computing_and(rounds: u32, stores: &str) -> Source {
    instead_of_eleven_fills(&format!(
        "if (slots[19] == 0) {{ for (uint256 i; i < 20; ++i) if (slots[i] == 0) {{ slots[i] = 1; break; }} }}
        else {{ uint256 n = trade.reserveY; for (uint256 j = {rounds}; j > 0; --j) n = n * 3 / 4 + 1; {stores} }}"
    ))
}

#[test]
fn a_strategy_that_is_always_near_the_limit_needs_few_replays() {
    let verification = screened(&computing_and(1_335, "slots[0] = n + trade.reserveX;"), "0..7");
    let Ok(Verification::Verified { calls_on_revm, peak_gas: Some(peak), .. }) = verification else { panic!() };
    assert!(calls_on_revm < 1_000 && (240_000..245_000).contains(&peak), "{calls_on_revm} calls, peak {peak}");
}

#[test]
fn a_breach_is_found_behind_stores_that_seldom_change_anything() {
    let stores = "slots[20] = n; for (uint256 i; i < 20; ++i) slots[i] = 1 + trade.timestamp / 9_000;";
    let error = screened(&computing_and(800, stores), "0..1").unwrap_err();
    assert!(error.contains("at step 9001, `afterSwap` runs out of gas: it needs 263,465"), "{error}");
}

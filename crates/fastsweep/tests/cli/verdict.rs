//! What searches may give out: references, rows, winners and held-out gains.

use serde_json::Value;

use crate::support::{Desk, golden, number, repository, strategy};

fn case(name: &str) -> Desk {
    let desk = Desk::with(&[]);
    for file in [format!("{name}.sol"), format!("{name}.toml"), "one_fee.sol".to_owned()] {
        desk.write(&file, repository(&format!("parity/cases/{file}")));
    }
    desk
}

fn causes(sweep: &Value) -> Vec<&str> {
    sweep["candidates"].as_array().unwrap().iter().filter_map(|candidate| candidate["disqualified"].as_str()).collect()
}

#[test]
fn a_reference_that_runs_out_of_gas_has_no_score() {
    let desk = case("heavy_reference");
    for command in ["sweep heavy_reference.toml", "tune heavy_reference.toml --seeds 16"] {
        let output = desk.run(command).expect(1, &["the reference has no score", "runs out of gas"]);
        assert_eq!(output.out, "");
    }
}

#[test]
fn those_that_a_disqualified_leader_had_beaten_race_again() {
    let sweep = case("late_breach").json("late_breach.toml --race");
    let winner = &sweep["candidates"][0];
    assert!(winner["params"]["FEE"] == 10 && winner["n"] == 1000, "{winner}");
    assert_eq!(causes(&sweep).iter().filter(|cause| cause.contains("runs out of gas")).count(), 2);
    assert!(number(&sweep["verification"]["calls_on_revm"]) >= 400.0);
}

#[test]
fn a_finalist_that_fails_on_the_held_out_seeds_gives_way() {
    for (name, cause) in [("held_out_breach", "runs out of gas"), ("held_out_revert", "reverts")] {
        let tuning = case(name).json(&format!("tune {name}.toml --budget 1500"));
        assert!(number(&tuning["params"]["FEE"]) <= 50.0, "{}", tuning["params"]);
        assert_eq!(tuning["held_out"]["a"]["failures"]["groups"], serde_json::json!([]));
        let causes = causes(&tuning["finalists_on_search_seeds"]);
        assert!(!causes.is_empty() && causes.iter().all(|own| own.contains(cause)), "{causes:?}");
    }
}

#[test]
fn a_candidate_that_runs_out_of_gas_is_disqualified_even_in_last_place() {
    let desk = Desk::with(&[]);
    let body = "uint256 x; for (uint256 i; FEE < 20 && i < 3000; ++i) x ^= trade.amountY / (i + 1);
        return (FEE * BPS + x % 2, FEE * BPS);";
    desk.write("s.sol", strategy("uint256 constant FEE = 60;", body));
    desk.write("grid.toml", "strategy = \"s.sol\"\nseeds = 2\n[params]\nFEE = [1, 60]");
    let sweep = desk.json("grid.toml --steps 100");
    assert!(sweep["candidates"][1]["mean_edge"].is_null() && causes(&sweep)[0].contains("runs out of gas"));

    let unchecked = desk.json("grid.toml --steps 100 --no-parity");
    assert_eq!(unchecked["candidates"][1]["near_gas_limit"], true);
    let without_solc = desk.run_without_solc("grid.toml --steps 100 --json").expect(0, &[]).json();
    assert!(causes(&without_solc)[0].contains("only an EVM can tell"));
}

#[test]
fn both_engines_use_the_given_base_files() {
    let desk = Desk::with(&[]);
    for name in ["AMMStrategyBase.sol", "IAMMStrategy.sol"] {
        let text = repository(&format!("crates/fastsweep-sol/contracts/{name}"));
        desk.write(&format!("mine/{name}"), text.replace("BPS = 1e14", "BPS = 2e14"));
    }
    desk.write("s.sol", strategy("uint256 constant FEE = 20 * BPS;", "return (FEE + trade.timestamp, FEE);"));
    let edge = |flags: &str| number(&desk.json(&format!("run s.sol --seeds 2 --steps 300 {flags}"))["mean_edge"]);
    assert_eq!(edge("--contracts mine"), edge("--contracts mine --engine evm"));
    assert_eq!(edge("--contracts mine"), edge("--set FEE=40*BPS --no-parity"));
    assert_eq!(edge("--contracts mine --set FEE=5*BPS"), edge("--set FEE=10*BPS --no-parity"));
}

#[test]
fn fail_fast_names_the_first_failed_call() {
    let desk = Desk::with(&["fixed_50"]);
    let body = "require(trade.timestamp != 30, \"thirty\");\nreturn (trade.timestamp > 50 ? 1e18 : 0, 0);";
    desk.write("s.sol", strategy("", body));
    let first = &desk.json("run s.sol --seeds 3..99 --steps 100 --no-parity")["failures"]["groups"][0]["first"];
    let place = format!("on seed {} at step {}", first["seed"], first["step"]);
    for command in ["run s.sol", "pair fixed_50.sol s.sol", "explain s.sol", "trace s.sol"] {
        let output = desk.run(&format!("{command} --seeds 3..99 --steps 100 --no-parity --fail-fast"));
        assert_eq!(output.expect(1, &[&place, &format!("s.sol:{}", first["line"])]).out, "");
    }
    desk.write("s.sol", golden("over_cap_commits"));
    desk.run("run s.sol --seeds 2 --engine evm --fail-fast").expect(1, &["on seed 0", "above the cap"]);
}

//! `sweep`.

use crate::support::{Desk, golden, number, repository, rows, strategy, untimed};

fn desk_with_grid(params: &str) -> Desk {
    let desk = Desk::with(&["widen_decay", "fixed_50"]);
    desk.write("grid.toml", format!("strategy = \"widen_decay.sol\"\nseeds = \"0..39\"\n[params]\n{params}"));
    desk
}

#[test]
fn the_winner_scores_what_was_reported() {
    let desk = desk_with_grid(
        "BASE = { from = \"20 * BPS\", to = \"100 * BPS\", step = \"20 * BPS\" }\nWIDEN = [0, 2e15]\nDECAY = \"WIDEN / 4\"",
    );
    desk.write("widen_decay.sol", format!("\u{feff}{}", golden("widen_decay")));
    let sweep = desk.json("grid.toml --out out --workers 1");
    let (candidates, best) = (sweep["candidates"].as_array().unwrap(), &sweep["candidates"][0]);
    assert_eq!((candidates.len(), rows(&desk.read("out/ranking.csv")).len()), (10, 10));
    assert!(candidates.is_sorted_by(|a, b| number(&a["mean_diff"]) >= number(&b["mean_diff"])));
    assert_eq!(sweep["verification"]["status"], "verified");

    let paired = desk.json("pair out/Strategy.sol widen_decay.sol --seeds 40");
    assert_eq!(
        [&paired["mean_a"], &paired["mean_diff"], &paired["se"]],
        [&best["mean_edge"], &best["mean_diff"], &best["se"]]
    );
    assert!(desk.read("out/Strategy.sol").starts_with("// SPDX"));
    assert_eq!(untimed(desk.json("grid.toml --out other --workers 2")), untimed(sweep));
}

#[test]
fn a_union_plays_each_candidate_once() {
    let desk = Desk::with(&[]);
    for file in ["static-grid/grid.toml", "static-grid/Strategy.sol", "starter/Strategy.sol"] {
        desk.write(file, repository(&format!("strategies/{file}")));
    }
    assert_eq!(desk.json("static-grid/grid.toml --seeds 8")["candidates"].as_array().unwrap().len(), 19 + 16 - 4);
}

#[test]
fn numbers_inside_functions_can_be_swept_and_tied() {
    let desk = desk_with_grid("afterSwap_1 = [40, 80]\nafterSwap_2 = \"afterSwap_1 + 1\"");
    desk.write("widen_decay.sol", strategy("", "return (bpsToWad(30), 12 * BPS);"));
    desk.run("grid.toml --out out").expect(0, &["afterSwap_1"]);
    assert!(desk.read("out/Strategy.sol").contains("return (bpsToWad(80), 81 * BPS);"));
}

#[test]
fn a_race_drops_losers_and_keeps_the_winner() {
    let desk = desk_with_grid("BASE = { from = 0, to = \"300 * BPS\", step = \"10 * BPS\" }");
    let [full, raced] =
        ["", "--race"].map(|flag| desk.json(&format!("grid.toml --seeds 256 --steps 2000 --no-parity {flag}")));
    assert_eq!(raced["candidates"][0]["params"], full["candidates"][0]["params"]);
    assert!(number(&raced["candidates"][30]["n"]) < 64.0 && number(&raced["simulations"]) < 31.0 * 256.0 / 2.0);
}

#[test]
fn a_best_value_at_an_end_is_pointed_out() {
    desk_with_grid("BASE = [1e15, 2e15, 3e15]").run("grid.toml --no-parity").expect(0, &["At an end     BASE"]);
}

#[test]
fn a_candidate_that_runs_out_of_gas_cannot_win() {
    let desk = desk_with_grid("ROUNDS = [10, 4000]\nFILLS = [0, 12]");
    let body = "for (uint256 i; i < FILLS; ++i) slots[i] = 1;
        uint256 x; for (uint256 i; i < ROUNDS; ++i) x ^= trade.amountY / (i + 1);
        return (ROUNDS > 10 ? 7e15 : x % 2, 7e15);";
    desk.write("widen_decay.sol", strategy("uint256 constant ROUNDS = 1; uint256 constant FILLS = 0;", body));
    let sweep = desk.json("grid.toml --steps 200");
    let causes: Vec<_> =
        sweep["candidates"].as_array().unwrap().iter().map(|candidate| candidate["disqualified"].as_str()).collect();
    assert_eq!(sweep["candidates"][0]["params"], serde_json::json!({ "ROUNDS": 10, "FILLS": 0 }));
    assert!(
        causes[0].is_none() && causes[1..].iter().all(|cause| cause.is_some_and(|cause| cause.contains("out of gas"))),
        "{causes:?}"
    );
}

#[test]
fn without_solc_the_results_are_saved_as_unverified() {
    let desk = desk_with_grid("BASE = [1e15, 2e15]");
    desk.run_without_solc("grid.toml --out out").expect(0, &["UNVERIFIED", "Node.js"]);
    assert!(desk.read("out/sweep.json").contains("unverified") && desk.path("out/Strategy.sol").exists());
}

#[test]
fn a_bad_study_is_refused_at_its_line() {
    let cases = [
        ("BAZE = [1]", "did you mean `BASE`"),
        ("BASE = { from = 1, too = 5, step = 1 }", "did you mean `to`"),
        ("BASE = [0.5]", "whole"),
        ("BASE = [-1]", "uint256"),
        ("BASE = [\"2**256\"]", "uint256"),
        ("BASE = { from = 1, to = 5, step = 0 }", "step is zero"),
        ("BASE = { from = 5, to = 1, step = 1 }", "reversed"),
        ("BASE = { from = 1, to = 5 }", "fastsweep tune"),
        ("BASE = { from = 0, to = \"WAD\", step = 1 }", "200,000"),
        ("BASE =\u{a0}[1]", "U+00A0"),
        ("BASE = [“BPS”]", "U+201C"),
        ("BASE = []", "no values"),
        ("BASE = 20 * BPS", "in quotes"),
        ("BASE = \"WIDEN\"\nWIDEN = \"BASE\"", "through itself"),
        ("seeds = \"0..9\"", "above the `[params]` line"),
    ];
    for (params, cause) in cases {
        desk_with_grid(params).run("grid.toml").expect(2, &["grid.toml:4", cause]);
    }
    desk_with_grid("BASE = [1]").run("grid.toml --seeds 99999..100000").expect(2, &["past the tuning seeds"]);
    desk_with_grid("BASE = [1]").run("grid.toml --cluster 127.0.0.1:1").expect(2, &["Python package"]);
}

#[test]
fn no_file_of_the_user_s_is_replaced() {
    let desk = Desk::with(&[]);
    desk.write("Strategy.sol", golden("widen_decay"));
    desk.write("grid.toml", "strategy = \"Strategy.sol\"\nseeds = 2\n[params]\nBASE = [1e15]");
    desk.write("mine/Strategy.sol", "mine");
    desk.run("grid.toml --out .").expect(2, &["would replace the input"]);
    desk.run("grid.toml --out mine").expect(2, &["will not be replaced"]);
    assert_eq!((desk.read("Strategy.sol"), desk.read("mine/Strategy.sol")), (golden("widen_decay"), "mine".into()));
}

#[test]
fn the_ranking_has_the_authors_units_and_the_paired_difference_from_the_best() {
    let desk = Desk::with(&["widen_decay"]);
    let flags = "--seeds 8 --steps 200 --no-parity";
    desk.write("units.toml", "strategy = \"widen_decay.sol\"\n[params]\nBASE = [\"45 * BPS\", \"2.5 * BPS\"]");
    desk.run(&format!("units.toml {flags}")).expect(0, &["45 * BPS", "2.5 * BPS", "vs best"]);
    let second = &desk.json(&format!("units.toml {flags}"))["candidates"][1];
    for (file, fee) in [("high.sol", "45 * BPS"), ("low.sol", "25e13")] {
        let text = desk.read("widen_decay.sol");
        let line = text.lines().find(|line| line.contains("constant BASE ")).unwrap();
        desk.write(file, text.replace(line, &format!("uint256 constant BASE = {fee};")));
    }
    let pair = desk.json(&format!("pair low.sol high.sol {flags}"));
    assert!(second["se_from_best"].is_f64());
    assert_eq!([&second["diff_from_best"], &second["se_from_best"]], [&pair["mean_diff"], &pair["se"]]);
}

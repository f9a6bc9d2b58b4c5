//! `init` and `tune`.

use serde_json::Value;

use crate::support::{Desk, golden, number, strategy, untimed};

fn desk_with_ranges(text: String, params: &str) -> Desk {
    let desk = Desk::with(&[]);
    desk.write("s.sol", text);
    desk.write("tune.toml", format!("strategy = \"s.sol\"\nseeds = \"5000..6999\"\n[params]\n{params}"));
    desk
}

#[track_caller]
fn assert_gains(tuning: &Value) {
    let [gain, se] = ["mean_diff", "se"].map(|key| tuning["held_out"][key].as_f64().unwrap());
    assert!(gain > 2.0 * se, "{}", tuning["held_out"]);
}

#[test]
fn init_writes_a_study_that_runs_as_it_is() {
    let desk = Desk::with(&[]);
    let declarations = "uint256 constant FEE_SLOT = 3; uint256 constant ONE = 1e18; uint256 constant UNUSED = 77;
        uint256 constant KEEP = 0.9e18; uint256 constant LOSE = ONE - KEEP; bool constant WIDENS = true;
        function get(uint256 index) internal view returns (uint256) { return readSlot(index); }";
    let body = "uint256 size = trade.amountY * 1e18 / trade.reserveY;
        slots[FEE_SLOT] = (get(3) * KEEP + size * LOSE) / ONE * 95 / 100;
        return (bpsToWad(30) + (WIDENS ? slots[FEE_SLOT] : 0), size > WAD / 20 ? 9e15 : 12 * BPS);";
    desk.write("src/s.sol", strategy(declarations, body));
    let draft = desk.json("init src/s.sol --out studies");
    let with_status = |status: &str| -> Vec<_> {
        let numbers = draft["numbers"].as_array().unwrap().iter().filter(|number| number["status"] == status);
        numbers.map(|number| number["written"].as_str().unwrap()).collect()
    };
    assert_eq!(with_status("varied"), ["0.9e18", "true", "95", "30", "20", "9e15", "12", "3e15", "3e15"]);
    assert_eq!(with_status("never_changes_the_result"), ["77"]);
    assert!(desk.read("studies/tune.toml").contains("seeds = \"2000..99999\""));
    assert_gains(&desk.json("tune studies/tune.toml --budget 3000 --steps 1000"));

    desk.write("studies/tune.toml", "# mine");
    desk.run("init src/s.sol --out studies").expect(2, &["will not be replaced"]);
    assert_eq!(desk.read("studies/tune.toml"), "# mine");
}

#[test]
fn each_method_gains_within_its_budget_and_ranges() {
    let params = "BASE = { from = 1e14, to = 2e16, scale = \"log\" }\nLARGE = [1e15, 5e15, 2e16]
        WIDEN = { from = 0, to = 1e16, step = 1e15 }\nDECAY = \"WIDEN / 2\"";
    let desk = desk_with_ranges(golden("widen_decay"), params);
    for method in ["cma", "diagonal", "refine"] {
        let tuning = desk
            .json(&format!("tune tune.toml --budget 5000 --steps 1000 --method {method} --out {method} --no-parity"));
        assert_gains(&tuning);
        assert!(number(&tuning["simulations"]) <= 5000.0 && tuning["held_out"]["a"]["seeds"] == "6500..6999");
        let [base, large, widen, decay] =
            ["BASE", "LARGE", "WIDEN", "DECAY"].map(|name| tuning["params"][name].as_u64().unwrap() as f64);
        assert!(
            (1e14..=2e16).contains(&base)
                && [1e15, 5e15, 2e16].contains(&large)
                && widen % 1e15 == 0.0
                && decay == widen / 2.0
        );
        let paired =
            desk.json(&format!("pair {method}/Strategy.sol s.sol --seeds 6500..6999 --steps 1000 --no-parity"));
        assert_eq!(paired["mean_diff"], tuning["held_out"]["mean_diff"]);
    }
}

#[test]
fn the_tuner_s_seed_alone_decides_the_search() {
    let desk =
        desk_with_ranges(golden("widen_decay"), "BASE = { from = 0, to = 1e16 }\nWIDEN = { from = 0, to = 1e16 }");
    let tune = |flags: &str| {
        untimed(desk.json(&format!("tune tune.toml --budget 1500 --steps 300 --no-parity --method cma {flags}")))
    };
    let first = tune("--tuner-seed 4 --workers 1 --out a");
    assert_eq!(first, tune("--tuner-seed 4 --workers 2 --out b"));
    assert_ne!(first["params"], tune("--tuner-seed 5")["params"]);
}

#[test]
fn a_search_with_nothing_to_gain_converges() {
    let desk =
        desk_with_ranges(strategy("uint256 constant A = 5;", "return (3e15, 3e15);"), "A = { from = 0, to = 1e18 }");
    let tuning = desk.json("tune tune.toml --steps 100 --no-parity --method cma");
    assert!(tuning["stopped"] == "converged" && number(&tuning["simulations"]) < 5000.0);
}

#[test]
fn candidates_that_fail_or_breach_gas_cannot_win() {
    let breaching = "uint256 x; for (uint256 i; FEE > 4e15 && i < 3000; ++i) x ^= trade.amountY / (i + 1); return (FEE + x % 2, FEE);";
    let failing = "require(FEE <= 4e15 || trade.timestamp % 50 != 7); return (FEE, FEE);";
    for (body, allows, is_capped) in [(breaching, true, true), (failing, false, true), (failing, true, false)] {
        let desk = desk_with_ranges(
            strategy("uint256 constant FEE = 1e15;", body),
            "FEE = { from = 1e15, to = 7e15, step = 2e15 }",
        );
        desk.write("tune.toml", format!("allow_failures = {allows}\n{}", desk.read("tune.toml")));
        let fee = desk.json("tune tune.toml --budget 1000 --steps 300")["params"]["FEE"].as_f64().unwrap();
        assert_eq!(fee == 3e15, is_capped, "{body}: {fee}");
    }
}

#[test]
fn a_study_that_cannot_be_tuned_says_why() {
    desk_with_ranges(golden("widen_decay"), "BASE = 5")
        .run("tune tune.toml")
        .expect(2, &["tune.toml:4", "no constant"]);
    let desk =
        desk_with_ranges(strategy("uint256 constant A = 5;", "require(trade.isBuy); return (A, A);"), "A = [1, 5]");
    desk.run("tune tune.toml").expect(1, &["allow_failures", "line 7"]);
    desk.run("tune tune.toml --budget 10").expect(2, &["budget"]);
}

const RANGES: &str = "BASE = { from = 0, to = 1e16 }\nWIDEN = { from = 0, to = 1e16 }";

fn stored(desk: &Desk, tuning: &Value) -> Value {
    serde_json::from_str(&desk.read(tuning["files"]["result"].as_str().unwrap())).unwrap()
}

#[test]
fn a_larger_budget_goes_on_from_where_the_search_stopped() {
    let desk = desk_with_ranges(golden("widen_decay"), RANGES);
    for method in ["cma", "refine"] {
        let tune =
            |flags: &str| desk.json(&format!("tune tune.toml --steps 100 --no-parity --method {method} {flags}"));
        let short = tune("--budget 2000");
        let first_generations = stored(&desk, &short)["history"].as_array().unwrap().clone();
        let long = tune("--budget 3000");
        assert_eq!(short["files"], long["files"]);
        // The last generation of a search may be cut short.
        let shared = first_generations.len() - 1;
        assert!(
            shared > 0 && stored(&desk, &long)["history"].as_array().unwrap().starts_with(&first_generations[..shared])
        );
        assert_eq!(untimed(long), untimed(tune(&format!("--budget 3000 --out fresh-{method}"))));
    }
}

#[test]
fn a_search_of_an_edited_file_starts_from_the_last_one_s_scales() {
    let desk = desk_with_ranges(golden("widen_decay"), RANGES);
    let flags = "--budget 1000 --steps 100 --no-parity --method cma";
    let scales = stored(&desk, &desk.json(&format!("tune tune.toml {flags} --out first")))["scales"].clone();
    desk.write("edited.sol", desk.read("first/Strategy.sol") + "// edited");
    let second = desk.json(&format!("tune edited.sol --vary BASE=0..9e16 --seeds 100 {flags} --scales-from first"));
    let spread = number(&stored(&desk, &second)["history"][0]["spread"]);
    assert!((spread * 9e16 / number(&scales["BASE"]) - 1.0).abs() < 1e-6);

    desk.write("old/tune.json", "{ \"format_version\": 1 }");
    desk.run("tune tune.toml --scales-from old").expect(2, &["it has none"]);
}

#[test]
fn the_gain_is_against_the_file_as_written_and_says_whether_more_is_to_be_had() {
    let declarations = "uint256 constant BID = 1e14; uint256 constant ASK = 1e14;";
    let params = "BID = { from = 0, to = 1e16 }\nASK = { from = 0, to = 1e16 }";
    let desk = desk_with_ranges(strategy(declarations, "return (BID, ASK);"), params);
    desk.write("other.sol", strategy("", "return (9e16, 9e16);"));
    desk.write("tune.toml", format!("reference = \"other.sol\"\n{}", desk.read("tune.toml")));
    let flags = "--steps 300 --no-parity";
    let command = format!("tune tune.toml --budget 600 --method cma {flags} --out out");
    let tuning = desk.json(&command);
    let over_written = desk.json(&format!("pair out/Strategy.sol s.sol --seeds 6500..6999 {flags}"));
    assert_eq!(tuning["gain_over_written"]["interval"], over_written["interval"]);
    assert_ne!(tuning["held_out"]["mean_diff"], over_written["mean_diff"]);
    let headline = format!("Gain          {:+.3}", number(&over_written["mean_diff"]));
    desk.run(&command).expect(0, &[&headline, "against it", "the second half of the search added", "Gain left"]);

    // With steps too short to get anywhere, both constants keep their gain.
    desk.write("tiny/tune.json", "{ \"scales\": { \"BID\": 1e3, \"ASK\": 1e3 } }");
    let stuck = desk.json(&format!("tune tune.toml --budget 500 --method cma --scales-from tiny {flags}"));
    assert!(stuck["gains_left"].as_array().unwrap().len() == 2 && stuck["convergence"]["trend"] != "converged");
    let slices = stored(&desk, &stuck)["surroundings_on_search_seeds"].as_array().unwrap().clone();
    assert!(slices.iter().all(|point| point["interval"].is_null() == (number(&point["n"]) < 64.0)));
}

/// The fee that earns most needs too much gas, and so does the one as written.
#[test]
fn the_search_steers_to_a_limit_on_gas() {
    let body = "uint256 x; for (uint256 i; i < ROUNDS; ++i) x ^= trade.amountY / (i + 1);
        return (ROUNDS * 1e13 + x % 2, ROUNDS * 1e13);";
    let params = "ROUNDS = { from = 1, to = 500 }\n[limits]\ngas = 45_000";
    let desk = desk_with_ranges(strategy("uint256 constant ROUNDS = 480;", body), params);
    let tuning = desk.json("tune tune.toml --budget 1000 --steps 50 --method cma --seeds 200");
    let peak = number(&tuning["held_out"]["a"]["verification"]["peak_gas"]);
    assert!((42_000.0..=45_000.0).contains(&peak), "{peak}");
    desk.run("tune tune.toml --no-parity").expect(2, &["--no-parity"]);
}

#[test]
fn the_search_steers_to_a_limit_on_code() {
    let declarations = "bool constant RICH = false; uint256 constant FEE = 1e14;";
    let body = "if (RICH) return (sqrt(trade.amountY) % 7 + wdiv(trade.amountX, trade.reserveX) % 7 + 4e15, FEE);
        return (1e14, FEE);";
    let desk = desk_with_ranges(strategy(declarations, body), "RICH = [false, true]\nFEE = { from = 2, to = 1e16 }");
    let tune = || desk.json("tune tune.toml --budget 800 --steps 200 --method cma --seeds 200");
    let free = tune();
    let bytes = number(&free["held_out"]["a"]["verification"]["code_bytes"]);
    desk.write("tune.toml", format!("{}\n[limits]\ncode_bytes = {}", desk.read("tune.toml"), bytes - 50.0));
    let limited = tune();
    assert!(free["params"]["RICH"] == true && limited["params"]["RICH"] == false);
    assert!(number(&limited["params"]["FEE"]) > 1e15, "{}", limited["params"]);
}

/// Below 60 bps a higher fee earns a little more. But above 20, a rare first order ruins the whole simulation.
#[test]
fn a_rare_large_loss_outweighs_a_small_common_gain() {
    let body = "if (slots[0] == 0) slots[0] = FEE > 2e15 && trade.amountY / 1e12 % 12 == 0 ? 2 : 1;
        uint256 fee = slots[0] == 2 ? 0 : 2e15 + FEE / 40;
        return (fee, fee);";
    let desk = desk_with_ranges(strategy("uint256 constant FEE = 1e15;", body), "FEE = { from = 0, to = 1e16 }");
    let tuning = desk.json("tune tune.toml --budget 4000 --steps 300 --method cma --no-parity");
    let history = stored(&desk, &tuning)["history"].as_array().unwrap().clone();
    assert!(history.iter().any(|generation| generation["revisited_seeds"] != 0));
    assert!(number(&tuning["params"]["FEE"]) <= 2e15 && number(&tuning["gain_over_written"]["mean_diff"]) >= 0.0);
}

//! What programs read: errors, written files, markets and paired differences.

use serde_json::{Value, json};

use crate::support::{Desk, golden, number, rows, strategy, untimed};

const QUICK: &str = "--seeds 20 --no-parity";

fn desk_with_study(more: &str) -> Desk {
    let desk = Desk::with(&["widen_decay", "fixed_50"]);
    desk.write("grid.toml", format!("strategy = \"widen_decay.sol\"\n[params]\nBASE = [2e15, 4e15, 6e15]\n{more}"));
    desk
}

#[test]
fn a_failure_is_a_document_too() {
    let desk = desk_with_study("BAZE = 1");
    desk.write("s.sol", strategy("", "return (nothing, 2);"));
    let cases = [
        ("run s.sol", 1, "refused", json!(["s.sol", 7]), "nothing"),
        ("run missing.sol", 2, "usage", json!(["missing.sol", null]), "cannot read"),
        ("grid.toml", 2, "usage", json!(["grid.toml", 4]), "BAZE"),
        ("run fixed_50.sol --set NO=1", 2, "usage", json!([null, null]), "NO=1"),
        ("run fixed_50.sol --sedes 3", 2, "usage", json!([null, null]), "--sedes"),
    ];
    for (command, status, kind, place, text) in cases {
        let document = desk.run(&format!("{command} --json")).expect(status, &["error: "]).json();
        let error = &document["error"];
        assert!(document["format_version"] == 1 && error["kind"] == kind, "{document}");
        assert_eq!(json!([error["file"], error["line"]]), place, "{document}");
        assert!(error["message"].as_str().unwrap().contains(text), "{document}");
    }
}

#[test]
fn a_document_names_the_files_that_were_written() {
    let desk = desk_with_study("");
    let cases = [
        ("run fixed_50.sol", vec![]),
        ("pair fixed_50.sol widen_decay.sol --out pair --csv rows.csv", vec!["result", "csv"]),
        ("grid.toml --csv rows.csv", vec!["result", "winner", "ranking", "report", "csv"]),
        ("explain fixed_50.sol --trace calls.csv", vec!["result", "report", "trace"]),
        ("rank fixed_50.sol", vec!["result", "ranking", "report"]),
    ];
    for (command, roles) in cases {
        let document = desk.json(&format!("{command} {QUICK} --steps 100"));
        let files = document["files"].as_object().unwrap();
        assert_eq!(files.keys().collect::<Vec<_>>(), roles, "{command}");
        assert!(files.values().all(|path| desk.path(path.as_str().unwrap()).is_file()), "{files:?}");
    }
}

#[test]
fn what_is_bulky_stays_in_the_folder() {
    let desk = desk_with_study("");
    let stored = |document: &Value| -> Value {
        serde_json::from_str(&desk.read(document["files"]["result"].as_str().unwrap())).unwrap()
    };
    let sweep = desk.json(&format!("grid.toml {QUICK} --steps 100 --top 1"));
    assert!(sweep["candidate_count"] == 3 && sweep["candidates"].as_array().unwrap().len() == 1);
    assert_eq!(stored(&sweep)["candidates"].as_array().unwrap().len(), 3);

    let tuning = desk.json(&format!("tune grid.toml {QUICK} --steps 100 --budget 500"));
    assert!(tuning.get("history").is_none() && !stored(&tuning)["history"].as_array().unwrap().is_empty());
}

#[test]
fn every_result_says_when_its_market_is_not_the_official_one() {
    let desk = desk_with_study("");
    assert_eq!(desk.json("run fixed_50.sol --seeds 1 --no-parity")["market"]["official"], true);
    let commands = [
        "run fixed_50.sol --no-parity",
        "pair fixed_50.sol widen_decay.sol --no-parity",
        "sweep grid.toml --no-parity",
        "tune grid.toml --budget 500 --no-parity",
        "explain fixed_50.sol --no-parity",
        "rank fixed_50.sol --no-parity",
        "trace fixed_50.sol --csv calls.csv --no-parity",
        "parity fixed_50.sol",
    ];
    for command in commands {
        let command = format!("{command} --seeds 16 --steps 50 --volatility 0.002");
        desk.run(&command).expect(0, &["not the official market: steps 50, volatility 0.002"]);
        let document = desk.json(&command);
        let market = document.get("market").unwrap_or(&document["strategies"][0]["market"]);
        assert!(market["official"] == false && market["steps"] == 50 && market["volatility"] == 0.002, "{command}");
    }
}

#[test]
fn a_study_has_its_own_market_unless_a_flag_overrides_it() {
    let plain = desk_with_study("");
    let desk = desk_with_study("[market]\nsteps = 200\nretail_rate = 2");
    let sweep = |desk: &Desk, flags: &str| {
        (untimed(desk.json(&format!("grid.toml {QUICK} --csv rows.csv {flags}"))), desk.read("rows.csv"))
    };
    assert_eq!(sweep(&desk, ""), sweep(&plain, "--steps 200 --retail-rate 2"));
    assert_eq!(sweep(&desk, "--steps 10000"), sweep(&plain, "--retail-rate 2"));

    for (line, cause) in
        [("volatilty = 1", "did you mean `volatility`"), ("steps = 0", "from 1"), ("steps = 1.5", "whole")]
    {
        desk_with_study(&format!("[market]\n{line}")).run("grid.toml").expect(2, &["grid.toml:5", cause]);
    }
}

#[test]
fn lists_of_settings_give_a_row_per_market() {
    let desk = desk_with_study("");
    for command in ["run widen_decay.sol", "pair widen_decay.sol fixed_50.sol"] {
        let listed = format!("{command} {QUICK} --steps 100,200 --volatility 0.001,0.002");
        let several = desk.json(&format!("{listed} --csv rows.csv"));
        let mut alone = untimed(desk.json(&format!("{command} {QUICK} --steps 200 --volatility 0.001")));
        alone.as_object_mut().unwrap().remove("format_version");
        assert_eq!(untimed(several["markets"][2].clone()), alone);
        assert_eq!(rows(&desk.read("rows.csv"))[79]["market"], "steps 200, volatility 0.002");
        assert!(!desk.run(&listed).expect(0, &["steps 100, volatility 0.002"]).out.contains("Edge:"));
    }
    desk.run("grid.toml --steps 100,200").expect(2, &["only `run` and `pair`"]);
    desk.run("run fixed_50.sol --seeds 1 --no-parity --volatility 0.001,0.5")
        .expect(1, &["volatility 0.5", "overflow"]);
}

#[test]
fn a_pair_says_where_two_versions_part() {
    let desk = Desk::with(&["fixed_50", "fixed_30"]);
    desk.write("twin.sol", golden("fixed_50").replace("\"fixed_50\"", "\"twin\""));
    desk.run(&format!("pair twin.sol fixed_50.sol {QUICK} --steps 100")).expect(0, &["identical on every seed"]);

    let command = "pair fixed_50.sol fixed_30.sol --seeds 7,99692,2000..2008 --steps 100 --no-parity --csv rows.csv";
    desk.run(command).expect(0, &["7,99692,2000..2008", "Worst for A", "Worst for B", "Median"]);
    let paired = desk.json(command);
    let rows = rows(&desk.read("rows.csv"));
    let mut diffs: Vec<f64> = rows.iter().map(|row| row["diff"].parse().unwrap()).collect();
    diffs.sort_by(f64::total_cmp);
    assert!(rows[1]["seed"] == "99692" && paired["median_diff"] == diffs[5] && paired["best"][0]["diff"] == diffs[10]);
    assert_eq!(paired["losses"], diffs.iter().filter(|&&diff| diff < 0.0).count());
}

#[test]
fn explain_names_the_steps_at_which_the_gap_opens() {
    let desk = Desk::with(&[]);
    desk.write("old.sol", strategy("", "return (8e15, 8e15);"));
    desk.write("new.sol", strategy("", "return trade.timestamp / 50 == 12 ? (0, 0) : (uint256(8e15), uint256(8e15));"));
    let command = "explain new.sol --against old.sol --seeds 8 --steps 1000 --no-parity";
    desk.run(command).expect(0, &["the fees first differ at step 6"]);
    let explanation = desk.json(command);
    let gap = &explanation["gap"];
    assert_eq!(gap["diff"], explanation["paired"]["worst"][0]["diff"]);
    assert!((600.0..660.0).contains(&number(&gap["stretches"][0]["largest_step"])), "{gap}");
    assert!(number(&gap["stretches"][0]["diff"]) < 0.5 * number(&gap["diff"]), "{gap}");
}

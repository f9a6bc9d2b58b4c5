//! `run`, `pair`, `validate` and `parity`.

use crate::support::{Desk, golden, repository, rows, strategy, untimed};

#[test]
fn run_ends_on_the_official_line() {
    let output =
        Desk::with(&["fixed_50"]).run("run fixed_50.sol").expect(0, &["retail", "arbitrage", "solc accepts it"]);
    assert_eq!(output.out.lines().last(), Some("fixed_50 Edge: 369.45"));
}

#[test]
fn the_market_flags_give_the_official_edges() {
    let desk = Desk::with(&["fixed_50", "low_bits"]);
    for row in rows(&repository("parity/golden/overrides.csv")) {
        let (name, seed, flags) = (&row["strategy"], &row["seed"], &row["flags"]);
        desk.write("s.sol", golden(name));
        let score = desk.json(&format!("run s.sol --seeds {seed}..{seed} --no-parity {flags}"));
        assert_eq!(score["mean_edge"], row["edge"].parse::<f64>().unwrap(), "{row:?}");
    }
}

#[test]
fn the_number_of_workers_changes_nothing() {
    let desk = Desk::with(&["ewma_filter", "revert_rolls_back"]);
    let [one, two] = [1, 2].map(|workers| {
        let command = format!(
            "pair revert_rolls_back.sol ewma_filter.sol --seeds 70 --workers {workers} --csv rows.csv --no-parity"
        );
        (untimed(desk.json(&command)), desk.read("rows.csv"))
    });
    assert_eq!(one, two);
    assert_eq!((rows(&one.1).len(), one.0["worst"].as_array().unwrap().len()), (70, 5));
}

#[test]
fn the_csv_has_the_golden_columns() {
    let desk = Desk::with(&["over_cap_commits"]);
    desk.run("run over_cap_commits.sol --seeds 1 --engine evm --csv rows.csv")
        .expect(0, &["above the cap", "max_ok_gas"]);
    let official = rows(&repository("parity/golden/runs.csv"))
        .into_iter()
        .find(|row| row["strategy"] == "over_cap_commits")
        .unwrap();
    let own = rows(&desk.read("rows.csv")).remove(0);
    official.iter().for_each(|(column, value)| {
        assert!(
            own[column] == *value || own[column].parse::<f64>().unwrap() == value.parse::<f64>().unwrap(),
            "{column}"
        )
    });
}

#[test]
fn one_seed_has_no_standard_error() {
    let document = Desk::with(&["fixed_50", "fixed_30"]).json("pair fixed_50.sol fixed_30.sol --seed-start 7 --n 1");
    assert!(document["se"].is_null() && document["worst"][0]["seed"] == 7);
}

#[test]
fn the_way_a_file_is_saved_changes_no_score() {
    let (desk, text) = (Desk::with(&[]), golden("widen_decay"));
    let score = |text: String| {
        desk.write("s.sol", text);
        desk.run("run s.sol --seeds 3 --json").expect(0, &[])
    };
    let clean = score(text.clone()).json()["mean_edge"].clone();
    assert_eq!(
        score(text.replace('\n', " // größe ≥ 🙂\r\n").replacen(" // größe ≥ 🙂", "", 1)).json()["mean_edge"],
        clean
    );
    assert_eq!(score(format!("\u{feff}{text}")).expect(0, &["byte-order mark"]).json()["mean_edge"], clean);
    desk.run("validate s.sol").expect(1, &["byte-order mark"]);
}

#[test]
fn failed_calls_are_counted_with_their_place() {
    let desk = Desk::with(&[]);
    desk.write(
        "s.sol",
        strategy("", "require(trade.timestamp != 3, \"three\");\nreturn (trade.timestamp > 5 ? 1e18 : 0, 0);"),
    );
    desk.run("run s.sol --seeds 4..9 --steps 10")
        .expect(0, &["reverted", "at step 3", "three", "(line 7)", "above the cap", "(line 8)"]);
}

#[test]
fn a_file_that_cannot_be_submitted_gets_no_score() {
    let desk = Desk::with(&[]);
    let names: Vec<_> = (0..20).map(|index| format!("uint256 a{index}")).collect();
    let sum = (0..20).map(|index| format!("a{index}")).collect::<Vec<_>>().join(" * ");
    let arguments = (0..20).map(|index| format!("a{} + 1", (index + 1) % 20)).collect::<Vec<_>>().join(", ");
    let deep = format!(
        "function f({}) internal returns (uint256) {{ return a0 > 5 ? {sum} : f({arguments}) + {sum}; }}",
        names.join(", ")
    );
    let large: String =
        (0..900_u64).map(|index| format!("if (trade.amountY == {}) slots[1] = {index};\n", u64::MAX - index)).collect();
    let cases = [
        (strategy("", "return (1, 2)"), "s.sol:8"),
        (strategy("", "assembly {} return (1, 2);"), "assembly"),
        (strategy("uint256 stored;", "return (stored, 2);"), "storage"),
        (strategy(&deep, &format!("return (f({}) % 7, 2);", ["trade.timestamp % 2 + 5"; 20].join(", "))), "too deep"),
        (strategy("", &format!("{large} return (1, 2);")), "at most 24576"),
        (golden("gas_stuck"), "22,100 gas each"),
    ];
    for (text, cause) in cases {
        desk.write("s.sol", text);
        assert!(!desk.run("run s.sol --seeds 2").expect(1, &[cause]).out.contains("Edge:"));
    }
}

#[test]
fn validate_gives_the_official_verdict_and_more() {
    let desk = Desk::with(&["widen_decay", "init_over_cap"]);
    let output = desk.run("validate widen_decay.sol").expect(0, &["24,576", "250,000"]);
    assert_eq!(output.out.lines().last(), Some("Strategy 'widen_decay' validated successfully!"));
    desk.run("validate init_over_cap.sol").expect(1, &["above the cap", "`amm-match run` fails"]);
}

#[test]
fn without_solc_a_score_is_unverified_or_withheld() {
    let desk = Desk::with(&["widen_decay"]);
    desk.run_without_solc("run widen_decay.sol --seeds 2").expect(0, &["UNVERIFIED", "Node.js", "Edge:"]);
    desk.write(
        "s.sol",
        strategy("", "uint256 x; for (uint256 i; i < 900; ++i) x += trade.amountY % (i + 7); return (x, x);"),
    );
    desk.run_without_solc("run s.sol --seeds 1 --steps 20").expect(1, &["only an EVM can tell"]);
}

#[test]
fn parity_keeps_each_report() {
    let desk = Desk::with(&[]);
    desk.write("Strategy.sol", golden("widen_decay"));
    let document = desk.json("parity --seeds 3 --callbacks 40 --exact --out check");
    assert!(document["passed"] == true && document["rows"][2]["n"] == 40);
    desk.run("parity --seeds 3 --callbacks 40 --gas-limit 25000 --out check")
        .expect(1, &["Parity FAILED", "parity-2.json"]);
    assert!(desk.read("check/parity.json").contains("\"passed\": true"));
}

#[test]
fn bad_flags_are_named() {
    let desk = Desk::with(&["widen_decay"]);
    let cases = [
        ("--seeds 9..3", "reversed"),
        ("--seeds 0", "no seeds"),
        ("--set BAZE=1", "did you mean `BASE`"),
        ("--set BASE=0.5", "whole"),
        ("--set BASE=-1", "uint256"),
        ("--csv widen_decay.sol", "would replace the input"),
        ("--csv nowhere/rows.csv", "cannot write"),
        ("--volatility nan", "--volatility"),
        ("--workers 0", "workers"),
    ];
    for (flags, cause) in cases {
        desk.run(&format!("run widen_decay.sol {flags}")).expect(2, &[cause]);
    }
    assert_eq!(desk.read("widen_decay.sol"), golden("widen_decay"));
}

#[test]
fn a_file_alone_is_scored_and_a_misspelled_command_is_corrected() {
    let desk = Desk::with(&["fixed_50"]);
    desk.run("fixed_50.sol --seeds 1 --steps 20 --no-parity").expect(0, &["fixed_50 Edge:"]);
    desk.run("tuen tune.toml").expect(2, &["'tuen'", "'tune'"]);
    desk.run("--seeds 1 grid.toml").expect(2, &["cannot read grid.toml"]);
}

#[test]
fn completions_know_the_flags() {
    Desk::with(&[]).run("completions bash").expect(0, &["--tuner-seed", "--against"]);
}

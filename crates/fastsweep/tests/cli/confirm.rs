//! `confirm`, its ledger and its promotions.

use std::process::Stdio;

use fastsweep_study::digest;

use crate::support::{Desk, golden, number};

fn desk() -> Desk {
    let desk = Desk::with(&["fixed_50", "fixed_30", "gas_stuck"]);
    desk.write("best/Strategy.sol", golden("fixed_30"));
    desk
}

#[test]
fn only_a_confirmed_candidate_is_promoted() {
    let desk = desk();
    desk.write("better.sol", golden("fixed_50").replace("\"fixed_50\"", "\"a|b <i>*c*\""));
    desk.run("confirm gas_stuck.sol --against best/Strategy.sol --promote").expect(1, &["out of gas"]);
    let first = desk.json("confirm better.sol --against best/Strategy.sol");
    assert!(
        first["confirmed"] == true
            && first["promoted"] == false
            && desk.read("best/Strategy.sol") == golden("fixed_30")
    );

    desk.run("confirm fixed_30.sol better.sol --against best/Strategy.sol --promote --out out")
        .expect(0, &["tried before", "Promoted better.sol"]);
    assert_eq!(desk.read("best/Strategy.sol"), desk.read("better.sol"));
    assert_eq!(desk.read(&format!("best/history/{}.sol", digest(golden("fixed_30")))), golden("fixed_30"));
    let result: serde_json::Value = serde_json::from_str(&desk.read("best/result.json")).unwrap();
    assert_eq!(desk.read("best/result.json"), desk.read("out/result.json"));
    assert!(
        result["code_sha256"] == digest(desk.read("better.sol"))
            && result["validate_ok"] == true
            && result["score"]["n"] == 1000
    );
    assert!(
        result["paired"]["seed_start"] == 200_000
            && result["paired"]["n"] == 2000
            && number(&result["peak_gas"]) > 21_000.0
    );
    let row = format!(
        "| a&#124;b &#60;i&#62;&#42;c&#42; | `{}` | 369.45 | 2 | +0.000 ± 0.000 | +2",
        digest(desk.read("better.sol"))
    );
    assert!(
        desk.read("best/SCOREBOARD.md").lines().last().unwrap().starts_with(&row),
        "{}",
        desk.read("best/SCOREBOARD.md")
    );

    desk.run("confirm fixed_30.sol --against best/Strategy.sol --promote")
        .expect(1, &["Block         3", "gains nothing"]);
    assert_eq!(desk.read("best/Strategy.sol"), desk.read("better.sol"));
}

#[test]
fn a_file_is_never_compared_with_itself() {
    let desk = desk();
    desk.run("confirm fixed_30.sol --against best/Strategy.sol")
        .expect(1, &["the same file", "no block of seeds was spent"]);
    let command = "confirm fixed_30.sol fixed_50.sol --against best/Strategy.sol --promote";
    let first = desk.json(command);
    let ledger = desk.read("best/ledger.jsonl");
    assert_eq!(first["block"], 1);

    let again = desk.json(command);
    assert!(again["already_promoted"] == true && again["promoted"] == true && again["paired"] == first["paired"]);
    assert_eq!(desk.read("best/ledger.jsonl"), ledger);

    // As if the run had been killed between the promotion and its line in the ledger.
    desk.write("best/ledger.jsonl", &ledger[..ledger.find("{\"event\":\"finished\"").unwrap()]);
    desk.run("confirm fixed_50.sol --against best/Strategy.sol --promote").expect(0, &["Already promoted", "block 1"]);
    assert_eq!(desk.read("best/ledger.jsonl"), ledger);
}

#[test]
fn concurrent_runs_get_a_block_each() {
    let desk = desk();
    let start = |_| {
        desk.command("confirm fixed_50.sol --against best/Strategy.sol --json").stdout(Stdio::piped()).spawn().unwrap()
    };
    let block = |child: std::process::Child| {
        serde_json::from_slice::<serde_json::Value>(&child.wait_with_output().unwrap().stdout).unwrap()["block"]
            .as_u64()
    };
    let mut blocks = [0; 3].map(start).map(block);
    blocks.sort();
    assert_eq!(blocks, [1, 2, 3].map(Some));
}

#[test]
fn an_interrupted_run_resumes_its_own_block_and_no_other_gets_it() {
    let (desk, command) = (desk(), "confirm fixed_50.sol --against best/Strategy.sol");
    let mut child = desk.command(command).spawn().unwrap();
    while !std::fs::read_to_string(desk.path("best/ledger.jsonl")).is_ok_and(|ledger| ledger.contains("taken")) {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    desk.write("best/ledger.jsonl", desk.read("best/ledger.jsonl").replace('\n', "\r\n") + "{\"event\":\"tak");
    desk.write("worse.sol", golden("fixed_30").replace("fixed_30", "another"));
    desk.run("confirm worse.sol --against best/Strategy.sol").expect(1, &["seeds 200000..201999"]);
    desk.run(command).expect(0, &["seeds 100000..101999"]);

    desk.write("best/ledger.jsonl", format!("<<<<<<< HEAD\n{}", desk.read("best/ledger.jsonl")));
    desk.run(command).expect(1, &["ledger.jsonl:1", "not a line of a ledger"]);
}

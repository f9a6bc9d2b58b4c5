//! The journal: interrupted commands resume, and earlier results are neither reused nor lost.
//!
//! `FASTSWEEP_KILLS=50` makes the first test longer.

use std::process::Stdio;
use std::time::Instant;

use rand::{Rng, SeedableRng};

use crate::support::{Desk, Output, golden, repository, untimed};

const SWEEP: &str = "sweep grid.toml --steps 200 --no-parity --race";
const TUNE: &str = "tune tune.toml --steps 200 --no-parity --budget 6000";

fn desk() -> Desk {
    let (desk, head) =
        (Desk::with(&["widen_decay"]), "strategy = \"widen_decay.sol\"\nseeds = \"0..2199\"\n[params]\n");
    desk.write("grid.toml", format!("{head}BASE = {{ from = 0, to = 1e16, step = 1e14 }}"));
    let ranges = ["BASE", "LARGE", "WIDEN", "DECAY"].map(|name| format!("{name} = {{ from = 0, to = 1e16 }}\n"));
    desk.write("tune.toml", format!("{head}{}", ranges.concat()));
    desk
}

fn results(desk: &Desk, command: &str, out: &str) -> (serde_json::Value, [String; 2]) {
    let document = untimed(desk.json(&format!("{command} --out {out}")));
    (document, ["Strategy.sol", "ranking.csv"].map(|file| desk.read(&format!("{out}/{file}"))))
}

#[test]
fn a_killed_search_resumes_to_the_same_bits() {
    let (desk, mut rng) = (desk(), rand_pcg::Pcg64::seed_from_u64(0));
    for (name, command) in [("sweep", SWEEP), ("tune", TUNE)] {
        let started = Instant::now();
        let (whole, duration) = (results(&desk, command, name), started.elapsed());
        for kill in 0..std::env::var("FASTSWEEP_KILLS").map_or(3, |count| count.parse().unwrap()) {
            let out = format!("{name}-{kill}");
            let mut child = desk.command(&format!("{command} --out {out}")).stdout(Stdio::null()).spawn().unwrap();
            std::thread::sleep(duration.mul_f64(rng.r#gen()));
            child.kill().and_then(|()| child.wait()).unwrap();
            assert!(results(&desk, command, &out) == whole, "{out}");
        }
    }
}

#[test]
fn a_full_disk_stops_the_work_and_loses_none() {
    let desk = desk();
    let limited = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {SWEEP} --out out");
    Output::of(desk.program("sh").args(["-c", &limited, env!("CARGO_BIN_EXE_fastsweep")]))
        .expect(1, &["the same command resumes"]);
    assert!(!desk.path("out/ranking.csv").exists());
    assert!(results(&desk, SWEEP, "out") == results(&desk, SWEEP, "whole"));
}

#[test]
fn a_search_that_time_ended_ends_there_again() {
    let (desk, command) = (desk(), "tune tune.toml --steps 200 --no-parity --time 300ms");
    let first = results(&desk, command, "out");
    assert!(first.0["stopped"] == "time" && results(&desk, command, "out") == first);
}

#[test]
fn a_changed_strategy_reuses_nothing_and_destroys_nothing() {
    let desk = desk();
    let before = results(&desk, SWEEP, "out");
    desk.write("widen_decay.sol", golden("widen_decay").replace("10 * BPS", "90 * BPS"));
    let after = results(&desk, SWEEP, "out");
    assert!(after != before && after == results(&desk, SWEEP, "fresh"));
    let shelf = desk.path("out/earlier").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read_to_string(shelf.join("ranking.csv")).unwrap(), before.1[1]);
}

#[test]
fn two_processes_cannot_write_one_folder() {
    let desk = desk();
    desk.write("out/journal", "");
    let _held = fastsweep_study::Journal::open(&desk.path("out/journal")).unwrap();
    desk.run(&format!("{SWEEP} --out out")).expect(1, &["another fastsweep"]);
}

/// A folder with what the first release wrote, all but its report.
fn stored_by_version_1() -> Desk {
    let desk = Desk::with(&["fixed_30"]);
    let inputs = ["grid.toml", "one_fee.sol"];
    let sweep = ["out/journal", "out/ranking.csv", "out/Strategy.sol", "out/sweep.json"];
    let best = ["best/Strategy.sol", "best/ledger.jsonl", "best/result.json", "best/SCOREBOARD.md"];
    for file in inputs.into_iter().chain(sweep).chain(best) {
        desk.write(file, repository(&format!("crates/fastsweep/tests/stored/version-1/{file}")));
    }
    desk
}

#[test]
fn a_folder_of_the_first_release_opens_and_loses_nothing() {
    let desk = stored_by_version_1();
    let [journal, ranking, sweep] =
        ["journal", "ranking.csv", "sweep.json"].map(|file| desk.read(&format!("out/{file}")));
    desk.run("grid.toml --no-parity --out out").expect(0, &[]);
    assert_eq!(desk.read("out/ranking.csv"), ranking);
    let shelf = desk.path("out/earlier").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read_to_string(shelf.join("sweep.json")).unwrap(), sweep);

    // The old simulations are kept, but are another engine's, so each candidate was simulated anew.
    let added = desk.read("out/journal").strip_prefix(&journal).unwrap().to_owned();
    assert!(added.matches("\"edges\"").count() >= 3);
}

#[test]
fn a_ledger_of_the_first_release_goes_on() {
    let desk = stored_by_version_1();
    desk.run("confirm one_fee.sol --against best/Strategy.sol --promote").expect(0, &["Already promoted", "block 1"]);
    desk.run("confirm fixed_30.sol --against best/Strategy.sol").expect(1, &["Block         2"]);
}

#[test]
fn a_run_resumes_from_any_part_of_its_journal() {
    let desk = Desk::with(&["revert_rolls_back"]);
    let command = "pair revert_rolls_back.sol revert_rolls_back.sol --seeds 2100 --steps 30 --no-parity --csv rows.csv";
    let pair = |out: &str| (untimed(desk.json(&format!("{command} --out {out}"))), desk.read("rows.csv"));
    let whole = pair("whole");
    assert!(pair("whole") == whole);
    let journal = desk.read("whole/journal");
    desk.write("half/journal", journal.split_inclusive('\n').step_by(2).collect::<String>());
    assert!(pair("half") == whole);
}

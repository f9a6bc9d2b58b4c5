//! The journal: interrupted commands resume, and earlier results are neither reused nor lost.
//!
//! `FASTSWEEP_KILLS=50` makes the first test longer.

use std::process::Stdio;
use std::time::Instant;

use rand::{Rng, SeedableRng};

use crate::support::{Desk, Output, golden, untimed};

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

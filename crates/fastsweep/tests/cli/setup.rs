//! Unusual surroundings: special files, file modes, a lost ledger, the environment and mistaken units.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Desk, Output, golden};

const QUICK: &str = "--seeds 2 --steps 20 --no-parity";
const PROMOTE: &str = "confirm fixed_50.sol --against best/Strategy.sol --promote";

fn desk() -> Desk {
    let desk = Desk::with(&["fixed_50", "widen_decay"]);
    desk.write("best/Strategy.sol", golden("fixed_30"));
    desk.write("grid.toml", "strategy = \"fixed_50.sol\"\n[params]\nBID_BPS = [40, 60]");
    desk
}

#[test]
fn a_named_pipe_as_an_output_is_refused() {
    for (pipe, command) in [
        ("out/rows.csv", format!("run fixed_50.sol --csv out/rows.csv {QUICK}")),
        ("out/journal", format!("grid.toml --out out {QUICK}")),
        ("out/report.html", format!("grid.toml --out out {QUICK}")),
        ("out/tune.toml", "init fixed_50.sol --out out/tune.toml".to_owned()),
        ("best/ledger.jsonl", PROMOTE.to_owned()),
        ("best/SCOREBOARD.md", PROMOTE.to_owned()),
    ] {
        let desk = desk();
        fs::create_dir(desk.path("out")).unwrap();
        Output::of(desk.program("mkfifo").arg(pipe)).expect(0, &[]);
        desk.run(&command).expect(2, &[pipe, "not a regular file"]);
    }
}

#[test]
fn promotion_keeps_the_mode_and_needs_every_block_of_the_scoreboard() {
    let desk = desk();
    fs::set_permissions(desk.path("best/Strategy.sol"), Permissions::from_mode(0o600)).unwrap();
    desk.run(PROMOTE).expect(0, &["Promoted"]);
    let mode = |file: &str| fs::metadata(desk.path(file)).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("best/Strategy.sol"), 0o600);

    let again = "confirm widen_decay.sol --against best/Strategy.sol";
    let ledger = desk.read("best/ledger.jsonl");
    desk.write("best/ledger.jsonl", ledger.lines().next().unwrap());
    desk.run(again).expect(1, &["lacks block 1", "SCOREBOARD.md"]);
    fs::remove_file(desk.path("best/ledger.jsonl")).unwrap();
    desk.run(again).expect(1, &["lacks block 1"]);
}

#[test]
fn n_workers_is_read_as_the_official_engine_reads_it() {
    let desk = desk();
    let run = |workers| Output::of(desk.command(&format!("run fixed_50.sol {QUICK}")).env("N_WORKERS", workers));
    run("0").expect(0, &["Edge:"]);
    run("1").expect(0, &["Edge:"]);
    run("many").expect(2, &["N_WORKERS"]);
}

#[test]
fn a_value_far_from_the_written_one_gets_a_question() {
    let desk = desk();
    let asks = |command: &str| desk.run(&format!("{command} {QUICK}")).expect(0, &[]).err.contains("same unit?");
    assert!(asks("run widen_decay.sol --set BASE=30"));
    assert!(!asks("run widen_decay.sol --set BASE=0") && !asks("run widen_decay.sol --set BASE=300*BPS"));
    for (values, is_asked) in [
        ("[30, \"40 * BPS\"]", true),
        ("{ from = 20, to = 40, step = 10 }", true),
        ("{ from = 1, to = \"40 * BPS\", step = \"20 * BPS\" }", false),
    ] {
        desk.write("units.toml", format!("strategy = \"widen_decay.sol\"\n[params]\nBASE = {values}"));
        assert_eq!(asks("units.toml"), is_asked, "{values}");
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
fn glibcs_exp_without_fma_is_noticed_and_gets_results_of_its_own() {
    let desk = desk();
    let sweep = |tunables| {
        let mut command = desk.command("grid.toml --seeds 10..10 --no-parity --out out --json");
        let document = Output::of(command.env("GLIBC_TUNABLES", tunables)).expect(0, &[]).json();
        (document["reproduces_golden_seed"].as_bool().unwrap(), document["reference_mean_edge"].as_f64().unwrap())
    };
    let (is_official, official_edge) = sweep("");
    let (is_noticed_as_official, other_edge) = sweep("glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4");
    assert!(is_official && !is_noticed_as_official);
    // The two differ on this seed, so the folder's journal was not used.
    assert_ne!(official_edge, other_edge);
}

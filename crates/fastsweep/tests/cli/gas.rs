//! What the commands say of gas.

use crate::solc::{OUTPUTS, PACKAGE};
use crate::support::{CACHE, Desk, Output, number, repository, strategy, untimed};

fn with_case(name: &str) -> Desk {
    let desk = Desk::with(&[]);
    desk.write("s.sol", repository(&format!("parity/cases/{name}.sol")));
    desk
}

#[test]
fn a_rare_path_that_runs_out_is_found_behind_a_common_one_that_looks_heavier() {
    let desk = with_case("rare_path_out_of_gas");
    let on_evm = desk.json("run s.sol --seeds 4 --engine evm");
    assert_eq!(format!("{:.2}", number(&on_evm["mean_edge"])), "362.25");
    assert_eq!(on_evm["failures"]["out_of_gas"], 19);
    let first = &on_evm["failures"]["groups"][0]["first"];
    let refusal = format!("on seed {} at step {}, `afterSwap` runs out of gas: it needs", first["seed"], first["step"]);
    for workers in [1, 3] {
        desk.run(&format!("run s.sol --seeds 4 --workers {workers}")).expect(1, &[&refusal]);
    }
    let validation = desk.json("validate s.sol");
    assert_eq!(validation["after_swap_gas"], 250_000);
    assert!(number(&validation["failures"]["out_of_gas"]) > 0.0);
}

#[test]
fn a_bound_far_above_the_limit_is_no_breach() {
    let desk = with_case("constant_chain");
    let score = desk.json("run s.sol --n 2");
    assert_eq!(format!("{:.2}", number(&score["mean_edge"])), "387.86");
    assert!((49_274.0..50_000.0).contains(&number(&score["verification"]["peak_gas"])));
    desk.run("run s.sol --n 1 --steps 50").expect(0, &["peak gas is at most 4"]);
    desk.run("run s.sol --n 1 --steps 50 --no-parity").expect(0, &["MAY RUN OUT OF GAS"]);
}

/// solc sees that the index is in range, and makes the call once, before the loop. The prices expect one per round.
#[test]
fn where_a_replay_contradicts_the_prices_revm_measures_every_call() {
    let rank = "function rank(uint256 v) internal pure returns (uint256 r) { if (v & 1 == 0) r = v >> 3 ^ 5; if (v & 2 == 0) r ^= v >> 7 ^ 9; if (v & 4 == 0) r ^= v >> 9 ^ 77; }";
    let body = "uint256[2] memory pair = [trade.amountX, trade.amountY >> 20];
        if (trade.timestamp % 7 == 0) pair[trade.timestamp % 2] = 1;
        uint256 n = rank(trade.reserveX); uint256 second = 1; uint256 rounds = trade.timestamp % 5;
        for (uint256 i; i < rounds; ++i) { unchecked { n += rank(pair[second]); } }
        if (trade.timestamp == 300) for (uint256 i; i < 3_000; ++i) n = n % 1e30 * 3 / 4;
        return (3e15 + rank(n) % 2, 3e15);";
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy(rank, body));
    let on_evm = desk.json("run s.sol --seeds 8 --steps 200 --engine evm");
    let score = desk.json("run s.sol --seeds 8 --steps 200");
    assert_eq!(score["mean_edge"], on_evm["mean_edge"]);
    assert_eq!(score["verification"]["peak_gas"], on_evm["gas"]["afterSwap"]["max_needed_gas"]);
    desk.run("run s.sol --seeds 8 --steps 400").expect(1, &["at step 300, `afterSwap` runs out of gas"]);
}

/// The heaviest call is that with the largest trade, which few seeds have.
fn heavier_with_size() -> String {
    let body = "uint256 n = trade.reserveY;
        for (uint256 i; i < trade.amountY / 30e18; ++i) n = n * 3 / 4 + 1;
        return (3e15 + n % 2, 3e15);";
    strategy("", body)
}

#[test]
fn peak_gas_covers_the_whole_run_whatever_the_threads() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", heavier_with_size());
    let run = |flags: &str| desk.json(&format!("run s.sol --seeds 200 --steps 300 {flags}"));
    let real = number(&run("--engine evm")["gas"]["afterSwap"]["max_needed_gas"]);
    let score = untimed(run("--workers 1"));
    assert!((real..real + 500.0).contains(&number(&score["verification"]["peak_gas"])), "{real}: {score}");
    assert_eq!(score, untimed(run("--workers 3")));
}

#[test]
fn validate_gives_the_gas_of_the_heaviest_call_on_the_official_seeds() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", heavier_with_size());
    let validation = desk.json("validate s.sol");
    assert_eq!(validation["sampled_seeds"], 1_000);
    let seed = &desk.json("profile s.sol")["peak_seed"];
    let on_evm = desk.json(&format!("run s.sol --seeds {seed}..{seed} --engine evm"));
    assert!(number(seed) > 1.0);
    assert_eq!(validation["after_swap_gas"], on_evm["gas"]["afterSwap"]["max_needed_gas"]);
}

#[test]
fn a_grid_near_the_limit_needs_solc_only_for_its_template_its_breaches_and_its_winner() {
    let desk = Desk::with(&[]);
    let body = "uint256 n = trade.reserveY;
        for (uint256 i; i < ROUNDS; ++i) n = n * 3 / 4 + 1;
        return (FEE * BPS + n % 2, FEE * BPS);";
    desk.write("s.sol", strategy("uint256 constant ROUNDS = 900; uint256 constant FEE = 30;", body));
    let params = "ROUNDS = [0, 450, 500, 550]\nFEE = [1, 20, 40, 60]";
    desk.write(
        "grid.toml",
        format!("strategy = \"s.sol\"\nreference = \"s.sol\"\nseeds = \"0..3\"\n[params]\n{params}\n"),
    );
    desk.write("breach.toml", desk.read("grid.toml").replace(params, "ROUNDS = [550, 2000]\nFEE = 40"));
    std::fs::create_dir(desk.path("cache")).unwrap();
    std::os::unix::fs::symlink(CACHE.join(PACKAGE), desk.path("cache").join(PACKAGE)).unwrap();
    let sweep = |study| {
        let mut command = desk.command(&format!("sweep {study} --steps 100 --json"));
        Output::of(command.env("FASTSWEEP_CACHE", desk.path("cache"))).expect(0, &[]).json()["candidates"].take()
    };
    let compiled = || {
        let entries = std::fs::read_dir(desk.path("cache").join(OUTPUTS)).unwrap();
        entries
            .filter(|entry| std::fs::read_to_string(entry.as_ref().unwrap().path()).unwrap().contains("bytecode"))
            .count()
    };

    let rows = sweep("grid.toml");
    let is_cleared = |row: &&serde_json::Value| row["disqualified"].is_null() && row["near_gas_limit"] == false;
    assert_eq!(rows.as_array().unwrap().iter().filter(is_cleared).count(), 16);
    // The reference, the template and the winner.
    assert_eq!(compiled(), 3);
    assert!(sweep("breach.toml")[1]["disqualified"].as_str().unwrap().contains("runs out of gas: it needs 3"));
    assert!(compiled() <= 5);
}

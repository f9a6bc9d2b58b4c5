//! `trace`.

use crate::support::{Desk, Row, number, repository, rows};

fn real(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn rows_are_the_official_calls_in_seed_order() {
    for engine in ["native", "evm"] {
        let desk = Desk::with(&["revert_rolls_back"]);
        let command = format!("trace revert_rolls_back.sol --seeds 9,0,1..11 --steps 500 --engine {engine}");
        desk.run(&command).expect(2, &["seed 9 is listed twice"]);
        let command = command.replace("9,0", "99,0");
        let document = desk.json(&format!("{command} --csv calls.csv"));
        assert_eq!(desk.run(&format!("{command} --workers 1")).out, desk.read("calls.csv"));
        assert!(!desk.path("fastsweep-out").exists());

        let trace = rows(&desk.read("calls.csv"));
        let mut seeds: Vec<_> = trace.iter().map(|row| real(row, "seed") as u64).collect();
        seeds.dedup();
        assert_eq!(seeds, [99].into_iter().chain(0..12).collect::<Vec<_>>());
        assert!(document["rows"] == trace.len() && document["calls"] == trace.len());
        let edge: f64 = trace.iter().map(|row| real(row, "edge")).sum();
        assert!((edge / 13.0 - number(&document["mean_edge"])).abs() < 1e-9);

        let official = rows(&repository("parity/golden/calls_revert_rolls_back.csv"));
        for (own, official) in trace.iter().filter(|row| row["seed"] == "0").zip(&official) {
            let compared = official.iter().filter(|(column, _)| engine == "evm" || *column != "gas");
            compared.for_each(|(column, value)| assert_eq!(&own[column], value, "{column} of {official:?}"));
        }
    }
}

#[test]
fn the_truth_fits_the_trades() {
    // With the rival's own fees, the two pools stay twins and share each order equally.
    let trace = rows(&Desk::with(&["fixed_30"]).run("trace fixed_30.sol --steps 300 --no-parity").expect(0, &[]).out);
    assert!(["retail", "arbitrage"].iter().all(|trader| trace.iter().any(|row| row["trader"] == *trader)));
    for row in &trace {
        let spot = real(row, "reserve_y") / real(row, "reserve_x");
        assert!((spot / real(row, "rival_spot") - 1.0).abs() < 1e-9, "{row:?}");
        let paid = match &*row["is_buy"] {
            "1" => real(row, "amount_x") * real(row, "fair_price"),
            _ => real(row, "amount_y"),
        };
        let whole_order = if row["trader"] == "retail" { 2.0 * paid / 1e18 } else { 0.0 };
        assert!((real(row, "order_size") - whole_order).abs() < 1e-6, "{row:?}");
    }
}

#[test]
fn a_range_of_steps_can_have_a_row_for_each() {
    let desk = Desk::with(&["widen_decay"]);
    let trace = |flags: &str| {
        rows(&desk.run(&format!("trace widen_decay.sol --steps 200 --no-parity {flags}")).expect(0, &[]).out)
    };
    let all = trace("--all-steps");
    let mut steps: Vec<_> = all.iter().map(|row| real(row, "timestamp") as u32).collect();
    steps.dedup();
    assert_eq!(steps, Vec::from_iter(0..200));
    assert_eq!(all.iter().filter(|row| row["trader"] != "none").cloned().collect::<Vec<_>>(), trace(""));
    for pair in all.windows(2).filter(|pair| pair[1]["trader"] == "none") {
        assert!(["reserve_x", "bid", "slot_0"].iter().all(|&column| pair[0][column] == pair[1][column]), "{pair:?}");
        assert!(pair[0]["timestamp"] != pair[1]["timestamp"] && pair[0]["fair_price"] != pair[1]["fair_price"]);
    }
    let in_range = all.iter().filter(|row| (50.0..=70.0).contains(&real(row, "timestamp")));
    assert_eq!(trace("--all-steps --from-step 50 --to-step 70"), in_range.cloned().collect::<Vec<_>>());
    desk.run("trace widen_decay.sol --from-step 10000").expect(2, &["no step"]);
}

#[test]
fn a_file_that_runs_out_of_gas_gives_no_row() {
    assert_eq!(Desk::with(&["gas_stuck"]).run("trace gas_stuck.sol").expect(1, &["out of gas"]).out, "");
}

//! `profile`.

use serde_json::Value;

use crate::support::{Desk, number, repository, strategy};

const PARTS: [&str; 5] = ["mean_gas", "mean_slot_gas", "peak_gas", "peak_slot_gas", "bytes"];

fn row<'a>(rows: &'a Value, key: &str, value: impl Into<Value>) -> &'a Value {
    let value = value.into();
    rows.as_array().unwrap().iter().find(|row| row[key] == value).unwrap_or_else(|| panic!("no {value} in {rows}"))
}

#[test]
fn the_parts_add_up_to_revms_gas_and_solcs_size() {
    let desk = Desk::with(&["lattice_filter", "revert_rolls_back", "gas_stuck", "fixed_30"]);
    desk.write("belief.sol", repository("strategies/belief/Strategy.sol"));
    for file in ["belief", "lattice_filter", "revert_rolls_back", "gas_stuck", "fixed_30"] {
        let profile = desk.json(&format!("profile {file}.sol --seeds 6 --steps 200"));
        for (table, part) in ["functions", "lines"].into_iter().flat_map(|table| PARTS.map(|part| (table, part))) {
            let sum: f64 = profile[table].as_array().unwrap().iter().map(|row| number(&row[part])).sum();
            assert!((sum - number(&profile[part])).abs() < 1e-6, "{file}: {part} of {table}");
        }
        let on_evm = desk.json(&format!("run {file}.sol --seeds 6 --steps 200 --engine evm"));
        assert_eq!(profile["peak_gas"], on_evm["gas"]["afterSwap"]["max_needed_gas"], "{file}");
    }

    // This one gets no refunds, so the gas that the EVM engine sums is that before refunds.
    let profile = desk.json("profile fixed_30.sol --seeds 2 --steps 200");
    let on_evm = &desk.json("run fixed_30.sol --seeds 2 --steps 200 --engine evm")["gas"]["afterSwap"];
    assert_eq!(profile["traced_calls"], on_evm["calls"]);
    assert_eq!(number(&profile["mean_gas"]), number(&on_evm["sum_ok_gas"]) / number(&on_evm["calls"]));
    assert_eq!(profile["bytes"], desk.json("validate fixed_30.sol")["code_bytes"]);
}

#[test]
fn gas_goes_to_the_function_and_the_line_that_spend_it() {
    let desk = Desk::with(&[]);
    let rare = "function rare(uint256 n) internal pure returns (uint256) { for (uint256 i; i < 500; ++i) n = n * 3 / 4 + i; return n; }";
    let body = "uint256 root = sqrt(trade.reserveY);
        slots[0] = trade.reserveX;
        if (trade.timestamp == 150 && trade.isBuy) root += rare(root);
        return (3e15 + root % 2, 3e15);";
    // solc sees LF for CRLF, and counts bytes.
    desk.write("s.sol", strategy(&format!("/* größe */ {rare}"), body).replace('\n', "\r\n"));
    let profile = desk.json("profile s.sol --seeds 0..19 --steps 200");
    assert_eq!(profile["peak_step"], 150);

    let functions = &profile["functions"];
    assert!(number(&row(functions, "name", "rare")["peak_gas"]) > 50_000.0);
    assert!(number(&row(functions, "name", "rare")["mean_gas"]) < 1_000.0);
    assert_eq!(row(functions, "name", "rare")["line"], 5);
    assert_eq!(row(functions, "name", "sqrt")["file"], "AMMStrategyBase.sol");
    assert!((21_000.0..22_700.0).contains(&number(&row(functions, "name", "(transaction)")["mean_gas"])));

    let lines = &profile["lines"];
    assert!(number(&row(lines, "line", 7)["mean_gas"]) >= number(&row(functions, "name", "sqrt")["mean_gas"]));
    assert!(number(&row(functions, "name", "sqrt")["mean_gas"]) > 3_000.0);
    assert_eq!(row(lines, "line", 8)["text"], "slots[0] = trade.reserveX;");
    assert_eq!(row(lines, "line", 8)["peak_slot_gas"], 5_000);

    let shown = ["step 150; the heaviest call on seeds 0..19", "8: slots[0] = trade.reserveX;", "more"];
    desk.run("profile s.sol --seeds 0..19 --steps 200 --top 3").expect(0, &shown);
    assert_eq!(desk.json("profile s.sol --seeds 1 --steps 50 --top 2")["lines"].as_array().unwrap().len(), 2);
}

//! `explain`. The browser suite opens its report.

use serde_json::Value;

use crate::support::{Desk, golden, repository, rows, strategy};

fn sum(list: &Value, key: &str) -> f64 {
    list.as_array().unwrap().iter().map(|item| item[key].as_f64().unwrap()).sum()
}

#[test]
fn the_parts_add_up() {
    let desk = Desk::with(&["ewma_filter", "fixed_30"]);
    for engine in ["native --seeds 45", "evm --seeds 3"] {
        let explanation =
            desk.json(&format!("explain ewma_filter.sol --against fixed_30.sol --steps 3000 --engine {engine}"));
        let paired = desk.json(&format!("pair ewma_filter.sol fixed_30.sol --steps 3000 --engine {engine}"));
        assert_eq!(
            (&explanation["paired"]["mean_diff"], &explanation["seed"]),
            (&paired["mean_diff"], &paired["worst"][0]["seed"])
        );
        for arm in [&explanation["strategy"], &explanation["reference"]] {
            let number = |key: &str| arm[key].as_f64().unwrap();
            let steps: f64 = arm["fee_shares"][0].as_array().unwrap().iter().filter_map(Value::as_f64).sum();
            let equal = [
                (number("mean_retail_edge") + number("mean_arb_edge"), number("mean_edge")),
                (sum(&arm["by_size"], "retail_edge"), number("mean_retail_edge")),
                (sum(&arm["by_size"], "arb_edge_after"), number("mean_arb_edge")),
                (steps, 1.0),
            ];
            equal.iter().for_each(|(parts, whole)| assert!((parts - whole).abs() < 1e-9, "{equal:?}"));
            assert!(
                (sum(&arm["by_size"], "taken_y") / sum(&arm["by_size"], "offered_y") - number("retail_share")).abs()
                    < 0.002
            );
        }
        assert_eq!(explanation["reference"]["fee_shares"][1][15], 1.0);
        assert!((sum(&explanation["terciles"], "mean_edge") / 9.0 - paired["mean_a"].as_f64().unwrap()).abs() < 1e-9);
    }
}

#[test]
fn a_trace_has_the_golden_calls() {
    for name in ["lattice_filter", "low_bits", "revert_rolls_back"] {
        for engine in ["native", "evm"] {
            let desk = Desk::with(&[name]);
            let explanation =
                desk.json(&format!("explain {name}.sol --seeds 1 --steps 500 --trace calls.csv --engine {engine}"));
            let (trace, official) =
                (rows(&desk.read("calls.csv")), rows(&repository(&format!("parity/golden/calls_{name}.csv"))));
            for (own, official) in trace.iter().zip(&official) {
                let compared = official.iter().filter(|(column, _)| engine == "evm" || *column != "gas");
                compared
                    .for_each(|(column, value)| assert_eq!(&own[column], value, "{name}: {column} of {official:?}"));
            }
            assert!(trace.len() > official.len() && explanation["strategy"]["calls"] == trace.len());
            let arbitrage =
                trace.iter().filter(|row| row["trader"] == "arbitrage").map(|row| row["edge"].parse::<f64>().unwrap());
            assert!((arbitrage.sum::<f64>() - explanation["strategy"]["mean_arb_edge"].as_f64().unwrap()).abs() < 1e-9);
        }
    }
}

#[test]
fn a_branch_that_one_late_call_takes_is_not_called_unreached() {
    let desk = Desk::with(&[]);
    let body = "uint256 fee = 3e15;
        if (trade.timestamp == 9000) fee += 1;
        if (trade.timestamp == 20000) fee += 2;
        if (trade.timestamp % 1000 == 1) revert();
        return (fee, fee);";
    desk.write("s.sol", strategy("", body));
    let explanation = desk.json("explain s.sol --seeds 40 --no-parity");
    assert_eq!(explanation["unreached"], serde_json::json!(["line 9: `trade.timestamp == 20000` was never true"]));
    assert_eq!(explanation["strategy"]["failures"]["groups"][0]["first"]["line"], 10);
}

#[test]
fn a_name_stays_text_everywhere() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", golden("fixed_50").replace("\"fixed_50\"", "\"=1+1<script>\\x1b[2J\""));
    let output =
        desk.run("explain s.sol --seeds 2 --steps 50 --csv rows.csv --out out").expect(0, &["=1+1<script>\\u{1b}[2J"]);
    assert!(!output.out.contains('\x1b') && !desk.read("out/report.html").contains("1+1<script>"));
    assert!(rows(&desk.read("rows.csv"))[0]["strategy"].starts_with("'=1+1"));
}

#[test]
fn both_engines_count_each_cause_of_failure_apart() {
    let desk = Desk::with(&[]);
    let body = "require(trade.timestamp % 5 != 0, \"fifth\"); slots[0] = 7 / (trade.timestamp % 3);
        if (trade.timestamp % 7 == 0) revert Seventh(trade.amountY);
        return (trade.timestamp % 11 == 0 ? trade.reserveY : 3e15, 3e15);";
    desk.write("s.sol", crate::support::strategy("error Seventh(uint256 size);", body));
    let [native, evm] = ["native", "evm"].map(|engine| {
        let document = desk.json(&format!("run s.sol --seeds 2 --steps 300 --engine {engine}"));
        let groups = document["failures"]["groups"].as_array().unwrap();
        groups.iter().map(|group| group["count"].as_u64().unwrap()).collect::<Vec<_>>()
    });
    assert_eq!(native.len(), 4);
    assert_eq!(native, evm);
}

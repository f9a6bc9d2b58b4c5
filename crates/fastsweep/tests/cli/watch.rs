//! `--watch` and `--oracle`.

use crate::support::{Desk, Row, number, rows, strategy, untimed};

const DECLARATIONS: &str = "struct State { int256 drift; uint8[2] counts; }
    event Large(uint256 indexed step, int64, string note);
    function bump(State memory state, int256 by) internal pure returns (int256) { state.drift -= by; return -by; }
    function half(uint256 whole) internal pure returns (uint256 part) { part = whole / 2; }";
const BODY: &str = "uint256 step = trade.timestamp;
    State memory state;
    state.counts[1] = uint8(step % 7);
    for (uint256 i; i < step % 3; ++i) { uint256 last = half(10 * i); bump(state, int256(last + 1)); }
    if (step % 5 == 0) emit Large(step, -int64(uint64(step)), \"note\");
    require(step % 11 != 0);
    uint256 edge = 3e15 + step;
    if (step % 2 == 0) return (edge, 4e15);
    state.counts[0] = 9;
    return (edge, 5e15);";

fn desk() -> Desk {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy(DECLARATIONS, BODY));
    desk
}

fn integer(row: &Row, column: &str) -> Option<i128> {
    Some(&row[column]).filter(|cell| !cell.is_empty()).map(|cell| cell.parse().unwrap())
}

#[test]
fn each_kind_of_variable_has_its_last_value_in_the_call() {
    let desk = desk();
    let names =
        "afterSwap.step,afterSwap.state,last,half.part,bump.by,bump.return,afterSwap.return[1],edge,trade.isBuy";
    let command = "trace s.sol --seeds 2 --steps 1500 --no-parity --csv calls.csv";
    let watching = desk.json(&format!("{command} --watch {names}"));
    let trace = rows(&desk.read("calls.csv"));
    assert!(trace.len() > 2000 && watching["mean_edge"] == desk.json(command)["mean_edge"]);
    for row in &trace {
        let step = integer(row, "timestamp").unwrap();
        let rounds = step % 3;
        let returns = step % 11 != 0;
        let in_loop = |value: i128| (rounds > 0).then_some(value);
        let expected = [
            ("afterSwap.step", Some(step)),
            ("afterSwap.state.drift", returns.then_some([0, -1, -7][rounds as usize])),
            ("afterSwap.state.counts[0]", returns.then_some(9 * (step % 2))),
            ("afterSwap.state.counts[1]", returns.then_some(step % 7)),
            ("last", in_loop(5 * (rounds - 1))),
            ("half.part", in_loop(5 * (rounds - 1))),
            ("bump.by", in_loop(5 * rounds - 4)),
            ("bump.return", in_loop(4 - 5 * rounds)),
            ("afterSwap.return[1]", Some(integer(row, "ask").unwrap_or(0))),
            ("afterSwap.edge", integer(row, "bid")),
            ("trade.isBuy", integer(row, "is_buy").filter(|_| returns)),
            ("Large.step", (step % 5 == 0).then_some(step)),
            ("Large[1]", (step % 5 == 0).then_some(-step)),
        ];
        expected.iter().for_each(|&(column, value)| assert_eq!(integer(row, column), value, "{column} at step {step}"));
    }
}

#[test]
fn a_name_that_is_unknown_or_ambiguous_lists_what_there_is() {
    let cases = [
        ("--watch afterSwap.stap", ["did you mean `afterSwap.step`", "afterSwap.state.drift"]),
        ("--watch nothing", ["no variable `nothing`", "half.whole"]),
        ("--watch drift", ["afterSwap.state.drift", "bump.state.drift"]),
        ("--watch step --engine evm", ["--watch", "native engine"]),
        ("--oracle 31=price", ["no oracle named `price`", "fair_price, rival_spot"]),
        ("--oracle 32=fair_price", ["32=fair_price", "0 to 31"]),
        ("--oracle 3=fair_price --oracle 3=volatility", ["3=volatility", "already"]),
    ];
    for (flags, texts) in cases {
        assert_eq!(desk().run(&format!("trace s.sol {flags}")).expect(2, &texts).out, "");
    }
}

#[test]
fn explain_plots_a_watched_value() {
    let desk = desk();
    desk.run("explain s.sol --seeds 2 --steps 4 --no-parity --watch bump.return --trace calls.csv --out out")
        .expect(0, &[]);
    assert!(desk.read("out/report.html").split_whitespace().collect::<String>().contains("[\"bump.return\",[null,"));
    assert!(rows(&desk.read("calls.csv")).iter().any(|row| integer(row, "bump.return").is_some_and(|value| value < 0)));
}

/// Charges the arbitrageur's side more, if slot 31 holds the fair price.
fn desk_with_informed_strategy() -> Desk {
    let body = "uint256 spot = wdiv(trade.reserveY, trade.reserveX);
        uint256 gap = slots[31] == 0 ? 0 : wdiv(absDiff(spot, slots[31]), spot) * SHARE / 100;
        return spot > slots[31] ? (clampFee(3e15 + gap), uint256(3e15)) : (uint256(3e15), clampFee(3e15 + gap));";
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy("uint256 constant SHARE = 100;", body));
    desk.write("grid.toml", "strategy = \"s.sol\"\n[params]\nSHARE = { from = 0, to = 110, step = 10 }");
    desk
}

#[test]
fn each_truth_is_in_its_slot_in_wad() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy("", "return (3e15, 3e15);"));
    let truths = ["fair_price", "rival_spot", "order_size", "is_arbitrage", "volatility", "retail_rate", "retail_size"];
    let oracles: String = (25..).zip(truths).map(|(slot, truth)| format!(" --oracle {slot}={truth}")).collect();
    desk.run("run s.sol --seeds 7, --csv draws.csv --no-parity").expect(0, &[]);
    let draws = rows(&desk.read("draws.csv")).remove(0);
    let trace = rows(&desk.run(&format!("trace s.sol --seeds 7, --steps 200 --no-parity{oracles}")).expect(0, &[]).out);
    assert!(trace.iter().any(|row| row["trader"] == "arbitrage"));
    for row in &trace {
        for (slot, truth) in (25..).zip(truths) {
            let value: f64 = match truth {
                "is_arbitrage" => f64::from(row["trader"] == "arbitrage"),
                _ => row.get(truth).unwrap_or_else(|| &draws[truth]).parse().unwrap(),
            };
            assert_eq!(integer(row, &format!("slot_{slot}")), Some((value * 1e18) as i128), "{truth}");
        }
    }
}

#[test]
fn an_oracle_gives_the_same_result_everywhere_and_never_an_official_one() {
    let desk = desk_with_informed_strategy();
    let flags = "--seeds 70 --steps 300 --oracle 31=fair_price";
    let output = desk.run(&format!("run s.sol {flags}")).expect(0, &["oracle 31=fair_price", "revm agrees"]);
    assert!(!output.out.contains("Edge:"));
    let informed = desk.json(&format!("run s.sol {flags} --out out"));
    assert_eq!(informed["mean_edge"], desk.json(&format!("run s.sol {flags} --engine evm"))["mean_edge"]);
    let blind = desk.json("run s.sol --seeds 70 --steps 300 --out out");
    assert!(number(&informed["mean_edge"]) > number(&blind["mean_edge"]));

    let sweep = untimed(desk.json(&format!("grid.toml {flags} --no-parity")));
    let as_written = sweep["candidates"].as_array().unwrap().iter().find(|row| row["params"]["SHARE"] == 100).unwrap();
    assert!(as_written["mean_edge"] == informed["mean_edge"] && sweep["market"]["oracles"][0]["slot"] == 31);
    desk.run("confirm s.sol --against s.sol --oracle 31=fair_price").expect(2, &["--oracle"]);
}

#[test]
fn a_strategy_that_reads_only_its_oracle_is_not_taken_for_a_constant_one() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy("", "return (3e15 + slots[0] / 100, 3e15);"));
    let edge =
        |flags: &str| number(&desk.json(&format!("run s.sol --seeds 2 --steps 100 --no-parity {flags}"))["mean_edge"]);
    assert_ne!(edge("--oracle 0=is_arbitrage"), edge(""));
}

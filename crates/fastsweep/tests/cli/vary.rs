//! Patterns, `--vary`, tables, and how a winner is written.

use serde_json::json;

use crate::support::{Desk, number, strategy};

const QUICK: &str = "--seeds 0..15 --steps 200 --no-parity";

fn desk_with(declarations: &str, body: &str, study: &str) -> Desk {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy(declarations, body));
    desk.write("grid.toml", format!("strategy = \"s.sol\"\n{study}"));
    desk
}

#[test]
fn a_name_overrides_a_pattern_and_a_pattern_must_match() {
    let declarations = "uint256 constant F_0 = 1e15; uint256 constant F_1 = 1e15; uint256 constant F_2 = 1e15;";
    let study = "[params]\nF_1 = 7e14\n\"F_*\" = { within = 1e15, step = 1e15 }";
    let desk = desk_with(declarations, "return (F_0 + F_1, F_2);", study);
    let sweep = desk.json(&format!("grid.toml {QUICK}"));
    assert_eq!([&sweep["varied"], &sweep["candidate_count"]], [&json!(["F_0", "F_2"]), &json!(9)]);
    assert_eq!(desk.json(&format!("grid.toml {QUICK} --set F_2=5e14"))["varied"], json!(["F_0"]));
    desk.run("sweep s.sol --vary G_*=1,2").expect(2, &["no number of s.sol matches `G_*`"]);
    desk.run("sweep s.sol").expect(2, &["--vary"]);
    desk.run("tune grid.toml --vary F_0").expect(2, &["[params]"]);
}

#[test]
fn tune_takes_a_strategy_with_ranges_or_bare_names() {
    let declarations = "uint256 constant BID = 5e14; uint256 constant ASK = 5e14; uint256 constant OTHER = 1e14;";
    let desk = desk_with(declarations, "return (BID + OTHER, ASK);", "");
    let tuning = desk.json("tune s.sol --vary BID=0..9e15 --vary A?K --budget 1000 --steps 200 --no-parity");
    assert_eq!(tuning["finalists_on_search_seeds"]["varied"], json!(["ASK", "BID"]));
    assert!(tuning["held_out"]["a"]["seeds"] == "98000..99999" && number(&tuning["held_out"]["mean_diff"]) > 0.0);
}

#[test]
fn a_winner_keeps_its_spelling_and_says_what_to_look_at() {
    let declarations = "uint256 constant BID = 1 * BPS; /* 0.01% */ uint256 constant ASK = 2 * BID; // cheap";
    let desk = desk_with(declarations, "return (BID, ASK);", "");
    let flags = format!("sweep s.sol --vary BID=2*BPS..45*BPS:20*BPS --vary ASK=2e14,425e13 {QUICK} --out out");
    desk.run(&flags).expect(
        0,
        &[
            "the steps of BID end at 42 * BPS, and miss 45 * BPS",
            "BID, ASK: at the upper end",
            "line 5 quotes the old BID: /* 0.01% */",
        ],
    );
    let expected = desk.read("s.sol").replace("1 * BPS", "42 * BPS").replace("2 * BID", "0.00425e18");
    assert_eq!(desk.read("out/Strategy.sol"), expected);
}

#[test]
fn cells_of_arrays_words_and_hex_strings_are_replaced_in_place() {
    let declarations = "bytes constant TEXT = hex\"FF_0100\" /* a */ hex\"FEFF\"; uint256 constant WORD = 0x0030020;";
    let body = "int16[2][2] memory grid = [[int16(1), -2], [int16(3), 4]];
        return (uint256(int256(grid[0][1]) + 30) * BPS + uint8(TEXT[1]), WORD >> 12);";
    let tables = "[tables.TEXT]\ntype = \"int16\"\norder = \"little\"\noffset = 1\nknots = [2]
        [tables.cells]\nin = \"WO*\"\ntype = \"uint12\"\norder = \"little\"\nshape = [2]\nbias = 16\n[params]";
    let params = "\"grid[1][*]\" = -7\n\"TEXT.knot[0]\" = 256\n\"TEXT[1]\" = -3\n\"cells[1]\" = 0xabc";
    let desk = desk_with(declarations, body, &format!("{tables}\n{params}"));
    desk.json(&format!("grid.toml {QUICK} --out out"));
    let changes = [("FF_0100", "FF_0101"), ("FEFF", "FDFF"), ("0x0030020", "0x0acc020"), ("(3), 4", "(-7), -7")];
    let expected = changes.iter().fold(desk.read("s.sol"), |text, (old, new)| text.replace(old, new));
    assert_eq!(desk.read("out/Strategy.sol"), expected);

    for (study, message) in [
        ("[params]\n\"TEXT[*]\" = 1", "describe its cells"),
        ("[params]\n\"grid[0][0]\" = 40000", "holds -32768 to 32767"),
        ("[params]\n\"grid[0][0]\" = 4\nafterSwap_1 = 5", "both are set"),
        ("[tables.TEXT]\ntype = \"int16\"\n[params]", "`order` is missing"),
        ("[tables.TEXT]\ntype = \"int8\"\nshape = [2, 3]\n[params]", "needs 6 bytes, and its literals have 5"),
        ("[tables.TEXT]\ntype = \"int8\"\nshape = [2, 2]\nstrides = [1]\n[params]", "overlap"),
        ("[tables.grid]\nknots = [2]\n[params]", "do not fit"),
    ] {
        desk.write("bad.toml", format!("strategy = \"s.sol\"\n{study}"));
        desk.run("bad.toml").expect(2, &["bad.toml:", message]);
    }
}

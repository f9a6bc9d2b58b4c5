//! `rank`.

use serde_json::Value;

use crate::support::{Desk, golden, number, rows};

fn row<'a>(ranking: &'a Value, path: &str) -> &'a Value {
    ranking["strategies"].as_array().unwrap().iter().find(|row| row["path"] == path).unwrap()
}

#[test]
fn files_and_folders_are_ranked_whatever_is_wrong_with_some() {
    let desk = Desk::with(&["fixed_50"]);
    desk.write("old/a/Strategy.sol", golden("fixed_30"));
    desk.write("old/copy.sol", golden("fixed_50"));
    desk.write("old/stuck.sol", golden("gas_stuck"));
    desk.write("old/broken.sol", "contract Strategy is AMMStrategyBase {");
    desk.write("old/latin.sol", b"// \xe9");
    desk.write("old/AMMStrategyBase.sol", "");
    desk.write("old/notes.txt", "");
    let flags = "--seeds 6 --steps 400";
    let command = format!("rank fixed_50.sol old old/copy.sol {flags} --out out");
    let ranking = desk.json(&command);
    let files = ranking["strategies"].as_array().unwrap();
    assert!(files.len() == 6 && files[..4].is_sorted_by(|a, b| number(&a["mean_edge"]) >= number(&b["mean_edge"])));

    let best = files[0]["path"].as_str().unwrap();
    let paired = desk.json(&format!("pair old/a/Strategy.sol {best} {flags} --engine evm"));
    let own = row(&ranking, "old/a/Strategy.sol");
    assert_eq!(
        [&own["mean_edge"], &own["mean_diff"], &own["se"]],
        [&paired["mean_a"], &paired["mean_diff"], &paired["se"]]
    );
    assert!(own["same_as"].is_null() && own["verification"]["status"] == "verified");
    assert_eq!(row(&ranking, "old/copy.sol")["same_as"], "fixed_50.sol");

    let stuck = row(&ranking, "old/stuck.sol");
    assert_eq!(stuck["mean_edge"], desk.json(&format!("run old/stuck.sol {flags} --engine evm"))["mean_edge"]);
    assert!(stuck["engine"] == "evm" && stuck["evm_reason"].as_str().unwrap().contains("out of gas"));
    assert!(
        row(&ranking, "old/broken.sol")["error"].is_string() && files[5]["error"].as_str().unwrap().contains("UTF-8")
    );

    desk.run(&command).expect(0, &["identical to fixed_50.sol", "scored on the EVM", "No score      old/broken.sol"]);
    assert!(rows(&desk.read("out/ranking.csv")).len() == 6 && desk.read("out/report.html").contains("old/broken.sol"));
    desk.run("rank old/broken.sol").expect(1, &["No score"]);
    desk.run("rank nowhere").expect(2, &["nowhere"]);
}

#[test]
fn a_race_drops_the_clear_losers() {
    let desk = Desk::with(&["fixed_50", "fixed_30", "ewma_filter"]);
    let [full, raced] =
        ["", "--race"].map(|flag| desk.json(&format!("rank . --seeds 128 --steps 2000 --no-parity {flag}")));
    assert_eq!(raced["strategies"][0], full["strategies"][0]);
    assert!(raced["strategies"][2]["n"] == 16 && full["strategies"][2]["n"] == 128);
}

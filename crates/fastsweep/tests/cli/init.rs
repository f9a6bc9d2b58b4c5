//! `init`, on weights, selectors and edits.

use serde_json::Value;

use crate::support::{Desk, strategy};

fn with_status(draft: &Value, status: &str, field: &str) -> Vec<String> {
    let numbers = draft["numbers"].as_array().unwrap().iter().filter(|number| number["status"] == status);
    numbers.map(|number| number[field].as_str().unwrap().to_owned()).collect()
}

const NET: &str = "int256 x = int256(trade.amountY / 2e13);
    int256 sum;
    int256 z;
    z = -1436436 + (387414 * x) / 1000000;
    sum += 0 * (z < 0 ? int256(0) : z);
    z = 1364943 + (-1203502 * x) / 1000000;
    sum += 0 * (z < 0 ? int256(0) : z);
    z = -930163 + (-1505414 * x) / 1000000;
    sum += 0 * (z < 0 ? int256(0) : z);
    int256 fee = 40e14 + sum * 100;
    return (fee < 0 ? 0 : clampFee(uint256(fee)), 3e15);";

#[test]
fn a_net_whose_output_weights_are_zero_has_all_its_weights_varied_across_zero() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy("", NET));
    let draft = desk.json("init s.sol");
    let varied: Vec<_> =
        with_status(&draft, "varied", "written").into_iter().zip(with_status(&draft, "varied", "values")).collect();
    let crossing = varied.iter().filter(|(_, values)| values.contains("from = \"-") && !values.contains("to = \"-"));
    let crossing: Vec<_> = crossing.map(|(written, _)| written.as_str()).filter(|&written| written != "100").collect();
    assert_eq!(crossing[..9], ["-1436436", "387414", "0", "1364943", "-1203502", "0", "-930163", "-1505414", "0"]);
}

#[test]
fn selectors_are_left_out_and_a_family_is_one_line() {
    let declarations = "uint256 constant MODE = 2; int256 constant W_0 = 0; int256 constant W_1 = 0;";
    let body = "uint256 phase = trade.timestamp & 15;
        if (phase == 7 || MODE != 2) return (9e15, 9e15);
        int256 signed = 5e15 + W_0 * int256(phase) + W_1;
        uint256 fee = signed < 0 ? 0 : clampFee(uint256(signed));
        return (fee, fee + (phase + 13 - phase - 13) * 9e16);";
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy(declarations, body));
    let draft = desk.json("init s.sol");
    let left_out =
        with_status(&draft, "left_out", "written").into_iter().zip(with_status(&draft, "left_out", "reason"));
    let selectors: Vec<_> = left_out.filter(|(_, reason)| reason.contains("selector")).map(|(text, _)| text).collect();
    assert_eq!(selectors, ["2", "7", "2", "13", "13"]);
    assert!(desk.read("tune.toml").contains("\n\"W_*\" = { from = \"-"), "{}", desk.read("tune.toml"));
}

#[test]
fn new_since_varies_only_what_an_edit_added() {
    let desk = Desk::with(&[]);
    desk.write("old.sol", strategy("uint256 constant BASE = 3e15;", "return (BASE + trade.amountY / 40000, 4e15);"));
    let body = "return (BASE + trade.amountY / 50000 + trade.timestamp * 7e10, 4e15 + EXTRA);";
    desk.write("new.sol", strategy("uint256 constant EXTRA = 2e14; uint256 constant BASE = 4e15;", body));
    let draft = desk.json("init new.sol --new-since old.sol");
    assert_eq!(with_status(&draft, "varied", "written"), ["2e14", "7e10"]);
}

#[test]
fn a_file_that_names_its_parameters_keeps_its_other_numbers_as_written() {
    let names: Vec<_> = (0..15).map(|index| format!("F_{index}")).collect();
    let declarations: String = names.iter().map(|name| format!("uint256 constant {name} = 2e14;")).collect();
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy(&declarations, &format!("return ({}, 4e15);", names.join(" + "))));
    let draft = desk.json("init s.sol");
    assert_eq!(with_status(&draft, "optional", "written"), ["4e15", "3e15", "3e15"]);
    assert!(desk.read("tune.toml").contains("\n# afterSwap_1 = {"));
}

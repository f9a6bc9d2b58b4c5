//! `validate` on files where the official verdict is easy to miss.

use fastsweep_sol::BASE_FILES;

use crate::support::{Desk, golden, repository, strategy};

fn desk_with_case(name: &str) -> Desk {
    let desk = Desk::with(&[]);
    desk.write("s.sol", repository(&format!("parity/cases/{name}.sol")));
    desk
}

#[test]
fn a_verdict_that_depends_on_the_metadata_hash_needs_the_base_files() {
    let desk = desk_with_case("metadata_0");
    let first = desk.read("s.sol");
    desk.write("other.sol", first.replace("try 0", "try 1"));
    desk.write("windows.sol", first.replace("try 0", "try 1").replace('\n', "\r\n"));
    for file in ["s.sol", "other.sol"] {
        desk.run(&format!("validate {file}")).expect(1, &["metadata hash", "--contracts"]);
    }

    // Once these files count as the official ones, the hash is known, and a comment decides the verdict.
    BASE_FILES.iter().for_each(|(name, text)| desk.write(&format!("base/{name}"), text));
    desk.run("validate s.sol --contracts base").expect(1, &["has the forbidden opcode"]);
    desk.run("validate other.sol --contracts base").expect(0, &["validated successfully"]);
    desk.run("validate windows.sol --contracts base").expect(0, &["validated successfully"]);
}

#[test]
fn the_constructors_slots_count_in_validate_but_not_in_run() {
    let desk = desk_with_case("constructor_slot");
    desk.run("validate s.sol").expect(1, &["`afterInitialize` reverts", "the slots that the constructor wrote"]);
    desk.run("run s.sol --seeds 1 --steps 50").expect(0, &["Edge:"]);
}

#[test]
fn line_endings_are_read_as_the_official_engine_reads_them() {
    let desk = Desk::with(&[]);
    let continued = strategy("string constant A = \"a\\\nb\";", "return (0, 0);");
    desk.write("continued.sol", continued.replace('\n', "\r\n"));
    desk.run("validate continued.sol").expect(1, &["continued on the next line", "continued.sol:5:"]);
    desk.write("typo.sol", strategy("", "return (0, missing);").replace('\n', "\r\n"));
    desk.run("validate typo.sol").expect(1, &["solc: Undeclared", "typo.sol:7:20"]);
}

#[test]
fn a_constant_array_has_no_score_even_without_solc() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy("uint256[2] constant W = [uint256(30e14), 40e14];", "return (W[0], W[1]);"));
    desk.run("run s.sol --no-parity").expect(1, &["no constant arrays", "s.sol:5:"]);
}

#[test]
fn solcs_errors_get_the_hints_too() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", strategy("error Late();", "require(trade.timestamp < 9, Late()); return (0, 0);"));
    desk.run("validate s.sol").expect(1, &["solc:", "`require` takes no custom error"]);
}

#[test]
fn text_and_json_have_the_same_warnings() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", format!("{}/*{}*/", golden("gas_stuck"), " ".repeat(50_000)));
    let document = desk.json("validate s.sol");
    let warnings = document["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap());
    let warnings: Vec<_> = warnings.collect();
    assert!(warnings[0].contains("more than 50,000") && warnings[1].contains("the gas limit"), "{warnings:?}");
    desk.run("validate s.sol").expect(0, &warnings);
}

#[test]
fn it_says_that_it_simulates_unless_it_is_given_seeds() {
    let desk = Desk::with(&[]);
    desk.write("s.sol", golden("fixed_50"));
    let official = desk.run("validate s.sol").expect(0, &["on 1,000 seeds"]);
    assert!(official.err.contains("simulated on the 1,000 official seeds"), "{}", official.err);
    assert_eq!(desk.run("validate s.sol --seeds 3").expect(0, &["on 3 seeds"]).err, "");
}

//! The library's folders are layers. Each uses only those below it, and only `check` runs the evaluation pipeline.

use std::collections::HashMap;
use std::fs;

use walkdir::WalkDir;

use crate::support::repository;

/// These use every layer. Any other file at the top is for all layers to use, and uses none of them.
const ENTRY_POINTS: [&str; 3] = ["lib", "runner", "worker"];
const MAY_USE: [(&str, &[&str]); 6] = [
    ("engine", &[]),
    ("store", &["engine"]),
    ("check", &["engine"]),
    ("score", &["engine", "store", "check"]),
    ("search", &["engine", "store", "check", "score"]),
    ("insight", &["engine", "check", "score"]),
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The text of each statement that starts with `prefix`, after the prefix.
fn statements<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).filter_map(|rest| rest.split(';').next())
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let sources = repository().join("crates/fastsweep-study/src");
    let root = fs::read_to_string(sources.join("lib.rs")).unwrap();
    let mut home_of = HashMap::new();
    for export in statements(&root, "\npub use ").filter(|export| !export.starts_with("fastsweep_")) {
        home_of.extend(words(export).skip(1).map(|name| (name, words(export).next().unwrap())));
    }
    assert_eq!(home_of["Journal"], "store");

    let top_files = sources.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let top_files: Vec<_> = top_files.collect();
    let shared =
        top_files.iter().filter_map(|name| name.strip_suffix(".rs")).filter(|name| !ENTRY_POINTS.contains(name));
    let shared: Vec<_> = shared.collect();

    for (layer, below) in MAY_USE.into_iter().chain(shared.iter().map(|&file| (file, &[][..]))) {
        let path = if shared.contains(&layer) { sources.join(format!("{layer}.rs")) } else { sources.join(layer) };
        for file in WalkDir::new(path).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            let code = fs::read_to_string(file.path()).unwrap();
            for import in statements(&code, "use crate::") {
                let used: Vec<_> = match import.split_once("::") {
                    Some((module, _)) => vec![module],
                    None => words(import).filter_map(|name| home_of.get(name).copied()).collect(),
                };
                let is_allowed = |used: &&str| *used == layer || below.contains(used) || shared.contains(used);
                assert!(used.iter().all(is_allowed), "{} uses {import}", file.path().display());

                let runs_simulations = words(import).skip(2).any(|name| ["evaluate", "simulate"].contains(&name));
                assert!(layer == "engine" || layer == "check" || !runs_simulations, "{}", file.path().display());
            }
        }
    }
}

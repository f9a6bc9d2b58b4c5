//! Runs the commands of the README and the tutorial, and compares what they print with what those pages show.

use std::env;
use std::path::Path;

use crate::support::{Desk, Output, repository};

/// The contents of the page's code blocks in this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_readme_shows_real_output() {
    let strategy = "strategies/example-tuned/Strategy.sol";
    let desk = Desk::with(&[]);
    desk.write(strategy, repository(strategy));
    assert!(check_examples(&repository("README.md"), &desk) >= 1);
}

#[test]
fn the_tutorial_shows_real_output() {
    let page = repository("docs/tutorial.md");
    let desk = Desk::with(&[]);
    desk.write("Strategy.sol", blocks(&page, "solidity").next().unwrap());
    assert!(check_examples(&page, &desk) >= 10);
}

/// Returns the number of commands that it ran.
fn check_examples(page: &str, desk: &Desk) -> usize {
    let own_folder = Path::new(env!("CARGO_BIN_EXE_fastsweep")).parent().unwrap();
    let path = format!("{}:{}", own_folder.display(), env::var("PATH").unwrap());

    let examples: Vec<_> = blocks(page, "console").flat_map(|block| block.split("$ ").skip(1)).collect();
    for example in &examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let printed = Output::of(desk.program("sh").args(["-c", command]).env("PATH", &path)).expect(0, &[]).out;
        let mut rest = &printed[..];
        for passage in shown.split("...\n") {
            let after = rest.split_once(passage).map(|(_, after)| after);
            rest = after.unwrap_or_else(|| panic!("`{command}` does not print\n{passage}\nbut\n{printed}"));
        }
    }
    examples.len()
}

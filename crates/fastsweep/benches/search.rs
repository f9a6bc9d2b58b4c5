//! Measures how well the searches search: the tuner over five of its seeds, and races against full grids.
//!
//! `cargo bench --bench search` runs both parts, in about half an hour on two cores. `-- tuning racing` picks parts.

use std::path::{Path, PathBuf};

use fastsweep_study::{Journal, Result, Runner, Seeds, Settings, Study, TuneOptions, load_strategy};

const TRIALS: u64 = 20;
const FIXED_GRID: &str = "[params]
BID_BPS = { from = 5, to = 200, step = 5 }
ASK_BPS = { from = 8, to = 200, step = 8 }";
const WIDEN_GRID: &str = "[params]
BASE = { from = 1e15, to = 10e15, step = 1e15 }
LARGE = [1e15, 2.5e15, 5e15, 1e16, 2e16]
WIDEN = [5e14, 1e15, 2e15, 4e15, 8e15]
DECAY = [1e14, 3e14, 1e15, 3e15]";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn tuning(runner: &Runner) -> Result<()> {
    let study = Study::load(&repository("parity/studies/ewma_tune.toml"), &[])?;
    for tuner_seed in 0..5 {
        let options = TuneOptions { budget: Some(25_000), tuner_seed, ..TuneOptions::default() };
        let winner = runner.tune(&study, &options, &Journal::temporary()?)?.finalists_on_search_seeds.winner;
        let score = runner.run(&winner.expect("some finalist is valid"), &Seeds::OFFICIAL, None, |_, _| Ok(()))?;
        println!("tuner seed {tuner_seed}: {:.2} on the official seeds", score.mean_edge);
    }
    Ok(())
}

/// Each trial has 1,000 candidates, and 1,000 seeds of its own.
fn racing(runner: &Runner) -> Result<()> {
    for trial in 0..TRIALS {
        let (name, grid) = if trial % 4 == 1 { ("widen_decay", WIDEN_GRID) } else { ("fixed_50", FIXED_GRID) };
        let mut study = Study::for_strategy(
            &load_strategy(repository(&format!("parity/golden/strategies/{name}.sol")))?,
            None,
            grid,
        )?;
        study.set_seeds(Seeds::starting_at(1_000 * trial, 1_000)?)?;
        let full = runner.sweep(study.grid()?, &Journal::temporary()?)?;
        study.race = true;
        let raced = runner.sweep(study.grid()?, &Journal::temporary()?)?;
        let rank = full
            .candidates
            .iter()
            .position(|candidate| candidate.params == raced.candidates[0].params)
            .expect("the grids are the same");
        let (is_tied, share) =
            (full.candidates[rank].tied_with_best, raced.simulations as f64 / full.simulations as f64);
        println!(
            "{name:<12} the race's winner has rank {} (tied: {is_tied}), for {:.1}% of the simulations",
            rank + 1,
            100.0 * share
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|argument| argument == part);
    let runner = Runner::new(Settings { toolchain: None, ..Settings::default() })?;
    wants("tuning").then(|| tuning(&runner)).transpose()?;
    wants("racing").then(|| racing(&runner)).transpose().map(drop)
}

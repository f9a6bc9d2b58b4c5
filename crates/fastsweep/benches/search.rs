//! Measures how well the searches search: the tuner over five of its seeds, the coverage of intervals, and races against
//! full grids.
//!
//! `cargo bench --bench search` runs all parts, in about half an hour on two cores. `-- tuning intervals racing` picks
//! some.

use std::path::{Path, PathBuf};

use fastsweep_study::{
    Journal, MarketConfig, Result, Runner, Seeds, Settings, Study, TuneOptions, load_strategy, with_constants,
};

const TUNER_SEEDS: u64 = 5;
/// The fewest that the tuner gives a point of a slice, and as many as it holds out.
const SLICE_SEEDS: u64 = 64;
const HELD_OUT_SEEDS: u64 = 2_000;
/// Each constant is moved down and up, as far as the ends of a slice are.
const BELIEF_SLICES: [(&str, &str); 6] = [
    ("STEP_VARIANCE", "30e6"),
    ("RETAIL_HINT", "20000"),
    ("RIVAL_KEEP", "40"),
    ("AT_0", "15000"),
    ("AT_400", "36000"),
    ("DOUBT", "500"),
];
const EWMA_SLICES: [(&str, &str); 6] = [
    ("FLOOR", "BPS"),
    ("PRICE_GAIN_FIRST", "0.2e18"),
    ("OUTLIER", "240 * BPS"),
    ("RATE_KEEP", "0.01e18"),
    ("GUARD", "0.45e18"),
    ("LURE", "0.02e18"),
];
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
    let ewma = Study::load(&repository("parity/studies/ewma_tune.toml"), &[])?;
    let mut net = runner.study_varying(&repository("benchmarks/small_net.sol"), &[], &[])?;
    net.set_seeds(Seeds::starting_at(2_000, 1_600)?)?;
    for (name, study, budget) in [("ewma_tune.toml", &ewma, 4_000), ("small_net.sol from init", &net, 25_000)] {
        let mut scores = Vec::new();
        for tuner_seed in 0..TUNER_SEEDS {
            let options = TuneOptions { budget: Some(budget), tuner_seed, ..TuneOptions::default() };
            let winner = runner.tune(study, &options, &Journal::temporary()?)?.finalists_on_search_seeds.winner;
            let score = runner.run(&winner.expect("some finalist is valid"), &Seeds::OFFICIAL, None, |_, _| Ok(()))?;
            scores.push(score.mean_edge);
        }
        scores.sort_by(f64::total_cmp);
        println!("{name}, {budget} simulations: median {:.2} of {scores:.2?}", scores[scores.len() / 2]);
    }
    Ok(())
}

/// A mean difference on one block of seeds.
struct Estimate {
    mean: f64,
    se: f64,
    interval: [f64; 2],
}

/// Each series has one difference's estimates on several blocks. The mean of the other blocks stands for the truth.
fn print_coverage(name: &str, all_series: &[Vec<Estimate>]) {
    let mut trials = 0;
    let mut covered = 0;
    let mut covered_by_textbook = 0;
    for series in all_series {
        let sum: f64 = series.iter().map(|estimate| estimate.mean).sum();
        for Estimate { mean, se, interval: [low, high] } in series {
            let truth = (sum - mean) / (series.len() - 1) as f64;
            trials += 1;
            covered += u32::from((*low..=*high).contains(&truth));
            covered_by_textbook += u32::from((truth - mean).abs() <= 1.96 * se);
        }
    }
    println!(
        "{name}: {covered} of {trials} intervals cover the truth; 1.96 standard errors would {covered_by_textbook}"
    );
}

fn slice_intervals(runner: &Runner, path: &str, slices: &[(&str, &str)], blocks: u64) -> Result<()> {
    let slice =
        |(name, reach): &(&str, &str)| format!("[[params]]\n{name} = ['{name} - {reach}', '{name} + {reach}']\n");
    let text: String = slices.iter().map(slice).collect();
    let mut study = Study::for_strategy(&load_strategy(repository(path))?, None, &text)?;
    let mut series = std::collections::BTreeMap::<_, Vec<_>>::new();
    for block in 0..blocks {
        study.set_seeds(Seeds::starting_at(20_000 + block * SLICE_SEEDS, SLICE_SEEDS)?)?;
        for row in runner.sweep(study.grid()?, &Journal::temporary()?)?.candidates {
            if let (Some(mean), Some(se), Some(interval)) = (row.mean_diff, row.se, row.interval) {
                series.entry(row.params.to_string()).or_default().push(Estimate { mean, se, interval });
            }
        }
    }
    print_coverage(&format!("slices of {path}"), &Vec::from_iter(series.into_values()));
    Ok(())
}

/// The held-out seeds have no say in the search, so a held-out gain is a plain pair. Short simulations allow many.
fn held_out_intervals() -> Result<()> {
    let market = MarketConfig { steps: 200, ..MarketConfig::default() };
    let runner = Runner::new(Settings { toolchain: None, market, ..Settings::default() })?;
    let written = load_strategy(repository("parity/golden/strategies/ewma_filter.sol"))?;
    let tuned = with_constants(&written, &[("FLOOR", "9 * BPS"), ("SIZE_WEIGHT", "1.5e18"), ("VOL_KEEP", "0.6e18")])?;
    let estimate = |block: u64| {
        let seeds = Seeds::starting_at(block * HELD_OUT_SEEDS, HELD_OUT_SEEDS)?;
        let gain = runner.pair([&tuned, &written], &seeds, None, |_, _| Ok(()))?.paired;
        let (se, interval) = gain.se.zip(gain.interval).expect("there are enough seeds");
        Ok(Estimate { mean: gain.mean_diff, se, interval })
    };
    print_coverage("held-out gains", &[(0..200).map(estimate).collect::<Result<_>>()?]);
    Ok(())
}

fn intervals(runner: &Runner) -> Result<()> {
    slice_intervals(runner, "parity/golden/strategies/ewma_filter.sol", &EWMA_SLICES, 24)?;
    slice_intervals(runner, "strategies/belief/Strategy.sol", &BELIEF_SLICES, 16)?;
    held_out_intervals()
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
    wants("intervals").then(|| intervals(&runner)).transpose()?;
    wants("racing").then(|| racing(&runner)).transpose().map(drop)
}

//! How time and memory grow with workers, seeds and candidates.

use std::path::Path;

use crate::measure::{self, Cost, golden};

fn fastsweep(command: &str, file: &Path, flags: &str) -> Cost {
    measure::fastsweep(command, file, flags).expect("the repository's own files run")
}

fn median_pair(trials: usize, trial: impl FnMut() -> [f64; 2]) -> [f64; 2] {
    measure::median_pair(std::iter::repeat_with(trial).take(trials).collect())
}

fn median_ratio(trials: usize, trial: impl FnMut() -> [f64; 2]) -> f64 {
    let [above, below] = median_pair(trials, trial);
    above / below
}

pub fn scaling(trials: usize) {
    let ewma = golden("ewma_filter");
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let run = |flags| fastsweep("run", &ewma, flags);
    let grid = |strategy: &str, constant: &str, candidates: u32, flags| {
        let path = folder.path().join("grid.toml");
        let text = format!(
            "strategy = {:?}\n[params]\n{constant} = {{ from = 1, to = {candidates}, step = 1 }}",
            golden(strategy)
        );
        std::fs::write(&path, text).expect("the study can be written");
        fastsweep("sweep", &path, &format!("--no-parity {flags}"))
    };
    run("--seeds 1");
    let few = "--seeds 1000 --workers 1";
    let many = "--seeds 10000 --workers 1";
    let speedup = median_ratio(trials, || [many, "--seeds 10000 --workers 2"].map(|flags| run(flags).wall));
    println!("two workers against one:                {speedup:.2}x");
    let growth = median_ratio(trials, || [many, few].map(|flags| run(flags).cpu));
    println!("ten times the seeds:                    {growth:.2}x the time");
    let simulation = || run(few).cpu / 1000.0;
    let candidates = |count| grid("ewma_filter", "FLOOR", count, "--seeds 32").cpu;
    println!(
        "ten times the candidates:               {:.2}x the time",
        median_ratio(trials, || [640, 64].map(candidates))
    );
    let candidate = median_ratio(trials, || [candidates(64) / 64.0, simulation()]);
    println!("a candidate on 32 seeds:                {candidate:.1} simulations' time");
    for name in ["fixed_50", "ewma_filter"] {
        let time = |command| fastsweep(command, &golden(name), "--workers 1").cpu;
        println!(
            "explain against run, {name:<18} {:.2}x the time",
            median_ratio(trials, || ["explain", "run"].map(time))
        );
    }
    let [start, simulation] = median_pair(trials, || {
        let short = (0..20).map(|_| run("--seeds 16 --workers 1").cpu).sum::<f64>() / 20.0;
        let simulation = simulation();
        [short - 16.0 * simulation, simulation]
    });
    println!("start-up and compiling:                 {:.1} ms, or {:.1} simulations", start * 1e3, start / simulation);
    println!(
        "100,000 seeds:                          {:.0} MB",
        fastsweep("run", &golden("widen_decay"), "--seeds 100000").megabytes
    );
    println!(
        "100,000 seeds by 64 candidates:         {:.0} MB",
        grid("fixed_50", "BID_BPS", 64, "--seeds 100000").megabytes
    );
}

//! Times the `fastsweep` command, beside the official `amm-match` if that is on the PATH.
//!
//! `cargo bench --bench speed` runs every part. `-- ratios evm scaling` picks parts, and each further argument that is
//! a `.sol` or `.toml` file is timed as a run or a grid.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use fastsweep_study::Study;
use wait4::Wait4;

/// The official engine's start-up is taken out by timing two runs. It keeps 16 MB for each simulation.
const OFFICIAL_RUNS: [u32; 2] = [1, 21];
const TRIALS: usize = 3;

struct Cost {
    cpu: f64,
    wall: f64,
    megabytes: f64,
}

fn measure(command: &mut Command) -> Cost {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).spawn().expect("the command starts");
    let used = child.wait4().expect("the command ends");
    assert!(used.status.success(), "{command:?} failed");
    Cost {
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        wall: started.elapsed().as_secs_f64(),
        megabytes: used.rusage.maxrss as f64 / 1e6,
    }
}

/// Runs in a new folder, so that no journal has the answers already.
fn fastsweep(command: &str, file: &Path, flags: &str) -> Cost {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    measure(
        Command::new(env!("CARGO_BIN_EXE_fastsweep"))
            .arg(command)
            .arg(file)
            .args(flags.split_whitespace())
            .current_dir(&folder),
    )
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn golden(name: &str) -> PathBuf {
    repository(&format!("parity/golden/strategies/{name}.sol"))
}

/// Of several trials, the two figures whose ratio is the median. Other work on a machine can double a single time.
fn median_pair(mut trial: impl FnMut() -> [f64; 2]) -> [f64; 2] {
    let mut pairs = [(); TRIALS].map(|()| trial());
    pairs.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    pairs[TRIALS / 2]
}

fn median_ratio(trial: impl FnMut() -> [f64; 2]) -> f64 {
    let [above, below] = median_pair(trial);
    above / below
}

/// CPU seconds a simulation of the official engine, or NaN without it.
fn official(strategy: &Path) -> f64 {
    let Ok(program) = which::which("amm-match") else { return f64::NAN };
    let [few, many] = OFFICIAL_RUNS.map(|count| {
        let mut command = Command::new(&program);
        measure(command.arg("run").arg(strategy).args(["--simulations", &count.to_string()]).env("N_WORKERS", "1")).cpu
    });
    (many - few) / f64::from(OFFICIAL_RUNS[1] - OFFICIAL_RUNS[0])
}

/// Times the two engines in turn. `ours` gives CPU seconds a simulation.
fn compare(label: &str, file: &Path, strategy: &Path, ours: impl Fn() -> f64) {
    let [ours, official] = median_pair(|| [ours(), official(strategy)]).map(|seconds| seconds * 1e3);
    let beside = match official.is_nan() {
        true => "amm-match is not on the PATH".to_owned(),
        false => format!("{official:>8.1} ms {:>7.1}x", official / ours),
    };
    println!("{label:<5} {:<28} {ours:>9.3} ms {beside}", file.file_name().unwrap_or_default().display());
}

fn compare_run(label: &str, strategy: &Path, seeds: u32, flags: &str) {
    // This fills solc's cache.
    fastsweep("run", strategy, "--seeds 1");
    let flags = format!("--seeds {seeds} --workers 1 {flags}");
    compare(label, strategy, strategy, || fastsweep("run", strategy, &flags).cpu / f64::from(seeds));
}

fn compare_grid(path: &Path) {
    let study = Study::load(path, &[]).expect("the study is valid");
    let simulations = study.grid().expect("the study is a grid").size() * study.seeds().count();
    // This fills solc's cache with the winner.
    fastsweep("sweep", path, "");
    let strategy = Path::new(study.strategy().path());
    compare("grid", path, strategy, || fastsweep("sweep", path, "--workers 1").cpu / simulations as f64);
}

fn scaling() {
    let (ewma, folder) = (golden("ewma_filter"), tempfile::tempdir().expect("there is a temporary folder"));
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
    let (few, many) = ("--seeds 1000 --workers 1", "--seeds 10000 --workers 1");
    let speedup = median_ratio(|| [many, "--seeds 10000 --workers 2"].map(|flags| run(flags).wall));
    println!("two workers against one:                {speedup:.2}x");
    let growth = median_ratio(|| [many, few].map(|flags| run(flags).cpu));
    println!("ten times the seeds:                    {growth:.2}x the time");
    let simulation = || run(few).cpu / 1000.0;
    let candidates = |count| grid("ewma_filter", "FLOOR", count, "--seeds 32").cpu;
    println!("ten times the candidates:               {:.2}x the time", median_ratio(|| [640, 64].map(candidates)));
    let candidate = median_ratio(|| [candidates(64) / 64.0, simulation()]);
    println!("a candidate on 32 seeds:                {candidate:.1} simulations' time");
    for name in ["fixed_50", "ewma_filter"] {
        let time = |command| fastsweep(command, &golden(name), "--workers 1").cpu;
        println!("explain against run, {name:<18} {:.2}x the time", median_ratio(|| ["explain", "run"].map(time)));
    }
    let [start, simulation] = median_pair(|| {
        let (short, simulation) =
            ((0..20).map(|_| run("--seeds 16 --workers 1").cpu).sum::<f64>() / 20.0, simulation());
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

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let wants = |part: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == part);
    println!("CPU time a simulation: {:>24} {:>11} {:>8}", "fastsweep", "official", "ratio");
    if wants("ratios") {
        for (strategy, grid) in
            [("fixed_50", "fixed"), ("widen_decay", "widen"), ("ewma_filter", "ewma"), ("lattice_filter", "lattice")]
        {
            compare_run("run", &golden(strategy), 1000, "");
            compare_grid(&repository(&format!("parity/studies/{grid}_grid.toml")));
        }
        compare_run("run", &repository("parity/spline_filter.sol"), 1000, "");
    }
    if wants("evm") {
        for strategy in ["widen_decay", "ewma_filter"].map(golden) {
            compare_run("evm", &strategy, 30, "--engine evm");
        }
    }
    for file in arguments.iter().map(|argument| repository("").join(argument)) {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("sol") => compare_run("run", &file, 1000, ""),
            Some("toml") => compare_grid(&file),
            _ => {}
        }
    }
    if wants("scaling") {
        scaling();
    }
}

//! Times the `fastsweep` command, beside the official `amm-match` if that is on the PATH.
//!
//! `cargo bench --bench speed` runs every part. `-- ratios evm scaling` picks parts, and each further argument that is
//! a `.sol` or `.toml` file is timed as a run or a grid.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use fastsweep_study::Study;
use wait4::Wait4;

/// The official engine's start-up is taken out by timing two runs. It keeps 16 MB for each simulation.
const OFFICIAL_RUNS: [u32; 2] = [1, 21];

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

/// CPU seconds a simulation of the official engine, by strategy.
#[derive(Default)]
struct Official(HashMap<PathBuf, Option<f64>>);

impl Official {
    fn seconds(&mut self, strategy: &Path) -> Option<f64> {
        *self.0.entry(strategy.canonicalize().expect("the strategy exists")).or_insert_with(|| {
            let program = which::which("amm-match").ok()?;
            let run = |count: u32| {
                measure(
                    Command::new(&program)
                        .arg("run")
                        .arg(strategy)
                        .args(["--simulations", &count.to_string()])
                        .env("N_WORKERS", "1"),
                )
                .cpu
            };
            run(1);
            let [few, many] = OFFICIAL_RUNS;
            Some((run(many) - run(few)) / f64::from(many - few))
        })
    }

    fn report(&mut self, label: &str, file: &Path, strategy: &Path, seconds: f64) {
        let beside = self.seconds(strategy).map_or("amm-match is not on the PATH".to_owned(), |official| {
            format!("{:>8.1} ms {:>7.1}x", official * 1e3, official / seconds)
        });
        println!(
            "{label:<5} {:<28} {:>9.3} ms {beside}",
            file.file_name().unwrap_or_default().display(),
            seconds * 1e3
        );
    }

    /// The first run fills solc's cache.
    fn run(&mut self, strategy: &Path) {
        fastsweep("run", strategy, "--seeds 1");
        self.report("run", strategy, strategy, fastsweep("run", strategy, "--seeds 1000 --workers 1").cpu / 1000.0);
    }

    fn grid(&mut self, path: &Path) {
        let study = Study::load(path, &[]).expect("the study is valid");
        let simulations = study.grid().expect("the study is a grid").size() * study.seeds().count();
        fastsweep("sweep", path, "");
        self.report(
            "grid",
            path,
            Path::new(study.strategy().path()),
            fastsweep("sweep", path, "--workers 1").cpu / simulations as f64,
        );
    }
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
    let [few, many, parallel] =
        ["--seeds 1000 --workers 1", "--seeds 10000 --workers 1", "--seeds 10000 --workers 2"].map(run);
    let simulation = many.cpu / 10_000.0;
    println!("two workers against one:                {:.2}x", many.wall / parallel.wall);
    println!("ten times the seeds:                    {:.2}x the time", many.cpu / few.cpu);
    let [few, many] = [64, 640].map(|candidates| grid("ewma_filter", "FLOOR", candidates, "--seeds 32"));
    println!("ten times the candidates:               {:.2}x the time", many.cpu / few.cpu);
    println!("a candidate on 32 seeds:                {:.1} simulations' time", many.cpu / 640.0 / simulation);
    let start = (0..20).map(|_| run("--seeds 16 --workers 1").cpu).sum::<f64>() / 20.0 - 16.0 * simulation;
    for name in ["fixed_50", "ewma_filter"] {
        let [run, explain] = ["run", "explain"].map(|command| fastsweep(command, &golden(name), "--workers 1").cpu);
        println!("explain against run, {name:<18} {:.2}x the time", explain / run);
    }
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
    let mut official = Official::default();
    println!("CPU time a simulation: {:>24} {:>11} {:>8}", "fastsweep", "official", "ratio");
    if wants("ratios") {
        for (strategy, grid) in
            [("fixed_50", "fixed"), ("widen_decay", "widen"), ("ewma_filter", "ewma"), ("lattice_filter", "lattice")]
        {
            official.run(&golden(strategy));
            official.grid(&repository(&format!("parity/studies/{grid}_grid.toml")));
        }
        official.run(&repository("parity/spline_filter.sol"));
    }
    if wants("evm") {
        for strategy in ["widen_decay", "ewma_filter"].map(golden) {
            fastsweep("run", &strategy, "--seeds 1");
            official.report(
                "evm",
                &strategy,
                &strategy,
                fastsweep("run", &strategy, "--seeds 30 --workers 1 --engine evm").cpu / 30.0,
            );
        }
    }
    for file in arguments.iter().map(|argument| repository("").join(argument)) {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("sol") => official.run(&file),
            Some("toml") => official.grid(&file),
            _ => {}
        }
    }
    if wants("scaling") {
        scaling();
    }
}

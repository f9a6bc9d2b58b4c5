//! Times the `fastsweep` command, beside the official `amm-match` if that is on the PATH.
//!
//! `cargo bench --bench speed` runs every part, and `cargo bench --bench speed -- --help` says how to run less.

mod measure;
mod scaling;

use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::process::Command;

use clap::Parser;
use fastsweep_study::{Study, constants, load_strategy};

use measure::{Result, fastsweep, golden, measure, median_pair, repository};

const PARTS: [&str; 4] = ["ratios", "styles", "evm", "scaling"];

#[derive(Parser)]
struct Benchmark {
    /// `ratios`, `styles`, `evm`, `scaling`, a strategy, a grid, or a folder of those. Paths start at the repository
    targets: Vec<String>,
    /// Also time a grid of 64 candidates around each strategy that a path names
    #[arg(long)]
    grids: bool,
    /// Each row is the median of so many
    #[arg(long, default_value = "3")]
    trials: NonZero<usize>,
    /// The seeds of a run
    #[arg(long, default_value_t = 1000)]
    seeds: u32,
    /// The seeds of a grid [default: the study's own, and 64 with --grids]
    #[arg(long)]
    grid_seeds: Option<u32>,
    /// The official engine's simulations per trial. 0 leaves it out. It keeps 16 MB for each
    #[arg(long, default_value_t = 20)]
    official: u32,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

impl Benchmark {
    /// CPU seconds per simulation of the official engine, or NaN without it.
    fn official_seconds(&self, strategy: &Path) -> Result<f64> {
        let Some(program) = which::which("amm-match").ok().filter(|_| self.official > 0) else { return Ok(f64::NAN) };
        let seconds = |simulations: u32, flags: &[&str]| {
            let mut command = Command::new(&program);
            command.arg("run").arg(strategy).args(["--simulations", &simulations.to_string()]);
            measure(command.args(flags).env("N_WORKERS", "1")).map(|cost| cost.cpu)
        };
        // This fills any cache that its solc has. The difference of the next two runs leaves out its start-up.
        seconds(1, &["--steps", "1"])?;
        Ok((seconds(1 + self.official, &[])? - seconds(1, &[])?) / f64::from(self.official))
    }

    /// Times the two engines in turn. `ours` gives CPU seconds per simulation.
    fn compare(&self, strategy: &Path, ours: impl Fn() -> Result<f64>) -> Result<[f64; 2]> {
        let trial = |_| Ok([ours()?, self.official_seconds(strategy)?]);
        (0..self.trials.get()).map(trial).collect::<Result<_>>().map(median_pair)
    }

    fn time_run(&self, strategy: &Path, seeds: u32, flags: &str) -> Result<[f64; 2]> {
        // This fills solc's cache.
        fastsweep("run", strategy, "--seeds 1 --steps 1")?;
        let flags = format!("--seeds {seeds} --workers 1 {flags}");
        self.compare(strategy, || Ok(fastsweep("run", strategy, &flags)?.cpu / f64::from(seeds)))
    }

    fn time_grid(&self, path: &Path) -> Result<[f64; 2]> {
        let study = Study::load(path, &[]).map_err(|error| error.cause().message)?;
        let seeds = self.grid_seeds.map_or(study.seeds().count(), |seeds| seeds as usize);
        let simulations = study.grid().map_err(|error| error.cause().message)?.size() * seeds;
        let flags = self.grid_seeds.map(|seeds| format!("--seeds {seeds}")).unwrap_or_default();
        // This fills solc's cache with the winner.
        fastsweep("sweep", path, &flags)?;
        let ours = || Ok(fastsweep("sweep", path, &format!("{flags} --workers 1"))?.cpu / simulations as f64);
        self.compare(Path::new(study.strategy().path()), ours)
    }

    fn compare_run(&self, label: &str, strategy: &Path, seeds: u32, flags: &str) {
        print_row(label, strategy, self.time_run(strategy, seeds, flags));
    }

    fn compare_grid(&self, path: &Path) {
        print_row("grid", path, self.time_grid(path));
    }

    fn compare_grid_around(&self, strategy: &Path) {
        let Some(text) = grid_around(strategy) else {
            return println!("grid  {} has no number of a fee's size to vary", strategy.display());
        };
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let path = folder.path().join(strategy.file_name().unwrap_or_default()).with_extension("toml");
        fs::write(&path, text).expect("the study can be written");
        self.compare_grid(&path);
    }

    fn compare_path(&self, path: &Path) {
        assert!(path.exists(), "{} does not exist, and is not one of {PARTS:?}", path.display());
        if let Ok(entries) = path.read_dir() {
            let mut paths: Vec<_> = entries.map(|entry| entry.expect("the folder can be read").path()).collect();
            paths.sort();
            return paths.iter().filter(|path| path.is_file()).for_each(|path| self.compare_path(path));
        }
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("sol") => {
                self.compare_run("run", path, self.seeds, "");
                if self.grids {
                    self.compare_grid_around(path);
                }
            }
            Some("toml") => self.compare_grid(path),
            _ => {}
        }
    }

    fn ratios(&self) {
        let grid = |name| repository(&format!("parity/studies/{name}_grid.toml"));
        for (strategy, study) in [
            (golden("fixed_50"), grid("fixed")),
            (golden("widen_decay"), grid("widen")),
            (golden("ewma_filter"), grid("ewma")),
            (golden("lattice_filter"), grid("lattice")),
            (repository("strategies/belief/Strategy.sol"), repository("benchmarks/belief_grid.toml")),
        ] {
            self.compare_run("run", &strategy, self.seeds, "");
            self.compare_grid(&study);
        }
        self.compare_run("run", &repository("parity/spline_filter.sol"), self.seeds, "");
    }

    fn run(&self, target: &str) {
        match target {
            "ratios" => self.ratios(),
            "styles" => self.compare_path(&repository("benchmarks/styles")),
            "evm" => {
                for strategy in ["widen_decay", "ewma_filter"].map(golden) {
                    self.compare_run("evm", &strategy, self.seeds.min(30), "--engine evm");
                }
            }
            "scaling" => scaling::scaling(self.trials.get()),
            path => self.compare_path(&repository(path)),
        }
    }
}

/// A folder of others' files may hold one that is refused. Its row says why, and the benchmark goes on.
fn print_row(label: &str, file: &Path, seconds: Result<[f64; 2]>) {
    let figures = match seconds.map(|both| both.map(|seconds| seconds * 1e3)) {
        Ok([ours, official]) if official.is_nan() => format!("{ours:>9.3} ms without amm-match"),
        Ok([ours, official]) => format!("{ours:>9.3} ms {official:>8.1} ms {:>7.1}x", official / ours),
        Err(cause) => cause,
    };
    println!("{label:<5} {:<28} {figures}", file.file_name().unwrap_or_default().display());
}

/// A study of 64 candidates that vary the strategy's first two numbers of a fee's or a rate's size by up to a fifth.
fn grid_around(strategy: &Path) -> Option<String> {
    const FEE_SIZED: std::ops::Range<u64> = 100_000_000_000_000..500_000_000_000_000_000;
    let numbers = constants(&load_strategy(strategy).ok()?).ok()?.0;
    let values = numbers.iter().filter_map(|(name, number)| Some((name, u64::try_from(number.integer()?).ok()?)));
    let varied: Vec<_> = values.filter(|(_, value)| FEE_SIZED.contains(value)).take(2).collect();
    let count: u64 = [64, 8][varied.len().checked_sub(1)?];
    let mut text = format!("strategy = {strategy:?}\nseeds = \"0..63\"\n[params]\n");
    for (name, value) in varied {
        let step = value * 2 / 5 / count;
        let from = value - step * count / 2;
        text += &format!("{name:?} = {{ from = {from}, to = {}, step = {step} }}\n", from + step * (count - 1));
    }
    Some(text)
}

fn main() {
    let benchmark = Benchmark::parse();
    println!("CPU time per simulation: {:>22} {:>11} {:>8}", "fastsweep", "official", "ratio");
    match &benchmark.targets[..] {
        [] => PARTS.iter().for_each(|part| benchmark.run(part)),
        targets => targets.iter().for_each(|target| benchmark.run(target)),
    }
}

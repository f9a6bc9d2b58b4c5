//! The evaluation pipeline: clusters and interruptions change no result.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fastsweep_jit::BackEnd;
use fastsweep_study::{
    Cluster, JitOptions, Journal, MarketConfig, Oracle, Preview, Progress, Result, Seeds, Settings, Source, Study,
    ToolchainOptions, do_job, json, with_constants,
};
use serde::Serialize;

use crate::support::{checked, golden_strategy, runner, toolchain_options, unchecked};

const SHORT: u32 = 200;

fn short(settings: Settings) -> Settings {
    Settings { market: MarketConfig { steps: SHORT, ..MarketConfig::default() }, ..settings }
}

fn untimed(result: &impl Serialize) -> String {
    json(result).lines().filter(|line| !line.contains("seconds_per_simulation")).collect()
}

/// Does each job on this thread, and keeps its text.
#[derive(Clone, Default)]
struct OneThread(Arc<Mutex<Vec<String>>>);

impl Cluster for OneThread {
    fn width(&self) -> usize {
        3
    }

    fn run(&self, proof: &str, jobs: Vec<String>) -> Result<Vec<String>> {
        do_job(proof)?;
        self.0.lock().unwrap().extend(jobs.clone());
        jobs.iter().map(|job| do_job(job)).collect()
    }
}

#[test]
fn a_pair_on_a_cluster_has_the_local_bits() {
    let cluster = OneThread::default();
    let sources = ["revert_rolls_back", "widen_decay"].map(golden_strategy);
    let pair = |settings| {
        let mut simulations = Vec::new();
        let comparison =
            runner(short(settings)).pair(sources.each_ref(), &Seeds::first(150).unwrap(), None, |_, both| {
                simulations.push(json(both[0]));
                Ok(())
            });
        (untimed(&comparison.unwrap()), simulations)
    };
    assert!(pair(Settings { cluster: Some(Box::new(cluster.clone())), ..checked() }) == pair(checked()));

    let jobs = cluster.0.lock().unwrap();
    assert!(jobs.len() > 1);
    let of_another_build = jobs[0].replacen(concat!(env!("CARGO_PKG_VERSION"), "+"), "0.0.0+", 1);
    assert!(do_job(&of_another_build).unwrap_err().cause().contains("the client has 0.0.0+"));
}

/// Cancels the work once so many simulations have finished.
#[derive(Clone)]
struct CancelAfter(u64, Arc<AtomicU64>);

impl Progress for CancelAfter {
    fn advance(&self, simulations: u64) {
        self.1.fetch_add(simulations, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.1.load(Relaxed) >= self.0
    }
}

#[test]
fn an_interrupted_wave_keeps_the_simulations_that_finished() {
    let text = "seeds = '0..499'\n[params]\nBASE = [1e15, 2e15, 3e15]";
    let study = Study::for_strategy(&golden_strategy("widen_decay"), None, text).unwrap();
    let sweep = |settings, journal: &Journal| runner(short(settings)).sweep(study.grid().unwrap(), journal);
    let journal = Journal::temporary().unwrap();
    let progress = Box::new(CancelAfter(500 + 700, Arc::default()));
    assert!(sweep(Settings { progress, workers: Some(1), ..unchecked() }, &journal).is_err());

    // A cluster shows what is simulated when the sweep resumes.
    let cluster = OneThread::default();
    let resumed = sweep(Settings { cluster: Some(Box::new(cluster.clone())), ..unchecked() }, &journal).unwrap();
    let simulations = |job: &String| {
        let job: serde_json::Value = serde_json::from_str(job).unwrap();
        job["files"].as_array().unwrap().len() * job["seeds"].as_array().unwrap().len()
    };
    let redone: usize = cluster.0.lock().unwrap().iter().map(simulations).sum();
    assert!((1..=800).contains(&redone), "{redone}");
    assert_eq!(untimed(&resumed), untimed(&sweep(unchecked(), &Journal::temporary().unwrap()).unwrap()));
}

#[test]
fn a_candidate_s_verdict_does_not_depend_on_those_before_it() {
    let fills = "for (uint256 i; i < 11; ++i) slots[i] = trade.reserveY + i;";
    let work = "uint256 n = trade.reserveY; for (uint256 j; j < ROUNDS; ++j) n = n * 3 / 4 + 1; slots[0] = n;";
    let text = golden_strategy("gas_stuck").text().replace(fills, work) + "uint256 constant ROUNDS = 2;";
    let strategy = Source::new("rounds.sol", &text);
    let seeds = Seeds::first(2).unwrap();
    let verdicts = |rounds: &[&str]| {
        let candidates: Vec<_> = rounds.iter().map(|&rounds| vec![("ROUNDS", rounds)]).collect();
        let results = runner(short(checked())).edges(&strategy, &candidates, &seeds).unwrap();
        results.into_iter().map(|result| result.edges).collect::<Vec<_>>()
    };
    let [fits, breaches] = ["700", "2000"];
    let forwards = verdicts(&[fits, breaches]);
    assert_eq!(verdicts(&[breaches, fits]), [forwards[1].clone(), forwards[0].clone()]);
    assert!(forwards[0].is_ok());

    let alone = runner(short(checked())).run(
        &with_constants(&strategy, &[("ROUNDS", breaches)]).unwrap(),
        &seeds,
        None,
        |_, _| Ok(()),
    );
    assert_eq!(forwards[1], Err(alone.unwrap_err().cause()));
}

#[derive(Clone, Default)]
struct Terminal(Arc<Mutex<Option<Preview>>>);

impl Progress for Terminal {
    fn wants_preview(&self) -> bool {
        true
    }

    fn preview(&self, preview: &Preview) {
        *self.0.lock().unwrap() = Some(preview.clone());
    }
}

#[test]
fn a_preview_comes_while_solc_works_and_is_no_result() {
    let folder = tempfile::tempdir().unwrap();
    let solc = folder.path().join("solc");
    std::fs::write(
        &solc,
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 'Version: 0.8.24+commit' && exit\nsleep 1\nexit 1",
    )
    .unwrap();
    std::fs::set_permissions(&solc, PermissionsExt::from_mode(0o755)).unwrap();
    let toolchain = Some(ToolchainOptions { solc: Some(solc), cache: folder.path().into(), ..toolchain_options() });

    let terminal = Terminal::default();
    let run =
        |settings| runner(short(settings)).run(&golden_strategy("widen_decay"), &Seeds::first(8)?, None, |_, _| Ok(()));
    assert!(run(Settings { toolchain, progress: Box::new(terminal.clone()), ..unchecked() }).is_err());
    let score = run(unchecked()).unwrap();
    assert_eq!(*terminal.0.lock().unwrap(), Some(Preview { n: 8, mean_edges: vec![score.mean_edge], se: score.se }));
}

#[test]
fn oracles_give_the_same_edges_on_every_back_end_and_on_a_cluster() {
    let informed = "function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        if (slots[30] > 60e18) return (absDiff(slots[31], wdiv(trade.reserveY, trade.reserveX)) / 1000, 3e15);";
    let text = golden_strategy("widen_decay").text().to_owned();
    let source = Source::new("informed.sol", &text.replace(informed.lines().next().unwrap(), informed));
    let oracles = ["31=fair_price", "30=order_size"].map(|text| Oracle::parse(text).unwrap()).to_vec();
    let edges = |settings| {
        let results = runner(short(settings)).edges(&source, &[Vec::<(&str, &str)>::new()], &Seeds::first(40).unwrap());
        results.unwrap().remove(0).edges.unwrap()
    };
    let with_jit = |jit| Settings { oracles: oracles.clone(), jit, ..unchecked() };
    let interpreted = edges(with_jit(JitOptions { warm_up: u64::MAX, ..JitOptions::default() }));
    assert_ne!(interpreted, edges(unchecked()));
    for back_end in [BackEnd::Scalar, BackEnd::Columns] {
        let jit = JitOptions { back_end: Some(back_end), warm_up: 50, ..JitOptions::default() };
        assert_eq!(edges(with_jit(jit)), interpreted, "{back_end:?}");
    }
    let cluster = Some(Box::new(OneThread::default()) as _);
    assert_eq!(edges(Settings { cluster, ..with_jit(JitOptions::default()) }), interpreted);

    let candidates = [source];
    let runner = runner(with_jit(JitOptions::default()));
    assert!(runner.trial(&candidates, "best.sol".as_ref()).is_err_and(|error| error.cause().contains("no oracle")));
}

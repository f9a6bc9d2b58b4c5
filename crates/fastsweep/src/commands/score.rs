//! `run` and `pair`.

use std::path::PathBuf;

use fastsweep_study::{Engine, Folder, GasReport, JitOptions, Result, Runner, Score, Seeds, Settings, Source, grouped};
use serde::Serialize;

use super::{Report, load, short_name};
use crate::args::{PairArgs, RunArgs, Scoring};
use crate::export::{self, CsvFile, pair_row, simulation_row};
use crate::text::{Page, count, paired, tell, with_error, worst_seeds};

const BPS_PER_UNIT: f64 = 1e4;

/// A paired run on more seeds than this keeps a journal even without `--out`.
fn is_long(engine: Engine, seeds: &Seeds) -> bool {
    seeds.count() > if engine == Engine::Evm { 1_024 } else { 20_000 }
}

fn open_folder(
    args: &Scoring,
    runner: &Runner,
    sources: &[&Source],
    seeds: &Seeds,
    inputs: &[PathBuf],
    file: &str,
) -> Result<Folder> {
    let seeds = seeds.key();
    let parts: Vec<_> = sources.iter().map(|source| source.text()).chain([&*seeds]).collect();
    Folder::open(args.outputs.out.as_deref(), &short_name(&inputs[0]), &runner.key(&parts), &[file], inputs)
}

fn save(folder: Option<Folder>, file: &str, document: &impl Serialize) -> Result<()> {
    folder.map(|folder| folder.write(file, export::json(document))).transpose().map(drop)
}

pub fn run(args: &RunArgs) -> Result<Report> {
    const FILE: &str = "run.json";
    let (scoring, inputs) = (&args.scoring, [args.strategy.clone()]);
    let jit = JitOptions { keep_listing: args.dump, ..JitOptions::default() };
    let (runner, seeds) = (Runner::new(Settings { jit, ..scoring.settings() })?, scoring.seeds.or_official()?);
    let source = load(&args.strategy, &scoring.constants.set)?;
    let mut csv = CsvFile::create(scoring.outputs.csv.as_deref(), &inputs)?;
    let folder = scoring
        .outputs
        .out
        .is_some()
        .then(|| open_folder(scoring, &runner, &[&source], &seeds, &inputs, FILE))
        .transpose()?;

    let market = runner.settings().market;
    let score = runner.run(&source, &seeds, folder.as_ref().map(Folder::journal), |name, simulation| {
        csv.put(|| simulation_row(name, simulation, &market))
    })?;
    drop(runner);
    csv.finish()?;
    save(folder, FILE, &score)?;
    score.listing.as_deref().into_iter().for_each(tell);
    Ok(Report::new(&scoring.common, &score, |page| {
        page.field("Strategy", format!("{} ({})", score.name, source.path()));
        page.field("Seeds", format!("{} ({})", score.seeds, count(score.n, "simulation")));
        page.field("Mean edge", with_error(score.mean_edge, score.se, 2));
        page.field("  retail", format!("{:+.2}", score.mean_retail_edge));
        page.field("  arbitrage", format!("{:+.2}", score.mean_arb_edge));
        page.field("Rival's edge", format!("{:.2}", score.mean_rival_edge));
        page.field(
            "Mean fees",
            format!(
                "bid {:.2} bps, ask {:.2} bps",
                score.mean_bid_fee * BPS_PER_UNIT,
                score.mean_ask_fee * BPS_PER_UNIT
            ),
        );
        page.field("Calls", grouped(score.calls));
        page.failures("Failed calls", &score.failures);
        page.verification("Checked", &score.verification);
        page.platform(score.reproduces_golden_seed);
        gas_table(page, &[(&score.name, &score)]);
        page.line("");
        // Entrants' scripts read this line, as they read the official engine's.
        page.line(format!("{} Edge: {:.2}", score.name, score.mean_edge));
    }))
}

pub fn pair(args: &PairArgs) -> Result<Report> {
    const FILE: &str = "pair.json";
    let (scoring, inputs) = (&args.scoring, [args.a.clone(), args.b.clone()]);
    let (runner, seeds) = (Runner::new(scoring.settings())?, scoring.seeds.or_official()?);
    let sources = [&load(&args.a, &scoring.constants.set)?, &load(&args.b, &[])?];
    let mut csv = CsvFile::create(scoring.outputs.csv.as_deref(), &inputs)?;
    let keeps_journal = scoring.outputs.out.is_some() || is_long(runner.settings().engine, &seeds);
    let folder = keeps_journal.then(|| open_folder(scoring, &runner, &sources, &seeds, &inputs, FILE)).transpose()?;

    let market = runner.settings().market;
    let comparison = runner.pair(sources, &seeds, folder.as_ref().map(Folder::journal), |[name, _], both| {
        csv.put(|| pair_row(name, both, &market))
    })?;
    drop(runner);
    csv.finish()?;
    save(folder, FILE, &comparison)?;
    Ok(Report::new(&scoring.common, &comparison, |page| {
        let arms = [("A", &comparison.a), ("B", &comparison.b)];
        for ((arm, score), source) in arms.iter().zip(sources) {
            page.field(arm, format!("{} ({})", score.name, source.path()));
            page.field("  mean edge", with_error(score.mean_edge, score.se, 2));
            page.failures("  failed", &score.failures);
            page.verification("  checked", &score.verification);
        }
        page.field(
            "Seeds",
            format!(
                "{}; A is ahead on {} of {}",
                comparison.a.seeds,
                grouped(comparison.paired.wins),
                grouped(comparison.paired.n)
            ),
        );
        page.field("Worst for A", worst_seeds(&comparison.paired));
        page.platform(comparison.a.reproduces_golden_seed);
        gas_table(page, &arms);
        page.line("");
        page.line(format!("A - B: {}", paired(&comparison.paired)));
    }))
}

fn gas_table(page: &mut Page, arms: &[(&str, &Score)]) {
    let callbacks = |(arm, gas): (&str, GasReport)| {
        [("afterInitialize", gas.after_initialize), ("afterSwap", gas.after_swap)].map(|(callback, gas)| {
            let counts = [
                gas.calls,
                gas.ok,
                gas.max_ok_gas,
                gas.sum_ok_gas,
                gas.oog,
                gas.revert,
                gas.other_halt,
                gas.tx_error,
                gas.bad_return,
            ];
            [arm.to_owned(), callback.to_owned()].into_iter().chain(counts.map(grouped)).collect::<Vec<_>>()
        })
    };
    let rows: Vec<_> = arms.iter().filter_map(|&(arm, score)| Some((arm, score.gas?))).flat_map(callbacks).collect();
    if !rows.is_empty() {
        let header = [
            "arm",
            "callback",
            "calls",
            "ok",
            "max_ok_gas",
            "sum_ok_gas",
            "oog",
            "revert",
            "other_halt",
            "tx_error",
            "bad_return",
        ];
        page.line("");
        page.table(header.map(String::from).into(), rows, &[0, 1]);
    }
}

//! `run` and `pair`, in one market or in several.

use std::path::PathBuf;

use fastsweep_study::{
    Comparison, Engine, Folder, GasReport, Journal, Market, MarketConfig, Result, Runner, Score, Seeds, Settings,
    Source, grouped, json,
};
use serde::Serialize;

use super::{load, short_name};
use crate::Connect;
use crate::args::{PairArgs, RunArgs, Scoring};
use crate::export::{CsvFile, Row, pair_row, simulation_row};
use crate::output::{Files, Output};
use crate::text::{Page, count, paired, tell, with_error};

const BPS_PER_UNIT: f64 = 1e4;
const SEVERAL_MARKETS: &str = "each row names the settings that differ from the official market";

/// What `run` and `pair` have in common.
struct Plan<'a> {
    scoring: &'a Scoring,
    /// `--set` changes the first.
    paths: &'a [PathBuf],
    /// The name of the result in the output folder.
    file: &'static str,
    settings: &'a dyn Fn() -> Result<Settings>,
}

/// The work in one market.
struct Job<'a> {
    runner: &'a Runner,
    sources: &'a [Source],
    seeds: &'a Seeds,
    journal: Option<&'a Journal>,
    csv: &'a mut CsvFile,
    /// Whether rows need to say which market they are from.
    is_one_of_several: bool,
}

impl Job<'_> {
    fn put_row(&mut self, row: impl FnOnce(&MarketConfig) -> Row) -> Result<()> {
        let market = &self.runner.settings().market;
        let label = self
            .is_one_of_several
            .then(|| ("market", Market::new(*market, &self.runner.settings().oracles).to_string()));
        self.csv.put(|| row(market).into_iter().chain(label).collect())
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Results<T> {
    One(T),
    Several { markets: Vec<T> },
}

/// A paired run on more seeds than this keeps a journal even without `--out`.
fn is_long(engine: Engine, seeds: &Seeds) -> bool {
    seeds.count() > if engine == Engine::Evm { 1_024 } else { 20_000 }
}

impl Plan<'_> {
    fn execute<T: Serialize>(&self, work: impl Fn(&mut Job) -> Result<T>) -> Result<(Results<T>, Files)> {
        let Self { scoring, paths, file, .. } = *self;
        let markets = scoring.market.combinations()?;
        let markets: Vec<_> = markets.iter().map(|changes| changes.apply(MarketConfig::default())).collect();
        let oracles = scoring.market.oracles()?;
        let runner_in = |market| Runner::new(Settings { market, oracles: oracles.clone(), ..(self.settings)()? });
        let mut runner = runner_in(markets[0])?;
        let seeds = scoring.seeds.or_official()?;
        let constants = |index| if index == 0 { &scoring.constants.set[..] } else { &[] };
        let sources = paths.iter().enumerate().map(|(index, path)| load(&runner, path, constants(index)));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let mut csv = CsvFile::create(scoring.outputs.csv.as_deref(), paths)?;

        let out = scoring.outputs.out.as_deref();
        let keeps_folder = out.is_some() || (paths.len() > 1 && is_long(runner.settings().engine, &seeds));
        let others = format!("{} {markets:?}", seeds.key());
        let parts: Vec<_> = sources.iter().map(Source::text).chain([&*others]).collect();
        let open_folder = || Folder::open(out, &short_name(&paths[0]), &runner.key(&parts), &[file], paths);
        let folder = keeps_folder.then(open_folder).transpose()?;
        let journal = folder.as_ref().map(Folder::journal);

        let is_one_of_several = markets.len() > 1;
        let mut results = Vec::new();
        for &market in &markets {
            if runner.settings().market != market {
                runner = runner_in(market)?;
            }
            let mut job =
                Job { runner: &runner, sources: &sources, seeds: &seeds, journal, csv: &mut csv, is_one_of_several };
            results.push(work(&mut job).map_err(|error| match is_one_of_several {
                true => error.context(&format!("in the market \"{}\"", Market::new(market, &oracles))),
                false => error,
            })?);
        }
        let results =
            if is_one_of_several { Results::Several { markets: results } } else { Results::One(results.remove(0)) };
        let csv = csv.finish()?;
        let result = folder.map(|folder| folder.write(file, json(&results))).transpose()?;
        Ok((results, Files { result, csv, ..Files::default() }))
    }
}

pub fn run(args: &RunArgs, connect: Option<Connect>) -> Result<Output> {
    let scoring = &args.scoring;
    let settings = || {
        Ok(Settings {
            dump: args.dump,
            fail_fast: args.fail_fast.is_on,
            cluster: args.cluster.connect(connect)?,
            ..scoring.common.settings(&scoring.engine)
        })
    };
    let plan = Plan { scoring, paths: std::slice::from_ref(&args.strategy), file: "run.json", settings: &settings };
    let (results, files) = plan.execute(|job| {
        let Job { runner, sources, seeds, journal, .. } = *job;
        runner.run(&sources[0], seeds, journal, |name, simulation| {
            job.put_row(|market| simulation_row(name, simulation, market))
        })
    })?;
    let scores = match &results {
        Results::One(score) => std::slice::from_ref(score),
        Results::Several { markets } => markets,
    };
    scores.iter().filter_map(|score| score.listing.as_deref()).for_each(tell);
    Ok(Output::new(&scoring.common, &results, &files, |page| {
        let first = &scores[0];
        page.field("Strategy", format!("{} ({})", first.name, args.strategy.display()));
        page.field("Seeds", format!("{} ({})", first.seeds, count(first.n, "simulation")));
        match scores {
            [score] => describe_score(page, score),
            _ => describe_scores(page, scores),
        }
    }))
}

fn describe_score(page: &mut Page, score: &Score) {
    page.market(&score.market);
    page.field("Mean edge", with_error(score.mean_edge, score.se, 2));
    page.field("  retail", format!("{:+.2}", score.mean_retail_edge));
    page.field("  arbitrage", format!("{:+.2}", score.mean_arb_edge));
    page.field("Rival's edge", format!("{:.2}", score.mean_rival_edge));
    let [bid, ask] = [score.mean_bid_fee, score.mean_ask_fee].map(|fee| fee * BPS_PER_UNIT);
    page.field("Mean fees", format!("bid {bid:.2} bps, ask {ask:.2} bps"));
    page.field("Calls", grouped(score.calls));
    page.failures("Failed calls", &score.failures);
    page.verification("Checked", &score.verification);
    describe_slow_calls(page, "Slow calls", score);
    page.platform(score.reproduces_golden_seed);
    gas_table(page, &[(&score.name, score)]);
    // Entrants' scripts read this line, as they read the official engine's. That engine has no oracles.
    if score.market.oracles.is_empty() {
        page.line("");
        page.line(format!("{} Edge: {:.2}", score.name, score.mean_edge));
    }
}

fn describe_slow_calls(page: &mut Page, label: &str, score: &Score) {
    let Some(slow) = &score.slow_calls else { return };
    let place = slow.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    page.field(
        label,
        format!(
            "{:.0}% of the calls ran in the interpreter ({place}{})",
            100.0 * (1.0 - slow.compiled_share),
            slow.cause
        ),
    );
}

/// Of one file's scores, the one whose verdict is the least reassuring.
fn nearest_gas_limit<'a>(scores: impl Iterator<Item = &'a Score>) -> &'a Score {
    let closeness = |score: &&Score| (score.verification.may_run_out_of_gas(), score.verification.peak_gas());
    scores.max_by_key(closeness).expect("there is a market")
}

fn describe_scores(page: &mut Page, scores: &[Score]) {
    page.verification("Checked", &nearest_gas_limit(scores.iter()).verification);
    page.field("Markets", SEVERAL_MARKETS);
    page.platform(scores[0].reproduces_golden_seed);
    let rows = scores.iter().map(|score| {
        vec![
            score.market.to_string(),
            with_error(score.mean_edge, score.se, 2),
            format!("{:+.2}", score.mean_retail_edge),
            format!("{:+.2}", score.mean_arb_edge),
            grouped(score.failures.total()),
        ]
    });
    page.line("");
    page.table(["market", "mean edge", "retail", "arbitrage", "failed calls"].map(String::from).into(), rows, &[0]);
}

pub fn pair(args: &PairArgs, connect: Option<Connect>) -> Result<Output> {
    let scoring = &args.scoring;
    let settings = || {
        let cluster = args.cluster.connect(connect)?;
        Ok(Settings { fail_fast: args.fail_fast.is_on, cluster, ..scoring.common.settings(&scoring.engine) })
    };
    let paths = [args.a.clone(), args.b.clone()];
    let plan = Plan { scoring, paths: &paths, file: "pair.json", settings: &settings };
    let (results, files) = plan.execute(|job| {
        let Job { runner, sources, seeds, journal, .. } = *job;
        runner.pair([&sources[0], &sources[1]], seeds, journal, |[name, _], both| {
            job.put_row(|market| pair_row(name, both, market))
        })
    })?;
    Ok(Output::new(&scoring.common, &results, &files, |page| match &results {
        Results::One(comparison) => describe_comparison(page, comparison, &paths),
        Results::Several { markets } => describe_comparisons(page, markets, &paths),
    }))
}

fn describe_comparison(page: &mut Page, comparison: &Comparison, paths: &[PathBuf; 2]) {
    let arms = [("A", &comparison.a), ("B", &comparison.b)];
    for ((arm, score), path) in arms.iter().zip(paths) {
        page.field(arm, format!("{} ({})", score.name, path.display()));
        page.field("  mean edge", with_error(score.mean_edge, score.se, 2));
        page.failures("  failed", &score.failures);
        page.verification("  checked", &score.verification);
        describe_slow_calls(page, "  slow calls", score);
    }
    page.field("Seeds", format!("{} ({})", comparison.a.seeds, count(comparison.paired.n, "pair")));
    page.market(&comparison.market);
    page.differences(&comparison.paired);
    page.platform(comparison.a.reproduces_golden_seed);
    gas_table(page, &arms);
    page.line("");
    page.line(format!("A - B: {}", paired(&comparison.paired)));
}

fn describe_comparisons(page: &mut Page, comparisons: &[Comparison], paths: &[PathBuf; 2]) {
    let a = nearest_gas_limit(comparisons.iter().map(|comparison| &comparison.a));
    let b = nearest_gas_limit(comparisons.iter().map(|comparison| &comparison.b));
    for ((arm, score), path) in [("A", a), ("B", b)].into_iter().zip(paths) {
        page.field(arm, format!("{} ({})", score.name, path.display()));
        page.verification("  checked", &score.verification);
    }
    page.field("Seeds", format!("{} ({})", a.seeds, count(a.n, "pair")));
    page.field("Markets", SEVERAL_MARKETS);
    page.platform(a.reproduces_golden_seed);
    let rows = comparisons.iter().map(|comparison| {
        vec![
            comparison.market.to_string(),
            format!("{:.2}", comparison.mean_a),
            format!("{:.2}", comparison.mean_b),
            grouped(comparison.a.failures.total() + comparison.b.failures.total()),
            paired(&comparison.paired),
        ]
    });
    page.line("");
    page.table(["market", "A", "B", "failed calls", "A - B"].map(String::from).into(), rows, &[0, 4]);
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
            "strategy",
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

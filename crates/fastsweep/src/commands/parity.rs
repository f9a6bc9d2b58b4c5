//! `parity`.

use std::path::{Path, PathBuf};

use fastsweep_study::{
    Folder, ParityDocument, ParityList, ParityOptions, ParityReport, Result, Runner, Settings, grouped, json,
};

use super::load;
use crate::Connect;
use crate::args::ParityArgs;
use crate::export::{CsvFile, text_cell};
use crate::output::{Files, Output};
use crate::text::{Page, count, headroom};

const LIST: &str = "parity/parity.toml";
const DEFAULT_SEEDS: u64 = 100;
/// The rows of up to this many seeds are printed. The report always has all.
const MOST_PRINTED_ROWS: usize = 20;

fn targets(args: &ParityArgs) -> Result<Vec<(PathBuf, Option<u64>)>> {
    Ok(match &args.files[..] {
        [] if Path::new(LIST).exists() => ParityList::load(Path::new(LIST))?.0,
        [] => vec![("Strategy.sol".into(), None)],
        files => files.iter().map(|file| (file.clone(), None)).collect(),
    })
}

pub fn parity(args: &ParityArgs, connect: Option<Connect>) -> Result<Output> {
    let cluster = args.cluster.connect(connect)?;
    let runner = Runner::new(args.market.settings(Settings { cluster, ..args.common.settings(&Default::default()) })?)?;
    let seeds = args.seeds.or_sample(DEFAULT_SEEDS)?;
    let targets = targets(args)?;
    let options = |callbacks| ParityOptions {
        tolerance_bps: args.tolerance_bps,
        exact: args.exact,
        gas_limit: args.gas_limit,
        callbacks: args.callbacks.or(callbacks),
    };
    let checks =
        targets.iter().map(|(path, callbacks)| Ok((load(&runner, path, &args.constants.set)?, options(*callbacks))));
    let checks = checks.collect::<Result<Vec<_>>>()?;
    let inputs: Vec<_> = targets.into_iter().map(|(path, _)| path).chain([LIST.into()]).collect();

    let mut csv = CsvFile::create(args.outputs.csv.as_deref(), &inputs)?;
    let hash = runner.key(&[&format!("{checks:?}"), &seeds.key()]);
    let folder = Folder::open(args.outputs.out.as_deref(), "parity", &hash, &[], &inputs)?;
    let reports = checks.iter().map(|(source, options)| runner.parity(source, &seeds, options, Some(folder.journal())));
    let reports = reports.collect::<Result<Vec<_>>>()?;
    drop(runner);

    for (report, row) in reports.iter().flat_map(|report| report.rows.iter().map(move |row| (report, row))) {
        let names = ["strategy", "seed", "n", "max_error_bps", "peak", "sum_gas", "sha256"];
        let cells = [
            text_cell(&report.name),
            row.seed.to_string(),
            row.n.to_string(),
            row.max_error_bps.to_string(),
            row.peak.to_string(),
            row.sum_gas.to_string(),
            row.sha256.clone(),
        ];
        csv.put(|| names.into_iter().zip(cells).collect())?;
    }
    let csv = csv.finish()?;
    let document = ParityDocument::new(&reports);
    let passed = document.passed;
    let names =
        (1..).map(|number| if number == 1 { "parity.json".to_owned() } else { format!("parity-{number}.json") });
    let name =
        names.into_iter().find(|name| args.overwrite || !folder.path().join(name).exists()).expect("some name is free");
    let saved = folder.write(&name, json(&document))?;

    let files = Files { result: Some(saved.clone()), csv, ..Files::default() };
    let output = Output::new(&args.common, &document, &files, |page| {
        reports.iter().for_each(|report| describe(page, report));
        page.field("Report", saved.display());
        page.line(if passed { "Parity passed" } else { "Parity FAILED" });
    });
    Ok(Output { passed, ..output })
}

fn describe(page: &mut Page, report: &ParityReport) {
    page.field("Strategy", format!("{} ({})", report.name, report.strategy));
    page.market(&report.market);
    page.field(
        "Compared",
        format!("{} on {} ({})", count(report.calls, "call"), count(report.rows.len() as u64, "seed"), report.seeds),
    );
    page.field("Largest error", format!("{} bps", report.max_error_bps));
    page.field("Peak gas", headroom(report.peak_gas, report.options.gas_limit));
    report.first_gas_breach.iter().for_each(|breach| page.field("Gas breach", breach));
    if report.outside_gas_bounds > 0 {
        page.field(
            "Warning",
            format!(
                "fastsweep's gas bounds were wrong for {}: please report this bug",
                count(report.outside_gas_bounds, "call")
            ),
        );
    }
    for (index, branch) in report.unreached.iter().enumerate() {
        page.field(if index == 0 { "Not reached" } else { "" }, branch);
    }
    for divergence in &report.first_divergences {
        page.field("Divergence", divergence);
        page.field("  inputs", divergence.inputs.join(", "));
        page.field(
            "  slots before",
            divergence
                .slots_before
                .iter()
                .map(|(slot, word)| format!("[{slot}] = {word}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
    }
    page.field("Verdict", &report.verdict);

    page.line("");
    let header = [
        "callback",
        "side",
        "trade size",
        "count",
        "divergent",
        "negative",
        "positive",
        "min bps",
        "median bps",
        "max bps",
    ];
    let rows = report.buckets.iter().map(|bucket| {
        let labels =
            [bucket.callback, bucket.side.unwrap_or_default(), bucket.trade_size.unwrap_or_default()].map(String::from);
        let counts = [bucket.count, bucket.divergent, bucket.negative, bucket.positive].map(grouped);
        labels
            .into_iter()
            .chain(counts)
            .chain([bucket.min_bps, bucket.median_bps, bucket.max_bps].map(|bps| bps.to_string()))
            .collect()
    });
    page.table(header.map(String::from).into(), rows, &[0, 1, 2]);
    if report.rows.len() <= MOST_PRINTED_ROWS {
        let rows = report.rows.iter().map(|row| {
            vec![
                row.seed.to_string(),
                grouped(row.n),
                row.max_error_bps.to_string(),
                grouped(row.peak),
                grouped(row.sum_gas),
            ]
        });
        page.line("");
        page.table(["seed", "calls", "max error bps", "peak gas", "sum of gas"].map(String::from).into(), rows, &[]);
    }
    page.line("");
}

//! `tune`.

use fastsweep_study::{Draft, Result, Scales, TuneOptions, Tuning};

use super::sweep::{describe_winner, open_study, write_winner_rows};
use crate::args::TuneArgs;
use crate::export::CsvFile;
use crate::output::Output;
use crate::report::{before_and_after, tuning_facts};
use crate::text::Page;
use crate::{Connect, search};

/// Only the folder's `tune.json` has these.
const BULKY_FIELDS: [&str; 3] = ["history", "scales", "surroundings_on_search_seeds"];
/// The report has all the tuned constants.
const MOST_ROWS: usize = 40;

pub fn tune(args: &TuneArgs, connect: Option<Connect>) -> Result<Output> {
    let scoring = &args.scoring;
    let (runner, mut study) = open_study(&args.subject, scoring, &args.cluster, connect)?;
    if args.subject.is_strategy() && scoring.seeds.given()?.is_none() {
        study.set_seeds(Draft::seeds())?;
    }
    let scales = args.scales_from.as_deref().map(Scales::load).transpose()?.unwrap_or_default();
    let options =
        TuneOptions { budget: args.budget, time: args.time, tuner_seed: args.tuner_seed, method: args.method, scales };
    let csv = CsvFile::create(scoring.outputs.csv.as_deref(), study.inputs())?;
    let (tuning, mut files) = search::tune(&runner, &study, &options, scoring.outputs.out.as_deref())?;
    drop(runner);
    let finalists = &tuning.finalists_on_search_seeds;
    files.csv = write_winner_rows(csv, scoring, finalists, &study.held_out_seeds())?;

    let mut document = serde_json::to_value(&tuning).expect("results are plain data");
    if let Some(fields) = document.as_object_mut() {
        fields.retain(|name, _| !BULKY_FIELDS.contains(&name.as_str()));
    }
    let output = Output::new(&scoring.common, &document, &files, |page| {
        describe(page, &tuning);
        describe_winner(page, finalists, &files);
    });
    Ok(Output { passed: files.winner.is_some(), ..output })
}

fn describe(page: &mut Page, tuning: &Tuning) {
    if let Some(table) = before_and_after(tuning) {
        let rows = table.rows.len();
        page.table(table.header, table.rows.into_iter().take(MOST_ROWS), &[0]);
        page.more(rows, MOST_ROWS);
        page.line("");
    }
    tuning_facts(tuning).into_iter().for_each(|(label, text)| page.field(label, text));
    if let Some(held_out) = &tuning.held_out {
        if held_out.a.failures.total() > 0 {
            page.failures("  failed there", &held_out.a.failures);
        }
        page.outliers(tuning.gain_over_written.as_ref().unwrap_or(&held_out.paired));
    }
}

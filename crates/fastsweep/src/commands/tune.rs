//! `tune`.

use fastsweep_study::{Number, Result, Study, TuneOptions, Tuning, constants};

use super::sweep::{describe_winner, load_study, write_winner_rows};
use super::{Report, runner_with_cluster};
use crate::args::TuneArgs;
use crate::export::CsvFile;
use crate::report::tuning_facts;
use crate::text::Page;
use crate::{Connect, search};

pub fn tune(args: &TuneArgs, connect: Option<Connect>) -> Result<Report> {
    let (scoring, study) = (&args.scoring, load_study(&args.study, &args.scoring)?);
    let options =
        TuneOptions { budget: args.budget, time: args.time, tuner_seed: args.tuner_seed, method: args.method };
    let csv = CsvFile::create(scoring.outputs.csv.as_deref(), study.inputs())?;
    let runner = runner_with_cluster(scoring.settings(), &args.cluster, connect)?;
    let (tuning, saved) = search::tune(&runner, &study, &options, scoring.outputs.out.as_deref())?;
    let finalists = &tuning.finalists_on_search_seeds;
    write_winner_rows(csv, &runner, finalists.winner.as_ref(), &study.held_out_seeds())?;
    drop(runner);

    let report = Report::new(&scoring.common, &tuning, |page| {
        describe(page, &study, &tuning);
        describe_winner(page, finalists, &saved);
    });
    Ok(Report { passed: saved.winner.is_some(), ..report })
}

fn describe(page: &mut Page, study: &Study, tuning: &Tuning) {
    if let Some(params) = &tuning.params {
        let written = constants(study.strategy()).unwrap_or_default();
        let rows = params.0.iter().map(|(name, value)| {
            vec![name.clone(), written.get(name).map(Number::to_string).unwrap_or_default(), value.to_string()]
        });
        page.table(["constant", "as written", "tuned"].map(String::from).into(), rows, &[0]);
        page.line("");
    }
    tuning_facts(tuning).into_iter().for_each(|(label, text)| page.field(label, text));
}

//! `sweep`.

use std::path::PathBuf;

use fastsweep_study::{Error, Params, Result, Runner, Seeds, Settings, Study, Sweep, grouped};
use serde::Serialize;

use super::{ask, warn_of_text};
use crate::args::{ClusterArgs, Scoring, Subject, SweepArgs};
use crate::export::{CsvFile, simulation_row};
use crate::output::{Files, Output};
use crate::report::winner_cautions;
use crate::text::{Page, behind_best, count, is_dropped, notes, signed_with_error};
use crate::{Connect, search};

/// Disqualified candidates whose causes are printed.
const MOST_CAUSES: usize = 5;
const MOST_ASSIGNMENTS: usize = 4;
const DEFAULT_TOP: usize = 20;

/// A sweep whose `candidates` may be only the best.
#[derive(Serialize)]
struct Document<'a> {
    candidate_count: usize,
    #[serde(flatten)]
    sweep: &'a Sweep,
}

pub fn open_study(
    subject: &Subject,
    scoring: &Scoring,
    cluster: &ClusterArgs,
    connect: Option<Connect>,
) -> Result<(Runner, Study)> {
    let runner = Runner::new(Settings { cluster: cluster.connect(connect)?, ..scoring.settings()? })?;
    let constants = &scoring.constants.set;
    let mut study = match subject.is_strategy() {
        true => runner.study_varying(&subject.study, constants, &subject.vary)?,
        false if subject.vary.is_empty() => runner.load_study(&subject.study, constants)?,
        false => {
            return Err(Error::usage("`--vary` goes with a .sol file. In a study, put the range under `[params]`"));
        }
    };
    study.set_market(&scoring.market.changes()?);
    scoring.seeds.given()?.into_iter().try_for_each(|seeds| study.set_seeds(seeds))?;
    warn_of_text(study.strategy());
    ask(&study.unit_questions);
    ask(&study.missed_ends);
    Ok((runner, study))
}

/// `--csv` of a search has the winner's rows.
pub fn write_winner_rows(mut csv: CsvFile, scoring: &Scoring, sweep: &Sweep, seeds: &Seeds) -> Result<Option<PathBuf>> {
    let Some(winner) = sweep.winner.as_ref().filter(|_| csv.is_wanted()) else { return Ok(None) };
    let market = sweep.market.settings;
    let runner = Runner::new(Settings { market, ..scoring.settings()? })?;
    runner.run(winner, seeds, None, |name, simulation| csv.put(|| simulation_row(name, simulation, &market)))?;
    csv.finish()
}

pub fn sweep(args: &SweepArgs, connect: Option<Connect>) -> Result<Output> {
    let scoring = &args.scoring;
    if args.subject.is_strategy()
        && (args.subject.vary.is_empty() || args.subject.vary.iter().any(|own| !own.contains('=')))
    {
        return Err(Error::usage("a sweep needs a study file, or values as in --vary 'FEE_BPS=20..80:5'"));
    }
    let (runner, mut study) = open_study(&args.subject, scoring, &args.cluster, connect)?;
    study.race |= args.race;
    let csv = CsvFile::create(scoring.outputs.csv.as_deref(), study.inputs())?;
    let (mut sweep, mut files) = search::sweep(&runner, &study, scoring.outputs.out.as_deref())?;
    drop(runner);
    files.csv = write_winner_rows(csv, scoring, &sweep, study.seeds())?;

    let candidate_count = sweep.candidates.len();
    if let Some(top) = args.top.filter(|_| scoring.common.json) {
        sweep.candidates.truncate(top);
    }
    let output = Output::new(&scoring.common, &Document { candidate_count, sweep: &sweep }, &files, |page| {
        describe(page, &sweep, args.top.unwrap_or(DEFAULT_TOP));
        describe_winner(page, &sweep, &files);
        page.file("Whole table", &files.ranking);
    });
    Ok(Output { passed: files.winner.is_some(), ..output })
}

/// A candidate of a tuning run may have hundreds of constants.
fn short_assignments(sweep: &Sweep, params: &Params) -> String {
    let first = Params(params.0.iter().take(MOST_ASSIGNMENTS).cloned().collect());
    sweep.notation.assignments(&first) + if params.0.len() > MOST_ASSIGNMENTS { ", ..." } else { "" }
}

pub fn describe_winner(page: &mut Page, sweep: &Sweep, files: &Files) {
    let disqualified: Vec<_> = sweep
        .candidates
        .iter()
        .filter_map(|candidate| Some((&candidate.params, candidate.disqualified.as_ref()?)))
        .collect();
    if !disqualified.is_empty() {
        page.field("Disqualified", count(disqualified.len() as u64, "candidate"));
    }
    disqualified
        .iter()
        .take(MOST_CAUSES)
        .for_each(|(params, cause)| page.field("", format!("{}: {cause}", short_assignments(sweep, params))));
    winner_cautions(sweep).into_iter().for_each(|(label, text)| page.field(label, text));
    match (&files.winner, &sweep.verification) {
        (Some(winner), Some(verification)) => {
            page.field("Winner", winner.display());
            page.failures("Failed calls", &sweep.candidates[0].failures);
            page.verification("Checked", verification);
        }
        _ => page.field("Winner", "none: the best candidates cannot be submitted"),
    }
    page.platform(sweep.reproduces_golden_seed);
    page.file("Report", &files.report);
}

fn describe(page: &mut Page, sweep: &Sweep, top: usize) {
    let scored: Vec<_> = sweep.candidates.iter().filter(|candidate| candidate.disqualified.is_none()).collect();
    page.field("Strategy", &sweep.strategy);
    page.field("Reference", format!("{}, with mean edge {:.2}", sweep.reference, sweep.reference_mean_edge));
    page.field(
        "Swept",
        format!(
            "{} on seeds {} ({})",
            count(sweep.candidates.len() as u64, "candidate"),
            sweep.seeds,
            count(sweep.simulations, "simulation")
        ),
    );
    page.market(&sweep.market);

    let names = sweep.telling_constants();
    let header = ["rank"]
        .iter()
        .chain(&names)
        .chain(&["seeds", "mean edge", "vs reference", "vs best", ""])
        .map(|name| name.to_string())
        .collect();
    let rows = scored.iter().take(top).enumerate().map(|(index, candidate)| {
        let results = [
            grouped(candidate.n),
            format!("{:.2}", candidate.mean_edge.unwrap_or_default()),
            signed_with_error(candidate.mean_diff.unwrap_or_default(), candidate.se),
            behind_best(index, candidate),
            notes(sweep, index),
        ];
        let params = names.iter().map(|name| sweep.notation.cell(&candidate.params, name));
        [(index + 1).to_string()].into_iter().chain(params).chain(results).collect()
    });
    page.line("");
    if !scored.is_empty() {
        page.table(header, rows, &[names.len() + 5]);
        page.more(scored.len(), top);
        page.line("");
        let tied = scored.iter().skip(1).filter(|candidate| candidate.tied_with_best).count() as u64;
        match tied {
            0 => page.field("Tied", "none: the winner is clearly better than every other candidate"),
            _ => page.field(
                "Tied",
                format!("{} cannot be told from the best on these seeds", count(tied, "other candidate")),
            ),
        }
    }

    if scored.iter().any(|candidate| is_dropped(sweep, candidate)) {
        page.field("Dropped", "such a row's mean edge is on fewer seeds than the best's, so compare it by `vs best`");
    }
    let failing = scored.iter().filter(|candidate| candidate.failures.total() > 0).count() as u64;
    if failing > 0 {
        page.field("Failing", format!("{} with failed calls", count(failing, "candidate")));
    }
}

//! `sweep`.

use fastsweep_study::{Number, Result, Runner, Seeds, Source, Study, Sweep, grouped};

use super::{Report, runner_with_cluster, warn_of_byte_order_mark};
use crate::args::{Scoring, SweepArgs};
use crate::export::{CsvFile, simulation_row};
use crate::text::{Page, count, notes, signed_with_error};
use crate::{Connect, Saved, search};

/// Disqualified candidates whose causes are printed.
const MOST_CAUSES: usize = 5;

pub fn load_study(path: &std::path::Path, scoring: &Scoring) -> Result<Study> {
    let mut study = Study::load(path, &scoring.constants.set)?;
    scoring.seeds.given()?.into_iter().try_for_each(|seeds| study.set_seeds(seeds))?;
    warn_of_byte_order_mark(study.strategy());
    Ok(study)
}

/// `--csv` of a search has the winner's rows.
pub fn write_winner_rows(mut csv: CsvFile, runner: &Runner, winner: Option<&Source>, seeds: &Seeds) -> Result<()> {
    let Some(winner) = winner.filter(|_| csv.is_wanted()) else { return Ok(()) };
    runner.run(winner, seeds, None, |name, simulation| {
        csv.put(|| simulation_row(name, simulation, &runner.settings().market))
    })?;
    csv.finish()
}

pub fn sweep(args: &SweepArgs, connect: Option<Connect>) -> Result<Report> {
    let scoring = &args.scoring;
    let mut study = load_study(&args.study, scoring)?;
    study.race |= args.race;
    let csv = CsvFile::create(scoring.outputs.csv.as_deref(), study.inputs())?;
    let runner = runner_with_cluster(scoring.settings(), &args.cluster, connect)?;
    let (sweep, saved) = search::sweep(&runner, &study, scoring.outputs.out.as_deref())?;
    write_winner_rows(csv, &runner, sweep.winner.as_ref(), study.seeds())?;
    drop(runner);

    let report = Report::new(&scoring.common, &sweep, |page| {
        describe(page, &sweep, args.top);
        describe_winner(page, &sweep, &saved);
        page.field("Whole table", saved.table.display());
    });
    Ok(Report { passed: saved.winner.is_some(), ..report })
}

pub fn describe_winner(page: &mut Page, sweep: &Sweep, saved: &Saved) {
    let disqualified: Vec<_> = sweep
        .candidates
        .iter()
        .filter_map(|candidate| Some((&candidate.params, candidate.disqualified.as_ref()?)))
        .collect();
    if !disqualified.is_empty() {
        page.field("Disqualified", count(disqualified.len() as u64, "candidate"));
    }
    disqualified.iter().take(MOST_CAUSES).for_each(|(params, cause)| page.field("", format!("{params}: {cause}")));
    if !sweep.at_edge.is_empty() {
        page.field("At an end", format!("{}: a better value may lie outside the range", sweep.at_edge.join(", ")));
    }
    match (&saved.winner, &sweep.verification) {
        (Some(winner), Some(verification)) => {
            page.field("Winner", winner.display());
            page.failures("Failed calls", &sweep.candidates[0].failures);
            page.verification("Checked", verification);
        }
        _ => page.field("Winner", "none: the best candidates cannot be submitted"),
    }
    page.platform(sweep.reproduces_golden_seed);
    page.field("Report", saved.report.display());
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

    let names = sweep.telling_constants();
    let header = ["rank"]
        .iter()
        .chain(&names)
        .chain(&["seeds", "mean edge", "vs reference", ""])
        .map(|name| name.to_string())
        .collect();
    let rows = scored.iter().take(top).enumerate().map(|(index, candidate)| {
        let results = [
            grouped(candidate.n),
            format!("{:.2}", candidate.mean_edge.unwrap_or_default()),
            signed_with_error(candidate.mean_diff.unwrap_or_default(), candidate.se),
            notes(index, candidate),
        ];
        let params =
            names.iter().map(|name| candidate.params.get(name).map_or("as written".to_owned(), Number::to_string));
        [(index + 1).to_string()].into_iter().chain(params).chain(results).collect()
    });
    page.line("");
    if !scored.is_empty() {
        page.table(header, rows, &[names.len() + 4]);
        scored
            .len()
            .checked_sub(top + 1)
            .into_iter()
            .for_each(|more| page.line(format!("... and {} more", grouped(more as u64 + 1))));
        page.line("");
        let tied = scored.iter().skip(1).filter(|candidate| candidate.tied_with_best).count() as u64;
        page.field("Tied", format!("{} cannot be told from the best on these seeds", count(tied, "other candidate")));
    }

    let failing = scored.iter().filter(|candidate| candidate.failures.total() > 0).count() as u64;
    if failing > 0 {
        page.field("Failing", format!("{} with failed calls", count(failing, "candidate")));
    }
}

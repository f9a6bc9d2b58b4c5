//! `sweep`.

use fastsweep_study::{Folder, Number, Ranked, Result, Runner, Seeds, Source, Study, Sweep, grouped};
use indexmap::IndexSet;

use super::{Report, short_name, warn_of_byte_order_mark};
use crate::args::{Scoring, SweepArgs};
use crate::export::{self, CsvFile, csv_text, simulation_row, text_cell};
use crate::text::{Page, count, signed_with_error};

pub const WINNER: &str = "Strategy.sol";
const TABLE: &str = "ranking.csv";
const RESULT: &str = "sweep.json";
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

pub fn sweep(args: &SweepArgs) -> Result<Report> {
    let scoring = &args.scoring;
    let (runner, mut study) = (scoring.runner(false)?, load_study(&args.study, scoring)?);
    study.race |= args.race;
    let grid = study.grid()?;
    let csv = CsvFile::create(scoring.outputs.csv.as_deref(), study.inputs())?;
    let hash = runner.key(&[&study.fingerprint()]);
    let folder = Folder::open(
        scoring.outputs.out.as_deref(),
        &short_name(&args.study),
        &hash,
        &[WINNER, TABLE, RESULT],
        study.inputs(),
    )?;

    let sweep = runner.sweep(grid, folder.journal())?;
    let names: IndexSet<&str> =
        sweep.candidates.iter().flat_map(|candidate| &candidate.params.0).map(|(name, _)| name.as_str()).collect();
    folder.write(
        TABLE,
        csv_text(sweep.candidates.iter().enumerate().map(|(index, candidate)| table_row(index, candidate, &names))),
    )?;
    folder.write(RESULT, export::json(&sweep))?;
    let winner = sweep.winner.as_ref().map(|winner| folder.write(WINNER, winner.text())).transpose()?;
    write_winner_rows(csv, &runner, sweep.winner.as_ref(), study.seeds())?;
    drop(runner);

    let report = Report::new(&scoring.common, &sweep, |page| {
        describe(page, &sweep, &names, args.top);
        match (&winner, &sweep.verification) {
            (Some(winner), Some(verification)) => {
                page.field("Winner", winner.display());
                page.failures("Failed calls", &sweep.candidates[0].failures);
                page.verification("Checked", verification);
            }
            _ => page.field("Winner", "none: the best candidates cannot be submitted"),
        }
        page.field("Whole table", folder.path().join(TABLE).display());
        page.platform(sweep.reproduces_golden_seed);
    });
    Ok(Report { passed: winner.is_some(), ..report })
}

fn value<'a>(candidate: &'a Ranked, name: &str) -> Option<&'a Number> {
    candidate.params.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
}

fn table_row(index: usize, candidate: &Ranked, names: &IndexSet<&str>) -> Vec<(String, String)> {
    let double = |value: Option<f64>| value.map_or_else(String::new, |value| format!("{value:?}"));
    let params = names.iter().map(|&name| {
        let digits = value(candidate, name).map(|number| match number {
            Number::Integer(integer) => integer.to_string(),
            flag => flag.to_string(),
        });
        (name, digits.unwrap_or_default())
    });
    let results = [
        ("n", candidate.n.to_string()),
        ("mean_edge", double(candidate.mean_edge)),
        ("mean_diff", double(candidate.mean_diff)),
        ("se", double(candidate.se)),
        ("tied_with_best", candidate.tied_with_best.to_string()),
        ("revert", candidate.failures.reverts.to_string()),
        ("bad_return", candidate.failures.over_cap.to_string()),
        ("oog", candidate.failures.out_of_gas.to_string()),
        ("near_gas_limit", candidate.near_gas_limit.to_string()),
        ("disqualified", text_cell(candidate.disqualified.as_deref().unwrap_or_default())),
    ];
    [("rank", (index + 1).to_string())]
        .into_iter()
        .chain(params)
        .chain(results)
        .map(|(name, cell)| (name.to_owned(), cell))
        .collect()
}

fn describe(page: &mut Page, sweep: &Sweep, names: &IndexSet<&str>, top: usize) {
    let (scored, disqualified): (Vec<_>, Vec<_>) =
        sweep.candidates.iter().partition(|candidate| candidate.disqualified.is_none());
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

    // A constant with one value throughout tells the rows apart no better than none.
    let varies = |name: &&str| {
        sweep.candidates.len() == 1
            || sweep.candidates.iter().any(|other| value(other, name) != value(&sweep.candidates[0], name))
    };
    let names: Vec<_> = names.iter().copied().filter(varies).collect();
    let header = ["rank"]
        .iter()
        .chain(&names)
        .chain(&["seeds", "mean edge", "vs reference", ""])
        .map(|name| name.to_string())
        .collect();
    let rows = scored.iter().take(top).enumerate().map(|(index, candidate)| {
        let notes = [
            (index > 0 && candidate.tied_with_best).then(|| "tied with the best".to_owned()),
            (candidate.failures.total() > 0).then(|| count(candidate.failures.total(), "failed call")),
            candidate.near_gas_limit.then(|| "near the gas limit, not replayed".to_owned()),
        ];
        let results = [
            grouped(candidate.n),
            format!("{:.2}", candidate.mean_edge.unwrap_or_default()),
            signed_with_error(candidate.mean_diff.unwrap_or_default(), candidate.se),
            notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ];
        let params = names.iter().map(|name| value(candidate, name).map_or("as written".to_owned(), Number::to_string));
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
    if !disqualified.is_empty() {
        page.field("Disqualified", count(disqualified.len() as u64, "candidate"));
    }
    for candidate in disqualified.iter().take(MOST_CAUSES) {
        page.field("", format!("{}: {}", candidate.params, candidate.disqualified.as_deref().unwrap_or_default()));
    }
}

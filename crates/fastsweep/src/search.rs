//! Sweeps, tuning runs and rankings of files, with their output folders.

use std::path::{Path, PathBuf};

use fastsweep_study::{
    Entrant, Folder, Leaderboard, Number, Ranked, RankedFile, Result, Runner, Seeds, Source, Study, Sweep, TUNING_FILE,
    TuneOptions, Tuning, json,
};

use crate::commands::short_name;
use crate::export::{Row, csv_text, text_cell};
use crate::output::Files;
use crate::report;

const WINNER: &str = "Strategy.sol";
const TABLE: &str = "ranking.csv";
const REPORT: &str = "report.html";

/// Searches with one `course` share a folder, and so a journal, wherever each of them stops.
fn open(runner: &Runner, study: &Study, [course, stop]: [&str; 2], result: &str, out: Option<&Path>) -> Result<Folder> {
    let name = short_name(study.inputs().first().map_or(Path::new("study"), |path| path));
    let shared = Folder::default_path(&name, &runner.key(&[&study.fingerprint(), course]));
    let hash = runner.key(&[&study.fingerprint(), course, stop]);
    Folder::open(out.or(Some(&shared)), &name, &hash, &[WINNER, TABLE, REPORT, result], study.inputs())
}

fn save(folder: &Folder, result: PathBuf, sweep: &Sweep, report: String) -> Result<Files> {
    let names = sweep.constants();
    let rows = sweep.candidates.iter().enumerate().map(|(index, candidate)| table_row(index, candidate, &names));
    Ok(Files {
        result: Some(result),
        ranking: Some(folder.write(TABLE, csv_text(rows))?),
        report: Some(folder.write(REPORT, report)?),
        winner: sweep.winner.as_ref().map(|winner| folder.write(WINNER, winner.text())).transpose()?,
        ..Files::default()
    })
}

/// Sweeps into `out`, or into `fastsweep-out/`, and resumes what that folder holds.
pub fn sweep(runner: &Runner, study: &Study, out: Option<&Path>) -> Result<(Sweep, Files)> {
    const RESULT: &str = "sweep.json";
    let grid = study.grid()?;
    let folder = open(runner, study, ["sweep", ""], RESULT, out)?;
    let sweep = runner.sweep(grid, folder.journal())?;
    let result = folder.write(RESULT, json(&sweep))?;
    save(&folder, result, &sweep, report::sweep(&sweep)).map(|files| (sweep, files))
}

/// Like [`sweep`], for the tuner.
pub fn tune(runner: &Runner, study: &Study, options: &TuneOptions, out: Option<&Path>) -> Result<(Tuning, Files)> {
    let stop = format!("{:?} {:?}", options.budget, options.time);
    let folder = open(runner, study, [&options.course(), &stop], TUNING_FILE, out)?;
    let tuning = runner.tune(study, options, folder.journal())?;
    let result = folder.write(TUNING_FILE, json(&tuning))?;
    save(&folder, result, &tuning.finalists_on_search_seeds, report::tuning(&tuning)).map(|files| (tuning, files))
}

/// Like [`sweep`], for whole files.
pub fn rank(
    runner: &Runner,
    entrants: &[Entrant],
    seeds: &Seeds,
    races: bool,
    out: Option<&Path>,
) -> Result<(Leaderboard, Files)> {
    const RESULT: &str = "rank.json";
    let inputs: Vec<_> = entrants.iter().map(|entrant| entrant.path.clone()).collect();
    let others = format!("rank {inputs:?} {} {races}", seeds.key());
    let texts = entrants.iter().flat_map(|entrant| &entrant.source).map(Source::text);
    let hash = runner.key(&texts.chain([&*others]).collect::<Vec<_>>());
    let folder = Folder::open(out, "rank", &hash, &[TABLE, REPORT, RESULT], &inputs)?;
    let leaderboard = runner.rank(entrants, seeds, races, Some(folder.journal()))?;
    let rows = leaderboard.strategies.iter().enumerate().map(|(index, file)| file_row(index, file));
    let files = Files {
        result: Some(folder.write(RESULT, json(&leaderboard))?),
        ranking: Some(folder.write(TABLE, csv_text(rows))?),
        report: Some(folder.write(REPORT, report::leaderboard(&leaderboard))?),
        ..Files::default()
    };
    Ok((leaderboard, files))
}

fn double(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:?}"))
}

fn optional_text(text: &Option<impl ToString>) -> String {
    text_cell(&text.as_ref().map(ToString::to_string).unwrap_or_default())
}

fn file_row(index: usize, file: &RankedFile) -> Row {
    vec![
        ("rank", (index + 1).to_string()),
        ("path", text_cell(&file.path)),
        ("name", optional_text(&file.name)),
        ("n", file.n.to_string()),
        ("mean_edge", double(file.mean_edge)),
        ("mean_diff", double(file.mean_diff)),
        ("se", double(file.se)),
        ("tied_with_best", file.tied_with_best.to_string()),
        ("same_as", optional_text(&file.same_as)),
        ("failed_calls", file.failures.total().to_string()),
        ("evm_reason", optional_text(&file.evm_reason)),
        ("error", optional_text(&file.error)),
    ]
}

fn table_row(index: usize, candidate: &Ranked, names: &[&str]) -> Vec<(String, String)> {
    let params = names.iter().map(|&name| {
        let digits = candidate.params.get(name).map(|number| match number {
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
        ("disqualified", optional_text(&candidate.disqualified)),
    ];
    [("rank", (index + 1).to_string())]
        .into_iter()
        .chain(params)
        .chain(results)
        .map(|(name, cell)| (name.to_owned(), cell))
        .collect()
}

//! Ranks whole files on shared seeds. A file that is refused gets a row with its cause, and does not stop the others.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use fastsweep_market::has_official_math;
use fastsweep_sol::{BASE_FILES, Source};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::race::{Race, Rules};
use crate::check::verdict::{Cleared, Submission, clear_submissions, refusal_apart};
use crate::engine::result_store::ResultStore;
use crate::engine::simulate::Request;
use crate::engine::simulator::Simulator;
use crate::stats::Summary;
use crate::store::folder::DEFAULT_PARENT;
use crate::{Cause, Engine, Error, Failures, Market, Result, Seeds, Verification, digest, grouped, load_strategy};

/// All are compiled and alive at once.
const MAX_FILES: usize = 1_000;

/// A file to rank, or why it cannot be read.
pub struct Entrant {
    pub path: PathBuf,
    pub source: Result<Source>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RankedFile {
    pub path: String,
    /// What `getName` returns. Like most other fields, `None` if there is an `error`.
    pub name: Option<String>,
    pub sha256: Option<String>,
    /// The seeds that it was simulated on: fewer than all if a race dropped it.
    pub n: u64,
    pub mean_edge: Option<f64>,
    /// Against the best, seed by seed.
    pub mean_diff: Option<f64>,
    pub se: Option<f64>,
    /// Of 95%, for the true `mean_diff`. `None` also for fewer than 30 seeds.
    pub interval: Option<[f64; 2]>,
    /// Whether these seeds cannot tell it from the best.
    pub tied_with_best: bool,
    /// The path of the first file with the same edge on every seed.
    pub same_as: Option<String>,
    pub engine: Option<Engine>,
    /// Why the native engine has no score for it, so that it has the EVM's.
    #[serde(serialize_with = "Cause::serialize_as_line")]
    pub evm_reason: Option<Cause>,
    pub failures: Failures,
    pub verification: Option<Verification>,
    #[serde(serialize_with = "Cause::serialize_as_line")]
    pub error: Option<Cause>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leaderboard {
    pub market: Market,
    pub seeds: String,
    pub n: u64,
    pub simulations: u64,
    pub reproduces_golden_seed: bool,
    /// Best first, and those with an error last.
    pub strategies: Vec<RankedFile>,
}

impl Entrant {
    /// Reads these files, and the `.sol` files in and under these folders, each once.
    pub fn find(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        for path in paths {
            for file in strategy_files(path)? {
                if seen.insert(std::fs::canonicalize(&file).unwrap_or_else(|_| file.clone())) {
                    found.push(file);
                }
            }
        }
        if found.len() > MAX_FILES {
            let most = grouped(MAX_FILES as u64);
            return Err(Error::usage(format!("there are {} files, and `rank` takes at most {most}", found.len())));
        }
        Ok(found.into_iter().map(|path| Self { source: load_strategy(&path), path }).collect())
    }
}

fn strategy_files(path: &Path) -> Result<Vec<PathBuf>> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_base_file = BASE_FILES.iter().any(|(base, _)| *base == name);
        entry.depth() == 0 || !(name.starts_with('.') || name == DEFAULT_PARENT || is_base_file)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let entry =
            entry.map_err(|error| Error::usage(format!("cannot read the files to rank: {error}")).about(path))?;
        let is_solidity = entry.path().extension().is_some_and(|kind| kind.eq_ignore_ascii_case("sol"));
        if !entry.path().is_dir() && (is_solidity || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(Error::usage(format!("there is no strategy in {}", path.display())).about(path));
    }
    Ok(files)
}

/// A file that is in the race.
struct Opened {
    submission: Submission,
    evm_reason: Option<Cause>,
}

impl Opened {
    /// After a refusal by the native engine. If the EVM refuses the file too, the first refusal says more.
    fn on_evm(simulator: &Simulator, source: &Source, refusal: Error) -> Result<Result<Self>> {
        if simulator.engine == Engine::Evm || simulator.toolchain.is_none() {
            return Ok(Err(refusal));
        }
        simulator.check_cancelled()?;
        let evm_reason = Some(refusal.cause());
        let opened = Submission::open(simulator, source, Engine::Evm);
        Ok(opened.map(|submission| Self { submission, evm_reason }).map_err(|_| refusal))
    }
}

fn open_all(simulator: &Simulator, entrants: &[Entrant]) -> Result<Vec<Result<Opened>>> {
    let sources: Vec<_> = entrants.iter().flat_map(|entrant| &entrant.source).collect();
    simulator.progress().begin(&format!("compiling {} files", sources.len()), 0);
    let mut submissions = Submission::open_all(simulator, &sources).into_iter();
    let open = |entrant: &Entrant| match &entrant.source {
        Err(unreadable) => Ok(Err(unreadable.clone())),
        Ok(source) => match refusal_apart(submissions.next().expect("each source was opened"))? {
            Ok(submission) => Ok(Ok(Opened { submission, evm_reason: None })),
            Err(refusal) => Opened::on_evm(simulator, source, refusal),
        },
    };
    entrants.iter().map(open).collect()
}

/// Simulates the files with these indices. One that runs out of gas moves to the EVM, from these seeds on.
fn evaluate(
    simulator: &Simulator,
    files: &mut [Result<Opened>],
    batch: &[usize],
    seeds: &Seeds,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Cleared, Cause>>> {
    let simulate =
        |submissions: &[&Submission]| clear_submissions(simulator, submissions, seeds, Request::EDGES, store);
    let submissions: Vec<_> = batch.iter().flat_map(|&index| &files[index]).map(|file| &file.submission).collect();
    let mut results = simulate(&submissions)?.into_iter();
    let mut settle = |file: &mut Result<Opened>| {
        let Ok(opened) = file else { unreachable!("a file with an error is not in the race") };
        let result = match results.next().expect("each file was simulated") {
            Err(refusal) if opened.evm_reason.is_none() => {
                *file = Opened::on_evm(simulator, opened.submission.source(), refusal)?;
                match file {
                    Ok(opened) => simulate(&[&opened.submission])?.remove(0),
                    Err(refusal) => Err(refusal.clone()),
                }
            }
            result => result,
        };
        Ok(result.map_err(|refusal| refusal.cause()))
    };
    batch.iter().map(|&index| settle(&mut files[index])).collect()
}

pub(crate) fn rank(
    simulator: &Simulator,
    entrants: &[Entrant],
    seeds: &Seeds,
    races: bool,
    store: &dyn ResultStore,
) -> Result<Leaderboard> {
    let files = RefCell::new(open_all(simulator, entrants)?);
    let evaluator = |batch: &[usize], seeds: &Seeds| evaluate(simulator, &mut files.borrow_mut(), batch, seeds, store);
    let mut race = Race::new(simulator, entrants.len(), seeds, Rules::for_ranking(races, true), Box::new(evaluator));
    for (index, file) in files.borrow().iter().enumerate() {
        if let Err(error) = file {
            race.disqualify(index, error.cause());
        }
    }
    race.finish()?;
    race.settle_ties()?;

    let best_edges = race.leader().map(|best| race.edges(best)).transpose()?.unwrap_or_default();
    let mut first_with_edges: HashMap<String, usize> = HashMap::new();
    let mut strategies = Vec::new();
    for index in race.ranking() {
        let edges = race.edges(index)?;
        let contender = &race.contenders()[index];
        let row = RankedFile {
            path: entrants[index].path.display().to_string(),
            sha256: entrants[index].source.as_ref().ok().map(|source| digest(source.text())),
            error: contender.disqualification().cloned(),
            ..RankedFile::default()
        };
        let (Ok(Opened { submission, evm_reason }), None) = (&files.borrow()[index], &row.error) else {
            strategies.push(row);
            continue;
        };
        let checked = submission.check(simulator, &seeds.slice(0..edges.len()), contender.results.clone())?;
        let mut gain = Summary::default();
        gain.add_differences(&edges, &best_edges);
        let bits: Vec<_> = edges.iter().flat_map(|edge| edge.to_le_bytes()).collect();
        let first = *first_with_edges.entry(digest(bits)).or_insert(index);
        strategies.push(RankedFile {
            name: Some(submission.prepared.name.clone()),
            n: contender.edge.count(),
            mean_edge: Some(contender.edge.mean()),
            mean_diff: Some(gain.mean()),
            se: gain.se(),
            interval: gain.interval(),
            tied_with_best: contender.is_racing(),
            same_as: (first != index).then(|| entrants[first].path.display().to_string()),
            engine: Some(if evm_reason.is_some() { Engine::Evm } else { simulator.engine }),
            evm_reason: evm_reason.clone(),
            failures: checked.results().failures.clone(),
            verification: Some(checked.verification().clone()),
            ..row
        });
    }
    Ok(Leaderboard {
        market: simulator.describe_market(),
        seeds: seeds.to_string(),
        n: seeds.count() as u64,
        simulations: race.spent(),
        reproduces_golden_seed: has_official_math(),
        strategies,
    })
}

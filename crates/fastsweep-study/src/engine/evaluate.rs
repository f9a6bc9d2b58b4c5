//! The one evaluation pipeline: candidates and seeds in, results out.
//!
//! It recalls what the store has, sends the rest to the cluster or to this machine's threads, and saves results as
//! they finish.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastsweep_sol::Source;
use indexmap::IndexMap;

use super::cluster::evaluate_remotely;
use super::evaluation::{Evaluation, Part, join, missing_positions};
use super::prepare::{Backend, Prepared, prepare_all};
use super::result_store::ResultStore;
use super::simulate::{Finished, Keep, Request, Simulation, simulate};
use super::simulator::{BATCH, Simulator};
use crate::{Error, Result, Seeds, digest};

/// Seeds simulated at a time, which bounds memory.
pub(crate) const WAVE: usize = 1_024;
/// Finished simulations wait this long for others, so that they are not saved one by one.
const SAVE_PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub source: &'a Source,
    pub backend: Backend,
    /// If the caller has prepared it already.
    pub prepared: Option<&'a Arc<Prepared>>,
}

/// Takes a part of the results of the candidate with this index.
pub(crate) type Sink<'a> = &'a mut (dyn FnMut(usize, Part) -> Result<()> + Send);

/// How many candidates to evaluate at a time on this many seeds: enough to keep a cluster busy.
pub(crate) fn batch_size(simulator: &Simulator, seeds: usize) -> usize {
    const MOST_EDGES: usize = 1 << 24;
    let wanted = simulator.cluster().map_or(1, |cluster| cluster.width().div_ceil(2));
    BATCH * wanted.min(MOST_EDGES / BATCH / seeds).max(1)
}

/// Each candidate's results, or its refusal. Any other error ends the work.
pub(crate) fn evaluate(
    simulator: &Simulator,
    candidates: &[Candidate],
    seeds: &Seeds,
    request: Request,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Evaluation>>> {
    let mut all = Vec::new();
    for batch in candidates.chunks(batch_size(simulator, seeds.count())) {
        let mut results: Vec<Result<Evaluation>> = vec![Ok(Evaluation::default()); batch.len()];
        for wave in seeds.chunks(WAVE) {
            let alive: Vec<_> = (0..batch.len()).filter(|&index| results[index].is_ok()).collect();
            simulator.progress().advance(((batch.len() - alive.len()) * wave.count()) as u64);
            let candidates: Vec<_> = alive.iter().map(|&index| batch[index]).collect();
            for (index, later) in alive.into_iter().zip(evaluate_wave(simulator, &candidates, &wave, request, store)?) {
                match (&mut results[index], later) {
                    (Ok(so_far), Ok(later)) => so_far.add(later),
                    (result, refusal) => *result = refusal,
                }
            }
        }
        all.extend(results);
    }
    Ok(all)
}

fn evaluate_wave(
    simulator: &Simulator,
    candidates: &[Candidate],
    wave: &Seeds,
    request: Request,
    store: &dyn ResultStore,
) -> Result<Vec<Result<Evaluation>>> {
    let context = simulator.key(&["evaluation", &wave.key(), &format!("{request:?}")]);
    let key = |candidate: &Candidate| digest(format!("{context} {:?} {}", candidate.backend, candidate.source.text()));
    // Candidates with the same text are simulated once.
    let mut distinct: IndexMap<String, Candidate> = IndexMap::new();
    let mut index_among_distinct = Vec::new();
    for candidate in candidates {
        let entry = distinct.entry(key(candidate));
        index_among_distinct.push(entry.index());
        entry.or_insert(*candidate);
    }
    simulator.progress().advance(((candidates.len() - distinct.len()) * wave.count()) as u64);
    let keys: Vec<_> = distinct.keys().collect();
    let mut parts = keys.iter().map(|key| store.all(key)).collect::<Result<Vec<Vec<Part>>>>()?;

    // Candidates that lack the same seeds are simulated together. Unless a run resumes, that is all of them.
    let mut by_missing: IndexMap<Vec<usize>, Vec<usize>> = IndexMap::new();
    for (index, parts) in parts.iter().enumerate() {
        let missing = missing_positions(parts, wave.count());
        simulator.progress().advance((wave.count() - missing.len()) as u64);
        if !missing.is_empty() {
            by_missing.entry(missing).or_default().push(index);
        }
    }
    for (missing, indices) in by_missing {
        let group: Vec<_> = indices.iter().map(|&index| distinct[index]).collect();
        let seeds: Vec<_> = missing.iter().map(|&position| wave.get(position)).collect();
        let mut save = |member: usize, mut part: Part| {
            part.relocate(|position| missing[position]);
            store.put(keys[indices[member]], &part)?;
            parts[indices[member]].push(part);
            Ok(())
        };
        // Habits, and the branches that a strategy took, stay on the machine that simulates.
        match simulator.cluster().filter(|_| request.keep != Keep::Habits) {
            Some(cluster) => evaluate_remotely(simulator, cluster, &group, &seeds, request, &mut save)?,
            None => evaluate_locally(simulator, &group, &seeds, request, &mut save)?,
        }
    }

    let seeds = wave.to_vec();
    let joined: Vec<_> = parts.into_iter().map(|parts| join(parts, &seeds)).collect();
    let result = |(index, candidate): (usize, &Candidate)| {
        joined[index].clone().map_err(|diagnostics| Error::refused(candidate.source, &diagnostics))
    };
    Ok(index_among_distinct.into_iter().zip(candidates).map(result).collect())
}

/// The part that says that a candidate cannot be simulated at all. An error of another kind stays one.
pub(crate) fn refused_at_once(error: Error) -> Result<Part> {
    Ok(Part::Refused { position: 0, diagnostics: error.into_refusal()?.diagnostics().to_vec() })
}

pub(crate) fn evaluate_locally(
    simulator: &Simulator,
    candidates: &[Candidate],
    seeds: &[u64],
    request: Request,
    sink: Sink,
) -> Result<()> {
    let unprepared = candidates.iter().filter(|candidate| candidate.prepared.is_none());
    let unprepared: Vec<_> = unprepared.map(|candidate| (candidate.source, candidate.backend)).collect();
    let mut newly_prepared = prepare_all(simulator, &unprepared).into_iter();
    let mut ready = Vec::new();
    let mut indices = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        match candidate.prepared.cloned().map(Ok).or_else(|| newly_prepared.next()).expect("each one was prepared") {
            Ok(prepared) => {
                ready.push(prepared);
                indices.push(index);
            }
            Err(error) => sink(index, refused_at_once(error)?)?,
        }
    }

    let mut sink = |strategy: usize, part| sink(indices[strategy], part);
    let unsaved = Mutex::new(Unsaved {
        by_strategy: vec![Vec::new(); ready.len()],
        keep: request.keep,
        since: Instant::now(),
        sink: &mut sink,
    });
    let unsaved = || unsaved.lock().expect("no thread panics while it saves");
    let strategies: Vec<&Prepared> = ready.iter().map(Arc::as_ref).collect();
    let simulated = simulate(simulator, &strategies, seeds, request, &|finished| unsaved().add(finished));
    // What finished before an interruption is kept too.
    let saved = unsaved().save();
    simulated.and(saved)
}

/// Finished simulations that have not reached the sink yet.
struct Unsaved<'a> {
    by_strategy: Vec<Vec<(usize, Simulation)>>,
    keep: Keep,
    since: Instant,
    sink: Sink<'a>,
}

impl Unsaved<'_> {
    fn add(&mut self, finished: Finished) -> Result<()> {
        for (pairing, result) in finished {
            match result {
                Ok(simulation) => self.by_strategy[pairing.strategy].push((pairing.seed, simulation)),
                Err(cause) => {
                    (self.sink)(pairing.strategy, Part::Refused { position: pairing.seed, diagnostics: vec![*cause] })?
                }
            }
        }
        if self.since.elapsed() >= SAVE_PERIOD { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        self.since = Instant::now();
        for (strategy, simulations) in self.by_strategy.iter_mut().enumerate() {
            if !simulations.is_empty() {
                (self.sink)(strategy, Part::of(std::mem::take(simulations), self.keep))?;
            }
        }
        Ok(())
    }
}

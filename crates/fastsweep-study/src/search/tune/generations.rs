//! What every search method needs: fresh seeds for each generation, a budget, and a race among its points.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use fastsweep_sol::Source;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use serde::Serialize;

use super::TuneOptions;
use super::space::{Point, Space};
use crate::check::verdict::{Cleared, clear_candidates};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::search::race::{Race, Rules};
use crate::search::study::Study;
use crate::{Cause, Error, Result, Seeds, digest};

/// The budget of a search that only time ends.
const UNLIMITED: u64 = u64::MAX / 2;
/// The values as written are tried on so many seeds before the search begins.
const START_SEEDS: usize = 4;

/// One generation of a search. Its gains are over the start, on seeds that the search saw, and so flatter it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Generation {
    /// So far, this generation included.
    pub simulations: u64,
    pub candidates: usize,
    pub disqualified: usize,
    /// The most that one of its candidates got.
    pub seeds: usize,
    /// `None` if all were disqualified.
    pub best_gain_on_search_seeds: Option<f64>,
    pub median_gain_on_search_seeds: Option<f64>,
    /// How far apart its points lay, as a share of the ranges.
    pub spread: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stopped {
    Budget,
    Time,
    Converged,
}

/// What one generation may spend, and on what.
pub(super) struct Allowance {
    pub first_seeds: usize,
    pub most_seeds: usize,
    pub most_simulations: u64,
    /// How many of the best must be told from the rest.
    pub places: usize,
}

pub(super) struct Standings {
    /// The points' indices, best first, with the disqualified last.
    pub ranking: Vec<usize>,
    /// For each point, its edges on the seeds that it got: none if it is disqualified.
    pub edges: Vec<Vec<f64>>,
}

/// The state of a search, whatever its method.
pub(super) struct Search<'a> {
    pub simulator: &'a Simulator,
    pub study: &'a Study,
    pub space: &'a Space<'a>,
    pub store: &'a dyn ResultStore,
    pub rng: Pcg64,
    pub budget: u64,
    pub spent: u64,
    pub history: Vec<Generation>,
    /// Those before `used_seeds` have been used since the last shuffle.
    seeds: Vec<u64>,
    used_seeds: usize,
    clock: Option<Clock>,
    /// By the hash of the source. What fails on some seeds must not win a final that lacks them.
    disqualified: RefCell<HashMap<String, Cause>>,
}

/// The time spent is in the journal, so that a search that is run again stops where it did before.
struct Clock {
    key: String,
    limit: Duration,
    used: Duration,
    last_read: Instant,
}

pub(super) fn mean(edges: &[f64]) -> f64 {
    edges.iter().sum::<f64>() / edges.len() as f64
}

impl<'a> Search<'a> {
    pub fn new(
        simulator: &'a Simulator,
        space: &'a Space<'a>,
        seeds: &Seeds,
        options: &TuneOptions,
        budget: Option<u64>,
        store: &'a dyn ResultStore,
    ) -> Self {
        let key = simulator.key(&[&space.study.fingerprint(), &format!("{options:?}")]);
        Self {
            simulator,
            study: space.study,
            space,
            store,
            rng: Pcg64::seed_from_u64(options.tuner_seed),
            budget: budget.unwrap_or(UNLIMITED),
            spent: 0,
            history: Vec::new(),
            seeds: seeds.to_vec(),
            used_seeds: seeds.count(),
            clock: options.time.map(|limit| Clock { key, limit, used: Duration::ZERO, last_read: Instant::now() }),
            disqualified: RefCell::default(),
        }
    }

    /// Refuses a study whose start is disqualified: all around it would be too.
    pub fn begin(&mut self) -> Result<()> {
        self.simulator.progress().begin("tuning", if self.budget == UNLIMITED { 0 } else { self.budget });
        let seeds = self.fresh_seeds(START_SEEDS)?;
        self.spent += seeds.count() as u64;
        let start = self.source(&self.space.start())?;
        let refusal =
            match clear_candidates(self.simulator, std::slice::from_ref(&start), &seeds, self.store)?.remove(0) {
                Err(refusal) => refusal,
                Ok(cleared) => match self.study.forbid_failures(&start, &cleared.failures) {
                    Ok(()) => return Ok(()),
                    Err(refusal) => refusal,
                },
            };
        Err(refusal.context("the search cannot start from the values as written"))
    }

    pub fn seed_count(&self) -> usize {
        self.seeds.len()
    }

    /// Seeds that the search has not used since it last ran out of them.
    pub fn fresh_seeds(&mut self, count: usize) -> Result<Seeds> {
        let count = count.min(self.seeds.len());
        if self.used_seeds + count > self.seeds.len() {
            self.seeds.shuffle(&mut self.rng);
            self.used_seeds = 0;
        }
        self.used_seeds += count;
        Seeds::listed(&self.seeds[self.used_seeds - count..self.used_seeds])
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.spent)
    }

    /// Why the search must stop before a generation of this many simulations, if it must.
    pub fn must_stop(&mut self, simulations: u64) -> Result<Option<Stopped>> {
        if let Some(clock) = &mut self.clock {
            clock.used += std::mem::replace(&mut clock.last_read, Instant::now()).elapsed();
            let key = digest(format!("{} time {}", clock.key, self.history.len()));
            match self.store.latest(&key)? {
                Some(used) => clock.used = used,
                None => self.store.put(&key, &clock.used)?,
            }
            if clock.used >= clock.limit {
                return Ok(Some(Stopped::Time));
            }
        }
        Ok((simulations > self.left()).then_some(Stopped::Budget))
    }

    /// Why some generation disqualified this candidate, if one did.
    pub fn disqualification(&self, source: &Source) -> Option<Cause> {
        self.disqualified.borrow().get(&digest(source.text())).cloned()
    }

    /// Each point's mean edge on some fresh seeds, unless it is disqualified.
    pub fn probe(&mut self, points: &[Point], seeds: usize) -> Result<Vec<Option<f64>>> {
        let seeds = self.fresh_seeds(seeds)?;
        self.spent += (points.len() * seeds.count()) as u64;
        let results = self.evaluate(&points.iter().collect::<Vec<_>>(), &seeds)?;
        Ok(results.into_iter().map(|result| result.ok().map(|cleared| mean(&cleared.edges))).collect())
    }

    /// Races a generation. Points that are clearly outside the first places are dropped at each look.
    pub fn race(&mut self, points: &[Point], allowance: &Allowance, spread: f64) -> Result<Standings> {
        let seeds = self.fresh_seeds(allowance.most_seeds)?;
        // The start has the first seeds too, for the history to measure gains from. Its index is the last.
        let start = self.space.start();
        let all: Vec<_> = points.iter().chain([&start]).collect();
        let rules = Rules {
            first_seeds: allowance.first_seeds,
            places: allowance.places,
            budget: Some(allowance.most_simulations),
            allows_failures: self.study.allow_failures,
        };
        let evaluator = |batch: &[usize], seeds: &Seeds| {
            self.evaluate(&batch.iter().map(|&index| all[index]).collect::<Vec<_>>(), seeds)
        };
        let mut race = Race::new(self.simulator, all.len(), &seeds, rules, Box::new(evaluator));
        race.advance()?;
        let gains = sorted_gains_over_last(&race);
        race.withdraw(points.len());
        race.finish()?;

        let mut edges = vec![Vec::new(); points.len()];
        for (index, edges) in edges.iter_mut().enumerate() {
            if race.contenders()[index].disqualification().is_none() {
                *edges = race.edges(index)?;
            }
        }
        let ranking = race.ranking().into_iter().filter(|&index| index < points.len()).collect();
        let spent = race.spent();
        drop(race);
        self.spent += spent;
        self.note_generation(&edges, &gains, spread);
        Ok(Standings { ranking, edges })
    }

    fn note_generation(&mut self, edges: &[Vec<f64>], gains: &[f64], spread: f64) {
        let median = gains.get(gains.len() / 2).copied();
        let seeds = edges.iter().map(Vec::len).max().unwrap_or_default();
        self.history.push(Generation {
            simulations: self.spent,
            candidates: edges.len(),
            disqualified: edges.iter().filter(|edges| edges.is_empty()).count(),
            seeds,
            best_gain_on_search_seeds: gains.last().copied(),
            median_gain_on_search_seeds: median,
            spread,
        });
        let gain =
            median.map_or("all disqualified".to_owned(), |gain| format!("median gain {gain:+.2} on its {seeds} seeds"));
        self.simulator.progress().note(&format!("generation {}: {gain}", self.history.len()));
    }

    /// It fails where a tie has no value.
    fn source(&self, point: &Point) -> Result<Source> {
        Ok(self.study.tunables.apply(&self.space.candidate(point)?))
    }

    fn evaluate(&self, points: &[&Point], seeds: &Seeds) -> Result<Vec<Result<Cleared, Cause>>> {
        let sources: Vec<_> = points.iter().map(|point| self.source(point)).collect();
        let valid: Vec<_> = sources.iter().flatten().cloned().collect();
        let mut results = clear_candidates(self.simulator, &valid, seeds, self.store)?.into_iter();
        let result = |source: Result<Source>| {
            let source = source.map_err(|error| error.cause())?;
            let cleared = results.next().expect("each source was evaluated");
            let allowed = cleared.and_then(|own| self.study.forbid_failures(&source, &own.failures).map(|()| own));
            allowed.map_err(|refusal: Error| {
                self.disqualified.borrow_mut().insert(digest(source.text()), refusal.cause());
                refusal.cause()
            })
        };
        Ok(sources.into_iter().map(result).collect())
    }
}

fn sorted_gains_over_last(race: &Race) -> Vec<f64> {
    let means = race.contenders().iter().map(|own| own.disqualification().is_none().then(|| own.edge.mean()));
    let mut means: Vec<_> = means.collect();
    let Some(baseline) = means.pop().flatten() else { return Vec::new() };
    let mut gains: Vec<_> = means.into_iter().flatten().map(|mean| mean - baseline).collect();
    gains.sort_by(f64::total_cmp);
    gains
}

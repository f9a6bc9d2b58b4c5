//! Where a search plays its points: fresh seeds for each generation, a budget, and races.

use std::time::{Duration, Instant};

use fastsweep_sol::Source;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use serde::Serialize;

use super::space::{Point, Space};
use crate::check::gas::gate::GasGate;
use crate::engine::evaluate::Evaluation;
use crate::stats::{critical_value, is_beaten};
use crate::{Error, Journal, Result, Runner, Seeds, Study, digest};

/// The budget of a search that only time ends.
pub(super) const UNLIMITED: u64 = u64::MAX / 2;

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

/// How one race is run. Each look doubles the seeds.
pub(super) struct Heat {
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

pub(super) struct Arena<'a> {
    pub runner: &'a Runner,
    pub study: &'a Study,
    pub space: &'a Space<'a>,
    pub journal: &'a Journal,
    pub rng: Pcg64,
    /// The search's seeds. Those before `dealt` have been used since the last shuffle.
    pub deck: Vec<u64>,
    pub dealt: usize,
    pub budget: u64,
    pub spent: u64,
    pub clock: Option<Clock>,
    pub gate: GasGate,
    pub history: Vec<Generation>,
}

/// The time spent is in the journal, so that a search that is run again stops where it did before.
pub(super) struct Clock {
    pub key: String,
    pub limit: Duration,
    pub used: Duration,
    pub last_read: Instant,
}

pub(super) fn mean(edges: &[f64]) -> f64 {
    edges.iter().sum::<f64>() / edges.len() as f64
}

impl Arena<'_> {
    pub fn deal(&mut self, count: usize) -> Result<Seeds> {
        let count = count.min(self.deck.len());
        if self.dealt + count > self.deck.len() {
            self.deck.shuffle(&mut self.rng);
            self.dealt = 0;
        }
        self.dealt += count;
        Seeds::listed(&self.deck[self.dealt - count..self.dealt])
    }

    pub fn show_progress(&self) {
        self.runner.progress().begin("tuning", if self.budget == UNLIMITED { 0 } else { self.budget });
        self.runner.progress().advance(self.spent);
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.spent)
    }

    /// Why the search must stop before a generation of this many simulations, if it must.
    pub fn must_stop(&mut self, simulations: u64) -> Result<Option<Stopped>> {
        if let Some(clock) = &mut self.clock {
            let used = clock.used + std::mem::replace(&mut clock.last_read, Instant::now()).elapsed();
            let key = digest(format!("{} time {}", clock.key, self.history.len()));
            clock.used = self.journal.remember(&key, || Ok(used), || ())?;
            if clock.used >= clock.limit {
                return Ok(Some(Stopped::Time));
            }
        }
        Ok((simulations > self.left()).then_some(Stopped::Budget))
    }

    /// Each point's edges, or why it is disqualified.
    pub fn play(&mut self, points: &[&Point], seeds: &Seeds) -> Result<Vec<Result<Vec<f64>, String>>> {
        let source = |point: &&Point| self.space.candidate(point).map(|values| self.study.tunables.apply(&values));
        let prepared: Vec<Result<Source>> = points.iter().map(source).collect();
        let sources: Vec<_> = prepared.iter().flatten().cloned().collect();
        self.spent += (points.len() * seeds.count()) as u64;
        let mut evaluations = self.runner.evaluate(&sources, seeds, Some(self.journal))?.into_iter();
        let (mut results, replayed) = (Vec::new(), self.gate.replayed);
        for source in prepared {
            let Ok(source) = source.map_err(|error| results.push(Err(error.brief()))) else { continue };
            let Evaluation { edges, mut conduct } = evaluations.next().expect("each source was evaluated");
            if !self.study.allow_failures {
                conduct.forbid_failures();
            }
            // Without solc the search goes on, and its winner is marked unverified.
            self.gate.screen(self.runner, &source, seeds, &mut conduct)?;
            results.push(conduct.disqualified.map_or(Ok(edges), Err));
        }
        if self.gate.replayed > replayed {
            // Replays have stages of their own.
            self.show_progress();
        }
        Ok(results)
    }

    /// Refuses a study whose start is disqualified: all around it would be too.
    pub fn check_start(&mut self, seeds: usize) -> Result<()> {
        let seeds = self.deal(seeds)?;
        self.play(&[&self.space.start()], &seeds)?.remove(0).map(drop).map_err(|cause| {
            let help = match self.study.allow_failures {
                true => "mend that first",
                false => "mend that first, or let calls fail with `allow_failures = true` in the study",
            };
            Error::Refused(format!(
                "error: the search cannot start from the values as written: {cause}\n  = help: {help}"
            ))
        })
    }

    /// Plays a generation. Points that are clearly outside the first places are dropped at each look.
    pub fn race(&mut self, points: &[Point], heat: &Heat, spread: f64) -> Result<Standings> {
        let (seeds, start, limit) =
            (self.deal(heat.most_seeds)?, self.space.start(), self.spent + heat.most_simulations);
        let mut played = heat.first_seeds.min(seeds.count());
        let looks = 1 + (seeds.count() / played).ilog2() as usize;
        let first = self.play(&points.iter().chain([&start]).collect::<Vec<_>>(), &seeds.slice(0..played))?;
        let mut edges: Vec<_> = first.into_iter().map(Result::unwrap_or_default).collect();
        let baseline = edges.pop().filter(|edges| !edges.is_empty()).map(|edges| mean(&edges));
        let gains = edges.iter().filter(|edges| !edges.is_empty()).filter_map(|edges| Some(mean(edges) - baseline?));
        let mut gains: Vec<_> = gains.collect();
        gains.sort_by(f64::total_cmp);

        let mut ranking = Vec::from_iter(0..points.len());
        loop {
            ranking.sort_by(|&a, &b| {
                edges[b].len().cmp(&edges[a].len()).then(mean(&edges[b]).total_cmp(&mean(&edges[a])))
            });
            let mut racing: Vec<_> = ranking.iter().copied().filter(|&point| edges[point].len() == played).collect();
            let Some(&last_placed) = racing.get(heat.places - 1) else { break };
            // With one place, a mistake loses the best for good. With many, it costs one rank.
            let critical = critical_value(played, if heat.places == 1 { looks * racing.len() } else { looks });
            racing.retain(|&point| !is_beaten(&edges[point], &edges[last_placed], critical));
            if heat.places == 1 {
                // Where the simulations left cannot settle it, half of them go to the most promising.
                racing.truncate((limit.saturating_sub(self.spent) as usize / (2 * played)).max(2));
            }
            let more = played
                .min(seeds.count() - played)
                .min((limit.saturating_sub(self.spent) / racing.len() as u64) as usize);
            if more == 0 || racing.len() == 1 {
                break;
            }
            let later = self.play(
                &racing.iter().map(|&point| &points[point]).collect::<Vec<_>>(),
                &seeds.slice(played..played + more),
            )?;
            for (point, later) in racing.into_iter().zip(later) {
                edges[point] = later.map(|later| [&edges[point][..], &later].concat()).unwrap_or_default();
            }
            played += more;
        }

        let median = gains.get(gains.len() / 2).copied();
        self.history.push(Generation {
            simulations: self.spent,
            candidates: points.len(),
            disqualified: edges.iter().filter(|edges| edges.is_empty()).count(),
            seeds: played,
            best_gain_on_search_seeds: gains.last().copied(),
            median_gain_on_search_seeds: median,
            spread,
        });
        let gain = median
            .map_or("all disqualified".to_owned(), |gain| format!("median gain {gain:+.2} on its {played} seeds"));
        self.runner.progress().note(&format!("generation {}: {gain}", self.history.len()));
        Ok(Standings { ranking, edges })
    }
}

//! Sweeps a grid: every candidate against the reference on the same seeds, ranked, with a checked winner.

use fastsweep_sol::{Assignment, Source};
use indexmap::IndexSet;
use serde::Serialize;

use crate::check::gas::replays::Replays;
use crate::engine::evaluate::{Conduct, Evaluation};
use crate::engine::prepare::check_text;
use crate::stats::{Summary, critical_value, is_beaten};
use crate::{Engine, Error, Failures, Grid, Journal, Params, Result, Runner, Seeds, Study, Verification, digest};

/// Winners that may fail the parity stage before a search gives up.
const MOST_WINNERS_TRIED: usize = 5;
/// A race first looks at this many seeds, and then at twice as many each time.
const FIRST_LOOK: usize = 16;
/// A race compares each candidate with so many of the best: a like one shows it to be worse far sooner than the best.
const LEADERS: usize = 32;

#[derive(Clone, Debug, Serialize)]
pub struct Ranked {
    pub params: Params,
    /// The seeds that it was played on: fewer than all if a race dropped it.
    pub n: u64,
    /// Like the next two, `None` if it is disqualified.
    pub mean_edge: Option<f64>,
    /// Against the reference, seed by seed.
    pub mean_diff: Option<f64>,
    pub se: Option<f64>,
    /// Whether these seeds cannot tell it from the best.
    pub tied_with_best: bool,
    /// Whether it may run out of gas: only the winner's calls are replayed.
    pub near_gas_limit: bool,
    pub failures: Failures,
    pub disqualified: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    pub strategy: String,
    pub reference: String,
    pub reference_mean_edge: f64,
    pub engine: Engine,
    pub seeds: String,
    pub n: u64,
    /// Of the candidates, the reference aside.
    pub simulations: u64,
    /// `None` if no candidate can be submitted.
    pub winner_sha256: Option<String>,
    pub verification: Option<Verification>,
    pub reproduces_golden_seed: bool,
    /// The constants that vary on their own, and not by a tie.
    pub varied: Vec<String>,
    /// Those of them whose best value is at an end of its range, so that a better one may lie outside.
    pub at_edge: Vec<String>,
    /// Best first, and the disqualified last.
    pub candidates: Vec<Ranked>,
    #[serde(skip)]
    pub winner: Option<Source>,
}

impl Sweep {
    /// Those that any candidate sets, in the order of the study.
    pub fn constants(&self) -> Vec<&str> {
        let names = self.candidates.iter().flat_map(|candidate| &candidate.params.0).map(|(name, _)| name.as_str());
        names.collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The constants that tell the candidates apart, or all if there is one candidate.
    pub fn telling_constants(&self) -> Vec<&str> {
        let differs =
            |name| self.candidates.iter().any(|other| other.params.get(name) != self.candidates[0].params.get(name));
        self.constants().into_iter().filter(|name| self.candidates.len() == 1 || differs(name)).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub reference: &'a Source,
    pub races: bool,
    /// Whether a candidate whose calls fail may win.
    pub allows_failures: bool,
    /// Whether the best candidate goes through the parity stage.
    pub has_winner: bool,
}

#[derive(Default)]
struct Entry {
    assignments: Vec<Assignment>,
    edge: Summary,
    over_reference: Summary,
    conduct: Conduct,
    is_beaten: bool,
}

impl Entry {
    fn is_racing(&self) -> bool {
        !self.is_beaten && self.conduct.disqualified.is_none()
    }
}

struct Race<'a> {
    runner: &'a Runner,
    study: &'a Study,
    journal: &'a Journal,
    rules: Rules<'a>,
    /// The seeds, cut where the race looks at the standings.
    stages: Vec<Seeds>,
    entries: Vec<Entry>,
}

fn stages(seeds: &Seeds, races: bool) -> Vec<Seeds> {
    let looks = std::iter::successors(races.then_some(FIRST_LOOK), |look| Some(2 * look))
        .take_while(|&look| look < seeds.count());
    let cuts: Vec<_> = [0].into_iter().chain(looks).chain([seeds.count()]).collect();
    cuts.windows(2).map(|cut| seeds.slice(cut[0]..cut[1])).collect()
}

impl Runner {
    /// The journal holds every edge, so memory does not grow with the number of simulations.
    pub fn sweep(&self, grid: Grid, journal: &Journal) -> Result<Sweep> {
        let rules =
            Rules { reference: &grid.study.reference, races: grid.study.race, allows_failures: true, has_winner: true };
        self.sweep_candidates(grid.study, grid.candidates, &grid.study.seeds, rules, journal)
    }

    /// Gives the full diagnostics for a fault that every candidate would have.
    pub(crate) fn check_study(&self, study: &Study) -> Result<()> {
        let source = study.strategy();
        check_text(source)?;
        match self.settings.engine {
            Engine::Native => {
                fastsweep_sol::compile(source).map(drop).map_err(|errors| Error::refused(source, &errors))
            }
            Engine::Evm => Ok(()),
        }
    }

    fn reference_edges(&self, reference: &Source, seeds: &Seeds, journal: &Journal) -> Result<Vec<f64>> {
        let reference = self.evaluate(std::slice::from_ref(reference), seeds, Some(journal))?.remove(0);
        match reference.conduct.disqualified {
            Some(cause) => Err(Error::Refused(format!(
                "error: the reference has no score: {cause}\n  = help: mend it, or name another `reference` in the study"
            ))),
            None => Ok(reference.edges),
        }
    }

    pub(crate) fn sweep_candidates(
        &self,
        study: &Study,
        candidates: Vec<Vec<Assignment>>,
        seeds: &Seeds,
        rules: Rules,
        journal: &Journal,
    ) -> Result<Sweep> {
        self.check_study(study)?;
        let entries = candidates.into_iter().map(|assignments| Entry { assignments, ..Entry::default() }).collect();
        let mut race = Race { runner: self, study, journal, rules, stages: stages(seeds, rules.races), entries };
        let mut reference = Summary::default();
        for stage in 0..race.stages.len() {
            if stage > 0 {
                race.mark_beaten(stage, LEADERS)?;
            }
            reference.extend(race.play(stage)?);
        }

        let (mut winner, mut verification, mut replays) = (None, None, Replays::default());
        for _ in 0..if rules.has_winner { MOST_WINNERS_TRIED } else { 0 } {
            race.rank();
            let Some(best) = race.entries.first_mut().filter(|best| best.conduct.disqualified.is_none()) else { break };
            let source = study.tunables.apply(&best.assignments);
            match self.vouch_for_winner(&source, seeds, best.conduct.is_near_gas_limit()) {
                Ok((verdict, seen)) => {
                    if matches!(verdict, Verification::Verified { .. }) {
                        (best.conduct.heavy, best.conduct.opens_near_limit) = Default::default();
                    }
                    (winner, verification, replays) = (Some(source), Some(verdict), seen);
                    break;
                }
                Err(refusal @ Error::Refused(_)) => best.conduct.disqualified = Some(refusal.brief()),
                Err(error) => return Err(error),
            }
        }
        race.mark_beaten(race.stages.len(), 1)?;
        let best = race.entries.first().filter(|best| best.conduct.disqualified.is_none());
        Ok(Sweep {
            varied: study.varied(),
            at_edge: best.map(|best| study.at_edge(&best.assignments)).unwrap_or_default(),
            strategy: study.strategy().path().to_owned(),
            reference: rules.reference.path().to_owned(),
            reference_mean_edge: reference.mean(),
            engine: self.settings.engine,
            seeds: seeds.to_string(),
            n: seeds.count() as u64,
            simulations: race.entries.iter().map(|entry| entry.edge.count()).sum(),
            winner_sha256: winner.as_ref().map(|winner| digest(winner.text())),
            verification,
            reproduces_golden_seed: self.reproduces_golden_seed(),
            candidates: race.entries.into_iter().map(|entry| ranked(study, entry, &replays)).collect(),
            winner,
        })
    }
}

impl Race<'_> {
    fn racing(&self) -> Vec<usize> {
        (0..self.entries.len()).filter(|&index| self.entries[index].is_racing()).collect()
    }

    fn evaluate(&self, batch: &[usize], stage: usize) -> Result<Vec<Evaluation>> {
        let sources: Vec<_> =
            batch.iter().map(|&index| self.study.tunables.apply(&self.entries[index].assignments)).collect();
        self.runner.evaluate(&sources, &self.stages[stage], Some(self.journal))
    }

    /// Plays a stage's seeds, and returns the reference's edges on them.
    fn play(&mut self, stage: usize) -> Result<Vec<f64>> {
        let (racing, seeds) = (self.racing(), &self.stages[stage]);
        let label =
            if self.stages.len() > 1 { format!("racing {} candidates", racing.len()) } else { "sweeping".to_owned() };
        self.runner.progress().begin(&label, ((racing.len() + 1) * seeds.count()) as u64);
        let reference = self.runner.reference_edges(self.rules.reference, seeds, self.journal)?;
        for batch in racing.chunks(self.runner.batch_size(seeds.count())) {
            for (&index, evaluation) in batch.iter().zip(self.evaluate(batch, stage)?) {
                let entry = &mut self.entries[index];
                entry.over_reference.add_differences(&evaluation.edges, &reference);
                entry.edge.extend(evaluation.edges);
                entry.conduct.add(&evaluation.conduct);
                if !self.rules.allows_failures {
                    entry.conduct.forbid_failures();
                }
            }
        }
        Ok(reference)
    }

    /// Best first. A candidate that a race kept for longer comes before one that it dropped.
    fn rank(&mut self) {
        let key = |entry: &Entry| (entry.conduct.disqualified.is_none(), entry.edge.count());
        self.entries.sort_by(|a, b| match (key(a), key(b)) {
            ((false, _), (false, _)) => std::cmp::Ordering::Equal,
            (of_a, of_b) => of_b.cmp(&of_a).then(b.over_reference.mean().total_cmp(&a.over_reference.mean())),
        });
    }

    /// Each candidate's edges on the first `played` stages.
    fn edges(&self, batch: &[usize], played: usize) -> Result<Vec<Vec<f64>>> {
        let mut edges = vec![Vec::new(); batch.len()];
        for stage in 0..played {
            edges.iter_mut().zip(self.evaluate(batch, stage)?).for_each(|(all, more)| all.extend(more.edges));
        }
        Ok(edges)
    }

    /// Marks the candidates that one of the first `leaders` has clearly beaten on the first `played` stages.
    ///
    /// The leaders are themselves chosen from the data, and a race looks many times. So the error allowed is shared
    /// among all the other candidates and all the looks.
    fn mark_beaten(&mut self, played: usize, leaders: usize) -> Result<()> {
        self.rank();
        let racing = self.racing();
        let Some((&best, others)) = racing.split_first() else { return Ok(()) };
        let seeds = self.entries[best].edge.count() as usize;
        let critical = critical_value(seeds, (self.entries.len() - 1) * self.stages.len());
        let leaders = &racing[..leaders.min(racing.len())];
        self.runner.progress().begin("comparing", ((leaders.len() + others.len()) * seeds) as u64);
        let leading = self.edges(leaders, played)?;
        for batch in others.chunks(self.runner.batch_size(seeds)) {
            for (&index, edges) in batch.iter().zip(self.edges(batch, played)?) {
                self.entries[index].is_beaten = leading.iter().any(|leader| is_beaten(&edges, leader, critical));
            }
        }
        Ok(())
    }
}

fn ranked(study: &Study, entry: Entry, replays: &Replays) -> Ranked {
    let (is_scored, tied_with_best, conduct) = (entry.conduct.disqualified.is_none(), entry.is_racing(), entry.conduct);
    Ranked {
        params: study.params(&entry.assignments),
        n: entry.edge.count(),
        mean_edge: is_scored.then(|| entry.edge.mean()),
        mean_diff: is_scored.then(|| entry.over_reference.mean()),
        se: entry.over_reference.se().filter(|_| is_scored),
        tied_with_best,
        near_gas_limit: is_scored && (conduct.opens_near_limit || !replays.clears(&conduct.heavy)),
        failures: conduct.failures,
        disqualified: conduct.disqualified,
    }
}

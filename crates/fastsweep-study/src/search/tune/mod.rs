//! The tuner: a search on fresh seeds, a final among its best points, and a gain measured on seeds that neither saw.

mod arena;
mod cma;
mod evolve;
mod refine;
mod space;

use std::time::{Duration, Instant};

use fastsweep_sol::Assignment;
use indexmap::IndexSet;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::search::sweep::Rules;
use crate::{Comparison, Error, Journal, Params, Ranked, Result, Runner, Seeds, Study, Sweep, grouped};
use arena::{Arena, Clock};
pub use arena::{Generation, Stopped};
use space::{Point, Space};

/// A quarter of the study's seeds is set aside, but no more than this.
const MOST_HELD_OUT: usize = 2_000;
const LEAST_SEEDS: usize = 16;
const LEAST_BUDGET: u64 = 500;
/// The search's own finalists, and the start.
const MOST_FINALISTS: u64 = 6;
/// The final's share of the budget, and the most seeds that it takes.
const FINAL: (u64, u64) = (25, 2_000);
/// Points along each axis through the winner, and along each side of the map of the two that matter most.
const SLICE_POINTS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// CMA-ES.
    Cma,
    /// CMA-ES without correlations, for hundreds of constants.
    Diagonal,
    /// A coarse grid and then finer ones, for a handful.
    Refine,
}

impl std::str::FromStr for Method {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "cma" => Ok(Self::Cma),
            "diagonal" => Ok(Self::Diagonal),
            "refine" => Ok(Self::Refine),
            _ => Err("the methods are `cma`, `diagonal` and `refine`"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TuneOptions {
    /// Simulations for the search and its final. Without this or `time`: 4,000 a constant, and at least 25,000.
    pub budget: Option<u64>,
    /// For the search.
    pub time: Option<Duration>,
    pub tuner_seed: u64,
    /// `None` chooses by the number of constants.
    pub method: Option<Method>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    pub method: Method,
    pub tuner_seed: u64,
    pub stopped: Stopped,
    pub budget: Option<u64>,
    /// Those that count against the budget.
    pub simulations: u64,
    /// The winner's constants. Like the next, `None` if no finalist can be submitted.
    pub params: Option<Params>,
    /// The winner less the reference, on the seeds that were set aside.
    pub held_out: Option<Comparison>,
    /// The final, which also gives the winner. It was chosen on these seeds, so its score there flatters it.
    pub finalists_on_search_seeds: Sweep,
    /// The winner, and then points that differ from it in one or two constants, each against the winner.
    /// They had no say in the choice.
    pub surroundings_on_search_seeds: Vec<Ranked>,
    pub history: Vec<Generation>,
}

fn method_for(dimensions: usize, wanted: Option<Method>) -> Result<Method> {
    const MOST_CORRELATED: usize = 1_000;
    let too_many = |name, most| {
        Err(Error::usage(format!(
            "`--method {name}` takes at most {most} constants, and this study varies {dimensions}"
        )))
    };
    match (wanted, dimensions) {
        (Some(Method::Refine), _) if dimensions > refine::MOST_DIMENSIONS => {
            too_many("refine", refine::MOST_DIMENSIONS)
        }
        (Some(Method::Cma), _) if dimensions > MOST_CORRELATED => too_many("cma", MOST_CORRELATED),
        (Some(method), _) => Ok(method),
        (None, ..=3) => Ok(Method::Refine),
        (None, ..=100) => Ok(Method::Cma),
        (None, _) => Ok(Method::Diagonal),
    }
}

impl Study {
    /// The seeds that the tuner sets aside. They are the same for every search, so that several can be compared.
    pub fn held_out_seeds(&self) -> Seeds {
        let count = self.seeds.count();
        self.seeds.slice(count - count.div_ceil(4).min(MOST_HELD_OUT)..count)
    }
}

impl Runner {
    /// Searches a study's ranges. Run again with the same journal, it resumes and ends with the same bits.
    pub fn tune(&self, study: &Study, options: &TuneOptions, journal: &Journal) -> Result<Tuning> {
        self.check_study(study)?;
        let space = Space::new(study)?;
        let method = method_for(space.dimensions(), options.method)?;
        let budget = options.budget.or(options.time.is_none().then(|| (4_000 * space.dimensions() as u64).max(25_000)));
        if budget.is_some_and(|budget| budget < LEAST_BUDGET) || study.seeds.count() < LEAST_SEEDS {
            return Err(Error::usage(format!(
                "tuning needs at least {LEAST_SEEDS} seeds and a budget of {} simulations",
                grouped(LEAST_BUDGET)
            )));
        }

        let held_out = study.held_out_seeds();
        let searched = study.seeds.slice(0..study.seeds.count() - held_out.count());
        let final_seeds = budget.map_or(FINAL.1, |budget| (budget / FINAL.0 / MOST_FINALISTS).clamp(8, FINAL.1));
        let key = self.key(&[&study.fingerprint(), &format!("{options:?}")]);
        let mut arena = Arena {
            runner: self,
            study,
            space: &space,
            journal,
            rng: Pcg64::seed_from_u64(options.tuner_seed),
            deck: searched.to_vec(),
            dealt: searched.count(),
            budget: budget.map_or(arena::UNLIMITED, |budget| budget - final_seeds * MOST_FINALISTS),
            spent: 0,
            clock: options.time.map(|limit| Clock { key, limit, used: Duration::ZERO, last_read: Instant::now() }),
            gate: Default::default(),
            history: Vec::new(),
        };
        arena.show_progress();
        arena.check_start(4)?;
        let (stopped, mut points) = match method {
            Method::Refine => refine::search(&mut arena)?,
            _ => evolve::search(&mut arena, method == Method::Diagonal)?,
        };

        points.push(space.start());
        let rules = Rules {
            reference: &study.reference,
            races: false,
            allows_failures: study.allow_failures,
            has_winner: true,
        };
        let seeds = arena.deal(final_seeds as usize)?;
        let finalists = self.sweep_candidates(study, candidates(&space, &points), &seeds, rules, journal)?;
        let simulations = arena.spent + finalists.simulations;
        let params = finalists.winner.as_ref().map(|_| finalists.candidates[0].params.clone());
        let winner =
            points.iter().find(|point| space.candidate(point).ok().map(|values| study.params(&values)) == params);
        let surroundings =
            winner.filter(|_| params.is_some()).map(|winner| survey(&mut arena, winner, simulations)).transpose()?;
        let measure = |winner| self.pair([winner, &study.reference], &held_out, Some(journal), |_, _| Ok(()));
        Ok(Tuning {
            method,
            tuner_seed: options.tuner_seed,
            stopped,
            budget,
            simulations,
            params,
            held_out: finalists.winner.as_ref().map(measure).transpose()?,
            finalists_on_search_seeds: finalists,
            surroundings_on_search_seeds: surroundings.unwrap_or_default(),
            history: arena.history,
        })
    }
}

/// Each once, in order.
fn candidates(space: &Space, points: &[Point]) -> Vec<Vec<Assignment>> {
    points.iter().filter_map(|point| space.candidate(point).ok()).collect::<IndexSet<_>>().into_iter().collect()
}

/// Plays points around the winner for the report, with about a twentieth of the simulations that the search had.
fn survey(arena: &mut Arena, winner: &Point, simulations: u64) -> Result<Vec<Ranked>> {
    const REACH: f64 = 0.3;
    let Arena { runner, study, space, journal, .. } = *arena;
    let along = |point: &Point, axis: usize| {
        let moved = |index: usize| {
            let mut point = point.clone();
            let offset = REACH * (2.0 * index as f64 / (SLICE_POINTS - 1) as f64 - 1.0);
            point[axis] = (point[axis] + offset).clamp(0.0, 1.0);
            point
        };
        (0..SLICE_POINTS).map(moved).collect::<Vec<_>>()
    };
    let slices: Vec<_> = (0..winner.len()).map(|axis| along(winner, axis)).collect();
    let count = (winner.len() + SLICE_POINTS) * (SLICE_POINTS - 1);
    let seeds = arena.deal((simulations as usize / 20 / count).clamp(2, 256))?;
    let reference = &study.tunables.apply(&space.candidate(winner)?);
    let rules = Rules { reference, races: false, allows_failures: study.allow_failures, has_winner: false };
    let play = |points: &[Point]| {
        Ok(runner.sweep_candidates(study, candidates(space, points), &seeds, rules, journal)?.candidates)
    };

    let mut points = slices.concat();
    let played: Vec<Ranked> = play(&points)?;
    let gain = |point: &Point| {
        let params = study.params(&space.candidate(point).ok()?);
        played.iter().find(|ranked| ranked.params == params)?.mean_diff
    };
    let swing = |slice: &Vec<Point>| {
        let gains: Vec<_> = slice.iter().filter_map(gain).collect();
        gains.iter().copied().fold(f64::MIN, f64::max) - gains.iter().copied().fold(f64::MAX, f64::min)
    };
    let mut axes: Vec<_> = slices.iter().map(swing).zip(0..).collect();
    axes.sort_by(|a, b| b.0.total_cmp(&a.0));
    if let [(_, first), (_, second), ..] = axes[..] {
        points.extend(slices[first].iter().flat_map(|point| along(point, second)));
    }
    let (mut all, params) = (play(&points)?, study.params(&space.candidate(winner)?));
    all.sort_by_key(|ranked| ranked.params != params);
    Ok(all)
}

//! The tuner: a search on fresh seeds, a final among its best points, and a gain measured on seeds that neither saw.

mod cma;
mod constraints;
mod evolve;
mod finals;
mod gas_estimate;
mod generations;
mod held_out;
mod rare_losses;
mod refine;
mod scales;
mod seed_supply;
mod space;
mod survey;

use std::time::Duration;

use serde::Serialize;

use super::study::{Limits, Study};
use super::sweep::{Ranked, Sweep};
use crate::check::verdict::check_source;
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::score::run::Comparison;
use crate::{Error, Market, Paired, Params, Result, Seeds, grouped};
use constraints::Constraints;
use finals::Final;
use generations::Search;
pub use generations::{Generation, Stopped};
use held_out::HeldOut;
pub use held_out::{Convergence, Trend};
pub use scales::{Scales, TUNING_FILE};
use space::Space;
pub use survey::GainLeft;

/// A quarter of the study's seeds is set aside, but no more than this.
const MOST_HELD_OUT: usize = 2_000;
const LEAST_SEEDS: usize = 16;
const LEAST_BUDGET: u64 = 500;
/// The search's own finalists, and the start.
const MOST_FINALISTS: u64 = 6;
/// The final gets one part in so many of the budget.
const FINAL_SHARE: u64 = 25;
const MOST_FINAL_SEEDS: u64 = 2_000;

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

#[derive(Clone, Debug, Default)]
pub struct TuneOptions {
    /// Simulations for the search and its final. Without this or `time`: 4,000 a constant, and at least 25,000.
    pub budget: Option<u64>,
    /// For the search.
    pub time: Option<Duration>,
    pub tuner_seed: u64,
    /// `None` chooses by the number of constants.
    pub method: Option<Method>,
    /// The first steps of CMA-ES for the constants that it names, in place of a probe.
    pub scales: Scales,
}

impl TuneOptions {
    /// All that decides the course of a search. The budget and the time only decide where it stops.
    pub fn course(&self) -> String {
        format!("{} {:?} {:?}", self.tuner_seed, self.method, self.scales)
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    pub market: Market,
    pub method: Method,
    pub tuner_seed: u64,
    pub stopped: Stopped,
    pub budget: Option<u64>,
    /// Those that count against the budget.
    pub simulations: u64,
    /// Those that the search kept to.
    pub limits: Limits,
    /// The winner's constants. Like the next three, `None` if no finalist can be submitted.
    pub params: Option<Params>,
    /// The winner less the reference, on the seeds that were set aside.
    pub held_out: Option<Comparison>,
    /// The winner less the file as written, on the same seeds. `None` also if that file has no score.
    pub gain_over_written: Option<Paired>,
    pub convergence: Option<Convergence>,
    /// The constants that were tried one at a time around the winner, on fresh seeds of the search.
    pub surveyed: Vec<String>,
    /// Those of them for which another value is clearly better.
    pub gains_left: Vec<GainLeft>,
    /// For a later search to start from.
    pub scales: Scales,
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

pub(crate) fn tune(
    simulator: &Simulator,
    study: &Study,
    options: &TuneOptions,
    store: &dyn ResultStore,
) -> Result<Tuning> {
    let simulator = &study.simulator(simulator)?;
    check_source(simulator, study.strategy(), simulator.engine)?;
    let space = Space::new(study)?;
    let method = method_for(space.dimensions(), options.method)?;
    let budget = options.budget.or(options.time.is_none().then(|| (4_000 * space.dimensions() as u64).max(25_000)));
    if budget.is_some_and(|budget| budget < LEAST_BUDGET) || study.seeds.count() < LEAST_SEEDS {
        return Err(Error::usage(format!(
            "tuning needs at least {LEAST_SEEDS} seeds and a budget of {} simulations",
            grouped(LEAST_BUDGET)
        )));
    }

    let held_out = HeldOut::new(simulator, study, store)?;
    let constraints = Constraints::new(simulator, &space, held_out.written());
    let search_seeds = study.seeds.slice(0..study.seeds.count() - study.held_out_seeds().count());
    let final_size =
        budget.map_or(MOST_FINAL_SEEDS, |budget| (budget / FINAL_SHARE / MOST_FINALISTS).clamp(8, MOST_FINAL_SEEDS));
    let search_budget = budget.map(|budget| budget - final_size * MOST_FINALISTS);
    let mut search = Search::new(simulator, &space, constraints, &search_seeds, options, search_budget, store);
    search.begin()?;
    let outcome = match method {
        Method::Refine => refine::run(&mut search)?,
        _ => evolve::run(&mut search, method == Method::Diagonal, &options.scales)?,
    };

    let seeds = search.fresh_seeds(final_size as usize)?;
    let plan = survey::Plan::new(&mut search, &outcome)?;
    let verdict = Final { search: &search, outcome: &outcome, held_out: &held_out, plan: &plan, seeds }.hold()?;
    let finalists = verdict.finalists;
    let (gains, survey) = verdict.measured.unzip();
    let survey = survey.unwrap_or_default();
    let last_point = outcome.finalists.first().cloned().unwrap_or_else(|| space.start());
    Ok(Tuning {
        market: simulator.describe_market(),
        method,
        tuner_seed: options.tuner_seed,
        stopped: outcome.stopped,
        budget,
        simulations: search.spent + verdict.simulations,
        limits: search.constraints.limits,
        params: finalists.winner.as_ref().map(|_| finalists.candidates[0].params.clone()),
        gain_over_written: gains.as_ref().and_then(|gains| gains.over_written.clone()),
        convergence: gains.as_ref().map(|gains| gains.convergence.given(&survey.gains_left)),
        held_out: gains.map(|gains| gains.over_reference),
        surveyed: plan.axes.iter().map(|&axis| space.name(axis)).collect(),
        gains_left: survey.gains_left,
        scales: space.scales(&last_point, &outcome.spreads),
        finalists_on_search_seeds: finalists,
        surroundings_on_search_seeds: survey.surroundings,
        history: search.history,
    })
}

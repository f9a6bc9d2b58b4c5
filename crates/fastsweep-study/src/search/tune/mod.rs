//! The tuner: a search on fresh seeds, a final among its best points, and a gain measured on seeds that neither saw.

mod cma;
mod evolve;
mod generations;
mod refine;
mod space;
mod survey;

use std::time::Duration;

use fastsweep_sol::Source;
use serde::Serialize;

use super::race::Rules;
use super::study::Study;
use super::sweep::{Ranked, Ranking, Sweep, blame_reference, check_reference};
use crate::check::verdict::check_source;
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::score::run::{Comparison, pair, run};
use crate::{Error, Market, Params, Result, Seeds, grouped};
use generations::Search;
pub use generations::{Generation, Stopped};
use space::Space;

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
#[non_exhaustive]
pub struct Tuning {
    pub market: Market,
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

    // A reference without a score should not come to light only after the search.
    let held_out_seeds = study.held_out_seeds();
    run(simulator, &study.reference, &held_out_seeds, store, |_, _| Ok(())).map_err(blame_reference)?;

    let search_seeds = study.seeds.slice(0..study.seeds.count() - held_out_seeds.count());
    let final_size =
        budget.map_or(MOST_FINAL_SEEDS, |budget| (budget / FINAL_SHARE / MOST_FINALISTS).clamp(8, MOST_FINAL_SEEDS));
    let search_budget = budget.map(|budget| budget - final_size * MOST_FINALISTS);
    let mut search = Search::new(simulator, &space, &search_seeds, options, search_budget, store);
    search.begin()?;
    let (stopped, mut points) = match method {
        Method::Refine => refine::run(&mut search)?,
        _ => evolve::run(&mut search, method == Method::Diagonal)?,
    };

    points.push(space.start());
    let (finalists, finalist_points): (Vec<_>, Vec<_>) = space.distinct_candidates(&points).into_iter().unzip();
    let sources: Vec<_> = finalists.iter().map(|finalist| study.tunables.apply(finalist)).collect();
    let final_seeds = search.fresh_seeds(final_size as usize)?;
    let reference = check_reference(simulator, study, &final_seeds, store)?;
    let rules = Rules::for_ranking(false, study.allow_failures);
    let mut ranking = Ranking::new(simulator, study, &finalists, &final_seeds, rules, store);
    for (index, source) in sources.iter().enumerate() {
        if let Some(cause) = search.disqualification(source) {
            ranking.race.disqualify(index, cause);
        }
    }
    ranking.race.finish()?;
    let simulations = search.spent + ranking.race.spent();

    let survey_seeds = survey::seeds(&mut search, simulations)?;
    let chosen = ranking.choose_winner(finalists.len(), |leader| {
        let held_out = measure_gain(&search, &sources[leader], &held_out_seeds)?;
        let surroundings = survey::survey(&search, finalist_points[leader], &survey_seeds)?;
        Ok((held_out, surroundings))
    })?;
    let (winner, measured) = chosen.unzip();
    let (held_out, surroundings) = measured.unzip();
    let finalists = ranking.into_sweep(&reference, winner, &[])?;
    Ok(Tuning {
        market: simulator.describe_market(),
        method,
        tuner_seed: options.tuner_seed,
        stopped,
        budget,
        simulations,
        params: finalists.winner.as_ref().map(|_| finalists.candidates[0].params.clone()),
        held_out,
        finalists_on_search_seeds: finalists,
        surroundings_on_search_seeds: surroundings.unwrap_or_default(),
        history: search.history,
    })
}

/// A finalist less the reference. The rules of the search hold on these seeds too.
fn measure_gain(search: &Search, finalist: &Source, held_out: &Seeds) -> Result<Comparison> {
    let study = search.study;
    let comparison = pair(search.simulator, [finalist, &study.reference], held_out, search.store, |_, _| Ok(()))?;
    study.forbid_failures(finalist, &comparison.a.failures)?;
    Ok(comparison)
}

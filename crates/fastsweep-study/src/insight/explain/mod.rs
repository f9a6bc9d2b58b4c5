//! Why a strategy earns or loses: its edge taken apart over many seeds, and one seed in full.

mod gap;
mod timeline;

use std::time::Instant;

use fastsweep_market::Draws;
use fastsweep_sol::Source;
use serde::Serialize;

use super::calls::{Instrumented, TracedCall};
use super::trace::{Column, Columns};
use crate::check::verdict::{Submission, clear_submissions};
use crate::engine::coverage::Coverage;
use crate::engine::habits::{Habits, SizeBin};
use crate::engine::result_store::NoStore;
use crate::engine::simulate::{Keep, Request};
use crate::engine::simulator::Simulator;
use crate::score::run::score_submissions;
use crate::stats::Summary;
use crate::{Error, Market, Paired, Result, Score, Seeds, Simulation, grouped};
pub use gap::{Gap, Stretch};
pub use timeline::Timeline;
use timeline::timeline;

/// A report holds a number for each seed, and several for each step and each trade of one seed.
const MOST_SEEDS: usize = 1_000_000;
const MOST_STEPS_AND_ORDERS: f64 = 500_000.0;

/// The third of the seeds with the lowest, the middle or the highest values of one draw.
#[derive(Clone, Debug, Serialize)]
pub struct Tercile {
    pub draw: &'static str,
    pub from: f64,
    pub to: f64,
    pub n: u64,
    pub mean_edge: f64,
    pub reference_mean_edge: f64,
    /// The standard error of the difference between the two means.
    pub se: Option<f64>,
    /// Of 95%, for the true difference.
    pub interval: Option<[f64; 2]>,
}

/// One strategy over many seeds. Sums are means per simulation.
#[derive(Clone, Debug, Serialize)]
pub struct Portrait {
    pub strategy: String,
    #[serde(flatten)]
    pub score: Score,
    /// The pool's share of all retail volume, measured in Y.
    pub retail_share: f64,
    pub by_size: Vec<SizeBin>,
    /// For the bid and the ask, the share of steps with a fee in each bin of [`FEE_BIN_BPS`](crate::FEE_BIN_BPS).
    pub fee_shares: [Vec<f64>; 2],
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub market: Market,
    pub strategy: Portrait,
    pub reference: Portrait,
    pub paired: Paired,
    pub terciles: Vec<Tercile>,
    /// The conditions that were never true, or never false. `None` on the EVM.
    pub unreached: Option<Vec<String>>,
    /// An upper bound on the gas of any call, before refunds.
    pub peak_gas: Option<u64>,
    /// The seed of the timelines.
    pub seed: u64,
    /// Where the two edges diverge on that seed.
    pub gap: Gap,
    /// The columns of that seed's trace, as [`Columns`] writes them.
    #[serde(skip)]
    pub columns: Vec<Column>,
    /// The strategy's, and the reference's.
    #[serde(skip)]
    pub timelines: [Timeline; 2],
    /// The strategy's edge minus the reference's, for each seed.
    #[serde(skip)]
    pub diffs: Vec<f64>,
    /// The strategy, for quoting its lines.
    #[serde(skip)]
    pub source: Source,
}

#[derive(Default)]
struct Sums {
    habits: Habits,
    /// The pool's own, and the rival's.
    retail_volumes: [f64; 2],
    edges: Vec<f64>,
}

impl Sums {
    fn add(&mut self, Simulation { outcome, habits, .. }: &Simulation) {
        habits.iter().for_each(|habits| self.habits.add(habits));
        self.retail_volumes[0] += outcome.retail_volume_y;
        self.retail_volumes[1] += outcome.rival_retail_volume_y;
        self.edges.push(outcome.edge);
    }

    fn portrait(&self, source: &Source, score: Score) -> Portrait {
        let mut by_size = self.habits.by_size.to_vec();
        by_size.iter_mut().flat_map(SizeBin::sums).for_each(|sum| *sum /= score.n as f64);
        let fee_shares = self.habits.fee_steps.map(|counts| {
            let total: u64 = counts.iter().sum();
            let used = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
            counts[..=used].iter().map(|&count| count as f64 / total as f64).collect()
        });
        let [own, rival] = self.retail_volumes;
        let retail_share = if own > 0.0 { own / (own + rival) } else { 0.0 };
        Portrait { strategy: source.path().to_owned(), score, retail_share, by_size, fee_shares }
    }
}

fn terciles(draws: &[Draws], edges: [&[f64]; 2]) -> Vec<Tercile> {
    type Draw = (&'static str, fn(&Draws) -> f64);
    const DRAWS: [Draw; 3] = [
        ("volatility", |draws| draws.volatility),
        ("arrival rate", |draws| draws.retail_rate),
        ("order size", |draws| draws.retail_size),
    ];
    let mut terciles = Vec::new();
    for (draw, value_of) in DRAWS {
        let value = |index: usize| value_of(&draws[index]);
        let mut order = Vec::from_iter(0..draws.len());
        order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        // If a flag has fixed this draw, all seeds have the same value and there are no thirds.
        let parts = if order.len() < 3 || value(order[0]) == value(order[order.len() - 1]) { 0 } else { 3 };
        for third in (0..parts).map(|part| &order[part * order.len() / 3..(part + 1) * order.len() / 3]) {
            let [mut own, mut reference, mut diff] = [Summary::default(); 3];
            own.extend(third.iter().map(|&index| edges[0][index]));
            reference.extend(third.iter().map(|&index| edges[1][index]));
            diff.extend(third.iter().map(|&index| edges[0][index] - edges[1][index]));
            terciles.push(Tercile {
                draw,
                from: value(third[0]),
                to: value(third[third.len() - 1]),
                n: own.count(),
                mean_edge: own.mean(),
                reference_mean_edge: reference.mean(),
                se: diff.se(),
                interval: diff.interval(),
            });
        }
    }
    terciles
}

fn check_size(simulator: &Simulator, seeds: &Seeds) -> Result<()> {
    let steps_and_orders = f64::from(simulator.market.steps) * simulator.market.retail_rate.unwrap_or(1.0).max(1.0);
    if seeds.count() > MOST_SEEDS || steps_and_orders > MOST_STEPS_AND_ORDERS {
        return Err(Error::usage(format!(
            "`explain` takes at most {} seeds, with at most {} steps or orders each",
            grouped(MOST_SEEDS as u64),
            grouped(MOST_STEPS_AND_ORDERS as u64)
        )));
    }
    Ok(())
}

pub(crate) fn explain(
    simulator: &Simulator,
    [source, reference]: [&Source; 2],
    seeds: &Seeds,
    seed: Option<u64>,
    mut each_seed: impl FnMut([&str; 2], [&Simulation; 2]) -> Result<()>,
    mut each_call: impl FnMut(&TracedCall) -> Result<()>,
) -> Result<Explanation> {
    let started = Instant::now();
    check_size(simulator, seeds)?;
    let (own, other) = simulator.pool.join(
        || Submission::open_with_coverage(simulator, source),
        || Submission::open(simulator, reference, simulator.engine),
    );
    let both = [&own?, &other?];
    let instrumented = Instrumented::new(simulator, source)?;

    let mut sums = <[Sums; 2]>::default();
    let [score, reference_score] =
        score_submissions(simulator, both, seeds, Keep::Habits, &NoStore, started, |names, simulations| {
            sums.iter_mut().zip(simulations).for_each(|(sums, simulation)| sums.add(simulation));
            each_seed(names, simulations)
        })?;
    let diffs: Vec<_> = sums[0].edges.iter().zip(&sums[1].edges).map(|(own, reference)| own - reference).collect();
    let paired = Paired::of(seeds, &diffs);

    // The seed that is shown may be none of those that were scored.
    let seed = seed.unwrap_or(paired.worst[0].seed);
    let shown = clear_submissions(simulator, &both, &Seeds::listed(&[seed])?, Request::EDGES, &NoStore)?;
    let shown = shown.into_iter().collect::<Result<Vec<_>>>()?;
    let timelines = [
        timeline(simulator, &instrumented, seed, &mut each_call)?,
        timeline(simulator, &Instrumented::plain(both[1].prepared.clone()), seed, &mut |_| Ok(()))?,
    ];
    let native = both[0].prepared.native().map(|native| &native.strategy);
    let on_evm = score.gas.map(|gas| gas.after_swap.max_needed_gas.max(gas.after_initialize.max_needed_gas));
    let draws: Vec<_> = seeds.to_vec().into_iter().map(|seed| Draws::new(&simulator.market, seed)).collect();
    Ok(Explanation {
        market: score.market.clone(),
        columns: Columns::new(simulator.engine).list(&instrumented.watched),
        peak_gas: on_evm.max(shown[0].gas.peak).max(score.verification.peak_gas()),
        strategy: sums[0].portrait(source, score),
        reference: sums[1].portrait(reference, reference_score),
        terciles: terciles(&draws, [&sums[0].edges, &sums[1].edges]),
        unreached: native.map(|native| Coverage::of(&native.profile(), native.program()).unreached(source)),
        gap: Gap::between(&timelines, shown[0].edges[0] - shown[1].edges[0]),
        source: source.clone(),
        diffs,
        paired,
        seed,
        timelines,
    })
}

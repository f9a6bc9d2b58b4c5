//! Why a strategy earns or loses: its edge taken apart over many seeds, and one seed in full.

mod habits;
mod timeline;

use std::sync::Arc;
use std::time::Instant;

use fastsweep_jit::Profiles;
use fastsweep_sol::Source;
use serde::Serialize;

use crate::engine::coverage::Coverage;
use crate::engine::prepare::{Player, check_text};
use crate::engine::simulate::Keep;
use crate::score::run::Differences;
use crate::stats::Summary;
use crate::{Draws, Error, JitOptions, Paired, Result, Runner, Score, Seeds, Simulation, grouped};
pub use habits::{FEE_BIN_BPS, SizeBin};
pub(crate) use habits::{Habits, HabitsObserver};
pub use timeline::{Timeline, TracedCall};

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
    /// Of the difference between the two.
    pub se: Option<f64>,
}

/// One strategy over many seeds. Sums are means a simulation.
#[derive(Clone, Debug, Serialize)]
pub struct Portrait {
    pub strategy: String,
    #[serde(flatten)]
    pub score: Score,
    /// Of the retail volume in Y.
    pub retail_share: f64,
    pub by_size: Vec<SizeBin>,
    /// For the bid and the ask, the share of steps with a fee in each bin of [`FEE_BIN_BPS`].
    pub fee_shares: [Vec<f64>; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub strategy: Portrait,
    pub reference: Portrait,
    pub paired: Paired,
    pub terciles: Vec<Tercile>,
    /// The conditions that were never true, or never false. `None` on the EVM.
    pub unreached: Option<Vec<String>>,
    /// The most that a call needed before refunds, of those that revm saw.
    pub peak_gas: Option<u64>,
    /// The seed of the timelines.
    pub seed: u64,
    /// The strategy's, and the reference's.
    #[serde(skip)]
    pub timelines: [Timeline; 2],
    /// The strategy's edge less the reference's, for each seed.
    #[serde(skip)]
    pub diffs: Vec<f64>,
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

    fn portrait(&self, player: &Player, score: Score) -> Portrait {
        let mut by_size = self.habits.by_size.to_vec();
        by_size.iter_mut().flat_map(SizeBin::sums).for_each(|sum| *sum /= score.n as f64);
        let fee_shares = self.habits.fee_steps.map(|counts| {
            let (total, used) = (counts.iter().sum::<u64>(), counts.iter().rposition(|&count| count > 0).unwrap_or(0));
            counts[..=used].iter().map(|&count| count as f64 / total as f64).collect()
        });
        let [own, rival] = self.retail_volumes;
        let retail_share = if own > 0.0 { own / (own + rival) } else { 0.0 };
        Portrait { strategy: player.source.path().to_owned(), score, retail_share, by_size, fee_shares }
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
        let (value, mut order) = (|index: usize| value_of(&draws[index]), Vec::from_iter(0..draws.len()));
        order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        // A draw that a flag has fixed tells no seeds apart.
        let parts = if order.len() < 3 || value(order[0]) == value(order[order.len() - 1]) { 0 } else { 3 };
        for third in (0..parts).map(|part| &order[part * order.len() / 3..(part + 1) * order.len() / 3]) {
            let [mut own, mut reference, mut diff] = [Summary::default(); 3];
            own.extend(third.iter().map(|&index| edges[0][index]));
            reference.extend(third.iter().map(|&index| edges[1][index]));
            diff.extend(third.iter().map(|&index| edges[0][index] - edges[1][index]));
            let (from, to, n) = (value(third[0]), value(third[third.len() - 1]), own.count());
            terciles.push(Tercile {
                draw,
                from,
                to,
                n,
                mean_edge: own.mean(),
                reference_mean_edge: reference.mean(),
                se: diff.se(),
            });
        }
    }
    terciles
}

impl Runner {
    /// `seed` is the one to show in full: by default the strategy's worst against the reference. `each_call` sees the
    /// strategy's calls on it, and `each_seed` both strategies' simulations.
    pub fn explain(
        &self,
        sources: [&Source; 2],
        seeds: &Seeds,
        seed: Option<u64>,
        mut each_seed: impl FnMut([&str; 2], [&Simulation; 2]) -> Result<()>,
        mut each_call: impl FnMut(&TracedCall) -> Result<()>,
    ) -> Result<Explanation> {
        let (started, market) = (Instant::now(), &self.settings.market);
        if seeds.count() > MOST_SEEDS
            || f64::from(market.steps) * market.retail_rate.unwrap_or(1.0).max(1.0) > MOST_STEPS_AND_ORDERS
        {
            let (seeds, rounds) = (grouped(MOST_SEEDS as u64), grouped(MOST_STEPS_AND_ORDERS as u64));
            return Err(Error::usage(format!(
                "`explain` takes at most {seeds} seeds, with at most {rounds} steps or orders each"
            )));
        }
        let options = JitOptions { finds_branches: true, ..self.settings.jit };
        sources.iter().try_for_each(|source| check_text(source))?;
        let players = [Arc::new(self.new_player(sources[0], &Profiles::default(), options)?), self.player(sources[1])?];

        let (mut sums, mut differences) = (<[Sums; 2]>::default(), Differences::default());
        let [score, reference_score] =
            self.score_players(&players, seeds, Keep::Habits, None, started, |names, both| {
                sums.iter_mut().zip(both).for_each(|(sums, simulation)| sums.add(simulation));
                differences.add(both[0], both[1]);
                each_seed(names, both)
            })?;
        let paired = differences.paired();
        let seed = seed.unwrap_or(paired.worst[0].seed);
        let timelines =
            [self.timeline(&players[0], seed, &mut each_call)?, self.timeline(&players[1], seed, &mut |_| Ok(()))?];
        let unreached = players[0]
            .native()
            .map(|native| Coverage::of(&native.strategy.profile(), native.strategy.program()).unreached(sources[0]));
        let (shown, _) =
            self.vouch_for_winner(sources[0], &Seeds::listed(&[seed])?, score.verification.peak_gas().is_some())?;
        let on_evm = score.gas.map(|gas| gas.after_swap.max_needed_gas.max(gas.after_initialize.max_needed_gas));

        let draws: Vec<_> = seeds.to_vec().into_iter().map(|seed| Draws::new(market, seed)).collect();
        Ok(Explanation {
            peak_gas: on_evm.max(shown.peak_gas()).max(score.verification.peak_gas()),
            strategy: sums[0].portrait(&players[0], score),
            reference: sums[1].portrait(&players[1], reference_score),
            terciles: terciles(&draws, [&sums[0].edges, &sums[1].edges]),
            diffs: sums[0].edges.iter().zip(&sums[1].edges).map(|(own, reference)| own - reference).collect(),
            paired,
            unreached,
            seed,
            timelines,
        })
    }
}

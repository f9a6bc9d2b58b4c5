//! `run` and `pair`: the official score of one strategy, and the difference between two.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use fastsweep_evm::{Artifact, CallbackGas, CompileError};
use fastsweep_jit::HeavyCalls;
use fastsweep_sol::Source;
use serde::{Deserialize, Serialize};

use crate::engine::prepare::{Player, check_text};
use crate::engine::simulate::{Keep, WAVE};
use crate::stats::Summary;
use crate::{Engine, Error, Failures, Journal, Result, Runner, Seeds, Simulation, Verification, digest};

const WORST_SEEDS: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// What `getName` returns.
    pub name: String,
    /// Of the source, with any constants set.
    pub sha256: String,
    pub engine: Engine,
    pub seeds: String,
    pub n: u64,
    pub mean_edge: f64,
    /// `None` for one seed.
    pub se: Option<f64>,
    pub mean_retail_edge: f64,
    pub mean_arb_edge: f64,
    pub mean_rival_edge: f64,
    pub mean_bid_fee: f64,
    pub mean_ask_fee: f64,
    pub calls: u64,
    pub failures: Failures,
    /// On the EVM only.
    pub gas: Option<GasReport>,
    pub verification: Verification,
    pub reproduces_golden_seed: bool,
    /// Wall time, compiling included.
    pub seconds_per_simulation: f64,
    /// The IR, the machine code and how the tiers fared, if the settings ask for a listing.
    #[serde(skip)]
    pub listing: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GasReport {
    pub after_initialize: CallbackGas,
    pub after_swap: CallbackGas,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SeedDiff {
    pub seed: u64,
    pub diff: f64,
}

/// One strategy's edge less another's, seed by seed.
#[derive(Clone, Debug, Serialize)]
pub struct Paired {
    pub n: u64,
    pub mean_diff: f64,
    /// `None` for one seed.
    pub se: Option<f64>,
    /// The seeds on which the first did better.
    pub wins: u64,
    /// The lowest differences, lowest first.
    pub worst: Vec<SeedDiff>,
}

#[derive(Default)]
pub(crate) struct Differences {
    summary: Summary,
    wins: u64,
    worst: Vec<SeedDiff>,
}

impl Differences {
    pub fn add(&mut self, a: &Simulation, b: &Simulation) {
        let diff = a.outcome.edge - b.outcome.edge;
        self.summary.add(diff);
        self.wins += u64::from(diff > 0.0);
        self.worst.insert(self.worst.partition_point(|kept| kept.diff <= diff), SeedDiff { seed: a.seed, diff });
        self.worst.truncate(WORST_SEEDS);
    }

    pub fn paired(self) -> Paired {
        let Self { summary, wins, worst } = self;
        Paired { n: summary.count(), mean_diff: summary.mean(), se: summary.se(), wins, worst }
    }
}

/// A less B.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub mean_a: f64,
    pub mean_b: f64,
    #[serde(flatten)]
    pub paired: Paired,
    pub seconds_per_simulation: f64,
    pub a: Score,
    pub b: Score,
}

/// One strategy's simulations, summed in seed order.
#[derive(Default)]
struct Totals {
    /// Edge, its retail and arbitrage parts, the rival's edge, and the two fees.
    summaries: [Summary; 6],
    calls: u64,
    failures: Failures,
    gas: GasReport,
    heavy: Vec<(u64, HeavyCalls)>,
}

impl Totals {
    fn add(&mut self, simulation: &Simulation) {
        let outcome = &simulation.outcome;
        let values = [
            outcome.edge,
            outcome.retail_edge,
            outcome.arb_edge,
            outcome.rival_edge,
            outcome.mean_bid_fee,
            outcome.mean_ask_fee,
        ];
        self.summaries.iter_mut().zip(values).for_each(|(summary, value)| summary.add(value));
        self.calls += outcome.calls;
        self.failures.add(&simulation.failures);
        if let Some(gas) = &simulation.gas {
            self.gas.after_initialize.add(&gas.after_initialize);
            self.gas.after_swap.add(&gas.after_swap);
        }
        if !simulation.heavy.is_empty() {
            self.heavy.push((simulation.seed, simulation.heavy.clone()));
        }
    }
}

impl Runner {
    /// Scores a strategy. `each` sees its name and its simulations, in seed order. With a journal, an interrupted run resumes.
    pub fn run(
        &self,
        source: &Source,
        seeds: &Seeds,
        journal: Option<&Journal>,
        mut each: impl FnMut(&str, &Simulation) -> Result<()>,
    ) -> Result<Score> {
        let [score] = self.score([source], seeds, journal, |[name], [simulation]| each(name, simulation))?;
        Ok(score)
    }

    /// Plays each strategy alone against the rival, on the same seeds.
    pub fn pair(
        &self,
        sources: [&Source; 2],
        seeds: &Seeds,
        journal: Option<&Journal>,
        mut each: impl FnMut([&str; 2], [&Simulation; 2]) -> Result<()>,
    ) -> Result<Comparison> {
        let mut differences = Differences::default();
        let [a, b] = self.score(sources, seeds, journal, |names, [a, b]| {
            differences.add(a, b);
            each(names, [a, b])
        })?;
        let (paired, seconds_per_simulation) = (differences.paired(), a.seconds_per_simulation);
        Ok(Comparison { mean_a: a.mean_edge, mean_b: b.mean_edge, paired, seconds_per_simulation, a, b })
    }

    pub(crate) fn score<const N: usize>(
        &self,
        sources: [&Source; N],
        seeds: &Seeds,
        journal: Option<&Journal>,
        each: impl FnMut([&str; N], [&Simulation; N]) -> Result<()>,
    ) -> Result<[Score; N]> {
        let started = Instant::now();
        let players = sources.iter().map(|source| check_text(source).and_then(|()| self.player(source)));
        self.score_players(&players.collect::<Result<Vec<_>>>()?, seeds, Keep::Outcome, journal, started, each)
    }

    /// Takes `N` players, the first of which began compiling at `started`.
    pub(crate) fn score_players<const N: usize>(
        &self,
        players: &[Arc<Player>],
        seeds: &Seeds,
        keep: Keep,
        journal: Option<&Journal>,
        started: Instant,
        mut each: impl FnMut([&str; N], [&Simulation; N]) -> Result<()>,
    ) -> Result<[Score; N]> {
        let players: Vec<&Player> = players.iter().map(|player| &**player).collect();
        let compiled: [OnceLock<Result<Artifact, CompileError>>; N] = std::array::from_fn(|_| OnceLock::new());
        let mut totals: [Totals; N] = std::array::from_fn(|_| Totals::default());

        self.progress().begin("simulating", (N * seeds.count()) as u64);
        std::thread::scope(|scope| {
            if self.toolchain.is_some() {
                scope.spawn(|| {
                    players
                        .iter()
                        .zip(&compiled)
                        .for_each(|(player, result)| _ = result.set(self.compile(&player.source)))
                });
            }
            for wave in seeds.chunks(WAVE) {
                let simulations = self.play_wave(&players, &wave, keep, journal)?;
                let row = |seed: usize| std::array::from_fn::<_, N, _>(|player| &simulations[player][seed]);
                for row in (0..wave.count()).map(row) {
                    totals.iter_mut().zip(row).for_each(|(totals, simulation)| totals.add(simulation));
                    each(std::array::from_fn(|player| &*players[player].name), row)?;
                }
                if compiled.iter().any(|result| matches!(result.get(), Some(Err(CompileError::Refused(_))))) {
                    break;
                }
            }
            Ok(())
        })?;

        let mut scores = Vec::new();
        for ((player, mut totals), compiled) in players.iter().zip(totals).zip(compiled) {
            let verification =
                self.vouch_for_score(player, compiled.into_inner(), std::mem::take(&mut totals.heavy))?;
            scores.push(self.report(player, seeds, totals, verification));
        }
        let seconds_per_simulation = started.elapsed().as_secs_f64() / (N * seeds.count()) as f64;
        Ok(std::array::from_fn(|index| Score { seconds_per_simulation, ..scores[index].clone() }))
    }

    fn play_wave(
        &self,
        players: &[&Player],
        wave: &Seeds,
        keep: Keep,
        journal: Option<&Journal>,
    ) -> Result<Vec<Vec<Simulation>>> {
        let play = || {
            let played = self.simulate(players, &wave.to_vec(), keep)?;
            played
                .into_iter()
                .zip(players)
                .map(|(played, player)| played.map_err(|fatal| fatal.refusal(&player.source)))
                .collect::<Result<_, Error>>()
        };
        let Some(journal) = journal else { return play() };
        let seeds = wave.key();
        let parts: Vec<_> =
            ["simulations", &seeds].into_iter().chain(players.iter().map(|player| player.source.text())).collect();
        journal.remember(&self.key(&parts), play, || self.progress().advance((players.len() * wave.count()) as u64))
    }

    fn report(&self, player: &Player, seeds: &Seeds, totals: Totals, verification: Verification) -> Score {
        let [edge, retail, arbitrage, rival, bid, ask] = totals.summaries;
        let listing = player.native().filter(|_| self.settings.jit.keep_listing).map(|native| {
            let tiers = native.strategy.tier_report();
            let narrow_share = 100.0 * (1.0 - tiers.general_calls as f64 / totals.calls.max(1) as f64);
            let summary = match native.is_constant {
                true => "the fees are constant, so the market makes no calls".to_owned(),
                false => format!(
                    "narrow tier: {narrow_share:.4}% of calls, {} bytes, {} compiles in {:.1?}\ngeneral tier: {} calls",
                    tiers.code_bytes, tiers.compiles, tiers.compile_time, tiers.general_calls
                ),
            };
            format!("{}\n{}\n{summary}\nSIMD: {:?}", native.strategy.program(), tiers.listing, self.settings.simd)
        });
        Score {
            name: player.name.clone(),
            sha256: digest(player.source.text()),
            engine: self.settings.engine,
            seeds: seeds.to_string(),
            n: edge.count(),
            mean_edge: edge.mean(),
            se: edge.se(),
            mean_retail_edge: retail.mean(),
            mean_arb_edge: arbitrage.mean(),
            mean_rival_edge: rival.mean(),
            mean_bid_fee: bid.mean(),
            mean_ask_fee: ask.mean(),
            calls: totals.calls,
            failures: totals.failures,
            gas: (self.settings.engine == Engine::Evm).then_some(totals.gas),
            verification,
            reproduces_golden_seed: self.reproduces_golden_seed(),
            seconds_per_simulation: 0.0,
            listing,
        }
    }
}

//! Plays players on seeds: lays them out over lanes and threads, and makes each tape once.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastsweep_evm::{Ending, EvmLane};
use fastsweep_jit::{Group, HeavyCalls, Incident, Lane, Tally};
use fastsweep_market::{Board, Detail, Draws, Feed, Fees, LANES, Markets, Outcome, SeedLanes, SharedSeed, Strategies};
use fastsweep_sol::ir::Entry;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::player::{AnyCode, Evm, Player};
use crate::{Failure, Failures, GasReport, Result, Runner};

/// Seeds simulated at a time, which bounds memory and is what a journal saves at once.
pub(crate) const WAVE: usize = 1_024;

/// One strategy on one seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Simulation {
    pub seed: u64,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub failures: Failures,
    /// On the EVM only.
    pub gas: Option<GasReport>,
    pub(crate) heavy: HeavyCalls,
}

/// A player's simulations in seed order, or the first call that leaves it without a native score.
pub(crate) type Played = Result<Vec<Simulation>, Box<Failure>>;

/// A player and a seed, by their indices.
#[derive(Clone, Copy)]
struct Seat {
    player: usize,
    seed: usize,
}

struct Job<'a> {
    runner: &'a Runner,
    players: &'a [&'a Player],
    seeds: &'a [u64],
    detail: Detail,
    /// For each player, the first seed known to be fatal. Later ones need not be played.
    fatal_at: Vec<AtomicUsize>,
}

type Finished = Vec<(Seat, Result<Simulation, Box<Failure>>)>;

impl Runner {
    pub(crate) fn simulate(&self, players: &[&Player], seeds: &[u64], detail: Detail) -> Result<Vec<Played>> {
        let job = Job {
            runner: self,
            players,
            seeds,
            detail,
            fatal_at: players.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
        };
        let finished: Vec<Finished> =
            self.pool.install(|| job.plan().into_par_iter().with_max_len(1).map(|task| job.run(&task)).collect());
        self.check_cancelled()?;
        let mut results: Vec<Vec<_>> = players.iter().map(|_| vec![Ok(Simulation::default()); seeds.len()]).collect();
        for (Seat { player, seed }, result) in finished.into_iter().flatten() {
            results[player][seed] = result;
        }
        Ok(results.into_iter().map(|simulations| simulations.into_iter().collect()).collect())
    }

    /// Plays one seed in one lane. `after_swap` answers each trade, until it breaks.
    pub(crate) fn watch(
        &self,
        seed: u64,
        fees: Fees,
        after_swap: impl FnMut(&mut Board) -> ControlFlow<()>,
    ) -> Outcome {
        struct Watcher<F>(F, ControlFlow<()>);
        impl<F: FnMut(&mut Board) -> ControlFlow<()>> Strategies for Watcher<F> {
            fn after_swap(&mut self, _: u32, board: &mut Board) {
                if self.1.is_continue() {
                    self.1 = (self.0)(board);
                }
            }
        }
        let mut watcher = Watcher(after_swap, ControlFlow::Continue(()));
        let mut markets = Markets::new(&self.settings.market, &[fees], Detail::Full);
        let mut feed = SharedSeed::new(&self.settings.market, seed);
        while watcher.1.is_continue() && !self.progress().is_cancelled() && feed.advance() {
            markets.play(self.settings.simd, &feed, Some(&mut watcher));
        }
        markets.outcome(0)
    }

    pub(crate) fn simulate_on_evm<Code>(&self, player: &Player<Code>, evm: &Evm, seed: u64) -> Simulation {
        let mut lane = EvmLane::new(&evm.contract, &player.slots);
        let outcome = self.watch(seed, player.fees, |board| {
            lane.call(board);
            ControlFlow::Continue(())
        });
        let gas = lane.gas;
        let mut failures = Failures {
            reverts: gas.revert,
            over_cap: gas.bad_return,
            out_of_gas: gas.oog,
            other_halts: gas.other_halt + gas.tx_error,
            first: Default::default(),
        };
        for call in lane.first_failures {
            let kind = match call.ending {
                Ending::Reverted(_) => 0,
                Ending::Returned(_) => 1,
                Ending::OutOfGas => 2,
                Ending::Halted(_) | Ending::Invalid => 3,
            };
            failures.first[kind] =
                Some(Failure::on_evm(Entry::AfterSwap, Some((seed, call.step)), &call.ending).into());
        }
        Simulation {
            seed,
            outcome,
            failures,
            gas: Some(GasReport { after_initialize: evm.init_gas, after_swap: gas }),
            heavy: HeavyCalls::default(),
        }
    }
}

/// How a task's seats are spread over lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// A market for each player, with a seed in each lane, so that one piece of code stays hot.
    SeedsInLanes,
    /// For each seed, markets with a player in each lane. Best when no code runs, as the lanes then skip work together.
    PlayersInLanes,
    OnEvm,
}

struct Task {
    layout: Layout,
    players: Vec<usize>,
    seeds: Vec<usize>,
}

impl Job<'_> {
    fn plan(&self) -> Vec<Task> {
        let threads = self.runner.pool.current_num_threads();
        let constants =
            self.players.iter().filter(|player| player.native().is_some_and(|native| native.is_constant)).count();
        let layout_of = |player: &Player| match player.native() {
            None => Layout::OnEvm,
            Some(native) if native.is_constant && constants >= LANES / 2 => Layout::PlayersInLanes,
            Some(_) => Layout::SeedsInLanes,
        };
        // Lanes with like order rates have tapes of like length.
        let mut order: Vec<usize> = (0..self.seeds.len()).collect();
        for near in order.chunks_mut(8 * LANES) {
            near.sort_by_cached_key(|&seed| {
                Draws::new(&self.runner.settings.market, self.seeds[seed]).retail_rate.to_bits()
            });
        }

        let mut tasks = Vec::new();
        for layout in [Layout::SeedsInLanes, Layout::PlayersInLanes, Layout::OnEvm] {
            let players: Vec<usize> =
                (0..self.players.len()).filter(|&player| layout_of(self.players[player]) == layout).collect();
            let (seeds_each, players_each) = match layout {
                Layout::OnEvm => (1, 1),
                Layout::PlayersInLanes => (1, usize::MAX),
                Layout::SeedsInLanes => {
                    // As many players share a tape as leaves each thread several tasks.
                    let seeds_each = if order.len() * players.len() >= LANES * threads { LANES } else { LANES / 2 };
                    let groups = (16 * threads).div_ceil(order.len().div_ceil(seeds_each));
                    (seeds_each, players.len().div_ceil(groups).max(2))
                }
            };
            for seeds in order.chunks(seeds_each) {
                tasks.extend(players.chunks(players_each).map(|players| Task {
                    layout,
                    players: players.to_vec(),
                    seeds: seeds.to_vec(),
                }));
            }
        }
        tasks
    }

    fn run(&self, task: &Task) -> Finished {
        let (market, first_seed) = (&self.runner.settings.market, task.seeds.iter().copied().min().unwrap_or_default());
        let players: Vec<_> =
            task.players.iter().copied().filter(|&player| self.fatal_at[player].load(Relaxed) > first_seed).collect();
        let seat = |player| Seat { player, seed: first_seed };
        let finished = match task.layout {
            _ if players.is_empty() => Vec::new(),
            Layout::SeedsInLanes => {
                let seeds: Vec<_> = task.seeds.iter().map(|&seed| self.seeds[seed]).collect();
                let tables =
                    players.iter().map(|&player| task.seeds.iter().map(|&seed| Seat { player, seed }).collect());
                self.play(SeedLanes::new(market, &seeds), tables.collect())
            }
            Layout::PlayersInLanes => {
                let tables = players.chunks(LANES).map(|players| players.iter().copied().map(seat).collect());
                self.play(SharedSeed::new(market, self.seeds[first_seed]), tables.collect())
            }
            Layout::OnEvm => {
                let player = self.players[players[0]];
                let AnyCode::Evm(evm) = &player.code else { unreachable!("the layout follows the code") };
                vec![(seat(players[0]), Ok(self.runner.simulate_on_evm(player, evm, self.seeds[first_seed])))]
            }
        };
        self.runner.progress().advance((task.players.len() * task.seeds.len()) as u64);
        finished
    }

    /// Plays each stretch of the feed at every table, while it is in cache.
    fn play(&self, mut feed: impl Feed, tables: Vec<Vec<Seat>>) -> Finished {
        let settings = &self.runner.settings;
        let open = |seats: &Vec<Seat>| {
            let players = || seats.iter().map(|seat| self.players[seat.player]);
            let lanes = players().map(|player| {
                player
                    .native()
                    .filter(|native| !native.is_constant)
                    .map(|native| Lane::new(&native.strategy, &player.slots))
            });
            let fees: Vec<_> = players().map(|player| player.fees).collect();
            (Markets::new(&settings.market, &fees, self.detail), lanes.collect::<Option<_>>().map(Group))
        };
        let mut opened: Vec<(Markets, Option<Group>)> = tables.iter().map(open).collect();
        while !self.runner.progress().is_cancelled() && feed.advance() {
            for (markets, group) in &mut opened {
                match group {
                    Some(group) => group.play(markets, settings.simd, &feed),
                    None => markets.play(settings.simd, &feed, None),
                }
            }
        }
        let mut finished = Finished::new();
        for (seats, (markets, mut group)) in tables.into_iter().zip(opened) {
            for (lane, seat) in seats.into_iter().enumerate() {
                let tally = group.as_mut().map(|group| std::mem::take(&mut group.0[lane].tally)).unwrap_or_default();
                finished.push((seat, self.conclude(seat, markets.outcome(lane), tally)));
            }
        }
        finished
    }

    fn conclude(&self, seat: Seat, outcome: Outcome, tally: Tally) -> Result<Simulation, Box<Failure>> {
        let (seed, source) = (self.seeds[seat.seed], &self.players[seat.player].source);
        let failure = |incident: Incident| {
            Box::new(Failure::native(source, Entry::AfterSwap, Some((seed, incident.step)), &incident.answer))
        };
        if let Some(fatal) = tally.fatal {
            self.fatal_at[seat.player].fetch_min(seat.seed, Relaxed);
            return Err(failure(fatal));
        }
        let first = [tally.first_revert.map(failure), tally.first_over_cap.map(failure), None, None];
        let failures = Failures { reverts: tally.reverts, over_cap: tally.over_cap, first, ..Failures::default() };
        Ok(Simulation { seed, outcome, failures, gas: None, heavy: tally.heavy })
    }
}

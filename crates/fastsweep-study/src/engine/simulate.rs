//! Plays players on seeds: lays them out over lanes and threads, and makes each tape once.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastsweep_jit::{Group, HeavyCalls, Incident, Lane, Tally};
use fastsweep_market::{Detail, Draws, Feed, LANES, Markets, Observer, Outcome};
use fastsweep_sol::ir::Entry;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::prepare::{AnyCode, Player};
use crate::insight::explain::{Habits, HabitsObserver};
use crate::{Failure, FailureGroup, FailureKind, Failures, GasReport, Result, Runner, Settings};

/// Seeds simulated at a time, which bounds memory and is what a journal saves at once.
pub(crate) const WAVE: usize = 1_024;

/// Fewer would leave the vectors part empty.
const LEAST_PLAYERS_IN_LANES: usize = 8;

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
    #[serde(skip)]
    pub(crate) habits: Option<Box<Habits>>,
}

/// How much of a [`Simulation`] to fill in. Each includes the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    Edge,
    Outcome,
    Habits,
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
    keep: Keep,
    /// For each player, the first seed known to be fatal. Later ones need not be played.
    fatal_at: Vec<AtomicUsize>,
}

type Finished = Vec<(Seat, Result<Simulation, Box<Failure>>)>;

impl Runner {
    pub(crate) fn simulate(&self, players: &[&Player], seeds: &[u64], keep: Keep) -> Result<Vec<Played>> {
        let job = Job {
            runner: self,
            players,
            seeds,
            keep,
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
}

/// How a task's seats are spread over lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// A market for each player, with a seed in each lane, so that one piece of code stays hot.
    SeedsInLanes,
    /// For each seed, markets with a player in each lane. The market is faster so, as the lanes skip work together.
    PlayersInLanes {
        are_constant: bool,
    },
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
        // A player's peers are those that could share a market with it: all constant, or none.
        let natives = || self.players.iter().filter_map(|player| player.native());
        let peers = [false, true].map(|constant| natives().filter(|native| native.is_constant == constant).count());
        let layout_of = |player: &Player| {
            let Some(native) = player.native() else { return Layout::OnEvm };
            let peers = peers[usize::from(native.is_constant)];
            let is_light = native.is_constant || native.is_short;
            match peers >= LEAST_PLAYERS_IN_LANES && (is_light || self.seeds.len() < LANES / 2) {
                true => Layout::PlayersInLanes { are_constant: native.is_constant },
                false => Layout::SeedsInLanes,
            }
        };
        // Lanes with like order rates have tapes of like length.
        let mut order: Vec<usize> = (0..self.seeds.len()).collect();
        for near in order.chunks_mut(16 * LANES) {
            near.sort_by_cached_key(|&seed| {
                Draws::new(&self.runner.settings.market, self.seeds[seed]).retail_rate.to_bits()
            });
        }

        let mut tasks = Vec::new();
        let [constant, reacting] = [true, false].map(|are_constant| Layout::PlayersInLanes { are_constant });
        for layout in [Layout::SeedsInLanes, reacting, constant, Layout::OnEvm] {
            let players: Vec<usize> =
                (0..self.players.len()).filter(|&player| layout_of(self.players[player]) == layout).collect();
            let (seeds_each, players_each) = match layout {
                Layout::OnEvm => (1, 1),
                Layout::PlayersInLanes { .. } => (1, usize::MAX),
                Layout::SeedsInLanes => {
                    // As many players share a tape as leaves each thread several tasks.
                    let seeds_each = (order.len() * players.len().div_ceil(2)).div_ceil(threads).next_multiple_of(8);
                    let seeds_each = seeds_each.clamp(8, LANES);
                    let groups = (16 * threads).div_ceil(order.len().div_ceil(seeds_each).max(1));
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
        let Settings { market, simd, .. } = &self.runner.settings;
        let first_seed = task.seeds.iter().copied().min().unwrap_or_default();
        let players: Vec<_> =
            task.players.iter().copied().filter(|&player| self.fatal_at[player].load(Relaxed) > first_seed).collect();
        let seat = |player| Seat { player, seed: first_seed };
        let finished = match task.layout {
            _ if players.is_empty() => Vec::new(),
            Layout::SeedsInLanes => {
                let seeds: Vec<_> = task.seeds.iter().map(|&seed| self.seeds[seed]).collect();
                let tables =
                    players.iter().map(|&player| task.seeds.iter().map(|&seed| Seat { player, seed }).collect());
                self.play(Feed::per_lane(*simd, market, &seeds), tables.collect())
            }
            Layout::PlayersInLanes { .. } => {
                let tables = players.chunks(LANES).map(|players| players.iter().copied().map(seat).collect());
                self.play(Feed::shared(*simd, market, self.seeds[first_seed]), tables.collect())
            }
            Layout::OnEvm => {
                let player = self.players[players[0]];
                let AnyCode::Evm(evm) = &player.code else { unreachable!("the layout follows the code") };
                vec![(
                    seat(players[0]),
                    Ok(self.runner.simulate_on_evm(player, evm, self.seeds[first_seed], self.keep)),
                )]
            }
        };
        self.runner.progress().advance((task.players.len() * task.seeds.len()) as u64);
        finished
    }

    /// Plays each stretch of the feed at every table, while it is in cache.
    fn play(&self, mut feed: Feed, tables: Vec<Vec<Seat>>) -> Finished {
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
            let detail = if self.keep == Keep::Edge { Detail::Edge } else { Detail::Full };
            let observer = (self.keep == Keep::Habits).then(|| HabitsObserver::new(seats.len()));
            (Markets::new(&settings.market, &fees, detail), lanes.collect::<Option<_>>().map(Group), observer)
        };
        let mut opened: Vec<(Markets, Option<Group>, _)> = tables.iter().map(open).collect();
        while !self.runner.progress().is_cancelled() && feed.advance() {
            for (markets, group, observer) in &mut opened {
                let observer = observer.as_mut().map(|observer| observer as &mut dyn Observer);
                match group {
                    Some(group) => group.play(markets, &feed, observer),
                    None => markets.play(&feed, None, observer),
                }
            }
        }
        let mut finished = Finished::new();
        for (seats, (markets, mut group, mut observer)) in tables.into_iter().zip(opened) {
            for (lane, seat) in seats.into_iter().enumerate() {
                let tally = group.as_mut().map(|group| std::mem::take(&mut group.0[lane].tally)).unwrap_or_default();
                let habits = observer.as_mut().map(|observer| observer.take(lane));
                let simulation = self.conclude(seat, markets.outcome(lane), tally);
                finished.push((seat, simulation.map(|simulation| Simulation { habits, ..simulation })));
            }
        }
        finished
    }

    fn conclude(&self, seat: Seat, outcome: Outcome, tally: Tally) -> Result<Simulation, Box<Failure>> {
        let (seed, source) = (self.seeds[seat.seed], &self.players[seat.player].source);
        let failure = |call: Incident| Failure::native(source, Entry::AfterSwap, Some((seed, call.step)), &call.answer);
        if let Some(fatal) = tally.fatal {
            self.fatal_at[seat.player].fetch_min(seat.seed, Relaxed);
            return Err(failure(fatal).into());
        }
        let mut failures = Failures::default();
        for (first, count) in tally.failures {
            failures.note(FailureGroup { kind: FailureKind::of_answer(&first.answer), count, first: failure(first) });
        }
        Ok(Simulation { seed, outcome, failures, gas: None, heavy: tally.heavy, habits: None })
    }
}

//! The gas screen's second half: replays on revm the calls that the native estimate could not clear.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use fastsweep_evm::{Ending, Machine};
use fastsweep_jit::{Answer, Estimate, GAS_LIMIT, HeavyCalls, Lane, SAFE_GAS, Slots};
use fastsweep_sol::ir::{Entry, Word};
use rayon::prelude::*;

use crate::failure::{describe, describe_ending};
use crate::parity::{agrees, engines_disagree};
use crate::player::{Evm, Player, explain_on_evm};
use crate::{Result, Runner};

/// A call that was not replayed may cost this much more, for its estimate, than the worst that was.
const MARGIN: f64 = 1.1;
/// The ratio is first learnt on the heaviest seeds, from their heaviest calls and from a spread of the others.
const LEARNING_SEEDS: usize = 2;
const HEAVIEST_CALLS: usize = 32;
const SPREAD: usize = 100;
/// Seeds replayed between two looks at the ratio. It is fixed, so that the result does not depend on the threads.
const SEEDS_AT_ONCE: usize = 16;

/// What replays have shown.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Replays {
    pub calls: u64,
    pub peak_gas: u64,
    /// The highest ratio of a call's real gas for computing to its estimate.
    ratio: f64,
}

impl Replays {
    pub fn and(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            peak_gas: self.peak_gas.max(other.peak_gas),
            ratio: self.ratio.max(other.ratio),
        }
    }

    fn safe_ratio(&self) -> f64 {
        if self.calls == 0 { 1.0 } else { self.ratio * MARGIN }
    }

    /// Whether these calls, of the same code or of code very like it, can be taken to fit the limit.
    pub fn clears(&self, heavy: &HeavyCalls) -> bool {
        heavy.peak(self.safe_ratio()) <= GAS_LIMIT as f64
    }
}

/// A native call, with all that is needed to make it again.
struct Recorded {
    seed: u64,
    step: u32,
    inputs: [Word; 6],
    slots: [Slots; 2],
    answer: Answer,
    estimate: Estimate,
}

struct Screen<'a> {
    runner: &'a Runner,
    player: &'a Player,
    evm: &'a Evm,
}

impl Runner {
    /// Fails if a call on these seeds runs out of gas.
    pub(crate) fn replay_heavy_calls(
        &self,
        player: &Player,
        evm: &Evm,
        mut seeds: Vec<(u64, HeavyCalls)>,
    ) -> Result<Replays> {
        let screen = Screen { runner: self, player, evm };
        let heaviest_first = |seeds: &mut Vec<(u64, HeavyCalls)>, ratio| {
            seeds.sort_by(|a, b| b.1.peak(ratio).total_cmp(&a.1.peak(ratio)))
        };
        let over = |seeds: &[(u64, HeavyCalls)], replay: &(dyn Fn(u64) -> Result<Replays> + Sync)| {
            let results: Vec<_> = self.pool.install(|| seeds.par_iter().map(|&(seed, _)| replay(seed)).collect());
            self.check_cancelled()?;
            results.into_iter().try_fold(Replays::default(), |all, one| one.map(|one| all.and(one)))
        };

        heaviest_first(&mut seeds, 1.0);
        let mut replays = over(&seeds[..seeds.len().min(LEARNING_SEEDS)], &|seed| screen.learn(seed))?;
        self.progress()
            .begin("replaying heavy calls", seeds.iter().filter(|(_, heavy)| !replays.clears(heavy)).count() as u64);
        loop {
            let ratio = replays.safe_ratio();
            heaviest_first(&mut seeds, ratio);
            let doubtful = seeds.iter().take(SEEDS_AT_ONCE).take_while(|(_, heavy)| !replays.clears(heavy)).count();
            if doubtful == 0 {
                return Ok(replays);
            }
            replays = replays.and(over(&seeds[..doubtful], &|seed| screen.replay_doubtful(seed, ratio))?);
            seeds.drain(..doubtful);
            self.progress().advance(doubtful as u64);
        }
    }
}

impl Screen<'_> {
    /// Plays a seed natively, and hands over each call whose estimate is not safe.
    fn heavy_calls(&self, seed: u64, mut take: impl FnMut(Recorded) -> Result<()>) -> Result<()> {
        let Some(native) = self.player.native() else { return Ok(()) };
        let (mut lane, mut result) = (Lane::new(&native.strategy, &self.player.slots), Ok(()));
        self.runner.watch(seed, self.player.fees, None, |board| {
            let (before, trade) = (*lane.slots(), board.trade(0));
            if let (answer, Some(estimate)) = lane.call(board, 0)
                && estimate.upper_bound() > SAFE_GAS
            {
                let (inputs, slots) = (trade.words().map(Word::from), [before, *lane.slots()]);
                result = take(Recorded { seed, step: trade.timestamp, inputs, slots, answer, estimate });
            }
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        result
    }

    fn learn(&self, seed: u64) -> Result<Replays> {
        let (mut machine, mut replays) = (Machine::default(), Replays::default());
        let (mut heaviest, mut seen) = (Vec::<Recorded>::new(), 0);
        self.heavy_calls(seed, |call| {
            seen += 1;
            if seen % SPREAD == 0 {
                replays = replays.and(self.replay(&mut machine, &call)?);
            }
            let place = heaviest
                .partition_point(|kept| Reverse(kept.estimate.upper_bound()) <= Reverse(call.estimate.upper_bound()));
            heaviest.insert(place, call);
            heaviest.truncate(HEAVIEST_CALLS);
            Ok(())
        })?;
        heaviest.iter().try_fold(replays, |all, call| Ok(all.and(self.replay(&mut machine, call)?)))
    }

    fn replay_doubtful(&self, seed: u64, ratio: f64) -> Result<Replays> {
        let (mut machine, mut replays) = (Machine::default(), Replays::default());
        self.heavy_calls(seed, |call| {
            if call.estimate.scaled(ratio.max(replays.ratio * MARGIN)) > GAS_LIMIT as f64 {
                replays = replays.and(self.replay(&mut machine, &call)?);
            }
            Ok(())
        })?;
        Ok(replays)
    }

    fn replay(&self, machine: &mut Machine, call: &Recorded) -> Result<Replays> {
        let (contract, source, [before, after]) = (&self.evm.contract, &self.player.source, &call.slots);
        let mut slots = *before;
        let receipt = machine.call(contract, Entry::AfterSwap, &call.inputs, &mut slots);
        if receipt.ending == Ending::OutOfGas {
            return Err(explain_on_evm(contract, Entry::AfterSwap, &call.inputs, before, Some((call.seed, call.step)))
                .refusal(source));
        }
        if !agrees(&call.answer, &receipt.ending) || slots != *after {
            let (native, evm) = (describe(Entry::AfterSwap, &call.answer), describe_ending(&receipt.ending));
            return Err(engines_disagree(
                source,
                &format!("on seed {} at step {}, natively it {native}, and on revm it {evm}", call.seed, call.step),
            ));
        }
        let ratio = receipt.gas_needed.saturating_sub(call.estimate.storage) as f64 / call.estimate.compute as f64;
        Ok(Replays { calls: 1, peak_gas: receipt.gas_needed, ratio })
    }
}

//! The gas screen's second half: replays on revm the calls that the native estimate could not clear.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use fastsweep_evm::{Ending, Machine, Receipt};
use fastsweep_jit::{Answer, Estimate, HeavyCalls, Lane, SAFE_GAS, Slots};
use fastsweep_sol::ir::{Entry, Word};
use rayon::prelude::*;

use crate::check::gas::replays::Replays;
use crate::check::parity::{agrees, engines_disagree};
use crate::engine::failure::{describe, describe_ending};
use crate::engine::prepare::{Evm, Prepared, deploy, explain_on_evm};
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;
use crate::{Result, Seeds};

/// The ratio is first learnt on the heaviest seeds, from their heaviest calls and from a spread of the others.
const LEARNING_SEEDS: usize = 2;
const HEAVIEST_CALLS: usize = 32;
const SPREAD: usize = 100;
/// Seeds replayed between two looks at the ratios. It does not follow the threads, so that the result does not either.
const MOST_SEEDS_AT_ONCE: usize = 16;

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
    simulator: &'a Simulator,
    prepared: &'a Prepared,
    evm: &'a Evm,
}

/// The most gas that a replayed call needs. It fails if a call on these seeds runs out.
pub(crate) fn peak(simulator: &Simulator, prepared: &Prepared, seeds: &Seeds) -> Result<u64> {
    let evm = deploy(simulator, &prepared.source)?.code;
    let Some(native) = prepared.native() else { return Ok(0) };
    let heavy_calls = |seed| {
        let mut lane = Lane::new(&native.strategy, &prepared.slots);
        step_through(simulator, seed, prepared.fees, None, |board| {
            lane.call(board, 0);
            ControlFlow::Continue(())
        });
        Some((seed, lane.tally.heavy)).filter(|(_, heavy)| !heavy.is_empty())
    };
    let heavy = simulator.pool.install(|| seeds.to_vec().into_par_iter().filter_map(heavy_calls).collect());
    Ok(replay_heavy_calls(simulator, prepared, &evm, heavy)?.peak_gas)
}

fn replay_heavy_calls(
    simulator: &Simulator,
    prepared: &Prepared,
    evm: &Evm,
    mut seeds: Vec<(u64, HeavyCalls)>,
) -> Result<Replays> {
    let screen = Screen { simulator, prepared, evm };
    let over = |seeds: &[(u64, HeavyCalls)], replay: &(dyn Fn(u64) -> Result<Replays> + Sync)| {
        let results: Vec<_> = simulator.pool.install(|| seeds.par_iter().map(|&(seed, _)| replay(seed)).collect());
        simulator.check_cancelled()?;
        let mut all = Replays::default();
        results.into_iter().try_for_each(|one| one.map(|one| all.add(&one))).map(|()| all)
    };

    seeds.sort_by_key(|(_, heavy)| Reverse(heavy.upper_bound()));
    let mut replays = over(&seeds[..seeds.len().min(LEARNING_SEEDS)], &|seed| screen.learn(seed))?;
    let mut at_once = LEARNING_SEEDS;
    // A replay can raise a ratio, and so put seeds in doubt that were clear.
    loop {
        let mut doubtful: Vec<_> = seeds.extract_if(.., |(_, heavy)| !replays.clears(heavy)).collect();
        if doubtful.is_empty() {
            return Ok(replays);
        }
        doubtful.sort_by_cached_key(|(_, heavy)| replays.most_gas_among(heavy));
        simulator.progress().begin("replaying heavy calls", doubtful.len() as u64);
        while !doubtful.is_empty() {
            let heaviest = doubtful.drain(doubtful.len().saturating_sub(at_once)..).rev();
            let (cleared, batch): (Vec<_>, Vec<_>) = heaviest.partition(|(_, heavy)| replays.clears(heavy));
            let seen = over(&batch, &|seed| screen.replay_doubtful(seed, replays.clone()))?;
            replays.add(&seen);
            simulator.progress().advance((cleared.len() + batch.len()) as u64);
            seeds.extend(cleared);
            at_once = MOST_SEEDS_AT_ONCE.min(2 * at_once);
        }
    }
}

impl Screen<'_> {
    /// Plays a seed natively, and hands over each call whose estimate is not safe.
    fn heavy_calls(&self, seed: u64, mut take: impl FnMut(Recorded) -> Result<()>) -> Result<()> {
        let Some(native) = self.prepared.native() else { return Ok(()) };
        let (mut lane, mut result) = (Lane::new(&native.strategy, &self.prepared.slots), Ok(()));
        step_through(self.simulator, seed, self.prepared.fees, None, |board| {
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
                replays.note(call.estimate, &self.replay(&mut machine, &call)?);
            }
            let place = heaviest
                .partition_point(|kept| Reverse(kept.estimate.upper_bound()) <= Reverse(call.estimate.upper_bound()));
            heaviest.insert(place, call);
            heaviest.truncate(HEAVIEST_CALLS);
            Ok(())
        })?;
        for call in &heaviest {
            replays.note(call.estimate, &self.replay(&mut machine, call)?);
        }
        Ok(replays)
    }

    /// Returns only the new replays.
    fn replay_doubtful(&self, seed: u64, mut known: Replays) -> Result<Replays> {
        let (mut machine, mut new) = (Machine::default(), Replays::default());
        self.heavy_calls(seed, |call| {
            if !known.clears_call(call.estimate) {
                let receipt = self.replay(&mut machine, &call)?;
                known.note(call.estimate, &receipt);
                new.note(call.estimate, &receipt);
            }
            Ok(())
        })?;
        Ok(new)
    }

    fn replay(&self, machine: &mut Machine, call: &Recorded) -> Result<Receipt> {
        let (contract, source, [before, after]) = (&self.evm.contract, &self.prepared.source, &call.slots);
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
        Ok(receipt)
    }
}

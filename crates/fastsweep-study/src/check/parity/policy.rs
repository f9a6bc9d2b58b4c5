//! Checks a contract against the prototype that it was ported from.

use std::ops::RangeInclusive;

use fastsweep_jit::{Answer, SlotValues, Slots, Stop, StopKind};
use fastsweep_market::{Board, Fees, Trade};
use fastsweep_sol::Source;
use fastsweep_sol::ir::Word;

use super::seed::{Findings, Subject, compare_seed};
use crate::engine::prepare::{check_text, deploy};
use crate::engine::simulator::Simulator;
use crate::{ParityOptions, ParityReport, Result, Seeds};

/// A strategy in another language. It answers with a bid and an ask in WAD, or `None` where the contract reverts.
pub trait Policy {
    fn after_initialize(&mut self, x: u128, y: u128) -> Result<Option<[u128; 2]>>;

    fn after_swap(&mut self, trade: Trade) -> Result<Option<[u128; 2]>>;
}

fn answer(fees: Option<[u128; 2]>) -> Answer {
    let reverted = || Answer::Stopped(Stop { kind: StopKind::Reverted("it gives no fees".into()), span: None });
    fees.map_or_else(reverted, |fees| {
        Fees::within_cap(fees).map_or(Answer::OverCap { fees: fees.map(Word::from), span: None }, Answer::Quoted)
    })
}

impl<P: Policy> Subject for P {
    const NAME: &'static str = "the policy";

    fn open(&mut self, [x, y]: [u128; 2]) -> Result<Answer> {
        self.after_initialize(x, y).map(answer)
    }

    fn call(&mut self, board: &mut Board, _: &SlotValues) -> Result<(Answer, RangeInclusive<u64>)> {
        Ok((answer(self.after_swap(board.trade(0))?), 0..=u64::MAX))
    }

    fn slots(&self) -> Option<&Slots> {
        None
    }
}

/// Gives the same calls to a fresh policy for each seed and to the contract on revm, all on this thread.
pub(crate) fn check_policy<P: Policy>(
    simulator: &Simulator,
    source: &Source,
    seeds: &Seeds,
    options: &ParityOptions,
    mut new_policy: impl FnMut() -> Result<P>,
) -> Result<ParityReport> {
    simulator.forbid_oracles("check_policy")?;
    options.check()?;
    check_text(source)?;
    let evm = deploy(simulator, source)?;
    let mut all = Findings::default();
    simulator.progress().begin("checking the policy", seeds.count() as u64);
    for index in 0..seeds.count() {
        all = all.and(compare_seed(simulator, &mut new_policy()?, source, &evm, seeds.get(index), options)?);
        simulator.check_cancelled()?;
    }
    Ok(all.report(simulator, source, &evm, seeds, options))
}

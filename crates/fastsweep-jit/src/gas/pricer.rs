//! Prices a strategy's calls, and replays on its bytecode those that the prices do not settle.

use std::sync::{Arc, Mutex, MutexGuard};

use fastsweep_sol::ir::{ROOT_ROUND_SURCHARGE, Word};

use super::equations::{Contradiction, Equations};
use super::{HiddenLoop, Path, SAFE_GAS, Usage};
use crate::{Answer, Call, Slots, Stop, StopKind};

/// So many of the first calls are replayed even if they have a price, to test it.
const AUDITS: u64 = 200;
/// The two fees are encoded past the last allocation.
const RESULT_CELLS: u64 = 2;

/// A strategy's bytecode, on an EVM.
pub trait Replay: Send + Sync {
    /// Where to keep what its replays show.
    fn prices(&self) -> Prices;

    /// A template's figures leave out its internal calls, and get a [surcharge](fastsweep_sol::ir::Program::surcharge).
    fn is_template(&self) -> bool;

    /// The cells of memory that it sets aside before its first allocation.
    fn reserved_cells(&self) -> u64;

    /// Calls `afterSwap`. The slots change only if it returns.
    fn replay(&self, inputs: &[Word], slots: &mut Slots) -> Replayed;

    /// In that call, the gas of each round of a loop that divides by the first divisor and in its next round by the second.
    fn round_gas(&self, inputs: &[Word], slots: &Slots, dividend: Word, divisors: [Word; 2]) -> Vec<u64>;
}

/// How a call ended on the EVM.
pub enum Replayed {
    Returned {
        fees: [Word; 2],
        /// Before refunds.
        gas: u64,
        /// The part of that which is not for the transaction, memory or the slots' surcharges.
        computing: u64,
    },
    /// With more gas it would use `needed`, if that could be measured, and fill this many slots.
    OutOfGas { needed: Option<u64>, filled: usize },
    /// In words.
    Failed(String),
}

/// What replays have shown. Strategies may share it if they have the same bytecode, the same program but for its
/// parameters, and the same [`Profiles`](crate::Profiles), which number the edges.
#[derive(Clone, Default)]
pub struct Prices(Arc<Mutex<Learnt>>);

/// Whether the two are shared.
impl PartialEq for Prices {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Default)]
struct Learnt {
    equations: Equations,
    replays: u64,
    calls: u64,
    is_contradicted: bool,
}

pub(crate) struct Pricer {
    bytecode: Box<dyn Replay>,
    /// For [`Usage::bound`].
    pub spare_cells: u64,
    pub prices: Prices,
}

impl Pricer {
    pub fn new(bytecode: Box<dyn Replay>) -> Self {
        Self { spare_cells: bytecode.reserved_cells() + RESULT_CELLS, prices: bytecode.prices(), bytecode }
    }

    /// The prices so far, of at least this many edges, for compiled code to sum with wrapping.
    ///
    /// A call is settled if that sum, and [`Usage::bound`] of it, are both at most [`SAFE_GAS`]. Any other that
    /// returns must go to [`Self::judge`].
    pub fn table(&self, edges: usize) -> Arc<[u64]> {
        self.learnt().equations.table(edges)
    }

    pub fn replays(&self) -> u64 {
        self.learnt().replays
    }

    /// How many calls it has judged.
    pub fn calls(&self) -> u64 {
        self.learnt().calls
    }

    pub fn is_contradicted(&self) -> bool {
        self.learnt().is_contradicted
    }

    /// The answer to a call that the interpreter ran, and if it returned the bound on its gas.
    ///
    /// Neither depends on what was learnt before: the bound is the call's price, or above [`SAFE_GAS`] revm's figure.
    pub fn judge(
        &self,
        call: &Call,
        path: &Path,
        inputs: &[Word],
        [before, after]: [&Slots; 2],
    ) -> (Answer, Option<u64>) {
        self.learnt().calls += 1;
        if let Err(Stop { kind: StopKind::Reverted(_), .. }) = call.results {
            return (Answer::from(call), None);
        }
        let price = call.results.is_ok().then(|| self.price(call.usage, path)).flatten();
        if price.is_some() && self.calls() > AUDITS {
            return (Answer::from(call), price);
        }
        self.learnt().replays += 1;
        let mut slots = *before;
        let disputed = |how| (Answer::Stopped(Stop { kind: StopKind::Disputed(how), span: None }), None);
        match (self.bytecode.replay(inputs, &mut slots), &call.results) {
            (Replayed::OutOfGas { .. }, Err(Stop { kind: StopKind::Endless, .. })) => (Answer::from(call), None),
            (Replayed::OutOfGas { needed, filled }, _) => (Answer::OutOfGasOnEvm { needed, filled }, None),
            (_, Err(_)) => (Answer::from(call), None),
            (Replayed::Failed(how), _) => disputed(how),
            (Replayed::Returned { fees, .. }, Ok(native)) if fees != *native || slots != *after => {
                disputed(format!("returns ({}, {}) or leaves other slots", fees[0], fees[1]))
            }
            (Replayed::Returned { gas, computing, .. }, Ok(_)) => {
                let rounds: usize = path.hidden_loops.iter().map(|hidden| hidden.estimates().count()).sum();
                let surcharge = path.surcharge + self.round_surcharge() * rounds as u64;
                let [gas, computing] = [gas, computing].map(|gas| gas + surcharge);
                let is_consistent = self.learn(path, computing, inputs, before).is_ok();
                if !is_consistent || self.price(call.usage, path).is_some_and(|price| price < gas) {
                    self.learnt().is_contradicted = true;
                }
                (Answer::from(call), self.price(call.usage, path).or(Some(gas)))
            }
        }
    }

    /// The bound on a call's gas, if its path is known and it is safe.
    fn price(&self, usage: Usage, path: &Path) -> Option<u64> {
        let computing = self.learnt().equations.gas(path.counted_terms()).filter(|_| !path.has_gaps)?;
        Some(usage.bound(computing, self.spare_cells)).filter(|&bound| bound <= SAFE_GAS)
    }

    fn learn(&self, path: &Path, computing: u64, inputs: &[Word], slots: &Slots) -> Result<(), Contradiction> {
        if path.has_gaps {
            return Ok(());
        }
        // A round's price does not follow from whole calls if all have as many rounds, so it is measured.
        for hidden in &path.hidden_loops {
            let round = [(hidden.edge, 1)];
            let is_known = self.learnt().equations.gas(round).is_some();
            if !is_known && let Some(gas) = self.round_gas(hidden, path, inputs, slots) {
                self.learnt().equations.learn(&round, gas + self.round_surcharge())?;
            }
        }
        let terms = path.real_terms();
        self.learnt().equations.learn(&terms, computing)
    }

    /// `None` if the loop cannot be told from another one with the same divisions.
    fn round_gas(&self, hidden: &HiddenLoop, path: &Path, inputs: &[Word], slots: &Slots) -> Option<u64> {
        let rounds = self.bytecode.round_gas(inputs, slots, hidden.square, [hidden.start, hidden.estimates().nth(1)?]);
        let alike =
            path.hidden_loops.iter().filter(|other| other.square == hidden.square && other.start == hidden.start);
        let edges: Vec<_> = alike.map(|other| other.edge).collect();
        let place = edges.iter().position(|&edge| edge == hidden.edge)?;
        (rounds.len() == edges.len()).then(|| rounds[place])
    }

    fn round_surcharge(&self) -> u64 {
        if self.bytecode.is_template() { ROOT_ROUND_SURCHARGE } else { 0 }
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.prices.0.lock().expect("no thread panics with the prices")
    }
}

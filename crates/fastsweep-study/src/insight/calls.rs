//! One seed, call by call: what the strategy saw and answered, beside what only the market knows.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use fastsweep_evm::EvmLane;
use fastsweep_jit::{Answer, Lane, Profiles, SlotValues, Slots, Strategy};
use fastsweep_market::{Board, Fees, Observer, Outcome, Trade, Trader};
use fastsweep_sol::ir::{Entry, Word};
use fastsweep_sol::{Source, Watched, compile_watching};

use crate::engine::habits::edge_of_trade;
use crate::engine::prepare::{AnyCode, Backend, OpeningGas, Prepared, prepare, prepare_native};
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;
use crate::engine::truth::{order_size, rival_spot};
use crate::{Engine, Error, Failure, FailureKind, Result};

/// One call of `afterSwap`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TracedCall {
    pub seed: u64,
    pub trade: Trade,
    pub trader: Trader,
    pub fair_price: f64,
    /// The rival's Y per X, after its own part of the same trader's turn.
    pub rival_spot: f64,
    /// In Y, the whole retail order of which the trade is a part. Zero for the arbitrageur.
    pub order_size: f64,
    /// What the trade earned the pool.
    pub edge: f64,
    /// `None` if the market took its fees.
    pub failure: Option<FailureKind>,
    /// The bid and the ask, if it returned.
    pub returned: Option<[Word; 2]>,
    /// After refunds, on the EVM only.
    pub gas: Option<u64>,
    /// After the call.
    pub slots: Slots,
    /// The last value that the call gave each watched variable, and each field of an event.
    pub watched: Vec<WatchedValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WatchedValue {
    /// `None` if the call did not reach it.
    pub word: Option<Word>,
    pub is_signed: bool,
}

/// A strategy that is ready to be recorded.
pub(super) struct Instrumented {
    pub prepared: Arc<Prepared>,
    pub watched: Vec<Watched>,
}

impl Instrumented {
    /// With code that reports the variables that the settings name, and the events. Its file must be known to compile.
    pub fn new(simulator: &Simulator, source: &Source) -> Result<Self> {
        let source = &simulator.with_base_files(source);
        if simulator.engine == Engine::Evm {
            if !simulator.watch().is_empty() {
                return Err(Error::usage("`--watch` needs the native engine, as bytecode has no variables"));
            }
            return Ok(Self::plain(prepare(simulator, source, Backend::Evm)?));
        }
        let (program, watched) =
            compile_watching(source, simulator.watch()).map_err(|error| Error::bad_argument("--watch", error))?;
        let strategy = Strategy::deploy(program, &Profiles::default(), simulator.jit);
        Ok(Self { prepared: Arc::new(prepare_native(simulator, source, strategy, OpeningGas::Unknown)?), watched })
    }

    pub fn plain(prepared: Arc<Prepared>) -> Self {
        Self { prepared, watched: Vec::new() }
    }
}

impl TracedCall {
    /// Stands for the state before the first trade.
    pub(super) fn opening(Instrumented { prepared, watched }: &Instrumented, seed: u64) -> Self {
        Self {
            seed,
            trade: Board::default().trade(0),
            trader: Trader::Retail,
            fair_price: 0.0,
            rival_spot: 0.0,
            order_size: 0.0,
            edge: 0.0,
            failure: None,
            returned: Some([prepared.fees.bid, prepared.fees.ask].map(Word::from)),
            gas: None,
            slots: prepared.slots,
            watched: watched.iter().map(|own| WatchedValue { word: None, is_signed: own.is_signed }).collect(),
        }
    }
}

/// The nearest double to a Solidity value.
#[inline]
pub fn as_double(word: Word, is_signed: bool) -> f64 {
    let magnitude = |word: Word| match *word.as_limbs() {
        [low, 0, 0, 0] => low as f64,
        [low, high, 0, 0] => (u128::from(high) << 64 | u128::from(low)) as f64,
        _ => f64::from(word),
    };
    if is_signed && word.bit(255) { -magnitude(word.wrapping_neg()) } else { magnitude(word) }
}

/// Follows a simulation in the first lane of its board.
pub(super) trait Recorder {
    /// A break ends the simulation.
    fn call(&mut self, call: &TracedCall, board: &Board) -> Result<ControlFlow<()>>;

    /// A trader has had its turn, and any call that it led to has been made.
    fn turn(&mut self, trader: Trader, board: &Board);
}

enum Contract<'a> {
    Native(Box<Lane<'a>>),
    Evm(Box<EvmLane<'a>>),
}

impl Contract<'_> {
    /// Answers the trade on the board, and writes what is known of it so far into `call`.
    fn answer(
        &mut self,
        prepared: &Prepared,
        board: &mut Board,
        revealed: &SlotValues,
        call: &mut TracedCall,
    ) -> Result<()> {
        call.trade = board.trade(0);
        call.fair_price = board.price[0];
        call.rival_spot = rival_spot(board, 0);
        call.edge = edge_of_trade(board, 0);
        match self {
            Self::Native(lane) => {
                lane.set_slots(revealed);
                let answer = lane.call(board, 0).0;
                if answer.is_fatal() {
                    let when = Some((call.seed, call.trade.timestamp));
                    return Err(
                        Failure::native(&prepared.source, Entry::AfterSwap, when, &answer).refusal(&prepared.source)
                    );
                }
                call.failure = (!matches!(answer, Answer::Quoted(_))).then(|| FailureKind::of_answer(&answer));
                call.returned = match answer {
                    Answer::Quoted(fees) => Some([fees.bid, fees.ask].map(Word::from)),
                    Answer::OverCap { fees, .. } => Some(fees),
                    _ => None,
                };
                call.slots = *lane.slots();
                call.watched.iter_mut().zip(lane.watched()).for_each(|(own, word)| own.word = word);
            }
            Self::Evm(lane) => {
                revealed.iter().for_each(|&(slot, word)| lane.slots[slot] = word);
                let receipt = lane.call(board);
                call.returned = receipt.ending.fees();
                let is_taken = call.returned.and_then(Fees::within_cap).is_some();
                call.failure = (!is_taken).then(|| FailureKind::of_ending(&receipt.ending));
                call.gas = Some(receipt.gas_used);
                call.slots = lane.slots;
            }
        }
        Ok(())
    }
}

/// What the market's strategy and its observer share. The market tells who traded only after the call.
struct Recording<'a, R> {
    recorder: &'a mut R,
    call: TracedCall,
    is_call_new: bool,
    flow: Result<ControlFlow<()>>,
}

struct Turns<'a, 'r, R>(&'a RefCell<Recording<'r, R>>);

impl<R: Recorder> Observer for Turns<'_, '_, R> {
    fn observe(&mut self, trader: Trader, _: u64, board: &Board) {
        let Recording { recorder, call, is_call_new, flow } = &mut *self.0.borrow_mut();
        if std::mem::take(is_call_new) {
            call.trader = trader;
            call.order_size = order_size(board, 0, trader);
            *flow = recorder.call(call, board);
        }
        recorder.turn(trader, board);
    }
}

/// Simulates a seed. It returns the outcome, unless the recorder ended it early.
pub(super) fn record(
    simulator: &Simulator,
    instrumented: &Instrumented,
    seed: u64,
    recorder: &mut impl Recorder,
) -> Result<Option<Outcome>> {
    let prepared = &*instrumented.prepared;
    let mut contract = match &prepared.code {
        AnyCode::Native(native) => Contract::Native(Box::new(Lane::new(&native.strategy, &prepared.slots))),
        AnyCode::Evm(evm) => Contract::Evm(Box::new(EvmLane::new(&evm.contract, &prepared.slots))),
    };
    let call = TracedCall::opening(instrumented, seed);
    let recording = RefCell::new(Recording { recorder, call, is_call_new: false, flow: Ok(ControlFlow::Continue(())) });
    let outcome = step_through(simulator, seed, prepared.fees, Some(&mut Turns(&recording)), |board, revealed| {
        let Recording { call, is_call_new, flow, .. } = &mut *recording.borrow_mut();
        if !matches!(flow, Ok(ControlFlow::Continue(()))) {
            return ControlFlow::Break(());
        }
        *flow = contract.answer(prepared, board, revealed, call).map(ControlFlow::Continue);
        *is_call_new = flow.is_ok();
        ControlFlow::Continue(())
    });
    simulator.check_cancelled()?;
    Ok(recording.into_inner().flow?.is_continue().then_some(outcome))
}

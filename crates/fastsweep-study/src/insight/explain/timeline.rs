//! One seed, step by step and call by call.

use std::cell::RefCell;
use std::ops::ControlFlow;

use fastsweep_evm::EvmLane;
use fastsweep_jit::{Answer, Lane, Slots};
use fastsweep_market::{Board, Fees, Observer, RIVAL, Trade, Trader};
use fastsweep_sol::ir::{Entry, SLOTS, Word};
use serde::Serialize;

use crate::engine::habits::edge_of_trade;
use crate::engine::prepare::{AnyCode, Prepared};
use crate::engine::simulator::Simulator;
use crate::engine::stepwise::step_through;
use crate::{Failure, FailureKind, Result};

const BPS: f64 = 1e4;

/// One call of `afterSwap`.
#[derive(Clone, Debug)]
pub struct TracedCall {
    pub trade: Trade,
    pub trader: Trader,
    pub fair_price: f64,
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
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Trades {
    pub step: Vec<u32>,
    pub is_arbitrage: Vec<bool>,
    pub is_buy: Vec<bool>,
    pub amount_y: Vec<f32>,
    /// The price paid, less the fair price, in bps.
    pub offset: Vec<f32>,
    pub edge: Vec<f32>,
    /// How the call after the trade failed, if it did.
    pub failure: Vec<Option<FailureKind>>,
}

/// Each series has the value at the end of each step. Pairs are the bid and the ask.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Timeline {
    pub price: Vec<f32>,
    /// The price of a tiny trade, less the fair price, in bps.
    pub quotes: [Vec<f32>; 2],
    pub rival_quotes: [Vec<f32>; 2],
    /// In bps.
    pub fees: [Vec<f32>; 2],
    /// So far.
    pub edge: Vec<f32>,
    /// Each slot that is ever filled: its index, and its values as signed numbers.
    pub slots: Vec<(usize, Vec<f64>)>,
    pub trades: Trades,
}

struct Recorder<'a> {
    /// The call that was just made. The market tells who traded only afterwards.
    pending: &'a RefCell<Option<TracedCall>>,
    each_call: &'a mut dyn FnMut(&TracedCall) -> Result<()>,
    result: Result<()>,
    edge: f64,
    slots: [f64; SLOTS],
    timeline: Timeline,
}

fn as_number(word: Word) -> f64 {
    let number = if word.bit(255) { -f64::from(word.wrapping_neg()) } else { f64::from(word) };
    // A chart needs no more digits, and the report is smaller without them.
    format!("{number:.6e}").parse().expect("a double reads back")
}

/// Makes `value` the entry of `step`, which is the last one or the next.
fn put<T>(series: &mut Vec<T>, step: usize, value: T) {
    series.truncate(step);
    series.push(value);
}

impl Observer for Recorder<'_> {
    fn observe(&mut self, trader: Trader, _: u64, board: &Board) {
        let step = board.step[0] as usize;
        let price = board.price[0];
        let timeline = &mut self.timeline;
        if let Some(call) = self.pending.take().filter(|_| self.result.is_ok()) {
            let call = TracedCall { trader, ..call };
            let trades = &mut timeline.trades;
            trades.step.push(call.trade.timestamp);
            trades.is_arbitrage.push(trader == Trader::Arbitrageur);
            trades.is_buy.push(call.trade.is_buy);
            trades.amount_y.push(board.amount_y[0] as f32);
            trades.offset.push(((board.amount_y[0] / board.amount_x[0] / price - 1.0) * BPS) as f32);
            trades.edge.push(call.edge as f32);
            trades.failure.push(call.failure);
            self.edge += call.edge;
            self.slots = call.slots.map(|word| if word.is_zero() { 0.0 } else { as_number(word) });
            self.result = (self.each_call)(&call);
        }
        put(&mut timeline.price, step, price as f32);
        put(&mut timeline.edge, step, self.edge as f32);
        for (quotes, pool) in [(&mut timeline.quotes, 0), (&mut timeline.rival_quotes, RIVAL)] {
            let spot = board.reserve_y[pool] / board.reserve_x[pool] / price;
            let prices = [spot * (1.0 - board.bid_fee[pool]), spot / (1.0 - board.ask_fee[pool])];
            quotes.iter_mut().zip(prices).for_each(|(series, price)| put(series, step, ((price - 1.0) * BPS) as f32));
        }
        let fees = timeline.fees.iter_mut().zip([board.bid_fee[0], board.ask_fee[0]]);
        fees.for_each(|(series, fee)| put(series, step, (fee * BPS) as f32));
        timeline.slots.iter_mut().for_each(|(slot, series)| put(series, step, self.slots[*slot]));
    }
}

/// The last four fields of a [`TracedCall`].
type Reply = (Option<FailureKind>, Option<[Word; 2]>, Option<u64>, Slots);
type Answerer<'a> = Box<dyn FnMut(&mut Board) -> Result<Reply> + 'a>;

pub(super) fn timeline(
    simulator: &Simulator,
    prepared: &Prepared,
    seed: u64,
    each_call: &mut dyn FnMut(&TracedCall) -> Result<()>,
) -> Result<Timeline> {
    let mut answer: Answerer = match &prepared.code {
        AnyCode::Native(native) => {
            let mut lane = Lane::new(&native.strategy, &prepared.slots);
            Box::new(move |board| match lane.call(board, 0).0 {
                Answer::Quoted(fees) => Ok((None, Some([fees.bid, fees.ask].map(Word::from)), None, *lane.slots())),
                Answer::OverCap { fees, .. } => Ok((Some(FailureKind::BadReturn), Some(fees), None, *lane.slots())),
                fatal if fatal.is_fatal() => {
                    let when = Some((seed, board.trade(0).timestamp));
                    Err(Failure::native(&prepared.source, Entry::AfterSwap, when, &fatal).refusal(&prepared.source))
                }
                _ => Ok((Some(FailureKind::Revert), None, None, *lane.slots())),
            })
        }
        AnyCode::Evm(evm) => {
            let mut lane = EvmLane::new(&evm.contract, &prepared.slots);
            Box::new(move |board| {
                let receipt = lane.call(board);
                let fees = receipt.ending.fees();
                let failure =
                    fees.and_then(Fees::within_cap).is_none().then(|| FailureKind::of_ending(&receipt.ending));
                Ok((failure, fees, Some(receipt.gas_used), lane.slots))
            })
        }
    };

    let pending = RefCell::new(None);
    let mut result = Ok(());
    let timeline = Timeline { slots: (0..SLOTS).map(|slot| (slot, Vec::new())).collect(), ..Timeline::default() };
    let slots = prepared.slots.map(as_number);
    let mut recorder = Recorder { pending: &pending, each_call, result: Ok(()), edge: 0.0, slots, timeline };
    step_through(simulator, seed, prepared.fees, Some(&mut recorder), |board| {
        let trade = board.trade(0);
        let fair_price = board.price[0];
        let edge = edge_of_trade(board, 0);
        // The recorder puts this right.
        let trader = Trader::Retail;
        result = answer(board).map(|(failure, returned, gas, slots)| {
            pending.replace(Some(TracedCall { trade, trader, fair_price, edge, failure, returned, gas, slots }));
        });
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result.and(recorder.result).and(simulator.check_cancelled())?;
    recorder.timeline.slots.retain(|(_, series)| series.iter().any(|&value| value != 0.0));
    Ok(recorder.timeline)
}

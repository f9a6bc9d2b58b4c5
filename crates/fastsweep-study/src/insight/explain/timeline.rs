//! One seed, step by step, for the charts of a report.

use std::ops::ControlFlow;

use fastsweep_market::{Board, RIVAL, Trader};
use fastsweep_sol::ir::{SLOTS, Word};
use serde::Serialize;

use crate::engine::simulator::Simulator;
use crate::insight::calls::{Instrumented, Recorder, TracedCall, as_double, record};
use crate::{FailureKind, Result};

const BPS: f64 = 1e4;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Trades {
    pub step: Vec<u32>,
    pub is_arbitrage: Vec<bool>,
    pub is_buy: Vec<bool>,
    pub amount_y: Vec<f32>,
    /// The price paid minus the fair price, in bps.
    pub offset: Vec<f32>,
    pub edge: Vec<f32>,
    /// How the call after the trade failed, if it did.
    pub failure: Vec<Option<FailureKind>>,
}

/// Each series has the value at the end of each step. Pairs are the bid and the ask.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Timeline {
    pub price: Vec<f32>,
    /// The price of a tiny trade minus the fair price, in bps.
    pub quotes: [Vec<f32>; 2],
    pub rival_quotes: [Vec<f32>; 2],
    /// In bps.
    pub fees: [Vec<f32>; 2],
    /// The running total.
    pub edge: Vec<f32>,
    /// Each slot that is ever filled: its index, and its values as signed numbers.
    pub slots: Vec<(usize, Vec<f64>)>,
    /// Each watched value: its name, and the last number that it was seen to have, if any so far.
    pub watched: Vec<(String, Vec<Option<f64>>)>,
    pub trades: Trades,
}

struct TimelineRecorder<'a> {
    each_call: &'a mut dyn FnMut(&TracedCall) -> Result<()>,
    edge: f64,
    slots: [f64; SLOTS],
    watched: Vec<Option<f64>>,
    timeline: Timeline,
}

fn as_number(word: Word, is_signed: bool) -> f64 {
    let number = as_double(word, is_signed);
    // A chart needs no more digits, and the report is smaller without them.
    format!("{number:.6e}").parse().expect("a double reads back")
}

/// Makes `value` the entry of `step`, which is the last one or the next.
fn put<T>(series: &mut Vec<T>, step: usize, value: T) {
    series.truncate(step);
    series.push(value);
}

impl Recorder for TimelineRecorder<'_> {
    fn call(&mut self, call: &TracedCall, board: &Board) -> Result<ControlFlow<()>> {
        let trades = &mut self.timeline.trades;
        trades.step.push(call.trade.timestamp);
        trades.is_arbitrage.push(call.trader == Trader::Arbitrageur);
        trades.is_buy.push(call.trade.is_buy);
        trades.amount_y.push(board.amount_y[0] as f32);
        trades.offset.push(((board.amount_y[0] / board.amount_x[0] / call.fair_price - 1.0) * BPS) as f32);
        trades.edge.push(call.edge as f32);
        trades.failure.push(call.failure);
        self.edge += call.edge;
        self.slots = call.slots.map(|word| if word.is_zero() { 0.0 } else { as_number(word, true) });
        for (latest, value) in self.watched.iter_mut().zip(&call.watched) {
            *latest = value.word.map(|word| as_number(word, value.is_signed)).or(*latest);
        }
        (self.each_call)(call).map(ControlFlow::Continue)
    }

    fn turn(&mut self, _: Trader, board: &Board) {
        let step = board.step[0] as usize;
        let price = board.price[0];
        let timeline = &mut self.timeline;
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
        timeline.watched.iter_mut().zip(&self.watched).for_each(|((_, series), &latest)| put(series, step, latest));
    }
}

pub(super) fn timeline(
    simulator: &Simulator,
    instrumented: &Instrumented,
    seed: u64,
    each_call: &mut dyn FnMut(&TracedCall) -> Result<()>,
) -> Result<Timeline> {
    let timeline = Timeline {
        slots: (0..SLOTS).map(|slot| (slot, Vec::new())).collect(),
        watched: instrumented.watched.iter().map(|own| (own.name.clone(), Vec::new())).collect(),
        ..Timeline::default()
    };
    let watched = vec![None; instrumented.watched.len()];
    let mut recorder = TimelineRecorder {
        each_call,
        watched,
        edge: 0.0,
        slots: instrumented.prepared.slots.map(|word| as_number(word, true)),
        timeline,
    };
    record(simulator, instrumented, seed, &mut recorder)?;
    recorder.timeline.slots.retain(|(_, series)| series.iter().any(|&value| value != 0.0));
    Ok(recorder.timeline)
}

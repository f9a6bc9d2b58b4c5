//! The columns of a trace. A CSV file and NumPy's arrays both get their cells from here.

use fastsweep_market::Trader;
use fastsweep_sol::Watched;
use fastsweep_sol::ir::{SLOTS, Word};

use crate::insight::calls::TracedCall;
use crate::{Engine, FailureKind};

const OUTCOMES: &[&str] = &["ok", "revert", "bad_return", "oog", "other_halt", "none"];
const TRADERS: &[&str] = &["retail", "arbitrage", "none"];

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
}

/// Each is written by the method of [`Cells`] with its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnKind {
    Count,
    Word,
    Real,
    /// One of these texts.
    Label(&'static [&'static str]),
}

/// Takes rows, a cell at a time in the order of the columns.
pub trait Cells {
    fn count(&mut self, count: u64);

    /// A Solidity value, if the call has one. A signed one is in two's complement.
    fn word(&mut self, word: Option<Word>, is_signed: bool);

    fn real(&mut self, real: f64);

    fn label(&mut self, labels: &'static [&'static str], index: usize);

    fn end_row(&mut self);
}

/// The columns that some calls have.
#[derive(Clone, Debug)]
pub struct Columns {
    has_gas: bool,
}

impl Columns {
    pub fn new(engine: Engine) -> Self {
        Self { has_gas: engine == Engine::Evm }
    }

    pub(crate) fn list(&self, watched: &[Watched]) -> Vec<Column> {
        use ColumnKind::{Count, Label, Real, Word};
        let trade = [
            ("seed", Count),
            ("is_buy", Count),
            ("amount_x", Word),
            ("amount_y", Word),
            ("timestamp", Count),
            ("reserve_x", Word),
            ("reserve_y", Word),
        ];
        let answer = [("outcome", Label(OUTCOMES)), ("bid", Word), ("ask", Word)];
        let gas = self.has_gas.then_some(("gas", Count));
        let truth = [
            ("trader", Label(TRADERS)),
            ("fair_price", Real),
            ("edge", Real),
            ("rival_spot", Real),
            ("order_size", Real),
        ];
        let named = trade.into_iter().chain(answer).chain(gas).chain(truth).map(|(name, kind)| (name.to_owned(), kind));
        let slots = (0..SLOTS).map(|slot| (format!("slot_{slot}"), Word));
        let mut columns: Vec<_> = named.chain(slots).map(|(name, kind)| Column { name, kind }).collect();
        for Watched { name, full_name, .. } in watched {
            let is_taken = columns.iter().any(|column| column.name == *name);
            columns.push(Column { name: if is_taken { full_name } else { name }.clone(), kind: Word });
        }
        columns
    }

    pub fn write_call(&self, call: &TracedCall, cells: &mut impl Cells) {
        let outcome = match call.failure {
            None => 0,
            Some(FailureKind::Revert) => 1,
            Some(FailureKind::BadReturn) => 2,
            Some(FailureKind::Oog) => 3,
            Some(FailureKind::OtherHalt) => 4,
        };
        self.write(call, outcome, usize::from(call.trader == Trader::Arbitrageur), cells);
    }

    /// `state` has the pool and the market at the end of a step without a call.
    pub(super) fn write_quiet_step(&self, state: &TracedCall, cells: &mut impl Cells) {
        self.write(state, OUTCOMES.len() - 1, TRADERS.len() - 1, cells);
    }

    fn write(&self, call: &TracedCall, outcome: usize, trader: usize, cells: &mut impl Cells) {
        let trade = &call.trade;
        cells.count(call.seed);
        cells.count(trade.is_buy.into());
        cells.word(Some(Word::from(trade.amount_x)), false);
        cells.word(Some(Word::from(trade.amount_y)), false);
        cells.count(trade.timestamp.into());
        cells.word(Some(Word::from(trade.reserve_x)), false);
        cells.word(Some(Word::from(trade.reserve_y)), false);
        cells.label(OUTCOMES, outcome);
        cells.word(call.returned.map(|[bid, _]| bid), false);
        cells.word(call.returned.map(|[_, ask]| ask), false);
        if self.has_gas {
            cells.count(call.gas.unwrap_or_default());
        }
        cells.label(TRADERS, trader);
        cells.real(call.fair_price);
        cells.real(call.edge);
        cells.real(call.rival_spot);
        cells.real(call.order_size);
        call.slots.iter().for_each(|&slot| cells.word(Some(slot), false));
        call.watched.iter().for_each(|value| cells.word(value.word, value.is_signed));
        cells.end_row();
    }
}

//! What the market knows of a trade, and a strategy does not.

use fastsweep_jit::SlotValues;
use fastsweep_market::{Board, Draws, RIVAL, Trader, wad};
use fastsweep_sol::ir::Word;

use crate::{Oracle, Truth};

/// The rival's Y per X.
pub(crate) fn rival_spot(board: &Board, lane: usize) -> f64 {
    board.reserve_y[lane + RIVAL] / board.reserve_x[lane + RIVAL]
}

/// In Y, the whole order of a retail trader. Zero for the arbitrageur.
pub(crate) fn order_size(board: &Board, lane: usize, trader: Trader) -> f64 {
    match board.order[lane] {
        _ if trader == Trader::Arbitrageur => 0.0,
        order if order < 0.0 => -order * board.price[lane],
        order => order,
    }
}

/// What the oracles give their slots, in WAD, for the trade in this lane.
pub(crate) fn reveal(oracles: &[Oracle], draws: &Draws, board: &Board, lane: usize, trader: Trader) -> SlotValues {
    let value = |truth| match truth {
        Truth::FairPrice => board.price[lane],
        Truth::RivalSpot => rival_spot(board, lane),
        Truth::IsArbitrage => f64::from(trader == Trader::Arbitrageur),
        Truth::OrderSize => order_size(board, lane, trader),
        Truth::Volatility => draws.volatility,
        Truth::RetailRate => draws.retail_rate,
        Truth::RetailSize => draws.retail_size,
    };
    oracles.iter().map(|oracle| (oracle.slot, Word::from(wad(value(oracle.truth))))).collect()
}

//! What the market knows of a trade, and a strategy does not.

use fastsweep_market::{Board, RIVAL, Trader};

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

//! Writes random, well-typed strategies, and calls for them.
//!
//! Even seeds give arbitrary integer code, whose values jump from call to call. Odd seeds give code in the styles of
//! the leaderboard, whose values keep their size for many calls, so that compiled code specialises on them.

mod expression;
mod routines;
mod statement;
mod styled;

use fastsweep_market::Board;
use fastsweep_sol::ir::{Int, Slots, Word};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

const UINT: Int = Int::U256;

/// Something that holds an integer and can be assigned to.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Int,
}

struct Function {
    name: String,
    params: [Int; 2],
    result: Int,
}

pub struct Generator {
    rng: Pcg64,
    is_styled: bool,
    /// How likely a value is to be of any size, rather than of the size that fees and prices have.
    wildness: f64,
    places: Vec<Place>,
    /// Readable only.
    counters: Vec<String>,
    functions: Vec<Function>,
    /// The type that `return` takes, in a helper.
    returns: Option<Int>,
    in_loop: bool,
    in_unchecked: bool,
    names: u32,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let wildness = *[0.02, 0.2, 0.7].choose(&mut rng).unwrap();
        Self {
            rng,
            is_styled: seed % 2 == 1,
            wildness,
            places: vec![],
            counters: vec![],
            functions: vec![],
            returns: None,
            in_loop: false,
            in_unchecked: false,
            names: 0,
        }
    }

    /// A strategy that leaves its variables in slots, so that a wrong bit anywhere shows.
    pub fn strategy(&mut self) -> String {
        if self.is_styled { self.styled_strategy() } else { self.boundary_strategy() }
    }

    /// The trade of the call with this number, in the first lane.
    pub fn trade(&mut self, call: usize) -> Board {
        let mut board = Board::default();
        board.is_buy[0] = self.below(2).into();
        board.step[0] = (call as u32 * 3 + self.below(3)).into();
        let amounts = match self.is_styled && !self.chance(self.wildness / 20.0) {
            true => {
                let size = 10_f64.powf(self.rng.gen_range(-1.0..2.3));
                let reserve_x = self.rng.gen_range(95.0..105.0);
                [size / 100.0, size, reserve_x, 1e6 / reserve_x]
            }
            false => [(); 4].map(|()| self.amount()),
        };
        [board.amount_x[0], board.amount_y[0], board.reserve_x[0], board.reserve_y[0]] = amounts;
        board
    }

    /// Overwrites some slots between calls. Left alone, most strategies settle on one state.
    pub fn disturb(&mut self, slots: &mut Slots) {
        let count = if self.is_styled { self.chance(self.wildness / 20.0).into() } else { self.below(4) };
        for _ in 0..count {
            slots[self.below(7) as usize] = self.word();
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.rng).unwrap().clone()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.rng.gen_bool(probability)
    }

    pub fn word(&mut self) -> Word {
        let random = Word::from_limbs(self.rng.r#gen());
        let bits = match self.chance(self.wildness) {
            true => self.pick(&[7, 8, 31, 32, 62, 63, 64, 65, 127, 128, 129, 191, 192, 254, 255]),
            false => self.pick(&[1, 3, 6, 12, 40, 50, 57, 60, 62, 66]),
        };
        let magnitude = match self.rng.gen_range(0..8) {
            0 => (Word::ONE << bits) + Word::from(self.rng.gen_range(0..2)),
            1 => (Word::ONE << bits) - Word::ONE,
            2 => Word::from(self.rng.gen_range(0..2000) * 10_u128.pow(self.rng.gen_range(0..19))),
            _ => random >> (256 - bits),
        };
        if self.chance(self.wildness / 2.0) { magnitude.wrapping_neg() } else { magnitude }
    }

    /// A trade's amount or reserve.
    pub fn amount(&mut self) -> f64 {
        let spread = if self.chance(self.wildness) { 14.0 } else { 3.0 };
        10_f64.powf(self.rng.gen_range(-spread..spread))
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.rng.gen_range(0..limit)
    }
}

/// A whole file around `afterSwap` and what it uses.
fn contract(members: &str) -> String {
    format!(
        "pragma solidity ^0.8.24;
import {{AMMStrategyBase}} from \"./AMMStrategyBase.sol\";
import {{TradeInfo}} from \"./IAMMStrategy.sol\";
contract Strategy is AMMStrategyBase {{
{members}
function afterInitialize(uint256 x, uint256) external override returns (uint256, uint256) {{
for (uint256 i; i < 9; ++i) slots[i] = x >> 8 * i;
return (0, 0);
}}
function getName() external pure override returns (string memory) {{ return \"generated\"; }}
}}
"
    )
}

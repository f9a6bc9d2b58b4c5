//! The two ways to lay tapes across lanes: one seed for all of them, or a seed each.

use fearless_simd::{Simd, SimdFloat};

use crate::tape::Round;
use crate::{LANES, MarketConfig, PerLane, Tape};

/// A stretch of tape for every lane. Any number of [`Markets`](crate::Markets) can play it while it is in cache.
pub trait Feed {
    /// Whether all lanes see the same round, so that the market may branch on it.
    const UNIFORM: bool;

    /// Moves to the next stretch. False at the end of the tapes.
    fn advance(&mut self) -> bool;

    /// The tape that `lane` plays.
    fn tape(&self, lane: usize) -> &Tape;

    /// The number of rounds in this stretch.
    fn rounds(&self) -> usize;

    /// A round's step, price and order for the lanes from `first` on.
    fn load<S: Simd, V: SimdFloat<S, Element = f64>>(&self, simd: S, round: usize, first: usize) -> [V; 3];
}

/// One seed in every lane, for lanes that are candidates.
pub struct SharedSeed {
    tape: Tape,
    rounds: Vec<Round>,
}

impl SharedSeed {
    const ROUNDS: usize = 2048;

    pub fn new(config: &MarketConfig, seed: u64) -> Self {
        Self { tape: Tape::new(config, seed), rounds: Vec::new() }
    }
}

impl Feed for SharedSeed {
    const UNIFORM: bool = true;

    fn advance(&mut self) -> bool {
        self.tape.take(Self::ROUNDS, |rounds| rounds.clone_into(&mut self.rounds));
        !self.rounds.is_empty()
    }

    fn tape(&self, _: usize) -> &Tape {
        &self.tape
    }

    fn rounds(&self) -> usize {
        self.rounds.len()
    }

    #[inline(always)]
    fn load<S: Simd, V: SimdFloat<S, Element = f64>>(&self, simd: S, round: usize, _: usize) -> [V; 3] {
        let Round { step, price, order } = self.rounds[round];
        [V::splat(simd, step), V::splat(simd, price), V::splat(simd, order)]
    }
}

/// A seed in each lane, for lanes that share a strategy.
pub struct SeedLanes {
    tapes: Vec<Tape>,
    rounds: Vec<LaneRound>,
    filled: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct LaneRound {
    step: PerLane,
    price: PerLane,
    order: PerLane,
}

impl SeedLanes {
    const ROUNDS: usize = 256;

    /// Takes at most [`LANES`] seeds.
    pub fn new(config: &MarketConfig, seeds: &[u64]) -> Self {
        assert!(seeds.len() <= LANES, "more seeds than lanes");
        let before_start = LaneRound { step: [-1.0; LANES], price: [config.initial_price; LANES], order: [0.0; LANES] };
        let tapes = seeds.iter().map(|&seed| Tape::new(config, seed)).collect();
        Self { tapes, rounds: vec![before_start; Self::ROUNDS], filled: 0 }
    }
}

impl Feed for SeedLanes {
    const UNIFORM: bool = false;

    fn advance(&mut self) -> bool {
        self.filled = 0;
        for (lane, tape) in self.tapes.iter_mut().enumerate().take(LANES) {
            let put = |(target, round): (&mut LaneRound, &Round)| {
                (target.step[lane], target.price[lane], target.order[lane]) = (round.step, round.price, round.order);
            };
            let mut taken = 0;
            tape.take(Self::ROUNDS, |rounds| {
                taken = rounds.len();
                self.rounds.iter_mut().zip(rounds).for_each(put);
            });
            self.rounds[taken..].iter_mut().zip(std::iter::repeat(&tape.idle_round())).for_each(put);
            self.filled = self.filled.max(taken);
        }
        self.filled > 0
    }

    fn tape(&self, lane: usize) -> &Tape {
        &self.tapes[lane]
    }

    fn rounds(&self) -> usize {
        self.filled
    }

    #[inline(always)]
    fn load<S: Simd, V: SimdFloat<S, Element = f64>>(&self, simd: S, round: usize, first: usize) -> [V; 3] {
        let LaneRound { step, price, order } = &self.rounds[round];
        let lanes = first..first + V::LEN;
        [
            V::from_slice(simd, &step[lanes.clone()]),
            V::from_slice(simd, &price[lanes.clone()]),
            V::from_slice(simd, &order[lanes]),
        ]
    }
}

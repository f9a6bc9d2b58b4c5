//! The two ways to lay tapes across lanes: one seed for all of them, or a seed each.

use fearless_simd::{Level, Simd, SimdBase};

use crate::tape::{ROUNDS, Stretch, Tape};
use crate::{LANES, MarketConfig};

/// A stretch of tape for every lane. Any number of [`Markets`](crate::Markets) can play it while it is in cache.
pub struct Feed {
    pub(crate) level: Level,
    pub(crate) layout: Layout,
}

pub(crate) enum Layout {
    Shared(Box<SharedSeed>),
    PerLane(SeedLanes),
}

impl Feed {
    /// One seed in every lane, for lanes that are candidates.
    pub fn shared(level: Level, config: &MarketConfig, seed: u64) -> Self {
        let shared = SharedSeed { tape: Tape::new(level, config, seed), stretch: Stretch::EMPTY, filled: 0 };
        Self { level, layout: Layout::Shared(shared.into()) }
    }

    /// A seed in each lane, for lanes that share a strategy. There are at most [`LANES`].
    pub fn per_lane(level: Level, config: &MarketConfig, seeds: &[u64]) -> Self {
        assert!(seeds.len() <= LANES, "more seeds than lanes");
        let lanes = SeedLanes {
            tapes: seeds.iter().map(|&seed| Tape::new(level, config, seed)).collect(),
            stretches: Box::new([Stretch::EMPTY; LINE]),
            rounds: Box::new([LaneRound([[0.0; LANES]; 3]); ROUNDS]),
            filled: 0,
        };
        Self { level, layout: Layout::PerLane(lanes) }
    }

    /// Moves to the next stretch. False at the end of the tapes.
    pub fn advance(&mut self) -> bool {
        match &mut self.layout {
            Layout::Shared(shared) => shared.advance(),
            Layout::PerLane(lanes) => lanes.advance(),
        }
    }

    /// The number of rounds in this stretch.
    #[inline]
    pub fn rounds(&self) -> usize {
        match &self.layout {
            Layout::Shared(shared) => shared.rounds(),
            Layout::PerLane(lanes) => lanes.rounds(),
        }
    }

    /// A round's step, price and order in one lane.
    #[inline]
    pub(crate) fn round_of(&self, round: usize, lane: usize) -> [f64; 3] {
        let round = round % ROUNDS;
        match &self.layout {
            Layout::Shared(shared) => {
                [shared.stretch.step[round], shared.stretch.price[round], shared.stretch.order[round]]
            }
            Layout::PerLane(lanes) => lanes.rounds[round].0.each_ref().map(|field| field[lane % LANES]),
        }
    }

    /// A lane's fair price at the end of this stretch.
    pub fn price(&self, lane: usize) -> f64 {
        match &self.layout {
            Layout::Shared(shared) => shared.tape.price(),
            Layout::PerLane(lanes) => lanes.tapes[lane].price(),
        }
    }
}

/// How the market reads a stretch.
pub(crate) trait Rounds {
    /// Whether all lanes see the same round, so that the market may branch on it.
    const UNIFORM: bool;
    /// Whether some lanes sit the round out with a trade that has yet to be answered.
    const STAGGERED: bool = false;

    /// The number of rounds in this stretch.
    fn rounds(&self) -> usize;

    /// A round's step, price and order for the lanes from `first` on.
    fn load<S: Simd>(&self, simd: S, round: usize, first: usize) -> [S::f64s; 3];
}

pub(crate) struct SharedSeed {
    tape: Tape,
    stretch: Stretch,
    filled: usize,
}

impl SharedSeed {
    fn advance(&mut self) -> bool {
        self.filled = self.tape.advance(&mut self.stretch);
        self.filled > 0
    }
}

impl Rounds for SharedSeed {
    const UNIFORM: bool = true;

    #[inline]
    fn rounds(&self) -> usize {
        self.filled
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, round: usize, _: usize) -> [S::f64s; 3] {
        let (Stretch { step, price, order }, round) = (&self.stretch, round % ROUNDS);
        [S::f64s::splat(simd, step[round]), S::f64s::splat(simd, price[round]), S::f64s::splat(simd, order[round])]
    }
}

pub(crate) struct SeedLanes {
    tapes: Vec<Tape>,
    /// Stretches on their way into `rounds`, which takes a cache line of lanes at a time.
    stretches: Box<[Stretch; LINE]>,
    rounds: Box<[LaneRound; ROUNDS]>,
    filled: usize,
}

const LINE: usize = 8;

/// The step, the price and the order of each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct LaneRound(pub [[f64; LANES]; 3]);

impl LaneRound {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f64s; 3] {
        let Self([step, price, order]) = self;
        let first = first % LANES / S::f64s::LEN * S::f64s::LEN;
        [
            S::f64s::from_slice(simd, &step[first..first + S::f64s::LEN]),
            S::f64s::from_slice(simd, &price[first..first + S::f64s::LEN]),
            S::f64s::from_slice(simd, &order[first..first + S::f64s::LEN]),
        ]
    }
}

/// One round in which each lane is at a place of its own on its tape.
impl Rounds for LaneRound {
    const UNIFORM: bool = false;
    const STAGGERED: bool = true;

    fn rounds(&self) -> usize {
        1
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, _: usize, first: usize) -> [S::f64s; 3] {
        self.load(simd, first)
    }
}

impl SeedLanes {
    fn advance(&mut self) -> bool {
        self.filled = 0;
        for (first, tapes) in (0..LANES).step_by(LINE).zip(self.tapes.chunks_mut(LINE)) {
            for (tape, stretch) in tapes.iter_mut().zip(&mut *self.stretches) {
                self.filled = self.filled.max(tape.advance(stretch));
            }
            for (round, LaneRound([step, price, order])) in self.rounds.iter_mut().enumerate() {
                for (lane, stretch) in (first..first + LINE).zip(&*self.stretches) {
                    (step[lane], price[lane], order[lane]) =
                        (stretch.step[round], stretch.price[round], stretch.order[round]);
                }
            }
        }
        self.filled > 0
    }
}

impl Rounds for SeedLanes {
    const UNIFORM: bool = false;

    #[inline]
    fn rounds(&self) -> usize {
        self.filled
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, round: usize, first: usize) -> [S::f64s; 3] {
        self.rounds[round % ROUNDS].load(simd, first)
    }
}

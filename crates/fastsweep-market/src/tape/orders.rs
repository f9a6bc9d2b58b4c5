//! The draws of a seed's retail orders.
//!
//! One random stream gives each step's count and then each order's normal and side, so where a draw starts depends
//! on all before it. Drawn plainly, that is a mispredicted branch in most steps. Here the count that each word of the
//! stream would start is worked out first, in vectors, and the walk along the stream then needs no branches.

use std::hint::{cold_path, select_unpredictable};

use fearless_simd::{Level, dispatch};
use rand::distributions::Distribution;
use rand::{Rng, RngCore, SeedableRng};
use rand_distr::{Poisson, StandardNormal};
use rand_pcg::Pcg64;

use super::ROUNDS;

/// Words drawn ahead at a time.
const BLOCK: usize = 512;
/// A count is tabulated if it takes at most this many words.
const LOOKAHEAD: usize = 5;
/// The last words have no count yet.
const UNCOUNTED: usize = LOOKAHEAD - 1;
/// From this rate on, the sampler no longer multiplies uniform draws until they fall to `exp(-rate)`.
const HIGH_RATE: f64 = 12.0;

/// The draws for one stretch.
pub(super) struct Arrivals {
    /// How many rounds come before the end of the tape.
    pub rounds: usize,
    /// In this round and those before it in the stretch.
    pub steps_opened: [u8; ROUNDS],
    /// 1 buys X, -1 sells X, and 0 is no order.
    pub side: [i8; ROUNDS],
    pub normal: [f64; ROUNDS],
}

pub(super) struct Orders {
    level: Level,
    rng: Pcg64,
    poisson: Poisson<f64>,
    /// What the product of uniform draws must fall to. Below zero, nothing is tabulated.
    threshold: f64,
    /// The stream from `at` on is yet to be used.
    words: Vec<u64>,
    /// For each word but the last few, the count that starts there, or [`LOOKAHEAD`] if that is unknown.
    counts: Vec<u8>,
    at: usize,
    /// The current step's orders that have no round yet.
    waiting: usize,
}

/// Words that were drawn ahead, for the library's samplers to read.
struct Reader<'a> {
    words: &'a [u64],
    at: usize,
}

impl RngCore for Reader<'_> {
    /// Past the end it gives noise, and the caller draws again with more words.
    #[inline(always)]
    fn next_u64(&mut self) -> u64 {
        let word = self.words.get(self.at).copied();
        self.at += 1;
        word.unwrap_or_else(|| noise(self.at))
    }

    fn next_u32(&mut self) -> u32 {
        self.next_u64() as u32
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        bytes.fill_with(|| self.next_u64() as u8);
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), rand::Error> {
        self.fill_bytes(bytes);
        Ok(())
    }
}

#[cold]
fn noise(position: usize) -> u64 {
    Pcg64::seed_from_u64(position as u64).next_u64()
}

impl Orders {
    pub fn new(level: Level, seed: u64, rate: f64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        Self {
            level,
            words: (0..UNCOUNTED).map(|_| rng.next_u64()).collect(),
            rng,
            poisson: Poisson::new(rate).expect("the rate is positive"),
            threshold: if rate < HIGH_RATE { libm::exp(-rate) } else { -1.0 },
            counts: Vec::new(),
            at: 0,
            waiting: 0,
        }
    }

    /// The next [`ROUNDS`] rounds, which open at most `steps_left` steps.
    pub fn draw(&mut self, steps_left: usize) -> Arrivals {
        let mut arrivals = Arrivals { rounds: 0, steps_opened: [0; ROUNDS], side: [0; ROUNDS], normal: [0.0; ROUNDS] };
        let mut opened = 0;
        while !self.walk(&mut arrivals, &mut opened, steps_left) {
            self.draw_ahead();
        }
        arrivals.steps_opened[arrivals.rounds..].fill(opened as u8);
        arrivals
    }

    /// Adds rounds to `arrivals`. Returns false if it stopped for lack of words.
    #[inline(never)]
    fn walk(&mut self, arrivals: &mut Arrivals, opened: &mut usize, steps_left: usize) -> bool {
        let (words, counts) = (&self.words[..], &self.counts[..]);
        let (mut round, mut at, mut waiting, mut steps) = (arrivals.rounds, self.at, self.waiting, *opened);
        let is_done = loop {
            let opens = waiting == 0;
            if round >= ROUNDS || steps + usize::from(opens) > steps_left {
                break true;
            }
            let Some(&tabulated) = counts.get(at) else { break false };
            let tabulated = usize::from(tabulated);
            let mut count = select_unpredictable(opens, tabulated, waiting);
            let mut start = select_unpredictable(opens, at + 1 + tabulated, at);
            if tabulated == LOOKAHEAD {
                cold_path();
                if opens {
                    (count, start) = self.sample_count(at);
                }
            }
            // A round without an order draws one all the same, and leaves its words in the stream.
            let mut reader = Reader { words, at: start };
            let normal = StandardNormal.sample(&mut reader);
            let Some(&side) = words.get(reader.at) else { break false };
            let has_order = count > 0;
            at = select_unpredictable(has_order, reader.at + 1, start);
            (waiting, steps) = (count - usize::from(has_order), steps + usize::from(opens));

            // The uniform draw is below one half just when its word's top bit is clear.
            arrivals.side[round] = ((side as i64 >> 63) as i8 | 1) * i8::from(has_order);
            (arrivals.normal[round], arrivals.steps_opened[round]) = (normal, steps as u8);
            round += 1;
        };
        (arrivals.rounds, self.at, self.waiting, *opened) = (round, at, waiting, steps);
        is_done
    }

    /// The count that starts at a word, and where it ends.
    #[inline(never)]
    fn sample_count(&self, at: usize) -> (usize, usize) {
        let mut reader = Reader { words: &self.words, at };
        (reader.sample(self.poisson) as usize, reader.at)
    }

    fn draw_ahead(&mut self) {
        let used = self.at.min(self.counts.len());
        self.at -= used;
        self.words.drain(..used);
        self.counts.drain(..used);
        // Each word waits for the one before, so the two halves of the block are drawn side by side.
        let (mut near, mut far) = (self.rng.clone(), self.rng.clone());
        far.advance(BLOCK as u128 / 2);
        let kept = self.words.len();
        self.words.resize(kept + BLOCK, 0);
        let (first_half, second_half) = self.words[kept..].split_at_mut(BLOCK / 2);
        for (early, late) in first_half.iter_mut().zip(second_half) {
            *early = near.next_u64();
            *late = far.next_u64();
        }
        self.rng = far;
        let new_words = self.words.last_chunk().expect("a block has just been drawn");
        dispatch!(self.level, _ => tabulate_counts(new_words, self.threshold, &mut self.counts));
    }
}

/// Appends the counts that start at each of a block's words.
#[inline(always)]
fn tabulate_counts(words: &[u64; BLOCK + UNCOUNTED], threshold: f64, counts: &mut Vec<u8>) {
    // In pieces, which stay in the cache and need not be cleared each time.
    const PIECE: usize = 64;
    let (mut uniforms, mut table) = ([0.0; PIECE + UNCOUNTED], [0; PIECE]);
    for first in (0..BLOCK).step_by(PIECE) {
        for (uniform, &word) in uniforms.iter_mut().zip(&words[first..first + PIECE + UNCOUNTED]) {
            *uniform = as_uniform(word);
        }
        for (start, count) in table.iter_mut().enumerate() {
            let mut product = 1.0;
            *count = 0;
            for uniform in &uniforms[start..start + LOOKAHEAD] {
                product *= uniform;
                *count += u64::from(product > threshold);
            }
        }
        counts.extend(table.iter().map(|&count| count as u8));
    }
}

/// A word's top 53 bits as a fraction. Most processors cannot convert 64-bit integers in vectors.
#[inline(always)]
fn as_uniform(word: u64) -> f64 {
    let first_52_bits = f64::from_bits(1.0_f64.to_bits() | word >> 12) - 1.0;
    first_52_bits + if word & 1 << 11 == 0 { 0.0 } else { f64::EPSILON / 2.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_draws_are_those_of_the_plain_samplers() {
        for (seed, rate) in (0..).zip([0.01, 0.6, 0.8, 1.0, 3.0, 11.99, 12.0, 40.0, 700.0]) {
            let steps = (200_000.0 / f64::max(rate, 1.0)) as usize;
            let (mut rng, poisson, mut plain) = (Pcg64::seed_from_u64(seed), Poisson::new(rate).unwrap(), Vec::new());
            for step in 1..=steps {
                for _ in 0..rng.sample(poisson) as usize {
                    let normal: f64 = rng.sample(StandardNormal);
                    plain.push((step, normal, if rng.r#gen::<f64>() < 0.5 { 1 } else { -1 }));
                }
            }

            let (mut orders, mut begun, mut drawn) = (Orders::new(Level::new(), seed, rate), 0, Vec::new());
            while let Arrivals { rounds: 1.., steps_opened, side, normal } = orders.draw(steps - begun) {
                let with_orders = (0..ROUNDS).filter(|&round| side[round] != 0);
                drawn.extend(
                    with_orders.map(|round| (begun + usize::from(steps_opened[round]), normal[round], side[round])),
                );
                begun += usize::from(steps_opened[ROUNDS - 1]);
            }
            assert!(begun == steps && drawn == plain, "at rate {rate}");
        }
    }
}

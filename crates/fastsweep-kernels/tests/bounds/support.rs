//! Runs one kernel on cases, and makes numbers in the forms that kernels take.
#![allow(unsafe_code)]

use std::cell::RefCell;

use alloy_primitives::I256;
use fastsweep_kernels::{Amounts, Frame, Index, Kernel, LANES, Mask, Step};
use fastsweep_market::simd_levels;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn config() -> ProptestConfig {
    ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

/// A column's worth of cases, which need not fill its last group.
pub fn lanes<T: std::fmt::Debug>(case: impl Strategy<Value = T>) -> impl Strategy<Value = Vec<T>> {
    prop::collection::vec(case, 1..=LANES)
}

/// Of either sign and up to 2^bits: random bits, powers of two and their neighbours, round decimals and the largest.
pub fn integer(bits: u32) -> impl Strategy<Value = i128> {
    (any::<u128>(), 0..=bits, 0..7_u8, any::<bool>()).prop_map(move |(random, length, kind, is_negative)| {
        let magnitude = match kind {
            0 => (1 << length) - 1,
            1 => 1 << length,
            2 => (1 << bits) - random % 3,
            3 => 10_u128.pow(length * 3 / 10) * (random % 9 + 1) % (1 << bits),
            _ => random % (1 << length),
        };
        if is_negative { -(magnitude as i128) } else { magnitude as i128 }
    })
}

pub fn wide(number: i128) -> I256 {
    I256::try_from(number).unwrap()
}

/// The sum of some whole doubles.
pub fn sum(doubles: &[f64]) -> I256 {
    assert!(doubles.iter().all(|double| double.fract() == 0.0 && double.abs() < 2e38), "{doubles:?}");
    doubles.iter().map(|&double| wide(double as i128)).sum()
}

/// A number of up to 2^82 as its two limbs, with so many of the high one's units moved to the low one.
pub fn pair(number: i128, moved: i128) -> [f64; 2] {
    let high = ((number >> 32) - moved) << 32;
    [(number - high) as f64, high as f64]
}

/// What a kernel gave in one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    pub outputs: [f64; 3],
    /// Whether the lane is in the mask that a test or a guard gives.
    pub holds: bool,
}

/// Runs a kernel with a case in each lane, and checks that all levels agree. The other lanes hold NaN.
pub fn run<const INPUTS: usize>(kernel: Kernel, constants: [f64; 4], cases: &[[f64; INPUTS]]) -> Vec<Lane> {
    const OUTPUTS: [Index; 3] = [6, 7, 8];
    thread_local! { static FRAME: RefCell<Frame> = RefCell::default(); }
    let step =
        Step { inputs: [0, 1, 2, 3, 4, 5], outputs: OUTPUTS, lanes: 0, mask: 1, result: 2, constants, extra: None };
    let at_level = |level| {
        FRAME.with_borrow_mut(|frame| {
            frame.set_mask(step.lanes, cases.len() as Mask);
            frame.set_mask(step.mask, Mask::MAX >> (LANES - cases.len()));
            frame.set_mask(step.result, 0);
            let (columns, masks) = frame.parts();
            columns[..INPUTS].as_flattened_mut().fill(f64::NAN);
            columns[INPUTS..9].as_flattened_mut().fill(0.0);
            for (lane, case) in cases.iter().enumerate() {
                case.iter().enumerate().for_each(|(input, &value)| columns[input][lane] = value);
            }
            // SAFETY: this processor has the level.
            unsafe { kernel.function(level)(columns, &Amounts(&[]), masks, &step) };
            let result = frame.mask(step.result);
            let columns = frame.columns();
            let read = |lane| Lane {
                outputs: OUTPUTS.map(|column| columns[usize::from(column)][lane]),
                holds: result >> lane & 1 == 1,
            };
            (0..cases.len()).map(read).collect::<Vec<_>>()
        })
    };
    let mut levels = simd_levels().into_iter().map(at_level);
    let best = levels.next().unwrap();
    levels.for_each(|other| assert_eq!(other, best, "{kernel:?}"));
    best
}

/// For each case, the first output as an integer.
pub fn integers<const INPUTS: usize>(kernel: Kernel, constants: [f64; 4], cases: &[[f64; INPUTS]]) -> Vec<I256> {
    run(kernel, constants, cases).iter().map(|lane| sum(&lane.outputs[..1])).collect()
}

//! Products, cuts, roots, comparisons and operations on bits, with limbs at their full capacity.

use alloy_primitives::{I256, U256};
use fastsweep_kernels::Kernel;
use proptest::prelude::*;

use crate::support::{config, integer, integers, lanes, pair, run, sum, wide};

const LIMB_CAPACITY: u32 = 51;
const UNIT: f64 = (1_u64 << 32) as f64;

/// Two pairs that are equal, neighbours or anything, with low limbs of up to 50 bits.
fn compared_pairs() -> impl Strategy<Value = [(i128, [f64; 2]); 2]> {
    ([integer(82), integer(82)], -2..=2_i128, [integer(17), integer(17)]).prop_map(|([a, b], offset, moved)| {
        let b = if offset == 2 { b } else { a + offset };
        [(a, pair(a, moved[0])), (b, pair(b, moved[1]))]
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_product_is_cut_without_loss(cases in lanes([integer(LIMB_CAPACITY), integer(LIMB_CAPACITY)])) {
        let inputs: Vec<_> = cases.iter().map(|&[a, b]| [a as f64, b as f64, 0.0, 0.0]).collect();
        for (lane, [a, b]) in run(Kernel::SplitProduct, [UNIT, 0.0, 0.0, 0.0], &inputs).iter().zip(cases) {
            prop_assert_eq!(sum(&lane.outputs[..2]), wide(a) * wide(b));
            prop_assert!(lane.outputs[1] % UNIT == 0.0 && lane.outputs[0].abs() <= UNIT + 2_f64.powi(49));
        }
    }

    #[test]
    fn cuts_and_shifts_round_down(bit in 0..52_usize, cases in lanes(integer(52))) {
        let power = (1_u64 << bit) as f64;
        let inputs: Vec<_> = cases.iter().map(|&number| [number as f64, 0.0]).collect();
        let parts = run(Kernel::Split, [power, 0.0, 0.0, 0.0], &inputs);
        let inputs: Vec<_> = cases.iter().map(|&number| [number as f64, 1.0 / power]).collect();
        let shifted = integers(Kernel::FloorMul, [0.0; 4], &inputs);
        for ((number, parts), shifted) in cases.into_iter().map(wide).zip(parts).zip(shifted) {
            prop_assert_eq!(shifted, number.asr(bit));
            prop_assert_eq!([sum(&parts.outputs[1..2]), sum(&parts.outputs[..2])], [shifted << bit, number]);
        }
    }

    #[test]
    fn a_funnel_takes_a_limb_from_two(amount in 1..32_usize, cases in lanes(integer(64))) {
        let numbers: Vec<_> = cases.iter().map(|&number| number & i128::from(u64::MAX)).collect();
        let inputs: Vec<_> = numbers.iter().map(|&number| pair(number, 0)).collect();
        let limbs: Vec<_> = numbers.iter().map(|&number| (wide(number) >> amount) & wide(u32::MAX.into())).collect();
        prop_assert_eq!(integers(Kernel::Funnel, [1.0, 0.5_f64.powi(amount as i32), 0.0, 0.0], &inputs), limbs);
    }

    #[test]
    fn roots_round_down_next_to_squares(cases in lanes((integer(LIMB_CAPACITY), -1..=1_i128))) {
        let near_square = |&(number, offset): &(i128, i128)| (number.abs().isqrt().pow(2) + offset).max(0);
        let squares: Vec<_> = cases.iter().map(near_square).collect();
        let inputs: Vec<_> = squares.iter().map(|&square| [square as f64]).collect();
        let roots: Vec<_> = squares.iter().map(|&square| I256::from_raw(U256::from(square).root(2))).collect();
        prop_assert_eq!(integers(Kernel::FloorRoot, [0.0; 4], &inputs), roots);
    }

    #[test]
    fn bits_are_those_of_the_twos_complement(cases in lanes([integer(LIMB_CAPACITY - 1), integer(LIMB_CAPACITY - 1)])) {
        let each = |of: fn(I256, I256) -> I256| cases.iter().map(|&[a, b]| of(wide(a), wide(b))).collect::<Vec<_>>();
        let high_limbs: Vec<_> = cases.iter().map(|case| case.map(|number| number as f64 * UNIT)).collect();
        let at_unit = [UNIT, 0.0, 0.0, 0.0];
        prop_assert_eq!(integers(Kernel::And, at_unit, &high_limbs), each(|a, b| (a & b) << 32_usize));
        prop_assert_eq!(integers(Kernel::Or, at_unit, &high_limbs), each(|a, b| (a | b) << 32_usize));
        prop_assert_eq!(integers(Kernel::Xor, at_unit, &high_limbs), each(|a, b| (a ^ b) << 32_usize));

        let magnitudes: Vec<_> = cases.iter().map(|case| [case[0].abs() as f64]).collect();
        prop_assert_eq!(integers(Kernel::BitLength, [0.0; 4], &magnitudes), each(|a, _| wide(a.unsigned_abs().bit_len() as i128)));
        prop_assert_eq!(integers(Kernel::CountOnes, [0.0; 4], &magnitudes), each(|a, _| wide(a.unsigned_abs().count_ones() as i128)));
    }

    #[test]
    fn pairs_compare_by_their_sums(cases in lanes(compared_pairs())) {
        let inputs: Vec<_> = cases.iter().map(|[(_, a), (_, b)]| [a[0], a[1], b[0], b[1]]).collect();
        let less = run(Kernel::LessPairs, [0.0; 4], &inputs);
        let equal = run(Kernel::EqualPairs, [0.0; 4], &inputs);
        for (([(a, _), (b, _)], less), equal) in cases.iter().zip(less).zip(equal) {
            prop_assert_eq!((less.holds, equal.holds), (wide(*a) < wide(*b), wide(*a) == wide(*b)));
        }
    }

    #[test]
    fn a_guard_keeps_the_ends_of_its_range(ends in [integer(82), integer(82)], cases in lanes((0..2_usize, -2..=2_i128, integer(17)))) {
        let [least, most] = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        let numbers: Vec<_> = cases.iter().map(|&(end, offset, _)| ends[end] + offset).collect();
        let inputs: Vec<_> = numbers.iter().zip(&cases).map(|(&number, case)| pair(number, case.2)).collect();
        let ([least_low, least_high], [most_low, most_high]) = (pair(least, 0), pair(most, 0));
        for (lane, number) in run(Kernel::PairWithin, [least_low, least_high, most_low, most_high], &inputs).iter().zip(numbers) {
            prop_assert_eq!(lane.holds, (least..=most).contains(&number));
        }
    }
}

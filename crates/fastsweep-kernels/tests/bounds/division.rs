//! Quotients that are exact, and their neighbours.

use alloy_primitives::I256;
use fastsweep_kernels::{Divisor, Kernel, MOST_DENOMINATOR, MOST_QUOTIENT, MOST_SCALED_LIMB, MulDiv};
use proptest::prelude::*;

use crate::support::{config, integer, integers, lanes, pair, run, sum, wide};

const PAIR_BITS: u32 = 82;

/// The multiple of `divisor` that is next to `number` towards zero, plus an offset, if that stays within 2^bits.
fn near_multiple(number: i128, divisor: i128, offset: i128, bits: u32) -> i128 {
    Some(number / divisor * divisor + offset).filter(|near| near.abs() <= 1 << bits).unwrap_or(number)
}

/// A factor whose product with `other` leaves a remainder of one or minus one, if the two have no common divisor.
fn nearly_dividing(other: i128, divisor: i128) -> Option<i128> {
    let [other, divisor] = [other, divisor].map(|number| wide(number).unsigned_abs());
    other.inv_mod(divisor).map(|inverse| inverse.to())
}

/// An operand of `MulDiv`, and the number that it then stands for.
fn operand(number: i128, is_pair: bool, moved: i128) -> ([f64; 2], I256) {
    let limbs = if is_pair { pair(number, moved) } else { [0.0, number as f64] };
    (limbs, sum(&limbs))
}

fn shapes() -> impl Strategy<Value = MulDiv> {
    let divisors = prop::sample::select(vec![Divisor::Constant, Divisor::Single, Divisor::Pair]);
    (0..=2_u8, divisors, any::<bool>()).prop_map(|(pairs, divisor, sums)| MulDiv { pairs, divisor, sums })
}

/// Any three operands, how to bring their quotient near a whole number, and how far their limbs are from canonical.
type Case = ([i128; 3], u8, i128);

fn mul_div_cases() -> impl Strategy<Value = Vec<Case>> {
    // Without exact quotients in a column, all its groups take the quick way.
    let case = |kinds| ([integer(PAIR_BITS), integer(PAIR_BITS), integer(PAIR_BITS)], 0..kinds, -8..8_i128);
    prop_oneof![lanes(case(1_u8)), lanes(case(5_u8))]
}

fn check_mul_div(shape: MulDiv, cases: &[Case]) {
    let nonzero = |divisor: i128| if divisor == 0 { 1_000_000_000_000_000_000 } else { divisor };
    let constant = nonzero(cases[0].0[2]) as f64;
    let (mut inputs, mut quotients) = (Vec::new(), Vec::new());
    for &([a, b, c], kind, moved) in cases {
        let c = match shape.divisor {
            Divisor::Constant => constant as i128,
            Divisor::Single => nonzero(c) as f64 as i128,
            Divisor::Pair => nonzero(c),
        };
        let a = match kind {
            0 => a,
            1 => nearly_dividing(b, c).unwrap_or(a),
            _ => near_multiple(a, c, i128::from(kind) - 3, PAIR_BITS),
        };
        let (a_limbs, a) = operand(a, shape.pairs > 0, moved);
        let (b_limbs, b) = operand(b, shape.pairs > 1, -moved);
        let (c_limbs, c) = operand(c, shape.divisor == Divisor::Pair, moved);
        let quotient = a * b / c;
        if shape.sums || quotient.abs() <= sum(&[MOST_QUOTIENT]) {
            inputs.push([a_limbs[0], a_limbs[1], b_limbs[0], b_limbs[1], c_limbs[0], c_limbs[1]]);
            quotients.push(quotient);
        }
    }
    if inputs.is_empty() {
        return;
    }
    let most = MOST_QUOTIENT.next_down();
    let found = run(Kernel::MulDiv(shape), [-most, most, constant, 1.0 / constant], &inputs);
    for ((lane, quotient), inputs) in found.iter().zip(quotients).zip(inputs) {
        if lane.holds || !shape.sums {
            assert_eq!(sum(&lane.outputs[..2]), quotient, "{shape:?} of {inputs:?}");
            assert!(lane.outputs[0].abs() <= 2_f64.powi(34) && lane.outputs[1] % 2_f64.powi(32) == 0.0);
        } else {
            assert!(quotient.abs() >= sum(&[most]), "{shape:?} drops {inputs:?}");
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn mul_div_rounds_towards_zero(shape in shapes(), cases in mul_div_cases()) {
        check_mul_div(shape, &cases);
    }

    /// Each case has a column to itself, so that no other sends it the longer way.
    #[test]
    fn mul_div_is_right_wherever_it_takes_the_quick_way(shape in shapes(), cases in mul_div_cases()) {
        cases.chunks(1).for_each(|case| check_mul_div(shape, case));
    }

    #[test]
    fn scale_rounds_towards_zero(
        fraction in [integer(MOST_DENOMINATOR.log2() as u32), integer(MOST_DENOMINATOR.log2() as u32)],
        signed in any::<bool>(),
        cases in lanes((integer(PAIR_BITS), -1..=1_i128, integer(17))),
    ) {
        let [numerator, denominator] = fraction.map(|part| part.abs().max(1));
        let most = ((MOST_QUOTIENT as i128 * denominator / numerator).min(1 << PAIR_BITS) - denominator).max(0);
        let most_moved = ((MOST_SCALED_LIMB as i128 / numerator) >> 32) - 1;
        let numbers = cases.iter().map(|&(number, offset, _)| near_multiple(number.clamp(-most, most), denominator, offset, PAIR_BITS));
        let numbers: Vec<_> = numbers.map(|number| if signed { number } else { number.abs() }).collect();
        let inputs: Vec<_> = numbers.iter().zip(&cases).map(|(&number, case)| pair(number, case.2.clamp(-most_moved, most_moved))).collect();
        let found = run(Kernel::Scale { signed }, [numerator as f64, denominator as f64, 1.0 / denominator as f64, 0.0], &inputs);
        for (lane, number) in found.iter().zip(numbers) {
            prop_assert_eq!(sum(&lane.outputs[..2]), wide(number) * wide(numerator) / wide(denominator), "of {}", number);
        }
    }

    #[test]
    fn short_divisions_round_towards_zero(divisor in integer(51), cases in lanes((integer(52), -1..=1_i128))) {
        let divisor = if divisor == 0 { 3 } else { divisor };
        let constants = [divisor as f64, 1.0 / divisor as f64, 0.0, 0.0];
        for (kernel, most) in [(Kernel::Divide, (1 << 52) - 1), (Kernel::DivideByConstant, 1 << 50)] {
            let near = |&(number, offset): &(i128, i128)| near_multiple(number.clamp(-most, most), divisor, offset, 52).clamp(-most, most);
            let dividends: Vec<_> = cases.iter().map(near).collect();
            let inputs: Vec<_> = dividends.iter().map(|&dividend| [dividend as f64, divisor as f64]).collect();
            let quotients: Vec<_> = dividends.iter().map(|&dividend| wide(dividend) / wide(divisor)).collect();
            prop_assert_eq!(integers(kernel, constants, &inputs), quotients, "{:?}", kernel);
        }
    }

    /// A digit of long division is within a half of the quotient, and `Overshoot` then rounds it towards zero.
    #[test]
    fn the_last_digit_is_corrected(cases in lanes((integer(44), integer(40), -1..=1_i128))) {
        let division = |&(dividend, divisor, offset): &(i128, i128, i128)| {
            let divisor = if divisor == 0 { 7 } else { divisor };
            [near_multiple(dividend, divisor, offset, 44), divisor]
        };
        let divisions: Vec<_> = cases.iter().map(division).collect();
        let inputs: Vec<_> = divisions.iter().map(|division| division.map(|number| number as f64)).collect();
        let digits = run(Kernel::RoundedQuotient, [1.0, 0.0, 0.0, 0.0], &inputs);
        let with_rests: Vec<_> = inputs.iter().zip(&digits).map(|(&[a, b], digit)| [a - digit.outputs[0] * b, a, b]).collect();
        let overshoots = integers(Kernel::Overshoot, [0.0; 4], &with_rests);
        for (([dividend, divisor], digit), overshoot) in divisions.into_iter().zip(digits).zip(overshoots) {
            prop_assert_eq!(sum(&digit.outputs[..1]) - overshoot, wide(dividend) / wide(divisor));
        }
    }
}

//! Picks the cheapest way to divide that the operands' bounds allow.

use fastsweep_kernels::{Divisor, Kernel, MOST_DENOMINATOR, MOST_QUOTIENT, MOST_SCALED_LIMB, MulDiv};
use num_bigint::BigInt;

use super::Lowering;
use super::numbers::{Limbs, Number, limb_count};
use super::plan::{Plan, Run};
use super::terms::{Bounds, Term, power_of_two};
use crate::ssa::{Definition, Range, Width};

/// The bits of a quotient that one round of long division finds.
const DIGIT_BITS: u32 = 44;
/// The low limb of a quotient from a fused kernel is below this many bits.
const LOW_LIMB_BITS: i32 = 34;

/// `factors[0] * factors[1] / divisor`
struct Division {
    factors: [Number; 2],
    divisor: Number,
    /// Of the product, the divisor and the quotient, whatever a guard may ask.
    ranges: [Range; 3],
}

impl Lowering<'_> {
    pub(super) fn divide(&mut self, definition: &Definition) -> Number {
        let (&divisor, factors) = definition.args.split_last().expect("a division has operands");
        let product = factors.iter().fold(Range::exactly(1), |product, &factor| product.mul(self.ssa.range(factor)));
        let natural = product.div(self.ssa.range(divisor));
        let quotient = if definition.is_guarded { natural } else { definition.range.clone() };
        let second = factors.get(1).map_or_else(|| Number::constant(&1.into()), |&factor| self.number(factor));
        let division = Division {
            factors: [self.number(factors[0]), second],
            divisor: self.number(divisor),
            ranges: [product, self.ssa.range(divisor).clone(), quotient],
        };

        let range = &definition.range;
        let plain = self.plan.divide_short(&division).or_else(|| self.plan.scale(&division));
        let quotient = match plain {
            Some(quotient) => quotient,
            None => match self.divide_fused(&division, definition) {
                Some(quotient) => return quotient,
                None => self.divide_long(&division, definition),
            },
        };
        if definition.is_guarded {
            let approximation = self.plan.approximate_number(&quotient);
            self.guard_roughly(approximation, &self.range_to_guard(definition));
        }
        self.plan.restrict(&quotient, range)
    }

    /// `None` if an operand or the quotient is longer than a pair.
    fn divide_fused(&mut self, division: &Division, definition: &Definition) -> Option<Number> {
        let range = &definition.range;
        let operand = |number: &Number| match number.single().filter(|whole| whole.bounds.magnitude() <= MOST_QUOTIENT)
        {
            Some(whole) => Some((false, [Term::ZERO, whole])),
            None => (number.limbs.len() == 2).then(|| (true, [number.limb(0), number.limb(1)])),
        };
        let mut factors = [operand(&division.factors[0])?, operand(&division.factors[1])?];
        let (is_pair, divisor) = operand(&division.divisor).filter(|_| limb_count(range) <= 2)?;
        factors.sort_by_key(|&(is_pair, _)| !is_pair);
        let constant = divisor[1].known().filter(|_| !is_pair);
        let shape = MulDiv {
            pairs: factors.iter().map(|&(is_pair, _)| u8::from(is_pair)).sum(),
            divisor: if is_pair { Divisor::Pair } else { constant.map_or(Divisor::Single, |_| Divisor::Constant) },
            sums: definition.is_guarded || limb_count(range) == 1,
        };

        let inputs = [factors[0].1, factors[1].1, divisor].map(|limbs| self.plan.registers_of(limbs));
        let [least, most] = Bounds::well_inside(&self.range_to_guard(definition));
        let constant = constant.unwrap_or(1.0);
        let draft =
            self.plan.draft(Kernel::MulDiv(shape), inputs.as_flattened(), &[least, most, constant, 1.0 / constant]);
        let outputs = self.plan.compute(
            Run { mask: Some(self.active), ..draft },
            2 + usize::from(shape.sums),
            definition.is_guarded,
        );
        if definition.is_guarded {
            self.active = outputs[3];
        }
        Some(match limb_count(range) {
            1 => Number::of_limbs([Term::new(outputs[2], Bounds::around(range))]),
            _ => self.plan.settle(pair_of_quotient([outputs[0], outputs[1]], LOW_LIMB_BITS), range),
        })
    }

    /// Long division. Each round takes a digit from the rough quotient of what is left, and subtracts its product.
    ///
    /// That quotient is within 2^-46 of the true one, so a digit leaves less than 0.8 of its unit.
    fn divide_long(&mut self, division: &Division, definition: &Definition) -> Number {
        let Division { factors, divisor, ranges: [product_range, divisor_range, _] } = division;
        let mut limbs = Limbs::from_slice(&[Term::ZERO]);
        self.plan.add_product(&mut limbs, &factors[0], &factors[1], limb_count(product_range));
        let mut rest = self.plan.settle(limbs, product_range);
        let [rough_dividend, rough_divisor] = [&rest, divisor].map(|number| self.plan.approximate_number(number));

        let mut bits = definition.range.width().bits + 1;
        if definition.is_guarded {
            let anything = Bounds::new(f64::MIN, f64::MAX, 0);
            let rough_quotient = self.plan.term(Kernel::Quotient, [rough_dividend, rough_divisor], &[], anything);
            self.guard_roughly(rough_quotient, &Width { bits, signed: true }.range());
        }
        let plan = &mut self.plan;
        let negated = plan.combine(&Number::constant(&0.into()), divisor, true);
        let negated = Number::of_limbs(negated);
        let mut quotient = Limbs::from_slice(&[Term::ZERO]);
        loop {
            let unit = bits.saturating_sub(DIGIT_BITS);
            let most = power_of_two(bits as i32 + 1);
            let rough_rest = plan.approximate_number(&rest);
            let bounds = Bounds::new(-most, most, unit as i32);
            let digit =
                plan.term(Kernel::RoundedQuotient, [rough_rest, rough_divisor], &[power_of_two(unit as i32)], bounds);
            plan.place_by_unit(&mut quotient, digit, limb_count(&definition.range));

            let most_rest: BigInt = divisor_range.magnitude().hi << unit;
            let rest_range = Range::new(-&most_rest, most_rest);
            let digit = Number { limbs: Limbs::new(), whole: Some(digit) };
            let count = rest.limbs.len();
            plan.add_product(&mut rest.limbs, &digit, &negated, count);
            rest = plan.settle(rest.limbs, &rest_range);
            bits = unit;
            if bits == 0 {
                break;
            }
        }
        let rough_rest = plan.approximate_number(&rest);
        let overshoot =
            plan.term(Kernel::Overshoot, [rough_rest, rough_dividend, rough_divisor], &[], Bounds::new(-1.0, 1.0, 0));
        quotient[0] = plan.sub(quotient[0], overshoot);
        Number::of_limbs(plan.tidy(quotient))
    }
}

/// The limbs that a kernel gives. Settling them bounds the high one.
fn pair_of_quotient([low, high]: [super::plan::Register; 2], low_bits: i32) -> Limbs {
    let low_bounds = Bounds::new(-power_of_two(low_bits), power_of_two(low_bits), 0);
    let high_bounds = Bounds::new(-2.0 * MOST_QUOTIENT, 2.0 * MOST_QUOTIENT, 32);
    Limbs::from_slice(&[Term::new(low, low_bounds), Term::new(high, high_bounds)])
}

impl Plan {
    /// For a product of one limb.
    fn divide_short(&mut self, division: &Division) -> Option<Number> {
        let [a, b] = [division.factors[0].single()?, division.factors[1].single()?];
        let divisor = division.divisor.single().filter(|_| limb_count(&division.ranges[0]) == 1)?;
        let (dividend, bounds) = (self.mul(a, b), Bounds::around(&division.ranges[2]));
        let quotient = match divisor.known() {
            Some(known) => self.term(Kernel::DivideByConstant, [dividend], &[known, 1.0 / known], bounds),
            None => self.term(Kernel::Divide, [dividend, divisor], &[], bounds),
        };
        Some(Number::of_limbs([quotient]))
    }

    /// For a pair times a fraction with a small denominator.
    fn scale(&mut self, division: &Division) -> Option<Number> {
        let [numerator, denominator] =
            [&division.factors[1], &division.divisor].map(|it| it.single().and_then(Term::known));
        let numerator = numerator.filter(|numerator| (1.0..=MOST_DENOMINATOR).contains(numerator))?;
        let denominator = denominator.filter(|denominator| (1.0..=MOST_DENOMINATOR).contains(denominator))?;
        let (number, range) = (&division.factors[0], &division.ranges[2]);
        if number.limbs.len() > 2 || limb_count(range) > 2 {
            return None;
        }
        let is_low_enough = number.limb(0).bounds.magnitude() * numerator <= MOST_SCALED_LIMB;
        let limbs = self.carried(number, usize::from(!is_low_enough));
        let [low, high] = [0, 1].map(|index| limbs.get(index).copied().unwrap_or(Term::ZERO));
        if limbs.len() > 2 {
            return None;
        }
        let kernel = Kernel::Scale { signed: division.ranges[0].is_signed() };
        let inputs = self.registers_of([low, high]);
        let outputs = self.compute(self.draft(kernel, &inputs, &[numerator, denominator, 1.0 / denominator]), 2, false);
        let most_low = low.bounds.magnitude() * numerator / denominator + power_of_two(32);
        Some(self.settle(pair_of_quotient([outputs[0], outputs[1]], most_low.log2().ceil() as i32), range))
    }
}

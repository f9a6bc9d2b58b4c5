//! Shifts, wraps and operations on bits. They need canonical limbs, which share no bit.

use fastsweep_kernels::{Kernel, LIMB_BITS};

use super::numbers::{LIMB_CAPACITY, Limbs, Number, canonical_bounds, unit_of};
use super::plan::{Plan, Registers};
use super::terms::{Bounds, Term, power_of_two};
use crate::ssa::{Op, Range, Width};

/// A number with more limbs than this is shifted limb by limb, if the amount varies by more than a limb.
const MOST_SCALED_LIMBS: usize = 3;

fn moves_whole_limbs(number: &Number, range: &Range, amount: Term) -> bool {
    let varies_much = amount.bounds.most - amount.bounds.least > f64::from(LIMB_BITS);
    number.limbs.len() > MOST_SCALED_LIMBS && varies_much && !range.is_signed()
}

impl Plan {
    /// Two to the power of the amount, or of its negation.
    fn scale_for(&mut self, amount: Term, sign: f64) -> Term {
        let exponents = amount.bounds.mul(Term::constant(sign).bounds);
        let [least, most] = [exponents.least, exponents.most].map(|exponent| exponent as i32);
        self.term(Kernel::PowerOfTwo, [amount], &[sign], Bounds::new(power_of_two(least), power_of_two(most), least))
    }

    /// The result will have `count` limbs.
    pub fn shift_left(&mut self, number: &Number, range: &Range, amount: Term, count: usize) -> Number {
        if moves_whole_limbs(number, range, amount) {
            let limbs = self.canonical(number, range);
            return Number::of_limbs(
                (0..=count).map(|index| self.shifted_limb(&limbs, amount, -1.0, index, LIMB_BITS)),
            );
        }
        let scale = self.scale_for(amount, 1.0);
        let mut limbs = Limbs::from_slice(&[Term::ZERO]);
        for &limb in &number.limbs {
            let moved = self.mul(limb, scale);
            self.place_by_unit(&mut limbs, moved, count);
        }
        Number { limbs, whole: number.single().map(|whole| self.mul(whole, scale)) }
    }

    /// Rounds down. The result will have `count` limbs.
    ///
    /// Below the cut, canonical limbs add up to less than the unit of the next, so each can be rounded by itself.
    pub fn shift_right(&mut self, number: &Number, range: &Range, amount: Term, count: usize) -> Number {
        let terms = match number.single() {
            Some(whole) => Limbs::from_slice(&[whole]),
            None if moves_whole_limbs(number, range, amount) => {
                let limbs = self.canonical(number, range);
                return Number::of_limbs(
                    (0..=count).map(|index| self.shifted_limb(&limbs, amount, 1.0, index, LIMB_BITS)),
                );
            }
            None if number.limbs.len() > MOST_SCALED_LIMBS && !range.is_signed() && amount.known().is_some() => {
                let limbs = self.canonical(number, range);
                return Number::of_limbs(
                    (0..=count).map(|index| self.funnel(&limbs, amount.bounds.most as u32, index)),
                );
            }
            None => {
                let cut_limbs = (amount.bounds.most as usize).saturating_sub(1) / LIMB_BITS as usize;
                self.carried(number, cut_limbs.min(number.limbs.len() - 1))
            }
        };
        let scale = self.scale_for(amount, -1.0);
        let mut limbs = Limbs::from_slice(&[Term::ZERO]);
        for term in terms {
            let moved = self.floor_mul(term, scale);
            self.place_by_unit(&mut limbs, moved, count);
        }
        Number::of_limbs(limbs)
    }

    /// The limbs of a number that is not negative, all canonical.
    fn canonical(&mut self, number: &Number, range: &Range) -> Limbs {
        let last = range.width().bits.saturating_sub(1) as usize / LIMB_BITS as usize;
        let mut limbs = self.carried(number, last);
        let top = self.approximate(&limbs[last..]);
        limbs.truncate(last);
        limbs.push(top.within(canonical_bounds(last)));
        limbs
    }

    /// One limb of these canonical ones, once they are shifted right by a known amount.
    fn funnel(&mut self, limbs: &[Term], amount: u32, index: usize) -> Term {
        let [own, above] = [0, 1].map(|offset| limbs.get(index + (amount / LIMB_BITS) as usize + offset).copied());
        let scale = power_of_two(-(amount as i32));
        match (own, above) {
            (None, _) => Term::ZERO,
            (Some(own), _) if amount.is_multiple_of(LIMB_BITS) => self.mul(own, Term::constant(scale)),
            (Some(own), above) => {
                let constants = [power_of_two(unit_of(index)), scale];
                self.term(Kernel::Funnel, [own, above.unwrap_or(Term::ZERO)], &constants, canonical_bounds(index))
            }
        }
    }

    /// The low `bits` of one limb of these canonical ones, once they are shifted right by `amount * direction`.
    ///
    /// Each lane picks the limbs that it needs. So a limb of the result that nothing reads costs nothing.
    fn shifted_limb(&mut self, limbs: &[Term], amount: Term, direction: f64, index: usize, bits: u32) -> Term {
        let shifts = amount.bounds.mul(Term::constant(direction).bounds).floor_to(LIMB_BITS.ilog2() as i32);
        let [first, last] = [shifts.least, shifts.most].map(|shift| index as i32 + shift as i32 / LIMB_BITS as i32);
        let limb_at =
            |place| usize::try_from(place).ok().and_then(|place| limbs.get(place)).copied().unwrap_or(Term::ZERO);
        let listed: Limbs = (first..=last + 1).map(limb_at).collect();
        if listed.iter().all(|limb| limb.is_zero()) {
            return Term::ZERO;
        }
        let inputs: Registers = [amount].into_iter().chain(listed).map(|term| self.register_of(term)).collect();
        let may_straddle = bits > 1 << amount.bounds.unit.min(LIMB_BITS.ilog2() as i32);
        let [lowest, limit] = [0, bits as i32].map(|bit| power_of_two(unit_of(index) + bit));
        let constants = [lowest, limit, direction, (index as i32 - first).into()];
        let register = self.column(Kernel::ShiftedLimb { may_straddle }, &inputs, &constants);
        Term::new(register, Bounds::new(0.0, limit - lowest, unit_of(index)))
    }

    /// `number >> amount` modulo a power of two up to a limb's, if the number is long and not negative.
    pub fn field(&mut self, number: &Number, range: &Range, amount: Term, bits: u32) -> Option<Number> {
        if number.limbs.len() == 1 || range.is_signed() || bits > LIMB_BITS {
            return None;
        }
        let limbs = self.canonical(number, range);
        let field = match amount.known() {
            None => self.shifted_limb(&limbs, amount, 1.0, 0, bits),
            Some(known) if known as u32 % LIMB_BITS + bits <= LIMB_BITS => {
                let holder = limbs.get(known as usize / LIMB_BITS as usize).copied().unwrap_or(Term::ZERO);
                let lowered = self.floor_mul(holder, Term::constant(power_of_two(-known as i32)));
                self.split(lowered, bits as i32, Term::ZERO)[0]
            }
            Some(_) => return None,
        };
        Some(Number::of_limbs([field]))
    }

    pub fn wrap(&mut self, number: &Number, width: Width) -> Number {
        let bit = width.total_bits() as i32;
        // The limb to cut is the last that has bits below the cut, unless a lower one is the top and can hold them all.
        let mut last = (bit - 1) as usize / LIMB_BITS as usize;
        if last >= number.limbs.len() && bit < unit_of(last - 1) + LIMB_CAPACITY {
            last -= 1;
        }
        let mut limbs = self.carried(number, last);
        if limbs.get(last + 1).is_some_and(|above| above.bounds.unit < bit) {
            last += 1;
            limbs = self.carried(&Number::of_limbs(limbs), last);
        }
        limbs.truncate(last + 1);
        let offset = Term::constant(if width.signed { power_of_two(bit - 1) } else { 0.0 });
        let raised = self.add(limbs[last], offset);
        let [low, _] = self.split(raised, bit, Term::ZERO);
        limbs[last] = self.sub(low, offset);
        Number::of_limbs(limbs)
    }

    /// `op` is `And`, `Or` or `Xor`.
    pub fn bitwise(&mut self, op: Op, a: &Number, b: &Number) -> Number {
        let mut lower = a.limbs.len().max(b.limbs.len()) - 1;
        let operands = loop {
            let operands = [a, b].map(|number| self.carried(number, lower));
            if operands.iter().all(|limbs| limbs.len() == lower + 1) {
                break operands;
            }
            lower += 1;
        };
        let limbs = (0..=lower).map(|index| self.bitwise_limbs(op, [operands[0][index], operands[1][index]], index));
        let limbs = limbs.collect();
        Number::of_limbs(self.tidy(limbs))
    }

    fn bitwise_limbs(&mut self, op: Op, [a, b]: [Term; 2], index: usize) -> Term {
        let (unit, canonical) = (unit_of(index), canonical_bounds(index));
        let keeps_all =
            |mask: Term, other: Term| mask.known() == Some(canonical.most) && other.bounds.is_within(canonical);
        for (first, second) in [(a, b), (b, a)] {
            match op {
                Op::And if first.is_zero() => return Term::ZERO,
                Op::And if keeps_all(first, second) => return second,
                Op::Or | Op::Xor if first.is_zero() => return second,
                _ => {}
            }
        }
        let both = a.bounds.union(b.bounds);
        let digits =
            ((both.most.max(-both.least - power_of_two(unit)) * power_of_two(-unit)) as u64 + 1).next_power_of_two();
        let limit = digits as f64 * power_of_two(unit);
        let mut bounds = Bounds::new(if both.least < 0.0 { -limit } else { 0.0 }, limit - power_of_two(unit), unit);
        for mask in [a, b].into_iter().filter(|mask| op == Op::And && mask.bounds.least >= 0.0) {
            bounds = Bounds::new(0.0, bounds.most.min(mask.bounds.most), unit);
        }
        let kernel = match op {
            Op::And => Kernel::And,
            Op::Or => Kernel::Or,
            _ => Kernel::Xor,
        };
        self.term(kernel, [a, b], &[power_of_two(unit)], bounds)
    }

    /// The number is not negative, so its length is that of its largest canonical limb.
    pub fn bit_length(&mut self, number: &Number, range: &Range) -> Number {
        let largest = number.single().unwrap_or_else(|| {
            let mut limbs = self.carried(number, number.limbs.len() - 1);
            let top = self.approximate(&limbs[number.limbs.len() - 1..]);
            limbs.truncate(number.limbs.len() - 1);
            limbs
                .into_iter()
                .fold(top, |most, limb| self.term(Kernel::Max, [most, limb], &[], most.bounds.union(limb.bounds)))
        });
        Number::of_limbs([self.term(Kernel::BitLength, [largest], &[], Bounds::around(range))])
    }
}

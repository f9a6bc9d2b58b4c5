//! Shifts of numbers, by known and by computed amounts.

use cranelift_codegen::ir::InstBuilder;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Lowering;
use super::limbs::LIMB_BITS;
use super::limbs::{Limb, Limbs, ZERO};
use super::numbers::{InLimbs, Num};
use crate::ssa::Range;

fn bits_of(amount: &BigInt) -> u32 {
    amount.to_u32().expect("the amount is at most 256")
}

impl Lowering<'_> {
    /// The result is known to be in `range`.
    pub(super) fn shift_left(&mut self, num: Num, amount: Num, range: Range) -> Num {
        self.exact(range, |this, count| {
            let Some(bits) = this.known(amount).map(bits_of) else {
                let highest_first = this.limbs(num, count).into_iter().rev().collect();
                return this.shift_towards_start(highest_first, ZERO, amount, true).into_iter().rev().collect();
            };
            // A shift to the left is one to the right, of a number with more zeros below it.
            let whole = bits.div_ceil(LIMB_BITS);
            let padded: Limbs = std::iter::repeat_n(ZERO, whole as usize).chain(this.limbs(num, count + 1)).collect();
            let shifted = |index: usize| this.emit.funnel(padded[index], padded[index + 1], whole * LIMB_BITS - bits);
            (0..count).map(shifted).collect()
        })
    }

    /// Rounds down, whatever the sign. The result is known to be in `range`.
    pub(super) fn shift_right(&mut self, num: Num, amount: Num, range: Range) -> Num {
        if let Some(bits) = self.known(amount).map(bits_of) {
            return self.shift_right_by(num, bits);
        }
        self.exact(range, |this, count| {
            let mut limbs = this.limbs(num, this.range(num).limb_count().max(count) + 1);
            let fill = limbs.pop().expect("there is one limb more");
            this.shift_towards_start(limbs, fill, amount, false)
        })
    }

    pub(super) fn shift_right_by(&mut self, num: Num, bits: u32) -> Num {
        let own = self.range(num).width();
        self.exact(Range::new(&self.range(num).lo >> bits, &self.range(num).hi >> bits), |this, count| {
            let (first, bits) = ((bits / LIMB_BITS) as usize, bits % LIMB_BITS);
            let limbs = this.limbs(num, first + count + 1);
            let shifted = |index: usize| match index + 1 < own.limb_count() {
                true => this.emit.funnel(limbs[index], limbs[index + 1], bits),
                false => this.emit.shr(limbs[index], bits, own.signed),
            };
            (first..first + count).map(shifted).collect()
        })
    }

    /// Moves bits towards the first limb, by whole limbs through selects and then by the rest. For a shift to the
    /// left the limbs come highest first.
    fn shift_towards_start(&mut self, mut limbs: Limbs, fill: Limb, amount: Num, left: bool) -> Limbs {
        let (most, amount) = (bits_of(&self.range(amount).hi), self.limb(amount));
        let emit = &mut self.emit;
        let moved = |limbs: &Limbs, by: usize| {
            (0..limbs.len()).map(|index| *limbs.get(index + by).unwrap_or(&fill)).collect::<Limbs>()
        };
        for by in [1, 2, 4].into_iter().filter(|by| by * LIMB_BITS <= most) {
            let bit = emit.and(amount, Limb::Known((by * LIMB_BITS).into()));
            let is_set = emit.is_nonzero(bit);
            limbs = emit.select_all(is_set, &moved(&limbs, by as usize), &limbs);
        }
        // Shifts take their amount modulo 64, so the neighbour goes in two steps: by one, then by 63 less the amount.
        let rest = emit.xor(amount, Limb::Known(63));
        let mut shift = |limb, amount, left| match limb {
            ZERO => ZERO,
            _ => emit.binary(limb, amount, |at, a, b| if left { at.ins().ishl(a, b) } else { at.ins().ushr(a, b) }),
        };
        let halves: Vec<_> = limbs
            .iter()
            .zip(moved(&limbs, 1))
            .map(|(&own, neighbour)| {
                let started = shift(neighbour, Limb::Known(1), !left);
                (shift(own, amount, left), shift(started, rest, !left))
            })
            .collect();
        halves.into_iter().map(|(own, neighbour)| emit.or(own, neighbour)).collect()
    }
}

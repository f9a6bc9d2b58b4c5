//! Sums and products of runs of limbs, lowest first.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{I64, I128};

use super::limbs::Limb::{self, Computed, Known};
use super::limbs::{Emitter, Limbs, ONES, ZERO};

/// A number in only the limbs that it needs.
pub(super) struct Factor {
    pub limbs: Limbs,
    pub is_signed: bool,
}

impl Emitter<'_> {
    fn add_pairs(&mut self, a: [Limb; 2], b: [Limb; 2]) -> [Limb; 2] {
        match (a[0], b[0]) {
            (ZERO, low) | (low, ZERO) => [low, self.add(a[1], b[1])],
            _ => {
                let (a, b) = (self.joined(&a), self.joined(&b));
                let sum = self.builder.ins().iadd(a, b);
                self.split(sum)
            }
        }
    }

    /// The sum of two runs of one length and a carry, cut to that length.
    fn add_carrying(&mut self, a: &[Limb], b: &[Limb], carry: Limb) -> Limbs {
        match (a, b) {
            (&[a], &[b]) => {
                let sum = self.add(a, b);
                [self.add(sum, carry)][..].into()
            }
            (&[a0, a1], &[b0, b1]) => {
                let sum = self.add_pairs([a0, a1], [b0, b1]);
                self.add_pairs(sum, [carry, ZERO])[..].into()
            }
            _ => {
                let low = self.add_carrying(&[a[0], ZERO], &[b[0], ZERO], carry);
                low[..1].iter().copied().chain(self.add_carrying(&a[1..], &b[1..], low[1])).collect()
            }
        }
    }

    pub fn add_all(&mut self, a: &[Limb], b: &[Limb]) -> Limbs {
        if a.len() <= 2 || a.len() > 4 {
            return self.add_carrying(a, b, ZERO);
        }
        if a[0] == ZERO || b[0] == ZERO {
            return [self.add(a[0], b[0])].into_iter().chain(self.add_all(&a[1..], &b[1..])).collect();
        }
        let [low_of_a, low_of_b] = [a, b].map(|limbs| self.joined(&limbs[..2]));
        let (low, carry) = self.builder.ins().uadd_overflow(low_of_a, low_of_b);
        let carry = Computed(self.builder.ins().uextend(I64, carry));
        self.split(low).into_iter().chain(self.add_carrying(&a[2..], &b[2..], carry)).collect()
    }

    pub fn sub_all(&mut self, a: &[Limb], b: &[Limb]) -> Limbs {
        match a.len() {
            _ if b.iter().all(|&limb| limb == ZERO) => a.into(),
            1 => [self.sub(a[0], b[0])][..].into(),
            2 => {
                let (a, b) = (self.joined(a), self.joined(b));
                let difference = self.builder.ins().isub(a, b);
                self.split(difference)[..].into()
            }
            3 | 4 => {
                let [low_of_a, low_of_b] = [a, b].map(|limbs| self.joined(&limbs[..2]));
                let (low, borrow) = self.builder.ins().usub_overflow(low_of_a, low_of_b);
                let borrow = [Computed(self.builder.ins().uextend(I64, borrow)), ZERO];
                let high = self.sub_all(&a[2..], &b[2..]);
                self.split(low).into_iter().chain(self.sub_all(&high, &borrow[..high.len()])).collect()
            }
            _ => {
                let complement: Limbs = b.iter().map(|&limb| self.xor(limb, ONES)).collect();
                self.add_carrying(a, &complement, Known(1))
            }
        }
    }

    /// Negates the run if `sign` is all ones, and leaves it if `sign` is zero.
    pub fn negate_if(&mut self, sign: Limb, limbs: &[Limb]) -> Limbs {
        let flipped: Limbs = limbs.iter().map(|&limb| self.xor(limb, sign)).collect();
        self.sub_all(&flipped, &Limbs::from_elem(sign, limbs.len()))
    }

    /// The full product of two limbs.
    pub fn mul_wide(&mut self, a: Limb, b: Limb, signed: bool) -> [Limb; 2] {
        match (a, b) {
            (ZERO, _) | (_, ZERO) => [ZERO; 2],
            (Known(1), other) | (other, Known(1)) if !signed => [other, ZERO],
            _ => {
                let [a, b] = [a, b].map(|limb| {
                    let value = self.value(limb);
                    if signed {
                        self.builder.ins().sextend(I128, value)
                    } else {
                        self.builder.ins().uextend(I128, value)
                    }
                });
                let product = self.builder.ins().imul(a, b);
                self.split(product)
            }
        }
    }

    /// The product of two runs of one length, cut to that length.
    pub fn mul_all(&mut self, a: &[Limb], b: &[Limb]) -> Limbs {
        let count = a.len();
        let mut product = Limbs::from_elem(ZERO, count);
        for (row, &factor) in b.iter().enumerate() {
            let mut carry = ZERO;
            for (column, &limb) in (row..count).zip(a) {
                if column + 1 == count {
                    let low = self.mul(limb, factor);
                    product[column] = self.add_carrying(&[product[column]], &[low], carry)[0];
                } else {
                    let wide = self.mul_wide(limb, factor, false);
                    let sum = self.add_carrying(&wide, &[product[column], ZERO], carry);
                    (product[column], carry) = (sum[0], sum[1]);
                }
            }
        }
        product
    }

    /// The lowest `count` limbs of a product. Read as unsigned, a negative factor is too high by a power of two, so that
    /// multiple of the other factor is taken off.
    pub fn mul_factors(&mut self, a: &Factor, b: &Factor, count: usize) -> Limbs {
        let padded = |limbs: &[Limb], fill| limbs.iter().copied().chain(std::iter::repeat(fill)).take(count).collect();
        let [sign_of_a, sign_of_b] = [a, b].map(|factor| match factor.limbs.last() {
            Some(&top) if factor.is_signed => self.sign(top),
            _ => ZERO,
        });
        let unsigned_a: Limbs = padded(&a.limbs, ZERO);
        let mut product = self.mul_all(&unsigned_a, &padded(&b.limbs, ZERO));
        let excesses =
            [(a.limbs.len(), sign_of_a, padded(&b.limbs, sign_of_b)), (b.limbs.len(), sign_of_b, unsigned_a)];
        for (first, sign, other) in excesses {
            let excess: Limbs = other[..count - first].iter().map(|&limb| self.and(limb, sign)).collect();
            let upper = self.sub_all(&product[first..], &excess);
            product[first..].copy_from_slice(&upper);
        }
        product
    }

    /// The 64 bits that start `bits` into `low`, for fewer than 64 bits.
    pub fn funnel(&mut self, low: Limb, high: Limb, bits: u32) -> Limb {
        if bits == 0 {
            return low;
        }
        let (low, high) = (self.shr(low, bits, false), self.shl(high, 64 - bits));
        // An `or` would become a double shift, which AMD's processors run from microcode.
        self.add(low, high)
    }
}

//! `wdiv` of one of the trade's amounts by another, which nearly every strategy starts with.
//!
//! Both come from doubles. Dividing their digits spares spreading each over two limbs and shifting the divisor back.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use num_traits::ToPrimitive;

use super::Lowering;
use super::limbs::LIMB_BITS;
use super::limbs::{Limb, Limb::Known, Limbs, ZERO};
use super::numbers::{Num, Origin};

/// A whole number as a double holds it.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    /// Moved up until the top bit is set. For zero they mean nothing, and the exponent is far below all others.
    pub digits: Limb,
    pub exponent: Limb,
    /// The length of the smallest that the profile has seen.
    pub least_bits: i64,
}

impl Lowering<'_> {
    /// A dividend of three limbs and a divisor of one, with the same quotient as these. The divisor is not zero.
    ///
    /// `None` unless they are an amount times a constant and an amount, whose sizes are likely to be in reach.
    pub(super) fn reduce_ratio(&mut self, dividend: Num, divisor: Num, is_short: bool) -> Option<(Limbs, Limb)> {
        let Origin::Product(a, b) = self.origin(dividend)? else { return None };
        let (amount, factor) = if self.known(a).is_some() { (b, a) } else { (a, b) };
        let (above, below) = (self.amount(amount)?, self.amount(divisor)?);
        let factor = self.known(factor)?.to_u64().filter(|&factor| factor != 0)?;

        // The digits times the factor have to move down for a short quotient, and up for a long one.
        let (factor, owed) = match is_short {
            true => (factor << factor.leading_zeros(), i64::from(LIMB_BITS - factor.leading_zeros())),
            false => (factor >> factor.trailing_zeros(), i64::from(factor.trailing_zeros())),
        };
        let [most_above, most_below] = [amount, divisor].map(|num| self.range(num).hi.bits() as i64);
        let is_in_reach = owed + above.least_bits - most_below > 0
            && (is_short || owed + most_above - below.least_bits < i64::from(LIMB_BITS));
        if !is_in_reach {
            return None;
        }
        let emit = &mut self.emit;
        let difference = emit.sub(above.exponent, below.exponent);
        let up = emit.add(difference, Known(owed as u64));
        let less_one = emit.sub(up, Known(1));
        let is_out_of_reach = emit.compare(IntCC::UnsignedGreaterThan, &[less_one], &[Known(62)]);
        self.guard_against(is_out_of_reach);

        let emit = &mut self.emit;
        let ([low, high], down) = (emit.mul_wide(above.digits, Known(factor), false), emit.sub(ZERO, up));
        let [[lowest, low_rest], [high_start, highest]] = [low, high].map(|limb| {
            [
                emit.binary(limb, up, |at, a, b| at.ins().ishl(a, b)),
                emit.binary(limb, down, |at, a, b| at.ins().ushr(a, b)),
            ]
        });
        let middle = emit.add(low_rest, high_start);
        let top = if is_short { [middle, highest, ZERO] } else { [lowest, middle, highest] };
        Some((top[..].into(), below.digits))
    }
}

//! Which guards are worth their cost. That is all that the specialiser knows of a back end.

use crate::profile::Seen;
use crate::ssa::Width;

/// Counters start small, and addresses differ between the interpreter and compiled code.
const LEAST_BITS: u32 = 24;
const MOST_MARGIN: u32 = 12;

/// A back end holds a number in parts, and each part costs time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub first_part_bits: u32,
    pub later_part_bits: u32,
    pub sign_takes_a_bit: bool,
    /// Whether long products and quotients cost more if they may be negative.
    pub signs_cost_time: bool,
    /// A number that was seen with less room than this to grow gets one part more.
    pub least_room: u32,
    /// Whether dividing a product by a constant costs less when the product has fewer parts.
    pub narrows_products: bool,
}

impl Target {
    pub fn parts(self, width: Width) -> usize {
        let beyond_first = (width.bits + self.sign_bits(width.signed)).saturating_sub(self.first_part_bits);
        1 + beyond_first.div_ceil(self.later_part_bits) as usize
    }

    /// What to allow a number that was seen this wide: room to grow, but no part more. `None` if it was never seen.
    pub(crate) fn allowing(self, seen: Seen) -> Option<Width> {
        let bits = u32::from(seen.bits?);
        let parts = self.parts(Width { bits: bits + self.least_room, signed: seen.negative }) as u32;
        let capacity = self.first_part_bits + (parts - 1) * self.later_part_bits - self.sign_bits(seen.negative);
        let margin = ((capacity - bits) / 2).min(MOST_MARGIN);
        Some(Width { bits: (bits + margin).clamp(LEAST_BITS, 255), signed: seen.negative })
    }

    fn sign_bits(self, signed: bool) -> u32 {
        u32::from(signed && self.sign_takes_a_bit)
    }
}

//! What a call gets from the market and from its study, and what it gives back.

use fastsweep_market::MAX_FEE;
use fastsweep_sol::ir::{ARGUMENTS, CELL, Entry, TIMESTAMP, Var};
use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::builder::{ABANDON, Flow};
use super::memory::Kind;
use super::slots::{ASSIGNMENT, members};
use super::{Immutable, Specialiser};
use crate::ssa::{Op, Range, RegionId, Value, Width};

const IS_BUY: usize = 0;
const MOST_STEPS: u32 = u32::MAX >> 2;
/// An amount is a double's 53 bits, shifted up by at most 63.
const MOST_AMOUNT_BITS: u32 = 116;
/// An amount this long is a whole number as a double, which makes it cheaper to convert.
const WHOLE_BITS: u32 = 52;
/// How far below the smallest amount seen the lower guard lies.
const MARGIN_BITS: u32 = 5;

impl Specialiser<'_> {
    /// A field of the trade. It is converted once, at the start of the function.
    pub(super) fn input(&mut self, index: usize) -> Flow<Value> {
        let Some(&converted) = self.scope.inputs.get(index) else {
            return Ok(self.builder.word(Entry::AfterSwap.surroundings()[index - ARGUMENTS]));
        };
        if let Some(value) = converted {
            return Ok(value);
        }
        let range = match index {
            IS_BUY => Range::new(0, 1),
            TIMESTAMP => Range::new(0, MOST_STEPS),
            _ => self.amount_range(index)?,
        };
        let current = std::mem::replace(&mut self.builder.region, self.scope.prologue);
        let value = self.builder.define_anew(Op::Input(index), &[], range);
        self.builder.region = current;
        self.builder.ssa[value].is_guarded = !matches!(index, IS_BUY | TIMESTAMP);
        self.builder.notes[value.0].is_global = true;
        self.scope.inputs[index] = Some(value);
        Ok(value)
    }

    fn amount_range(&self, index: usize) -> Flow<Range> {
        let bits = self.builder.target.allowing(self.profile.inputs[index]).ok_or(ABANDON)?.bits.min(MOST_AMOUNT_BITS);
        let least = u32::from(self.profile.least_input_bits[index]).checked_sub(MARGIN_BITS);
        let least = least.filter(|least| (WHOLE_BITS..bits).contains(least));
        let lo = least.map_or_else(BigInt::zero, |least| BigInt::one() << least);
        Ok(Range { lo, ..Width::unsigned(bits).range() })
    }

    pub(super) fn prepend_prologue(&mut self, body: RegionId) {
        let ssa = &mut self.builder.ssa;
        let prologue = std::mem::take(&mut ssa[self.scope.prologue].statements);
        ssa[body].statements.splice(..0, prologue);
    }

    pub(super) fn immutable(&mut self, index: usize) -> Value {
        match self.request.immutables[index] {
            Immutable::Fixed(word) => self.builder.word(word),
            Immutable::Varied(parameter) => {
                self.builder.define(Op::Parameter(parameter), &[], self.request.parameters[parameter].clone())
            }
        }
    }

    /// Keeps track of the statement that last assigned each fee, as that is where a fee above the cap is reported.
    pub(super) fn note_assignment(&mut self, var: Var) {
        let side = self.frame.first_fee.and_then(|first| var.0.checked_sub(first.0));
        if let Some(side @ (0 | 1)) = side {
            self.assign_failure(side.into());
        }
    }

    pub(super) fn assign_failure(&mut self, side: u64) {
        let failure = self.builder.new_failure();
        let failure = self.builder.constant(failure);
        self.store_at(ASSIGNMENT + CELL * side, Kind::Assignment, failure);
    }

    /// The results of the whole call, in the order of [`result`](crate::ssa::result).
    pub(super) fn finish(&mut self, mut fees: [Value; 2]) -> Flow<Vec<Value>> {
        let (cap, zero) = (self.builder.constant(MAX_FEE), self.builder.constant(0));
        let mut failure = zero;
        for (side, fee) in fees.iter_mut().enumerate().rev() {
            if !self.profile.exceeds_cap {
                *fee = self.builder.confine_word(*fee, Width::unsigned(255))?;
                self.builder.confine(*fee, &Range::new(0, MAX_FEE))?;
                continue;
            }
            let unsigned = self.builder.view(*fee, false);
            let exceeds = self.builder.less(cap, unsigned);
            let assignment = self.load_at(ASSIGNMENT + CELL * side as u64, Kind::Assignment);
            failure = self.builder.select(exceeds, [assignment, failure]);
            *fee = self.builder.select(exceeds, [zero, unsigned]);
        }

        self.builder.span = None;
        let mut results = vec![failure, fees[0], fees[1], self.final_bound()?];
        for slot in members(self.written_slots) {
            self.builder.ssa.written_slots.push(slot);
            results.push(self.final_slot(slot));
        }
        Ok(results.into_iter().map(|value| self.builder.operand(value)).collect())
    }
}

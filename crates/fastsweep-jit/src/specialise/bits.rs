//! Operations on bits. Packing and unpacking fields become sums, shifts and wraps, which are cheaper in vectors.

use fastsweep_sol::ir::Word;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::builder::Builder;
use super::facts::Bits;
use crate::ssa::{Op, Range, Value, Width, to_integer, to_word};

fn low_ones(count: u32) -> Word {
    Word::MAX >> (256 - count.min(256))
}

fn shift_amount(amount: &BigInt) -> u32 {
    amount.to_u32().expect("the amount is at most 256")
}

impl Builder {
    pub fn bits(&self, value: Value) -> Bits {
        let (range, noted) = (self.range(value), self.notes[value.0].bits);
        match range.single().map(to_word) {
            Some(word) => Bits { certain: word, possible: word },
            None if range.is_signed() => noted,
            None => Bits { possible: noted.possible & low_ones(range.width().bits), ..noted },
        }
    }

    /// Notes the bits of a value that was defined in this region. They follow from what is known on this path, which
    /// need not hold wherever an older value is visible.
    fn define_with_bits(&mut self, op: Op, args: &[Value], range: Range, bits: Bits) -> Value {
        let first_new = self.notes.len();
        let value = self.define(op, args, range);
        if value.0 >= first_new {
            self.notes[value.0].bits = bits;
        }
        value
    }

    /// The number within `width` that has the same low bits.
    pub fn wrap(&mut self, mut value: Value, width: Width) -> Value {
        if self.range(value).fits(width) {
            return value;
        }
        if let Some(known) = self.known(value) {
            return self.constant(width.wrap(known));
        }
        if let Some(wrapped) = self.wrap_table(value, width) {
            return wrapped;
        }
        if let (Op::Wrap(inner), args) = self.origin(value)
            && inner.total_bits() >= width.total_bits()
            && self.parts(value) == self.target.parts(inner)
        {
            value = args[0];
            if self.range(value).fits(width) {
                return value;
            }
        }

        let own = self.range(value);
        let ends = Range { lo: width.wrap(&own.lo), hi: width.wrap(&own.hi) };
        let is_shifted_whole = &ends.hi - &ends.lo == &own.hi - &own.lo;
        let range = if is_shifted_whole { ends } else { width.range() };
        let (kept, bits) = (low_ones(width.total_bits()), self.bits(value));
        let extension = if width.signed { !kept } else { Word::ZERO };
        let bits = Bits { certain: bits.certain & kept, possible: bits.possible & kept | extension };
        self.define_with_bits(Op::Wrap(width), &[value], range, bits)
    }

    /// An exact result modulo 2^256. It stays as it is if it fits a word in either view.
    pub fn wrap_to_word(&mut self, value: Value) -> Value {
        let signed = self.range(value).is_signed();
        self.view(value, signed)
    }

    /// Both in one view, so that the bits above the 256th do not matter.
    fn bitwise_operands(&mut self, a: Value, b: Value) -> [Value; 2] {
        let signed = self.range(a).is_signed() || self.range(b).is_signed();
        let [a, b] = [a, b].map(|value| self.view(value, signed));
        self.ordered(a, b)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = self.ordered(a, b);
        let (of_a, of_b) = (self.bits(a), self.bits(b));
        let bits = Bits { certain: of_a.certain & of_b.certain, possible: of_a.possible & of_b.possible };
        if bits.certain == bits.possible {
            return self.word(bits.certain);
        }
        if a == b || of_a.possible & !of_b.certain == Word::ZERO {
            return a;
        }
        let mask_bits = of_b.certain.trailing_ones() as u32;
        if of_b.possible == low_ones(mask_bits) {
            return self.wrap(a, Width::unsigned(mask_bits));
        }
        if let Some(mask) = self.known(b).filter(|mask| !mask.is_negative()).cloned()
            && let Some(masked) = self.map_table(a, &Range::new(0, mask.clone()), |entry| entry & &mask)
        {
            return masked;
        }
        let [a, b] = self.bitwise_operands(a, b);
        let unsigned = [a, b].into_iter().map(|value| self.range(value)).filter(|range| !range.is_signed());
        let range = match unsigned.map(|range| &range.hi).min() {
            Some(limit) => Range::new(0, limit.clone()),
            None => self.range(a).union(self.range(b)).width().range(),
        };
        self.define_with_bits(Op::And, &[a, b], range, bits)
    }

    /// `op` is `Or` or `Xor`.
    pub fn combine_bits(&mut self, op: Op, a: Value, b: Value) -> Value {
        let [a, b] = self.ordered(a, b);
        let (of_a, of_b) = (self.bits(a), self.bits(b));
        let are_disjoint = of_a.possible & of_b.possible == Word::ZERO;
        let certain = if op == Op::Or || are_disjoint { of_a.certain | of_b.certain } else { Word::ZERO };
        let bits = Bits { certain, possible: of_a.possible | of_b.possible };
        if bits.certain == bits.possible {
            return self.word(bits.certain);
        }
        if of_b.possible & !of_a.certain == Word::ZERO && (op == Op::Or || are_disjoint) {
            return a;
        }
        if op == Op::Xor && of_b.certain == Word::MAX {
            let minus_one = self.constant(-1);
            let complement = self.sub(minus_one, a);
            return self.wrap_to_word(complement);
        }
        let are_bools = self.range(a).is_bool() && self.range(b).is_bool();
        if are_disjoint && !are_bools {
            if let Some(cell) = self.join_entries(a, b) {
                return cell;
            }
            let b = if self.range(a).is_signed() { b } else { self.as_unsigned_constant(b) };
            let sum = self.define_with_bits(Op::Add, &[a, b], self.range(a).add(self.range(b)), bits);
            return self.wrap_to_word(sum);
        }
        let [a, b] = self.bitwise_operands(a, b);
        let range = self.range(a).union(self.range(b)).width().range();
        self.define_with_bits(op, &[a, b], range, bits)
    }

    /// A constant with its top bit set is read as negative, which would make a packed word signed.
    fn as_unsigned_constant(&mut self, value: Value) -> Value {
        if self.known(value).is_some() { self.view(value, false) } else { value }
    }

    /// The amount is from 0 to 256.
    pub fn shl(&mut self, value: Value, amount: Value) -> Value {
        let range = self.range(value).corners(self.range(amount), |value, amount| value << shift_amount(amount));
        let least = shift_amount(&self.range(amount).lo) as usize;
        let own = self.bits(value);
        let bits = match self.known(amount) {
            Some(known) if known.is_zero() => return value,
            Some(_) => Bits { certain: own.certain << least, possible: own.possible << least },
            None => Bits { certain: Word::ZERO, possible: Word::MAX << least },
        };
        self.define_with_bits(Op::Shl, &[value, amount], range, bits)
    }

    /// Rounds down. The amount is from 0 to 256.
    pub fn shr(&mut self, value: Value, amount: Value) -> Value {
        let range = self.range(value).corners(self.range(amount), |value, amount| value >> shift_amount(amount));
        let from_table = match (self.known_word(value), self.known(amount).map(shift_amount)) {
            (_, Some(0)) => return value,
            (_, Some(bits)) => self.map_table(value, &range, |entry| entry >> bits),
            // A table that is packed in one word. Masking the result will narrow the entries.
            (Some(word), None) if self.parts(value) > 1 => {
                let whole = if self.range(value).is_signed() { to_integer(word) } else { self.range(value).lo.clone() };
                self.tabulate(amount, |amount| &whole >> shift_amount(amount))
            }
            _ => None,
        };
        from_table.unwrap_or_else(|| self.define(Op::Shr, &[value, amount], range))
    }
}

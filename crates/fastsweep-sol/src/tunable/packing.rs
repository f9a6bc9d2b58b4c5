//! Cells that are packed into a run of bytes, and the hex literals that hold such bytes.

use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

use crate::Span;
use crate::ir::Int;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The most significant byte is first. In a word, the first cell has the highest bits.
    Big,
    /// The least significant byte is first. In a word, the first cell has the lowest bits.
    Little,
}

/// The type of a packed cell. Unlike Solidity's, it may have any number of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellType(pub(super) Int);

impl FromStr for CellType {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let bits = name.strip_prefix('u').unwrap_or(name).strip_prefix("int").and_then(|bits| bits.parse().ok());
        let bits = bits.filter(|bits| (1..=256).contains(bits));
        let bits = bits.ok_or("a cell's type is `intN` or `uintN` with N from 1 to 256, as in \"int16\"")?;
        Ok(Self(Int { bits, signed: !name.starts_with('u') }))
    }
}

/// The lowest and the highest value of a type.
pub(super) fn bounds(int: Int) -> [BigInt; 2] {
    let count = BigInt::one() << int.bits;
    let lowest = if int.signed { -(&count / 2_u8) } else { BigInt::zero() };
    [lowest.clone(), lowest + count - 1]
}

/// A `hex"..."` string, or the hex number of a `bytesN` constant.
pub(super) struct HexLiteral {
    pub name: String,
    pub span: Span,
    /// Where each of its digits is in the source. Quotes, underscores and comments may lie between them.
    pub digits: Vec<usize>,
}

impl HexLiteral {
    /// `parts` are the adjacent literals that it is joined from.
    pub fn new(name: String, parts: &[Span], text: &str) -> Self {
        let digits_of = |part: &Span| {
            let prefix = if text[part.bytes()].starts_with("hex") { "hex" } else { "0x" };
            part.bytes().skip(prefix.len()).filter(|&offset| text.as_bytes()[offset].is_ascii_hexdigit())
        };
        let span = Span::in_strategy(parts[0].bytes().start..parts[parts.len() - 1].bytes().end);
        Self { name, span, digits: parts.iter().flat_map(digits_of).collect() }
    }

    pub fn bytes(&self, text: &str) -> Vec<u8> {
        let digits: Vec<_> = self.digits.iter().map(|&offset| text.as_bytes()[offset]).collect();
        alloy_primitives::hex::decode(digits).unwrap_or_default()
    }

    /// Its text with other bytes, in the layout and the case that it has.
    pub fn spell(&self, text: &str, bytes: &[u8]) -> String {
        let digits = match self.digits.iter().any(|&offset| text.as_bytes()[offset].is_ascii_uppercase()) {
            true => alloy_primitives::hex::encode_upper(bytes),
            false => alloy_primitives::hex::encode(bytes),
        };
        let mut spelled = text.as_bytes()[self.span.bytes()].to_vec();
        for (offset, digit) in self.digits.iter().zip(digits.bytes()) {
            spelled[offset - self.span.bytes().start] = digit;
        }
        String::from_utf8(spelled).expect("digits were replaced by digits")
    }
}

impl ByteOrder {
    /// A word as a run of bytes.
    pub(super) fn bytes_of(self, word: &BigUint, length: usize) -> Vec<u8> {
        let mut bytes = word.to_bytes_le();
        bytes.resize(length, 0);
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }

    pub(super) fn word_of(self, bytes: &[u8]) -> BigUint {
        match self {
            Self::Big => BigUint::from_bytes_be(bytes),
            Self::Little => BigUint::from_bytes_le(bytes),
        }
    }
}

/// How cells lie in a run of bytes.
pub(super) struct Packing {
    pub cell: Int,
    pub order: ByteOrder,
    /// What is stored for a value of zero.
    pub bias: BigInt,
    /// The first bit of each cell.
    pub starts: Vec<usize>,
}

impl Packing {
    /// The byte and the mask of each bit of a cell, the least significant first.
    pub fn bits(&self, cell: usize) -> impl Iterator<Item = (usize, u8)> {
        let start = self.starts[cell];
        let width = usize::from(self.cell.bits);
        (0..width).map(move |bit| match self.order {
            ByteOrder::Little => ((start + bit) / 8, 1 << ((start + bit) % 8)),
            ByteOrder::Big => ((start + width - 1 - bit) / 8, 0x80 >> ((start + width - 1 - bit) % 8)),
        })
    }

    pub fn read(&self, bytes: &[u8], cell: usize) -> BigInt {
        let mut value = BigInt::zero();
        for (bit, (byte, mask)) in (0..).zip(self.bits(cell)) {
            value.set_bit(bit, bytes[byte] & mask != 0);
        }
        if self.cell.signed && value.bits() == u64::from(self.cell.bits) {
            value -= BigInt::one() << self.cell.bits;
        }
        value - &self.bias
    }

    pub fn write(&self, bytes: &mut [u8], cell: usize, value: &BigInt) {
        let stored = value + &self.bias;
        for (bit, (byte, mask)) in (0..).zip(self.bits(cell)) {
            bytes[byte] = if stored.bit(bit) { bytes[byte] | mask } else { bytes[byte] & !mask };
        }
    }
}

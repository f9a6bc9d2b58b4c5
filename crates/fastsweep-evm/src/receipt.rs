//! How a transaction ended, and what it cost.

use std::fmt;

use alloy_primitives::Bytes;
use fastsweep_sol::ir::Word;
use revm_interpreter::InstructionResult;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned(Bytes),
    Reverted(Bytes),
    OutOfGas,
    Halted(InstructionResult),
    /// The transaction was not valid, and did not start.
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub ending: Ending,
    /// Before refunds, which is what the limit applies to.
    pub gas_needed: u64,
    /// After refunds, as the official engine would see it.
    pub gas_used: u64,
    /// What it needed beyond the transaction, its memory, and the surcharges for cold slots and for changing slots.
    /// This part depends only on the path through the code.
    pub gas_for_computing: u64,
    pub gas_for_memory: u64,
    /// For a template, the part of its computing that internal calls are taken to cost. Otherwise zero.
    pub gas_for_calls: u64,
}

impl Receipt {
    pub(crate) fn spending_all(ending: Ending, gas: u64) -> Self {
        Self { ending, gas_needed: gas, gas_used: gas, gas_for_computing: gas, gas_for_memory: 0, gas_for_calls: 0 }
    }
}

impl Ending {
    /// The two words that a callback returned.
    pub fn fees(&self) -> Option<[Word; 2]> {
        let Self::Returned(output) = self else { return None };
        let (bid, ask) = output.get(..64)?.split_at(32);
        Some([bid, ask].map(Word::from_be_slice))
    }

    /// The string that `getName` returned.
    pub fn string(&self) -> Option<&[u8]> {
        match self {
            Self::Returned(output) => decode_string(output),
            _ => None,
        }
    }
}

fn decode_string(encoded: &[u8]) -> Option<&[u8]> {
    let length: usize = Word::from_be_slice(encoded.get(32..64)?).try_into().ok()?;
    encoded.get(64..)?.get(..length)
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(_) => f.write_str("returns"),
            Self::OutOfGas => f.write_str("runs out of gas"),
            Self::Halted(cause) => write!(f, "halts ({cause:?})"),
            Self::Invalid => f.write_str("is not a valid transaction"),
            Self::Reverted(data) => match (data.split_first_chunk(), data.last()) {
                (Some(([0x08, 0xc3, 0x79, 0xa0], reason)), _) => {
                    write!(f, "reverts: {}", String::from_utf8_lossy(decode_string(reason).unwrap_or_default()))
                }
                (Some(([0x4e, 0x48, 0x7b, 0x71], _)), Some(code)) => f.write_str(match code {
                    0x01 => "reverts: `assert` failed",
                    0x11 => "reverts: arithmetic overflow or underflow",
                    0x12 => "reverts: division by zero",
                    0x21 => "reverts: value out of range for the enum",
                    0x32 => "reverts: index out of range",
                    _ => "reverts with a panic",
                }),
                (Some((selector, _)), _) => {
                    write!(f, "reverts with the custom error {:#010x}", u32::from_be_bytes(*selector))
                }
                (None, _) => f.write_str("reverts"),
            },
        }
    }
}

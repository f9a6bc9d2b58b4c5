//! Upper bounds on the gas of solc's code for each construct, stack shuffling included.
//!
//! They are two to three times the usual cost: too high only costs a replay on revm, while too low would hide a
//! breach. The differential tests check them against revm on every call.

use crate::ir::{Op, Operand};

/// Dispatch, and decoding and encoding the arguments.
pub const ENTRY: u64 = 1_200;
/// Dispatch compares selectors one by one.
pub const ENTRY_PER_MEMBER: u64 = 25;
pub const BRANCH: u64 = 45;
pub const JUMP: u64 = 40;
pub const CALL: u64 = 45;
/// An argument, a result or a variable brought to where it is needed, and dropped later.
pub const MOVE: u64 = 9;
pub const MEMORY_ACCESS: u64 = 60;
pub const ALLOCATION: u64 = 250;
pub const ZEROING_PER_CELL: u64 = 90;
/// Copying bytes is a loop over words.
pub const COPY_PER_BYTE: u64 = 4;
pub const COPY: u64 = 350;
pub const REVERT: u64 = 400;
pub const LOG: u64 = 500;
/// A topic, or a word of data.
pub const LOG_PER_WORD: u64 = 450;
pub const LOG_PER_BYTE: u64 = 9;
pub const KECCAK: u64 = 100;
pub const POWER: u64 = 500;
pub const POWER_PER_EXPONENT_BIT: u64 = 200;
pub const CONVERSION: u64 = 20;

pub fn of_operand(operand: Operand) -> u64 {
    match operand {
        // The optimizer computes wide constants or copies them from the code, to save bytes.
        Operand::Const(word) if word.bit_len() > 96 => 50,
        _ => 6,
    }
}

pub fn of_op(op: Op) -> u64 {
    let checked = |int: crate::ir::Int, plain: u64| plain + 45 * u64::from(int.signed) + 30 * u64::from(int.bits < 256);
    match op {
        Op::Copy => 3,
        Op::Add(Some(int)) | Op::Sub(Some(int)) => checked(int, 65),
        Op::Mul(Some(int)) => checked(int, 90),
        Op::Div { int, .. } => checked(int, 65),
        Op::Rem { .. } | Op::AddMod | Op::MulMod => 80,
        Op::Wrap(_) => 25,
        _ => 10,
    }
}

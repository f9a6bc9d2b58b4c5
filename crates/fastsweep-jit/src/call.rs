//! What the interpreter says of a call.

use fastsweep_sol::Span;
use fastsweep_sol::ir::Word;

use crate::gas::Usage;

/// Why a call gave no answer, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub kind: StopKind,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StopKind {
    Reverted(String),
    /// Its loops alone need more gas than it has.
    Endless,
    /// It made too many calls or took too much memory to go on. It runs out of gas, unless solc drops that work.
    Exhausted,
    /// It recursed so deep that only an EVM can tell whether the stack overflows.
    TooDeep,
    /// revm ended the call otherwise, in this way. That is a fault in fastsweep.
    Disputed(String),
}

/// One call on the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub results: Result<[Word; 2], Stop>,
    /// Where each result was last assigned.
    pub assigned_at: [Option<Span>; 2],
    pub usage: Usage,
    /// A lower bound on the gas before refunds.
    pub least_gas: u64,
    /// How many empty slots it left filled.
    pub filled: usize,
}

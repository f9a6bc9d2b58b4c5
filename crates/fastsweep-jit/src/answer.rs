//! What the market gets from a call.

use fastsweep_market::{Fees, MAX_FEE};
use fastsweep_sol::Span;
use fastsweep_sol::ir::Word;

use crate::{Call, GAS_LIMIT, Stop, StopKind};

/// How a call of `afterSwap` ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Quoted(Fees),
    /// The slots stay written, and both old fees stay in force.
    OverCap {
        fees: [Word; 2],
        span: Option<Span>,
    },
    Stopped(Stop),
    /// Its slots alone cost more gas than it has. They were written all the same.
    OutOfGas {
        least_gas: u64,
        filled: usize,
    },
    /// revm says so. With more gas it would use `needed`, if that could be measured.
    OutOfGasOnEvm {
        needed: Option<u64>,
        filled: usize,
    },
}

impl Answer {
    /// Whether the native result is no longer the official one after this.
    pub fn is_fatal(&self) -> bool {
        !matches!(
            self,
            Self::Quoted(_) | Self::OverCap { .. } | Self::Stopped(Stop { kind: StopKind::Reverted(_), .. })
        )
    }

    /// Whether both failed in one way at one place.
    pub(crate) fn fails_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OverCap { span, .. }, Self::OverCap { span: other, .. }) => span == other,
            _ => self == other,
        }
    }

    /// Where it failed.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::OverCap { span, .. } | Self::Stopped(Stop { span, .. }) => *span,
            Self::Quoted(_) | Self::OutOfGas { .. } | Self::OutOfGasOnEvm { .. } => None,
        }
    }
}

impl From<&Call> for Answer {
    fn from(call: &Call) -> Self {
        let &Call { least_gas, filled, .. } = call;
        match &call.results {
            Err(stop) => Self::Stopped(stop.clone()),
            Ok(_) if least_gas > GAS_LIMIT => Self::OutOfGas { least_gas, filled },
            &Ok(fees) => Fees::within_cap(fees).map_or_else(
                || Self::OverCap { fees, span: call.assigned_at[usize::from(fees[0] <= Word::from(MAX_FEE))] },
                Self::Quoted,
            ),
        }
    }
}

//! The note on a run in which too many calls went to the interpreter.

use fastsweep_jit::Bottleneck;
use serde::Serialize;

use crate::engine::prepare::Prepared;

const LEAST_COMPILED_SHARE: f64 = 0.95;
/// Any strategy may spend this many calls in the interpreter while it warms up, so they are no cause for a note.
const WARM_UP_CALLS: u64 = 20_000;

/// Why a run was slow. Its result is still exact.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SlowCalls {
    /// The share of the calls that compiled code finished.
    pub compiled_share: f64,
    /// The line at which compiled code handed one of the other calls to the interpreter.
    pub line: Option<usize>,
    pub cause: &'static str,
}

/// How many calls the interpreter has run since the strategy was prepared.
pub(super) fn interpreted_calls(prepared: &Prepared) -> u64 {
    prepared.native().map_or(0, |native| native.strategy.compile_report().interpreted_calls)
}

impl SlowCalls {
    pub(super) fn of(prepared: &Prepared, interpreted_calls: u64, calls: u64) -> Option<Self> {
        let compiled_share = 1.0 - (interpreted_calls as f64 / calls as f64).min(1.0);
        if interpreted_calls <= WARM_UP_CALLS || compiled_share >= LEAST_COMPILED_SHARE {
            return None;
        }
        let (span, cause) = match prepared.native()?.strategy.bottleneck() {
            Bottleneck::Guard(span) => {
                (Some(span), "a value or a branch there differs from those that the code was compiled for")
            }
            Bottleneck::Gas => (None, "calls this close to the gas limit are checked one by one"),
            Bottleneck::NoCode => (None, "the strategy could not be compiled"),
            Bottleneck::Unknown => (None, "the strategy kept reaching values and branches that were not compiled yet"),
        };
        Some(Self { compiled_share, line: span.map(|span| prepared.source.position(span).line), cause })
    }
}

//! Compiled code of either back end, with what it assumes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fastsweep_market::{Fees, SimdLevel};
use fastsweep_sol::ir::Word;

use crate::family::lock;
use crate::specialise::{Immutable, Request, specialise};
use crate::ssa::{self, Range, Ssa, passes, result, to_integer};
use crate::{Profile, Slots, columns, scalar};

/// How compiled code runs calls. Results never depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackEnd {
    /// One at a time.
    Scalar,
    /// Up to 128 at once, in vectors.
    Columns,
}

/// How compiled code ended a call. A failure's number stands for one place and cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// `gas` is a bound, or zero if the call is unpriced and surely light.
    Quoted {
        fees: Fees,
        gas: u64,
    },
    OverCap {
        failure: u32,
        gas: u64,
    },
    Reverted(u32),
    Abandoned,
}

impl Ending {
    #[inline]
    pub fn returned(failure: u64, fees: Fees, gas: u64) -> Self {
        if failure == 0 { Self::Quoted { fees, gas } } else { Self::OverCap { failure: failure as u32, gas } }
    }
}

pub(crate) enum Machine {
    Scalar(Box<scalar::Code>),
    Columns(Arc<columns::Code>),
}

/// Which immutables code takes as constants, and the range of each of the others.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Immutables {
    pub each: Vec<Immutable>,
    pub parameters: Vec<Range>,
}

impl Immutables {
    /// The parameters of a strategy with these immutables, if it can use the code.
    pub fn parameters_of(&self, immutables: &[Word]) -> Option<Vec<Word>> {
        let mut parameters = Vec::new();
        for (&assumed, &word) in self.each.iter().zip(immutables) {
            match assumed {
                Immutable::Fixed(fixed) if fixed == word => {}
                Immutable::Varied(index) if self.parameters[index].contains(&to_integer(word)) => parameters.push(word),
                _ => return None,
            }
        }
        Some(parameters)
    }
}

pub(crate) struct Code {
    pub machine: Machine,
    pub immutables: Immutables,
    /// What it was compiled from.
    pub ssa: Ssa,
    /// The slots that a call may have written although its fee is above the cap. Empty if no fee can be.
    pub written_over_cap: Vec<usize>,
    /// How many edges the profile had.
    pub edges: usize,
    /// Groups with equal amounts get the same stamp, and so share their memos.
    latest_amounts: Mutex<Arc<[[u64; 2]]>>,
}

/// Specialises, and runs the passes. `inspect` sees the form after each stage, with the stage's name.
pub(crate) fn optimised(
    request: Request,
    profile: &mut Profile,
    verifies: bool,
    mut inspect: impl FnMut(&str, &Ssa),
) -> Option<Ssa> {
    let mut ssa = specialise(request, profile)?;
    let mut finish_stage = |name, ssa: &Ssa| {
        if verifies {
            assert_eq!(ssa.verify(), Ok(()), "after {name}");
        }
        inspect(name, ssa);
    };
    finish_stage("specialise", &ssa);
    for (name, pass) in passes::ALL {
        pass(&mut ssa);
        finish_stage(name, &ssa);
    }
    Some(ssa)
}

impl Code {
    /// `None` if the back end cannot run it.
    pub fn compile(
        ssa: Ssa,
        back_end: BackEnd,
        level: SimdLevel,
        immutables: Immutables,
        edges: usize,
    ) -> Option<Self> {
        let machine = match back_end {
            BackEnd::Scalar => Machine::Scalar(
                scalar::Code::compile(&ssa, immutables.parameters.len(), scalar::Purpose::Running)?.into(),
            ),
            BackEnd::Columns => {
                Machine::Columns(columns::Code::compile(&ssa, &immutables.parameters, level).ok()?.into())
            }
        };
        let results = &ssa[ssa.functions[0].label];
        let may_be_nonzero = |index| results.get(index).is_some_and(|&value| *ssa.range(value) != Range::exactly(0));
        let written_over_cap = if may_be_nonzero(result::FAILURE) { ssa.written_slots.clone() } else { Vec::new() };
        Some(Self { machine, immutables, ssa, written_over_cap, edges, latest_amounts: Mutex::default() })
    }

    pub fn back_end(&self) -> BackEnd {
        match self.machine {
            Machine::Scalar(_) => BackEnd::Scalar,
            Machine::Columns(_) => BackEnd::Columns,
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.machine {
            Machine::Scalar(code) => code.machine.bytes,
            Machine::Columns(code) => code.machine.bytes,
        }
    }

    /// Whether the slots are as narrow as the code assumes. Its own calls keep them so.
    pub fn admits(&self, slots: &Slots) -> bool {
        ssa::admits(&self.ssa.slot_widths, slots)
    }

    pub fn admits_in_slot(&self, slot: usize, word: Word) -> bool {
        self.ssa.slot_widths[slot].is_none_or(|width| width.admits(word))
    }

    /// What each charge adds to the two sums, at these prices. Unpriced code has no edges.
    ///
    /// One more entry follows, which starts with a *stamp*: a multiple of 2^32 that no other code or amounts have.
    pub fn amounts(&self, prices: &[u64]) -> Arc<[[u64; 2]]> {
        static STAMPS: AtomicU64 = AtomicU64::new(1);
        let mut amounts = ssa::amounts(&self.ssa.charges, prices);
        let mut latest = lock(&self.latest_amounts);
        if latest.split_last().is_none_or(|(_, earlier)| earlier != amounts) {
            amounts.push([STAMPS.fetch_add(1, Relaxed) << u32::BITS, 0]);
            *latest = amounts.into();
        }
        latest.clone()
    }
}

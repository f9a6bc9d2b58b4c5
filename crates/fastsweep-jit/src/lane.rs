//! One simulation's instance of a strategy, and a group of them for the market to call.

use std::sync::Arc;

use fastsweep_market::{Board, Feed, Fees, Lanes, MAX_FEE, Markets, Observer, Strategies};
use fastsweep_sol::Span;
use fastsweep_sol::ir::Word;

use crate::memory::with_memory;
use crate::narrow::{Code, Exit, State};
use crate::{Call, GAS_LIMIT, GasUse, Slots, Stop, StopKind, Strategy};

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

/// A call that did not quote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    pub step: u32,
    pub answer: Answer,
}

/// What went wrong in one simulation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// For each kind of failure at each place in the source: the first such call, and how many there were.
    pub failures: Vec<(Incident, u64)>,
    /// A call after which the native result is not the official one. The lane ignores all later trades.
    pub fatal: Option<Incident>,
    pub gas: GasUse,
}

pub struct Lane<'a> {
    state: State,
    /// Code whose assumptions the slots meet.
    code: Option<Arc<Code>>,
    strategy: &'a Strategy,
    pub tally: Tally,
}

impl<'a> Lane<'a> {
    pub fn new(strategy: &'a Strategy, slots: &Slots) -> Self {
        let mut lane = Self { state: State::new(*slots), code: None, strategy, tally: Tally::default() };
        lane.adopt_code();
        lane
    }

    pub fn slots(&self) -> &Slots {
        &self.state.slots
    }

    /// Whether the next call tries the narrow tier.
    pub fn is_compiled(&self) -> bool {
        self.code.is_some()
    }

    /// Answers the trade in one lane of the board, and quotes there.
    ///
    /// There is a bound on the call's gas unless it stopped, or unpriced code knows it to be low.
    pub fn call(&mut self, board: &mut Board, lane: usize) -> (Answer, Option<u64>) {
        with_memory(|memory| match self.try_narrow(board, lane, memory) {
            Exit::Light => (Answer::Quoted(self.state.fees()), None),
            Exit::Metered(bound) => (Answer::Quoted(self.state.fees()), Some(bound)),
            Exit::Abandoned => self.fall_back(board, lane, memory),
        })
    }

    #[inline(always)]
    fn try_narrow(&mut self, board: &mut Board, lane: usize, memory: &mut [u8]) -> Exit {
        let exit = self.code.as_ref().map_or(Exit::Abandoned, |code| code.run(&mut self.state, board, lane, memory));
        if let Exit::Metered(bound) = exit {
            self.tally.gas.note(bound, self.strategy.pricer().is_some());
        }
        exit
    }

    #[cold]
    fn fall_back(&mut self, board: &mut Board, lane: usize, memory: &mut [u8]) -> (Answer, Option<u64>) {
        if let Some(fatal) = &self.tally.fatal {
            return (fatal.answer.clone(), None);
        }
        let trade = board.trade(lane);
        let (answer, bound) = self.strategy.fall_back(&trade.words().map(Word::from), &mut self.state.slots, memory);
        let tally = &mut self.tally;
        let incident = || Incident { step: trade.timestamp, answer: answer.clone() };
        match answer {
            Answer::Quoted(fees) => board.quote(lane, fees),
            _ if answer.is_fatal() => tally.fatal = Some(incident()),
            _ => {
                let place = |answer: &Answer| (std::mem::discriminant(answer), answer.span());
                match tally.failures.iter_mut().find(|(first, _)| place(&first.answer) == place(&answer)) {
                    Some((_, count)) => *count += 1,
                    None => tally.failures.push((incident(), 1)),
                }
            }
        }
        if let Some(bound) = bound {
            tally.gas.note(bound, self.strategy.pricer().is_some());
        }
        self.adopt_code();
        (answer, bound)
    }

    fn adopt_code(&mut self) {
        let code = self.tally.fatal.is_none().then(|| self.strategy.code()).flatten();
        self.code = code.filter(|code| code.admits(&self.state.slots));
        if let Some((code, pricer)) = self.code.as_ref().zip(self.strategy.pricer()) {
            self.state.set_prices(pricer.table(code.edges));
        }
    }
}

/// The strategies of one [`Markets`], a lane each.
pub struct Group<'a>(pub Vec<Lane<'a>>);

impl Group<'_> {
    /// Plays the feed's current stretch.
    pub fn play(&mut self, markets: &mut Markets, feed: &Feed, observer: Option<&mut dyn Observer>) {
        with_memory(|memory| markets.play(feed, Some(&mut Playing { lanes: &mut self.0, memory }), observer));
    }
}

struct Playing<'a, 'b> {
    lanes: &'a mut [Lane<'b>],
    memory: &'a mut [u8],
}

impl Strategies for Playing<'_, '_> {
    fn after_swap(&mut self, lanes: Lanes, board: &mut Board) {
        for index in lanes.iter() {
            let lane = &mut self.lanes[index];
            if let Exit::Abandoned = lane.try_narrow(board, index, self.memory) {
                lane.fall_back(board, index, self.memory);
            }
        }
    }
}

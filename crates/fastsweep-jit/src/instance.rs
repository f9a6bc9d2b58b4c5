//! One simulation's instance of a strategy: its slots, and the tally of its failed calls.

use fastsweep_market::Board;
use fastsweep_sol::ir::Word;

use crate::code::Code;
use crate::{Answer, GasUse, Slots, Strategy, scalar};

/// A call that did not quote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    pub step: u32,
    pub answer: Answer,
}

/// What went wrong in one simulation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// For each cause at each place in the source: the first such call, and how many there were.
    pub failures: Vec<(Incident, u64)>,
    /// A call after which the native result is not the official one. All later trades are ignored.
    pub fatal: Option<Incident>,
    pub gas: GasUse,
    /// The calls that compiled code did not finish.
    pub interpreted_calls: u64,
}

pub(crate) struct Instance<'a> {
    pub strategy: &'a Strategy,
    pub state: scalar::State,
    pub tally: Tally,
    /// Whether its group's code can run it.
    pub is_compiled: bool,
    /// The immutables that this code reads at run time.
    pub parameters: Vec<Word>,
    /// Each of the code's failure numbers that has come up, with its entry in the tally. The first call with a number
    /// goes to the interpreter, which says what it means.
    failure_numbers: Vec<(u32, usize)>,
}

impl<'a> Instance<'a> {
    pub fn new(strategy: &'a Strategy, slots: Slots) -> Self {
        let (tally, parameters, failure_numbers) = Default::default();
        Self { strategy, state: scalar::State::new(slots), tally, is_compiled: false, parameters, failure_numbers }
    }

    pub fn admit_to(&mut self, code: Option<&Code>) {
        let code = code.filter(|code| self.tally.fatal.is_none() && code.admits(&self.state.slots));
        let parameters = code.and_then(|code| code.immutables.parameters_of(self.strategy.immutables()));
        self.is_compiled = parameters.is_some();
        self.parameters = parameters.unwrap_or_default();
    }

    fn entry_of(&self, failure: u32) -> Option<usize> {
        self.failure_numbers.iter().find(|&&(number, _)| number == failure).map(|&(_, entry)| entry)
    }

    pub fn knows(&self, failure: u32) -> bool {
        self.entry_of(failure).is_some()
    }

    pub fn forget_failure_numbers(&mut self) {
        self.failure_numbers.clear();
    }

    pub fn forget_fees_above_cap(&mut self) {
        let failures = &self.tally.failures;
        self.failure_numbers.retain(|&(_, entry)| !matches!(failures[entry].0.answer, Answer::OverCap { .. }));
    }

    /// The answer of an earlier call, if this one must be the same: it has that failure, or that call was fatal.
    pub fn repeat(&mut self, failure: Option<u32>) -> Option<&Answer> {
        if self.tally.fatal.is_some() {
            return self.tally.fatal.as_ref().map(|fatal| &fatal.answer);
        }
        let entry = self.entry_of(failure?)?;
        let (first, count) = &mut self.tally.failures[entry];
        *count += 1;
        Some(&first.answer)
    }

    /// Runs a call on the interpreter. `failure` is the number that compiled code has given it, if any.
    #[cold]
    pub fn interpret(
        &mut self,
        board: &mut Board,
        lane: usize,
        failure: Option<u32>,
        memory: &mut [u8],
    ) -> (Answer, Option<u64>) {
        let trade = board.trade(lane);
        self.tally.interpreted_calls += 1;
        if failure.is_none() {
            self.strategy.note_miss(board, lane, &self.state.slots);
        }
        let (answer, bound) = self.strategy.fall_back(&trade.words().map(Word::from), &mut self.state.slots, memory);
        let incident = || Incident { step: trade.timestamp, answer: answer.clone() };
        match answer {
            Answer::Quoted(fees) => board.quote(lane, fees),
            _ if answer.is_fatal() => self.tally.fatal = Some(incident()),
            _ => {
                let failures = &mut self.tally.failures;
                let entry =
                    failures.iter().position(|(first, _)| first.answer.fails_like(&answer)).unwrap_or_else(|| {
                        failures.push((incident(), 0));
                        failures.len() - 1
                    });
                failures[entry].1 += 1;
                self.failure_numbers.extend(failure.map(|number| (number, entry)));
            }
        }
        if let Some(bound) = bound {
            self.tally.gas.note(bound, self.strategy.is_priced());
        }
        (answer, bound)
    }
}

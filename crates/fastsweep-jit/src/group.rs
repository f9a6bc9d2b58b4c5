//! Simulations that run together, and the way from a trade to compiled code or the interpreter.

mod oracle;
mod play;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastsweep_kernels::{MOST_ROWS, Mask, lanes_of};
use fastsweep_market::Board;
use fastsweep_sol::ir::Word;
use smallvec::SmallVec;

use crate::code::{Code, Ending, Machine};
use crate::columns::Batch;
use crate::instance::Instance;
use crate::memory::with_memory;
use crate::{Answer, BackEnd, Slots, Strategy, Tally, scalar};
use oracle::Oracle;
pub use oracle::SlotValues;
pub use play::Venue;

/// The boards of some markets, by simulation.
pub(crate) struct Boards<'a, 'b> {
    pub boards: &'a mut [&'b mut Board],
    /// Each simulation's board, and its lane there.
    pub places: &'a [(usize, usize)],
}

impl Boards<'_, '_> {
    #[inline(always)]
    pub fn get(&self, simulation: usize) -> (&Board, usize) {
        let (board, lane) = self.places[simulation];
        (self.boards[board], lane)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, simulation: usize) -> (&mut Board, usize) {
        let (board, lane) = self.places[simulation];
        (self.boards[board], lane)
    }
}

/// Simulations of one family of strategies.
pub struct Group<'a> {
    instances: Vec<Instance<'a>>,
    wanted: BackEnd,
    code: Option<Arc<Code>>,
    /// With column code, this has the slots of each instance that the code admits.
    batch: Option<Batch>,
    prices: Arc<[u64]>,
    amounts: Arc<[[u64; 2]]>,
    /// Whether the interpreter has run since the code and the prices were fetched.
    is_stale: bool,
    /// Whether the code may not admit every instance.
    has_outsiders: bool,
    oracle: Option<Oracle<'a>>,
    /// During a call of scalar code: those that it may write although its fees are above the cap.
    slots_before: Vec<Word>,
    /// Since the stretch began: the calls, and the time spent on compiling.
    calls: u64,
    compile_time: Duration,
}

impl<'a> Group<'a> {
    /// Takes each simulation's strategy and its first slots. The strategies must [share code](Strategy::shares_code).
    ///
    /// `back_end` answers single calls. [`Self::play`] makes its own choice.
    pub fn new(members: impl IntoIterator<Item = (&'a Strategy, Slots)>, back_end: BackEnd) -> Self {
        let instances: Vec<_> = members.into_iter().map(|(strategy, slots)| Instance::new(strategy, slots)).collect();
        assert!(instances.iter().all(|instance| instance.strategy.shares_code(instances[0].strategy)));
        Self {
            has_outsiders: false,
            instances,
            wanted: back_end,
            code: None,
            batch: None,
            prices: Arc::default(),
            amounts: Arc::default(),
            is_stale: true,
            oracle: None,
            slots_before: Vec::new(),
            calls: 0,
            compile_time: Duration::ZERO,
        }
    }

    /// Answers these simulations' trades, and quotes on their boards.
    #[inline]
    pub(crate) fn answer(
        &mut self,
        mut called: impl ExactSizeIterator<Item = usize>,
        boards: &mut Boards,
        memory: &mut [u8],
    ) {
        self.refresh();
        self.calls += called.len() as u64;
        if self.batch.is_some() {
            return self.answer_in_columns(&called.collect::<SmallVec<[usize; 32]>>(), boards, memory);
        }
        while let Some((simulation, ending)) = self.run_scalar(&mut called, boards, memory) {
            self.settle(simulation, ending, boards, memory, |_, _| ());
        }
    }

    /// Like [`Self::answer`], without a copy of the list for column code.
    fn answer_listed(&mut self, called: &[usize], boards: &mut Boards, memory: &mut [u8]) {
        self.refresh();
        if self.batch.is_none() {
            return self.answer(called.iter().copied(), boards, memory);
        }
        self.calls += called.len() as u64;
        self.answer_in_columns(called, boards, memory);
    }

    #[inline(never)]
    fn answer_in_columns(&mut self, called: &[usize], boards: &mut Boards, memory: &mut [u8]) {
        if !self.has_outsiders {
            return self.answer_admitted(called, boards, memory);
        }
        let (inside, outside): (Vec<_>, Vec<_>) = called.iter().partition(|&&it| self.instances[it].is_compiled);
        self.answer_admitted(&inside, boards, memory);
        for simulation in outside {
            self.settle(simulation, Ending::Abandoned, boards, memory, |_, _| ());
        }
    }

    fn answer_admitted(&mut self, called: &[usize], boards: &mut Boards, memory: &mut [u8]) {
        for simulations in called.chunks(fastsweep_kernels::LANES) {
            for lane in lanes_of(self.run_columns(simulations, boards)) {
                let ending = self.batch_ending(lane);
                self.settle_lane(simulations[lane], lane, ending, boards, memory);
            }
        }
    }

    /// Answers one simulation's trade in full. There is a bound on its gas unless it stopped, or unpriced code knows it
    /// to be low.
    pub(crate) fn explain(
        &mut self,
        simulation: usize,
        boards: &mut Boards,
        memory: &mut [u8],
    ) -> (Answer, Option<u64>) {
        self.refresh();
        // Only the interpreter can say what a fee above the cap was.
        self.instances[simulation].forget_fees_above_cap();
        let ending = match self.batch {
            Some(_) if self.instances[simulation].is_compiled => {
                self.run_columns(&[simulation], boards);
                self.batch_ending(0)
            }
            Some(_) => Ending::Abandoned,
            None => match self.run_scalar(&mut std::iter::once(simulation), boards, memory) {
                Some((_, ending)) => ending,
                None => self.instances[simulation].state.ending(scalar::QUOTED),
            },
        };
        match ending {
            Ending::Quoted { fees, gas } => (Answer::Quoted(fees), Some(gas).filter(|&gas| gas > 0)),
            _ => self.settle(simulation, ending, boards, memory, |answer, bound| (answer.clone(), bound)),
        }
    }

    /// Runs calls until one does not quote, and returns that one. A light call is so short that this loop is a good
    /// part of it.
    #[inline(always)]
    fn run_scalar(
        &mut self,
        waiting: &mut impl Iterator<Item = usize>,
        boards: &mut Boards,
        memory: &mut [u8],
    ) -> Option<(usize, Ending)> {
        let Some(Code { machine: Machine::Scalar(machine), written_over_cap, .. }) = self.code.as_deref() else {
            return waiting.next().map(|simulation| (simulation, Ending::Abandoned));
        };
        let mut caller = machine.caller(&self.amounts, memory);
        let (instances, places, boards) = (&mut self.instances[..], boards.places, &mut boards.boards[..]);
        let may_exceed_cap = !written_over_cap.is_empty();
        for simulation in waiting {
            let (instance, (board, lane)) = (&mut instances[simulation], places[simulation]);
            if !instance.is_compiled {
                return Some((simulation, Ending::Abandoned));
            }
            if may_exceed_cap {
                self.slots_before.clear();
                self.slots_before.extend(written_over_cap.iter().map(|&slot| instance.state.slots[slot]));
            }
            let status = caller.call(&mut instance.state, &instance.parameters, boards[board], lane);
            if status == scalar::QUOTED {
                continue;
            }
            let ending = instance.state.ending(status);
            if matches!(ending, Ending::OverCap { failure, .. } if !instance.knows(failure)) {
                let before = written_over_cap.iter().zip(&self.slots_before);
                before.for_each(|(&slot, &word)| instance.state.slots[slot] = word);
            }
            return Some((simulation, ending));
        }
        None
    }

    /// Returns the lanes that did not quote.
    fn run_columns(&mut self, simulations: &[usize], boards: &mut Boards) -> Mask {
        self.batch.as_mut().expect("there is column code").run(simulations, boards, &self.amounts)
    }

    fn batch_ending(&mut self, lane: usize) -> Ending {
        self.batch.as_mut().map_or(Ending::Abandoned, |batch| batch.ending(lane))
    }

    fn settle_lane(&mut self, simulation: usize, lane: usize, ending: Ending, boards: &mut Boards, memory: &mut [u8]) {
        if let (Ending::OverCap { failure, .. }, Some(batch)) = (ending, &mut self.batch)
            && self.instances[simulation].knows(failure)
        {
            batch.store(1 << lane);
        }
        self.settle(simulation, ending, boards, memory, |_, _| ());
    }

    /// Deals with a call that compiled code did not quote for. A failure that has happened before is only counted.
    /// `read` gets the answer, and the bound on its gas if the interpreter gave one.
    fn settle<T>(
        &mut self,
        simulation: usize,
        ending: Ending,
        boards: &mut Boards,
        memory: &mut [u8],
        read: fn(&Answer, Option<u64>) -> T,
    ) -> T {
        let instance = &mut self.instances[simulation];
        let (failure, gas) = match ending {
            Ending::OverCap { failure, gas } => (Some(failure), gas),
            Ending::Reverted(failure) => (Some(failure), 0),
            _ => (None, 0),
        };
        if let Some(answer) = instance.repeat(failure) {
            let answer = read(answer, None);
            instance.state.peak_gas = instance.state.peak_gas.max(gas);
            return answer;
        }

        self.fetch_slots(simulation);
        let (board, lane) = boards.get_mut(simulation);
        let (answer, bound) = self.instances[simulation].interpret(board, lane, failure, memory);
        self.admit(simulation);
        self.is_stale = true;
        read(&answer, bound)
    }

    /// Brings an instance's own slots and peak of gas up to date.
    fn fetch_slots(&mut self, simulation: usize) {
        let instance = &mut self.instances[simulation];
        if let Some(batch) = self.batch.as_ref().filter(|_| instance.is_compiled) {
            batch.read_row(simulation, &mut instance.state.slots);
            instance.state.peak_gas = instance.state.peak_gas.max(batch.peak_gas(simulation));
        }
    }

    /// Lets an instance use the code, if its slots and immutables are as that assumes.
    fn admit(&mut self, simulation: usize) {
        let instance = &mut self.instances[simulation];
        instance.admit_to(self.code.as_deref());
        self.has_outsiders |= !instance.is_compiled;
        if let Some(batch) = self.batch.as_mut().filter(|_| instance.is_compiled) {
            batch.write_row(simulation, &instance.state.slots, &instance.parameters);
        }
    }

    /// Takes up new code and new prices, if there are any.
    #[inline]
    pub(crate) fn refresh(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            let started = Instant::now();
            self.fetch_code();
            self.compile_time += started.elapsed();
        }
    }

    #[cold]
    fn fetch_code(&mut self) {
        let Some(strategy) = self.instances.first().map(|instance| instance.strategy) else { return };
        let back_end = if self.instances.len() <= MOST_ROWS { self.wanted } else { BackEnd::Scalar };
        let Some(code) = strategy.code(back_end) else { return };
        let prices = strategy.prices(code.edges).unwrap_or_else(|| self.prices.clone());
        let is_new = self.code.as_ref().is_none_or(|old| !Arc::ptr_eq(old, &code));
        if is_new || !Arc::ptr_eq(&prices, &self.prices) {
            self.amounts = code.amounts(&prices);
            self.prices = prices;
        }
        if !is_new {
            return;
        }
        let simulations = 0..self.instances.len();
        simulations.clone().for_each(|simulation| self.fetch_slots(simulation));
        self.batch = match &code.machine {
            Machine::Columns(machine) => Some(Batch::new(machine.clone())),
            Machine::Scalar(_) => None,
        };
        self.code = Some(code);
        self.has_outsiders = false;
        for simulation in simulations {
            self.instances[simulation].forget_failure_numbers();
            self.admit(simulation);
        }
    }

    /// Answers a trade in each lane of one board, where the simulations are in order.
    pub fn after_swap(&mut self, board: &mut Board) {
        let places: Vec<_> = (0..self.instances.len()).map(|lane| (0, lane)).collect();
        let mut boards = Boards { boards: &mut [board], places: &places };
        with_memory(|memory| self.answer(0..places.len(), &mut boards, memory));
    }

    pub fn slots(&mut self, simulation: usize) -> &Slots {
        self.fetch_slots(simulation);
        &self.instances[simulation].state.slots
    }

    /// What has gone wrong in a simulation so far.
    pub fn tally(&self, simulation: usize) -> Tally {
        let Instance { tally, strategy, state, .. } = &self.instances[simulation];
        let mut tally = tally.clone();
        if let peak @ 1.. = state.peak_gas.max(self.batch.as_ref().map_or(0, |batch| batch.peak_gas(simulation))) {
            tally.gas.note(peak, strategy.is_priced());
        }
        tally
    }
}

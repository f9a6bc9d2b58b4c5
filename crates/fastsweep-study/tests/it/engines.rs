//! One call through the interpreter, scalar code, columns and revm, which must all agree.

use fastsweep_evm::{Artifact, Contract, Ending, Machine};
use fastsweep_jit::{Answer, BackEnd, Call, Group, Lane, Options, Profiles, SAFE_GAS, Stop, StopKind, Strategy, Tally};
use fastsweep_market::{Board, LANES, simd_levels};
use fastsweep_sol::ir::{Entry, Program, Slots, Word};
use fastsweep_study::Bytecode;

use crate::support::RESERVES;

/// Gas is compared with the screen's bounds, and is not to end a call.
const PLENTY_OF_GAS: u64 = 30_000_000;

/// A call: the slots that it finds, and its trade in the first lane.
#[derive(Clone)]
pub struct Case {
    pub slots: Slots,
    pub board: Board,
}

pub struct Engines {
    program: Program,
    interpreted: Strategy,
    contract: Contract,
    machine: Machine,
}

fn expect(holds: bool, complaint: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint()) }
}

impl Engines {
    /// Deploys on both, and compares the calls before the first trade. Returns the slots after them too.
    pub fn new(program: Program, artifact: &Artifact) -> Result<(Self, Slots), String> {
        let mut machine = Machine::default();
        let contract = machine.deploy(artifact).map_err(|receipt| format!("revm cannot deploy it: {receipt:?}"))?;
        let interpreted = Strategy::deploy(program.clone(), &Profiles::default(), Options::default());
        expect(interpreted.constructor().results.is_ok(), || {
            format!("the constructor stops: {:?}", interpreted.constructor())
        })?;

        let ((call, name), named) =
            (interpreted.name(), machine.call(&contract, Entry::GetName, &[], &mut Slots::default()));
        expect(named.ending.string() == Some(&name), || format!("the name is {name:?} against {named:?}"))?;
        expect(named.gas_needed <= call.usage.static_bound(), || format!("getName: {named:?} is above {call:?}"))?;

        let opening = interpreted.open(RESERVES);
        let mut engines = Self { program, interpreted, contract, machine };
        engines.against_revm(
            Entry::AfterInitialize,
            &RESERVES.map(Word::from),
            Slots::default(),
            &opening.call,
            &opening.slots,
        )?;
        Ok((engines, opening.slots))
    }

    fn against_revm(
        &mut self,
        entry: Entry,
        inputs: &[Word],
        mut slots: Slots,
        call: &Call,
        after: &Slots,
    ) -> Result<(), String> {
        let receipt = self.machine.call_with_limit(&self.contract, entry, inputs, &mut slots, PLENTY_OF_GAS);
        let agrees = match &call.results {
            Ok(fees) => receipt.ending.fees() == Some(*fees),
            Err(Stop { kind: StopKind::Reverted(_), .. }) => matches!(receipt.ending, Ending::Reverted(_)),
            Err(Stop { kind: StopKind::Endless | StopKind::Exhausted, .. }) => {
                return expect(receipt.gas_needed > entry.gas_limit(), || format!("exhausted, but {receipt:?}"));
            }
            Err(Stop { kind: StopKind::TooDeep, .. }) => return Ok(()),
            Err(Stop { kind: StopKind::Disputed(_), .. }) => false,
        };
        expect(agrees && slots == *after, || {
            format!("{inputs:?}\ninterpreter: {call:?}\n{after:?}\nrevm: {receipt:?}\n{slots:?}")
        })?;
        let bounds = call.least_gas..=call.usage.static_bound();
        expect(bounds.contains(&receipt.gas_needed), || {
            format!("revm needs {} gas, outside {bounds:?}", receipt.gas_needed)
        })
    }

    fn interpret(&self, case: &Case) -> (Call, Slots) {
        let mut slots = case.slots;
        (self.interpreted.interpret(&case.board.trade(0).words().map(Word::from), &mut slots, None), slots)
    }

    /// The interpreter's result, once revm has confirmed it.
    pub fn check_interpreter(&mut self, case: &Case) -> Result<(Call, Slots), String> {
        let (call, after) = self.interpret(case);
        self.against_revm(Entry::AfterSwap, &case.board.trade(0).words().map(Word::from), case.slots, &call, &after)?;
        Ok((call, after))
    }

    /// Compiles from a profile of the `seen` cases, and checks both back ends on all of them against the interpreter: with
    /// the static bound on every call, as by default where code may skip it, and with prices.
    pub fn check_compiled(&self, cases: &[Case], seen: std::ops::Range<usize>) -> Result<Coverage, String> {
        let profiles = Profiles::default();
        let deploy = |options| Strategy::deploy(self.program.clone(), &profiles, options);
        let learner = deploy(Options { warm_up: u64::MAX, ..Options::default() });
        for case in &cases[seen.clone()] {
            Lane::new(&learner, &case.slots).call(&mut case.board.clone(), 0);
        }
        // All code is compiled before any miss can add to the profile.
        let at_once = Options { warm_up: 1, recompiles: false, verifies: true, ..Options::default() };
        let [metered, skipping] = [0, SAFE_GAS].map(|estimate_above| deploy(Options { estimate_above, ..at_once }));
        let at_each_level: Vec<_> = simd_levels().into_iter().map(|simd| deploy(Options { simd, ..at_once })).collect();
        for strategy in [&metered, &skipping] {
            strategy.compile(BackEnd::Scalar).ok_or("there is no scalar code")?;
        }
        for strategy in at_each_level.iter().chain([&metered]) {
            strategy.compile(BackEnd::Columns);
        }
        let expected: Vec<_> = cases.iter().map(|case| self.interpret(case)).collect();
        self.check_scalar(&metered, cases, &expected, Some(seen.clone()))?;
        self.check_scalar(&skipping, cases, &expected, None)?;

        let bytecode = || Box::new(Bytecode::from(self.contract.clone()));
        let interpreted = deploy(Options { warm_up: u64::MAX, ..Options::default() }).priced_by(bytecode());
        let priced = deploy(at_once).priced_by(bytecode());
        let priced_alike = self.check_prices(cases, [&interpreted, &priced]);
        let priced_alike = priced_alike.and_then(|()| check_columns(&priced, &interpreted, cases).map(drop));
        // solc may move a power into the one branch that uses it. The prices notice, and a run then turns to revm.
        cases.iter().for_each(|case| _ = Lane::new(&interpreted, &case.slots).call(&mut case.board.clone(), 0));
        if !(interpreted.has_false_prices() && self.program.to_string().contains("pow.")) {
            priced_alike?;
        }

        for strategy in &at_each_level {
            check_columns(strategy, &learner, cases)?;
        }
        let missed = check_columns(&metered, &learner, cases)?;
        let is_ordinary = |&index: &usize| is_ordinary(&expected[index].0);
        let has_columns = metered.compile(BackEnd::Columns) == Some(BackEnd::Columns);
        let ordinary = seen.filter(is_ordinary).filter(|_| has_columns);
        Ok(Coverage { calls: ordinary.clone().count(), in_columns: ordinary.filter(|&index| !missed[index]).count() })
    }

    /// With `seen` cases, the code must give every call's bound, and must finish the ordinary ones among those.
    fn check_scalar(
        &self,
        strategy: &Strategy,
        cases: &[Case],
        expected: &[(Call, Slots)],
        seen: Option<std::ops::Range<usize>>,
    ) -> Result<(), String> {
        for (index, (case, (call, after))) in cases.iter().zip(expected).enumerate() {
            let mut lane = Lane::new(strategy, &case.slots);
            let (answer, bound) = lane.call(&mut case.board.clone(), 0);
            let context = || format!("case {index} of {seen:?}: {:?}\n{:?}", case.board.trade(0), case.slots);
            let static_bound = call.results.is_ok().then(|| call.usage.static_bound());
            let is_rightly_skipped = seen.is_none() && bound.is_none() && call.usage.static_bound() <= SAFE_GAS;
            let agrees = answer == Answer::from(call) && lane.slots() == after;
            expect(agrees && (bound == static_bound || is_rightly_skipped), || {
                format!(
                    "{}\nscalar: {answer:?} {bound:?} {:?}\ninterpreter: {call:?}\n{after:?}",
                    context(),
                    lane.slots()
                )
            })?;
            // Otherwise the code would be slow for good.
            let must_finish = seen.as_ref().is_some_and(|seen| seen.contains(&index)) && is_ordinary(call);
            expect(!must_finish || lane.tally().interpreted_calls == 0, || {
                // One miss in 61 is kept.
                (0..61).for_each(|_| _ = Lane::new(strategy, &case.slots).call(&mut case.board.clone(), 0));
                format!("scalar code abandons at {:?} {}", strategy.bottleneck(), context())
            })?;
        }
        Ok(())
    }

    /// Both must give each case the same price, whatever they have learnt, and it must cover revm's gas.
    fn check_prices(&self, cases: &[Case], strategies: [&Strategy; 2]) -> Result<(), String> {
        let call = |strategy, case: &Case| Lane::new(strategy, &case.slots).call(&mut case.board.clone(), 0);
        cases.iter().rev().for_each(|case| _ = call(strategies[1], case));
        let mut machine = Machine::default();
        for case in cases {
            let inputs = case.board.trade(0).words().map(Word::from);
            let receipt = machine.call(&self.contract, Entry::AfterSwap, &inputs, &mut case.slots.clone());
            let [interpreted, compiled] = strategies.map(|strategy| call(strategy, case));
            let covers = receipt.ending.fees().is_none() == compiled.1.is_none()
                && compiled.1.is_none_or(|price| price >= receipt.gas_needed);
            expect(interpreted == compiled && covers, || {
                format!("{inputs:?}\npriced: {interpreted:?}\ncompiled: {compiled:?}\nrevm: {receipt:?}")
            })?;
        }
        expect(!strategies.iter().any(|strategy| strategy.has_false_prices()), || {
            "a replay contradicts the prices".to_owned()
        })
    }
}

/// Of the ordinary calls in a profile, how many the column code finishes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub calls: usize,
    pub in_columns: usize,
}

impl std::iter::Sum for Coverage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self { calls: a.calls + b.calls, in_columns: a.in_columns + b.in_columns })
    }
}

/// Whether a call quotes, far from the gas limit.
fn is_ordinary(call: &Call) -> bool {
    matches!(Answer::from(call), Answer::Quoted(_))
        && call.usage.fills < 3
        && call.usage.transaction_and_slots() < 200_000
}

/// Runs the cases side by side, each twice, so that compiled code also counts failures. Returns for each case whether
/// its first call went to the interpreter.
fn check_columns(strategy: &Strategy, reference: &Strategy, cases: &[Case]) -> Result<Vec<bool>, String> {
    let mut missed = Vec::new();
    for cases in cases.chunks(LANES) {
        let mut board = Board::default();
        for (lane, case) in cases.iter().enumerate() {
            let own = &case.board;
            (board.is_buy[lane], board.step[lane]) = (own.is_buy[0], own.step[0]);
            (board.amount_x[lane], board.amount_y[lane]) = (own.amount_x[0], own.amount_y[0]);
            (board.reserve_x[lane], board.reserve_y[lane]) = (own.reserve_x[0], own.reserve_y[0]);
        }
        let mut group = Group::new(cases.iter().map(|case| (strategy, case.slots)), BackEnd::Columns);
        let mut lanes: Vec<_> = cases.iter().map(|case| Lane::new(reference, &case.slots)).collect();
        let mut expected_board = board.clone();
        for round in 0..2 {
            group.after_swap(&mut board);
            for (index, lane) in lanes.iter_mut().enumerate() {
                lane.call(&mut expected_board, index);
                let state = |tally, slots: &Slots, board: &Board| {
                    (Tally { interpreted_calls: 0, ..tally }, *slots, board.bid_fee[index], board.ask_fee[index])
                };
                let found = state(group.tally(index), group.slots(index), &board);
                let wanted = state(lane.tally(), lane.slots(), &expected_board);
                expect(found == wanted, || {
                    let (trade, slots) = (board.trade(index), cases[index].slots);
                    format!(
                        "call {round} with {:?}: {trade:?}\n{slots:?}\ncolumns: {found:?}\ninterpreter: {wanted:?}",
                        strategy.options()
                    )
                })?;
                missed.extend((round == 0).then(|| group.tally(index).interpreted_calls > 0));
            }
        }
    }
    Ok(missed)
}

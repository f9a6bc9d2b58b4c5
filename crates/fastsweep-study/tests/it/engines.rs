//! One call through the general tier, the narrow tier and revm, which must all agree.

use fastsweep_evm::{Artifact, Contract, Ending, Machine};
use fastsweep_jit::{Answer, Call, Lane, Options, Profiles, SAFE_GAS, Stop, StopKind, Strategy};
use fastsweep_market::Board;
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
    general: Strategy,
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
        let general = Strategy::deploy(program.clone(), &Profiles::default(), Options::default());
        expect(general.constructor().results.is_ok(), || {
            format!("the constructor stops: {:?}", general.constructor())
        })?;

        let ((call, name), named) =
            (general.name(), machine.call(&contract, Entry::GetName, &[], &mut Slots::default()));
        expect(named.ending.string() == Some(&name), || format!("the name is {name:?} against {named:?}"))?;
        expect(named.gas_needed <= call.usage.static_bound(), || format!("getName: {named:?} is above {call:?}"))?;

        let opening = general.open(RESERVES);
        let mut engines = Self { program, general, contract, machine };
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
            format!("{inputs:?}\ngeneral: {call:?}\n{after:?}\nrevm: {receipt:?}\n{slots:?}")
        })?;
        let bounds = call.least_gas..=call.usage.static_bound();
        expect(bounds.contains(&receipt.gas_needed), || {
            format!("revm needs {} gas, outside {bounds:?}", receipt.gas_needed)
        })
    }

    fn interpret(&self, case: &Case) -> (Call, Slots) {
        let mut slots = case.slots;
        (self.general.interpret(&case.board.trade(0).words().map(Word::from), &mut slots, None), slots)
    }

    /// The general tier's result, once revm has confirmed it.
    pub fn check_general(&mut self, case: &Case) -> Result<(Call, Slots), String> {
        let (call, after) = self.interpret(case);
        self.against_revm(Entry::AfterSwap, &case.board.trade(0).words().map(Word::from), case.slots, &call, &after)?;
        Ok((call, after))
    }

    /// Compiles from a profile of the `seen` cases, and checks the code on all of them against the general tier: with
    /// the static bound on every call, as by default where code may skip it, and with prices.
    pub fn check_narrow(&self, cases: &[Case], seen: std::ops::Range<usize>) -> Result<(), String> {
        let profiles = Profiles::default();
        let deploy = |options| Strategy::deploy(self.program.clone(), &profiles, options);
        let learner = deploy(Options { warm_up: u64::MAX, ..Options::default() });
        for case in &cases[seen.clone()] {
            Lane::new(&learner, &case.slots).call(&mut case.board.clone(), 0);
        }
        let at_once = Options { warm_up: 1, ..Options::default() };
        let strategies = [0, SAFE_GAS].map(|estimate_above| deploy(Options { estimate_above, ..at_once }));
        // All lanes take the first code, before any miss can lead to a second.
        let lanes = strategies
            .each_ref()
            .map(|narrow| cases.iter().map(|case| Lane::new(narrow, &case.slots)).collect::<Vec<_>>());
        for ((narrow, lanes), may_skip_bound) in strategies.iter().zip(lanes).zip([false, true]) {
            for (index, (case, mut lane)) in cases.iter().zip(lanes).enumerate() {
                let (call, after) = self.interpret(case);
                let misses = narrow.tier_report().general_calls;
                let (answer, bound) = lane.call(&mut case.board.clone(), 0);
                let context = || format!("case {index} of {seen:?}: {:?}\n{:?}", case.board.trade(0), case.slots);
                let static_bound = call.results.is_ok().then(|| call.usage.static_bound());
                let is_rightly_skipped = may_skip_bound && bound.is_none() && call.usage.static_bound() <= SAFE_GAS;
                let agrees = answer == Answer::from(&call) && *lane.slots() == after;
                expect(agrees && (bound == static_bound || is_rightly_skipped), || {
                    format!(
                        "{}\nnarrow: {answer:?} {bound:?} {:?}\ngeneral: {call:?}\n{after:?}",
                        context(),
                        lane.slots()
                    )
                })?;
                // A seen case that quotes must not need the general tier, or the code would be slow for good.
                let must_be_narrow = seen.contains(&index)
                    && !may_skip_bound
                    && matches!(answer, Answer::Quoted(_))
                    && call.filled < 3
                    && call.usage.transaction_and_slots() < 200_000;
                expect(!must_be_narrow || narrow.tier_report().general_calls == misses, || {
                    format!("the narrow tier abandons {}", context())
                })?;
            }
        }
        let bytecode = || Box::new(Bytecode::from(self.contract.clone()));
        let interpreted = deploy(Options { warm_up: u64::MAX, ..Options::default() }).priced_by(bytecode());
        self.check_prices(cases, [&interpreted, &deploy(at_once).priced_by(bytecode())])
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

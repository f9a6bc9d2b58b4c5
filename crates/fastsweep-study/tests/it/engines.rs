//! One call through the general tier, the narrow tier and revm, which must all agree.

use fastsweep_evm::{Artifact, Contract, Ending, Machine};
use fastsweep_jit::{Answer, Call, Lane, Options, Profiles, Stop, StopKind, Strategy};
use fastsweep_market::Board;
use fastsweep_sol::ir::{Entry, Program, Slots, Word};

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
        expect(named.gas_needed <= call.estimate.upper_bound(), || format!("getName: {named:?} is above {call:?}"))?;

        let reserves = [100 * 10_u128.pow(18), 10_000 * 10_u128.pow(18)];
        let opening = general.open(reserves);
        let mut engines = Self { program, general, contract, machine };
        engines.against_revm(
            Entry::AfterInitialize,
            &reserves.map(Word::from),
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
            Err(Stop { kind: StopKind::Exhausted, .. }) => {
                return expect(receipt.gas_needed > entry.gas_limit(), || format!("exhausted, but {receipt:?}"));
            }
            Err(Stop { kind: StopKind::TooDeep, .. }) => return Ok(()),
        };
        expect(agrees && slots == *after, || {
            format!("{inputs:?}\ngeneral: {call:?}\n{after:?}\nrevm: {receipt:?}\n{slots:?}")
        })?;
        let bounds = call.least_gas..=call.estimate.upper_bound();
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

    /// Compiles from a profile of the `seen` cases, and checks the code on all of them against the general tier.
    ///
    /// A seen case that quotes must not need the general tier, or the code would be slow for good.
    pub fn check_narrow(&self, cases: &[Case], seen: std::ops::Range<usize>) -> Result<(), String> {
        let profiles = Profiles::default();
        let deploy = |warm_up| {
            Strategy::deploy(
                self.program.clone(),
                &profiles,
                Options { warm_up, estimate_above: 0, ..Options::default() },
            )
        };
        let learner = deploy(u64::MAX);
        for case in &cases[seen.clone()] {
            Lane::new(&learner, &case.slots).call(&mut case.board.clone(), 0);
        }
        let narrow = deploy(1);
        // All lanes take the first code, before any miss can lead to a second.
        let lanes: Vec<_> = cases.iter().map(|case| Lane::new(&narrow, &case.slots)).collect();
        for (index, (case, mut lane)) in cases.iter().zip(lanes).enumerate() {
            let ((call, after), misses) = (self.interpret(case), narrow.tier_report().general_calls);
            let (answer, estimate) = lane.call(&mut case.board.clone(), 0);
            let found = (&answer, estimate, lane.slots());
            let context = || format!("case {index} of {seen:?}: {:?}\n{:?}", case.board.trade(0), case.slots);
            expect(found == (&Answer::from(&call), Some(call.estimate), &after), || {
                format!("{}\nnarrow: {found:?}\ngeneral: {call:?}\n{after:?}", context())
            })?;
            let must_be_narrow = seen.contains(&index)
                && matches!(answer, Answer::Quoted(_))
                && call.filled < 3
                && call.estimate.storage < 200_000;
            expect(!must_be_narrow || narrow.tier_report().general_calls == misses, || {
                format!("the narrow tier abandons {}", context())
            })?;
        }
        Ok(())
    }
}

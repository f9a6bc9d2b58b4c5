//! A strategy that has been compiled, deployed and initialized, and is ready for any seed.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastsweep_evm::{Artifact, CallbackGas, Contract, Machine};
use fastsweep_jit::{Answer, Call, Lane, Profiles, SAFE_GAS, Slots, Strategy};
use fastsweep_market::{Fees, wad};
use fastsweep_sol::ir::{Entry, Word};
use fastsweep_sol::{Source, check_rules};

use crate::engine::evaluate::BATCH;
use crate::engine::failure::describe_breach;
use crate::{Engine, Error, Failure, JitOptions, Result, Runner, grouped};

/// Enough to learn what any plausible call needs.
pub(crate) const MEASURING_GAS: u64 = 30_000_000;

pub(crate) struct Player<Code = AnyCode> {
    pub source: Source,
    pub name: String,
    /// What `afterInitialize` returned, and left.
    pub fees: Fees,
    pub slots: Slots,
    pub code: Code,
}

pub(crate) struct Native {
    pub strategy: Strategy,
    pub is_constant: bool,
    pub is_short: bool,
    /// Whether only an EVM can tell that the calls before the first trade fit their gas.
    pub opens_near_limit: bool,
}

pub(crate) struct Evm {
    pub contract: Contract,
    pub name_gas: u64,
    pub init_gas: CallbackGas,
}

pub(crate) enum AnyCode {
    Native(Box<Native>),
    Evm(Evm),
}

impl<Code> Player<Code> {
    fn map<Other>(self, wrap: impl FnOnce(Code) -> Other) -> Player<Other> {
        Player { source: self.source, name: self.name, fees: self.fees, slots: self.slots, code: wrap(self.code) }
    }
}

impl Player {
    pub fn native(&self) -> Option<&Native> {
        match &self.code {
            AnyCode::Native(native) => Some(native),
            AnyCode::Evm(_) => None,
        }
    }
}

/// Refuses what the official validator refuses by its text.
pub(crate) fn check_text(source: &Source) -> Result<()> {
    match &check_rules(source)[..] {
        [] => Ok(()),
        findings => Err(Error::refused(source, findings)),
    }
}

impl Runner {
    pub(crate) fn opening_reserves(&self) -> [u128; 2] {
        [self.settings.market.initial_x, self.settings.market.initial_y].map(wad)
    }

    /// The latest players are kept, so that a strategy that is played again is not compiled again.
    pub(crate) fn player(&self, source: &Source) -> Result<Arc<Player>> {
        let players = || self.players.lock().expect("no thread panics with the players");
        let kept = players().iter().rfind(|player| player.source == *source).cloned();
        if let Some(player) = kept {
            return Ok(player);
        }
        let player = Arc::new(self.new_player(source, &self.profiles, self.settings.jit)?);
        let mut players = players();
        players.push_back(player.clone());
        if players.len() > BATCH + 1 {
            players.pop_front();
        }
        Ok(player)
    }

    pub(crate) fn new_player(&self, source: &Source, profiles: &Profiles, options: JitOptions) -> Result<Player> {
        match self.settings.engine {
            Engine::Native => self.native_player(source, profiles, options),
            Engine::Evm => Ok(self.deployed(source)?.map(AnyCode::Evm)),
        }
    }

    /// Compiles with solc, and deploys on revm.
    pub(crate) fn deployed(&self, source: &Source) -> Result<Player<Evm>> {
        self.evm_player(source, &self.compile(source).map_err(|error| Error::from_compiler(source, error))?)
    }

    pub(crate) fn native_player(&self, source: &Source, profiles: &Profiles, options: JitOptions) -> Result<Player> {
        let program = fastsweep_sol::compile(source).map_err(|errors| Error::refused(source, &errors))?;
        let strategy = Strategy::deploy(program, profiles, options);
        let refusal = |entry, answer: &Answer| Failure::native(source, entry, None, answer).refusal(source);
        let returned = |entry, call: &Call| call.results.clone().map_err(|stop| refusal(entry, &Answer::Stopped(stop)));

        returned(Entry::Constructor, strategy.constructor())?;
        let (name_call, name) = strategy.name();
        returned(Entry::GetName, &name_call)?;
        let opening = strategy.open(self.opening_reserves());
        let fees = match Answer::from(&opening.call) {
            Answer::Quoted(fees) => fees,
            failed => return Err(refusal(Entry::AfterInitialize, &failed)),
        };
        // Storing the largest code takes some six million of the constructor's gas.
        let allowances =
            [(strategy.constructor(), 4_000_000), (&name_call, Entry::GetName.gas_limit()), (&opening.call, SAFE_GAS)];
        let opens_near_limit = allowances.iter().any(|(call, allowance)| call.estimate.upper_bound() > *allowance);
        let is_constant = strategy.is_constant(&opening);
        if !is_constant && strategy.is_cold() && !options.finds_branches {
            // The first calls of many seeds would make a poorer profile than as many calls of one.
            let mut lane = Lane::new(&strategy, &opening.slots);
            self.watch(0, fees, None, |board| match lane.call(board, 0).0.is_fatal() || !strategy.is_cold() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            });
        }
        let code = AnyCode::Native(Box::new(Native {
            is_constant,
            is_short: strategy.is_short(),
            opens_near_limit,
            strategy,
        }));
        Ok(Player {
            source: source.clone(),
            name: String::from_utf8_lossy(&name).into_owned(),
            fees,
            slots: opening.slots,
            code,
        })
    }

    pub(crate) fn evm_player(&self, source: &Source, artifact: &Artifact) -> Result<Player<Evm>> {
        let mut machine = Machine::default();
        let contract = machine
            .deploy(artifact)
            .map_err(|receipt| Failure::on_evm(Entry::Constructor, None, &receipt.ending).refusal(source))?;
        let refusal =
            |entry, inputs: &[Word]| explain_on_evm(&contract, entry, inputs, &Slots::default(), None).refusal(source);

        let mut slots = Slots::default();
        let named = machine.call(&contract, Entry::GetName, &[], &mut slots);
        let name =
            String::from_utf8_lossy(named.ending.string().ok_or_else(|| refusal(Entry::GetName, &[]))?).into_owned();
        let (inputs, mut init_gas) = (self.opening_reserves().map(Word::from), CallbackGas::default());
        let fees = init_gas.count(&machine.call(&contract, Entry::AfterInitialize, &inputs, &mut slots));
        let fees = fees.ok_or_else(|| refusal(Entry::AfterInitialize, &inputs))?;
        Ok(Player {
            source: source.clone(),
            name,
            fees,
            slots,
            code: Evm { contract, name_gas: named.gas_needed, init_gas },
        })
    }
}

/// Says why a call fails on the EVM. If it is for gas, runs it again with more, to say how much it needs.
pub(crate) fn explain_on_evm(
    contract: &Contract,
    entry: Entry,
    inputs: &[Word],
    before: &Slots,
    when: Option<(u64, u32)>,
) -> Failure {
    let (mut machine, mut after) = (Machine::default(), *before);
    let official = machine.call(contract, entry, inputs, &mut { *before });
    if official.ending != fastsweep_evm::Ending::OutOfGas {
        return Failure::on_evm(entry, when, &official.ending);
    }
    let needed = match machine.call_with_limit(contract, entry, inputs, &mut after, MEASURING_GAS).gas_needed {
        MEASURING_GAS => format!("over {}", grouped(MEASURING_GAS)),
        needed => grouped(needed),
    };
    let filled = before.iter().zip(&after).filter(|(old, new)| old.is_zero() && !new.is_zero()).count();
    Failure::new(entry, when, describe_breach(entry, &needed, filled))
}

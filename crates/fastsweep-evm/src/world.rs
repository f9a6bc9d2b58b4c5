//! All of the world that a strategy can see: its 32 slots.

use std::collections::BTreeSet;

use alloy_primitives::{Address, B256, Log};
use fastsweep_sol::ir::{CALLER, INTERNAL_CALL_GAS, SLOTS, Slots, Word};
use revm_context_interface::cfg::GasParams;
use revm_context_interface::context::{SStoreResult, SelfDestructResult, StateLoad};
use revm_context_interface::host::{Host, LoadError};
use revm_context_interface::journaled_state::AccountInfoLoad;
use revm_interpreter::bytecode::opcode::{PUSH1, PUSH2};
use revm_interpreter::gas::{COLD_SLOAD_COST, SSTORE_SET, WARM_SSTORE_RESET, WARM_STORAGE_READ_COST};
use revm_interpreter::instructions::{arithmetic, control};
use revm_interpreter::interpreter::EthInterpreter;
use revm_interpreter::interpreter_types::{Jumps, LegacyBytecode};
use revm_interpreter::primitives::hardfork::SpecId;
use revm_interpreter::state::AccountInfo;
use revm_interpreter::{InstructionContext, InstructionExecResult};

pub(crate) const SPEC: SpecId = SpecId::CANCUN;
pub(crate) const MAX_CREATION_BYTES: usize = 49_152;

pub(crate) struct Division {
    pub instruction: usize,
    pub dividend: Word,
    pub divisor: Word,
    /// With that of the recorded calls given back.
    pub gas_left: u64,
}

/// Stands in for the `DIV` instruction.
pub(crate) fn record_division(context: InstructionContext<'_, World, EthInterpreter>) -> InstructionExecResult {
    if let [.., divisor, dividend] = context.interpreter.stack.data()[..] {
        let instruction = context.interpreter.bytecode.pc();
        let gas_left = context.interpreter.gas.remaining() + context.host.gas_for_calls;
        context.host.divisions.push(Division { instruction, dividend, divisor, gas_left });
    }
    arithmetic::div(context)
}

/// Stands in for the `JUMP` instruction. One whose target was not pushed just before is the return of an internal call.
pub(crate) fn record_return(context: InstructionContext<'_, World, EthInterpreter>) -> InstructionExecResult {
    let code = &context.interpreter.bytecode;
    if !matches!(code.bytecode_slice()[..code.pc()], [.., PUSH2, _, _, _] | [.., PUSH1, _, _]) {
        context.host.gas_for_calls += INTERNAL_CALL_GAS;
    }
    control::jump(context)
}

pub(crate) struct World {
    gas: GasParams,
    /// As the transaction found them.
    original: Slots,
    pub slots: Slots,
    warm: u32,
    /// The warm keys past the 32 slots.
    warm_strays: BTreeSet<Word>,
    /// What the slots have cost beyond the price of a warm access.
    pub surcharges: u64,
    /// Counted only by [`record_return`].
    pub gas_for_calls: u64,
    /// Filled only by [`record_division`].
    pub divisions: Vec<Division>,
    account: AccountInfo,
}

impl Default for World {
    fn default() -> Self {
        Self {
            gas: GasParams::new_spec(SPEC),
            original: Slots::default(),
            slots: Slots::default(),
            warm: 0,
            warm_strays: BTreeSet::new(),
            surcharges: 0,
            gas_for_calls: 0,
            divisions: Vec::new(),
            account: AccountInfo::default(),
        }
    }
}

impl World {
    pub fn begin(&mut self, slots: &Slots) {
        self.original = *slots;
        self.slots = *slots;
        self.warm = 0;
        self.warm_strays.clear();
        self.surcharges = 0;
        self.gas_for_calls = 0;
    }

    /// A slot's index, and whether this is the transaction's first use of it.
    fn touch(&mut self, key: Word) -> Result<(usize, bool), LoadError> {
        let index = usize::try_from(key).ok().filter(|&index| index < SLOTS).ok_or(LoadError::DBError)?;
        let is_cold = self.warm >> index & 1 == 0;
        self.warm |= 1 << index;
        Ok((index, is_cold))
    }
}

/// The block and the transaction are revm 18's defaults, which the official engine leaves alone.
macro_rules! constants {
    ($($name:ident: $ty:ty = $value:expr;)*) => { $(fn $name(&self) -> $ty { $value })* };
}

impl Host for World {
    constants! {
        basefee: Word = Word::ZERO;
        blob_gasprice: Word = Word::ONE;
        gas_limit: Word = Word::MAX;
        difficulty: Word = Word::ZERO;
        prevrandao: Option<Word> = Some(Word::ZERO);
        block_number: Word = Word::ZERO;
        timestamp: Word = Word::ONE;
        beneficiary: Address = Address::ZERO;
        slot_num: Word = Word::ZERO;
        chain_id: Word = Word::ONE;
        effective_gas_price: Word = Word::ZERO;
        caller: Address = CALLER;
        max_initcode_size: usize = MAX_CREATION_BYTES;
        is_amsterdam_eip8037_enabled: bool = false;
    }

    fn gas_params(&self) -> &GasParams {
        &self.gas
    }

    fn sload_skip_cold_load(&mut self, _: Address, key: Word, _: bool) -> Result<StateLoad<Word>, LoadError> {
        // solc may move a load ahead of the check of its index.
        let (value, is_cold) = match self.touch(key) {
            Ok((index, is_cold)) => (self.slots[index], is_cold),
            Err(_) => (Word::ZERO, self.warm_strays.insert(key)),
        };
        self.surcharges += u64::from(is_cold) * (COLD_SLOAD_COST - WARM_STORAGE_READ_COST);
        Ok(StateLoad::new(value, is_cold))
    }

    fn sstore_skip_cold_load(
        &mut self,
        _: Address,
        key: Word,
        new_value: Word,
        _: bool,
    ) -> Result<StateLoad<SStoreResult>, LoadError> {
        let (index, is_cold) = self.touch(key)?;
        let present_value = std::mem::replace(&mut self.slots[index], new_value);
        self.surcharges += u64::from(is_cold) * COLD_SLOAD_COST;
        if present_value == self.original[index] && new_value != present_value {
            let change = if present_value.is_zero() { SSTORE_SET } else { WARM_SSTORE_RESET };
            self.surcharges += change - WARM_STORAGE_READ_COST;
        }
        Ok(StateLoad::new(SStoreResult { original_value: self.original[index], present_value, new_value }, is_cold))
    }

    /// Reached only by `address(this).balance`, which is zero.
    fn load_account_info_skip_cold_load(
        &mut self,
        _: Address,
        _: bool,
        _: bool,
    ) -> Result<AccountInfoLoad<'_>, LoadError> {
        Ok(AccountInfoLoad::new(&self.account, false, false))
    }

    fn log(&mut self, _: Log) {}

    fn blob_hash(&self, _: usize) -> Option<Word> {
        None
    }

    fn block_hash(&mut self, _: u64) -> Option<B256> {
        Some(B256::ZERO)
    }

    fn selfdestruct(&mut self, _: Address, _: Address, _: bool) -> Result<StateLoad<SelfDestructResult>, LoadError> {
        Err(LoadError::DBError)
    }

    // solc emits no transient storage for the paris EVM.
    fn tstore(&mut self, _: Address, _: Word, _: Word) {}

    fn tload(&mut self, _: Address, _: Word) -> Word {
        Word::ZERO
    }
}

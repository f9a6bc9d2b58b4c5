//! revm's interpreter, with just the world that a strategy can see: its 32 slots.
//!
//! The official checks rule out every opcode that reaches another account, so a transaction is one frame.

use std::collections::BTreeSet;
use std::fmt;

use alloy_primitives::{Address, B256, Bytes, Log};
use fastsweep_sol::ir::{CALLER, CELL, Entry, SLOTS, Slots, Word};
use revm_context_interface::cfg::GasParams;
use revm_context_interface::context::{SStoreResult, SelfDestructResult, StateLoad};
use revm_context_interface::host::{Host, LoadError};
use revm_context_interface::journaled_state::AccountInfoLoad;
use revm_interpreter::bytecode::Bytecode;
use revm_interpreter::bytecode::opcode::DIV;
use revm_interpreter::gas::{COLD_SLOAD_COST, SSTORE_SET, WARM_SSTORE_RESET, WARM_STORAGE_READ_COST};
use revm_interpreter::instructions::{arithmetic, gas_table_spec};
use revm_interpreter::interpreter::{EthInterpreter, ExtBytecode};
use revm_interpreter::interpreter_types::Jumps;
use revm_interpreter::primitives::hardfork::SpecId;
use revm_interpreter::state::AccountInfo;
use revm_interpreter::{
    CallInput, GasTable, InputsImpl, Instruction, InstructionContext, InstructionExecResult, InstructionResult,
    InstructionTable, Interpreter, SharedMemory, instruction_table,
};

use crate::Artifact;

const SPEC: SpecId = SpecId::CANCUN;
const TRANSACTION_GAS: u64 = 21_000;
const CREATE_GAS: u64 = 32_000;
const DEPOSIT_GAS_PER_BYTE: u64 = 200;
const MAX_CREATION_BYTES: usize = 49_152;
/// Refunds are at most this part of the gas spent.
const REFUND_QUOTIENT: u64 = 5;
/// Where solc's code keeps the address of its next allocation, and the lowest such address.
const FREE_MEMORY_POINTER: std::ops::Range<usize> = 0x40..0x60;
const LEAST_FIRST_FREE: u64 = 0x80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Returned(Bytes),
    Reverted(Bytes),
    OutOfGas,
    Halted(InstructionResult),
    /// The transaction was not valid, and did not start.
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub ending: Ending,
    /// Before refunds, which is what the limit applies to.
    pub gas_needed: u64,
    /// After refunds, as the official engine would see it.
    pub gas_used: u64,
    /// What it needed beyond the transaction, its memory, and the surcharges for cold slots and for changing slots.
    /// This part depends only on the path through the code.
    pub gas_for_computing: u64,
    pub gas_for_memory: u64,
}

impl Receipt {
    fn spending_all(ending: Ending, gas: u64) -> Self {
        Self { ending, gas_needed: gas, gas_used: gas, gas_for_computing: gas, gas_for_memory: 0 }
    }
}

/// Deployed runtime code, with its immutables.
#[derive(Clone, Debug)]
pub struct Contract(Bytecode);

impl Ending {
    /// The two words that a callback returned.
    pub fn fees(&self) -> Option<[Word; 2]> {
        let Self::Returned(output) = self else { return None };
        let (bid, ask) = output.get(..64)?.split_at(32);
        Some([bid, ask].map(Word::from_be_slice))
    }

    /// The string that `getName` returned.
    pub fn string(&self) -> Option<&[u8]> {
        match self {
            Self::Returned(output) => decode_string(output),
            _ => None,
        }
    }
}

fn decode_string(encoded: &[u8]) -> Option<&[u8]> {
    let length: usize = Word::from_be_slice(encoded.get(32..64)?).try_into().ok()?;
    encoded.get(64..)?.get(..length)
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(_) => f.write_str("returns"),
            Self::OutOfGas => f.write_str("runs out of gas"),
            Self::Halted(cause) => write!(f, "halts ({cause:?})"),
            Self::Invalid => f.write_str("is not a valid transaction"),
            Self::Reverted(data) => match (data.split_first_chunk(), data.last()) {
                (Some(([0x08, 0xc3, 0x79, 0xa0], reason)), _) => {
                    write!(f, "reverts: {}", String::from_utf8_lossy(decode_string(reason).unwrap_or_default()))
                }
                (Some(([0x4e, 0x48, 0x7b, 0x71], _)), Some(code)) => f.write_str(match code {
                    0x01 => "reverts: `assert` failed",
                    0x11 => "reverts: arithmetic overflow or underflow",
                    0x12 => "reverts: division by zero",
                    0x21 => "reverts: value out of range for the enum",
                    0x32 => "reverts: index out of range",
                    _ => "reverts with a panic",
                }),
                _ => f.write_str("reverts"),
            },
        }
    }
}

pub struct Machine {
    interpreter: Box<Interpreter<EthInterpreter>>,
    instructions: Box<InstructionTable<EthInterpreter, World>>,
    gas_table: Box<GasTable>,
    world: Box<World>,
}

impl Default for Machine {
    fn default() -> Self {
        let world = World {
            gas: GasParams::new_spec(SPEC),
            original: Slots::default(),
            slots: Slots::default(),
            warm: 0,
            warm_strays: BTreeSet::new(),
            surcharges: 0,
            divisions: Vec::new(),
            account: AccountInfo::default(),
        };
        Self {
            interpreter: Box::default(),
            instructions: Box::new(instruction_table()),
            gas_table: Box::new(gas_table_spec(SPEC)),
            world: Box::new(world),
        }
    }
}

impl Machine {
    /// Runs the constructor and keeps only the code, as the official engine does.
    pub fn deploy(&mut self, artifact: &Artifact) -> Result<Contract, Receipt> {
        self.construct(artifact, &mut Slots::default())
    }

    /// Deploys and calls `afterInitialize` as the official `validate` does: at the address where the constructor ran,
    /// and with the slots that it wrote.
    pub fn initialize_in_place(&mut self, artifact: &Artifact, inputs: &[Word]) -> Result<Receipt, Receipt> {
        let mut slots = Slots::default();
        let contract = self.construct(artifact, &mut slots)?;
        let calldata = calldata(Entry::AfterInitialize, inputs);
        let gas = [upfront_gas(&calldata), Entry::AfterInitialize.gas_limit()];
        Ok(self.transact(contract.0, Entry::Constructor, calldata, &mut slots, gas))
    }

    fn construct(&mut self, artifact: &Artifact, slots: &mut Slots) -> Result<Contract, Receipt> {
        let (code, limit) = (&artifact.creation, Entry::Constructor.gas_limit());
        if code.len() > MAX_CREATION_BYTES {
            return Err(Receipt::spending_all(Ending::Invalid, 0));
        }
        let upfront = CREATE_GAS + upfront_gas(code) + 2 * code.len().div_ceil(32) as u64;
        let creation = Bytecode::new_legacy(Bytes::copy_from_slice(code));
        let receipt = self.transact(creation, Entry::Constructor, Bytes::new(), slots, [upfront, limit]);
        match &receipt.ending {
            Ending::Returned(runtime) if receipt.gas_needed + DEPOSIT_GAS_PER_BYTE * runtime.len() as u64 <= limit => {
                Ok(Contract(Bytecode::new_legacy(runtime.clone())))
            }
            Ending::Returned(_) => Err(Receipt::spending_all(Ending::OutOfGas, limit)),
            _ => Err(receipt),
        }
    }

    /// Calls with the official gas limit. The slots change only if the call returns.
    pub fn call(&mut self, contract: &Contract, entry: Entry, inputs: &[Word], slots: &mut Slots) -> Receipt {
        self.call_with_limit(contract, entry, inputs, slots, entry.gas_limit())
    }

    pub fn call_with_limit(
        &mut self,
        contract: &Contract,
        entry: Entry,
        inputs: &[Word],
        slots: &mut Slots,
        limit: u64,
    ) -> Receipt {
        let calldata = calldata(entry, inputs);
        let upfront = upfront_gas(&calldata);
        self.transact(contract.0.clone(), entry, calldata, slots, [upfront, limit])
    }

    /// The cells of memory that the code sets aside before it allocates: four, and any variables moved off the stack.
    pub fn reserved_cells(&mut self, contract: &Contract) -> u64 {
        // No function has the constructor's selector, so the call ends right after setting the free memory pointer.
        self.call(contract, Entry::Constructor, &[], &mut Slots::default());
        let memory = self.interpreter.memory.context_memory();
        let first_free = memory.get(FREE_MEMORY_POINTER).map_or(0, |bytes| Word::from_be_slice(bytes).saturating_to());
        first_free.max(LEAST_FIRST_FREE) / CELL
    }

    /// The gas of each round of a loop in `afterSwap` in which one instruction divides by one of `divisors`, then by the other.
    pub fn round_gas(
        contract: &Contract,
        inputs: &[Word],
        slots: &Slots,
        dividend: Word,
        divisors: [Word; 2],
    ) -> Vec<u64> {
        let mut machine = Self::default();
        machine.instructions[usize::from(DIV)] = Instruction::new(record_division);
        machine.call(contract, Entry::AfterSwap, inputs, &mut slots.clone());
        let divisions = &mut machine.world.divisions;
        divisions.retain(|division| division.dividend == dividend && divisors.contains(&division.divisor));
        let rounds = divisions
            .array_windows()
            .filter(|[first, next]| first.instruction == next.instruction && [first.divisor, next.divisor] == divisors);
        rounds.map(|[first, next]| first.gas_left - next.gas_left).collect()
    }

    fn transact(
        &mut self,
        code: Bytecode,
        entry: Entry,
        calldata: Bytes,
        slots: &mut Slots,
        [upfront, limit]: [u64; 2],
    ) -> Receipt {
        let Some(available) = limit.checked_sub(upfront) else {
            return Receipt::spending_all(Ending::Invalid, 0);
        };
        self.world.begin(slots);
        let input = InputsImpl {
            target_address: entry.address(),
            caller_address: CALLER,
            input: CallInput::Bytes(calldata),
            ..InputsImpl::default()
        };
        let mut memory = std::mem::replace(&mut self.interpreter.memory, SharedMemory::invalid());
        memory.resize(0);
        self.interpreter.clear(memory, ExtBytecode::new(code), input, false, SPEC, available, 0);
        let action = self.interpreter.run_plain(&self.instructions, &self.gas_table, &mut *self.world);

        let Some(result) = action.into_result_return() else {
            return Receipt::spending_all(Ending::Halted(InstructionResult::NotActivated), limit);
        };
        let spent = limit - result.gas.remaining();
        use InstructionResult::*;
        let (ending, gas_needed, refund) = match result.result {
            Stop | Return => {
                *slots = self.world.slots;
                (Ending::Returned(result.output), spent, (result.gas.refunded() as u64).min(spent / REFUND_QUOTIENT))
            }
            Revert => (Ending::Reverted(result.output), spent, 0),
            OutOfGas | MemoryOOG | MemoryLimitOOG | InvalidOperandOOG | ReentrancySentryOOG => {
                (Ending::OutOfGas, limit, 0)
            }
            cause => (Ending::Halted(cause), limit, 0),
        };
        let cells = result.gas.memory().words_num as u64;
        let gas_for_memory = 3 * cells + cells * cells / 512;
        let gas_for_computing = gas_needed.saturating_sub(upfront + gas_for_memory + self.world.surcharges);
        Receipt { ending, gas_needed, gas_used: gas_needed - refund, gas_for_computing, gas_for_memory }
    }
}

fn calldata(entry: Entry, inputs: &[Word]) -> Bytes {
    let mut calldata = Vec::with_capacity(4 + 32 * inputs.len());
    calldata.extend(entry.selector());
    inputs.iter().for_each(|word| calldata.extend_from_slice(&word.to_be_bytes::<32>()));
    calldata.into()
}

fn upfront_gas(data: &[u8]) -> u64 {
    TRANSACTION_GAS + data.iter().map(|&byte| if byte == 0 { 4 } else { 16 }).sum::<u64>()
}

struct Division {
    instruction: usize,
    dividend: Word,
    divisor: Word,
    gas_left: u64,
}

fn record_division(context: InstructionContext<'_, World, EthInterpreter>) -> InstructionExecResult {
    if let [.., divisor, dividend] = context.interpreter.stack.data()[..] {
        let instruction = context.interpreter.bytecode.pc();
        let gas_left = context.interpreter.gas.remaining();
        context.host.divisions.push(Division { instruction, dividend, divisor, gas_left });
    }
    arithmetic::div(context)
}

struct World {
    gas: GasParams,
    /// As the transaction found them.
    original: Slots,
    slots: Slots,
    warm: u32,
    /// The warm keys past the 32 slots.
    warm_strays: BTreeSet<Word>,
    /// What the slots have cost beyond the price of a warm access.
    surcharges: u64,
    /// Filled only by [`record_division`].
    divisions: Vec<Division>,
    account: AccountInfo,
}

impl World {
    fn begin(&mut self, slots: &Slots) {
        self.original = *slots;
        self.slots = *slots;
        self.warm = 0;
        self.warm_strays.clear();
        self.surcharges = 0;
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

//! revm's interpreter, set up as the official engine sets it up.
//!
//! The official checks rule out every opcode that reaches another account, so a transaction is one frame.

use alloy_primitives::Bytes;
use fastsweep_sol::FIRST_PARAMETER_OFFSET;
use fastsweep_sol::ir::{CALLER, CELL, Entry, Slots, Word};
use revm_interpreter::bytecode::Bytecode;
use revm_interpreter::bytecode::opcode::{DIV, JUMP, SLOAD, SSTORE};
use revm_interpreter::instructions::{control, gas_table_spec};
use revm_interpreter::interpreter::{EthInterpreter, ExtBytecode};
use revm_interpreter::interpreter_types::{Jumps, LoopControl};
use revm_interpreter::{
    CallInput, GasTable, InputsImpl, Instruction, InstructionResult, InstructionTable, Interpreter, InterpreterAction,
    SharedMemory, instruction_table,
};

use crate::world::{MAX_CREATION_BYTES, SPEC, World, record_division, record_return};
use crate::{Artifact, Ending, Receipt};

const TRANSACTION_GAS: u64 = 21_000;
const CREATE_GAS: u64 = 32_000;
const DEPOSIT_GAS_PER_BYTE: u64 = 200;
/// Refunds are capped at the gas spent divided by this.
const REFUND_QUOTIENT: u64 = 5;
/// Where solc's code keeps the address of its next allocation, and the lowest such address.
const FREE_MEMORY_POINTER: std::ops::Range<usize> = 0x40..0x60;
const LEAST_FIRST_FREE: u64 = 0x80;

/// Deployed runtime code, with its immutables.
#[derive(Clone, Debug)]
pub struct Contract {
    code: Bytecode,
    /// A template's parameters. They follow the calldata, and cost nothing.
    parameters: Bytes,
}

impl Contract {
    pub fn is_template(&self) -> bool {
        !self.parameters.is_empty()
    }

    fn input(&self, calldata: Bytes) -> Bytes {
        if !self.is_template() {
            return calldata;
        }
        let mut input = calldata.to_vec();
        input.resize(FIRST_PARAMETER_OFFSET, 0);
        input.extend_from_slice(&self.parameters);
        input.into()
    }
}

/// One instruction of a traced call.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// In the runtime code.
    pub offset: usize,
    pub gas: u64,
    /// The slot that it loads or stores.
    pub slot: Option<usize>,
}

pub struct Machine {
    interpreter: Box<Interpreter<EthInterpreter>>,
    instructions: Box<InstructionTable<EthInterpreter, World>>,
    gas_table: Box<GasTable>,
    world: Box<World>,
    /// While a call is traced.
    steps: Option<Vec<Step>>,
}

impl Default for Machine {
    fn default() -> Self {
        Self {
            interpreter: Box::default(),
            instructions: Box::new(instruction_table()),
            gas_table: Box::new(gas_table_spec(SPEC)),
            world: Box::default(),
            steps: None,
        }
    }
}

impl Machine {
    /// Runs the constructor and keeps only the code, as the official engine does.
    pub fn deploy(&mut self, artifact: &Artifact) -> Result<Contract, Receipt> {
        self.deploy_template(artifact, &[])
    }

    /// Deploys a [template](fastsweep_sol::Template) with one candidate's parameters.
    pub fn deploy_template(&mut self, artifact: &Artifact, parameters: &[Word]) -> Result<Contract, Receipt> {
        self.construct(artifact, parameters, &mut Slots::default())
    }

    /// Deploys and calls `afterInitialize` as the official `validate` does: at the address where the constructor ran,
    /// and with the slots that it wrote.
    pub fn initialize_in_place(&mut self, artifact: &Artifact, inputs: &[Word]) -> Result<Receipt, Receipt> {
        let mut slots = Slots::default();
        let contract = self.construct(artifact, &[], &mut slots)?;
        let calldata = calldata(Entry::AfterInitialize, inputs);
        let gas = [upfront_gas(&calldata), Entry::AfterInitialize.gas_limit()];
        Ok(self.transact(&contract, Entry::Constructor, calldata, &mut slots, gas))
    }

    fn construct(&mut self, artifact: &Artifact, parameters: &[Word], slots: &mut Slots) -> Result<Contract, Receipt> {
        let (code, limit) = (&artifact.creation, Entry::Constructor.gas_limit());
        if code.len() > MAX_CREATION_BYTES {
            return Err(Receipt::spending_all(Ending::Invalid, 0));
        }
        let upfront = CREATE_GAS + upfront_gas(code) + 2 * code.len().div_ceil(32) as u64;
        let parameters = parameters.iter().flat_map(Word::to_be_bytes::<32>).collect();
        let creation = Contract { code: Bytecode::new_legacy(Bytes::copy_from_slice(code)), parameters };
        let receipt = self.transact(&creation, Entry::Constructor, Bytes::new(), slots, [upfront, limit]);
        match &receipt.ending {
            Ending::Returned(runtime) if receipt.gas_needed + DEPOSIT_GAS_PER_BYTE * runtime.len() as u64 <= limit => {
                Ok(Contract { code: Bytecode::new_legacy(runtime.clone()), ..creation })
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
        self.transact(contract, entry, calldata, slots, [upfront, limit])
    }

    /// Calls `afterSwap`, and lists its instructions. They account for all its gas except that of the
    /// transaction and its calldata.
    pub fn trace(&mut self, contract: &Contract, inputs: &[Word], slots: &mut Slots) -> (Receipt, Vec<Step>) {
        self.steps = Some(Vec::new());
        let receipt = self.call(contract, Entry::AfterSwap, inputs, slots);
        (receipt, self.steps.take().unwrap_or_default())
    }

    /// The cells of memory that the code sets aside before it allocates: four, and any variables moved off the stack.
    pub fn reserved_cells(&mut self, contract: &Contract) -> u64 {
        // No function has the constructor's selector, so the call ends right after setting the free memory pointer.
        self.call(contract, Entry::Constructor, &[], &mut Slots::default());
        let memory = self.interpreter.memory.context_memory();
        let first_free = memory.get(FREE_MEMORY_POINTER).map_or(0, |bytes| Word::from_be_slice(bytes).saturating_to());
        first_free.max(LEAST_FIRST_FREE) / CELL
    }

    /// In a call of `afterSwap`, the gas of each loop round that begins with a division by the first divisor, and ends
    /// where the same instruction divides by the second.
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
        rounds.map(|[first, next]| first.gas_left.saturating_sub(next.gas_left)).collect()
    }

    fn run(&mut self) -> InterpreterAction {
        let Self { interpreter, instructions, gas_table, world, steps } = self;
        let Some(steps) = steps else { return interpreter.run_plain(instructions, gas_table, &mut **world) };
        loop {
            let offset = interpreter.bytecode.pc();
            let accesses_slot = matches!(interpreter.bytecode.opcode(), SLOAD | SSTORE);
            let slot = interpreter.stack.data().last().filter(|_| accesses_slot).map(Word::saturating_to);
            let gas_before = interpreter.gas.remaining();
            let outcome = interpreter.step(instructions, gas_table, &mut **world);
            // An instruction that halts the call takes all the gas that is left.
            let halts = outcome.is_err_and(|ending| !ending.is_ok_or_revert());
            let gas = gas_before - if halts { 0 } else { interpreter.gas.remaining() };
            steps.push(Step { offset, gas, slot });
            if let Err(ending) = outcome {
                if interpreter.bytecode.action().is_none() {
                    interpreter.halt(ending);
                }
                return interpreter.take_next_action();
            }
        }
    }

    fn transact(
        &mut self,
        contract: &Contract,
        entry: Entry,
        calldata: Bytes,
        slots: &mut Slots,
        [upfront, limit]: [u64; 2],
    ) -> Receipt {
        let Some(available) = limit.checked_sub(upfront) else {
            return Receipt::spending_all(Ending::Invalid, 0);
        };
        self.world.begin(slots);
        self.instructions[usize::from(JUMP)] =
            Instruction::new(if contract.is_template() { record_return } else { control::jump });
        let input = InputsImpl {
            target_address: entry.address(),
            caller_address: CALLER,
            input: CallInput::Bytes(contract.input(calldata)),
            ..InputsImpl::default()
        };
        let mut memory = std::mem::replace(&mut self.interpreter.memory, SharedMemory::invalid());
        memory.resize(0);
        self.interpreter.clear(memory, ExtBytecode::new(contract.code.clone()), input, false, SPEC, available, 0);
        let action = self.run();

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
        Receipt {
            ending,
            gas_needed,
            gas_used: gas_needed - refund,
            gas_for_computing,
            gas_for_memory,
            gas_for_calls: self.world.gas_for_calls,
        }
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

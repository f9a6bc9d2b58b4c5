//! solc's output, and the official checks on it.

use std::collections::HashMap;

use alloy_primitives::hex;
use fastsweep_sol::{Diagnostic, Span};
use revm_interpreter::bytecode::opcode::{self, OpCode};
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) const STRATEGY_FILE: &str = "Strategy.sol";

/// The EVM's limit on runtime code.
pub const MAX_CODE_BYTES: usize = 24_576;

const FORBIDDEN: [u8; 11] = {
    use opcode::*;
    [
        BALANCE,
        EXTCODESIZE,
        EXTCODECOPY,
        EXTCODEHASH,
        CREATE,
        CREATE2,
        CALL,
        CALLCODE,
        DELEGATECALL,
        STATICCALL,
        SELFDESTRUCT,
    ]
};

#[derive(Deserialize)]
pub(crate) struct Output {
    #[serde(default)]
    errors: Vec<Message>,
    #[serde(default)]
    contracts: HashMap<String, HashMap<String, Compiled>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    severity: String,
    message: String,
    source_location: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    file: String,
    start: i64,
    end: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compiled {
    /// solc leaves it out after an error such as stack too deep.
    evm: Option<Codes>,
    storage_layout: Layout,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Codes {
    bytecode: Code,
    deployed_bytecode: Code,
}

#[derive(Deserialize)]
struct Code {
    /// `None` if it has placeholders for libraries.
    #[serde(deserialize_with = "linked_hex")]
    object: Option<Vec<u8>>,
}

fn linked_hex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<u8>>, D::Error> {
    String::deserialize(deserializer).map(|text| hex::decode(text).ok())
}

#[derive(Deserialize)]
struct Layout {
    storage: Vec<Variable>,
}

#[derive(Deserialize)]
struct Variable {
    label: String,
    slot: String,
}

/// The bytecode of a strategy that the official compiler step accepts, and that is small enough to deploy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artifact {
    pub creation: Vec<u8>,
    /// With zeros in place of the immutables.
    pub runtime: Vec<u8>,
}

impl Artifact {
    pub(crate) fn checked(mut output: Output) -> Result<Self, Vec<Diagnostic>> {
        let errors: Vec<_> =
            output.errors.iter().filter(|message| message.severity == "error").map(diagnostic).collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        let refuse = |message: &str| vec![Diagnostic::of_file(message)];
        let compiled = output.contracts.get_mut(STRATEGY_FILE).and_then(|contracts| contracts.remove("Strategy"));
        let Compiled { evm, storage_layout } = compiled.ok_or_else(|| refuse("there is no `contract Strategy`"))?;
        let evm = evm.ok_or_else(|| refuse("solc gave no bytecode"))?;
        let (Some(creation), Some(runtime)) = (evm.bytecode.object, evm.deployed_bytecode.object) else {
            return Err(refuse("a library's public function is called, which needs linking: make it `internal`"));
        };
        if creation.is_empty() {
            return Err(refuse("`Strategy` is abstract, and has no bytecode"));
        }

        let foreign =
            storage_layout.storage.iter().filter(|variable| variable.label != "slots" || variable.slot != "0");
        let mut findings: Vec<_> = foreign
            .map(|variable| {
                Diagnostic::of_file(format!(
                    "the challenge allows no storage besides `slots`, but there is `{}`",
                    variable.label
                ))
            })
            .collect();
        findings.extend(
            [("runtime", &runtime), ("creation", &creation)]
                .into_iter()
                .find_map(|(which, code)| forbidden_opcode(which, code)),
        );
        if runtime.len() > MAX_CODE_BYTES {
            findings.push(Diagnostic::of_file(format!(
                "the runtime code has {} bytes, and at most {MAX_CODE_BYTES} can be deployed",
                runtime.len()
            )));
        }
        if findings.is_empty() { Ok(Self { creation, runtime }) } else { Err(findings) }
    }

    pub fn runtime_without_metadata(&self) -> &[u8] {
        without_metadata(&self.runtime)
    }
}

fn diagnostic(message: &Message) -> Diagnostic {
    let own = message.source_location.as_ref().filter(|at| at.file == STRATEGY_FILE && at.start >= 0);
    let span = own.map(|at| Span::in_strategy(at.start as usize..at.end.max(at.start) as usize));
    let (first_line, rest) = message.message.split_once('\n').unwrap_or((&message.message, ""));
    let help = match first_line.contains("too deep") {
        true => {
            Some("keep fewer variables alive at once: put some in a memory struct, or split the function".to_owned())
        }
        false => (!rest.trim().is_empty()).then(|| rest.trim().to_owned()),
    };
    Diagnostic { span, message: format!("solc: {first_line}"), help }
}

/// The last two bytes give the length of the metadata before them.
fn without_metadata(code: &[u8]) -> &[u8] {
    let length = code.last_chunk().map_or(0, |&bytes| usize::from(u16::from_be_bytes(bytes)) + 2);
    &code[..code.len().checked_sub(length).unwrap_or(code.len())]
}

/// Like the official scan, this one is linear, and so reads data as code.
fn forbidden_opcode(which: &str, code: &[u8]) -> Option<Diagnostic> {
    let code = without_metadata(code);
    let mut at = 0;
    while let Some(&byte) = code.get(at) {
        if FORBIDDEN.contains(&byte) {
            let name = OpCode::name_by_op(byte);
            return Some(Diagnostic::of_file(format!("the {which} code has the forbidden opcode {name} at byte {at:#x}")).help(format!(
                "if the source makes no external call, this is the byte {byte:02x} in a string or a much-used 32-byte constant, which \
                 the official scan reads as code: change that constant"
            )));
        }
        at += 1 + if (opcode::PUSH1..=opcode::PUSH32).contains(&byte) { usize::from(byte - opcode::PUSH0) } else { 0 };
    }
    None
}

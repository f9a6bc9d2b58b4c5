//! solc's output, and the official checks on it.

use std::collections::HashMap;

use alloy_primitives::hex;
use fastsweep_sol::{Diagnostic, FileId, Source, Span, official_bytes, with_hint};
use serde::{Deserialize, Deserializer, Serialize};

use crate::SourceMap;
use crate::opcode_scan::{MetadataHash, forbidden_opcode, without_metadata};

pub(crate) const STRATEGY_FILE: &str = "Strategy.sol";

/// The EVM's limit on runtime code.
pub const MAX_CODE_BYTES: usize = 24_576;

/// The kinds of error that are about the source. Any other is a failure of solc itself.
const SOURCE_ERRORS: [&str; 9] = [
    "CodeGenerationError",
    "CompilerError",
    "DeclarationError",
    "DocstringParsingError",
    "ParserError",
    "SyntaxError",
    "TypeError",
    "UnimplementedFeatureError",
    "YulException",
];

#[derive(Deserialize)]
pub(crate) struct Output {
    #[serde(default)]
    errors: Vec<Message>,
    /// The files that solc parsed.
    #[serde(default)]
    sources: HashMap<String, ParsedFile>,
    #[serde(default)]
    contracts: HashMap<String, HashMap<String, Compiled>>,
}

#[derive(Deserialize)]
struct ParsedFile {
    /// Its number in a source map.
    #[serde(default)]
    id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    severity: String,
    #[serde(rename = "type")]
    kind: String,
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
    /// If it was asked for.
    #[serde(rename = "sourceMap")]
    source_map: Option<String>,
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

impl Output {
    /// Reads solc's answer, and refuses one that is no verdict on the source.
    pub fn parse(text: &str) -> Result<Self, String> {
        let output: Self = serde_json::from_str(text)
            .map_err(|error| format!("solc gave no usable answer ({error}): {:.300}", text.trim()))?;
        if let Some(failure) = output.errors().find(|error| !SOURCE_ERRORS.contains(&&*error.kind)) {
            return Err(format!("solc failed with {}: {}", failure.kind, failure.message.trim()));
        }
        if output.errors().next().is_none() && !output.sources.contains_key(STRATEGY_FILE) {
            return Err(format!("solc gave no usable answer: {:.300}", text.trim()));
        }
        Ok(output)
    }

    /// The version of the compiler that made the strategy's code, which it writes at the end of that code.
    pub fn compiler_version(&self) -> Option<String> {
        let codes = self.contracts.get(STRATEGY_FILE)?.get("Strategy")?.evm.as_ref()?;
        match codes.deployed_bytecode.object.as_deref()? {
            [.., b's', b'o', b'l', b'c', _, major, minor, patch, _, _] => Some(format!("{major}.{minor}.{patch}")),
            _ => None,
        }
    }

    /// Takes the names and texts of the files, by [`FileId`].
    pub fn source_map(&self, names: [&str; 3], texts: [String; 3]) -> Option<SourceMap> {
        let code = &self.contracts.get(STRATEGY_FILE)?.get("Strategy")?.evm.as_ref()?.deployed_bytecode;
        let has_id = |file: &FileId, id| self.sources.get(names[*file as usize]).is_some_and(|parsed| parsed.id == id);
        let file_of = |id| FileId::ALL.into_iter().find(|file| has_id(file, id));
        SourceMap::parse(code.source_map.as_ref()?, code.object.as_ref()?, file_of, texts)
    }

    fn errors(&self) -> impl Iterator<Item = &Message> {
        self.errors.iter().filter(|message| message.severity == "error")
    }
}

/// The bytecode of a strategy that the official compiler step accepts, and that is small enough to deploy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artifact {
    pub creation: Vec<u8>,
    /// With zeros in place of the immutables.
    pub runtime: Vec<u8>,
}

impl Artifact {
    pub(crate) fn checked(mut output: Output, source: &Source, hash: MetadataHash) -> Result<Self, Vec<Diagnostic>> {
        let errors: Vec<_> = output.errors().map(|error| with_hint(source, diagnostic(error, source))).collect();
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
        // Before the scan, whose finding in oversize code is usually a stray byte of its data.
        if runtime.len() > MAX_CODE_BYTES {
            findings.push(Diagnostic::of_file(format!(
                "the runtime code has {} bytes, and at most {MAX_CODE_BYTES} can be deployed",
                runtime.len()
            )));
        }
        findings.extend(
            [("runtime", &runtime), ("creation", &creation)]
                .into_iter()
                .find_map(|(which, code)| forbidden_opcode(which, code, hash)),
        );
        if findings.is_empty() { Ok(Self { creation, runtime }) } else { Err(findings) }
    }

    /// Whatever code solc gave.
    pub(crate) fn unchecked(mut output: Output) -> Option<Self> {
        let codes = output.contracts.get_mut(STRATEGY_FILE)?.remove("Strategy")?.evm?;
        Some(Self { creation: codes.bytecode.object?, runtime: codes.deployed_bytecode.object? })
    }

    pub fn runtime_without_metadata(&self) -> &[u8] {
        without_metadata(&self.runtime)
    }
}

fn diagnostic(message: &Message, source: &Source) -> Diagnostic {
    // solc saw the text with LF for CRLF.
    let as_written = |offset: i64| {
        official_bytes(source.text()).nth(offset as usize).map_or(source.text().len(), |(written, _)| written)
    };
    let own = message.source_location.as_ref().filter(|at| at.file == STRATEGY_FILE && at.start >= 0);
    let span = own.map(|at| Span::in_strategy(as_written(at.start)..as_written(at.end.max(at.start))));
    let (first_line, rest) = message.message.split_once('\n').unwrap_or((&message.message, ""));
    let help = match first_line.contains("too deep") {
        true => {
            Some("keep fewer variables alive at once: put some in a memory struct, or split the function".to_owned())
        }
        false => (!rest.trim().is_empty()).then(|| rest.trim().to_owned()),
    };
    Diagnostic { span, message: format!("solc: {first_line}"), help }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn oversize_code_is_reported_before_a_forbidden_opcode() {
        let calls = json!({ "object": "f1".repeat(MAX_CODE_BYTES + 1) });
        let compiled =
            json!({ "evm": { "bytecode": calls, "deployedBytecode": calls }, "storageLayout": { "storage": [] } });
        let answer =
            json!({ "sources": { STRATEGY_FILE: {} }, "contracts": { STRATEGY_FILE: { "Strategy": compiled } } });
        let output = Output::parse(&answer.to_string()).unwrap();
        let findings = Artifact::checked(output, &Source::new("s.sol", ""), MetadataHash::Official).unwrap_err();
        assert!(findings[0].message.contains("24577 bytes") && findings[1].message.contains("forbidden opcode"));
    }
}

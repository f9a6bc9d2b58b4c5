//! The official scan for forbidden opcodes. It is linear, and so reads data as code.

use std::ops::Range;

use fastsweep_sol::Diagnostic;
use revm_interpreter::bytecode::opcode::{self, OpCode};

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

/// In solc's metadata, these bytes come before a hash of all three sources.
const BEFORE_HASH: &[u8] = b"\xa2\x64ipfs\x58\x22\x12\x20";
const HASH_BYTES: usize = 32;
const LONGEST_INSTRUCTION: usize = 33;

/// Whether the metadata's hash is the one that the official engine's build will have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MetadataHash {
    Official,
    /// The built-in base files give the official code, but their comments differ, and so does the hash.
    Unknown,
}

/// The last two bytes give the length of the metadata before them.
pub(crate) fn without_metadata(code: &[u8]) -> &[u8] {
    let length = code.last_chunk().map_or(0, |&bytes| usize::from(u16::from_be_bytes(bytes)) + 2);
    &code[..code.len().checked_sub(length).unwrap_or(code.len())]
}

/// `which` names the code in the message.
pub(crate) fn forbidden_opcode(which: &str, code: &[u8], hash: MetadataHash) -> Option<Diagnostic> {
    let unknown = if hash == MetadataHash::Unknown { metadata_hashes(code) } else { Vec::new() };
    match scan(without_metadata(code), &unknown) {
        Scan::Passes => None,
        Scan::Finds { at } => {
            let byte = code[at];
            let name = OpCode::name_by_op(byte);
            let message = format!("the {which} code has the forbidden opcode {name} at byte {at:#x}");
            Some(Diagnostic::of_file(message).help(format!(
                "if the source makes no external call, this is the byte {byte:02x} in a string, a much-used 32-byte \
                 constant or the metadata hash, which the official scan reads as code: change that constant"
            )))
        }
        Scan::DependsOnHash => {
            let message = format!(
                "the official scan for a forbidden opcode reads the metadata hash in the {which} code, so its verdict \
                 depends on the exact text of the base files"
            );
            Some(Diagnostic::of_file(message).help(
                "give `--contracts` the challenge's `contracts/src` folder. Any edit changes that hash, so it is safer \
                 to keep strings and much-used 32-byte constants out of the constructor",
            ))
        }
    }
}

fn metadata_hashes(code: &[u8]) -> Vec<Range<usize>> {
    let starts = (0..code.len()).filter(|&start| code[..start].ends_with(BEFORE_HASH));
    starts.map(|start| start..start + HASH_BYTES).collect()
}

#[derive(Debug, PartialEq, Eq)]
enum Scan {
    Passes,
    Finds { at: usize },
    DependsOnHash,
}

/// Follows the scan for every value that the `unknown` bytes could have.
fn scan(code: &[u8], unknown: &[Range<usize>]) -> Scan {
    let mut is_reached = vec![false; code.len() + LONGEST_INSTRUCTION];
    is_reached[0] = true;
    let mut reads_unknown = false;
    let mut first_forbidden = None;
    for (at, &byte) in code.iter().enumerate() {
        if !is_reached[at] {
            continue;
        }
        if unknown.iter().any(|range| range.contains(&at)) {
            reads_unknown = true;
            is_reached[at + 1..=at + LONGEST_INSTRUCTION].fill(true);
        } else if FORBIDDEN.contains(&byte) {
            first_forbidden.get_or_insert(at);
        } else {
            let is_push = (opcode::PUSH1..=opcode::PUSH32).contains(&byte);
            is_reached[at + 1 + if is_push { usize::from(byte - opcode::PUSH0) } else { 0 }] = true;
        }
    }
    let may_pass = is_reached[code.len()..].contains(&true);
    match first_forbidden {
        Some(at) if !may_pass => Scan::Finds { at },
        _ if reads_unknown => Scan::DependsOnHash,
        _ => Scan::Passes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_bytes_matter_only_if_the_verdict_can_go_both_ways() {
        let with_hash = |before: &[u8], after: &[u8]| {
            let hash = before.len()..before.len() + HASH_BYTES;
            scan(&[before, &[0; HASH_BYTES], after].concat(), &[hash])
        };
        assert_eq!(with_hash(&[opcode::PUSH32], &[0]), Scan::Passes);
        assert_eq!(with_hash(&[opcode::PUSH31], &[0]), Scan::DependsOnHash);
        assert_eq!(with_hash(&[opcode::CALL], &[0]), Scan::Finds { at: 0 });
        // A push that starts in the hash can hide the next 32 bytes, and no more.
        assert_eq!(with_hash(&[], &[opcode::CALL; 32]), Scan::DependsOnHash);
        assert_eq!(with_hash(&[], &[opcode::CALL; 33]), Scan::Finds { at: 32 });
    }
}

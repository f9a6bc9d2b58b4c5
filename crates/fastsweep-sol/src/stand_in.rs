//! Hex strings that a study varies. A template has a stand-in for each, so that one run of solc serves all candidates.
//!
//! solc puts a string into the code a word at a time, so a candidate's words can take the place of the stand-in's.

use alloy_primitives::{hex, keccak256};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Source;

const WORD: usize = 32;
/// Fewer bytes than this may also occur in the code by chance.
const LEAST_DISTINCT_BYTES: usize = 5;

/// A candidate's bytes, and those that its template has in their place.
#[derive(Clone, Debug)]
pub struct StandIn {
    own: Vec<u8>,
    generic: Vec<u8>,
}

impl StandIn {
    /// Replaces the varied hex strings of `source` in the text of its template.
    pub(crate) fn put_into(text: &mut String, source: &Source) -> Vec<Self> {
        let literals = source.varied().iter().map(|span| &source.text()[span.bytes()]);
        let mut stand_ins = Vec::new();
        for literal in literals.filter(|literal| literal.starts_with("hex")) {
            let Some(own) = crate::tunable::bytes_of_hex_string(literal) else { continue };
            if text.contains(literal) {
                let generic = generic_bytes(stand_ins.len(), own.len());
                *text = text.replacen(literal, &format!("hex\"{}\"", hex::encode(&generic)), 1);
                stand_ins.push(Self { own, generic });
            }
        }
        stand_ins
    }

    /// Puts the candidate's bytes into the template's code. `None` if solc has made something else of the stand-in.
    pub fn patch(&self, code: &mut [u8]) -> Option<()> {
        let (generic_words, generic_tail) = self.generic.as_chunks::<WORD>();
        let (own_words, own_tail) = self.own.as_chunks::<WORD>();
        let tails = (0..code.len()).filter(|&at| !generic_tail.is_empty() && code[at..].starts_with(generic_tail));
        let tails: Vec<_> = tails.collect();
        let is_ambiguous = tails.len() > 1 && generic_tail.len() < LEAST_DISTINCT_BYTES;
        if is_ambiguous || tails.is_empty() != generic_tail.is_empty() {
            return None;
        }

        let words: FxHashMap<_, _> = generic_words.iter().map(|word| &word[..]).zip(own_words).collect();
        let mut found = FxHashSet::default();
        for at in 0..code.len().saturating_sub(WORD - 1) {
            if let Some((&generic, &own)) = words.get_key_value(&code[at..at + WORD]) {
                code[at..at + WORD].copy_from_slice(own);
                found.insert(generic);
            }
        }
        tails.into_iter().for_each(|at| code[at..at + own_tail.len()].copy_from_slice(own_tail));
        (found.len() == words.len()).then_some(())
    }
}

/// Bytes without a pattern that solc's optimizer could use.
///
/// None has a zero at either end, so a last, short word keeps all its bytes when solc makes it by a shift.
fn generic_bytes(string: usize, length: usize) -> Vec<u8> {
    let hashes = (0_usize..).flat_map(|word| keccak256(format!("{string} {word}")).0);
    hashes.take(length).map(|byte| (byte | 0x81) & 0xf7).collect()
}

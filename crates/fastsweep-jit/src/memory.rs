//! A call's memory. Only memos outlive the call, and any code may replace those, so each thread needs only one.

use std::cell::RefCell;

use alloy_primitives::keccak256;
use fastsweep_sol::ir::{BytesOp, CELL, MAX_WATCHES, Word};

use crate::gas::Usage;
use crate::ssa::MEMO_WORDS;

/// The most that one call allocates.
pub(crate) const HEAP_BYTES: u64 = Usage::MAX_CELLS * CELL;

/// Compiled code has one heap for addresses known while compiling and one for the rest. It masks every address to
/// this size, and then touches at most one cell.
pub(crate) const ADDRESS_SPACE: u64 = 2 * HEAP_BYTES;
/// Past all that lie the watched values. Each is its four limbs, and then one that is not zero if it has been set.
const WATCHED_FROM: usize = (ADDRESS_SPACE + CELL) as usize;
const WATCHED_BYTES: usize = CELL as usize + size_of::<u64>();
/// Last comes the table of [memos](crate::ssa::Inst::Memo). It takes up memory only as far as it is used.
pub(crate) const MEMOS_FROM: usize = WATCHED_FROM + MAX_WATCHES * WATCHED_BYTES;
pub(crate) const MEMO_ENTRIES: usize = 1 << 15;
pub(crate) const MEMO_ENTRY_BYTES: usize = (3 + MEMO_WORDS) * size_of::<u64>();
pub(crate) const MEMORY_BYTES: usize = MEMOS_FROM + MEMO_ENTRIES * MEMO_ENTRY_BYTES;

/// 2^64 over the golden ratio, which spreads neighbouring keys evenly.
pub(crate) const MEMO_SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
pub(crate) const MEMO_SHIFT: u32 = u64::BITS - MEMO_ENTRIES.ilog2();

/// Where a table of memos keeps the entry with this tag.
pub(crate) fn memo_index(tag: u64) -> usize {
    (tag.wrapping_mul(MEMO_SPREAD) >> MEMO_SHIFT) as usize
}

thread_local! {
    static MEMORY: RefCell<Vec<u8>> = RefCell::new(vec![0; MEMORY_BYTES]);
}

/// Lends this thread's memory, which has [`MEMORY_BYTES`] bytes.
pub(crate) fn with_memory<T>(work: impl FnOnce(&mut [u8]) -> T) -> T {
    MEMORY.with_borrow_mut(|memory| work(memory))
}

pub(crate) fn watched_address(index: usize) -> usize {
    assert!(index < MAX_WATCHES);
    WATCHED_FROM + index * WATCHED_BYTES
}

pub(crate) fn forget_watched(memory: &mut [u8], count: usize) {
    memory[WATCHED_FROM..][..count * WATCHED_BYTES].fill(0);
}

pub(crate) fn set_watched(memory: &mut [u8], index: usize, word: Word) {
    let (places, _) = memory[watched_address(index)..].as_chunks_mut();
    word.as_limbs().iter().chain(&[1]).zip(places).for_each(|(limb, place)| *place = limb.to_ne_bytes());
}

pub(crate) fn watched(memory: &[u8], index: usize) -> Option<Word> {
    let (places, _) = memory[watched_address(index)..].as_chunks();
    let [limbs @ .., is_set] = std::array::from_fn::<_, 5, _>(|limb| u64::from_ne_bytes(places[limb]));
    (is_set != 0).then(|| Word::from_limbs(limbs))
}

pub(crate) fn apply(op: BytesOp, [a, b, c]: &[Word; 3], memory: &mut [u8], data: &[u8]) -> Word {
    let [first, second, third] = [a, b, c].map(|word| word.as_limbs()[0] as usize);
    match op {
        BytesOp::Get(count) => return Word::from_be_slice(&memory[first..][..count.into()]),
        BytesOp::DataByte => return Word::from(data[first]),
        BytesOp::Keccak => return keccak256(&memory[first..][..second]).into(),
        BytesOp::Put(count) => {
            memory[first..][..count.into()].copy_from_slice(&b.to_be_bytes::<32>()[32 - usize::from(count)..]);
        }
        BytesOp::Copy => memory.copy_within(second..second + third, first),
        BytesOp::CopyData => memory[first..][..third].copy_from_slice(&data[second..][..third]),
    }
    Word::ZERO
}

//! Each call's price against revm's gas.

use fastsweep_evm::{Contract, Ending, Machine};
use fastsweep_jit::{Answer, Lane, Options, Profiles, Strategy};
use fastsweep_market::Board;
use fastsweep_sol::ir::{Entry, Slots, Word};
use fastsweep_study::{Bytecode, Source, load_strategy};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::grammar::expand;
use crate::support::{RESERVES, TOOLCHAIN, each_call, solidity_files};

/// A priced strategy beside its bytecode, and how far apart they have been.
struct Comparison {
    strategy: Strategy,
    contract: Contract,
}

#[derive(Debug, Default)]
struct Findings {
    calls: u64,
    /// The highest share by which the price of a call's computing and memory was too high.
    most_excess: f64,
    most_excess_gas: u64,
    peak_gas: u64,
    peak_price: u64,
    has_run_out: bool,
}

impl Comparison {
    fn new(source: &Source) -> Self {
        let contract = Machine::default().deploy(&TOOLCHAIN.compile(source).unwrap()).unwrap();
        let strategy =
            Strategy::deploy(fastsweep_sol::compile(source).unwrap(), &Profiles::default(), Options::default());
        Self { strategy: strategy.priced_by(Box::new(Bytecode::from(contract.clone()))), contract }
    }

    /// Makes the call on both. The lane quotes on the board.
    fn call(&self, lane: &mut Lane, board: &mut Board, machine: &mut Machine, findings: &mut Findings) {
        let inputs = board.trade(0).words().map(Word::from);
        let usage = self.strategy.interpret(&inputs, &mut lane.slots().clone(), None).usage;
        let receipt = machine.call(&self.contract, Entry::AfterSwap, &inputs, &mut lane.slots().clone());
        let (answer, price) = lane.call(board, 0);
        if answer.is_fatal() {
            return assert!(std::mem::replace(&mut findings.has_run_out, true) || receipt.ending == Ending::OutOfGas);
        }
        assert_eq!(price.is_some(), receipt.ending.fees().is_some(), "{answer:?} against {receipt:?}");
        let Some(price) = price else { return };
        assert!(price >= receipt.gas_needed, "{price} against {receipt:?}");
        if price > receipt.gas_needed {
            let real = receipt.gas_for_computing + receipt.gas_for_memory;
            let excess = price - usage.transaction_and_slots() - real;
            findings.most_excess = findings.most_excess.max(excess as f64 / real as f64);
            findings.most_excess_gas = findings.most_excess_gas.max(excess);
        }
        findings.calls += 1;
        findings.peak_gas = findings.peak_gas.max(receipt.gas_needed);
        findings.peak_price = findings.peak_price.max(price);
    }
}

/// It branches, cannot fail, and is too long for solc to inline.
const RANK: &str = "function rank(uint256 v) internal pure returns (uint256 r) { if (v & 1 == 0) r = v >> 3 ^ 5; if (v & 2 == 0) r ^= v >> 7 ^ 9; if (v & 4 == 0) r ^= v >> 9 ^ 77; }";

/// Code whose gas depends on its data in ways that the source does not show: its members, and the body of `run(a, b)`.
const HIDDEN_COSTS: [(&str, &str, &str); 13] = [
    ("checked powers", "", "return (a % 400) ** (b % 29) ^ (a % 13) ** (b % 70) ^ uint8(a % 7) ** uint8(b % 3) ^ (b % 999) ** 2;"),
    ("signed powers", "", "return uint256((int256(a % 9) - 4) ** (b % 90) ^ (int256(a % 3) - 1) ** b);"),
    ("single-instruction powers", "", "uint256 n = 10 ** (b % 5) + 2 ** (a % 9); unchecked { return n + a ** b + 3 ** a; }"),
    (
        "copies, hashes and logs",
        "event Note(bytes data, bytes indexed topic);",
        "uint256[] memory list = new uint256[](a % 9); bytes memory text = b % 3 == 0 ? abi.encodePacked(list) : abi.encodePacked(uint8(a));
        emit Note(text, abi.encode(list, text)); return uint256(keccak256(text)) ^ uint64(bytes8(text)) ^ uint256(keccak256('seed'));",
    ),
    ("square roots", "", "return sqrt(a >> 9) + sqrt(b % 1000) + sqrt(1e36 + b % 2);"),
    ("a root with as many rounds in every call", "", "return sqrt(1e40 + a % 2);"),
    ("a slot that is put back", "", "for (uint256 i; i < a % 7; ++i) slots[b % 2 * 30] ^= 1; return slots[0];"),
    ("loads that solc moves out of a loop", "", "uint256 n; for (uint256 i; i < a % 3; ++i) n += slots[3] + readSlot(4) + slots[b % 9]; return n;"),
    (
        "a call and a power that solc moves out of a loop",
        RANK,
        "uint256 n = rank(a); for (uint256 i; i < a % 5; ++i) { unchecked { n += rank(b) + 3 ** (b % 700); } } return n ^ rank(n);",
    ),
    (
        "a call whose checks a constant settles, which solc then moves out of a loop",
        "function clip(int256 v, int256 most) internal pure returns (int256) { return v > most ? most : v < -most ? -most : v; }",
        "int256 v = int256(b % 100) - 50; int256 n = clip(int256(a % 90) - 45, 20); uint256 rounds = a % 4;
        for (uint256 i; i < rounds; ++i) { unchecked { n += clip(v, 20); } } return uint256(clip(n, 20) + 20);",
    ),
    (
        "a call on memory that solc moves out of a loop",
        RANK,
        "uint256[2] memory pair = [a, b]; if (a % 7 == 0) pair[a % 2] = 1; uint256 n = rank(a); uint256 rounds = a % 5;
        for (uint256 i; i < rounds; ++i) { unchecked { n += rank(pair[1]); } } return n ^ rank(n);",
    ),
    ("recursion", "function walk(uint256 n) internal pure returns (uint256) { return n < 2 ? n : walk(n / 2) + walk(n / 5); }", "return walk(a % 300);"),
    (
        "recursion that only its depth prices",
        "function down(uint256 n) internal pure returns (uint256) { if (n == 0) return 1; return down(n / 2) + n; }
        function ping(uint256 n) internal pure returns (uint256) { return n == 0 ? 0 : pong(n - 1) + 1; }
        function pong(uint256 n) internal pure returns (uint256) { return n == 0 ? 5 : ping(n % 3 == 0 ? n - 1 : n / 2) * 2; }",
        "return down(a % 999) + ping(b % 30) + pong(a % 20);",
    ),
];

#[test]
fn costs_that_the_source_hides_are_priced() {
    const CALLS: u64 = 1_500;
    HIDDEN_COSTS.par_iter().for_each(|(name, members, body)| {
        let text = format!(
            "contract Strategy is Case {{ {members} function run(uint256 a, uint256 b) internal override returns (uint256) {{ {body} }} }}"
        );
        let comparison = Comparison::new(&Source::new(*name, &expand(&text)));
        let mut random = Pcg64::seed_from_u64(1);
        let mut machine = Machine::default();
        let mut findings = Findings::default();
        for _ in 0..CALLS {
            let mut slots = Slots::default();
            slots[30..].fill_with(|| Word::from_limbs(random.r#gen()) >> random.gen_range(0..256_usize));
            comparison.call(&mut Lane::new(&comparison.strategy, &slots), &mut Board::default(), &mut machine, &mut findings);
        }
        let replays = comparison.strategy.replays();
        println!("{name}: {findings:?}, {replays} replays");
        assert!(findings.calls > CALLS / 2 && findings.most_excess < 0.03, "{name}: {findings:?}");
        assert!(!comparison.strategy.has_false_prices() && replays < 300, "{name}: {replays} replays");
    });
}

/// `FASTSWEEP_PRICED=folder` takes that folder's strategies.
#[test]
fn every_call_of_the_golden_strategies_and_the_book_has_a_close_price() {
    let own = || [solidity_files("parity/golden/strategies"), solidity_files("strategies")].concat();
    let files = std::env::var("FASTSWEEP_PRICED").map_or_else(|_| own(), |folder| solidity_files(&folder));
    let calls = files.par_iter().map(|path| {
        let comparison = Comparison::new(&load_strategy(path).unwrap());
        let opening = comparison.strategy.open(RESERVES);
        let Answer::Quoted(fees) = Answer::from(&opening.call) else { return 0 };
        let mut lane = Lane::new(&comparison.strategy, &opening.slots);
        let mut machine = Machine::default();
        let mut findings = Findings::default();
        each_call(0, 10_000, fees, |board| comparison.call(&mut lane, board, &mut machine, &mut findings));
        let replays = comparison.strategy.replays();
        println!("{}: {findings:?}, {replays} replays", path.display());
        // A small root may be charged one round too many, which is more than that in a call that does little else.
        assert!(findings.most_excess < 0.03 || findings.most_excess_gas < 200, "{path:?}: {findings:?}");
        assert!(!comparison.strategy.has_false_prices() && replays < 600, "{path:?}: {replays} replays");
        findings.calls
    });
    assert!(calls.sum::<u64>() > 2_000 * files.len() as u64);
}

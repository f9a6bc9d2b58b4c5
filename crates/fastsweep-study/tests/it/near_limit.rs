//! Random strategies that sit near the gas limit, and studies over them, against `--engine evm`.
//!
//! Each has a common path that the static bound puts far too high, and rare paths that may run out of gas.
//! `FASTSWEEP_NEAR_LIMIT=0..999` picks the generator's seeds for a longer run.

use std::sync::Mutex;

use fastsweep_study::{
    Engine, Error, Failure, FailureKind, MarketConfig, Runner, SAFE_GAS, Seeds, Settings, Source, with_constants,
};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{checked, runner};

const STEPS: u32 = 120;
/// One strategy in so many gets a study too.
const STUDY_PERIOD: u64 = 4;

/// A round of work on `n`, with about what it costs. The static bound is far too high for the first few.
const ROUNDS: [(&str, u64); 11] = [
    ("n ^= 2 ** (i & 255);", 80),
    ("n ^= CHAIN % (i + 1);", 115),
    ("n += uint8(TABLE[i % 8]);", 260),
    ("n = n * 3 / 4 + 1;", 170),
    ("n = n % 1e30 + (i % 5 + 3) ** (n % 40);", 520),
    ("n = sqrt(n % 1e20 * 1e16 + i) + t.amountY;", 7_800),
    ("n = uint256(keccak256(abi.encode(n, new uint256[](n % 3)))) >> 190;", 690),
    ("if (n % 3 == 0) n += rank(t.amountX); else n = n / 2 + slots[2];", 230),
    ("slots[3] ^= 1;", 1_620),
    ("n = walk(n % 16) + t.amountY + i;", 900),
    ("unchecked { n = n * GAIN + rank(t.reserveX); }", 110),
];

/// Rare conditions.
const TRIGGERS: [&str; 5] = [
    "t.timestamp >= 70 && t.timestamp < 73",
    "t.amountY > 150e18",
    "t.reserveX % 97 == 0",
    "t.isBuy && slots[1] % 41 == 40",
    "t.timestamp > 100 && t.reserveX > 100.5e18",
];

/// A loop of about this much gas. With `is_scaled` it follows the constant `LOAD`.
fn work(random: &mut Pcg64, kinds: &[(&str, u64)], gas: u64, is_scaled: bool) -> String {
    let (round, each) = kinds.choose(random).unwrap();
    let rounds = if is_scaled { format!("{} * LOAD / 100", gas / each) } else { (gas / each).to_string() };
    let extra = ["", " + t.amountX % 3"].choose(random).unwrap();
    format!("{{ uint256 rounds = {rounds}{extra}; for (uint256 i; i < rounds; ++i) {{ {round} }} }}")
}

pub fn strategy(seed: u64) -> Source {
    let random = &mut Pcg64::seed_from_u64(seed);
    let common_gas = random.gen_range(10_000..60_000);
    let common = work(random, &ROUNDS[..3], common_gas, false);
    let mut rare = String::new();
    for trigger in TRIGGERS.choose_multiple(random, 2).collect::<Vec<_>>() {
        let fills = [0, 0, 2, 6].choose(random).unwrap();
        let gas = random.gen_range(160_000..215_000) - 22_100 * fills;
        let first_share = random.gen_range(0..gas);
        let [first, second] = [first_share, gas - first_share].map(|gas| work(random, &ROUNDS, gas, true));
        let ending = ["slots[0] = 300 * BPS;", "slots[0] += BPS;", "require(n % 4 != 0);"].choose(random).unwrap();
        rare += &format!(
            "if ({trigger}) {{ {first} {second} for (uint256 i; i < {fills}; ++i) slots[10 + i] = n | 1; {ending} }} else\n"
        );
    }
    let text = format!(
        r#"pragma solidity ^0.8.24;
import {{AMMStrategyBase}} from "./AMMStrategyBase.sol";
import {{TradeInfo}} from "./IAMMStrategy.sol";
contract Strategy is AMMStrategyBase {{
uint256 constant LOAD = 100;
uint256 constant GAIN = 5;
uint256 constant BASE = 3; uint256 constant POWER = BASE ** 30; uint256 constant CHAIN = POWER + POWER * POWER / POWER;
bytes constant TABLE = hex"0b2353009b7f8011";
function rank(uint256 v) internal pure returns (uint256 r) {{ if (v & 1 << 20 == 0) r = v >> 33; if (v & 1 << 21 == 0) r ^= 9; }}
function walk(uint256 v) internal pure returns (uint256) {{ return v < 2 ? v : walk(v / 2) + walk(v / 5); }}
function afterInitialize(uint256, uint256) external override returns (uint256, uint256) {{
for (uint256 i; i < 4; ++i) slots[i] = 40 * BPS;
return (30 * BPS, 30 * BPS);
}}
function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {{
uint256 n = t.reserveY;
{rare}{common}
slots[1] += 1;
return (slots[0] + n % BPS, slots[0] + GAIN * BPS);
}}
function getName() external pure override returns (string memory) {{ return "near the limit"; }}
}}"#
    );
    Source::new(format!("near_limit_{seed}.sol"), &text)
}

/// What the EVM says of a file.
enum Truth {
    /// solc or the official checks refuse it.
    Refused,
    /// A breach by a call that would have reverted anyway changes no score, and native code does not see it.
    Scored { edges: Vec<f64>, peak: u64, first_breach: Option<Failure> },
}

struct Engines {
    native: Runner,
    evm: Runner,
    seeds: Seeds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Scored { peak: u64 },
    Refused,
    Invalid,
}

impl Engines {
    fn new() -> Self {
        let settings =
            |engine| Settings { engine, market: MarketConfig { steps: STEPS, ..MarketConfig::default() }, ..checked() };
        Self {
            native: runner(settings(Engine::Native)),
            evm: runner(settings(Engine::Evm)),
            seeds: Seeds::first(4).unwrap(),
        }
    }

    fn run(&self, runner: &Runner, source: &Source) -> Result<(Vec<f64>, fastsweep_study::Score), Error> {
        let mut edges = Vec::new();
        let score = runner.run(source, &self.seeds, None, |_, simulation| {
            edges.push(simulation.outcome.edge);
            Ok(())
        })?;
        Ok((edges, score))
    }

    fn truth(&self, source: &Source) -> Truth {
        let Ok((edges, score)) = self.run(&self.evm, source) else { return Truth::Refused };
        let first_breach =
            score.failures.groups.into_iter().find(|group| group.kind == FailureKind::Oog).map(|group| group.first);
        Truth::Scored { edges, peak: score.gas.unwrap().after_swap.max_needed_gas, first_breach }
    }

    fn check_file(&self, source: &Source) -> Verdict {
        let Truth::Scored { edges, peak, first_breach } = self.truth(source) else { return Verdict::Invalid };
        let may_revert = source.text().contains("require");
        match self.run(&self.native, source) {
            Ok((own_edges, score)) => {
                assert_eq!(own_edges, edges, "{}", source.text());
                let own_peak = score.verification.peak_gas().unwrap();
                assert!(
                    may_revert || (own_peak >= peak && (own_peak <= SAFE_GAS || own_peak == peak)),
                    "{own_peak} for {peak}: {}",
                    source.text()
                );
                Verdict::Scored { peak: own_peak }
            }
            Err(refusal) => {
                let breach = first_breach.unwrap_or_else(|| panic!("{refusal}\n{}", source.text()));
                let place = if may_revert {
                    String::new()
                } else {
                    format!("on seed {} at step {}, ", breach.seed.unwrap(), breach.step.unwrap())
                };
                assert!(
                    refusal.brief().contains(&format!("{place}`afterSwap` runs out of gas")),
                    "{refusal} for {breach}\n{}",
                    source.text()
                );
                Verdict::Refused
            }
        }
    }

    fn check_study(&self, source: &Source, seed: u64) -> Vec<Verdict> {
        let random = &mut Pcg64::seed_from_u64(seed);
        let candidate = |loads: std::ops::Range<u32>| {
            vec![
                ("LOAD", random.gen_range(loads).to_string()),
                ("GAIN", ["0", "1", "8"].choose(random).unwrap().to_string()),
            ]
        };
        let candidates = [60..90, 85..100, 100..115].map(candidate);
        let results = self.native.edges(source, &candidates, &self.seeds).unwrap();
        let check = |(constants, result): (&Vec<_>, fastsweep_study::Edges)| {
            let source = with_constants(source, constants).unwrap();
            let Truth::Scored { edges, peak, first_breach } = self.truth(&source) else { return Verdict::Invalid };
            match result.edges {
                Ok(own_edges) => {
                    assert_eq!(own_edges, edges, "{}", source.text());
                    Verdict::Scored { peak }
                }
                Err(cause) => {
                    assert!(cause.contains("runs out of gas") && first_breach.is_some(), "{cause}\n{}", source.text());
                    Verdict::Refused
                }
            }
        };
        candidates.iter().zip(results).map(check).collect()
    }
}

#[test]
fn every_score_is_the_evms_and_every_refusal_is_a_real_breach() {
    let seeds: Seeds = std::env::var("FASTSWEEP_NEAR_LIMIT").as_deref().unwrap_or("0..23").parse().unwrap();
    let engines = Engines::new();
    let check = |seed: u64| {
        let source = strategy(seed);
        let mut verdicts = vec![engines.check_file(&source)];
        if seed.is_multiple_of(STUDY_PERIOD) && verdicts != [Verdict::Invalid] {
            verdicts.extend(engines.check_study(&source, seed));
        }
        println!("{seed}: {verdicts:?}");
        verdicts
    };
    // A thread of rayon's that waits for a runner would start further strategies meanwhile.
    let pending = Mutex::new(seeds.to_vec().into_iter());
    let next = || pending.lock().unwrap().next();
    let verdicts: Vec<_> = std::thread::scope(|scope| {
        let work = || std::iter::from_fn(next).flat_map(check).collect::<Vec<_>>();
        let threads: Vec<_> = (0..rayon::current_num_threads()).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let count = |is_wanted: fn(&Verdict) -> bool| verdicts.iter().filter(|verdict| is_wanted(verdict)).count();
    let refused = count(|verdict| *verdict == Verdict::Refused);
    let close = count(|verdict| matches!(verdict, Verdict::Scored { peak: 220_000.. }));
    let invalid = count(|verdict| *verdict == Verdict::Invalid);
    println!("{} files: {refused} run out of gas, {close} come within 30,000, {invalid} are invalid", verdicts.len());
    assert!(8 * refused.min(close) > verdicts.len(), "too few are near the limit to show anything");
}

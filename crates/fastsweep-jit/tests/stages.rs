//! File tests of the compiler's stages.
//!
//! Each file in `stages/` holds members of a strategy. A comment such as `// dead_code lacks: store` says what the
//! listing of a stage must not have, and `// dead_code has: muldiv` what it must.

use std::fs;

use fastsweep_jit::{BackEnd, Lane, Options, Profiles, Slots, Strategy};
use fastsweep_market::Board;
use fastsweep_sol::Source;

const OPENING: &str = "import './AMMStrategyBase.sol'; contract Strategy is AMMStrategyBase {";
const CLOSING: &str = "function afterInitialize(uint256, uint256) external returns (uint256 bid, uint256 ask) {}
    function getName() external returns (string memory name) {} }";

/// A strategy that has seen a hundred ordinary trades.
fn profiled(source: &Source) -> Strategy {
    let program = fastsweep_sol::compile(source).unwrap_or_else(|errors| panic!("{}", errors[0].render(source)));
    let options = Options { warm_up: u64::MAX, verifies: true, ..Options::default() };
    let strategy = Strategy::deploy(program, &Profiles::default(), options);
    let mut lane = Lane::new(&strategy, &Slots::default());
    for step in (0..100).map(f64::from) {
        let mut board = Board::default();
        board.step[0] = step;
        board.is_buy[0] = step % 2.0;
        board.amount_x[0] = 0.1 + step / 700.0;
        board.amount_y[0] = 10.0 + step / 7.0;
        board.reserve_x[0] = 100.0 - step / 70.0;
        board.reserve_y[0] = 10_000.0 + step;
        lane.call(&mut board, 0);
    }
    drop(lane);
    strategy
}

#[test]
fn each_stage_has_what_its_file_expects() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stages")).unwrap() {
        let path = entry.unwrap().path();
        let members = fs::read_to_string(&path).unwrap();
        let source = Source::new(path.display().to_string(), &[OPENING, &members, CLOSING].concat());
        let strategy = profiled(&source);
        let stages = [BackEnd::Scalar, BackEnd::Columns].map(|back_end| strategy.stages(&source, back_end)).concat();

        let directives: Vec<_> =
            members.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(": ")).collect();
        assert!(!directives.is_empty(), "{} expects nothing", path.display());
        for (heading, text) in directives {
            let (stage, verb) = heading.split_once(' ').unwrap();
            let (_, listing) = stages.iter().find(|(name, _)| name == stage).expect("there is such a stage");
            // A listing quotes the source, where nearly any word might stand.
            let is_quoted = |line: &str| line.trim_start().starts_with("//");
            let is_there = listing.lines().any(|line| line.contains(text) && is_quoted(line) == is_quoted(text));
            assert_eq!(
                if is_there { "has" } else { "lacks" },
                verb,
                "{}: {heading}: {text}\n{listing}",
                path.display()
            );
        }
    }
}

//! Runs the files of `grammar-tests/`, whose README gives the format.

use std::path::Path;

use fastsweep_evm::CompileError;
use fastsweep_jit::{Stop, StopKind};
use fastsweep_market::Board;
use fastsweep_sol::ir::Word;
use fastsweep_sol::{Source, check_rules};
use rayon::prelude::*;

use crate::engines::{Case, Engines};
use crate::support::{TOOLCHAIN, solidity_files};

/// One line, so that a case's line numbers stay its own.
const PRELUDE: &str = "pragma solidity ^0.8.24; \
    import {AMMStrategyBase} from \"./AMMStrategyBase.sol\"; import {IAMMStrategy, TradeInfo} from \"./IAMMStrategy.sol\"; \
    abstract contract Case is AMMStrategyBase { \
        function run(uint256 a, uint256 b) internal virtual returns (uint256); \
        function afterInitialize(uint256, uint256) external virtual override returns (uint256, uint256) { return (0, 0); } \
        function afterSwap(TradeInfo calldata) external virtual override returns (uint256, uint256) { \
            slots[29] = run(slots[30], slots[31]); return (0, 0); } \
        function getName() external view virtual override returns (string memory) { return \"case\"; } } ";

/// A case as a whole strategy.
pub fn expand(text: &str) -> String {
    match text.contains("pragma solidity") {
        true => text.to_owned(),
        false => format!(
            "{PRELUDE}{}",
            text.replace("contract Strategy is Case", "contract Strategy is AMMStrategyBase, Case")
        ),
    }
}

/// `7`, `-7`, `0xff`, `3e18`, `2**64`, `2**64-1`, `-2**255` or `max`.
fn word(text: &str) -> Word {
    let text = text.trim();
    if let Some(magnitude) = text.strip_prefix('-') {
        return word(magnitude).wrapping_neg();
    }
    match (text.split_once('-'), text.split_once("**"), text.split_once('e').filter(|_| !text.starts_with("0x"))) {
        _ if text == "max" => Word::MAX,
        (Some((a, b)), ..) => word(a).wrapping_sub(word(b)),
        (_, Some((base, exponent)), _) => word(base).pow(word(exponent)),
        (.., Some((digits, zeros))) => word(digits) * Word::from(10).pow(word(zeros)),
        _ => text.parse().unwrap_or_else(|_| panic!("`{text}` is not a number")),
    }
}

fn check(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let source = Source::new("case.sol", &expand(&text));
    let marked = |mark: &'static str| {
        (1..).zip(text.lines()).filter_map(move |(line, text)| Some((line, text.split_once(mark)?.1.trim())))
    };
    let (native, compiled) = (fastsweep_sol::compile(&source), TOOLCHAIN.compile(&source));

    let errors: Vec<_> = marked("// error:").collect();
    if !errors.is_empty() {
        let found = native.err().ok_or("it was accepted")?;
        let found: Vec<_> = found
            .iter()
            .map(|error| (error.span.map_or(1, |span| source.position(span).line), error.render(&source)))
            .collect();
        // The rendering quotes the line, and with it the expectation.
        let has = |(line, text): &(usize, &str)| {
            found.iter().any(|(at, rendered)| {
                at == line && rendered.lines().any(|shown| shown.contains(text) && !shown.contains("// error:"))
            })
        };
        if found.len() != errors.len() || !errors.iter().all(has) {
            return Err(format!(
                "other errors: {}",
                found.into_iter().map(|(_, rendered)| rendered).collect::<Vec<_>>().join("\n")
            ));
        }
        let needs_evm = found.iter().all(|(_, rendered)| rendered.contains("--engine evm"));
        let can_be_submitted = check_rules(&source).is_empty() && !matches!(compiled, Err(CompileError::Refused(_)));
        return if needs_evm == can_be_submitted {
            Ok(())
        } else {
            Err(format!("the official verdict differs: {compiled:?}"))
        };
    }

    let program = native.map_err(|errors| errors[0].render(&source))?;
    assert!(program.to_string().contains("afterSwap"));
    let (mut engines, opening) = Engines::new(program, &compiled.map_err(|error| format!("{error:?}"))?)?;
    let mut board = Board::default();
    (board.is_buy[0], board.amount_x[0], board.amount_y[0], board.step[0], board.reserve_x[0], board.reserve_y[0]) =
        (1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
    let mut cases = Vec::new();
    for (line, expectation) in marked("// run:") {
        let (arguments, expected) = expectation.split_once("=>").unwrap();
        let mut case = Case { slots: opening, board: board.clone() };
        case.slots[30..]
            .iter_mut()
            .zip(arguments.split(',').filter(|argument| !argument.trim().is_empty()))
            .for_each(|(slot, argument)| *slot = word(argument));
        let (call, after) = engines.check_interpreter(&case)?;
        let found = match &call.results {
            Ok(_) => after[29].to_string(),
            Err(Stop { kind: StopKind::Reverted(cause), span }) => {
                format!("reverts: {cause} at line {}", source.position(span.unwrap()).line)
            }
            Err(stop) => format!("stops: {:?}", stop.kind),
        };
        let is_expected = match expected.trim() {
            failure if failure.contains(':') => found.starts_with(failure),
            value => found == word(value).to_string(),
        };
        if !is_expected {
            return Err(format!("line {line} gives {found}"));
        }
        cases.push(case);
    }
    if cases.is_empty() {
        return Err("it expects nothing".to_owned());
    }
    (0..cases.len())
        .map(|index| index..index + 1)
        .chain(std::iter::once(0..cases.len()))
        .try_for_each(|seen| engines.check_compiled(&cases, seen).map(drop))
}

#[test]
fn every_case_meets_its_expectations() {
    let files = solidity_files("grammar-tests");
    assert!(files.len() >= 150);
    let failures: Vec<_> =
        files.par_iter().filter_map(|path| Some(format!("{}: {}", path.display(), check(path).err()?))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

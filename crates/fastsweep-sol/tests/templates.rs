//! Candidates that take an earlier one's template, against the same candidates lowered from their own text.

use std::sync::Arc;

use fastsweep_sol::ir::Stmt;
use fastsweep_sol::{Assignment, Number, Source, Span, Template, Templates, Tunables, compile, compile_template};
use num_bigint::BigInt;

fn strategy(members: &str, body: &str) -> Tunables {
    let text = format!(
        r#"import {{AMMStrategyBase}} from "./AMMStrategyBase.sol";
        import {{TradeInfo}} from "./IAMMStrategy.sol";
        contract Strategy is AMMStrategyBase {{
            {members}
            function afterInitialize(uint256, uint256) external returns (uint256 a, uint256 b) {{}}
            function afterSwap(TradeInfo calldata t) external returns (uint256 a, uint256 b) {{ {body} }}
            function getName() external pure returns (string memory) {{ return "name"; }}
        }}"#
    );
    Tunables::new(&Source::new("s.sol", &text)).unwrap()
}

/// Each number that is written as 77 or 0x77 gets this value.
fn candidate(tunables: &Tunables, value: &BigInt) -> Source {
    let marked = (0..tunables.list().len()).filter(|&tunable| ["77", "0x77"].contains(&tunables.text(tunable)));
    let assignments = marked.map(|tunable| Assignment { tunable, value: Number::Integer(value.clone()) });
    tunables.apply(&assignments.collect::<Vec<_>>())
}

/// Small numbers, and the neighbours of the ends of types.
fn edge_values() -> Vec<BigInt> {
    let powers = [2, 3, 7, 8, 15, 16, 60, 96, 128, 160, 255, 256].map(|bits| BigInt::from(1) << bits);
    let near = powers.into_iter().flat_map(|power: BigInt| [&power - 1, &power + 1, power]);
    let sizes = [0, 1, 2, 25 * 10_u64.pow(14)].map(BigInt::from).into_iter().chain(near);
    sizes.flat_map(|size| [size.clone(), -size]).collect()
}

fn shares_functions(a: &Template, b: &Template) -> bool {
    Arc::ptr_eq(&a.program.functions, &b.program.functions)
}

/// Each way in which a number can be used, and whether 3 and 5 must then share a program.
const USES: [(&str, &str, bool); 24] = [
    ("uint256 constant N = 77;", "a = N * t.amountX;", true),
    ("int16 constant N = 77; int256 constant M = N * 2;", "a = uint256(M);", true),
    ("uint8 immutable N = 77;", "a = N;", true),
    ("uint256 constant N = 0x77;", "a = N >> t.timestamp;", true),
    ("uint256 constant N = 77;", "b = 1;", true),
    ("", "a = t.amountX / 77;", true),
    ("", "a = uint256(77 * int256(t.amountX));", true),
    ("", "a = uint256(int256(77 + int8(int256(t.amountX))));", true),
    ("", "a = uint8(t.amountX) * 77;", true),
    ("", "a = (t.isBuy ? 77 : 200) + 100;", true),
    ("", "a = uint256(77 ** t.timestamp);", true),
    ("", "a = uint256(77 << t.timestamp);", true),
    ("", "a = t.amountX ** 77;", true),
    ("", "a = slots[77];", true),
    ("", "a = [77, 200][t.timestamp];", true),
    ("function f(uint8 x) internal returns (uint256) { return x; }", "a = f(77);", true),
    ("", "a = t.amountX; b = t.amountY; for (uint256 i; i < 77; i++) a = (a + b / a) / 2;", true),
    ("", "a = t.amountX; b = t.amountY; for (uint256 i; i < 7; i++) a = (a + b / a) / 77;", true),
    ("uint256 constant N = 77;", "uint256[N] memory all; a = all.length + N;", false),
    ("uint256 constant N = 77; uint256 constant M = N + 1;", "a = M; uint256[M] memory all;", false),
    ("", "bytes1 low = 0x77; a = uint8(low);", false),
    ("enum E { A, B, C, D, F, G }", "a = uint256(E(77));", false),
    ("", "a = uint160(address(77));", false),
    ("", "a = uint256(int256(~77));", false),
];

#[test]
fn a_candidate_gets_the_same_template_whatever_came_before() {
    for (members, body, is_shared) in USES {
        let tunables = strategy(members, body);
        let templates = Templates::default();
        let [three, five] = [3, 5].map(|value| templates.compile(&candidate(&tunables, &value.into())).expect(body));
        assert_eq!(shares_functions(&three, &five), is_shared, "{members} {body}");

        for value in edge_values() {
            let source = candidate(&tunables, &value);
            let [reused, own] = [templates.compile(&source), compile_template(&source)]
                .map(|template| template.map(|template| (template.program, template.text)));
            assert_eq!(own.is_some(), compile(&source).is_ok(), "{members} {body} with {value}");
            assert_eq!(reused, own, "{members} {body} with {value}");
        }
    }
}

#[test]
fn a_switch_is_a_parameter() {
    let tunables = strategy("bool constant ON = true;", "if (ON) a = 1;");
    let templates = Templates::default();
    let [off, on] = [false, true]
        .map(|flag| tunables.apply(&[Assignment { tunable: 0, value: Number::Bool(flag) }]))
        .map(|source| templates.compile(&source).unwrap());
    assert!(shares_functions(&off, &on));
    assert_eq!([off, on].map(|template| template.program.parameters[0].to::<u8>()), [0, 1]);
}

#[test]
fn a_shared_program_names_places_in_each_candidates_own_text() {
    let tunables = strategy("uint256 constant N = 77;", "a = N - t.amountX; b = t.amountY / 77 + a;");
    let templates = Templates::default();
    for value in ["3", "123456789012345"] {
        let source = candidate(&tunables, &value.parse().unwrap());
        let program = templates.compile(&source).unwrap().program;
        let text_at = |span: Span| source.file(span.file).1[program.spans.locate(span).bytes()].to_owned();
        let mut computed = Vec::new();
        for function in program.functions.iter() {
            Stmt::walk(&function.body, &mut |stmt| {
                if let Stmt::Compute { span, .. } = stmt {
                    computed.push(text_at(*span));
                }
            });
        }
        for expected in ["N - t.amountX".to_owned(), format!("t.amountY / ({value}) + a")] {
            assert!(computed.contains(&expected), "{expected} is not among {computed:?}");
        }
    }
}

/// Brackets send a number to the parser.
#[test]
fn a_plain_number_is_read_as_the_parser_reads_it() {
    let tunables =
        strategy("uint8 constant A = 1; int256 constant B = 1; uint constant C = 1; bool constant D = true;", "");
    let odd = ["007", "1e3", "1e", "-0", "0xff", "0x100", &format!("0x{}", "1".repeat(40))].map(str::to_owned);
    for text in edge_values().iter().map(BigInt::to_string).chain(odd) {
        for constant in 0..4 {
            let [plain, parsed] =
                [&text, &format!("({text})")].map(|text| tunables.evaluate(text, Some(constant)).ok());
            assert_eq!(plain, parsed, "{text} for constant {constant}");
        }
    }
}

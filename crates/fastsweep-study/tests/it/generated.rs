//! Random strategies through the interpreter, both back ends and revm.
//!
//! `FASTSWEEP_GENERATED=0..1999` picks the generator's seeds for a longer run.

use fastsweep_evm::CompileError;
use fastsweep_study::{Seeds, Source, load_strategy};
use rayon::prelude::*;

use crate::engines::{Case, Coverage, Engines};
use crate::generator::Generator;
use crate::support::{TOOLCHAIN, repository};

const CALLS: usize = 200;

/// The number of calls that returned and how many ran in columns, or `None` if the challenge would not accept the strategy.
fn check(generator: &mut Generator, source: &Source) -> Result<Option<(usize, Coverage)>, String> {
    let program = fastsweep_sol::compile(source).map_err(|errors| errors[0].render(source))?;
    let artifact = match TOOLCHAIN.compile(source) {
        Err(CompileError::Refused(errors))
            if ["too deep", "forbidden opcode"].iter().any(|cause| errors[0].message.contains(cause)) =>
        {
            return Ok(None);
        }
        compiled => compiled.map_err(|error| format!("{error:?}"))?,
    };
    let (mut engines, mut slots) = Engines::new(program, &artifact)?;
    let (mut cases, mut returned) = (Vec::new(), 0);
    for step in 0..CALLS {
        generator.disturb(&mut slots);
        let case = Case { slots, board: generator.trade(step) };
        let call;
        (call, slots) = engines.check_interpreter(&case)?;
        returned += usize::from(call.results.is_ok());
        cases.push(case);
    }
    let profiles = [CALLS - 3..CALLS, 0..30, 0..CALLS];
    let coverage = profiles.into_iter().map(|seen| engines.check_compiled(&cases, seen)).sum::<Result<_, _>>()?;
    Ok(Some((returned, coverage)))
}

#[test]
fn generated_strategies_agree_on_the_interpreter_both_back_ends_and_revm() {
    let seeds: Seeds = std::env::var("FASTSWEEP_GENERATED").as_deref().unwrap_or("0..39").parse().unwrap();
    let results: Vec<_> = seeds
        .to_vec()
        .into_par_iter()
        .map(|seed| {
            let mut generator = Generator::new(seed);
            let source = Source::new("generated.sol", &generator.strategy());
            check(&mut generator, &source)
                .inspect_err(|complaint| println!("seed {seed}: {complaint}\n{}", source.text()))
        })
        .collect();
    let (checked, coverages): (Vec<usize>, Vec<Coverage>) = results.iter().flatten().flatten().copied().unzip();
    let coverage: Coverage = coverages.into_iter().sum();
    let (failed, returned) = (results.iter().filter(|result| result.is_err()).count(), checked.iter().sum::<usize>());
    println!(
        "{} strategies agree and {failed} do not; {returned} of their {} calls returned; {coverage:?}",
        checked.len(),
        checked.len() * CALLS
    );
    assert_eq!(failed, 0);
    assert!(2 * returned > seeds.count() * CALLS, "too few calls got to their end to show anything");
    assert!(coverage.calls > returned / 8, "too few strategies could run in columns");
    assert!(100 * coverage.in_columns >= 95 * coverage.calls, "column code abandons too many calls");
}

#[test]
fn remembered_work_gives_the_results_and_the_gas_of_the_interpreter() {
    let source = load_strategy(repository().join("parity/cases/memos.sol")).unwrap();
    for seed in 0..3 {
        let (returned, _) = check(&mut Generator::new(seed), &source).unwrap().unwrap();
        assert!(2 * returned > CALLS);
    }
}

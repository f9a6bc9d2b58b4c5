//! Watched values on generated strategies: compiled code reports what the interpreter does, and watching changes nothing.
//!
//! `FASTSWEEP_GENERATED=0..1999` picks the generator's seeds for a longer run.

use fastsweep_jit::{Lane, Options, Profiles, Strategy};
use fastsweep_sol::{compile, compile_watching};
use fastsweep_study::{Seeds, Source};
use rayon::prelude::*;

use crate::generator::Generator;

const CALLS: usize = 300;

/// As many of its functions as can be watched whole at once.
fn functions_to_watch(source: &Source) -> Vec<String> {
    let mut names = Vec::new();
    for declaration in source.text().split("function ").skip(1) {
        names.extend(declaration.split('(').next().map(String::from));
        if compile_watching(source, &names).is_err() {
            names.pop();
        }
    }
    names
}

/// Returns how many values compiled code reported.
fn check(seed: u64) -> usize {
    let mut generator = Generator::new(seed);
    let source = Source::new("generated.sol", &generator.strategy());
    let (watching, _) = compile_watching(&source, &functions_to_watch(&source)).unwrap();
    let deploy =
        |program, warm_up| Strategy::deploy(program, &Profiles::default(), Options { warm_up, ..Options::default() });
    let plain = deploy(compile(&source).unwrap(), u64::MAX);
    let interpreted = deploy(watching.clone(), u64::MAX);
    let compiled = deploy(watching, 40);

    let mut slots = plain.open([100, 10_000].map(|reserve| reserve * 10_u128.pow(18))).slots;
    let mut reported = 0;
    for call in 0..CALLS {
        generator.disturb(&mut slots);
        let board = generator.trade(call);
        let [plain, interpreted, compiled] = [&plain, &interpreted, &compiled].map(|strategy| {
            let mut lane = Lane::new(strategy, &slots);
            let answer = lane.call(&mut board.clone(), 0).0;
            (answer, lane)
        });
        for (answer, lane) in [&interpreted, &compiled] {
            assert_eq!((answer, lane.slots()), (&plain.0, plain.1.slots()), "call {call} of seed {seed}");
        }
        assert!(compiled.1.watched().eq(interpreted.1.watched()), "call {call} of seed {seed}");
        if compiled.1.tally().interpreted_calls == 0 {
            reported += compiled.1.watched().flatten().count();
        }
        slots = *plain.1.slots();
    }
    reported
}

#[test]
fn compiled_code_reports_the_interpreter_s_values() {
    let seeds: Seeds = std::env::var("FASTSWEEP_GENERATED").as_deref().unwrap_or("0..29").parse().unwrap();
    let reported: usize = seeds.to_vec().into_par_iter().map(check).sum();
    println!("compiled code reported {reported} values");
    assert!(reported > 3 * CALLS * seeds.count(), "too few values came from compiled code to show anything");
}

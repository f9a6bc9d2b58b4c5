//! Both engines against the official engine's own answers. Every comparison is `==`.

use fastsweep_evm::{Ending, Machine};
use fastsweep_jit::{BackEnd, Options, Profiles, StopKind, Strategy};
use fastsweep_market::{Feed, simd_levels, wad};
use fastsweep_sol::ir::{Entry, Slots, Word};
use fastsweep_study::{Draws, Engine, MarketConfig, Runner, Seeds, Settings, SimdLevel, Simulation, digest};
use rayon::prelude::*;

use crate::support::{Row, TOOLCHAIN, cell, checked, golden_strategy, golden_table, runner, unchecked};

fn simulate(runner: &Runner, strategy: &str, seeds: &[u64]) -> Vec<Simulation> {
    let mut simulations = Vec::new();
    let keep = |_: &str, simulation: &Simulation| {
        simulations.push(simulation.clone());
        Ok(())
    };
    runner.run(&golden_strategy(strategy), &Seeds::listed(seeds).unwrap(), None, keep).unwrap();
    simulations
}

fn check_runs(runner: &Runner, rows: &[Row]) {
    rows.par_chunk_by(|a, b| a["strategy"] == b["strategy"]).for_each(|rows| {
        let seeds: Vec<u64> = rows.iter().map(|row| cell(row, "seed")).collect();
        for (row, Simulation { outcome, failures, gas, .. }) in
            rows.iter().zip(simulate(runner, &rows[0]["strategy"], &seeds))
        {
            let mut found = vec![
                ("edge", outcome.edge),
                ("rival_edge", outcome.rival_edge),
                ("pnl", outcome.pnl),
                ("arb_volume_y", outcome.arb_volume_y),
                ("retail_volume_y", outcome.retail_volume_y),
                ("mean_bid_fee", outcome.mean_bid_fee),
                ("mean_ask_fee", outcome.mean_ask_fee),
                ("calls", outcome.calls as f64),
                ("ok", (outcome.calls - failures.total()) as f64),
                ("revert", failures.reverts as f64),
                ("bad_return", failures.over_cap as f64),
                ("oog", failures.out_of_gas as f64),
            ];
            assert_eq!(gas.is_some(), runner.settings().engine == Engine::Evm);
            if let Some(gas) = gas {
                found.push(("init_gas", gas.after_initialize.max_ok_gas as f64));
                found.push(("max_ok_gas", gas.after_swap.max_ok_gas as f64));
                found.push(("sum_ok_gas", gas.after_swap.sum_ok_gas as f64));
            }
            for (column, value) in found {
                assert_eq!(value, cell::<f64>(row, column), "{column} of {} on seed {}", row["strategy"], row["seed"]);
            }
            assert!((outcome.retail_edge + outcome.arb_edge - outcome.edge).abs() < 1e-8);
        }
    });
}

fn runs_without_gas_failures() -> Vec<Row> {
    golden_table("runs").into_iter().filter(|row| row["oog"] == "0").collect()
}

#[test]
fn native_runs_match_at_every_simd_width() {
    for simd in simd_levels() {
        let on = |back_end| {
            runner(Settings { simd, jit: Options { back_end: Some(back_end), ..Options::default() }, ..unchecked() })
        };
        check_runs(&on(BackEnd::Scalar), &runs_without_gas_failures());
        check_runs(&on(BackEnd::Columns), &runs_without_gas_failures());
    }
}

#[test]
fn the_interpreter_alone_matches() {
    let jit = Options { warm_up: u64::MAX, ..Options::default() };
    let first_seeds: Vec<_> = runs_without_gas_failures().into_iter().filter(|row| row["seed"] == "0").collect();
    check_runs(&runner(Settings { jit, ..unchecked() }), &first_seeds);
}

#[test]
fn evm_runs_match_with_their_gas() {
    check_runs(&runner(Settings { engine: Engine::Evm, ..checked() }), &golden_table("runs"));
}

fn market_of(flags: &str) -> MarketConfig {
    let words: Vec<_> = flags.split(' ').collect();
    let settings = words.chunks(2).map(|flag| format!("\"{}\": {}", flag[0][2..].replace('-', "_"), flag[1]));
    serde_json::from_str(&format!("{{{}}}", settings.collect::<Vec<_>>().join(", "))).unwrap()
}

#[test]
fn drained_pools_match_on_both_engines_at_every_simd_width() {
    golden_table("drained").par_iter().for_each(|row| {
        for simd in simd_levels() {
            for (engine, settings) in [(Engine::Native, unchecked()), (Engine::Evm, checked())] {
                let runner = runner(Settings { engine, simd, market: market_of(&row["flags"]), ..settings });
                let seeds = Seeds::listed(&[cell(row, "seed")]).unwrap();
                let score = runner.run(&golden_strategy(&row["strategy"]), &seeds, None, |_, _| Ok(()));
                let official = cell::<f64>(row, "edge");
                match score {
                    Ok(score) => assert_eq!(score.mean_edge, official, "{engine:?}, {simd:?}: {row:?}"),
                    Err(error) => assert!(official.is_infinite(), "{error}: {row:?}"),
                }
            }
        }
    });
}

#[test]
fn markets_match() {
    for row in golden_table("markets") {
        let seed = cell(&row, "seed");
        let [retail_size, retail_rate, volatility] =
            ["retail_size", "retail_rate", "volatility"].map(|column| cell(&row, column));
        assert_eq!(Draws::new(&MarketConfig::default(), seed), Draws { retail_size, retail_rate, volatility });
        for (steps, column) in [(1, "first_price"), (10_000, "last_price")] {
            let mut feed = Feed::shared(SimdLevel::new(), &MarketConfig { steps, ..MarketConfig::default() }, seed);
            while feed.advance() {}
            assert_eq!(feed.price(0), cell::<f64>(&row, column), "{column} of seed {seed}");
        }
    }
}

#[test]
fn official_scores_match() {
    let runner = runner(unchecked());
    assert!(runner.reproduces_golden_seed());
    for row in golden_table("scores") {
        let score = runner.run(&golden_strategy(&row["strategy"]), &Seeds::OFFICIAL, None, |_, _| Ok(())).unwrap();
        assert_eq!(score.mean_edge, cell::<f64>(&row, "mean_edge"), "{}", row["strategy"]);
    }
}

#[test]
fn our_base_files_give_the_official_bytecode() {
    golden_table("bytecode").par_iter().for_each(|row| {
        let artifact = TOOLCHAIN.compile(&golden_strategy(&row["strategy"])).unwrap();
        assert_eq!(artifact.runtime.len(), cell::<usize>(row, "runtime_bytes"), "{}", row["strategy"]);
        assert_eq!(digest(artifact.runtime_without_metadata()), row["sha256_without_metadata"], "{}", row["strategy"]);
    });
}

#[test]
fn single_calls_match_on_both_engines() {
    for name in ["lattice_filter", "low_bits", "revert_rolls_back"] {
        let (source, reserves) = (golden_strategy(name), [100.0, 10_000.0].map(wad));
        let strategy =
            Strategy::deploy(fastsweep_sol::compile(&source).unwrap(), &Profiles::default(), Options::default());
        let (mut machine, mut native_slots, mut evm_slots) =
            (Machine::default(), strategy.open(reserves).slots, Slots::default());
        let contract = machine.deploy(&TOOLCHAIN.compile(&source).unwrap()).unwrap();
        machine.call(&contract, Entry::AfterInitialize, &reserves.map(Word::from), &mut evm_slots);

        for row in golden_table(&format!("calls_{name}")) {
            let inputs = ["is_buy", "amount_x", "amount_y", "timestamp", "reserve_x", "reserve_y"]
                .map(|column| cell(&row, column));
            let fees = (row["outcome"] == "ok").then(|| ["bid", "ask"].map(|column| cell::<Word>(&row, column)));
            let (call, receipt) = (
                strategy.interpret(&inputs, &mut native_slots, None),
                machine.call(&contract, Entry::AfterSwap, &inputs, &mut evm_slots),
            );
            assert_eq!((receipt.ending.fees(), receipt.gas_used), (fees, cell(&row, "gas")), "{name}: {row:?}");
            assert_eq!(call.results.clone().ok(), fees, "{name}: {row:?}");
            if let Err(stop) = call.results {
                assert!(matches!((stop.kind, receipt.ending), (StopKind::Reverted(_), Ending::Reverted(_))));
            }
        }
    }
}

//! Each strategy in `strategies/` can be submitted, and its `result.json` is true to its source.

use fastsweep_study::{ParityOptions, Seeds, Study, digest, load_strategy, starter};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{checked, repository, runner};

#[test]
fn every_folder_is_what_it_says() {
    let (runner, exact) = (runner(checked()), ParityOptions { exact: true, ..ParityOptions::default() });
    let ranking = std::fs::read_to_string(repository().join("strategies/README.md")).unwrap();
    let folders = repository().join("strategies").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(folders.len() >= 14);
    folders.par_iter().for_each(|folder| {
        let (name, source) =
            (folder.file_name().unwrap().display(), load_strategy(folder.join("Strategy.sol")).unwrap());
        assert_eq!(runner.validate(&source).unwrap().failures.total(), 0, "{name}");
        assert!(runner.parity(&source, &Seeds::sample(1).unwrap(), &exact, None).unwrap().passed, "{name}");
        let studies = ["grid.toml", "tune.toml"].map(|file| folder.join(file)).into_iter().filter(|path| path.exists());
        let studies: Vec<_> = studies.map(|path| Study::load(&path, &[]).unwrap()).collect();
        assert!(!studies.is_empty(), "{name}");

        let result: Value = serde_json::from_slice(&std::fs::read(folder.join("result.json")).unwrap()).unwrap();
        let score = runner.run(&source, &Seeds::OFFICIAL, None, |_, _| Ok(())).unwrap().mean_edge;
        assert!(result["code_sha256"] == digest(source.text()) && result["score"]["mean_edge"] == score, "{name}");
        assert!(
            ranking.lines().any(|row| row.contains(&format!("[{name}]")) && row.contains(&format!("{score:.2}"))),
            "{name}"
        );
        let worst = &result["over_starter"]["worst"][0];
        let seed = Seeds::listed(&[worst["seed"].as_u64().unwrap()]).unwrap();
        assert!(
            worst["diff"] == runner.pair([&source, &starter()], &seed, None, |_, _| Ok(())).unwrap().paired.mean_diff,
            "{name}"
        );
    });
}

#[test]
fn a_leaderboard_class_strategy_has_exact_parity() {
    let (runner, source) = (runner(checked()), load_strategy(repository().join("parity/spline_filter.sol")).unwrap());
    let options = ParityOptions { exact: true, callbacks: Some(1_500), ..ParityOptions::default() };
    let report = runner.parity(&source, &Seeds::first(2).unwrap(), &options, None).unwrap();
    assert!(report.passed && report.outside_gas_bounds == 0, "{report:?}");
    assert!(report.rows.iter().all(|row| row.sum_gas > 130_000 * row.n));
}

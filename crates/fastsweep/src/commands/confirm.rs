//! `confirm`.

use fastsweep_study::{Confirmation, Folder, Result, Runner, earlier_promotion, json, load_strategy};
use serde::Serialize;
use serde_json::Value;

use super::short_name;
use crate::args::ConfirmArgs;
use crate::output::{Files, Output};
use crate::text::{Page, peak_gas_bound, signed_with_error, worst_seeds};

/// The best candidate's verdict, and those of all.
const FILES: [&str; 2] = ["result.json", "confirm.json"];

#[derive(Serialize)]
struct Document<'a> {
    /// The first candidate's verdict.
    #[serde(flatten)]
    best: &'a fastsweep_study::Verdict,
    promoted: bool,
    candidates: &'a [fastsweep_study::Verdict],
}

pub fn confirm(args: &ConfirmArgs) -> Result<Output> {
    let runner = Runner::new(args.common.settings(&Default::default()))?;
    let candidates = args.candidates.iter().map(load_strategy).collect::<Result<Vec<_>>>()?;
    if let Some(result) = earlier_promotion(&candidates, &args.against)? {
        return Ok(already_promoted(args, result));
    }
    let trial = runner.trial(&candidates, &args.against)?;
    let inputs = [&args.candidates[..], std::slice::from_ref(&args.against)].concat();
    let name = format!("{}-block-{}", short_name(&args.candidates[0]), trial.block());
    let folder = Folder::open(args.out.as_deref(), &name, &trial.key(), &FILES, &inputs)?;

    let confirmation = trial.run(Some(folder.journal()))?;
    let best = &confirmation.candidates[0];
    let result = json(best);
    let promoted = args.promote && best.confirmed;
    let document = Document { best, promoted, candidates: &confirmation.candidates };
    let saved = folder.write(FILES[0], &result)?;
    let files = Files {
        result: Some(saved.clone()),
        confirmation: Some(folder.write(FILES[1], json(&document))?),
        best: promoted.then(|| args.against.clone()),
        ..Files::default()
    };
    trial.finish(promoted.then_some((best, &result)))?;
    drop(runner);

    let output = Output::new(&args.common, &document, &files, |page| {
        describe(page, &confirmation);
        page.field("Result", saved.display());
        page.line(match (best.confirmed, promoted) {
            (_, true) => format!("Promoted {} to {}", best.strategy, args.against.display()),
            (true, _) => format!(
                "Confirmed {}. The best strategy is unchanged, because `--promote` was not given",
                best.strategy
            ),
            (false, _) => "No candidate is confirmed".to_owned(),
        });
    });
    Ok(Output { passed: best.confirmed, ..output })
}

/// Repeats the result of the run that promoted the candidate.
fn already_promoted(args: &ConfirmArgs, mut result: Value) -> Output {
    result.as_object_mut().map(|fields| fields.shift_remove("format_version"));
    let mut document = result.clone();
    document["promoted"] = true.into();
    document["already_promoted"] = true.into();
    document["candidates"] = vec![result].into();
    Output::new(&args.common, &document, &Files::default(), |page| {
        page.line(format!(
            "Already promoted to {}, on block {}. No block was spent",
            args.against.display(),
            document["block"]
        ));
    })
}

fn describe(page: &mut Page, confirmation: &Confirmation) {
    page.field("Block", format!("{} (seeds {})", confirmation.block, confirmation.seeds));
    page.field("Against", &confirmation.candidates[0].paired.reference);
    for verdict in &confirmation.candidates {
        let over_best = &verdict.paired.paired;
        let over_starter = &verdict.over_starter.paired;
        page.line("");
        page.field("Candidate", format!("{} ({})", verdict.name, verdict.strategy));
        page.field("Gain", signed_with_error(over_best.mean_diff, over_best.se));
        page.field("  worst", worst_seeds(over_best));
        page.outliers(over_best);
        page.field("Over starter", signed_with_error(over_starter.mean_diff, over_starter.se));
        page.field("Score", format!("{:.2} on seeds {}", verdict.score.mean_edge, verdict.score.seeds));
        page.failures("Failed calls", &verdict.score.failures);
        page.field("Peak gas", peak_gas_bound(verdict.peak_gas));
        if !verdict.earlier_blocks.is_empty() {
            page.field(
                "Warning",
                format!(
                    "it was tried before, on blocks {:?}; each try is one more chance to pass by luck",
                    verdict.earlier_blocks
                ),
            );
        }
        page.field("Verdict", &verdict.verdict);
    }
    page.line("");
}

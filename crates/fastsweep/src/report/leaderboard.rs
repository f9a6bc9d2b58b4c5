//! The report of `rank`.

use askama::Template;
use fastsweep_study::{Leaderboard, RankedFile, Verification, grouped};
use serde_json::json;

use super::{Facts, Table, market_fact, render};
use crate::text::{count, signed_with_error, verification};

#[derive(Template)]
#[template(path = "leaderboard.html")]
struct Page {
    title: &'static str,
    facts: Facts,
    ranking: Table,
    causes: Table,
    data: serde_json::Value,
}

fn scored(leaderboard: &Leaderboard) -> impl Iterator<Item = &RankedFile> {
    leaderboard.strategies.iter().filter(|file| file.error.is_none())
}

pub fn leaderboard_facts(leaderboard: &Leaderboard) -> Facts {
    let files = count(leaderboard.strategies.len() as u64, "file");
    let simulations = count(leaderboard.simulations, "simulation");
    let mut facts = vec![("Ranked", format!("{files} on seeds {} ({simulations})", leaderboard.seeds))];
    facts.extend(market_fact(&leaderboard.market));
    let mut verifications = scored(leaderboard).filter_map(|file| file.verification.as_ref()).peekable();
    if verifications.peek().is_some() {
        let unchecked =
            verifications.find(|own| !matches!(own, Verification::Verified { .. } | Verification::RanOnEvm));
        let checked = || "solc accepts each file with a score, and revm agrees on a sample of its calls".to_owned();
        facts.push(("Checked", unchecked.map_or_else(checked, verification)));
    }
    facts
}

fn notes(index: usize, file: &RankedFile) -> String {
    let is_tied = index > 0 && file.tied_with_best && file.same_as.is_none();
    let notes = [
        file.same_as.as_ref().map(|first| format!("identical to {first} on every seed")),
        is_tied.then(|| "tied with the best".to_owned()),
        file.evm_reason.as_ref().map(|_| "scored on the EVM".to_owned()),
        (file.failures.total() > 0).then(|| count(file.failures.total(), "failed call")),
        file.verification.as_ref().filter(|own| own.may_run_out_of_gas()).map(|_| "may run out of gas".to_owned()),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// The files that have a score.
pub fn leaderboard_table(leaderboard: &Leaderboard) -> Table {
    let rows = scored(leaderboard).enumerate().map(|(index, file)| {
        vec![
            (index + 1).to_string(),
            file.path.clone(),
            grouped(file.n),
            format!("{:.2}", file.mean_edge.unwrap_or_default()),
            file.mean_diff.filter(|_| index > 0).map(|diff| signed_with_error(diff, file.se)).unwrap_or_default(),
            notes(index, file),
        ]
    });
    Table::new(["rank", "file", "seeds", "mean edge", "vs the best", ""], rows)
}

pub fn leaderboard(leaderboard: &Leaderboard) -> String {
    let causes = leaderboard.strategies.iter().filter_map(|file| {
        let (outcome, cause) = match (&file.error, &file.evm_reason) {
            (Some(error), _) => ("no score", error),
            (None, reason) => ("scored on the EVM", reason.as_ref()?),
        };
        Some(vec![file.path.clone(), outcome.to_owned(), cause.to_string()])
    });
    render(&Page {
        title: "Ranking of strategies",
        facts: leaderboard_facts(leaderboard),
        ranking: leaderboard_table(leaderboard),
        causes: Table::new(["file", "result", "cause"], causes),
        data: json!({
            "diffs": scored(leaderboard).map(|file| file.mean_diff).collect::<Vec<_>>(),
            "intervals": scored(leaderboard).map(|file| file.interval).collect::<Vec<_>>(),
            "errors": scored(leaderboard).map(|file| file.se).collect::<Vec<_>>(),
        }),
    })
}

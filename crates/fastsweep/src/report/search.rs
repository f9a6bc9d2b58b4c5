//! The report of a sweep or a tuning run.

use askama::Template;
use fastsweep_study::{End, Ranked, Sweep, Tuning};
use serde_json::json;

use super::landscape::Landscape;
use super::ranking::columns;
use super::tuning::before_and_after;
use super::{Facts, Table, market_fact, render};
use crate::text::{count, is_dropped, signed_with_error, verification};

/// The ranking has the rest.
const MOST_DISQUALIFIED: usize = 10;
/// The JSON has the rest.
const MOST_NAMED: usize = 12;

#[derive(Template)]
#[template(path = "search.html")]
struct Page {
    title: String,
    facts: Facts,
    cautions: Facts,
    is_tuning: bool,
    before_and_after: Option<Table>,
    disqualified: Table,
    has_dropped: bool,
    has_maps: bool,
    data: serde_json::Value,
}

/// Facts about the candidates that went wrong.
fn faults(sweep: &Sweep) -> Facts {
    let candidates = |wanted: fn(&&Ranked) -> bool| sweep.candidates.iter().filter(wanted).count() as u64;
    let faults = [
        ("Disqualified", candidates(|own| own.disqualified.is_some()), "cannot win; the causes are below"),
        ("Failed calls", candidates(|own| own.failures.total() > 0), "had some; see the ranking's notes"),
    ];
    let faults = faults.into_iter().filter(|&(_, number, _)| number > 0);
    faults.map(|(label, number, text)| (label, format!("{} {text}", count(number, "candidate")))).collect()
}

/// Some names, and how many more there are.
pub(super) fn some_of(names: Vec<&str>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    names[..names.len() - more].join(", ") + &rest
}

/// What to look at before the winner is used.
pub fn winner_cautions(sweep: &Sweep) -> Facts {
    let mut facts = Facts::new();
    for (end, word, side) in [(End::Lower, "lower", "below"), (End::Upper, "upper", "above")] {
        let names: Vec<_> = sweep.range_ends.iter().filter(|own| own.end == end).map(|own| own.name.as_str()).collect();
        if !names.is_empty() {
            let text =
                format!("{}: at the {word} end of the range, so a better value may lie {side} it", some_of(names));
            facts.push(("At an end", text));
        }
    }
    for stale in &sweep.stale_comments {
        facts.push(("Stale comment", format!("line {} quotes the old {}: {}", stale.line, stale.name, stale.comment)));
    }
    facts
}

pub(super) fn page(
    title: &str,
    mut facts: Facts,
    sweep: &Sweep,
    landscapes: &[Landscape],
    tuning: Option<&Tuning>,
) -> String {
    facts.extend(faults(sweep));
    let checks = sweep.verification.as_ref().map_or("no candidate can be submitted".to_owned(), verification);
    facts.push(("Checked", checks));
    let disqualified = sweep.candidates.iter().filter_map(|candidate| {
        Some(vec![sweep.notation.assignments(&candidate.params), candidate.disqualified.as_ref()?.to_string()])
    });
    let scored = || sweep.candidates.iter().filter(|candidate| candidate.mean_diff.is_some());
    render(&Page {
        title: format!("{title} {}", sweep.strategy),
        facts,
        cautions: winner_cautions(sweep),
        is_tuning: tuning.is_some(),
        before_and_after: tuning.and_then(before_and_after),
        disqualified: Table::new(["candidate", "cause"], disqualified.take(MOST_DISQUALIFIED)),
        has_dropped: sweep.candidates.iter().any(|candidate| is_dropped(sweep, candidate)),
        has_maps: landscapes.iter().any(|landscape| !landscape.maps.is_empty()),
        data: json!({
            "fromBest": Vec::from_iter(scored().map(|candidate| candidate.diff_from_best)),
            "errors": Vec::from_iter(scored().map(|candidate| candidate.se_from_best)),
            "intervals": Vec::from_iter(scored().map(|candidate| candidate.interval_from_best)),
            "tied": Vec::from_iter(scored().map(|candidate| candidate.tied_with_best)),
            "ranking": columns(sweep),
            "landscapes": landscapes,
            "history": tuning.map(|tuning| &tuning.history),
        }),
    })
}

pub fn sweep(sweep: &Sweep) -> String {
    let candidates = count(sweep.candidates.len() as u64, "candidate");
    let simulations = count(sweep.simulations, "simulation");
    let mut facts = vec![
        ("Reference", format!("{}, with mean edge {:.2}", sweep.reference, sweep.reference_mean_edge)),
        ("Swept", format!("{candidates} on seeds {} ({simulations})", sweep.seeds)),
    ];
    facts.extend(market_fact(&sweep.market));
    if let Some(Ranked { params, mean_diff: Some(gain), se, .. }) = sweep.candidates.first() {
        facts.push(("Best", sweep.notation.assignments(params)));
        facts.push(("Its gain", format!("{}, on the seeds that chose it", signed_with_error(*gain, *se))));
    }
    let landscapes = sweep.subgrids.iter().map(|subgrid| {
        Landscape::new(subgrid.members.iter().map(|&rank| &sweep.candidates[rank]), &subgrid.varied, &sweep.notation)
    });
    page("Sweep of", facts, sweep, &Vec::from_iter(landscapes), None)
}

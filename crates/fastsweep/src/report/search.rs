//! The report of a sweep or a tuning run.

use askama::Template;
use fastsweep_study::{Method, Ranked, Stopped, Sweep, Tuning};
use serde_json::json;

use super::landscape::Landscape;
use super::ranking::columns;
use super::{Facts, Table, market_fact, render};
use crate::text::{count, is_dropped, paired, signed_with_error, verification};

/// The ranking has the rest.
const MOST_DISQUALIFIED: usize = 10;

#[derive(Template)]
#[template(path = "search.html")]
struct Page<'a> {
    title: String,
    facts: Facts,
    sweep: &'a Sweep,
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

fn page(title: &str, mut facts: Facts, sweep: &Sweep, landscapes: &[Landscape], tuning: Option<&Tuning>) -> String {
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
        sweep,
        is_tuning: tuning.is_some(),
        before_and_after: tuning.and_then(before_and_after),
        disqualified: Table::new(["candidate", "cause"], disqualified.take(MOST_DISQUALIFIED)),
        has_dropped: sweep.candidates.iter().any(|candidate| is_dropped(sweep, candidate)),
        has_maps: landscapes.iter().any(|landscape| !landscape.maps.is_empty()),
        data: json!({
            "fromBest": Vec::from_iter(scored().map(|candidate| candidate.diff_from_best)),
            "errors": Vec::from_iter(scored().map(|candidate| candidate.se_from_best)),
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

/// Each tuned constant beside its value in the file, if there is a winner.
pub fn before_and_after(tuning: &Tuning) -> Option<Table> {
    let notation = &tuning.finalists_on_search_seeds.notation;
    let rows = tuning.params.as_ref()?.0.iter().map(|(name, tuned)| {
        let written = notation.as_written.get(name).map(|written| notation.value(name, written));
        vec![name.clone(), written.unwrap_or_default(), notation.value(name, tuned)]
    });
    Some(Table::new(["constant", "as written", "tuned"], rows))
}

pub fn tuning_facts(tuning: &Tuning) -> Facts {
    let finalists = &tuning.finalists_on_search_seeds;
    let method = match tuning.method {
        Method::Cma => "CMA-ES",
        Method::Diagonal => "diagonal CMA-ES",
        Method::Refine => "finer and finer grids",
    };
    let stopped = match tuning.stopped {
        Stopped::Budget => "the budget is spent",
        Stopped::Time => "the time is up",
        Stopped::Converged => "it has converged",
    };
    let generations = count(tuning.history.len() as u64, "generation");
    let simulations = count(tuning.simulations, "simulation");
    let mut facts = vec![
        ("Reference", finalists.reference.clone()),
        (
            "Search",
            format!(
                "{method} on {}: {generations}, {simulations}; {stopped}",
                count(finalists.varied.len() as u64, "constant")
            ),
        ),
    ];
    facts.extend(market_fact(&tuning.market));
    let disqualified: usize = tuning.history.iter().map(|generation| generation.disqualified).sum();
    if disqualified > 0 {
        facts.push((
            "  dropped",
            format!("{} for gas, failed calls or ties without a value", count(disqualified as u64, "candidate")),
        ));
    }
    if let Some(held_out) = &tuning.held_out {
        facts.push(("Gain", paired(&held_out.paired)));
        facts.push(("  measured on", format!("seeds {}, which the search never saw", held_out.a.seeds)));
        facts.push(("  mean edge", format!("{:.2} against {:.2} there", held_out.mean_a, held_out.mean_b)));
    }
    facts
}

pub fn tuning(tuning: &Tuning) -> String {
    let finalists = &tuning.finalists_on_search_seeds;
    let landscape = Landscape::new(&tuning.surroundings_on_search_seeds, &finalists.varied, &finalists.notation);
    page("Tuning of", tuning_facts(tuning), finalists, &[landscape], Some(tuning))
}

//! The report of a sweep or a tuning run.

use askama::Template;
use fastsweep_study::{Generation, Method, Number, Ranked, Stopped, Sweep, Tuning, grouped};
use serde_json::json;

use super::landscape::Landscape;
use super::{Facts, Table, market_fact, render};
use crate::text::{count, notes, paired, signed_with_error, verification};

/// `ranking.csv` has the rest.
const MOST_ROWS: usize = 100;

#[derive(Template)]
#[template(path = "search.html")]
struct Page<'a> {
    title: String,
    facts: Facts,
    sweep: &'a Sweep,
    is_tuning: bool,
    ranking: Table,
    has_maps: bool,
    data: serde_json::Value,
}

fn ranking(sweep: &Sweep) -> Table {
    let names = sweep.telling_constants();
    let rows = sweep.candidates.iter().take(MOST_ROWS).enumerate().map(|(index, candidate)| {
        let results = [
            (index + 1).to_string(),
            candidate.mean_edge.map(|edge| format!("{edge:.2}")).unwrap_or_default(),
            candidate.mean_diff.map(|diff| signed_with_error(diff, candidate.se)).unwrap_or_default(),
            grouped(candidate.n),
        ];
        let params =
            names.iter().map(|name| candidate.params.get(name).map_or("as written".to_owned(), Number::to_string));
        results.into_iter().chain(params).chain([notes(index, candidate)]).collect()
    });
    Table::new(
        ["rank", "mean edge", "vs reference", "seeds"].into_iter().chain(names.iter().copied()).chain([""]),
        rows,
    )
}

fn page(title: &str, mut facts: Facts, sweep: &Sweep, around: &[Ranked], history: Option<&[Generation]>) -> String {
    facts
        .push(("Parity", sweep.verification.as_ref().map_or("no candidate can be submitted".to_owned(), verification)));
    let landscape = Landscape::new(around, &sweep.varied);
    let scored = || sweep.candidates.iter().filter(|candidate| candidate.mean_diff.is_some());
    render(&Page {
        title: format!("{title} {}", sweep.strategy),
        facts,
        sweep,
        is_tuning: history.is_some(),
        ranking: ranking(sweep),
        has_maps: !landscape.maps.is_empty(),
        data: json!({
            "gains": scored().map(|candidate| candidate.mean_diff).collect::<Vec<_>>(),
            "errors": scored().map(|candidate| candidate.se).collect::<Vec<_>>(),
            "tied": scored().take(MOST_ROWS).map(|candidate| candidate.tied_with_best).collect::<Vec<_>>(),
            "landscape": landscape,
            "history": history,
        }),
    })
}

pub fn sweep(sweep: &Sweep) -> String {
    let (candidates, simulations) =
        (count(sweep.candidates.len() as u64, "candidate"), count(sweep.simulations, "simulation"));
    let mut facts = vec![
        ("Reference", format!("{}, with mean edge {:.2}", sweep.reference, sweep.reference_mean_edge)),
        ("Swept", format!("{candidates} on seeds {} ({simulations})", sweep.seeds)),
    ];
    facts.extend(market_fact(&sweep.market));
    if let Some(Ranked { params, mean_diff: Some(gain), se, .. }) = sweep.candidates.first() {
        facts.push(("Best", params.to_string()));
        facts.push(("Its gain", format!("{}, on the seeds that chose it", signed_with_error(*gain, *se))));
    }
    page("Sweep of", facts, sweep, &sweep.candidates, None)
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
    let (generations, simulations) =
        (count(tuning.history.len() as u64, "generation"), count(tuning.simulations, "simulation"));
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
    let (finalists, around) = (&tuning.finalists_on_search_seeds, &tuning.surroundings_on_search_seeds);
    page("Tuning of", tuning_facts(tuning), finalists, around, Some(&tuning.history))
}

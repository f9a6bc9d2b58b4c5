//! What the report and the terminal say of a tuning run.

use fastsweep_study::{Comparison, Convergence, Generation, Method, Stopped, Trend, Tuning};

use super::landscape::Landscape;
use super::search::{page, some_of};
use super::{Facts, Table, market_fact};
use crate::text::{count, paired, signed_with_error};

/// Each tuned constant beside its value in the file, if there is a winner.
pub fn before_and_after(tuning: &Tuning) -> Option<Table> {
    let notation = &tuning.finalists_on_search_seeds.notation;
    let rows = tuning.params.as_ref()?.0.iter().map(|(name, tuned)| {
        let written = notation.as_written.get(name).map(|written| notation.value(name, written));
        vec![name.clone(), written.unwrap_or_default(), notation.value(name, tuned)]
    });
    Some(Table::new(["constant", "as written", "tuned"], rows))
}

fn search_facts(tuning: &Tuning) -> Facts {
    let method = match tuning.method {
        Method::Cma => "CMA-ES",
        Method::Diagonal => "diagonal CMA-ES",
        Method::Refine => "finer and finer grids",
    };
    let stopped = match tuning.stopped {
        Stopped::Budget => "the budget is spent",
        Stopped::Time => "the time is up",
        Stopped::Converged => "its candidates no longer differ",
    };
    let constants = count(tuning.finalists_on_search_seeds.varied.len() as u64, "constant");
    let generations = count(tuning.history.len() as u64, "generation");
    let simulations = count(tuning.simulations, "simulation");
    let mut facts = vec![("Search", format!("{method} on {constants}: {generations}, {simulations}; {stopped}"))];
    let candidates = |counted: fn(&Generation) -> usize| tuning.history.iter().map(counted).sum::<usize>() as u64;
    let setbacks = [
        ("  dropped", candidates(|own| own.disqualified), "for gas, failed calls or ties without a value"),
        ("  penalised", candidates(|own| own.over_limits), "for being past a limit on gas, code or text"),
    ];
    for (label, number, cause) in setbacks.into_iter().filter(|&(_, number, _)| number > 0) {
        facts.push((label, format!("{} {cause}", count(number, "candidate"))));
    }
    facts
}

fn gain_facts(tuning: &Tuning, held_out: &Comparison) -> Facts {
    let finalists = &tuning.finalists_on_search_seeds;
    let mut facts = Facts::new();
    match &tuning.gain_over_written {
        Some(gain) => {
            facts.push(("Gain", paired(gain)));
            let written = held_out.mean_a - gain.mean_diff;
            facts
                .push(("  mean edge", format!("{:.2}, against {written:.2} for the file as written", held_out.mean_a)));
            facts.extend(gain.interval.map(|[low, high]| ("  interval", format!("{low:+.3} to {high:+.3}, at 95%"))));
        }
        None => facts.push(("Gain", "unknown: the file as written has no score".to_owned())),
    }
    facts.push(("  measured on", format!("seeds {}, which the search never saw", held_out.a.seeds)));
    if finalists.reference != finalists.strategy || tuning.gain_over_written.is_none() {
        facts.push(("Reference", format!("{}, with mean edge {:.2} there", finalists.reference, held_out.mean_b)));
        facts.push(("  against it", paired(&held_out.paired)));
    }
    facts
}

fn convergence(Convergence { trend, second_half }: &Convergence) -> String {
    let (verdict, advice) = match trend {
        Trend::Converged => ("yes", ""),
        Trend::StillGaining => ("no", "; raise --budget or --time to go on"),
        Trend::Unclear => ("unclear", ""),
    };
    let Some(gain) = second_half else { return verdict.to_owned() };
    format!("{verdict}: the second half of the search added {}{advice}", signed_with_error(gain.mean_diff, gain.se))
}

fn gains_left(tuning: &Tuning) -> String {
    let finalists = &tuning.finalists_on_search_seeds;
    let gains = tuning.gains_left.iter().map(|gain| {
        format!(
            "{} ({})",
            finalists.notation.assignments(&gain.params),
            signed_with_error(gain.mean_diff, Some(gain.se))
        )
    });
    let gains: Vec<_> = gains.collect();
    let found =
        if gains.is_empty() { "none found".into() } else { some_of(gains.iter().map(String::as_str).collect()) };
    let constants = count(finalists.varied.len() as u64, "constant");
    format!("{found}; {} of {constants} tried one at a time", tuning.surveyed.len())
}

pub fn tuning_facts(tuning: &Tuning) -> Facts {
    let mut facts = search_facts(tuning);
    facts.extend(market_fact(&tuning.market));
    if let Some(held_out) = &tuning.held_out {
        facts.extend(gain_facts(tuning, held_out));
        facts.extend(tuning.convergence.as_ref().map(|own| ("Converged", convergence(own))));
        facts.push(("Gain left", gains_left(tuning)));
    }
    facts
}

pub fn tuning(tuning: &Tuning) -> String {
    let finalists = &tuning.finalists_on_search_seeds;
    let landscape = Landscape::new(&tuning.surroundings_on_search_seeds, &tuning.surveyed, &finalists.notation);
    page("Tuning of", tuning_facts(tuning), finalists, &[landscape], Some(tuning))
}

//! The report of `explain`.

use askama::Template;
use fastsweep_study::{Explanation, FEE_BIN_BPS, FailureGroup, GAS_LIMIT, Portrait, grouped};
use serde_json::json;

use super::{Facts, Table, market_fact, render};
use crate::text::{count, paired, signed_with_error, verification, with_error, worst_seeds};

#[derive(Template)]
#[template(path = "explain.html")]
struct Page<'a> {
    title: String,
    facts: Facts,
    explanation: &'a Explanation,
    sizes: Table,
    terciles: Table,
    failures: Table,
    data: serde_json::Value,
}

pub fn explanation_facts(explanation: &Explanation) -> Facts {
    let Explanation { strategy, reference, peak_gas, .. } = explanation;
    let both = |describe: fn(&Portrait) -> String| {
        format!("{}; the reference has {}", describe(strategy), describe(reference))
    };
    let name = |portrait: &Portrait| format!("{} ({})", portrait.score.name, portrait.strategy);
    let headroom =
        |peak: u64| format!("at least {} of {}", grouped(GAS_LIMIT.saturating_sub(peak)), grouped(GAS_LIMIT));
    let mut facts = vec![
        ("Strategy", name(strategy)),
        ("Reference", name(reference)),
        ("Seeds", format!("{} ({})", strategy.score.seeds, count(strategy.score.n, "simulation"))),
        ("Mean edge", both(|own| with_error(own.score.mean_edge, own.score.se, 2))),
        ("  retail", both(|own| format!("{:+.2}", own.score.mean_retail_edge))),
        ("  arbitrage", both(|own| format!("{:+.2}", own.score.mean_arb_edge))),
        ("Retail share", both(|own| format!("{:.1}%", 100.0 * own.retail_share))),
        (
            "Mean fees",
            both(|own| {
                format!("bid {:.1} bps, ask {:.1} bps", own.score.mean_bid_fee * 1e4, own.score.mean_ask_fee * 1e4)
            }),
        ),
        ("Difference", paired(&explanation.paired)),
        ("  worst", worst_seeds(&explanation.paired)),
        ("Checked", verification(&strategy.score.verification)),
    ];
    facts.extend(market_fact(&explanation.market));
    facts.extend(peak_gas.map(|peak| ("Gas headroom", headroom(peak))));
    facts
}

fn size_labels(portrait: &Portrait) -> Vec<String> {
    let label = |index: usize| match (portrait.by_size[index].from_y, portrait.by_size.get(index + 1)) {
        (from, Some(next)) => format!("{from} to {}", next.from_y),
        (from, None) => format!("over {from}"),
    };
    (0..portrait.by_size.len()).map(label).collect()
}

pub fn size_table(explanation: &Explanation) -> Table {
    let Explanation { strategy, reference, .. } = explanation;
    let bins = size_labels(strategy).into_iter().zip(strategy.by_size.iter().zip(&reference.by_size));
    let rows = bins.filter(|(_, (own, _))| own.orders > 0.0).map(|(label, (own, other))| {
        let net = own.retail_edge + own.arb_edge_after;
        let edges = [own.retail_edge, own.arb_edge_after, net, net - other.retail_edge - other.arb_edge_after];
        let counts = [label, format!("{:.1}", own.orders), format!("{:.1}%", 100.0 * own.taken_y / own.offered_y)];
        counts.into_iter().chain(edges.map(|edge| format!("{edge:+.2}"))).collect()
    });
    Table::new(
        ["order size in Y", "orders", "share won", "retail edge", "arbitrage after", "net", "vs reference"],
        rows,
    )
}

fn share_of_calls(calls: u64, portrait: &Portrait) -> String {
    match 100.0 * calls as f64 / portrait.score.calls as f64 {
        ..0.1 => "under 0.1%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

fn failed_calls(portrait: &Portrait) -> String {
    match portrait.score.failures.total() {
        0 => "none".to_owned(),
        failed => format!("{} ({} of its calls)", grouped(failed), share_of_calls(failed, portrait)),
    }
}

fn failure_table(explanation: &Explanation) -> Table {
    const MOST_QUOTED: usize = 200;
    let Explanation { strategy, source, .. } = explanation;
    let rows = strategy.score.failures.groups.iter().map(|FailureGroup { count, first, .. }| {
        let quote =
            |line: usize| Some(format!("{line}: {:.MOST_QUOTED$}", source.text().lines().nth(line - 1)?.trim()));
        vec![
            share_of_calls(*count, strategy),
            grouped(*count),
            first.seed.zip(first.step).map(|(seed, step)| format!("seed {seed}, step {step}")).unwrap_or_default(),
            first.cause.clone(),
            first.line.and_then(quote).unwrap_or_else(|| "not known on the EVM".to_owned()),
        ]
    });
    Table::new(["share", "calls", "first at", "cause", "line"], rows)
}

pub fn explanation(explanation: &Explanation) -> String {
    let Explanation { strategy, reference, terciles, .. } = explanation;
    let tercile_rows = terciles.iter().map(|third| {
        let digits = if third.to < 0.1 { 6 } else { 2 };
        let gain = signed_with_error(third.mean_edge - third.reference_mean_edge, third.se);
        vec![
            third.draw.to_owned(),
            format!("{:.digits$} to {:.digits$}", third.from, third.to),
            format!("{:.2}", third.mean_edge),
            gain,
        ]
    });
    let mut facts = explanation_facts(explanation);
    facts.push(("Failed calls", format!("{}; the reference has {}", failed_calls(strategy), failed_calls(reference))));
    let arm = |own: &Portrait| json!({ "retail": own.score.mean_retail_edge, "arbitrage": own.score.mean_arb_edge, "sizes": own.by_size, "fees": own.fee_shares });
    render(&Page {
        title: format!("Why {} earns or loses", strategy.score.name),
        facts,
        explanation,
        sizes: size_table(explanation),
        terciles: Table::new(["draw", "third of the seeds", "mean edge", "vs reference"], tercile_rows),
        failures: failure_table(explanation),
        data: json!({
            "arms": [arm(strategy), arm(reference)],
            "sizeLabels": size_labels(strategy),
            "feeBin": FEE_BIN_BPS,
            "terciles": terciles,
            "diffs": explanation.diffs,
        }),
    })
}

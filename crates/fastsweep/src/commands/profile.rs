//! `profile`.

use fastsweep_study::{Cost, GAS_LIMIT, MAX_CODE_BYTES, Profile, Result, Runner, grouped};

use super::load;
use crate::args::ProfileArgs;
use crate::output::{Files, Output};
use crate::text::{Page, count};

const PRINTED_ROWS: usize = 15;
const MOST_SOURCE_CHARACTERS: usize = 60;

pub fn profile(args: &ProfileArgs) -> Result<Output> {
    let runner = Runner::new(args.market.settings(args.common.settings(&Default::default()))?)?;
    let source = load(&runner, &args.strategy, &args.constants.set)?;
    let mut profile = runner.profile(&source, &args.seeds.or_official()?)?;
    if let Some(top) = args.top.filter(|_| args.common.json) {
        sort_lines(&mut profile);
        profile.functions.truncate(top);
        profile.lines.truncate(top);
    }
    Ok(Output::new(&args.common, &profile, &Files::default(), |page| {
        describe(page, profile.clone(), args.top.unwrap_or(PRINTED_ROWS))
    }))
}

fn sort_lines(profile: &mut Profile) {
    profile.lines.sort_by(|a, b| b.cost.mean_gas.total_cmp(&a.cost.mean_gas));
}

fn describe(page: &mut Page, mut profile: Profile, top: usize) {
    let total = profile.total;
    page.field("Strategy", &profile.name);
    page.market(&profile.market);
    let sample =
        format!("{} on {}", count(profile.traced_calls, "call"), count(profile.traced_seeds.len() as u64, "seed"));
    page.field(
        "Mean gas",
        format!("{} per call, of which {} on slots ({sample})", whole(total.mean_gas), whole(total.mean_slot_gas)),
    );
    if let Some((seed, step)) = profile.peak_seed.zip(profile.peak_step) {
        let [peak, limit, slots] = [total.peak_gas, GAS_LIMIT, total.peak_slot_gas].map(grouped);
        let call = format!("seed {seed}, step {step}; the heaviest call on seeds {}", profile.seeds);
        page.field("Peak gas", format!("{peak} of {limit}, of which {slots} on slots ({call})"));
    }
    page.field("Code bytes", format!("{} of {}", grouped(total.bytes), grouped(MAX_CODE_BYTES as u64)));

    let functions = profile.functions.iter().map(|function| (function.cost, function.name.clone()));
    table(page, "function", functions.collect(), top);
    sort_lines(&mut profile);
    let lines = profile.lines.iter().map(|own| {
        let text: String = own.text.chars().take(MOST_SOURCE_CHARACTERS).collect();
        (own.cost, own.line.map_or_else(|| text.clone(), |line| format!("{line}: {text}")))
    });
    table(page, "line", lines.collect(), top);
}

fn table(page: &mut Page, subject: &str, rows: Vec<(Cost, String)>, top: usize) {
    let header = ["mean gas", "on slots", "peak gas", "on slots", "bytes", subject].map(str::to_owned);
    let cells = |(cost, name): &(Cost, String)| {
        let means = [cost.mean_gas, cost.mean_slot_gas].map(whole);
        let counts = [cost.peak_gas, cost.peak_slot_gas, cost.bytes].map(grouped);
        means.into_iter().chain(counts).chain([name.clone()]).collect()
    };
    page.line("");
    page.table(header.to_vec(), rows.iter().take(top).map(cells), &[header.len() - 1]);
    page.more(rows.len(), top);
}

fn whole(gas: f64) -> String {
    grouped(gas.round() as u64)
}

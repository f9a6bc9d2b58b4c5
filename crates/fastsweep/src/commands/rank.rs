//! `rank`.

use fastsweep_study::{Entrant, Leaderboard, Result, Runner, Settings};
use serde::Serialize;

use super::warn_of_text;
use crate::args::RankArgs;
use crate::output::Output;
use crate::report::{leaderboard_facts, leaderboard_table};
use crate::{Connect, search};

/// A leaderboard whose `strategies` may be only the best.
#[derive(Serialize)]
struct Document<'a> {
    strategy_count: usize,
    #[serde(flatten)]
    leaderboard: &'a Leaderboard,
}

pub fn rank(args: &RankArgs, connect: Option<Connect>) -> Result<Output> {
    let cluster = args.cluster.connect(connect)?;
    let runner = Runner::new(args.market.settings(Settings { cluster, ..args.common.settings(&args.engine) })?)?;
    let entrants = Entrant::find(&args.paths)?;
    entrants.iter().flat_map(|entrant| &entrant.source).for_each(warn_of_text);
    let seeds = args.seeds.or_official()?;
    let (mut leaderboard, files) = search::rank(&runner, &entrants, &seeds, args.race, args.out.as_deref())?;
    drop(runner);

    let passed = leaderboard.strategies[0].error.is_none();
    let strategy_count = leaderboard.strategies.len();
    if let Some(top) = args.top.filter(|_| args.common.json) {
        leaderboard.strategies.truncate(top);
    }
    let document = Document { strategy_count, leaderboard: &leaderboard };
    let output = Output::new(&args.common, &document, &files, |page| {
        leaderboard_facts(&leaderboard).into_iter().for_each(|(label, text)| page.field(label, text));
        page.platform(leaderboard.reproduces_golden_seed);
        let table = leaderboard_table(&leaderboard);
        let top = args.top.unwrap_or(strategy_count);
        if passed {
            let scored = table.rows.len();
            page.line("");
            page.table(table.header, table.rows.into_iter().take(top), &[1, 5]);
            page.more(scored, top);
        }
        page.line("");
        for file in &leaderboard.strategies {
            file.evm_reason.iter().for_each(|cause| page.field("On the EVM", cause.naming(&file.path)));
            file.error.iter().for_each(|cause| page.field("No score", cause.naming(&file.path)));
        }
        page.file("Report", &files.report);
        page.file("Whole table", &files.ranking);
    });
    Ok(Output { passed, ..output })
}

//! `explain`.

use fastsweep_study::{Columns, Explanation, Folder, Result, Runner, Settings, json, starter};

use super::{load, short_name};
use crate::args::ExplainArgs;
use crate::export::{CsvFile, TraceRows, pair_row, pending_csv};
use crate::output::{Files, Output};
use crate::report::{self, explanation_facts, size_table};
use crate::text::Page;

const FILES: [&str; 2] = ["report.html", "explain.json"];

pub fn explain(args: &ExplainArgs) -> Result<Output> {
    let scoring = &args.scoring;
    let runner = Runner::new(Settings {
        watch: args.watch.names.clone(),
        fail_fast: args.fail_fast.is_on,
        ..scoring.settings()?
    })?;
    let seeds = scoring.seeds.or_official()?;
    let source = load(&runner, &args.strategy, &scoring.constants.set)?;
    let reference = args.against.as_ref().map_or_else(|| Ok(starter()), |path| load(&runner, path, &[]))?;
    let inputs: Vec<_> = [&args.strategy].into_iter().chain(&args.against).cloned().collect();
    if args.trace.is_some() && args.trace == scoring.outputs.csv {
        return Err(fastsweep_study::Error::usage("`--trace` and `--csv` name the same file"));
    }
    let mut csv = CsvFile::create(scoring.outputs.csv.as_deref(), &inputs)?;
    let trace = args.trace.as_deref().map(|path| pending_csv(path, &inputs)).transpose()?;
    let columns = Columns::new(runner.settings().engine);
    let mut calls = TraceRows::default();
    let hash = runner.key(&["explain", source.text(), reference.text(), &seeds.key(), &format!("{:?}", args.seed)]);
    let folder = Folder::open(scoring.outputs.out.as_deref(), &short_name(&args.strategy), &hash, &FILES, &inputs)?;

    let market = runner.settings().market;
    let explanation = runner.explain(
        [&source, &reference],
        &seeds,
        args.seed,
        |[name, _], both| csv.put(|| pair_row(name, both, &market)),
        |call| {
            if trace.is_some() {
                columns.write_call(call, &mut calls);
            }
            Ok(())
        },
    )?;
    drop(runner);
    let header = TraceRows::header(&explanation.columns);
    trace.map(|file| file.finish_with(&[header.as_bytes(), calls.as_bytes()].concat())).transpose()?;
    let saved = folder.write(FILES[0], report::explanation(&explanation))?;
    let files = Files {
        csv: csv.finish()?,
        trace: args.trace.clone(),
        report: Some(saved.clone()),
        result: Some(folder.write(FILES[1], json(&explanation))?),
        ..Files::default()
    };
    Ok(Output::new(&scoring.common, &explanation, &files, |page| {
        describe(page, &explanation);
        page.field("Report", format!("{} (shows seed {} step by step)", saved.display(), explanation.seed));
    }))
}

fn describe(page: &mut Page, explanation: &Explanation) {
    explanation_facts(explanation).into_iter().for_each(|(label, text)| page.field(label, text));
    page.outliers(&explanation.paired);
    page.gap(explanation.seed, &explanation.gap);
    page.failures("Failed calls", &explanation.strategy.score.failures);
    for (index, branch) in explanation.unreached.iter().flatten().enumerate() {
        page.field(if index == 0 { "Not reached" } else { "" }, branch);
    }
    page.platform(explanation.strategy.score.reproduces_golden_seed);
    let table = size_table(explanation);
    page.line("");
    page.table(table.header, table.rows, &[]);
    page.line("");
}

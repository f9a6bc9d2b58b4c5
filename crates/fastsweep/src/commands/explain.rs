//! `explain`.

use fastsweep_study::{Explanation, Folder, Result, Runner, starter};

use super::{Report, load, short_name};
use crate::args::ExplainArgs;
use crate::export::{self, CsvFile, call_row, pair_row};
use crate::report::{self, explanation_facts, size_table};
use crate::text::Page;

const FILES: [&str; 2] = ["report.html", "explain.json"];

pub fn explain(args: &ExplainArgs) -> Result<Report> {
    let scoring = &args.scoring;
    let (runner, seeds) = (Runner::new(scoring.settings())?, scoring.seeds.or_official()?);
    let source = load(&args.strategy, &scoring.constants.set)?;
    let reference = args.against.as_ref().map_or_else(|| Ok(starter()), |path| load(path, &[]))?;
    let inputs: Vec<_> = [&args.strategy].into_iter().chain(&args.against).cloned().collect();
    if args.trace.is_some() && args.trace == scoring.outputs.csv {
        return Err(fastsweep_study::Error::usage("`--trace` and `--csv` name the same file"));
    }
    let [csv, trace] = [&scoring.outputs.csv, &args.trace].map(|path| CsvFile::create(path.as_deref(), &inputs));
    let (mut csv, mut trace) = (csv?, trace?);
    let hash = runner.key(&["explain", source.text(), reference.text(), &seeds.key(), &format!("{:?}", args.seed)]);
    let folder = Folder::open(scoring.outputs.out.as_deref(), &short_name(&args.strategy), &hash, &FILES, &inputs)?;

    let market = runner.settings().market;
    let explanation = runner.explain(
        [&source, &reference],
        &seeds,
        args.seed,
        |[name, _], both| csv.put(|| pair_row(name, both, &market)),
        |call| trace.put(|| call_row(call)),
    )?;
    drop(runner);
    csv.finish()?;
    trace.finish()?;
    let saved = folder.write(FILES[0], report::explanation(&explanation))?;
    folder.write(FILES[1], export::json(&explanation))?;
    Ok(Report::new(&scoring.common, &explanation, |page| {
        describe(page, &explanation);
        page.field("Report", format!("{} (with seed {} in full)", saved.display(), explanation.seed));
    }))
}

fn describe(page: &mut Page, explanation: &Explanation) {
    explanation_facts(explanation).into_iter().for_each(|(label, text)| page.field(label, text));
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

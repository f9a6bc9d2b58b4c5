//! `trace`.

use std::io::{ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fastsweep_study::{Column, Error, Result, Runner, Seeds, Settings, TraceOptions, TraceWriter, grouped};

use super::load;
use crate::args::TraceArgs;
use crate::export::{TraceRows, pending_csv};
use crate::output::{Files, Output};
use crate::text::{count, with_error};

struct CsvWriter<'a> {
    out: &'a mut dyn Write,
    path: &'a Path,
}

impl TraceWriter for CsvWriter<'_> {
    type Rows = TraceRows;

    fn begin(&mut self, columns: &[Column]) -> Result<()> {
        self.write(TraceRows::header(columns)).map(drop)
    }

    fn write(&mut self, rows: TraceRows) -> Result<ControlFlow<()>> {
        match self.out.write_all(rows.as_bytes()) {
            Ok(()) => Ok(ControlFlow::Continue(())),
            // A reader that stops early, as `head` does, is no error.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
            Err(error) => Err(Error::unwritable(self.path, error)),
        }
    }
}

pub fn trace(args: &TraceArgs) -> Result<Output> {
    let settings = Settings {
        watch: args.watch.names.clone(),
        fail_fast: args.fail_fast.is_on,
        ..args.common.settings(&args.engine)
    };
    let runner = Runner::new(args.market.settings(settings)?)?;
    let seeds = args.seeds.given()?.map_or_else(|| Seeds::first(1), Ok)?;
    let source = load(&runner, &args.strategy, &args.constants.set)?;
    let options = TraceOptions { from_step: args.from_step, to_step: args.to_step, all_steps: args.all_steps };
    let trace_to =
        |out: &mut dyn Write, path: &Path| runner.trace(&source, &seeds, &options, &mut CsvWriter { out, path });

    let Some(path) = &args.csv else {
        if args.common.json {
            return Err(Error::usage("`--json` uses standard output, so name a file for the rows with `--csv`"));
        }
        trace_to(&mut std::io::stdout().lock(), Path::new("to standard output"))?;
        return Ok(Output { text: String::new(), passed: true });
    };
    let mut file = pending_csv(path, std::slice::from_ref(&args.strategy))?;
    let trace = trace_to(&mut file, path)?;
    drop(runner);
    file.finish()?;

    let files = Files { csv: Some(path.clone()), ..Files::default() };
    Ok(Output::new(&args.common, &trace, &files, |page| {
        let score = &trace.score;
        page.field("Strategy", format!("{} ({})", score.name, source.path()));
        page.field("Seeds", format!("{} ({})", score.seeds, count(score.n, "simulation")));
        page.market(&score.market);
        page.field("Mean edge", with_error(score.mean_edge, score.se, 2));
        page.failures("Failed calls", &score.failures);
        page.verification("Checked", &score.verification);
        page.field(
            "Trace",
            format!(
                "{} ({}, {} columns)",
                path.display(),
                count(trace.rows, "row"),
                grouped(trace.columns.len() as u64)
            ),
        );
    }))
}

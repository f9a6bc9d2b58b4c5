//! `trace`: a row for each call of many seeds, handed over a seed at a time.

mod columns;

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::mpsc::sync_channel;

use fastsweep_market::{Board, Trade, Trader};
use fastsweep_sol::Source;
use rayon::prelude::*;
use serde::Serialize;

use super::calls::{Instrumented, Recorder, TracedCall, record};
use crate::check::verdict::check_source;
use crate::engine::result_store::NoStore;
use crate::engine::simulator::Simulator;
use crate::engine::truth::{order_size, rival_spot};
use crate::score::run::run;
use crate::{Error, Result, Score, Seeds, grouped};
pub use columns::{Cells, Column, ColumnKind, Columns};

/// One seed's rows are held in memory.
const MOST_STEPS_AND_ORDERS: f64 = 500_000.0;
/// Seeds that each thread traces before they are handed over.
const SEEDS_PER_THREAD: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct TraceOptions {
    /// The first step to give rows for.
    pub from_step: u32,
    /// The last one. `None` is the end of the simulation.
    pub to_step: Option<u32>,
    /// Whether a step without a call has a row too.
    pub all_steps: bool,
}

/// What a trace says besides its rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trace {
    #[serde(flatten)]
    pub score: Score,
    pub rows: u64,
    pub columns: Vec<String>,
}

/// Takes the rows of a trace.
pub trait TraceWriter {
    /// One seed's rows. They are written on the thread that simulates it.
    type Rows: Cells + Default + Send;

    /// The strategy has passed its checks, and its rows follow.
    fn begin(&mut self, columns: &[Column]) -> Result<()>;

    /// In seed order. A break ends the trace.
    fn write(&mut self, rows: Self::Rows) -> Result<ControlFlow<()>>;
}

impl TraceOptions {
    fn steps(&self, simulator: &Simulator) -> Result<RangeInclusive<u32>> {
        let last_step = simulator.market.steps - 1;
        let steps = self.from_step..=self.to_step.map_or(last_step, |to_step| to_step.min(last_step));
        if steps.is_empty() {
            return Err(Error::usage(format!("the simulation has no steps from {} to {}", steps.start(), steps.end())));
        }
        let rounds_per_step = simulator.market.retail_rate.unwrap_or(1.0).max(1.0);
        if f64::from(steps.end() - steps.start() + 1) * rounds_per_step > MOST_STEPS_AND_ORDERS {
            let most = grouped(MOST_STEPS_AND_ORDERS as u64);
            return Err(Error::usage(format!("`trace` takes at most {most} steps or orders per seed"))
                .help("choose fewer steps with `--from-step` and `--to-step`"));
        }
        Ok(steps)
    }
}

pub(crate) fn trace<Writer: TraceWriter>(
    simulator: &Simulator,
    source: &Source,
    seeds: &Seeds,
    options: &TraceOptions,
    writer: &mut Writer,
) -> Result<Trace> {
    let steps = options.steps(simulator)?;
    check_source(simulator, source, simulator.engine)?;
    let instrumented = Instrumented::new(simulator, source)?;
    // Rows cannot be taken back, so the verdict comes first.
    let mut edges = Vec::new();
    let score = run(simulator, source, seeds, &NoStore, |_, simulation| {
        edges.push(simulation.outcome.edge);
        Ok(())
    })?;
    let columns = Columns::new(simulator.engine);
    let list = columns.list(&instrumented.watched);
    writer.begin(&list)?;

    simulator.progress().begin("tracing", seeds.count() as u64);
    let trace_seed = |index: usize| {
        let seed = seeds.get(index);
        let mut tracer = Tracer::<Writer::Rows>::new(&instrumented, seed, &columns, steps.clone(), options.all_steps);
        let outcome = record(simulator, &instrumented, seed, &mut tracer)?;
        if outcome.is_some_and(|outcome| outcome.edge != edges[index]) {
            return Err(Error::failed(format!("tracing changed the edge of seed {seed}"))
                .help("this is a bug in fastsweep: please report it"));
        }
        tracer.end_step();
        simulator.progress().advance(1);
        Ok((tracer.rows, tracer.row_count))
    };
    let at_once = SEEDS_PER_THREAD * simulator.pool.current_num_threads();
    let mut rows = 0;
    std::thread::scope(|scope| {
        // The next seeds are traced while these are written. The bound keeps memory flat.
        let (sender, receiver) = sync_channel::<Result<Vec<_>>>(1);
        scope.spawn(move || {
            (0..seeds.count()).step_by(at_once).try_for_each(|first| {
                let indices = (first..seeds.count().min(first + at_once)).into_par_iter().with_max_len(1);
                sender.send(simulator.pool.install(|| indices.map(trace_seed).collect())).ok()
            })
        });
        for batch in receiver {
            for (cells, count) in batch? {
                rows += count;
                if writer.write(cells)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok::<(), Error>(())
    })?;
    Ok(Trace { score, rows, columns: list.into_iter().map(|column| column.name).collect() })
}

/// Writes one seed's rows.
struct Tracer<'a, Rows> {
    columns: &'a Columns,
    steps: RangeInclusive<u32>,
    rows: Rows,
    row_count: u64,
    /// If every step has a row: the one that the current step gets, should it end without a call.
    quiet: Option<QuietStep>,
}

struct QuietStep {
    /// `None` before the first step, and once the step has had its row or a call.
    due: Option<u32>,
    /// The latest step that has begun.
    step: Option<u32>,
    state: TracedCall,
}

impl<'a, Rows: Cells + Default> Tracer<'a, Rows> {
    fn new(
        instrumented: &Instrumented,
        seed: u64,
        columns: &'a Columns,
        steps: RangeInclusive<u32>,
        all_steps: bool,
    ) -> Self {
        let state = TracedCall::opening(instrumented, seed);
        let quiet = all_steps.then_some(QuietStep { due: None, step: None, state });
        Self { columns, steps, rows: Rows::default(), row_count: 0, quiet }
    }

    fn end_step(&mut self) {
        if let Some(quiet) = &mut self.quiet
            && quiet.due.take().is_some_and(|step| self.steps.contains(&step))
        {
            self.columns.write_quiet_step(&quiet.state, &mut self.rows);
            self.row_count += 1;
        }
    }

    /// Returns the step's record, if every step has a row.
    fn enter_step(&mut self, step: u32) -> Option<&mut QuietStep> {
        if self.quiet.as_ref()?.step != Some(step) {
            self.end_step();
            let quiet = self.quiet.as_mut()?;
            quiet.step = Some(step);
            quiet.due = Some(step);
            quiet.state.order_size = 0.0;
        }
        self.quiet.as_mut()
    }
}

impl<Rows: Cells + Default> Recorder for Tracer<'_, Rows> {
    fn call(&mut self, call: &TracedCall, _: &Board) -> Result<ControlFlow<()>> {
        let step = call.trade.timestamp;
        if let Some(quiet) = self.enter_step(step) {
            quiet.due = None;
            quiet.state.slots = call.slots;
            let new_fees = call.returned.filter(|_| call.failure.is_none());
            quiet.state.returned = new_fees.or(quiet.state.returned);
        }
        if self.steps.contains(&step) {
            self.columns.write_call(call, &mut self.rows);
            self.row_count += 1;
        }
        Ok(if step > *self.steps.end() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn turn(&mut self, trader: Trader, board: &Board) {
        let Some(quiet) = self.enter_step(board.step[0] as u32) else { return };
        if trader == Trader::Retail {
            let state = &mut quiet.state;
            state.trade = Trade { is_buy: false, amount_x: 0, amount_y: 0, ..board.trade(0) };
            state.fair_price = board.price[0];
            state.rival_spot = rival_spot(board, 0);
            state.order_size += order_size(board, 0, trader);
        }
    }
}

//! Opens the files of a run, and shows a terminal their unchecked result while solc is at work.

use std::sync::mpsc::{RecvTimeoutError, TryRecvError, channel};
use std::time::Duration;

use fastsweep_sol::Source;

use super::verdict::{Submission, check_source};
use crate::engine::evaluate::{Candidate, evaluate};
use crate::engine::prepare::Backend;
use crate::engine::result_store::NoStore;
use crate::engine::simulate::Request;
use crate::engine::simulator::Simulator;
use crate::stats::Summary;
use crate::{Engine, Preview, Result, Seeds};

/// Bytecode from the cache comes sooner than this, and needs no preview.
const PATIENCE: Duration = Duration::from_millis(150);
/// The preview is brought up to date after so many seeds per thread, and ends there if solc has finished.
const SEEDS_PER_THREAD: usize = 32;

/// Fails with the first file that is refused.
pub(crate) fn open_with_preview(simulator: &Simulator, sources: &[&Source], seeds: &Seeds) -> Result<Vec<Submission>> {
    if simulator.progress().wants_preview() && simulator.engine == Engine::Native && simulator.toolchain.is_some() {
        sources.iter().try_for_each(|source| check_source(simulator, source, simulator.engine))?;
        std::thread::scope(|scope| {
            // Nothing is ever sent: the channel closes when the last file is compiled.
            let (compiling, compiled) = channel::<()>();
            for source in sources {
                let compiling = compiling.clone();
                // `Submission` asks again, and reports any error.
                scope.spawn(move || (simulator.compile(source), compiling));
            }
            drop(compiling);
            match compiled.recv_timeout(PATIENCE) {
                Err(RecvTimeoutError::Timeout) => {
                    preview(simulator, sources, seeds, || compiled.try_recv() == Err(TryRecvError::Empty))
                }
                _ => Ok(()),
            }
        })?;
    }
    Submission::open_all(simulator, sources).into_iter().collect()
}

fn preview(simulator: &Simulator, sources: &[&Source], seeds: &Seeds, is_waiting: impl Fn() -> bool) -> Result<()> {
    let sources: Vec<_> = sources.iter().map(|source| simulator.with_base_files(source)).collect();
    let candidates: Vec<_> =
        sources.iter().map(|source| Candidate { source, backend: Backend::Unpriced, prepared: None }).collect();
    let mut edges = vec![Summary::default(); sources.len()];
    let mut gain = Summary::default();
    simulator.progress().begin("waiting for solc", (sources.len() * seeds.count()) as u64);
    for seeds in seeds.chunks(SEEDS_PER_THREAD * simulator.pool.current_num_threads()).take_while(|_| is_waiting()) {
        let results = evaluate(simulator, &candidates, &seeds, Request::EDGES, &NoStore)?;
        // A refusal is left to the real run, which can say more of it.
        let Ok(results) = results.into_iter().collect::<Result<Vec<_>>>() else { break };
        edges.iter_mut().zip(&results).for_each(|(summary, result)| summary.extend(result.edges.iter().copied()));
        match &results[..] {
            [a, b, ..] => gain.add_differences(&a.edges, &b.edges),
            _ => gain = edges[0],
        }
        let mean_edges = edges.iter().map(Summary::mean).collect();
        simulator.progress().preview(&Preview { n: gain.count(), mean_edges, se: gain.se() });
    }
    Ok(())
}

//! The library's `Runner`, with the interpreter lock released while it works.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fastsweep::Files;
use fastsweep_study::{
    Edges, Error, Journal, MarketChanges, ParityDocument, ParityOptions, Result, Scales, Source, TraceOptions,
    TuneOptions, json,
};
use pyo3::prelude::*;

use crate::arguments::{GivenEntrant, GivenOptions, GivenSeeds, GivenStudy, entrants};
use crate::arrays::{Array, Arrays};
use crate::callbacks::{Interrupt, PythonPolicy, keeping};
use crate::{File, raised, source};

/// How often Python gets to notice Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// The JSON of a search, and the winner.
type Searched = (String, Option<File>);
/// A candidate's edges as the bytes of doubles, why it has none, how many of its calls failed, and what is left unchecked.
type Evaluated = (Vec<u8>, Option<String>, u64, Option<String>);

fn file(source: &Source) -> File {
    (source.path().to_owned(), source.text().to_owned())
}

fn bytes(edges: &[f64]) -> Vec<u8> {
    edges.iter().flat_map(|edge| edge.to_ne_bytes()).collect()
}

fn evaluated(result: Edges, seeds: usize) -> Evaluated {
    let doubt = result.near_gas_limit.then(|| "may run out of gas, which `parity=False` leaves unchecked".to_owned());
    let caution = doubt.or(result.unverified.map(|reason| format!("are unverified: {reason}")));
    match result.edges {
        Ok(edges) => (bytes(&edges), None, result.failures.total(), caution),
        Err(cause) => (bytes(&vec![f64::NAN; seeds]), Some(cause.to_string()), result.failures.total(), caution),
    }
}

fn parity_options(text: &str) -> Result<ParityOptions> {
    serde_json::from_str(text).map_err(Error::usage)
}

#[pyclass(frozen, module = "fastsweep._native")]
pub struct Runner {
    runner: fastsweep_study::Runner,
    /// They override a study's.
    market: MarketChanges,
    interrupt: Interrupt,
}

impl Runner {
    /// Works on another thread, so that this one can answer Ctrl-C.
    fn work<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&fastsweep_study::Runner) -> Result<T> + Send,
    ) -> PyResult<T> {
        let wait = || {
            std::thread::scope(|scope| {
                let (alive, ended) = channel::<()>();
                let mut signal = Ok(());
                let worker = scope.spawn(move || (work(&self.runner), alive).0);
                while signal.is_ok() && ended.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    signal = Python::attach(|py| py.check_signals()).inspect_err(|_| self.interrupt.set(true));
                }
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                signal.inspect_err(|_| self.interrupt.set(false)).and_then(|()| result.map_err(raised))
            })
        };
        py.detach(wait)
    }
}

#[pymethods]
impl Runner {
    #[new]
    fn new(options: GivenOptions) -> PyResult<Self> {
        let interrupt = Interrupt::default();
        let market = options.market().map_err(raised)?;
        let runner = options.settings(&interrupt).and_then(fastsweep_study::Runner::new).map_err(raised)?;
        Ok(Self { runner, market, interrupt })
    }

    fn run(&self, py: Python, strategy: File, seeds: GivenSeeds) -> PyResult<(String, Vec<u8>)> {
        self.work(py, |runner| {
            let mut edges = Vec::new();
            let score = runner.run(&source(&strategy), &seeds.read()?, None, |_, simulation| {
                edges.push(simulation.outcome.edge);
                Ok(())
            })?;
            Ok((json(&score), bytes(&edges)))
        })
    }

    fn pair(&self, py: Python, a: File, b: File, seeds: GivenSeeds) -> PyResult<(String, Vec<u8>)> {
        self.work(py, |runner| {
            let mut diffs = Vec::new();
            let comparison = runner.pair([&source(&a), &source(&b)], &seeds.read()?, None, |_, [a, b]| {
                diffs.push(a.outcome.edge - b.outcome.edge);
                Ok(())
            })?;
            Ok((json(&comparison), bytes(&diffs)))
        })
    }

    /// Returns the number of seeds too.
    fn evaluate(
        &self,
        py: Python,
        strategy: File,
        candidates: Vec<Vec<(String, String)>>,
        seeds: GivenSeeds,
    ) -> PyResult<(usize, Vec<Evaluated>)> {
        self.work(py, |runner| {
            let seeds = seeds.read()?;
            let results = runner.edges(&source(&strategy), &candidates, &seeds)?;
            Ok((seeds.count(), results.into_iter().map(|result| evaluated(result, seeds.count())).collect()))
        })
    }

    fn sweep(
        &self,
        py: Python,
        study: GivenStudy,
        seeds: Option<GivenSeeds>,
        race: bool,
        out: Option<PathBuf>,
    ) -> PyResult<Searched> {
        self.work(py, |runner| {
            let mut study = study.read(runner, &self.market, seeds)?;
            study.race |= race;
            let (sweep, files) = match out {
                Some(out) => fastsweep::sweep(runner, &study, Some(&out))?,
                None => (runner.sweep(study.grid()?, &Journal::temporary()?)?, Files::default()),
            };
            Ok((files.document(&sweep), sweep.winner.as_ref().map(file)))
        })
    }

    /// `options` are the budget, the time, the tuner's seed, the method, and the run to take scales from.
    fn tune(
        &self,
        py: Python,
        study: GivenStudy,
        seeds: Option<GivenSeeds>,
        options: (Option<u64>, Option<Duration>, u64, Option<String>, Option<PathBuf>),
        out: Option<PathBuf>,
    ) -> PyResult<Searched> {
        self.work(py, |runner| {
            let study = study.read(runner, &self.market, seeds)?;
            let (budget, time, tuner_seed, method, scales_from) = options;
            let scales = scales_from.as_deref().map(Scales::load).transpose()?.unwrap_or_default();
            let method = method.map(|name| name.parse()).transpose().map_err(Error::usage)?;
            let options = TuneOptions { budget, time, tuner_seed, method, scales };
            let (tuning, files) = match out {
                Some(out) => fastsweep::tune(runner, &study, &options, Some(&out))?,
                None => (runner.tune(&study, &options, &Journal::temporary()?)?, Files::default()),
            };
            Ok((files.document(&tuning), tuning.finalists_on_search_seeds.winner.as_ref().map(file)))
        })
    }

    fn rank(
        &self,
        py: Python,
        given: Vec<GivenEntrant>,
        seeds: GivenSeeds,
        race: bool,
        out: Option<PathBuf>,
    ) -> PyResult<String> {
        self.work(py, |runner| {
            let entrants = entrants(given)?;
            let seeds = seeds.read()?;
            let (leaderboard, files) = match out {
                Some(out) => fastsweep::rank(runner, &entrants, &seeds, race, Some(&out))?,
                None => (runner.rank(&entrants, &seeds, race, None)?, Files::default()),
            };
            Ok(files.document(&leaderboard))
        })
    }

    /// `options` are the first step, the last, and whether every step has a row. Returns the number of rows too.
    fn trace(
        &self,
        py: Python,
        strategy: File,
        seeds: GivenSeeds,
        options: (u32, Option<u32>, bool),
    ) -> PyResult<(u64, Vec<Array>)> {
        self.work(py, |runner| {
            let (from_step, to_step, all_steps) = options;
            let options = TraceOptions { from_step, to_step, all_steps };
            let mut arrays = Arrays::default();
            let trace = runner.trace(&source(&strategy), &seeds.read()?, &options, &mut arrays)?;
            Ok((trace.rows, arrays.columns))
        })
    }

    fn parity(&self, py: Python, strategy: File, seeds: GivenSeeds, options: &str) -> PyResult<String> {
        self.work(py, |runner| {
            let report =
                runner.parity(&source(&strategy), &seeds.read_or_sample()?, &parity_options(options)?, None)?;
            Ok(json(&ParityDocument::new(&[report])))
        })
    }

    fn profile(&self, py: Python, strategy: File, seeds: GivenSeeds) -> PyResult<String> {
        self.work(py, |runner| Ok(json(&runner.profile(&source(&strategy), &seeds.read()?)?)))
    }

    /// Keeps the interpreter lock, which the policy needs for every call.
    fn check_policy(
        &self,
        strategy: File,
        seeds: GivenSeeds,
        options: &str,
        new_policy: Bound<PyAny>,
    ) -> PyResult<String> {
        let exception = RefCell::new(None);
        let new_policy =
            || keeping(&exception, new_policy.call0()).map(|policy| PythonPolicy { policy, exception: &exception });
        let check = || {
            self.runner.check_policy(
                &source(&strategy),
                &seeds.read_or_sample()?,
                &parity_options(options)?,
                new_policy,
            )
        };
        let report = check().map_err(|error| exception.take().unwrap_or_else(|| raised(error)))?;
        Ok(json(&ParityDocument::new(&[report])))
    }
}

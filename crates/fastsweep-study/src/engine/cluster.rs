//! Work for other machines. A job is text that holds all it needs, so a worker has no files and no solc.

use std::cell::RefCell;

use fastsweep_evm::Artifact;
use fastsweep_market::LANES;
use fastsweep_sol::Source;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::check::parity::Findings;
use crate::engine::evaluate::{BATCH, Evaluation};
use crate::{Engine, Error, MarketConfig, ParityOptions, Result, Runner, Seeds, Settings};

/// More jobs than threads, so that none waits long for the last.
const JOBS_A_THREAD: usize = 2;
const MANY_SEEDS: usize = 256;

/// Gets jobs to [`do_job`] on other machines.
pub trait Cluster: Send + Sync {
    /// How many jobs it does at once.
    fn width(&self) -> usize;

    /// Returns the answers in the order of the jobs. A worker must pass `proof`, itself a job, before it gets others.
    fn run(&self, proof: &str, jobs: Vec<String>) -> Result<Vec<String>>;
}

#[derive(Serialize, Deserialize)]
struct Job {
    /// Read first and alone, because another version may not understand the rest.
    proof: Proof,
    market: MarketConfig,
    engine: Engine,
    files: Vec<File>,
    seeds: Vec<u64>,
    /// Compares the first file's native code with the last one's bytecode, in place of scoring each.
    parity: Option<ParityOptions>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Proof {
    version: String,
    /// The edge of a fixed fee on seed 0.
    golden_edge: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct File {
    path: String,
    text: String,
    bytecode: Option<Artifact>,
}

impl File {
    fn new(source: &Source, bytecode: Option<Artifact>) -> Self {
        Self { path: source.path().to_owned(), text: source.text().to_owned(), bytecode }
    }
}

fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("jobs and answers are plain data")
}

fn from_text<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::failed(format!("a cluster's message is unreadable: {error}")))
}

/// Does a job on this thread's behalf. It fails if this machine would not give the client's bits.
pub fn do_job(text: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Head {
        proof: Proof,
    }
    thread_local! {
        /// Kept for its compiled code.
        static RUNNER: RefCell<Option<Runner>> = const { RefCell::new(None) };
    }
    let wanted = from_text::<Head>(text)?.proof;
    if wanted.version != env!("CARGO_PKG_VERSION") {
        let own = env!("CARGO_PKG_VERSION");
        return Err(Error::failed(format!("it has fastsweep {own}, and the client has {}", wanted.version)));
    }
    let job: Job = from_text(text)?;
    let fits = |runner: &Runner| (runner.settings.market, runner.settings.engine) == (job.market, job.engine);
    let runner = RUNNER.take().filter(fits).map_or_else(|| Runner::for_worker(&job), Ok)?;
    if runner.proof() != wanted {
        return Err(Error::failed(format!(
            "its edge on a golden seed is {:?} and the client's is {:?}: their C libraries round differently",
            runner.probe_edge(),
            wanted.golden_edge
        )));
    }
    let answer = runner.work_on(job);
    RUNNER.set(Some(runner));
    answer
}

impl Runner {
    fn for_worker(job: &Job) -> Result<Self> {
        let settings = Settings { market: job.market, toolchain: None, workers: Some(1), ..Settings::default() };
        let mut runner = Self::new(settings)?;
        runner.settings.engine = job.engine;
        Ok(runner)
    }

    fn proof(&self) -> Proof {
        Proof { version: env!("CARGO_PKG_VERSION").to_owned(), golden_edge: self.probe_edge() }
    }

    fn work_on(&self, job: Job) -> Result<String> {
        let sources: Vec<_> = job.files.iter().map(|file| Source::new(&file.path, &file.text)).collect();
        *self.shipped.lock().expect("no thread panics with the bytecode") =
            job.files.into_iter().filter_map(|file| Some((file.text, file.bytecode?))).collect();
        match (job.parity, &sources[..]) {
            (Some(options), [native, other]) => {
                let player = self.native_player(native, &self.profiles, self.settings.jit)?;
                Ok(to_text(&self.compare_here(&player, &self.deployed(other)?, &job.seeds, &options)?))
            }
            _ => Ok(to_text(&self.evaluate_here(&sources.iter().collect::<Vec<_>>(), &job.seeds)?)),
        }
    }

    /// Gives each group of files each part of the seeds, and returns each group's answers in seed order.
    fn send<T: DeserializeOwned>(
        &self,
        cluster: &dyn Cluster,
        groups: &[&[File]],
        seeds: &Seeds,
        least_seeds: usize,
        parity: Option<ParityOptions>,
    ) -> Result<Vec<Vec<T>>> {
        let Settings { market, engine, .. } = self.settings;
        let job = |files: &[File], seeds| {
            to_text(&Job { proof: self.proof(), market, engine, files: files.to_vec(), seeds, parity })
        };
        let parts = (JOBS_A_THREAD * cluster.width()).div_ceil(groups.len().max(1));
        let parts: Vec<_> = seeds.chunks(seeds.count().div_ceil(parts.max(1)).max(least_seeds)).collect();
        let jobs = groups.iter().flat_map(|files| parts.iter().map(|part| job(files, part.to_vec())));
        let answers = cluster.run(&job(&[], Vec::new()), jobs.collect())?;
        self.check_cancelled()?;
        answers.chunks(parts.len()).map(|group| group.iter().map(|answer| from_text(answer)).collect()).collect()
    }

    pub(crate) fn evaluate_on(
        &self,
        cluster: &dyn Cluster,
        sources: &[&Source],
        seeds: &Seeds,
    ) -> Result<Vec<Evaluation>> {
        let pack = |source: &&Source| {
            let bytecode = (self.settings.engine == Engine::Evm).then(|| self.compile(source)).transpose();
            Ok(File::new(source, bytecode.map_err(|error| Error::from_compiler(source, error))?))
        };
        let packed: Vec<Result<File>> = self.pool.install(|| sources.par_iter().map(pack).collect());
        let files: Vec<_> = packed.iter().flatten().cloned().collect();
        // Each job compiles its candidates, so with few seeds it is the candidates that are shared out.
        let (each, least_seeds) = match seeds.count() < MANY_SEEDS {
            true => (files.len().div_ceil(cluster.width().max(1)).clamp(1, BATCH), MANY_SEEDS),
            false => (BATCH, LANES),
        };
        let groups =
            self.send::<Vec<Evaluation>>(cluster, &files.chunks(each).collect::<Vec<_>>(), seeds, least_seeds, None)?;
        self.progress().advance((sources.len() * seeds.count()) as u64);

        let joined = |mut all: Vec<Evaluation>, later: Vec<Evaluation>| {
            all.iter_mut().zip(&later).for_each(|(all, later)| all.add(later));
            all
        };
        let mut played = groups.into_iter().flat_map(|parts| parts.into_iter().reduce(joined).unwrap_or_default());
        let evaluation = |file| match file {
            Ok(_) => played.next().ok_or_else(|| Error::failed("the cluster gave too few answers")),
            Err(refusal @ Error::Refused(_)) => Ok(Evaluation::refused(&refusal)),
            Err(error) => Err(error),
        };
        packed.into_iter().map(evaluation).collect()
    }

    pub(crate) fn compare_on(
        &self,
        cluster: &dyn Cluster,
        [native, other]: [&Source; 2],
        seeds: &Seeds,
        options: &ParityOptions,
    ) -> Result<Findings> {
        let bytecode = self.compile(other).map_err(|error| Error::from_compiler(other, error))?;
        let files = [File::new(native, None), File::new(other, Some(bytecode))];
        let parts = self.send(cluster, &[&files], seeds, 1, Some(*options))?;
        self.progress().advance(seeds.count() as u64);
        Ok(parts.into_iter().flatten().fold(Findings::default(), Findings::and))
    }
}

//! Work for other machines. A job is text that holds all it needs, so a worker has no files and no solc.

use fastsweep_evm::Artifact;
use fastsweep_market::{LANES, MarketConfig, math_fingerprint};
use fastsweep_sol::{BaseFiles, Source, Span};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::evaluate::{Candidate, Sink, evaluate_locally, refused_at_once};
use super::evaluation::Part;
use super::prepare::{Backend, bytecode};
use super::simulate::Request;
use super::simulator::{BATCH, ENGINE_IDENTITY, Simulator};
use super::template::family_of;
use crate::{Error, Oracle, Result};

/// More jobs than threads, so that none waits long for the last.
const JOBS_PER_THREAD: usize = 2;
const MANY_SEEDS: usize = 256;

/// Gets jobs to [`do_job`](crate::do_job) on other machines.
pub trait Cluster: Send + Sync {
    /// How many jobs it does at once.
    fn width(&self) -> usize;

    /// Returns the answers in the order of the jobs. A worker must pass `proof`, itself a job, before it gets others.
    fn run(&self, proof: &str, jobs: Vec<String>) -> Result<Vec<String>>;
}

/// `Task` says what to do with the files on the seeds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job<Task> {
    pub proof: Proof,
    pub market: MarketConfig,
    pub oracles: Vec<Oracle>,
    pub files: Vec<File>,
    pub seeds: Vec<u64>,
    #[serde(flatten)]
    pub task: Task,
}

/// The task of evaluating each file.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Evaluate {
    pub evaluate: Request,
}

/// What two machines must have in common to give the same bits.
#[derive(Serialize, Deserialize)]
pub(crate) struct Proof {
    version: String,
    /// In hex, a hash of the C library's `exp` and `ln`.
    #[serde(default)]
    math: String,
}

impl Proof {
    fn own() -> Self {
        Self { version: ENGINE_IDENTITY.to_owned(), math: format!("{:016x}", math_fingerprint()) }
    }

    /// On a worker, fails if it would not give the bits of the client that sent this.
    pub fn check(&self) -> Result<()> {
        let own = Self::own();
        if own.version != self.version {
            return Err(Error::failed(format!(
                "it has fastsweep {}, and the client has {}",
                own.version, self.version
            )));
        }
        if own.math != self.math {
            return Err(Error::failed("its C library rounds `exp` or `ln` differently from the client's"));
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct File {
    path: String,
    text: String,
    /// Unless they are the built-in ones.
    base_files: Option<[String; 2]>,
    varied: Vec<Span>,
    backend: Backend,
    /// Its own, or its template's.
    bytecode: Option<Artifact>,
}

impl File {
    pub fn pack(simulator: &Simulator, source: &Source, backend: Backend) -> Result<Self> {
        let bytecode = match backend {
            Backend::Unpriced => None,
            Backend::Priced | Backend::Evm => Some(bytecode(simulator, source)?),
            Backend::Template => {
                let (template, family) = family_of(simulator, source)?;
                Some(family.bytecode(simulator, source, &template)?.clone())
            }
        };
        let varied = source.varied().to_vec();
        let base_files = (*source.base_files() != BaseFiles::default()).then(|| source.base_files().texts().clone());
        Ok(Self {
            path: source.path().to_owned(),
            text: source.text().to_owned(),
            base_files,
            varied,
            backend,
            bytecode,
        })
    }

    /// Leaves its bytecode with a worker's simulator, which has no solc.
    pub fn unpack(self, simulator: &Simulator) -> (Source, Backend) {
        let base_files = self.base_files.map(BaseFiles::new).unwrap_or_default();
        let source = Source::new(self.path, &self.text).with_base_files(base_files).with_varied(self.varied);
        match (self.bytecode, self.backend) {
            (None, _) => {}
            (artifact, Backend::Template) => {
                _ = family_of(simulator, &source).map(|(_, family)| family.bytecode.set(artifact))
            }
            (Some(artifact), _) => simulator.bytecode.put(self.text, artifact),
        }
        (source, self.backend)
    }
}

pub(crate) fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("jobs and answers are plain data")
}

pub(crate) fn from_text<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::failed(format!("a cluster's message is unreadable: {error}")))
}

/// How many of so many seeds go into one job, if there are `groups` jobs for each such share.
pub(crate) fn seeds_per_job(cluster: &dyn Cluster, seeds: usize, groups: usize) -> usize {
    let shares = (JOBS_PER_THREAD * cluster.width()).div_ceil(groups.max(1));
    seeds.div_ceil(shares.max(1))
}

/// Makes a job of the task for each pair of files and seeds, and returns the answers in that order.
pub(crate) fn send<Answer: DeserializeOwned>(
    simulator: &Simulator,
    cluster: &dyn Cluster,
    task: impl Serialize + Copy,
    inputs: &[(&[File], &[u64])],
) -> Result<Vec<Answer>> {
    let job = |&(files, seeds): &(&[File], &[u64])| {
        let market = simulator.market;
        let oracles = simulator.oracles().to_vec();
        to_text(&Job { proof: Proof::own(), market, oracles, files: files.to_vec(), seeds: seeds.to_vec(), task })
    };
    let answers = cluster.run(&job(&(&[], &[])), inputs.iter().map(job).collect())?;
    simulator.check_cancelled()?;
    if answers.len() != inputs.len() {
        return Err(Error::failed(format!("the cluster gave {} answers to {} jobs", answers.len(), inputs.len())));
    }
    answers.iter().map(|answer| from_text(answer)).collect()
}

/// A worker's answer to [`Evaluate`]: parts, each with the index of its file.
type Parts = Vec<(usize, Part)>;

pub(crate) fn evaluate_remotely(
    simulator: &Simulator,
    cluster: &dyn Cluster,
    candidates: &[Candidate],
    seeds: &[u64],
    request: Request,
    sink: Sink,
) -> Result<()> {
    let pack = |candidate: &Candidate| File::pack(simulator, candidate.source, candidate.backend);
    let packed: Vec<_> = simulator.pool.install(|| candidates.par_iter().map(pack).collect());
    let mut files = Vec::new();
    let mut indices = Vec::new();
    for (index, file) in packed.into_iter().enumerate() {
        match file {
            Ok(file) => {
                files.push(file);
                indices.push(index);
            }
            Err(error) => sink(index, refused_at_once(error)?)?,
        }
    }

    // Each job compiles its candidates, so with few seeds it is the candidates that are shared out.
    let shares_out_candidates = seeds.len() < MANY_SEEDS && files.len() >= cluster.width();
    let (files_each, least_seeds) = match shares_out_candidates {
        true => (files.len().div_ceil(cluster.width().max(1)).clamp(1, BATCH), MANY_SEEDS),
        false => (BATCH, LANES),
    };
    let seeds_each = seeds_per_job(cluster, seeds.len(), files.len().div_ceil(files_each)).max(least_seeds);
    let mut inputs = Vec::new();
    let mut offsets = Vec::new();
    for (group, files) in files.chunks(files_each).enumerate() {
        for (share, seeds) in seeds.chunks(seeds_each).enumerate() {
            inputs.push((files, seeds));
            offsets.push((group * files_each, share * seeds_each));
        }
    }

    let answers: Vec<Parts> = send(simulator, cluster, Evaluate { evaluate: request }, &inputs)?;
    simulator.progress().advance((candidates.len() * seeds.len()) as u64);
    for (parts, (first_file, first_seed)) in answers.into_iter().zip(offsets) {
        for (file, mut part) in parts {
            part.relocate(|position| first_seed + position);
            sink(indices[first_file + file], part)?;
        }
    }
    Ok(())
}

/// A worker's side of [`evaluate_remotely`].
pub(crate) fn answer_evaluation(
    simulator: &Simulator,
    files: &[(Source, Backend)],
    seeds: &[u64],
    request: Request,
) -> Result<Parts> {
    let candidates: Vec<_> =
        files.iter().map(|(source, backend)| Candidate { source, backend: *backend, prepared: None }).collect();
    let mut parts = Parts::new();
    evaluate_locally(simulator, &candidates, seeds, request, &mut |file, part| {
        parts.push((file, part));
        Ok(())
    })?;
    Ok(parts)
}

//! The threads, the compilers and the compiled code that all work shares.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use fastsweep_evm::{Artifact, CompileError, Toolchain};
use fastsweep_jit::{Options as JitOptions, Profiles};
use fastsweep_market::{MarketConfig, SimdLevel, math_fingerprint, wad};
use fastsweep_sol::{BaseFiles, Source, Templates};

use super::cluster::Cluster;
use super::prepare::{Backend, Prepared};
use super::settings::{Engine, Progress, Settings};
use super::template::Family;
use crate::{Error, Market, Oracle, Result, digest};

/// The version, and a hash of the code that computes results.
pub(crate) const ENGINE_IDENTITY: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("FASTSWEEP_ENGINE_HASH"));
pub(crate) const MAX_WORKERS: usize = 4_096;
/// Candidates that are compiled and alive at once, and that share each tape.
pub(crate) const BATCH: usize = 64;

pub(crate) struct Simulator {
    pub market: MarketConfig,
    pub engine: Engine,
    pub fail_fast: bool,
    pub simd: SimdLevel,
    pub jit: JitOptions,
    pub dump: bool,
    pub toolchain: Option<Arc<Toolchain>>,
    pub pool: Arc<rayon::ThreadPool>,
    pub profiles: Profiles,
    pub templates: Templates,
    /// Whole files are kept apart, so that a search's candidates do not push out one that is checked again and again.
    pub(super) prepared_files: Latest<(Source, Backend), Arc<Prepared>>,
    pub(super) prepared_candidates: Latest<(Source, Backend), Arc<Prepared>>,
    /// By the text of the source. On a cluster's worker, it holds the client's bytecode.
    pub(super) bytecode: Latest<String, Artifact>,
    /// By the template's text.
    pub(super) families: Latest<Arc<str>, Arc<Family>>,
    settings: Arc<Settings>,
}

impl Simulator {
    pub fn new(settings: Arc<Settings>) -> Result<Self> {
        settings.market.check().map_err(Error::usage)?;
        Oracle::check_all(&settings.oracles)?;
        if settings.engine == Engine::Evm && settings.toolchain.is_none() {
            return Err(Error::usage("`--engine evm` needs solc and revm, which `--no-parity` turns off"));
        }
        if settings.workers.is_some_and(|workers| !(1..=MAX_WORKERS).contains(&workers)) {
            return Err(Error::usage(format!("the number of workers must be from 1 to {MAX_WORKERS}")));
        }
        let toolchain = settings.toolchain.clone().map(Toolchain::new).transpose().map_err(Error::usage)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.workers.unwrap_or(0)).build();
        let pool = pool.map_err(|error| Error::failed(format!("cannot start the workers: {error}")))?;
        Ok(Self::with_tools(settings, toolchain.map(Arc::new), Arc::new(pool)))
    }

    fn with_tools(settings: Arc<Settings>, toolchain: Option<Arc<Toolchain>>, pool: Arc<rayon::ThreadPool>) -> Self {
        Self {
            market: settings.market,
            engine: settings.engine,
            fail_fast: settings.fail_fast,
            simd: settings.simd,
            jit: JitOptions { simd: settings.simd, ..settings.jit },
            dump: settings.dump,
            toolchain,
            pool,
            profiles: Profiles::default(),
            templates: Templates::default(),
            prepared_files: Latest::default(),
            prepared_candidates: Latest::default(),
            bytecode: Latest::default(),
            families: Latest::default(),
            settings,
        }
    }

    /// One that shares these threads and tools, and simulates another market.
    pub fn in_market(&self, market: MarketConfig) -> Result<Self> {
        market.check().map_err(Error::usage)?;
        Ok(Self { market, ..Self::with_tools(self.settings.clone(), self.toolchain.clone(), self.pool.clone()) })
    }

    pub fn progress(&self) -> &dyn Progress {
        &*self.settings.progress
    }

    pub fn cluster(&self) -> Option<&dyn Cluster> {
        self.settings.cluster.as_deref()
    }

    pub fn oracles(&self) -> &[Oracle] {
        &self.settings.oracles
    }

    /// For a command whose whole point is what the official engine would do.
    pub fn forbid_oracles(&self, command: &str) -> Result<()> {
        match self.oracles() {
            [] => Ok(()),
            _ => Err(Error::usage(format!("`{command}` takes no oracle, as the official engine has none"))),
        }
    }

    pub fn watch(&self) -> &[String] {
        &self.settings.watch
    }

    /// For a result to record.
    pub fn describe_market(&self) -> Market {
        Market::new(self.market, self.oracles())
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.progress().is_cancelled() { Err(Error::failed("interrupted")) } else { Ok(()) }
    }

    pub fn opening_reserves(&self) -> [u128; 2] {
        [self.market.initial_x, self.market.initial_y].map(wad)
    }

    /// Those that solc compiles against.
    pub fn base_files(&self) -> BaseFiles {
        self.toolchain.as_ref().map(|toolchain| toolchain.base_files().clone()).unwrap_or_default()
    }

    /// The source with those base files, so that both engines compile the same three files.
    pub fn with_base_files(&self, source: &Source) -> Source {
        source.clone().with_base_files(self.base_files())
    }

    /// A hash of `parts` and of all else that a result depends on.
    pub fn key(&self, parts: &[&str]) -> String {
        let market = self.describe_market();
        let engine = self.engine;
        let base_files = self.toolchain.as_deref().map(Toolchain::fingerprint);
        digest(format!("{ENGINE_IDENTITY} {} {market:?} {engine:?} {base_files:?} {parts:?}", math_fingerprint()))
    }

    /// solc's bytecode.
    pub fn compile(&self, source: &Source) -> Result<Artifact, CompileError> {
        if let Some(artifact) = self.bytecode.get(|kept| kept == source.text()) {
            return Ok(artifact);
        }
        let turned_off = || CompileError::Broken("this needs solc, which `--no-parity` turns off".to_owned());
        let artifact = self.toolchain.as_ref().ok_or_else(turned_off)?.compile(source)?;
        self.bytecode.put(source.text().to_owned(), artifact.clone());
        Ok(artifact)
    }
}

/// The latest values that were made: a batch's, and its reference's.
pub(super) struct Latest<Key, Value>(Mutex<VecDeque<(Key, Value)>>);

impl<Key, Value> Default for Latest<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key, Value: Clone> Latest<Key, Value> {
    pub fn get(&self, is_wanted: impl Fn(&Key) -> bool) -> Option<Value> {
        self.entries().iter().rfind(|(key, _)| is_wanted(key)).map(|(_, value)| value.clone())
    }

    pub fn put(&self, key: Key, value: Value) {
        Self::push(&mut self.entries(), key, value);
    }

    /// All threads that ask for one key get the same value.
    pub fn get_or_put(&self, key: Key, make: impl FnOnce() -> Value) -> Value
    where
        Key: PartialEq,
    {
        let mut entries = self.entries();
        let kept = entries.iter().position(|(own, _)| *own == key).and_then(|index| entries.remove(index));
        let value = kept.map_or_else(make, |(_, value)| value);
        Self::push(&mut entries, key, value.clone());
        value
    }

    fn push(entries: &mut VecDeque<(Key, Value)>, key: Key, value: Value) {
        entries.push_back((key, value));
        if entries.len() > BATCH + 1 {
            entries.pop_front();
        }
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<(Key, Value)>> {
        self.0.lock().expect("no thread panics with the cache")
    }
}

//! What Python passes to the native half.

use std::path::PathBuf;

use fastsweep_study::{
    Engine, Entrant, Error, MarketChanges, Oracle, Result, Runner, Seeds, Settings, Study, ToolchainOptions,
};
use pyo3::prelude::*;

use crate::callbacks::{Interrupt, PythonCluster};
use crate::{File, source};

/// A dictionary with the options that all functions share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct GivenOptions {
    /// The settings that differ from the official ones.
    market: Vec<(String, f64)>,
    /// As the command takes them.
    oracles: Vec<String>,
    watch: Vec<String>,
    engine: String,
    parity: bool,
    fail_fast: bool,
    workers: Option<usize>,
    solc: Option<PathBuf>,
    contracts: Option<PathBuf>,
    cluster: Option<Py<PyAny>>,
}

impl GivenOptions {
    pub fn market(&self) -> Result<MarketChanges> {
        let settings = self.market.iter().map(|(name, value)| (name.as_str(), std::slice::from_ref(value)));
        Ok(MarketChanges::combinations(&settings.collect::<Vec<_>>())?.remove(0))
    }

    pub fn settings(self, interrupt: &Interrupt) -> Result<Settings> {
        let usual = ToolchainOptions::default();
        Ok(Settings {
            market: self.market()?.apply(Default::default()),
            oracles: self.oracles.iter().map(|text| Oracle::parse(text)).collect::<Result<_>>()?,
            watch: self.watch,
            engine: serde_json::from_value::<Engine>(self.engine.into()).map_err(Error::usage)?,
            toolchain: self.parity.then(|| ToolchainOptions {
                solc: self.solc.or(usual.solc),
                contracts: self.contracts,
                ..usual
            }),
            workers: self.workers,
            cluster: self.cluster.map(|cluster| Box::new(PythonCluster { cluster, interrupt: interrupt.clone() }) as _),
            fail_fast: self.fail_fast,
            progress: Box::new(interrupt.clone()),
            ..Settings::default()
        })
    }
}

#[derive(FromPyObject)]
pub enum GivenSeeds {
    Text(String),
    Listed(Vec<u64>),
}

impl GivenSeeds {
    pub fn read(&self) -> Result<Seeds> {
        match self {
            Self::Text(text) => text.parse().map_err(Error::usage),
            Self::Listed(seeds) => Seeds::listed(seeds),
        }
    }

    /// A bare count means a sample of that size.
    pub fn read_or_sample(&self) -> Result<Seeds> {
        match self {
            Self::Text(text) => Seeds::parse_or_sample(text),
            Self::Listed(_) => self.read(),
        }
    }
}

#[derive(FromPyObject)]
pub enum GivenStudy {
    Path(PathBuf),
    /// The strategy, the reference, and the rest of the study as TOML.
    Parts(File, Option<File>, String),
}

impl GivenStudy {
    pub fn read(&self, runner: &Runner, market: &MarketChanges, seeds: Option<GivenSeeds>) -> Result<Study> {
        let mut study = match self {
            Self::Path(path) => runner.load_study(path, &[]),
            Self::Parts(strategy, reference, text) => {
                Study::for_strategy(&source(strategy), reference.as_ref().map(source).as_ref(), text)
            }
        }?;
        study.set_market(market);
        seeds.into_iter().try_for_each(|seeds| study.set_seeds(seeds.read()?)).map(|()| study)
    }
}

#[derive(FromPyObject)]
pub enum GivenEntrant {
    /// A file, or a folder of them.
    Path(PathBuf),
    Loaded(File),
}

/// Those that are loaded come after those that are found.
pub fn entrants(given: Vec<GivenEntrant>) -> Result<Vec<Entrant>> {
    let mut paths = Vec::new();
    let mut loaded = Vec::new();
    for entrant in given {
        match entrant {
            GivenEntrant::Path(path) => paths.push(path),
            GivenEntrant::Loaded(file) => loaded.push(Entrant { source: Ok(source(&file)), path: file.0.into() }),
        }
    }
    Ok(Entrant::find(&paths)?.into_iter().chain(loaded).collect())
}

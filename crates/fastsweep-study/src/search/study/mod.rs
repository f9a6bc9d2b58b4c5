//! A study file: a strategy, its seeds, and the values to try for its constants.

mod grid;
mod limits;
mod notation;
mod params;
mod tables;

use std::path::{Path, PathBuf};

use fastsweep_market::MarketConfig;
use fastsweep_sol::{Assignment, BaseFiles, Diagnostic, Source, Tunables};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::engine::simulator::Simulator;
use crate::market::MarketChanges;
use crate::strategy::tunables;
use crate::toml_file::{Node, TomlFile};
use crate::units::{unit_question, unit_questions};
use crate::{Engine, Error, Failures, Params, Result, Seeds, load_strategy, with_constants};
pub use grid::{Grid, Subgrid};
pub use limits::Limits;
pub(crate) use limits::characters;
pub use notation::Notation;
pub(crate) use notation::{mentions_bps, shown};
pub(crate) use params::{Entry, Param, Values};
pub use tables::StrategyTable;

pub struct Study {
    pub(crate) file: TomlFile,
    pub(crate) tunables: Tunables,
    pub(crate) reference: Source,
    pub(crate) seeds: Seeds,
    /// The candidates are those of all these grids.
    pub(crate) grids: Vec<Vec<Param>>,
    /// Whether a sweep drops clear losers early.
    pub race: bool,
    /// Whether the tuner keeps candidates whose calls fail.
    pub allow_failures: bool,
    /// About values that are far from those in the strategy, and so perhaps in the wrong unit.
    pub unit_questions: Vec<String>,
    /// About ranges whose steps do not reach their end.
    pub missed_ends: Vec<String>,
    pub(crate) limits: Limits,
    market: MarketChanges,
    inputs: Vec<PathBuf>,
}

/// A constant whose best value is at an end of all that the study allows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RangeEnd {
    pub name: String,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Lower,
    Upper,
}

const KEYS: [&str; 9] =
    ["strategy", "reference", "seeds", "params", "tables", "limits", "market", "race", "allow_failures"];

fn check_tuning_seeds(seeds: &Seeds) -> Result<(), Diagnostic> {
    match seeds.highest() {
        highest if highest < Seeds::TUNING_LIMIT => Ok(()),
        highest => {
            Err(Diagnostic::of_file(format!("seed {highest} is past the tuning seeds, 0..{}", Seeds::TUNING_LIMIT - 1))
                .help("later seeds stay unseen, so that they can confirm a winner"))
        }
    }
}

fn read_market(file: &TomlFile, table: &Node) -> Result<MarketChanges> {
    let names = MarketChanges::names();
    file.fields(table, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
    let mut changes = MarketChanges::default();
    for (name, node) in file.entries(table)? {
        let value = file.text(node)?.replace('_', "").parse().map_err(|_| file.expected("a number", node))?;
        let refuse = |error: Error| file.error(node.span(), Diagnostic::of_file(error.cause().message));
        changes.set(name.get_ref(), value).map_err(refuse)?;
    }
    Ok(changes)
}

impl Study {
    /// Reads a study. `constants` are set in its strategy first.
    pub fn load(path: &Path, constants: &[(String, String)]) -> Result<Self> {
        Self::load_with_base_files(path, constants, BaseFiles::default())
    }

    pub(crate) fn load_with_base_files(
        path: &Path,
        constants: &[(String, String)],
        base_files: BaseFiles,
    ) -> Result<Self> {
        Self::read(TomlFile::read(path)?, vec![path.to_owned()], None, constants, base_files)
    }

    /// A study of a strategy that is already loaded. `text` is a study file without `strategy`.
    pub fn for_strategy(strategy: &Source, reference: Option<&Source>, text: &str) -> Result<Self> {
        let base_files = strategy.base_files().clone();
        let study = Self::read(TomlFile::from_text("study", text), Vec::new(), Some(strategy), &[], base_files)?;
        Ok(Self { reference: reference.cloned().unwrap_or(study.reference), ..study })
    }

    /// A study of the strategy at `path`, whose `text` was made from the command line.
    pub(crate) fn from_arguments(
        path: &Path,
        strategy: &Source,
        constants: &[(String, String)],
        text: &str,
    ) -> Result<Self> {
        let file = TomlFile::from_text("--vary", text);
        Self::read(file, vec![path.to_owned()], Some(strategy), constants, strategy.base_files().clone())
    }

    fn read(
        file: TomlFile,
        mut inputs: Vec<PathBuf>,
        strategy: Option<&Source>,
        constants: &[(String, String)],
        base_files: BaseFiles,
    ) -> Result<Self> {
        let root = file.parse()?;
        let fields = file.fields(&root, &KEYS)?;
        let mut load = |node: &Node| {
            inputs.push(file.path(node)?);
            load_strategy(&inputs[inputs.len() - 1])
                .map_err(|error| file.error(node.span(), Diagnostic::of_file(error.cause().message)))
        };
        let strategy = strategy.cloned().map_or_else(|| load(file.required(&fields, "strategy", &root)?), Ok)?;
        let strategy = strategy.with_base_files(base_files);
        let mut unit_questions = unit_questions(&strategy, constants);
        let strategy = with_constants(&strategy, constants)?;
        let reference = fields.get("reference").map_or_else(|| Ok(strategy.clone()), |node| load(node))?;
        let seeds = fields.get("seeds").map(|node| {
            let seeds = file
                .text(node)?
                .parse()
                .map_err(Diagnostic::of_file)
                .and_then(|seeds| check_tuning_seeds(&seeds).map(|()| seeds));
            seeds.map_err(|error| file.error(node.span(), error))
        });

        let mut tunables = tunables(&strategy)?;
        fields.get("tables").map(|tables| tables::declare(&file, &mut tunables, tables)).transpose()?;
        let fixed: Vec<_> = constants.iter().map(|(name, _)| name.as_str()).collect();
        let grids = file.tables(file.required(&fields, "params", &root)?);
        let grids = grids.map(|table| params::read(&file, &tunables, table, &fixed)).collect::<Result<Vec<_>>>()?;

        // A pattern gets one warning, and not one for each name that it matches.
        let mut questions = IndexMap::new();
        let mut missed_ends = IndexSet::new();
        for param in grids.iter().flatten() {
            let question = |value| unit_question(&tunables, param.tunable, value);
            if let Some(question) = param.telling_values().into_iter().find_map(question) {
                questions.entry(param.at.start).or_insert(question);
            }
            let name = file.source.text()[param.at.clone()].trim_matches(['"', '\'']);
            missed_ends.extend(param.missed_end().map(|missed| format!("the steps of {name} {missed}")));
        }
        unit_questions.extend(questions.into_values());
        Ok(Self {
            unit_questions,
            missed_ends: missed_ends.into_iter().collect(),
            limits: fields.get("limits").map(|table| Limits::read(&file, table)).transpose()?.unwrap_or_default(),
            seeds: seeds.transpose()?.unwrap_or(Seeds::OFFICIAL),
            race: file.flag(fields.get("race"))?,
            allow_failures: file.flag(fields.get("allow_failures"))?,
            market: fields.get("market").map(|table| read_market(&file, table)).transpose()?.unwrap_or_default(),
            file: file.clone(),
            tunables,
            reference,
            grids,
            inputs,
        })
    }

    pub fn set_seeds(&mut self, seeds: Seeds) -> Result<()> {
        check_tuning_seeds(&seeds).map_err(|error| Error::bad_argument("--seeds", error))?;
        self.seeds = seeds;
        Ok(())
    }

    /// These settings take the place of the same ones in its `[market]` table.
    pub fn set_market(&mut self, changes: &MarketChanges) {
        self.market.extend(changes);
    }

    /// `base`, with the settings of its `[market]` table.
    pub fn market(&self, base: MarketConfig) -> MarketConfig {
        self.market.apply(base)
    }

    /// The simulator for its searches, which have their own rule for failed calls.
    pub(crate) fn simulator(&self, base: &Simulator) -> Result<Simulator> {
        if self.limits.need_solc() && (base.toolchain.is_none() || base.engine == Engine::Evm) {
            return Err(Error::usage(
                "the study's limits on gas and code need the default checks: drop `--no-parity` and `--engine evm`",
            ));
        }
        let mut simulator = base.in_market(self.market(base.market))?;
        simulator.fail_fast = false;
        Ok(simulator)
    }

    /// Refuses a candidate of the tuner whose calls have failed, unless the study allows that.
    pub(crate) fn forbid_failures(&self, source: &Source, failures: &Failures) -> Result<()> {
        let Some(failure) = failures.first().filter(|_| !self.allow_failures) else { return Ok(()) };
        let help = "mend that, or let calls fail with `allow_failures = true` in the study";
        Err(Error::refused(source, &[Diagnostic::of_file(failure.to_string()).help(help)]))
    }

    pub fn seeds(&self) -> &Seeds {
        &self.seeds
    }

    pub fn strategy(&self) -> &Source {
        self.tunables.source()
    }

    pub fn reference(&self) -> &Source {
        &self.reference
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Tells apart studies that may give different results.
    pub fn fingerprint(&self) -> String {
        let texts = [self.file.source.text(), self.strategy().text(), self.reference.text()];
        crate::digest(format!("{texts:?} {} {} {:?}", self.seeds.key(), self.race, self.market))
    }

    pub(crate) fn name_of(&self, param: &Param) -> String {
        self.tunables.list()[param.tunable].name.clone()
    }

    pub(crate) fn varied(&self) -> Vec<String> {
        let varied = self.grids.iter().flat_map(|grid| self.varied_in(grid));
        varied.collect::<IndexSet<_>>().into_iter().collect()
    }

    fn varied_in(&self, grid: &[Param]) -> Vec<String> {
        grid.iter().filter(|param| param.varies()).map(|param| self.name_of(param)).collect()
    }

    /// The constants whose value in this candidate is at an end of all that the study allows them.
    pub(crate) fn range_ends(&self, candidate: &[Assignment]) -> Vec<RangeEnd> {
        let at_end = candidate.iter().filter_map(|Assignment { tunable, value }| {
            let params: Vec<_> = self.grids.iter().flatten().filter(|param| param.tunable == *tunable).collect();
            let (lows, highs): (Vec<_>, Vec<_>) = params.iter().filter_map(|param| param.edges()).unzip();
            let value = value.integer().filter(|_| !params.iter().any(|param| param.ties().next().is_some()))?;
            let is_signed = self.tunables.bounds(*tunable).is_some_and(|[lowest, _]| lowest < 0.into());
            let may_go_lower = is_signed || params.iter().any(|param| !param.starts_at_zero());
            let end = match value {
                _ if value <= lows.iter().min()? && may_go_lower => End::Lower,
                _ if value >= highs.iter().max()? => End::Upper,
                _ => return None,
            };
            Some(RangeEnd { name: self.name_of(params[0]), end })
        });
        at_end.collect()
    }

    pub(crate) fn params(&self, assignments: &[Assignment]) -> Params {
        Params(
            assignments
                .iter()
                .map(|assignment| (self.tunables.list()[assignment.tunable].name.clone(), assignment.value.clone()))
                .collect(),
        )
    }
}

//! The official verdict on a file, and how much room it has left.

use fastsweep_evm::{Artifact, Ending, Machine};
use fastsweep_market::{MarketConfig, wad};
use fastsweep_sol::ir::Word;
use fastsweep_sol::{Diagnostic, Source, Span, source_warnings};
use serde::Serialize;

use super::gas::survey;
use crate::engine::prepare::{bytecode, check_text, deploy};
use crate::engine::simulator::Simulator;
use crate::{Error, Failures, Market, Result, SAFE_GAS, Seeds, digest};

/// A file that the official `validate` accepts and that its `run` gives a score.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    pub name: String,
    pub sha256: String,
    pub market: Market,
    pub code_bytes: usize,
    /// Like the next two, before refunds.
    pub get_name_gas: u64,
    pub after_initialize_gas: u64,
    /// The most that a call needed on the `sampled_seeds`: all that were asked for, unless only revm can run the file.
    pub after_swap_gas: u64,
    pub sampled_seeds: u64,
    /// On those seeds. They do not make a file invalid.
    pub failures: Failures,
    pub warnings: Vec<String>,
}

/// Gas is measured on the `seeds`.
pub(crate) fn validate(simulator: &Simulator, source: &Source, seeds: &Seeds) -> Result<Validation> {
    simulator.forbid_oracles("validate")?;
    if source.had_byte_order_mark() {
        let mark =
            Diagnostic::at(Span::in_strategy(0..0), "the file starts with a byte-order mark, which solc refuses");
        return Err(Error::refused(source, &[mark.help("save it as UTF-8 without a BOM")]));
    }
    check_text(source)?;
    let artifact = bytecode(simulator, source)?;
    let deployed = deploy(simulator, source)?;
    check_in_place(source, &artifact)?;

    let survey = survey(simulator, &deployed, seeds)?;
    let mut warnings = source_warnings(source);
    if survey.peak > SAFE_GAS {
        let warning = "calls are near or over the gas limit, and the official engine silently ignores any that run out";
        warnings.push(warning.to_owned());
    }
    Ok(Validation {
        name: deployed.name,
        sha256: digest(source.text()),
        market: simulator.describe_market(),
        code_bytes: artifact.runtime.len(),
        get_name_gas: deployed.code.name_gas,
        after_initialize_gas: deployed.code.init_gas.max_needed_gas,
        after_swap_gas: survey.peak,
        sampled_seeds: survey.seeds,
        failures: survey.failures,
        warnings,
    })
}

/// The official `validate` ends with a call that no simulation makes.
fn check_in_place(source: &Source, artifact: &Artifact) -> Result<()> {
    let official = MarketConfig::default();
    let reserves = [official.initial_x, official.initial_y].map(|reserve| Word::from(wad(reserve)));
    let (Ok(receipt) | Err(receipt)) = Machine::default().initialize_in_place(artifact, &reserves);
    if matches!(receipt.ending, Ending::Returned(_)) {
        return Ok(());
    }
    let error = Diagnostic::of_file(format!("in the official `validate`, `afterInitialize` {}", receipt.ending));
    let help = "unlike `run`, it keeps the slots that the constructor wrote, and the address where that ran";
    Err(Error::refused(source, &[error.help(help)]))
}

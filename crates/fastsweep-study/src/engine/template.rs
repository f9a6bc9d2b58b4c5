//! A study's candidate as a [`Template`], which one run of solc and one set of prices serve together with its like.

use std::sync::{Arc, OnceLock};

use fastsweep_evm::{Artifact, Machine};
use fastsweep_jit::{Options as JitOptions, Prices, Profiles, Strategy};
use fastsweep_sol::{Diagnostic, Source, Template};

use super::prepare::{OpeningGas, Prepared, open_on_evm, prepare_native};
use super::priced::Bytecode;
use super::simulator::Simulator;
use crate::{Error, Result};

/// What the candidates with one template have in common.
#[derive(Default)]
pub(crate) struct Family {
    /// `None` if solc gives none. Whatever the cause, a candidate's own run of solc explains it better.
    pub(super) bytecode: OnceLock<Option<Artifact>>,
    prices: Prices,
    /// Whether the static bound has left the gas of any in doubt. It changes only the speed.
    pub needs_prices: OnceLock<()>,
    pub was_sampled: OnceLock<()>,
}

/// A candidate's template, and its family.
pub(crate) fn family_of(simulator: &Simulator, source: &Source) -> Result<(Template, Arc<Family>)> {
    let template = simulator.templates.compile(source).ok_or_else(|| has_no_template(source))?;
    let family = simulator.families.get_or_put(template.text.clone(), Arc::default);
    Ok((template, family))
}

impl Family {
    pub(super) fn bytecode(&self, simulator: &Simulator, source: &Source, template: &Template) -> Result<&Artifact> {
        let compile = || {
            simulator.progress().note("compiling the study's template with solc");
            simulator.toolchain.as_ref()?.compile_unchecked(&template.text)
        };
        self.bytecode.get_or_init(compile).as_ref().ok_or_else(|| has_no_template(source))
    }
}

/// Its simulations give the candidate's edges and the template's gas. A refusal says nothing of the candidate itself.
pub(super) fn prepare_template(
    simulator: &Simulator,
    source: &Source,
    profiles: &Profiles,
    options: JitOptions,
) -> Result<Prepared> {
    let (template, family) = family_of(simulator, source)?;
    let mut artifact = family.bytecode(simulator, source, &template)?.clone();
    for stand_in in &template.stand_ins {
        stand_in.patch(&mut artifact.creation).ok_or_else(|| has_no_template(source))?;
    }
    let deployed = Machine::default().deploy_template(&artifact, &template.program.parameters);
    let evm = open_on_evm(simulator, source, deployed)?.code;
    let bytecode = Bytecode { contract: evm.contract, prices: family.prices.clone() };
    let strategy = Strategy::deploy(template.program, profiles, options).priced_by(Box::new(bytecode));
    prepare_native(simulator, source, strategy, OpeningGas::Template(evm.init_gas.max_needed_gas))
}

fn has_no_template(source: &Source) -> Error {
    Error::refused(source, &[Diagnostic::of_file("the numbers that the study varies cannot be made parameters")])
}

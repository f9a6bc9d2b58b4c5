//! Looking inside the compiler: each of its stages as text, and the place where compiled code gives up.

use std::fmt::Write;

use fastsweep_sol::{Source, Span};

use crate::listing::Listing;
use crate::memory::with_memory;
use crate::scalar::{self, Purpose};
use crate::ssa::passes;
use crate::{BackEnd, Strategy, columns};

/// Why calls go to the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    /// The strategy is too large to compile, or this machine cannot run compiled code.
    NoCode,
    /// The calls are so near the gas limit that each must be checked by itself.
    Gas,
    /// A guard at this place fails.
    Guard(Span),
    /// The call that was kept would now run on compiled code.
    Unknown,
}

impl Strategy {
    /// Finds out why a recent call went to the interpreter, by running it on code that tells its guards apart.
    pub fn bottleneck(&self) -> Bottleneck {
        let Some(latest) = self.family.latest_code() else { return Bottleneck::NoCode };
        let locate = || {
            let mut miss = self.family.recent_miss()?;
            let parameters = latest.immutables.parameters_of(&miss.immutables);
            let parameters = parameters.filter(|_| latest.admits(&miss.slots))?;
            let code = scalar::Code::compile(&latest.ssa, parameters.len(), Purpose::Locating)?;
            let amounts = latest.amounts(&self.prices(latest.edges).unwrap_or_default());
            let state = &mut scalar::State::new(miss.slots);
            let call =
                |memory: &mut _| code.caller(&amounts, memory).call(state, &parameters, &mut miss.board, miss.lane);
            code.locate(with_memory(call))
        };
        locate().map_or(Bottleneck::Unknown, |span| span.map_or(Bottleneck::Gas, Bottleneck::Guard))
    }

    /// Each stage of compiling for a back end with the profile as it is now, as its name and its text.
    pub fn stages(&self, source: &Source, back_end: BackEnd) -> Vec<(String, String)> {
        let mut stages = vec![("ir".to_owned(), self.program().listing(source))];
        let specialised =
            self.family.specialise(back_end, |name, ssa| stages.push((name.to_owned(), ssa.listing(source))));
        let Some((ssa, immutables, _)) = specialised else { return stages };
        let last = match back_end {
            BackEnd::Columns => {
                columns::listing(&ssa, &immutables.parameters, source).ok().map(|plan| ("columns", plan))
            }
            BackEnd::Scalar => {
                let code = scalar::Code::compile(&ssa, immutables.parameters.len(), Purpose::Listing);
                code.map(|code| ("scalar", with_source_lines(&code.machine.listing, source)))
            }
        };
        stages.extend(last.map(|(name, text)| (name.to_owned(), text)));
        stages
    }

    /// The IR, the SSA form before and after its passes, and the back end's own form.
    pub fn dump(&self, source: &Source) -> String {
        let stages = self.stages(source, self.compile_report().back_end.unwrap_or(BackEnd::Scalar));
        let mut text = String::new();
        let last_pass = passes::ALL[passes::ALL.len() - 1].0;
        for (name, listing) in stages {
            let name = match passes::ALL.iter().any(|&(pass, _)| pass == name) {
                true if name == last_pass => "after the passes",
                true => continue,
                false => &name,
            };
            writeln!(text, "==== {name} ====\n{listing}").expect("a string takes any text");
        }
        text
    }
}

/// Cranelift starts an instruction with its place, which here is a byte of the source: `@01f4`.
fn with_source_lines(code: &str, source: &Source) -> String {
    let mut listing = Listing::new(source);
    for line in code.lines() {
        let (place, rest) = line.strip_prefix('@').and_then(|line| line.split_once(' ')).unwrap_or(("", line));
        listing.quote(usize::from_str_radix(place, 16).ok().map(|byte| Span::in_strategy(byte..byte)));
        listing.line(rest.trim_start());
    }
    listing.into_text()
}

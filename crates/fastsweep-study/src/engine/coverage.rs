//! Which ways the conditions of a strategy have gone.

use fastsweep_jit::Profile;
use fastsweep_sol::ir::Program;
use fastsweep_sol::{Source, Span};
use serde::{Deserialize, Serialize};

/// For each condition: its bytes in the source, and whether it was ever `[true, false]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Coverage(Vec<(std::ops::Range<usize>, [bool; 2])>);

impl Coverage {
    pub fn of(profile: &Profile, program: &Program) -> Self {
        Self(profile.branches(program).into_iter().map(|(span, went)| (span.bytes(), went)).collect())
    }

    /// Both are of one program, unless one is empty.
    pub fn and(mut self, other: Self) -> Self {
        for ((_, went), (_, also)) in self.0.iter_mut().zip(&other.0) {
            *went = [went[0] || also[0], went[1] || also[1]];
        }
        if self.0.is_empty() { other } else { self }
    }

    pub fn unreached(&self, source: &Source) -> Vec<String> {
        let describe = |(bytes, went): &(std::ops::Range<usize>, [bool; 2])| {
            let never = match went {
                [true, true] => return None,
                [true, false] => "false",
                [false, true] => "true",
                [false, false] => "reached",
            };
            let condition = source.text()[bytes.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
            Some(format!(
                "line {}: `{condition}` was never {never}",
                source.position(Span::in_strategy(bytes.clone())).line
            ))
        };
        self.0.iter().filter_map(describe).collect()
    }
}

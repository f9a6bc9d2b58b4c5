//! Questions about values that are probably in the wrong unit, such as `30` for `30 * BPS`.

use fastsweep_sol::{Number, Source, Tunables};
use num_bigint::BigInt;
use num_traits::Zero;

use crate::grouped;

/// No search moves a number so far, and the usual units are 10^14 and 10^18 apart from plain numbers.
const FAR: u64 = 1_000_000;

/// A question if `value` is far from what the file has for this constant. Zero is the same in every unit.
pub(crate) fn unit_question(tunables: &Tunables, tunable: usize, value: &BigInt) -> Option<String> {
    // In a table, a cell near zero says nothing of the unit.
    let written = tunables.value(tunable).filter(|_| !tunables.list()[tunable].is_of_table())?;
    let sizes = [written.integer()?, value].map(BigInt::magnitude);
    let smaller = *sizes.iter().min()?;
    let larger = *sizes.iter().max()?;
    (!smaller.is_zero() && *larger >= smaller * FAR).then(|| {
        format!(
            "{} is written as `{}`, and {} differs from that by a factor of {} or more: is it in the same unit?",
            tunables.list()[tunable].name,
            tunables.text(tunable),
            Number::Integer(value.clone()),
            grouped(FAR),
        )
    })
}

/// The questions about the values that [`with_constants`](crate::with_constants) would set. That reports any errors.
pub fn unit_questions(source: &Source, constants: &[(String, String)]) -> Vec<String> {
    let Some(Ok(tunables)) = (!constants.is_empty()).then(|| Tunables::new(source)) else { return Vec::new() };
    let question = |(name, text): &(String, String)| {
        let tunable = tunables.find(name).ok()?;
        unit_question(&tunables, tunable, tunables.evaluate(text, Some(tunable)).ok()?.integer()?)
    };
    constants.iter().filter_map(question).collect()
}

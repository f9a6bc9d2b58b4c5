//! A study from the arguments of `--vary`, for a search without a study file.

use fastsweep_sol::Source;

use super::init::{Scope, draft, quoted};
use crate::engine::simulator::Simulator;
use crate::{Error, Result};

/// The entry of `[params]` for `A..B`, `A..B:STEP`, `A..B:log`, `+-D`, or a list with commas.
fn entry(values: &str) -> String {
    let (range, suffix) = values.rsplit_once(':').unwrap_or((values, ""));
    let option = match suffix.trim() {
        "" => String::new(),
        "log" => ", scale = \"log\"".to_owned(),
        step => format!(", step = {}", quoted(step)),
    };
    if let Some((from, to)) = range.split_once("..") {
        return format!("{{ from = {}, to = {}{option} }}", quoted(from.trim()), quoted(to.trim()));
    }
    if let Some(distance) = range.strip_prefix("+-").or(range.strip_prefix('±')) {
        return format!("{{ within = {}{option} }}", quoted(distance.trim()));
    }
    format!("[{}]", values.split(',').map(|value| quoted(value.trim())).collect::<Vec<_>>().join(", "))
}

/// The text of the study, without its strategy and its seeds. A name without values gets the range that `init` would
/// find for it, and without any name that holds for all numbers but the `fixed`.
pub(crate) fn study_text(
    simulator: &Simulator,
    strategy: &Source,
    arguments: &[String],
    fixed: &[&str],
) -> Result<String> {
    let mut entries = String::new();
    let mut given = Vec::new();
    let mut bare = Vec::new();
    for argument in arguments {
        match argument.split_once('=') {
            Some((name, values)) => {
                entries += &format!("{} = {}\n", quoted(name.trim()), entry(values.trim()));
                given.push(name.trim());
            }
            None => bare.push(argument.trim()),
        }
    }
    if bare.is_empty() && !given.is_empty() {
        return Ok(format!("[params]\n{entries}"));
    }
    let except = [&given, fixed].concat();
    let draft = draft(simulator, strategy, Scope::Named { names: &bare, except: &except })?;
    if draft.varied() == 0 {
        return Err(Error::usage(
            "no range was found in which these numbers change the result: give one, as in --vary 'NAME=0..100'",
        ));
    }
    Ok(draft.params() + &entries)
}

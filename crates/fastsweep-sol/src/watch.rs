//! Compiles a strategy so that each call reports some of its variables, and finds those by the names that users give.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{MAX_WATCHES, Program};
use crate::symbols::Symbols;
use crate::{Diagnostic, FileId, Source, lower, nearest, parse};

/// An error lists so many names.
const MOST_LISTED: usize = 60;

/// A value that a call can report.
#[derive(Clone, Debug)]
pub(crate) struct Watchable {
    /// Such as `afterSwap.state.price`, `filter.weights[2]` or `Quoted.bid`.
    pub name: String,
    pub is_signed: bool,
    /// Whether it is in the user's file.
    pub is_own: bool,
    pub is_event: bool,
}

/// What a program reports under one index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watched {
    /// As it was asked for, with the member's name added for a struct or an array.
    pub name: String,
    /// From the function or the event on.
    pub full_name: String,
    pub is_signed: bool,
}

/// A program that reports the variables with these names, and then the fields of every event that it emits.
///
/// The source must be one that [`compile`](crate::compile) accepts. The error is then about a name.
pub fn compile_watching(source: &Source, names: &[String]) -> Result<(Program, Vec<Watched>), Diagnostic> {
    let first = |mut errors: Vec<Diagnostic>| errors.remove(0);
    let unit = parse::parse(source.text(), FileId::Strategy).map_err(first)?;
    let symbols = Symbols::new(source, &unit).map_err(first)?;
    let (_, found) = lower::lower_watching(&symbols, FxHashMap::default()).map_err(first)?;

    let mut watched = Vec::new();
    for name in names {
        watched.extend(find(&found, name.trim())?);
    }
    let events = found.iter().filter(|own| own.is_event).map(|field| field.called(field.name.clone()));
    watched.extend(events);
    let mut seen = FxHashSet::default();
    watched.retain(|own| seen.insert(own.full_name.clone()));
    if watched.len() > MAX_WATCHES {
        let message = format!("there are {} values to watch, and the limit is {MAX_WATCHES}", watched.len());
        return Err(Diagnostic::of_file(message));
    }
    let is_mixed =
        |own: &&Watched| found.iter().any(|other| other.name == own.full_name && other.is_signed != own.is_signed);
    if let Some(mixed) = watched.iter().find(is_mixed) {
        let message = format!("`{}` is declared both signed and unsigned", mixed.full_name);
        return Err(Diagnostic::of_file(message).help("rename one of the two"));
    }

    let chosen = watched.iter().map(|own| own.full_name.clone()).zip(0..).collect();
    let (program, _) = lower::lower_watching(&symbols, chosen).map_err(first)?;
    Ok((program, watched))
}

impl Watchable {
    fn called(&self, name: String) -> Watched {
        Watched { name, full_name: self.name.clone(), is_signed: self.is_signed }
    }

    /// Where `wanted` starts in its name, if that is its name or that of a whole which it is part of.
    fn position_of(&self, wanted: &str) -> Option<usize> {
        let mut starts = [0].into_iter().chain(self.name.match_indices('.').map(|(dot, _)| dot + 1));
        let is_whole_name = |rest: &str| rest.is_empty() || rest.starts_with(['.', '[']);
        starts.find(|&start| self.name[start..].strip_prefix(wanted).is_some_and(is_whole_name))
    }

    fn function(&self) -> &str {
        self.name.split(['.', '[']).next().unwrap_or_default()
    }

    /// Without the indices of arrays, and without the fields of a struct unless `with_fields`.
    fn outline(&self, with_fields: bool) -> String {
        let unindexed = self.name.split('[').next().unwrap_or_default();
        unindexed.split('.').take(if with_fields { usize::MAX } else { 2 }).collect::<Vec<_>>().join(".")
    }
}

/// The front of a name may be left out, if only one variable of the user's file then fits.
fn find(found: &[Watchable], wanted: &str) -> Result<Vec<Watched>, Diagnostic> {
    let mut matches: Vec<_> = found.iter().filter_map(|own| Some((own, own.position_of(wanted)?))).collect();
    let distance = |&(own, start): &(&Watchable, usize)| (start > 0, !own.is_own);
    let closest = matches.iter().map(distance).min().ok_or_else(|| unknown(found, wanted))?;
    matches.retain(|own| distance(own) == closest);

    let meanings = distinct(matches.iter().map(|&(own, start)| own.name[..start + wanted.len()].to_owned()));
    if meanings.len() > 1 {
        return Err(
            Diagnostic::of_file(format!("`{wanted}` is ambiguous")).help(format!("it may be {}", listed(&meanings)))
        );
    }
    Ok(matches.into_iter().map(|(own, start)| own.called(own.name[start..].to_owned())).collect())
}

fn unknown(found: &[Watchable], wanted: &str) -> Diagnostic {
    let function = wanted.split('.').next().unwrap_or_default();
    let in_function = distinct(found.iter().filter(|own| own.function() == function).map(|own| own.outline(true)));
    let own = || found.iter().filter(|own| own.is_own);
    let known = if in_function.is_empty() { distinct(own().map(|own| own.outline(false))) } else { in_function };
    let mut help = format!("there are {}", listed(&known));
    if known.len() > MOST_LISTED {
        help += &format!("\nthe functions are {}", distinct(own().map(|own| own.function().to_owned())).join(", "));
    }
    if let Some(nearest) = nearest(wanted, known.iter().map(String::as_str)) {
        help = format!("did you mean `{nearest}`?\n{help}");
    }
    Diagnostic::of_file(format!("`afterSwap` reaches no variable `{wanted}` that can be watched")).help(help)
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    names.filter(|name| seen.insert(name.clone())).collect()
}

fn listed(names: &[String]) -> String {
    let shown = names[..names.len().min(MOST_LISTED)].join(", ");
    match names.len().saturating_sub(MOST_LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

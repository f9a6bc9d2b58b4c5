//! Reading a strategy, and setting its constants.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use alloy_primitives::hex;
use fastsweep_sol::{Assignment, Diagnostic, MAX_SOURCE_BYTES, Number, Source, Tunables};
use serde::ser::{Serialize, SerializeMap, Serializer};
use sha2::{Digest, Sha256};

use crate::{Error, Result, grouped};

/// A candidate's constants, in the order of the study.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(pub Vec<(String, Number)>);

impl Params {
    pub fn get(&self, name: &str) -> Option<&Number> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", "))
    }
}

/// Numbers that JSON readers may not hold in 64 bits are strings.
impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for (name, value) in &self.0 {
            match value {
                Number::Bool(flag) => map.serialize_entry(name, flag),
                Number::Integer(integer) => match (i64::try_from(integer), u64::try_from(integer)) {
                    (Ok(small), _) => map.serialize_entry(name, &small),
                    (_, Ok(large)) => map.serialize_entry(name, &large),
                    _ => map.serialize_entry(name, &integer.to_string()),
                },
            }?;
        }
        map.end()
    }
}

/// The SHA-256 of some bytes, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Reads a text file of at most `limit` bytes.
pub(crate) fn read_source(path: &Path, limit: usize) -> Result<Source> {
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::usage(format!("cannot read {}: {cause}", path.display())).about(path);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(&error))?;
    if bytes.len() > limit {
        return Err(unreadable(&format!("it is larger than the limit of {} bytes", grouped(limit as u64))));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
        unreadable(&format!("line {line} is not UTF-8. Save the file as UTF-8"))
    })?;
    Ok(Source::new(path.display().to_string(), text))
}

pub fn load_strategy(path: impl AsRef<Path>) -> Result<Source> {
    read_source(path.as_ref(), MAX_SOURCE_BYTES)
}

pub(crate) fn tunables(source: &Source) -> Result<Tunables> {
    Tunables::new(source).map_err(|errors| Error::refused(source, &errors))
}

/// The name and the value of each number that can be set: the constants, and then the numbers inside functions.
pub fn constants(source: &Source) -> Result<Params> {
    let tunables = tunables(source)?;
    let named = tunables.list().iter().zip(0..).filter(|(tunable, _)| !tunable.is_of_table());
    Ok(Params(named.filter_map(|(tunable, index)| Some((tunable.name.clone(), tunables.value(index)?))).collect()))
}

/// The challenge's starter: 50 bps on both sides.
pub fn starter() -> Source {
    Source::new("the built-in 50 bps", include_str!("../../../strategies/starter/Strategy.sol"))
}

/// The source with some constants replaced. Each value is a Solidity constant expression.
pub fn with_constants(source: &Source, constants: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Source> {
    if constants.is_empty() {
        return Ok(source.clone());
    }
    let tunables = tunables(source)?;
    Ok(tunables.write(&assignments(&tunables, constants)?))
}

/// Says that these two tunables are written in the same place.
pub(crate) fn overlap(tunables: &Tunables, pair: [usize; 2]) -> Diagnostic {
    let [number, cell] = pair.map(|tunable| &tunables.list()[tunable].name);
    Diagnostic::of_file(format!("`{number}` holds `{cell}`, and both are set")).help("remove one of the two")
}

pub(crate) fn assignments(
    tunables: &Tunables,
    constants: &[(impl AsRef<str>, impl AsRef<str>)],
) -> Result<Vec<Assignment>> {
    let misuse = |index: usize, error: Diagnostic| {
        let (name, value) = &constants[index];
        Error::bad_argument(&format!("{}={}", name.as_ref(), value.as_ref()), error)
    };
    let mut set = Vec::new();
    // `None` for a tie, whose value depends on the others.
    let mut values = Vec::new();
    for (index, (name, value)) in constants.iter().enumerate() {
        let tunable = tunables.find(name.as_ref()).map_err(|error| misuse(index, error))?;
        if set.contains(&tunable) {
            return Err(misuse(index, Diagnostic::of_file("this constant is set twice")));
        }
        // A constant's own name stands for its value as written.
        let evaluate = || tunables.evaluate(value.as_ref(), Some(tunable)).map_err(|error| misuse(index, error));
        values.push((!tunables.is_tie(tunable, value.as_ref())).then(evaluate).transpose()?);
        set.push(tunable);
    }
    if let Some(pair) = tunables.overlap(&set) {
        return Err(Error::bad_argument(&tunables.list()[pair[0]].name, overlap(tunables, pair)));
    }
    let known = set.iter().zip(&values).map(|(&tunable, value)| Some(Assignment { tunable, value: value.clone()? }));
    if let Some(assignments) = known.collect() {
        return Ok(assignments);
    }
    let text =
        |index: usize| values[index].as_ref().map_or_else(|| constants[index].1.as_ref().to_owned(), Number::to_string);
    let entries: Vec<_> = set.iter().enumerate().map(|(index, &tunable)| (tunable, text(index))).collect();
    tunables.resolve(&entries).map_err(|(index, error)| misuse(index, error))
}

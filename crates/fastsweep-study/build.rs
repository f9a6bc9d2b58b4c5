//! Gives the engine an identity: a hash of the code that computes results. Journals and clusters compare it, so that
//! a result from before a fix is never taken for one from after it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|entry| hash_tree(entry, hasher));
    }
    if path.extension().is_some_and(|kind| kind == "rs" || kind == "sol" || kind == "lock") {
        // By lines, because a checkout on Windows may change their endings.
        fs::read_to_string(path)?.lines().for_each(|line| line.hash(hasher));
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let is_engine = |folder: &PathBuf| !folder.ends_with("fastsweep") && !folder.ends_with("fastsweep-py");
    let crates = sorted_entries(Path::new(".."))?.into_iter().filter(is_engine);
    let inputs = crates.flat_map(|folder| [folder.join("src"), folder.join("contracts")]);
    let mut hasher = DefaultHasher::new();
    for input in inputs.chain(["../../Cargo.lock".into()]).filter(|input| input.exists()) {
        println!("cargo::rerun-if-changed={}", input.display());
        hash_tree(&input, &mut hasher)?;
    }
    println!("cargo::rustc-env=FASTSWEEP_ENGINE_HASH={:016x}", hasher.finish());
    Ok(())
}

//! `init`.

use std::fs;
use std::path::{Path, PathBuf};

use fastsweep_study::{Draft, Error, PendingFile, Proposal, Result, Runner, Settings};
use serde::Serialize;

use super::load;
use crate::args::InitArgs;
use crate::output::{Files, Output};
use crate::text::{Page, count};

const STUDY: &str = "tune.toml";

#[derive(Serialize)]
struct Document<'a> {
    study: &'a Path,
    #[serde(flatten)]
    draft: &'a Draft,
}

fn study_path(args: &InitArgs) -> Result<PathBuf> {
    let path = match &args.out {
        None => return Ok(args.strategy.with_file_name(STUDY)),
        Some(file) if file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("toml")) => file.clone(),
        Some(folder) => folder.join(STUDY),
    };
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)
        .map_err(|error| Error::usage(format!("cannot make the folder {}: {error}", folder.display())))?;
    Ok(path)
}

/// The way from the study's folder to the strategy.
fn relative_path(study: &Path, strategy: &Path) -> std::io::Result<PathBuf> {
    let [from, to] = [study, strategy].map(|file| fs::canonicalize(file.with_file_name(".")));
    let folder = pathdiff::diff_paths(to?, from?).expect("both are absolute");
    Ok(folder.join(strategy.file_name().unwrap_or_default()))
}

pub fn init(args: &InitArgs) -> Result<Output> {
    let runner = Runner::new(Settings { toolchain: None, ..args.common.settings(&Default::default()) })?;
    let source = load(&runner, &args.strategy, &[])?;
    let path = study_path(args)?;
    let file = PendingFile::create(&path, std::slice::from_ref(&args.strategy))?;
    let strategy = relative_path(&path, &args.strategy).map_err(|error| Error::unwritable(&path, error))?;
    let draft = match &args.new_since {
        Some(older) => runner.draft_new_since(&source, &runner.load_strategy(older, &[])?)?,
        None => runner.draft(&source)?,
    };
    drop(runner);

    let text = draft.study(&strategy.to_string_lossy());
    if path.exists() && fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
        return Err(Error::usage(format!(
            "{} is there already, and will not be replaced: move it, or give another `--out`",
            path.display()
        )));
    }
    file.finish_with(text.as_bytes())?;
    let files = Files { study: Some(path.clone()), ..Files::default() };
    Ok(Output::new(&args.common, &Document { study: &path, draft: &draft }, &files, |page| {
        describe(page, &draft, &path)
    }))
}

fn describe(page: &mut Page, draft: &Draft, path: &Path) {
    // Every function has its zeros and ones, and they would bury the rest.
    let entries = draft.entries().into_iter();
    let listed =
        entries.filter(|(number, _)| number.context.is_none() || !matches!(number.proposal, Proposal::LeftOut { .. }));
    let rows = listed.map(|(number, members)| {
        let proposal = match &number.proposal {
            Proposal::Varied { values } => values.clone(),
            Proposal::NeverChangesTheResult { .. } => "left out: it never changes the result".to_owned(),
            Proposal::Optional { .. } => "left out: the file names its parameters".to_owned(),
            Proposal::LeftOut { reason } => format!("left out: {reason}"),
        };
        let line = number.line.to_string();
        match &number.pattern {
            Some(pattern) => vec![pattern.clone(), line, count(members as u64, "number"), proposal],
            None => vec![number.name.clone(), line, number.written.clone(), proposal],
        }
    });
    page.table(["name", "line", "as written", "in the study"].map(String::from).into(), rows, &[0, 2, 3]);
    page.line("");
    for string in &draft.hex_strings {
        let bytes = count(string.bytes as u64, "byte");
        page.field("Hex string", format!("{} has {bytes}; to tune them, describe them in the study", string.name));
    }
    let varied = draft.varied();
    page.field("Study", format!("{}, which varies {}", path.display(), count(varied as u64, "number")));
    page.field(
        "Next",
        if varied > 0 {
            format!("fastsweep tune {}", path.display())
        } else {
            "give a number a range in it".to_owned()
        },
    );
}

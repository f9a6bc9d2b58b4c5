//! A cluster's worker: does the jobs that `engine::cluster` sends.

use std::cell::RefCell;
use std::sync::Arc;

use serde::Deserialize;

use crate::check::parity::{ParityOptions, answer_comparison};
use crate::engine::cluster::{Job, Proof, answer_evaluation, from_text, to_text};
use crate::engine::simulate::Request;
use crate::engine::simulator::Simulator;
use crate::{Result, Settings};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Evaluate(Request),
    Compare(ParityOptions),
}

thread_local! {
    /// Kept between jobs for its compiled code.
    static SIMULATOR: RefCell<Option<Simulator>> = const { RefCell::new(None) };
}

/// Does a job on this thread's behalf. It fails if this machine would not give the client's bits.
pub fn do_job(text: &str) -> Result<String> {
    /// Read first and alone, because another version may not understand the rest.
    #[derive(Deserialize)]
    struct Head {
        proof: Proof,
    }
    from_text::<Head>(text)?.proof.check()?;

    let job: Job<Task> = from_text(text)?;
    let simulator = match SIMULATOR.take().filter(|kept| kept.market == job.market && kept.oracles() == job.oracles) {
        Some(kept) => kept,
        None => {
            let settings = Settings {
                market: job.market,
                oracles: job.oracles,
                toolchain: None,
                workers: Some(1),
                ..Settings::default()
            };
            Simulator::new(Arc::new(settings))?
        }
    };
    let files: Vec<_> = job.files.into_iter().map(|file| file.unpack(&simulator)).collect();
    let answer = match job.task {
        _ if files.is_empty() => "[]".to_owned(),
        Task::Evaluate(request) => to_text(&answer_evaluation(&simulator, &files, &job.seeds, request)?),
        Task::Compare(options) => to_text(&answer_comparison(&simulator, &files, &job.seeds, &options)?),
    };
    SIMULATOR.set(Some(simulator));
    Ok(answer)
}

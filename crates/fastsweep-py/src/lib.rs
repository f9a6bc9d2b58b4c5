//! The native half of the Python package. Results cross as the JSON that the commands print.

mod callbacks;
mod runner;

use std::ffi::OsString;
use std::path::PathBuf;

use fastsweep_study::{Cluster, Error, Source};
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(
    fastsweep,
    FastsweepError,
    PyException,
    "Why there is no result. The text is what the command prints."
);
create_exception!(fastsweep, UsageError, FastsweepError, "An argument, a study or a path is wrong.");
create_exception!(fastsweep, RefusedError, FastsweepError, "The strategy cannot be submitted, or has no score.");

fn raised(error: Error) -> PyErr {
    match error {
        Error::Usage(text) => UsageError::new_err(text),
        Error::Refused(text) => RefusedError::new_err(text),
        Error::Failed(text) => FastsweepError::new_err(text),
    }
}

/// A source as its path and its text.
type File = (String, String);

fn source((path, text): &File) -> Source {
    Source::new(path, text)
}

#[pyfunction]
fn load(path: PathBuf) -> PyResult<String> {
    Ok(fastsweep_study::load_strategy(path).map_err(raised)?.text().to_owned())
}

#[pyfunction]
fn constants(file: File) -> PyResult<String> {
    let constants = fastsweep_study::constants(&source(&file)).map_err(raised)?;
    Ok(serde_json::to_string(&constants).expect("constants are plain data"))
}

#[pyfunction]
fn with_constants(file: File, constants: Vec<(String, String)>) -> PyResult<String> {
    Ok(fastsweep_study::with_constants(&source(&file), &constants).map_err(raised)?.text().to_owned())
}

#[pyfunction]
fn do_job(py: Python, job: &str) -> PyResult<String> {
    py.detach(|| fastsweep_study::do_job(job)).map_err(raised)
}

/// Runs the command. `connect` takes a scheduler's address.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>, connect: Py<PyAny>) -> u8 {
    let connect = |address: &str| {
        let cluster =
            Python::attach(|py| connect.call1(py, (address,)).map_err(|error| Error::usage(error.value(py))))?;
        Ok(Box::new(callbacks::PythonCluster { cluster, interrupt: Default::default() }) as Box<dyn Cluster>)
    };
    py.detach(|| fastsweep::main(arguments, Some(&connect)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::runner::Runner;
    #[pymodule_export]
    use super::{FastsweepError, RefusedError, UsageError, constants, do_job, load, main, with_constants};
}

//! The native half of the Python package. Results cross as the JSON that the commands print.

mod arguments;
mod arrays;
mod callbacks;
mod runner;

use std::ffi::OsString;
use std::path::PathBuf;

use fastsweep_study::{Cause, Cluster, Error, Source, StrategyTable};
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

/// The exception has the command's text, and the parts of the error as attributes.
fn raised(error: Error) -> PyErr {
    let text = error.to_string();
    let exception = match error {
        Error::Usage(_) => UsageError::new_err(text),
        Error::Refused(_) => RefusedError::new_err(text),
        Error::Failed(_) => FastsweepError::new_err(text),
    };
    let describe = |py: Python| {
        let Cause { message, file, line, .. } = error.cause();
        let instance = exception.value(py);
        instance.setattr("kind", error.kind())?;
        instance.setattr("message", message)?;
        instance.setattr("file", file)?;
        instance.setattr("line", line)
    };
    Python::attach(describe).err().unwrap_or(exception)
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

/// A table's shape, and its cells as digits. `layout` is TOML.
#[pyfunction]
fn table(file: File, name: &str, layout: &str) -> PyResult<(Vec<usize>, Vec<String>)> {
    let table = StrategyTable::find(&source(&file), name, layout).map_err(raised)?;
    Ok((table.shape().to_vec(), table.cells().iter().map(ToString::to_string).collect()))
}

#[pyfunction]
fn with_table(file: File, name: &str, layout: &str, cells: Vec<String>) -> PyResult<String> {
    let changed = StrategyTable::find(&source(&file), name, layout).and_then(|table| table.with_cells(&cells));
    Ok(changed.map_err(raised)?.text().to_owned())
}

/// For the checks that the Python half makes.
#[pyfunction]
fn usage_error(message: &str) -> PyErr {
    raised(Error::usage(message))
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
    use super::{
        FastsweepError, RefusedError, UsageError, constants, do_job, load, main, table, usage_error, with_constants,
        with_table,
    };
}

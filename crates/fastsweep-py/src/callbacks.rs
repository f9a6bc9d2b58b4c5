//! Python objects in the roles that the library leaves to its caller.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastsweep_study::{Cluster, Error, Policy, Progress, Result, Trade};
use pyo3::prelude::*;

/// Set on Ctrl-C, until the work has stopped.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn set(&self, is_set: bool) {
        self.0.store(is_set, Relaxed);
    }
}

impl Progress for Interrupt {
    fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Holds a `fastsweep._cluster.Cluster`.
pub struct PythonCluster {
    pub cluster: Py<PyAny>,
    pub interrupt: Interrupt,
}

impl Cluster for PythonCluster {
    fn width(&self) -> usize {
        // A scheduler that cannot be reached is reported by the next `run`.
        Python::attach(|py| self.cluster.call_method0(py, "width").and_then(|width| width.extract(py))).unwrap_or(1)
    }

    fn run(&self, proof: &str, jobs: Vec<String>) -> Result<Vec<String>> {
        Python::attach(|py| {
            let run = || -> PyResult<Option<Vec<String>>> {
                let batch = self.cluster.call_method1(py, "submit", (proof, jobs))?;
                let mut answers = None;
                // Dropping the batch cancels its jobs.
                while answers.is_none() && !self.interrupt.is_cancelled() {
                    answers = self.cluster.call_method1(py, "poll", (&batch,))?.extract(py)?;
                }
                Ok(answers)
            };
            let answers = run().map_err(|error| Error::failed(format!("the cluster failed: {}", error.value(py))))?;
            answers.ok_or_else(|| Error::failed("interrupted"))
        })
    }
}

/// Holds a `fastsweep._policy.Adapter`. An exception stops the check, and is kept to be raised again.
pub struct PythonPolicy<'a, 'py> {
    pub policy: Bound<'py, PyAny>,
    pub exception: &'a RefCell<Option<PyErr>>,
}

pub fn keeping<T>(exception: &RefCell<Option<PyErr>>, result: PyResult<T>) -> Result<T> {
    result.map_err(|error| {
        exception.replace(Some(error));
        Error::failed("the policy raised an exception")
    })
}

impl Policy for PythonPolicy<'_, '_> {
    fn after_initialize(&mut self, x: u128, y: u128) -> Result<Option<[u128; 2]>> {
        keeping(self.exception, self.policy.call_method1("after_initialize", (x, y)).and_then(|fees| fees.extract()))
    }

    fn after_swap(&mut self, trade: Trade) -> Result<Option<[u128; 2]>> {
        let Trade { is_buy, amount_x, amount_y, timestamp, reserve_x, reserve_y } = trade;
        let fields = (is_buy, amount_x, amount_y, timestamp, reserve_x, reserve_y);
        keeping(self.exception, self.policy.call_method1("after_swap", fields).and_then(|fees| fees.extract()))
    }
}

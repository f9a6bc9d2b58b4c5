//! Limits the compiles that run at once to the number of cores. Each solc takes a core and some 200 MB.

use std::sync::{Condvar, Mutex};
use std::thread::available_parallelism;

static RUNNING: Mutex<usize> = Mutex::new(0);
static ONE_ENDED: Condvar = Condvar::new();

/// The right to run one compile, until it is dropped.
pub(crate) struct Turn(());

impl Turn {
    pub fn wait() -> Self {
        let cores = available_parallelism().map_or(1, usize::from);
        let running = RUNNING.lock().expect("no thread panics with the count");
        *ONE_ENDED.wait_while(running, |running| *running >= cores).expect("no thread panics with the count") += 1;
        Self(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *RUNNING.lock().expect("no thread panics with the count") -= 1;
        ONE_ENDED.notify_one();
    }
}

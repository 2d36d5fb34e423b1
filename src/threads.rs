//! Threads, and what they share. Terms and values are walked by recursion, so each thread has room for the
//! deepest input that the limits allow.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 64 << 20;

/// Sets up rayon's global pool with so many such threads, or for 0 with one for each core.
pub fn start_global_pool(threads: usize) -> Result<()> {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build_global().map_err(failed)
}

/// Runs a job on one such thread. What it does in parallel goes to rayon's global pool.
pub fn on_thread<T: Send>(job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job);
        thread.map_err(failed)?.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

/// Runs a job, and what it does in parallel, on such threads. It leaves the global pool to its owner.
pub fn on_pool<T: Send>(job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static POOL: OnceLock<Result<ThreadPool, rayon::ThreadPoolBuildError>> = OnceLock::new();
    let pool = POOL.get_or_init(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build());
    pool.as_ref().map_err(failed)?.install(job)
}

/// A panic elsewhere is passed on by whoever joins that thread, so it need not be met here too.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Workers that are costly to set up, each lent to one job at a time.
pub(crate) struct Spares<T, F> {
    idle: Mutex<Vec<T>>,
    make: F,
}

impl<T, F: Fn() -> T> Spares<T, F> {
    pub fn new(make: F) -> Spares<T, F> {
        Spares { idle: Mutex::default(), make }
    }

    pub fn with<R>(&self, job: impl FnOnce(&mut T) -> R) -> R {
        let spare = lock(&self.idle).pop();
        let mut worker = spare.unwrap_or_else(&self.make);
        let result = job(&mut worker);
        lock(&self.idle).push(worker);
        result
    }
}

fn failed(cause: impl std::error::Error) -> Error {
    Error::Input(format!("cannot start the threads: {cause}; try fewer --jobs"))
}

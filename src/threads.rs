//! Threads with room for the deepest input that the limits allow. Terms and values are walked by recursion.

use std::sync::OnceLock;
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

fn failed(cause: impl std::error::Error) -> Error {
    Error::Input(format!("cannot start the threads: {cause}; try fewer --jobs"))
}

//! Interrupts a check that is overdue. Z3's own timeout would wake a thread twice for every check.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use z3_sys::{Z3_context, Z3_solver, Z3_solver_interrupt};

const ROUND: Duration = Duration::from_millis(50);

static WATCHED: Mutex<Watched> = Mutex::new(Watched { checks: Vec::new(), has_thread: false });

struct Watched {
    checks: Vec<Check>,
    has_thread: bool,
}

struct Check {
    z3: Z3_context,
    solver: Z3_solver,
    due: Instant,
}

// SAFETY: another thread only interrupts the solver, which Z3 allows.
unsafe impl Send for Check {}

/// Runs a check, and says whether it was overdue.
///
/// # Safety
/// The solver belongs to the context and is held until this returns, and `check` does not panic.
pub(super) unsafe fn watch<T>(
    z3: Z3_context,
    solver: Z3_solver,
    limit: Duration,
    check: impl FnOnce() -> T,
) -> (T, bool) {
    let due = Instant::now() + limit;
    {
        let mut watched = watched();
        watched.checks.push(Check { z3, solver, due });
        watched.has_thread = watched.has_thread || thread::Builder::new().spawn(patrol).is_ok();
    }
    let result = check();
    watched().checks.retain(|check| check.solver != solver);
    (result, Instant::now() >= due)
}

/// Ends once it finds no check running.
fn patrol() {
    loop {
        thread::sleep(ROUND);
        let mut watched = watched();
        if watched.checks.is_empty() {
            watched.has_thread = false;
            return;
        }
        for check in watched.checks.iter().filter(|check| Instant::now() >= check.due) {
            // SAFETY: a solver is held for as long as it is listed.
            unsafe { Z3_solver_interrupt(check.z3, check.solver) }
        }
    }
}

fn watched() -> MutexGuard<'static, Watched> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

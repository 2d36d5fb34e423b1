//! Counts the work of a session, in a way that does not depend on the machine, and says when to stop.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// The unit is a step of Z3's `rlimit`. Other work is priced so that a step takes about as long.
#[derive(Default)]
pub struct Meter {
    own: Cell<u64>,
    /// Z3 keeps a running count for its whole context.
    of_z3: Cell<u64>,
    allowance: Cell<Option<u64>>,
    deadline: Option<Instant>,
}

#[derive(Clone, Copy)]
pub enum Work {
    /// A step of the evaluator.
    Evaluating,
    /// A step of the finite encoding.
    Encoding,
    /// A term that is built for a proof, compiled or handed to Z3.
    Building,
    /// A conjunct of a question that is reduced and grouped.
    Reducing,
    /// A check in which Z3 did not count its steps, and had to be interrupted.
    Interrupting,
}

impl Meter {
    pub fn until(deadline: Option<Instant>) -> Meter {
        Meter { deadline, ..Meter::default() }
    }

    pub fn allow(&self, steps: u64) {
        self.allowance.set(Some(self.spent().saturating_add(steps)));
    }

    /// Takes steps off the allowance, if there is one, without their being spent.
    pub fn forfeit(&self, steps: u64) {
        self.allowance.update(|allowance| allowance.map(|left| left.saturating_sub(steps)));
    }

    pub fn left(&self) -> u64 {
        self.allowance.get().map_or(u64::MAX, |allowance| allowance.saturating_sub(self.spent()))
    }

    pub fn count(&self, work: Work, times: usize) {
        let price = match work {
            Work::Evaluating => 1,
            Work::Encoding => 2,
            Work::Building => 20,
            Work::Reducing => 100,
            Work::Interrupting => 25_000_000,
        };
        self.own.update(|own| own + price * times as u64);
    }

    pub(super) fn set_steps_of_z3(&self, steps: u64) {
        self.of_z3.set(steps);
    }

    pub fn spent(&self) -> u64 {
        self.own.get() + self.of_z3.get()
    }

    /// No check runs for longer than this.
    pub(super) fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Why no more work may be started, if that is so.
    pub fn stop(&self) -> Option<String> {
        if self.left() == 0 {
            return Some(
                "the operation has used up its share of the solver's effort; --effort gives more".into(),
            );
        }
        self.time_left().is_zero().then(|| "the solver ran out of time".into())
    }
}

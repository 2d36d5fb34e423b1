//! Asking about domains, and giving up where the solver keeps failing. Each failure costs its whole budget.

use std::sync::Arc;

use itertools::Itertools;
use zoracle_grammar::core::Term;
use zoracle_solver::{Outcome, Session};

use super::{Status, eased};

/// From this many failures, only the cheap engines are tried, and an undecided branch is not split further.
const THIN: usize = 3;
/// From this many, the solver is not asked any more.
const EXHAUSTED: usize = 10;

#[derive(Default)]
pub(super) struct Patience {
    /// The undecided questions that no later witness has made up for.
    failures: usize,
}

impl Patience {
    pub fn is_thin(&self) -> bool {
        self.failures >= THIN
    }

    /// The status of a domain with these literals.
    pub fn decide(&mut self, session: &mut Session, literals: &[Term]) -> Status {
        if self.failures >= EXHAUSTED {
            return Status::Unknown("not tried, since the domains before it were undecided".into());
        }
        let status =
            status(session, literals, if self.is_thin() { Session::glance } else { Session::decide });
        match status {
            Status::Feasible(_) => self.failures = self.failures.saturating_sub(1),
            Status::Infeasible(_) => {}
            Status::Unknown(_) => self.failures += 1,
        }
        status
    }

    /// What the cheap engines make of a guess, whose failure says little about the next.
    pub fn glance(&self, session: &mut Session, literals: &[Term]) -> Option<Status> {
        (self.failures < EXHAUSTED).then(|| status(session, literals, Session::glance))
    }
}

fn status(session: &mut Session, literals: &[Term], ask: fn(&mut Session, &[Term]) -> Outcome) -> Status {
    let easier = literals.iter().map(eased).collect_vec();
    let shortcut = (easier != literals)
        .then(|| session.glance(&easier))
        .filter(|outcome| matches!(outcome, Outcome::Witness(_)));
    match shortcut.unwrap_or_else(|| ask(session, literals)) {
        Outcome::Witness(values) => Status::Feasible(Arc::new(values)),
        Outcome::Impossible(core) => {
            Status::Infeasible(core.iter().map(|&at| literals[at].clone()).collect())
        }
        Outcome::Unknown(reason) => Status::Unknown(reason),
    }
}

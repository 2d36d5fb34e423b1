//! Asking about domains, and giving up where the solver keeps failing. Each failure costs its whole budget.

use std::sync::Arc;

use itertools::Itertools;
use zoracle_grammar::core::Term;
use zoracle_solver::{Outcome, Session};

use super::{Status, eased};

/// From this many failures, an undecided branch is not split further.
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
        let easier = literals.iter().map(eased).collect_vec();
        let shortcut = (easier != literals)
            .then(|| session.decide(&easier))
            .filter(|outcome| matches!(outcome, Outcome::Witness(_)));
        match shortcut.unwrap_or_else(|| session.decide(literals)) {
            Outcome::Witness(values) => {
                self.failures = self.failures.saturating_sub(1);
                Status::Feasible(Arc::new(values))
            }
            Outcome::Impossible(core) => {
                Status::Infeasible(core.iter().map(|&at| literals[at].clone()).collect())
            }
            Outcome::Unknown(reason) => {
                self.failures += 1;
                Status::Unknown(reason)
            }
        }
    }
}

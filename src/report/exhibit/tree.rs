//! The test tree: each operation, its domains, and the goals within each.

use super::{Evidence, Mark, Survey, Usage};
use crate::domains::Entry;
use crate::report::tally;

pub struct Branch {
    pub operation: String,
    pub limits: Vec<&'static str>,
    pub leaves: Vec<Leaf>,
}

/// A domain.
pub struct Leaf {
    pub entry: Entry,
    /// Absent where there is no suite or log.
    pub usage: Option<Usage>,
}

impl Branch {
    pub(super) fn of(survey: &Survey, evidence: Option<&Evidence>) -> Branch {
        let leaf = |entry: &Entry| Leaf {
            entry: entry.clone(),
            usage: evidence.map(|evidence| evidence.usage(&entry.op, &entry.domain)),
        };
        Branch {
            operation: survey.operation.name.to_string(),
            limits: survey.domains.limits(),
            leaves: survey.table.iter().map(leaf).collect(),
        }
    }

    /// `2 exercised, 1 infeasible`.
    pub fn summary(&self) -> String {
        tally(self.leaves.iter().map(Leaf::word))
    }

    pub(super) fn rows(&self) -> u64 {
        self.leaves.iter().flat_map(|leaf| &leaf.usage).map(|usage| usage.rows).sum()
    }
}

impl Leaf {
    pub fn mark(&self) -> Option<Mark> {
        match (self.entry.status, self.usage.as_ref().map(Usage::mark)) {
            ("infeasible", _) => Some(Mark::NeverTrue),
            ("unknown", Some(Mark::Unexercised)) => None,
            (_, mark) => mark,
        }
    }

    pub fn word(&self) -> &'static str {
        self.mark().filter(|&mark| mark != Mark::NeverTrue).map_or(self.entry.status, Mark::words)
    }
}

//! The test tree: each operation, its domains, and the goals within each.

use std::iter;

use super::{Evidence, Mark, Survey, Usage};
use crate::domains::Entry;
use crate::report::tally;

/// So many of an operation's pruned domains are shown.
const MAX_PRUNED: usize = 200;

pub struct Branch {
    pub operation: String,
    pub limits: Vec<&'static str>,
    /// The domains that are not proved empty, and the first of those that are.
    pub leaves: Vec<Leaf>,
    pub pruned: Vec<Leaf>,
    pub pruned_count: usize,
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
        let (pruned, open): (Vec<_>, Vec<_>) = survey.table.iter().partition(|it| it.status == "infeasible");
        Branch {
            operation: survey.operation.name.to_string(),
            limits: survey.domains.limits(),
            leaves: open.into_iter().map(leaf).collect(),
            pruned_count: pruned.len(),
            pruned: pruned.into_iter().take(MAX_PRUNED).map(leaf).collect(),
        }
    }

    /// `2 exercised, 1 pruned`.
    pub fn summary(&self) -> String {
        tally(self.leaves.iter().map(Leaf::word).chain(iter::repeat_n("pruned", self.pruned_count)))
    }

    /// The passing rows in domains that have a witness.
    pub(super) fn rows(&self) -> u64 {
        self.leaves
            .iter()
            .filter(|leaf| leaf.entry.status == "feasible")
            .flat_map(|leaf| &leaf.usage)
            .map(|usage| usage.rows)
            .sum()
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

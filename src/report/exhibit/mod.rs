//! What a page shows beside the cases: the marked spec, the test tree, the graph and the rows.

mod graph;
mod listing;
mod marks;
mod sheet;
mod tree;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::graph::{Edge, Graph};
pub use self::listing::{Line, Listing};
pub use self::marks::Mark;
pub use self::sheet::Sheet;
pub use self::tree::Branch;
use crate::Model;
use crate::domains::{self, Domains, Entry, SplitOptions};
use crate::model::Operation;
use crate::suite::manifest::GoalEntry;

#[derive(Default)]
pub struct Exhibit {
    /// Which state, initialisation and operations were chosen.
    pub reading: String,
    pub listing: Listing,
    pub tree: Vec<Branch>,
    /// The passing rows that lie in no feasible domain of the tree, and so mark nothing.
    pub unplaced: u64,
    pub graph: Option<Graph>,
    pub sheets: Vec<Sheet>,
}

/// An operation's domains, and a line of the table for each.
pub struct Survey<'m> {
    pub operation: &'m Operation,
    pub domains: Domains,
    pub table: Vec<Entry>,
}

/// What a suite or a log shows of the domains.
#[derive(Default)]
pub struct Evidence {
    domains: FxHashMap<(String, String), Usage>,
    /// The passing rows whose domain is not known.
    pub unplaced: u64,
    /// The reasons of rows that break the spec.
    pub violations: Vec<String>,
}

/// What lies in one domain.
#[derive(Clone, Default)]
pub struct Usage {
    /// The rows that the spec allows.
    pub rows: u64,
    pub failures: u64,
    pub goals: Vec<GoalEntry>,
}

impl Exhibit {
    /// Marks the listing, and adds the tree and the graph. Without evidence, only proofs mark anything.
    pub fn show_tests(&mut self, model: &Model, surveys: &[Survey], evidence: Option<&Evidence>) {
        self.listing.mark(&marks::of(model, surveys, evidence));
        self.tree = surveys.iter().map(|survey| Branch::of(survey, evidence)).collect();
        self.graph = Graph::of(model, surveys, evidence);
        let placed: u64 = self.tree.iter().map(Branch::rows).sum();
        let rows = |evidence: &Evidence| evidence.domains.values().map(|usage| usage.rows).sum::<u64>();
        self.unplaced = evidence.map_or(0, |evidence| evidence.unplaced + rows(evidence) - placed);
    }
}

impl<'m> Survey<'m> {
    pub fn all(model: &'m Model, options: &SplitOptions) -> Vec<Survey<'m>> {
        let split = |operation| domains::split(model, operation, options);
        Survey::of(model, model.operations.par_iter().with_max_len(1).map(split).collect())
    }

    /// From the domains of each operation.
    pub fn of(model: &'m Model, domains: Vec<Domains>) -> Vec<Survey<'m>> {
        let survey = |(operation, domains)| Survey {
            operation,
            table: domains::table(model, operation, &domains),
            domains,
        };
        model.operations.par_iter().zip(domains).with_max_len(1).map(survey).collect()
    }
}

impl Evidence {
    pub fn entry(&mut self, op: &str, domain: &str) -> &mut Usage {
        self.domains.entry((op.to_owned(), domain.to_owned())).or_default()
    }

    fn usage(&self, op: &str, domain: &str) -> Usage {
        self.domains.get(&(op.to_owned(), domain.to_owned())).cloned().unwrap_or_default()
    }
}

impl Usage {
    pub fn mark(&self) -> Mark {
        match (self.failures, self.rows) {
            (0, 0) => Mark::Unexercised,
            (0, _) => Mark::Exercised,
            _ => Mark::Violated,
        }
    }
}

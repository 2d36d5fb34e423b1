//! What a page shows beside the cases: the marked spec, the test tree, the graph and the rows.

mod graph;
mod listing;
mod marks;
mod sheet;
mod tree;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Op, Term};

pub use self::graph::{Edge, Graph};
pub use self::listing::{Line, Listing};
pub use self::marks::Mark;
pub use self::sheet::Sheet;
pub use self::tree::Branch;
use crate::Model;
use crate::domains::{self, Domains, Entry, SplitOptions};
use crate::model::Operation;
use crate::suite::manifest::GoalEntry;

const MAX_ALTERNATIVES: usize = 64;

#[derive(Default)]
pub struct Exhibit {
    /// Which state, initialisation and operations were chosen.
    pub reading: String,
    pub listing: Listing,
    pub tree: Vec<Branch>,
    /// The operations that are left out of the tree.
    pub unsplit: Vec<String>,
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
        self.unsplit = unsurveyed(model, surveys).iter().map(|it| it.name.to_string()).collect();
        self.graph = self.unsplit.is_empty().then(|| Graph::of(model, surveys, evidence)).flatten();
        let placed: u64 = self.tree.iter().map(Branch::rows).sum();
        let rows = |evidence: &Evidence| evidence.domains.values().map(|usage| usage.rows).sum::<u64>();
        self.unplaced = evidence.map_or(0, |evidence| evidence.unplaced + rows(evidence) - placed);
    }
}

impl<'m> Survey<'m> {
    /// Of every operation. Those whose domains are not `known` are split.
    pub fn all(model: &'m Model, known: &[Option<Domains>], options: &SplitOptions) -> Vec<Survey<'m>> {
        let split = |(operation, known): (_, &Option<Domains>)| {
            known.clone().unwrap_or_else(|| domains::split(model, operation, options))
        };
        Survey::of(model, model.operations.par_iter().zip(known).with_max_len(1).map(split).collect())
    }

    /// Of the operations that are small enough to split merely for a page. Judging a log needs no splitting,
    /// and should not wait long for it.
    pub fn small(model: &'m Model, options: &SplitOptions) -> Vec<Survey<'m>> {
        let small =
            model.operations.par_iter().with_max_len(1).filter(|it| alternatives(it) <= MAX_ALTERNATIVES);
        small
            .map(|operation| Survey::new(model, operation, domains::split(model, operation, options)))
            .collect()
    }

    /// From the domains of each operation.
    pub fn of(model: &'m Model, domains: Vec<Domains>) -> Vec<Survey<'m>> {
        let pairs = model.operations.par_iter().zip(domains).with_max_len(1);
        pairs.map(|(operation, domains)| Survey::new(model, operation, domains)).collect()
    }

    fn new(model: &Model, operation: &'m Operation, domains: Domains) -> Survey<'m> {
        Survey { operation, table: domains::table(model, operation, &domains), domains }
    }
}

/// How many branches an operation's disjunctions, implications and conditionals have in all.
fn alternatives(operation: &Operation) -> usize {
    let count = |term: &Term| match term.as_op() {
        Some((Op::Or, branches)) => branches.len(),
        Some((Op::Implies | Op::Iff | Op::If, _)) => 2,
        _ => 0,
    };
    operation.body.subterms().into_iter().map(count).sum()
}

/// The operations that none of the surveys is of.
fn unsurveyed<'m>(model: &'m Model, surveys: &[Survey]) -> Vec<&'m Operation> {
    model
        .operations
        .iter()
        .filter(|it| surveys.iter().all(|survey| survey.operation.name != it.name))
        .collect()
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

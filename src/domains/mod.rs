//! Splitting an operation into disjoint test domains.
//!
//! [`Cases`] is the tree of an operation's case distinctions, read off its text with no solver.
//! A domain is a [`Path`] through that tree. [`split`] finds the paths that can be taken, and a
//! [`Classifier`] finds the one that a given row takes.

mod cases;
mod classify;
mod covering;
mod easing;
mod facts;
mod names;
mod node;
mod outline;
mod patience;
mod patterns;
mod search;
mod splitter;
mod table;
pub mod terms;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::Term;
use zoracle_solver::Assignment;

pub use cases::{Cases, Path};
pub use classify::Classifier;
pub use easing::eased;
pub use facts::Facts;
pub use names::plainly;
pub use outline::Outline;
pub use table::{Entry, table, tidied};

use crate::Model;
use crate::model::Operation;

/// The most distinct terms with variables in a domain that is not heavy.
const HEAVY: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SplitOptions {
    /// How many times a recursive definition is unfolded into cases.
    pub depth: usize,
    /// With more domains than this, only each case and each pair of cases is covered.
    pub max_domains: usize,
}

impl Default for SplitOptions {
    fn default() -> SplitOptions {
        SplitOptions { depth: 3, max_domains: 256 }
    }
}

/// One operation's domains.
#[derive(Clone, Debug)]
pub struct Domains {
    pub cases: Cases,
    /// In the order of the text.
    pub list: Vec<Domain>,
    pub extent: Extent,
    /// Whether the operation is [large](Cases::is_large) even within one domain, so that each row is dear.
    pub is_heavy: bool,
}

/// How many of an operation's domains are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    All,
    /// Enough to cover each case and each pair of cases.
    Pairs,
    /// Enough to cover each case.
    Cases,
}

#[derive(Clone, Debug)]
pub struct Domain {
    pub name: String,
    pub path: Path,
    /// With the operation's context, these are true of exactly the rows in the domain.
    pub literals: Vec<Term>,
    pub status: Status,
}

#[derive(Clone, Debug)]
pub enum Status {
    /// With a witness that the evaluator has confirmed.
    Feasible(Arc<Assignment>),
    /// With predicates that hold in the domain but cannot be true together with the context.
    Infeasible(Vec<Term>),
    Unknown(String),
}

/// Splits an operation, pruning as it goes.
pub fn split(model: &Model, operation: &Operation, options: &SplitOptions) -> Domains {
    let cases = Cases::of(model, operation, options);
    let (mut list, extent) = match search::all_domains(model, operation, &cases, options.max_domains) {
        Some(list) => (list, Extent::All),
        None => covering::covering_domains(model, operation, &cases),
    };
    // A case that stands in two places can be reached twice, or both taken and left.
    list.sort_by_key(|domain| matches!(domain.status, Status::Infeasible(_)));
    let mut names = FxHashSet::default();
    list.retain(|domain| names.insert(domain.name.clone()));
    list.sort_by(|a, b| a.path.cmp(&b.path));
    let is_heavy = cases.is_large() && list.iter().any(|domain| is_heavy(operation, domain));
    Domains { cases, list, extent, is_heavy }
}

/// A table of constants does not count, since the evaluator takes it whole.
fn is_heavy(operation: &Operation, domain: &Domain) -> bool {
    let whole = || Term::and(operation.context.iter().chain(&domain.literals).cloned());
    let size = || whole().subterms().into_iter().filter(|term| !term.free_vars().is_empty()).unique().count();
    matches!(domain.status, Status::Feasible(_)) && size() > HEAVY
}

impl Domains {
    /// The feasible domains, each with its index in the list.
    pub fn feasible(&self) -> impl Iterator<Item = (usize, &Domain)> {
        self.list.iter().enumerate().filter(|(_, domain)| matches!(domain.status, Status::Feasible(_)))
    }

    /// Whether the operation is proved never to run.
    pub fn is_dead(&self) -> bool {
        self.list.iter().all(|domain| matches!(domain.status, Status::Infeasible(_)))
    }

    /// A sentence for each limit that cut the splitting short.
    pub fn limits(&self) -> Vec<&'static str> {
        let extent = match self.extent {
            Extent::All => None,
            Extent::Pairs => Some(
                "its cases multiply past --max-domains, so its domains cover each case and each pair of cases",
            ),
            Extent::Cases => Some(
                "its cases multiply past --max-domains, so its domains cover each case and only some pairs",
            ),
        };
        let partial = self
            .cases
            .is_partial()
            .then_some("it has too many cases, so the innermost or the widest are not split");
        extent.into_iter().chain(partial).collect()
    }
}

impl Status {
    pub fn word(&self) -> &'static str {
        match self {
            Status::Feasible(_) => "feasible",
            Status::Infeasible(_) => "infeasible",
            Status::Unknown(_) => "unknown",
        }
    }
}

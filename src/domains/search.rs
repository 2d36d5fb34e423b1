//! Finding every domain, and pruning each infeasible branch where it starts.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::Term;
use zoracle_solver::eval::truth;
use zoracle_solver::{Session, Truth};

use super::cases::Alternative;
use super::node::{Node, Step};
use super::patience::Patience;
use super::{Cases, Domain, Status};
use crate::Model;
use crate::model::Operation;

/// Once this many branches are open, they are shared out.
const FRONTIER: usize = 24;
/// The number of parts into which they are shared. It never depends on the number of threads.
pub(super) const CHUNKS: usize = 8;

/// The domains in no particular order, or none if more than `limit` are not infeasible.
pub(super) fn all_domains(
    model: &Model,
    operation: &Operation,
    cases: &Cases,
    limit: usize,
) -> Option<Vec<Domain>> {
    // In a large operation each question is dear, so none is spent on finding that there are too many.
    if cases.is_large() && Node::root(operation, &cases.root).has_more_leaves_than(limit) {
        return None;
    }
    let leaves = AtomicUsize::new(0);
    let search = |sessions| Search {
        model,
        cases,
        session: model.session_among(operation, sessions),
        found: Vec::new(),
        patience: Patience::default(),
        leaves: &leaves,
    };
    let within_limit = || leaves.load(Ordering::Relaxed) <= limit;

    let mut open = VecDeque::from([Task { node: Node::root(operation, &cases.root), status: None }]);
    let mut found = {
        let mut search = search(2);
        while open.len() < FRONTIER
            && within_limit()
            && let Some(task) = open.pop_front()
        {
            open.extend(search.expand(task));
        }
        search.found
    };
    let open = Vec::from(open);
    let finish = |chunk: &[Task]| {
        let (mut search, mut stack) = (search(CHUNKS), Vec::from_iter(chunk.iter().rev().cloned()));
        while within_limit()
            && let Some(task) = stack.pop()
        {
            stack.extend(search.expand(task).into_iter().rev());
        }
        search.found
    };
    found.par_extend(
        open.par_chunks(open.len().div_ceil(CHUNKS).max(1)).with_max_len(1).flat_map_iter(finish),
    );
    within_limit().then_some(found)
}

#[derive(Clone)]
struct Task<'a> {
    node: Node<'a>,
    /// Known in advance where the parent's answer carries over.
    status: Option<Status>,
}

struct Search<'a> {
    model: &'a Model,
    cases: &'a Cases,
    session: Session,
    found: Vec<Domain>,
    patience: Patience,
    /// How many domains all chunks have found that are not infeasible.
    leaves: &'a AtomicUsize,
}

impl Search<'_> {
    /// Decides a node, and either records it as a domain or returns its children.
    fn expand<'n>(&mut self, Task { mut node, status }: Task<'n>) -> Vec<Task<'n>> {
        node.prune();
        // The unsplit root is the hardest question, and its children answer it.
        let is_root = node.path.is_empty() && !node.is_leaf() && node.clash.is_none();
        let status = status.or_else(|| (!is_root).then(|| self.decide(&node)));
        let is_final = match status {
            Some(Status::Infeasible(_)) => true,
            Some(Status::Unknown(_)) => self.patience.is_thin(),
            _ => false,
        };
        if let Some(status) = status.as_ref().filter(|_| is_final || node.is_leaf()) {
            self.record(&node, status.clone());
            return Vec::new();
        }
        let parent = node.clone();
        match node.next_step() {
            Some(Step::Choose(choice)) => self.inherit(&parent, status.as_ref(), node.choosing(choice)),
            Some(Step::Also(alternative)) => self.also(node, status, alternative),
            None => Vec::new(),
        }
    }

    fn also<'n>(
        &mut self,
        node: Node<'n>,
        status: Option<Status>,
        alternative: &'n Alternative,
    ) -> Vec<Task<'n>> {
        let mut tasks = self.inherit(&node, status.as_ref(), vec![node.taking(alternative)]);
        let both = &mut tasks[0];
        if let Status::Infeasible(_) = both.status.get_or_insert_with(|| self.decide(&both.node)) {
            // Then the node already says that the alternative is not true.
            tasks.push(Task { node, status });
        } else {
            let mut only = node.clone();
            only.exclude(alternative);
            tasks.extend(self.inherit(&node, status.as_ref(), vec![only]));
        }
        tasks
    }

    /// Hands the parent's witness to the child in which it lies.
    fn inherit<'n>(&self, parent: &Node, status: Option<&Status>, children: Vec<Node<'n>>) -> Vec<Task<'n>> {
        let mut known: Option<FxHashSet<Term>> = None;
        let mut fits = |child: &Node| {
            let Some(Status::Feasible(values)) = status.filter(|_| child.clash.is_none()) else {
                return false;
            };
            let known = known.get_or_insert_with(|| parent.query().into_iter().collect());
            let holds = |literal| {
                known.contains(literal) || truth(&self.model.theory, literal, values) == Truth::True
            };
            child.query().iter().all(holds)
        };
        children
            .into_iter()
            .map(|node| Task { status: status.filter(|_| fits(&node)).cloned(), node })
            .collect()
    }

    fn decide(&mut self, node: &Node) -> Status {
        if let Some(clash) = &node.clash {
            return Status::Infeasible(clash.to_vec());
        }
        if let Some(guard) =
            node.exceptional.filter(|guard| self.session.refutes(std::slice::from_ref(guard)))
        {
            return Status::Infeasible(vec![guard.clone()]);
        }
        self.patience.decide(&mut self.session, &node.query())
    }

    fn record(&mut self, node: &Node, status: Status) {
        let literals = match status {
            Status::Infeasible(_) if node.exceptional.is_some() => return,
            Status::Infeasible(_) => node.decided(),
            _ => {
                self.leaves.fetch_add(1, Ordering::Relaxed);
                node.query()
            }
        };
        self.found.push(Domain {
            name: self.cases.name(&node.path),
            path: node.path.clone(),
            literals,
            status,
        });
    }
}

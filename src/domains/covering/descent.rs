//! Finding one domain that meets some targets.
//!
//! A whole path is guessed first, since that costs one question if it is right.

use itertools::Itertools;
use zoracle_grammar::core::Term;
use zoracle_solver::Session;

use super::targets::Target;
use crate::domains::node::{Node, Step};
use crate::domains::patience::Patience;
use crate::domains::{Path, Status};

/// After this many wrong guesses, or this many nodes, each step is checked as it is made.
const MAX_GUESSES: usize = 8;
const MAX_NODES: usize = 2000;

pub(super) struct Descent<'a> {
    root: Node<'a>,
    session: Session,
    /// Sets of literals that cannot be true together.
    cores: Vec<Vec<Term>>,
    patience: Patience,
    /// The latest leaf found. Its cases are the likeliest to go with the next targets.
    latest: Path,
}

impl<'a> Descent<'a> {
    pub fn new(root: Node<'a>, session: Session) -> Descent<'a> {
        Descent { root, session, cores: Vec::new(), patience: Patience::default(), latest: Path::new() }
    }

    /// A leaf that meets the targets and takes the `liked` cases where it can, or why there is none.
    pub fn find(&mut self, targets: &[&Target], liked: &Path) -> Result<(Node<'a>, Status), Status> {
        let liked = if liked.is_empty() { self.latest.clone() } else { liked.clone() };
        let found = self.guess(targets, &liked).map_or_else(|| self.step_by_step(targets, &liked), Ok)?;
        self.latest = found.0.path.clone();
        Ok(found)
    }

    fn guess(&mut self, targets: &[&Target], liked: &Path) -> Option<(Node<'a>, Status)> {
        let (mut stack, mut guesses) = (vec![self.root.clone()], 0);
        for _ in 0..MAX_NODES {
            let node = stack.pop().filter(|_| guesses < MAX_GUESSES)?;
            if node.has_one_of(&self.cores) {
                continue;
            }
            if !node.is_leaf() {
                stack.extend(children(node, targets, liked).into_iter().rev());
            } else if targets.iter().all(|target| target.is_met_by(&node.path)) {
                guesses += 1;
                match self.patience.glance(&mut self.session, &node.query())? {
                    Status::Infeasible(core) => self.cores.push(core),
                    Status::Unknown(_) => guesses += MAX_GUESSES / 4,
                    feasible => return Some((node, feasible)),
                }
            }
        }
        None
    }

    fn step_by_step(&mut self, targets: &[&Target], liked: &Path) -> Result<(Node<'a>, Status), Status> {
        let wanted = targets.iter().flat_map(|target| target.literals.clone()).collect_vec();
        let mut candidates = vec![self.root.clone()];
        loop {
            let mut failure = Status::Unknown("no path through its cases was found".into());
            let next = candidates.into_iter().find_map(|node| {
                match self.decide(&[node.query(), wanted.clone()].concat()) {
                    feasible @ Status::Feasible(_) => return Some((node, feasible)),
                    infeasible @ Status::Infeasible(_) if node.path.is_empty() => failure = infeasible,
                    Status::Infeasible(_) => {}
                    unknown => failure = unknown,
                }
                None
            });
            let (node, feasible) = next.ok_or(failure)?;
            if node.is_leaf() {
                return Ok((node, feasible));
            }
            candidates = children(node, targets, liked);
        }
    }

    fn decide(&mut self, query: &[Term]) -> Status {
        let status = self.patience.decide(&mut self.session, query);
        if let Status::Infeasible(core) = &status {
            self.cores.push(core.clone());
        }
        status
    }
}

/// The children that neither clash nor miss a target, the most promising first.
fn children<'a>(mut node: Node<'a>, targets: &[&Target], liked: &Path) -> Vec<Node<'a>> {
    let is_wanted = |case: u32| targets.iter().any(|target| target.path.contains(&case));
    let is_barred = |case: u32| targets.iter().any(|target| target.key() == (case, false));
    let mut children = match node.next_step() {
        Some(Step::Choose(choice)) => {
            let cases = choice.alternatives.iter().map(|alternative| alternative.case).collect_vec();
            let indices = match cases.iter().position(|&case| is_wanted(case)) {
                Some(wanted) if choice.exclusive => wanted..wanted + 1,
                Some(wanted) => 0..wanted + 1,
                None => 0..cases.len(),
            };
            let rank = |&index: &usize| (!is_wanted(cases[index]), !liked.contains(&cases[index]));
            let indices = indices.filter(|&index| !is_barred(cases[index])).sorted_by_key(rank);
            indices.map(|index| node.first_true(choice, index)).collect()
        }
        Some(Step::Also(alternative)) => {
            let both = node.taking(alternative);
            if both.clash.is_none() {
                node.exclude(alternative);
            }
            match alternative.case {
                case if is_wanted(case) => vec![both],
                case if is_barred(case) => vec![node],
                case if liked.contains(&case) => vec![both, node],
                _ => vec![node, both],
            }
        }
        None => Vec::new(),
    };
    children.retain(|child| child.clash.is_none());
    children
}

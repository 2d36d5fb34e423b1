//! Operations and branches that can never run, and branches that overlap.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Label, Op, Term};

use super::{Probe, Rule};
use crate::domains::terms::mentions_results;

/// So many disjunctions of one operation are examined, outermost first.
const MAX_DISJUNCTIONS: usize = 64;

/// One side of a written disjunction.
pub(super) struct Branch {
    pub term: Term,
    /// The operation's body, where each disjunction on the way to this branch takes that way.
    pub body: Term,
}

/// The branches of each disjunction that must be true, apart from those within invariants.
pub(super) fn disjunctions(probe: &Probe) -> Vec<Vec<Branch>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = std::collections::VecDeque::from([(probe.operation.body.clone(), Vec::new())]);
    while let Some((term, path)) = pending.pop_front().filter(|_| found.len() < MAX_DISJUNCTIONS) {
        let is_positive =
            matches!(term.kind(), Kind::Op(Op::And | Op::Or, _) | Kind::Bind(Binder::Exists, _));
        if !is_positive || probe.model.is_context(&term) {
            continue;
        }
        let paths =
            term.children().enumerate().map(|(index, child)| (child.clone(), [&path[..], &[index]].concat()));
        let paths = paths.collect_vec();
        if matches!(term.as_op(), Some((Op::Or, [_, _, ..]))) {
            // One disjunction in several places would be live in one and dead in another.
            if !seen.insert(term.span()) && !term.span().is_nowhere() {
                found.retain(|branches: &Vec<Branch>| branches[0].term.span() != paths[0].0.span());
                continue;
            }
            let branch = |(term, path): &(Term, Vec<usize>)| Branch {
                term: term.clone(),
                body: taking(&probe.operation.body, path),
            };
            found.push(paths.iter().map(branch).collect());
        }
        pending.extend(paths);
    }
    found
}

fn taking(term: &Term, path: &[usize]) -> Term {
    let Some((&way, rest)) = path.split_first() else { return term.clone() };
    if let Some((Op::Or, branches)) = term.as_op() {
        return taking(&branches[way], rest);
    }
    let mut index = 0..;
    term.map_children(|child| if index.next() == Some(way) { taking(child, rest) } else { child.clone() })
}

impl Branch {
    /// Its schema's name, or else its text.
    pub fn name(&self, probe: &Probe) -> String {
        let named = |term: &Term| match term.label() {
            Some(Label::Schema { name, strokes }) => Some(format!("{name}{strokes}")),
            _ => None,
        };
        let parts = self.term.children().filter(|_| matches!(self.term.as_op(), Some((Op::And, _))));
        let parts = parts.map(named).collect::<Option<Vec<_>>>().filter(|names| !names.is_empty());
        named(&self.term).or(parts.map(|names| names.join(" ∧ "))).unwrap_or_else(|| probe.text(&self.term))
    }
}

pub(super) fn can_run(probe: &mut Probe) -> bool {
    let step = [probe.step(&probe.operation.body)];
    let is_dead = probe.is_impossible(Rule::DeadOperation, &step);
    if is_dead {
        let message = format!("it can never run: {}", probe.clash(&step));
        probe.remark(Rule::DeadOperation, probe.operation.span, message, None);
    }
    !is_dead
}

pub(super) fn dead(probe: &mut Probe) {
    let mut dead: Vec<Term> = Vec::new();
    for branch in disjunctions(probe).into_iter().flatten() {
        if dead.iter().any(|outer| outer.subterms().iter().any(|inner| inner.id() == branch.term.id())) {
            continue;
        }
        let step = [probe.step(&branch.body)];
        if probe.is_impossible(Rule::DeadBranch, &step) {
            let message =
                format!("the branch `{}` can never be taken: {}", branch.name(probe), probe.clash(&step));
            probe.remark(Rule::DeadBranch, branch.term.span(), message, None);
            dead.push(branch.term);
        } else {
            probe.live.push(branch.term.span());
        }
    }
}

/// Two branches that give results, both open to one call.
pub(super) fn overlapping(probe: &mut Probe) {
    let twins = probe.operation.twins();
    for branches in disjunctions(probe) {
        let branches =
            branches.iter().filter(|branch| mentions_results(probe.operation, &branch.term)).collect_vec();
        for (index, first) in branches.iter().enumerate() {
            let step = probe.step(&first.body);
            let later = branches[index + 1..]
                .iter()
                .map(|other| probe.step(&other.body).substitute(&twins))
                .collect_vec();
            let overlap = later.iter().zip(&branches[index + 1..]).find_map(|(other, second)| {
                let values = probe.example(Rule::OverlappingBranches, &[step.clone(), other.clone()], &[])?;
                Some((second, values))
            });
            if let Some((second, values)) = overlap {
                let (first_name, second_name) = (first.name(probe), second.name(probe));
                let message =
                    format!("the branches `{first_name}` and `{second_name}` both apply to some calls");
                probe.remark(
                    Rule::OverlappingBranches,
                    first.term.span(),
                    message,
                    Some(probe.call(&values)),
                );
                break;
            }
        }
    }
}

//! Combining partitions: adding them up, or multiplying them into a pruned test tree.

use std::sync::Arc;

use itertools::Itertools;
use zoracle_grammar::core::Term;
use zoracle_solver::eval::truth;
use zoracle_solver::{Assignment, Outcome, Session, Truth};

use super::{Aim, Partition, Subject};
use crate::domains::Facts;
use crate::domains::terms::not_true;

/// The most classes that crossing makes for one operation. Further partitions add up.
const MAX_CLASSES: usize = 1000;

type Tagged<T> = (&'static str, T);

pub(super) fn added(partitions: Vec<Tagged<Partition>>) -> Vec<Tagged<Aim>> {
    partitions.into_iter().flat_map(|(tactic, aims)| aims.into_iter().map(move |aim| (tactic, aim))).collect()
}

/// The leaves of the test tree of one of so many domains.
pub(super) fn crossed(
    subject: &Subject,
    partitions: Vec<Tagged<Partition>>,
    domains: usize,
) -> Vec<Tagged<Aim>> {
    let mut tree = Tree { subject, session: subject.model.session_among(subject.operation, domains) };
    let mut classes =
        vec![Class { texts: Vec::new(), literals: Vec::new(), facts: subject.facts.clone(), witness: None }];
    let mut left = Vec::new();
    let predicates =
        |(_, aims): &Tagged<Partition>| aims.iter().map(|aim| aim.predicate.clone()).collect_vec();
    for (tactic, aims) in partitions.into_iter().unique_by(predicates) {
        if aims.iter().any(|aim| aim.most.is_some() || aim.optional)
            || classes.len() * (aims.len() + 1) > MAX_CLASSES / domains
        {
            left.push((tactic, aims));
        } else {
            classes = classes.iter().flat_map(|class| tree.children(class, &aims)).collect();
        }
    }
    let leaves = classes
        .into_iter()
        .filter(|class| !class.texts.is_empty())
        .map(|class| ("cross", Aim::new(class.texts.join(", "), Term::and(class.literals))));
    leaves.chain(added(left)).collect()
}

#[derive(Clone)]
struct Class {
    texts: Vec<String>,
    literals: Vec<Term>,
    facts: Facts,
    witness: Option<Arc<Assignment>>,
}

struct Tree<'a> {
    subject: &'a Subject<'a>,
    session: Session,
}

impl Tree<'_> {
    /// A child for each aim and one for none of them, without those that are proved empty.
    fn children(&mut self, class: &Class, aims: &[Aim]) -> Vec<Class> {
        if aims.iter().any(|aim| class.facts.entail(&aim.predicate)) {
            return vec![class.clone()];
        }
        let open = aims.iter().filter(|aim| !class.facts.refute(&aim.predicate)).collect_vec();
        let none = Term::and(open.iter().map(|aim| not_true(&aim.predicate)));
        let cases = open.iter().map(|aim| (Some(&aim.text), &aim.predicate)).chain([(None, &none)]);
        cases.filter_map(|(text, predicate)| self.child(class, text, predicate)).collect()
    }

    fn child(&mut self, class: &Class, text: Option<&String>, predicate: &Term) -> Option<Class> {
        let mut child = class.clone();
        child.texts.extend(text.cloned());
        child.literals.extend(predicate.conjuncts());
        child.facts = class.facts.with(std::slice::from_ref(predicate));
        let theory = &self.subject.model.theory;
        if class.witness.as_ref().is_none_or(|values| truth(theory, predicate, values) != Truth::True) {
            child.witness = match self.session.decide(&[self.subject.literals, &child.literals].concat()) {
                Outcome::Witness(values) => Some(Arc::new(values)),
                Outcome::Impossible(_) => return None,
                Outcome::Unknown(_) => None,
            };
        }
        Some(child)
    }
}

//! Unit propagation: strikes from each disjunction the cases that other facts rule out.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Op, Term};

use super::reduce::{Facts, Origins};

#[derive(Default)]
pub(super) struct Propagator {
    cases: FxHashMap<Term, Rc<[Term]>>,
}

/// What the facts say of predicates: that one is true, or that it is not, and from where that follows.
struct Knowledge<'a>(FxHashMap<Key<'a>, (bool, &'a Origins)>);

/// A predicate, in a form that gives its opposite without building a term.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Op(Op, &'a [Term]),
    Other(&'a Term),
}

impl Propagator {
    /// Facts that are true in the same places. Fails with the origins of a contradiction.
    pub fn propagate(&mut self, mut facts: Facts) -> Result<Facts, Origins> {
        loop {
            let knowledge = Knowledge::of(&facts)?;
            let mut changes = Vec::new();
            for (at, (fact, origins)) in facts.iter().enumerate() {
                let cases = self.cases(fact);
                let statuses: Vec<_> = cases.iter().map(|case| knowledge.status(case)).collect();
                if statuses.iter().flatten().any(|(is_true, _)| *is_true) {
                    changes.push((at, Vec::new(), Origins::new()));
                } else if statuses.iter().any(Option::is_some) {
                    let used = statuses.iter().flatten().flat_map(|(_, origins)| origins).chain(origins);
                    let origins = used.copied().sorted().dedup().collect();
                    let open = cases.iter().zip(&statuses).filter(|(_, status)| status.is_none());
                    let open: Vec<Term> = open.map(|(case, _)| case.clone()).collect();
                    if open.is_empty() {
                        return Err(origins);
                    }
                    changes.push((at, Term::or(open).at(fact.span()).conjuncts(), origins));
                }
            }
            if changes.is_empty() {
                return Ok(facts);
            }
            let mut changes = changes.into_iter().peekable();
            for (at, (fact, origins)) in std::mem::take(&mut facts).into_iter().enumerate() {
                let (_, conjuncts, origins) =
                    changes.next_if(|change| change.0 == at).unwrap_or((at, vec![fact], origins));
                for conjunct in conjuncts {
                    facts.entry(conjunct).or_insert_with(|| origins.clone());
                }
            }
        }
    }

    /// The predicates of which a disjunction says that one is true. Other facts have none.
    pub fn cases(&mut self, fact: &Term) -> Rc<[Term]> {
        let cases = || match fact.as_op() {
            Some((Op::Or, cases)) => cases.into(),
            Some((Op::Implies, [condition, result])) => [condition.negated(), result.clone()].into(),
            Some((Op::Not, [inner])) => match inner.as_op() {
                Some((Op::And, parts)) => parts.iter().map(Term::negated).collect(),
                Some((Op::Holds, [inner])) if let Some((Op::And, parts)) = inner.as_op() => {
                    parts.iter().map(Term::not_true).collect()
                }
                _ => Rc::default(),
            },
            _ => Rc::default(),
        };
        self.cases.entry(fact.clone()).or_insert_with(cases).clone()
    }
}

impl<'a> Knowledge<'a> {
    fn of(facts: &'a Facts) -> Result<Knowledge<'a>, Origins> {
        let mut known = FxHashMap::default();
        for (fact, origins) in facts {
            let denied = match fact.as_op() {
                Some((Op::Not, [inner])) if let Some((Op::Holds, [inner])) = inner.as_op() => {
                    Some(Key::of(inner))
                }
                Some((Op::Not, [inner])) => Some(Key::of(inner)),
                Some((op, args)) => op.opposite().map(|opposite| Key::Op(opposite, args)),
                None => None,
            };
            for (key, is_true) in denied.map(|key| (key, false)).into_iter().chain([(Key::of(fact), true)]) {
                let (known, other) = *known.entry(key).or_insert((is_true, origins));
                if known != is_true {
                    return Err(origins.iter().chain(other).copied().collect());
                }
            }
        }
        Ok(Knowledge(known))
    }

    /// Whether the predicate is true, or else not true, if that is known.
    fn status(&self, predicate: &'a Term) -> Option<(bool, Origins)> {
        if let Some(&(is_true, origins)) = self.0.get(&Key::of(predicate)) {
            return Some((is_true, origins.clone()));
        }
        match predicate.as_op()? {
            (Op::Holds, [inner]) => self.status(inner),
            (Op::Not, [inner]) => {
                let (is_true, origins) = self.status(inner)?;
                (is_true || inner.is_total()).then_some((!is_true, origins))
            }
            (op @ (Op::And | Op::Or), parts) => {
                let (decisive, mut all) = (op == Op::Or, Some(Origins::new()));
                for part in parts {
                    match (self.status(part), &mut all) {
                        (Some((is_true, origins)), _) if is_true == decisive => {
                            return Some((decisive, origins));
                        }
                        (Some((_, origins)), Some(all)) => all.extend(origins),
                        _ => all = None,
                    }
                }
                Some((!decisive, all?))
            }
            _ => None,
        }
    }
}

impl Key<'_> {
    fn of(predicate: &Term) -> Key<'_> {
        predicate.as_op().map_or(Key::Other(predicate), |(op, args)| Key::Op(op, args))
    }
}

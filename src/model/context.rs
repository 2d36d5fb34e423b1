//! Telling an operation's context, its declarations and state invariants, from its body.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Label, Name, Op, Term, Var};

use super::discovery::paired_states;

/// The schemas whose predicates are state invariants.
#[derive(Clone, Debug)]
pub(super) struct Invariants(FxHashSet<Name>);

impl Invariants {
    /// The `states`, every schema that some other has before and after, and all that those include.
    pub fn of(spec: &Spec, states: &[Name]) -> Invariants {
        let mut pending =
            spec.schemas.values().flat_map(paired_states).chain(states.iter().cloned()).collect_vec();
        let mut names = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if let Some(schema) = spec.schemas.get(&name)
                && names.insert(name)
            {
                pending.extend(schema.uses.iter().map(|(used, _)| used.clone()));
            }
        }
        Invariants(names)
    }

    pub fn covers(&self, term: &Term) -> bool {
        match term.label() {
            Some(Label::Declaration) => true,
            Some(Label::Schema { name, .. }) => self.0.contains(name),
            _ => false,
        }
    }

    /// The conjuncts of the context that hold in every branch, and the predicate without them.
    pub fn separate(&self, predicate: &Term) -> (Vec<Term>, Term) {
        let context = self.common(predicate, &mut FxHashMap::default());
        let body = without(predicate, &context.iter().collect(), &[], &mut FxHashMap::default());
        (context, body)
    }

    fn common(&self, term: &Term, memo: &mut FxHashMap<usize, Vec<Term>>) -> Vec<Term> {
        if let Some(done) = memo.get(&term.id()) {
            return done.clone();
        }
        let mut parts = term.children().map(|child| self.common(child, memo));
        let found = match term.kind() {
            _ if self.covers(term) => term.conjuncts(),
            Kind::Op(Op::And, _) => parts.flatten().unique().collect(),
            Kind::Op(Op::Or, _) => parts.next().map_or_else(Vec::new, |first| parts.fold(first, shared)),
            Kind::Bind(Binder::Exists, scope) => {
                parts.flatten().filter(|c| !c.mentions_any(&scope.vars)).unique().collect()
            }
            _ => Vec::new(),
        };
        memo.insert(term.id(), found.clone());
        found
    }
}

fn shared(mut these: Vec<Term>, those: Vec<Term>) -> Vec<Term> {
    let those: FxHashSet<Term> = those.into_iter().collect();
    these.retain(|term| those.contains(term));
    these
}

/// The predicate with the `known` conjuncts taken out of each branch.
fn without(term: &Term, known: &FxHashSet<&Term>, bound: &[Var], memo: &mut FxHashMap<usize, Term>) -> Term {
    if let Some(done) = memo.get(&term.id()) {
        return done.clone();
    }
    let result = match term.kind() {
        Kind::Op(Op::And, conjuncts) => {
            let unknown = conjuncts.iter().filter(|c| !known.contains(c) || c.mentions_any(bound));
            let rest = unknown.map(|conjunct| without(conjunct, known, bound, memo));
            term.with_kind(Kind::Op(
                Op::And,
                rest.filter(|conjunct| conjunct.as_bool() != Some(true)).collect(),
            ))
        }
        Kind::Op(Op::Or, _) => term.map_children(|branch| without(branch, known, bound, memo)),
        Kind::Bind(Binder::Exists, scope) => {
            let (bound, memo) = ([bound, &scope.vars].concat(), &mut FxHashMap::default());
            term.map_children(|part| without(part, known, &bound, memo))
        }
        _ => term.clone(),
    };
    memo.insert(term.id(), result.clone());
    result
}

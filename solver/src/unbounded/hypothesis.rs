//! The collections on which it matters that `#` is defined, as it is on those that a program holds.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Type};

use crate::Theory;

/// The variables and given sets whose finiteness the predicates can observe, and do not state.
pub fn hypotheses(theory: &Theory, predicates: &[Term]) -> Vec<Term> {
    let conjuncts: Vec<Term> = predicates.iter().flat_map(Term::conjuncts).collect();
    let observed = conjuncts.iter().flat_map(|conjunct| {
        let is_closed = |set: &Term| set.free_vars().iter().all(|var| conjunct.mentions(var));
        let sets = observed_sizes(conjunct).map(move |set| if is_closed(set) { set } else { conjunct });
        sets.unique().flat_map(|term| collections(theory, term))
    });
    let is_stated = |set: &Term| conjuncts.iter().any(|conjunct| compares_size_of(conjunct, set));
    observed.unique().filter(|set| !is_stated(set)).collect()
}

/// Whether a predicate may be able to tell an undefined `#` from a defined one.
pub fn observes_size(predicate: &Term) -> bool {
    observed_sizes(predicate).next().is_some()
}

/// Whether, in a term's parts, being undefined counts as being false.
pub fn is_observer(term: &Term) -> bool {
    matches!(term.kind(), Kind::Op(Op::Holds, _) | Kind::Bind(Binder::Set, _))
}

/// The arguments of each `#` under an observer.
fn observed_sizes(predicate: &Term) -> impl Iterator<Item = &Term> {
    let parts = predicate.subterms();
    let size_of = |term: &Term| matches!(term.as_op(), Some((Op::Card, _)));
    let counts = parts.iter().any(|term| size_of(term));
    let observed = parts.into_iter().filter(move |term| counts && is_observer(term)).flat_map(Term::subterms);
    observed.filter(move |term| size_of(term)).flat_map(Term::children)
}

fn compares_size_of(conjunct: &Term, set: &Term) -> bool {
    let is_size = |side: &Term| matches!(side.as_op(), Some((Op::Card, [counted])) if counted == set);
    conjunct.as_op().is_some_and(|(op, sides)| op.is_strict() && sides.iter().any(is_size))
        && !set.ty().element().is_some_and(Type::holds_sets)
}

/// The variables of a term that hold sets, and the given sets of which it may take every element.
fn collections(theory: &Theory, term: &Term) -> Vec<Term> {
    let vars = term.free_vars().iter().filter(|var| var.ty.holds_sets() && theory.recursive(var).is_none());
    let whole = term.subterms().into_iter().flat_map(|part| match part.kind() {
        Kind::Op(Op::Carrier | Op::ReflexiveClosure | Op::Iterate | Op::BigIntersect, _) => vec![part.ty()],
        Kind::Bind(_, scope) => {
            let guard = scope.guard.conjuncts();
            let is_drawn = |var| {
                guard
                    .iter()
                    .any(|fact| matches!(fact.as_op(), Some((Op::In, [x, _])) if x.as_var() == Some(var)))
            };
            scope.vars.iter().filter(|&var| !is_drawn(var)).map(|var| &var.ty).collect()
        }
        _ => Vec::new(),
    });
    let givens = theory.spec().given_sets_within(whole).into_iter();
    vars.map(Term::var).chain(givens.map(|given| Term::carrier(Type::Given(given.clone())))).collect()
}

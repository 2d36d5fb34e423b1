//! Helps a proof where an ∃ is both asserted and denied, as in the disjoint cases of a disjunction
//! that hides a variable. The solver would not think of trying the same set for both.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Substitution, Term, Var};

/// Above every tag that renaming gives, and below those of parameters and constants.
const FIRST_TAG: u32 = 1 << 30;
const MOST_INSTANCES: usize = 6;

/// Facts that have a witness if these do: each asserted ∃ is given new variables, and each denied
/// one is denied of those that have its variables' names. Nothing if no denied one matches.
pub(super) fn instantiated(facts: &[Term]) -> Option<Vec<Term>> {
    let mut chosen: Vec<Var> = Vec::new();
    let mut open = |scope: &Scope| {
        let mut new = |var: &Var| {
            Term::var(chosen.push_mut(Var { tag: FIRST_TAG + chosen.len() as u32, ..var.clone() }))
        };
        let values = scope.vars.iter().map(|var| (var.clone(), new(var))).collect();
        Some(Term::and([scope.guard.clone(), scope.body.clone()]).substitute(&values))
    };
    let opened: Vec<Term> = facts.iter().map(|fact| replace(fact, true, &mut open)).collect();
    let denied: Vec<Term> =
        opened.iter().map(|fact| replace(fact, false, &mut |scope| instances(scope, &chosen))).collect();
    (denied != opened).then_some(denied)
}

/// A disjunction that implies the ∃.
fn instances(scope: &Scope, chosen: &[Var]) -> Option<Term> {
    let namesakes = |var: &Var| {
        let alike = chosen.iter().filter(|other| (&other.name, &other.ty) == (&var.name, &var.ty));
        alike.map(|other| (var.clone(), Term::var(other))).collect_vec()
    };
    let candidates =
        scope.vars.iter().map(namesakes).filter(|candidates| !candidates.is_empty()).collect_vec();
    let body = Term::and([scope.guard.clone(), scope.body.clone()]);
    let instance =
        |values: Vec<(Var, Term)>| body.substitute(&Substitution::from_iter(values)).hiding(&scope.vars);
    (!candidates.is_empty()).then(|| {
        Term::or(candidates.into_iter().multi_cartesian_product().take(MOST_INSTANCES).map(instance))
    })
}

/// Replaces each ∃ that stands under nothing but connectives, among them an `even` number of negations or an odd one.
fn replace(term: &Term, even: bool, change: &mut dyn FnMut(&Scope) -> Option<Term>) -> Term {
    match term.kind() {
        Kind::Op(Op::And | Op::Or | Op::Holds, _) => term.map_children(|part| replace(part, even, change)),
        Kind::Op(Op::Not, _) => term.map_children(|part| replace(part, !even, change)),
        Kind::Bind(Binder::Exists, scope) if even && let Some(changed) = change(scope) => {
            replace(&changed, even, change)
        }
        _ => term.clone(),
    }
}

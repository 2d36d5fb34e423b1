//! Helps to refute an axiom about all collections, by trying it on the smallest. The solver does
//! not invent a collection.

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};

/// How many axioms of one group are tried.
const MOST_AXIOMS: usize = 2;

/// Lists of facts that follow from these, place by place. In each, one axiom about all collections
/// speaks only of those with at most one member, and the other such axioms are left out.
pub(super) fn on_specimens(facts: &[Term]) -> impl Iterator<Item = Vec<Term>> {
    let axioms = facts.iter().filter(|fact| over_collections(fact).is_some()).take(MOST_AXIOMS);
    axioms.map(|chosen| {
        let weakened = |fact: &Term| match over_collections(fact) {
            Some((scope, member)) if fact == chosen => instances(scope, member),
            Some(_) => Term::bool(true),
            None => fact.clone(),
        };
        facts.iter().map(weakened).collect()
    })
}

/// The scope of an axiom `∀ s : ℙ X • …`, and the type `X`.
fn over_collections(fact: &Term) -> Option<(&Scope, &Type)> {
    let Kind::Bind(Binder::Forall, scope) = fact.kind() else { return None };
    let [collection] = &scope.vars[..] else { return None };
    let is_axiom = !fact.free_vars().is_empty() && fact.free_vars().iter().all(Var::is_global);
    Some((scope, collection.ty.element().filter(|_| is_axiom)?))
}

fn instances(scope: &Scope, member: &Type) -> Term {
    let claim = Term::pred(Op::Implies, [scope.guard.clone(), scope.body.clone()]);
    let claimed_of = |members| claim.replace(&scope.vars[0], &Term::set(members, member.clone()));
    let mut leaves = Vec::new();
    let single = claimed_of(Some(specimen(member, &mut leaves)));
    let single =
        if leaves.is_empty() { single } else { Term::bind(Binder::Forall, leaves, Term::bool(true), single) };
    Term::and([claimed_of(None), single])
}

/// A value whose collections are empty, and whose other leaves are new variables.
fn specimen(ty: &Type, leaves: &mut Vec<Var>) -> Term {
    match ty {
        Type::Set(_) if let Some(member) = ty.element() => Term::set([], member.clone()),
        Type::Tuple(_) | Type::Record(_) => {
            let parts: Vec<Term> = ty.parts().into_iter().map(|part| specimen(part, leaves)).collect();
            Term::op(Op::Tuple, parts, ty.clone())
        }
        _ => {
            let leaf = Var::local(format!("leaf{}", leaves.len()), ty.clone());
            Term::var(leaves.push_mut(leaf))
        }
    }
}

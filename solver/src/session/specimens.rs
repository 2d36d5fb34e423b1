//! Helps to refute an axiom about all collections, by trying it on the smallest. The solver does
//! not invent a collection.

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};

/// How many axioms of one group are tried.
const MOST_AXIOMS: usize = 2;

/// What stands at the leaves of a collection's one member.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaves {
    /// Zero for a number and the first constant for a free type, which leaves little to guess.
    /// Only the facts about the axiom's own constants go with these.
    Plain,
    Any,
}

/// Lists of facts that follow from these, place by place. In each, one axiom about all collections
/// speaks only of those with at most one member, and the other such axioms are left out.
pub(super) fn on_specimens(spec: &Spec, facts: &[Term]) -> Vec<Vec<Term>> {
    let axioms = facts.iter().filter(|fact| over_collections(fact).is_some()).take(MOST_AXIOMS);
    let trials =
        [Leaves::Plain, Leaves::Any].into_iter().cartesian_product(axioms).map(|(leaves, chosen)| {
            let weakened = |fact: &Term| match over_collections(fact) {
                Some((scope, member)) if fact == chosen => {
                    Specimen { spec, leaves, vars: Vec::new() }.instances(scope, member)
                }
                Some(_) => Term::bool(true),
                None if leaves == Leaves::Plain
                    && fact.free_vars().iter().any(|var| !chosen.mentions(var)) =>
                {
                    Term::bool(true)
                }
                None => fact.clone(),
            };
            facts.iter().map(weakened).collect::<Vec<_>>()
        });
    trials.unique().collect()
}

/// The scope of an axiom `∀ s : ℙ X • …`, and the type `X`.
fn over_collections(fact: &Term) -> Option<(&Scope, &Type)> {
    let Kind::Bind(Binder::Forall, scope) = fact.kind() else { return None };
    let [collection] = &scope.vars[..] else { return None };
    let is_axiom = !fact.free_vars().is_empty() && fact.free_vars().iter().all(Var::is_global);
    Some((scope, collection.ty.element().filter(|_| is_axiom)?))
}

struct Specimen<'a> {
    spec: &'a Spec,
    leaves: Leaves,
    vars: Vec<Var>,
}

impl Specimen<'_> {
    fn instances(mut self, scope: &Scope, member: &Type) -> Term {
        let claim = Term::pred(Op::Implies, [scope.guard.clone(), scope.body.clone()]);
        let claimed_of = |members| claim.replace(&scope.vars[0], &Term::set(members, member.clone()));
        let mut single = claimed_of(Some(self.value(member)));
        if !self.vars.is_empty() {
            single = Term::bind(Binder::Forall, self.vars, Term::bool(true), single);
        }
        Term::and([claimed_of(None), single])
    }

    /// A value whose collections are empty, and whose other leaves are plain or new variables.
    fn value(&mut self, ty: &Type) -> Term {
        let constant = self.spec.branches(ty).iter().position(|branch| branch.argument.is_none());
        match (ty, self.leaves) {
            (Type::Set(_), _) => Term::op(Op::Set, [], ty.clone()),
            (Type::Tuple(_) | Type::Record(_), _) => {
                Term::op(Op::Tuple, ty.parts().into_iter().map(|part| self.value(part)), ty.clone())
            }
            (Type::Int, Leaves::Plain) => Term::int(0),
            (_, Leaves::Plain) if let Some(branch) = constant => {
                Term::op(Op::Construct(branch as u32), [], ty.clone())
            }
            _ => Term::var(self.vars.push_mut(Var::local(format!("leaf{}", self.vars.len()), ty.clone()))),
        }
    }
}

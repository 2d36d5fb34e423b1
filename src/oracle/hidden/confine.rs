//! Writing the given sets that a row carries into its facts, which outlive the row.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Branch, Kind, Op, Scope, Term, Type, Var};
use zoracle_solver::Value;

/// Facts that say of any given sets what these say of the `carriers`.
///
/// `∀ x : X • f x < c  →  ∀ x : {a, b} • f x < c`
pub fn confined(spec: &Spec, facts: &[Term], carriers: &[(Var, Value)]) -> Vec<Term> {
    let sets =
        Sets { spec, displays: carriers.iter().map(|(set, value)| value.to_term(spec, &set.ty)).collect() };
    let symbols = Term::and(facts.to_vec()).free_vars().to_vec();
    facts.iter().map(|fact| sets.confine(fact)).chain(sets.memberships(&symbols)).collect()
}

struct Sets<'s> {
    spec: &'s Spec,
    /// One for each carried set.
    displays: Vec<Term>,
}

impl Sets<'_> {
    fn confine(&self, term: &Term) -> Term {
        let term = term.map_children(|child| self.confine(child));
        match term.kind() {
            Kind::Op(Op::Carrier, _) => {
                term.ty().element().and_then(|ty| self.values(ty, &[])).unwrap_or(term)
            }
            Kind::Bind(binder, Scope { vars, guard, body }) if self.memberships(vars).next().is_some() => {
                let guard = Term::and(self.memberships(vars).chain([guard.clone()]));
                term.with_kind(Kind::Bind(*binder, Scope { vars: vars.clone(), guard, body: body.clone() }))
            }
            _ => term,
        }
    }

    fn memberships(&self, vars: &[Var]) -> impl Iterator<Item = Term> {
        vars.iter().filter_map(|var| Some(Term::var(var).member_of(&self.values(&var.ty, &[])?)))
    }

    /// All the values of a type, if a carried set limits them. A recursive type is not followed into the
    /// `outer` ones again.
    fn values(&self, ty: &Type, outer: &[&Type]) -> Option<Term> {
        let var = Var::local("t", ty.clone());
        let (whole, within) = (Term::var(&var), [outer, &[ty]].concat());
        let limit = |part: Term| Some(part.member_of(&self.values(part.ty(), &within)?));
        let guards: Vec<Term> = match ty {
            Type::Given(_) => {
                return self.displays.iter().find(|set| set.ty().element() == Some(ty)).cloned();
            }
            Type::Set(element) => {
                return Some(Term::op(Op::Power, [self.values(element, outer)?], Type::set(ty.clone())));
            }
            Type::Free(_) if !outer.contains(&ty) => {
                let in_branch = |(index, branch): (u32, &Branch)| {
                    let argument = branch.argument.as_ref()?.ty().element()?.clone();
                    let limited = limit(Term::op(Op::Open(index), [whole.clone()], argument))?;
                    Some(Term::or([Term::pred(Op::Is(index), [whole.clone()]).negated(), limited]))
                };
                (0..).zip(self.spec.branches(ty)).filter_map(in_branch).collect()
            }
            _ => (0..ty.parts().len()).filter_map(|index| limit(whole.part(index))).collect(),
        };
        (!guards.is_empty()).then(|| Term::bind(Binder::Set, vec![var], Term::and(guards), whole.clone()))
    }
}

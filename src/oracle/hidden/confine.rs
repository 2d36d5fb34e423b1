//! Writing the given sets that a row carries into its facts, which outlive the row.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};
use zoracle_solver::Value;

/// Facts that say of any given sets what these say of the `carriers`.
///
/// `∀ x : X • f x < c  →  ∀ x : {a, b} • f x < c`
pub fn confined(spec: &Spec, facts: &[Term], carriers: &[(Var, Value)]) -> Vec<Term> {
    let sets = Sets(carriers.iter().map(|(set, value)| value.to_term(spec, &set.ty)).collect());
    let symbols = Term::and(facts.to_vec()).free_vars().to_vec();
    facts.iter().map(|fact| sets.confine(fact)).chain(sets.memberships(&symbols)).collect()
}

/// The display of each carried set.
struct Sets(Vec<Term>);

impl Sets {
    fn confine(&self, term: &Term) -> Term {
        let term = term.map_children(|child| self.confine(child));
        match term.kind() {
            Kind::Op(Op::Carrier, _) => term.ty().element().and_then(|ty| self.values(ty)).unwrap_or(term),
            Kind::Bind(binder, Scope { vars, guard, body }) if self.memberships(vars).next().is_some() => {
                let guard = Term::and(self.memberships(vars).chain([guard.clone()]));
                term.with_kind(Kind::Bind(*binder, Scope { vars: vars.clone(), guard, body: body.clone() }))
            }
            _ => term,
        }
    }

    fn memberships(&self, vars: &[Var]) -> impl Iterator<Item = Term> {
        vars.iter().filter_map(|var| Some(Term::var(var).member_of(&self.values(&var.ty)?)))
    }

    /// All the values of a type, if a carried set limits them.
    fn values(&self, ty: &Type) -> Option<Term> {
        match ty {
            Type::Set(element) => Some(Term::op(Op::Power, [self.values(element)?], Type::set(ty.clone()))),
            Type::Tuple(_) | Type::Record(_) => {
                let var = Var::local("t", ty.clone());
                let part = |(index, ty)| Some(Term::var(&var).part(index).member_of(&self.values(ty)?));
                let guards: Vec<Term> = ty.parts().into_iter().enumerate().filter_map(part).collect();
                let all =
                    || Term::bind(Binder::Set, vec![var.clone()], Term::and(guards.clone()), Term::var(&var));
                (!guards.is_empty()).then(all)
            }
            _ => self.0.iter().find(|set| set.ty().element() == Some(ty)).cloned(),
        }
    }
}

//! A function that the goals give point by point, as in `dom f = s ∧ ∀ x : s • f x = x + 1`.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};

use super::implied::{Implied, combined, is_applied};
use super::planner::Planner;
use crate::eval::lazy::{element_type, is_infinite};
use crate::eval::points::is_whole;

impl Planner {
    /// A known set of pairs that the goals put in `var`, and the predicate that they cover the known domain
    /// that the goals give it. Where they do, they are the function.
    pub fn table(&self, var: &Var) -> Option<(Term, Term)> {
        let function = Term::var(var);
        let domain = self.domain(&function).filter(|domain| is_whole(domain) || !is_infinite(domain))?;
        let restated = |condition: &Term| match condition.as_op() {
            Some((Op::In, [key, set])) if is_applied(Op::Dom, &function, set) => key.member_of(&domain),
            _ => condition.clone(),
        };
        let parts = self.implied(var).into_iter().filter_map(|implied| {
            let implied =
                Implied { conditions: implied.conditions.iter().map(restated).collect(), ..implied };
            self.pairs(&function, &implied).filter(|pairs| self.is_known(pairs))
        });
        let parts = parts.collect_vec();
        if is_whole(&domain)
            && let Some(lambda) = by_cases(&parts, &domain)
        {
            return Some(lambda);
        }
        let pairs =
            parts.into_iter().reduce(|a, b| combined(Op::Union, &a, &b)).filter(|_| !is_infinite(&domain))?;
        let covers = Term::op(Op::Dom, [pairs.clone()], domain.ty().clone()).equals(&domain);
        Some((pairs, covers))
    }

    fn domain(&self, function: &Term) -> Option<Term> {
        self.value_of(Op::Dom, function).cloned().or_else(|| {
            self.declared(function).find_map(|set| match set {
                (Op::Arrow(arrow), [from, _]) if arrow.is_total() => Some(from.clone()),
                (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, _) => {
                    let length = self.value_of(Op::Card, function)?.clone();
                    Some(Term::op(Op::Range, [Term::int(1), length], Type::set(Type::Int)))
                }
                _ => None,
            })
        })
    }

    /// All the pairs that the function has at some keys, by one fact.
    fn pairs(&self, function: &Term, implied: &Implied) -> Option<Term> {
        let (Op::Eq, [left, right]) = implied.fact.as_op()? else { return None };
        let (part, value) = if self.is_known(right) { (left, right) } else { (right, left) };
        match part.as_op()? {
            (Op::Apply, [whole, key]) if whole == function => {
                Some(implied.each(&Term::tuple(vec![key.clone(), value.clone()])))
            }
            (Op::DomRestrict | Op::DomSubtract, [_, whole]) if whole == function && implied.is_plain() => {
                Some(value.clone())
            }
            _ => None,
        }
    }
}

/// The parts as one λ with a case for each, and the predicate that some case holds everywhere in the domain.
fn by_cases(parts: &[Term], domain: &Term) -> Option<(Term, Term)> {
    let var = Var::local("key", element_type(domain.ty()).clone())
        .fresh(|var| parts.iter().any(|part| part.mentions(var)));
    let key = Term::var(&var);
    let case = |part: &Term| match part.kind() {
        Kind::Op(Op::Set, pairs)
            if let [pair] = &pairs[..]
                && let Some((Op::Tuple, [at, value])) = pair.as_op() =>
        {
            Some((key.equals(at).holds(), value.clone()))
        }
        Kind::Bind(Binder::Set, Scope { vars, guard, body }) => match (&vars[..], body.as_op()?) {
            ([], (Op::Tuple, [at, value])) => {
                Some((Term::and([guard.clone(), key.equals(at)]).holds(), value.clone()))
            }
            ([own], (Op::Tuple, [at, value])) if at.as_var() == Some(own) => {
                Some((guard.replace(own, &key).holds(), value.replace(own, &key)))
            }
            _ => None,
        },
        _ => None,
    };
    let (conditions, values): (Vec<Term>, Vec<Term>) = parts.iter().map(case).collect::<Option<_>>()?;
    let choose = |otherwise: Term, (condition, value): (&Term, &Term)| {
        Term::op(Op::If, [condition.clone(), value.clone(), otherwise], value.ty().clone())
    };
    let value = conditions.iter().zip(&values).skip(1).fold(values.first()?.clone(), choose);
    let bind = |binder, body| Term::bind(binder, vec![var.clone()], key.member_of(domain), body);
    Some((
        bind(Binder::Set, Term::tuple(vec![key.clone(), value])),
        bind(Binder::Forall, Term::or(conditions)),
    ))
}

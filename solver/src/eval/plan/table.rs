//! A function that the goals give point by point, as in `dom f = s ∧ ∀ x : s • f x = x + 1`.

use zoracle_grammar::core::{Op, Term, Type, Var};

use super::implied::{Implied, combined, is_applied};
use super::planner::Planner;
use crate::eval::lazy::is_infinite;

impl Planner {
    /// A known set of pairs that the goals put in `var`, and the known domain that they give it.
    /// If the pairs cover that domain, they are the function.
    pub fn table(&self, var: &Var) -> Option<(Term, Term)> {
        let function = Term::var(var);
        let domain = self.domain(&function).filter(|domain| !is_infinite(domain))?;
        let restated = |condition: &Term| match condition.as_op() {
            Some((Op::In, [key, set])) if is_applied(Op::Dom, &function, set) => key.member_of(&domain),
            _ => condition.clone(),
        };
        let parts = self.implied(var).into_iter().filter_map(|implied| {
            let implied =
                Implied { conditions: implied.conditions.iter().map(restated).collect(), ..implied };
            self.pairs(&function, &implied).filter(|pairs| self.is_known(pairs))
        });
        Some((parts.reduce(|a, b| combined(Op::Union, &a, &b))?, domain))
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

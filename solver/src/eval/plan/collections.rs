//! The sets, functions, sequences or bags to try for an unknown, narrowed by what other goals say of it.

use zoracle_grammar::core::{Op, Term, Type};

use super::bounds::{Linear, bounds};
use super::planner::Planner;
use super::source::Values;
use super::table::known_value;
use crate::eval::lazy::is_lazy;

impl Planner {
    /// Values among which are all the solutions for `element`, if `set` is a set of collections.
    pub fn collections(&self, element: &Term, set: &Term, sums: &[Linear]) -> Option<Values<Term>> {
        use Op::*;
        let given = |op| {
            self.waiting.iter().find_map(|goal| known_value(goal, op, element, &|term| self.is_known(term)))
        };
        Some(match set.as_op()? {
            (Power | Power1 | Finset | Finset1, [of]) => Values::Subsets(of.clone()),
            (Arrow(arrow), [from, to]) if arrow.is_function() => {
                let bound = self.bound_on_domain(element).filter(|_| !arrow.is_total());
                Values::Functions {
                    from: given(Dom).or(bound).unwrap_or(from).clone(),
                    to: given(Ran).unwrap_or(to).clone(),
                    is_total: arrow.is_total() || given(Dom).is_some(),
                }
            }
            (Arrow(_), sides) => Values::Subsets(Term::op(Cross, sides.to_vec(), element.ty().clone())),
            (Seqs | Seqs1 | InjectiveSeqs, _) if let Some(bag) = given(Items) => {
                Values::Arrangements(bag.clone())
            }
            (op @ (Seqs | Seqs1 | InjectiveSeqs), [of]) => {
                let (mut length, range) = (bounds(&element.card(), sums), given(Ran));
                length
                    .upper
                    .extend(range.filter(|range| op == InjectiveSeqs && !is_lazy(range)).map(Term::card));
                Values::Sequences(range.unwrap_or(of).clone(), length)
            }
            (Bags, [of]) => Values::Functions {
                from: of.clone(),
                to: Term::op(Nat1, [], Type::set(Type::Int)),
                is_total: false,
            },
            _ => return None,
        })
    }

    /// A known set that a goal says the function's domain lies within.
    fn bound_on_domain(&self, function: &Term) -> Option<&Term> {
        self.waiting.iter().find_map(|goal| match goal.as_op()? {
            (Op::SubsetEq, [part, whole]) if self.is_known(whole) && !is_lazy(whole) => {
                (part.as_op() == Some((Op::Dom, std::slice::from_ref(function)))).then_some(whole)
            }
            _ => None,
        })
    }
}

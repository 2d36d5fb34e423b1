//! The sets, functions, sequences or bags to try for an unknown, narrowed by what other goals say of it.

use zoracle_grammar::core::{Op, Term, Type};

use super::bounds::{Linear, bounds};
use super::implied::{combined, is_applied};
use super::planner::Planner;
use super::values::Values;
use crate::eval::lazy::{element_type, is_infinite, is_lazy, side_types};

impl Planner {
    /// Values among which are all the solutions for `element`, if `set` is a set of collections.
    pub fn collections(&self, element: &Term, set: &Term, sums: &[Linear]) -> Option<Values<Term>> {
        use Op::*;
        let given = |op| self.value_of(op, element);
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
            (op @ (Seqs | Seqs1 | InjectiveSeqs), [of]) => {
                self.sequences(element, of, op == InjectiveSeqs, sums)
            }
            (Bags, [of]) => {
                let (from, to) = self
                    .bounds_on_bag(element)
                    .unwrap_or((of.clone(), Term::op(Nat1, [], Type::set(Type::Int))));
                Values::Functions { from, to, is_total: false }
            }
            _ => return None,
        })
    }

    fn sequences(&self, sequence: &Term, of: &Term, is_injective: bool, sums: &[Linear]) -> Values<Term> {
        use Op::*;
        let given = |op| self.value_of(op, sequence);
        let single = |element: &Term| Term::op(Seq, [element.clone()], sequence.ty().clone());
        let by_head = given(Head).zip(given(Tail)).map(|(head, tail)| combined(Cat, &single(head), tail));
        let by_last =
            || given(Front).zip(given(Last)).map(|(front, last)| combined(Cat, front, &single(last)));
        if let Some(only) = by_head.or_else(by_last) {
            return Values::Members(Term::set([only], sequence.ty().clone()));
        }
        let order = sequence.as_var().and_then(|var| self.order(var));
        let is_injective = is_injective || order.is_some_and(|order| order.is_strict);
        let range = given(Ran).filter(|range| is_injective && !is_infinite(range));
        let once_each = |range: &Term| {
            let ty = Type::relation(element_type(range.ty()).clone(), Type::Int);
            Term::op(Cross, [range.clone(), Term::set([Term::int(1)], Type::Int)], ty)
        };
        if let Some(bag) = given(Items).cloned().or_else(|| range.map(once_each)) {
            return Values::Arrangements(bag, order);
        }
        Values::Sequences(given(Ran).unwrap_or(of).clone(), bounds(&sequence.card(), sums))
    }

    /// The items and the counts that a bag may have, if a goal puts it within a known one.
    fn bounds_on_bag(&self, bag: &Term) -> Option<(Term, Term)> {
        let whole = self.waiting.iter().find_map(|goal| match goal.as_op()? {
            (Op::SubBagEq, [part, whole]) if part == bag && self.is_known(whole) => Some(whole),
            _ => None,
        })?;
        let side = |op, ty: &Type| Term::op(op, [whole.clone()], Type::set(ty.clone()));
        let counts = combined(Op::Union, &side(Op::Ran, &Type::Int), &Term::set([Term::int(0)], Type::Int));
        let most = Term::op(Op::Max, [counts.clone()], Type::Int);
        Some((
            side(Op::Dom, side_types(bag.ty()).0),
            Term::op(Op::Range, [Term::int(1), most], counts.ty().clone()),
        ))
    }

    /// A known set that a goal says the function's domain lies within.
    fn bound_on_domain(&self, function: &Term) -> Option<&Term> {
        self.waiting.iter().find_map(|goal| match goal.as_op()? {
            (Op::SubsetEq, [part, whole]) if self.is_known(whole) && !is_lazy(whole) => {
                is_applied(Op::Dom, function, part).then_some(whole)
            }
            _ => None,
        })
    }
}

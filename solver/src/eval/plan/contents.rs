//! A set that the goals hem in from both sides, as `a ∪ s = c ∧ a ∩ s = ∅` does, or `∀ x : d • x ∈ s ⇔ p`.

use itertools::Itertools;
use zoracle_grammar::core::{Op, Term, Type, Var};

use super::implied::{Implied, combined};
use super::planner::Planner;
use super::values::Values;
use crate::eval::lazy::{element_type, is_infinite, is_lazy, pointwise};

/// Sets, each of which bounds the unknown one.
#[derive(Default)]
struct Contents {
    within: Vec<Term>,
    forced: Vec<Term>,
    barred: Vec<Term>,
    exactly: Option<Term>,
}

impl Planner {
    /// Values among which are all the solutions for the set `var`, if the goals say what it must or cannot hold.
    pub fn contents(&self, var: &Var) -> Option<Values<Term>> {
        let set = Term::var(var);
        let declared = self.declared(&set).filter_map(|declared| match declared {
            (Op::Power | Op::Power1 | Op::Finset | Op::Finset1, [of]) => Some(of.clone()),
            (Op::Arrow(_), sides) => Some(Term::op(Op::Cross, sides.to_vec(), var.ty.clone())),
            _ => None,
        });
        let (declared, mut contents) = (declared.collect_vec(), Contents::default());
        self.implied(var).iter().for_each(|implied| contents.add(implied, &set, &declared));
        let Contents { mut within, mut forced, mut barred, exactly } = contents;
        [&mut within, &mut forced, &mut barred]
            .into_iter()
            .for_each(|sets| sets.retain(|set| self.is_known(set)));
        if let Some(only) = exactly.filter(|only| self.is_known(only)) {
            return Some(Values::Supersets {
                free: Term::op(Op::Set, [], var.ty.clone()),
                of: only.clone(),
                forced: only,
            });
        }
        let is_small = |of: &&Term| match of.as_op() {
            Some((Op::Carrier, _)) => matches!(element_type(of.ty()), Type::Free(_)),
            Some((Op::Cross, _)) => false,
            _ => !is_infinite(of),
        };
        let of = within.iter().chain(&declared).filter(is_small).min_by_key(|of| is_lazy(of))?.clone();
        let free = barred.iter().chain(&forced).fold(of.clone(), |free, set| combined(Op::Minus, &free, set));
        let forced = forced.into_iter().reduce(|a, b| combined(Op::Union, &a, &b));
        let forced = forced.unwrap_or_else(|| Term::op(Op::Set, [], var.ty.clone()));
        (free != of).then_some(Values::Supersets { forced, free, of })
    }
}

impl Contents {
    fn add(&mut self, implied: &Implied, set: &Term, declared: &[Term]) {
        match implied.fact.as_op() {
            Some((Op::In, [element, whole])) if whole == set => self.forced.push(implied.each(element)),
            Some((Op::NotIn, [element, whole])) if whole == set => self.barred.push(implied.each(element)),
            Some((Op::Iff, [member, test] | [test, member]))
                if let Some((Op::In, [element, whole])) = member.as_op()
                    && whole == set =>
            {
                let chosen = implied.assuming(test, member).each(element);
                if spans(implied, element, declared) {
                    self.exactly = Some(chosen.clone());
                }
                self.forced.push(chosen);
                self.barred.push(implied.assuming(&test.negated(), member).each(element));
            }
            _ if !implied.is_plain() => {}
            Some((Op::SubsetEq | Op::Subset, [part, whole])) if part == set => {
                self.within.push(whole.clone())
            }
            Some((Op::SubsetEq | Op::Subset, [part, whole])) if whole == set => {
                self.forced.push(part.clone())
            }
            Some((Op::Eq, [left, right])) => {
                self.add_equation(left, right, set);
                self.add_equation(right, left, set);
            }
            _ => {}
        }
    }

    fn add_equation(&mut self, term: &Term, value: &Term, set: &Term) {
        match term.as_op() {
            Some((Op::Union, [a, b])) if let Some(others) = beside(a, b, set) => {
                self.within.push(value.clone());
                self.forced.push(combined(Op::Minus, value, &others));
            }
            Some((Op::Intersect, [other, own] | [own, other])) if own == set => {
                self.forced.push(value.clone());
                self.barred.push(combined(Op::Minus, other, value));
            }
            Some((Op::Minus, [other, own])) if own == set => {
                self.forced.push(combined(Op::Minus, other, value));
                self.barred.push(value.clone());
            }
            Some((Op::Minus, [own, other])) if own == set => {
                self.within.push(combined(Op::Union, value, other));
                self.forced.push(value.clone());
            }
            _ => {}
        }
    }
}

/// The union of the operands of `a ∪ b` other than `set`, if that is one of them.
fn beside(a: &Term, b: &Term, set: &Term) -> Option<Term> {
    [(a, b), (b, a)].into_iter().find_map(|(own, other)| match own.as_op() {
        _ if own == set => Some(other.clone()),
        Some((Op::Union, [a, b])) => Some(combined(Op::Union, &beside(a, b, set)?, other)),
        _ => None,
    })
}

/// Whether `element` takes, over the instances, every value that one of the `declared` sets has.
fn spans(implied: &Implied, element: &Term, declared: &[Term]) -> bool {
    let parts = match element.as_op() {
        Some((Op::Tuple, parts)) => parts,
        _ => std::slice::from_ref(element),
    };
    let is_pattern =
        parts.len() == implied.vars.len() && implied.vars.iter().all(|var| parts.contains(&Term::var(var)));
    let follows = |condition: &Term, of: &Term| {
        let by_parts = matches!(of.as_op(), Some((Op::Cross, _))).then(|| pointwise(element, of)).flatten();
        !of.mentions_any(&implied.vars)
            && (*condition == element.member_of(of)
                || by_parts.is_some_and(|parts| parts.conjuncts().contains(condition)))
    };
    is_pattern
        && implied.conditions.iter().all(|condition| match condition.as_op() {
            Some((Op::In, [part, set]))
                if parts.contains(part) && matches!(set.as_op(), Some((Op::Carrier, _))) =>
            {
                true
            }
            _ => declared.iter().any(|of| follows(condition, of)),
        })
}

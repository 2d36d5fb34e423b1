//! Equations turned round: what a known value says about the unknown parts that it is made of.

use zoracle_grammar::core::{Op, Term, Type};

use super::bounds::Linear;
use super::implied::combined;
use crate::eval::lazy::part;

/// Goals that together say the same as `pattern = value`.
pub(super) fn matching(pattern: &Term, value: &Term, is_known: &dyn Fn(&Term) -> bool) -> Option<Vec<Term>> {
    let is_alike =
        || value.as_op().is_some_and(|(op, _)| pattern.as_op().is_some_and(|(other, _)| op == other));
    match pattern.as_op()? {
        (Op::Tuple, parts) if is_known(value) || is_alike() => {
            Some(parts.iter().enumerate().map(|(at, inner)| inner.equals(&part(value, at))).collect())
        }
        (Op::Construct(branch), [argument]) if is_known(value) => {
            Some(vec![argument.equals(&Term::op(Op::Open(branch), [value.clone()], argument.ty().clone()))])
        }
        (Op::Construct(_), [argument]) if is_alike() && pattern != value => {
            let other = value.children().next()?;
            Some(vec![argument.equals(other), pattern.defined()])
        }
        (Op::Seq, elements) if is_known(value) => {
            let each =
                elements.iter().zip(1..).map(|(element, at)| element.equals(&value.apply(&Term::int(at))));
            Some([value.card().equals(&Term::int(elements.len()))].into_iter().chain(each).collect())
        }
        (Op::If, [condition, yes, no]) if is_known(value) => {
            Some(vec![Term::pred(Op::If, [condition.clone(), yes.equals(value), no.equals(value)])])
        }
        _ => None,
    }
}

/// Goals that follow from `pattern = value`, where only `value` is known, and that may give a
/// generator or an assignment. They may use new unknowns, made by `fresh`.
pub(super) fn consequences(
    pattern: &Term,
    value: &Term,
    is_known: &dyn Fn(&Term) -> bool,
    fresh: &mut dyn FnMut(&Type) -> Term,
) -> Vec<Term> {
    let int = |op, a: &Term, b: &Term| Term::op(op, [a.clone(), b.clone()], Type::Int);
    let within = |set: &Term| match set.as_op() {
        Some((Op::Set, elements)) => Term::and(elements.iter().map(|element| element.member_of(value))),
        _ => Term::pred(Op::SubsetEq, [set.clone(), value.clone()]),
    };
    match pattern.as_op() {
        Some((Op::Set, _)) => vec![within(pattern)],
        Some((Op::Union, sets)) => sets.iter().filter(|set| !is_known(set)).map(within).collect(),
        Some((Op::Override, [_, changes])) if !is_known(changes) => vec![within(changes)],
        Some((op @ (Op::Inverse | Op::Reverse), [inner])) => {
            vec![inner.equals(&Term::op(op, [value.clone()], inner.ty().clone()))]
        }
        Some((Op::BagUnion, [part, other] | [other, part])) if is_known(part) => {
            vec![other.equals(&combined(Op::BagMinus, value, part))]
        }
        Some((Op::Mul, [factor, other] | [other, factor]))
            if is_known(factor) && factor.as_int().is_none() =>
        {
            vec![Term::or([factor.equals(&Term::int(0)), other.equals(&int(Op::Div, value, factor))])]
        }
        Some((Op::Mod, [whole, divisor])) if is_known(whole) && *value == Term::int(0) => {
            let signed = Term::set([whole.clone(), int(Op::Sub, value, whole)], Type::Int);
            let is_within = Term::pred(Op::LessEq, [divisor.clone(), Term::op(Op::Max, [signed], Type::Int)]);
            vec![Term::or([whole.equals(value), is_within])]
        }
        Some((Op::Cat, [front, back])) => {
            let length = |part: &Term| match part.as_op() {
                Some((Op::Seq, elements)) => Some(Term::int(elements.len())),
                _ => is_known(part).then(|| part.card()),
            };
            let range = |low: i32, high: &Term| {
                Term::op(Op::Range, [Term::int(low), high.clone()], Type::set(Type::Int))
            };
            let known_cut = length(front).or_else(|| Some(int(Op::Sub, &value.card(), &length(back)?)));
            let cut = known_cut.unwrap_or_else(|| fresh(&Type::Int));
            let sequence = |op, args: &[Term]| Term::op(op, args.to_vec(), value.ty().clone());
            let cutting = [range(1, &cut), value.clone()];
            vec![
                cut.member_of(&range(0, &value.card())),
                front.equals(&sequence(Op::DomRestrict, &cutting)),
                back.equals(&sequence(Op::Squash, &[sequence(Op::DomSubtract, &cutting)])),
            ]
        }
        _ => Vec::new(),
    }
}

/// An equation for the one unknown term of a linear equation, which follows from that.
pub(super) fn isolated(left: &Term, right: &Term, is_known: &dyn Fn(&Term) -> bool) -> Option<Term> {
    let sum = (*left.ty() == Type::Int).then(|| Linear::difference(left, right, is_known))??;
    let (unknown, value) = sum.root()?;
    (unknown != left && unknown != right).then(|| unknown.equals(&value))
}

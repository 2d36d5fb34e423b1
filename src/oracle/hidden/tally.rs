//! A hidden bag of a few constants as one number for each, so that facts about it are arithmetic.
//!
//! The bag is `{a ↦ m, b ↦ n} ⩥ {0}`, with the facts `0 ≤ m` and `0 ≤ n`.

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Op, Term, Type};
use zoracle_solver::eval::evaluate;
use zoracle_solver::{Assignment, Theory, Value};

use super::table::pairs;

const MAX_CONSTANTS: usize = 16;

/// A bag of this type with a new count for each constant, if it holds only a few constants.
pub fn tally(spec: &Spec, ty: &Type, mut new_count: impl FnMut() -> Term) -> Option<Term> {
    let pairs = constants(spec, ty)?.into_iter().map(|key| Term::tuple(vec![key, new_count()]));
    let zero = Term::set([Term::int(0)], Type::Int);
    Some(Term::op(Op::RanSubtract, [Term::op(Op::Set, pairs, ty.clone()), zero], ty.clone()))
}

/// What a term says or makes of tallies, in terms of their counts.
pub fn counted(theory: &Theory, term: &Term) -> Option<Term> {
    let (op, [left, right]) = term.as_op()? else { return None };
    let both =
        || counts(theory, left).zip(counts(theory, right)).map(|(left, right)| left.into_iter().zip(right));
    let count = |bag: &Term, key: &Term| {
        let mut cases =
            constants(theory.spec(), bag.ty())?.into_iter().zip(counts(theory, bag)?).collect_vec();
        if let Some((_, count)) = cases.iter().find(|(constant, _)| constant == key) {
            return Some(count.clone());
        }
        let (_, last) = cases.pop().filter(|_| key.is_total())?;
        Some(
            cases
                .into_iter()
                .fold(last, |rest, (constant, count)| choice(key.equals(&constant), count, rest)),
        )
    };
    match op {
        Op::Count => count(left, right),
        Op::InBag => Some(Term::pred(Op::Less, [Term::int(0), count(right, left)?])),
        Op::Eq | Op::SubBagEq => {
            let op = if op == Op::Eq { op } else { Op::LessEq };
            Some(Term::and(both()?.map(|(left, right)| Term::pred(op, [left, right]))))
        }
        Op::NotEq => Some(Term::or(both()?.map(|(left, right)| Term::pred(op, [left, right])))),
        Op::In if let (Op::Bags, [items]) = right.as_op()? => {
            (items.as_op()?.0 == Op::Carrier && counts(theory, left).is_some()).then(|| Term::bool(true))
        }
        _ => None,
    }
}

/// The count of each constant, if the term is sure to be a bag. None of them is negative or undefined.
fn counts(theory: &Theory, bag: &Term) -> Option<Vec<Term>> {
    let keys = constants(theory.spec(), bag.ty())?;
    if bag.free_vars().is_empty() {
        let value = evaluate(theory, bag, &Assignment::new()).ok()?;
        let known =
            value.as_set().filter(|set| set.is_function() && set.pairs().all(|(_, n)| *n > Value::Int(0)))?;
        let count = |key| known.apply(&Value::Constant(key)).map_or(Some(0.into()), Value::to_integer);
        return (0..keys.len() as u32).map(|key| count(key).map(Term::int)).collect();
    }
    let each = |left, right, combine: &dyn Fn(Term, Term) -> Term| {
        let both = counts(theory, left)?.into_iter().zip(counts(theory, right)?);
        Some(both.map(|(left, right)| combine(left, right)).collect())
    };
    let number = |op, left, right| Term::op(op, [left, right], Type::Int);
    match bag.as_op()? {
        (Op::RanSubtract, [table, zero]) if *zero == Term::set([Term::int(0)], Type::Int) => {
            let pairs = pairs(table).filter(|pairs| pairs.iter().map(|(key, _)| *key).eq(&keys))?;
            Some(pairs.into_iter().map(|(_, count)| count.clone()).collect())
        }
        (Op::BagUnion, [left, right]) => each(left, right, &|left, right| number(Op::Add, left, right)),
        (Op::BagMinus, [left, right]) => each(left, right, &|left, right| match right == Term::int(0) {
            true => left,
            false => {
                let is_more = Term::pred(Op::Less, [right.clone(), left.clone()]);
                choice(is_more, number(Op::Sub, left, right), Term::int(0))
            }
        }),
        (Op::If, [condition, yes, no]) if condition.is_total() => {
            each(yes, no, &|yes, no| choice(condition.clone(), yes, no))
        }
        _ => None,
    }
}

/// What a bag of this type can hold.
fn constants(spec: &Spec, ty: &Type) -> Option<Vec<Term>> {
    let (items @ Type::Free(_), Type::Int) = ty.sides()? else { return None };
    let branches = spec.branches(items);
    let are_few = branches.len() <= MAX_CONSTANTS && branches.iter().all(|branch| branch.argument.is_none());
    are_few.then(|| {
        (0..branches.len() as u32).map(|at| Term::op(Op::Construct(at), [], items.clone())).collect()
    })
}

fn choice(condition: Term, yes: Term, no: Term) -> Term {
    Term::op(Op::If, [condition, yes, no], Type::Int)
}

//! The toolkit on values that are listed in full.

use std::collections::BTreeMap;

use dashu_int::ops::{DivRem, UnsignedAbs};
use itertools::Itertools;
use zoracle_grammar::core::{IBig, Op};

use super::frame::{Eval, Halt, MAX_LISTED};
use crate::value::{Entry, Set, Value};

/// The most pairs made by a composition or a closure.
const MAX_PAIRS: usize = 1 << 21;

/// `op args`, or `None` if that takes the operator's definition in Z.
pub(super) fn operate(op: Op, args: &[&Value]) -> Eval<Option<Value>> {
    if !args
        .iter()
        .all(|arg| arg.is_plain() || (compares_keys_only(op) && arg.as_set().is_some_and(is_table)))
    {
        return Ok(None);
    }
    Ok(match (op, args) {
        (Op::Range, [Value::Int(low), Value::Int(high)]) => {
            let is_short = i128::from(*high) - i128::from(*low) < MAX_LISTED as i128;
            is_short.then(|| Value::set((*low..=*high).map(Value::Int)))
        }
        (Op::Cross, sets) => product(sets),
        (Op::Bag, elements) => Some(items(elements.iter().copied())),
        (Op::Iterate, [times, Value::Set(relation)]) => iterate(times, relation).map(Value::Set),
        (Op::Count, [Value::Set(bag), element]) if bag.is_bag() => Some(count(bag, element).clone()),
        (_, [Value::Set(set)]) => unary(op, set)?,
        (_, [Value::Set(left), Value::Set(right)]) => binary(op, left, right)?,
        _ => None,
    })
}

fn compares_keys_only(op: Op) -> bool {
    use Op::*;
    matches!(op, Dom | Ran | DomRestrict | DomSubtract | Override | Card | Cat | Head | Last | Tail | Front)
}

/// Whether a set is a function that can be looked up in, whatever its values are.
pub(super) fn is_table(set: &Set) -> bool {
    set.is_function() && set.entries().all(|entry| entry.key.is_plain())
}

fn unary(op: Op, set: &Set) -> Eval<Option<Value>> {
    let as_sequence = || Some(set).filter(|set| set.is_sequence()).ok_or(Halt::Undefined);
    Ok(Some(match op {
        Op::Card => Value::Int(set.len() as i64),
        Op::Min | Op::Choose => set.first().ok_or(Halt::Undefined)?.to_value(),
        Op::Max => set.last().ok_or(Halt::Undefined)?.to_value(),
        Op::The => set.iter().exactly_one().map_err(|_| Halt::Undefined)?,
        Op::Dom => set.domain().into(),
        Op::Ran => set.range().into(),
        Op::Inverse => set.inverse().into(),
        Op::Id => Value::relation(set.iter().map(|element| (element.clone(), element))),
        Op::Closure => return Ok(closure(set).map(Value::Set)),
        Op::BigUnion => Set::from_entries(members(set).flat_map(Set::entries).cloned()).into(),
        Op::BigIntersect => {
            return Ok(members(set).cloned().reduce(|a, b| a.intersection(&b)).map(Value::Set));
        }
        Op::Head => as_sequence()?.unshifted().0.first().ok_or(Halt::Undefined)?.pair().1.clone(),
        Op::Last => as_sequence()?.unshifted().0.last().ok_or(Halt::Undefined)?.pair().1.clone(),
        Op::Tail => as_sequence()?.tail().ok_or(Halt::Undefined)?.into(),
        Op::Front => as_sequence()?.front().ok_or(Halt::Undefined)?.into(),
        Op::Reverse => Value::sequence(sequence(set)?.collect_vec().into_iter().rev().cloned()),
        Op::Squash if set.is_function() => Value::sequence(set.values().cloned()),
        Op::Items => items(sequence(set)?),
        Op::Flatten => {
            let parts: Vec<_> = sequence(set)?.filter_map(Value::as_set).map(sequence).try_collect()?;
            Value::sequence(parts.into_iter().flatten().cloned())
        }
        _ => return Ok(None),
    }))
}

fn binary(op: Op, left: &Set, right: &Set) -> Eval<Option<Value>> {
    Ok(Some(Value::Set(match op {
        Op::Union => left.union(right),
        Op::Intersect => left.intersection(right),
        Op::Minus => left.difference(right),
        Op::Override => left.overridden(right),
        Op::DomRestrict => right.with_keys(left),
        Op::DomSubtract => right.without_keys(left),
        Op::RanRestrict => left.filter(|entry| right.contains(entry.pair().1)),
        Op::RanSubtract => left.filter(|entry| !right.contains(entry.pair().1)),
        Op::Image => left.with_keys(right).range(),
        Op::Compose => return Ok(compose(left, right).map(Value::Set)),
        Op::Cat if left.is_sequence() && right.is_sequence() => left.concatenated(right),
        Op::Cat => return Err(Halt::Undefined),
        Op::Filter if left.is_sequence() => {
            Set::from_sequence(sequence(left)?.filter(|element| right.contains(element)).cloned())
        }
        Op::Extract if right.is_sequence() => Set::from_sequence(right.with_keys(left).values().cloned()),
        Op::BagUnion | Op::BagMinus if left.is_bag() && right.is_bag() => combine_bags(op, left, right)?,
        _ => return Ok(None),
    })))
}

/// The truth of a relation of the toolkit, or `None` if that takes its definition in Z.
pub(super) fn relate(op: Op, left: &Value, right: &Value) -> Option<bool> {
    let (left, right) = left.as_set().zip(right.as_set()).filter(|(a, b)| a.is_plain() && b.is_plain())?;
    match op {
        Op::Subset => Some(left.len() < right.len() && left.is_subset(right)),
        Op::Prefix if left.is_sequence() && right.is_sequence() => Some(left.is_subset(right)),
        Op::SubBagEq if left.is_bag() && right.is_bag() => {
            Some(left.pairs().all(|(key, times)| times <= count(right, key)))
        }
        _ => None,
    }
}

/// `+`, `−`, `*`, `div` or `mod`.
#[inline]
pub(super) fn arithmetic(op: Op, left: &Value, right: &Value) -> Eval<Value> {
    let small = match (op, left, right) {
        (Op::Add, Value::Int(a), Value::Int(b)) => a.checked_add(*b),
        (Op::Sub, Value::Int(a), Value::Int(b)) => a.checked_sub(*b),
        (Op::Mul, Value::Int(a), Value::Int(b)) => a.checked_mul(*b),
        (Op::Div, Value::Int(a), Value::Int(b @ 1..)) => Some(a.div_euclid(*b)),
        (Op::Mod, Value::Int(a), Value::Int(b @ 1..)) => Some(a.rem_euclid(*b)),
        _ => None,
    };
    small.map_or_else(|| big_arithmetic(op, left, right), |n| Ok(Value::Int(n)))
}

#[cold]
fn big_arithmetic(op: Op, left: &Value, right: &Value) -> Eval<Value> {
    let (a, b) = left.to_integer().zip(right.to_integer()).ok_or(Halt::Undefined)?;
    Ok(Value::from(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        _ if b.is_zero() => return Err(Halt::Undefined),
        _ => {
            let (mut quotient, mut remainder) = a.div_rem(&b);
            if !remainder.is_zero() && remainder.sign() != b.sign() {
                (quotient, remainder) = (quotient - IBig::ONE, remainder + b);
            }
            if op == Op::Div { quotient } else { remainder }
        }
    }))
}

fn sequence(set: &Set) -> Eval<impl Iterator<Item = &Value>> {
    set.as_sequence().ok_or(Halt::Undefined)
}

fn members(sets: &Set) -> impl Iterator<Item = &Set> {
    sets.entries().filter_map(|entry| entry.key.as_set())
}

fn product(sets: &[&Value]) -> Option<Value> {
    let sets: Vec<&Set> = sets.iter().map(|set| set.as_set()).collect::<Option<_>>()?;
    let size = sets.iter().fold(1, |size: usize, set| size.saturating_mul(set.len()));
    let tuples = sets.iter().map(|set| set.iter()).multi_cartesian_product().map(Value::tuple);
    (size <= MAX_LISTED).then(|| Value::set(tuples))
}

fn compose(left: &Set, right: &Set) -> Option<Set> {
    let pairs = left
        .pairs()
        .flat_map(|(from, via)| right.at_key(via).map(|to| Entry::maplet(from.clone(), to.pair().1.clone())));
    let entries: Vec<Entry> = pairs.take(MAX_PAIRS).collect();
    (entries.len() < MAX_PAIRS).then(|| Set::from_entries(entries))
}

/// A search from each node in turn, over the nodes' numbers in order.
fn closure(relation: &Set) -> Option<Set> {
    let nodes = relation.pairs().flat_map(|(from, to)| [from, to]).sorted_unstable().dedup().collect_vec();
    let number = |node: &Value| nodes.partition_point(|other| *other < node);
    let edges = relation.pairs().map(|(from, to)| (number(from), number(to))).collect_vec();
    let starts = (0..=nodes.len()).map(|node| edges.partition_point(|edge| edge.0 < node)).collect_vec();
    let (mut reached_from, mut reached, mut pairs) = (vec![None; nodes.len()], Vec::new(), Vec::new());
    for from in 0..nodes.len() {
        let (mut next, mut followed) = (Some(from), 0);
        while let Some(via) = next {
            let targets = edges[starts[via]..starts[via + 1]].iter().map(|edge| edge.1);
            reached.extend(targets.filter(|&to| reached_from[to].replace(from) != Some(from)));
            next = reached.get(followed).copied();
            followed += 1;
        }
        reached.sort_unstable();
        pairs.extend(reached.drain(..).map(|to| Entry::maplet(nodes[from].clone(), nodes[to].clone())));
        if pairs.len() >= MAX_PAIRS {
            return None;
        }
    }
    Some(Set::from_sorted(pairs))
}

/// By repeated squaring. No iteration at all gives the identity on a whole type, which is not listed.
fn iterate(times: &Value, relation: &Set) -> Option<Set> {
    let mut square = if *times < Value::Int(0) { relation.inverse() } else { relation.clone() };
    let (mut left, mut result) = (times.to_integer()?.unsigned_abs(), None);
    while !left.is_zero() {
        if &left % 2u8 == 1 {
            result = Some(result.map_or_else(|| Some(square.clone()), |result| compose(&result, &square))?);
        }
        square = compose(&square, &square)?;
        left >>= 1;
    }
    result
}

fn items<'a>(elements: impl Iterator<Item = &'a Value>) -> Value {
    let mut counts = BTreeMap::new();
    elements.for_each(|element| *counts.entry(element).or_insert(0) += 1);
    Value::relation(counts.into_iter().map(|(element, count)| (element.clone(), Value::Int(count))))
}

fn count<'a>(bag: &'a Set, element: &Value) -> &'a Value {
    bag.apply(element).unwrap_or(&Value::Int(0))
}

fn combine_bags(op: Op, left: &Set, right: &Set) -> Eval<Set> {
    let op = if op == Op::BagUnion { Op::Add } else { Op::Sub };
    let (left, right) = if op == Op::Add && left.len() < right.len() { (right, left) } else { (left, right) };
    right.pairs().try_fold(left.clone(), |bag, (key, times)| {
        let (old, new) = (count(left, key), arithmetic(op, count(left, key), times)?);
        Ok(if new > Value::Int(0) {
            bag.with_values(&[(key, &new)])
        } else {
            bag.with(&Entry::maplet(key.clone(), old.clone()), false)
        })
    })
}

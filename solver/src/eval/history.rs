//! Work on large sets that is redone only where they have changed since it was last done.
//!
//! The states of a run share most of their memory, so finding the changes is cheap. This keeps the
//! cost of a step apart from the size of the state that it leaves alone.

use std::sync::Arc;

use smallvec::SmallVec;
use zoracle_grammar::core::Op;

use super::frame::Frame;
use super::native;
use crate::value::{Entry, Set, Value};

/// A slot that holds the values with which some work was last done. An index takes the next slot too.
#[derive(Clone, Copy)]
pub(super) struct History(pub usize);

/// Whether a set is large enough for its history to pay.
#[inline]
pub(super) fn is_large(set: &Set) -> bool {
    set.len() >= 64 && set.is_plain()
}

/// Entries, each with whether it has come or else gone.
type Changes<'a> = SmallVec<[(&'a Entry, bool); 4]>;

/// The elements that only one of two sets has, if they are few.
pub(super) fn changes<'a>(old: &'a Value, new: &'a Set) -> Option<Changes<'a>> {
    let mut found = Changes::new();
    let is_few = old.as_set()?.differences(new, |entry, is_new| {
        found.push((entry, is_new));
        found.len() <= 8 + new.len() / 32
    });
    is_few.then_some(found)
}

impl History {
    pub fn recall(self, frame: &Frame) -> Option<Arc<[Value]>> {
        match frame.get(self.0) {
            Some(Value::Tuple(values)) if frame.is_fresh(self.0, &[]) => Some(values.clone()),
            _ => None,
        }
    }

    pub fn keep(self, frame: &mut Frame, values: impl IntoIterator<Item = Value>) {
        frame.store(self.0, Some(Value::tuple(values)));
    }

    /// Whether this has a rule for `op`, and `args` are such that it pays.
    #[inline]
    pub fn suits(op: Op, args: &[&Value]) -> bool {
        use Op::*;
        match (op, args) {
            (Dom | Ran | Inverse, [Value::Set(relation)]) => is_large(relation),
            (RanRestrict | RanSubtract, [Value::Set(relation), Value::Set(set)]) => {
                is_large(relation) && set.is_plain()
            }
            (Union | Intersect | Minus | DomRestrict | DomSubtract, [Value::Set(a), Value::Set(b)]) => {
                is_large(a) && is_large(b)
            }
            _ => false,
        }
    }

    /// `op args`, as the last result brought up to date if that can be done.
    pub fn operate(self, op: Op, args: &[Value], frame: &mut Frame) -> Option<Value> {
        let sets: SmallVec<[&Set; 2]> = args.iter().filter_map(Value::as_set).collect();
        if op == Op::Ran {
            return self.operate(Op::Dom, &[self.inverse(sets[0].unshifted().0, frame).into()], frame);
        }
        let result = match (self.recall(frame).and_then(|old| updated(op, &old, &sets)), op, &sets[..]) {
            (Some(result), ..) => result.into(),
            (None, Op::RanRestrict | Op::RanSubtract, [relation, values])
                if values.is_slight_beside(relation) =>
            {
                let chosen = self.inverse(relation, frame).with_keys(values).inverse();
                if op == Op::RanRestrict { chosen } else { relation.difference(&chosen) }.into()
            }
            _ => native::operate(op, &args.iter().collect::<Vec<_>>()).ok()??,
        };
        self.keep(frame, args.iter().chain([&result]).cloned());
        Some(result)
    }

    /// The inverse of a plain relation, which serves as an index of its values.
    pub fn inverse(self, relation: &Set, frame: &mut Frame) -> Set {
        History(self.0 + 1).of_relation(Op::Inverse, relation, frame).unwrap_or_else(|| relation.inverse())
    }

    /// The size of a plain relation's domain.
    pub fn count_keys(self, relation: &Set, frame: &mut Frame) -> usize {
        self.of_relation(Op::Dom, relation, frame).unwrap_or_else(|| relation.domain()).len()
    }

    /// Gives nothing unless the relation is large.
    fn of_relation(self, op: Op, relation: &Set, frame: &mut Frame) -> Option<Set> {
        is_large(relation).then(|| self.operate(op, &[relation.clone().into()], frame))??.as_set().cloned()
    }

    /// `part = whole` or else `part ⊆ whole`, looking only at what changed since that last held.
    pub fn includes(self, part: &Set, whole: &Set, is_equation: bool, frame: &mut Frame) -> bool {
        let fits = |entry: &Entry| {
            if is_equation {
                part.has(entry) == whole.has(entry)
            } else {
                !part.has(entry) || whole.has(entry)
            }
        };
        let since = |old: Arc<[Value]>| {
            Some(
                changes(&old[0], part)?
                    .into_iter()
                    .chain(changes(&old[1], whole)?)
                    .all(|(entry, _)| fits(entry)),
            )
        };
        let anew = || if is_equation { part == whole } else { part.is_subset(whole) };
        let holds = self.recall(frame).and_then(since).unwrap_or_else(anew);
        if holds {
            self.keep(frame, [part, whole].map(|set| set.clone().into()));
        }
        holds
    }
}

/// `op args`, from the arguments and the result of an earlier time.
fn updated(op: Op, old: &[Value], args: &[&Set]) -> Option<Set> {
    if matches!(op, Op::RanRestrict | Op::RanSubtract) && old[1].as_set() != Some(args[1]) {
        return None;
    }
    let changed: SmallVec<[Changes; 2]> =
        old.iter().zip(args).map(|(old, new)| changes(old, new)).collect::<Option<_>>()?;
    let mut result = old.last()?.as_set()?.clone();
    let mut put = |entry: &Entry, is_present: bool| result = result.with(entry, is_present);
    let entries = |arg: usize| changed[arg].iter().map(|&(entry, _)| entry);
    match (op, args) {
        (Op::Dom, [relation]) => {
            entries(0).for_each(|pair| put(&pair.key.clone().into(), relation.has_key(&pair.key)))
        }
        (Op::Inverse, _) => {
            for &(pair, is_new) in &changed[0] {
                put(&Entry::maplet(pair.pair().1.clone(), pair.key.clone()), is_new);
            }
        }
        (Op::Union, [a, b]) => {
            entries(0).chain(entries(1)).for_each(|entry| put(entry, a.has(entry) || b.has(entry)))
        }
        (Op::Intersect | Op::Minus, [a, b]) => {
            for entry in entries(0).chain(entries(1)) {
                put(entry, a.has(entry) && b.has(entry) == (op == Op::Intersect));
            }
        }
        (Op::DomRestrict | Op::DomSubtract, [keys, relation]) => {
            let changed_keys: Vec<Value> = entries(0).map(Entry::to_value).collect();
            for pair in changed_keys.iter().flat_map(|key| relation.at_key(key)).chain(entries(1)) {
                put(pair, relation.has(pair) && keys.contains(&pair.key) == (op == Op::DomRestrict));
            }
        }
        (Op::RanRestrict | Op::RanSubtract, [_, values]) => {
            for &(pair, is_new) in &changed[0] {
                put(pair, is_new && values.contains(pair.pair().1) == (op == Op::RanRestrict));
            }
        }
        _ => return None,
    }
    Some(result)
}

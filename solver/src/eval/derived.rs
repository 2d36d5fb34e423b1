//! Operators on large sets, whose last result is brought up to date instead of being made anew.
//!
//! The frames of all operations can share those results. A variable that one defines, as in `known = dom f`,
//! then shares memory with its value before the call, whichever operation made that.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use zoracle_grammar::core::{Op, Term, Var};

use super::history::{Changes, changes, is_large};
use super::native;
use crate::value::{Entry, Set, Value};

#[derive(Clone, Default)]
pub(super) struct Results(Arc<Mutex<Latest>>);

/// For an operator and a [`Site`]'s key, the last arguments and then the result. It matters only to
/// speed which those are.
type Latest = FxHashMap<(Op, u64), Arc<[Value]>>;

/// A term that has a large set for its value. Terms that differ only in primes are one site.
pub(super) struct Site {
    term: Option<Term>,
    key: OnceLock<u64>,
}

impl Site {
    pub fn of(term: &Term) -> Site {
        Site { term: Some(term.clone()), key: OnceLock::new() }
    }

    /// For a value that has no term.
    pub fn apart() -> Site {
        Site { term: None, key: OnceLock::new() }
    }

    fn key(&self) -> u64 {
        static APART: AtomicU64 = AtomicU64::new(0);
        let unprimed = |var: &Var| {
            (var.clone(), Term::var(&Var { name: var.name.trim_end_matches('\'').into(), ..var.clone() }))
        };
        *self.key.get_or_init(|| match &self.term {
            Some(term) => {
                FxBuildHasher.hash_one(term.substitute(&term.free_vars().iter().map(unprimed).collect()))
            }
            None => APART.fetch_add(1, Ordering::Relaxed),
        })
    }
}

impl Results {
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
                (is_large(a) || is_large(b)) && [a, b].iter().all(|set| set.len() > 4 && set.is_plain())
            }
            _ => false,
        }
    }

    /// `op args`, where that [suits](Self::suits). The sites are those of the result and of the first argument.
    pub fn operate(&self, op: Op, args: &[&Value], [site, first]: &[Site; 2]) -> Option<Set> {
        let sets: SmallVec<[&Set; 2]> = args.iter().filter_map(|arg| arg.as_set()).collect();
        match (op, &sets[..]) {
            (Op::Ran, [relation]) => Some(self.domain(&self.inverse(relation.unshifted().0, first), site)),
            (Op::Inverse, [relation]) => Some(self.inverse(relation, first)),
            (Op::RanRestrict | Op::RanSubtract, [relation, values]) if values.is_slight_beside(relation) => {
                self.kept(op, &sets, site, || {
                    let chosen = self.inverse(relation, first).with_keys(values).inverse();
                    Some(if op == Op::RanRestrict { chosen } else { relation.difference(&chosen) })
                })
            }
            _ => self.kept(op, &sets, site, || native::operate(op, args).ok()??.as_set().cloned()),
        }
    }

    /// The inverse of a plain relation, which serves as an index of its values.
    pub fn inverse(&self, relation: &Set, site: &Site) -> Set {
        self.of_relation(Op::Inverse, relation, site, Set::inverse)
    }

    pub fn domain(&self, relation: &Set, site: &Site) -> Set {
        self.of_relation(Op::Dom, relation, site, Set::domain)
    }

    fn of_relation(&self, op: Op, relation: &Set, site: &Site, anew: fn(&Set) -> Set) -> Set {
        let kept = is_large(relation).then(|| self.kept(op, &[relation], site, || Some(anew(relation))));
        kept.flatten().unwrap_or_else(|| anew(relation))
    }

    fn kept(&self, op: Op, args: &[&Set], site: &Site, anew: impl FnOnce() -> Option<Set>) -> Option<Set> {
        let (key, results) = ((op, site.key()), || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let last = results().get(&key).cloned();
        let result = last.and_then(|last| updated(op, &last, args)).or_else(anew)?;
        results().insert(key, args.iter().copied().chain([&result]).cloned().map(Value::Set).collect());
        Some(result)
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

//! Finite sets, and their view as relations.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Value;
use super::entry::{Entry, Facts, Sign};
use super::tree::{EMPTY, LEAF, Node};
use super::walk::Entries;

/// A finite set of values of one type, in ascending order. Cloning takes constant time.
#[derive(Clone, Default)]
pub struct Set(pub(super) Option<Arc<Node>>);

impl Set {
    pub fn from_pairs(pairs: impl IntoIterator<Item = (Value, Value)>) -> Set {
        Set::from_entries(pairs.into_iter().map(|(key, value)| Entry::maplet(key, value)))
    }

    pub(crate) fn from_entries(entries: impl IntoIterator<Item = Entry>) -> Set {
        let mut entries: Vec<Entry> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| a < b) {
            entries.sort_unstable();
            entries.dedup();
        }
        Set(Node::build(entries))
    }

    pub(crate) fn from_sorted(entries: impl IntoIterator<Item = Entry>) -> Set {
        Set(Node::build(entries.into_iter().collect()))
    }

    #[inline]
    pub(super) fn node(&self) -> &Node {
        self.0.as_deref().unwrap_or(&EMPTY)
    }

    #[inline]
    pub(super) fn facts(&self) -> Facts {
        self.node().facts
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.facts().len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The elements. For a relation, [`pairs`](Self::pairs) is cheaper.
    pub fn iter(&self) -> impl Iterator<Item = Value> + Clone + '_ {
        self.entries().map(Entry::to_value)
    }

    /// The elements of a relation.
    pub fn pairs(&self) -> impl Iterator<Item = (&Value, &Value)> + Clone {
        self.entries().map(Entry::pair)
    }

    #[inline]
    pub(crate) fn entries(&self) -> Entries<'_> {
        self.node().iter()
    }

    /// The entries, if they are few.
    #[inline]
    pub(crate) fn as_slice(&self) -> Option<&[Entry]> {
        self.node().as_leaf()
    }

    pub(crate) fn first(&self) -> Option<&Entry> {
        self.node().first()
    }

    pub(crate) fn last(&self) -> Option<&Entry> {
        self.node().last()
    }

    /// Whether this relation maps no key to two values.
    #[inline]
    pub fn is_function(&self) -> bool {
        !self.facts().repeats_key
    }

    /// Whether this maps each key to one positive integer.
    #[inline]
    pub(crate) fn is_bag(&self) -> bool {
        self.is_function() && self.sign() == Sign::Positive
    }

    /// The lowest sign among the values of a relation, or else among the elements.
    #[inline]
    pub(crate) fn sign(&self) -> Sign {
        self.facts().sign
    }

    /// The lowest sign among the keys of a relation.
    #[inline]
    pub(crate) fn sign_of_keys(&self) -> Sign {
        if self.is_sequence() { Sign::Positive } else { Sign::of(self.node().end_keys().0) }
    }

    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        !self.facts().has_unlisted
    }

    #[inline]
    pub fn contains(&self, element: &Value) -> bool {
        match element.parts() {
            [key, value] => self.contains_pair(key, value),
            _ => self.has_key(element),
        }
    }

    pub fn contains_pair(&self, key: &Value, value: &Value) -> bool {
        self.node().descend(key, Some(value), |_| ()).iter().any(|entry| entry.pair() == (key, value))
    }

    pub(crate) fn has(&self, entry: &Entry) -> bool {
        self.node().descend(&entry.key, entry.value.as_ref(), |_| ()).contains(entry)
    }

    /// Whether `key` is in this relation's domain.
    #[inline]
    pub fn has_key(&self, key: &Value) -> bool {
        self.find_key(key).is_some()
    }

    #[inline]
    fn find_key(&self, key: &Value) -> Option<&Entry> {
        match self.node().as_leaf() {
            Some(few) => few.iter().find(|entry| entry.key == *key),
            None => self.find_among_many(key),
        }
    }

    /// In a shifted sequence, the entry has the right value under another key.
    fn find_among_many(&self, key: &Value) -> Option<&Entry> {
        let (base, offset) = self.unshifted();
        let key = if offset == 0 { key } else { &Value::Int(key.as_i64()?.checked_add(offset)?) };
        base.node().descend(key, None, |_| ()).iter().find(|entry| entry.key == *key)
    }

    /// The only value to which this relation maps `key`.
    #[inline]
    pub fn apply(&self, key: &Value) -> Option<&Value> {
        let value = self.find_key(key)?.value.as_ref();
        value.filter(|_| self.is_function() || self.at_key(key).nth(1).is_none())
    }

    /// The pairs of this relation that have `key` on the left.
    pub(crate) fn at_key<'a>(&'a self, key: &Value) -> impl Iterator<Item = &'a Entry> {
        self.node().seek(key).take_while(move |entry| entry.key == *key)
    }

    pub(crate) fn with(&self, entry: &Entry, present: bool) -> Set {
        if self.has(entry) == present { self.clone() } else { Set(self.node().with(entry, present)) }
    }

    /// `self ⊕ changes`, for a plain function and plain changes to distinct keys.
    pub(crate) fn with_values(&self, changes: &[(&Value, &Value)]) -> Set {
        changes.iter().fold(self.clone(), |mut set, &(key, value)| {
            let was_there = set.0.as_mut().is_some_and(|node| Node::replace(node, key, value).is_some());
            if was_there {
                set
            } else {
                Set(set.node().with(&Entry::maplet(key.clone(), value.clone()), true))
            }
        })
    }

    /// Makes this set share memory with one that is much the same, so that comparing them stays cheap.
    pub fn share_with(&mut self, other: &Set) {
        if let (Some(node), Some(other)) = (&mut self.0, &other.0)
            && let Some(shared) = Node::sharing(node, other)
        {
            *node = shared;
        }
    }

    /// Whether one pass over two small sets shows that this one is `before.with_values(changes)`.
    #[inline]
    pub(crate) fn is_evidently(&self, before: &Set, changes: &[(&Value, &Value)]) -> bool {
        let (Some(after), Some(before)) = (self.as_slice(), before.as_slice()) else { return false };
        let (mut kept, mut changed) = (before.iter().peekable(), 0);
        for entry in after {
            let old = kept.next_if(|old| old.key == entry.key).map(|old| old.pair().1);
            let new = changes.iter().find(|(key, _)| **key == entry.key).map(|(_, value)| *value);
            changed += usize::from(new.is_some());
            if new.or(old) != entry.value.as_ref() {
                return false;
            }
        }
        kept.next().is_none() && changed == changes.len()
    }

    /// Visits each element that only one of the sets has, with whether that is `other`, until `visit`
    /// returns false. Returns whether it got to the end. What the sets share in memory costs nothing.
    pub(crate) fn differences<'a>(
        &'a self,
        other: &'a Set,
        visit: impl FnMut(&'a Entry, bool) -> bool,
    ) -> bool {
        std::ptr::eq(self.node(), other.node()) || self.node().differences(other.node(), visit)
    }
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(elements: I) -> Set {
        Set::from_entries(elements.into_iter().map(Entry::from))
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Set) -> bool {
        match (self.node().as_leaf(), other.node().as_leaf()) {
            (Some(left), Some(right)) => std::ptr::eq(left, right) || left == right,
            _ if self.len() != other.len() => false,
            _ => match (self.unshifted(), other.unshifted()) {
                ((left, a), (right, b)) if a == b => left.differences(right, |_, _| false),
                _ => self.is_sequence() && other.is_sequence() && self.values().eq(other.values()),
            },
        }
    }
}

impl Eq for Set {}

impl Ord for Set {
    fn cmp(&self, other: &Set) -> Ordering {
        if self == other { Ordering::Equal } else { self.entries().cmp(other.entries()) }
    }
}

impl PartialOrd for Set {
    fn partial_cmp(&self, other: &Set) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Only the first elements count, so that hashing a large state costs no more than a step does.
impl Hash for Set {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.len());
        match self.as_sequence() {
            Some(elements) => elements.take(2 * LEAF).for_each(|element| element.hash(state)),
            None => self.entries().take(2 * LEAF).for_each(|entry| entry.hash(state)),
        }
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

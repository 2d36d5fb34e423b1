//! Operators on finite sets. A small change to a large set shares the rest with it.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Entry, Set, Value};

impl Set {
    pub fn union(&self, other: &Set) -> Set {
        let (small, large) = if self.len() < other.len() { (self, other) } else { (other, self) };
        if small.len() <= 1 || small.is_slight_beside(large) {
            return small.entries().fold(large.clone(), |set, entry| set.with(entry, true));
        }
        let mut entries = Vec::with_capacity(self.len() + other.len());
        entries.extend(self.entries().merge(other.entries()).dedup().cloned());
        if entries.len() == large.len() { large.clone() } else { Set::from_sorted(entries) }
    }

    pub fn intersection(&self, other: &Set) -> Set {
        let (small, large) = if self.len() < other.len() { (self, other) } else { (other, self) };
        small.filter(|entry| large.has(entry))
    }

    pub fn difference(&self, other: &Set) -> Set {
        if other.is_slight_beside(self) {
            return other.entries().fold(self.clone(), |set, entry| set.with(entry, false));
        }
        self.filter(|entry| !other.has(entry))
    }

    /// The elements that just one of the sets has, in order. What they share in memory costs nothing.
    pub fn symmetric_difference(&self, other: &Set) -> Vec<Value> {
        let mut found = Vec::new();
        self.differences(other, |entry, _| {
            found.push(entry.to_value());
            true
        });
        found
    }

    pub fn is_subset(&self, other: &Set) -> bool {
        if self.len() <= 4 || self.is_slight_beside(other) {
            return self.entries().all(|entry| other.has(entry));
        }
        self.len() <= other.len() && self.differences(other, |_, in_other| in_other)
    }

    pub fn domain(&self) -> Set {
        let mut keys = Vec::with_capacity(self.len());
        keys.extend(self.pairs().map(|(key, _)| key).dedup().cloned().map(Entry::from));
        Set::from_sorted(keys)
    }

    pub fn range(&self) -> Set {
        self.values().cloned().collect()
    }

    pub fn inverse(&self) -> Set {
        Set::from_pairs(self.pairs().map(|(key, value)| (value.clone(), key.clone())))
    }

    /// `keys ◁ self`.
    pub fn with_keys(&self, keys: &Set) -> Set {
        if keys.is_slight_beside(self) {
            return Set::from_sorted(keys.iter().flat_map(|key| self.at_key(&key).cloned().collect_vec()));
        }
        self.filter(|entry| keys.contains(&entry.key))
    }

    /// `keys ⩤ self`.
    pub fn without_keys(&self, keys: &Set) -> Set {
        if keys.is_slight_beside(self) {
            return self.difference(&self.with_keys(keys));
        }
        self.filter(|entry| !keys.contains(&entry.key))
    }

    /// `self ⊕ other`.
    pub fn overridden(&self, other: &Set) -> Set {
        if other.is_slight_beside(self) {
            return self.without_keys(&other.domain()).union(other);
        }
        let mut entries = Vec::with_capacity(self.len() + other.len());
        let kept = self.entries().filter(|entry| !other.has_key(&entry.key));
        entries.extend(kept.merge(other.entries()).cloned());
        Set::from_sorted(entries)
    }

    pub(crate) fn filter(&self, mut keep: impl FnMut(&Entry) -> bool) -> Set {
        let mut kept = SmallVec::<[&Entry; 16]>::new();
        self.entries().filter(|entry| keep(entry)).for_each(|entry| kept.push(entry));
        if kept.len() == self.len() { self.clone() } else { Set::from_sorted(kept.into_iter().cloned()) }
    }

    /// Whether updating `large` for each of these elements is cheaper than going through it once.
    pub(crate) fn is_slight_beside(&self, large: &Set) -> bool {
        self.len() * 16 < large.len()
    }
}

//! Sets as sequences. A long one is changed at either end without renumbering the rest.

use std::sync::Arc;

use super::tree::{LEAF, Node};
use super::{Entry, Set, Value};

impl Set {
    pub fn from_sequence(elements: impl IntoIterator<Item = Value>) -> Set {
        Set::from_sorted(numbered(elements, 0))
    }

    #[inline]
    pub fn is_sequence(&self) -> bool {
        self.facts().is_sequence
    }

    /// The elements in order, if this is a sequence.
    pub fn as_sequence(&self) -> Option<impl Iterator<Item = &Value> + Clone> {
        self.is_sequence().then(|| self.values())
    }

    /// The right side of each pair, in order.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.unshifted().0.pairs().map(|(_, value)| value)
    }

    /// A set with the same values in the same order, whose keys are higher by the number given. It shares
    /// memory with what the sequence was before a change at its front. Any other set comes back as it is.
    #[inline]
    pub(crate) fn unshifted(&self) -> (&Set, i64) {
        self.node().as_shifted().map_or((self, 0), |shifted| (&shifted.base, shifted.offset))
    }

    /// The reverse of [`unshifted`](Self::unshifted).
    fn shifted(self, offset: i64) -> Set {
        match offset {
            0 => self,
            _ if self.len() <= 2 * LEAF => Set::from_sequence(self.values().cloned()),
            _ => Set(Some(Arc::new(Node::shifted(self, offset)))),
        }
    }

    /// Of a sequence, unless it is empty.
    pub(crate) fn tail(&self) -> Option<Set> {
        if let Some(few) = self.as_slice() {
            return Some(Set::from_sequence(few.get(1..)?.iter().map(|entry| entry.pair().1.clone())));
        }
        let (base, offset) = self.unshifted();
        Some(base.with(base.first()?, false).shifted(offset + 1))
    }

    /// Of a sequence, unless it is empty.
    pub(crate) fn front(&self) -> Option<Set> {
        let (base, offset) = self.unshifted();
        Some(base.with(base.last()?, false).shifted(offset))
    }

    /// `self ⁀ ⟨element⟩`, for a sequence.
    pub(crate) fn appended(&self, element: &Value) -> Set {
        let (base, offset) = self.unshifted();
        let entry = Entry::maplet(Value::Int(offset + self.len() as i64 + 1), element.clone());
        Set(base.node().with(&entry, true)).shifted(offset)
    }

    /// `self ⁀ other`, for two sequences.
    pub(crate) fn concatenated(&self, other: &Set) -> Set {
        if other.is_slight_beside(self) {
            return other.values().fold(self.clone(), |whole, element| whole.appended(element));
        }
        if self.is_slight_beside(other) {
            let (base, offset) = other.unshifted();
            let offset = offset - self.len() as i64;
            return base.union(&Set::from_sorted(numbered(self.values().cloned(), offset))).shifted(offset);
        }
        Set::from_sequence(self.values().chain(other.values()).cloned())
    }
}

fn numbered(elements: impl IntoIterator<Item = Value>, offset: i64) -> impl Iterator<Item = Entry> {
    let entry = move |(at, element)| Entry::maplet(Value::Int(offset + at as i64 + 1), element);
    elements.into_iter().enumerate().map(entry)
}

//! Work on large sets that is redone only where they have changed since it was last done.
//!
//! The states of a run share most of their memory, so finding the changes is cheap. This keeps the
//! cost of a step apart from the size of the state that it leaves alone.

use std::sync::Arc;

use smallvec::SmallVec;

use super::frame::Frame;
use crate::value::{Entry, Set, Value};

/// A slot that holds the values with which some work was last done.
#[derive(Clone, Copy)]
pub(super) struct History(pub usize);

/// Whether a set is large enough for its history to pay.
#[inline]
pub(super) fn is_large(set: &Set) -> bool {
    set.len() >= 64 && set.is_plain()
}

/// Entries, each with whether it has come or else gone.
pub(super) type Changes<'a> = SmallVec<[(&'a Entry, bool); 4]>;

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
            let changed = [changes(&old[0], part)?, changes(&old[1], whole)?];
            Some(changed.iter().flatten().all(|(entry, _)| fits(entry)))
        };
        let anew = || if is_equation { part == whole } else { part.is_subset(whole) };
        let holds = self.recall(frame).and_then(since).unwrap_or_else(anew);
        if holds {
            self.keep(frame, [part, whole].map(|set| set.clone().into()));
        }
        holds
    }
}

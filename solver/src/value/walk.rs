//! Going through one tree in order, or through what differs between two.

use std::slice;
use std::sync::Arc;

use smallvec::SmallVec;

use super::tree::Node;
use super::{Entry, Value};

#[derive(Clone)]
pub(crate) struct Entries<'a> {
    leaf: slice::Iter<'a, Entry>,
    pending: Vec<slice::Iter<'a, Arc<Node>>>,
}

impl Node {
    #[inline]
    pub fn iter(&self) -> Entries<'_> {
        match self.as_leaf() {
            Some(entries) => Entries { leaf: entries.iter(), pending: Vec::new() },
            None => Entries { leaf: [].iter(), pending: vec![self.contents().1.iter()] },
        }
    }

    /// The entries from the first whose key is not below `key`.
    #[inline]
    pub fn seek(&self, key: &Value) -> Entries<'_> {
        let mut pending = Vec::new();
        let leaf = self.descend(key, None, |later| pending.push(later.iter()));
        Entries { leaf: leaf[leaf.partition_point(|entry| entry.key < *key)..].iter(), pending }
    }

    /// Calls `visit` in order with each entry that only one tree has, and whether that is `other`,
    /// for as long as it returns true. Shared subtrees are skipped. Returns whether it got to the end.
    pub fn differences<'a>(
        &'a self,
        other: &'a Node,
        mut visit: impl FnMut(&'a Entry, bool) -> bool,
    ) -> bool {
        let (mut left, mut right) = (Cursor::default(), Cursor::default());
        left.enter(self);
        right.enter(other);
        loop {
            match (left.leaf.first(), right.leaf.first(), left.pending.last(), right.pending.last()) {
                (None, None, None, None) => return true,
                (None, None, Some(a), Some(b)) if std::ptr::eq(*a, *b) => {
                    left.pending.pop();
                    right.pending.pop();
                }
                (None, None, Some(a), Some(b)) if a.facts.len < b.facts.len => right.open(),
                (None, _, Some(_), _) => left.open(),
                (_, None, _, Some(_)) => right.open(),
                (Some(a), Some(b), ..) if a == b => {
                    (left.leaf, right.leaf) = (&left.leaf[1..], &right.leaf[1..])
                }
                (a, b, ..) => {
                    let is_right = a.is_none_or(|a| b.is_some_and(|b| b < a));
                    let side = if is_right { &mut right } else { &mut left };
                    if !visit(&side.leaf[0], is_right) {
                        return false;
                    }
                    side.leaf = &side.leaf[1..];
                }
            }
        }
    }
}

/// A place in a tree: the rest of a leaf, then the subtrees on a stack.
#[derive(Default)]
struct Cursor<'a> {
    leaf: &'a [Entry],
    pending: SmallVec<[&'a Node; 32]>,
}

impl<'a> Cursor<'a> {
    fn enter(&mut self, node: &'a Node) {
        let (entries, children) = node.contents();
        self.leaf = entries;
        self.pending.extend(children.iter().rev().map(Arc::as_ref));
    }

    fn open(&mut self) {
        if let Some(node) = self.pending.pop() {
            self.enter(node);
        }
    }
}

impl<'a> Entries<'a> {
    fn next_leaf(&mut self) -> Option<&'a Entry> {
        loop {
            match self.pending.last_mut()?.next().map(|node| node.contents()) {
                None => drop(self.pending.pop()),
                Some((entries, [])) => {
                    self.leaf = entries.iter();
                    return self.leaf.next();
                }
                Some((_, children)) => self.pending.push(children.iter()),
            }
        }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = &'a Entry;

    #[inline]
    fn next(&mut self) -> Option<&'a Entry> {
        self.leaf.next().or_else(|| if self.pending.is_empty() { None } else { self.next_leaf() })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let later = self.pending.iter().cloned().flatten().map(|node| node.facts.len);
        let len = self.leaf.len() + later.sum::<usize>();
        (len, Some(len))
    }
}

//! How a finite set is stored: a persistent B-tree of sorted entries, which is one leaf when small.
//!
//! An update copies one path and shares the rest. Each node knows a few facts about everything
//! under it, so that those need not be worked out again for the parts that an update left alone.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use super::Value;

/// The most entries in a leaf, and the most children of a branch.
const WIDTH: usize = 16;

/// An element of a set. A pair is stored unboxed, as a key and a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Entry {
    pub key: Value,
    pub value: Option<Value>,
}

impl Entry {
    #[inline]
    pub fn maplet(key: Value, value: Value) -> Entry {
        Entry { key, value: Some(value) }
    }

    /// The two sides of an element of a relation.
    #[inline]
    pub fn pair(&self) -> (&Value, &Value) {
        (&self.key, self.value.as_ref().unwrap_or(&self.key))
    }

    pub fn to_value(&self) -> Value {
        match &self.value {
            Some(value) => Value::pair(self.key.clone(), value.clone()),
            None => self.key.clone(),
        }
    }
}

impl From<Value> for Entry {
    #[inline]
    fn from(element: Value) -> Entry {
        match element.parts() {
            [key, value] => Entry::maplet(key.clone(), value.clone()),
            _ => Entry { key: element, value: None },
        }
    }
}

#[derive(Clone)]
pub(super) struct Node {
    /// A leaf has entries and a branch has children, none of them empty.
    entries: Vec<Entry>,
    children: Vec<Arc<Node>>,
    /// A branch's first and last entry.
    ends: Option<Box<[Entry; 2]>>,
    pub len: usize,
    pub repeats_key: bool,
    pub has_unlisted: bool,
}

pub(super) static EMPTY: Node = Node {
    entries: Vec::new(),
    children: Vec::new(),
    ends: None,
    len: 0,
    repeats_key: false,
    has_unlisted: false,
};

impl Node {
    /// The tree of entries that are sorted and distinct.
    pub fn build(entries: Vec<Entry>) -> Option<Arc<Node>> {
        match entries.len() {
            1..=WIDTH => Some(Arc::new(Node::leaf(entries))),
            _ => Node::root(split(entries, Node::leaf)),
        }
    }

    fn root(mut level: Level) -> Option<Arc<Node>> {
        while level.len() > 1 {
            level = split(level.into_vec(), Node::branch);
        }
        level.pop()
    }

    fn leaf(entries: Vec<Entry>) -> Node {
        let plain = |entry: &Entry| entry.key.is_plain() && entry.value.as_ref().is_none_or(Value::is_plain);
        Node {
            len: entries.len(),
            repeats_key: entries.windows(2).any(|two| two[0].key == two[1].key),
            has_unlisted: !entries.iter().all(plain),
            entries,
            children: Vec::new(),
            ends: None,
        }
    }

    fn branch(children: Vec<Arc<Node>>) -> Node {
        let straddles = |two: &[Arc<Node>]| two[0].last().map(|a| &a.key) == two[1].first().map(|b| &b.key);
        Node {
            len: children.iter().map(|child| child.len).sum(),
            repeats_key: children.iter().any(|child| child.repeats_key) || children.windows(2).any(straddles),
            has_unlisted: children.iter().any(|child| child.has_unlisted),
            entries: Vec::new(),
            ends: ends(&children),
            children,
        }
    }

    #[inline]
    pub fn first(&self) -> Option<&Entry> {
        self.ends.as_ref().map_or(self.entries.first(), |ends| Some(&ends[0]))
    }

    #[inline]
    pub fn last(&self) -> Option<&Entry> {
        self.ends.as_ref().map_or(self.entries.last(), |ends| Some(&ends[1]))
    }

    /// The entries, if they all lie in one leaf.
    #[inline]
    pub fn as_leaf(&self) -> Option<&[Entry]> {
        self.children.is_empty().then_some(&self.entries)
    }

    /// The first child with an entry that is not `before` the place sought, or else the last child.
    fn child_at(&self, before: &impl Fn(&Entry) -> bool) -> usize {
        self.children[..self.children.len() - 1].partition_point(|child| child.last().is_some_and(before))
    }

    #[inline]
    pub fn iter(&self) -> Entries<'_> {
        let pending = if self.children.is_empty() { Vec::new() } else { vec![self.children.iter()] };
        Entries { leaf: self.entries.iter(), pending }
    }

    /// The entries from the first that is not `before` the place sought.
    #[inline]
    pub fn seek(&self, before: impl Fn(&Entry) -> bool) -> Entries<'_> {
        let (mut node, mut pending) = (self, Vec::new());
        while !node.children.is_empty() {
            let at = node.child_at(&before);
            pending.push(node.children[at + 1..].iter());
            node = &node.children[at];
        }
        Entries { leaf: node.entries[node.entries.partition_point(before)..].iter(), pending }
    }

    /// An entry on which `order`, which compares an entry with the one sought, gives `Equal`.
    #[inline]
    pub fn find(&self, order: impl Fn(&Entry) -> Ordering) -> Option<&Entry> {
        let mut node = self;
        while !node.children.is_empty() {
            node = &node.children[node.child_at(&|entry| order(entry).is_lt())];
        }
        node.entries.binary_search_by(order).ok().map(|at| &node.entries[at])
    }

    /// The tree with `entry` present or absent.
    pub fn with(&self, entry: &Entry, present: bool) -> Option<Arc<Node>> {
        Node::root(self.edited(entry, present))
    }

    /// In a plain function, gives a key that is there another plain value, copying only what is shared.
    /// Returns whether the key was there.
    pub fn replace(node: &mut Arc<Node>, key: &Value, value: &Value) -> bool {
        let node = Arc::make_mut(node);
        if node.children.is_empty() {
            let entry = node.entries.iter_mut().find(|entry| entry.key == *key);
            return entry.map(|entry| entry.value = Some(value.clone())).is_some();
        }
        let at = node.child_at(&|entry| entry.key < *key);
        let was_there = Node::replace(&mut node.children[at], key, value);
        if at == 0 || at + 1 == node.children.len() {
            node.ends = ends(&node.children);
        }
        was_there
    }

    /// An equal tree with the nodes of `other` wherever those hold the same, if that changes anything.
    pub fn sharing(node: &Arc<Node>, other: &Arc<Node>) -> Option<Arc<Node>> {
        if Arc::ptr_eq(node, other) || node.children.is_empty() {
            return (!Arc::ptr_eq(node, other) && node.entries == other.entries).then(|| other.clone());
        }
        let mut children = Cow::from(&node.children);
        for (at, child) in node.children.iter().enumerate() {
            let is_twin = |twin: &&Arc<Node>| {
                Arc::ptr_eq(child, twin)
                    || child.first().map(|first| &first.key) == twin.first().map(|first| &first.key)
            };
            let twin = other.children.get(at).into_iter().chain(&other.children).find(is_twin);
            if let Some(shared) = twin.and_then(|twin| Node::sharing(child, twin)) {
                children.to_mut()[at] = shared;
            }
        }
        match children {
            _ if children.iter().map(Arc::as_ptr).eq(other.children.iter().map(Arc::as_ptr)) => {
                Some(other.clone())
            }
            Cow::Owned(children) => Some(Arc::new(Node::branch(children))),
            Cow::Borrowed(_) => None,
        }
    }

    fn edited(&self, entry: &Entry, present: bool) -> Level {
        if self.children.is_empty() {
            let (before, rest) = self.entries.split_at(self.entries.partition_point(|other| other < entry));
            let after = &rest[usize::from(rest.first() == Some(entry))..];
            let entries = before.iter().chain(present.then_some(entry)).chain(after).cloned().collect();
            return split(entries, Node::leaf);
        }
        let at = self.child_at(&|other| other < entry);
        let mut children = self.children.clone();
        children.splice(at..=at, self.children[at].edited(entry, present));
        if children.len() == 1 { children.into() } else { split(children, Node::branch) }
    }

    /// Calls `visit` in order with each entry that only one tree has, and whether that is `other`,
    /// for as long as it returns true. Shared subtrees are skipped. Returns whether it got to the end.
    pub fn differences<'a>(
        &'a self,
        other: &'a Node,
        mut visit: impl FnMut(&'a Entry, bool) -> bool,
    ) -> bool {
        let (mut left, mut right) = (Cursor::new(self), Cursor::new(other));
        loop {
            match (left.leaf.first(), right.leaf.first(), left.pending.last(), right.pending.last()) {
                (None, None, None, None) => return true,
                (None, None, Some(a), Some(b)) if std::ptr::eq(*a, *b) => {
                    left.pending.pop();
                    right.pending.pop();
                }
                (None, None, Some(a), Some(b)) if a.len < b.len => right.open(),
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

fn ends(children: &[Arc<Node>]) -> Option<Box<[Entry; 2]>> {
    Some(Box::new([children.first()?.first()?.clone(), children.last()?.last()?.clone()]))
}

type Level = smallvec::SmallVec<[Arc<Node>; 2]>;

/// As few nodes as will hold the items, evenly filled.
fn split<T>(items: Vec<T>, node: fn(Vec<T>) -> Node) -> Level {
    match items.len().div_ceil(WIDTH) {
        0 => Level::new(),
        1 => smallvec::smallvec![Arc::new(node(items))],
        count => {
            let mut rest = items.into_iter();
            let mut chunk = |left: usize| {
                let size = rest.len() / left;
                Arc::new(node(rest.by_ref().take(size).collect()))
            };
            (1..=count).rev().map(&mut chunk).collect()
        }
    }
}

/// A place in a tree: the rest of a leaf, then the subtrees on a stack.
struct Cursor<'a> {
    leaf: &'a [Entry],
    pending: Vec<&'a Node>,
}

impl<'a> Cursor<'a> {
    fn new(node: &'a Node) -> Cursor<'a> {
        Cursor { leaf: &node.entries, pending: node.children.iter().rev().map(Arc::as_ref).collect() }
    }

    fn open(&mut self) {
        if let Some(node) = self.pending.pop() {
            self.leaf = &node.entries;
            self.pending.extend(node.children.iter().rev().map(Arc::as_ref));
        }
    }
}

#[derive(Clone)]
pub(crate) struct Entries<'a> {
    leaf: std::slice::Iter<'a, Entry>,
    pending: Vec<std::slice::Iter<'a, Arc<Node>>>,
}

impl<'a> Entries<'a> {
    fn next_leaf(&mut self) -> Option<&'a Entry> {
        loop {
            match self.pending.last_mut()?.next() {
                None => drop(self.pending.pop()),
                Some(node) if node.children.is_empty() => {
                    self.leaf = node.entries.iter();
                    return self.leaf.next();
                }
                Some(node) => self.pending.push(node.children.iter()),
            }
        }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = &'a Entry;

    #[inline]
    fn next(&mut self) -> Option<&'a Entry> {
        self.leaf.next().or_else(|| self.next_leaf())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len =
            self.leaf.len() + self.pending.iter().cloned().flatten().map(|node| node.len).sum::<usize>();
        (len, Some(len))
    }
}

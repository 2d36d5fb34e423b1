//! How a finite set is stored: a persistent B-tree of sorted entries, which is one leaf when small.
//!
//! An update copies one path and shares the rest. Each node has its [`Facts`], so that those need not
//! be worked out again for the parts that an update left alone.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::entry::{Entry, Facts, Sign};
use super::{Set, Value};

/// The most entries in a leaf.
pub(super) const LEAF: usize = 16;
/// The most children of a branch. To copy a branch is to touch each of them.
const WIDTH: usize = 8;

#[derive(Clone)]
pub(super) struct Node {
    pub facts: Facts,
    body: Body,
}

#[derive(Clone)]
enum Body {
    Leaf(Vec<Entry>),
    Branch(Branch),
    Shifted(Box<Shifted>),
}

#[derive(Clone)]
struct Branch {
    /// None of them is empty.
    children: Vec<Arc<Node>>,
    /// The first key of all, and then the last key of each child.
    keys: Arc<[Value]>,
}

/// A sequence of more than a leaf, kept under keys that are too high by `offset`.
#[derive(Clone)]
pub(super) struct Shifted {
    pub base: Set,
    pub offset: i64,
    /// Made only if something needs the true keys.
    renumbered: OnceLock<Arc<Node>>,
}

pub(super) static EMPTY: Node = Node { facts: Facts::NONE, body: Body::Leaf(Vec::new()) };

impl Node {
    /// The tree of entries that are sorted and distinct.
    pub fn build(entries: Vec<Entry>) -> Option<Arc<Node>> {
        match entries.len() {
            1..=LEAF => Some(Arc::new(Node::leaf(entries))),
            _ => Node::root(split(entries, LEAF, Node::leaf)),
        }
    }

    pub fn shifted(base: Set, offset: i64) -> Node {
        let facts = Facts { is_sequence: true, ..base.facts() };
        Node { facts, body: Body::Shifted(Box::new(Shifted { base, offset, renumbered: OnceLock::new() })) }
    }

    fn root(mut level: Level) -> Option<Arc<Node>> {
        while level.len() > 1 {
            level = split(level.into_vec(), WIDTH, Node::branch);
        }
        level.pop()
    }

    #[inline]
    fn leaf(entries: Vec<Entry>) -> Node {
        Node { facts: Facts::of(&entries), body: Body::Leaf(entries) }
    }

    fn branch(children: Vec<Arc<Node>>) -> Node {
        let lasts = children.iter().map(|child| child.end_keys().1);
        let keys: Arc<[Value]> = [children[0].end_keys().0].into_iter().chain(lasts).cloned().collect();
        let mut facts = Facts::NONE;
        for (child, before) in children.iter().zip(keys.iter()) {
            facts.repeats_key |= child.facts.repeats_key || facts.len > 0 && before == child.end_keys().0;
            facts.has_unlisted |= child.facts.has_unlisted;
            facts.sign = facts.sign.min(child.facts.sign);
            facts.len += child.facts.len;
        }
        facts.is_sequence = keys[0] == Value::Int(1)
            && keys[children.len()] == Value::Int(facts.len as i64)
            && !facts.repeats_key
            && children[0].first().is_some_and(|entry| entry.value.is_some());
        Node { facts, body: Body::Branch(Branch { children, keys }) }
    }

    /// The entries, if they all lie in one leaf.
    #[inline]
    pub fn as_leaf(&self) -> Option<&[Entry]> {
        if let Body::Leaf(entries) = &self.body { Some(entries) } else { None }
    }

    #[inline]
    pub fn as_shifted(&self) -> Option<&Shifted> {
        if let Body::Shifted(shifted) = &self.body { Some(shifted) } else { None }
    }

    #[inline]
    fn as_branch(&self) -> Option<&Branch> {
        match &self.body {
            Body::Leaf(_) => None,
            Body::Branch(branch) => Some(branch),
            Body::Shifted(shifted) => shifted.renumbered(),
        }
    }

    /// A leaf has no children, and a branch no entries of its own.
    #[inline]
    pub fn contents(&self) -> (&[Entry], &[Arc<Node>]) {
        (self.as_leaf().unwrap_or_default(), self.as_branch().map_or(&[], |branch| &branch.children))
    }

    /// The first key and the last, of a node that is not empty.
    pub fn end_keys(&self) -> (&Value, &Value) {
        match (self.as_branch(), self.as_leaf().unwrap_or_default()) {
            (Some(branch), _) => (&branch.keys[0], &branch.keys[branch.children.len()]),
            (None, entries) => (&entries[0].key, &entries[entries.len() - 1].key),
        }
    }

    pub fn first(&self) -> Option<&Entry> {
        let (entries, children) = self.contents();
        children.first().map_or(entries.first(), |child| child.first())
    }

    pub fn last(&self) -> Option<&Entry> {
        let (entries, children) = self.contents();
        children.last().map_or(entries.last(), |child| child.last())
    }

    /// The leaf where a pair belongs or, with no `value`, the first entry with that key. On the way down,
    /// `passed` gets the children that come after the one taken.
    #[inline]
    pub fn descend<'a>(
        &'a self,
        key: &Value,
        value: Option<&Value>,
        mut passed: impl FnMut(&'a [Arc<Node>]),
    ) -> &'a [Entry] {
        let mut node = self;
        while let Some(branch) = node.as_branch() {
            let at = branch.child_at(key, value);
            passed(&branch.children[at + 1..]);
            node = &branch.children[at];
        }
        node.as_leaf().unwrap_or_default()
    }

    /// The tree with `entry` present or absent.
    pub fn with(&self, entry: &Entry, present: bool) -> Option<Arc<Node>> {
        Node::root(self.edited(entry, present))
    }

    fn edited(&self, entry: &Entry, present: bool) -> Level {
        let Some(branch) = self.as_branch() else {
            let old = self.as_leaf().unwrap_or_default();
            let (before, rest) = old.split_at(old.partition_point(|other| other < entry));
            let mut entries = Vec::with_capacity(old.len() + 1);
            entries.extend_from_slice(before);
            entries.extend(present.then(|| entry.clone()));
            entries.extend_from_slice(&rest[usize::from(rest.first() == Some(entry))..]);
            return split(entries, LEAF, Node::leaf);
        };
        let at = branch.child_at(&entry.key, entry.value.as_ref());
        let mut children = Vec::with_capacity(branch.children.len() + 1);
        children.extend_from_slice(&branch.children[..at]);
        children.extend(branch.children[at].edited(entry, present));
        children.extend_from_slice(&branch.children[at + 1..]);
        if children.len() == 1 { children.into() } else { split(children, WIDTH, Node::branch) }
    }

    /// In a plain function, gives a key that is there another plain value, copying only what is shared.
    /// Returns the sign of the old value, if there was one.
    pub fn replace(node: &mut Arc<Node>, key: &Value, value: &Value) -> Option<Sign> {
        if node.as_shifted().is_some() {
            *node = Arc::new(Node::branch(node.contents().1.to_vec()));
        }
        let node = Arc::make_mut(node);
        let old = match &mut node.body {
            Body::Leaf(entries) => {
                Sign::of(&entries.iter_mut().find(|entry| entry.key == *key)?.value.replace(value.clone())?)
            }
            Body::Branch(branch) => {
                let at = branch.child_at(key, None);
                Node::replace(&mut branch.children[at], key, value)?
            }
            Body::Shifted(_) => return None,
        };
        if old != Sign::of(value) {
            let (entries, children) = node.contents();
            node.facts.sign =
                children.iter().map(|child| child.facts.sign).fold(Facts::of(entries).sign, Sign::min);
        }
        Some(old)
    }

    /// An equal tree with the nodes of `other` wherever those hold the same, if that changes anything.
    pub fn sharing(node: &Arc<Node>, other: &Arc<Node>) -> Option<Arc<Node>> {
        let (
            Body::Branch(Branch { children: own, .. }),
            Body::Branch(Branch { children: others, .. }),
            false,
        ) = (&node.body, &other.body, Arc::ptr_eq(node, other))
        else {
            let is_copy =
                !Arc::ptr_eq(node, other) && node.as_leaf().is_some_and(|own| other.as_leaf() == Some(own));
            return is_copy.then(|| other.clone());
        };
        let mut children = Cow::from(own);
        for (at, child) in own.iter().enumerate() {
            let is_twin =
                |twin: &&Arc<Node>| Arc::ptr_eq(child, twin) || child.end_keys().0 == twin.end_keys().0;
            let twin = others.get(at).into_iter().chain(others).find(is_twin);
            if let Some(shared) = twin.and_then(|twin| Node::sharing(child, twin)) {
                children.to_mut()[at] = shared;
            }
        }
        match children {
            _ if children.iter().map(Arc::as_ptr).eq(others.iter().map(Arc::as_ptr)) => Some(other.clone()),
            Cow::Owned(children) => Some(Arc::new(Node::branch(children))),
            Cow::Borrowed(_) => None,
        }
    }
}

impl Branch {
    /// The first child whose last entry is not before this one, or else the last child.
    #[inline]
    fn child_at(&self, key: &Value, value: Option<&Value>) -> usize {
        let lasts = &self.keys[1..self.children.len()];
        let mut at = lasts.partition_point(|last| last < key);
        let ends_before =
            |at: usize| self.children[at].last().is_some_and(|last| last.value.as_ref() < value);
        while value.is_some() && lasts.get(at) == Some(key) && ends_before(at) {
            at += 1;
        }
        at
    }
}

impl Shifted {
    #[cold]
    fn renumbered(&self) -> Option<&Branch> {
        let renumber = || {
            let entries =
                self.base.pairs().zip(1..).map(|((_, item), at)| Entry::maplet(Value::Int(at), item.clone()));
            Node::build(entries.collect()).expect("a shifted sequence is not empty")
        };
        self.renumbered.get_or_init(renumber).as_branch()
    }
}

type Level = smallvec::SmallVec<[Arc<Node>; 2]>;

/// As few nodes as will hold the items, evenly filled.
#[inline]
fn split<T>(items: Vec<T>, most: usize, node: fn(Vec<T>) -> Node) -> Level {
    match items.len().div_ceil(most) {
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

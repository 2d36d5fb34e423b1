//! What the solver is told about the attributes that occur in a formula.
//!
//! Facts are gathered from the finished formula, so a term that folded away costs nothing, and those
//! of a literal are switched on and off with it.

use std::cell::RefCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Encoder, Memo, Ordered};
use super::extremes::End;
use super::values::{Set, Val};
use crate::smt::{Arena, Head, Id};

#[derive(Default)]
pub(super) struct Facts {
    topics: RefCell<FxHashMap<Id, Vec<Topic>>>,
    stated: Memo<Topic, Id>,
}

/// Something that is true, and worth saying wherever a certain SMT term occurs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Known(Id),
    /// A handle, and the set that it stands for.
    Handle(Set, Set),
    Extensionality(Set),
    Element(Set),
    Lookup(Set, Val),
    Range(Set, Val),
    Unfolding(Set, Val),
    Size(Set),
    Length(Set),
    Extreme(Set, End),
    Paths(Set),
    FreeType(Set),
    Construction(Set, u32, Option<Val>),
}

const DEEPEST_TRIGGER: u32 = 5;

impl Encoder {
    /// The formula with its consequences and the facts that it needs.
    pub fn with_facts(&self, formula: Id) -> Id {
        let mut seen = FxHashSet::default();
        let mut found = vec![self.strengthen(formula)];
        let (mut queue, mut unfoldings) = (VecDeque::from(found.clone()), Ordered::default());
        while let Some(id) = queue.pop_front() {
            if !seen.insert(id) || self.is_overgrown() {
                continue;
            }
            queue.extend(self.arena().args(id));
            let topics = self.facts.topics.borrow().get(&id).cloned().unwrap_or_default();
            for topic in topics {
                if matches!(topic, Topic::Unfolding(..))
                    && unfoldings.insert_full(topic).0 >= self.means.unfoldings
                {
                    continue;
                }
                let fact = self.facts.stated.get(topic, || self.state(topic, id));
                found.push(fact);
                queue.push_back(fact);
            }
        }
        self.and(found)
    }

    /// A topic's fact, for all values of the bound variables of the term that raised it.
    fn state(&self, topic: Topic, about: Id) -> Id {
        let fact = self.above(about, || self.strengthen(self.fact(topic)));
        let mut smt = self.smt.borrow_mut();
        let vars = smt.unbound(fact).to_vec();
        let triggers = if vars == smt.unbound(about) && is_trigger(&smt, about, DEEPEST_TRIGGER) {
            vec![about]
        } else {
            Vec::new()
        };
        smt.forall_matching(&vars, fact, &triggers)
    }

    /// Builds a formula whose new bound variables differ from those of a term.
    pub fn above(&self, term: Id, build: impl FnOnce() -> Id) -> Id {
        let level =
            |&var: &Id| if let Head::Bound(_, level) = self.arena().head(var) { level + 1 } else { 0 };
        let next = self.arena().unbound(term).iter().map(level).max().unwrap_or(0);
        let outer = self.depth.replace(next.max(self.depth.get()));
        let formula = build();
        self.depth.set(outer);
        formula
    }

    fn fact(&self, topic: Topic) -> Id {
        match topic {
            Topic::Known(fact) => fact,
            Topic::Handle(handle, set) => self.equal(Val::Set(handle), Val::Set(set)),
            Topic::Extensionality(whole) => self.extensionality(&self.node(whole).element),
            Topic::Element(set) => self.or([self.member(set, self.some_element(set)), self.is_empty(set)]),
            Topic::Lookup(relation, point) => self.lookup_fact(relation, point),
            Topic::Range(relation, result) => self.range_fact(relation, result),
            Topic::Unfolding(function, point) => self.unfolding(function, point),
            Topic::Size(set) => self.size_facts(set),
            Topic::Length(sequence) => self.length_facts(sequence),
            Topic::Extreme(set, end) => self.extreme_facts(set, end),
            Topic::Paths(relation) => self.path_facts(relation),
            Topic::FreeType(whole) => self.free_type_facts(&self.node(whole).element),
            Topic::Construction(whole, branch, argument) => {
                self.construction_facts(&self.node(whole).element, branch, argument)
            }
        }
    }

    /// Attaches a topic to the SMT terms of a value.
    pub fn noted(&self, value: Val, topic: Topic) -> Val {
        for leaf in self.leaves(value) {
            let mut topics = self.facts.topics.borrow_mut();
            let topics = topics.entry(leaf).or_default();
            if !topics.contains(&topic) {
                topics.push(topic);
            }
        }
        value
    }

    /// Attaches a topic to a value's scalars, and not to its sets.
    pub fn note_scalars(&self, value: Val, topic: Topic) {
        match value {
            Val::Scalar(_) => _ = self.noted(value, topic),
            Val::Tuple(_) => self.parts(value).iter().for_each(|&part| self.note_scalars(part, topic)),
            Val::Set(_) => {}
        }
    }
}

/// Z3 takes only applications of uninterpreted functions as triggers, and deep ones never match.
fn is_trigger(smt: &Arena, term: Id, depth: u32) -> bool {
    let is_plain = |&arg: &Id| {
        matches!(smt.head(arg), Head::Bound(..) | Head::Int(_)) || is_trigger(smt, arg, depth - 1)
    };
    depth > 0 && matches!(smt.head(term), Head::Apply(_)) && smt.args(term).iter().all(is_plain)
}

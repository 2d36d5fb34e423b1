//! What the solver is told about the attributes in a formula, and about its set equations.
//!
//! Facts are gathered from the finished formula, so a term that folded away costs nothing, and those
//! of a literal are switched on and off with it.

use std::cell::RefCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Op, Term, Type};

use super::encoder::{Encoder, Memo, Ordered};
use super::extremes::End;
use super::values::{Env, Form, Layout, Set, Val};
use crate::smt::{Head, Id};

#[derive(Default)]
pub(super) struct Facts {
    topics: RefCell<FxHashMap<Id, Vec<Topic>>>,
    stated: Memo<Topic, Id>,
    links: RefCell<FxHashMap<Id, Vec<Link>>>,
    /// Flags that the background makes true.
    known: RefCell<FxHashSet<Id>>,
    /// Terms whose facts the background has asserted.
    settled: RefCell<FxHashSet<Id>>,
    /// The element types of the sets whose sizes matter, unless all do.
    counted: Option<RefCell<FxHashSet<Type>>>,
    named: RefCell<Vec<(Val, Type)>>,
    /// The sets that terms denote.
    pub used: RefCell<Ordered<Set>>,
    /// The sets whose size has been asked for.
    pub measured: RefCell<Ordered<Set>>,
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
    Unfolding(Set, Val),
    Size(Set),
    Length(Set),
    Extreme(Set, End),
    Paths(Set),
    FreeType(Set),
    Construction(Set, u32, Option<Val>),
}

/// What a formula says. Where it is asserted, and not denied, the consequences are asserted too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Equal(Set, Set),
    Subset(Set, Set),
    Function(Set),
    /// The same as this flag, which is better to assert and worse to deny.
    Equivalent(Id),
}

/// How many uses of recursive functions are unfolded for one formula, nearest first.
const MOST_UNFOLDINGS: usize = 16;

impl Facts {
    pub fn new(count_everything: bool) -> Facts {
        Facts { counted: (!count_everything).then(RefCell::default), ..Facts::default() }
    }

    /// Says that sizes matter for sets of this type, and for the domains of such relations.
    pub fn count(&self, set: &Type) {
        if let Some(counted) = &self.counted {
            counted
                .borrow_mut()
                .extend(set.element().into_iter().chain(set.sides().map(|sides| sides.0)).cloned());
        }
    }

    pub fn assume(&self, flag: Id) {
        self.known.borrow_mut().insert(flag);
    }

    pub fn name(&self, value: Val, ty: &Type) {
        self.named.borrow_mut().push((value, ty.clone()));
    }

    /// The scalar unknowns of a type.
    pub fn named(&self, ty: &Type) -> Vec<Val> {
        self.named.borrow().iter().filter(|(_, other)| other == ty).map(|&(value, _)| value).collect()
    }

    pub fn uses(&self, value: Val) -> Val {
        if let Val::Set(set) = value {
            self.used.borrow_mut().insert(set);
        }
        value
    }
}

impl Encoder {
    /// The formula with its consequences and the facts that it needs.
    pub fn with_facts(&self, formula: Id) -> Id {
        self.gather(formula, &mut FxHashSet::default())
    }

    /// Like [`with_facts`](Self::with_facts), for a formula that is asserted for good.
    pub fn settle(&self, formula: Id) -> Id {
        let mut seen = FxHashSet::default();
        let complete = self.gather(formula, &mut seen);
        self.facts.settled.borrow_mut().extend(seen);
        complete
    }

    fn gather(&self, formula: Id, seen: &mut FxHashSet<Id>) -> Id {
        let mut found = vec![self.strengthen(formula)];
        let (mut queue, mut unfoldings) = (VecDeque::from(found.clone()), FxHashSet::default());
        while let Some(id) = queue.pop_front() {
            if self.facts.settled.borrow().contains(&id) || !seen.insert(id) || self.is_overgrown() {
                continue;
            }
            queue.extend(self.arena().args(id));
            let topics = self.facts.topics.borrow().get(&id).cloned().unwrap_or_default();
            for topic in topics {
                if matches!(topic, Topic::Unfolding(..))
                    && unfoldings.insert(topic)
                    && unfoldings.len() > MOST_UNFOLDINGS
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
        let triggers =
            if vars == smt.unbound(about) && is_trigger(&smt, about) { vec![about] } else { Vec::new() };
        smt.forall_matching(&vars, fact, &triggers)
    }

    /// Builds a formula whose new bound variables differ from those of a term.
    fn above(&self, term: Id, build: impl FnOnce() -> Id) -> Id {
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

    /// Records what a formula says, unless folding has dropped a bound variable that this is about.
    pub fn linked(&self, formula: Id, link: Link) -> Id {
        let about = match link {
            Link::Equal(a, b) | Link::Subset(a, b) => [self.set_leaves(a), self.set_leaves(b)].concat(),
            Link::Function(set) => self.set_leaves(set).to_vec(),
            Link::Equivalent(flag) => vec![flag],
        };
        let arena = self.arena();
        let is_kept = |var| arena.unbound(formula).contains(var);
        if formula.as_bool().is_none() && about.iter().flat_map(|&leaf| arena.unbound(leaf)).all(is_kept) {
            let mut links = self.facts.links.borrow_mut();
            let links = links.entry(formula).or_default();
            if !links.contains(&link) {
                links.push(link);
            }
        }
        formula
    }

    pub fn has_links(&self, formula: Id) -> bool {
        self.facts.links.borrow().contains_key(&formula)
    }

    /// An equivalent formula, in which each asserted part comes with its consequences.
    fn strengthen(&self, formula: Id) -> Id {
        self.polarised(formula, true, &Memo::default())
    }

    fn polarised(&self, formula: Id, asserted: bool, done: &Memo<(Id, bool), Id>) -> Id {
        done.get((formula, asserted), || {
            let links =
                self.facts.links.borrow().get(&formula).filter(|_| asserted).cloned().unwrap_or_default();
            if let Some(&Link::Equivalent(flag)) =
                links.iter().find(|link| matches!(link, Link::Equivalent(_)))
            {
                return flag;
            }
            let (head, args) = self.open(formula);
            let inner = |&arg: &Id| self.polarised(arg, asserted, done);
            let rebuilt = match head {
                Head::Not => self.not(self.polarised(args[0], !asserted, done)),
                Head::And => self.and(args.iter().map(inner)),
                Head::Or => self.or(args.iter().map(inner)),
                Head::Ite => self.ite(args[0], inner(&args[1]), inner(&args[2])),
                Head::Forall(count) => {
                    let (vars, rest) = args.split_at(count as usize);
                    let body = inner(&rest[0]);
                    self.smt.borrow_mut().forall_matching(vars, body, &rest[1..])
                }
                _ => formula,
            };
            let consequences = links.iter().map(|&link| self.above(formula, || self.consequences(link)));
            self.and(consequences.chain([rebuilt]))
        })
    }

    fn consequences(&self, link: Link) -> Id {
        match link {
            Link::Equal(a, b) if [a, b].iter().all(|&set| self.node(set).form == Form::Handle) => {
                self.eq(self.node(a).args[0].scalar(), self.node(b).args[0].scalar())
            }
            Link::Equal(a, b) => {
                self.and([self.equal_sizes(a, b), self.same_sequence(a, b), self.same_sequence(b, a)])
            }
            Link::Subset(a, b) => self.subset_sizes(a, b),
            Link::Function(relation) => {
                let domain = self.domain(relation);
                self.when(self.is_counted(domain), || self.projection_facts(relation, domain))
            }
            Link::Equivalent(flag) => flag,
        }
    }

    /// What `a = b` says of `b` if `a` is a sequence.
    fn same_sequence(&self, a: Set, b: Set) -> Id {
        let is_known_form = self.surely_sequence(b) == Id::TRUE || self.node(b).layout() == Layout::Sequence;
        self.when(self.and([Id::bool(is_known_form), self.surely_sequence(a)]), || {
            self.and([
                self.surely_sequence(b),
                self.eq(self.length(a), self.length(b)),
                self.agree(b, a, Id::ZERO),
            ])
        })
    }

    pub fn is_counted(&self, set: Set) -> Id {
        Id::bool(
            self.facts
                .counted
                .as_ref()
                .is_none_or(|counted| counted.borrow().contains(&self.node(set).element)),
        )
    }

    pub fn known(&self, flag: Id) -> Id {
        if self.facts.known.borrow().contains(&flag) { Id::TRUE } else { flag }
    }

    /// Takes the flags that a true declaration sets as known, and says whether there were any.
    pub fn learn_flags(&self, declaration: &Term) -> bool {
        let (mut stack, mut learnt) =
            (vec![self.strengthen(self.truth(declaration, true, &Env::new()))], false);
        while let Some(formula) = stack.pop() {
            match self.open(formula) {
                (Head::And, conjuncts) => stack.extend(conjuncts),
                (Head::Apply(_), args) if args.is_empty() => {
                    learnt |= self.facts.known.borrow_mut().insert(formula)
                }
                _ => {}
            }
        }
        learnt
    }

    /// Mentions the terms that proofs most often need as instances: the items at the ends of each
    /// sequence, and the handles of the sets in hand where a quantifier ranges over sets.
    pub fn named_terms(&self) -> Id {
        let ends =
            self.ground_sets(|node| node.layout() == Layout::Sequence).into_iter().flat_map(|sequence| {
                let length = self.length(sequence);
                [Id::ONE, self.int(2), self.sub(length, Id::ONE), length]
                    .map(|index| self.at(sequence, index))
            });
        let has_handles = |element: &Type| self.sorts.peek(&Type::set(element.clone())).is_some();
        let sets = self.ground_sets(|node| {
            has_handles(&node.element)
                && matches!(node.form, Form::Variable { .. } | Form::Op(Op::Set | Op::Seq))
        });
        let empty = self.ground_sets(|node| has_handles(&node.element));
        let empty = empty.into_iter().map(|set| self.display(Vec::new(), &self.node(set).element));
        let values = ends.chain(sets.into_iter().chain(empty).map(Val::Set));
        self.and(values.map(|value| self.flag("named", self.carrier(&Type::Bool), &self.as_scalars(value))))
    }

    fn as_scalars(&self, value: Val) -> Vec<Val> {
        self.leaves(value).into_iter().map(Val::Scalar).collect()
    }
}

/// Z3 takes only applications of uninterpreted functions as triggers.
fn is_trigger(smt: &crate::smt::Arena, term: Id) -> bool {
    let is_plain =
        |&arg: &Id| matches!(smt.head(arg), Head::Bound(..) | Head::Int(_)) || is_trigger(smt, arg);
    matches!(smt.head(term), Head::Apply(_)) && smt.args(term).iter().all(is_plain)
}

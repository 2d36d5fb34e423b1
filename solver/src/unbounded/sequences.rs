//! Sequences, as a length and an item for each index.
//!
//! An operator reads its arguments through those two alone. So its result is some one sequence even
//! where it is undefined, and the facts about that sequence agree.

use zoracle_grammar::core::{Op, Type};

use super::encoder::Encoder;
use super::expressions::Partial;
use super::extremes::End;
use super::facts::Topic;
use super::values::{Layout, Node, Set, Val};
use crate::smt::Id;

impl Encoder {
    pub fn sequence_operation(&self, op: Op, args: &[Val]) -> Option<Partial> {
        use Val::{Scalar, Set};
        let non_empty = |s| self.and([self.is_sequence(s), self.le(Id::ONE, self.length(s))]);
        let squash = |r| Set(self.combine(Op::Squash, &[r]));
        let (defined, value) = match (op, args) {
            (Op::Head, &[Set(s)]) => (non_empty(s), self.at(s, Id::ONE)),
            (Op::Last, &[Set(s)]) => (non_empty(s), self.lookup(s, Scalar(self.length(s)))),
            (Op::Tail | Op::Front, &[Set(s)]) => (non_empty(s), Set(self.shortened(op, s))),
            (Op::Reverse, &[Set(s)]) => (self.is_sequence(s), Set(self.combine(op, &[s]))),
            (Op::Cat, &[Set(s), Set(t)]) => {
                (self.and([self.is_sequence(s), self.is_sequence(t)]), Set(self.combine(op, &[s, t])))
            }
            (Op::Flatten, &[Set(q)]) => {
                let inner = self.all_items(q, &|_, s| self.is_sequence(s.set()));
                (self.and([self.is_sequence(q), inner]), Set(self.flatten(q)))
            }
            (Op::Squash, &[Set(r)]) => (self.is_squashable(r), squash(r)),
            (Op::Extract, &[Set(indices), Set(s)]) => {
                (self.is_sequence(s), squash(self.restrict(Op::Intersect, s, Some(indices), None)))
            }
            (Op::Filter, &[Set(s), Set(wanted)]) => (self.is_sequence(s), Set(self.filter(s, wanted))),
            _ => return None,
        };
        Some(Partial { defined, value })
    }

    /// `tail` or `front`. That of a display is a display, so that recursion on one comes to an end.
    fn shortened(&self, op: Op, sequence: Set) -> Set {
        let node = self.node(sequence);
        match (op, node.as_op()) {
            (Op::Tail, Some((Op::Seq, [_, rest @ ..]))) | (Op::Front, Some((Op::Seq, [rest @ .., _]))) => {
                self.intern(node.form.clone(), rest.to_vec(), node.element.clone())
            }
            _ => self.combine(op, &[sequence]),
        }
    }

    fn flatten(&self, sequences: Set) -> Set {
        let node = self.node(sequences);
        match node.as_op() {
            Some((Op::Seq, [first, rest @ ..])) => {
                rest.iter().fold(first.set(), |joined, next| self.combine(Op::Cat, &[joined, next.set()]))
            }
            Some((Op::Cat, [a, b])) => self.combine(Op::Cat, &[self.flatten(a.set()), self.flatten(b.set())]),
            _ => {
                let element = node.element.parts()[1].element().expect("the items are sequences");
                self.operate(Op::Flatten, &[sequences], element)
            }
        }
    }

    fn filter(&self, sequence: Set, wanted: Set) -> Set {
        let node = self.node(sequence);
        match node.as_op() {
            Some((Op::Seq, &[item])) => {
                let nothing = Val::Set(self.operate(Op::Seq, &[], &node.element));
                self.choose(self.member(wanted, item), Val::Set(sequence), nothing).set()
            }
            Some((Op::Cat, [a, b])) => {
                self.combine(Op::Cat, &[self.filter(a.set(), wanted), self.filter(b.set(), wanted)])
            }
            _ => self.combine(Op::Squash, &[self.restrict(Op::Intersect, sequence, None, Some(wanted))]),
        }
    }

    /// `ran relation`, pushed through the sequence operators, which is right where they are defined.
    pub fn range_of_defined(&self, relation: Set) -> Set {
        match self.node(relation).as_op() {
            Some((Op::Cat, [a, b])) => {
                self.combine(Op::Union, &[self.range_of_defined(a.set()), self.range_of_defined(b.set())])
            }
            Some((Op::Reverse | Op::Squash, [inner])) => self.range_of_defined(inner.set()),
            _ => self.range_of(relation),
        }
    }

    /// A condition without quantifiers under which a set is a sequence. For an unknown that is laid
    /// out as one, it is exact.
    pub fn surely_sequence(&self, set: Set) -> Id {
        use Op::*;
        let node = self.node(set);
        match node.as_op() {
            Some((Seq | Cat | Tail | Front | Reverse | Squash | Flatten, _)) => self::Id::TRUE,
            Some((Set, [])) => self::Id::bool(matches!(node.sides(), Some((Type::Int, _)))),
            Some((If, [c, a, b])) => {
                self.ite(c.scalar(), self.surely_sequence(a.set()), self.surely_sequence(b.set()))
            }
            _ if node.layout() == Layout::Sequence => self.known_flag("is_sequence", set),
            _ => self::Id::FALSE,
        }
    }

    pub fn is_sequence(&self, set: Set) -> Id {
        let node = self.node(set);
        match node.as_op() {
            Some((Op::If, [c, a, b])) => {
                self.ite(c.scalar(), self.is_sequence(a.set()), self.is_sequence(b.set()))
            }
            _ if node.layout() == Layout::Sequence => self.surely_sequence(set),
            _ => self.or_else(self.surely_sequence(set), || {
                let indices = Val::Set(self.range(Id::ONE, self.length(set)));
                self.and([self.is_function(set), self.equal(Val::Set(self.domain(set)), indices)])
            }),
        }
    }

    /// The length of a sequence. For any other relation it is some natural number.
    pub fn length(&self, set: Set) -> Id {
        use Val::{Scalar, Set};
        let node = self.node(set);
        let unknown = || self.noted(Scalar(self.number("length", set, &[])), Topic::Length(set)).scalar();
        match node.as_op() {
            Some((Op::Seq, items)) => self.int(items.len()),
            Some((Op::Set, [])) => Id::ZERO,
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => self.ite(c, self.length(a), self.length(b)),
            Some((Op::Cat, &[Set(a), Set(b)])) => self.add(self.length(a), self.length(b)),
            Some((Op::Tail | Op::Front, &[Set(s)])) => self.max(Id::ZERO, self.sub(self.length(s), Id::ONE)),
            Some((Op::Reverse, &[Set(s)])) => self.length(s),
            Some((Op::Squash | Op::Flatten, _)) => unknown(),
            _ if node.layout() == Layout::Sequence => unknown(),
            _ => {
                let (exists, last) = self.extreme(self.domain(set), End::Greatest);
                self.ite(exists, self.max(Id::ZERO, last), Id::ZERO)
            }
        }
    }

    pub fn at(&self, sequence: Set, index: Id) -> Val {
        self.lookup(sequence, Val::Scalar(index))
    }

    /// An item of the result of a sequence operator.
    pub fn item(&self, sequence: Set, node: &Node, index: Val) -> Option<Val> {
        let (op, args, Val::Scalar(index)) = (node.as_op()?.0, &node.args[..], index) else { return None };
        Some(match (op, args) {
            (Op::Seq, [items @ .., last]) => {
                items.iter().enumerate().rev().fold(*last, |later, (before, &item)| {
                    self.choose(self.eq(index, self.int(before + 1)), item, later)
                })
            }
            (Op::Cat, &[Val::Set(a), Val::Set(b)]) => {
                let length = self.length(a);
                self.choose(self.le(index, length), self.at(a, index), self.at(b, self.sub(index, length)))
            }
            (Op::Tail, &[Val::Set(s)]) => self.at(s, self.add(index, Id::ONE)),
            (Op::Front, &[Val::Set(s)]) => self.at(s, index),
            (Op::Reverse, &[Val::Set(s)]) => self.at(s, self.mirror(s, index)),
            (Op::Squash, &[Val::Set(r)]) => self.at(r, self.origin(sequence, index)),
            _ => return None,
        })
    }

    fn mirror(&self, sequence: Set, index: Id) -> Id {
        self.sub(self.add(self.length(sequence), Id::ONE), index)
    }

    /// The index that an item had before squashing.
    fn origin(&self, squashed: Set, index: Id) -> Id {
        let origin = self.attribute("origin", squashed, &[Val::Scalar(index)], &Type::Int);
        self.noted(origin, Topic::Length(squashed)).scalar()
    }

    /// That `body` holds of every index and its item.
    pub fn all_items(&self, sequence: Set, body: &dyn Fn(Id, Val) -> Id) -> Id {
        use Val::Set;
        match self.node(sequence).as_op() {
            Some((Op::Seq, items)) => {
                self.and(items.iter().enumerate().map(|(before, &item)| body(self.int(before + 1), item)))
            }
            Some((Op::Cat, &[Set(a), Set(b)])) => {
                let shifted = self.all_items(b, &|index, item| body(self.add(index, self.length(a)), item));
                self.and([self.all_items(a, body), shifted])
            }
            Some((Op::Tail, &[Set(s)])) => self.all_items(s, &|index, item| {
                self.when(self.lt(Id::ONE, index), || body(self.sub(index, Id::ONE), item))
            }),
            Some((Op::Front, &[Set(s)])) => self
                .all_items(s, &|index, item| self.when(self.lt(index, self.length(s)), || body(index, item))),
            Some((Op::Reverse, &[Set(s)])) => {
                self.all_items(s, &|index, item| body(self.mirror(s, index), item))
            }
            _ => self.all(self.range(Id::ONE, self.length(sequence)), &|index| {
                body(index.scalar(), self.lookup(sequence, index))
            }),
        }
    }

    /// Equality, for two sets that are plainly sequences.
    pub fn equal_sequences(&self, a: Set, b: Set) -> Option<Id> {
        let (a, b) = if self.small_int(self.surely_length(b)?).is_some() { (b, a) } else { (a, b) };
        Some(self.and([self.eq(self.surely_length(a)?, self.surely_length(b)?), self.agree(a, b, Id::ZERO)]))
    }

    fn surely_length(&self, set: Set) -> Option<Id> {
        (self.surely_sequence(set) == Id::TRUE).then(|| self.length(set))
    }

    /// That each item of `part` stands in `whole`, that many places further on.
    pub fn agree(&self, part: Set, whole: Set, offset: Id) -> Id {
        self.all_items(part, &|index, item| self.equal(item, self.at(whole, self.add(index, offset))))
    }

    /// `prefix`, `suffix` and `in`.
    pub fn occurs(&self, op: Op, part: Set, whole: Set) -> Id {
        let spare = self.sub(self.length(whole), self.length(part));
        let placed = match op {
            Op::Prefix => self.agree(part, whole, Id::ZERO),
            Op::Suffix => self.agree(part, whole, spare),
            _ => self.any(self.range(Id::ZERO, spare), &|offset| self.agree(part, whole, offset.scalar())),
        };
        self.and([self.is_sequence(part), self.is_sequence(whole), self.le(Id::ZERO, spare), placed])
    }

    fn is_squashable(&self, relation: Set) -> Id {
        self.and([self.is_function(relation), self.finite(relation)])
    }

    pub fn length_facts(&self, sequence: Set) -> Id {
        let length = self.length(sequence);
        let specific = match self.node(sequence).as_op() {
            Some((Op::Squash, &[Val::Set(r)])) => {
                self.when(self.is_squashable(r), || self.squash_facts(sequence, r))
            }
            Some((Op::Flatten, &[Val::Set(q)])) => self.flatten_facts(sequence, q),
            _ => Id::TRUE,
        };
        self.and([self.le(Id::ZERO, length), specific])
    }

    /// The origins are the domain of the relation, in order.
    fn squash_facts(&self, squashed: Set, relation: Set) -> Id {
        let (length, origin) = (self.length(squashed), |index: Val| self.origin(squashed, index.scalar()));
        let place = |point: Id| self.number("place", squashed, &[Val::Scalar(point)]);
        let indices = self.range(Id::ONE, length);
        let from_domain = self.all(indices, &|index| {
            let point = origin(index);
            self.and([self.in_domain(relation, Val::Scalar(point)), self.eq(place(point), index.scalar())])
        });
        let onto_domain = self.all_pairs(relation, &|point, _| {
            let index = Val::Scalar(place(point.scalar()));
            self.and([self.member(indices, index), self.eq(origin(index), point.scalar())])
        });
        let ascending = self.all(indices, &|i| {
            self.all(self.range(i.scalar(), length), &|j| {
                self.le(self.sub(j.scalar(), i.scalar()), self.sub(origin(j), origin(i)))
            })
        });
        let span = self.sub(origin(Val::Scalar(length)), origin(Val::Scalar(Id::ONE)));
        let ends = self.implies(self.le(Id::ONE, length), self.le(self.sub(length, Id::ONE), span));
        self.and([self.eq(length, self.card(relation)), from_domain, onto_domain, ascending, ends])
    }

    /// Each inner sequence starts where the one before it ends, and every index lies in one.
    fn flatten_facts(&self, flat: Set, sequences: Set) -> Id {
        let start = |index: Id| self.number("start", flat, &[Val::Scalar(index)]);
        let placed = self.all_items(sequences, &|index, inner| {
            let end = self.add(start(index), self.length(inner.set()));
            self.and([
                self.between(Id::ZERO, start(index), end),
                self.le(end, self.length(flat)),
                self.eq(end, start(self.add(index, Id::ONE))),
                self.agree(inner.set(), flat, start(index)),
            ])
        });
        let covered = self.all_items(flat, &|_, item| {
            let lacks =
                |_, inner: Val| self.all_items(inner.set(), &|_, other| self.not(self.equal(item, other)));
            self.not(self.all_items(sequences, &lacks))
        });
        let last = start(self.add(self.length(sequences), Id::ONE));
        self.and([self.eq(start(Id::ONE), Id::ZERO), self.eq(last, self.length(flat)), placed, covered])
    }
}

//! Finiteness and size: exact rules for the operators that have one, and facts for the rest.

use zoracle_grammar::core::{Op, Term, Type};

use super::binders::comprehension;
use super::encoder::Encoder;
use super::facts::Topic;
use super::values::{Env, Form, Set, Val};
use crate::smt::Id;

impl Encoder {
    pub fn finite(&self, set: Set) -> Id {
        use Val::{Scalar, Set};
        let node = self.node(set);
        let covered = || self.or(self.covers(set).iter().map(|sets| self.all_finite(sets)));
        let unknown = || self.known_flag("is_finite", set);
        match node.as_op() {
            _ if self.has_few_values(&node.element) => Id::TRUE,
            Some((Op::Set | Op::Range, _)) => Id::TRUE,
            Some((Op::Nat | Op::Nat1, _)) => Id::FALSE,
            Some((Op::Carrier, _)) if node.element == Type::Int => Id::FALSE,
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => self.ite(c, self.finite(a), self.finite(b)),
            Some((Op::Union, &[Set(a), Set(b)])) => self.and([self.finite(a), self.finite(b)]),
            Some((Op::Minus, &[Set(a), Set(b)])) if self.finite(b) == Id::TRUE => self.finite(a),
            Some((Op::Id | Op::Inverse | Op::Power | Op::Power1 | Op::Finset | Op::Finset1, &[Set(a)])) => {
                self.finite(a)
            }
            _ if let Some(same) = self.distributed(set) => self.finite(same),
            Some((Op::Dom, &[Set(r)])) => {
                self.or([covered(), self.and([self.not(self.surely_function(r)), unknown()])])
            }
            Some((Op::Override, &[Set(a), Set(b)])) => {
                self.and([self.finite(b), self.finite(self.not_overridden(a, b))])
            }
            Some((Op::BigUnion, &[Set(sets)])) => {
                self.and([self.finite(sets), self.all(sets, &|inner| self.finite(inner.set()))])
            }
            _ => self.or([covered(), self.surely_sequence(set), unknown()]),
        }
    }

    fn all_finite(&self, sets: &[Set]) -> Id {
        self.and(sets.iter().map(|&set| self.finite(set)))
    }

    /// That the value of a term is finite, and so is every set inside it.
    pub fn wholly_finite(&self, term: &Term) -> Id {
        self.finite_throughout(self.partial(term, &Env::new()).value)
    }

    fn finite_throughout(&self, value: Val) -> Id {
        match value {
            Val::Scalar(_) => Id::TRUE,
            Val::Tuple(_) => self.and(self.parts(value).iter().map(|&part| self.finite_throughout(part))),
            Val::Set(set) if !self.node(set).element.holds_sets() => self.finite(set),
            Val::Set(set) => self.and([self.finite(set), self.all(set, &|x| self.finite_throughout(x))]),
        }
    }

    /// Lists of sets whose product has at least as many members as this one.
    fn covers(&self, set: Set) -> Vec<Vec<Set>> {
        use Val::Set;
        let node = self.node(set);
        if let Some(made) = comprehension(&node) {
            return self.sources(made).into_iter().collect();
        }
        match node.as_op() {
            Some((Op::Intersect, &[Set(a), Set(b)])) => {
                let points = node.sides().and(Some(a)).filter(|&a| self.surely_function(a) == Id::TRUE);
                let points =
                    points.map(|_| self.domain(set)).filter(|&d| self.node(d).form != Form::Op(Op::Dom));
                [Some(a), Some(b), points].into_iter().flatten().map(|cover| vec![cover]).collect()
            }
            Some((Op::Minus, &[Set(a), _])) => vec![vec![a]],
            Some((op @ (Op::Dom | Op::Ran), &[Set(r)])) => match self.node(r).as_op() {
                Some((Op::Minus | Op::Intersect, &[Set(whole), _])) => {
                    let side = if op == Op::Dom { self.domain(whole) } else { self.range_of(whole) };
                    vec![vec![r], vec![side]]
                }
                _ => vec![vec![r]],
            },
            Some((Op::Compose, &[Set(a), Set(_)])) if self.surely_function(set) == Id::TRUE => vec![vec![a]],
            Some((Op::Cross | Op::Compose, sets)) => vec![sets.iter().map(|side| side.set()).collect()],
            Some((Op::Closure, &[Set(r)])) => vec![vec![r, r]],
            Some((Op::Carrier, _)) if !node.element.parts().is_empty() => {
                vec![node.element.parts().into_iter().map(|part| self.carrier(part)).collect()]
            }
            _ => Vec::new(),
        }
    }

    /// The size of a finite set. For any other it is some integer.
    pub fn card(&self, set: Set) -> Id {
        use Val::{Scalar, Set};
        self.seen.measured.borrow_mut().insert(set);
        let node = self.node(set);
        let is_sequence = self.surely_sequence(set);
        match node.as_op() {
            _ if is_sequence == Id::TRUE => self.length(set),
            Some((Op::Set, elements)) => self.count_among(elements, &|_| Id::TRUE),
            Some((Op::Range, &[Scalar(low), Scalar(high)])) => {
                self.max(Id::ZERO, self.add(self.sub(high, low), Id::ONE))
            }
            Some((Op::Carrier, _)) if let Some(values) = self.enumerated(&node.element) => {
                self.int(values.len())
            }
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => self.ite(c, self.card(a), self.card(b)),
            Some((Op::Id | Op::Inverse, &[Set(a)])) => self.card(a),
            Some((Op::Union, &[Set(a), Set(b)])) => self
                .sub(self.add(self.card(a), self.card(b)), self.card(self.combine(Op::Intersect, &[a, b]))),
            _ if let Some(few) = self.candidates(set) => self.count_among(&few, &|x| self.member(set, x)),
            _ if let Some(same) = self.distributed(set) => self.card(same),
            Some((Op::Minus, &[Set(a), Set(b)])) if self.candidates(b).is_some() => {
                self.sub(self.card(a), self.card(self.combine(Op::Intersect, &[a, b])))
            }
            _ if self.surely_function(set) == Id::TRUE => self.card(self.domain(set)),
            _ => {
                let size = self.noted(Scalar(self.number("size", set, &[])), Topic::Size(set)).scalar();
                if is_sequence == Id::FALSE { size } else { self.ite(is_sequence, self.length(set), size) }
            }
        }
    }

    /// A few values among which all the members are.
    fn candidates(&self, set: Set) -> Option<Vec<Val>> {
        let node = self.node(set);
        match node.as_op()? {
            (Op::Intersect, [a, b]) => self.candidates(b.set()).or_else(|| self.candidates(a.set())),
            (Op::Minus, [a, _]) => self.candidates(a.set()),
            (op @ (Op::Dom | Op::Ran), [r]) => {
                let side = usize::from(op == Op::Ran);
                Some(self.candidates(r.set())?.into_iter().map(|pair| self.parts(pair)[side]).collect())
            }
            _ => self.few_elements(&node),
        }
    }

    /// The same set with a restriction moved inside an update: `(r ∪ s) ▷ t` is `r ▷ t ∪ s ▷ t`.
    /// An invariant about the size of `r ▷ t` then bears on it.
    fn distributed(&self, set: Set) -> Option<Set> {
        use Val::Set;
        match self.node(set).as_op()? {
            (Op::Intersect, &[Set(updated), Set(filter)])
                if self.node(filter).form == Form::Op(Op::Cross) =>
            {
                let inner = |part| self.combine(Op::Intersect, &[part, filter]);
                match self.node(updated).as_op()? {
                    (Op::Union, &[Set(a), Set(b)]) => Some(self.combine(Op::Union, &[inner(a), inner(b)])),
                    (Op::Minus, &[Set(a), Set(b)]) => Some(self.combine(Op::Minus, &[inner(a), b])),
                    (Op::Override, &[Set(a), Set(b)]) => {
                        Some(self.combine(Op::Union, &[self.not_overridden(inner(a), b), inner(b)]))
                    }
                    _ => None,
                }
            }
            (Op::Dom, &[Set(r)]) => Some(self.domain(self.distributed(r)?)),
            (Op::Ran, &[Set(r)]) => Some(self.range_of(self.distributed(r)?)),
            _ => None,
        }
    }

    /// How many different values among these meet the test.
    pub fn count_among(&self, values: &[Val], test: &dyn Fn(Val) -> Id) -> Id {
        self.count(values.iter().enumerate().map(|(index, &value)| {
            let is_repeat = self.or(values[..index].iter().map(|&earlier| self.equal(earlier, value)));
            self.and([test(value), self.not(is_repeat)])
        }))
    }

    pub fn size_facts(&self, set: Set) -> Id {
        let (size, finite, first) = (self.card(set), self.finite(set), self.some_element(set));
        let exceeds = |n: Id| self.or([self.not(finite), self.lt(n, size)]);
        let covered = self
            .covers(set)
            .into_iter()
            .map(|sets| self.when(self.all_finite(&sets), || self.le(size, self.product_size(&sets))));
        self.and(covered.chain([
            self.le(Id::ZERO, size),
            self.ite(exceeds(Id::ZERO), self.member(set, first), self.is_empty(set)),
            self.iff(exceeds(Id::ONE), self.any(set, &|x| self.not(self.equal(x, first)))),
            self.operator_size_facts(set, size),
            self.enumerated(&self.node(set).element).map_or(Id::TRUE, |values| {
                self.eq(size, self.count(values.iter().map(|&x| self.member(set, x))))
            }),
        ]))
    }

    fn product_size(&self, sets: &[Set]) -> Id {
        sets.iter().fold(Id::ONE, |product, &set| self.mul(product, self.card(set)))
    }

    fn operator_size_facts(&self, set: Set, size: Id) -> Id {
        use Val::Set;
        let node = self.node(set);
        match node.as_op() {
            Some((Op::Minus, &[Set(a), Set(b)])) => {
                let rest = self.sub(self.card(a), self.card(self.combine(Op::Intersect, &[a, b])));
                self.implies(self.finite(a), self.eq(size, rest))
            }
            Some((Op::Intersect, &[Set(a), Set(b)])) => self.and([(a, b), (b, a)].map(|(one, other)| {
                self.when(self.finite(one), || {
                    self.iff(self.eq(size, self.card(one)), self.inclusion(one, other))
                })
            })),
            Some((Op::Dom, &[Set(r)])) => self.projection_facts(r, set),
            Some((Op::Ran, &[Set(r)])) => self.projection_facts(self.inverse(r), set),
            Some((Op::Cross | Op::Carrier, _)) => {
                self.and(self.covers(set).iter().map(|sides| {
                    self.when(self.all_finite(sides), || self.eq(size, self.product_size(sides)))
                }))
            }
            _ if node.sides().is_some() => self.projection_facts(set, self.domain(set)),
            _ => Id::TRUE,
        }
    }

    /// A finite relation is as large as its domain exactly if it is a function.
    pub fn projection_facts(&self, relation: Set, domain: Set) -> Id {
        let (size, points, is_function) =
            (self.card(relation), self.card(domain), self.is_function(relation));
        let compared = self.and([self.le(points, size), self.iff(is_function, self.eq(points, size))]);
        self.and([
            self.implies(self.and([is_function, self.finite(domain)]), self.finite(relation)),
            self.implies(self.finite(relation), self.and([self.finite(domain), compared])),
        ])
    }

    pub fn is_counted(&self, set: Set) -> Id {
        Id::bool(self.counted.as_ref().is_none_or(|counted| counted.contains(&self.node(set).element)))
    }

    /// What `a ⊆ b` says of their sizes.
    pub fn subset_sizes(&self, a: Set, b: Set) -> Id {
        self.when(self.finite(b), || {
            let compared = self.when(self.is_counted(a), || {
                let (small, large) = (self.card(a), self.card(b));
                self.and([self.le(small, large), self.or([self.lt(small, large), self.inclusion(b, a)])])
            });
            self.and([self.finite(a), compared])
        })
    }

    /// What `a = b` says of their sizes.
    pub fn equal_sizes(&self, a: Set, b: Set) -> Id {
        // That an empty set has size 0 is among its own facts, which come only if its size is used.
        let is_empty = [a, b].iter().any(|&set| matches!(self.node(set).as_op(), Some((Op::Set, []))));
        let (finite, counted) = (self.finite(a), if is_empty { Id::FALSE } else { self.is_counted(a) });
        let same_size = self.when(self.and([counted, finite]), || self.eq(self.card(a), self.card(b)));
        self.and([self.iff(finite, self.finite(b)), same_size])
    }
}

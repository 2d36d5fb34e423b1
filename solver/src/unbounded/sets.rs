//! Sets, pointwise: membership, quantifying over the members, inclusion and equality.

use zoracle_grammar::core::{Op, Type};

use super::binders::comprehension;
use super::encoder::Encoder;
use super::facts::Topic;
use super::links::Link;
use super::values::{Form, Node, Set, Val};
use crate::smt::Id;

/// A quantifier over a literal range or an enumeration of at most this size becomes a conjunction.
const MOST_EXPANDED: i32 = 8;

impl Encoder {
    pub fn member(&self, set: Set, x: Val) -> Id {
        if self.is_overgrown() {
            return Id::FALSE;
        }
        self.members.get((set, x), || {
            let node = self.node(set);
            if let Some((scope, env)) = comprehension(&node) {
                return self.comprehends((scope, env), &scope.body, x);
            }
            let by_operator = node.as_op().and_then(|(op, args)| {
                self.member_of_operation(op, args, x)
                    .or_else(|| self.member_of_space(op, args, x))
                    .or_else(|| self.member_of_relation(op, args, x))
            });
            by_operator.unwrap_or_else(|| self.member_of_table(set, x))
        })
    }

    fn member_of_operation(&self, op: Op, args: &[Val], x: Val) -> Option<Id> {
        use Val::{Scalar, Set};
        Some(match (op, args) {
            (Op::Carrier, _) => Id::TRUE,
            (Op::Set, _) => self.or(args.iter().map(|&element| self.equal(x, element))),
            (Op::Nat, _) => self.le(Id::ZERO, x.scalar()),
            (Op::Nat1, _) => self.le(Id::ONE, x.scalar()),
            (Op::Range, &[Scalar(low), Scalar(high)]) => self.between(low, x.scalar(), high),
            (Op::If, &[Scalar(c), Set(a), Set(b)]) => self.ite(c, self.member(a, x), self.member(b, x)),
            (Op::Union, &[Set(a), Set(b)]) => self.or([self.member(a, x), self.member(b, x)]),
            (Op::Intersect, &[Set(a), Set(b)]) => self.and([self.member(a, x), self.member(b, x)]),
            (Op::Minus, &[Set(a), Set(b)]) => self.and([self.member(a, x), self.not(self.member(b, x))]),
            (Op::Cross, _) => self.and(
                args.iter().zip(self.parts(x).iter()).map(|(side, &part)| self.member(side.set(), part)),
            ),
            (Op::BigUnion, &[Set(sets)]) => self.any(sets, &|set| self.member(set.set(), x)),
            (Op::BigIntersect, &[Set(sets)]) => self.all(sets, &|set| self.member(set.set(), x)),
            _ => return None,
        })
    }

    /// Membership of the sets of sets that declarations use.
    fn member_of_space(&self, op: Op, args: &[Val], x: Val) -> Option<Id> {
        let (Val::Set(x), Some(&Val::Set(of))) = (x, args.first()) else { return None };
        let only_if = |needed: bool, condition: &dyn Fn() -> Id| self.when(Id::bool(needed), condition);
        Some(match op {
            Op::Power | Op::Power1 | Op::Finset | Op::Finset1 => self.and([
                self.subset(x, of),
                only_if(matches!(op, Op::Finset | Op::Finset1), &|| self.finite(x)),
                only_if(matches!(op, Op::Power1 | Op::Finset1), &|| self.not(self.is_empty(x))),
            ]),
            Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs => self.and([
                self.is_sequence(x),
                self.subset(self.range_of(x), of),
                only_if(op == Op::Seqs1, &|| self.le(Id::ONE, self.length(x))),
                only_if(op == Op::InjectiveSeqs, &|| self.is_injective(x)),
            ]),
            Op::Arrow(arrow) => self.and([
                self.subset(self.domain(x), of),
                self.subset(self.range_of(x), args[1].set()),
                only_if(arrow.is_function(), &|| self.is_function(x)),
                only_if(arrow.is_total(), &|| self.subset(of, self.domain(x))),
                only_if(arrow.is_injective(), &|| self.is_injective(x)),
                only_if(arrow.is_surjective(), &|| self.subset(args[1].set(), self.range_of(x))),
                only_if(arrow.is_finite(), &|| self.finite(x)),
            ]),
            _ => return None,
        })
    }

    /// Membership of an unknown, or of the result of a sequence operator.
    fn member_of_table(&self, set: Set, x: Val) -> Id {
        let is_function = self.surely_function(set);
        let as_function = self.when(is_function, || {
            let (point, result) = self.split(x);
            self.and([self.in_domain(set, point), self.equal(result, self.lookup(set, point))])
        });
        self.ite(is_function, as_function, self.or_else(is_function, || self.listed_in(set, x)))
    }

    /// The membership predicate of a set that is known only through facts.
    pub fn listed_in(&self, set: Set, x: Val) -> Id {
        let listed = Val::Scalar(self.flag("has", set, &[x]));
        match self.node(set).form {
            Form::Op(_) => self.noted(listed, Topic::Paths(set)).scalar(),
            _ => listed.scalar(),
        }
    }

    /// That `body` holds of every member. The quantifiers range over the set's ingredients, whose
    /// terms make good triggers.
    pub fn all(&self, set: Set, body: &dyn Fn(Val) -> Id) -> Id {
        if self.is_overgrown() {
            return Id::FALSE;
        }
        let node = self.node(set);
        if let Some(made) = comprehension(&node) {
            return self.all_comprehended(made, body);
        }
        if let Some(elements) = self.few_elements(&node) {
            return self.and(elements.into_iter().map(body));
        }
        let by_operator = node.as_op().and_then(|(op, args)| {
            self.all_of_operation(op, args, body).or_else(|| self.all_of_relation(op, args, body))
        });
        by_operator.unwrap_or_else(|| self.all_of_table(set, &node, body))
    }

    pub fn any(&self, set: Set, body: &dyn Fn(Val) -> Id) -> Id {
        self.not(self.all(set, &|x| self.not(body(x))))
    }

    pub fn few_elements(&self, node: &Node) -> Option<Vec<Val>> {
        match node.as_op()? {
            (Op::Set, elements) => Some(elements.to_vec()),
            (Op::Range, [low, high]) => {
                let (low, high) = (self.small_int(low.scalar())?, self.small_int(high.scalar())?);
                (high.saturating_sub(low) < MOST_EXPANDED)
                    .then(|| (low..=high).map(|n| Val::Scalar(self.int(n))).collect())
            }
            (Op::Carrier, _) => {
                self.enumerated(&node.element).filter(|all| all.len() <= MOST_EXPANDED as usize)
            }
            _ => None,
        }
    }

    fn all_of_operation(&self, op: Op, args: &[Val], body: &dyn Fn(Val) -> Id) -> Option<Id> {
        use Val::{Scalar, Set};
        Some(match (op, args) {
            (Op::If, &[Scalar(c), Set(a), Set(b)]) => self.ite(c, self.all(a, body), self.all(b, body)),
            (Op::Union, &[Set(a), Set(b)]) => self.and([self.all(a, body), self.all(b, body)]),
            (Op::Intersect, &[Set(a), Set(b)]) => {
                let (a, b) = if self.few_elements(&self.node(b)).is_some() { (b, a) } else { (a, b) };
                self.all(a, &|x| self.when(self.member(b, x), || body(x)))
            }
            (Op::Minus, &[Set(a), Set(b)]) => self.all(a, &|x| self.or_else(self.member(b, x), || body(x))),
            (Op::Cross, _) => self.all_of_product(args, &[], body),
            (Op::BigUnion, &[Set(sets)]) => self.all(sets, &|set| self.all(set.set(), body)),
            _ => return None,
        })
    }

    fn all_of_product(&self, sides: &[Val], chosen: &[Val], body: &dyn Fn(Val) -> Id) -> Id {
        match sides {
            [] => body(self.tuple(chosen.iter().copied())),
            [side, rest @ ..] => {
                self.all(side.set(), &|x| self.all_of_product(rest, &[chosen, &[x]].concat(), body))
            }
        }
    }

    fn all_of_table(&self, set: Set, node: &Node, body: &dyn Fn(Val) -> Id) -> Id {
        if self.surely_sequence(set) == Id::TRUE {
            return self.all_items(set, &|index, item| body(self.tuple([Val::Scalar(index), item])));
        }
        let is_function = self.surely_function(set);
        let as_function = self.when(is_function, || {
            self.every(node.element.parts()[0], |point| {
                self.when(self.in_domain(set, point), || body(self.tuple([point, self.lookup(set, point)])))
            })
        });
        let member = |x| if is_function == Id::FALSE { self.member(set, x) } else { self.listed_in(set, x) };
        let otherwise =
            self.or_else(is_function, || self.every(&node.element, |x| self.when(member(x), || body(x))));
        self.and([as_function, otherwise])
    }

    pub fn is_empty(&self, set: Set) -> Id {
        match self.node(set).as_op() {
            Some((Op::Range, [low, high])) => self.lt(high.scalar(), low.scalar()),
            _ => self.all(set, &|_| Id::FALSE),
        }
    }

    /// A member, if there is one.
    pub fn some_element(&self, set: Set) -> Val {
        let node = self.node(set);
        match node.as_op() {
            Some((Op::Set, &[first, ..])) => first,
            _ => self.noted(self.attribute("some", set, &[], &node.element), Topic::Element(set)),
        }
    }

    pub fn subset(&self, a: Set, b: Set) -> Id {
        self.linked(self.inclusion(a, b), Link::Subset(a, b))
    }

    /// `a ⊆ b`, without its consequences for sizes.
    pub fn inclusion(&self, a: Set, b: Set) -> Id {
        match (self.node(a).as_op(), self.node(b).as_op()) {
            _ if a == b => Id::TRUE,
            (_, Some((Op::Carrier, _))) => Id::TRUE,
            (Some((Op::Range, &[low, high])), Some((Op::Range | Op::Nat | Op::Nat1, _))) => {
                let ends = self.and([self.member(b, low), self.member(b, high)]);
                self.implies(self.le(low.scalar(), high.scalar()), ends)
            }
            _ => self.all(a, &|x| self.member(b, x)),
        }
    }

    pub fn equal(&self, a: Val, b: Val) -> Id {
        match a {
            _ if a == b => Id::TRUE,
            Val::Scalar(a) => self.eq(a, b.scalar()),
            Val::Tuple(_) => {
                self.and(self.parts(a).iter().zip(self.parts(b).iter()).map(|(&a, &b)| self.equal(a, b)))
            }
            Val::Set(a) => self.equal_sets(a, b.set()),
        }
    }

    fn equal_sets(&self, a: Set, b: Set) -> Id {
        for (one, other) in [(a, Val::Set(b)), (b, Val::Set(a))] {
            if let Some((Op::If, &[Val::Scalar(condition), yes, no])) = self.node(one).as_op() {
                return self.ite(condition, self.equal(yes, other), self.equal(no, other));
            }
        }
        let pointwise = self.equal_sequences(a, b).unwrap_or_else(|| self.same_members(a, b));
        self.linked(pointwise, Link::Equal(a, b))
    }

    fn same_members(&self, a: Set, b: Set) -> Id {
        self.and([self.inclusion(a, b), self.inclusion(b, a)])
    }

    /// Sets of this element type that have the same members have the same handle.
    pub fn extensionality(&self, element: &Type) -> Id {
        let ty = Type::set(element.clone());
        self.every(&ty, |a| {
            self.every(&ty, |b| {
                self.implies(
                    self.same_members(a.set(), b.set()),
                    self.eq(self.leaves(a)[0], self.leaves(b)[0]),
                )
            })
        })
    }
}

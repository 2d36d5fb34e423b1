//! The least and the greatest member of a set of integers.

use zoracle_grammar::core::{Op, Type};

use super::encoder::Encoder;
use super::facts::Topic;
use super::values::{Set, Val};
use crate::smt::Id;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum End {
    Least,
    Greatest,
}

impl Encoder {
    /// Whether the set has such a member, and which it is.
    pub fn extreme(&self, set: Set, end: End) -> (Id, Id) {
        let further = |a, b| self.ite(self.reaches(a, b, end), a, b);
        match self.node(set).as_op() {
            Some((Op::Set, [first, rest @ ..])) => {
                (Id::TRUE, rest.iter().map(|x| x.scalar()).fold(first.scalar(), further))
            }
            Some((Op::Range, &[Val::Scalar(low), Val::Scalar(high)])) => {
                (self.le(low, high), if end == End::Least { low } else { high })
            }
            Some((Op::Union, &[Val::Set(a), Val::Set(b)])) => {
                let [(in_a, of_a), (in_b, of_b)] = [a, b].map(|part| self.extreme(part, end));
                let parts_fit =
                    [(in_a, a), (in_b, b)].map(|(exists, part)| self.or([exists, self.is_empty(part)]));
                let value = self.ite(in_a, self.ite(in_b, further(of_a, of_b), of_a), of_b);
                (self.and([self.or([in_a, in_b]), parts_fit[0], parts_fit[1]]), value)
            }
            _ => {
                let name = if end == End::Least { "min" } else { "max" };
                let both = self.attribute(name, set, &[], &Type::pair(Type::Bool, Type::Int));
                let (exists, value) = self.split(self.noted(both, Topic::Extreme(set, end)));
                (exists.scalar(), value.scalar())
            }
        }
    }

    /// That `a` lies at least as far towards the end as `b`.
    fn reaches(&self, a: Id, b: Id, end: End) -> Id {
        if end == End::Least { self.le(a, b) } else { self.le(b, a) }
    }

    pub fn extreme_facts(&self, set: Set, end: End) -> Id {
        let (exists, value) = self.extreme(set, end);
        let bounds = |bound| self.all(set, &|x| self.reaches(bound, x.scalar(), end));
        let bounded = self.or_else(self.finite(set), || {
            self.or([
                bounds(Id::ZERO),
                self.not(self.every(&Type::Int, |bound| self.not(bounds(bound.scalar())))),
            ])
        });
        self.and([
            self.implies(exists, self.and([self.member(set, Val::Scalar(value)), bounds(value)])),
            self.or([exists, self.is_empty(set), self.not(bounded)]),
        ])
    }
}

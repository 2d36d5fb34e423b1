//! Unbounded integers, with division as Z has it.

use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, RemEuclid};
use smallvec::SmallVec;

use super::{Arena, Head, Id, Sort};

impl Arena {
    pub fn int(&mut self, n: impl Into<IBig>) -> Id {
        self.node(Head::Int(n.into()), &[], Sort::Int)
    }

    pub fn as_int(&self, id: Id) -> Option<&IBig> {
        match self.head(id) {
            Head::Int(n) => Some(n),
            _ => None,
        }
    }

    pub fn le(&mut self, a: Id, b: Id) -> Id {
        match (self.as_int(a), self.as_int(b)) {
            _ if a == b => Id::TRUE,
            (Some(a), Some(b)) => Id::bool(a <= b),
            _ => self.node(Head::LessEq, &[a, b], Sort::Bool),
        }
    }

    pub fn lt(&mut self, a: Id, b: Id) -> Id {
        let at_least = self.le(b, a);
        self.not(at_least)
    }

    /// `low ≤ x ≤ high`.
    pub fn between(&mut self, low: Id, x: Id, high: Id) -> Id {
        let bounds = [self.le(low, x), self.le(x, high)];
        self.and(bounds)
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = Id>) -> Id {
        let (mut constant, mut rest) = (IBig::ZERO, SmallVec::<[Id; 8]>::new());
        for term in terms {
            // Only a short sum is opened, which keeps running totals linear in size.
            let is_short_sum = *self.head(term) == Head::Add && self.args(term).len() == 2;
            for &part in if is_short_sum { self.args(term) } else { std::slice::from_ref(&term) } {
                match self.as_int(part) {
                    Some(n) => constant += n,
                    None => rest.push(part),
                }
            }
        }
        rest.sort_unstable();
        if constant != IBig::ZERO || rest.is_empty() {
            rest.push(self.int(constant));
        }
        if let [only] = rest[..] { only } else { self.node(Head::Add, &rest, Sort::Int) }
    }

    /// How many of the conditions are true.
    pub fn count(&mut self, conditions: impl IntoIterator<Item = Id>) -> Id {
        let ones: Vec<Id> = conditions.into_iter().map(|p| self.ite(p, Id::ONE, Id::ZERO)).collect();
        self.sum(ones)
    }

    pub fn add(&mut self, a: Id, b: Id) -> Id {
        self.sum([a, b])
    }

    pub fn sub(&mut self, a: Id, b: Id) -> Id {
        if a == b {
            return Id::ZERO;
        }
        let negated = self.neg(b);
        self.add(a, negated)
    }

    pub fn neg(&mut self, a: Id) -> Id {
        let minus_one = self.int(-1);
        self.mul(minus_one, a)
    }

    pub fn mul(&mut self, a: Id, b: Id) -> Id {
        let (a, b) = (a.min(b), a.max(b));
        match (self.as_int(a), self.as_int(b)) {
            (Some(a), Some(b)) => self.int(a * b),
            _ if a == Id::ZERO => a,
            _ if a == Id::ONE => b,
            _ => self.node(Head::Mul, &[a, b], Sort::Int),
        }
    }

    /// Rounds down. The caller deals with a zero divisor, for which the result is arbitrary.
    pub fn div(&mut self, a: Id, b: Id) -> Id {
        self.by_sign_of_divisor(Head::Div, a, b)
    }

    /// Takes the sign of the divisor. For a zero divisor the result is arbitrary.
    pub fn modulo(&mut self, a: Id, b: Id) -> Id {
        self.by_sign_of_divisor(Head::Mod, a, b)
    }

    /// For negative `b`, `a div b = -a div -b` and `a mod b = -(-a mod -b)`.
    fn by_sign_of_divisor(&mut self, head: Head, a: Id, b: Id) -> Id {
        let positive = self.le(Id::ZERO, b);
        let plain = self.euclidean(head.clone(), a, b);
        let (a, b) = (self.neg(a), self.neg(b));
        let mirrored = self.euclidean(head.clone(), a, b);
        let mirrored = if head == Head::Mod { self.neg(mirrored) } else { mirrored };
        self.ite(positive, plain, mirrored)
    }

    fn euclidean(&mut self, head: Head, a: Id, b: Id) -> Id {
        match (self.as_int(a), self.as_int(b)) {
            _ if b == Id::ZERO => Id::ZERO,
            (Some(a), Some(b)) if head == Head::Div => self.int(a.div_euclid(b)),
            (Some(a), Some(b)) => self.int(a.rem_euclid(b)),
            _ => self.node(head, &[a, b], Sort::Int),
        }
    }

    pub fn min(&mut self, a: Id, b: Id) -> Id {
        let ordered = self.le(a, b);
        self.ite(ordered, a, b)
    }

    pub fn max(&mut self, a: Id, b: Id) -> Id {
        let ordered = self.le(a, b);
        self.ite(ordered, b, a)
    }
}

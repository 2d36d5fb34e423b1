//! An [`Arena`] behind a shared reference, so that calls nest, and integers that know their bounds.

use std::cell::{Ref, RefCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use zoracle_grammar::core::IBig;

use super::choices::Choices;
use crate::smt::{Arena, Head, Id, Sort};

#[derive(Default)]
pub(super) struct Formulas {
    arena: RefCell<Arena>,
    pub choices: RefCell<FxHashMap<Id, Option<Choices>>>,
}

/// An integer term. The bounds decide comparisons without the solver, and say how far to unroll.
/// The extremes of `i64` stand for no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Num {
    pub id: Id,
    pub low: i64,
    pub high: i64,
}

impl Num {
    pub fn unbounded(id: Id) -> Num {
        Num { id, low: i64::MIN, high: i64::MAX }
    }

    pub fn known(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    fn is_bounded(self) -> bool {
        self.low > i64::MIN && self.high < i64::MAX
    }
}

impl Formulas {
    pub fn arena(&self) -> Ref<'_, Arena> {
        self.arena.borrow()
    }

    pub fn constant(&self, name: &str, sort: Sort) -> Id {
        self.arena.borrow_mut().constant(name, sort)
    }

    /// A variable for [`exists`](Self::exists) to bind, distinct from all others.
    pub fn bound(&self, sort: Sort) -> Id {
        let level = self.arena().size() as u32;
        self.arena.borrow_mut().bound(sort, level)
    }

    pub fn exists(&self, vars: &[Id], body: Id) -> Id {
        let never = self.not(body);
        let none = self.arena.borrow_mut().forall(vars, never);
        self.not(none)
    }

    pub fn not(&self, p: Id) -> Id {
        self.arena.borrow_mut().not(p)
    }

    pub fn and(&self, conjuncts: impl IntoIterator<Item = Id>) -> Id {
        let conjuncts: SmallVec<[Id; 8]> = conjuncts.into_iter().collect();
        self.arena.borrow_mut().and(conjuncts)
    }

    pub fn or(&self, disjuncts: impl IntoIterator<Item = Id>) -> Id {
        let disjuncts: SmallVec<[Id; 8]> = disjuncts.into_iter().collect();
        self.arena.borrow_mut().or(disjuncts)
    }

    pub fn implies(&self, p: Id, q: Id) -> Id {
        self.arena.borrow_mut().implies(p, q)
    }

    pub fn ite(&self, condition: Id, yes: Id, no: Id) -> Id {
        self.arena.borrow_mut().ite(condition, yes, no)
    }

    pub fn int(&self, n: i64) -> Num {
        self.big(n.into())
    }

    pub fn big(&self, n: IBig) -> Num {
        let id = self.arena.borrow_mut().int(n);
        self.within(id, i64::MIN, i64::MAX)
    }

    /// A term of which the caller knows these bounds.
    pub fn within(&self, id: Id, low: i64, high: i64) -> Num {
        let is_bound = |n: &i64| *n > i64::MIN && *n < i64::MAX;
        let literal = self.arena().as_int(id).map(|n| i64::try_from(n).ok().filter(is_bound));
        match literal {
            Some(Some(n)) => Num { id, low: n, high: n },
            Some(None) => Num::unbounded(id),
            None if low == i64::MAX || high == i64::MIN || low > high => Num::unbounded(id),
            None if low == high => self.int(low),
            None => Num { id, low, high },
        }
    }

    pub fn eq(&self, a: Num, b: Num) -> Id {
        match (a.known(), b.known()) {
            _ if a.high < b.low || b.high < a.low => Id::FALSE,
            (Some(_), Some(_)) => Id::TRUE,
            _ if a.id == b.id => Id::TRUE,
            _ => self
                .related(a.id.max(b.id), a.id.min(b.id), i64::eq)
                .unwrap_or_else(|| self.arena.borrow_mut().eq(a.id, b.id)),
        }
    }

    pub fn is(&self, a: Num, n: i64) -> Id {
        self.eq(a, self.int(n))
    }

    pub fn le(&self, a: Num, b: Num) -> Id {
        if a.high <= b.low || a.id == b.id {
            Id::TRUE
        } else if b.high < a.low {
            Id::FALSE
        } else {
            self.related(a.id, b.id, i64::le).unwrap_or_else(|| self.arena.borrow_mut().le(a.id, b.id))
        }
    }

    pub fn lt(&self, a: Num, b: Num) -> Id {
        self.not(self.le(b, a))
    }

    pub fn between(&self, low: i64, x: Num, high: i64) -> Id {
        if low == high {
            return self.is(x, low);
        }
        if !self.may_lie(low, x, high) {
            return Id::FALSE;
        }
        let above = (low > i64::MIN).then(|| self.le(self.int(low), x));
        let below = (high < i64::MAX).then(|| self.le(x, self.int(high)));
        self.and(above.into_iter().chain(below))
    }

    pub fn pick(&self, condition: Id, yes: Num, no: Num) -> Num {
        match condition.as_bool() {
            Some(true) => yes,
            Some(false) => no,
            None => {
                self.within(self.ite(condition, yes.id, no.id), yes.low.min(no.low), yes.high.max(no.high))
            }
        }
    }

    pub fn sum(&self, terms: impl IntoIterator<Item = Num>) -> Num {
        let terms: SmallVec<[Num; 4]> = terms.into_iter().collect();
        let total = |bound: fn(&Num) -> i64, none: i64| {
            let add = |sum: i64, n: i64| if n == none { None } else { sum.checked_add(n) };
            terms.iter().map(bound).try_fold(0, add).unwrap_or(none)
        };
        let id = self.arena.borrow_mut().sum(terms.iter().map(|term| term.id));
        self.within(id, total(|n| n.low, i64::MIN), total(|n| n.high, i64::MAX))
    }

    pub fn plus(&self, a: Num, n: i64) -> Num {
        self.sum([a, self.int(n)])
    }

    /// `weight` where the condition holds, and 0 elsewhere.
    pub fn weigh(&self, condition: Id, weight: i64) -> Num {
        self.pick(condition, self.int(weight), self.int(0))
    }

    pub fn neg(&self, a: Num) -> Num {
        let mirror = |n: i64| if n == i64::MAX { i64::MIN } else { n.saturating_neg() };
        let id = self.arena.borrow_mut().neg(a.id);
        self.within(id, mirror(a.high), mirror(a.low))
    }

    pub fn sub(&self, a: Num, b: Num) -> Num {
        let ((left, ahead), (right, behind)) = (self.offset(a), self.offset(b));
        if left == right { self.big(ahead - behind) } else { self.sum([a, self.neg(b)]) }
    }

    /// An integer as a sum of terms and a literal.
    fn offset(&self, a: Num) -> (SmallVec<[Id; 4]>, IBig) {
        let arena = self.arena();
        let parts = if *arena.head(a.id) == Head::Add { arena.args(a.id) } else { &[a.id] };
        let literal = parts.iter().filter_map(|&part| arena.as_int(part)).sum();
        (parts.iter().copied().filter(|&part| arena.as_int(part).is_none()).collect(), literal)
    }

    pub fn mul(&self, a: Num, b: Num) -> Num {
        let id = self.arena.borrow_mut().mul(a.id, b.id);
        if !(a.is_bounded() && b.is_bounded()) {
            return self.within(id, if a.low >= 0 && b.low >= 0 { 0 } else { i64::MIN }, i64::MAX);
        }
        let mut corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
            .map(|(x, y)| x.saturating_mul(y));
        corners.sort_unstable();
        self.within(id, corners[0], corners[3])
    }

    /// Rounds down. The result for a zero divisor is arbitrary.
    pub fn div(&self, a: Num, b: Num) -> Num {
        let id = self.arena.borrow_mut().div(a.id, b.id);
        match b.known() {
            Some(n) if n > 0 && a.is_bounded() => self.within(id, a.low.div_euclid(n), a.high.div_euclid(n)),
            _ => self.within(id, i64::MIN, i64::MAX),
        }
    }

    /// Takes the sign of the divisor. The result for a zero divisor is arbitrary.
    pub fn modulo(&self, a: Num, b: Num) -> Num {
        let id = self.arena.borrow_mut().modulo(a.id, b.id);
        match b.known() {
            Some(n) if n > 0 => self.within(id, 0, n - 1),
            _ => self.within(id, i64::MIN, i64::MAX),
        }
    }

    pub fn min(&self, a: Num, b: Num) -> Num {
        let least = self.pick(self.le(a, b), a, b);
        self.within(least.id, least.low, a.high.min(b.high))
    }

    pub fn max(&self, a: Num, b: Num) -> Num {
        let most = self.pick(self.le(a, b), b, a);
        self.within(most.id, a.low.max(b.low), most.high)
    }
}

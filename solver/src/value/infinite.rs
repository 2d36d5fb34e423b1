//! Sets that are not listed in full.

use std::cmp::Ordering;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Op, Term, Type, Var};

use super::{Set, Value};

/// A set known by its term, such as `ℕ`: infinite, too large to list, or of unknown size.
/// The term is defined, and closed apart from global constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbolic(pub Term);

/// A total function on a set that is not listed: a few points, and one value everywhere else.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Total {
    points: Set,
    default: Value,
    domain: Symbolic,
}

impl Total {
    pub(super) fn new(domain: Term, points: Set, default: Value) -> Total {
        let needed = |(key, value): (&Value, &Value)| *value != default || points.apply(key).is_none();
        let points = points.filter(|entry| needed(entry.pair()));
        Total { points, default, domain: Symbolic(domain) }
    }

    pub fn domain(&self) -> &Term {
        &self.domain.0
    }

    /// The pairs whose value is not the default.
    pub fn points(&self) -> &Set {
        &self.points
    }

    pub fn default(&self) -> &Value {
        &self.default
    }

    /// `self ⊕ changes`, whose keys must lie in the domain.
    pub(crate) fn overridden(&self, changes: &Set) -> Total {
        let kept = Total::new(self.domain().clone(), changes.clone(), self.default.clone());
        let points = self.points.without_keys(&changes.domain()).union(&kept.points);
        Total { points, ..kept }
    }

    /// `(λ x : domain • default) ⊕ points`.
    pub(super) fn to_term(&self, spec: &Spec, ty: &Type) -> Term {
        let (key, value) = ty.sides().expect("a function has a relation's type");
        let var = Var::local("x", key.clone()).fresh(|var| self.domain().mentions(var));
        let maplet = Term::tuple(vec![Term::var(&var), self.default.to_term(spec, value)]);
        let constant =
            Term::bind(Binder::Set, vec![var.clone()], Term::var(&var).member_of(self.domain()), maplet);
        if self.points.is_empty() {
            return constant;
        }
        Term::op(Op::Override, [constant, Value::Set(self.points.clone()).to_term(spec, ty)], ty.clone())
    }
}

impl Ord for Symbolic {
    fn cmp(&self, other: &Symbolic) -> Ordering {
        if self == other { Ordering::Equal } else { format!("{self:?}").cmp(&format!("{other:?}")) }
    }
}

impl PartialOrd for Symbolic {
    fn partial_cmp(&self, other: &Symbolic) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

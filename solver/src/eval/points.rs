//! Terms that can tell only a few values of a variable from all the others.
//!
//! In `∀ x : ℕ • f x ≤ 9` those are the keys at which the total function `f` does not have its default.
//! So a quantifier need try only them and one other, and a λ of this kind is again a few points and a default.

use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term, Type, Var};

use super::code::{Operand, defined};
use super::compiler::{Compiler, Deferred};
use super::frame::Frame;
use super::lazy::is_lazy;
use crate::value::{Set, Value};

/// Sets among whose members, or whose keys if the flag is set, are all the values that stand out.
pub(super) struct Landmarks<T> {
    sets: Vec<(T, bool)>,
    carrier: T,
}

pub(super) struct Points {
    pub special: Set,
    /// Every other value is like one of these. One of a given set is made up, and may not exist.
    pub others: Vec<Value>,
}

/// A λ on a whole type, or on ℕ or ℕ₁.
pub(super) struct Lambda {
    domain: Term,
    /// The variable's slot, whether it is in the domain, and the body.
    code: Deferred<(Landmarks<Operand>, usize, [Operand; 2])>,
}

impl Landmarks<Term> {
    /// For `terms`, if they only compare `var` with known values and look it up in known collections.
    pub fn of(var: &Var, terms: &[Term], is_known: &dyn Fn(&Term) -> bool) -> Option<Landmarks<Term>> {
        let (mut sets, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(terms.iter().map(|term| (term, vec![var.clone()])));
        while let Some((term, mut bound)) = pending.pop() {
            if !term.mentions(var) || !seen.insert((term.id(), bound.clone())) {
                continue;
            }
            if let Some(found) = looked_up(term, var) {
                found
                    .iter()
                    .all(|(set, _)| is_known(set) && !set.mentions_any(&bound))
                    .then(|| sets.extend(found))?;
                continue;
            }
            match term.kind() {
                Kind::Var(_) => return None,
                Kind::Bind(_, scope) => bound.extend(scope.vars.iter().cloned()),
                _ => {}
            }
            pending.extend(term.children().map(|child| (child, bound.clone())));
        }
        matches!(var.ty, Type::Int | Type::Given(_))
            .then(|| Landmarks { sets, carrier: Term::carrier(var.ty.clone()) })
    }
}

impl<T> Landmarks<T> {
    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Landmarks<U> {
        let sets = self.sets.iter().map(|(set, is_keyed)| (change(set), *is_keyed)).collect();
        Landmarks { sets, carrier: change(&self.carrier) }
    }
}

impl Landmarks<Operand> {
    /// Gives nothing if the type is known whole, or if one of the sets is not a few points.
    pub fn points(&self, frame: &mut Frame) -> Option<Points> {
        let Value::Symbolic(carrier) = self.carrier.value(frame).ok()? else { return None };
        let mut special = Set::default();
        for (set, is_keyed) in &self.sets {
            special = special.union(&match defined(set.value(frame)).ok()? {
                None => continue,
                Some(Value::Set(set)) if *is_keyed => set.domain(),
                Some(Value::Set(set)) => set,
                Some(Value::Total(total)) if is_whole(total.domain()) => total.points().domain(),
                Some(_) => return None,
            });
        }
        if carrier.0.ty().element() != Some(&Type::Int) {
            let mut names = (1..).map(|number| Value::element(format!("another element {number}")));
            return Some(Points {
                others: Vec::from_iter(names.find(|name| !special.contains(name))),
                special,
            });
        }
        let special = special.union(&Set::from_iter([Value::Int(0)]));
        let (least, most) = (special.first()?.key.as_i64()?, special.last()?.key.as_i64()?);
        Some(Points { special, others: vec![most.checked_add(1)?.into(), least.checked_sub(1)?.into()] })
    }
}

impl Compiler {
    pub fn lambda(&self, set: &Term) -> Option<Lambda> {
        let Kind::Bind(Binder::Set, Scope { vars, guard, body }) = set.kind() else { return None };
        let ([var], (Op::Tuple, [key, body])) = (&vars[..], body.as_op()?) else { return None };
        let domain = &match guard.as_op()? {
            (Op::In, [member, domain]) if member == key => domain.clone(),
            (Op::And, []) => Term::carrier(var.ty.clone()),
            _ => return None,
        };
        (key.as_var() == Some(var) && is_whole(domain) && set.ty().sides().is_some()).then_some(())?;
        let landmarks = Landmarks::of(var, std::slice::from_ref(body), &|_| true)?;
        let (var, within, body) = (var.clone(), domain.clone(), body.clone());
        let code = self.defer(move |compiler| {
            let own = compiler.fresh(&var.name, &var.ty);
            let terms = [Term::var(&own).member_of(&within), body.replace(&var, &Term::var(&own))];
            (
                landmarks.map(|set| compiler.operand(set)),
                compiler.bound_slot(&own),
                terms.map(|term| compiler.operand(&term)),
            )
        });
        Some(Lambda { domain: domain.clone(), code })
    }
}

impl Lambda {
    /// The function as a few points and a default, if it is total and can be written so.
    pub fn value(&self, frame: &mut Frame) -> Option<Value> {
        let (landmarks, slot, [is_inside, body]) = self.code.get();
        let Points { special, others } = landmarks.points(frame)?;
        let mut pairs = |keys: Vec<Value>| {
            let mut pairs = Vec::new();
            for key in keys {
                frame.store(*slot, Some(key.clone()));
                if is_inside.value(frame).ok()? == Value::Bool(true) {
                    pairs.push((key, body.value(frame).ok().filter(Value::is_plain)?));
                }
            }
            Some(pairs)
        };
        let (points, mut defaults) = (pairs(special.iter().collect())?, pairs(others)?);
        let (_, default) =
            defaults.pop().filter(|(_, last)| defaults.iter().all(|(_, other)| other == last))?;
        Some(Value::total(self.domain.clone(), Set::from_pairs(points), default))
    }
}

/// Whether the set is ℕ, ℕ₁, ℤ or a given set.
pub(super) fn is_whole(set: &Term) -> bool {
    matches!(set.as_op(), Some((Op::Nat | Op::Nat1 | Op::Carrier, _)))
        && matches!(set.ty().element(), Some(Type::Int | Type::Given(_)))
}

/// The sets in which the term looks `var` up, if that is what it does.
fn looked_up(term: &Term, var: &Var) -> Option<Vec<(Term, bool)>> {
    let is_var = |term: &Term| term.as_var() == Some(var);
    match term.as_op()? {
        (Op::Eq | Op::NotEq, [own, other] | [other, own]) if is_var(own) => {
            Some(vec![(Term::set([other.clone()], var.ty.clone()), false)])
        }
        (Op::In | Op::NotIn, [own, set]) if is_var(own) => parts_of(set),
        (Op::Apply | Op::Count, [table, own]) if is_var(own) && !is_lazy(table) => {
            Some(vec![(table.clone(), true)])
        }
        _ => None,
    }
}

fn parts_of(set: &Term) -> Option<Vec<(Term, bool)>> {
    match set.as_op() {
        _ if is_whole(set) => Some(Vec::new()),
        Some((Op::Dom, [table])) if !is_lazy(table) => Some(vec![(table.clone(), true)]),
        Some((Op::Union | Op::Intersect | Op::Minus, [a, b])) => Some([parts_of(a)?, parts_of(b)?].concat()),
        _ => (!is_lazy(set)).then(|| vec![(set.clone(), false)]),
    }
}

//! What linear goals say about an unknown integer.

use zoracle_grammar::core::{Op, Term, Type};

use super::goal::Form;
use super::values::Bounds;

/// A sum of multiples of unknown terms, and of known ones.
#[derive(Clone, Default)]
pub(super) struct Linear {
    unknown: Vec<(Term, i64)>,
    known: Vec<(Term, i64)>,
}

type IsKnown<'a> = &'a dyn Fn(&Term) -> bool;

impl Linear {
    /// `left − right`.
    pub fn difference(left: &Term, right: &Term, is_known: IsKnown) -> Option<Linear> {
        let mut sum = Linear::default();
        sum.add(left, 1, is_known)?;
        sum.add(right, -1, is_known)?;
        sum.unknown.retain(|(term, factor)| *factor != 0 || term.as_var().is_none());
        Some(sum)
    }

    fn add(&mut self, term: &Term, factor: i64, is_known: IsKnown) -> Option<()> {
        let times = |n: &Term| {
            factor.checked_mul(i64::try_from(n.as_int()?).ok()?).filter(|n| n.unsigned_abs() < 1 << 40)
        };
        match term.as_op() {
            _ if is_known(term) => self.known.push((term.clone(), factor)),
            Some((Op::Neg, [n])) => self.add(n, -factor, is_known)?,
            Some((op @ (Op::Add | Op::Sub), [a, b])) => {
                self.add(a, factor, is_known)?;
                self.add(b, if op == Op::Add { factor } else { -factor }, is_known)?;
            }
            Some((Op::Mul, [n, other] | [other, n])) if n.as_int().is_some() => {
                self.add(other, times(n)?, is_known)?
            }
            _ => match self.unknown.iter_mut().find(|(other, _)| other == term) {
                Some((_, sum)) => *sum += factor,
                None => self.unknown.push((term.clone(), factor)),
            },
        }
        Some(())
    }

    /// The only unknown term, and the only value for which the sum might be 0.
    pub fn root(&self) -> Option<(&Term, Term)> {
        match &self.unknown[..] {
            [(term, factor)] if *factor != 0 => Some((term, quotient(&self.known, *factor))),
            _ => None,
        }
    }

    /// From `self ≤ 0`, a bound on `term`, and whether it is an upper one. `others` bound the rest.
    fn bound(&self, term: &Term, others: &[Linear]) -> Option<(Term, bool)> {
        let (_, factor) = self.unknown.iter().find(|(other, factor)| other == term && *factor != 0)?;
        let mut rest = self.known.clone();
        for (other, weight) in self.unknown.iter().filter(|(other, _)| other != term) {
            let mut extremes = others.iter().filter_map(|sum| sum.bound(other, &[]));
            rest.push((extremes.find(|(_, is_upper)| *is_upper == (*weight < 0))?.0, *weight));
        }
        if *factor < -1 {
            rest.push((Term::int(-factor - 1), 1));
        }
        Some((quotient(&rest, *factor), *factor > 0))
    }
}

/// `−sum div factor`.
fn quotient(sum: &[(Term, i64)], factor: i64) -> Term {
    let int = |op, a: Term, b: Term| Term::op(op, [a, b], Type::Int);
    let total = sum.iter().fold(Term::int(0), |total, (term, weight)| match -weight * factor.signum() {
        1 if total == Term::int(0) => term.clone(),
        1 => int(Op::Add, total, term.clone()),
        -1 => int(Op::Sub, total, term.clone()),
        weight => int(Op::Add, total, int(Op::Mul, Term::int(weight), term.clone())),
    });
    if factor.abs() == 1 { total } else { int(Op::Div, total, Term::int(factor.abs())) }
}

/// Sums that a goal requires to be at most 0.
pub(super) fn inequalities(goal: &Form, is_known: IsKnown) -> Vec<Linear> {
    let at_most = |low: &Term, high: &Term, is_strict: bool| {
        let mut sum = Linear::difference(low, high, is_known)?;
        sum.known.extend(is_strict.then(|| (Term::int(1), 1)));
        Some(sum)
    };
    let Form::Atom(op, args, holds) = goal else { return Vec::new() };
    let sums = match (op, &args[..], holds) {
        (Op::Less, [a, b], true) | (Op::Greater, [b, a], true) => [at_most(a, b, true), None],
        (Op::LessEq, [b, a], false) | (Op::GreaterEq, [a, b], false) => [at_most(a, b, true), None],
        (Op::LessEq, [a, b], true) | (Op::GreaterEq, [b, a], true) => [at_most(a, b, false), None],
        (Op::Less, [b, a], false) | (Op::Greater, [a, b], false) => [at_most(a, b, false), None],
        (Op::Eq, [a, b], true) if *a.ty() == Type::Int => [at_most(a, b, false), at_most(b, a, false)],
        (Op::In, [n, set], _) => match (set.as_op(), holds) {
            (Some((op @ (Op::Nat | Op::Nat1), _)), true) => [at_most(&Term::int(0), n, op == Op::Nat1), None],
            (Some((op @ (Op::Nat | Op::Nat1), _)), false) => [at_most(n, &Term::int(0), op == Op::Nat), None],
            (Some((Op::Range, [low, high])), true) => [at_most(low, n, false), at_most(n, high, false)],
            _ => [None, None],
        },
        _ => [None, None],
    };
    sums.into_iter().flatten().collect()
}

/// The known bounds that `inequalities` put on an unknown term.
pub(super) fn bounds(term: &Term, inequalities: &[Linear]) -> Bounds<Term> {
    let mut bounds = Bounds { lower: Vec::new(), upper: Vec::new() };
    for (bound, is_upper) in inequalities.iter().filter_map(|sum| sum.bound(term, inequalities)) {
        if is_upper { bounds.upper.push(bound) } else { bounds.lower.push(bound) }
    }
    bounds
}

//! Clashes that show in the form of two literals, such as `x < 3` and `x = 5`.
//!
//! Most cases of an operation exclude each other this plainly, which saves asking the solver.

use std::sync::Arc;

use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Op, Term, Type};

use super::terms::{is_empty, is_ordering};

/// Literals that are known to be true. Cheap to clone and to extend.
#[derive(Clone, Default)]
pub struct Facts(Option<Arc<Layer>>);

#[derive(Default)]
struct Layer {
    below: Facts,
    stated: FxHashSet<Term>,
    /// Each predicate that cannot be true, with the literal that says so.
    denied: FxHashMap<Term, Term>,
    limits: FxHashMap<Subject, Vec<(Values, Term)>>,
}

/// What a literal limits: an integer, the difference of two, or the branch of a free type's value.
type Subject = (Term, Option<Term>);

#[derive(Clone)]
enum Values {
    AtLeast(IBig),
    AtMost(IBig),
    Except(IBig),
    Among(Vec<IBig>),
}

impl Facts {
    pub fn of(literals: &[Term]) -> Facts {
        Facts::default().with(literals)
    }

    pub fn with(&self, literals: &[Term]) -> Facts {
        let mut facts = self.clone();
        facts.add(literals);
        facts
    }

    /// They join the top layer unless that is shared, so that adding one at a time keeps the layers few.
    pub fn add(&mut self, literals: &[Term]) {
        if self.0.as_mut().and_then(Arc::get_mut).is_none() {
            self.0 = Some(Arc::new(Layer { below: self.clone(), ..Layer::default() }));
        }
        let layer = self.0.as_mut().and_then(Arc::get_mut).expect("the top layer is not shared");
        for literal in literals.iter().flat_map(Term::conjuncts) {
            layer.stated.insert(literal.clone());
            layer.denied.extend(denied_by(&literal).into_iter().map(|denied| (denied, literal.clone())));
            for (subject, values) in limits(&literal) {
                if let (left, Some(right)) = &subject {
                    let mirror = (right.clone(), Some(left.clone()));
                    layer.limits.entry(mirror).or_default().push((values.mirrored(), literal.clone()));
                }
                layer.limits.entry(subject).or_default().push((values, literal.clone()));
            }
        }
    }

    /// A conjunct of the predicate and a fact that cannot both be true.
    pub fn clash(&self, predicate: &Term) -> Option<[Term; 2]> {
        if let Some((Op::And, parts)) = predicate.as_op()
            && let Some(clash) = parts.iter().find_map(|part| self.clash(part))
        {
            return Some(clash);
        }
        let limits = limits(predicate);
        let fact = self.layers().find_map(|layer| layer.against(predicate, &limits))?;
        Some([fact.clone(), predicate.clone()])
    }

    /// Whether this very conjunct is one of the facts.
    pub fn include(&self, conjunct: &Term) -> bool {
        self.layers().any(|layer| layer.stated.contains(conjunct))
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::successors(self.0.as_deref(), |layer| layer.below.0.as_deref())
    }

    /// Whether the predicate plainly cannot be true.
    pub fn refute(&self, predicate: &Term) -> bool {
        let is_false = |conjunct: &Term| match conjunct.as_op() {
            Some((Op::Or, disjuncts)) => disjuncts.iter().all(|disjunct| self.refute(disjunct)),
            Some((Op::Not, [inner])) if matches!(inner.as_op(), Some((Op::And, _))) => self.entail(inner),
            Some((Op::Eq, [display, none] | [none, display])) if is_empty(none) => {
                matches!(display.as_op(), Some((Op::Set | Op::Seq | Op::Bag, [_, ..])))
            }
            _ => false,
        };
        self.clash(predicate).is_some() || predicate.conjuncts().iter().any(is_false)
    }

    /// Whether the predicate plainly cannot be false.
    pub fn entail(&self, predicate: &Term) -> bool {
        predicate.conjuncts().iter().all(|conjunct| match conjunct.as_op() {
            Some((Op::Or, disjuncts)) if disjuncts.iter().any(|disjunct| self.entail(disjunct)) => true,
            _ => self.refute(&conjunct.opposite()),
        })
    }
}

impl Layer {
    fn against(&self, literal: &Term, limits: &[(Subject, Values)]) -> Option<&Term> {
        self.denied.get(literal).or_else(|| {
            limits.iter().find_map(|(subject, values)| {
                let known = self.limits.get(subject)?;
                known.iter().find(|(other, _)| !values.meet(other)).map(|(_, fact)| fact)
            })
        })
    }
}

fn denied_by(literal: &Term) -> Vec<Term> {
    let mut denied = vec![literal.opposite(), literal.not_true()];
    match literal.as_op() {
        Some((op @ (Op::Eq | Op::NotEq), [left, right])) => {
            denied.push(Term::pred(op, [right.clone(), left.clone()]).opposite());
        }
        Some((Op::Not, [inner])) if let Some((Op::Holds, [held])) = inner.as_op() => {
            denied.push(held.clone())
        }
        _ => {}
    }
    denied
}

/// What follows from a literal being true. A set counts by its size, which is 0 only if it is empty.
fn limits(literal: &Term) -> Vec<(Subject, Values)> {
    let Some((op, args)) = literal.as_op() else { return Vec::new() };
    let alone = |term: &Term, values| vec![((term.clone(), None), values)];
    match (op, args) {
        (Op::Is(branch), [value]) => alone(value, Values::Among(vec![branch.into()])),
        (Op::Not, [inner]) if let Some((Op::Is(branch), [value])) = inner.as_op() => {
            alone(value, Values::Except(branch.into()))
        }
        (Op::Eq | Op::NotEq, [set, none] | [none, set]) if is_empty(none) => {
            Vec::from_iter(comparison(op, &set.card(), &Term::int(0)))
        }
        (Op::Eq | Op::NotEq, [left, right]) => Vec::from_iter(comparison(op, left, right)),
        (_, [left, right]) if is_ordering(op) => Vec::from_iter(comparison(op, left, right)),
        (Op::In, [member, set]) => {
            let at_least = |low: &Term| comparison(Op::GreaterEq, member, low);
            match set.as_op() {
                Some((Op::Nat, _)) => Vec::from_iter(at_least(&Term::int(0))),
                Some((Op::Nat1, _)) => Vec::from_iter(at_least(&Term::int(1))),
                Some((Op::Range, [low, high])) => {
                    at_least(low).into_iter().chain(comparison(Op::LessEq, member, high)).collect()
                }
                Some((Op::Set, listed)) if let Some(all) = listed.iter().map(constant).collect() => {
                    alone(member, Values::Among(all))
                }
                Some((Op::Dom | Op::Ran, [relation])) => alone(&relation.card(), Values::AtLeast(IBig::ONE)),
                _ => alone(&set.card(), Values::AtLeast(IBig::ONE)),
            }
        }
        _ => Vec::new(),
    }
}

fn comparison(op: Op, left: &Term, right: &Term) -> Option<(Subject, Values)> {
    let ((left, less), (right, more)) = (offset(left), offset(right));
    let edge = more - less;
    let values = match op {
        Op::Eq => Values::Among(vec![edge]),
        Op::NotEq => Values::Except(edge),
        Op::Less => Values::AtMost(edge - IBig::ONE),
        Op::LessEq => Values::AtMost(edge),
        Op::Greater => Values::AtLeast(edge + IBig::ONE),
        _ => Values::AtLeast(edge),
    };
    match (left, right) {
        (Some(left), Some(right)) if *left.ty() == Type::Int => {
            Some(((left.clone(), Some(right.clone())), values))
        }
        (Some(left), None) => Some(((left.clone(), None), values)),
        (None, Some(right)) => Some(((right.clone(), None), values.mirrored())),
        _ => None,
    }
}

/// A term as something plus a number.
fn offset(term: &Term) -> (Option<&Term>, IBig) {
    match term.as_op() {
        _ if let Some(number) = constant(term) => (None, number),
        Some((op @ (Op::Add | Op::Sub), [rest, number])) if let Some(number) = number.as_int() => {
            let (base, sum) = offset(rest);
            (base, if op == Op::Add { sum + number } else { sum - number })
        }
        _ => (Some(term), IBig::ZERO),
    }
}

/// An integer, or the branch of a free type's constant.
fn constant(term: &Term) -> Option<IBig> {
    match term.as_op() {
        Some((Op::Construct(branch), [])) => Some(branch.into()),
        _ => term.as_int().cloned(),
    }
}

impl Values {
    fn mirrored(&self) -> Values {
        match self {
            Values::AtLeast(low) => Values::AtMost(-low),
            Values::AtMost(high) => Values::AtLeast(-high),
            Values::Except(value) => Values::Except(-value),
            Values::Among(values) => Values::Among(values.iter().map(|value| -value).collect()),
        }
    }

    fn contain(&self, value: &IBig) -> bool {
        match self {
            Values::AtLeast(low) => value >= low,
            Values::AtMost(high) => value <= high,
            Values::Except(other) => value != other,
            Values::Among(values) => values.contains(value),
        }
    }

    fn meet(&self, other: &Values) -> bool {
        match (self, other) {
            (Values::Among(values), other) | (other, Values::Among(values)) => {
                values.iter().any(|value| other.contain(value))
            }
            (Values::AtLeast(low), Values::AtMost(high)) | (Values::AtMost(high), Values::AtLeast(low)) => {
                low <= high
            }
            _ => true,
        }
    }
}

//! Rewrites of the connectives and of `if`.

use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Op, Term, Type};

use super::{Keep, Simplifier, as_guarded, guarded, undefined_like};

impl Simplifier<'_> {
    /// The simplified term, if its operator is a connective.
    pub(super) fn connective(&mut self, term: &Term, op: Op, args: &[Term], keep: Keep) -> Option<Term> {
        Some(match (op, args) {
            (Op::And | Op::Or, _) => junction(op, args.iter().map(|arg| self.run(arg, keep)).collect(), keep),
            (Op::Not, [inner]) => {
                let negation = self.exact(inner).opposite();
                if keep == Keep::Truth && is_guard(&negation) { self.truth(&negation) } else { negation }
            }
            (Op::Holds, [inner]) if keep == Keep::Truth => self.truth(inner),
            (Op::Holds, [inner]) => self.truth(inner).holds(),
            (Op::Implies, [premise, conclusion]) => {
                implication(self.exact(premise), self.run(conclusion, keep))
            }
            (Op::Iff, [left, right]) => equivalence(self.exact(left), self.exact(right)),
            (Op::If, [condition, value, otherwise]) if otherwise.is_undefined() => {
                self.guard(condition, value, keep)
            }
            (Op::If, [condition, then, otherwise]) => {
                let condition = self.exact(condition);
                match condition.as_bool() {
                    Some(taken) => self.run(if taken { then } else { otherwise }, keep),
                    None => {
                        let (then, otherwise) = (self.run(then, keep), self.run(otherwise, keep));
                        if otherwise.is_undefined() {
                            return Some(self.guard(&condition, &then, keep));
                        }
                        Term::op(Op::If, [condition, then, otherwise], term.ty().clone())
                    }
                }
            }
            (Op::Undefined, _) if keep == Keep::Truth => Term::bool(false),
            _ => return None,
        })
    }

    fn guard(&mut self, condition: &Term, value: &Term, keep: Keep) -> Term {
        let (mut condition, mut value) = (self.truth(condition), self.run(value, keep));
        if keep == Keep::Truth {
            return junction(Op::And, vec![condition, value], keep);
        }
        if let Some((inner, inner_value)) = as_guarded(&value) {
            condition = junction(Op::And, vec![condition, inner.clone()], Keep::Truth);
            value = inner_value.clone();
        }
        let needed =
            |conjunct: &Term| as_definedness(conjunct).is_none_or(|term| !is_strict_in(&value, term));
        let conjuncts = condition.conjuncts();
        if !conjuncts.iter().all(needed) {
            condition = Term::and(conjuncts.into_iter().filter(needed));
        }
        match condition.as_bool() {
            Some(true) => value,
            Some(false) => undefined_like(&value),
            None if value.is_undefined() => value,
            None => guarded(condition, value),
        }
    }
}

/// A conjunction or disjunction of simplified predicates, flattened where no label is lost.
pub(super) fn junction(op: Op, args: Vec<Term>, keep: Keep) -> Term {
    let neutral = op == Op::And;
    let (mut kept, mut seen) = (Vec::new(), FxHashSet::default());
    for arg in args {
        match (arg.as_bool(), arg.as_op()) {
            (Some(value), _) if value == neutral => {}
            (Some(_), _) => return Term::bool(!neutral),
            (_, Some((inner, parts))) if inner == op && arg.label().is_none() => {
                kept.extend_from_slice(parts)
            }
            _ => kept.push(arg),
        }
    }
    kept.retain(|arg| seen.insert(arg.clone()));
    if op == Op::Or {
        return Term::or(kept);
    }
    if keep == Keep::Truth && kept.iter().any(|arg| as_definedness(arg).is_some()) {
        let facts: Vec<Term> = kept.iter().flat_map(Term::conjuncts).collect();
        let implied =
            |check: &Term, term: &Term| facts.iter().any(|fact| fact != check && is_strict_in(fact, term));
        kept.retain(|arg| as_definedness(arg).is_none_or(|term| !implied(arg, term)));
    }
    Term::and(kept)
}

pub(super) fn implication(premise: Term, conclusion: Term) -> Term {
    match (premise.as_bool(), conclusion.as_bool()) {
        (Some(false), _) | (_, Some(true)) => Term::bool(true),
        (Some(true), _) => conclusion,
        (_, Some(false)) => premise.opposite(),
        _ => Term::pred(Op::Implies, [premise, conclusion]),
    }
}

fn equivalence(left: Term, right: Term) -> Term {
    match (left.as_bool(), right.as_bool()) {
        (Some(true), _) => right,
        (_, Some(true)) => left,
        (Some(false), _) => right.opposite(),
        (_, Some(false)) => left.opposite(),
        _ => Term::pred(Op::Iff, [left, right]),
    }
}

fn is_guard(predicate: &Term) -> bool {
    predicate.is_undefined() || as_guarded(predicate).is_some()
}

/// The `e` of `e = e`, which says only that `e` is defined.
fn as_definedness(predicate: &Term) -> Option<&Term> {
    match predicate.as_op()? {
        (Op::Eq, [left, right]) if left == right && *left.ty() != Type::Bool => Some(left),
        _ => None,
    }
}

/// Whether `whole` is undefined wherever `part` is.
fn is_strict_in(whole: &Term, part: &Term) -> bool {
    let (mut seen, mut stack) = (FxHashSet::default(), vec![whole]);
    while let Some(term) = stack.pop() {
        if term == part {
            return true;
        }
        if let Some((op, args)) = term.as_op()
            && op.is_strict()
        {
            stack.extend(args.iter().filter(|arg| !arg.is_total() && seen.insert(arg.id())));
        }
    }
    false
}

//! Small readings of predicates that splitting and the tactics share.

use zoracle_grammar::core::{Op, Term, Type, Var};

use crate::Model;
use crate::model::Operation;

/// `¬ predicate`, written without `¬` where a relation has a complement.
pub fn opposite(predicate: &Term) -> Term {
    let complement = |op| match op {
        Op::Eq => Some(Op::NotEq),
        Op::NotEq => Some(Op::Eq),
        Op::In => Some(Op::NotIn),
        Op::NotIn => Some(Op::In),
        Op::Less => Some(Op::GreaterEq),
        Op::GreaterEq => Some(Op::Less),
        Op::Greater => Some(Op::LessEq),
        Op::LessEq => Some(Op::Greater),
        _ => None,
    };
    match predicate.as_op() {
        Some((Op::Not, [inner])) => inner.clone(),
        Some((op, args)) if let Some(op) = complement(op) => {
            Term::pred(op, args.to_vec()).at(predicate.span())
        }
        _ => predicate.negated(),
    }
}

/// True where the predicate is false or undefined, in its most readable form.
pub fn not_true(predicate: &Term) -> Term {
    if predicate.is_total() { opposite(predicate) } else { predicate.not_true() }
}

/// The conjuncts of a predicate, with each declaration and state invariant kept whole.
pub fn parts(model: &Model, predicate: &Term) -> Vec<Term> {
    match predicate.as_op() {
        Some((Op::And, args)) if !model.is_context(predicate) => {
            args.iter().flat_map(|arg| parts(model, arg)).collect()
        }
        _ => vec![predicate.clone()],
    }
}

pub fn mentions_any<'a>(term: &Term, vars: impl IntoIterator<Item = &'a Var>) -> bool {
    vars.into_iter().any(|var| term.mentions(var))
}

/// Whether a term depends on the after-state or an output.
pub fn mentions_results(operation: &Operation, term: &Term) -> bool {
    mentions_any(term, operation.results())
}

pub fn empty(ty: &Type) -> Term {
    Term::op(Op::Set, [], ty.clone())
}

pub fn is_empty(term: &Term) -> bool {
    matches!(term.as_op(), Some((Op::Set | Op::Seq | Op::Bag, [])))
}

pub fn differs(left: &Term, right: &Term) -> Term {
    Term::pred(Op::NotEq, [left.clone(), right.clone()])
}

pub fn is_ordering(op: Op) -> bool {
    matches!(op, Op::Less | Op::LessEq | Op::Greater | Op::GreaterEq)
}

//! Stronger literals that are easier to solve. A witness of theirs is one of the originals too.

use zoracle_grammar::core::{Binder, Kind, Op, Term};

use super::terms::not_true;

/// A literal that implies this one. A conjunction that must not be true fails in a conjunct without
/// binders, and a disjunction within an ∃ holds by a disjunct without them.
pub fn eased(literal: &Term) -> Term {
    match literal.kind() {
        Kind::Bind(Binder::Exists, _) => literal.map_children(without_hard_disjuncts),
        Kind::Op(Op::Not, args) => match args[0].as_op() {
            Some((Op::Holds, [denied])) => failing_plainly(denied),
            _ if args[0].is_total() => failing_plainly(&args[0]),
            _ => None,
        }
        .unwrap_or_else(|| literal.clone()),
        _ => literal.clone(),
    }
}

fn failing_plainly(denied: &Term) -> Option<Term> {
    plain_ones(denied.conjuncts()).map(|plain| not_true(&Term::and(plain)))
}

fn without_hard_disjuncts(predicate: &Term) -> Term {
    predicate.map_conjuncts(&mut |conjunct| match conjunct.as_op() {
        Some((Op::Or, disjuncts)) if let Some(plain) = plain_ones(disjuncts.to_vec()) => Term::or(plain),
        _ => conjunct.clone(),
    })
}

/// The operands without binders, if some have them and some have not.
fn plain_ones(operands: Vec<Term>) -> Option<Vec<Term>> {
    let is_plain =
        |operand: &Term| !operand.subterms().iter().any(|term| matches!(term.kind(), Kind::Bind(..)));
    let (plain, quantified): (Vec<_>, Vec<_>) = operands.into_iter().partition(is_plain);
    (!plain.is_empty() && !quantified.is_empty()).then_some(plain)
}

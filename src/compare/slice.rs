//! Conditioned slicing: a schema without the cases that a condition rules out.

use zoracle_grammar::core::{Op, Term, Type};
use zoracle_solver::Session;
use zoracle_solver::simplify::assumed;

use crate::Model;
use crate::domains::terms::mentions_results;
use crate::model::Operation;

/// The schema's body, with each test of the before-state and inputs that the session's background
/// decides replaced by its outcome.
pub(super) fn conditioned(model: &Model, schema: &Operation, session: &mut Session) -> Term {
    let mut never = |predicate: Term| session.refutes(&[predicate]);
    let sliced = assumed(&model.theory, &schema.body).rewrite(&mut |term| {
        let is_test = *term.ty() == Type::Bool && !mentions_results(schema, term);
        match term.as_op() {
            _ if !is_test => None,
            Some((Op::And | Op::Or, [])) => Some(term.clone()),
            _ if never(term.not_true()) => Some(Term::bool(true)),
            _ if never(term.negated().not_true()) => Some(Term::bool(false)),
            _ => None,
        }
    });
    assumed(&model.theory, &sliced)
}

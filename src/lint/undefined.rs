//! Terms that are undefined where that decides whether a call is allowed.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Substitution, Term};
use zoracle_solver::eval::{evaluate, truth};
use zoracle_solver::{Assignment, Outcome, Session, Stop, Truth};

use super::{Probe, Rule};
use crate::Model;

/// So many terms of one operation are reported.
const MAX_TERMS: usize = 8;

/// Looks for a call that no result makes true and some result leaves undefined: a guard makes it false.
pub(super) fn undefined_terms(probe: &mut Probe) {
    let body = &probe.operation.body;
    if body.is_total() {
        return;
    }
    let mut literals = vec![probe.after.clone(), undefined(body)];
    for _ in 0..MAX_TERMS {
        let Some(values) = probe.refused_example(Rule::UndefinedTerm, &literals) else { return };
        let Some(term) = culprit(probe.model, body, &values) else { return };
        let message = format!("`{}` can be undefined, and no guard rules that out", probe.text(&term));
        let example = probe.shown(&values, |variable| term.mentions(&variable.var));
        probe.remark(Rule::UndefinedTerm, term.span(), message, Some(example));
        if !term.free_vars().iter().all(|var| body.mentions(var)) {
            return;
        }
        literals.push(term.defined());
    }
}

/// True exactly where the term is undefined, said of its parts as far as can be: that is easier to refute.
fn undefined(term: &Term) -> Term {
    let some_part = || Term::or(term.children().filter(|part| !part.is_total()).map(undefined));
    match term.as_op() {
        _ if term.is_total() => Term::bool(false),
        Some((Op::And, parts)) => {
            let not_false =
                |part: &Term| if part.is_total() { part.clone() } else { part.negated().not_true() };
            Term::and(parts.iter().map(not_false).chain([some_part()]))
        }
        Some((Op::Or, parts)) => Term::and(parts.iter().map(Term::not_true).chain([some_part()])),
        Some((op, args)) if op.is_strict() && !op.is_partial(args.len()) => some_part(),
        _ => term.defined().negated(),
    }
}

/// The innermost part of an undefined term that makes it so.
fn culprit(model: &Model, term: &Term, values: &Assignment) -> Option<Term> {
    let theory = &model.theory;
    let inner = match term.kind() {
        Kind::Bind(_, scope) => return under_binder(model, term, scope, values),
        Kind::Op(Op::If, parts) => match truth(theory, &parts[0], values) {
            Truth::True => Some(&parts[1]),
            Truth::False => Some(&parts[2]),
            _ => Some(&parts[0]),
        },
        _ => term
            .children()
            .find(|child| !child.is_total() && evaluate(theory, child, values) == Err(Stop::Undefined)),
    };
    match inner.filter(|inner| !inner.is_undefined()) {
        Some(inner) => culprit(model, inner, values),
        None => Some(term.clone()),
    }
}

/// Finds values of a quantifier's variables at which its predicate is undefined.
fn under_binder(model: &Model, term: &Term, scope: &Scope, values: &Assignment) -> Option<Term> {
    let connective = if matches!(term.kind(), Kind::Bind(Binder::Forall, _)) { Op::Implies } else { Op::And };
    let predicate = Term::pred(connective, [scope.guard.clone(), scope.body.clone()]);
    let known = term
        .free_vars()
        .iter()
        .filter_map(|var| Some((var.clone(), values.get(var)?.to_term(model.spec(), &var.ty))));
    let question = predicate.substitute(&known.collect::<Substitution>()).defined().negated();
    let mut session = Session::new(&model.theory, &scope.vars, &[], &model.solver);
    let Outcome::Witness(found) = session.decide(&[question]) else { return Some(term.clone()) };
    let bound = found.into_iter().filter(|(var, _)| scope.vars.contains(var)).collect_vec();
    culprit(model, &predicate, &values.clone().into_iter().chain(bound).collect())
}

//! The truth of a closed predicate, or the value of a closed expression, in every model of the axioms.

use zoracle_grammar::core::{Kind, Term, Type, Var};

use crate::eval::{evaluate, truth};
use crate::simplify::simplify;
use crate::{Assignment, Outcome, Session, Settings, Stop, Theory, Truth, Value};

const LOOSE: &str = "it depends on a loose constant or on the size of a given set";

/// What a predicate over a spec's constants is, whatever the loose ones and the given sets are.
pub fn truth_of(theory: &Theory, predicate: &Term, settings: &Settings) -> Truth {
    let predicate = theory.expand(predicate);
    let mut stopped = String::new();
    for form in [predicate.clone(), simplify(theory, &predicate)] {
        match truth(theory, &form, &Assignment::new()) {
            Truth::Unknown(reason) => stopped = reason,
            decided => return decided,
        }
    }
    if is_computation(theory, &predicate) {
        return Truth::Unknown(stopped);
    }
    let cases = [
        (Truth::True, predicate.clone()),
        (Truth::False, predicate.negated()),
        (Truth::Undefined, predicate.defined().negated()),
    ];
    let (mut session, mut counterexamples) = (Session::new(theory, &[], &[], settings), 0);
    for (truth, case) in &cases {
        match session.decide(&[case.not_true()]) {
            Outcome::Impossible(_) => return truth.clone(),
            Outcome::Witness(_) => counterexamples += 1,
            Outcome::Unknown(reason) => stopped = reason,
        }
    }
    Truth::Unknown(if counterexamples == cases.len() { LOOSE.into() } else { stopped })
}

/// The value that a term over a spec's constants has, whatever the loose ones and the given sets are.
pub fn value_of(theory: &Theory, term: &Term, settings: &Settings) -> Result<Value, Stop> {
    if *term.ty() == Type::Bool {
        return match truth_of(theory, term, settings) {
            Truth::Undefined => Err(Stop::Undefined),
            Truth::Unknown(reason) => Err(Stop::Unknown(reason)),
            known => Ok(Value::Bool(known == Truth::True)),
        };
    }
    let term = theory.expand(term);
    match evaluate(theory, &term, &Assignment::new()) {
        Err(Stop::Unknown(stopped)) if !is_computation(theory, &term) => {
            solve(theory, &term, settings, stopped)
        }
        decided => decided,
    }
}

/// Whether a term only applies recursive functions to fixed values, where a solver reaches no
/// further than the evaluator.
fn is_computation(theory: &Theory, term: &Term) -> bool {
    let has_binder = term.subterms().iter().any(|part| matches!(part.kind(), Kind::Bind(..)));
    !has_binder && !term.free_vars().is_empty() && theory.relevant([term]).0.is_empty()
}

/// Finds one value of the term, and proves that it has no other.
fn solve(theory: &Theory, term: &Term, settings: &Settings, stopped: String) -> Result<Value, Stop> {
    let result = Var::local("result", term.ty().clone());
    let mut session = Session::new(theory, std::slice::from_ref(&result), &[], settings);
    let value = match session.decide(&[Term::var(&result).equals(term)]) {
        Outcome::Witness(mut values) => values.remove(&result),
        _ if matches!(session.decide(&[term.defined()]), Outcome::Impossible(_)) => {
            return Err(Stop::Undefined);
        }
        _ => None,
    };
    let value = value.ok_or(Stop::Unknown(stopped))?;
    match session.decide(&[term.equals(&value.to_term(theory.spec(), term.ty())).not_true()]) {
        Outcome::Impossible(_) => Ok(value),
        Outcome::Witness(_) => Err(Stop::Unknown(LOOSE.into())),
        Outcome::Unknown(reason) => Err(Stop::Unknown(reason)),
    }
}

//! One value for each loose constant across a suite, wherever one serves.

use rayon::prelude::*;
use zoracle_grammar::core::Term;
use zoracle_solver::{Assignment, Outcome, Session};

use crate::Model;
use crate::domains::Domains;
use crate::model::{Operation, Role};
use crate::tactics::telling_constants;

/// How many sets of values are tried before each domain is left to take its own.
const ATTEMPTS: usize = 4;

/// The values come from the axioms alone, so that no edit of an operation moves them, unless some
/// domain needs others. `to_test` gives an operation's domains, or none if the values are known to suit it.
pub(crate) fn choose<'d>(
    model: &Model,
    seed: u64,
    to_test: impl Fn(usize, &Assignment) -> Option<&'d Domains> + Sync,
) -> Assignment {
    let first = from_axioms(model, seed);
    let mut values = first.clone();
    for _ in 0..ATTEMPTS {
        let objection = model.operations.par_iter().enumerate().find_map_first(|(index, operation)| {
            operation.with_role(Role::Constant).next()?;
            needed(model, operation, to_test(index, &values).filter(|domains| !domains.is_heavy)?, &values)
        });
        let Some(needed) = objection else { return values };
        values
            .iter_mut()
            .filter_map(|(var, value)| Some((value, needed.get(var)?)))
            .for_each(|(value, new)| *value = new.clone());
    }
    first
}

/// That an operation's loose constants have these values. A function on an infinite set is left free.
pub(crate) fn pins(model: &Model, operation: &Operation, values: &Assignment) -> Vec<Term> {
    let pins = operation.with_role(Role::Constant).filter_map(|constant| {
        let value = values.get(&constant.var).filter(|value| value.is_plain())?;
        Some(Term::var(&constant.var).equals(&value.to_term(model.spec(), &constant.var.ty)))
    });
    pins.collect()
}

/// Solves each group of constants that axioms tie together by itself.
fn from_axioms(model: &Model, seed: u64) -> Assignment {
    let (mut values, mut tried) = (Assignment::new(), Vec::new());
    for constant in model.operations.iter().flat_map(|operation| operation.with_role(Role::Constant)) {
        if tried.contains(&constant.var) {
            continue;
        }
        let (group, axioms) = model.theory.relevant([&Term::var(&constant.var)]);
        let mut session = Session::new(&model.theory, &group, &[], &model.solver);
        if let Outcome::Witness(found) = session.witness(&[], &telling_constants(&group, &axioms, seed)) {
            values.extend(found.into_iter().filter(|(var, value)| group.contains(var) && value.is_plain()));
        }
        tried.extend(group);
    }
    values
}

/// A witness, with constants as near to `values` as can be, of the first domain that those rule out.
fn needed(
    model: &Model,
    operation: &Operation,
    domains: &Domains,
    values: &Assignment,
) -> Option<Assignment> {
    let (mut session, pins) = (model.session_among(operation, ATTEMPTS), pins(model, operation, values));
    domains.feasible().find_map(|(_, domain)| {
        if let Outcome::Witness(_) = session.decide(&[domain.literals.as_slice(), &pins].concat()) {
            return None;
        }
        session.witness(&domain.literals, &pins).witness()
    })
}

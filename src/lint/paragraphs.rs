//! Checks of the spec as a whole: its initialisation, conjectures and brackets.

use rayon::prelude::*;
use zoracle_grammar::core::{Binder, Conjecture, Kind, Shape, Term};
use zoracle_solver::conjecture::truth_of;
use zoracle_solver::{Outcome, Session, Truth};

use super::{Probe, Remark, Report, Rule};
use crate::Model;
use crate::model::{Role, Variable};

pub(super) fn check(model: &Model) -> Report {
    let (spec, mut report) = (model.spec(), initial_state(model));
    let verdicts: Vec<_> = spec.conjectures.par_iter().map(|each| conjecture(model, each)).collect();
    for verdict in verdicts {
        match verdict {
            Ok(remark) => report.remarks.extend(remark),
            Err(undecided) => report.undecided.push(undecided),
        }
    }
    let message = "Spivey and ISO Z bracket this schema expression differently: add brackets";
    let brackets = spec
        .dialect_sensitive
        .iter()
        .map(|&span| Remark::new(&spec.sources, Rule::Brackets, span, message.into()));
    report.remarks.extend(brackets);
    report
}

fn initial_state(model: &Model) -> Report {
    let Some(init) = &model.init else { return Report::default() };
    let mut probe = Probe::new(model, init);
    let step = [probe.step(&init.body)];
    if probe.is_impossible(Rule::NoInitialState, &step) {
        let message = format!("no state satisfies it: {}", probe.clash(&step));
        probe.remark(Rule::NoInitialState, init.span, message, None);
    }
    probe.report
}

/// A remark if the conjecture does not follow from the axioms. An error says why that is undecided.
fn conjecture(model: &Model, Conjecture { predicate, span }: &Conjecture) -> Result<Option<Remark>, String> {
    let remark = |message: &str, example| {
        let remark = Remark::new(&model.spec().sources, Rule::FalseConjecture, *span, message.into());
        Ok(Some(Remark { example, ..remark }))
    };
    match (truth_of(&model.theory, predicate, &model.solver), || counterexample(model, predicate)) {
        (Truth::True, _) => Ok(None),
        (Truth::False, example) => {
            remark("the conjecture is false", example().filter(|text| !text.is_empty()))
        }
        (Truth::Undefined, _) => remark("the conjecture is undefined", None),
        (Truth::Unknown(reason), example) => match example() {
            Some(text) => {
                remark("the conjecture does not follow from the axioms", Some(text).filter(|t| !t.is_empty()))
            }
            None => Err(format!(
                "the conjecture on line {}: {reason}",
                model.spec().line(*span).unwrap_or_default()
            )),
        },
    }
}

/// Values of the loose constants, and of the outer universal variables, that make a predicate false.
fn counterexample(model: &Model, predicate: &Term) -> Option<String> {
    let (mut claim, mut vars, mut given) = (model.theory.expand(predicate), Vec::new(), Vec::new());
    while let Kind::Bind(Binder::Forall, scope) = claim.kind() {
        let scope = scope.avoiding(|var| vars.contains(var));
        vars.extend(scope.vars);
        given.extend(scope.guard.conjuncts());
        claim = scope.body;
    }
    let mut session = Session::new(&model.theory, &vars, &given, &model.solver);
    let Outcome::Witness(values) = session.witness(&[claim.negated()], &[]) else { return None };
    let variables = values.keys().map(|var| {
        let shape = Shape::of_term(&Term::var(var), &given);
        Variable { var: var.clone(), role: Role::of(var), declared: Term::carrier(var.ty.clone()), shape }
    });
    Some(model.example(&variables.collect::<Vec<_>>(), &values))
}

//! Calls that an operation does not cover, and why.

use itertools::Itertools;
use zoracle_grammar::core::Term;

use super::{Probe, Rule};
use crate::model::Role;

pub(super) fn uncovered(probe: &mut Probe) {
    let refused = probe.refused();
    let Some(values) = probe.example(Rule::UncoveredInputs, std::slice::from_ref(&refused), &[]) else {
        return;
    };
    let message = "some states and inputs are outside its precondition".to_owned();
    probe.remark(Rule::UncoveredInputs, probe.operation.span, message, Some(probe.call(&values)));
    implicit(probe, refused);
}

/// A call that the operation's own predicate allows, and the after-state's invariant does not.
fn implicit(probe: &mut Probe, refused: Term) {
    let operation = probe.operation;
    let is_invariant =
        |term: &Term| operation.with_role(Role::After).any(|variable| term.mentions(&variable.var));
    let others = probe.after.filter_conjuncts(&|conjunct| !is_invariant(conjunct));
    let Some(values) =
        probe.example(Rule::ImplicitPrecondition, &[others, operation.body.clone(), refused], &[])
    else {
        return;
    };
    let call =
        operation.variables.iter().filter(|variable| !variable.role.is_result()).filter_map(|variable| {
            let value = values.get(&variable.var)?.to_term(probe.model.spec(), &variable.var.ty);
            Some(Term::var(&variable.var).equals(&value))
        });
    let literals = call.chain([probe.step(&operation.body)]).collect_vec();
    if !probe.is_impossible(Rule::ImplicitPrecondition, &literals) {
        return;
    }
    let invariants = probe.after.conjuncts();
    let clash = probe.session.explain(&literals);
    let broken =
        clash.iter().filter(|term| invariants.contains(term)).map(|term| probe.model.cite(term)).join("; ");
    if !broken.is_empty() {
        let message = format!("no written guard, only the after-state's {broken}, rules some calls out");
        probe.remark(Rule::ImplicitPrecondition, operation.span, message, Some(probe.call(&values)));
    }
}

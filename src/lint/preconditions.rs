//! Calls that an operation does not cover, and why.

use itertools::Itertools;
use zoracle_grammar::core::Term;

use super::{Probe, Rule};
use crate::model::Role;

pub(super) fn uncovered(probe: &mut Probe) {
    let Some(values) = probe.example(Rule::UncoveredInputs, &[probe.refused()], &[]) else {
        return;
    };
    let message = "some states and inputs are outside its precondition".to_owned();
    probe.remark(Rule::UncoveredInputs, probe.operation.span, message, Some(probe.call(&values)));
    implicit(probe);
}

/// A call that the operation's own predicate allows, and the after-state's invariant does not.
fn implicit(probe: &mut Probe) {
    let operation = probe.operation;
    let is_invariant =
        |term: &Term| operation.with_role(Role::After).any(|variable| term.mentions(&variable.var));
    let others = probe.after.filter_conjuncts(&|conjunct| !is_invariant(conjunct));
    let broken = probe.after.filter_conjuncts(&is_invariant).not_true();
    let literals = [others, operation.body.clone(), broken];
    let Some(values) = probe.refused_example(Rule::ImplicitPrecondition, &literals) else { return };
    let literals = probe.step_from(&values);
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

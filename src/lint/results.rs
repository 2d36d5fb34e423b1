//! Results that an operation leaves open.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Var};
use zoracle_solver::Assignment;

use super::{Probe, Rule};
use crate::domains::terms::differs;

/// Results that only declarations and invariants mention, and that those do not determine.
pub(super) fn unconstrained(probe: &mut Probe) {
    let body = &probe.operation.body;
    let silent = probe.operation.results().filter(|var| !says_something(probe, body, var)).collect_vec();
    if let Some((names, example)) = two_outcomes(probe, Rule::UnconstrainedResult, &silent) {
        let message = format!("it never mentions {names}, and nothing determines that");
        probe.remark(Rule::UnconstrainedResult, probe.operation.span, message, Some(example));
    }
}

pub(super) fn nondeterminism(probe: &mut Probe) {
    if probe.has_remarked(Rule::UnconstrainedResult) || probe.has_remarked(Rule::OverlappingBranches) {
        return;
    }
    let results = probe.operation.results().collect_vec();
    if let Some((names, example)) = two_outcomes(probe, Rule::Nondeterminism, &results) {
        let message = format!("it allows more than one value of {names}");
        probe.remark(Rule::Nondeterminism, probe.operation.span, message, Some(example));
    }
}

/// Whether a variable occurs outside the declarations and invariants.
fn says_something(probe: &Probe, term: &Term, var: &Var) -> bool {
    match term.kind() {
        _ if !term.mentions(var) || probe.model.is_context(term) => false,
        Kind::Op(Op::And | Op::Or, _) | Kind::Bind(Binder::Exists, _) => {
            term.children().any(|child| says_something(probe, child, var))
        }
        _ => true,
    }
}

/// Finds a call with two outcomes that differ in `open` results alone, and names those that differ.
fn two_outcomes(probe: &mut Probe, rule: Rule, open: &[&Var]) -> Option<(String, String)> {
    let twins = open.iter().map(|&var| (var.clone(), Term::var(&var.twin()))).collect();
    let differences = open.iter().map(|var| differs(&Term::var(var), &Term::var(&var.twin()))).collect_vec();
    let step = probe.step(&probe.operation.body);
    let literals = [step.substitute(&twins), step, Term::or(differences.clone())];
    let first = if open.is_empty() { None } else { probe.example(rule, &literals, &differences) }?;
    let second: Assignment =
        open.iter().filter_map(|&var| Some((var.clone(), first.get(&var.twin())?.clone()))).collect();
    let differing = probe
        .operation
        .variables
        .iter()
        .filter(|v| second.get(&v.var).is_some_and(|value| first.get(&v.var) != Some(value)));
    let differing = differing.collect_vec();
    let [one, other] =
        [&first, &second].map(|values| probe.model.example(differing.iter().copied().take(3), values));
    let call = Some(probe.call(&first)).filter(|call| !call.is_empty()).map(|call| format!(", from {call}"));
    let names = differing.iter().map(|variable| format!("`{}`", variable.var.name)).join(", ");
    Some((names, format!("both {one} and {other}{}", call.unwrap_or_default())))
}

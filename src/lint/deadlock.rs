//! A state that a run can reach and no operation can leave.

use itertools::Itertools;
use zoracle_grammar::core::Term;
use zoracle_solver::Session;
use zoracle_solver::simplify::assumed;

use super::{Remark, Rule};
use crate::Model;
use crate::domains::terms::shortened;
use crate::model::{Operation, Role, Variable};
use crate::sequences::{self, SequenceOptions, System};

/// About how many calls the search may try.
const BUDGET: u64 = 10_000;

pub(super) fn find(model: &Model) -> Option<Remark> {
    // The question joins every operation, and with a large one it does not fit in memory.
    let is_small = !model.operations.is_empty() && !model.operations.iter().any(Operation::is_large);
    let init = model.init.as_ref().filter(|_| is_small)?;
    let stuck = Term::and(model.operations.iter().map(|operation| enabled(model, operation).not_true()));
    let state = model.operations.iter().flat_map(|operation| operation.with_role(Role::Before));
    let state: Vec<&Variable> = state.unique_by(|variable| &variable.var).collect();
    let is_of_state = |fact: &&Term| fact.free_vars().iter().all(|var| Role::of(var) <= Role::Before);
    let facts = model.operations.iter().flat_map(|operation| &operation.context).filter(is_of_state);
    let mut session =
        Session::new(&model.theory, &[], &facts.unique().cloned().collect_vec(), &model.solver).hasty();
    if session.refutes(std::slice::from_ref(&stuck)) {
        return None;
    }

    let system =
        System::new(model, &SequenceOptions { budget: BUDGET, ..SequenceOptions::default() }).ok()?;
    let (run, values) = sequences::reach(&system, &stuck)?;
    let calls = run.iter().map(|request| &model.operations[request.op].name).dedup_with_count();
    let calls =
        calls.map(|(count, name)| if count == 1 { name.to_string() } else { format!("{name} × {count}") });
    let example = format!(
        "{}, which leaves {}",
        [init.name.to_string()].into_iter().chain(calls).join(", "),
        model.example(state, &values)
    );
    let message = "a run reaches a state in which no operation can be called".to_owned();
    let remark = Remark::new(&model.spec().sources, Rule::Deadlock, init.span, message);
    Some(Remark { example: Some(shortened(example, super::probe::MAX_EXAMPLE)), ..remark })
}

/// True of the states in which some call of the operation is allowed.
fn enabled(model: &Model, operation: &Operation) -> Term {
    let call = operation.variables.iter().filter(|variable| variable.role > Role::Before);
    assumed(&model.theory, &operation.predicate().hiding(call.map(|variable| &variable.var)))
}

//! Trying a mutant on a log that leaves values out. It is killed if it cannot have written that log.

use zoracle_grammar::core::Term;

use super::Place;
use super::evidence::{PartialLog, objection};
use crate::Model;
use crate::model::Operation;
use crate::mutation::Mutant;
use crate::oracle::Verdict;
use crate::rows::{Catalog, OpId};

/// The first row at which the mutant's fault shows, or why that is not known.
pub(super) fn killer(
    model: &Model,
    op: OpId,
    mutant: &Mutant,
    log: &PartialLog,
) -> Result<Option<Place>, String> {
    if !log.rows.iter().flat_map(|row| row.calls.iter().flatten()).any(|call| call.op == op) {
        return Ok(None);
    }
    let mut mutated = model.clone();
    mutated.operations[op].body = at_its_worst(&model.operations[op], mutant);
    match objection(&Catalog::new(&mutated), &log.rows, log.is_run) {
        None => Ok(None),
        Some(judgement) if judgement.verdict == Verdict::Unknown => {
            Err(format!("{}:{}: {}", log.name, judgement.line, judgement.reason))
        }
        Some(judgement) => Ok(Some(Place { log: log.name.clone(), line: judgement.line })),
    }
}

/// The mutant that goes wrong wherever it can. Elsewhere it makes any choice that the operation may,
/// since another right answer is no fault.
fn at_its_worst(operation: &Operation, mutant: &Mutant) -> Term {
    let is_safe = [mutant.errs(operation).not_true(), mutant.is_stuck(operation).negated()];
    Term::or([mutant.is_wrong(operation), Term::and(is_safe.into_iter().chain([operation.body.clone()]))])
}

//! An operation's tests as the records of its file.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Attainment, Row, Tests};
use crate::domains::Domains;
use crate::oracle::{Engine, Stepper};
use crate::rows::{Call, Catalog, Encoder, OpId, Record, Style};

/// `_goal` names this many of a row's goals. `suite.json` has them all.
const GOALS_SHOWN: usize = 4;
/// This many rows share the work of compiling their operation.
const CHUNK: usize = 32;

/// A record for each row, and the `_id` of each.
pub(super) fn records(
    catalog: &Catalog,
    op: OpId,
    domains: &Domains,
    tests: &Tests,
    style: Style,
) -> (Vec<Record>, Vec<String>) {
    let (model, operation) = (catalog.model(), catalog.operation(op));
    let free: Vec<String> = if domains.cases.is_large() {
        // Showing that a result has one value only takes a proof, for each result of each row.
        let results = operation.variables.iter().filter(|each| each.role.is_result());
        let all = results.map(|each| &each.var.name).join(" ");
        tests.rows.iter().map(|row| row.domain.map(|_| all.clone()).unwrap_or_default()).collect()
    } else {
        tests.rows.par_chunks(CHUNK).flat_map_iter(|rows| free_results(catalog, op, rows)).collect()
    };
    let mut goals = vec![Vec::new(); tests.rows.len()];
    for (goal, attainment) in &tests.goals {
        if let Attainment::Met(row) = attainment {
            goals[*row].push(goal.text.as_str());
        }
    }
    let encoder = Encoder::new(model.spec(), operation, style);
    let has_refusals = tests.rows.iter().any(|row| row.domain.is_none());
    let records = tests.rows.iter().zip(goals).zip(free).map(|((row, goals), free)| {
        let mut record = encoder.record(&row.values);
        let id = record.id(&operation.name);
        record.prepend("_goal", goals.iter().unique().take(GOALS_SHOWN).join("; "));
        record.prepend("_domain", row.domain.map_or("", |domain| &domains.list[domain].name));
        record.prepend("_op", operation.name.as_str());
        record.prepend("_id", id.clone());
        record.append("_free", free);
        if has_refusals {
            record.append("_refused", row.domain.is_none().to_string());
        }
        (record, id)
    });
    records.unzip()
}

/// For each row, the results for which the spec allows other values too.
fn free_results(catalog: &Catalog, op: OpId, rows: &[Row]) -> Vec<String> {
    let (mut stepper, variables) = (Stepper::new(catalog, Engine::Auto), &catalog.operation(op).variables);
    let free = |Row { domain, values }: &Row| {
        let given =
            variables.iter().map(|each| values.get(&each.var).filter(|_| !each.role.is_result()).cloned());
        let carriers =
            values.clone().into_iter().filter(|(var, _)| variables.iter().all(|each| each.var != *var));
        let free = domain
            .map(|_| stepper.free(&Call { op, values: given.collect() }, &carriers.collect_vec(), values));
        free.iter().flatten().map(|var| &var.name).join(" ")
    };
    rows.iter().map(free).collect()
}

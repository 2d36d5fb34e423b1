//! An operation's tests as the records of its file.

use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::Var;

use super::{Attainment, Row, Tests};
use crate::domains::{Domains, Outline};
use crate::oracle::{Engine, Stepper};
use crate::rows::{Call, Catalog, Encoder, OpId, Record, Style};

/// `_goal` names this many of a row's goals. `suite.json` has them all.
const GOALS_SHOWN: usize = 4;
/// This many rows share the work of compiling their operation.
const CHUNK: usize = 16;

/// A record for each row, and the `_id` of each.
pub(super) fn records(
    catalog: &Catalog,
    op: OpId,
    domains: &Domains,
    tests: &Tests,
    style: Style,
) -> (Vec<Record>, Vec<String>) {
    let (model, operation) = (catalog.model(), catalog.operation(op));
    let defined = Outline::of(model, operation, std::slice::from_ref(&operation.body)).definitions;
    let open = operation.results().filter(|result| !defined.contains_key(*result)).collect_vec();
    let free: Vec<String> = if open.is_empty() || domains.is_heavy {
        // Showing that another result has one value only takes a proof, for each result of each row.
        let all = open.iter().map(|result| &result.name).join(" ");
        tests.rows.iter().map(|row| row.domain.map(|_| all.clone()).unwrap_or_default()).collect()
    } else {
        let chunks = tests.rows.par_chunks(CHUNK).with_max_len(1);
        chunks.flat_map_iter(|rows| free_results(catalog, op, &open, rows)).collect()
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

/// For each row, those `open` results for which the spec allows other values too.
fn free_results(catalog: &Catalog, op: OpId, open: &[&Var], rows: &[Row]) -> Vec<String> {
    let (mut stepper, variables) = (Stepper::new(catalog, Engine::Auto), &catalog.operation(op).variables);
    let free = |Row { domain, values }: &Row| {
        let given = variables
            .iter()
            .map(|each| values.get(&each.var).filter(|_| !open.contains(&&each.var)).cloned());
        let carriers =
            values.clone().into_iter().filter(|(var, _)| variables.iter().all(|each| each.var != *var));
        let free = domain
            .map(|_| stepper.free(&Call { op, values: given.collect() }, &carriers.collect_vec(), values));
        free.iter().flatten().map(|var| &var.name).join(" ")
    };
    rows.iter().map(free).collect()
}

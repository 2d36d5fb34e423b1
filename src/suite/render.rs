//! An operation's tests as CSV.

use itertools::Itertools;

use super::{Attainment, Tests};
use crate::domains::Domains;
use crate::model::Operation;
use crate::rows::{Encoder, Style, Syntax, write_table};
use crate::{Model, Result};

/// The file's text, and the `_id` of each row.
pub(super) fn csv(
    model: &Model,
    operation: &Operation,
    domains: &Domains,
    tests: &Tests,
    style: Style,
) -> Result<(String, Vec<String>)> {
    let mut goals = vec![Vec::new(); tests.rows.len()];
    for (goal, attainment) in &tests.goals {
        if let Attainment::Met(row) = attainment {
            goals[*row].push(goal.text.as_str());
        }
    }
    let encoder = Encoder::new(model.spec(), operation, style);
    let has_refusals = tests.rows.iter().any(|row| row.domain.is_none());
    let records = tests.rows.iter().zip(goals).map(|(row, goals)| {
        let mut record = encoder.record(&row.values);
        let id = record.id(&operation.name);
        record.prepend("_goal", goals.iter().unique().join("; "));
        record.prepend("_domain", row.domain.map_or("", |domain| &domains.list[domain].name));
        record.prepend("_op", operation.name.as_str());
        record.prepend("_id", id.clone());
        record.append("_free", "");
        if has_refusals {
            record.append("_refused", row.domain.is_none().to_string());
        }
        (record, id)
    });
    let (records, ids): (Vec<_>, Vec<_>) = records.unzip();
    let mut text = Vec::new();
    write_table(&mut text, Syntax::Csv, &records)?;
    Ok((String::from_utf8_lossy(&text).into_owned(), ids))
}

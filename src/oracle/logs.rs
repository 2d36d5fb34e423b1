//! Judging a whole log, streamed.

use std::sync::Mutex;

use itertools::Itertools;
use zoracle_grammar::core::Var;

use super::case::missing_constants;
use super::hidden::Knowledge;
use super::{Checker, Judgement, Options, Sink, Tracker};
use crate::model::Role;
use crate::rows::{Catalog, Log, Row, Rows};
use crate::threads::{Spares, lock};
use crate::{Error, Result};

/// Judges each row by itself, on all of rayon's threads. The verdicts do not depend on their number.
///
/// It fails, after the verdicts, on a log with no rows or no result column.
pub fn check<'c>(
    catalog: &'c Catalog<'c>,
    log: &Log,
    options: Options<'c>,
    sink: &mut dyn Sink,
) -> Result<()> {
    let name = log.path().display().to_string();
    // A row that needs a constant or a set still in doubt waits for its turn with the one checker that
    // sees such rows in order. What that settles, the other threads can use.
    let mut in_order = Checker::new(catalog, options);
    let (checkers, settled) =
        (Spares::new(|| Checker::new(catalog, options)), Mutex::new(in_order.settled()));
    let work = |rows: Rows| {
        let settled = lock(&settled).clone();
        let (mut judgements, mut waiting) = (room_for(&rows), Vec::<(usize, Row)>::new());
        checkers.with(|checker| {
            for row in rows {
                let judgement = checker.judge_apart(&row, &settled);
                judgements.push(judgement.unwrap_or_else(|| {
                    waiting.push((judgements.len(), row));
                    Judgement::PENDING
                }));
            }
        });
        (judgements, waiting)
    };
    log.process(work, |(mut judgements, waiting)| {
        for (index, row) in waiting {
            if options.is_shard {
                require_constants(catalog, &row, &name)?;
            }
            judgements[index] = in_order.judge(&row);
        }
        if options.is_shard {
            require_sets(catalog, in_order.knowledge(), &name)?;
        }
        *lock(&settled) = in_order.settled();
        sink.take(&name, &judgements)
    })?;
    require_rows(log)?;
    log.require_results()
}

/// Judges the rows as runs, while other threads decode them.
///
/// It fails as [`check`] does. But where the operations called have no outputs, the calls are evidence
/// in themselves, and a log with no unknown column needs no result.
pub fn trace<'c>(
    catalog: &'c Catalog<'c>,
    log: &Log,
    options: Options<'c>,
    sink: &mut dyn Sink,
) -> Result<()> {
    let name = log.path().display().to_string();
    let (mut tracker, mut judgements) = (Tracker::new(catalog, options), Vec::new());
    let mut is_called = vec![false; catalog.count()];
    log.process(
        |batch| {
            let mut rows = room_for(&batch);
            rows.extend(batch);
            rows
        },
        |rows: Vec<Row>| {
            rows.iter().flat_map(|row| row.calls.iter().flatten()).for_each(|call| is_called[call.op] = true);
            if options.is_shard {
                rows.iter().try_for_each(|row| require_constants(catalog, row, &name))?;
            }
            judgements.clear();
            judgements.extend(rows.iter().map(|row| tracker.step(row)));
            // This thread is the one that all the others wait for.
            rayon::spawn(move || drop(rows));
            if options.is_shard {
                require_sets(catalog, tracker.knowledge(), &name)?;
            }
            sink.take(&name, &judgements)
        },
    )?;
    require_rows(log)?;
    let mut called = is_called.into_iter().positions(|is_called| is_called).map(|op| catalog.operation(op));
    let has_outputs = called.any(|operation| operation.with_role(Role::Output).next().is_some());
    if has_outputs || !log.unknown_columns().is_empty() { log.require_results() } else { Ok(()) }
}

fn room_for<T>(rows: &Rows) -> Vec<T> {
    Vec::with_capacity(rows.size_hint().1.unwrap_or(0))
}

pub(super) fn require_rows(log: &Log) -> Result<()> {
    match log.is_empty() {
        true => Err(Error::Input(format!("{}: the log has no rows", log.path().display()))),
        false => Ok(()),
    }
}

/// Shards that each found a value of their own could all pass where the whole log fails.
fn require_constants(catalog: &Catalog, row: &Row, log: &str) -> Result<()> {
    let calls = row.calls.iter().flatten();
    let missing =
        calls.flat_map(|call| missing_constants(catalog.operation(call.op), call)).map(|(_, var)| &var.name);
    let advice = missing.unique().map(|constant| format!("--set {constant}=VALUE")).join(" ");
    if advice.is_empty() {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{log}:{}: a loose constant has one value for the whole log, which a shard cannot know; pass {advice}",
        row.line
    )))
}

fn require_sets(catalog: &Catalog, knowledge: &Knowledge, log: &str) -> Result<()> {
    knowledge.inferred_sets(&catalog.model().theory).try_for_each(|Var { name, .. }| {
        Err(Error::Input(format!(
            "{log}: the given set {name} has one value for the whole log, which a shard cannot know; pass --set {name}=VALUE"
        )))
    })
}

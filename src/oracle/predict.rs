//! Filling in the results of rows.

use std::sync::Mutex;

use itertools::Itertools;
use zoracle_solver::Assignment;

use super::case::recorded;
use super::{Checker, Completion, Engine, Judgement, Options, Stepper, Verdict, logs};
use crate::Result;
use crate::model::Role;
use crate::rows::{Call, Catalog, Encoder, Log, OpId, Record, Row, Rows, Style};

/// Gives `sink` each batch of the log's rows, in order, with one choice of the results that they lack,
/// or with `_refused` where the spec allows none. A row whose verdict is not `pass` gains nothing.
pub fn predict(
    catalog: &Catalog,
    log: &Log,
    style: Style,
    mut sink: impl FnMut(Vec<Record>, Vec<Judgement>) -> Result<()>,
) -> Result<()> {
    let idle = Mutex::new(Vec::new());
    let work = |rows: Rows| {
        let predictor = logs::lock(&idle).pop();
        let mut predictor = predictor.unwrap_or_else(|| Predictor {
            stepper: Stepper::new(catalog, Engine::Auto),
            checker: Checker::new(catalog, Options::default()),
            encoders: vec![None; catalog.count()],
            style,
        });
        let predicted = rows.map(|row| predictor.predict(&row)).unzip();
        logs::lock(&idle).push(predictor);
        predicted
    };
    log.process(work, |(records, judgements)| sink(records, judgements))?;
    logs::require_rows(log)
}

struct Predictor<'c> {
    stepper: Stepper<'c>,
    checker: Checker<'c>,
    encoders: Vec<Option<Encoder>>,
    style: Style,
}

impl Predictor<'_> {
    fn predict(&mut self, row: &Row) -> (Record, Judgement) {
        let catalog = self.stepper.catalog;
        let calls = row.calls.as_deref().unwrap_or_default();
        let mut doubt = None;
        for call in calls.iter().filter(|_| !row.refused) {
            match self.stepper.complete(call, &row.carriers) {
                Completion::Found(chosen) => return self.completed(row, call, chosen),
                Completion::Unknown(reason) => doubt = Some(reason),
                Completion::Impossible => {}
            }
        }
        let mut judgement = match doubt {
            Some(reason) => Judgement::new(catalog, row, None, Verdict::Unknown, reason),
            None => self.checker.judge_alone(row),
        };
        let has_results =
            |call: &Call| recorded(catalog.operation(call.op), call).any(|(each, _)| each.role.is_result());
        let must_refuse = judgement.verdict == Verdict::Outside && !calls.iter().any(has_results);
        if must_refuse {
            judgement = Judgement::new(catalog, row, None, Verdict::Pass, String::new());
        }
        let given = calls.first().map(|call| (call.op, self.given(row, call)));
        (self.record(row, row.named, given, String::new(), must_refuse || row.refused), judgement)
    }

    fn completed(&mut self, row: &Row, call: &Call, mut chosen: Assignment) -> (Record, Judgement) {
        let free = self.stepper.free(call, &row.carriers, &chosen);
        let given = self.given(row, call);
        // A guess at a constant goes with the results. One at a state or an input would pass for a fact.
        chosen
            .retain(|var, _| !matches!(Role::of(var), Role::Before | Role::Input) || given.contains_key(var));
        let free = free.iter().map(|var| &var.name).join(" ");
        let record = self.record(row, Some(call.op), Some((call.op, chosen)), free, false);
        (record, Judgement::new(self.stepper.catalog, row, Some(call.op), Verdict::Pass, String::new()))
    }

    fn given(&self, row: &Row, call: &Call) -> Assignment {
        let values = recorded(self.stepper.catalog.operation(call.op), call);
        values
            .map(|(each, value)| (each.var.clone(), value.clone()))
            .chain(row.carriers.iter().cloned())
            .collect()
    }

    fn record(
        &mut self,
        row: &Row,
        op: Option<OpId>,
        values: Option<(OpId, Assignment)>,
        free: String,
        refused: bool,
    ) -> Record {
        let catalog = self.stepper.catalog;
        let mut record = values.map_or_else(Record::default, |(op, values)| {
            let new = || Encoder::new(catalog.model().spec(), catalog.operation(op), self.style);
            self.encoders[op].get_or_insert_with(new).record(&values)
        });
        record.prepend("_op", if row.starts_run { "_init" } else { op.map_or("", |op| catalog.name(op)) });
        row.trace.iter().for_each(|trace| record.prepend("_trace", trace.as_str()));
        let is_kept = |header: &str| !["_free", "_trace"].contains(&header);
        row.others
            .iter()
            .filter(|(header, _)| is_kept(header))
            .for_each(|(header, text)| record.append(header, text));
        record.append("_free", free);
        record.append("_refused", if refused { "true" } else { "" });
        record
    }
}

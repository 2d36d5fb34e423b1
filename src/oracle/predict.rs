//! Filling in the results of rows.

use std::ops::ControlFlow;

use itertools::Itertools;
use zoracle_grammar::core::Var;
use zoracle_solver::eval::Coverage;
use zoracle_solver::{Assignment, Value};

use super::case::recorded;
use super::{Checker, Completion, Engine, Judgement, Options, Stepper, Verdict, logs};
use crate::Result;
use crate::model::{Role, Variable};
use crate::rows::{Call, Catalog, Encoder, Log, OpId, Record, Row, Rows, Style};
use crate::threads::Spares;

/// Gives `sink` each batch of the log's rows, in order, with one choice of the results that they lack,
/// or with `_refused` where the spec allows none. A row whose verdict is not `pass` gains nothing.
pub fn predict(
    catalog: &Catalog,
    log: &Log,
    style: Style,
    mut sink: impl FnMut(Vec<Record>, Vec<Judgement>) -> Result<()>,
) -> Result<()> {
    let predictors = Spares::new(|| Predictor {
        stepper: Stepper::new(catalog, Engine::Auto),
        checker: Checker::new(catalog, Options::default()),
        encoders: vec![None; catalog.count()],
        style,
    });
    let work = |rows: Rows| predictors.with(|predictor| rows.map(|row| predictor.predict(&row)).unzip());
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
            if let Some(only) = self.only_completion(row, call) {
                return self.passed(row, &only, &row.carriers, String::new());
            }
            match self.stepper.complete(call, &row.carriers) {
                Completion::Found(chosen) => return self.completed(row, call, &chosen),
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
        let given = calls.first().map(|call| self.encoder(call.op).record_of(&call.values, &row.carriers));
        let refused = must_refuse || row.refused;
        (self.labelled(given.unwrap_or_default(), row, row.named, String::new(), refused), judgement)
    }

    /// The call with its results, if the evaluator sees that there is just one way to fill it in.
    fn only_completion(&mut self, row: &Row, call: &Call) -> Option<Call> {
        let (variables, mut found) = (&self.stepper.catalog.operation(call.op).variables, None);
        let coverage = self.stepper.successors(call, &row.carriers, |frame| {
            let whole = filled_in(call, variables, |slot| frame.get(slot));
            if found.replace(whole).is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.filter(|_| coverage == Coverage::Complete)
    }

    fn completed(&mut self, row: &Row, call: &Call, chosen: &Assignment) -> (Record, Judgement) {
        let variables = &self.stepper.catalog.operation(call.op).variables;
        let free = self.stepper.free(call, &row.carriers, chosen).iter().map(|var| &var.name).join(" ");
        let globals = chosen.clone().into_iter().filter(|(var, _)| var.is_global()).collect_vec();
        self.passed(row, &filled_in(call, variables, |slot| chosen.get(&variables[slot].var)), &globals, free)
    }

    fn passed(
        &mut self,
        row: &Row,
        call: &Call,
        carriers: &[(Var, Value)],
        free: String,
    ) -> (Record, Judgement) {
        let record = self.encoder(call.op).record_of(&call.values, carriers);
        let judgement =
            Judgement::new(self.stepper.catalog, row, Some(call.op), Verdict::Pass, String::new());
        (self.labelled(record, row, Some(call.op), free, false), judgement)
    }

    fn encoder(&mut self, op: OpId) -> &Encoder {
        let catalog = self.stepper.catalog;
        self.encoders[op]
            .get_or_insert_with(|| Encoder::new(catalog.model().spec(), catalog.operation(op), self.style))
    }

    fn labelled(
        &self,
        mut record: Record,
        row: &Row,
        op: Option<OpId>,
        free: String,
        refused: bool,
    ) -> Record {
        let catalog = self.stepper.catalog;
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

/// A guess at a constant goes with the results. One at a state or an input would pass for a fact.
fn filled_in<'a>(
    call: &'a Call,
    variables: &[Variable],
    chosen: impl Fn(usize) -> Option<&'a Value>,
) -> Call {
    let values = call.values.iter().enumerate().map(|(slot, given)| {
        let is_shown = !matches!(variables[slot].role, Role::Before | Role::Input);
        given.as_ref().or_else(|| chosen(slot).filter(|_| is_shown)).cloned()
    });
    Call { op: call.op, values: values.collect() }
}

//! The rows against which mutants are tried.

use itertools::Itertools;
use zoracle_solver::Assignment;

use super::Place;
use crate::model::Role;
use crate::oracle::{Checker, Judgement, Options, Tracker};
use crate::rows::{Catalog, Log, OpId, Row};
use crate::{Error, Result};

/// Suites and logs that the spec allows, held in memory.
pub struct Evidence<'c> {
    pub(super) catalog: &'c Catalog<'c>,
    /// For each operation, the rows that record everything.
    pub(super) tests: Vec<Vec<Test>>,
    pub(super) partial: Vec<PartialLog>,
    rows: usize,
}

pub(super) struct Test {
    pub place: Place,
    pub values: Assignment,
    pub refused: bool,
}

/// A log in which some row leaves something out, so that a mutant may hide there.
pub(super) struct PartialLog {
    pub name: String,
    pub rows: Vec<Row>,
    /// Whether its rows follow each other from the initial state.
    pub is_run: bool,
}

impl<'c> Evidence<'c> {
    pub fn new(catalog: &'c Catalog<'c>) -> Evidence<'c> {
        let tests = catalog.model().operations.iter().map(|_| Vec::new()).collect();
        Evidence { catalog, tests, partial: Vec::new(), rows: 0 }
    }

    /// Fails on a row that does not pass, since it would seem to kill every mutant.
    pub fn add(&mut self, log: &Log) -> Result<()> {
        let mut rows = Vec::new();
        log.for_each(|row| {
            rows.push(row);
            Ok(())
        })?;
        let name = log.path().display().to_string();
        let is_run =
            rows.iter().any(|row| self.lacks_state(row)) && objection(self.catalog, &rows, true).is_none();
        if !is_run && let Some(judgement) = objection(self.catalog, &rows, false) {
            let cause = "only rows that the spec allows can score mutants";
            return Err(Error::Input(format!("{name}:{}: {judgement}; {cause}", judgement.line)));
        }
        if !is_run && !rows.is_empty() {
            log.require_results()?;
        }
        self.rows += rows.len();
        let mut is_partial = false;
        for row in rows.iter().filter(|row| !row.starts_run) {
            match self.test(&name, row) {
                Some((op, test)) if op < self.tests.len() => self.tests[op].push(test),
                Some(_) => {}
                None => is_partial = true,
            }
        }
        self.partial.extend(is_partial.then_some(PartialLog { name, rows, is_run }));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    fn lacks_state(&self, row: &Row) -> bool {
        row.calls.iter().flatten().any(|call| {
            let mut variables = self.catalog.operation(call.op).variables.iter().zip(&call.values);
            variables.any(|(each, value)| value.is_none() && matches!(each.role, Role::Before | Role::After))
        })
    }

    /// The row as a test, if it is a call of one operation and records all that it can.
    fn test(&self, log: &str, row: &Row) -> Option<(OpId, Test)> {
        let call = row.calls.iter().flatten().exactly_one().ok()?;
        let variables = self.catalog.operation(call.op).variables.iter().zip(&call.values);
        let needed = variables.filter(|(each, _)| !(row.refused && each.role.is_result()));
        let mut values: Assignment =
            needed.map(|(each, value)| Some((each.var.clone(), value.clone()?))).collect::<Option<_>>()?;
        values.extend(row.carriers.iter().cloned());
        Some((
            call.op,
            Test { place: Place { log: log.to_owned(), line: row.line }, values, refused: row.refused },
        ))
    }
}

/// The judgement on the first row that does not pass, as `trace` or else as `check` gives it.
pub(super) fn objection<'c>(catalog: &'c Catalog<'c>, rows: &[Row], is_run: bool) -> Option<Judgement> {
    let (mut tracker, mut checker) =
        (Tracker::new(catalog, Options::default()), Checker::new(catalog, Options::default()));
    let mut judgements = rows.iter().map(|row| if is_run { tracker.step(row) } else { checker.judge(row) });
    judgements.find(|judgement| !judgement.passed())
}

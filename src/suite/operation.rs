//! The tests of one operation: its rows, and what became of each goal.

use indexmap::IndexSet;
use zoracle_solver::Assignment;

use super::ground::Problem;
use super::{SuiteOptions, constants, minimise, refuse, solve};
use crate::Model;
use crate::domains::Domains;
use crate::model::Operation;
use crate::tactics::{self, Draft, Goal};

#[derive(Clone, Debug, Default)]
pub struct Tests {
    pub rows: Vec<Row>,
    pub goals: Vec<(Goal, Attainment)>,
    /// Whether some domain needed other values of the loose constants than the suite's.
    pub own_constants: bool,
}

/// Values that the evaluator has confirmed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// The index of the domain in which it lies. A call that must be refused has none, and no results.
    pub domain: Option<usize>,
    pub values: Assignment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attainment {
    /// By the row with this index.
    Met(usize),
    /// Proved impossible in its domain, with the suite's constants.
    Infeasible,
    Unknown(String),
}

impl Tests {
    /// Rows have these values of the loose constants wherever those serve.
    pub fn of(
        model: &Model,
        operation: &Operation,
        domains: &Domains,
        options: &SuiteOptions,
        constants: &Assignment,
    ) -> Tests {
        let mut affordable = options.tactics.clone();
        affordable.tactics.retain(|_| solve::attempts(domains) > 0);
        let mut goals = tactics::goals(model, operation, domains, &affordable);
        if let Some(log) = &options.missing_from {
            goals.retain(|goal| !log.met(&operation.name, &domains.list[goal.domain].name, &goal.text));
        }
        let pins = constants::pins(model, operation, constants);
        let problem = Problem { model, operation, domains, options, pins: &pins };
        let mut tests = solve::solve(&problem, &goals);
        if options.minimise {
            minimise::minimise(&model.theory, &mut tests);
        }
        if options.missing_from.is_none() && !domains.cases.is_large() {
            tests.tidy();
            let rows = tests.rows.iter().map(|row| &row.values).collect();
            let draft = Draft { model, operation, domains, pins: &pins, rows };
            tests.append(solve::solve(&problem, &tactics::further_goals(&draft, &options.tactics)));
        }
        if options.invalid {
            tests.append(refuse::refuse(&problem));
        }
        tests.tidy();
        tests
    }

    pub(super) fn append(&mut self, mut other: Tests) {
        other.renumber(|row| row + self.rows.len());
        self.rows.extend(other.rows);
        self.goals.extend(other.goals);
        self.own_constants |= other.own_constants;
    }

    /// Drops the rows that no goal points to, and merges those that are the same.
    fn tidy(&mut self) {
        let (rows, mut kept) = (std::mem::take(&mut self.rows), IndexSet::new());
        self.renumber(|row| kept.insert_full(&rows[row]).0);
        self.rows = kept.into_iter().cloned().collect();
    }

    fn renumber(&mut self, mut new: impl FnMut(usize) -> usize) {
        for (_, attainment) in &mut self.goals {
            if let Attainment::Met(row) = attainment {
                *row = new(*row);
            }
        }
    }
}

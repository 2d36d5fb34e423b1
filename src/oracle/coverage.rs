//! Which of a spec's domains and goals the passing rows of a log meet.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use zoracle_grammar::core::{Name, Term};
use zoracle_solver::Outcome;
use zoracle_solver::eval::{Frame, Predicate, Program};

use crate::Model;
use crate::domains::{self, Cases, Domains, Path, SplitOptions};
use crate::model::Operation;
use crate::tactics::{self, Goal, TYPICAL, TacticOptions};

/// The goals of a suite, each marked once a row is shown to meet it. Threads may share it.
pub struct Coverage(Vec<Goals>);

struct Goals {
    operation: Name,
    domains: Domains,
    list: Vec<(Goal, AtomicBool)>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct CoverageReport {
    /// The feasible domains.
    pub domains: usize,
    pub domains_met: usize,
    /// The goals within the domains, such as boundaries.
    pub goals: usize,
    pub goals_met: usize,
    pub missed: Vec<Missed>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Missed {
    pub op: String,
    pub domain: String,
    /// Absent where no row is in the domain at all.
    pub goal: Option<String>,
}

impl Coverage {
    /// Nothing is met yet. This splits each operation, and so asks the solver.
    pub fn new(model: &Model, split: &SplitOptions, tactics: &TacticOptions) -> Coverage {
        let operations = model.operations.par_iter().map(|operation| {
            let domains = domains::split(model, operation, split);
            let goals = tactics::goals(model, operation, &domains, tactics);
            let list = goals.into_iter().map(|goal| (goal, AtomicBool::new(false))).collect();
            Goals { operation: operation.name.clone(), domains, list }
        });
        Coverage(operations.collect())
    }

    /// Whether a row has met the goal with this text, in the domain with this name.
    pub fn met(&self, operation: &str, domain: &str, goal: &str) -> bool {
        self.goals(operation).is_some_and(|goals| {
            let is_it = |each: &Goal| each.text == goal && goals.domains.list[each.domain].name == domain;
            goals.list.iter().any(|(each, met)| is_it(each) && met.load(Relaxed))
        })
    }

    /// This asks the solver about each goal that is not met, and counts only those with a witness.
    pub fn report(&self, model: &Model) -> CoverageReport {
        let mut report = CoverageReport::default();
        let possible: Vec<_> = self
            .0
            .par_iter()
            .zip(&model.operations)
            .map(|(goals, operation)| goals.possible(model, operation))
            .collect();
        for (goals, possible) in self.0.iter().zip(possible) {
            let mut is_entered = false;
            for (goal, met) in possible {
                let (met, is_domain) = (met.load(Relaxed), goal.tactic == TYPICAL);
                let (all, all_met) = match is_domain {
                    true => (&mut report.domains, &mut report.domains_met),
                    false => (&mut report.goals, &mut report.goals_met),
                };
                *all += 1;
                *all_met += usize::from(met);
                is_entered = if is_domain { met } else { is_entered };
                if !met && (is_domain || is_entered) {
                    let (op, domain) =
                        (goals.operation.to_string(), goals.domains.list[goal.domain].name.clone());
                    report.missed.push(Missed { op, domain, goal: (!is_domain).then(|| goal.text.clone()) });
                }
            }
        }
        report
    }

    pub(super) fn cases(&self, operation: &str) -> Option<Cases> {
        Some(self.goals(operation)?.domains.cases.clone())
    }

    /// The operation's goals, compiled for one thread.
    pub(super) fn marker(&self, operation: &str, program: &Program) -> Option<Marker<'_>> {
        let goals = self.goals(operation)?;
        let compile = |literals: &[Term]| program.predicate(&Term::and(literals.to_vec()));
        let by_domain = goals.list.iter().into_group_map_by(|(goal, _)| goal.domain);
        let domains = by_domain.into_iter().map(|(index, list)| {
            let domain = &goals.domains.list[index];
            let tests = list.into_iter().map(|(goal, met)| (compile(&goal.literals), met)).collect();
            (&domain.path, (compile(&domain.literals), tests))
        });
        Some(Marker(domains.collect()))
    }

    fn goals(&self, operation: &str) -> Option<&Goals> {
        self.0.iter().find(|goals| goals.operation == operation)
    }
}

impl Goals {
    fn possible(&self, model: &Model, operation: &Operation) -> Vec<&(Goal, AtomicBool)> {
        let mut session = model.session(operation);
        let is_possible = |(goal, met): &&(Goal, AtomicBool)| {
            let literals = [&self.domains.list[goal.domain].literals[..], &goal.literals].concat();
            met.load(Relaxed)
                || goal.tactic == TYPICAL
                || matches!(session.decide(&literals), Outcome::Witness(_))
        };
        self.list.iter().filter(is_possible).collect()
    }
}

/// For each domain, its test and those of its goals.
pub(super) struct Marker<'c>(FxHashMap<&'c Path, (Predicate, Tests<'c>)>);

type Tests<'c> = Vec<(Predicate, &'c AtomicBool)>;

impl Marker<'_> {
    /// Marks the goals that the values in the frame meet.
    pub fn mark(&self, path: Option<&Path>, frame: &mut Frame) {
        let mark_all = |tests: &Tests, frame: &mut Frame| {
            for (test, met) in tests {
                if !met.load(Relaxed) && test.holds(frame) == Ok(true) {
                    met.store(true, Relaxed);
                }
            }
        };
        if let Some((_, tests)) = path.and_then(|path| self.0.get(path)) {
            return mark_all(tests, frame);
        }
        // Where the domains only cover the cases, a row's path is none of theirs and it may lie in several.
        for (domain, tests) in self.0.values() {
            if tests.iter().any(|(_, met)| !met.load(Relaxed)) && domain.holds(frame) == Ok(true) {
                mark_all(tests, frame);
            }
        }
    }
}

impl fmt::Display for CoverageReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CoverageReport { domains, domains_met, goals, goals_met, missed } = self;
        write!(f, "coverage: {domains_met} of {domains} domains, {goals_met} of {goals} goals within them")?;
        missed.iter().try_for_each(|Missed { op, domain, goal }| match goal {
            None => write!(f, "\n  not exercised: {op}, {domain}"),
            Some(goal) => write!(f, "\n  not exercised: {op}, {domain}: {goal}"),
        })
    }
}

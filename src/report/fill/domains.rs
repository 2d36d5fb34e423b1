//! `domains` and `generate`: a case for each domain that may occur, or for an operation that has none.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::Model;
use crate::domains::{Domains, Entry, SplitOptions};
use crate::report::exhibit::{Evidence, Sheet, Survey};
use crate::report::{Case, Depth, Report, Status, tally};
use crate::suite::manifest::{DomainEntry, OperationEntry};
use crate::suite::{Change, Suite};

impl Report {
    /// Each of the model's operations has its domains and their table.
    pub fn add_domains(&mut self, model: &Model, domains: &[Domains], tables: &[Vec<Entry>]) {
        self.add_spec(model);
        let mut surveys = Vec::new();
        for ((operation, domains), table) in model.operations.iter().zip(domains).zip(tables) {
            if domains.is_dead() {
                self.add(dead(&operation.name, &table.iter().map(|entry| &entry.reason).unique().join("\n")));
            }
            let case = |entry: &Entry| domain(&entry.op, &entry.domain, entry.status, &entry.reason);
            self.cases.extend(table.iter().filter_map(case));
            if self.depth == Depth::Exhibits {
                surveys.push(Survey { operation, domains: domains.clone(), table: table.clone() });
            }
        }
        self.say(format!("domains: {}", tally(tables.iter().flatten().map(|entry| entry.status))));
        if self.depth == Depth::Exhibits {
            self.exhibit.show_tests(model, &surveys, None);
        }
    }

    /// Fails a suite's folder that these changes would bring up to date.
    pub fn add_stale(&mut self, changes: &[(String, Change)]) {
        for (file, change) in changes {
            self.add(Case::new("stale files", file, "stale", Status::Finding).because(change.to_string()));
        }
    }

    /// The files that the suite did not generate afresh are read from its `folder`.
    pub fn add_suite(&mut self, model: &Model, suite: &Suite, folder: &Path, split: &SplitOptions) {
        self.add_spec(model);
        let entries = &suite.manifest.operations;
        for OperationEntry { name, dead: cause, domains, .. } in entries {
            self.cases.extend(cause.as_deref().map(|cause| dead(name, cause)));
            let case = |each: &DomainEntry| {
                domain(name, &each.name, &each.status, each.reason.as_deref().unwrap_or_default())
            };
            self.cases.extend(domains.iter().filter_map(case));
        }
        let domains = entries.iter().flat_map(|entry| &entry.domains);
        self.say(format!("rows: {}", entries.iter().map(|entry| entry.rows).sum::<usize>()));
        self.say(format!("domains: {}", tally(domains.clone().map(|domain| &*domain.status))));
        self.say(format!(
            "goals: {}",
            tally(domains.flat_map(|domain| &domain.goals).map(|goal| &*goal.status))
        ));
        self.detail("suite", &suite.manifest);
        if self.depth == Depth::Exhibits {
            self.exhibit.show_tests(
                model,
                &Survey::all(model, &suite.domains, split),
                Some(&evidence(entries)),
            );
            let sheet = |file: &String| {
                let text =
                    suite.files.get(file).cloned().or_else(|| fs::read_to_string(folder.join(file)).ok());
                Sheet::of_csv(file, &text?)
            };
            self.exhibit.sheets = suite.manifest.files.iter().filter_map(sheet).collect();
        }
    }
}

pub(super) fn dead(op: &str, reason: &str) -> Case {
    Case::new(op, "can never run", "dead", Status::Finding).because(reason)
}

/// A domain that is proved empty has nothing to test.
fn domain(op: &str, name: &str, status: &str, reason: &str) -> Option<Case> {
    match status {
        "infeasible" => None,
        "feasible" => Some(Case::new(op, name, status, Status::Held)),
        _ => Some(Case::new(op, name, status, Status::Undecided).because(reason)),
    }
}

fn evidence(entries: &[OperationEntry]) -> Evidence {
    let mut evidence = Evidence::default();
    for entry in entries {
        for DomainEntry { name, goals, .. } in &entry.domains {
            let found = evidence.entry(&entry.name, name);
            found.rows = goals.iter().filter_map(|goal| goal.row.as_ref()).unique().count() as u64;
            found.goals = goals.clone();
        }
    }
    evidence
}

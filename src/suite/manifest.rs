//! `suite.json`: how a suite was made, which files it owns, and what became of each goal.

use std::collections::BTreeMap;

use clap::ValueEnum;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use zoracle_solver::Assignment;

use super::folder::checksum;
use super::{Attainment, SuiteOptions, Tests};
use crate::Model;
use crate::cells::{Codec, Notation};
use crate::domains::{self, Domains, Status};
use crate::model::{Operation, Role};

/// Raised when a field changes its meaning.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format: u32,
    /// The only files that a later run may replace or remove.
    pub files: Vec<String>,
    pub options: OptionsEntry,
    pub hypotheses: Hypotheses,
    pub operations: Vec<OperationEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct OptionsEntry {
    pub tactics: Vec<String>,
    pub split: Vec<String>,
    /// A checksum of each of the user's files of partitions.
    pub partitions: Vec<String>,
    pub cross: bool,
    pub minimise: bool,
    pub invalid: bool,
    /// Whether the goals that a log met were left out.
    pub missing_only: bool,
    pub int_range: Option<String>,
    pub max_domains: usize,
    pub seed: u64,
    pub headers: String,
    pub values: String,
}

/// What must be assumed for a suite that passes to say anything of the cases that it leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hypotheses {
    /// Variables hold finite collections, unless the spec forces an infinite one.
    pub finite_collections: bool,
    /// Recursion that is right to this depth is right beyond it.
    pub depth: usize,
    /// The values of the loose constants, as cells.
    pub constants: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OperationEntry {
    pub name: String,
    /// An operation without rows has no file.
    pub file: Option<String>,
    pub rows: usize,
    pub checksum: Option<String>,
    pub fingerprint: String,
    /// Whether some rows have other values of the loose constants than the suite's.
    pub own_constants: bool,
    pub limits: Vec<String>,
    /// Why the operation can never run, if so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead: Option<String>,
    pub domains: Vec<DomainEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DomainEntry {
    pub name: String,
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goals: Vec<GoalEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GoalEntry {
    pub tactic: String,
    pub goal: String,
    pub status: String,
    /// The `_id` of the row that meets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Manifest {
    pub(super) fn new(
        model: &Model,
        options: &SuiteOptions,
        values: &Assignment,
        operations: Vec<OperationEntry>,
    ) -> Manifest {
        let loose = model.operations.iter().flat_map(|operation| operation.with_role(Role::Constant));
        let chosen = loose.filter_map(|constant| {
            let codec = Codec::new(model.spec(), &constant.var.ty, &constant.shape);
            Some((constant.var.name.to_string(), codec.write(values.get(&constant.var)?, Notation::Json)))
        });
        let constants = chosen.chain(options.fixed.iter().cloned()).collect();
        let hypotheses = Hypotheses { finite_collections: true, depth: options.split.depth, constants };
        Manifest { format: FORMAT, options: OptionsEntry::new(options), hypotheses, ..Manifest::default() }
            .with(operations)
    }

    pub(super) fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    pub(super) fn with(self, operations: Vec<OperationEntry>) -> Manifest {
        Manifest {
            files: operations.iter().filter_map(|entry| entry.file.clone()).collect(),
            operations,
            ..self
        }
    }
}

impl OptionsEntry {
    pub(super) fn new(options: &SuiteOptions) -> OptionsEntry {
        fn word(choice: impl ValueEnum) -> String {
            choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
        }
        let tactics = &options.tactics;
        OptionsEntry {
            tactics: tactics.tactics.iter().map(|tactic| tactic.name.to_owned()).collect(),
            split: tactics.splits.clone(),
            partitions: tactics.partitions.iter().map(|file| checksum(file.text().as_bytes())).collect(),
            cross: tactics.cross,
            minimise: options.minimise,
            invalid: options.invalid,
            missing_only: options.missing_from.is_some(),
            int_range: tactics.int_range.map(|range| range.to_string()),
            max_domains: options.split.max_domains,
            seed: options.seed,
            headers: word(options.style.headers),
            values: word(options.style.values),
        }
    }
}

impl OperationEntry {
    /// An entry that has no file yet. `ids` are those of the rows.
    pub(super) fn new(
        model: &Model,
        operation: &Operation,
        domains: &Domains,
        tests: &Tests,
        ids: &[String],
    ) -> OperationEntry {
        let mut entries = domains.list.iter().map(DomainEntry::new).collect_vec();
        for (goal, attainment) in &tests.goals {
            let (status, row, reason) = match attainment {
                Attainment::Met(row) => ("met", Some(ids[*row].clone()), None),
                Attainment::Infeasible => ("infeasible", None, None),
                Attainment::Unknown(reason) => ("unknown", None, Some(reason.clone())),
            };
            let (tactic, text) = (goal.tactic.to_owned(), goal.text.clone());
            entries[goal.domain].goals.push(GoalEntry {
                tactic,
                goal: text,
                status: status.to_owned(),
                row,
                reason,
            });
        }
        let reasons = || {
            domains::table(model, operation, domains)
                .into_iter()
                .map(|entry| entry.reason)
                .unique()
                .join(" | ")
        };
        OperationEntry {
            name: operation.name.to_string(),
            rows: ids.len(),
            own_constants: tests.own_constants,
            limits: limits(domains).into_iter().map(str::to_owned).collect(),
            dead: domains.is_dead().then(reasons),
            domains: entries,
            ..OperationEntry::default()
        }
    }

    pub fn count_domains(&self, status: &str) -> usize {
        self.domains.iter().filter(|domain| domain.status == status).count()
    }

    pub fn count_goals(&self, status: &str) -> usize {
        self.domains.iter().flat_map(|domain| &domain.goals).filter(|goal| goal.status == status).count()
    }
}

impl DomainEntry {
    /// An infeasible domain gets no reason here, since its line numbers would move with any edit.
    fn new(domain: &domains::Domain) -> DomainEntry {
        let reason = match &domain.status {
            Status::Unknown(reason) => Some(reason.clone()),
            _ => None,
        };
        DomainEntry {
            name: domain.name.clone(),
            status: domain.status.word().to_owned(),
            reason,
            goals: Vec::new(),
        }
    }
}

fn limits(domains: &Domains) -> Vec<&'static str> {
    let bare = (super::solve::attempts(domains) == 0)
        .then_some("it is too large for tactics, so each domain has one row");
    domains.limits().into_iter().chain(bare).collect()
}

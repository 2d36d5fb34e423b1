//! Which tactics to apply, and the user's own splits.

use itertools::Itertools;
use zoracle_grammar::core::{Name, Term, Type};

use super::{IntRange, Partition, Partitions, Subject, TACTICS, Tactic};
use crate::domains::terms::not_true;
use crate::model::Operation;
use crate::{Error, Model, Result};

#[derive(Clone, Debug)]
pub struct TacticOptions {
    pub tactics: Vec<&'static Tactic>,
    /// Predicates in Z. Each splits the domains of the operations that have its variables.
    pub splits: Vec<String>,
    /// For some operations, predicates that each get a goal in every domain.
    pub refinements: Vec<(Name, Vec<Term>)>,
    /// The user's partitions, which add to the standard ones.
    pub partitions: Vec<Partitions>,
    pub int_range: Option<IntRange>,
    /// Whether the partitions multiply instead of adding up.
    pub cross: bool,
}

impl Default for TacticOptions {
    fn default() -> TacticOptions {
        TacticOptions {
            tactics: TACTICS.iter().filter(|tactic| tactic.by_default).collect(),
            splits: Vec::new(),
            refinements: Vec::new(),
            partitions: Vec::new(),
            int_range: None,
            cross: false,
        }
    }
}

impl Tactic {
    /// The tactics with these names, in the order of [`TACTICS`]. `dnf` and `none` add nothing to
    /// the domains, and `default` and `all` stand for several.
    pub fn named(names: &[String]) -> Result<Vec<&'static Tactic>> {
        let means = |name: &str, tactic: &Tactic| {
            name == tactic.name || name == "all" || (name == "default" && tactic.by_default)
        };
        let is_known =
            |name: &str| matches!(name, "dnf" | "none") || TACTICS.iter().any(|tactic| means(name, tactic));
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let known = TACTICS.iter().map(|tactic| tactic.name).join(", ");
            return Err(Error::Input(format!(
                "--tactics: there is no tactic `{name}`; choose from {known}, default, all and none"
            )));
        }
        Ok(TACTICS.iter().filter(|tactic| names.iter().any(|name| means(name, tactic))).collect())
    }
}

impl TacticOptions {
    /// Fails on a split that fits none of the model's operations.
    pub fn validate(&self, model: &Model) -> Result<()> {
        for text in &self.splits {
            let (fitting, errors): (Vec<_>, Vec<_>) =
                model.operations.iter().map(|operation| predicate(model, operation, text)).partition_result();
            if let Some(error) = errors.into_iter().next().filter(|_| fitting.is_empty()) {
                return Err(Error::Input(format!("--split `{text}` fits no operation:\n{error}")));
            }
        }
        Ok(())
    }

    /// The user's partitions of an operation: each split that fits it, true and not true, and its refinements.
    pub fn splits_of(&self, model: &Model, operation: &Operation) -> Vec<Vec<Term>> {
        let splits = self.splits.iter().filter_map(|text| predicate(model, operation, text).ok());
        let refinements = self.refinements.iter().filter(|(name, _)| *name == operation.name);
        splits
            .map(|split| vec![split.clone(), not_true(&split)])
            .chain(refinements.map(|(_, cases)| cases.clone()))
            .collect()
    }
}

fn predicate(model: &Model, operation: &Operation, text: &str) -> Result<Term> {
    match model.term(operation, text)? {
        term if *term.ty() == Type::Bool => Ok(term),
        term => Err(Error::Input(format!("it is an expression of type {}, not a predicate", term.ty()))),
    }
}

pub(super) fn splits(subject: &Subject) -> Vec<Partition> {
    subject.splits.iter().map(|cases| cases.iter().map(|case| subject.aim(case.clone())).collect()).collect()
}

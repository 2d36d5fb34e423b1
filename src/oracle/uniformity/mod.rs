//! Testing the uniformity hypothesis: that a program is right on all of a domain or on none of it.
//!
//! A domain with both passes and failures refutes it. A predicate that tells the two apart shows where
//! the program splits the domain.

mod atoms;
mod features;

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use zoracle_grammar::core::Name;
use zoracle_solver::Value;

use super::{Judgement, Sink};
use crate::Result;
use crate::rows::{Catalog, OpId};

/// So many passes and as many failures are kept for each domain.
const MAX_SAMPLES: usize = 1000;
/// Passes are sampled from all of the first rows, and then ever more thinly.
pub(super) const DENSE_ROWS: u64 = 2048;

/// What is certain of a row that passed or failed in a known domain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub op: OpId,
    /// For the operation's constants, before-state and inputs.
    pub values: Vec<Option<Value>>,
}

/// Collects the samples that judgements carry when [`Options::samples`](super::Options::samples) is set.
#[derive(Default)]
pub struct Uniformity(IndexMap<(OpId, Name), Samples>);

#[derive(Default)]
struct Samples {
    passes: Vec<Vec<Option<Value>>>,
    failures: Vec<Vec<Option<Value>>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Refutation {
    pub op: String,
    pub domain: String,
    /// The numbers of rows that were compared, which may be a sample.
    pub passes: usize,
    pub failures: usize,
    /// A predicate that is true of those failures and of none of those passes, as `--split` takes it.
    pub split: Option<String>,
}

/// Whether a row with this number is sampled if it passes.
pub(super) fn is_sampled(row: u64) -> bool {
    scramble(row).is_multiple_of(row / DENSE_ROWS + 1)
}

/// So that a pattern in the log does not fall in step with the sampling.
fn scramble(row: u64) -> u64 {
    row.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 24
}

impl Sink for Uniformity {
    fn take(&mut self, _log: &str, judgements: &[Judgement]) -> Result<()> {
        for judgement in judgements {
            let (Some(sample), Some(domain)) = (&judgement.sample, &judgement.domain) else { continue };
            let samples = self.0.entry((sample.op, domain.clone())).or_default();
            let kept = if judgement.passed() { &mut samples.passes } else { &mut samples.failures };
            if kept.len() < MAX_SAMPLES {
                kept.push(sample.values.clone());
            } else if let Some(place) =
                kept.get_mut((scramble(judgement.row) >> 16) as usize % (4 * MAX_SAMPLES))
            {
                place.clone_from(&sample.values);
            }
        }
        Ok(())
    }
}

impl Uniformity {
    pub fn refutations(&self, catalog: &Catalog) -> Vec<Refutation> {
        let mixed =
            self.0.iter().filter(|(_, samples)| !samples.passes.is_empty() && !samples.failures.is_empty());
        let refute = |((op, domain), Samples { passes, failures }): (&(OpId, Name), &Samples)| {
            let (model, operation) = (catalog.model(), catalog.operation(*op));
            let table = features::Table::of(model, operation, failures.iter().chain(passes));
            Refutation {
                op: operation.name.to_string(),
                domain: domain.to_string(),
                passes: passes.len(),
                failures: failures.len(),
                split: atoms::separator(model, operation, &table, failures.len()),
            }
        };
        mixed.map(refute).collect()
    }
}

impl fmt::Display for Refutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Refutation { op, domain, passes, failures, split } = self;
        write!(
            f,
            "uniformity is refuted in {op}, domain {domain}: of the rows compared, {passes} pass and {failures} fail"
        )?;
        match split {
            Some(split) => {
                write!(f, "\n  they fail where {split}; try --split '{}'", split.replace('\'', r"'\''"))
            }
            None => write!(f, "\n  no simple predicate on the state and inputs tells them apart"),
        }
    }
}

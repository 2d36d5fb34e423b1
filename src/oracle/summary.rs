//! The totals of a job, for its last lines, its exit code and its reports.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};
use zoracle_grammar::core::Name;

use super::{CoverageReport, Judgement, Refutation, Verdict};

/// So many of the rows that did not pass are kept.
const MAX_FINDINGS: usize = 1000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub counts: Counts,
    /// In order of first appearance. Rows whose operation is not known are left out.
    #[serde(serialize_with = "by_name")]
    pub operations: IndexMap<Name, Counts, FxBuildHasher>,
    /// The first rows that did not pass.
    pub findings: Vec<Finding>,
    pub coverage: Option<CoverageReport>,
    /// The domains with both passes and failures.
    pub refutations: Vec<Refutation>,
}

/// The number of rows with each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u64; Verdict::ALL.len()]);

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub log: String,
    pub row: u64,
    pub line: u64,
    pub op: Option<String>,
    pub verdict: Verdict,
    pub domain: Option<String>,
    pub reason: String,
}

impl Summary {
    pub fn add(&mut self, log: &str, judgement: &Judgement) {
        let &Judgement { row, line, ref op, verdict, ref domain, ref reason, .. } = judgement;
        self.counts.0[verdict as usize] += 1;
        if let Some(op) = op {
            let known = self.operations.get_index_of(op);
            let index = known.unwrap_or_else(|| self.operations.insert_full(op.clone(), Counts::default()).0);
            self.operations[index].0[verdict as usize] += 1;
        }
        if !judgement.passed() && self.findings.len() < MAX_FINDINGS {
            let [op, domain] = [op, domain].map(|name| name.as_ref().map(Name::to_string));
            self.findings.push(Finding {
                log: log.into(),
                row,
                line,
                op,
                verdict,
                domain,
                reason: reason.clone(),
            });
        }
    }
}

impl Counts {
    pub fn of(&self, verdict: Verdict) -> u64 {
        self.0[verdict as usize]
    }

    pub fn rows(&self) -> u64 {
        self.0.iter().sum()
    }
}

/// `3 rows: 2 pass, 1 fail`.
impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown =
            Verdict::ALL.into_iter().filter(|&verdict| verdict == Verdict::Pass || self.of(verdict) > 0);
        let shown = shown.map(|verdict| format!("{} {}", self.of(verdict), verdict.word())).join(", ");
        write!(f, "{} {}: {shown}", self.rows(), if self.rows() == 1 { "row" } else { "rows" })
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Verdict::ALL.map(|verdict| (verdict.word(), self.of(verdict))))
    }
}

fn by_name<S: Serializer>(
    counts: &IndexMap<Name, Counts, FxBuildHasher>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, counts)| (name.as_str(), counts)))
}

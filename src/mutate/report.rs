//! What became of each mutant.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub counts: Counts,
    pub operations: BTreeMap<String, Counts>,
    /// The mutants that were not made, since an operation had too many.
    pub left_out: usize,
    pub mutants: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub killed: usize,
    pub survived: usize,
    pub equivalent: usize,
    pub unknown: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub op: String,
    /// Where in the spec the change is.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub operator: &'static str,
    pub change: String,
    #[serde(flatten)]
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Fate {
    Killed {
        by: Place,
    },
    Survived {
        /// A row that would kill it, as a line of JSON.
        row: String,
        /// Whether only a call that must be refused can.
        refused: bool,
    },
    /// Proved to have the operation's precondition, and no result that the operation forbids.
    Equivalent,
    Unknown {
        reason: String,
    },
}

/// A row of a suite or log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub log: String,
    pub line: u64,
}

impl Report {
    pub(super) fn new(mutants: Vec<Entry>, left_out: usize) -> Report {
        let (mut counts, mut operations) = (Counts::default(), BTreeMap::<_, Counts>::new());
        for Entry { op, fate, .. } in &mutants {
            counts.add(fate);
            operations.entry(op.clone()).or_default().add(fate);
        }
        Report { counts, operations, left_out, mutants }
    }

    pub fn survivors(&self) -> impl Iterator<Item = &Entry> {
        self.mutants.iter().filter(|entry| matches!(entry.fate, Fate::Survived { .. }))
    }
}

impl Counts {
    fn add(&mut self, fate: &Fate) {
        *match fate {
            Fate::Killed { .. } => &mut self.killed,
            Fate::Survived { .. } => &mut self.survived,
            Fate::Equivalent => &mut self.equivalent,
            Fate::Unknown { .. } => &mut self.unknown,
        } += 1;
    }

    /// The percentage killed of the mutants that are not proved equivalent.
    pub fn score(&self) -> f64 {
        match self.killed + self.survived + self.unknown {
            0 => 100.0,
            all => 100.0 * self.killed as f64 / all as f64,
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { killed, survived, equivalent, unknown } = self;
        // Rounded down, so that 100% means all.
        let score = (self.score() * 10.0).floor() / 10.0;
        write!(
            f,
            "{killed} killed ({score}%), {survived} survived, {unknown} unknown, {equivalent} equivalent"
        )
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (status, detail) = match &self.fate {
            Fate::Killed { by } => ("killed", format!("\n  by {}:{}", by.log, by.line)),
            Fate::Survived { row, .. } => ("survived", format!("\n  add {row}")),
            Fate::Equivalent => ("equivalent", String::new()),
            Fate::Unknown { reason } => ("unknown", format!("\n  {reason}")),
        };
        let Entry { file, line, column, op, change, .. } = self;
        write!(f, "{file}:{line}:{column}: {status}: {op}: {change}{detail}")
    }
}

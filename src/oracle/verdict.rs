//! What the oracle says of one row.

use std::fmt;

use serde::Serialize;
use zoracle_grammar::core::Name;

use super::Sample;
use crate::rows::{Catalog, OpId, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The spec allows it, for some values of what was not recorded.
    Pass,
    /// The spec forbids it, a recorded state breaks the invariant, or a valid call was refused.
    Fail,
    /// The call was accepted though its precondition is false or undefined.
    Outside,
    Unknown,
    /// A cell is not of its variable's base type.
    Unreadable,
}

/// A row's verdict, with its place in the log and its grounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub row: u64,
    pub line: u64,
    /// Absent where the row names none and several could explain it.
    pub op: Option<Name>,
    pub verdict: Verdict,
    /// Absent where it was not asked for, or depends on what the row does not show.
    pub domain: Option<Name>,
    /// Empty for a pass.
    pub reason: String,
    /// Only on request, and only for some rows.
    pub sample: Option<Box<Sample>>,
}

impl Judgement {
    /// Holds the place of one that is still to come.
    pub(super) const PENDING: Judgement = Judgement {
        row: 0,
        line: 0,
        op: None,
        verdict: Verdict::Unknown,
        domain: None,
        reason: String::new(),
        sample: None,
    };

    pub(super) fn new(
        catalog: &Catalog,
        row: &Row,
        op: Option<OpId>,
        verdict: Verdict,
        mut reason: String,
    ) -> Judgement {
        if row.unterminated && matches!(verdict, Verdict::Fail | Verdict::Outside) {
            reason.push_str(Row::CUT_OFF);
        }
        let op = op.or(row.named).map(|op| catalog.name(op).clone());
        Judgement { row: row.number, line: row.line, op, verdict, domain: None, reason, sample: None }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }
}

impl Verdict {
    pub const ALL: [Verdict; 5] =
        [Verdict::Pass, Verdict::Fail, Verdict::Outside, Verdict::Unknown, Verdict::Unreadable];

    pub fn word(self) -> &'static str {
        match self {
            Verdict::Pass => "pass",
            Verdict::Fail => "fail",
            Verdict::Outside => "outside",
            Verdict::Unknown => "unknown",
            Verdict::Unreadable => "unreadable",
        }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: row {}", self.verdict.word(), self.row)?;
        self.op.iter().try_for_each(|op| write!(f, ", {op}"))?;
        if self.passed() { Ok(()) } else { write!(f, ": {}", self.reason) }
    }
}

//! One thing that a command judged, and how that ended.

use serde::{Serialize, Serializer};

use crate::oracle::Verdict;

/// A row, a domain, a remark, a conjecture or a mutant.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// What it belongs to, usually an operation.
    pub group: String,
    pub name: String,
    /// The command's own word for it, such as `outside` or `infeasible`.
    pub verdict: String,
    /// The exit status that it calls for.
    pub status: Status,
    /// How many alike it stands for.
    pub count: u64,
    /// Why it ended so. A case that held has one only if it is worth a look.
    pub reason: String,
    /// Where it stands in the spec or the log.
    pub file: Option<String>,
    pub line: Option<u64>,
    /// More about it, such as its domain or an example.
    #[serde(serialize_with = "as_map")]
    pub facts: Vec<(&'static str, String)>,
}

/// How a job or a case ended. A worse status is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Held,
    Undecided,
    Finding,
    Unable,
}

impl Case {
    pub fn new(group: impl ToString, name: impl ToString, verdict: impl ToString, status: Status) -> Case {
        Case {
            group: group.to_string(),
            name: name.to_string(),
            verdict: verdict.to_string(),
            status,
            count: 1,
            reason: String::new(),
            file: None,
            line: None,
            facts: Vec::new(),
        }
    }

    pub fn because(self, reason: impl Into<String>) -> Case {
        Case { reason: reason.into(), ..self }
    }

    pub fn at(self, file: &str, line: u64) -> Case {
        Case { file: Some(file.to_owned()), line: Some(line), ..self }
    }

    /// Adds a fact, unless its text is empty.
    pub fn with(mut self, label: &'static str, text: &str) -> Case {
        if !text.is_empty() {
            self.facts.push((label, text.to_owned()));
        }
        self
    }

    /// Whether a reader should see it without asking.
    pub(super) fn is_notable(&self) -> bool {
        self.status != Status::Held || !self.reason.is_empty()
    }
}

impl Status {
    pub fn of_row(verdict: Verdict, allow_outside: bool) -> Status {
        match verdict {
            Verdict::Pass => Status::Held,
            Verdict::Outside if allow_outside => Status::Held,
            Verdict::Fail | Verdict::Outside => Status::Finding,
            Verdict::Unknown => Status::Undecided,
            Verdict::Unreadable => Status::Unable,
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Status::Held => 0,
            Status::Finding => 1,
            Status::Unable => 2,
            Status::Undecided => 3,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Status::Held => "passed",
            Status::Undecided => "undecided",
            Status::Finding => "failed",
            Status::Unable => "error",
        }
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

fn as_map<S: Serializer>(facts: &[(&'static str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(facts.iter().map(|(label, text)| (label, text)))
}

//! What `lint` says, and under which rule.

use std::fmt;

use clap::ValueEnum;
use serde::Serialize;
use zoracle_grammar::source::{Sources, Span};

#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    pub rule: Rule,
    pub severity: Severity,
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The operation or initialisation that it is about.
    pub op: Option<String>,
    pub message: String,
    /// Values that show it.
    pub example: Option<String>,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    ContradictoryAxioms,
    NoInitialState,
    DeadOperation,
    DeadBranch,
    UndefinedTerm,
    FalseConjecture,
    UnconstrainedResult,
    LostDeclaration,

    UncoveredInputs,
    OverlappingBranches,
    Nondeterminism,
    ImplicitPrecondition,
    Deadlock,
    Brackets,
    UnusedWaiver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A fault, unless the author waives it.
    Finding,
    /// Often meant, but worth a look.
    Note,
}

impl Rule {
    /// The rules that make findings are listed before those that make notes.
    pub fn severity(self) -> Severity {
        if (self as u8) < Rule::UncoveredInputs as u8 { Severity::Finding } else { Severity::Note }
    }
}

impl Remark {
    pub(super) fn new(sources: &Sources, rule: Rule, span: Span, message: String) -> Remark {
        let (file, line, column) = match sources.place(span) {
            Some(place) => (place.file, place.line, place.column),
            None => (sources.files().first().map_or("", |file| &file.name), 1, 1),
        };
        let severity = rule.severity();
        Remark { rule, severity, file: file.to_owned(), line, column, op: None, message, example: None, span }
    }
}

/// `bank.tex:15:3: finding [undefined-term]: Transfer: …`, and the example on a line of its own.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Remark { file, line, column, rule, .. } = self;
        let severity = if self.severity == Severity::Finding { "finding" } else { "note" };
        write!(f, "{file}:{line}:{column}: {severity} [{rule}]: ")?;
        self.op.iter().try_for_each(|op| write!(f, "{op}: "))?;
        write!(f, "{}", self.message)?;
        self.example.iter().try_for_each(|example| write!(f, "\n    for example: {example}"))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().iter().try_for_each(|value| f.write_str(value.get_name()))
    }
}

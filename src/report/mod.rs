//! What a command found, as one value that every format can draw.
//!
//! A command makes a [`Report`] and fills it through the `add_` methods in `fill`. A [`Format`] then
//! draws it. To add a format, write its function under `formats` and give it a row in [`FORMATS`].

mod case;
mod exhibit;
mod fill;
mod formats;

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

pub use self::case::{Case, Status};
use self::exhibit::Exhibit;
pub use self::fill::Ledger;
pub use self::formats::{FORMATS, Format};
use crate::Model;

/// What one command found for one spec.
#[derive(Serialize)]
pub struct Report {
    command: &'static str,
    spec: String,
    status: Status,
    exit_code: u8,
    /// The totals, a sentence each.
    summary: Vec<String>,
    /// The command's own results.
    #[serde(flatten)]
    details: serde_json::Map<String, serde_json::Value>,
    cases: Vec<Case>,
    #[serde(skip)]
    depth: Depth,
    #[serde(skip)]
    exhibit: Exhibit,
}

/// How much of a report its formats will draw. What they will not is never worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    #[default]
    Nothing,
    Cases,
    /// The marked spec, the test tree and the graph as well. These ask the solver.
    Exhibits,
}

impl Report {
    /// Until it is [concluded](Self::conclude), it says that the job could not be done.
    pub fn new(command: &'static str, spec: &Path, depth: Depth) -> Report {
        Report {
            command,
            spec: spec.display().to_string(),
            status: Status::Unable,
            exit_code: Status::Unable.exit_code(),
            summary: Vec::new(),
            details: serde_json::Map::new(),
            cases: Vec::new(),
            depth,
            exhibit: Exhibit::default(),
        }
    }

    pub fn add(&mut self, case: Case) {
        self.cases.push(case);
    }

    /// Adds a sentence to the summary.
    pub fn say(&mut self, sentence: impl ToString) {
        self.summary.push(sentence.to_string());
    }

    /// How many cases have each verdict: `3 true, 1 false`.
    pub fn tally(&self) -> String {
        tally(self.cases.iter().map(|case| case.verdict.as_str()))
    }

    /// The status that the cases so far call for.
    pub fn worst(&self) -> Status {
        self.cases.iter().map(|case| case.status).max().unwrap_or(Status::Held)
    }

    /// Sets the status with which the command ends. Where no case accounts for it, one is added, so
    /// that a reader who counts cases comes to the same end.
    pub fn conclude(&mut self, status: Status) {
        if self.cases.iter().all(|case| case.status < status) {
            let case = Case::new(self.command, "the whole job", status.word(), status);
            self.add(case.because(self.summary.join("\n")));
        }
        (self.status, self.exit_code) = (status, status.exit_code());
    }

    /// Records why the job could not be done.
    pub fn add_error(&mut self, error: &crate::Error) {
        let case = Case::new(self.command, "the whole job", "error", Status::Unable);
        self.add(case.because(error.to_string().trim_end()));
    }

    /// Adds the spec in boxes, unmarked, and says how it was read.
    pub fn add_spec(&mut self, model: &Model) {
        if !model.operations.is_empty() {
            self.exhibit.reading = model.summary();
        }
        if self.depth == Depth::Exhibits {
            self.exhibit.listing = exhibit::Listing::of(model.spec());
        }
    }

    fn detail(&mut self, key: &'static str, value: impl Serialize) {
        if self.depth > Depth::Nothing {
            self.details.insert(key.into(), serde_json::json!(value));
        }
    }

    /// The cases of each group, in order of first appearance.
    fn groups(&self) -> IndexMap<&str, Vec<&Case>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        self.cases.iter().for_each(|case| groups.entry(case.group.as_str()).or_default().push(case));
        groups
    }
}

/// `3 pass, 1 fail`, in order of first appearance.
fn tally<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut counts = IndexMap::<_, usize>::new();
    words.into_iter().for_each(|word| *counts.entry(word).or_default() += 1);
    counts.iter().map(|(word, count)| format!("{count} {word}")).join(", ")
}

//! Judging rows against a spec.
//!
//! | To | Use |
//! |---|---|
//! | judge rows one by one, as in a unit test | [`Checker`] |
//! | follow runs a step at a time | [`Tracker`] |
//! | find the results that a state and inputs allow | [`Stepper`] |
//! | judge a whole log | [`check`] or [`trace`], with a [`Sink`] and a [`Summary`] |
//! | fill in a log's results | [`predict`] |
//!
//! Every question goes first to the evaluator's planner, which says whether it saw all solutions.
//! Only what it leaves open goes to the solver, through `hidden`.

mod case;
mod checker;
mod coverage;
mod explain;
mod hidden;
mod logs;
mod observer;
mod options;
mod predict;
mod question;
mod search;
mod shortcut;
mod sink;
mod stepper;
mod summary;
mod tracker;
mod uniformity;
mod verdict;

pub use checker::Checker;
pub use coverage::{Coverage, CoverageReport, Missed};
pub use logs::{check, trace};
pub use options::{Engine, Options};
pub use predict::predict;
pub(crate) use question::unprimed;
pub use sink::{Findings, Sink, VerdictFile};
pub use stepper::{Completion, Stepper};
pub use summary::{Counts, Finding, Summary};
pub use tracker::Tracker;
pub use uniformity::{Refutation, Sample, Uniformity};
pub use verdict::{Judgement, Verdict};

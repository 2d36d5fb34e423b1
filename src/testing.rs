//! `generate`, `check` and `trace` for use inside `cargo test`. A row is one JSON object, as text.

use std::fmt::Display;
use std::io::Cursor;
use std::path::Path;

use itertools::Itertools;

use crate::oracle::{self, Judgement, Options, Sink};
use crate::rows::{Catalog, Log, LogOptions, Record};
use crate::suite::{self, SuiteOptions};
use crate::threads::on_pool;
use crate::{Model, Result};

/// The rows of the default suite, operation by operation. Each names its operation in `_op`.
pub fn generate(model: &Model) -> Result<Vec<String>> {
    on_pool(|| Ok(suite::records(model, &SuiteOptions::default())?.iter().map(Record::to_json).collect()))
}

/// A verdict for each row by itself. It is an error to give no rows, or none with a result.
///
/// ```
/// use zoracle::oracle::Verdict;
///
/// let spec = r"\begin{schema}{Half} n?, m! : \nat \where 2 * m! = n? \end{schema}";
/// let model = zoracle::Model::from_text(spec, &Default::default())?;
/// let judged = zoracle::check(&model, [r#"{"n?":8,"m!":4}"#, r#"{"n?":8,"m!":5}"#, r#"{"n?":7,"m!":3}"#])?;
/// let verdicts: Vec<Verdict> = judged.iter().map(|row| row.verdict).collect();
/// assert_eq!(verdicts, [Verdict::Pass, Verdict::Fail, Verdict::Outside]);
/// # Ok::<(), zoracle::Error>(())
/// ```
pub fn check(model: &Model, rows: impl IntoIterator<Item = impl Display>) -> Result<Vec<Judgement>> {
    judge(model, rows, oracle::check)
}

/// A verdict for each row as a step of one run from the initial state. What is left out is inferred.
///
/// ```
/// let spec = r"\begin{schema}{Tally} n : \nat \end{schema}
///     \begin{schema}{Init} Tally' \where n' = 0 \end{schema}
///     \begin{schema}{Next} \Delta Tally \\ ticket! : \nat \where ticket! = n' = n + 1 \end{schema}";
/// let model = zoracle::Model::from_text(spec, &Default::default())?;
/// let judged = zoracle::trace(&model, [1, 2, 2].map(|n| serde_json::json!({ "ticket!": n })))?;
/// assert_eq!(judged.iter().position(|row| !row.passed()), Some(2));
/// # Ok::<(), zoracle::Error>(())
/// ```
pub fn trace(model: &Model, rows: impl IntoIterator<Item = impl Display>) -> Result<Vec<Judgement>> {
    judge(model, rows, oracle::trace)
}

fn judge(
    model: &Model,
    rows: impl IntoIterator<Item = impl Display>,
    oracle: for<'c> fn(&'c Catalog<'c>, &Log, Options<'c>, &mut dyn Sink) -> Result<()>,
) -> Result<Vec<Judgement>> {
    // JSON has line breaks only between its tokens.
    let lines = rows.into_iter().map(|row| row.to_string().replace(['\r', '\n'], " ") + "\n").join("");
    on_pool(|| {
        let (catalog, mut judged) = (Catalog::new(model), Vec::new());
        let log =
            Log::from_reader(Path::new("rows.jsonl"), Cursor::new(lines), &catalog, &LogOptions::default())?;
        oracle(&catalog, &log, Options::default(), &mut judged)?;
        Ok(judged)
    })
}

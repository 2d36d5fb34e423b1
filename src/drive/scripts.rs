//! Calls that are fixed beforehand: those of logs, or of a generated suite.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Instant;

use indexmap::IndexMap;
use itertools::Itertools;

use super::DriveOptions;
use super::protocol::Stimulus;
use crate::model::Role;
use crate::rows::{Call, Catalog, Log, LogOptions, Row};
use crate::sequences::SequenceOptions;
use crate::suite::{self, Folder, SuiteOptions};
use crate::{Error, Result, files};

#[derive(Default)]
pub struct Script {
    pub calls: Vec<Stimulus>,
    pub is_injected: bool,
    /// The domains that have no call, though they are not known to be infeasible.
    pub undecided_domains: usize,
}

impl Script {
    /// The suite that `generate` would write, or as much of it as is solved by the deadline.
    pub fn generate(
        catalog: &Catalog,
        options: &SequenceOptions,
        deadline: Option<Instant>,
    ) -> Result<Script> {
        let SequenceOptions { split, tactics, invalid, seed, .. } = options.clone();
        let options = SuiteOptions { split, tactics, invalid, seed, ..SuiteOptions::default() };
        let suite = suite::generate(&catalog.model().until(deadline), &options, &Folder::default(), |_| {})?;
        let undecided_domains =
            suite.manifest.operations.iter().map(|entry| entry.count_domains("unknown")).sum();
        let mut script = Script { calls: Vec::new(), is_injected: true, undecided_domains };
        for (name, text) in suite.files {
            let log = Log::from_reader(Path::new(&name), Cursor::new(text), catalog, &LogOptions::default())?;
            script.add(catalog, &log, rows(&log)?)?;
        }
        Ok(script)
    }

    pub fn read(catalog: &Catalog, paths: &[PathBuf], options: &DriveOptions) -> Result<Script> {
        let (mut logs, mut script) = (Vec::new(), Script::default());
        for path in paths.iter().map(|path| files_of(path)).flatten_ok() {
            let log = Log::open(&path?, catalog, &LogOptions { keep_others: true, ..options.log.clone() })?;
            logs.push((rows(&log)?, log));
        }
        script.is_injected = options.inject || logs.iter().flat_map(|(rows, _)| rows).all(is_single_step);
        logs.into_iter().try_for_each(|(rows, log)| script.add(catalog, &log, rows))?;
        if script.calls.is_empty() {
            return Err(Error::Input(format!(
                "{}: there are no rows",
                paths.iter().map(|path| path.display()).join(", ")
            )));
        }
        Ok(script)
    }

    /// Runs that the log interleaves are played one after another.
    fn add(&mut self, catalog: &Catalog, log: &Log, rows: Vec<Row>) -> Result<()> {
        let mut runs: IndexMap<_, Vec<Stimulus>> = IndexMap::new();
        for row in rows {
            let place = |cause| Error::Input(format!("{}:{}: {cause}", log.path().display(), row.line));
            let stimulus = self.stimulus(catalog, &row).map_err(place)?;
            let run = runs.entry(row.trace).or_default();
            if run.is_empty() && !row.starts_run && !self.is_injected {
                run.push(Stimulus::init(catalog));
            }
            run.push(stimulus);
        }
        self.calls.extend(runs.into_values().flatten());
        Ok(())
    }

    /// The row without its results.
    fn stimulus(&self, catalog: &Catalog, row: &Row) -> Result<Stimulus, String> {
        let [call] = row.calls.as_deref()? else { return Err("the row needs an `_op`".into()) };
        if call.op > catalog.init() {
            return Err(format!("`{0}` is not one of the operations; add --op {0}", catalog.name(call.op)));
        }
        let is_injected = self.is_injected && !row.starts_run;
        let values = catalog.operation(call.op).variables.iter().zip(&call.values).map(|(each, value)| {
            let is_needed = each.role == Role::Input || is_injected && each.role == Role::Before;
            if is_needed && value.is_none() && !row.starts_run {
                return Err(format!("the call cannot be made without `{}`", each.var.name));
            }
            Ok(value.clone().filter(|_| is_needed || is_injected && each.role == Role::Constant))
        });
        let carriers = if is_injected { row.carriers.clone() } else { Vec::new() };
        Ok(Stimulus { call: Call { op: call.op, values: values.try_collect()? }, carriers })
    }
}

/// Whether the row is as `generate` writes them: with an `_id`, and in no run.
fn is_single_step(row: &Row) -> bool {
    !row.starts_run && row.trace.is_none() && row.others.iter().any(|(header, _)| header == "_id")
}

fn rows(log: &Log) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    log.for_each(|row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(rows)
}

/// The file itself, or the logs in a folder.
fn files_of(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    files::require_whole(path)?;
    let entries = path.read_dir().and_then(|entries| entries.map_ok(|entry| entry.path()).collect());
    let entries: Vec<PathBuf> = entries.map_err(Error::file(path))?;
    let is_log = |file: &PathBuf| {
        file.extension().is_some_and(|end| ["csv", "tsv", "jsonl"].iter().any(|log| end == *log))
    };
    Ok(entries.into_iter().filter(is_log).sorted().collect())
}

//! Solving goals into rows, and storing them.
//!
//! [`Tests::of`] solves one operation. [`generate`] does so for each operation whose file in a
//! [`Folder`] is out of date, and the folder then takes the new [`Suite`] in one step.

pub(crate) mod constants;
mod fingerprint;
mod folder;
mod ground;
pub mod manifest;
mod minimise;
mod operation;
mod refuse;
mod render;
mod solve;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use zoracle_solver::Assignment;

pub use folder::{Change, Folder, file_stems};
pub use manifest::Manifest;
pub use operation::{Attainment, Row, Tests};

use self::fingerprint::fingerprint;
use self::manifest::OperationEntry;
use crate::domains::{self, Domains, SplitOptions};
use crate::oracle::Coverage;
use crate::rows::{Catalog, Record, Shard, Style, Syntax, write_table};
use crate::tactics::TacticOptions;
use crate::{Model, Result};

#[derive(Clone, Default)]
pub struct SuiteOptions {
    pub split: SplitOptions,
    pub tactics: TacticOptions,
    /// Whether to add calls that must be refused.
    pub invalid: bool,
    /// Whether to keep only a small subset of the rows that still meets every goal.
    pub minimise: bool,
    /// The goals that a log has met already, which are left out.
    pub missing_from: Option<Arc<Coverage>>,
    pub seed: u64,
    pub style: Style,
    /// The operations are dealt to the shards in turn.
    pub shard: Option<Shard>,
    /// The constants that the user fixed, for the record.
    pub fixed: Vec<(String, String)>,
}

/// A suite in memory.
#[derive(Clone, Debug)]
pub struct Suite {
    pub manifest: Manifest,
    /// The text of each file that was generated afresh. The other listed files are up to date.
    pub files: BTreeMap<String, String>,
    /// The operations that are left to other shards.
    pub elsewhere: Vec<String>,
    /// For each operation, its domains if they had to be found.
    pub domains: Vec<Option<Domains>>,
    /// All the operations, in order.
    order: Vec<String>,
}

/// Generates the suite that `folder` should hold. `progress` hears of each operation when it is done.
pub fn generate(
    model: &Model,
    options: &SuiteOptions,
    folder: &Folder,
    progress: impl Fn(&str) + Sync,
) -> Result<Suite> {
    let job = Job::new(model, options, folder)?;
    let (order, constants) = (names(model), job.constants());
    let is_ours = |index: usize| options.shard.is_none_or(|shard| shard.holds(index as u64));
    let ours = (0..order.len()).into_par_iter().with_max_len(1).filter(|&index| is_ours(index));
    let built = ours.map(|index| job.build(index, &constants).inspect(|_| progress(&order[index])));
    let (entries, texts): (Vec<_>, Vec<_>) = built.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let files = entries.iter().zip(texts).filter_map(|(entry, text)| entry.file.clone().zip(text)).collect();
    let elsewhere =
        (0..order.len()).filter(|&index| !is_ours(index)).map(|index| order[index].clone()).collect();
    let domains = job.domains.into_iter().map(OnceLock::into_inner).collect();
    let manifest = Manifest::new(model, options, &constants, entries);
    Ok(Suite { manifest, files, elsewhere, domains, order })
}

/// The rows of every operation, for a caller that wants no files.
pub fn records(model: &Model, options: &SuiteOptions) -> Result<Vec<Record>> {
    let folder = Folder::default();
    let job = Job::new(model, options, &folder)?;
    let (operations, constants) = ((0..model.operations.len()).into_par_iter(), job.constants());
    Ok(operations.with_max_len(1).flat_map_iter(|index| job.solve(index, &constants).1).collect())
}

fn names(model: &Model) -> Vec<String> {
    model.operations.iter().map(|operation| operation.name.to_string()).collect()
}

struct Job<'a> {
    model: &'a Model,
    catalog: Catalog<'a>,
    options: &'a SuiteOptions,
    folder: &'a Folder,
    /// For each operation, its file's name, and its domains once they are needed.
    files: Vec<String>,
    domains: Vec<OnceLock<Domains>>,
}

impl<'a> Job<'a> {
    fn new(model: &'a Model, options: &'a SuiteOptions, folder: &'a Folder) -> Result<Job<'a>> {
        options.tactics.validate(model)?;
        let files = file_stems(&names(model)).into_iter().map(|stem| format!("{stem}.csv")).collect();
        let domains = model.operations.iter().map(|_| OnceLock::new()).collect();
        Ok(Job { model, catalog: Catalog::new(model), options, folder, files, domains })
    }

    fn constants(&self) -> Assignment {
        constants::choose(self.model, self.options.seed, |index, constants| {
            let suits = self.current(index, constants).is_some_and(|entry| !entry.own_constants);
            (!suits).then(|| self.domains(index))
        })
    }

    fn domains(&self, index: usize) -> &Domains {
        self.domains[index]
            .get_or_init(|| domains::split(self.model, &self.model.operations[index], &self.options.split))
    }

    /// The folder's entry for an operation, if nothing that it came from has changed.
    fn current(&self, index: usize, constants: &Assignment) -> Option<&OperationEntry> {
        let fingerprint = fingerprint(self.model, &self.model.operations[index], self.options, constants);
        self.folder.intact(&self.files[index], &fingerprint).filter(|_| self.options.missing_from.is_none())
    }

    fn build(&self, index: usize, constants: &Assignment) -> Result<(OperationEntry, Option<String>)> {
        if let Some(entry) = self.current(index, constants) {
            return Ok((entry.clone(), None));
        }
        let ((mut entry, records), mut text) = (self.solve(index, constants), Vec::new());
        write_table(&mut text, Syntax::Csv, &records)?;
        entry.fingerprint = fingerprint(self.model, &self.model.operations[index], self.options, constants);
        if !records.is_empty() {
            (entry.file, entry.checksum) = (Some(self.files[index].clone()), Some(folder::checksum(&text)));
        }
        Ok((entry, Some(String::from_utf8_lossy(&text).into_owned())))
    }

    fn solve(&self, index: usize, constants: &Assignment) -> (OperationEntry, Vec<Record>) {
        let (operation, domains) = (&self.model.operations[index], self.domains(index));
        let tests = Tests::of(self.model, operation, domains, self.options, constants);
        let (records, ids) = render::records(&self.catalog, index, domains, &tests, self.options.style);
        (OperationEntry::new(self.model, operation, domains, &tests, &ids), records)
    }
}

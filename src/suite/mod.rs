//! Solving goals into rows, and storing them.
//!
//! [`Tests::of`] solves one operation. [`generate`] does so for each operation whose file in a
//! [`Folder`] is out of date, and the folder then takes the new [`Suite`] in one step.

pub(crate) mod constants;
mod fingerprint;
mod folder;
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
use crate::rows::{Catalog, Shard, Style};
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
    options.tactics.validate(model)?;
    let order: Vec<String> = model.operations.iter().map(|operation| operation.name.to_string()).collect();
    let files = file_stems(&order).into_iter().map(|stem| format!("{stem}.csv")).collect();
    let job = Job {
        model,
        catalog: Catalog::new(model),
        options,
        folder,
        files,
        domains: order.iter().map(|_| OnceLock::new()).collect(),
    };
    let constants =
        constants::choose(model, options.seed, |index, constants| match job.current(index, constants) {
            Some(entry) if !entry.own_constants => None,
            _ => Some(job.domains(index)),
        });

    let is_ours = |index: usize| options.shard.is_none_or(|shard| shard.holds(index as u64));
    let ours = (0..order.len()).into_par_iter().with_max_len(1).filter(|&index| is_ours(index));
    let built = ours.map(|index| job.build(index, &constants).inspect(|_| progress(&order[index])));
    let (entries, texts): (Vec<_>, Vec<_>) = built.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let files = entries.iter().zip(texts).filter_map(|(entry, text)| entry.file.clone().zip(text)).collect();
    let elsewhere =
        (0..order.len()).filter(|&index| !is_ours(index)).map(|index| order[index].clone()).collect();
    Ok(Suite { manifest: Manifest::new(model, options, &constants, entries), files, elsewhere, order })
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

impl Job<'_> {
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
        let (operation, domains) = (&self.model.operations[index], self.domains(index));
        let tests = Tests::of(self.model, operation, domains, self.options, constants);
        let (text, ids) = render::csv(&self.catalog, index, domains, &tests, self.options.style)?;
        let mut entry = OperationEntry::new(self.model, operation, domains, &tests, &ids);
        entry.fingerprint = fingerprint(self.model, operation, self.options, constants);
        if !ids.is_empty() {
            (entry.file, entry.checksum) =
                (Some(self.files[index].clone()), Some(folder::checksum(text.as_bytes())));
        }
        Ok((entry, Some(text)))
    }
}

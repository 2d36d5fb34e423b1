//! Which columns and operations a log has shown so far.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use zoracle_grammar::core::Name;

use super::catalog::{Catalog, OpId};
use super::layout::Layout;
use super::vocabulary::Meaning;
use crate::model::Operation;
use crate::spelling::excerpt;

/// So many unknown columns are remembered: the first in alphabetical order.
const MAX_UNKNOWN: usize = 50;

#[derive(Default)]
pub struct Census {
    layouts: usize,
    known: BTreeMap<Name, Vec<Meaning>>,
    unknown: BTreeSet<Name>,
    pub called: BTreeSet<OpId>,
}

impl Census {
    pub fn add(&mut self, layout: &Layout) {
        self.layouts += 1;
        for (header, meanings) in layout.headers.iter().zip(&layout.meanings) {
            match meanings.as_slice() {
                [] if header.is_empty() => {}
                [] => drop(self.unknown.insert(header.clone())),
                // A function may have any number of keys, so they are remembered as one.
                [Meaning::Entry(name, _)] => {
                    self.known.entry(name.clone()).or_insert_with(|| meanings.clone());
                }
                _ => drop(self.known.insert(header.clone(), meanings.clone())),
            }
        }
        while self.unknown.len() > MAX_UNKNOWN {
            self.unknown.pop_last();
        }
    }

    /// An unknown column has turned out to name operations.
    pub fn recognise(&mut self, header: &Name) {
        self.known.insert(header.clone(), vec![Meaning::Op]);
    }

    /// The columns that no operation reads.
    pub fn passed_over(&self, catalog: &Catalog) -> Vec<String> {
        let ids = (0..=catalog.init()).chain(self.called.iter().copied());
        let operations = ids.map(|id| catalog.operation(id)).collect_vec();
        let is_idle = |meaning: &Meaning| {
            matches!(meaning, Meaning::Variable(_) | Meaning::Entry(..))
                && operations.iter().all(|operation| meaning.slot(operation).is_none())
        };
        let idle = self.known.iter().filter(|(_, meanings)| meanings.iter().all(is_idle));
        let unknown = self.unknown.iter().filter(|header| !self.known.contains_key(*header));
        idle.map(|(header, _)| header).merge(unknown).map(|header| excerpt(header)).collect()
    }

    /// Fails where the operations called, or failing those the `implied` ones, have results and no
    /// column holds one. `_refused` counts, unless an unknown column may be a result under another name.
    pub fn require_results(&self, catalog: &Catalog, implied: &[OpId]) -> Result<(), String> {
        let called = self.called.iter().copied().collect_vec();
        let ids = if called.is_empty() { implied } else { &called };
        let operations =
            ids.iter().filter(|&&id| id != catalog.init()).map(|&id| catalog.operation(id)).collect_vec();
        let results = operations.iter().flat_map(|operation| operation.results()).map(|var| &var.name);
        let results = results.unique().take(6).join("`, `");
        let passed_over = self.passed_over(catalog);
        let is_result = |meaning: &Meaning| {
            let of =
                |op: &&Operation| meaning.slot(op).is_some_and(|slot| op.variables[slot].role.is_result());
            operations.iter().any(of) || *meaning == Meaning::Refused && passed_over.is_empty()
        };
        if self.layouts == 0 || results.is_empty() || self.known.values().flatten().any(is_result) {
            return Ok(());
        }
        let unknown = match passed_over.as_slice() {
            [] => String::new(),
            columns => format!(
                ". Not recognised: `{}`; rename them, or map them under [log.columns] in zoracle.toml",
                columns.join("`, `")
            ),
        };
        Err(format!("no result column is recognised, such as `{results}`{unknown}"))
    }
}

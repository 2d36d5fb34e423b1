//! The `[log]` table of `zoracle.toml`: from a program's names to the spec's.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The default maps nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    columns: BTreeMap<String, Entry>,
    operations: BTreeMap<String, String>,
    values: BTreeMap<String, Entry>,
    skip: Option<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string, a whole number, true, false, or a list or table of those")]
enum Entry {
    Text(String),
    Number(i64),
    Flag(bool),
    List(Vec<Entry>),
    Table(BTreeMap<String, Entry>),
}

impl Mapping {
    /// Each column of the log with one of its meanings. A nested field has dots in its name.
    pub(super) fn columns(&self) -> Vec<(String, String)> {
        self.columns.iter().flat_map(|(column, entry)| entry.leaves(column)).collect()
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = (&String, &String)> {
        self.operations.iter()
    }

    /// The log's words, each with the spec's: for one column if `Some`, or else for all.
    pub(super) fn values(&self) -> Vec<(Option<&str>, String, String)> {
        let mut values = Vec::new();
        for (key, entry) in &self.values {
            let (column, leaves) = match entry {
                Entry::Table(_) => (Some(key.as_str()), entry.leaves("")),
                _ => (None, entry.leaves(key)),
            };
            values.extend(leaves.into_iter().map(|(word, meaning)| (column, word, meaning)));
        }
        values
    }

    /// Columns, each with a text that makes a row be passed over.
    pub(super) fn skips(&self) -> Vec<(String, String)> {
        match &self.skip {
            Some(table @ Entry::Table(_)) => table.leaves(""),
            Some(events) => events.leaves("_op"),
            None => Vec::new(),
        }
    }
}

impl Entry {
    /// Each text in the entry, under the dotted path of keys that leads to it.
    fn leaves(&self, path: &str) -> Vec<(String, String)> {
        let leaf = |text: String| vec![(path.to_owned(), text)];
        let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        match self {
            Entry::Text(text) => leaf(text.clone()),
            Entry::Number(number) => leaf(number.to_string()),
            Entry::Flag(flag) => leaf(flag.to_string()),
            Entry::List(entries) => entries.iter().flat_map(|entry| entry.leaves(path)).collect(),
            Entry::Table(table) => table.iter().flat_map(|(key, entry)| entry.leaves(&below(key))).collect(),
        }
    }
}

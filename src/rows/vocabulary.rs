//! What the words of a log mean: its headers, its operation names and its values.

use std::sync::{Mutex, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Name, Shape, Var};

use super::catalog::{Catalog, OpId};
use super::mapping::Mapping;
use super::memo::Shared;
use super::names;
use crate::cells::Codec;
use crate::model::Operation;
use crate::spelling::{Names, fold};
use crate::threads::lock;

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    Op,
    Init,
    Trace,
    Refused,
    /// Text for people, such as `_id`.
    Note,
    Carrier(Name),
    Variable(Name),
    /// A function's value at one key, or one field of a binding.
    Entry(Name, String),
}

const RESERVED: [(&str, Meaning); 8] = [
    ("_op", Meaning::Op),
    ("_init", Meaning::Init),
    ("_trace", Meaning::Trace),
    ("_refused", Meaning::Refused),
    ("_id", Meaning::Note),
    ("_domain", Meaning::Note),
    ("_goal", Meaning::Note),
    ("_free", Meaning::Note),
];

const A_SCHEMA: &str = "a schema of the spec";

pub struct Vocabulary<'c> {
    pub catalog: &'c Catalog<'c>,
    headers: Names<Meaning>,
    operations: Names<OpId>,
    /// The log's own column names. A `*` in one stands for a key.
    mapped: Vec<(String, Meaning)>,
    /// The JSON fields that have mapped fields inside them.
    parents: FxHashSet<String>,
    /// The log's words for values: those for one column before those for all.
    aliases: Vec<(Option<Meaning>, String, String)>,
    skips: Vec<(String, String)>,
    codecs: Vec<OnceLock<Vec<Shared>>>,
    /// The codecs made so far, each for a name without its prime, a type and a shape.
    shared: Mutex<Vec<((Var, Shape), Codec)>>,
}

impl<'c> Vocabulary<'c> {
    /// Fails where the mapping names something that the spec lacks.
    pub fn new(catalog: &'c Catalog<'c>, mapping: &Mapping) -> Result<Vocabulary<'c>, String> {
        let (columns, skips) = (mapping.columns(), mapping.skips());
        let paths = columns.iter().chain(&skips).map(|(path, _)| path);
        let mut vocabulary = Vocabulary {
            catalog,
            headers: headers(catalog),
            operations: operations(catalog, mapping).map_err(within("operations"))?,
            mapped: Vec::new(),
            parents: paths
                .flat_map(|path| path.match_indices('.').map(|(dot, _)| fold(&path[..dot])))
                .collect(),
            aliases: Vec::new(),
            skips,
            shared: Mutex::default(),
            codecs: (0..catalog.count()).map(|_| OnceLock::new()).collect(),
        };
        for (column, target) in columns {
            let meaning = vocabulary.target(&target).map_err(within("columns"))?;
            vocabulary.mapped.push((column, meaning));
        }
        for (column, word, meaning) in mapping.values().into_iter().sorted_by_key(|alias| alias.0.is_none()) {
            let column =
                column.map(|column| vocabulary.target(column)).transpose().map_err(within("values"))?;
            vocabulary.aliases.push((column, word, meaning));
        }
        Ok(vocabulary)
    }

    /// A mapped column may have several meanings, and an unknown one has none.
    pub fn meanings(&self, header: &str) -> Result<Vec<Meaning>, String> {
        let mapped_where = |matches: &dyn Fn(&str) -> bool| -> Vec<Meaning> {
            let found = self.mapped.iter().filter(|(column, _)| matches(column));
            found.map(|(_, meaning)| meaning.clone()).collect()
        };
        let mut meanings = mapped_where(&|column| column == header);
        if meanings.is_empty() {
            meanings = mapped_where(&|column| fold(column) == fold(header));
        }
        if meanings.is_empty() {
            meanings.extend(self.native(header)?);
        }
        if meanings.is_empty() {
            meanings.extend(self.wildcard(header));
        }
        Ok(meanings)
    }

    /// The texts in this column that make a row be passed over, folded.
    pub fn skips(&self, header: &str, meanings: &[Meaning]) -> Vec<String> {
        let applies =
            |column: &str| fold(column) == fold(header) || column == "_op" && meanings.contains(&Meaning::Op);
        self.skips.iter().filter(|(column, _)| applies(column)).map(|(_, text)| fold(text)).collect()
    }

    pub fn has_mapped_fields(&self, path: &str) -> bool {
        !self.parents.is_empty() && self.parents.contains(&fold(path))
    }

    /// The schema that an `_op` cell names, loaded.
    pub fn operation(&self, name: &str) -> Result<OpId, String> {
        let id = *self.operations.require(name, A_SCHEMA)?;
        self.catalog.load(id)?;
        Ok(id)
    }

    /// The model's operation or initialisation that a word names, if any.
    pub fn chosen_operation(&self, name: &str) -> Option<OpId> {
        self.operations.find(name).ok()?.copied().filter(|&id| id <= self.catalog.init())
    }

    /// A codec for each of the operation's variables.
    pub fn codecs(&self, op: OpId) -> &[Shared] {
        self.codecs[op].get_or_init(|| {
            let variables = self.catalog.operation(op).variables.iter();
            variables.map(|variable| self.shared(&variable.var, &variable.shape)).collect()
        })
    }

    fn shared(&self, var: &Var, shape: &Shape) -> Shared {
        let key = (Var::local(unprimed(&var.name), var.ty.clone()), shape.clone());
        let mut shared = lock(&self.shared);
        let index = shared.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
            shared.push((key, self.codec(var, shape)));
            shared.len() - 1
        });
        Shared { codec: shared[index].1.clone(), index }
    }

    pub fn codec(&self, var: &Var, shape: &Shape) -> Codec {
        let applies = |column: &Option<Meaning>| match column {
            Some(Meaning::Variable(name) | Meaning::Carrier(name)) => unprimed(name) == unprimed(&var.name),
            other => other.is_none(),
        };
        let aliases = self.aliases.iter().filter(|(column, ..)| applies(column));
        let aliases = aliases.map(|(_, word, meaning)| (word.as_str(), meaning.as_str())).collect_vec();
        Codec::with_aliases(self.catalog.model().spec(), &var.ty, shape, &aliases)
    }

    /// A cell of `_refused` or `_init`.
    pub fn flag(&self, column: &Meaning, text: &str) -> Option<bool> {
        let mut aliases = self.aliases.iter().filter(|alias| alias.0.as_ref() == Some(column));
        let text =
            aliases.find(|(_, word, _)| word.eq_ignore_ascii_case(text)).map_or(text, |alias| &alias.2);
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if is_among(&["", "false", "0", "no", "0.0"]) {
            return Some(false);
        }
        is_among(&["true", "1", "yes", "1.0"]).then_some(true)
    }

    /// A header that needs no mapping.
    fn native(&self, header: &str) -> Result<Option<Meaning>, String> {
        // A given set's name must be exact, since `name` or `date` is so often a log's own column.
        if let Some(given) = self.catalog.model().spec().given_sets.iter().find(|given| *given == header) {
            return Ok(Some(Meaning::Carrier(given.clone())));
        }
        Ok(self.headers.find(header)?.cloned())
    }

    fn wildcard(&self, header: &str) -> Option<Meaning> {
        self.mapped.iter().find_map(|(column, meaning)| {
            let ((before, after), Meaning::Variable(name)) = (column.split_once('*')?, meaning) else {
                return None;
            };
            let key = header.get(before.len()..header.len().checked_sub(after.len())?)?;
            let fits = !key.is_empty() && header.eq_ignore_ascii_case(&format!("{before}{key}{after}"));
            fits.then(|| Meaning::Entry(name.clone(), key.to_owned()))
        })
    }

    /// The spec's side of a mapping: a header, one with a key as in `bal'(ACCT1)`, or nothing.
    fn target(&self, text: &str) -> Result<Meaning, String> {
        if text.is_empty() {
            return Ok(Meaning::Note);
        }
        let keyed = text.strip_suffix(')').and_then(|text| text.split_once('('));
        let (name, key) = keyed.map_or((text, None), |(name, key)| (name, Some(key.trim())));
        let meaning = match self.native(name)? {
            Some(meaning) => meaning,
            None => self.headers.require(name, "a variable of the spec")?.clone(),
        };
        match (meaning, key) {
            (meaning, None | Some("*")) => Ok(meaning),
            (Meaning::Variable(name), Some(key)) => Ok(Meaning::Entry(name, key.to_owned())),
            _ => Err(format!("`{name}` has no keys")),
        }
    }
}

fn unprimed(name: &str) -> &str {
    name.trim_end_matches('\'')
}

fn within(table: &str) -> impl Fn(String) -> String {
    move |cause| format!("[log.{table}]: {cause}")
}

fn headers(catalog: &Catalog) -> Names<Meaning> {
    let chosen = (0..=catalog.init()).flat_map(|id| &catalog.operation(id).variables);
    let variables = chosen.map(|variable| &variable.var.name).chain(names::declared(catalog.model().spec()));
    let variables =
        variables.unique().map(|name| (name.clone(), Meaning::Variable(name.clone()))).collect_vec();
    let plain = variables.iter().map(|(name, meaning)| (names::plain(name), meaning.clone())).collect_vec();
    RESERVED
        .into_iter()
        .map(|(header, meaning)| (header.into(), meaning))
        .chain(variables)
        .chain(plain)
        .collect()
}

fn operations(catalog: &Catalog, mapping: &Mapping) -> Result<Names<OpId>, String> {
    let schemas = (0..catalog.count()).map(|id| (catalog.name(id).clone(), id));
    let schemas = schemas.chain([("_init".into(), catalog.init())]);
    let own: Names<OpId> = schemas.clone().collect();
    let events =
        mapping.operations().map(|(event, schema)| Ok((event.into(), *own.require(schema, A_SCHEMA)?)));
    events.chain(schemas.map(Ok)).collect()
}

impl Meaning {
    /// The index of the operation's variable that this column holds, or holds part of.
    pub fn slot(&self, operation: &Operation) -> Option<usize> {
        let (Meaning::Variable(name) | Meaning::Entry(name, _) | Meaning::Carrier(name)) = self else {
            return None;
        };
        operation.variables.iter().position(|variable| variable.var.name == *name)
    }
}

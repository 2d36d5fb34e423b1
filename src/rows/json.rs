//! Cuts a line of JSON into named cells, leaving each value as text for its codec.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use zoracle_grammar::core::Name;

use super::decode::Decoder;
use super::layout::Layout;
use super::vocabulary::Vocabulary;
use crate::threads::lock;

/// So many layouts are kept, which bounds the memory for a log whose keys keep changing.
const MAX_LAYOUTS: usize = 1024;

/// Layouts by their list of keys, each key followed by a NUL.
pub type Layouts = FxHashMap<String, Arc<Layout>>;

/// One thread's view of the layouts, which spares it the lock.
pub struct Objects<'a> {
    shared: &'a Mutex<Layouts>,
    local: Layouts,
    keys: String,
}

impl<'a> Objects<'a> {
    pub fn new(shared: &'a Mutex<Layouts>) -> Objects<'a> {
        Objects { shared, local: Layouts::default(), keys: String::new() }
    }

    /// Adds the line's values to `cells`, and gives the layout of its keys.
    pub fn split<'t>(
        &mut self,
        line: &'t str,
        cells: &mut Vec<&'t str>,
        decoder: &Decoder,
    ) -> Result<&Layout, String> {
        self.keys.clear();
        let fields = Fields { path: "", keys: &mut self.keys, cells, vocabulary: &decoder.vocabulary };
        fields.read(line).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            let place = line.char_indices().take_while(|&(byte, _)| byte < error.column()).count();
            format!("the line is not a JSON object: {cause} at character {place}")
        })?;
        if !self.local.contains_key(&self.keys) {
            self.local.insert(self.keys.clone(), self.shared_layout(decoder)?);
        }
        Ok(&self.local[&self.keys])
    }

    fn shared_layout(&self, decoder: &Decoder) -> Result<Arc<Layout>, String> {
        let mut shared = lock(self.shared);
        if let Some(layout) = shared.get(&self.keys) {
            return Ok(layout.clone());
        }
        if shared.len() == MAX_LAYOUTS {
            shared.clear();
        }
        let headers = self.keys.split_terminator('\0').map(|key| Name::from(key.trim()));
        let layout = Arc::new(decoder.layout(headers.collect())?);
        shared.insert(self.keys.clone(), layout.clone());
        Ok(layout)
    }
}

/// Collects the fields of the object at `path`, which is empty or ends in a dot.
struct Fields<'a, 't> {
    path: &'a str,
    keys: &'a mut String,
    cells: &'a mut Vec<&'t str>,
    vocabulary: &'a Vocabulary<'a>,
}

#[derive(serde::Deserialize)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

impl<'t> Fields<'_, 't> {
    fn read(self, object: &'t str) -> serde_json::Result<()> {
        let mut json = serde_json::Deserializer::from_str(object);
        json.deserialize_map(self)?;
        json.end()
    }

    fn add(&mut self, key: &str, value: &'t str) -> serde_json::Result<()> {
        let start = self.keys.len();
        self.keys.push_str(self.path);
        self.keys.push_str(&if key.contains('\0') { key.replace('\0', " ").into() } else { Cow::from(key) });
        if !self.vocabulary.has_mapped_fields(&self.keys[start..]) || !value.starts_with(['{', '[', 'n']) {
            self.keys.push('\0');
            self.cells.push(if matches!(value, "null" | "\"\"") { "" } else { value });
            return Ok(());
        }
        let path = self.keys.split_off(start) + ".";
        let mut inner =
            Fields { path: &path, keys: self.keys, cells: self.cells, vocabulary: self.vocabulary };
        if value.starts_with('{') {
            return inner.read(value);
        }
        let items: Option<Vec<&RawValue>> = serde_json::from_str(value)?;
        items
            .iter()
            .flatten()
            .enumerate()
            .try_for_each(|(index, item)| inner.add(&index.to_string(), item.get()))
    }
}

impl<'t> Visitor<'t> for Fields<'_, 't> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut object: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = object.next_entry::<Key, &RawValue>()? {
            self.add(&key, value.get()).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}

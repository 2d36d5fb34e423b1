//! Names as people type them.

use std::fmt::Display;

use rustc_hash::FxHashMap;
use zoracle_grammar::core::Name;
use zoracle_grammar::diagnostic::most_similar;

/// Finds things by name: exactly, or else whatever the letter case, spacing and kind of apostrophe.
#[derive(Clone, Debug)]
pub struct Names<T> {
    exact: FxHashMap<Name, T>,
    loose: FxHashMap<String, Vec<Name>>,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Names { exact: FxHashMap::default(), loose: FxHashMap::default() }
    }
}

/// The first meaning that a name is given stays.
impl<T: PartialEq> FromIterator<(Name, T)> for Names<T> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(entries: I) -> Self {
        let mut names = Names::default();
        entries.into_iter().for_each(|(name, meaning)| names.insert(name, meaning));
        names
    }
}

impl<T: PartialEq> Names<T> {
    fn insert(&mut self, name: Name, meaning: T) {
        if self.exact.contains_key(&name) {
            return;
        }
        let alike = self.loose.entry(fold(&name)).or_default();
        if alike.iter().all(|other| self.exact[other] != meaning) {
            alike.push(name.clone());
        }
        self.exact.insert(name, meaning);
    }

    /// The error says that the text could be any of several names.
    #[inline]
    pub fn find(&self, text: &str) -> Result<Option<&T>, String> {
        self.exact.get(text).map_or_else(|| self.find_loosely(text), |meaning| Ok(Some(meaning)))
    }

    fn find_loosely(&self, text: &str) -> Result<Option<&T>, String> {
        match self.loose.get(&fold(text)).map_or(&[][..], Vec::as_slice) {
            [] => Ok(None),
            [name] => Ok(self.exact.get(name)),
            names => Err(format!("`{text}` could be `{}`", names.join("` or `"))),
        }
    }

    /// As [`find`](Self::find), but a missing name is an error too, which says that it is not `what`.
    #[inline]
    pub fn require(&self, text: &str, what: impl Display) -> Result<&T, String> {
        self.find(text)?.ok_or_else(|| self.missing(text, &what))
    }

    #[cold]
    fn missing(&self, text: &str, what: &dyn Display) -> String {
        let hint = did_you_mean(text, self.exact.keys().map(Name::as_str));
        format!("`{}` is not {what}{hint}", excerpt(text))
    }
}

/// The end of a message that suggests the nearest of `names`, or nothing where none is near.
pub fn did_you_mean<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    most_similar(&excerpt(text), names).map_or_else(String::new, |hint| format!("; {hint}"))
}

/// The start of a user's text, short enough for a message and free of control characters.
pub fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(40).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

/// What the spellings of a name have in common. A leading underscore counts: `op` is not `_op`.
pub fn fold(text: &str) -> String {
    let text = text.trim();
    let reserved = text.starts_with('_').then_some('_');
    let letters = text.chars().filter(|c| !c.is_whitespace() && *c != '_').flat_map(char::to_lowercase);
    reserved.into_iter().chain(letters.map(|c| if "’′‘´".contains(c) { '\'' } else { c })).collect()
}

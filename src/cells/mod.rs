//! A value as the text of one cell: JSON or Z notation, read by the declared type.

mod form;
mod read;
mod scalar;
mod scan;
mod set;
#[cfg(test)]
mod tests;
mod write;

use std::borrow::Cow;
use std::sync::Arc;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Shape, Type};
use zoracle_solver::Value;

use form::{Form, Forms};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Notation {
    /// {"ACCT1":5}, [1,2]
    #[default]
    Json,
    /// {ACCT1 ↦ 5}, ⟨1, 2⟩
    Z,
}

/// Why a text is not a value of the type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CellError(Box<str>);

impl CellError {
    #[cold]
    fn new(cause: impl Into<Box<str>>) -> CellError {
        CellError(cause.into())
    }
}

/// Reads and writes the values of one type. What it writes, it reads back as the same value.
///
/// The shape only chooses the spelling: −1 is read for ℕ, and two values for one key for a function.
#[derive(Clone, Debug)]
pub struct Codec(Arc<Forms>);

impl Codec {
    pub fn new(spec: &Spec, ty: &Type, shape: &Shape) -> Codec {
        Codec::with_aliases(spec, ty, shape, &[])
    }

    /// A codec that also reads each pair's first word as its second, wherever that is of the right type.
    pub fn with_aliases(spec: &Spec, ty: &Type, shape: &Shape, aliases: &[(&str, &str)]) -> Codec {
        Codec(Arc::new(Forms::new(spec, ty, shape, aliases)))
    }

    /// Reads a whole cell, or a JSON string that holds one.
    #[inline]
    pub fn read(&self, text: &str) -> Result<Value, CellError> {
        read::cell(&self.0, self.0.root, text, 0)
    }

    /// Puts in `place` what [`read`](Self::read) gives, if the trimmed text is a plain number or name.
    /// The value is made where it stays, since to move one that was just made stalls the processor.
    #[inline(always)]
    pub(crate) fn read_at_once(&self, text: &str, place: &mut Option<Value>) -> bool {
        let is_name = || text.starts_with(|first: char| first.is_ascii_alphabetic());
        match &self.0[self.0.root] {
            Form::Int(aliases)
                if aliases.is_empty()
                    && let Ok(n) = text.parse() =>
            {
                *place = Some(Value::Int(n))
            }
            Form::Element(_, aliases) if aliases.is_empty() && is_name() => {
                *place = Some(Value::element(text))
            }
            Form::Free(free)
                if is_name()
                    && let Some(branch) = free.constant(text) =>
            {
                *place = Some(Value::Constant(branch));
            }
            _ => return false,
        }
        true
    }

    /// Reads a function from a cell for each key, or a binding from a cell for each field.
    /// An error comes with the index of its entry.
    pub fn read_entries<'a>(
        &self,
        entries: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Value, (usize, CellError)> {
        read::entries(&self.0, entries)
    }

    /// The text of a cell. A lone string has no quotes, unless it would then be misread, by
    /// [`read`](Self::read) or as a formula by a spreadsheet.
    pub fn write(&self, value: &Value, notation: Notation) -> String {
        write::cell(&self.0, value, notation)
    }

    pub fn write_json(&self, value: &Value) -> String {
        write::value(&self.0, value, Notation::Json)
    }

    /// Whether the values are integers, or belong to a given set or a free type.
    pub fn is_scalar(&self) -> bool {
        self.0[self.0.root].is_scalar()
    }
}

/// [`str::trim`], quick on a text that needs none.
#[inline]
pub fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

/// A text as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The content of a JSON string. Any other text stays as it is.
#[inline]
pub fn unquoted(text: &str) -> Cow<'_, str> {
    string(text).unwrap_or(text.into())
}

#[inline]
fn string(text: &str) -> Option<Cow<'_, str>> {
    let [b'"', .., b'"'] = text.as_bytes() else { return None };
    let content = &text[1..text.len() - 1];
    if content.bytes().any(|byte| matches!(byte, b'\\' | b'"')) {
        return serde_json::from_str::<String>(text).ok().map(Cow::Owned);
    }
    Some(content.into())
}

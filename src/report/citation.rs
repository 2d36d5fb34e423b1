//! Finding the places that [`Model::cite`](crate::Model::cite) has written into a message.

use std::ops::Range;
use std::path::Path;

use zoracle_grammar::source::{File, Sources};

/// `(line 9)`, or `(part.tex, line 9)`.
pub struct Citation<'a> {
    /// Its bytes in the message, brackets included.
    pub range: Range<usize>,
    /// Absent for the main file.
    pub file: Option<&'a str>,
    pub line: usize,
}

pub fn citations(message: &str) -> impl Iterator<Item = Citation<'_>> {
    message.match_indices("line ").filter_map(|(at, word)| {
        let (before, after) = (&message[..at], &message[at + word.len()..]);
        let (number, _) = after.split_once(')')?;
        let start = before.rfind('(')?;
        let file = match &before[start + 1..] {
            "" => None,
            named => Some(named.strip_suffix(", ")?),
        };
        Some(Citation { range: start..at + word.len() + number.len() + 1, file, line: number.parse().ok()? })
    })
}

impl Citation<'_> {
    pub fn source<'s>(&self, sources: &'s Sources) -> Option<&'s File> {
        let file = match self.file {
            None => sources.files().first(),
            Some(name) => sources.files().iter().skip(1).find(|file| Path::new(&file.name).ends_with(name)),
        };
        file.map(|file| &**file)
    }
}

//! How a message cites a place in the spec: writing that, and finding it again for a page to link.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use zoracle_grammar::core::Term;
use zoracle_grammar::source::{File, Sources, Span};

use super::Model;

impl Model {
    /// A conjunct for a message: its Z text and its line, such as `b' = b + n? (line 9)`.
    pub fn cite(&self, term: &Term) -> String {
        let text = term.display(self.spec());
        match Citation::of(&self.spec().sources, term.span()) {
            Some(citation) => format!("{text} {citation}"),
            None => text.to_string(),
        }
    }
}

/// `(line 9)`, or `(part.tex, line 9)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Citation<'a> {
    /// Absent for the main file. It has no folder, so that results do not depend on where the spec lies.
    file: Option<&'a str>,
    pub line: usize,
}

/// Each citation in a message, with the bytes that it takes up.
pub fn citations(message: &str) -> impl Iterator<Item = (Range<usize>, Citation<'_>)> {
    message.match_indices("line ").filter_map(|(at, word)| {
        let (before, after) = (&message[..at], &message[at + word.len()..]);
        let (number, _) = after.split_once(')')?;
        let start = before.rfind('(')?;
        let file = match &before[start + 1..] {
            "" => None,
            named => Some(named.strip_suffix(", ")?),
        };
        Some((start..at + word.len() + number.len() + 1, Citation { file, line: number.parse().ok()? }))
    })
}

impl<'a> Citation<'a> {
    pub(super) fn of(sources: &'a Sources, span: Span) -> Option<Citation<'a>> {
        let place = sources.place(span)?;
        let name = Path::new(place.file).file_name()?.to_str();
        let is_main = sources.files().first()?.name == place.file;
        Some(Citation { file: name.filter(|_| !is_main), line: place.line })
    }

    pub fn source<'s>(&self, sources: &'s Sources) -> Option<&'s File> {
        let file = match self.file {
            None => sources.files().first(),
            Some(name) => sources.files().iter().skip(1).find(|file| Path::new(&file.name).ends_with(name)),
        };
        file.map(|file| &**file)
    }
}

impl fmt::Display for Citation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file {
            Some(file) => write!(f, "({file}, line {})", self.line),
            None => write!(f, "(line {})", self.line),
        }
    }
}

#[test]
fn what_is_written_is_found() {
    for citation in [None, Some("part.tex")].map(|file| Citation { file, line: 9 }) {
        let message = format!("f(line x) {citation}");
        assert_eq!(Vec::from_iter(citations(&message)), [(10..message.len(), citation)]);
    }
}

//! The files of a spec, and places in them.

use std::ops::Range;
use std::sync::Arc;

/// A range of bytes in the concatenation of all [`Sources`]. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of `range` in a text whose spans start at `base`.
    pub fn at(base: u32, range: Range<usize>) -> Span {
        Span { start: base + range.start as u32, end: base + range.end as u32 }
    }

    pub fn is_nowhere(self) -> bool {
        self == Span::default()
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        match (self.is_nowhere(), other.is_nowhere()) {
            (true, _) => other,
            (_, true) => self,
            _ => Span { start: self.start.min(other.start), end: self.end.max(other.end) },
        }
    }
}

/// One file's text, and the offset at which its spans start.
#[derive(Debug)]
pub struct File {
    pub name: String,
    pub text: String,
    pub base: u32,
    line_starts: Vec<u32>,
}

impl File {
    /// The bytes of a line, counted from 1, without its line break.
    pub fn line(&self, number: usize) -> Range<usize> {
        let end = self.line_starts.get(number).map_or(self.text.len(), |&next| next as usize - 1);
        self.line_starts[number - 1] as usize..end
    }
}

/// Where a span starts, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

/// Every file that was read for one spec.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<File>>,
}

impl Sources {
    pub fn add(&mut self, name: String, text: String) -> Arc<File> {
        let base = self.files.last().map_or(1, |file| file.base + file.text.len() as u32 + 1);
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let file = Arc::new(File { name, text, base, line_starts });
        self.files.push(file.clone());
        file
    }

    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    pub fn file(&self, span: Span) -> Option<&File> {
        let file = self.files[..self.files.partition_point(|file| file.base <= span.start)].last()?;
        ((span.start - file.base) as usize <= file.text.len()).then_some(file)
    }

    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        let file = self.file(span)?;
        let offset = span.start - file.base;
        let line = file.line_starts.partition_point(|&start| start <= offset);
        let before = file.text.get(file.line_starts[line - 1] as usize..offset as usize)?;
        Some(Place { file: &file.name, line, column: before.chars().count() + 1 })
    }

    /// The place just after a span.
    pub fn end_place(&self, span: Span) -> Option<Place<'_>> {
        self.place(Span { start: span.end, end: span.end })
    }

    /// The text under a span, as its author wrote it.
    pub fn text(&self, span: Span) -> Option<&str> {
        let file = self.file(span)?;
        file.text.get((span.start - file.base) as usize..(span.end - file.base) as usize)
    }
}

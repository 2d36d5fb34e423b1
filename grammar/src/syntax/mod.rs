//! From bytes to the syntax tree.

pub mod ast;

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

/// The deepest that a term may nest. Whatever walks a tree may recurse this far.
pub const MAX_DEPTH: usize = 200;

/// A spec as it was read. Where there are errors, the tree has error nodes.
#[derive(Debug, Default)]
pub struct Document {
    pub paragraphs: Vec<ast::Paragraph>,
    pub errors: Vec<Diagnostic>,
    /// The operators and macros in force at the end.
    pub notation: Notation,
    /// The schema expressions that Spivey and ISO would bracket differently.
    pub dialect_sensitive: Vec<Span>,
}

/// The operators and macros that a spec adds to the toolkit's.
#[derive(Clone, Debug, Default)]
pub struct Notation {}

/// Reads the file at `path`, with the files that it includes and its parent sections.
pub fn parse_file(_sources: &mut Sources, _path: &Path) -> Document {
    todo!()
}

/// Like [`parse_file`] for text in memory, shown as `name` in messages.
pub fn parse_text(_sources: &mut Sources, _name: &str, _text: &str) -> Document {
    todo!()
}

/// Reads one predicate or expression, in LaTeX, Unicode or plain ASCII.
pub fn parse_term(
    _sources: &mut Sources,
    _notation: &Notation,
    _text: &str,
) -> Result<ast::Term, Vec<Diagnostic>> {
    todo!()
}

//! What reading a spec gives.

use super::ast::Paragraph;
use super::tokens::Notation;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// A spec as it was read. Where there are errors, the tree has error nodes; where a whole file is
/// missing, it has no paragraphs.
#[derive(Debug, Default)]
pub struct Document {
    pub paragraphs: Vec<Paragraph>,
    pub errors: Vec<Diagnostic>,
    /// The operators and macros in force at the end.
    pub notation: Notation,
    /// The schema expressions that Spivey and ISO would bracket differently.
    pub dialect_sensitive: Vec<Span>,
}

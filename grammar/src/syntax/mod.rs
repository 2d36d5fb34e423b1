//! From bytes to the syntax tree.
//!
//! `reader` walks a spec's files, in which `scan` finds the Z. Each block then goes through `markup`
//! (LaTeX to Unicode), `tokens` (the lexer and its filters) and `parse` (the grammar).

pub mod ast;
mod blocks;
mod directives;
mod document;
mod markup;
mod operators;
mod parse;
mod reader;
mod scan;
#[cfg(test)]
mod tests;
mod tokens;

use std::path::Path;

pub use ast::MAX_DEPTH;
pub use document::Document;
use markup::Markup;
pub use markup::missing_space;
use parse::Parser;
use reader::Reader;
pub use tokens::Notation;
use tokens::{Bracket, Class, class_of};

use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

/// Reads the file at `path`, with the files that it includes and its parent sections.
/// `-` is standard input.
pub fn parse_file(sources: &mut Sources, path: &Path) -> Document {
    let mut reader = Reader::new(sources);
    reader.file(path, Span::default());
    reader.finish()
}

/// Like [`parse_file`] for text in memory, shown as `name` in messages. It can include no file.
pub fn parse_text(sources: &mut Sources, name: &str, text: &str) -> Document {
    let mut reader = Reader::new(sources);
    reader.text(name.to_owned(), text.to_owned());
    reader.finish()
}

/// Reads one predicate or expression, in LaTeX, Unicode or plain ASCII.
pub fn parse_term(
    sources: &mut Sources,
    notation: &Notation,
    text: &str,
) -> Result<ast::Term, Vec<Diagnostic>> {
    let file = sources.add("<term>".to_owned(), text.to_owned());
    let markup = if text.contains("\\{") { Markup::Latex } else { Markup::Typed };
    let (mut notation, mut errors) = (notation.clone(), Vec::new());
    let mut tokens = notation.lex(text, file.base, markup).map_err(|error| vec![error])?;
    let may_define = tokens.iter().any(|token| {
        matches!(
            token.class,
            Class::Binder(_) | Class::Bar | Class::Spot | Class::Left(Bracket::Binding | Bracket::Square)
        ) || token.text == "let"
    });
    for token in &mut tokens {
        match token.class {
            Class::Equals if !may_define => token.class = class_of("="),
            Class::Ampersand => token.class = class_of("∧"),
            _ => {}
        }
    }
    let tokens = notation.prepare(tokens, markup, &mut errors);
    if tokens.is_empty() {
        return Err(vec![Diagnostic::new(Span::at(file.base, 0..text.len()), "the term is empty")]);
    }
    let (operators, dialect_sensitive) = (&notation.operators, &mut Vec::new());
    let term = Parser { sources, operators, errors: &mut errors, dialect_sensitive }.term(&tokens);
    if errors.is_empty() { Ok(term) } else { Err(errors) }
}

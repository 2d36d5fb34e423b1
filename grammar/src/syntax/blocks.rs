//! Turns one environment or box into paragraphs.

use std::ops::Range;

use super::ast::{DefinitionForm, Ident, Kind, Paragraph, ParagraphKind, Term};
use super::document::Document;
use super::markup::Markup;
use super::parse::{Parser, name_list};
use super::scan::{Block, Form};
use super::tokens::{Class, Token, extent};
use crate::diagnostic::Diagnostic;
use crate::source::{File, Sources, Span};

/// Reads a block into `document`. `%% ` lines within it are Z if `fuzz` is set and they parse.
pub fn read(document: &mut Document, sources: &Sources, file: &File, block: &Block, span: Span, fuzz: bool) {
    let has_hidden = fuzz && !block.unicode && file.text[block.body.clone()].contains("%%");
    let mut reading = Reading { document, sources, file, block, span, markup: Markup::Latex };
    if block.unicode {
        reading.markup = Markup::Unicode;
    } else if has_hidden {
        reading.markup = Markup::Fuzz;
    }
    let (mut paragraphs, mut errors) = reading.attempt();
    if has_hidden && !errors.is_empty() {
        reading.markup = Markup::Latex;
        let (visible, faults) = reading.attempt();
        if faults.is_empty() && !visible.is_empty() {
            (paragraphs, errors) = (visible, faults);
        }
    }
    document.paragraphs.extend(paragraphs);
    document.errors.extend(errors);
}

struct Reading<'a> {
    document: &'a mut Document,
    sources: &'a Sources,
    file: &'a File,
    block: &'a Block,
    span: Span,
    markup: Markup,
}

impl Reading<'_> {
    fn attempt(&mut self) -> (Vec<Paragraph>, Vec<Diagnostic>) {
        let mut errors = Vec::new();
        let paragraphs = self.paragraphs(&mut errors).unwrap_or_else(|error| {
            errors.push(error);
            let name = if let Form::Schema(name) = &self.block.form { self.lex(name).ok() } else { None };
            let names = name.iter().flatten().take(1).map(Token::ident).collect();
            vec![Paragraph { kind: ParagraphKind::Error { names }, span: self.span }]
        });
        (paragraphs, errors)
    }

    fn paragraphs(&mut self, errors: &mut Vec<Diagnostic>) -> Result<Vec<Paragraph>, Diagnostic> {
        let mut formals = match &self.block.formals {
            Some(range) => self.lex(range).and_then(|tokens| self.formals(&tokens))?,
            None => Vec::new(),
        };
        let name = match &self.block.form {
            Form::Schema(range) => Some(self.schema_name(range, &mut formals)?),
            _ => None,
        };
        let mut tokens = self.lex(&self.block.body)?;
        let header = matches!(self.block.form, Form::Unboxed).then(|| take_header(&mut tokens)).flatten();
        let Document { notation, dialect_sensitive, .. } = &mut *self.document;
        let tokens = notation.prepare(tokens, self.markup, errors);
        let mut parser =
            Parser { sources: self.sources, operators: &notation.operators, errors, dialect_sensitive };
        let kind = match (&self.block.form, name) {
            (Form::Unboxed, _) => return Ok(header.into_iter().chain(parser.unboxed(&tokens)).collect()),
            (Form::Theorem, _) if tokens.is_empty() => return Ok(Vec::new()),
            (Form::Theorem, _) => parser.conjecture(&tokens),
            (_, None) => ParagraphKind::Axiomatic { formals, text: parser.schema_text(&tokens) },
            (_, Some(name)) => {
                let body = Term::new(Kind::Schema(parser.schema_text(&tokens)), self.span);
                ParagraphKind::Definition { name, formals, body, form: DefinitionForm::Box }
            }
        };
        Ok(vec![Paragraph { kind, span: self.span }])
    }

    fn lex(&mut self, range: &Range<usize>) -> Result<Vec<Token>, Diagnostic> {
        let base = self.file.base + range.start as u32;
        self.document.notation.lex(&self.file.text[range.clone()], base, self.markup)
    }

    fn formals(&self, tokens: &[Token]) -> Result<Vec<Ident>, Diagnostic> {
        let names = if tokens.is_empty() { Some(Vec::new()) } else { name_list(tokens) };
        names.ok_or_else(|| Diagnostic::new(extent(tokens), "expected generic parameters, such as `[X, Y]`"))
    }

    /// The name of a schema, which may have the formals with it: `{Table[X, Y]}`.
    fn schema_name(&mut self, range: &Range<usize>, formals: &mut Vec<Ident>) -> Result<Ident, Diagnostic> {
        match &self.lex(range)?[..] {
            [name] if name.class == Class::Name => Ok(name.ident()),
            [name, rest @ ..] if name.class == Class::Name && rest[0].text == "[" => {
                formals.extend(self.formals(rest)?);
                Ok(name.ident())
            }
            [] => {
                Err(Diagnostic::new(self.span, "this schema has no name")
                    .help("write `\\begin{schema}{Name}`"))
            }
            other => Err(Diagnostic::new(extent(other), "a schema's name must be one word")),
        }
    }
}

/// Removes `section name parents a, b` from the start of a paragraph.
fn take_header(tokens: &mut Vec<Token>) -> Option<Paragraph> {
    let mut words = tokens.iter().enumerate().filter(|(_, token)| token.class != Class::Break).peekable();
    let (_, keyword) = words.next_if(|(_, token)| token.is_name("section"))?;
    let (mut last, name) = words.next_if(|(_, token)| token.class == Class::Name && token.bare)?;
    let mut parents = Vec::new();
    let mut link = words.next_if(|(_, token)| token.is_name("parents"));
    while let Some((at, _)) = link {
        let parent = words.next_if(|(_, token)| token.class == Class::Name);
        last = parent.map_or(at, |(at, _)| at);
        parents.extend(parent.map(|(_, parent)| parent.ident()));
        link = words.next_if(|(_, token)| token.class == Class::Comma);
    }
    let span = keyword.span.to(tokens[last].span);
    let kind = ParagraphKind::Section { name: name.ident(), parents };
    tokens.drain(..=last);
    Some(Paragraph { kind, span })
}

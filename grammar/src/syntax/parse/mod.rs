//! Parses paragraphs a line at a time, so that an error spoils only its own line.

mod associate;
mod builder;
mod chain;
mod explain;
mod unboxed;

lalrpop_util::lalrpop_mod!(grammar, "/syntax/parse/grammar.rs");

use builder::{Builder, Line};

use super::ast::{Connective, Declaration, Ident, Kind, SchemaText, Term};
use super::operators::Operators;
use super::tokens::{Class, Goal, Token, extent, outermost};
use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

pub struct Parser<'a> {
    pub sources: &'a Sources,
    pub operators: &'a Operators,
    pub errors: &'a mut Vec<Diagnostic>,
    pub dialect_sensitive: &'a mut Vec<Span>,
}

impl Parser<'_> {
    /// The inside of a box.
    pub fn schema_text(&mut self, tokens: &[Token]) -> SchemaText {
        let (above, below) = match outermost(tokens).find(|&index| tokens[index].class == Class::Bar) {
            Some(bar) => (&tokens[..bar], &tokens[bar + 1..]),
            None => (tokens, &[][..]),
        };
        let declarations = lines(above).map(|line| self.declaration(line)).collect();
        let mut predicates: Vec<Term> = lines(below).map(|line| self.term(line)).collect();
        let predicate = match predicates.len() {
            0 | 1 => predicates.pop(),
            _ => Some(Term::new(Kind::Connect(Connective::Lines, predicates), extent(below))),
        };
        SchemaText { declarations, predicate: predicate.map(Box::new) }
    }

    pub fn term(&mut self, tokens: &[Token]) -> Term {
        match self.line(Goal::Term, tokens, false) {
            Some(Line::Term(term)) => term,
            _ => Term::new(Kind::Error, extent(tokens)),
        }
    }

    fn declaration(&mut self, line: &[Token]) -> Declaration {
        if let Some(Line::Declaration(declaration)) = self.line(Goal::Declaration, line, false) {
            return declaration;
        }
        let set = Term::new(Kind::Error, extent(line));
        let colons = line.iter().filter(|token| token.class == Class::Colon).count();
        let names = line.iter().filter(|token| token.class == Class::Declared).map(Token::ident);
        match line[0].class == Class::Declared && colons == 1 {
            true => Declaration::Variables { names: names.collect(), set },
            false => Declaration::Include(set),
        }
    }

    /// Parses a line, or reports its first error.
    fn line(&mut self, goal: Goal, line: &[Token], spivey: bool) -> Option<Line> {
        let start = Token::new(Class::Goal(goal), "", Span::default());
        let tokens = [start].into_iter().chain(line.iter().cloned());
        let tokens = tokens.map(|token @ Token { span, .. }| (span.start, token, span.end));
        let mut builder = Builder {
            operators: self.operators,
            spivey,
            error: None,
            dialect_sensitive: self.dialect_sensitive,
        };
        let parsed = grammar::LineParser::new().parse(&mut builder, tokens);
        let error = match (parsed, builder.error) {
            (Ok(parsed), None) => return Some(parsed),
            (_, Some(error)) => error,
            (Err(error), None) => explain::explain(error, line, self.sources),
        };
        self.errors.push(error);
        None
    }
}

/// The names in `A, B`, with or without square brackets round them.
pub fn name_list(tokens: &[Token]) -> Option<Vec<Ident>> {
    let inside = match tokens {
        [open, inside @ .., close] if open.text == "[" && close.text == "]" => inside,
        _ => tokens,
    };
    let name = |item: &[Token]| matches!(item, [name] if name.class == Class::Name).then(|| item[0].ident());
    inside.split(|token| token.class == Class::Comma).map(name).collect()
}

/// Splits tokens at the separators that no bracket or quantifier encloses. A comma that ends a line
/// is one, unless it lists names.
fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let separates = move |&at: &usize| match tokens[at].class {
        Class::Comma => {
            tokens.get(at + 1).is_some_and(|next| next.starts_line && next.class != Class::Declared)
        }
        class => class.is_separator(),
    };
    let ends = outermost(tokens).filter(separates).chain([tokens.len()]);
    let mut start = 0;
    ends.map(move |end| &tokens[std::mem::replace(&mut start, end + 1)..end]).filter(|line| !line.is_empty())
}
